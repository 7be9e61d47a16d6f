//! The extra rules of the uniform address space. naga refuses a WGSL type that breaks them, and encase panics on a
//! Rust one. See "Address Space Layout Constraints" in the WGSL specification.

use super::{Field, Layout, Shape, round_up};

/// Arrays and structs in a uniform take whole rows of this many bytes.
pub(super) const ROW: u64 = 16;

#[derive(Clone, Debug, PartialEq)]
pub enum UniformRule {
    /// An array must have a fixed length.
    Length,
    /// This array's stride must be whole rows.
    Stride { array: Layout, stride: u64 },
    /// An array or a struct must start a row, and so must the field after one.
    Offset,
}

#[derive(Clone, Debug)]
pub struct UniformFault {
    pub field: Field,
    pub rule: UniformRule,
}

/// The first field of a struct, at any depth, that a uniform cannot hold.
pub fn uniform_fault(layout: &Layout) -> Option<UniformFault> {
    let mut first_free = 0;
    for field in layout.fields() {
        if let Some(fault) = fault_in_type(field, &field.layout) {
            return Some(fault);
        }
        let starts_mid_row = takes_rows(&field.layout) && !field.offset.is_multiple_of(ROW);
        if starts_mid_row || field.offset < first_free {
            return Some(UniformFault {
                field: field.clone(),
                rule: UniformRule::Offset,
            });
        }
        first_free = end_in_uniform(field);
    }
    None
}

fn fault_in_type(field: &Field, layout: &Layout) -> Option<UniformFault> {
    let Shape::Array {
        element,
        stride,
        length,
    } = &layout.shape
    else {
        return uniform_fault(layout);
    };
    let rule = if length.is_none() {
        UniformRule::Length
    } else if let Some(fault) = fault_in_type(field, element) {
        return Some(fault);
    } else if !stride.is_multiple_of(ROW) {
        UniformRule::Stride {
            array: layout.clone(),
            stride: *stride,
        }
    } else {
        return None;
    };
    Some(UniformFault {
        field: field.clone(),
        rule,
    })
}

pub(super) fn takes_rows(layout: &Layout) -> bool {
    matches!(layout.shape, Shape::Struct(_) | Shape::Array { .. })
}

/// The first byte at which the next field may lie.
pub(super) fn end_in_uniform(field: &Field) -> u64 {
    if takes_rows(&field.layout) {
        round_up(field.end(), ROW)
    } else {
        field.end()
    }
}
