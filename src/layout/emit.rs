//! Rust source for a struct that matches a WGSL one.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use super::{Field, Kind, Layout, Rules, Scalar, Shape, round_up};
use crate::diagnostic::{Code, Diagnostic, Result};

/// The longest array that has `Pod` and `Default` whatever its length, with no feature turned on.
const LONGEST_PLAIN_ARRAY: u64 = 32;

/// What must be able to write a Rust struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Writer {
    Encase,
    Bytemuck,
    /// It needs encase's types, and has no byte that is not a field's.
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

/// `layouts` and the structs inside them, the innermost first.
pub fn emit(layouts: &[&Layout], rules: Rules) -> Result<String> {
    let mut structs = Structs::default();
    for layout in layouts {
        structs.add(&Arc::new((*layout).clone()))?;
    }
    structs.source(rules.into())
}

/// Structs to declare, each once and after those that it holds.
#[derive(Default)]
pub(super) struct Structs {
    all: Vec<Arc<Layout>>,
    by_name: HashMap<String, Arc<Layout>>,
}

impl Structs {
    pub fn add(&mut self, layout: &Arc<Layout>) -> Result<()> {
        let layout = layout.innermost();
        let Shape::Struct(fields) = &layout.shape else {
            return Ok(());
        };
        if let Some(known) = self.by_name.get(&layout.name) {
            if known.span == layout.span || known.same_bytes(layout) {
                return Ok(());
            }
            return Err(Diagnostic::error(
                Code::LayoutEmit,
                format!("two different structs are called `{}`", layout.name),
            )
            .at(layout.span.clone(), "")
            .at(known.span.clone(), "the other one")
            .help("rename one of them"));
        }
        for field in fields {
            self.add(&field.layout)?;
        }
        self.by_name.insert(layout.name.clone(), layout.clone());
        self.all.push(layout.clone());
        Ok(())
    }

    pub fn source(&self, writer: Writer) -> Result<String> {
        let mut texts = vec![];
        for layout in &self.all {
            for field in layout.fields() {
                refuse_unwritable(field, writer)?;
            }
            texts.push(if writer == Writer::Encase {
                for_encase(layout)
            } else {
                for_bytemuck(layout, writer)
            });
        }
        Ok(texts.join("\n"))
    }
}

pub(super) fn refuse_unwritable(field: &Field, writer: Writer) -> Result<()> {
    let refuse = |message: String, help: &str| {
        Err(Diagnostic::error(Code::LayoutEmit, message)
            .at(field.span.clone(), "")
            .help(help))
    };
    let Some((scalar, _)) = field.layout.innermost().lanes() else {
        return Ok(());
    };
    if scalar.kind == Kind::Bool {
        return refuse(
            format!(
                "`{}` is a `bool`, which has no layout in a buffer",
                field.name
            ),
            "use `u32`",
        );
    }
    if scalar.bytes != 4 && writer != Writer::Bytemuck {
        return refuse(
            format!("encase has no type for `{}`", field.layout.name),
            "use `--emit bytemuck`",
        );
    }
    Ok(())
}

/// The same bytes in a shape that encase can write as a uniform: each `mat3x2` and `mat4x2` becomes its columns.
///
/// glam has no such matrices, and encase would panic on the stride of `[Vec2; 3]`.
pub fn for_encase_uniform(layout: &Layout) -> Arc<Layout> {
    split_narrow_matrices(layout, Writer::Encase)
}

pub(super) fn split_narrow_matrices(layout: &Layout, writer: Writer) -> Arc<Layout> {
    let mut split = layout.clone();
    match &mut split.shape {
        Shape::Array { element, .. } => *element = split_narrow_matrices(element, writer),
        Shape::Struct(fields) => {
            let mut names: HashSet<_> = fields.iter().map(|field| field.name.clone()).collect();
            for field in std::mem::take(fields) {
                if is_narrow_matrix(&field.layout, writer) {
                    fields.extend(columns_of(&field, &mut names));
                } else {
                    fields.push(Field {
                        layout: split_narrow_matrices(&field.layout, writer),
                        ..field
                    });
                }
            }
        }
        Shape::Matrix { columns, .. } if is_narrow_matrix(layout, writer) => {
            split.name = format!("Mat{columns}x2");
            let whole = Field::new("column", 0, Arc::new(layout.clone()), None);
            split.shape = Shape::Struct(columns_of(&whole, &mut HashSet::new()));
        }
        _ => {}
    }
    Arc::new(split)
}

fn is_narrow_matrix(layout: &Layout, writer: Writer) -> bool {
    match layout.shape {
        // In memory, glam's `Mat2` is aligned more strictly than WGSL's.
        Shape::Matrix {
            scalar: Scalar::F32,
            columns: 2,
            rows: 2,
            ..
        } => writer == Writer::Both,
        Shape::Matrix {
            scalar: Scalar::F32,
            rows: 2,
            ..
        } => true,
        _ => false,
    }
}

fn columns_of(matrix: &Field, names: &mut HashSet<String>) -> Vec<Field> {
    let Some((column, stride, Some(count))) = matrix.layout.elements() else {
        return vec![];
    };
    let field = |index| Field {
        name: unused_name(format!("{}_{index}", matrix.name), names),
        offset: matrix.offset + index * stride,
        layout: column.clone(),
        ..matrix.clone()
    };
    (0..count).map(field).collect()
}

fn unused_name(mut name: String, names: &mut HashSet<String>) -> String {
    while !names.insert(name.clone()) {
        name.push('_');
    }
    name
}

fn for_encase(layout: &Layout) -> String {
    let copy = if layout.open_tail().is_some() {
        ""
    } else {
        "Copy, "
    };
    let name = identifier(&layout.name);
    let mut text =
        format!("#[derive(Clone, {copy}Debug, encase::ShaderType)]\npub struct {name} {{\n");
    let fields = layout.fields();
    let natural_align = fields
        .iter()
        .map(|field| field.layout.align)
        .max()
        .unwrap_or(1);
    for (index, field) in fields.iter().enumerate() {
        // `size` alone can reach every offset. `align` on the first field keeps the alignment of the whole.
        let (next_offset, next_align) = fields
            .get(index + 1)
            .map_or((layout.size, layout.align), |n| (n.offset, n.layout.align));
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
        text += &declaration(&field.name, &rust_type(&field.layout, Writer::Encase));
    }
    text + "}\n"
}

fn for_bytemuck(layout: &Layout, writer: Writer) -> String {
    let mut text = String::new();
    if layout
        .fields()
        .iter()
        .any(|field| needs_const_generics(&field.layout))
    {
        text += "// An array of this length needs bytemuck's `min_const_generics` feature.\n";
    }
    let encase = if writer == Writer::Both {
        ", encase::ShaderType"
    } else {
        ""
    };
    let _ = writeln!(
        text,
        "#[repr(C)]\n#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable{encase})]"
    );
    let _ = writeln!(text, "pub struct {} {{", identifier(&layout.name));

    let mut names: HashSet<_> = layout
        .fields()
        .iter()
        .map(|field| field.name.clone())
        .collect();
    let mut pad = |from: u64, to: u64| -> String {
        let fields = padding_fields(from, to, writer, &mut names);
        fields
            .iter()
            .map(|field| declaration(&field.name, &field.layout.name))
            .collect()
    };
    let mut end = 0;
    for field in layout.fields() {
        text += &pad(end, field.offset);
        let ty = rust_type(&field.layout, writer);
        if field.layout.open_tail().is_some() {
            return format!(
                "{text}    // `{}` follows in the buffer, as {ty}.\n}}\n",
                field.name
            );
        }
        text += &declaration(&field.name, &ty);
        end = field.end();
    }
    text + &pad(end, layout.size) + "}\n"
}

/// Without that feature, bytemuck knows only the short arrays and some round lengths.
pub(super) fn needs_const_generics(layout: &Layout) -> bool {
    let Shape::Array {
        element, length, ..
    } = &layout.shape
    else {
        return false;
    };
    let is_known = |length: u64| {
        length <= LONGEST_PLAIN_ARRAY
            || [48, 96].contains(&length)
            || (length.is_power_of_two() && length <= 4096)
    };
    !length.is_none_or(is_known) || needs_const_generics(element)
}

fn declaration(name: &str, ty: &str) -> String {
    format!("    pub {}: {ty},\n", identifier(name))
}

pub(super) fn identifier(name: &str) -> String {
    // syn takes `gen`, which the 2024 edition reserves.
    if name != "gen" && syn::parse_str::<syn::Ident>(name).is_ok() {
        name.into()
    } else {
        format!("r#{name}")
    }
}

/// Fields that fill these bytes with no gap. For encase they are scalars, since it may panic on an array of them.
pub(super) fn padding_fields(
    from: u64,
    to: u64,
    writer: Writer,
    names: &mut HashSet<String>,
) -> Vec<Field> {
    let unit = [4, 2]
        .into_iter()
        .find(|unit| from.is_multiple_of(*unit) && to.is_multiple_of(*unit))
        .unwrap_or(1);
    let scalar = Arc::new(Layout::scalar(Scalar {
        kind: Kind::Unsigned,
        bytes: unit,
    }));
    let mut fields = vec![];
    let mut offset = from;
    while offset < to {
        let mut layout = scalar.clone();
        while writer == Writer::Bytemuck && to - offset >= 2 * layout.size {
            let length = ((to - offset) / layout.size).min(LONGEST_PLAIN_ARRAY);
            layout = Arc::new(Layout::array(
                format!("[{}; {length}]", layout.name),
                layout,
                Some(length),
            ));
        }
        let field = Field::new(
            unused_name(format!("_pad_at_{offset}"), names),
            offset,
            layout,
            None,
        );
        offset = field.end();
        fields.push(field);
    }
    fields
}

/// The Rust type that has the bytes of a WGSL type.
pub(super) fn rust_type(layout: &Layout, writer: Writer) -> String {
    match &layout.shape {
        Shape::Scalar(scalar) => rust_scalar(*scalar),
        Shape::Vector { scalar, lanes } => rust_vector(*scalar, *lanes, writer),
        Shape::Matrix { columns, rows, .. } if columns == rows && writer == Writer::Encase => {
            format!("glam::Mat{rows}")
        }
        // Columns in an array lie as a matrix's do, and glam has square matrices only.
        Shape::Matrix { .. } | Shape::Array { .. } => {
            let (element, stride, length) = layout.elements().expect("both have elements");
            let element = match element.shape {
                // Only encase leaves a gap after three lanes by itself.
                Shape::Vector { scalar, .. } if writer != Writer::Encase => {
                    rust_vector(scalar, stride / scalar.bytes, writer)
                }
                _ => rust_type(&element, writer),
            };
            length.map_or(format!("Vec<{element}>"), |length| {
                format!("[{element}; {length}]")
            })
        }
        Shape::Struct(_) | Shape::Opaque => identifier(&layout.name),
    }
}

fn rust_scalar(scalar: Scalar) -> String {
    if scalar
        == (Scalar {
            kind: Kind::Float,
            bytes: 2,
        })
    {
        "half::f16".into()
    } else {
        scalar.to_string()
    }
}

fn rust_vector(scalar: Scalar, lanes: u64, writer: Writer) -> String {
    match (writer, scalar.kind) {
        (Writer::Bytemuck, _) => format!("[{}; {lanes}]", rust_scalar(scalar)),
        (_, Kind::Signed) => format!("glam::IVec{lanes}"),
        (_, Kind::Unsigned) => format!("glam::UVec{lanes}"),
        _ => format!("glam::Vec{lanes}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn padding(from: u64, to: u64, writer: Writer) -> Vec<String> {
        let fields = padding_fields(from, to, writer, &mut HashSet::from(["_pad_at_4".into()]));
        fields
            .iter()
            .map(|field| format!("{}: {}", field.name, field.layout.name))
            .collect()
    }

    #[test]
    fn padding_for_encase_is_scalars_with_new_names() {
        assert_eq!(
            padding(4, 12, Writer::Encase),
            ["_pad_at_4_: u32", "_pad_at_8: u32"]
        );
    }

    #[test]
    fn long_padding_needs_no_feature_of_bytemuck() {
        assert_eq!(
            padding(0, 268, Writer::Bytemuck),
            ["_pad_at_0: [[u32; 32]; 2]", "_pad_at_256: [u32; 3]"]
        );
    }
}
