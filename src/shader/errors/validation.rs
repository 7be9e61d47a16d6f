//! The errors of naga's validator: which wording applies, and where the fault is.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::valid::{EntryPointError, ValidationError};
use naga::{Module, WithSpan};

use super::statements::InFunction;
use super::{Explained, OTHER_DEVICE, buffers, debug_text, interface};
use crate::diagnostic::{Code, Diagnostic};
use crate::shader::Linked;
use crate::shader::tokens::tokens;
use crate::source::Span;

pub fn from_validation(
    error: &WithSpan<ValidationError>,
    module: &Module,
    linked: &Linked,
) -> Diagnostic {
    if let Some(diagnostic) = buffers::broken_rule(error.as_inner(), module, linked) {
        return diagnostic;
    }
    let causes = std::iter::successors(Some(error.as_inner() as &dyn Error), |cause| {
        (*cause).source()
    });
    let root_cause = causes.last().map(ToString::to_string).unwrap_or_default();
    let own_words = in_own_words(error.as_inner(), module);
    let lacks_capability = own_words.is_none() && root_cause.to_lowercase().contains("capabilit");
    let explained = match own_words {
        Some(explained) => explained,
        None if lacks_capability => missing_capability(&root_cause).help(OTHER_DEVICE),
        None => Explained::new(debug_text::clean(&root_cause, module)),
    };

    let place_of = |span: naga::Span| linked.place(span.to_range()?);
    // The narrowest place is the fault, and the widest is the whole function around it.
    let narrowest = error
        .spans()
        .filter_map(|(span, _)| place_of(*span))
        .min_by_key(|span| span.range.len());
    let place = explained
        .place
        .and_then(place_of)
        .or(narrowest)
        .map(first_line)
        .or_else(|| mention(&root_cause, linked));
    let code = if lacks_capability {
        Code::Device
    } else {
        Code::WgslInvalid
    };
    let mut diagnostic = Diagnostic::error(code, linked.with_own_names(&explained.message))
        .at(place, "")
        .in_file(&linked.files[0].source.path);
    if let ValidationError::Function { name, .. } | ValidationError::EntryPoint { name, .. } =
        error.as_inner()
        && diagnostic.labels.is_empty()
    {
        diagnostic = diagnostic.at(linked.name_span(name), "in this function");
    }
    match explained.help {
        Some(help) => diagnostic.help(linked.with_own_names(&help)),
        None => diagnostic,
    }
}

fn in_own_words(error: &ValidationError, module: &Module) -> Option<Explained> {
    match error {
        ValidationError::Function { handle, source, .. } => InFunction {
            module,
            function: &module.functions[*handle],
        }
        .explain(source),
        ValidationError::EntryPoint {
            name,
            stage,
            source,
        } => {
            let entry = module
                .entry_points
                .iter()
                .find(|entry| entry.name == *name && entry.stage == *stage)?;
            match source {
                EntryPointError::Function(source) => InFunction {
                    module,
                    function: &entry.function,
                }
                .explain(source),
                _ => interface::of_entry_point(source, entry, module),
            }
        }
        ValidationError::GlobalVariable { handle, source, .. } => {
            interface::of_variable(source, &module.global_variables[*handle], module)
        }
        ValidationError::Type { source, .. } => interface::of_type(source, module),
        ValidationError::Override {
            handle,
            name,
            source: naga::valid::OverrideError::TypeNotScalar,
        } => {
            let ty = module.to_ctx().type_to_string(module.overrides[*handle].ty);
            Some(Explained::new(format!(
                "`{name}` is {ty}, and an `override` must be a number or a `bool`"
            )))
        }
        _ => None,
    }
}

fn missing_capability(message: &str) -> Explained {
    let flags = ["Capabilities(", "Capabilities::"]
        .iter()
        .find_map(|start| message.split_once(start));
    match flags.and_then(|(_, rest)| rest.split_once([')', '`'])) {
        Some((names, _)) => Explained::new(format!(
            "this needs {}, which the device lacks",
            names.to_lowercase().replace('_', " ")
        )),
        None => Explained::new(message),
    }
}

fn first_line(span: Span) -> Span {
    span.source
        .span(span.range.start..span.range.start + span.text().lines().next().map_or(0, str::len))
}

/// A scalar type has no place of its own, so the first mention of the word that a message quotes stands for it.
fn mention(message: &str, linked: &Linked) -> Option<Span> {
    let word = message.split('`').nth(1)?;
    linked.place(
        tokens(linked.text())
            .find(|token| token.text == word)?
            .range(),
    )
}
