//! Creates, copies and clears the textures that frames write.

use wgpu::{Extent3d, TextureDimension, TextureFormat, TextureUsages, TextureViewDimension};

use super::Gpu;
use crate::scene::plan::{Target, TargetKind};

/// The depth of the far plane.
pub const FAR_PLANE: f32 = 1.0;

const CUBE_FACES: u32 = 6;

/// Creates a texture for a plan's target.
pub fn for_target(gpu: &Gpu, target: &Target, size: Extent3d, sample_count: u32) -> wgpu::Texture {
    let is_multisampled = sample_count > 1;
    let dimension = match target.dimension {
        TextureViewDimension::D1 => TextureDimension::D1,
        TextureViewDimension::D3 => TextureDimension::D3,
        _ => TextureDimension::D2,
    };
    // A view with no sRGB lets the window copy the picture's bytes without decoding them.
    let allows_views = gpu
        .capabilities
        .downlevel
        .contains(wgpu::DownlevelFlags::VIEW_FORMATS);
    let view_formats: &[_] = if allows_views && target.format.is_srgb() && !is_multisampled {
        &[target.format.remove_srgb_suffix()]
    } else {
        &[]
    };
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some(&target.name),
        size,
        mip_level_count: if is_multisampled {
            1
        } else {
            mip_level_count(target, size)
        },
        sample_count,
        dimension,
        format: target.format,
        usage: usage_of(gpu, target, sample_count),
        view_formats,
    })
}

fn usage_of(gpu: &Gpu, target: &Target, sample_count: u32) -> TextureUsages {
    use TextureUsages as Usages;
    let sampled_and_copied = Usages::TEXTURE_BINDING | Usages::COPY_SRC | Usages::COPY_DST;
    let is_multisampled = sample_count > 1;
    let mut usage = match target.kind {
        TargetKind::Storage => sampled_and_copied | Usages::STORAGE_BINDING,
        // A multisampled texture must be an attachment, and a depth is cleared as one.
        TargetKind::Blank if is_multisampled || target.format.is_depth_stencil_format() => {
            Usages::TEXTURE_BINDING | Usages::RENDER_ATTACHMENT
        }
        TargetKind::Blank => sampled_and_copied,
        TargetKind::Color | TargetKind::Depth if is_multisampled => Usages::RENDER_ATTACHMENT,
        TargetKind::Color | TargetKind::Depth => sampled_and_copied | Usages::RENDER_ATTACHMENT,
    };
    if target.kind == TargetKind::Storage
        && target.format == TextureFormat::R32Uint
        && gpu
            .device
            .features()
            .contains(wgpu::Features::TEXTURE_ATOMIC)
    {
        usage |= Usages::STORAGE_ATOMIC;
    }
    // The smaller levels are drawn.
    if target.has_mipmaps {
        usage |= Usages::RENDER_ATTACHMENT;
    }
    usage
}

pub fn mip_level_count(target: &Target, size: Extent3d) -> u32 {
    if target.has_mipmaps {
        size.max_mips(TextureDimension::D2)
    } else {
        1
    }
}

/// The size to create a texture with, so that it can be viewed with this `dimension`.
///
/// OpenGL fixes what kind a texture is when it is made, and wgpu guesses the kind from
/// the size. An array whose size would pass for a plain texture or a cube would read
/// black, so it gets spare layers.
pub fn with_spare_layers(gpu: &Gpu, size: Extent3d, dimension: TextureViewDimension) -> Extent3d {
    if !gpu.capabilities.quirks.guesses_texture_kind_from_size {
        return size;
    }
    let layers = size.depth_or_array_layers;
    let passes_for_cubes = size.width == size.height && layers.is_multiple_of(CUBE_FACES);
    let spare = match dimension {
        TextureViewDimension::D2Array if layers == 1 || passes_for_cubes => 1,
        TextureViewDimension::CubeArray if layers == CUBE_FACES => CUBE_FACES,
        _ => 0,
    };
    Extent3d {
        depth_or_array_layers: layers + spare,
        ..size
    }
}

/// An empty texture with the format, dimension and usage of `texture`.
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

/// Copies every level. The two textures must have the same size and number of levels.
pub fn copy(from: &wgpu::Texture, to: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    for mip_level in 0..from.mip_level_count() {
        let [source, destination] = [from, to].map(|texture| wgpu::TexelCopyTextureInfo {
            mip_level,
            ..texture.as_image_copy()
        });
        let size = from.size().mip_level_size(mip_level, from.dimension());
        encoder.copy_texture_to_texture(source, destination, size);
    }
}

/// Clears each layer of a depth texture, so that nothing is in shadow where no depth has
/// been drawn.
pub fn clear_to_far_plane(texture: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
    for layer in 0..texture.depth_or_array_layers() {
        let view = texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let attachment = wgpu::RenderPassDepthStencilAttachment {
            view: &view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(FAR_PLANE),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        };
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(attachment),
            ..Default::default()
        });
    }
}

/// The start of a copy, in a texture's first level and layer.
pub fn at(texture: &wgpu::Texture, x: u32, y: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo {
        origin: wgpu::Origin3d { x, y, z: 0 },
        ..texture.as_image_copy()
    }
}

pub fn one_layer([width, height]: [u32; 2]) -> Extent3d {
    Extent3d {
        width,
        height,
        depth_or_array_layers: 1,
    }
}

/// The bytes of one texel. Only depth formats may have no fixed size, and they count as
/// 32 bits.
pub fn texel_bytes(format: TextureFormat) -> u32 {
    format.block_copy_size(None).unwrap_or(4)
}

/// A texture that a test can draw on and read back.
#[cfg(test)]
pub fn for_test(gpu: &Gpu, size: [u32; 2], sample_count: u32) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: one_layer(size),
        mip_level_count: 1,
        sample_count,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
