//! A struct's bytes as a table, with those of a Rust struct beside them, or as JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{Field, Layout, Rules};
use crate::diagnostic::table;

/// An array of elements up to this size has an obvious stride, which is not shown.
const LARGEST_PLAIN_ELEMENT: u64 = 4;

/// A field, or the gap after one.
struct Segment<'a> {
    size: u64,
    /// `None` for a gap.
    field: Option<&'a Field>,
}

/// A table with a line for each offset at which a field or a gap starts on either side.
pub fn byte_map(wgsl: &Layout, rust: Option<(&Layout, Rules)>) -> String {
    let largest_size = rust.map_or(wgsl.size, |(rust, _)| rust.size.max(wgsl.size));
    let width = largest_size.to_string().len().max("byte".len());
    let heading = |title: &str| format!("{title:>width$}");

    let wgsl_segments = segments(wgsl);
    let (rust_segments, rust_size, rust_title) = match rust {
        Some((rust, rules)) => (segments(rust), heading("size"), format!("Rust ({rules})")),
        None => (BTreeMap::new(), String::new(), String::new()),
    };
    let mut lines = vec![[
        heading("byte"),
        heading("size"),
        "WGSL".into(),
        rust_size,
        rust_title,
    ]];
    let offsets: BTreeSet<_> = wgsl_segments.keys().chain(rust_segments.keys()).collect();
    for offset in offsets {
        let [wgsl_size, wgsl_text] = cells(wgsl_segments.get(offset), width);
        let [rust_size, rust_text] = cells(rust_segments.get(offset), width);
        let byte = format!("{offset:width$}");
        lines.push([byte, wgsl_size, wgsl_text, rust_size, rust_text]);
    }
    table(&lines)
}

/// The fields and the gaps of a struct, by their offsets.
fn segments(layout: &Layout) -> BTreeMap<u64, Segment<'_>> {
    let mut segments = BTreeMap::new();
    for (index, field) in layout.fields().iter().enumerate() {
        let data = Segment {
            size: field.layout.size,
            field: Some(field),
        };
        segments.insert(field.offset, data);
        let size = gap_after(layout, index);
        if size > 0 {
            segments.insert(field.end(), Segment { size, field: None });
        }
    }
    segments
}

/// The number of unused bytes between the field at `index` and the next one, or the end.
fn gap_after(layout: &Layout, index: usize) -> u64 {
    let field = &layout.fields()[index];
    if field.layout.has_open_tail() {
        return 0;
    }
    let next = layout.fields().get(index + 1);
    let next_offset = next.map_or(layout.size, |next| next.offset);
    next_offset.saturating_sub(field.end())
}

/// The size of a segment, padded to `width`, and what the segment holds.
fn cells(segment: Option<&Segment>, width: usize) -> [String; 2] {
    let Some(Segment { size, field }) = segment else {
        return [String::new(), String::new()];
    };
    let text = field.map_or("(padding)".into(), describe);
    [format!("{size:width$}"), text]
}

fn describe(field: &Field) -> String {
    let declaration = format!("{}: {}", field.name, field.layout.name);
    match field.layout.elements() {
        Some(elements) if elements.layout.size > LARGEST_PLAIN_ELEMENT => {
            format!("{declaration}, stride {}", elements.stride)
        }
        _ => declaration,
    }
}

/// A struct, its place and its fields, for other programs to read.
pub fn byte_map_json(layout: &Layout) -> serde_json::Value {
    let mut fields = vec![];
    for (index, field) in layout.fields().iter().enumerate() {
        fields.push(json!({
            "name": field.name,
            "type": field.layout.name,
            "offset": field.offset,
            "size": field.layout.size,
            "align": field.layout.align,
            "stride": field.layout.elements().map(|elements| elements.stride),
            "padding": gap_after(layout, index),
        }));
    }
    let span = layout.span.as_ref();
    let line_and_column = span.map(|span| span.line_and_column());
    json!({
        "name": layout.name,
        "size": layout.size,
        "align": layout.align,
        "fields": fields,
        "file": span.map(|span| span.source.path.to_string_lossy()),
        "line": line_and_column.map(|(line, _)| line),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::structure;

    #[test]
    fn the_map_shows_gaps_and_the_strides_of_wide_elements() {
        let lines = [
            "byte  size  WGSL",
            "   0     8  a: [f32; 2]",
            "   8     8  (padding)",
            "  16    32  b: [vec3f; 2], stride 16",
        ];
        let layout = structure("a: [f32; 2], b: [vec3f; 2]");
        assert_eq!(byte_map(&layout, None), lines.join("\n"));
    }

    #[test]
    fn the_json_gives_the_padding_after_each_field() {
        let json = byte_map_json(&structure("a: f32, b: vec3f"));
        assert_eq!(json["fields"][0]["padding"], 12);
        assert_eq!(json["fields"][1]["padding"], 4);
    }
}
