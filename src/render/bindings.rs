//! The bind groups of a pass, and the host's buffers behind them, made when first needed and kept while in use.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::stores::Stores;
use super::{Gpu, Pipeline, Scene};
use crate::scene::plan::{Binding, Filled, Frame, Pass, Sampler};
use crate::shader::{Slot, StageKind};

/// Each pass has two words for reports, and a binding must start at a multiple of this.
pub const REPORT_STRIDE: u64 = 256;

pub fn report_offset(pass: usize, kind: StageKind) -> u64 {
    (2 * pass as u64 + u64::from(kind == StageKind::Fragment)) * REPORT_STRIDE
}

/// Keeps what this frame or the last one used.
struct Recent<K, V> {
    this_frame: HashMap<K, V>,
    last_frame: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self {
            this_frame: HashMap::new(),
            last_frame: HashMap::new(),
        }
    }
}

impl<K: Hash + Eq, V> Recent<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        self.this_frame
            .entry(key)
            .or_insert_with_key(|key| self.last_frame.remove(key).unwrap_or_else(|| make(key)))
    }

    fn end_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Resource {
    Buffer(wgpu::Buffer, u64, Option<wgpu::BufferSize>),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

struct HostBuffer {
    handle: wgpu::Buffer,
    filled: Option<Arc<Filled>>,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Bindings {
    buffers: Recent<(String, Slot, u64), HostBuffer>,
    views: Recent<(wgpu::Texture, wgpu::TextureViewDimension, u32), wgpu::TextureView>,
    samplers: Recent<Sampler, wgpu::Sampler>,
    groups: Recent<(wgpu::BindGroupLayout, Vec<(u32, Resource)>), wgpu::BindGroup>,
}

/// What a pass's bindings refer to.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    pub stores: &'a Stores,
    pub frame: &'a Frame,
    pub reports: &'a wgpu::Buffer,
    pub index: usize,
    /// Of what the pass draws on.
    pub size: [u32; 2],
}

impl Context<'_> {
    pub fn pass(&self) -> &Pass {
        &self.scene.plan.passes[self.index]
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.scene.pipelines[self.index]
    }

    pub fn immediates(&self) -> Option<Vec<u8>> {
        if let Some(Binding::Bytes(filled)) = self.pass().bindings.get(&None) {
            Some(filled.bytes(self.frame, self.size))
        } else {
            None
        }
    }
}

impl Bindings {
    pub fn end_frame(&mut self) {
        self.buffers.end_frame();
        self.views.end_frame();
        self.samplers.end_frame();
        self.groups.end_frame();
    }

    /// Of its first `levels` levels.
    pub fn view(
        &mut self,
        texture: &wgpu::Texture,
        dimension: wgpu::TextureViewDimension,
        levels: u32,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureViewDescriptor {
            dimension: Some(dimension),
            mip_level_count: Some(levels),
            ..Default::default()
        };
        self.views
            .get((texture.clone(), dimension, levels), |_| {
                texture.create_view(&descriptor)
            })
            .clone()
    }

    /// With their numbers. `material` is that of the part of the mesh that is drawn.
    pub fn groups(&mut self, context: &Context, material: usize) -> Vec<(u32, wgpu::BindGroup)> {
        let (pipeline, mut groups) = (context.pipeline(), vec![]);
        for (number, layout) in (0..)
            .zip(&pipeline.groups)
            .filter_map(|(number, layout)| Some((number, layout.as_ref()?)))
        {
            let entries = pipeline
                .program
                .layout
                .iter()
                .filter(|(group, _)| *group == number);
            let resources = entries
                .map(|(_, entry)| {
                    (
                        entry.binding,
                        self.resource(context, (number, entry.binding), entry.ty, material),
                    )
                })
                .collect();
            let group = self
                .groups
                .get((layout.clone(), resources), |(layout, resources)| {
                    let entries: Vec<_> = resources
                        .iter()
                        .map(|(binding, resource)| wgpu::BindGroupEntry {
                            binding: *binding,
                            resource: resource.as_binding(),
                        })
                        .collect();
                    context
                        .gpu
                        .device
                        .create_bind_group(&wgpu::BindGroupDescriptor {
                            label: None,
                            layout,
                            entries: &entries,
                        })
                });
            groups.push((number, group.clone()));
        }
        groups
    }

    fn resource(
        &mut self,
        context: &Context,
        slot: Slot,
        ty: wgpu::BindingType,
        material: usize,
    ) -> Resource {
        let dimension = match ty {
            wgpu::BindingType::Texture { view_dimension, .. }
            | wgpu::BindingType::StorageTexture { view_dimension, .. } => view_dimension,
            _ => wgpu::TextureViewDimension::D2,
        };
        let binding = match &context.pass().bindings[&Some(slot)] {
            Binding::ByMaterial(all) => &all[material],
            only => only,
        };
        // DirectX 12 rounds a uniform buffer up to 256 bytes. Bound with no size, its `arrayLength` would count those.
        let whole = |buffer: wgpu::Buffer| {
            let size = wgpu::BufferSize::new(buffer.size());
            Resource::Buffer(buffer, 0, size)
        };
        match binding {
            Binding::ByMaterial(_) => unreachable!("a material's own binding is a plain one"),
            Binding::Bytes(filled) => whole(self.host_buffer(context, slot, filled)),
            Binding::Buffer(index) => whole(context.stores.buffers[*index].handle.clone()),
            Binding::Report(kind) => Resource::Buffer(
                context.reports.clone(),
                report_offset(context.index, *kind),
                wgpu::BufferSize::new(4),
            ),
            Binding::Pixels(pixels) => {
                Resource::View(self.view(context.scene.texture(pixels), dimension, pixels.levels))
            }
            Binding::Target {
                index,
                last_frame,
                mipmaps,
            } => {
                let store = &context.stores.targets[*index];
                let texture = store
                    .last_frame
                    .as_ref()
                    .filter(|_| *last_frame)
                    .unwrap_or(&store.texture);
                Resource::View(self.view(
                    texture,
                    dimension,
                    if *mipmaps {
                        texture.mip_level_count()
                    } else {
                        1
                    },
                ))
            }
            Binding::Sampler(sampler) => Resource::Sampler(
                self.samplers
                    .get(*sampler, |sampler| create_sampler(context.gpu, *sampler))
                    .clone(),
            ),
        }
    }

    /// Writes only what has changed.
    fn host_buffer(&mut self, context: &Context, slot: Slot, filled: &Arc<Filled>) -> wgpu::Buffer {
        let (gpu, size) = (context.gpu, filled.size.next_multiple_of(4));
        let buffer = self
            .buffers
            .get((context.pass().name.clone(), slot, size), |_| {
                let usage = wgpu::BufferUsages::UNIFORM
                    | wgpu::BufferUsages::STORAGE
                    | wgpu::BufferUsages::COPY_DST;
                let handle = gpu.empty_buffer(size, usage);
                HostBuffer {
                    handle,
                    filled: None,
                    bytes: vec![],
                }
            });
        if filled.inputs().next().is_some()
            || !buffer
                .filled
                .as_ref()
                .is_some_and(|known| Arc::ptr_eq(known, filled))
        {
            let bytes = filled.bytes(context.frame, context.size);
            if bytes != buffer.bytes {
                gpu.queue.write_buffer(&buffer.handle, 0, &bytes);
            }
            (buffer.filled, buffer.bytes) = (Some(filled.clone()), bytes);
        }
        buffer.handle.clone()
    }
}

impl Resource {
    fn as_binding(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Buffer(buffer, offset, size) => {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: *offset,
                    size: *size,
                })
            }
            Self::View(view) => wgpu::BindingResource::TextureView(view),
            Self::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
        }
    }
}

fn create_sampler(
    gpu: &Gpu,
    Sampler {
        sampling,
        comparison,
    }: Sampler,
) -> wgpu::Sampler {
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: sampling.wrap[0],
        address_mode_v: sampling.wrap[1],
        address_mode_w: sampling.wrap[0],
        mag_filter: sampling.magnify,
        min_filter: sampling.minify,
        mipmap_filter: match sampling.between_levels {
            Some(wgpu::FilterMode::Linear) => wgpu::MipmapFilterMode::Linear,
            Some(wgpu::FilterMode::Nearest) | None => wgpu::MipmapFilterMode::Nearest,
        },
        // A little above zero, or the sampler would always magnify. The nearest level is still the first.
        lod_max_clamp: if sampling.between_levels.is_some() {
            32.0
        } else {
            0.25
        },
        compare: comparison.then_some(wgpu::CompareFunction::LessEqual),
        ..Default::default()
    })
}
