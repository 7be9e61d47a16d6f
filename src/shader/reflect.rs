//! What a module declares, as plain data: types as layout trees, resources, and entry points.

use std::collections::HashMap;
use std::sync::Arc;

use naga::common::wgsl::TypeContext;
use naga::{
    AddressSpace, ArraySize, Binding, Handle, ImageClass, ImageDimension, Module, ScalarKind,
    TypeInner,
};
use wgpu_types::{StorageTextureAccess, TextureFormat, TextureViewDimension};

use super::Linked;
use crate::layout::{Field, Kind, Layout, Scalar, Shape};
use crate::source::Span;

/// A group and a binding.
pub type Slot = (u32, u32);

#[derive(Clone, Debug)]
pub struct Global {
    pub name: String,
    pub span: Option<Span>,
    /// None for `var<immediate>`.
    pub slot: Option<Slot>,
    pub resource: Resource,
    /// Unlike `name`, it is the only one of its kind in the linked text.
    pub linked_name: String,
}

#[derive(Clone, Debug)]
pub enum Resource {
    Uniform(Arc<Layout>),
    Storage {
        layout: Arc<Layout>,
        writable: bool,
    },
    Texture {
        dimension: TextureViewDimension,
        sample: Sample,
        multisampled: bool,
    },
    StorageTexture {
        dimension: TextureViewDimension,
        format: TextureFormat,
        access: StorageTextureAccess,
    },
    Sampler {
        comparison: bool,
    },
    /// With what it is, for a message.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sample {
    Number(Kind),
    Depth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StageKind {
    Vertex,
    Fragment,
    Compute,
}

impl std::fmt::Display for StageKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An input or output of a stage that has a `@location`.
#[derive(Clone, Debug)]
pub struct Varying {
    pub name: String,
    pub span: Option<Span>,
    pub location: u32,
    pub layout: Arc<Layout>,
    /// As the arguments of `@interpolate`.
    pub interpolation: String,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub span: Option<Span>,
    pub kind: StageKind,
    pub inputs: Vec<Varying>,
    pub outputs: Vec<Varying>,
    pub writes_depth: bool,
    pub index: usize,
}

#[derive(Clone, Debug)]
pub struct Override {
    pub name: String,
    pub span: Option<Span>,
    pub layout: Arc<Layout>,
    pub has_default: bool,
    /// What naga calls it: its `@id`, or its linked name.
    pub key: String,
}

pub struct Types<'a> {
    module: &'a Module,
    linked: &'a Linked,
    layouter: naga::proc::Layouter,
    done: HashMap<Handle<naga::Type>, Arc<Layout>>,
}

fn kind(kind: ScalarKind) -> Kind {
    match kind {
        ScalarKind::Sint | ScalarKind::AbstractInt => Kind::Signed,
        ScalarKind::Uint => Kind::Unsigned,
        ScalarKind::Float | ScalarKind::AbstractFloat => Kind::Float,
        ScalarKind::Bool => Kind::Bool,
    }
}

impl<'a> Types<'a> {
    pub fn new(module: &'a Module, linked: &'a Linked) -> Self {
        let mut layouter = naga::proc::Layouter::default();
        layouter
            .update(module.to_ctx())
            .expect("naga laid out these types while it parsed them");
        Self {
            module,
            linked,
            layouter,
            done: HashMap::new(),
        }
    }

    pub fn layout(&mut self, handle: Handle<naga::Type>) -> Arc<Layout> {
        if let Some(done) = self.done.get(&handle) {
            return done.clone();
        }
        let scalar = |scalar: &naga::Scalar| Scalar {
            kind: kind(scalar.kind),
            bytes: scalar.width.into(),
        };
        let (module, linked) = (self.module, self.linked);
        let ty = &module.types[handle];
        let declared = ty.name.as_deref().and_then(|name| linked.declaration(name));
        let shape = match &ty.inner {
            TypeInner::Scalar(one) | TypeInner::Atomic(one) => Shape::Scalar(scalar(one)),
            TypeInner::Vector { size, scalar: lane } => {
                Layout::vector(scalar(lane), *size as u64).shape
            }
            TypeInner::Matrix {
                columns,
                rows,
                scalar: lane,
            } => Layout::matrix(scalar(lane), *columns as u64, *rows as u64).shape,
            TypeInner::Array { base, size, stride } => {
                let length = if let ArraySize::Constant(length) = size {
                    Some(length.get().into())
                } else {
                    None
                };
                Shape::Array {
                    element: self.layout(*base),
                    stride: (*stride).into(),
                    length,
                }
            }
            TypeInner::Struct { members, .. } => {
                let field = |(index, member): (usize, &naga::StructMember)| {
                    let name = member.name.clone().unwrap_or_default();
                    let span = declared.and_then(|(outline, declaration)| {
                        let mut members = declaration.members.iter().skip(index);
                        members
                            .find(|member| outline.text(&member.name) == name)
                            .map(|member| outline.span(&member.name))
                    });
                    Field::new(name, member.offset.into(), self.layout(member.ty), span)
                };
                Shape::Struct(members.iter().enumerate().map(field).collect())
            }
            _ => Shape::Opaque,
        };
        let measured = self.layouter[handle];
        let layout = Arc::new(Layout {
            name: linked.with_own_names(&module.to_ctx().type_to_string(handle)),
            size: measured.size.into(),
            align: measured.alignment.round_up(1).into(),
            span: declared
                .filter(|_| matches!(shape, Shape::Struct(_)))
                .map(|(outline, declaration)| outline.span(&declaration.name)),
            shape,
        });
        self.done.insert(handle, layout.clone());
        layout
    }

    /// The structs that the user declared.
    pub fn structs(&mut self) -> Vec<Arc<Layout>> {
        let structs = self
            .module
            .types
            .iter()
            .filter(|(_, ty)| matches!(ty.inner, TypeInner::Struct { .. }));
        structs
            .map(|(handle, _)| self.layout(handle))
            .filter(|layout| layout.span.is_some())
            .collect()
    }

    pub fn globals(&mut self) -> Vec<Global> {
        let module = self.module;
        let global = |(_, variable): (_, &naga::GlobalVariable)| {
            let name = variable.name.as_deref()?;
            let resource = match (variable.space, &module.types[variable.ty].inner) {
                (_, TypeInner::BindingArray { .. }) => Resource::Unsupported("a binding array"),
                (AddressSpace::Uniform | AddressSpace::Immediate, _) => {
                    Resource::Uniform(self.layout(variable.ty))
                }
                (AddressSpace::Storage { access }, _) => Resource::Storage {
                    layout: self.layout(variable.ty),
                    writable: access.contains(naga::StorageAccess::STORE),
                },
                (
                    _,
                    TypeInner::Image {
                        dim,
                        arrayed,
                        class,
                    },
                ) => image(*dim, *arrayed, *class),
                (_, TypeInner::Sampler { comparison }) => Resource::Sampler {
                    comparison: *comparison,
                },
                (AddressSpace::Handle, _) => Resource::Unsupported("an acceleration structure"),
                _ => return None,
            };
            let (own_name, span) = (
                self.linked.own_name(name).into(),
                self.linked.name_span(name),
            );
            Some(Global {
                name: own_name,
                span,
                slot: slot(variable),
                resource,
                linked_name: name.into(),
            })
        };
        module.global_variables.iter().filter_map(global).collect()
    }

    pub fn overrides(&mut self) -> Vec<Override> {
        let module = self.module;
        let one = |(_, declared): (_, &naga::Override)| {
            let name = declared.name.as_deref()?;
            Some(Override {
                name: self.linked.own_name(name).into(),
                span: self.linked.name_span(name),
                layout: self.layout(declared.ty),
                has_default: declared.init.is_some(),
                key: declared.id.map_or(name.into(), |id| id.to_string()),
            })
        };
        module.overrides.iter().filter_map(one).collect()
    }

    pub fn entries(&mut self) -> Vec<Entry> {
        let module = self.module;
        let entry = |(index, point): (usize, &naga::EntryPoint)| {
            let kind = match point.stage {
                naga::ShaderStage::Vertex => StageKind::Vertex,
                naga::ShaderStage::Fragment => StageKind::Fragment,
                naga::ShaderStage::Compute => StageKind::Compute,
                _ => return None,
            };
            let span = self.linked.name_span(&point.name);
            let mut entry = Entry {
                name: point.name.clone(),
                span,
                kind,
                inputs: vec![],
                outputs: vec![],
                writes_depth: false,
                index,
            };
            for argument in &point.function.arguments {
                let name = argument.name.as_deref().unwrap_or_default();
                let place = self
                    .linked
                    .declaration(&point.name)
                    .and_then(|(outline, declaration)| outline.find_word(&declaration.rest, name));
                entry.inputs.extend(self.varyings(
                    name,
                    place,
                    argument.ty,
                    argument.binding.as_ref(),
                    &mut false,
                ));
            }
            if let Some(result) = &point.function.result {
                entry.outputs = self.varyings(
                    "the result",
                    entry.span.clone(),
                    result.ty,
                    result.binding.as_ref(),
                    &mut entry.writes_depth,
                );
            }
            Some(entry)
        };
        module
            .entry_points
            .iter()
            .enumerate()
            .filter_map(entry)
            .collect()
    }

    fn varyings(
        &mut self,
        name: &str,
        span: Option<Span>,
        ty: Handle<naga::Type>,
        binding: Option<&Binding>,
        depth: &mut bool,
    ) -> Vec<Varying> {
        let layout = self.layout(ty);
        match (binding, &self.module.types[ty].inner) {
            (
                Some(Binding::Location {
                    location,
                    interpolation,
                    sampling,
                    ..
                }),
                _,
            ) => {
                let words = interpolation
                    .iter()
                    .map(|i| format!("{i:?}"))
                    .chain(sampling.iter().map(|s| format!("{s:?}")));
                let interpolation = words.collect::<Vec<_>>().join(", ").to_lowercase();
                vec![Varying {
                    name: name.into(),
                    span,
                    location: *location,
                    layout,
                    interpolation,
                }]
            }
            (None, TypeInner::Struct { members, .. }) => {
                let both = members.iter().zip(layout.fields());
                both.flat_map(|(member, field)| {
                    self.varyings(
                        &field.name,
                        field.span.clone(),
                        member.ty,
                        member.binding.as_ref(),
                        depth,
                    )
                })
                .collect()
            }
            _ => {
                *depth |= binding == Some(&Binding::BuiltIn(naga::BuiltIn::FragDepth));
                vec![]
            }
        }
    }
}

pub fn slot(variable: &naga::GlobalVariable) -> Option<Slot> {
    variable.binding.as_ref().map(|at| (at.group, at.binding))
}

fn image(dim: ImageDimension, arrayed: bool, class: ImageClass) -> Resource {
    let dimension = match (dim, arrayed) {
        (ImageDimension::D1, _) => TextureViewDimension::D1,
        (ImageDimension::D2, false) => TextureViewDimension::D2,
        (ImageDimension::D2, true) => TextureViewDimension::D2Array,
        (ImageDimension::D3, _) => TextureViewDimension::D3,
        (ImageDimension::Cube, false) => TextureViewDimension::Cube,
        (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
    };
    match class {
        ImageClass::Sampled {
            kind: number,
            multi,
        } => Resource::Texture {
            dimension,
            sample: Sample::Number(kind(number)),
            multisampled: multi,
        },
        ImageClass::Depth { multi } => Resource::Texture {
            dimension,
            sample: Sample::Depth,
            multisampled: multi,
        },
        ImageClass::External => Resource::Unsupported("an external texture"),
        ImageClass::Storage { format, access } => {
            let access = match access {
                _ if access.contains(naga::StorageAccess::ATOMIC) => StorageTextureAccess::Atomic,
                naga::StorageAccess::LOAD => StorageTextureAccess::ReadOnly,
                naga::StorageAccess::STORE => StorageTextureAccess::WriteOnly,
                _ => StorageTextureAccess::ReadWrite,
            };
            Resource::StorageTexture {
                dimension,
                format: wgpu_naga_bridge::map_storage_format_from_naga(format),
                access,
            }
        }
    }
}
