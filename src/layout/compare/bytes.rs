//! Looks up each scalar of a WGSL field in the bytes that the Rust struct writes.

use std::ops::ControlFlow;

use super::StructPair;
use super::leaves::{Leaf, visit_leaves};
use crate::layout::{Cause, Difference, Field, Kind, Layout, Reading, Scalar, Shape};

/// What a Rust type has at one byte.
#[derive(PartialEq)]
enum Content {
    /// A part of this scalar.
    Scalar(PlacedScalar),
    /// A field that is named as padding.
    Padding,
    /// A type that says nothing about its bytes.
    Opaque,
    /// No field covers the byte, so it holds whatever was in memory.
    Gap,
}

/// A Rust scalar, as seen from one of its bytes.
#[derive(Clone, Copy, PartialEq)]
struct PlacedScalar {
    scalar: Scalar,
    is_first_byte: bool,
}

/// What becomes of a Rust scalar when the shader reads it as a scalar of its own.
enum Meaning {
    Same,
    OtherSign,
    /// A float lies over single bytes, which may be a float's or be separate numbers.
    FloatFromBytes,
    Wrong,
}

/// What is wrong with one scalar. These stand for the [`Cause`]s of the same names.
enum Fault {
    OnlyInWgsl,
    Retyped,
    Reinterpreted,
    Unset,
}

impl StructPair<'_> {
    /// The first error among the scalars of a WGSL field, or else the first warning.
    pub(super) fn compare_bytes(&self, field: &Field) -> Option<Difference> {
        // The Rust struct may be only the head of the buffer, with the array after it.
        if field.layout.has_open_tail() && !ends_in_array_at(self.rust, field.offset) {
            return None;
        }
        let mut first_harmless = None;
        let outcome = visit_leaves(field, self.rust, &mut |leaf| {
            if let Some(difference) = self.compare_leaf(field, &leaf) {
                if !difference.is_harmless() {
                    return ControlFlow::Break(difference);
                }
                first_harmless.get_or_insert(difference);
            }
            ControlFlow::Continue(())
        });
        outcome.break_value().or(first_harmless)
    }

    fn compare_leaf(&self, field: &Field, leaf: &Leaf) -> Option<Difference> {
        let Some(rust_field) = self.rust.field_at(leaf.byte) else {
            return Some(self.difference(Cause::OnlyInWgsl(field.clone()), leaf.byte));
        };
        let fault = match content_at(self.rust, leaf.byte) {
            Content::Scalar(found) => self.fault_over_scalar(field, leaf, rust_field, found)?,
            Content::Padding => fault_over_padding(leaf)?,
            Content::Gap => self.fault_over_gap(field, leaf)?,
            Content::Opaque => return None,
        };
        let wgsl = field.clone();
        let rust = rust_field.clone();
        let cause = match fault {
            Fault::OnlyInWgsl => Cause::OnlyInWgsl(wgsl),
            Fault::Retyped => Cause::Retyped { wgsl, rust },
            Fault::Reinterpreted => Cause::Reinterpreted { wgsl, rust },
            Fault::Unset => Cause::Unset { wgsl, rust },
        };
        Some(self.difference(cause, leaf.byte))
    }

    /// `leaf` is a part of `field`, and no Rust field covers it.
    fn fault_over_gap(&self, field: &Field, leaf: &Leaf) -> Option<Fault> {
        match leaf.first_of {
            // The WGSL field starts where Rust has nothing.
            Some(_) if leaf.byte == field.offset => Some(Fault::OnlyInWgsl),
            // A field of a struct inside it does, so the two types are built differently.
            // Past the end of the Rust struct, the sizes tell more.
            Some(_) if leaf.byte < self.rust.size => Some(Fault::Retyped),
            None if leaf.is_read_lane => Some(Fault::Unset),
            _ => None,
        }
    }

    /// `found` is the scalar under `leaf`, and is a part of `rust_field`.
    fn fault_over_scalar(
        &self,
        field: &Field,
        leaf: &Leaf,
        rust_field: &Field,
        found: PlacedScalar,
    ) -> Option<Fault> {
        let may_be_read = field.reading != Reading::Unread;
        // A float vector often carries a Rust integer in a spare lane, for `bitcast` to
        // take out.
        let is_spare_lane = field.layout.is_vector()
            && rust_field.offset > field.offset
            && found.scalar.bytes == leaf.scalar.bytes;
        match meaning(found, leaf.scalar) {
            Meaning::Same if may_be_read && self.runs_into_gap(leaf, found) => Some(Fault::Unset),
            Meaning::FloatFromBytes if may_be_read => Some(Fault::Reinterpreted),
            Meaning::OtherSign => Some(Fault::Reinterpreted),
            Meaning::Wrong if !is_spare_lane => Some(Fault::Retyped),
            _ => None,
        }
    }

    /// Whether `leaf` is wider than the Rust scalar, and has a byte that no field covers.
    fn runs_into_gap(&self, leaf: &Leaf, found: PlacedScalar) -> bool {
        let mut later_bytes = leaf.byte + 1..leaf.byte + leaf.scalar.bytes;
        found.scalar.bytes < leaf.scalar.bytes
            && later_bytes.any(|byte| content_at(self.rust, byte) == Content::Gap)
    }
}

fn ends_in_array_at(rust: &Layout, offset: u64) -> bool {
    let last = rust.fields().last();
    last.is_some_and(|last| last.offset == offset && last.layout.is_array())
}

fn fault_over_padding(leaf: &Leaf) -> Option<Fault> {
    // A field that nothing reads is padding too, whatever its name.
    let may_be_read = match leaf.first_of {
        Some(field) => field.reading != Reading::Unread,
        None => leaf.is_read_lane,
    };
    may_be_read.then_some(Fault::Unset)
}

fn content_at(layout: &Layout, byte: u64) -> Content {
    match &layout.shape {
        Shape::Struct(_) => match layout.field_at(byte) {
            Some(field) if field.is_padding() && byte < field.end() => Content::Padding,
            Some(field) => content_at(&field.layout, byte - field.offset),
            None => Content::Gap,
        },
        _ if byte >= layout.size && !layout.is_runtime_sized_array() => Content::Gap,
        Shape::Array {
            element, stride, ..
        } => content_at(element, byte % (*stride).max(1)),
        _ => content_of_lanes(layout, byte),
    }
}

fn content_of_lanes(layout: &Layout, byte: u64) -> Content {
    let Some((scalar, offsets)) = layout.lanes() else {
        return Content::Opaque;
    };
    for start in offsets {
        if (start..start + scalar.bytes).contains(&byte) {
            return Content::Scalar(PlacedScalar {
                scalar,
                is_first_byte: byte == start,
            });
        }
    }
    Content::Gap
}

fn meaning(found: PlacedScalar, wgsl: Scalar) -> Meaning {
    let rust = found.scalar;
    if rust == wgsl && found.is_first_byte {
        return Meaning::Same;
    }
    if rust.is_integer() && wgsl.is_integer() && rust.bytes == wgsl.bytes {
        return Meaning::OtherSign;
    }
    if rust == Scalar::U8 && wgsl.kind == Kind::Float {
        return Meaning::FloatFromBytes;
    }
    // WGSL lacks most small and large types, so programs pack them into its integers.
    let is_packed = wgsl.is_integer() && rust.bytes != wgsl.bytes && rust.kind != Kind::Bool;
    // Stable Rust lacks `f16`, so programs keep its bits in a `u16`.
    let is_half = rust == Scalar::U16 && wgsl.bytes == 2;
    if is_packed || is_half {
        Meaning::Same
    } else {
        Meaning::Wrong
    }
}
