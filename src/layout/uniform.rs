//! The extra rules of the uniform address space.
//!
//! naga refuses a WGSL type that breaks them, and encase panics on a Rust type that does.
//! See "Address Space Layout Constraints" in the WGSL specification.

use super::{Field, Layout, Shape, round_up};

/// In a uniform, each array, array element and struct is aligned to this many bytes.
pub const UNIFORM_ALIGN: u64 = 16;

/// A rule that holds in uniforms only.
#[derive(Clone, Debug, PartialEq)]
pub enum UniformRule {
    /// An array must have a fixed length.
    Length,
    /// An array's stride must be a multiple of 16.
    Stride { array: Layout, stride: u64 },
    /// An array or a struct must start at a multiple of 16. The field after it must not
    /// start before the next such multiple.
    Offset,
}

/// A field that a uniform cannot hold, and the rule that it breaks.
#[derive(Clone, Debug)]
pub struct UniformFault {
    pub field: Field,
    pub rule: UniformRule,
}

impl UniformFault {
    fn new(field: &Field, rule: UniformRule) -> Self {
        let field = field.clone();
        Self { field, rule }
    }
}

/// The first field of a struct, at any depth, that a uniform cannot hold.
pub fn uniform_fault(layout: &Layout) -> Option<UniformFault> {
    fault_in_fields(layout.fields())
}

/// The same as [`uniform_fault`], for fields that are not in a struct yet.
pub(super) fn fault_in_fields(fields: &[Field]) -> Option<UniformFault> {
    let mut first_free_byte = 0;
    for field in fields {
        if let Some(fault) = fault_in_type(field, &field.layout) {
            return Some(fault);
        }
        let is_misaligned =
            needs_uniform_align(&field.layout) && !field.offset.is_multiple_of(UNIFORM_ALIGN);
        if is_misaligned || field.offset < first_free_byte {
            return Some(UniformFault::new(field, UniformRule::Offset));
        }
        first_free_byte = end_in_uniform(field);
    }
    None
}

/// `layout` is the type of `field`, or the element of an array in that type.
fn fault_in_type(field: &Field, layout: &Layout) -> Option<UniformFault> {
    let Shape::Array {
        ref element,
        stride,
        length,
    } = layout.shape
    else {
        return uniform_fault(layout);
    };
    if length.is_none() {
        return Some(UniformFault::new(field, UniformRule::Length));
    }
    if let Some(fault) = fault_in_type(field, element) {
        return Some(fault);
    }
    if stride.is_multiple_of(UNIFORM_ALIGN) {
        return None;
    }
    let rule = UniformRule::Stride {
        array: layout.clone(),
        stride,
    };
    Some(UniformFault::new(field, rule))
}

/// Whether a uniform aligns this type to [`UNIFORM_ALIGN`].
pub(super) fn needs_uniform_align(layout: &Layout) -> bool {
    matches!(layout.shape, Shape::Struct(_) | Shape::Array { .. })
}

/// The first byte at which a uniform allows the field after `field`.
pub(super) fn end_in_uniform(field: &Field) -> u64 {
    if needs_uniform_align(&field.layout) {
        round_up(field.end(), UNIFORM_ALIGN)
    } else {
        field.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::{nested, structure, ty};

    #[test]
    fn vectors_matrices_and_arrays_of_vec4_are_allowed() {
        let layout = structure("a: f32, b: mat2x2f, c: [vec4f; 2], d: vec3f");
        assert!(uniform_fault(&layout).is_none());
    }

    #[test]
    fn an_array_needs_a_fixed_length() {
        let fault = uniform_fault(&structure("all: [vec4f]")).unwrap();
        assert_eq!(fault.rule, UniformRule::Length);
    }

    #[test]
    fn an_array_of_scalars_has_too_short_a_stride() {
        let fault = uniform_fault(&structure("all: [f32; 4]")).unwrap();
        assert!(matches!(fault.rule, UniformRule::Stride { stride: 4, .. }));
    }

    #[test]
    fn an_inner_array_counts_even_if_the_outer_stride_is_right() {
        let fault = uniform_fault(&structure("all: [[f32; 4]; 4]")).unwrap();
        assert!(matches!(fault.rule, UniformRule::Stride { stride: 4, .. }));
    }

    #[test]
    fn a_struct_must_start_at_a_multiple_of_16() {
        let outer = nested("Outer", [("a", ty("f32")), ("inner", structure("x: f32"))]);
        let fault = uniform_fault(&outer).unwrap();
        assert_eq!(fault.field.name, "inner");
        assert_eq!(fault.rule, UniformRule::Offset);
    }

    #[test]
    fn the_field_after_a_struct_must_wait_for_the_next_multiple_of_16() {
        let outer = nested("Outer", [("inner", structure("x: f32")), ("a", ty("f32"))]);
        let fault = uniform_fault(&outer).unwrap();
        assert_eq!(fault.field.name, "a");
        assert_eq!(fault.rule, UniformRule::Offset);
    }
}
