//! Rust source for a struct that matches a WGSL one.

use std::fmt::Write;

use super::{Field, Kind, Layout, Rules, Scalar, Shape, round_up};
use crate::diagnostic::{Diagnostic, Result};

/// `layout` and the structs inside it, the innermost first.
pub fn emit(layouts: &[&Layout], rules: Rules) -> Result<String> {
    let mut structs = vec![];
    for layout in layouts {
        collect(layout, &mut structs);
    }
    let mut fields = structs.iter().flat_map(|layout| layout.fields());
    if let (Rules::Encase, Some(field)) = (rules, fields.find(|field| !has_words_only(&field.layout))) {
        return Err(Diagnostic::error("layout-emit", format!("encase has no type for `{}`", field.layout.name))
            .at(field.span.clone(), "")
            .help("use `--emit bytemuck`"));
    }
    let texts = structs.iter().map(|layout| match rules {
        Rules::Encase => for_encase(layout),
        Rules::ReprC => for_bytemuck(layout),
    });
    Ok(texts.collect::<Vec<_>>().join("\n"))
}

fn has_words_only(layout: &Layout) -> bool {
    match &layout.shape {
        Shape::Array { element, .. } => has_words_only(element),
        _ => layout.lanes().is_none_or(|(scalar, _)| scalar.bytes == 4),
    }
}

fn collect<'a>(layout: &'a Layout, structs: &mut Vec<&'a Layout>) {
    match &layout.shape {
        Shape::Array { element, .. } => collect(element, structs),
        Shape::Struct(fields) if structs.iter().all(|known| known.name != layout.name) => {
            fields.iter().for_each(|field| collect(&field.layout, structs));
            structs.push(layout);
        }
        _ => {}
    }
}

fn for_encase(layout: &Layout) -> String {
    let mut text = format!("#[derive(Clone, Debug, encase::ShaderType)]\npub struct {} {{\n", identifier(&layout.name));
    let fields = layout.fields();
    let natural_align = fields.iter().map(|field| field.layout.align).max().unwrap_or(1);
    for (index, field) in fields.iter().enumerate() {
        // `size` alone can reach every offset. `align` on the first field keeps the alignment of the whole.
        let (next_offset, next_align) =
            fields.get(index + 1).map_or((layout.size, layout.align), |n| (n.offset, n.layout.align));
        let mut attributes = vec![];
        if index == 0 && layout.align > natural_align {
            attributes.push(format!("align({})", layout.align));
        }
        if field.layout.open_tail().is_some() {
            attributes.push("size(runtime)".into());
        } else if round_up(field.end(), next_align) != next_offset {
            attributes.push(format!("size({})", next_offset - field.offset));
        }
        for attribute in attributes {
            let _ = writeln!(text, "    #[shader({attribute})]");
        }
        text += &declaration(field, Rules::Encase);
    }
    text + "}\n"
}

fn for_bytemuck(layout: &Layout) -> String {
    let name = identifier(&layout.name);
    let mut text =
        format!("#[repr(C)]\n#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]\npub struct {name} {{\n");
    let pad =
        |from: u64, to: u64| if to > from { format!("    pub {},\n", padding_field(from, to)) } else { String::new() };
    let mut end = 0;
    for field in layout.fields() {
        text += &pad(end, field.offset);
        if field.layout.open_tail().is_some() {
            let elements = rust_type(&field.layout, Rules::ReprC);
            return format!("{text}    // `{}` follows in the buffer, as {elements}.\n}}\n", field.name);
        }
        text += &declaration(field, Rules::ReprC);
        end = field.end();
    }
    text + &pad(end, layout.size) + "}\n"
}

fn declaration(field: &Field, rules: Rules) -> String {
    format!("    pub {}: {},\n", identifier(&field.name), rust_type(&field.layout, rules))
}

fn identifier(name: &str) -> String {
    if syn::parse_str::<syn::Ident>(name).is_ok() { name.into() } else { format!("r#{name}") }
}

/// A field that fills these bytes, with no gap of its own before it.
pub(super) fn padding_field(from: u64, to: u64) -> String {
    let unit = [4, 2].into_iter().find(|unit| from.is_multiple_of(*unit) && to.is_multiple_of(*unit)).unwrap_or(1);
    match (to - from) / unit {
        1 => format!("_pad_at_{from}: u{}", 8 * unit),
        length => format!("_pad_at_{from}: [u{}; {length}]", 8 * unit),
    }
}

/// The Rust type that has the bytes of a WGSL type.
pub(super) fn rust_type(layout: &Layout, rules: Rules) -> String {
    let number = |scalar: &Scalar| if scalar.to_string() == "f16" { "half::f16".into() } else { scalar.to_string() };
    match (&layout.shape, rules) {
        (Shape::Scalar(scalar), _) => number(scalar),
        (Shape::Vector { scalar, lanes }, Rules::Encase) => match (scalar.kind, scalar.bytes) {
            (Kind::Float, 4) => format!("glam::Vec{lanes}"),
            (Kind::Signed, 4) => format!("glam::IVec{lanes}"),
            (Kind::Unsigned, 4) => format!("glam::UVec{lanes}"),
            _ => format!("mint::Vector{lanes}<{}>", number(scalar)),
        },
        (Shape::Vector { scalar, lanes }, Rules::ReprC) => format!("[{}; {lanes}]", number(scalar)),
        (Shape::Matrix { scalar: Scalar::F32, columns, rows, .. }, Rules::Encase) => {
            // Columns in an array lie as a matrix's do, and glam has square matrices only.
            if columns == rows { format!("glam::Mat{rows}") } else { format!("[glam::Vec{rows}; {columns}]") }
        }
        (Shape::Matrix { scalar, columns, rows, .. }, Rules::Encase) => {
            format!("[mint::Vector{rows}<{}>; {columns}]", number(scalar))
        }
        (Shape::Matrix { scalar, columns, stride, .. }, Rules::ReprC) => {
            format!("[[{}; {}]; {columns}]", number(scalar), stride / scalar.bytes)
        }
        (Shape::Array { element, stride, length }, _) => {
            let element = match (&element.shape, rules) {
                (Shape::Vector { scalar, .. }, Rules::ReprC) => {
                    format!("[{}; {}]", number(scalar), stride / scalar.bytes)
                }
                _ => rust_type(element, rules),
            };
            length.map_or(format!("Vec<{element}>"), |length| format!("[{element}; {length}]"))
        }
        (Shape::Struct(_) | Shape::Opaque, _) => identifier(&layout.name),
    }
}
