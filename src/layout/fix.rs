//! What to change so that two layouts agree.

use super::emit::{padding_field, rust_type};
use super::rows::rows;
use super::{Cause, Difference, Field, Rules, round_up};
use crate::diagnostic::join;

impl Difference {
    /// The smallest change that ends this difference, where both sides are the user's own.
    pub fn smallest_fix(&self, rules: Rules) -> String {
        let rust_type = |field: &Field| rust_type(&field.layout, rules);
        let retype = |wgsl: &Field, rust: &Field| {
            format!("make it `{}: {}` in Rust, or change the type in the shader", rust.name, rust_type(wgsl))
        };
        match &self.cause {
            Cause::OnlyInWgsl(field) => {
                format!(
                    "add `{}: {}` to the Rust struct at byte {}, or remove it from the shader",
                    field.name,
                    rust_type(field),
                    field.offset
                )
            }
            Cause::OnlyInRust(field) => {
                format!("add `{}` to the WGSL struct, or remove it from the Rust one", field.name)
            }
            Cause::Unset { wgsl, rust } => format!(
                "make `{}` into `{}: {}` in Rust, or name it as padding in the shader",
                rust.name,
                wgsl.name,
                rust_type(wgsl)
            ),
            Cause::Renamed { wgsl, rust } => format!("rename `{}` to `{}`", wgsl.name, rust.name),
            Cause::Swapped { first, second, .. } => {
                format!("put `{}` before `{}` in the Rust struct, or after it in the shader", first.name, second.name)
            }
            Cause::Moved { wgsl, rust } if wgsl.offset > rust.offset => match rules {
                Rules::ReprC => format!("in Rust, add {}", join(&self.missing_padding(rust))),
                Rules::Encase => "give both structs the same fields, and the same `size` and `align` attributes".into(),
            },
            Cause::Moved { wgsl, rust } => match self.too_long_before(rust) {
                Some((wgsl, rust)) => retype(wgsl, rust),
                None => format!(
                    "take {} bytes out before `{}` in Rust, or pad the WGSL struct by as many",
                    rust.offset - wgsl.offset,
                    rust.name
                ),
            },
            Cause::Retyped { wgsl, rust }
            | Cause::Sign { wgsl, rust }
            | Cause::Length { wgsl, rust, .. }
            | Cause::Stride { wgsl, rust, .. } => retype(wgsl, rust),
            Cause::Size { .. } if self.wgsl.size < self.rust.size => {
                format!(
                    "take {} bytes off the end of `{}` in Rust, or pad the WGSL struct by as many",
                    self.rust.size - self.wgsl.size,
                    self.rust.name
                )
            }
            Cause::Size { .. } => match self.wgsl.fields().last() {
                Some(last) if last.is_padding() && last.end() > self.rust.size => {
                    format!("remove `{}` from the shader, or pad with scalars there", last.name)
                }
                _ => format!(
                    "add `{}` at the end of `{}` in Rust",
                    padding_field(self.rust.size, self.wgsl.size),
                    self.rust.name
                ),
            },
        }
    }

    /// The Rust field just before `moved`, if it is longer than its WGSL partner, and that partner.
    fn too_long_before(&self, moved: &Field) -> Option<(&Field, &Field)> {
        let pairs = rows(&self.wgsl, &self.rust).into_iter().filter_map(|row| row.wgsl.zip(row.rust));
        pairs.rev().find(|(_, rust)| rust.offset < moved.offset).filter(|(wgsl, rust)| rust.end() > wgsl.end())
    }

    /// Each padding field that the `repr(C)` struct lacks, from `first` on and for as long as padding is all it lacks.
    fn missing_padding(&self, first: &Field) -> Vec<String> {
        let rows = rows(&self.wgsl, &self.rust);
        let (mut pads, mut end) = (vec![], first.offset);
        for field in self.rust.fields().iter().filter(|field| field.offset >= first.offset) {
            let is_tied = |row: &&super::rows::Row| row.rust == Some(field) && (row.by_name || field == first);
            let offset = if field == first { end } else { round_up(end, field.layout.align) };
            let wanted = rows.iter().find(is_tied).and_then(|row| row.wgsl).map_or(offset, |wgsl| wgsl.offset);
            if wanted < offset || (!field.is_padding() && !rows.iter().any(|row| is_tied(&row))) {
                return pads;
            }
            pads.extend((wanted > offset).then(|| format!("`{}` before `{}`", padding_field(end, wanted), field.name)));
            end = wanted + field.layout.size;
        }
        let has_all = rows.iter().all(|row| row.rust.is_some() || row.wgsl.is_some_and(Field::is_padding));
        let is_short = has_all && self.wgsl.open_tail().is_none() && round_up(end, self.rust.align) < self.wgsl.size;
        pads.extend(is_short.then(|| format!("`{}` at the end", padding_field(end, self.wgsl.size))));
        pads
    }
}
