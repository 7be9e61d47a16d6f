//! What a program would do with wgpu alone: one module from the text, one pipeline, one triangle.

use wgpu::{TextureFormat, TextureUsages};
use wgslive::render::Gpu;

use crate::SIZE;

const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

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
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: SIZE[0],
                height: SIZE[1],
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

    pub fn compile(&self, fragment: &str) -> wgpu::RenderPipeline {
        let source = wgpu::ShaderSource::Wgsl(format!("{fragment}{COVER}").into());
        let module = &self
            .gpu
            .device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source,
            });
        let (entry_point, options) = (None, wgpu::PipelineCompilationOptions::default);
        self.gpu
            .device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point,
                    compilation_options: options(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point,
                    compilation_options: options(),
                    targets: &[Some(FORMAT.into())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
    }

    /// Until the frame is finished.
    pub fn draw(&self, pipeline: &wgpu::RenderPipeline) {
        let (view, ops) = (&self.target, Default::default());
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops,
        })];
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments,
            ..Default::default()
        });
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
        drop(pass);
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.wait();
    }
}
