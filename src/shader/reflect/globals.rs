//! What a shader takes from its host: resources and overrides.

use std::sync::Arc;

use naga::{AddressSpace, GlobalVariable, ImageClass, ImageDimension, StorageAccess, TypeInner};
use wgpu_types::{StorageTextureAccess, TextureFormat, TextureViewDimension};

use super::Reflector;
use super::types::kind_of;
use crate::layout::{Kind, Layout};
use crate::source::Span;

/// The numbers in `@group` and `@binding`, in that order.
pub type Slot = (u32, u32);

/// A variable's slot, if it has one.
pub fn slot_of(variable: &GlobalVariable) -> Option<Slot> {
    let binding = variable.binding.as_ref()?;
    Some((binding.group, binding.binding))
}

/// A module-scope variable whose contents come from the host.
#[derive(Clone, Debug)]
pub struct Global {
    /// The name that the user wrote. Two files of a shader may use the same name.
    pub name: String,
    /// Where the name is declared.
    pub span: Option<Span>,
    /// A `var<immediate>` has no slot.
    pub slot: Option<Slot>,
    pub resource: Resource,
    /// The name in the module, which no other variable has.
    pub linked_name: String,
}

/// What a [`Global`] needs bound to it.
///
/// Two textures or samplers are equal if they have the same type. Two buffers are equal
/// only if their layouts also have the same names and places.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    /// A `var<uniform>` or a `var<immediate>`.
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
    /// Something that wgslive cannot supply, with a phrase such as "a binding array".
    Unsupported(&'static str),
}

/// The sampled type of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sample {
    Number(Kind),
    Depth,
}

/// A pipeline-overridable constant.
#[derive(Clone, Debug)]
pub struct Override {
    /// The name that the user wrote.
    pub name: String,
    /// Where the name is declared.
    pub span: Option<Span>,
    pub layout: Arc<Layout>,
    pub has_default: bool,
    /// The key by which naga takes its value: its `@id`, or else its linked name.
    pub key: String,
}

impl Reflector<'_> {
    pub fn globals(&mut self) -> Vec<Global> {
        let mut globals = vec![];
        for (_, variable) in self.module.global_variables.iter() {
            if let Some(linked_name) = &variable.name
                && let Some(resource) = self.resource(variable)
            {
                globals.push(Global {
                    name: self.linked.own_name(linked_name).into(),
                    span: self.linked.name_span(linked_name),
                    slot: slot_of(variable),
                    resource,
                    linked_name: linked_name.clone(),
                });
            }
        }
        globals
    }

    pub fn overrides(&mut self) -> Vec<Override> {
        let mut overrides = vec![];
        for (_, constant) in self.module.overrides.iter() {
            let Some(linked_name) = &constant.name else {
                continue;
            };
            overrides.push(Override {
                name: self.linked.own_name(linked_name).into(),
                span: self.linked.name_span(linked_name),
                layout: self.layout(constant.ty),
                has_default: constant.init.is_some(),
                key: match constant.id {
                    Some(id) => id.to_string(),
                    None => linked_name.clone(),
                },
            });
        }
        overrides
    }

    /// This is `None` for a variable that is the shader's own, such as a `var<private>`.
    fn resource(&mut self, variable: &GlobalVariable) -> Option<Resource> {
        let ty = &self.module.types[variable.ty].inner;
        if matches!(ty, TypeInner::BindingArray { .. }) {
            return Some(Resource::Unsupported("a binding array"));
        }
        match variable.space {
            AddressSpace::Uniform | AddressSpace::Immediate => {
                Some(Resource::Uniform(self.layout(variable.ty)))
            }
            AddressSpace::Storage { access } => Some(Resource::Storage {
                layout: self.layout(variable.ty),
                writable: access.contains(StorageAccess::STORE),
            }),
            AddressSpace::Handle => Some(handle_resource(ty)),
            _ => None,
        }
    }
}

/// The resource of a variable in the `handle` address space.
fn handle_resource(ty: &TypeInner) -> Resource {
    match *ty {
        TypeInner::Sampler { comparison } => Resource::Sampler { comparison },
        TypeInner::Image {
            dim,
            arrayed,
            class,
        } => {
            let dimension = match dim {
                ImageDimension::D1 => TextureViewDimension::D1,
                ImageDimension::D2 if arrayed => TextureViewDimension::D2Array,
                ImageDimension::D2 => TextureViewDimension::D2,
                ImageDimension::D3 => TextureViewDimension::D3,
                ImageDimension::Cube if arrayed => TextureViewDimension::CubeArray,
                ImageDimension::Cube => TextureViewDimension::Cube,
            };
            texture_resource(dimension, class)
        }
        _ => Resource::Unsupported("an acceleration structure"),
    }
}

fn texture_resource(dimension: TextureViewDimension, class: ImageClass) -> Resource {
    match class {
        ImageClass::Sampled { kind, multi } => Resource::Texture {
            dimension,
            sample: Sample::Number(kind_of(kind)),
            multisampled: multi,
        },
        ImageClass::Depth { multi } => Resource::Texture {
            dimension,
            sample: Sample::Depth,
            multisampled: multi,
        },
        ImageClass::Storage { format, access } => Resource::StorageTexture {
            dimension,
            format: wgpu_naga_bridge::map_storage_format_from_naga(format),
            access: texture_access(access),
        },
        ImageClass::External => Resource::Unsupported("an external texture"),
    }
}

fn texture_access(access: StorageAccess) -> StorageTextureAccess {
    if access.contains(StorageAccess::ATOMIC) {
        StorageTextureAccess::Atomic
    } else if access == StorageAccess::LOAD {
        StorageTextureAccess::ReadOnly
    } else if access == StorageAccess::STORE {
        StorageTextureAccess::WriteOnly
    } else {
        StorageTextureAccess::ReadWrite
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::load;

    #[test]
    fn textures_are_equal_if_their_types_are() {
        let shader = load(
            "@group(0) @binding(0) var a: texture_2d<f32>;
             @group(0) @binding(1) var b: texture_2d<f32>;
             @group(0) @binding(2) var c: texture_2d<u32>;",
        );
        let globals = &shader.unwrap().globals;
        assert_eq!(globals[0].resource, globals[1].resource);
        assert_ne!(globals[0].resource, globals[2].resource);
    }

    #[test]
    fn a_private_variable_is_no_resource() {
        assert!(load("var<private> seed: u32;").unwrap().globals.is_empty());
    }

    #[test]
    fn an_override_is_keyed_by_its_id_or_else_its_name() {
        let shader = load("@id(7) override gain: f32; override bias = 1.0;").unwrap();
        let keys: Vec<_> = shader.overrides.iter().map(|one| &one.key).collect();
        assert_eq!(keys, ["7", "bias"]);
    }
}
