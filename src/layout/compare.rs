//! The one comparison of a WGSL struct with a Rust struct.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::bytes::{Found, Leaf, Meaning, found_at, reads_as, visit_leaves};
use super::rows::{Row, rows};
use super::{Field, Layout, Reading, Shape, is_padding, spelt_out};

/// How alike the two must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// The same names, types, offsets and size.
    Identical,
    /// The same meaning for every byte that the shader reads, and the same size, as an array element needs.
    SameStride,
    /// The same as that, for a struct that stands alone.
    SameSize,
    /// The same meaning for every byte that the shader reads. The Rust struct may go on.
    Readable,
}

#[derive(Clone, Debug)]
pub enum Cause {
    OnlyInWgsl(Field),
    OnlyInRust(Field),
    Renamed {
        wgsl: Field,
        rust: Field,
    },
    /// Two WGSL fields that Rust has in the other order, and Rust's version of the first.
    Swapped {
        first: Field,
        second: Field,
        rust: Field,
    },
    Moved {
        wgsl: Field,
        rust: Field,
    },
    Retyped {
        wgsl: Field,
        rust: Field,
    },
    /// The shader has a field where Rust has padding. That is only a name, so it is no error.
    Unset {
        wgsl: Field,
        rust: Field,
    },
    /// Signed against unsigned, which agree for small values, or a float against bytes, which may be its own.
    Reinterpreted {
        wgsl: Field,
        rust: Field,
    },
    Length {
        wgsl: Field,
        rust: Field,
        lengths: [u64; 2],
    },
    Stride {
        wgsl: Field,
        rust: Field,
        strides: [u64; 2],
    },
    Size {
        in_array: bool,
    },
}

/// The first thing that differs, in the innermost pair of structs that has it.
#[derive(Clone, Debug)]
pub struct Difference {
    pub cause: Cause,
    pub wgsl: Arc<Layout>,
    pub rust: Arc<Layout>,
    /// The first byte that differs, from the start of those two structs.
    pub byte: u64,
}

impl Difference {
    pub fn is_harmless(&self) -> bool {
        matches!(
            self.cause,
            Cause::Reinterpreted { .. } | Cause::Unset { .. }
        )
    }
}

/// The first difference that does harm, or else the first that may.
pub fn compare(
    wgsl: &Arc<Layout>,
    rust: &Arc<Layout>,
    strictness: Strictness,
) -> Option<Difference> {
    let rust = &with_read_fields(wgsl, rust);
    let rows = rows(wgsl, rust);
    let has_moved_field = rows.iter().any(|row| moved(row).is_some());
    let pair = Pair {
        wgsl,
        rust,
        strictness,
        rows,
        has_moved_field,
    };
    let mut harmless = None;
    for difference in pair
        .rows
        .iter()
        .filter_map(|row| pair.compare_row(row))
        .chain(pair.compare_sizes())
    {
        if !difference.is_harmless() {
            return Some(difference);
        }
        harmless.get_or_insert(difference);
    }
    harmless
}

/// A Rust field that is named like padding holds data if the shader reads a field of that name.
pub(super) fn with_read_fields(wgsl: &Layout, rust: &Arc<Layout>) -> Arc<Layout> {
    let read = wgsl
        .fields()
        .iter()
        .filter(|field| field.reading == Reading::Read && is_padding(&field.name));
    let names: HashSet<_> = read.map(|field| spelt_out(&field.name)).collect();
    if names.is_empty() {
        return rust.clone();
    }
    let mut marked = (**rust).clone();
    if let Shape::Struct(fields) = &mut marked.shape {
        for field in fields
            .iter_mut()
            .filter(|field| names.contains(&spelt_out(&field.name)))
        {
            field.reading = Reading::Read;
        }
    }
    Arc::new(marked)
}

struct Pair<'a> {
    wgsl: &'a Arc<Layout>,
    rust: &'a Arc<Layout>,
    strictness: Strictness,
    rows: Vec<Row<'a>>,
    has_moved_field: bool,
}

impl Pair<'_> {
    fn difference(&self, cause: Cause, byte: u64) -> Option<Difference> {
        Some(Difference {
            cause,
            wgsl: self.wgsl.clone(),
            rust: self.rust.clone(),
            byte,
        })
    }

    fn compare_row(&self, row: &Row) -> Option<Difference> {
        let identical = self.strictness == Strictness::Identical;
        match (row.wgsl, row.rust) {
            (Some(wgsl), Some(rust)) if wgsl.offset != rust.offset => self.explain_move(wgsl, rust),
            (Some(wgsl), Some(rust)) if identical && wgsl.name != rust.name => self.difference(
                Cause::Renamed {
                    wgsl: wgsl.clone(),
                    rust: rust.clone(),
                },
                wgsl.offset,
            ),
            (Some(wgsl), None) if identical => {
                self.difference(Cause::OnlyInWgsl(wgsl.clone()), wgsl.offset)
            }
            (None, Some(rust)) if identical => {
                self.difference(Cause::OnlyInRust(rust.clone()), rust.offset)
            }
            (Some(wgsl), _) if wgsl.is_padding() && !identical => None,
            (Some(wgsl), Some(rust)) => self.compare_types(wgsl, rust, row.by_name),
            // What lies at its place is judged only if no field has moved, since a move explains more.
            (Some(wgsl), None) if !self.has_moved_field => self.compare_bytes(wgsl),
            _ => None,
        }
    }

    /// Blames a swap, or a field that only one side has, before the move that follows from it.
    fn explain_move(&self, wgsl: &Field, rust: &Field) -> Option<Difference> {
        let byte = wgsl.offset.min(rust.offset);
        let overtakes =
            |(w, r): &(&Field, &Field)| w.offset > wgsl.offset && r.offset < rust.offset;
        let pairs = self
            .rows
            .iter()
            .filter(|row| row.by_name)
            .filter_map(|row| row.wgsl.zip(row.rust));
        if let Some((second, _)) = pairs.filter(overtakes).min_by_key(|(_, r)| r.offset) {
            return self.difference(
                Cause::Swapped {
                    first: wgsl.clone(),
                    second: second.clone(),
                    rust: rust.clone(),
                },
                byte,
            );
        }
        let pushes = |extra: &&Field, pushed: &Field| {
            !extra.is_padding() && extra.offset < pushed.offset && extra.end() > byte
        };
        let lone = self.rows.iter().filter(|row| !row.by_name);
        if wgsl.offset > rust.offset {
            if let Some(extra) = lone
                .filter_map(|row| row.wgsl)
                .find(|extra| pushes(extra, wgsl))
            {
                return self.difference(Cause::OnlyInWgsl(extra.clone()), byte.min(extra.offset));
            }
        } else if let Some(extra) = lone
            .filter_map(|row| row.rust)
            .find(|extra| pushes(extra, rust))
        {
            return self.difference(Cause::OnlyInRust(extra.clone()), byte.min(extra.offset));
        }
        self.difference(
            Cause::Moved {
                wgsl: wgsl.clone(),
                rust: rust.clone(),
            },
            byte,
        )
    }

    fn compare_types(
        &self,
        wgsl_field: &Field,
        rust_field: &Field,
        by_name: bool,
    ) -> Option<Difference> {
        let identical = self.strictness == Strictness::Identical;
        let fields = || (wgsl_field.clone(), rust_field.clone());
        let (mut ours, mut theirs) = (wgsl_field.layout.clone(), rust_field.layout.clone());
        let mut in_array = false;
        // A doubt about an array's elements must not hide an error in its length.
        let mut inner = None;
        while let (Some((a, a_stride, a_length)), Some((b, b_stride, b_length))) =
            (ours.elements(), theirs.elements())
        {
            let both_structs = !a.fields().is_empty() && !b.fields().is_empty();
            if both_structs {
                inner = compare(&a, &b, self.inner_demand(true));
                if inner.as_ref().is_some_and(|inner| !inner.is_harmless()) {
                    return inner;
                }
            }
            let both_columns = matches!(ours.shape, Shape::Matrix { .. })
                && b.lanes().is_none_or(|(_, at)| at.len() > 1)
                && b_length != Some(1);
            let (wgsl, rust) = fields();
            if a_stride != b_stride
                && (a_length == b_length || both_structs || both_columns)
                && a_length != Some(1)
            {
                return self.difference(
                    Cause::Stride {
                        wgsl,
                        rust,
                        strides: [a_stride, b_stride],
                    },
                    wgsl_field.offset + a_stride.min(b_stride),
                );
            }
            if let (true, Some(m), Some(n)) = (a_stride == b_stride, a_length, b_length)
                && (m > n && by_name || m != n && identical)
            {
                return self.difference(
                    Cause::Length {
                        wgsl,
                        rust,
                        lengths: [m, n],
                    },
                    wgsl_field.offset + a_stride * m.min(n),
                );
            }
            if a_stride != b_stride || (identical && a_length != b_length) {
                break;
            }
            (ours, theirs, in_array) = (a, b, true);
        }
        if !ours.fields().is_empty() && !theirs.fields().is_empty() {
            if !in_array {
                return compare(&ours, &theirs, self.inner_demand(false));
            }
            // Under another name, a shorter array may go on in the fields after it.
            let is_shorter = rust_field.layout.size < wgsl_field.layout.size;
            return if is_shorter {
                self.compare_bytes(wgsl_field).or(inner)
            } else {
                inner
            };
        }
        let (wgsl, rust) = fields();
        // A vector may take its last lanes from the fields that follow. A matrix or an array may not.
        let too_short = by_name
            && ours.elements().is_some()
            && ours.open_tail().is_none()
            && theirs.size < ours.size;
        if too_short || (identical && ours.shape != theirs.shape) {
            return self.difference(Cause::Retyped { wgsl, rust }, wgsl_field.offset);
        }
        self.compare_bytes(wgsl_field)
    }

    fn inner_demand(&self, in_array: bool) -> Strictness {
        match self.strictness {
            Strictness::Identical => Strictness::Identical,
            _ if in_array => Strictness::SameStride,
            _ => Strictness::Readable,
        }
    }

    /// Looks up each scalar of a WGSL field in the bytes of the Rust struct.
    fn compare_bytes(&self, field: &Field) -> Option<Difference> {
        if field.layout.open_tail().is_some() {
            // Rust's struct may be only the head of the buffer, with the array after it.
            let holder = self.rust.fields().last()?;
            if holder.offset != field.offset || !matches!(holder.layout.shape, Shape::Array { .. })
            {
                return None;
            }
        }
        let mut harmless = None;
        let harmful = visit_leaves(field, self.rust, &mut |leaf| match self
            .compare_leaf(field, &leaf)
        {
            Some(difference) if !difference.is_harmless() => ControlFlow::Break(difference),
            Some(difference) => {
                harmless.get_or_insert(difference);
                ControlFlow::Continue(())
            }
            None => ControlFlow::Continue(()),
        });
        harmful.break_value().or(harmless)
    }

    fn compare_leaf(&self, field: &Field, leaf: &Leaf) -> Option<Difference> {
        let only_in_wgsl = || self.difference(Cause::OnlyInWgsl(field.clone()), leaf.byte);
        let Some(index) = self.rust.field_index_at(leaf.byte) else {
            return only_in_wgsl();
        };
        let holder = &self.rust.fields()[index];
        let cause = match (found_at(self.rust, leaf.byte), leaf.first_of) {
            (Found::Gap, Some(_)) if leaf.byte == field.offset => return only_in_wgsl(),
            (Found::Gap, Some(_)) if leaf.byte < self.rust.size => Cause::Retyped {
                wgsl: field.clone(),
                rust: holder.clone(),
            },
            // A field that nothing reads is padding too, whatever its name.
            (Found::Padding, Some(inner)) if inner.reading != Reading::Unread => Cause::Unset {
                wgsl: field.clone(),
                rust: holder.clone(),
            },
            (Found::Padding | Found::Gap, None) if leaf.is_read_lane => Cause::Unset {
                wgsl: field.clone(),
                rust: holder.clone(),
            },
            (
                Found::Scalar {
                    scalar,
                    starts_here,
                },
                _,
            ) => {
                // A float vector often carries a Rust integer in a spare lane, for `bitcast` to take out.
                let is_spare_lane = holder.offset > field.offset
                    && scalar.bytes == leaf.scalar.bytes
                    && matches!(field.layout.shape, Shape::Vector { .. });
                let is_read = field.reading != Reading::Unread;
                // Bytes that no Rust field covers hold whatever was in memory.
                let mut later_bytes = leaf.byte + 1..leaf.byte + leaf.scalar.bytes;
                let runs_into_gap = scalar.bytes < leaf.scalar.bytes
                    && later_bytes.any(|byte| matches!(found_at(self.rust, byte), Found::Gap));
                match reads_as(scalar, leaf.scalar, starts_here) {
                    Meaning::Same if is_read && runs_into_gap => Cause::Unset {
                        wgsl: field.clone(),
                        rust: holder.clone(),
                    },
                    Meaning::FloatFromBytes if is_read => Cause::Reinterpreted {
                        wgsl: field.clone(),
                        rust: holder.clone(),
                    },
                    Meaning::OtherSign => Cause::Reinterpreted {
                        wgsl: field.clone(),
                        rust: holder.clone(),
                    },
                    Meaning::Wrong if !is_spare_lane => Cause::Retyped {
                        wgsl: field.clone(),
                        rust: holder.clone(),
                    },
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.difference(cause, leaf.byte)
    }

    fn compare_sizes(&self) -> Option<Difference> {
        let (ours, theirs) = (self.wgsl.size, self.rust.size);
        let differs = match self.strictness {
            // The buffer goes on past the struct, by as much as the program likes.
            _ if self.wgsl.open_tail().is_some() => false,
            Strictness::Identical | Strictness::SameStride | Strictness::SameSize => ours != theirs,
            Strictness::Readable => ours > theirs,
        };
        if differs {
            self.difference(
                Cause::Size {
                    in_array: self.strictness == Strictness::SameStride,
                },
                ours.min(theirs),
            )
        } else {
            None
        }
    }
}

fn moved<'a>(row: &Row<'a>) -> Option<(&'a Field, &'a Field)> {
    row.wgsl
        .zip(row.rust)
        .filter(|(wgsl, rust)| wgsl.offset != rust.offset)
}
