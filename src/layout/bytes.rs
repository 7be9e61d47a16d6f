//! Scalar by scalar: what a shader reads at a byte, and what a Rust struct has there.

use std::ops::ControlFlow;

use super::{Field, Kind, Layout, Reading, Scalar, Shape};

/// A scalar that a shader can read.
pub struct Leaf<'a> {
    pub byte: u64,
    pub scalar: Scalar,
    /// The field, at any depth, whose first scalar this is.
    pub first_of: Option<&'a Field>,
    /// The shader is known to read it: as a lane of a vector, or as a part of a matrix.
    pub is_read_lane: bool,
}

/// Visits the scalars of `field`. Where an array lies over one in `rust`, the pattern repeats, and is visited once.
pub fn visit_leaves<'a, T>(
    field: &'a Field,
    rust: &Layout,
    visit: &mut dyn FnMut(Leaf<'a>) -> ControlFlow<T>,
) -> ControlFlow<T> {
    let rust_end = if rust.open_tail().is_some() {
        u64::MAX
    } else {
        rust.size
    };
    Walk {
        rust,
        rust_end,
        visit,
    }
    .leaves(&field.layout, field.offset, Some(field))
}

struct Walk<'a, 'b, T> {
    rust: &'b Layout,
    rust_end: u64,
    visit: &'b mut dyn FnMut(Leaf<'a>) -> ControlFlow<T>,
}

impl<'a, T> Walk<'a, '_, T> {
    fn leaves(
        &mut self,
        layout: &'a Layout,
        start: u64,
        mut first_of: Option<&'a Field>,
    ) -> ControlFlow<T> {
        match &layout.shape {
            Shape::Struct(fields) => {
                for field in fields.iter().filter(|field| !field.is_padding()) {
                    self.leaves(&field.layout, start + field.offset, Some(field))?;
                }
            }
            Shape::Array {
                element,
                stride,
                length,
            } => {
                let length = length.unwrap_or(u64::MAX);
                let mut index = 0;
                while index < length {
                    let byte = start + index * stride;
                    // That Rust's struct ends too soon is found by its size.
                    if index > 0 && byte >= self.rust_end {
                        break;
                    }
                    let run = run_at(self.rust, byte, *stride).unwrap_or(Run {
                        period: 1,
                        elements: Some(1),
                    });
                    let elements = run.elements.unwrap_or(u64::MAX).min(length - index);
                    for step in 0..run.period.min(elements) {
                        self.leaves(element, byte + step * stride, first_of.take())?;
                    }
                    index += elements;
                }
            }
            _ => {
                if let Some((scalar, offsets)) = layout.lanes() {
                    let vector =
                        first_of.filter(|field| matches!(field.layout.shape, Shape::Vector { .. }));
                    let is_read_matrix = matches!(layout.shape, Shape::Matrix { .. })
                        && first_of.is_some_and(|field| field.reading == Reading::Read);
                    for (lane, offset) in offsets.into_iter().enumerate() {
                        let is_read_lane =
                            is_read_matrix || vector.is_some_and(|field| field.lanes_read[lane]);
                        (self.visit)(Leaf {
                            byte: start + offset,
                            scalar,
                            first_of: first_of.take(),
                            is_read_lane,
                        })?;
                    }
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// Elements of a WGSL array that lie over one Rust array.
struct Run {
    /// After this many, the same Rust bytes come again.
    period: u64,
    /// None if the Rust array has no fixed length.
    elements: Option<u64>,
}

/// The run that starts at `byte`, for elements that are `step` bytes apart.
fn run_at(rust: &Layout, byte: u64, step: u64) -> Option<Run> {
    /// With a longer period than this, an array inside the element is the better one to skip along.
    const LONGEST_PERIOD: u64 = 64;
    let whole_elements = || (rust.size.saturating_sub(byte) / step.max(1)).max(1);
    match &rust.shape {
        Shape::Array {
            stride,
            length: None,
            ..
        } => {
            let period = (1..=*stride)
                .find(|count| (count * step).is_multiple_of(*stride))
                .unwrap_or(1);
            Some(Run {
                period,
                elements: None,
            })
        }
        Shape::Struct(fields) => {
            let field = &fields[rust.field_index_at(byte)?];
            run_at(&field.layout, byte - field.offset, step)
        }
        _ if byte >= rust.size => Some(Run {
            period: 1,
            elements: Some(1),
        }),
        Shape::Array {
            element, stride, ..
        } => match (1..=LONGEST_PERIOD).find(|count| (count * step).is_multiple_of(*stride)) {
            Some(period) => Some(Run {
                period,
                elements: Some(whole_elements()),
            }),
            None => run_at(element, byte % stride, step),
        },
        Shape::Opaque => Some(Run {
            period: 1,
            elements: Some(whole_elements()),
        }),
        _ => None,
    }
}

pub enum Found {
    Scalar {
        scalar: Scalar,
        starts_here: bool,
    },
    /// A field that is named as padding.
    Padding,
    /// A type that says nothing about its bytes.
    Anything,
    Gap,
}

/// What a Rust type has at a byte.
pub fn found_at(layout: &Layout, byte: u64) -> Found {
    match &layout.shape {
        Shape::Array {
            element,
            stride,
            length,
        } if length.is_none() || byte < layout.size => found_at(element, byte % stride.max(&1)),
        Shape::Struct(fields) => {
            let Some(index) = layout.field_index_at(byte) else {
                return Found::Gap;
            };
            let field = &fields[index];
            if field.is_padding() && byte < field.end() {
                return Found::Padding;
            }
            found_at(&field.layout, byte - field.offset)
        }
        _ if byte >= layout.size => Found::Gap,
        _ => match layout.lanes() {
            Some((scalar, offsets)) => match offsets
                .iter()
                .find(|at| (**at..**at + scalar.bytes).contains(&byte))
            {
                Some(at) => Found::Scalar {
                    scalar,
                    starts_here: *at == byte,
                },
                None => Found::Gap,
            },
            None => Found::Anything,
        },
    }
}

pub enum Meaning {
    Same,
    OtherSign,
    /// A float over single bytes, which may be its own four or four numbers.
    FloatFromBytes,
    Wrong,
}

/// What becomes of a Rust scalar that the shader reads as `wgsl`.
pub fn reads_as(rust: Scalar, wgsl: Scalar, aligned: bool) -> Meaning {
    let whole = |scalar: Scalar| matches!(scalar.kind, Kind::Signed | Kind::Unsigned);
    if rust == wgsl && aligned {
        Meaning::Same
    } else if whole(rust) && whole(wgsl) && rust.bytes == wgsl.bytes {
        Meaning::OtherSign
    } else if (rust.kind, rust.bytes, wgsl.kind) == (Kind::Unsigned, 1, Kind::Float) {
        Meaning::FloatFromBytes
    } else {
        // WGSL lacks most small and large types, so programs pack them into words, and keep halves as `u16`.
        let packed = whole(wgsl) && rust.bytes != wgsl.bytes && rust.kind != Kind::Bool;
        let is_half = rust.kind == Kind::Unsigned && (rust.bytes, wgsl.bytes) == (2, 2);
        if packed || is_half {
            Meaning::Same
        } else {
            Meaning::Wrong
        }
    }
}
