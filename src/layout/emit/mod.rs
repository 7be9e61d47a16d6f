//! Rust source for a struct that matches a WGSL struct.

mod matrices;
mod padding;
mod types;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use matrices::for_encase_uniform;
pub(super) use matrices::split_narrow_matrices;
pub(super) use padding::padding_fields;
pub(super) use types::{Writer, check_writable, identifier, needs_const_generics, rust_type};

use super::{Field, Layout, Rules, Shape, round_up};
use crate::diagnostic::{Code, Diagnostic, Result};

/// Declarations of `layouts` and of the structs inside them, the innermost first.
pub fn emit(layouts: &[&Layout], rules: Rules) -> Result<String> {
    let mut declarations = Declarations::default();
    for layout in layouts {
        declarations.add(&Arc::new(Layout::clone(layout)))?;
    }
    declarations.source(rules.into())
}

/// WGSL structs to declare in Rust, each once and after those that it holds.
#[derive(Default)]
pub(super) struct Declarations {
    structs: Vec<Arc<Layout>>,
    by_name: HashMap<String, Arc<Layout>>,
}

impl Declarations {
    /// Adds each struct in a type, at any depth.
    pub fn add(&mut self, layout: &Arc<Layout>) -> Result<()> {
        let layout = layout.innermost();
        let Shape::Struct(fields) = &layout.shape else {
            return Ok(());
        };
        if let Some(known) = self.by_name.get(&layout.name) {
            if known.span == layout.span || known.same_bytes(layout) {
                return Ok(());
            }
            let message = format!("two different structs are called `{}`", layout.name);
            return Err(Diagnostic::error(Code::LayoutEmit, message)
                .at(layout.span.clone(), "")
                .at(known.span.clone(), "the other one")
                .help("rename one of them"));
        }
        for field in fields {
            self.add(&field.layout)?;
        }
        self.by_name.insert(layout.name.clone(), layout.clone());
        self.structs.push(layout.clone());
        Ok(())
    }

    pub fn structs(&self) -> &[Arc<Layout>] {
        &self.structs
    }

    /// The source of all the structs, with an empty line between each two.
    pub fn source(&self, writer: Writer) -> Result<String> {
        let mut sources = vec![];
        for layout in &self.structs {
            sources.push(struct_source(layout, writer)?);
        }
        Ok(sources.join("\n"))
    }
}

/// The declaration of one struct, without the structs inside it.
pub(super) fn struct_source(layout: &Layout, writer: Writer) -> Result<String> {
    let mut lines = struct_attributes(layout, writer);
    lines.push(format!("pub struct {} {{", identifier(&layout.name)));
    for field in rust_fields(layout, writer)? {
        for line in field_lines(&field, writer) {
            lines.push(format!("    {line}"));
        }
    }
    lines.push("}\n".into());
    Ok(lines.join("\n"))
}

/// The lines above `pub struct`.
fn struct_attributes(layout: &Layout, writer: Writer) -> Vec<String> {
    let mut lines = vec![];
    if writer != Writer::Encase {
        let mut fields = layout.fields().iter();
        if fields.any(|field| needs_const_generics(&field.layout)) {
            let comment =
                "// An array of this length needs bytemuck's `min_const_generics` feature.";
            lines.push(comment.into());
        }
        lines.push("#[repr(C)]".into());
    }
    let derives = match writer {
        // A `Vec` is not `Copy`.
        Writer::Encase if layout.has_open_tail() => "Clone, Debug, encase::ShaderType",
        Writer::Encase => "Clone, Copy, Debug, encase::ShaderType",
        Writer::Bytemuck => "Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable",
        Writer::Both => "Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable, encase::ShaderType",
    };
    lines.push(format!("#[derive({derives})]"));
    lines
}

fn field_lines(field: &Field, writer: Writer) -> Vec<String> {
    let Field { name, layout, .. } = field;
    let mut lines = field_attributes(field);
    if layout.has_open_tail() {
        if writer != Writer::Encase {
            return vec![format!(
                "// `{name}` follows in the buffer, as {}.",
                layout.name
            )];
        }
        lines.push("#[shader(size(runtime))]".into());
    }
    lines.push(format!("pub {}: {},", identifier(name), layout.name));
    lines
}

/// The attributes of a Rust field, as source.
pub(super) fn field_attributes(field: &Field) -> Vec<String> {
    let mut attributes = vec![];
    if let Some(binding) = field.attributes.binding {
        attributes.push(format!("#[uniform({binding})]"));
    }
    if let Some(align) = field.attributes.align {
        attributes.push(format!("#[shader(align({align}))]"));
    }
    if let Some(size) = field.attributes.size {
        attributes.push(size_attribute(size));
    }
    attributes
}

/// encase's attribute that gives a field `size` bytes.
pub(super) fn size_attribute(size: u64) -> String {
    format!("#[shader(size({size}))]")
}

/// The fields that Rust needs for a WGSL struct. Their types have Rust's names.
pub(super) fn rust_fields(layout: &Layout, writer: Writer) -> Result<Vec<Field>> {
    let mut fields = vec![];
    for field in layout.fields() {
        check_writable(field, writer)?;
        let ty = Layout {
            name: rust_type(&field.layout, writer),
            ..Layout::clone(&field.layout)
        };
        fields.push(Field::new(&field.name, field.offset, Arc::new(ty), None));
    }
    Ok(match writer {
        Writer::Encase => placed_by_attributes(fields, layout),
        Writer::Bytemuck | Writer::Both => padded(fields, layout, writer),
    })
}

/// encase leaves WGSL's usual gaps by itself, and needs an attribute for any other.
fn placed_by_attributes(mut fields: Vec<Field>, whole: &Layout) -> Vec<Field> {
    // `align` on the first field keeps the alignment of the whole struct. After that,
    // `size` alone can reach every offset.
    let natural_align = fields.iter().map(|field| field.layout.align).max();
    if natural_align.is_some_and(|natural| whole.align > natural) {
        fields[0].attributes.align = Some(whole.align);
    }
    let mut next_offset = whole.size;
    let mut next_align = whole.align;
    for field in fields.iter_mut().rev() {
        if !field.layout.has_open_tail() && round_up(field.end(), next_align) != next_offset {
            field.attributes.size = Some(next_offset - field.offset);
        }
        next_offset = field.offset;
        next_align = field.layout.align;
    }
    fields
}

/// bytemuck needs a padding field in each gap.
fn padded(fields: Vec<Field>, whole: &Layout, writer: Writer) -> Vec<Field> {
    let mut names = field_names(&fields);
    let mut padded = vec![];
    let mut end = 0;
    for field in fields {
        padded.extend(padding_fields(end..field.offset, writer, &mut names));
        end = field.end();
        padded.push(field);
    }
    if !whole.has_open_tail() {
        padded.extend(padding_fields(end..whole.size, writer, &mut names));
    }
    padded
}

fn field_names(fields: &[Field]) -> HashSet<String> {
    fields.iter().map(|field| field.name.clone()).collect()
}

/// Adds underscores to `name` until it is not among `names`, and then adds it to them.
fn unused_name(mut name: String, names: &mut HashSet<String>) -> String {
    while !names.insert(name.clone()) {
        name.push('_');
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::{nested, structure};

    #[test]
    fn a_struct_for_bytemuck_has_a_field_in_each_gap() {
        let source = emit(&[&structure("a: f32, b: vec3f")], Rules::ReprC).unwrap();
        let expected = "\
#[repr(C)]
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
pub struct S {
    pub a: f32,
    pub _pad_at_4: [u32; 3],
    pub b: [f32; 3],
    pub _pad_at_28: u32,
}
";
        assert_eq!(source, expected);
    }

    #[test]
    fn a_runtime_sized_array_is_a_vec_for_encase() {
        let source = emit(&[&structure("n: u32, all: [vec3f]")], Rules::Encase).unwrap();
        let expected = "\
#[derive(Clone, Debug, encase::ShaderType)]
pub struct S {
    pub n: u32,
    #[shader(size(runtime))]
    pub all: Vec<glam::Vec3>,
}
";
        assert_eq!(source, expected);
    }

    #[test]
    fn an_inner_struct_is_declared_first_and_once() {
        let inner = structure("x: f32");
        let outer = nested("Outer", [("a", inner.clone()), ("b", inner)]);
        let mut declarations = Declarations::default();
        declarations.add(&outer).unwrap();
        let names: Vec<_> = declarations.structs.iter().map(|one| &one.name).collect();
        assert_eq!(names, ["S", "Outer"]);
    }

    #[test]
    fn encase_cannot_write_halves() {
        let halves = structure("a: f16");
        assert!(emit(&[&halves], Rules::Encase).is_err());
        assert!(emit(&[&halves], Rules::ReprC).is_ok());
    }
}
