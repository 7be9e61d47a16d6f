//! Explains why a type cannot be in a buffer.
//!
//! naga says only that the type is unfit. This finds the field at fault, and a type that
//! would do. The rules are those of "Host-shareable Types" and "Address Space Layout
//! Constraints" in the WGSL specification.

use naga::valid::ValidationError;
use naga::{AddressSpace, Module};

use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{
    Elements, Field, Kind, Layout, Shape, UNIFORM_ALIGN, UniformFault, UniformRule, uniform_fault,
};
use crate::shader::Linked;
use crate::shader::reflect::Reflector;

/// The diagnostic for `error`, if that is about a buffer whose type breaks a layout rule.
pub fn broken_layout_rule(
    error: &ValidationError,
    module: &Module,
    linked: &Linked,
) -> Option<Diagnostic> {
    let ValidationError::GlobalVariable { handle, name, .. } = error else {
        return None;
    };
    let variable = &module.global_variables[*handle];
    if !matches!(
        variable.space,
        AddressSpace::Uniform | AddressSpace::Storage { .. }
    ) {
        return None;
    }
    // The variable is treated as a field, so that it can be the one at fault.
    let layout = Reflector::new(module, linked).layout(variable.ty);
    let whole = Field::new(linked.own_name(name), 0, layout, linked.name_span(name));
    if let Some(field) = first_bool(&whole) {
        let error = field_error(field, "is a `bool`, which has no layout in a buffer");
        return Some(error.help("use `u32`, and compare it with `0u`"));
    }
    if variable.space != AddressSpace::Uniform {
        return None;
    }
    let holder = Layout::new("", 0, 1, Shape::Struct(vec![whole]));
    explain_uniform_fault(uniform_fault(&holder)?)
}

fn explain_uniform_fault(fault: UniformFault) -> Option<Diagnostic> {
    let UniformFault { field, rule } = fault;
    Some(match rule {
        UniformRule::Length => field_error(&field, "has no fixed length, which a uniform needs")
            .help("use `var<storage>`, or give it a length"),
        UniformRule::Stride { array, stride } => {
            let complaint = format!(
                "has a stride of {stride} bytes, and an array in a uniform needs a multiple of \
                 {UNIFORM_ALIGN}"
            );
            let help = format!("{}, or use `var<storage>`", how_to_widen(&array)?);
            field_error(&field, &complaint).help(help)
        }
        UniformRule::Offset => {
            let complaint = format!(
                "is at byte {}, and in a uniform a struct or array takes whole rows of \
                 {UNIFORM_ALIGN} bytes",
                field.offset
            );
            field_error(&field, &complaint).help(format!("put `@align({UNIFORM_ALIGN})` before it"))
        }
    })
}

/// An error whose message is the field's name, followed by `complaint`.
fn field_error(field: &Field, complaint: &str) -> Diagnostic {
    Diagnostic::error(Code::LayoutRule, format!("`{}` {complaint}", field.name))
        .at(field.span.clone(), field.layout.name.clone())
}

/// The first field that is made of `bool`: this field, or one inside it.
fn first_bool(field: &Field) -> Option<&Field> {
    let innermost = field.layout.innermost();
    match innermost.lane_type() {
        Some(scalar) if scalar.kind == Kind::Bool => Some(field),
        _ => innermost.fields().iter().find_map(first_bool),
    }
}

/// Advice on how to give an array a stride that a uniform allows.
fn how_to_widen(array: &Layout) -> Option<String> {
    let Elements {
        layout: element,
        stride,
        ..
    } = array.elements()?;
    if let Some(last) = element.fields().last() {
        let size = stride.next_multiple_of(UNIFORM_ALIGN) - last.offset;
        return Some(format!(
            "put `@size({size})` before `{}` in `{}`",
            last.name, element.name
        ));
    }
    let scalar = element.innermost().lane_type()?;
    let vector = match scalar.kind {
        Kind::Signed => "vec4i",
        Kind::Unsigned => "vec4u",
        Kind::Float | Kind::Bool => "vec4f",
    };
    let length = array.size.div_ceil(UNIFORM_ALIGN);
    Some(format!(
        "use `array<{vector}, {length}>` and pack the values into it"
    ))
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    const UNIFORM: &str = "@group(0) @binding(0) var<uniform> u: U;";

    #[test]
    fn a_bool_is_found_inside_an_inner_struct() {
        let text = format!("struct Inner {{ on: bool }} struct U {{ inner: Inner }} {UNIFORM}");
        assert_error_says(&text, "`on` is a `bool`");
    }

    #[test]
    fn an_array_of_scalars_is_packed_into_vectors() {
        let text = format!("struct U {{ ids: array<u32, 6> }} {UNIFORM}");
        assert_error_says(&text, "use `array<vec4u, 2>`");
    }

    #[test]
    fn an_array_of_structs_gets_a_larger_last_field() {
        let text = format!("struct P {{ x: f32, y: f32 }} alias U = array<P, 2>; {UNIFORM}");
        assert_error_says(&text, "put `@size(12)` before `y` in `P`");
    }
}
