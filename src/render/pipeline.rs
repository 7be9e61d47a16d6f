//! Compiles a program into a pipeline.

use std::borrow::Cow;
use std::sync::Arc;

use super::Gpu;
use crate::diagnostic::Result;
use crate::rewrite::StageCode;
use crate::scene::assets::Vertex;
use crate::scene::plan::{Instance, Program, Raster};

#[derive(Debug)]
pub struct Pipeline {
    pub program: Arc<Program>,
    pub(super) groups: Vec<Option<wgpu::BindGroupLayout>>,
    pub(super) handle: Handle,
}

#[derive(Debug)]
pub(super) enum Handle {
    Render(wgpu::RenderPipeline),
    Compute(wgpu::ComputePipeline),
}

impl Pipeline {
    /// It takes as long as the driver does, and cannot be cancelled.
    pub fn compile(gpu: &Gpu, program: &Arc<Program>) -> Result<Arc<Self>> {
        let device = &gpu.device;
        gpu.guarded(|| {
            let group = |number: u32| {
                let entries: Vec<_> = program
                    .layout
                    .iter()
                    .filter(|(group, _)| *group == number)
                    .map(|(_, entry)| *entry)
                    .collect();
                (!entries.is_empty()).then(|| {
                    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                        label: None,
                        entries: &entries,
                    })
                })
            };
            let groups: Vec<_> = (0..program
                .layout
                .iter()
                .map(|(group, _)| group + 1)
                .max()
                .unwrap_or(0))
                .map(group)
                .collect();
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &groups.iter().map(Option::as_ref).collect::<Vec<_>>(),
                immediate_size: program.immediate_size,
            });
            let modules: Vec<_> = program
                .stages
                .iter()
                .map(|code| module(device, code))
                .collect();
            let handle = match &program.raster {
                Some(raster) => Handle::Render(render_pipeline(gpu, &layout, &modules, raster)),
                None => Handle::Compute(device.create_compute_pipeline(
                    &wgpu::ComputePipelineDescriptor {
                        label: None,
                        layout: Some(&layout),
                        module: &modules[0],
                        entry_point: None,
                        compilation_options: Default::default(),
                        cache: None,
                    },
                )),
            };
            Ok(Arc::new(Self {
                program: program.clone(),
                groups,
                handle,
            }))
        })
    }
}

#[expect(
    unsafe_code,
    reason = "wgpu's own bound on every loop would double ours, and slow each compile and frame"
)]
fn module(device: &wgpu::Device, code: &StageCode) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Naga(Cow::Owned(code.module().clone())),
    };
    let checks = wgpu::ShaderRuntimeChecks {
        force_loop_bounding: false,
        ..wgpu::ShaderRuntimeChecks::checked()
    };
    // SAFETY: the one check left out is that loops end, and each loop in a `StageCode` plainly ends or has a budget.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// lavapipe compiles a fragment stage twice if it is sure to cover its pixels, and once if it may blend.
fn compiled_once(gpu: &Gpu, mut target: wgpu::ColorTargetState) -> wgpu::ColorTargetState {
    let abilities = target
        .format
        .guaranteed_format_features(gpu.device.features())
        .flags;
    if gpu.capabilities.quirks.compiles_opaque_stages_twice
        && abilities.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
    {
        target.blend.get_or_insert(wgpu::BlendState::REPLACE);
    }
    target
}

fn render_pipeline(
    gpu: &Gpu,
    layout: &wgpu::PipelineLayout,
    modules: &[wgpu::ShaderModule],
    raster: &Raster,
) -> wgpu::RenderPipeline {
    let steps = [
        (size_of::<Vertex>(), wgpu::VertexStepMode::Vertex),
        (size_of::<Instance>(), wgpu::VertexStepMode::Instance),
        (0, wgpu::VertexStepMode::Vertex),
    ];
    let used = raster
        .attributes
        .iter()
        .zip(steps)
        .filter(|(attributes, _)| !attributes.is_empty());
    let buffers: Vec<_> = used
        .map(|(attributes, (stride, step_mode))| {
            Some(wgpu::VertexBufferLayout {
                array_stride: stride as u64,
                step_mode,
                attributes,
            })
        })
        .collect();
    let colors: Vec<_> = raster
        .colors
        .iter()
        .map(|color| Some(compiled_once(gpu, color.clone()?)))
        .collect();
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module: &modules[0],
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &buffers,
            },
            fragment: modules.get(1).map(|module| wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &colors,
            }),
            primitive: raster.primitive,
            depth_stencil: raster.depth.clone(),
            multisample: wgpu::MultisampleState {
                count: raster.samples,
                ..Default::default()
            },
            multiview_mask: None,
            cache: None,
        })
}

/// For wgslive's own shaders that cover one colour target with a triangle. Where there is no `layout` or `fragment`,
/// wgpu takes the module's own.
pub fn covering_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    fragment: Option<&str>,
    layout: Option<&wgpu::PipelineLayout>,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: fragment,
                compilation_options: Default::default(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
}
