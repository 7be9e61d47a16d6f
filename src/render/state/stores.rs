//! A *store* is a texture or a buffer that frames write. Each outlives a reload for as
//! long as the plan still describes it.

use wgpu::{BufferUsages, CommandEncoder, Extent3d, TextureViewDimension};

use super::stretch::stretch;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::render::{Gpu, textures};
use crate::scene::plan::{Buffer, Frame, Pass, Plan, Target, TargetKind};

/// The most memory that all targets of a plan may take together.
const MOST_GIBIBYTES: u64 = 3;
const MOST_BYTES: u64 = MOST_GIBIBYTES << 30;

const BUFFER_USAGE: BufferUsages = BufferUsages::STORAGE
    .union(BufferUsages::COPY_SRC)
    .union(BufferUsages::COPY_DST);

/// What has become of a store since the last frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Carried {
    Kept,
    /// The store has its old content at a new size.
    Stretched,
    New,
}

/// The stores of one plan, in the order of its targets and its buffers.
#[derive(Clone, Default)]
pub struct Stores {
    pub targets: Vec<TargetStore>,
    pub buffers: Vec<BufferStore>,
}

impl Stores {
    /// The stores for a frame of `plan`, with all that can be kept of these.
    pub fn carried_over(
        &self,
        gpu: &Gpu,
        plan: &Plan,
        frame: &Frame,
        encoder: &mut CommandEncoder,
    ) -> Result<Self> {
        let mut next = Self::default();
        for (target, size) in plan.targets.iter().zip(target_sizes(gpu, plan, frame)?) {
            next.targets
                .push(self.carry_target(gpu, target, size, encoder));
        }
        for buffer in &plan.buffers {
            next.buffers.push(self.carry_buffer(gpu, buffer, frame));
        }
        Ok(next)
    }

    fn carry_target(
        &self,
        gpu: &Gpu,
        target: &Target,
        size: Extent3d,
        encoder: &mut CommandEncoder,
    ) -> TargetStore {
        let old = self.targets.iter().find(|old| old.is_for(target));
        if let Some(old) = old
            && old.texture.size() == size
            && old.texture.mip_level_count() == textures::mip_level_count(target, size)
        {
            return TargetStore::new(gpu, target, size, Some(old));
        }

        let mut store = TargetStore::new(gpu, target, size, None);
        if target.format.is_depth_stencil_format() {
            // A depth can only be copied whole, so it cannot be stretched.
            for texture in store.with_history() {
                textures::clear_to_far_plane(texture, encoder);
            }
        } else if let Some(old) = old
            && target.is_lasting()
            && target.dimension == TextureViewDimension::D2
        {
            for (from, to) in old.with_history().zip(store.with_history()) {
                stretch(gpu, from, to, encoder);
            }
            store.carried = Carried::Stretched;
        }
        store
    }

    fn carry_buffer(&self, gpu: &Gpu, buffer: &Buffer, frame: &Frame) -> BufferStore {
        let (handle, carried) = match self.buffers.iter().find(|old| old.buffer == *buffer) {
            Some(old) => (old.handle.clone(), Carried::Kept),
            None => (create_buffer(gpu, buffer, frame), Carried::New),
        };
        BufferStore {
            buffer: buffer.clone(),
            handle,
            carried,
        }
    }

    /// Copies of the stores that hold something from earlier frames. The others are left
    /// out, and the next frame makes them anew.
    pub fn copied(&self, gpu: &Gpu) -> Self {
        let mut encoder = gpu.new_encoder();
        let mut copy = Self::default();
        for store in &self.targets {
            if store.target.is_lasting() {
                copy.targets.push(store.copied(gpu, &mut encoder));
            }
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

    /// These stores, but with a copy in place of all storage that a pass writes, so that
    /// the pass can run and leave no trace.
    pub fn shielded_from(&self, pass: &Pass, gpu: &Gpu, encoder: &mut CommandEncoder) -> Self {
        let mut shielded = self.clone();
        for index in pass.written_buffers() {
            let buffer = &self.buffers[index].handle;
            shielded.buffers[index].handle = duplicate_buffer(gpu, buffer, encoder);
        }
        for index in pass.written_textures() {
            let texture = &self.targets[index].texture;
            let levels = texture.mip_level_count();
            let copy = textures::scratch_like(gpu, texture, texture.size(), levels);
            textures::copy(texture, &copy, encoder);
            shielded.targets[index].texture = copy;
        }
        shielded
    }
}

/// The textures for one of a plan's targets.
#[derive(Clone)]
pub struct TargetStore {
    pub target: Target,
    pub texture: wgpu::Texture,
    /// Where an antialiased colour is drawn, before it is resolved into `texture`.
    pub multisampled: Option<wgpu::Texture>,
    /// What `texture` held in the last frame, if a pass reads that.
    pub history: Option<wgpu::Texture>,
    pub carried: Carried,
}

impl TargetStore {
    /// Creates the textures that a target needs, except for those that `kept` has.
    fn new(gpu: &Gpu, target: &Target, size: Extent3d, kept: Option<&Self>) -> Self {
        let keep_or_create = |kept: Option<&wgpu::Texture>, samples| match kept {
            Some(texture) => texture.clone(),
            None => textures::for_target(gpu, target, size, samples),
        };
        let own_samples = own_sample_count(target);
        let mut store = Self {
            target: target.clone(),
            texture: keep_or_create(kept.map(|kept| &kept.texture), own_samples),
            multisampled: None,
            history: None,
            carried: if kept.is_some() {
                Carried::Kept
            } else {
                Carried::New
            },
        };
        if target.samples > own_samples {
            let kept = kept.and_then(|kept| kept.multisampled.as_ref());
            store.multisampled = Some(keep_or_create(kept, target.samples));
        }
        if target.has_history {
            let kept = kept.and_then(|kept| kept.history.as_ref());
            store.history = Some(keep_or_create(kept, 1));
        }
        store
    }

    /// Whether this is the store of a later plan's target, at whatever size.
    fn is_for(&self, target: &Target) -> bool {
        target.continues(&self.target) && self.texture.sample_count() == own_sample_count(target)
    }

    /// The texture, and then its history if it has one.
    pub fn with_history(&self) -> impl Iterator<Item = &wgpu::Texture> {
        std::iter::once(&self.texture).chain(&self.history)
    }

    fn copied(&self, gpu: &Gpu, encoder: &mut CommandEncoder) -> Self {
        let mut duplicate = |texture: &wgpu::Texture| {
            let copy = textures::for_target(gpu, &self.target, texture.size(), 1);
            textures::copy(texture, &copy, encoder);
            copy
        };
        Self {
            target: self.target.clone(),
            texture: duplicate(&self.texture),
            multisampled: None,
            history: self.history.as_ref().map(duplicate),
            carried: self.carried,
        }
    }
}

/// The sample count of [`TargetStore::texture`]. Only a colour is resolved.
fn own_sample_count(target: &Target) -> u32 {
    if target.kind == TargetKind::Color {
        1
    } else {
        target.samples
    }
}

/// The size of each of the plan's targets, if the device has room for them all.
fn target_sizes(gpu: &Gpu, plan: &Plan, frame: &Frame) -> Result<Vec<Extent3d>> {
    let longest_side = gpu.capabilities.limits.max_texture_dimension_2d;
    let mut sizes = vec![];
    let mut total_bytes = 0;
    for (index, target) in plan.targets.iter().enumerate() {
        let [width, height, depth_or_array_layers] = target.extent.resolve(frame.size);
        let mut size = Extent3d {
            width,
            height,
            depth_or_array_layers,
        };
        total_bytes += memory_footprint(target, size);
        if width.max(height) > longest_side || total_bytes > MOST_BYTES {
            return Err(too_large(target, size, longest_side));
        }
        // An array that is read as a cube is meant to pass for one.
        let is_array = target.dimension == TextureViewDimension::D2Array;
        if !(is_array && plan.reads_as_cube(index)) {
            size = textures::with_spare_layers(gpu, size, target.dimension);
        }
        sizes.push(size);
    }
    Ok(sizes)
}

/// About how many bytes all the textures of a target take.
fn memory_footprint(target: &Target, size: Extent3d) -> u64 {
    let is_resolved = target.samples > 1;
    let copies = u64::from(target.samples) + u64::from(is_resolved) + u64::from(target.has_history);
    target.format.theoretical_memory_footprint(size) * copies
}

fn too_large(target: &Target, size: Extent3d, longest_side: u32) -> Diagnostic {
    let Extent3d { width, height, .. } = size;
    let message = format!("`{}` would be {width} by {height} pixels", target.name);
    Diagnostic::error(Code::Limit, message)
        .note(format!(
            "this device takes {longest_side} a side, and all passes together may take \
             {MOST_GIBIBYTES} GiB"
        ))
        .help("lower the size of the picture, or the `scale` or `size` of the pass")
}

/// One of a plan's storage buffers.
#[derive(Clone)]
pub struct BufferStore {
    pub buffer: Buffer,
    pub handle: wgpu::Buffer,
    pub carried: Carried,
}

fn create_buffer(gpu: &Gpu, buffer: &Buffer, frame: &Frame) -> wgpu::Buffer {
    let initial = &buffer.initial;
    if initial.is_zero() {
        let size = initial.size.next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        return gpu.empty_buffer(size, BUFFER_USAGE);
    }
    gpu.buffer_with(&initial.bytes(frame, frame.size), BUFFER_USAGE)
}

fn duplicate_buffer(
    gpu: &Gpu,
    buffer: &wgpu::Buffer,
    encoder: &mut CommandEncoder,
) -> wgpu::Buffer {
    let copy = gpu.empty_buffer(buffer.size(), BUFFER_USAGE);
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
    copy
}
