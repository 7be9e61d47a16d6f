//! Uploads an image into a texture.

use wgpu::{Extent3d, TextureDimension, TextureUsages, TextureViewDimension};

use super::{Gpu, textures};
use crate::scene::assets::Pixels;

/// An image is written in strips of about this size, because a write holds a lock that
/// each frame needs.
const STRIP_BYTES: u32 = 1 << 20;

/// Creates a texture with these pixels, which a shader will view with this `dimension`.
pub fn upload(gpu: &Gpu, pixels: &Pixels, dimension: TextureViewDimension) -> wgpu::Texture {
    let own_size = Extent3d {
        width: pixels.width,
        height: pixels.height,
        depth_or_array_layers: pixels.layers,
    };
    let size = textures::with_spare_layers(gpu, own_size, dimension);
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: pixels.levels,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: pixels.format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    });

    let layer_bytes = pixels.bytes.len() / pixels.layers as usize;
    let mut layers: Vec<_> = pixels.bytes.chunks(layer_bytes).collect();
    // Spare layers repeat the last ones, since an index past the end reads the last.
    let spare = (size.depth_or_array_layers - pixels.layers) as usize;
    layers.extend_from_within(layers.len() - spare..);
    for (layer, bytes) in (0..).zip(layers) {
        write_layer(gpu, &texture, layer, bytes);
    }
    texture
}

/// `bytes` has all the layer's levels, the largest first.
fn write_layer(gpu: &Gpu, texture: &wgpu::Texture, layer: u32, mut bytes: &[u8]) {
    for mip_level in 0..texture.mip_level_count() {
        let size = texture
            .size()
            .mip_level_size(mip_level, TextureDimension::D2);
        let row_bytes = size.width * textures::texel_bytes(texture.format());
        let (level, smaller_levels) = bytes.split_at(row_bytes as usize * size.height as usize);
        bytes = smaller_levels;

        let layout = wgpu::TexelCopyBufferLayout {
            bytes_per_row: Some(row_bytes),
            ..Default::default()
        };
        let mut destination = wgpu::TexelCopyTextureInfo {
            mip_level,
            origin: wgpu::Origin3d {
                x: 0,
                y: 0,
                z: layer,
            },
            ..texture.as_image_copy()
        };
        let rows_per_strip = (STRIP_BYTES / row_bytes).max(1);
        for strip in level.chunks((row_bytes * rows_per_strip) as usize) {
            let rows = strip.len() as u32 / row_bytes;
            let strip_size = textures::one_layer([size.width, rows]);
            gpu.queue
                .write_texture(destination, strip, layout, strip_size);
            destination.origin.y += rows;
        }
    }
}
