//! The textures and buffers that frames write. Each outlives a reload for as long as a plan still describes it.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, Extent3d, TextureViewDimension};

use super::stretch::stretch;
use super::{Gpu, textures};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::plan::{Buffer, Frame, Pass, Plan, Target, TargetKind};

/// All targets of a plan together.
const MOST_BYTES: u64 = 3 << 30;

/// What has become of a store since the last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    Kept,
    /// It has its old content at a new size.
    Stretched,
    New,
}

#[derive(Clone)]
pub struct TargetStore {
    pub target: Target,
    pub texture: wgpu::Texture,
    /// Where an antialiased colour is drawn, before it is resolved into `texture`.
    pub samples: Option<wgpu::Texture>,
    pub last_frame: Option<wgpu::Texture>,
    pub carried: Carried,
}

#[derive(Clone)]
pub struct BufferStore {
    pub buffer: Buffer,
    pub handle: wgpu::Buffer,
    pub carried: Carried,
}

#[derive(Clone, Default)]
pub struct Stores {
    /// In the order of the plan's.
    pub targets: Vec<TargetStore>,
    pub buffers: Vec<BufferStore>,
}

impl Stores {
    /// The stores for `plan`, with what can be kept of these.
    pub fn carried_over(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        frame: &Frame,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Self> {
        let mut next = Self::default();
        for (target, size) in plan.targets.iter().zip(sizes(gpu, plan, frame)?) {
            next.targets
                .push(self.carry_target(gpu, target, size, encoder));
        }
        for buffer in &plan.buffers {
            next.buffers.push(
                match self.buffers.iter().find(|old| old.buffer == *buffer) {
                    Some(old) => BufferStore {
                        buffer: buffer.clone(),
                        handle: old.handle.clone(),
                        carried: Carried::Kept,
                    },
                    None => BufferStore {
                        buffer: buffer.clone(),
                        handle: create_buffer(gpu, buffer, frame),
                        carried: Carried::New,
                    },
                },
            );
        }
        Ok(next)
    }

    fn carry_target(
        &self,
        gpu: &Gpu,
        target: &Target,
        size: Extent3d,
        encoder: &mut wgpu::CommandEncoder,
    ) -> TargetStore {
        let own_samples = if target.kind == TargetKind::Color {
            1
        } else {
            target.samples
        };
        let old = self
            .targets
            .iter()
            .find(|old| target.continues(&old.target) && old.texture.sample_count() == own_samples);
        let kept = old.filter(|old| {
            old.texture.size() == size
                && old.texture.mip_level_count() == textures::level_count(target, size)
        });
        let create = |samples| textures::for_target(gpu, target, size, samples);
        let keep_or_create =
            |texture: Option<wgpu::Texture>, samples| texture.unwrap_or_else(|| create(samples));
        let mut store = TargetStore {
            target: target.clone(),
            texture: keep_or_create(kept.map(|old| old.texture.clone()), own_samples),
            samples: (target.samples > own_samples)
                .then(|| keep_or_create(kept.and_then(|old| old.samples.clone()), target.samples)),
            last_frame: target
                .has_history
                .then(|| keep_or_create(kept.and_then(|old| old.last_frame.clone()), 1)),
            carried: if kept.is_some() {
                Carried::Kept
            } else {
                Carried::New
            },
        };
        if kept.is_some() {
            return store;
        }
        if target.format.is_depth_stencil_format() {
            // A depth can only be copied whole.
            for texture in [&store.texture].into_iter().chain(&store.last_frame) {
                textures::clear_to_far_plane(texture, encoder);
            }
        } else if let Some(old) = old
            && target.is_lasting()
            && target.dimension == TextureViewDimension::D2
        {
            stretch(gpu, &old.texture, &store.texture, encoder);
            if let (Some(from), Some(to)) = (&old.last_frame, &store.last_frame) {
                stretch(gpu, from, to, encoder);
            }
            store.carried = Carried::Stretched;
        }
        store
    }

    /// Those that hold something from earlier frames.
    pub fn copied(&self, gpu: &Gpu) -> Self {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut copy = Self::default();
        for store in self
            .targets
            .iter()
            .filter(|store| store.target.is_lasting())
        {
            let mut duplicate = |texture: &wgpu::Texture| {
                let new = textures::for_target(gpu, &store.target, texture.size(), 1);
                textures::copy(texture, &new, &mut encoder);
                new
            };
            let texture = duplicate(&store.texture);
            let last_frame = store.last_frame.as_ref().map(duplicate);
            copy.targets.push(TargetStore {
                texture,
                samples: None,
                last_frame,
                ..store.clone()
            });
        }
        for store in &self.buffers {
            copy.buffers.push(BufferStore {
                handle: duplicate_buffer(gpu, &store.handle, &mut encoder),
                ..store.clone()
            });
        }
        gpu.queue.submit([encoder.finish()]);
        copy
    }

    /// These stores, but with a copy in place of all storage that a pass writes, so that it can run and leave no trace.
    pub fn shielded_from(
        &self,
        pass: &Pass,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Self {
        let mut shielded = self.clone();
        for index in pass.written_buffers() {
            shielded.buffers[index].handle =
                duplicate_buffer(gpu, &self.buffers[index].handle, encoder);
        }
        for index in pass.written_textures() {
            let texture = &self.targets[index].texture;
            let copy =
                textures::scratch_like(gpu, texture, texture.size(), texture.mip_level_count());
            textures::copy(texture, &copy, encoder);
            shielded.targets[index].texture = copy;
        }
        shielded
    }
}

/// Of each of the plan's targets, if the device has room for them all.
fn sizes(gpu: &Gpu, plan: &Plan, frame: &Frame) -> Result<Vec<Extent3d>> {
    let most = gpu.capabilities.limits.max_texture_dimension_2d;
    let mut sizes = vec![];
    let mut bytes = 0;
    for (index, target) in plan.targets.iter().enumerate() {
        let [width, height, depth_or_array_layers] = target.extent.resolve(frame.size);
        let size = Extent3d {
            width,
            height,
            depth_or_array_layers,
        };
        let copies = u64::from(target.samples)
            + u64::from(target.has_history)
            + u64::from(target.samples > 1);
        bytes += target.format.theoretical_memory_footprint(size) * copies;
        if width.max(height) > most || bytes > MOST_BYTES {
            return Err(Diagnostic::error(
                Code::Limit,
                format!("`{}` would be {width} by {height} pixels", target.name),
            )
            .note(format!(
                "this device takes {most} a side, and all passes together may take {} GiB",
                MOST_BYTES >> 30
            ))
            .help("lower the size of the picture, or the `scale` or `size` of the pass"));
        }
        let is_cube =
            target.dimension == TextureViewDimension::D2Array && plan.reads_as_cube(index);
        sizes.push(if is_cube {
            size
        } else {
            textures::with_spare_layers(gpu, size, target.dimension)
        });
    }
    Ok(sizes)
}

const BUFFER_USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);

fn create_buffer(gpu: &Gpu, buffer: &Buffer, frame: &Frame) -> wgpu::Buffer {
    if buffer.initial.is_zero() {
        return gpu.empty_buffer(buffer.initial.size.next_multiple_of(4), BUFFER_USAGE);
    }
    let contents = &buffer.initial.bytes(frame, frame.size);
    gpu.device
        .create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: BUFFER_USAGE,
        })
}

fn duplicate_buffer(
    gpu: &Gpu,
    buffer: &wgpu::Buffer,
    encoder: &mut wgpu::CommandEncoder,
) -> wgpu::Buffer {
    let copy = gpu.empty_buffer(buffer.size(), BUFFER_USAGE);
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
    copy
}
