//! What a program would do with wgpu alone: it makes one module from the text and one
//! pipeline, and draws one triangle.

use wgpu::{TextureFormat, TextureUsages};
use wgslive::internals::Gpu;

use crate::SIZE;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

/// A vertex stage whose one triangle covers the target.
const COVER: &str = "
struct Corner { @builtin(position) clip: vec4f, @location(0) uv: vec2f }
@vertex fn cover(@builtin(vertex_index) i: u32) -> Corner {
    let uv = vec2f(vec2u(i & 2u, (i & 1u) * 2u));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}";

pub struct Plain {
    gpu: Gpu,
    target: wgpu::TextureView,
}

impl Plain {
    pub fn new(gpu: &Gpu) -> Self {
        let [width, height] = SIZE;
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width,
                height,
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        Self {
            gpu: gpu.clone(),
            target: texture.create_view(&Default::default()),
        }
    }

    /// `fragment` is the text of a shader that has one fragment stage.
    pub fn compile(&self, fragment: &str) -> wgpu::RenderPipeline {
        let device = &self.gpu.device;
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(format!("{fragment}{COVER}").into()),
        });
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(FORMAT.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    /// Draws one frame, and waits until the GPU has finished it.
    pub fn draw(&self, pipeline: &wgpu::RenderPipeline) {
        let attachment = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(attachment)],
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
        // The pass must end before the encoder is finished.
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait();
    }
}
