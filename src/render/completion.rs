//! Finds out whether the GPU ran each pass of a frame to its end.
//!
//! Metal aborts a command buffer that runs for too long, and goes on with the next. wgpu counts it as done and
//! reports nothing. Each pass is a command buffer of its own, so a mark that is written after the passes would prove
//! nothing. Each pass therefore ends with marks of its own, and the marks are counted once the frame is done.

use std::collections::HashMap;

use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages, ShaderStages};

use super::Gpu;
use super::download::read_buffer;
use crate::diagnostic::Result;
use crate::scene::plan::Program;

/// Apple's GPUs finish a pass tile by tile, in no fixed order, so each tile needs a mark. This is the side of the
/// smallest tile, in pixels.
const TILE_SIDE: u32 = 16;

pub(super) struct Completion {
    /// None where the driver itself reports work that it has dropped.
    marker: Option<Marker>,
}

struct Marker {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    group_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    for_dispatches: Option<wgpu::ComputePipeline>,
    for_draws: HashMap<Attachments, wgpu::RenderPipeline>,
    /// Each frame has a new one, so that an earlier frame's count cannot be taken for its own.
    counter: wgpu::Buffer,
    expected: u32,
}

/// What a pipeline must have in common with the pass that it draws in.
#[derive(PartialEq, Eq, Hash)]
struct Attachments {
    colors: Vec<Option<wgpu::TextureFormat>>,
    depth: Option<wgpu::TextureFormat>,
    samples: u32,
}

/// As in `completion.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Tiles {
    size: [u32; 2],
    columns: u32,
    side: u32,
}

impl Completion {
    pub fn new(gpu: &Gpu) -> Self {
        let may_abort = gpu.capabilities.quirks.aborts_long_work_in_silence;
        Self {
            marker: may_abort.then(|| Marker::new(gpu)),
        }
    }

    pub fn begin_frame(&mut self) {
        if let Some(marker) = &mut self.marker {
            marker.counter = new_counter(&marker.gpu);
            marker.expected = 0;
        }
    }

    /// It must come last in the pass. `size` is that of the attachments.
    pub fn end_draw(&mut self, pass: &mut wgpu::RenderPass, program: &Program, size: [u32; 2]) {
        let (Some(marker), Some(raster)) = (&mut self.marker, &program.raster) else {
            return;
        };
        let attachments = Attachments {
            colors: raster
                .colors
                .iter()
                .map(|color| color.as_ref().map(|color| color.format))
                .collect(),
            depth: raster.depth.as_ref().map(|depth| depth.format),
            samples: raster.samples,
        };
        marker.mark_tiles(pass, attachments, size);
    }

    /// It must come last in the pass.
    pub fn end_dispatch(&mut self, pass: &mut wgpu::ComputePass) {
        if let Some(marker) = &mut self.marker {
            marker.mark_dispatch(pass);
        }
    }

    /// Waits for the frame, which must have been submitted. If a mark is missing, the device counts as lost, as it
    /// would with any other driver.
    pub fn check(&self) -> Result<()> {
        let Some(marker) = &self.marker else {
            return Ok(());
        };
        let encoder = marker
            .gpu
            .device
            .create_command_encoder(&Default::default());
        let bytes = read_buffer(&marker.gpu, &marker.counter, encoder);
        match bytes.as_deref().map(bytemuck::pod_read_unaligned::<u32>) {
            // With antialiasing, a driver may run a fragment more than once.
            Some(counted) if counted >= marker.expected => Ok(()),
            _ => Err(marker
                .gpu
                .give_up("the GPU stopped before the frame was finished")),
        }
    }
}

impl Marker {
    fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let buffer = |binding, visibility, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty: wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: false,
                min_binding_size: None,
            },
            count: None,
        };
        let writable = wgpu::BufferBindingType::Storage { read_only: false };
        let entries = &[
            buffer(0, ShaderStages::FRAGMENT | ShaderStages::COMPUTE, writable),
            buffer(1, ShaderStages::VERTEX, wgpu::BufferBindingType::Uniform),
        ];
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries,
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        Self {
            gpu: gpu.clone(),
            module: device.create_shader_module(wgpu::include_wgsl!("completion.wgsl")),
            group_layout,
            layout,
            for_dispatches: None,
            for_draws: HashMap::new(),
            counter: new_counter(gpu),
            expected: 0,
        }
    }

    fn mark_dispatch(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_bind_group(0, &self.group(Tiles::default()), &[]);
        pass.set_pipeline(self.for_dispatches.get_or_insert_with(|| {
            self.gpu
                .device
                .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: None,
                    layout: Some(&self.layout),
                    module: &self.module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                })
        }));
        pass.dispatch_workgroups(1, 1, 1);
        self.expected += 1;
    }

    fn mark_tiles(
        &mut self,
        pass: &mut wgpu::RenderPass,
        attachments: Attachments,
        size: [u32; 2],
    ) {
        let [columns, rows] = size.map(|side| side.div_ceil(TILE_SIDE));
        pass.set_bind_group(
            0,
            &self.group(Tiles {
                size,
                columns,
                side: TILE_SIDE,
            }),
            &[],
        );
        pass.set_pipeline(
            self.for_draws
                .entry(attachments)
                .or_insert_with_key(|attachments| {
                    point_pipeline(&self.gpu.device, &self.module, &self.layout, attachments)
                }),
        );
        pass.draw(0..columns * rows, 0..1);
        self.expected += columns * rows;
    }

    fn group(&self, tiles: Tiles) -> wgpu::BindGroup {
        let tiles = self.gpu.device.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::bytes_of(&tiles),
            usage: BufferUsages::UNIFORM,
        });
        self.gpu
            .device
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.group_layout,
                entries: &[
                    wgpu::BindGroupEntry {
                        binding: 0,
                        resource: self.counter.as_entire_binding(),
                    },
                    wgpu::BindGroupEntry {
                        binding: 1,
                        resource: tiles.as_entire_binding(),
                    },
                ],
            })
    }
}

fn new_counter(gpu: &Gpu) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    gpu.empty_buffer(4, usage)
}

/// Draws points that pass every test and change no attachment.
fn point_pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    attachments: &Attachments,
) -> wgpu::RenderPipeline {
    let untouched = |format| wgpu::ColorTargetState {
        format,
        blend: None,
        write_mask: wgpu::ColorWrites::empty(),
    };
    let targets: Vec<_> = attachments
        .colors
        .iter()
        .map(|format| format.map(untouched))
        .collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &targets,
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::PointList,
            ..Default::default()
        },
        depth_stencil: attachments.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: attachments.samples,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Downloader;

    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    /// As on Metal, whatever the adapter is.
    fn marking(gpu: &Gpu) -> Completion {
        Completion {
            marker: Some(Marker::new(gpu)),
        }
    }

    /// A pass that clears a texture to green. Only the pixels within `reached` are drawn after that.
    fn draw(
        gpu: &Gpu,
        completion: &mut Completion,
        size: [u32; 2],
        samples: u32,
        reached: [u32; 2],
    ) -> wgpu::Texture {
        let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d {
                width: size[0],
                height: size[1],
                depth_or_array_layers: 1,
            },
            mip_level_count: 1,
            sample_count: samples,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let color = wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::GREEN),
                store: wgpu::StoreOp::Store,
            },
        };
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            ..Default::default()
        });
        pass.set_scissor_rect(0, 0, reached[0], reached[1]);
        let attachments = Attachments {
            colors: vec![Some(FORMAT)],
            depth: None,
            samples,
        };
        completion
            .marker
            .as_mut()
            .unwrap()
            .mark_tiles(&mut pass, attachments, size);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
        texture
    }

    fn dispatch(gpu: &Gpu, completion: &mut Completion) -> wgpu::CommandBuffer {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        completion.end_dispatch(&mut encoder.begin_compute_pass(&Default::default()));
        encoder.finish()
    }

    #[test]
    fn a_whole_frame_passes_at_any_size_and_with_antialiasing() {
        let gpu = Gpu::headless(None).unwrap();
        let mut completion = marking(&gpu);
        for size in [[1, 1], [16, 16], [17, 33], [4001, 3]] {
            for samples in [1, 4] {
                completion.begin_frame();
                draw(&gpu, &mut completion, size, samples, size);
                gpu.queue.submit([dispatch(&gpu, &mut completion)]);
                assert!(
                    completion.check().is_ok(),
                    "{size:?} with {samples} samples"
                );
            }
        }
    }

    #[test]
    fn marks_leave_the_picture_as_it_is() {
        let gpu = Gpu::headless(None).unwrap();
        let texture = draw(&gpu, &mut marking(&gpu), [40, 40], 1, [40, 40]);
        let image = Downloader::new(&gpu).whole(&texture).unwrap();
        assert_eq!(image.bytes, [0, 255, 0, 255].repeat(40 * 40));
    }

    #[test]
    fn one_unfinished_tile_loses_the_device() {
        let gpu = Gpu::headless(None).unwrap();
        let mut completion = marking(&gpu);
        draw(&gpu, &mut completion, [64, 16], 1, [48, 16]);
        assert_eq!(
            completion.check().unwrap_err().message,
            "the GPU stopped before the frame was finished"
        );
        assert!(gpu.is_lost());
    }

    #[test]
    fn a_dropped_pass_is_found_though_earlier_frames_and_later_passes_ran() {
        let gpu = Gpu::headless(None).unwrap();
        let mut completion = marking(&gpu);
        gpu.queue.submit([dispatch(&gpu, &mut completion)]);
        assert!(completion.check().is_ok());
        completion.begin_frame();
        drop(dispatch(&gpu, &mut completion));
        gpu.queue.submit([dispatch(&gpu, &mut completion)]);
        assert!(completion.check().is_err());
    }
}
