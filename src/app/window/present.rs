//! Draws the picture into the window: as it is, compared with another, or with marks.

use wgpu::{BindingResource, BindingType, Texture};

use super::overlay::{Comparison, Marks, UiState};
use super::pin::Pinned;
use super::probe::exact_values;
use crate::render::{Gpu, Player, covering_pipeline};

/// The textures that one frame of the window is made from, and how to combine them.
pub struct Layers<'a> {
    picture: &'a Texture,
    /// The picture of the pinned version.
    pinned: Option<&'a Texture>,
    /// The unclamped values that the marks go by.
    exact: Option<&'a Texture>,
    view: View,
}

/// The uniform `view` of `present.wgsl`, whose constants give the numbers their meaning.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct View {
    marks: u32,
    comparison: u32,
    wipe: f32,
    linear_textures: u32,
}

const MARK_NOT_FINITE: u32 = 1;
const MARK_CLIPPED: u32 = 2;
const COMPARE_BY_WIPE: u32 = 1;
const COMPARE_BY_DIFFERENCE: u32 = 2;
const PICTURE_IS_LINEAR: u32 = 1;
const PINNED_IS_LINEAR: u32 = 2;

impl<'a> Layers<'a> {
    /// None while there is no picture.
    pub fn of(player: &'a Player, pinned: Option<&'a Pinned>, ui: &UiState) -> Option<Self> {
        let mut layers = Self::new(player.picture()?);
        if let Some(comparison) = ui.comparison
            && let Some(picture) = pinned.and_then(Pinned::picture)
        {
            layers.compare_with(picture, comparison, ui.wipe);
        }
        if let Some(exact) = exact_values(player) {
            layers.mark(exact, ui.marks);
        }
        Some(layers)
    }

    fn new(picture: &'a Texture) -> Self {
        let mut view = View::default();
        if picture.format().is_srgb() {
            view.linear_textures |= PICTURE_IS_LINEAR;
        }
        Self {
            picture,
            pinned: None,
            exact: None,
            view,
        }
    }

    fn compare_with(&mut self, pinned: &'a Texture, comparison: Comparison, wipe: f32) {
        self.pinned = Some(pinned);
        self.view.wipe = wipe;
        self.view.comparison = match comparison {
            Comparison::Wipe => COMPARE_BY_WIPE,
            Comparison::Difference => COMPARE_BY_DIFFERENCE,
        };
        if pinned.format().is_srgb() {
            self.view.linear_textures |= PINNED_IS_LINEAR;
        }
    }

    fn mark(&mut self, exact: &'a Texture, marks: Marks) {
        self.view.marks = match marks {
            Marks::None => return,
            Marks::NotFinite => MARK_NOT_FINITE,
            Marks::Clipped => MARK_CLIPPED,
        };
        self.exact = Some(exact);
    }

    /// The cheapest way to draw these layers into a window of this size.
    fn method(&self, gpu: &Gpu, size: [u32; 2]) -> Method {
        let is_picture_alone = self.pinned.is_none() && self.exact.is_none();
        let fits_window = [self.picture.width(), self.picture.height()] == size;
        let downlevel = gpu.capabilities.downlevel;
        let can_view_bytes = downlevel.contains(wgpu::DownlevelFlags::VIEW_FORMATS);
        if is_picture_alone && fits_window && can_view_bytes {
            Method::Copy
        } else {
            Method::Inspect
        }
    }
}

/// The fragment entry points of `present.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    /// Copies the picture's bytes, texel for pixel.
    Copy,
    /// Stretches, compares and marks.
    Inspect,
}

/// The GPU objects for `present.wgsl`.
pub struct Presenter {
    /// The format of the window's surface.
    format: wgpu::TextureFormat,
    module: wgpu::ShaderModule,
    layout: wgpu::BindGroupLayout,
    view_buffer: wgpu::Buffer,
    sampler: wgpu::Sampler,
    /// Each pipeline is compiled when it is first needed.
    copy: Option<wgpu::RenderPipeline>,
    inspect: Option<wgpu::RenderPipeline>,
}

impl Presenter {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let device = &gpu.device;
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        Self {
            format,
            module: device.create_shader_module(wgpu::include_wgsl!("present.wgsl")),
            layout: bind_group_layout(device),
            view_buffer: gpu.empty_buffer(size_of::<View>() as u64, usage),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            copy: None,
            inspect: None,
        }
    }

    /// Covers a target of this size with the layers.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        layers: &Layers,
        size: [u32; 2],
    ) {
        let method = layers.method(gpu, size);
        if method == Method::Inspect {
            let bytes = bytemuck::bytes_of(&layers.view);
            gpu.queue.write_buffer(&self.view_buffer, 0, bytes);
        }
        pass.set_bind_group(0, &self.bind_group(gpu, layers, method), &[]);
        pass.set_pipeline(self.pipeline(gpu, method));
        pass.draw(0..3, 0..1);
    }

    fn bind_group(&self, gpu: &Gpu, layers: &Layers, method: Method) -> wgpu::BindGroup {
        let descriptor = wgpu::TextureViewDescriptor {
            format: match method {
                Method::Copy => Some(layers.picture.format().remove_srgb_suffix()),
                Method::Inspect => None,
            },
            ..Default::default()
        };
        // The picture stands in for a layer that is not in use.
        let view_of = |layer: Option<&Texture>| {
            let texture = layer.unwrap_or(layers.picture);
            texture.create_view(&descriptor)
        };
        let picture = view_of(Some(layers.picture));
        let pinned = view_of(layers.pinned);
        let exact = view_of(layers.exact);
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &[
                entry(0, self.view_buffer.as_entire_binding()),
                entry(1, BindingResource::Sampler(&self.sampler)),
                entry(2, BindingResource::TextureView(&picture)),
                entry(3, BindingResource::TextureView(&pinned)),
                entry(4, BindingResource::TextureView(&exact)),
            ],
        })
    }

    fn pipeline(&mut self, gpu: &Gpu, method: Method) -> &wgpu::RenderPipeline {
        let (pipeline, fragment) = match method {
            Method::Copy => (&mut self.copy, "copy"),
            Method::Inspect => (&mut self.inspect, "inspect"),
        };
        pipeline.get_or_insert_with(|| {
            let descriptor = wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.layout)],
                ..Default::default()
            };
            let layout = gpu.device.create_pipeline_layout(&descriptor);
            covering_pipeline(
                gpu,
                &self.module,
                Some(fragment),
                Some(&layout),
                self.format,
            )
        })
    }
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let uniform = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    let texture = |sample_type| BindingType::Texture {
        sample_type,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let filterable = texture(wgpu::TextureSampleType::Float { filterable: true });
    let unfilterable = texture(wgpu::TextureSampleType::Float { filterable: false });
    let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[
            entry(0, uniform),
            entry(1, sampler),
            entry(2, filterable),
            entry(3, filterable),
            entry(4, unfilterable),
        ],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const WGSL: &str = include_str!("present.wgsl");

    #[test]
    fn the_view_has_the_shaders_layout() {
        crate::assert_layout!(
            repr_c View { marks, comparison, wipe, linear_textures };
            WGSL, "View"
        );
    }

    #[test]
    fn the_constants_are_the_shaders() {
        for (name, value) in [
            ("MARK_NOT_FINITE", MARK_NOT_FINITE),
            ("MARK_CLIPPED", MARK_CLIPPED),
            ("COMPARE_BY_WIPE", COMPARE_BY_WIPE),
            ("COMPARE_BY_DIFFERENCE", COMPARE_BY_DIFFERENCE),
            ("PICTURE_IS_LINEAR", PICTURE_IS_LINEAR),
            ("PINNED_IS_LINEAR", PINNED_IS_LINEAR),
        ] {
            let declaration = format!("const {name} = {value}u;");
            assert!(WGSL.contains(&declaration), "{declaration}");
        }
    }
}
