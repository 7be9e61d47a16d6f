//! A struct's bytes drawn as a table, with its Rust partner beside it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde_json::json;

use super::{Field, Layout, Rules, round_up};
use crate::diagnostic::table;

/// A field, or the padding after one.
struct Stretch<'a> {
    offset: u64,
    size: u64,
    field: Option<&'a Field>,
}

fn stretches(layout: &Layout) -> Vec<Stretch<'_>> {
    let fields = layout.fields();
    let mut all = vec![];
    for (index, field) in fields.iter().enumerate() {
        all.push(Stretch {
            offset: field.offset,
            size: field.layout.size,
            field: Some(field),
        });
        let next = fields
            .get(index + 1)
            .map_or(layout.size, |next| next.offset);
        if next > field.end() && field.layout.open_tail().is_none() {
            all.push(Stretch {
                offset: field.end(),
                size: next - field.end(),
                field: None,
            });
        }
    }
    all
}

fn stretch_at<'a>(stretches: &'a [Stretch<'a>], offset: u64) -> Option<&'a Stretch<'a>> {
    let index = stretches
        .binary_search_by_key(&offset, |stretch| stretch.offset)
        .ok()?;
    Some(&stretches[index])
}

pub fn byte_map(wgsl: &Layout, rust: Option<(&Layout, Rules)>) -> String {
    let ours = stretches(wgsl);
    let theirs = rust
        .map(|(layout, _)| stretches(layout))
        .unwrap_or_default();
    let digits = wgsl
        .size
        .max(rust.map_or(0, |(layout, _)| layout.size))
        .to_string()
        .len()
        .max(4);
    let cells = |side: &[Stretch], offset: u64| match stretch_at(side, offset) {
        None => [String::new(), String::new()],
        Some(Stretch {
            size, field: None, ..
        }) => [format!("{size:digits$}"), "(padding)".into()],
        Some(Stretch {
            size,
            field: Some(field),
            ..
        }) => {
            let stride = field
                .layout
                .elements()
                .filter(|(element, ..)| element.size > 4)
                .map_or(String::new(), |(_, stride, _)| format!(", stride {stride}"));
            [
                format!("{size:digits$}"),
                format!("{}: {}{stride}", field.name, field.layout.name),
            ]
        }
    };
    let heading = |title: &str| format!("{title:>digits$}");
    let (rust_size, rust_title) = rust
        .map(|(_, rules)| (heading("size"), format!("Rust ({rules})")))
        .unwrap_or_default();
    let mut rows = vec![[
        heading("byte"),
        heading("size"),
        "WGSL".into(),
        rust_size,
        rust_title,
    ]];
    for offset in ours
        .iter()
        .chain(&theirs)
        .map(|stretch| stretch.offset)
        .collect::<BTreeSet<_>>()
    {
        let ([a, b], [c, d]) = (cells(&ours, offset), cells(&theirs, offset));
        rows.push([format!("{offset:digits$}"), a, b, c, d]);
    }
    table(&rows)
}

pub fn byte_map_json(layout: &Layout) -> serde_json::Value {
    let all = stretches(layout);
    let fields = all.iter().enumerate().filter_map(|(index, stretch)| {
        let field = stretch.field?;
        let padding = all.get(index + 1).filter(|next| next.field.is_none()).map_or(0, |next| next.size);
        Some(json!({
            "name": field.name, "type": field.layout.name, "offset": field.offset, "size": field.layout.size,
            "align": field.layout.align, "stride": field.layout.elements().map(|(_, stride, _)| stride), "padding": padding,
        }))
    });
    json!({
        "name": layout.name, "size": layout.size, "align": layout.align, "fields": fields.collect::<Vec<_>>(),
        "file": layout.span.as_ref().map(|span| span.source.path.to_string_lossy()),
        "line": layout.span.as_ref().map(|span| span.line_and_column().0),
    })
}

/// A field order that takes fewer bytes, and how many. Padding fields are left out of it.
pub fn smaller_order(layout: &Layout) -> Option<(Vec<&str>, u64)> {
    let placed_by_hand = layout
        .fields()
        .windows(2)
        .any(|two| round_up(two[0].end(), two[1].layout.align) != two[1].offset);
    if placed_by_hand || layout.open_tail().is_some() {
        return None;
    }
    let data: Vec<_> = layout
        .fields()
        .iter()
        .filter(|field| !field.is_padding())
        .collect();
    let written: Vec<_> = data.iter().map(|field| field.name.as_str()).collect();
    // Fields with the same alignment and the same bytes over it pack alike, so only the first of each kind competes.
    let mut kinds = BTreeMap::<_, VecDeque<&Field>>::new();
    for field in data {
        let kind = (
            Reverse(field.layout.align),
            field.layout.size % field.layout.align,
        );
        kinds.entry(kind).or_default().push_back(field);
    }
    let mut order = vec![];
    let mut end = 0;
    loop {
        // The field that needs the least padding here goes next, and of those the most strictly aligned.
        let left = kinds.values_mut().filter(|queue| !queue.is_empty());
        let next = left.min_by_key(|queue| round_up(end, queue[0].layout.align));
        let Some(field) = next.and_then(VecDeque::pop_front) else {
            break;
        };
        end = round_up(end, field.layout.align) + field.layout.size;
        order.push(field.name.as_str());
    }
    let size = round_up(end, layout.align);
    (size < layout.size && order != written).then_some((order, size))
}
