//! Draws the smaller levels of a target from its first. wgpu's own blitter does not filter when it shrinks.

use std::collections::HashMap;

use wgpu::{BindGroupEntry, BindingResource};

use super::{Gpu, covering_pipeline};

/// Keeps a pipeline for each format that it has met.
#[derive(Default)]
pub struct Mipmapper(HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>);

impl Mipmapper {
    pub fn refresh(
        &mut self,
        gpu: &Gpu,
        texture: &wgpu::Texture,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        let level = |base_mip_level: u32| {
            let descriptor = wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            };
            texture.create_view(&descriptor)
        };
        for smaller in 1..texture.mip_level_count() {
            let pipeline = self.0.entry(texture.format()).or_insert_with(|| {
                let module = gpu
                    .device
                    .create_shader_module(wgpu::include_wgsl!("mipmaps.wgsl"));
                covering_pipeline(gpu, &module, None, None, texture.format())
            });
            shrink(gpu, pipeline, &level(smaller - 1), &level(smaller), encoder);
        }
    }
}

fn shrink(
    gpu: &Gpu,
    pipeline: &wgpu::RenderPipeline,
    from: &wgpu::TextureView,
    to: &wgpu::TextureView,
    encoder: &mut wgpu::CommandEncoder,
) {
    let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(0),
        entries: &[BindGroupEntry {
            binding: 0,
            resource: BindingResource::TextureView(from),
        }],
    });
    let attachment = wgpu::RenderPassColorAttachment {
        view: to,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
}
