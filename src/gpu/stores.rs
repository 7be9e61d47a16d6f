//! The textures and buffers that frames write. Each outlives a reload for as long as a plan still describes it.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages, TextureViewDimension};

use super::Gpu;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Buffer, Frame, Plan, Target, TargetKind};

/// All targets of a plan together.
const MOST_BYTES: u64 = 3 << 30;

#[derive(Clone)]
pub struct TargetStore {
    pub target: Target,
    pub texture: wgpu::Texture,
    /// Where an antialiased colour is drawn, before it is resolved into `texture`.
    pub samples: Option<wgpu::Texture>,
    pub last_frame: Option<wgpu::Texture>,
}

#[derive(Clone, Default)]
pub struct Stores {
    /// In the order of the plan's.
    pub targets: Vec<TargetStore>,
    pub buffers: Vec<(Buffer, wgpu::Buffer)>,
    /// Some storage is new, so the passes that set it up must run.
    pub is_fresh: bool,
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
        let most = gpu.capabilities.limits.max_texture_dimension_2d;
        let (mut next, mut bytes) = (Self::default(), 0);
        for target in &plan.targets {
            let [width, height, depth_or_array_layers] = target.extent.resolve(frame.size);
            let size = wgpu::Extent3d { width, height, depth_or_array_layers };
            let copies = u64::from(target.samples) + u64::from(target.has_history) + u64::from(target.samples > 1);
            bytes += target.format.theoretical_memory_footprint(size) * copies;
            if width.max(height) > most || bytes > MOST_BYTES {
                return Err(Diagnostic::error(
                    "limit",
                    format!("`{}` would be {width} by {height} pixels", target.name),
                )
                .note(format!(
                    "this device takes {most} a side, and all passes together may take {} GiB",
                    MOST_BYTES >> 30
                ))
                .help("lower the size of the picture, or the `scale` or `size` of the pass"));
            }
            let own_samples = if target.kind == TargetKind::Color { 1 } else { target.samples };
            let old = self.targets.iter().find(|old| {
                (&old.target.name, old.target.kind, old.target.format, old.target.dimension)
                    == (&target.name, target.kind, target.format, target.dimension)
                    && (old.texture.size(), old.texture.sample_count()) == (size, own_samples)
            });
            let create = |samples| create(gpu, target, size, samples);
            let texture = old.map_or_else(|| create(own_samples), |old| old.texture.clone());
            if old.is_none() && target.format.is_depth_stencil_format() {
                clear_to_far_plane(&texture, encoder);
            }
            next.is_fresh |= old.is_none() && target.kind == TargetKind::Storage;
            next.targets.push(TargetStore {
                target: target.clone(),
                texture,
                samples: (target.samples > own_samples)
                    .then(|| old.and_then(|old| old.samples.clone()).unwrap_or_else(|| create(target.samples))),
                last_frame: target
                    .has_history
                    .then(|| old.and_then(|old| old.last_frame.clone()).unwrap_or_else(|| create(1))),
            });
        }
        for buffer in &plan.buffers {
            let old = self.buffers.iter().find(|(old, _)| old == buffer).map(|(_, handle)| handle.clone());
            next.is_fresh |= old.is_none();
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let handle = old.unwrap_or_else(|| match buffer.initial.is_zero() {
                true => gpu.device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size: buffer.initial.size.next_multiple_of(4),
                    usage,
                    mapped_at_creation: false,
                }),
                false => gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                    label: None,
                    contents: &buffer.initial.bytes(frame, frame.size),
                    usage,
                }),
            });
            next.buffers.push((buffer.clone(), handle));
        }
        Ok(next)
    }

    /// Those that hold something from earlier frames.
    pub fn copied(&self, gpu: &Gpu) -> Self {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut copy = Self::default();
        for store in
            self.targets.iter().filter(|store| store.target.has_history || store.target.kind == TargetKind::Storage)
        {
            let mut twin = |texture: &wgpu::Texture| {
                let new = create(gpu, &store.target, texture.size(), 1);
                encoder.copy_texture_to_texture(texture.as_image_copy(), new.as_image_copy(), texture.size());
                new
            };
            copy.targets.push(TargetStore {
                target: store.target.clone(),
                texture: twin(&store.texture),
                samples: None,
                last_frame: store.last_frame.as_ref().map(twin),
            });
        }
        for (buffer, old) in &self.buffers {
            let new = gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: old.size(),
                usage: old.usage(),
                mapped_at_creation: false,
            });
            encoder.copy_buffer_to_buffer(old, 0, &new, 0, old.size());
            copy.buffers.push((buffer.clone(), new));
        }
        gpu.queue.submit([encoder.finish()]);
        copy
    }
}

fn create(gpu: &Gpu, target: &Target, size: wgpu::Extent3d, sample_count: u32) -> wgpu::Texture {
    let copies = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let usage = match target.kind {
        TargetKind::Storage
            if target.format == wgpu::TextureFormat::R32Uint
                && gpu.device.features().contains(wgpu::Features::TEXTURE_ATOMIC) =>
        {
            copies | TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC
        }
        TargetKind::Storage => copies | TextureUsages::STORAGE_BINDING,
        TargetKind::Blank if sample_count == 1 && !target.format.is_depth_stencil_format() => copies,
        TargetKind::Blank => TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        _ if sample_count > 1 => TextureUsages::RENDER_ATTACHMENT,
        _ => copies | TextureUsages::RENDER_ATTACHMENT,
    };
    let dimension = match target.dimension {
        TextureViewDimension::D1 => wgpu::TextureDimension::D1,
        TextureViewDimension::D3 => wgpu::TextureDimension::D3,
        _ => wgpu::TextureDimension::D2,
    };
    let label = Some(target.name.as_str());
    // The window copies the picture's bytes, with no need to decode them.
    let has_views = target.format.is_srgb()
        && sample_count == 1
        && gpu.capabilities.downlevel.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
    let view_formats = if has_views { &[target.format.remove_srgb_suffix()][..] } else { &[] };
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label,
        size,
        mip_level_count: 1,
        sample_count,
        dimension,
        format: target.format,
        usage,
        view_formats,
    })
}

/// So that nothing is in shadow where no depth has been drawn.
fn clear_to_far_plane(texture: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    for base_array_layer in 0..texture.depth_or_array_layers() {
        let dimension = Some(TextureViewDimension::D2);
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension,
            base_array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store });
        let depth_stencil_attachment =
            Some(wgpu::RenderPassDepthStencilAttachment { view: &view, depth_ops, stencil_ops: None });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
    }
}
