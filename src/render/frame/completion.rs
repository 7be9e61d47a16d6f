//! Finds out whether the GPU ran each pass of a frame to its end.
//!
//! Metal aborts a command buffer that runs for too long, and goes on with the next. wgpu
//! counts it as done, and reports nothing. Each pass is a command buffer of its own, so
//! one mark after all the passes would prove nothing. Each pass therefore ends with
//! *marks* of its own, which add 1 to a counter, and the counter is read once the frame
//! is done.

use std::collections::HashMap;

use wgpu::{BufferBindingType, BufferUsages, ShaderStages};

use crate::diagnostic::Result;
use crate::render::Gpu;
use crate::render::download::read_buffer;
use crate::render::pipeline::{compute_pipeline, fragment_state, vertex_state};
use crate::scene::plan::Raster;

/// Apple's GPUs finish a pass tile by tile, in no fixed order, so each tile needs a mark.
/// This is the side of the smallest tile, in pixels.
const TILE_SIDE: u32 = 16;

/// The bindings of `completion.wgsl`.
const COUNTER_BINDING: u32 = 0;
const TILES_BINDING: u32 = 1;

/// Writes the marks of a frame, and counts them.
pub struct Completion {
    gpu: Gpu,
    module: wgpu::ShaderModule,
    group_layout: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    dispatch_pipeline: Option<wgpu::ComputePipeline>,
    draw_pipelines: HashMap<Attachments, wgpu::RenderPipeline>,
    /// Each frame has a new counter, so that an earlier count cannot be taken for its
    /// own.
    counter: wgpu::Buffer,
    expected_marks: u32,
}

/// What a pipeline must have in common with the render pass that it draws in.
#[derive(PartialEq, Eq, Hash)]
pub struct Attachments {
    colors: Vec<Option<wgpu::TextureFormat>>,
    depth: Option<wgpu::TextureFormat>,
    samples: u32,
}

impl From<&Raster> for Attachments {
    fn from(raster: &Raster) -> Self {
        let colors = raster.colors.iter();
        Self {
            colors: colors.map(|color| Some(color.as_ref()?.format)).collect(),
            depth: raster.depth.as_ref().map(|depth| depth.format),
            samples: raster.samples,
        }
    }
}

/// The struct of the same name in `completion.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct Tiles {
    size: [u32; 2],
    columns: u32,
    side: u32,
}

impl Completion {
    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        let group_layout = create_group_layout(device);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&group_layout)],
            ..Default::default()
        });
        Self {
            gpu: gpu.clone(),
            module: device.create_shader_module(wgpu::include_wgsl!("completion.wgsl")),
            group_layout,
            layout,
            dispatch_pipeline: None,
            draw_pipelines: HashMap::new(),
            counter: create_counter(gpu),
            expected_marks: 0,
        }
    }

    pub fn begin_frame(&mut self) {
        self.counter = create_counter(&self.gpu);
        self.expected_marks = 0;
    }

    /// Marks each tile of a render pass, whose attachments have this `size`. Nothing may
    /// follow in the pass.
    pub fn end_draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        attachments: Attachments,
        size: [u32; 2],
    ) {
        let [columns, rows] = size.map(|side| side.div_ceil(TILE_SIDE));
        let group = self.create_group(Tiles {
            size,
            columns,
            side: TILE_SIDE,
        });
        let entry = self.draw_pipelines.entry(attachments);
        let pipeline = entry.or_insert_with_key(|attachments| {
            point_pipeline(&self.gpu.device, &self.module, &self.layout, attachments)
        });
        pass.set_bind_group(0, &group, &[]);
        pass.set_pipeline(pipeline);
        pass.draw(0..columns * rows, 0..1);
        self.expected_marks += columns * rows;
    }

    /// Marks a compute pass. Nothing may follow in the pass.
    pub fn end_dispatch(&mut self, pass: &mut wgpu::ComputePass) {
        let group = self.create_group(Tiles::default());
        let pipeline = self
            .dispatch_pipeline
            .get_or_insert_with(|| compute_pipeline(&self.gpu, &self.layout, &self.module));
        pass.set_bind_group(0, &group, &[]);
        pass.set_pipeline(pipeline);
        pass.dispatch_workgroups(1, 1, 1);
        self.expected_marks += 1;
    }

    /// Waits for the frame, which must have been submitted. If a mark is missing, the
    /// device counts as lost, as it would with any other driver.
    pub fn check(&self) -> Result<()> {
        let bytes = read_buffer(&self.gpu, &self.counter, self.gpu.new_encoder());
        let marks = bytes.as_deref().map(bytemuck::pod_read_unaligned::<u32>);
        // There may be more, since with antialiasing a driver may run a fragment
        // repeatedly.
        if marks.is_some_and(|marks| marks >= self.expected_marks) {
            return Ok(());
        }
        Err(self
            .gpu
            .give_up("the GPU stopped before the frame was finished"))
    }

    fn create_group(&self, tiles: Tiles) -> wgpu::BindGroup {
        let gpu = &self.gpu;
        let tiles = gpu.buffer_with(bytemuck::bytes_of(&tiles), BufferUsages::UNIFORM);
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.group_layout,
            entries: &[
                wgpu::BindGroupEntry {
                    binding: COUNTER_BINDING,
                    resource: self.counter.as_entire_binding(),
                },
                wgpu::BindGroupEntry {
                    binding: TILES_BINDING,
                    resource: tiles.as_entire_binding(),
                },
            ],
        })
    }
}

fn create_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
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
    let writable = BufferBindingType::Storage { read_only: false };
    let marking_stages = ShaderStages::FRAGMENT | ShaderStages::COMPUTE;
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            buffer(COUNTER_BINDING, marking_stages, writable),
            buffer(
                TILES_BINDING,
                ShaderStages::VERTEX,
                BufferBindingType::Uniform,
            ),
        ],
    })
}

fn create_counter(gpu: &Gpu) -> wgpu::Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    gpu.empty_buffer(size_of::<u32>() as u64, usage)
}

/// A pipeline for points that pass every test and change no attachment.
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
    let formats = attachments.colors.iter();
    let targets: Vec<_> = formats.map(|format| format.map(untouched)).collect();
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: vertex_state(module, &[]),
        fragment: Some(fragment_state(module, &targets)),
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
    use crate::render::textures::for_test;

    /// Marks work on any adapter, though only Metal needs them.
    fn new_completion() -> Completion {
        Completion::new(&Gpu::headless(None).unwrap())
    }

    /// Submits a pass that clears a texture to green. Of the marks, only those within the
    /// size `reached` are drawn.
    fn draw(completion: &mut Completion, texture: &wgpu::Texture, reached: [u32; 2]) {
        let color = wgpu::RenderPassColorAttachment {
            view: &texture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color::GREEN),
                store: wgpu::StoreOp::Store,
            },
        };
        let attachments = Attachments {
            colors: vec![Some(texture.format())],
            depth: None,
            samples: texture.sample_count(),
        };
        let mut encoder = completion.gpu.new_encoder();
        {
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                ..Default::default()
            });
            let [width, height] = reached;
            pass.set_scissor_rect(0, 0, width, height);
            completion.end_draw(&mut pass, attachments, [texture.width(), texture.height()]);
        }
        completion.gpu.queue.submit([encoder.finish()]);
    }

    fn record_dispatch(completion: &mut Completion) -> wgpu::CommandBuffer {
        let mut encoder = completion.gpu.new_encoder();
        completion.end_dispatch(&mut encoder.begin_compute_pass(&Default::default()));
        encoder.finish()
    }

    fn dispatch(completion: &mut Completion) {
        let commands = record_dispatch(completion);
        completion.gpu.queue.submit([commands]);
    }

    #[test]
    fn a_whole_frame_passes_at_any_size_and_with_antialiasing() {
        let mut completion = new_completion();
        for size in [[1, 1], [16, 16], [17, 33], [4001, 3]] {
            for samples in [1, 4] {
                let texture = for_test(&completion.gpu, size, samples);
                completion.begin_frame();
                draw(&mut completion, &texture, size);
                dispatch(&mut completion);
                assert!(completion.check().is_ok(), "{size:?}, {samples} samples");
            }
        }
    }

    #[test]
    fn marks_leave_the_picture_as_it_is() {
        let mut completion = new_completion();
        let texture = for_test(&completion.gpu, [40, 40], 1);
        draw(&mut completion, &texture, [40, 40]);
        let image = Downloader::new(&completion.gpu).whole(&texture).unwrap();
        assert_eq!(image.bytes, [0, 255, 0, 255].repeat(40 * 40));
    }

    #[test]
    fn one_unfinished_tile_loses_the_device() {
        let mut completion = new_completion();
        let texture = for_test(&completion.gpu, [64, 16], 1);
        draw(&mut completion, &texture, [48, 16]);
        let error = completion.check().unwrap_err();
        assert_eq!(
            error.message,
            "the GPU stopped before the frame was finished"
        );
        assert!(completion.gpu.is_lost());
    }

    #[test]
    fn a_dropped_pass_is_found_though_earlier_frames_and_later_passes_ran() {
        let mut completion = new_completion();
        dispatch(&mut completion);
        assert!(completion.check().is_ok());

        completion.begin_frame();
        let _never_submitted = record_dispatch(&mut completion);
        dispatch(&mut completion);
        assert!(completion.check().is_err());
    }
}
