//! Creates the textures of a plan: those that frames write, and those that hold images.

use wgpu::{Extent3d, TextureUsages, TextureViewDimension};

use super::Gpu;
use crate::scene::assets::Pixels;
use crate::scene::plan::{Target, TargetKind};

/// OpenGL fixes what kind a texture is when it is made, and wgpu guesses that from its size. An array whose size would
/// pass for a plain texture or a cube would read black, so it gets spare layers.
pub fn with_spare_layers(gpu: &Gpu, size: Extent3d, dimension: TextureViewDimension) -> Extent3d {
    let layers = size.depth_or_array_layers;
    let passes_for_cubes = size.width == size.height && layers.is_multiple_of(6);
    let spare = match dimension {
        _ if !gpu.capabilities.quirks.guesses_texture_kind_from_size => 0,
        TextureViewDimension::D2Array if layers == 1 || passes_for_cubes => 1,
        TextureViewDimension::CubeArray if layers == 6 => 6,
        _ => 0,
    };
    Extent3d {
        depth_or_array_layers: layers + spare,
        ..size
    }
}

pub fn level_count(target: &Target, size: Extent3d) -> u32 {
    if target.has_mipmaps {
        size.max_mips(wgpu::TextureDimension::D2)
    } else {
        1
    }
}

pub fn for_target(gpu: &Gpu, target: &Target, size: Extent3d, sample_count: u32) -> wgpu::Texture {
    let copies = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
    let mut usage = match target.kind {
        TargetKind::Storage
            if target.format == wgpu::TextureFormat::R32Uint
                && gpu
                    .device
                    .features()
                    .contains(wgpu::Features::TEXTURE_ATOMIC) =>
        {
            copies | TextureUsages::STORAGE_BINDING | TextureUsages::STORAGE_ATOMIC
        }
        TargetKind::Storage => copies | TextureUsages::STORAGE_BINDING,
        TargetKind::Blank if sample_count == 1 && !target.format.is_depth_stencil_format() => {
            copies
        }
        TargetKind::Blank => TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT,
        _ if sample_count > 1 => TextureUsages::RENDER_ATTACHMENT,
        _ => copies | TextureUsages::RENDER_ATTACHMENT,
    };
    if target.has_mipmaps {
        usage |= TextureUsages::RENDER_ATTACHMENT;
    }
    let dimension = match target.dimension {
        TextureViewDimension::D1 => wgpu::TextureDimension::D1,
        TextureViewDimension::D3 => wgpu::TextureDimension::D3,
        _ => wgpu::TextureDimension::D2,
    };
    // The window copies the picture's bytes, with no need to decode them.
    let has_views = target.format.is_srgb()
        && sample_count == 1
        && gpu
            .capabilities
            .downlevel
            .contains(wgpu::DownlevelFlags::VIEW_FORMATS);
    let view_formats = if has_views {
        &[target.format.remove_srgb_suffix()][..]
    } else {
        &[]
    };
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(&target.name),
        size,
        mip_level_count: if sample_count == 1 {
            level_count(target, size)
        } else {
            1
        },
        sample_count,
        dimension,
        format: target.format,
        usage,
        view_formats,
    })
}

/// An empty texture to copy `texture` through, with another size.
pub fn scratch_like(
    gpu: &Gpu,
    texture: &wgpu::Texture,
    size: Extent3d,
    mip_level_count: u32,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count,
        sample_count: 1,
        dimension: texture.dimension(),
        format: texture.format(),
        usage: texture.usage(),
        view_formats: &[],
    })
}

/// Both have the same size and levels.
pub fn copy(from: &wgpu::Texture, to: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    for mip_level in 0..from.mip_level_count() {
        encoder.copy_texture_to_texture(
            wgpu::TexelCopyTextureInfo {
                mip_level,
                ..from.as_image_copy()
            },
            wgpu::TexelCopyTextureInfo {
                mip_level,
                ..to.as_image_copy()
            },
            from.size().mip_level_size(mip_level, from.dimension()),
        );
    }
}

pub fn upload(gpu: &Gpu, pixels: &Pixels, dimension: TextureViewDimension) -> wgpu::Texture {
    let size = Extent3d {
        width: pixels.width,
        height: pixels.height,
        depth_or_array_layers: pixels.layers,
    };
    let size = with_spare_layers(gpu, size, dimension);
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: pixels.levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: pixels.format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let layers: Vec<_> = pixels
        .bytes
        .chunks(pixels.bytes.len() / pixels.layers as usize)
        .collect();
    // Spare layers repeat the last ones, since an index past the end reads the last.
    let spare = (size.depth_or_array_layers - pixels.layers) as usize;
    for (layer, bytes) in (0..).zip(layers.iter().chain(&layers[layers.len() - spare..])) {
        write_layer(gpu, &texture, layer, bytes);
    }
    texture
}

/// `bytes` has all the layer's levels.
fn write_layer(gpu: &Gpu, texture: &wgpu::Texture, layer: u32, mut bytes: &[u8]) {
    for mip_level in 0..texture.mip_level_count() {
        let Extent3d { width, height, .. } = texture
            .size()
            .mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let row = width * texture.format().block_copy_size(None).unwrap_or(4);
        let (level, rest) = bytes.split_at(row as usize * height as usize);
        bytes = rest;
        // In strips, because a write holds a lock that each frame needs.
        let strip_rows = ((1 << 20) / row).max(1);
        for (y, strip) in (0..)
            .step_by(strip_rows as usize)
            .zip(level.chunks((row * strip_rows) as usize))
        {
            let origin = wgpu::Origin3d { x: 0, y, z: layer };
            gpu.queue.write_texture(
                wgpu::TexelCopyTextureInfo {
                    mip_level,
                    origin,
                    ..texture.as_image_copy()
                },
                strip,
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(row),
                    ..Default::default()
                },
                Extent3d {
                    width,
                    height: strip.len() as u32 / row,
                    depth_or_array_layers: 1,
                },
            );
        }
    }
}

/// So that nothing is in shadow where no depth has been drawn.
pub fn clear_to_far_plane(texture: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    for base_array_layer in 0..texture.depth_or_array_layers() {
        let dimension = Some(TextureViewDimension::D2);
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension,
            base_array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let depth_ops = Some(wgpu::Operations {
            load: wgpu::LoadOp::Clear(1.0),
            store: wgpu::StoreOp::Store,
        });
        let depth_stencil_attachment = Some(wgpu::RenderPassDepthStencilAttachment {
            view: &view,
            depth_ops,
            stencil_ops: None,
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment,
            ..Default::default()
        });
    }
}
