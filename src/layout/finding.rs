//! A difference between two layouts, put into words: where it is, and by which rule.

use super::rows::rows;
use super::{Cause, Difference, Field, Layout, Rules, Shape};
use crate::diagnostic::{Code, Diagnostic, table};

/// Long structs show this many rows on each side of the difference.
const ROWS_AROUND: usize = 6;

impl Difference {
    /// The finding about the outermost structs `wgsl` and `rust`, without a way out.
    pub fn describe(&self, wgsl: &Layout, rust: &Layout, rules: Rules) -> Diagnostic {
        let (what, label, rule) = self.explain(rules);
        let name = &wgsl.name;
        let message = if wgsl.size != rust.size && wgsl.open_tail().is_none() && !self.is_harmless()
        {
            format!(
                "`{name}` is {} bytes in WGSL and {} in Rust: {what}",
                wgsl.size, rust.size
            )
        } else {
            format!("`{name}` differs between WGSL and Rust: {what}")
        };
        let (ours, theirs) = self.fields();
        let rust_label = theirs.map_or(
            format!("the Rust struct, {} bytes", self.rust.size),
            |field| format!("{} at byte {} in Rust", field.layout.name, field.offset),
        );
        let start = if self.is_harmless() {
            Diagnostic::warning(Code::LayoutDoubt, message)
        } else {
            Diagnostic::error(Code::LayoutMismatch, message)
        };
        let inside = if self.wgsl.name == *name {
            String::new()
        } else {
            format!(" of `{}`", self.wgsl.name)
        };
        start
            .at(
                ours.map_or(&self.wgsl.span, |field| &field.span).clone(),
                label,
            )
            .at(
                theirs.map_or(&self.rust.span, |field| &field.span).clone(),
                rust_label,
            )
            .table(self.side_by_side(rules))
            .note(format!(
                "the first difference is at byte {}{inside}: {rule}",
                self.byte
            ))
    }

    /// The fields at fault, in WGSL and in Rust.
    pub fn fields(&self) -> (Option<&Field>, Option<&Field>) {
        match &self.cause {
            Cause::OnlyInWgsl(wgsl) => (Some(wgsl), None),
            Cause::OnlyInRust(rust) => (None, Some(rust)),
            Cause::Swapped {
                first: wgsl, rust, ..
            }
            | Cause::Renamed { wgsl, rust }
            | Cause::Unset { wgsl, rust }
            | Cause::Moved { wgsl, rust }
            | Cause::Retyped { wgsl, rust }
            | Cause::Reinterpreted { wgsl, rust }
            | Cause::Length { wgsl, rust, .. }
            | Cause::Stride { wgsl, rust, .. } => (Some(wgsl), Some(rust)),
            Cause::Size { .. } => (None, None),
        }
    }

    /// What differs, the label for the WGSL source, and the rule behind it.
    fn explain(&self, rules: Rules) -> (String, String, String) {
        let by_place =
            "the bytes are copied as they lie, so fields meet by place and not by name".to_owned();
        match &self.cause {
            Cause::OnlyInWgsl(field) => {
                let moves = rows(&self.wgsl, &self.rust).iter().any(|row| {
                    row.wgsl.zip(row.rust).is_some_and(|(w, r)| w.offset > field.offset && w.offset != r.offset)
                });
                let label = if moves { ", and it moves the fields after it" } else { "" };
                (format!("`{}` is only in WGSL", field.name), format!("not in the Rust struct{label}"), by_place)
            }
            Cause::OnlyInRust(field) => {
                (format!("`{}` is only in Rust", field.name), format!("has no `{}`", field.name), by_place)
            }
            Cause::Renamed { wgsl, rust } => (
                format!("`{}` is called `{}` in Rust", wgsl.name, rust.name),
                format!("called `{}` in Rust", rust.name),
                "the names are part of the contract".into(),
            ),
            Cause::Unset { wgsl, rust } => {
                (format!("`{}` reads Rust's padding", wgsl.name), format!("`{}` in Rust", rust.name), by_place)
            }
            Cause::Swapped { first, second, .. } => (
                format!("`{}` and `{}` are swapped", first.name, second.name),
                format!("comes after `{}` in Rust", second.name),
                by_place,
            ),
            Cause::Moved { wgsl, rust } => (
                format!("`{}` is at byte {} against {}", wgsl.name, wgsl.offset, rust.offset),
                format!("{} at byte {} in WGSL", wgsl.layout.name, wgsl.offset),
                self.rule_of_move(wgsl, rust, rules),
            ),
            Cause::Retyped { wgsl, rust } | Cause::Reinterpreted { wgsl, rust } => (
                format!("`{}` is {} against {}", wgsl.name, wgsl.layout.name, rust.layout.name),
                format!("{} in Rust", rust.layout.name),
                match (&self.cause, &wgsl.layout.shape) {
                    (Cause::Reinterpreted { .. }, _) if rust.layout.innermost().size == 1 => {
                        "they agree only if the bytes are those of floats, and no numbers of their own".into()
                    }
                    (Cause::Reinterpreted { .. }, _) => {
                        "signed and unsigned numbers agree only from 0 to 2147483647".into()
                    }
                    (_, Shape::Matrix { stride, .. }) if wgsl.layout.size != rust.layout.size => {
                        column_rule(wgsl, *stride)
                    }
                    _ => "the types differ, and nothing converts the bytes on their way".into(),
                },
            ),
            Cause::Length { wgsl, lengths: [ours, theirs], .. } => (
                format!("`{}` has {ours} elements against {theirs}", wgsl.name),
                format!("has {theirs} elements in Rust"),
                "an array's length is part of its type".into(),
            ),
            Cause::Stride { wgsl, strides: [ours, theirs], .. } => (
                format!("`{}` has a stride of {ours} against {theirs}", wgsl.name),
                format!("{} with a stride of {ours} in WGSL", wgsl.layout.name),
                match wgsl.layout.shape {
                    Shape::Matrix { stride, .. } => column_rule(wgsl, stride),
                    _ => format!("WGSL rounds each element up to its alignment, {}", wgsl.layout.align),
                },
            ),
            Cause::Size { in_array } => {
                let (ours, theirs) = (self.wgsl.size, self.rust.size);
                let last = self.wgsl.fields().last();
                let rule = match last {
                    Some(last) if last.end() <= theirs && theirs < ours => {
                        format!("WGSL rounds a struct's size up to its alignment, {}", self.wgsl.align)
                    }
                    Some(last) if theirs < ours => {
                        format!(
                            "WGSL aligns {} to {} bytes, so `{}` ends at {}",
                            last.layout.name,
                            last.layout.align,
                            last.name,
                            last.end()
                        )
                    }
                    _ if *in_array => "in an array, each element starts where the last one ends".into(),
                    _ => "the sizes must be the same".into(),
                };
                let what = match (in_array, theirs < ours) {
                    (true, _) => format!("an array of `{}` has a stride of {ours} against {theirs}", self.wgsl.name),
                    (false, true) => format!("`{}` ends {} bytes early in Rust", self.rust.name, ours - theirs),
                    (false, false) => format!("`{}` goes on for {} more bytes in Rust", self.rust.name, theirs - ours),
                };
                (what, format!("{ours} bytes in WGSL"), rule)
            }
        }
    }

    fn rule_of_move(&self, wgsl: &Field, rust: &Field, rules: Rules) -> String {
        let (our_end, their_end) = (end_before(&self.wgsl, wgsl), end_before(&self.rust, rust));
        let aligns = |field: &Field| {
            format!(
                "aligns {} to {} bytes",
                field.layout.name, field.layout.align
            )
        };
        let pads = |layout: &Layout, field: &Field| {
            layout
                .fields()
                .iter()
                .rfind(|f| f.offset < field.offset)
                .is_some_and(Field::is_padding)
        };
        if wgsl.offset > rust.offset {
            if wgsl.offset > super::round_up(our_end, wgsl.layout.align) {
                "`@size` or `@align` moves the field in WGSL".into()
            } else if wgsl.offset > our_end {
                format!("WGSL {}, and {rules} {}", aligns(wgsl), aligns(rust))
            } else {
                format!(
                    "what comes before it takes {our_end} bytes in WGSL and {their_end} in Rust"
                )
            }
        } else if rust.offset > their_end {
            format!(
                "{rules} moves the field on to byte {}, and WGSL {}",
                rust.offset,
                aligns(wgsl)
            )
        } else if pads(&self.rust, rust) {
            format!(
                "WGSL {}, so it needs less padding before it than Rust has",
                aligns(wgsl)
            )
        } else {
            format!("what comes before it takes {our_end} bytes in WGSL and {their_end} in Rust")
        }
    }

    fn side_by_side(&self, rules: Rules) -> String {
        let rows = rows(&self.wgsl, &self.rust);
        let digits = self.wgsl.size.max(self.rust.size).to_string().len();
        let cells = |field: Option<&Field>| {
            field.map_or(["-".into(), String::new()], |f| {
                [f.layout.name.clone(), format!("at {:digits$}", f.offset)]
            })
        };
        let at_fault = rows
            .iter()
            .rposition(|row| row.wgsl.or(row.rust).is_some_and(|f| f.offset <= self.byte))
            .unwrap_or(0);
        let mut lines = vec![[
            "field".into(),
            "WGSL".into(),
            String::new(),
            format!("Rust ({rules})"),
            String::new(),
        ]];
        for (index, row) in rows.iter().enumerate() {
            let mut names: Vec<_> = row
                .wgsl
                .iter()
                .chain(&row.rust)
                .map(|field| field.name.as_str())
                .collect();
            names.dedup();
            let ([a, b], [c, d]) = (cells(row.wgsl), cells(row.rust));
            match index.abs_diff(at_fault) {
                distance if distance <= ROWS_AROUND => lines.push([names.join(" / "), a, b, c, d]),
                distance if distance == ROWS_AROUND + 1 => {
                    lines.push(["...", "", "", "", ""].map(String::from))
                }
                _ => {}
            }
        }
        table(&lines)
    }
}

fn end_before(layout: &Layout, field: &Field) -> u64 {
    layout
        .fields()
        .iter()
        .rfind(|earlier| earlier.offset < field.offset)
        .map_or(0, Field::end)
}

fn column_rule(field: &Field, stride: u64) -> String {
    format!(
        "each column of {} takes {stride} bytes in WGSL",
        field.layout.name
    )
}
