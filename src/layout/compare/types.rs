//! Compares the types of two fields at one offset: their arrays, and the structs inside.

use super::{Strictness, StructPair, compare};
use crate::layout::rows::Row;
use crate::layout::{Cause, Difference, Elements, Field, Layout};

/// A WGSL field and its partner, at the same offset.
#[derive(Clone, Copy)]
struct FieldPair<'a> {
    wgsl: &'a Field,
    rust: &'a Field,
    by_name: bool,
}

impl Elements {
    /// Whether Rust may mean these as columns, which it does not in `[f32; 16]`.
    fn may_be_columns(&self) -> bool {
        let are_scalars = self
            .layout
            .lanes()
            .is_some_and(|(_, offsets)| offsets.len() == 1);
        !are_scalars && self.length != Some(1)
    }
}

impl StructPair<'_> {
    /// Compares the types in a row that has both fields.
    pub(super) fn compare_types(&self, row: &Row) -> Option<Difference> {
        let fields = FieldPair {
            wgsl: row.wgsl?,
            rust: row.rust?,
            by_name: row.by_name,
        };
        let mut wgsl_type = fields.wgsl.layout.clone();
        let mut rust_type = fields.rust.layout.clone();
        if are_structs(&wgsl_type, &rust_type) {
            let strictness = self.identical_or(Strictness::Readable);
            return compare(&wgsl_type, &rust_type, strictness);
        }

        // A warning about an array's elements must not hide an error in its length.
        let mut warning = None;
        // This goes into the arrays of both sides for as long as they are built alike.
        while let Some(wgsl) = wgsl_type.elements()
            && let Some(rust) = rust_type.elements()
        {
            if are_structs(&wgsl.layout, &rust.layout) {
                let strictness = self.identical_or(Strictness::SameStride);
                match compare(&wgsl.layout, &rust.layout, strictness) {
                    Some(difference) if !difference.is_harmless() => return Some(difference),
                    harmless => warning = harmless,
                }
            }
            if let Some(difference) = self.compare_arrays(fields, &wgsl, &rust) {
                return Some(difference);
            }
            if wgsl.stride != rust.stride
                || (self.must_be_identical() && wgsl.length != rust.length)
            {
                break;
            }
            wgsl_type = wgsl.layout;
            rust_type = rust.layout;
        }

        if !are_structs(&wgsl_type, &rust_type) {
            self.compare_other_types(fields, &wgsl_type, &rust_type)
        } else if fields.rust.layout.size < fields.wgsl.layout.size {
            // Under another name, a shorter array may go on in the fields after it.
            self.compare_bytes(fields.wgsl).or(warning)
        } else {
            warning
        }
    }

    /// Structs that must be identical hold structs that must be so too.
    fn identical_or(&self, otherwise: Strictness) -> Strictness {
        if self.must_be_identical() {
            Strictness::Identical
        } else {
            otherwise
        }
    }

    /// Compares the strides and the lengths of two arrays in the types of `fields`.
    fn compare_arrays(
        &self,
        fields: FieldPair,
        wgsl: &Elements,
        rust: &Elements,
    ) -> Option<Difference> {
        if wgsl.stride == rust.stride {
            return self.compare_lengths(fields, wgsl.stride, wgsl.length?, rust.length?);
        }
        // Arrays may split the same bytes differently, as `[f32; 8]` and two `vec4f` do.
        // The strides have to agree only if the elements are meant to be the same things.
        let are_same_things = wgsl.length == rust.length
            || are_structs(&wgsl.layout, &rust.layout)
            || (wgsl.are_columns && rust.may_be_columns());
        if !are_same_things || wgsl.length == Some(1) {
            return None;
        }
        let cause = Cause::Stride {
            wgsl: fields.wgsl.clone(),
            rust: fields.rust.clone(),
            strides: [wgsl.stride, rust.stride],
        };
        let byte = fields.wgsl.offset + wgsl.stride.min(rust.stride);
        Some(self.difference(cause, byte))
    }

    fn compare_lengths(
        &self,
        fields: FieldPair,
        stride: u64,
        wgsl_length: u64,
        rust_length: u64,
    ) -> Option<Difference> {
        let is_wrong = if self.must_be_identical() {
            rust_length != wgsl_length
        } else {
            fields.by_name && rust_length < wgsl_length
        };
        if !is_wrong {
            return None;
        }
        let cause = Cause::Length {
            wgsl: fields.wgsl.clone(),
            rust: fields.rust.clone(),
            lengths: [wgsl_length, rust_length],
        };
        let byte = fields.wgsl.offset + stride * wgsl_length.min(rust_length);
        Some(self.difference(cause, byte))
    }

    /// Compares what is left inside the arrays that `fields` share, if not two structs.
    fn compare_other_types(
        &self,
        fields: FieldPair,
        wgsl: &Layout,
        rust: &Layout,
    ) -> Option<Difference> {
        // A vector may take its last lanes from the Rust fields that follow. A matrix or
        // an array may not.
        let must_be_whole = (wgsl.is_matrix() || wgsl.is_array()) && !wgsl.has_open_tail();
        let is_too_short = fields.by_name && must_be_whole && rust.size < wgsl.size;
        if is_too_short || (self.must_be_identical() && wgsl.shape != rust.shape) {
            let cause = Cause::Retyped {
                wgsl: fields.wgsl.clone(),
                rust: fields.rust.clone(),
            };
            return Some(self.difference(cause, fields.wgsl.offset));
        }
        self.compare_bytes(fields.wgsl)
    }
}

fn are_structs(wgsl: &Layout, rust: &Layout) -> bool {
    wgsl.has_fields() && rust.has_fields()
}
