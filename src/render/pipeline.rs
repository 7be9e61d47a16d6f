//! Compiles a program into a pipeline.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Gpu, mesh};
use crate::diagnostic::Result;
use crate::rewrite::StageCode;
use crate::scene::plan::{Program, Raster};

/// A compiled [`Program`].
#[derive(Debug)]
pub struct Pipeline {
    pub program: Arc<Program>,
    /// By the group's number. A group with no bindings has no layout.
    pub(super) group_layouts: Vec<Option<wgpu::BindGroupLayout>>,
    pub(super) handle: Handle,
}

#[derive(Debug)]
pub(super) enum Handle {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

impl Pipeline {
    /// This takes as long as the driver does, and cannot be cancelled.
    pub fn compile(gpu: &Gpu, program: &Arc<Program>) -> Result<Arc<Self>> {
        let device = &gpu.device;
        gpu.guarded(|| {
            let group_layouts = create_group_layouts(device, program);
            let borrowed: Vec<_> = group_layouts.iter().map(Option::as_ref).collect();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &borrowed,
                immediate_size: program.immediate_size,
            });
            let stages = program.stages.iter();
            let modules: Vec<_> = stages.map(|code| create_module(device, code)).collect();
            let handle = match &program.raster {
                Some(raster) => Handle::Render(render_pipeline(gpu, &layout, &modules, raster)),
                None => Handle::Compute(compute_pipeline(gpu, &layout, &modules[0])),
            };
            Ok(Arc::new(Self {
                program: program.clone(),
                group_layouts,
                handle,
            }))
        })
    }
}

/// The layout entries of one of a program's bind groups.
pub fn entries_of_group(
    program: &Program,
    number: u32,
) -> impl Iterator<Item = wgpu::BindGroupLayoutEntry> {
    let in_group = program
        .layout
        .iter()
        .filter(move |(group, _)| *group == number);
    in_group.map(|(_, entry)| *entry)
}

fn create_group_layouts(
    device: &wgpu::Device,
    program: &Program,
) -> Vec<Option<wgpu::BindGroupLayout>> {
    let group_count = program.layout.iter().map(|(group, _)| group + 1).max();
    let mut layouts = vec![];
    for number in 0..group_count.unwrap_or(0) {
        let entries: Vec<_> = entries_of_group(program, number).collect();
        if entries.is_empty() {
            layouts.push(None);
            continue;
        }
        let descriptor = wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        };
        layouts.push(Some(device.create_bind_group_layout(&descriptor)));
    }
    layouts
}

#[expect(
    unsafe_code,
    reason = "wgpu's own bound on every loop would double ours, and slow each compile and frame"
)]
fn create_module(device: &wgpu::Device, code: &StageCode) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Naga(Cow::Owned(code.module().clone())),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the only check left out is the bound on loops, so every loop in the module
    // must end. That relies on four things:
    //
    // - Only `rewrite::stage` can make a `StageCode`, and it does so after the loop
    //   guard.
    // - The guard gives each loop a budget, unless the loop's one counter has a constant
    //   start, step and bound, nothing else in the loop writes it, and it is seen to
    //   reach the bound (`rewrite/loops/trips.rs`).
    // - The guard overlooks no loop, call or write. It finds them through
    //   `rewrite/ir/visit`, whose matches name every variant of naga's, under a lint that
    //   forbids wildcards.
    // - What is done after the guard keeps this true. The loops that are added count to a
    //   constant. A preview that reads its floats from a buffer is only run with those of
    //   a version that has the same guarded code, and so the same plain loops.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// A pipeline for the module's only compute entry point.
pub fn compute_pipeline(
    gpu: &Gpu,
    layout: &wgpu::PipelineLayout,
    module: &wgpu::ShaderModule,
) -> wgpu::ComputePipeline {
    let descriptor = wgpu::ComputePipelineDescriptor {
        label: None,
        layout: Some(layout),
        module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    };
    gpu.device.create_compute_pipeline(&descriptor)
}

/// `modules` has the vertex stage, and then the fragment stage if there is one.
fn render_pipeline(
    gpu: &Gpu,
    layout: &wgpu::PipelineLayout,
    modules: &[wgpu::ShaderModule],
    raster: &Raster,
) -> wgpu::RenderPipeline {
    let buffers = mesh::vertex_layouts(raster);
    let mut targets = raster.colors.clone();
    if gpu.capabilities.quirks.compiles_opaque_stages_twice {
        for target in targets.iter_mut().flatten() {
            enable_blending(gpu, target);
        }
    }
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: vertex_state(&modules[0], &buffers),
        fragment: modules
            .get(1)
            .map(|module| fragment_state(module, &targets)),
        primitive: raster.primitive,
        depth_stencil: raster.depth.clone(),
        multisample: wgpu::MultisampleState {
            count: raster.samples,
            ..Default::default()
        },
        multiview_mask: None,
        cache: None,
    };
    gpu.device.create_render_pipeline(&descriptor)
}

/// Gives an opaque target a blend state that changes nothing, if its format allows one.
/// lavapipe then compiles the fragment stage once, and not twice.
fn enable_blending(gpu: &Gpu, target: &mut wgpu::ColorTargetState) {
    let features = target
        .format
        .guaranteed_format_features(gpu.device.features());
    if features
        .flags
        .contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
    {
        target.blend.get_or_insert(wgpu::BlendState::REPLACE);
    }
}

/// The state for the module's only vertex entry point.
pub fn vertex_state<'a>(
    module: &'a wgpu::ShaderModule,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
) -> wgpu::VertexState<'a> {
    wgpu::VertexState {
        module,
        entry_point: None,
        compilation_options: Default::default(),
        buffers,
    }
}

/// The state for the module's only fragment entry point.
pub fn fragment_state<'a>(
    module: &'a wgpu::ShaderModule,
    targets: &'a [Option<wgpu::ColorTargetState>],
) -> wgpu::FragmentState<'a> {
    wgpu::FragmentState {
        module,
        entry_point: None,
        compilation_options: Default::default(),
        targets,
    }
}

/// A pipeline for one of wgslive's own shaders that cover a colour target with a
/// triangle.
///
/// With no `fragment`, wgpu takes the module's only fragment entry point. With no
/// `layout`, it derives one from the module.
pub fn covering_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    fragment: Option<&str>,
    layout: Option<&wgpu::PipelineLayout>,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let targets = [Some(format.into())];
    let descriptor = wgpu::RenderPipelineDescriptor {
        label: None,
        layout,
        vertex: vertex_state(module, &[]),
        fragment: Some(wgpu::FragmentState {
            entry_point: fragment,
            ..fragment_state(module, &targets)
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    };
    gpu.device.create_render_pipeline(&descriptor)
}
