//! Draws the smaller levels of a target from its first.

use std::collections::HashMap;

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};

use super::Gpu;

/// Keeps a pipeline for each format that it has met.
#[derive(Default)]
pub struct Mipmapper(HashMap<wgpu::TextureFormat, TextureBlitter>);

impl Mipmapper {
    pub fn refresh(&mut self, gpu: &Gpu, texture: &wgpu::Texture, encoder: &mut wgpu::CommandEncoder) {
        let level = |base_mip_level: u32| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            })
        };
        for smaller in 1..texture.mip_level_count() {
            let blitter = self.0.entry(texture.format()).or_insert_with(|| {
                TextureBlitterBuilder::new(&gpu.device, texture.format()).sample_type(wgpu::FilterMode::Linear).build()
            });
            blitter.copy(&gpu.device, encoder, &level(smaller - 1), &level(smaller));
        }
    }
}
