//! Compares a WGSL struct with a Rust struct.
//!
//! It goes row by row, and asks three questions of each field. This file asks whether the
//! field lies where its partner does. `types` asks whether their arrays and structs are
//! built alike. `bytes` asks what each scalar finds in the bytes that Rust writes.

mod bytes;
mod leaves;
#[cfg(test)]
mod tests;
mod types;

use std::collections::HashSet;
use std::sync::Arc;

use super::rows::{Row, rows};
use super::{Cause, Difference, Field, Layout, Reading, Shape, is_padding, spelt_out};

/// How alike the two structs must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// They have the same names, types, offsets and size.
    Identical,
    /// As [`Self::SameSize`], for the elements of an array. A difference in size is then
    /// reported as one in stride.
    SameStride,
    /// As [`Self::Readable`], and the structs have the same size.
    SameSize,
    /// Each byte that the shader reads means the same in Rust. The Rust struct may go on
    /// past the end of the WGSL struct.
    Readable,
}

/// The first difference that is an error, or else the first that is a warning.
pub fn compare(
    wgsl: &Arc<Layout>,
    rust: &Arc<Layout>,
    strictness: Strictness,
) -> Option<Difference> {
    let rust = &with_read_fields(wgsl, rust);
    let rows = rows(wgsl, rust);
    let structs = StructPair {
        wgsl,
        rust,
        strictness,
        has_moved_field: rows.iter().any(Row::is_moved),
        rows,
    };
    let mut first_harmless = None;
    for row in &structs.rows {
        if let Some(difference) = structs.compare_row(row) {
            if !difference.is_harmless() {
                return Some(difference);
            }
            first_harmless.get_or_insert(difference);
        }
    }
    structs.compare_sizes().or(first_harmless)
}

/// A Rust field that is named like padding holds data if the shader reads a field of the
/// same name. This gives `rust` with each such field marked as read.
pub(super) fn with_read_fields(wgsl: &Layout, rust: &Arc<Layout>) -> Arc<Layout> {
    let read_names: HashSet<_> = wgsl
        .fields()
        .iter()
        .filter(|field| field.reading == Reading::Read && is_padding(&field.name))
        .map(|field| spelt_out(&field.name))
        .collect();
    if read_names.is_empty() {
        return rust.clone();
    }
    let mut marked = Layout::clone(rust);
    if let Shape::Struct(fields) = &mut marked.shape {
        for field in fields {
            if read_names.contains(&spelt_out(&field.name)) {
                field.reading = Reading::Read;
            }
        }
    }
    Arc::new(marked)
}

/// The two structs that are being compared.
struct StructPair<'a> {
    wgsl: &'a Arc<Layout>,
    rust: &'a Arc<Layout>,
    strictness: Strictness,
    rows: Vec<Row<'a>>,
    has_moved_field: bool,
}

impl StructPair<'_> {
    fn difference(&self, cause: Cause, byte: u64) -> Difference {
        Difference {
            cause,
            wgsl: self.wgsl.clone(),
            rust: self.rust.clone(),
            byte,
        }
    }

    fn must_be_identical(&self) -> bool {
        self.strictness == Strictness::Identical
    }

    fn compare_row(&self, row: &Row) -> Option<Difference> {
        if let Some((wgsl, rust)) = row.both()
            && wgsl.offset != rust.offset
        {
            return Some(self.explain_move(wgsl, rust));
        }
        if self.must_be_identical() {
            return self.compare_names(row).or_else(|| self.compare_types(row));
        }
        let wgsl = row.wgsl?;
        if wgsl.is_padding() {
            None
        } else if row.rust.is_some() {
            self.compare_types(row)
        } else if self.has_moved_field {
            // The move explains more than the bytes under a field with no partner would.
            None
        } else {
            self.compare_bytes(wgsl)
        }
    }

    /// Finds fault with a row unless it has two fields of the very same name.
    fn compare_names(&self, row: &Row) -> Option<Difference> {
        let cause = match (row.wgsl, row.rust) {
            (Some(wgsl), Some(rust)) if wgsl.name != rust.name => Cause::Renamed {
                wgsl: wgsl.clone(),
                rust: rust.clone(),
            },
            (Some(wgsl), None) => Cause::OnlyInWgsl(wgsl.clone()),
            (None, Some(rust)) => Cause::OnlyInRust(rust.clone()),
            _ => return None,
        };
        Some(self.difference(cause, row.offset()))
    }

    /// Says why two partners lie at different offsets. A swap, or a field that only one
    /// side has, is blamed in preference to the move that follows from it.
    fn explain_move(&self, wgsl: &Field, rust: &Field) -> Difference {
        let byte = wgsl.offset.min(rust.offset);
        if let Some(second) = self.field_swapped_with(wgsl, rust) {
            let cause = Cause::Swapped {
                first: wgsl.clone(),
                second: second.clone(),
                rust: rust.clone(),
            };
            return self.difference(cause, byte);
        }

        // The side on which the field lies later may have an extra field before it.
        let later_offset = wgsl.offset.max(rust.offset);
        let is_later_in_wgsl = wgsl.offset > rust.offset;
        for row in self.rows.iter().filter(|row| !row.by_name) {
            let on_later_side = if is_later_in_wgsl { row.wgsl } else { row.rust };
            if let Some(extra) = on_later_side
                && !extra.is_padding()
                && extra.offset < later_offset
                && extra.end() > byte
            {
                let cause = if is_later_in_wgsl {
                    Cause::OnlyInWgsl(extra.clone())
                } else {
                    Cause::OnlyInRust(extra.clone())
                };
                return self.difference(cause, byte.min(extra.offset));
            }
        }

        let cause = Cause::Moved {
            wgsl: wgsl.clone(),
            rust: rust.clone(),
        };
        self.difference(cause, byte)
    }

    /// A WGSL field that comes after `wgsl`, although its partner comes before `rust`. Of
    /// several, this gives the one that Rust has first.
    fn field_swapped_with(&self, wgsl: &Field, rust: &Field) -> Option<&Field> {
        let rows_by_name = self.rows.iter().filter(|row| row.by_name);
        let (swapped, _) = rows_by_name
            .filter_map(Row::both)
            .filter(|(other, partner)| other.offset > wgsl.offset && partner.offset < rust.offset)
            .min_by_key(|(_, partner)| partner.offset)?;
        Some(swapped)
    }

    fn compare_sizes(&self) -> Option<Difference> {
        // Such a buffer goes on past the struct, by as much as the program likes.
        if self.wgsl.has_open_tail() {
            return None;
        }
        let may_go_on = self.strictness == Strictness::Readable;
        if self.rust.size == self.wgsl.size || (may_go_on && self.rust.size > self.wgsl.size) {
            return None;
        }
        let in_array = self.strictness == Strictness::SameStride;
        let byte = self.wgsl.size.min(self.rust.size);
        Some(self.difference(Cause::Size { in_array }, byte))
    }
}
