//! Walks the scalars of a WGSL field, without visiting every element of a long array.

use std::ops::ControlFlow;

use crate::layout::{Field, Layout, Reading, Scalar, Shape};

/// If a Rust array would give a longer [period](Run::period) than this, the walk looks
/// for an array inside that array's element instead.
const LONGEST_PERIOD: u64 = 64;

/// A scalar that a shader can read. It is a leaf of the layout tree.
pub struct Leaf<'a> {
    /// The offset in the struct that is being compared.
    pub byte: u64,
    pub scalar: Scalar,
    /// The field, at any depth, whose first scalar this is.
    pub first_of: Option<&'a Field>,
    /// The shader is known to read this lane of a vector, or this matrix.
    pub is_read_lane: bool,
}

/// Visits the scalars of `field` in order, until `visit` breaks.
///
/// Where an array lies over an array in `rust`, the same pairs of scalars come again and
/// again. They are visited only once.
pub fn visit_leaves<'a, T>(
    field: &'a Field,
    rust: &Layout,
    visit: &mut dyn FnMut(Leaf<'a>) -> ControlFlow<T>,
) -> ControlFlow<T> {
    let rust_end = if rust.has_open_tail() {
        u64::MAX
    } else {
        rust.size
    };
    let mut walk = Walk {
        rust,
        rust_end,
        visit,
    };
    walk.any_type(&field.layout, field.offset, Some(field))
}

/// In each method, `start` is the offset of the type, and `first_of` is the field that
/// starts there, if one does.
struct Walk<'a, 'b, T> {
    rust: &'b Layout,
    rust_end: u64,
    visit: &'b mut dyn FnMut(Leaf<'a>) -> ControlFlow<T>,
}

impl<'a, T> Walk<'a, '_, T> {
    fn any_type(
        &mut self,
        layout: &'a Layout,
        start: u64,
        first_of: Option<&'a Field>,
    ) -> ControlFlow<T> {
        match &layout.shape {
            Shape::Struct(fields) => {
                for field in fields.iter().filter(|field| !field.is_padding()) {
                    self.any_type(&field.layout, start + field.offset, Some(field))?;
                }
                ControlFlow::Continue(())
            }
            Shape::Array {
                element,
                stride,
                length,
            } => self.array(element, *stride, *length, start, first_of),
            _ => self.lanes(layout, start, first_of),
        }
    }

    fn array(
        &mut self,
        element: &'a Layout,
        stride: u64,
        length: Option<u64>,
        start: u64,
        mut first_of: Option<&'a Field>,
    ) -> ControlFlow<T> {
        let length = length.unwrap_or(u64::MAX);
        let mut index = 0;
        while index < length {
            let byte = start + index * stride;
            // A Rust struct that ends too soon is found by comparing the sizes.
            if index > 0 && byte >= self.rust_end {
                break;
            }
            let run = run_at(self.rust, byte, stride);
            let count = run.count.min(length - index);
            for step in 0..run.period.min(count) {
                self.any_type(element, byte + step * stride, first_of.take())?;
            }
            index += count;
        }
        ControlFlow::Continue(())
    }

    fn lanes(
        &mut self,
        layout: &Layout,
        start: u64,
        first_of: Option<&'a Field>,
    ) -> ControlFlow<T> {
        let Some((scalar, offsets)) = layout.lanes() else {
            return ControlFlow::Continue(());
        };
        for (lane, offset) in offsets.into_iter().enumerate() {
            let is_read_lane = match first_of {
                Some(field) if layout.is_matrix() => field.reading == Reading::Read,
                Some(field) if field.layout.is_vector() => field.lanes_read[lane],
                _ => false,
            };
            (self.visit)(Leaf {
                byte: start + offset,
                scalar,
                first_of: if lane == 0 { first_of } else { None },
                is_read_lane,
            })?;
        }
        ControlFlow::Continue(())
    }
}

/// Neighbouring elements of a WGSL array that lie over one Rust array.
struct Run {
    /// The number of elements. It is `u64::MAX` over a runtime-sized array.
    count: u64,
    /// After this many elements, the same parts of the Rust element come again.
    period: u64,
}

impl Run {
    /// An element that does not lie over an array.
    const SINGLE: Self = Self {
        count: 1,
        period: 1,
    };
}

/// The run that starts at `byte` of the Rust type.
fn run_at(rust: &Layout, byte: u64, wgsl_stride: u64) -> Run {
    // This many WGSL elements fit into what is left of the Rust type.
    let count = (rust.size.saturating_sub(byte) / wgsl_stride.max(1)).max(1);
    match &rust.shape {
        Shape::Struct(_) => match rust.field_at(byte) {
            Some(field) => run_at(&field.layout, byte - field.offset, wgsl_stride),
            None => Run::SINGLE,
        },
        // The period is never longer than the Rust stride, so that is no limit here.
        Shape::Array { stride, length, .. } if length.is_none() => Run {
            count: u64::MAX,
            period: period(wgsl_stride, *stride, *stride).unwrap_or(1),
        },
        _ if byte >= rust.size => Run::SINGLE,
        Shape::Array {
            element, stride, ..
        } => match period(wgsl_stride, *stride, LONGEST_PERIOD) {
            Some(period) => Run { count, period },
            None => run_at(element, byte % stride, wgsl_stride),
        },
        Shape::Opaque => Run { count, period: 1 },
        _ => Run::SINGLE,
    }
}

/// The fewest WGSL elements that cover whole Rust elements, if `longest` are enough.
fn period(wgsl_stride: u64, rust_stride: u64, longest: u64) -> Option<u64> {
    (1..=longest).find(|count| (count * wgsl_stride).is_multiple_of(rust_stride))
}
