//! A difference between two layouts, put into words: where it is, and by which rule.

use super::rows::{Row, rows};
use super::{Cause, Difference, Field, Layout, Rules, Shape, round_up};
use crate::diagnostic::{Code, Diagnostic, table};

/// The table of a long struct shows this many rows on each side of the difference.
const ROWS_AROUND: usize = 6;

const FIELDS_MEET_BY_PLACE: &str =
    "the bytes are copied as they lie, so fields meet by place and not by name";

/// The words for one [`Cause`].
struct Explanation {
    /// What differs, for the end of the message.
    summary: String,
    /// The label in the WGSL source.
    label: String,
    /// The rule behind the difference, for a note.
    rule: String,
}

impl Difference {
    /// The diagnostic about the outermost structs `wgsl` and `rust`. It has no help yet.
    pub fn describe(&self, wgsl: &Layout, rust: &Layout, rules: Rules) -> Diagnostic {
        let Explanation {
            summary,
            label,
            rule,
        } = self.explain(rules);
        let message = format!("{}: {summary}", self.headline(wgsl, rust));
        let finding = if self.is_harmless() {
            Diagnostic::warning(Code::LayoutDoubt, message)
        } else {
            Diagnostic::error(Code::LayoutMismatch, message)
        };

        let (wgsl_field, rust_field) = self.fields();
        let wgsl_span = wgsl_field.map_or(&self.wgsl.span, |field| &field.span);
        let rust_span = rust_field.map_or(&self.rust.span, |field| &field.span);
        let rust_label = match rust_field {
            Some(field) => format!("{} at byte {} in Rust", field.layout.name, field.offset),
            None => format!("the Rust struct, {} bytes", self.rust.size),
        };
        let place = if self.wgsl.name == wgsl.name {
            format!("byte {}", self.byte)
        } else {
            format!("byte {} of `{}`", self.byte, self.wgsl.name)
        };
        finding
            .at(wgsl_span.clone(), label)
            .at(rust_span.clone(), rust_label)
            .table(self.side_by_side(rules))
            .note(format!("the first difference is at {place}: {rule}"))
    }

    /// The start of the message. It gives the sizes if they are a part of the error.
    fn headline(&self, wgsl: &Layout, rust: &Layout) -> String {
        if wgsl.size == rust.size || wgsl.has_open_tail() || self.is_harmless() {
            return format!("`{}` differs between WGSL and Rust", wgsl.name);
        }
        format!(
            "`{}` is {} bytes in WGSL and {} in Rust",
            wgsl.name, wgsl.size, rust.size
        )
    }

    fn explain(&self, rules: Rules) -> Explanation {
        match &self.cause {
            Cause::OnlyInWgsl(field) => self.explain_only_in_wgsl(field),
            Cause::OnlyInRust(field) => Explanation {
                summary: format!("`{}` is only in Rust", field.name),
                label: format!("has no `{}`", field.name),
                rule: FIELDS_MEET_BY_PLACE.into(),
            },
            Cause::Renamed { wgsl, rust } => Explanation {
                summary: format!("`{}` is called `{}` in Rust", wgsl.name, rust.name),
                label: format!("called `{}` in Rust", rust.name),
                rule: "the names must be the same".into(),
            },
            Cause::Unset { wgsl, rust } => Explanation {
                summary: format!("`{}` reads Rust's padding", wgsl.name),
                label: format!("`{}` in Rust", rust.name),
                rule: FIELDS_MEET_BY_PLACE.into(),
            },
            Cause::Swapped { first, second, .. } => Explanation {
                summary: format!("`{}` and `{}` are swapped", first.name, second.name),
                label: format!("comes after `{}` in Rust", second.name),
                rule: FIELDS_MEET_BY_PLACE.into(),
            },
            Cause::Moved { wgsl, rust } => Explanation {
                summary: format!(
                    "`{}` is at byte {} against {}",
                    wgsl.name, wgsl.offset, rust.offset
                ),
                label: format!("{} at byte {} in WGSL", wgsl.layout.name, wgsl.offset),
                rule: self.rule_of_move(wgsl, rust, rules),
            },
            Cause::Retyped { wgsl, rust } => explain_types(wgsl, rust, rule_of_types(wgsl, rust)),
            Cause::Reinterpreted { wgsl, rust } => {
                explain_types(wgsl, rust, rule_of_reinterpreting(rust).into())
            }
            Cause::Length { wgsl, lengths, .. } => explain_length(wgsl, *lengths),
            Cause::Stride { wgsl, strides, .. } => explain_stride(wgsl, *strides),
            Cause::Size { in_array: true } => self.explain_element_size(),
            Cause::Size { in_array: false } => self.explain_size(),
        }
    }

    fn explain_only_in_wgsl(&self, field: &Field) -> Explanation {
        let moves_later_fields = rows(&self.wgsl, &self.rust)
            .iter()
            .any(|row| row.is_moved() && row.offset() > field.offset);
        let label = if moves_later_fields {
            "not in the Rust struct, and it moves the fields after it"
        } else {
            "not in the Rust struct"
        };
        Explanation {
            summary: format!("`{}` is only in WGSL", field.name),
            label: label.into(),
            rule: FIELDS_MEET_BY_PLACE.into(),
        }
    }

    fn explain_size(&self) -> Explanation {
        let name = &self.rust.name;
        let bytes = self.wgsl.size.abs_diff(self.rust.size);
        let summary = if self.rust.size < self.wgsl.size {
            format!("`{name}` ends {bytes} bytes early in Rust")
        } else {
            format!("`{name}` goes on for {bytes} more bytes in Rust")
        };
        Explanation {
            summary,
            label: format!("{} bytes in WGSL", self.wgsl.size),
            rule: self.rule_of_size_or("the sizes must be the same"),
        }
    }

    fn explain_element_size(&self) -> Explanation {
        Explanation {
            summary: format!(
                "an array of `{}` has a stride of {} against {}",
                self.wgsl.name, self.wgsl.size, self.rust.size
            ),
            label: format!("{} bytes in WGSL", self.wgsl.size),
            rule: self.rule_of_size_or("in an array, each element starts where the last one ends"),
        }
    }

    /// Says why the WGSL struct is the larger one. If it is not, this gives `otherwise`.
    fn rule_of_size_or(&self, otherwise: &str) -> String {
        if self.wgsl.size <= self.rust.size {
            return otherwise.into();
        }
        let Some(last) = self.wgsl.fields().last() else {
            return otherwise.into();
        };
        let end = last.end();
        if end <= self.rust.size {
            let align = self.wgsl.align;
            format!("WGSL rounds a struct's size up to its alignment, {align}")
        } else {
            format!("WGSL {}, so `{}` ends at {end}", aligns(last), last.name)
        }
    }

    /// Says why two partners lie at different offsets.
    fn rule_of_move(&self, wgsl: &Field, rust: &Field, rules: Rules) -> String {
        let rust_previous = field_before(&self.rust, rust);
        let rust_end = rust_previous.map_or(0, Field::end);
        let wgsl_end = field_before(&self.wgsl, wgsl).map_or(0, Field::end);
        let wgsl_aligns = aligns(wgsl);

        if wgsl.offset > rust.offset {
            if wgsl.offset > round_up(wgsl_end, wgsl.layout.align) {
                return "`@size` or `@align` moves the field in WGSL".into();
            }
            if wgsl.offset > wgsl_end {
                return format!("WGSL {wgsl_aligns}, and {rules} {}", aligns(rust));
            }
        } else if rust.offset > rust_end {
            let byte = rust.offset;
            return format!("{rules} moves the field on to byte {byte}, and WGSL {wgsl_aligns}");
        } else if rust_previous.is_some_and(Field::is_padding) {
            return format!("WGSL {wgsl_aligns}, so it needs less padding before it than Rust has");
        }
        format!("what comes before it takes {wgsl_end} bytes in WGSL and {rust_end} in Rust")
    }

    /// A table of the fields around the difference, with their types and offsets.
    fn side_by_side(&self, rules: Rules) -> String {
        let rows = rows(&self.wgsl, &self.rust);
        let digits = self.wgsl.size.max(self.rust.size).to_string().len();
        let at_fault = rows
            .iter()
            .rposition(|row| row.offset() <= self.byte)
            .unwrap_or(0);

        let rust_title = format!("Rust ({rules})");
        let mut lines = vec![["field", "WGSL", "", &rust_title, ""].map(String::from)];
        for (index, row) in rows.iter().enumerate() {
            let distance = index.abs_diff(at_fault);
            if distance <= ROWS_AROUND {
                lines.push(table_line(row, digits));
            } else if distance == ROWS_AROUND + 1 {
                lines.push(["...", "", "", "", ""].map(String::from));
            }
        }
        table(&lines)
    }
}

/// `digits` is the width to which the offsets are padded.
fn table_line(row: &Row, digits: usize) -> [String; 5] {
    let cells = |field: Option<&Field>| match field {
        Some(field) => [
            field.layout.name.clone(),
            format!("at {:digits$}", field.offset),
        ],
        None => ["-".into(), String::new()],
    };
    let [wgsl_type, wgsl_offset] = cells(row.wgsl);
    let [rust_type, rust_offset] = cells(row.rust);
    let name = match (row.wgsl, row.rust) {
        (Some(wgsl), Some(rust)) if wgsl.name != rust.name => {
            format!("{} / {}", wgsl.name, rust.name)
        }
        (Some(field), _) | (None, Some(field)) => field.name.clone(),
        (None, None) => String::new(),
    };
    [name, wgsl_type, wgsl_offset, rust_type, rust_offset]
}

fn explain_types(wgsl: &Field, rust: &Field, rule: String) -> Explanation {
    let wgsl_type = &wgsl.layout.name;
    let rust_type = &rust.layout.name;
    Explanation {
        summary: format!("`{}` is {wgsl_type} against {rust_type}", wgsl.name),
        label: format!("{rust_type} in Rust"),
        rule,
    }
}

fn explain_length(field: &Field, [in_wgsl, in_rust]: [u64; 2]) -> Explanation {
    Explanation {
        summary: format!("`{}` has {in_wgsl} elements against {in_rust}", field.name),
        label: format!("has {in_rust} elements in Rust"),
        rule: "an array's length is part of its type".into(),
    }
}

fn explain_stride(field: &Field, [in_wgsl, in_rust]: [u64; 2]) -> Explanation {
    let layout = &field.layout;
    let rule = match layout.shape {
        Shape::Matrix { stride, .. } => rule_of_columns(layout, stride),
        _ => format!(
            "WGSL rounds each element up to its alignment, {}",
            layout.align
        ),
    };
    Explanation {
        summary: format!(
            "`{}` has a stride of {in_wgsl} against {in_rust}",
            field.name
        ),
        label: format!("{} with a stride of {in_wgsl} in WGSL", layout.name),
        rule,
    }
}

fn rule_of_types(wgsl: &Field, rust: &Field) -> String {
    match wgsl.layout.shape {
        Shape::Matrix { stride, .. } if wgsl.layout.size != rust.layout.size => {
            rule_of_columns(&wgsl.layout, stride)
        }
        _ => "the types differ, and nothing converts the bytes on their way".into(),
    }
}

fn rule_of_reinterpreting(rust: &Field) -> &'static str {
    let holds_single_bytes = rust.layout.innermost().size == 1;
    if holds_single_bytes {
        "they agree only if the bytes are those of floats, and no numbers of their own"
    } else {
        "signed and unsigned numbers agree only from 0 to 2147483647"
    }
}

fn rule_of_columns(matrix: &Layout, stride: u64) -> String {
    format!(
        "each column of {} takes {stride} bytes in WGSL",
        matrix.name
    )
}

/// A phrase such as "aligns vec3<f32> to 16 bytes".
fn aligns(field: &Field) -> String {
    let Layout { name, align, .. } = &*field.layout;
    format!("aligns {name} to {align} bytes")
}

fn field_before<'a>(layout: &'a Layout, field: &Field) -> Option<&'a Field> {
    layout.field_at(field.offset.checked_sub(1)?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Note;
    use crate::layout::testing::structure;
    use crate::layout::{Strictness, compare};

    fn finding(wgsl: &str, rust: &str) -> Diagnostic {
        let wgsl = structure(wgsl);
        let rust = structure(rust);
        let difference = compare(&wgsl, &rust, Strictness::Readable).unwrap();
        difference.describe(&wgsl, &rust, Rules::ReprC)
    }

    #[test]
    fn an_error_gives_both_sizes_the_fields_and_the_rule() {
        let found = finding("a: f32, b: vec3f", "x: f32, b: [f32; 3]");
        assert_eq!(
            found.message,
            "`S` is 32 bytes in WGSL and 16 in Rust: `b` is at byte 16 against 4"
        );
        let table = [
            "field  WGSL              Rust (repr(C))",
            "a / x  f32        at  0  f32             at  0",
            "b      vec3<f32>  at 16  [f32; 3]        at  4",
        ];
        let rule = "the first difference is at byte 4: \
            WGSL aligns vec3<f32> to 16 bytes, and repr(C) aligns [f32; 3] to 4 bytes";
        assert_eq!(
            found.notes,
            [Note::Table(table.join("\n")), Note::Fact(rule.into())]
        );
    }

    #[test]
    fn a_warning_leaves_the_sizes_out() {
        let found = finding("a: u32", "a: i32, b: f32");
        assert_eq!(found.code, Code::LayoutDoubt);
        assert_eq!(
            found.message,
            "`S` differs between WGSL and Rust: `a` is u32 against i32"
        );
    }

    #[test]
    fn the_table_of_a_long_struct_shows_only_the_rows_around_the_difference() {
        let fields: Vec<_> = (0..40).map(|index| format!("f{index}: f32")).collect();
        let wgsl = fields.join(", ");
        let found = finding(&wgsl, &wgsl.replace("f20: f32", "f20: u32"));
        let Note::Table(table) = &found.notes[0] else {
            panic!("the first note is the table");
        };
        let names: Vec<_> = table
            .lines()
            .filter_map(|line| line.split(' ').next())
            .collect();
        assert_eq!(names[..3], ["field", "...", "f14"]);
        assert_eq!(names[names.len() - 2..], ["f26", "..."]);
    }
}
