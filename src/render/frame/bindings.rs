//! The bind groups of a pass, and the views, samplers and host buffers behind them. Each
//! is made when it is first needed, and kept while frames use it.

use std::sync::Arc;

use wgpu::{BindingType, BufferUsages, FilterMode, MipmapFilterMode, TextureViewDimension};

use super::context::PassContext;
use super::readback::{REPORT_BYTES, report_offset};
use super::recent::Recent;
use crate::render::Gpu;
use crate::render::pipeline::entries_of_group;
use crate::scene::plan::{Binding, BufferRecipe, Sampler};
use crate::shader::Slot;

/// WebGPU's default for the largest level of detail, which allows every mip level.
const ALL_LEVELS: f32 = 32.0;
/// The largest level of detail with no mipmaps. It is a little above zero, or the sampler
/// would always magnify. The nearest level is still the first.
const FIRST_LEVEL_ONLY: f32 = 0.25;

#[derive(Default)]
pub struct Bindings {
    host_buffers: Recent<HostBufferKey, HostBuffer>,
    views: Recent<ViewKey, wgpu::TextureView>,
    samplers: Recent<Sampler, wgpu::Sampler>,
    groups: Recent<GroupKey, wgpu::BindGroup>,
}

#[derive(PartialEq, Eq, Hash)]
struct HostBufferKey {
    pass_name: String,
    slot: Slot,
    size: u64,
}

#[derive(PartialEq, Eq, Hash)]
struct ViewKey {
    texture: wgpu::Texture,
    dimension: TextureViewDimension,
    mip_levels: u32,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKey {
    layout: wgpu::BindGroupLayout,
    /// Each resource, after the number of its binding.
    resources: Vec<(u32, Resource)>,
}

impl Bindings {
    /// Forgets what this frame has not used.
    pub fn end_frame(&mut self) {
        self.host_buffers.end_frame();
        self.views.end_frame();
        self.samplers.end_frame();
        self.groups.end_frame();
    }

    /// A view of a texture's first `mip_levels` levels.
    pub fn view(
        &mut self,
        texture: &wgpu::Texture,
        dimension: TextureViewDimension,
        mip_levels: u32,
    ) -> wgpu::TextureView {
        let key = ViewKey {
            texture: texture.clone(),
            dimension,
            mip_levels,
        };
        let view = self.views.get_or_make(key, |_| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                mip_level_count: Some(mip_levels),
                ..Default::default()
            })
        });
        view.clone()
    }

    /// The pass's bind groups with their numbers, for drawing with one material.
    pub fn groups(
        &mut self,
        context: &PassContext,
        material: usize,
    ) -> Vec<(u32, wgpu::BindGroup)> {
        let pipeline = context.pipeline();
        let mut groups = vec![];
        for (number, layout) in (0..).zip(&pipeline.group_layouts) {
            let Some(layout) = layout else {
                continue;
            };
            let mut resources = vec![];
            for entry in entries_of_group(&pipeline.program, number) {
                let resource = self.resource(context, (number, entry.binding), entry.ty, material);
                resources.push((entry.binding, resource));
            }
            let key = GroupKey {
                layout: layout.clone(),
                resources,
            };
            let group = self
                .groups
                .get_or_make(key, |key| create_group(context.gpu, key));
            groups.push((number, group.clone()));
        }
        groups
    }

    /// The GPU object for what the plan binds at `slot`.
    fn resource(
        &mut self,
        context: &PassContext,
        slot: Slot,
        ty: BindingType,
        material: usize,
    ) -> Resource {
        let binding = match &context.pass().bindings[&Some(slot)] {
            Binding::ByMaterial(by_material) => &by_material[material],
            for_all_materials => for_all_materials,
        };
        match binding {
            Binding::ByMaterial(_) => unreachable!("a material's own binding is a plain one"),
            Binding::Bytes(recipe) => Resource::whole(self.host_buffer(context, slot, recipe)),
            Binding::Buffer(index) => Resource::whole(&context.stores.buffers[*index].handle),
            Binding::Report(kind) => Resource::Buffer {
                buffer: context.readback.buffer.clone(),
                offset: report_offset(context.index, *kind),
                size: REPORT_BYTES,
            },
            Binding::Pixels(pixels) => {
                let texture = context.scene.texture(pixels);
                Resource::View(self.view(texture, view_dimension(ty), pixels.levels))
            }
            Binding::Target {
                index,
                last_frame,
                mipmaps,
            } => {
                let store = &context.stores.targets[*index];
                let texture = match &store.history {
                    Some(history) if *last_frame => history,
                    _ => &store.texture,
                };
                let levels = if *mipmaps {
                    texture.mip_level_count()
                } else {
                    1
                };
                Resource::View(self.view(texture, view_dimension(ty), levels))
            }
            Binding::Sampler(sampler) => {
                let create = |sampler: &Sampler| create_sampler(context.gpu, *sampler);
                Resource::Sampler(self.samplers.get_or_make(*sampler, create).clone())
            }
        }
    }

    /// The buffer at `slot`, with the bytes that `recipe` gives in this frame.
    fn host_buffer(
        &mut self,
        context: &PassContext,
        slot: Slot,
        recipe: &Arc<BufferRecipe>,
    ) -> &wgpu::Buffer {
        let key = HostBufferKey {
            pass_name: context.pass().name.clone(),
            slot,
            size: recipe.size.next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT),
        };
        let create = |key: &HostBufferKey| HostBuffer::new(context.gpu, key.size);
        let buffer = self.host_buffers.get_or_make(key, create);
        buffer.update(context, recipe);
        &buffer.handle
    }
}

/// A uniform or storage buffer that only the host writes.
struct HostBuffer {
    handle: wgpu::Buffer,
    /// What the bytes were last made from.
    recipe: Option<Arc<BufferRecipe>>,
    bytes: Vec<u8>,
}

impl HostBuffer {
    fn new(gpu: &Gpu, size: u64) -> Self {
        let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
        Self {
            handle: gpu.empty_buffer(size, usage),
            recipe: None,
            bytes: vec![],
        }
    }

    /// Writes to the GPU only if the bytes have changed.
    fn update(&mut self, context: &PassContext, recipe: &Arc<BufferRecipe>) {
        let has_live_inputs = recipe.inputs().next().is_some();
        let has_same_recipe = self
            .recipe
            .as_ref()
            .is_some_and(|old| Arc::ptr_eq(old, recipe));
        if has_same_recipe && !has_live_inputs {
            return;
        }
        let bytes = recipe.bytes(context.frame, context.size());
        if bytes != self.bytes {
            context.gpu.queue.write_buffer(&self.handle, 0, &bytes);
        }
        self.recipe = Some(recipe.clone());
        self.bytes = bytes;
    }
}

/// A [`wgpu::BindingResource`] that owns its handle, so that it can be part of a key.
#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer {
        buffer: wgpu::Buffer,
        offset: u64,
        size: u64,
    },
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
    /// Binds a whole buffer with an explicit size, on every driver. DirectX 12 rounds a
    /// uniform buffer up to 256 bytes, and with no size, `arrayLength` would count those.
    fn whole(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer {
            buffer: buffer.clone(),
            offset: 0,
            size: buffer.size(),
        }
    }

    fn as_binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer {
                buffer,
                offset,
                size,
            } => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: *offset,
                size: wgpu::BufferSize::new(*size),
            }),
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

fn view_dimension(ty: BindingType) -> TextureViewDimension {
    match ty {
        BindingType::Texture { view_dimension, .. }
        | BindingType::StorageTexture { view_dimension, .. } => view_dimension,
        _ => TextureViewDimension::D2,
    }
}

fn create_group(gpu: &Gpu, key: &GroupKey) -> wgpu::BindGroup {
    let mut entries = vec![];
    for (binding, resource) in &key.resources {
        entries.push(wgpu::BindGroupEntry {
            binding: *binding,
            resource: resource.as_binding(),
        });
    }
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &key.layout,
        entries: &entries,
    })
}

fn create_sampler(gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
    let sampling = sampler.sampling;
    let [wrap_u, wrap_v] = sampling.wrap;
    let (mipmap_filter, lod_max_clamp) = match sampling.between_levels {
        Some(FilterMode::Linear) => (MipmapFilterMode::Linear, ALL_LEVELS),
        Some(FilterMode::Nearest) => (MipmapFilterMode::Nearest, ALL_LEVELS),
        None => (MipmapFilterMode::Nearest, FIRST_LEVEL_ONLY),
    };
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap_u,
        address_mode_v: wrap_v,
        address_mode_w: wrap_u,
        mag_filter: sampling.magnify,
        min_filter: sampling.minify,
        mipmap_filter,
        lod_max_clamp,
        compare: sampler
            .comparison
            .then_some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    })
}
