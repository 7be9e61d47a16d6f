//! Draws the picture into the window: as it is, or compared with a pinned one, or with marks.

use super::overlay::{Comparison, Marks};
use crate::render::{Gpu, covering_pipeline};

pub struct Layers<'a> {
    pub picture: &'a wgpu::Texture,
    pub pinned: Option<(&'a wgpu::Texture, Comparison, f32)>,
    /// The unclamped values that the marks are for.
    pub exact: Option<(&'a wgpu::Texture, Marks)>,
}

pub struct Presenter {
    format: wgpu::TextureFormat,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    view: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// `copy` and `inspect`, each compiled when first needed.
    pipelines: [Option<wgpu::RenderPipeline>; 2],
}

impl Presenter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let texture = |filterable| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let types = [
            uniform,
            wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            texture(true),
            texture(true),
            texture(false),
        ];
        let entries: Vec<_> = (0..)
            .zip(types)
            .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::FRAGMENT,
                ty,
                count: None,
            })
            .collect();
        let (device, filter) = (&gpu.device, wgpu::FilterMode::Linear);
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            format,
            module: device.create_shader_module(wgpu::include_wgsl!("present.wgsl")),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            }),
            view: gpu.empty_buffer(16, usage),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: filter,
                min_filter: filter,
                ..Default::default()
            }),
            pipelines: [None, None],
        }
    }

    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        layers: &Layers,
        size: [u32; 2],
    ) {
        let Layers {
            picture,
            pinned,
            exact,
        } = *layers;
        let can_view_bytes = gpu
            .capabilities
            .downlevel
            .contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        let is_plain = pinned.is_none()
            && exact.is_none()
            && [picture.width(), picture.height()] == size
            && can_view_bytes;
        if !is_plain {
            let is_linear = u32::from(picture.format().is_srgb())
                | u32::from(pinned.is_some_and(|pinned| pinned.0.format().is_srgb())) << 1;
            let (comparison, wipe) = pinned.map_or((0, 0.0), |(_, comparison, wipe)| {
                (comparison as u32 + 1, wipe)
            });
            let words = [
                exact.map_or(0, |(_, marks)| marks as u32),
                comparison,
                wipe.to_bits(),
                is_linear,
            ];
            gpu.queue
                .write_buffer(&self.view, 0, bytemuck::cast_slice(&words));
        }
        let textures = [
            picture,
            pinned.map_or(picture, |pinned| pinned.0),
            exact.map_or(picture, |exact| exact.0),
        ];
        let format = is_plain.then(|| picture.format().remove_srgb_suffix());
        let views = textures.map(|texture| {
            texture.create_view(&wgpu::TextureViewDescriptor {
                format,
                ..Default::default()
            })
        });
        let resources = [
            self.view.as_entire_binding(),
            wgpu::BindingResource::Sampler(&self.sampler),
        ]
        .into_iter()
        .chain(views.iter().map(wgpu::BindingResource::TextureView));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        pass.set_bind_group(
            0,
            &gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &entries,
            }),
            &[],
        );
        let pipeline = self.pipelines[usize::from(!is_plain)].get_or_insert_with(|| {
            let layout = gpu
                .device
                .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    bind_group_layouts: &[Some(&self.layout)],
                    ..Default::default()
                });
            let fragment = if is_plain { "copy" } else { "inspect" };
            covering_pipeline(
                gpu,
                &self.module,
                Some(fragment),
                Some(&layout),
                self.format,
            )
        });
        pass.set_pipeline(pipeline);
        pass.draw(0..3, 0..1);
    }
}
