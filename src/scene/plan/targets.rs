//! What each pass draws on, and with which fixed-function state.

use wgpu_types::{self as wgt, TextureFormat};

use super::choose::{Outline, color_lanes};
use super::{DEPTH_FORMAT, Extent, Target, TargetKind};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::{Blend, Cull};
use crate::shader::{Capabilities, StageKind};

const SHADOW_MAP_SIDE: u32 = 1024;

/// The targets of one pass.
#[derive(Clone, Default)]
pub struct Attachments {
    pub colors: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// It is the first to draw on them.
    pub clears: bool,
}

impl Outline {
    /// Whether it has edges and depth, unlike a triangle that covers the picture.
    pub fn has_shapes(&self) -> bool {
        let Some(vertex) = self.stage(StageKind::Vertex) else {
            return false;
        };
        let placed_by_data = !vertex.is_stand_in
            && (self.config.vertices.is_some() || self.config.instances.is_some());
        !vertex.entry.inputs.is_empty() || placed_by_data
    }

    pub fn draws_color(&self) -> bool {
        self.stage(StageKind::Fragment)
            .is_some_and(|fragment| !fragment.entry.outputs.is_empty())
    }

    pub fn wants_depth(&self) -> bool {
        let fragment = self.stage(StageKind::Fragment);
        self.config.depth.unwrap_or(self.has_shapes())
            || fragment.is_none_or(|fragment| {
                fragment.entry.writes_depth || fragment.entry.outputs.is_empty()
            })
    }
}

pub fn add(
    targets: &mut Vec<Target>,
    name: String,
    format: TextureFormat,
    extent: Extent,
    kind: TargetKind,
) -> usize {
    targets.push(Target {
        name,
        format,
        dimension: wgt::TextureViewDimension::D2,
        extent,
        kind,
        samples: 1,
        has_history: false,
        has_mipmaps: false,
    });
    targets.len() - 1
}

/// The format of the same precision for an output of one or two lanes. None of those is in sRGB.
fn with_channels(format: TextureFormat, lanes: usize) -> TextureFormat {
    match (format, lanes) {
        (TextureFormat::Rgba32Float, 1) => TextureFormat::R32Float,
        (TextureFormat::Rgba32Float, _) => TextureFormat::Rg32Float,
        (TextureFormat::Rgba16Float, 1) => TextureFormat::R16Float,
        (TextureFormat::Rgba16Float, _) => TextureFormat::Rg16Float,
        (_, 1) => TextureFormat::R8Unorm,
        (_, _) => TextureFormat::Rg8Unorm,
    }
}

/// Few devices can blend into these, or antialias them.
pub fn is_float32(format: TextureFormat) -> bool {
    matches!(
        format,
        TextureFormat::R32Float | TextureFormat::Rg32Float | TextureFormat::Rgba32Float
    )
}

/// The first pass of those that draw on the same targets as `index`.
pub fn root_of(outlines: &[Outline], index: usize) -> Result<usize> {
    let Some(onto) = &outlines[index].config.onto else {
        return Ok(index);
    };
    let earlier = outlines[..index]
        .iter()
        .enumerate()
        .filter(|(_, outline)| outline.stage(StageKind::Fragment).is_some());
    match earlier
        .clone()
        .find(|(_, outline)| outline.name == onto.value)
    {
        Some((found, _)) => root_of(outlines, found),
        None => Err(Diagnostic::error(
            Code::ConfigValue,
            format!("no earlier pass named `{}` draws a picture", onto.value),
        )
        .at(onto.span.clone(), "")
        .suggest(
            &onto.value,
            earlier.map(|(_, outline)| outline.name.as_str()),
        )),
    }
}

/// `screen` is the format of the picture, if this pass is the first of those that draw it.
pub fn attach(
    outline: &Outline,
    onto: Option<&mut Attachments>,
    screen: Option<TextureFormat>,
    targets: &mut Vec<Target>,
) -> Result<Attachments> {
    if outline.stage(StageKind::Compute).is_some() {
        return Ok(Attachments::default());
    }
    let outputs = outline
        .stage(StageKind::Fragment)
        .map_or(&[][..], |fragment| &fragment.entry.outputs);
    let lanes = outputs
        .iter()
        .map(color_lanes)
        .collect::<Result<Vec<_>>>()?;
    let config = &outline.config;
    let mut own = Attachments {
        clears: true,
        ..Attachments::default()
    };
    let base = onto.unwrap_or(&mut own);
    let extent = match (
        base.colors.iter().flatten().next(),
        config.size,
        config.scale,
    ) {
        (Some(first), ..) => targets[*first].extent,
        (None, Some([width, height]), _) => Extent::Fixed([width, height, 1]),
        (None, None, None) if outline.stage(StageKind::Fragment).is_none() => {
            Extent::Fixed([SHADOW_MAP_SIDE, SHADOW_MAP_SIDE, 1])
        }
        (None, None, scale) => Extent::Scaled(scale.unwrap_or(1.0)),
    };
    if base.colors.is_empty() {
        for (output, lanes) in outputs.iter().zip(lanes) {
            let (location, is_first) = (
                output.location as usize,
                output.location == outputs[0].location,
            );
            let format = match lanes {
                1 | 2 => with_channels(config.format.unwrap_or(TextureFormat::Rgba16Float), lanes),
                _ => config
                    .format
                    .or(screen.filter(|_| is_first))
                    .unwrap_or(TextureFormat::Rgba16Float),
            };
            let name = if is_first {
                outline.name.clone()
            } else {
                format!("{}.{location}", outline.name)
            };
            if location >= 8 {
                return Err(Diagnostic::error(
                    Code::Device,
                    "a device has eight colour outputs at most",
                )
                .at(output.span.clone(), "")
                .help("use a `@location` from 0 to 7"));
            }
            base.colors
                .resize(base.colors.len().max(location + 1), None);
            base.colors[location] = Some(add(targets, name, format, extent, TargetKind::Color));
        }
    }
    if outline.wants_depth() && base.depth.is_none() {
        base.depth = Some(add(
            targets,
            format!("{}.depth", outline.name),
            DEPTH_FORMAT,
            extent,
            TargetKind::Depth,
        ));
    }
    Ok(Attachments {
        clears: config.onto.is_none(),
        ..base.clone()
    })
}

pub fn raster(
    outline: &Outline,
    attachments: &Attachments,
    targets: &[Target],
    capabilities: &Capabilities,
) -> Result<super::Raster> {
    let config = &outline.config;
    let add = wgt::BlendComponent {
        src_factor: wgt::BlendFactor::One,
        dst_factor: wgt::BlendFactor::One,
        operation: wgt::BlendOperation::Add,
    };
    let blend = match config.blend.unwrap_or(Blend::Replace) {
        Blend::Replace => None,
        Blend::Alpha => Some(wgt::BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => Some(wgt::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => Some(wgt::BlendState {
            color: add,
            alpha: wgt::BlendComponent::OVER,
        }),
    };
    let all = || {
        attachments
            .colors
            .iter()
            .flatten()
            .chain(&attachments.depth)
            .map(|index| &targets[*index])
    };
    if blend.is_some()
        && all().any(|target| is_float32(target.format))
        && !capabilities
            .features
            .contains(wgt::Features::FLOAT32_BLENDABLE)
    {
        return Err(
            Diagnostic::error(Code::Device, "this device cannot blend into `rgba32float`")
                .at(config.span.clone(), "")
                .help("use `rgba16float`"),
        );
    }
    let outputs = outline
        .stage(StageKind::Fragment)
        .map_or(&[][..], |fragment| &fragment.entry.outputs);
    let color = |(location, target): (u32, &Option<usize>)| {
        let write_mask = if outputs.iter().any(|output| output.location == location) {
            wgt::ColorWrites::ALL
        } else {
            wgt::ColorWrites::empty()
        };
        target.map(|index| wgt::ColorTargetState {
            format: targets[index].format,
            blend,
            write_mask,
        })
    };
    let tests_depth = outline.wants_depth();
    let depth = attachments.depth.map(|_| wgt::DepthStencilState {
        format: DEPTH_FORMAT,
        // What is see-through must not hide what is drawn after it.
        depth_write_enabled: Some(tests_depth && blend.is_none()),
        // A sky box lies on the far plane itself.
        depth_compare: Some(if tests_depth {
            wgt::CompareFunction::LessEqual
        } else {
            wgt::CompareFunction::Always
        }),
        stencil: Default::default(),
        bias: Default::default(),
    });
    let topology = config.topology.unwrap_or_default();
    let is_indexed = outline
        .stage(StageKind::Vertex)
        .is_some_and(|vertex| !vertex.entry.inputs.is_empty());
    let primitive = wgt::PrimitiveState {
        topology,
        strip_index_format: (topology.is_strip() && is_indexed).then_some(wgt::IndexFormat::Uint32),
        cull_mode: match config.cull {
            Some(Cull::Front) => Some(wgt::Face::Front),
            Some(Cull::Back) => Some(wgt::Face::Back),
            Some(Cull::Nothing) | None => None,
        },
        ..Default::default()
    };
    let samples = all().map(|target| target.samples).max().unwrap_or(1);
    Ok(super::Raster {
        attributes: Default::default(),
        primitive,
        depth,
        samples,
        colors: (0..).zip(&attachments.colors).map(color).collect(),
    })
}
