//! The one comparison of a WGSL struct with a Rust struct.

use std::sync::Arc;

use super::rows::{Row, rows};
use super::{Field, Kind, Layout, Scalar, Shape};

/// How alike the two must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Demand {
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
    /// Signed against unsigned, which agree for small values.
    Sign {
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
        matches!(self.cause, Cause::Sign { .. } | Cause::Unset { .. })
    }

    /// A field over Rust's padding that its file's functions never read is padding too, whatever its name.
    pub fn is_idle(&self) -> bool {
        let Cause::Unset { wgsl: Field { name, span: Some(span), .. }, .. } = &self.cause else { return false };
        span.source.text.contains("fn ") && !span.source.text.contains(&format!(".{name}"))
    }
}

pub fn compare(wgsl: &Arc<Layout>, rust: &Arc<Layout>, demand: Demand) -> Option<Difference> {
    let pair = Pair { wgsl, rust, demand, rows: rows(wgsl, rust) };
    let mut found: Vec<_> = pair.rows.iter().filter_map(|row| pair.compare_row(row)).collect();
    found.extend(pair.compare_sizes());
    found.into_iter().min_by_key(|difference| (difference.is_harmless(), difference.is_idle()))
}

struct Pair<'a> {
    wgsl: &'a Arc<Layout>,
    rust: &'a Arc<Layout>,
    demand: Demand,
    rows: Vec<Row<'a>>,
}

impl Pair<'_> {
    fn difference(&self, cause: Cause, byte: u64) -> Option<Difference> {
        Some(Difference { cause, wgsl: self.wgsl.clone(), rust: self.rust.clone(), byte })
    }

    fn compare_row(&self, row: &Row) -> Option<Difference> {
        let identical = self.demand == Demand::Identical;
        match (row.wgsl, row.rust) {
            (Some(wgsl), Some(rust)) if wgsl.offset != rust.offset => self.explain_move(wgsl, rust),
            (Some(wgsl), Some(rust)) if identical && wgsl.name != rust.name => {
                self.difference(Cause::Renamed { wgsl: wgsl.clone(), rust: rust.clone() }, wgsl.offset)
            }
            (Some(wgsl), None) if identical => self.difference(Cause::OnlyInWgsl(wgsl.clone()), wgsl.offset),
            (None, Some(rust)) if identical => self.difference(Cause::OnlyInRust(rust.clone()), rust.offset),
            (Some(wgsl), _) if wgsl.is_padding() && !identical => None,
            (Some(wgsl), Some(rust)) => self.compare_types(wgsl, rust, row.by_name),
            // What lies at its place is judged only if no field has moved, since a move explains more.
            (Some(wgsl), None) if self.rows.iter().all(|row| moved(row).is_none()) => self.compare_bytes(wgsl),
            _ => None,
        }
    }

    /// Blames a swap, or a field that only one side has, before the move that follows from it.
    fn explain_move(&self, wgsl: &Field, rust: &Field) -> Option<Difference> {
        let byte = wgsl.offset.min(rust.offset);
        let overtakes = |(w, r): &(&Field, &Field)| w.offset > wgsl.offset && r.offset < rust.offset;
        let pairs = self.rows.iter().filter(|row| row.by_name).filter_map(|row| row.wgsl.zip(row.rust));
        if let Some((second, _)) = pairs.filter(overtakes).min_by_key(|(_, r)| r.offset) {
            return self
                .difference(Cause::Swapped { first: wgsl.clone(), second: second.clone(), rust: rust.clone() }, byte);
        }
        let pushes =
            |extra: &&Field, pushed: &Field| !extra.is_padding() && extra.offset < pushed.offset && extra.end() > byte;
        let lone = self.rows.iter().filter(|row| !row.by_name);
        if wgsl.offset > rust.offset {
            if let Some(extra) = lone.filter_map(|row| row.wgsl).find(|extra| pushes(extra, wgsl)) {
                return self.difference(Cause::OnlyInWgsl(extra.clone()), byte.min(extra.offset));
            }
        } else if let Some(extra) = lone.filter_map(|row| row.rust).find(|extra| pushes(extra, rust)) {
            return self.difference(Cause::OnlyInRust(extra.clone()), byte.min(extra.offset));
        }
        self.difference(Cause::Moved { wgsl: wgsl.clone(), rust: rust.clone() }, byte)
    }

    fn compare_types(&self, wgsl_field: &Field, rust_field: &Field, by_name: bool) -> Option<Difference> {
        let identical = self.demand == Demand::Identical;
        let fields = || (wgsl_field.clone(), rust_field.clone());
        let (mut ours, mut theirs) = (wgsl_field.layout.clone(), rust_field.layout.clone());
        let mut in_array = false;
        while let (Some((a, a_stride, a_length)), Some((b, b_stride, b_length))) = (ours.elements(), theirs.elements())
        {
            let both_structs = !a.fields().is_empty() && !b.fields().is_empty();
            if both_structs && let Some(inner) = compare(&a, &b, self.inner_demand(true)) {
                return Some(inner);
            }
            let both_columns = matches!(ours.shape, Shape::Matrix { .. })
                && b.lanes().is_none_or(|(_, at)| at.len() > 1)
                && b_length != Some(1);
            let (wgsl, rust) = fields();
            if a_stride != b_stride && (a_length == b_length || both_structs || both_columns) && a_length != Some(1) {
                return self.difference(
                    Cause::Stride { wgsl, rust, strides: [a_stride, b_stride] },
                    wgsl_field.offset + a_stride.min(b_stride),
                );
            }
            if let (true, Some(m), Some(n)) = (a_stride == b_stride, a_length, b_length)
                && (m > n && by_name || m != n && identical)
            {
                return self.difference(
                    Cause::Length { wgsl, rust, lengths: [m, n] },
                    wgsl_field.offset + a_stride * m.min(n),
                );
            }
            if a_stride != b_stride || (identical && a_length != b_length) {
                break;
            }
            (ours, theirs, in_array) = (a, b, true);
        }
        if !ours.fields().is_empty() && !theirs.fields().is_empty() {
            return compare(&ours, &theirs, self.inner_demand(in_array));
        }
        let (wgsl, rust) = fields();
        // A vector may take its last lanes from the fields that follow. A matrix or an array may not.
        let too_short = by_name && ours.elements().is_some() && ours.open_tail().is_none() && theirs.size < ours.size;
        if too_short || (identical && ours.shape != theirs.shape) {
            return self.difference(Cause::Retyped { wgsl, rust }, wgsl_field.offset);
        }
        self.compare_bytes(wgsl_field)
    }

    fn inner_demand(&self, in_array: bool) -> Demand {
        match self.demand {
            Demand::Identical => Demand::Identical,
            _ if in_array => Demand::SameStride,
            _ => Demand::Readable,
        }
    }

    /// Looks up each scalar of a WGSL field in the bytes of the Rust struct.
    fn compare_bytes(&self, field: &Field) -> Option<Difference> {
        let mut scalars = vec![];
        sample_scalars(&field.layout, field.offset, &mut scalars);
        let mut harmless = None;
        for (index, (byte, scalar)) in scalars.into_iter().enumerate() {
            let holder = self.rust.fields().iter().rfind(|rust| rust.offset <= byte);
            let found = holder.map_or(Found::Gap, |rust| scalar_in_field(rust, byte));
            let fields = holder.map(|rust| (field.clone(), rust.clone()));
            match (found, fields) {
                (Found::Gap, _) if index == 0 => return self.difference(Cause::OnlyInWgsl(field.clone()), byte),
                (Found::Anything, Some((wgsl, rust))) if index == 0 && rust.is_padding() => {
                    harmless = self.difference(Cause::Unset { wgsl, rust }, byte)
                }
                (Found::Scalar(other, aligned), Some((wgsl, rust))) => match reads_as(other, scalar, aligned) {
                    Reading::Same => {}
                    Reading::OtherSign => harmless = harmless.or(self.difference(Cause::Sign { wgsl, rust }, byte)),
                    // A float vector often carries a Rust integer in a spare lane, for `bitcast` to take out.
                    Reading::Wrong
                        if rust.offset > field.offset
                            && other.bytes == scalar.bytes
                            && matches!(field.layout.shape, Shape::Vector { .. }) => {}
                    Reading::Wrong => return self.difference(Cause::Retyped { wgsl, rust }, byte),
                },
                _ => {}
            }
        }
        harmless
    }

    fn compare_sizes(&self) -> Option<Difference> {
        let (ours, theirs) = (self.wgsl.size, self.rust.size);
        let differs = match self.demand {
            // The buffer goes on past the struct, by as much as the program likes.
            _ if self.wgsl.open_tail().is_some() => false,
            Demand::Identical | Demand::SameStride | Demand::SameSize => ours != theirs,
            Demand::Readable => ours > theirs,
        };
        if differs {
            self.difference(Cause::Size { in_array: self.demand == Demand::SameStride }, ours.min(theirs))
        } else {
            None
        }
    }
}

fn moved<'a>(row: &Row<'a>) -> Option<(&'a Field, &'a Field)> {
    row.wgsl.zip(row.rust).filter(|(wgsl, rust)| wgsl.offset != rust.offset)
}

/// The scalars that a shader can read, but of a long array only those at its ends.
fn sample_scalars(layout: &Layout, start: u64, out: &mut Vec<(u64, Scalar)>) {
    const ENOUGH: usize = 4096;
    match &layout.shape {
        _ if out.len() > ENOUGH => {}
        Shape::Struct(fields) => {
            for field in fields.iter().filter(|field| !field.is_padding()) {
                sample_scalars(&field.layout, start + field.offset, out);
            }
        }
        Shape::Array { element, stride, length } => {
            // Rust's header struct need not hold the array that follows it.
            let length = length.unwrap_or(0);
            for index in (0..length.min(4)).chain((length > 4).then(|| length - 1)) {
                sample_scalars(element, start + index * stride, out);
            }
        }
        _ => out.extend(layout.lanes().iter().flat_map(|(scalar, at)| at.iter().map(|at| (start + at, *scalar)))),
    }
}

enum Found {
    /// A scalar, and whether it starts at the byte in question.
    Scalar(Scalar, bool),
    /// A padding field, or a type that says nothing about its bytes.
    Anything,
    Gap,
}

fn scalar_in_field(field: &Field, byte: u64) -> Found {
    match scalar_at(&field.layout, byte - field.offset) {
        Found::Scalar(..) if field.is_padding() => Found::Anything,
        found => found,
    }
}

fn scalar_at(layout: &Layout, byte: u64) -> Found {
    match &layout.shape {
        Shape::Array { element, stride, length } if length.is_none() || byte < layout.size => {
            scalar_at(element, byte % stride.max(&1))
        }
        _ if byte >= layout.size => Found::Gap,
        Shape::Struct(fields) => {
            fields.iter().rfind(|field| field.offset <= byte).map_or(Found::Gap, |field| scalar_in_field(field, byte))
        }
        _ => match layout.lanes() {
            Some((scalar, offsets)) => match offsets.iter().find(|at| (**at..**at + scalar.bytes).contains(&byte)) {
                Some(at) => Found::Scalar(scalar, *at == byte),
                None => Found::Gap,
            },
            None => Found::Anything,
        },
    }
}

enum Reading {
    Same,
    OtherSign,
    Wrong,
}

fn reads_as(rust: Scalar, wgsl: Scalar, aligned: bool) -> Reading {
    let whole = |scalar: Scalar| matches!(scalar.kind, Kind::Signed | Kind::Unsigned);
    if rust == wgsl && aligned {
        Reading::Same
    } else if whole(rust) && whole(wgsl) && rust.bytes == wgsl.bytes {
        Reading::OtherSign
    } else {
        // WGSL lacks most small and large types, so programs pack them into words, and keep halves as `u16`.
        let packed = whole(wgsl) && rust.bytes != wgsl.bytes && rust.kind != Kind::Bool;
        let raw = rust.kind == Kind::Unsigned && (rust.bytes == 1 || (rust.bytes, wgsl.bytes) == (2, 2));
        if packed || raw { Reading::Same } else { Reading::Wrong }
    }
}
