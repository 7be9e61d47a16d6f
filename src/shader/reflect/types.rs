//! naga's types as layout trees.

use std::sync::Arc;

use naga::common::wgsl::TypeContext;
use naga::{ArraySize, Handle, ScalarKind, StructMember, TypeInner};

use super::Reflector;
use crate::layout::{Field, Kind, Layout, Scalar, Shape};
use crate::shader::syntax::Declared;
use crate::source::Span;

impl Reflector<'_> {
    /// The structs that the user declared, without those that naga adds for the results
    /// of functions such as `frexp`.
    pub fn structs(&mut self) -> Vec<Arc<Layout>> {
        let mut structs = vec![];
        for (handle, ty) in self.module.types.iter() {
            if matches!(ty.inner, TypeInner::Struct { .. }) {
                let layout = self.layout(handle);
                if layout.span.is_some() {
                    structs.push(layout);
                }
            }
        }
        structs
    }

    /// The layout that naga gives a type.
    pub fn layout(&mut self, handle: Handle<naga::Type>) -> Arc<Layout> {
        if let Some(known) = self.layouts.get(&handle) {
            return known.clone();
        }
        let ty = &self.module.types[handle];
        let declared = match (&ty.inner, &ty.name) {
            (TypeInner::Struct { .. }, Some(name)) => self.linked.declaration(name),
            _ => None,
        };
        let linked_name = self.module.to_ctx().type_to_string(handle);
        let measured = self.layouter[handle];
        let layout = Arc::new(Layout {
            name: self.linked.with_own_names(&linked_name),
            size: measured.size.into(),
            // naga's `Alignment` gives its number in no other way.
            align: measured.alignment.round_up(1).into(),
            shape: self.shape(&ty.inner, declared),
            span: declared.map(|declared| declared.name_span()),
        });
        self.layouts.insert(handle, layout.clone());
        layout
    }

    /// `declared` is the user's declaration of the type, if the type is a struct.
    fn shape(&mut self, ty: &TypeInner, declared: Option<Declared>) -> Shape {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => {
                Shape::Scalar(scalar_of(scalar))
            }
            TypeInner::Vector { size, scalar } => {
                Layout::vector(scalar_of(scalar), size as u64).shape
            }
            TypeInner::Matrix {
                columns,
                rows,
                scalar,
            } => Layout::matrix(scalar_of(scalar), columns as u64, rows as u64).shape,
            TypeInner::Array { base, size, stride } => Shape::Array {
                element: self.layout(base),
                stride: stride.into(),
                length: match size {
                    ArraySize::Constant(length) => Some(length.get().into()),
                    ArraySize::Pending(_) | ArraySize::Dynamic => None,
                },
            },
            TypeInner::Struct { ref members, .. } => Shape::Struct(self.fields(members, declared)),
            _ => Shape::Opaque,
        }
    }

    fn fields(&mut self, members: &[StructMember], declared: Option<Declared>) -> Vec<Field> {
        let mut fields = Vec::with_capacity(members.len());
        for (index, member) in members.iter().enumerate() {
            let name = member.name.clone().unwrap_or_default();
            let span = declared.and_then(|declared| member_span(declared, index, &name));
            let layout = self.layout(member.ty);
            fields.push(Field::new(name, member.offset.into(), layout, span));
        }
        fields
    }
}

/// Where the user wrote the member that naga has at `index`. An `@if` may have removed
/// members before it, so the search starts at that index and goes on by name.
fn member_span(structure: Declared, index: usize, name: &str) -> Option<Span> {
    let Declared { file, declaration } = structure;
    let mut members = declaration.members.iter().skip(index);
    let member = members.find(|member| file.text(&member.name) == name)?;
    Some(file.span(&member.name))
}

fn scalar_of(scalar: naga::Scalar) -> Scalar {
    Scalar {
        kind: kind_of(scalar.kind),
        bytes: scalar.width.into(),
    }
}

pub fn kind_of(kind: ScalarKind) -> Kind {
    match kind {
        ScalarKind::Sint | ScalarKind::AbstractInt => Kind::Signed,
        ScalarKind::Uint => Kind::Unsigned,
        ScalarKind::Float | ScalarKind::AbstractFloat => Kind::Float,
        ScalarKind::Bool => Kind::Bool,
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::load;

    #[test]
    fn a_struct_that_naga_adds_is_left_out() {
        let shader = load("struct Own { a: f32 } fn f(x: f32) { _ = frexp(x); }").unwrap();
        let names: Vec<_> = shader.structs.iter().map(|layout| &layout.name).collect();
        assert_eq!(names, ["Own"]);
    }

    #[test]
    fn a_field_is_placed_past_a_member_that_a_condition_removes() {
        let shader = load("struct S { @if(false) gone: f32, kept: f32 }").unwrap();
        let field = &shader.structs[0].fields()[0];
        assert_eq!(field.span.as_ref().unwrap().text(), "kept");
    }
}
