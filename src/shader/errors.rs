//! naga's errors in the user's terms: their files, their names, WGSL's spelling, and no handle numbers.

use std::error::Error;

use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::valid::{CallError, EntryPointError, FunctionError, ValidationError};
use naga::{Module, Scalar, TypeInner, VectorSize, WithSpan};

use super::Linked;
use super::reflect::Types;
use super::tokens::{self, tokens};
use crate::diagnostic::Diagnostic;
use crate::layout::{Field, Kind, Layout, Shape};

const OTHER_DEVICE: &str = "do without it, or use a device that has it; `--features` sets what wgslive may use";

pub fn from_parse(error: &ParseError, linked: &Linked) -> Diagnostic {
    let main = &linked.files[0];
    if let Some(directive) = &main.first_directive {
        return Diagnostic::error("wgsl-syntax", "WGSL has no preprocessor lines")
            .at(main.span(directive), "")
            .help("use WESL's `import package::file::name;`, or `check --layout-only` to compare only the structs");
    }
    let message = error
        .message()
        .split_once("(Struct {")
        .map_or(error.message().into(), |(start, _)| format!("{start} on a struct"));
    let mut diagnostic = Diagnostic::error("wgsl-syntax", linked.with_own_names(&message));
    let fault = error.labels().next().and_then(|(span, _)| span.to_range());
    if let Some(fault) = fault.as_ref().filter(|_| message.starts_with("expected `;`")) {
        // naga points at what comes next, which may be lines away.
        let before = tokens(linked.text()).take_while(|token| token.start < fault.start);
        let last = before.filter(|token| token.kind != tokens::Kind::Comment).last();
        let on_earlier_line = last.filter(|token| linked.text()[token.start..fault.start].contains('\n'));
        diagnostic = diagnostic.at(on_earlier_line.and_then(|token| linked.place(token.range())), "add `;` after this");
    }
    if ["no definition in scope", "invalid field accessor"].iter().any(|start| message.starts_with(start)) {
        let words = tokens(&main.source.text).filter(|token| token.kind == tokens::Kind::Word).map(|token| token.text);
        let word = fault.and_then(|fault| linked.text().get(fault)).unwrap_or_default();
        diagnostic = diagnostic.suggest_close(word, words.chain(BUILTIN_IDENTIFIERS.iter().copied()));
    }
    for (span, text) in error.labels() {
        diagnostic = diagnostic.at(span.to_range().and_then(|range| linked.place(range)), linked.with_own_names(text));
    }
    if diagnostic.labels.is_empty() {
        let is_the_same =
            |text: &str| naga::front::wgsl::parse_str(text).is_err_and(|other| other.message() == error.message());
        let statement = super::locate::failing_statement(linked.text(), is_the_same);
        diagnostic = diagnostic.at(statement.and_then(|range| linked.place(range)), "in this statement");
    }
    if error.message().contains("not supported in the current environment") {
        return Diagnostic { code: "device", ..diagnostic }.help(OTHER_DEVICE);
    }
    diagnostic = error.notes().fold(diagnostic, |diagnostic, note| diagnostic.note(linked.with_own_names(note)));
    diagnostic.in_file(&main.source.path)
}

pub fn from_validation(error: &WithSpan<ValidationError>, module: &Module, linked: &Linked) -> Diagnostic {
    if let Some(diagnostic) = broken_buffer_rule(error.as_inner(), module, linked) {
        return diagnostic;
    }
    let places: Vec<_> =
        error.spans().filter_map(|(span, label)| Some((linked.place(span.to_range()?)?, label))).collect();
    let polish = |message: String| {
        let mut message = spell_types(linked.with_own_names(&message), module);
        for (span, label) in places.iter().filter(|(span, _)| span.text().len() <= 40 && !span.text().contains('\n')) {
            if let Some(handle) = label.strip_prefix("naga::ir::Expression ") {
                message = message.replacen(handle, &format!("`{}`", span.text()), 1);
            }
        }
        without_handles(&message)
    };
    let mut causes: Vec<_> =
        std::iter::successors(Some(error.as_inner() as &dyn Error), |cause| (*cause).source()).collect();
    let message =
        mismatch(error.as_inner(), module).unwrap_or_else(|| causes.pop().map(ToString::to_string).unwrap_or_default());
    let lacks_capability = message.to_lowercase().contains("capabilit");
    // A scalar type has no place of its own, so its first mention stands for it.
    let quoted = message
        .split('`')
        .nth(1)
        .filter(|_| places.is_empty())
        .and_then(|word| tokens(linked.text()).find(|token| token.text == word));
    let mention = quoted.and_then(|token| linked.place(token.range()));
    let flags = ["Capabilities(", "Capabilities::"].iter().find_map(|start| message.split_once(start));
    let message = match flags.and_then(|(_, rest)| rest.split_once([')', '`'])) {
        Some((names, _)) => format!("this needs {}, which the device lacks", names.to_lowercase().replace('_', " ")),
        None => message,
    };
    let mut diagnostic = Diagnostic::error(if lacks_capability { "device" } else { "wgsl-invalid" }, polish(message));
    // The narrowest place is the fault, and the widest is the whole function around it.
    let narrowest = places.iter().map(|(span, _)| span).min_by_key(|span| span.range.len());
    let first_line = narrowest.map(|span| {
        span.source.span(span.range.start..span.range.start + span.text().lines().next().map_or(0, str::len))
    });
    diagnostic = diagnostic.at(first_line.or(mention), "").in_file(&linked.files[0].source.path);
    match error.as_inner() {
        _ if lacks_capability => diagnostic.help(OTHER_DEVICE),
        ValidationError::Function { name, .. } | ValidationError::EntryPoint { name, .. }
            if diagnostic.labels.is_empty() =>
        {
            diagnostic.at(linked.name_span(name), "in this function")
        }
        _ => diagnostic,
    }
}

/// The commonest slips, for which naga names types and variables by number only.
fn mismatch(error: &ValidationError, module: &Module) -> Option<String> {
    if let ValidationError::EntryPoint { source: EntryPointError::BindingCollision(second), .. } = error {
        let mut sharing = module
            .global_variables
            .iter()
            .filter(|(_, other)| other.binding == module.global_variables[*second].binding);
        let (first, second) = (sharing.next()?.1.name.as_ref()?, module.global_variables[*second].name.as_ref()?);
        return Some(format!("`{second}` has the group and binding of `{first}`: give it another `@binding`"));
    }
    let (ValidationError::Function { source, name, .. }
    | ValidationError::EntryPoint { source: EntryPointError::Function(source), name, .. }) = error
    else {
        return None;
    };
    let types = module.to_ctx();
    match source {
        FunctionError::InvalidReturnType { expected_ty, .. } => {
            let expected = expected_ty.map_or("nothing".into(), |ty| types.type_to_string(ty));
            Some(format!("`{name}` must return {expected}, and here it does not"))
        }
        FunctionError::InvalidCall { function, error: CallError::ArgumentType { index, required, .. } } => {
            let callee = module.functions[*function].name.as_deref()?;
            Some(format!("argument {} of `{callee}` must be {}", index + 1, types.type_to_string(*required)))
        }
        FunctionError::InvalidStoreTypes { .. } => {
            Some("the value's type is not that of what it is assigned to".into())
        }
        _ => None,
    }
}

/// Replaces Rust's debug form of the numeric types.
fn spell_types(mut message: String, module: &Module) -> String {
    let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    for scalar in [Scalar::F32, Scalar::F16, Scalar::I32, Scalar::U32, Scalar::BOOL] {
        let matrices = sizes.iter().flat_map(|&columns| sizes.map(|rows| TypeInner::Matrix { columns, rows, scalar }));
        for ty in
            matrices.chain(sizes.map(|size| TypeInner::Vector { size, scalar })).chain([TypeInner::Scalar(scalar)])
        {
            let name = module.to_ctx().type_resolution_to_string(&naga::proc::TypeResolution::Value(ty.clone()));
            message = message.replace(&format!("{ty:?}"), &name);
        }
    }
    message
}

fn without_handles(message: &str) -> String {
    let is_handle = |word: &str| {
        let inside = word
            .trim_start_matches("Some(")
            .trim_end_matches([')', ',', ':'])
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        inside.is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let words: Vec<_> = message.split(' ').collect();
    let spelt = words.iter().enumerate().filter_map(|(index, word)| match words.get(index + 1) {
        Some(&"(of") if is_handle(word) => Some("a value"),
        _ => (!is_handle(word)).then_some(*word),
    });
    spelt.collect::<Vec<_>>().join(" ")
}

/// naga says only that a buffer's type is unfit. This finds the field, and a type that would do.
fn broken_buffer_rule(error: &ValidationError, module: &Module, linked: &Linked) -> Option<Diagnostic> {
    let ValidationError::GlobalVariable { handle, name, .. } = error else { return None };
    let global = &module.global_variables[*handle];
    let uniform = global.space == naga::AddressSpace::Uniform;
    if !uniform && !matches!(global.space, naga::AddressSpace::Storage { .. }) {
        return None;
    }
    let layout = Types::new(module, linked).layout(global.ty);
    let whole = Field { name: linked.own_name(name).into(), offset: 0, layout, span: linked.name_span(name) };
    unfit_part(&whole, &whole.layout, uniform)
}

fn unfit_part(field: &Field, layout: &Layout, uniform: bool) -> Option<Diagnostic> {
    let refuse = |field: &Field, message: String, help: String| {
        Some(
            Diagnostic::error("layout-rule", format!("`{}` {message}", field.name))
                .at(field.span.clone(), field.layout.name.clone())
                .help(help),
        )
    };
    match &layout.shape {
        Shape::Array { length: None, .. } if uniform => refuse(
            field,
            "has no fixed length, which a uniform needs".into(),
            "give it a length, or use `var<storage>`".into(),
        ),
        Shape::Array { element, stride, length } => unfit_part(field, element, uniform).or_else(|| {
            let help = match (element.fields(), length) {
                ([], Some(length)) => format!(
                    "use `array<vec4f, {}>` and pack the values into it, or use `var<storage>`",
                    (stride * length).div_ceil(16)
                ),
                _ => format!("pad `{}` to {} bytes, or use `var<storage>`", element.name, stride.next_multiple_of(16)),
            };
            let message = format!("has a stride of {stride} bytes, and an array in a uniform needs a multiple of 16");
            (uniform && stride % 16 != 0).then(|| refuse(field, message, help))?
        }),
        Shape::Struct(fields) => fields.iter().enumerate().find_map(|(index, field)| {
            let nested = |field: &Field| matches!(field.layout.shape, Shape::Struct(_) | Shape::Array { .. });
            let follows_struct =
                index > 0 && nested(&fields[index - 1]) && field.offset < fields[index - 1].end().next_multiple_of(16);
            let misplaced = uniform && (follows_struct || (nested(field) && field.offset % 16 != 0));
            let message =
                format!("is at byte {}, and in a uniform a struct or array takes whole rows of 16 bytes", field.offset);
            unfit_part(field, &field.layout, uniform)
                .or_else(|| misplaced.then(|| refuse(field, message, "put `@align(16)` before it".into()))?)
        }),
        _ if layout.lanes().is_some_and(|(scalar, _)| scalar.kind == Kind::Bool) => refuse(
            field,
            "is a `bool`, which has no layout in a buffer".into(),
            "use `u32`, and compare it with `0u`".into(),
        ),
        _ => None,
    }
}
