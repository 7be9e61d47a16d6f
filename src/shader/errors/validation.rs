//! The errors of naga's validator: which wording applies, and where the fault is.

use naga::valid::{EntryPointError, ValidationError};
use naga::{Module, WithSpan};

use super::function::InFunction;
use super::naga_text::ValidatorMessage;
use super::{OTHER_DEVICE, Wording, buffers, globals, interface};
use crate::diagnostic::{Code, Diagnostic};
use crate::shader::Linked;
use crate::shader::syntax::tokens;
use crate::source::Span;

/// The diagnostic for an error from validating `module`, which was made from `linked`.
pub fn explain_invalid(
    error: &WithSpan<ValidationError>,
    module: &Module,
    linked: &Linked,
) -> Diagnostic {
    let cause = error.as_inner();
    if let Some(diagnostic) = buffers::broken_layout_rule(cause, module, linked) {
        return diagnostic;
    }
    let message = ValidatorMessage::of(cause);
    let (code, wording) = if let Some(wording) = own_wording(cause, module) {
        (Code::WgslInvalid, wording)
    } else if let Some(wording) = message.missing_capability() {
        (Code::Device, wording.help(OTHER_DEVICE))
    } else {
        (Code::WgslInvalid, message.cleaned(module))
    };

    let mut diagnostic =
        Diagnostic::error(code, linked.with_own_names(&wording.message)).in_file(linked.path());
    let place = place_of(error, &wording, linked).or_else(|| first_mention(&message, linked));
    if let Some(place) = place {
        diagnostic = diagnostic.at(place, "");
    } else if let ValidationError::Function { name, .. }
    | ValidationError::EntryPoint { name, .. } = cause
    {
        diagnostic = diagnostic.at(linked.name_span(name), "in this function");
    }
    match wording.help {
        Some(help) => diagnostic.help(linked.with_own_names(&help)),
        None => diagnostic,
    }
}

fn own_wording(error: &ValidationError, module: &Module) -> Option<Wording> {
    match error {
        ValidationError::Type { source, .. } => globals::explain_type(source, module),
        ValidationError::GlobalVariable { handle, source, .. } => {
            globals::explain_variable(source, &module.global_variables[*handle], module)
        }
        ValidationError::Override { handle, source, .. } => {
            globals::explain_override(source, &module.overrides[*handle], module)
        }
        ValidationError::Function { handle, source, .. } => {
            InFunction::new(module, &module.functions[*handle]).explain(source)
        }
        ValidationError::EntryPoint {
            name,
            stage,
            source,
        } => {
            let mut entries = module.entry_points.iter();
            let entry = entries.find(|entry| entry.name == *name && entry.stage == *stage)?;
            match source {
                EntryPointError::Function(source) => {
                    InFunction::new(module, &entry.function).explain(source)
                }
                _ => interface::explain_entry_point(source, entry, module),
            }
        }
        _ => None,
    }
}

/// The first line of the wording's own place, or else of the narrowest of naga's. The
/// wider ones are the statement and the function round the fault.
fn place_of(error: &WithSpan<ValidationError>, wording: &Wording, linked: &Linked) -> Option<Span> {
    let in_users_file = |span: naga::Span| linked.place(span.to_range()?);
    let place = wording.place.and_then(in_users_file).or_else(|| {
        let places = error.spans().filter_map(|(span, _)| in_users_file(*span));
        places.min_by_key(|place| place.range.len())
    })?;
    let first_line = place.text().lines().next().unwrap_or_default();
    let start = place.range.start;
    Some(place.source.span(start..start + first_line.len()))
}

/// A scalar type has no place of its own. So the first use of the word that the message
/// quotes, such as `f64`, stands for it.
fn first_mention(message: &ValidatorMessage, linked: &Linked) -> Option<Span> {
    let word = message.quoted_word()?;
    let token = tokens(linked.text()).find(|token| token.text == word)?;
    linked.place(token.range())
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::Code;
    use crate::shader::{Capabilities, Shader};
    use crate::source::Source;

    #[test]
    fn a_type_that_the_device_lacks_is_placed_at_its_first_use() {
        let source = Source::new("s.wgsl", "var<private> wide: f64;");
        let error = Shader::from_wgsl(&source, &Capabilities::webgpu()).unwrap_err();
        assert_eq!(error.code, Code::Device);
        assert_eq!(error.message, "this needs float64, which the device lacks");
        assert_eq!(error.labels[0].span.text(), "f64");
    }
}
