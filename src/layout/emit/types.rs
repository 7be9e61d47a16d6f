//! The Rust types and names that stand for WGSL's.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Elements, Field, Kind, Layout, Rules, Scalar, Shape};

/// Arrays up to this length have `Pod` and `Default` with no feature turned on.
pub const LONGEST_PLAIN_ARRAY: u64 = 32;

/// The longer arrays that bytemuck knows without its `min_const_generics` feature.
const OTHER_POD_LENGTHS: [u64; 9] = [48, 64, 96, 128, 256, 512, 1024, 2048, 4096];

/// The strict and the reserved keywords, from "Keywords" in the Rust Reference.
const KEYWORDS: &[&str] = &[
    "Self", "abstract", "as", "async", "await", "become", "box", "break", "const", "continue",
    "crate", "do", "dyn", "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if",
    "impl", "in", "let", "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub",
    "ref", "return", "self", "static", "struct", "super", "trait", "true", "try", "type", "typeof",
    "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The crate that must be able to turn a Rust struct into bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    Encase,
    Bytemuck,
    /// The struct has the types that encase needs, and no gaps, as bytemuck needs.
    Both,
}

impl From<Rules> for Writer {
    fn from(rules: Rules) -> Self {
        match rules {
            Rules::Encase => Self::Encase,
            Rules::ReprC => Self::Bytemuck,
        }
    }
}

/// Refuses a WGSL field whose numbers have no Rust type that `writer` can write.
pub fn check_writable(field: &Field, writer: Writer) -> Result<()> {
    let (message, help) = match field.layout.innermost().lane_type() {
        Some(scalar) if scalar.kind == Kind::Bool => (
            format!(
                "`{}` is a `bool`, which has no layout in a buffer",
                field.name
            ),
            "use `u32`",
        ),
        Some(scalar) if scalar.bytes != 4 && writer != Writer::Bytemuck => (
            format!("encase has no type for `{}`", field.layout.name),
            "emit the struct for bytemuck instead",
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(Code::LayoutEmit, message)
        .at(field.span.clone(), "")
        .help(help))
}

/// Whether a type has an array that is `Pod` only with `min_const_generics` turned on.
pub fn needs_const_generics(layout: &Layout) -> bool {
    let Shape::Array {
        element, length, ..
    } = &layout.shape
    else {
        return false;
    };
    let is_pod = |length| length <= LONGEST_PLAIN_ARRAY || OTHER_POD_LENGTHS.contains(&length);
    length.is_some_and(|length| !is_pod(length)) || needs_const_generics(element)
}

/// A name as Rust source must spell it.
pub fn identifier(name: &str) -> String {
    if KEYWORDS.contains(&name) {
        format!("r#{name}")
    } else {
        name.into()
    }
}

/// The Rust type that has the bytes of a WGSL type.
pub fn rust_type(layout: &Layout, writer: Writer) -> String {
    match layout.shape {
        Shape::Scalar(scalar) => rust_scalar(scalar),
        Shape::Vector { scalar, lanes } => rust_vector(scalar, lanes, writer),
        Shape::Matrix { columns, rows, .. } if columns == rows && writer == Writer::Encase => {
            format!("glam::Mat{rows}")
        }
        // glam has only square matrices, but an array of columns has the same bytes.
        Shape::Matrix { .. } | Shape::Array { .. } => rust_array(layout, writer),
        Shape::Struct(_) | Shape::Opaque => identifier(&layout.name),
    }
}

fn rust_array(layout: &Layout, writer: Writer) -> String {
    let Elements {
        layout: element,
        stride,
        length,
        ..
    } = layout.elements().expect("it is an array or a matrix");
    let element_type = match element.shape {
        // Only encase leaves a gap after three lanes by itself. The others need a fourth.
        Shape::Vector { scalar, .. } if writer != Writer::Encase => {
            rust_vector(scalar, stride / scalar.bytes, writer)
        }
        _ => rust_type(&element, writer),
    };
    match length {
        Some(length) => format!("[{element_type}; {length}]"),
        None => format!("Vec<{element_type}>"),
    }
}

fn rust_scalar(scalar: Scalar) -> String {
    if scalar == Scalar::F16 {
        "half::f16".into()
    } else {
        scalar.to_string()
    }
}

fn rust_vector(scalar: Scalar, lanes: u64, writer: Writer) -> String {
    if writer == Writer::Bytemuck {
        return format!("[{}; {lanes}]", rust_scalar(scalar));
    }
    match scalar.kind {
        Kind::Signed => format!("glam::IVec{lanes}"),
        Kind::Unsigned => format!("glam::UVec{lanes}"),
        Kind::Float | Kind::Bool => format!("glam::Vec{lanes}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::ty;

    #[test]
    fn the_columns_of_a_mat3_get_a_fourth_lane_unless_only_encase_writes_them() {
        let matrix = ty("mat3x3f");
        assert_eq!(rust_type(&matrix, Writer::Encase), "glam::Mat3");
        assert_eq!(rust_type(&matrix, Writer::Bytemuck), "[[f32; 4]; 3]");
        assert_eq!(rust_type(&matrix, Writer::Both), "[glam::Vec4; 3]");
    }

    #[test]
    fn a_keyword_becomes_a_raw_identifier() {
        assert_eq!(identifier("box"), "r#box");
        assert_eq!(identifier("boxes"), "boxes");
    }

    #[test]
    fn bytemuck_knows_only_short_arrays_and_some_round_lengths() {
        assert!(!needs_const_generics(&ty("[[f32; 32]; 256]")));
        assert!(needs_const_generics(&ty("[[f32; 33]; 2]")));
    }
}
