//! Draws the smaller mip levels of a target from its first. wgpu's own blitter will not
//! do, because it does not filter when it shrinks.

use std::collections::HashMap;

use crate::render::Gpu;
use crate::render::pipeline::covering_pipeline;

#[derive(Default)]
pub struct Mipmapper {
    /// One for each format that has been met.
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl Mipmapper {
    /// Draws each level of a texture, after the first, from the level above it.
    pub fn refresh(
        &mut self,
        gpu: &Gpu,
        texture: &wgpu::Texture,
        encoder: &mut wgpu::CommandEncoder,
    ) {
        for level in 1..texture.mip_level_count() {
            let pipeline = self.pipeline(gpu, texture.format());
            let above = view_of_level(texture, level - 1);
            shrink(
                gpu,
                pipeline,
                &above,
                &view_of_level(texture, level),
                encoder,
            );
        }
    }

    fn pipeline(&mut self, gpu: &Gpu, format: wgpu::TextureFormat) -> &wgpu::RenderPipeline {
        self.pipelines.entry(format).or_insert_with(|| {
            let source = wgpu::include_wgsl!("mipmaps.wgsl");
            let module = gpu.device.create_shader_module(source);
            covering_pipeline(gpu, &module, None, None, format)
        })
    }
}

fn view_of_level(texture: &wgpu::Texture, level: u32) -> wgpu::TextureView {
    texture.create_view(&wgpu::TextureViewDescriptor {
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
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
        entries: &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(from),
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
