//! naga says only that a buffer's type is unfit. This finds the field, and a type that would do.

use naga::valid::ValidationError;
use naga::{AddressSpace, Module};

use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{Field, Kind, Layout, Shape, UniformFault, UniformRule, uniform_fault};
use crate::shader::Linked;
use crate::shader::reflect::Types;

pub fn broken_rule(
    error: &ValidationError,
    module: &Module,
    linked: &Linked,
) -> Option<Diagnostic> {
    let ValidationError::GlobalVariable { handle, name, .. } = error else {
        return None;
    };
    let global = &module.global_variables[*handle];
    if !matches!(
        global.space,
        AddressSpace::Uniform | AddressSpace::Storage { .. }
    ) {
        return None;
    }
    let layout = Types::new(module, linked).layout(global.ty);
    let whole = Field::new(linked.own_name(name), 0, layout, linked.name_span(name));
    if let Some(field) = first_bool(&whole) {
        let help = "use `u32`, and compare it with `0u`";
        return Some(refuse(
            field,
            "is a `bool`, which has no layout in a buffer",
            help,
        ));
    }
    if global.space != AddressSpace::Uniform {
        return None;
    }
    let UniformFault { field, rule } =
        uniform_fault(&Layout::new("", 0, 1, Shape::Struct(vec![whole])))?;
    Some(match rule {
        UniformRule::Length => refuse(
            &field,
            "has no fixed length, which a uniform needs",
            "use `var<storage>`, or give it a length",
        ),
        UniformRule::Stride { array, stride } => {
            let what = format!(
                "has a stride of {stride} bytes, and an array in a uniform needs a multiple of 16"
            );
            refuse(
                &field,
                &what,
                &format!("{}, or use `var<storage>`", wider_elements(&array)?),
            )
        }
        UniformRule::Offset => {
            let what = format!(
                "is at byte {}, and in a uniform a struct or array takes whole rows of 16 bytes",
                field.offset
            );
            refuse(&field, &what, "put `@align(16)` before it")
        }
    })
}

fn refuse(field: &Field, what: &str, help: &str) -> Diagnostic {
    Diagnostic::error(Code::LayoutRule, format!("`{}` {what}", field.name))
        .at(field.span.clone(), field.layout.name.clone())
        .help(help)
}

fn first_bool(field: &Field) -> Option<&Field> {
    let innermost = field.layout.innermost();
    match innermost.lanes() {
        Some((scalar, _)) if scalar.kind == Kind::Bool => Some(field),
        _ => innermost.fields().iter().find_map(first_bool),
    }
}

/// How to give an array a stride of whole rows.
fn wider_elements(array: &Layout) -> Option<String> {
    let (element, stride, _) = array.elements()?;
    if let Some(last) = element.fields().last() {
        let size = stride.next_multiple_of(16) - last.offset;
        return Some(format!(
            "put `@size({size})` before `{}` in `{}`",
            last.name, element.name
        ));
    }
    let vector = match element.innermost().lanes()?.0.kind {
        Kind::Signed => "vec4i",
        Kind::Unsigned => "vec4u",
        _ => "vec4f",
    };
    Some(format!(
        "use `array<{vector}, {}>` and pack the values into it",
        array.size.div_ceil(16)
    ))
}
