//! The fixed-function state of a render pass.

use wgpu_types::{self as wgt, BlendComponent, BlendFactor, BlendState, CompareFunction};

use super::vertex_buffers;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::{Blend, Cull};
use crate::scene::plan::steps::bind::BoundPass;
use crate::scene::plan::steps::stages::StagedPass;
use crate::scene::plan::{DEPTH_FORMAT, Raster, Target};
use crate::shader::Capabilities;

const ADD: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::One,
        operation: wgt::BlendOperation::Add,
    },
    alpha: BlendComponent::OVER,
};

/// The state for the pass's own topology, which `draw` changes for lines and points.
pub fn of_pass(
    pass: &BoundPass,
    targets: &[Target],
    capabilities: &Capabilities,
) -> Result<Raster> {
    let BoundPass {
        staged,
        attachments,
        ..
    } = pass;
    let own_targets = || attachments.targets().map(|index| &targets[index]);
    let blend = blend_state(staged.config.blend);
    let blends_float32 = blend.is_some() && own_targets().any(Target::is_float32);
    let features = capabilities.features;
    if blends_float32 && !features.contains(wgt::Features::FLOAT32_BLENDABLE) {
        let message = "this device cannot blend into `rgba32float`";
        return Err(Diagnostic::error(Code::Device, message)
            .at(staged.config.span.clone(), "")
            .help("use `rgba16float`"));
    }

    let mut colors = vec![];
    for (location, target) in (0..).zip(&attachments.colors) {
        // A pass that draws onto another may have fewer outputs than that one.
        let is_written = staged
            .color_outputs()
            .iter()
            .any(|output| output.location == location);
        let write_mask = if is_written {
            wgt::ColorWrites::ALL
        } else {
            wgt::ColorWrites::empty()
        };
        colors.push(target.map(|index| wgt::ColorTargetState {
            format: targets[index].format,
            blend,
            write_mask,
        }));
    }
    Ok(Raster {
        attributes: vertex_buffers::attributes(staged.vertex_inputs()),
        primitive: primitive_state(staged),
        depth: attachments.depth.map(|_| depth_state(staged, blend)),
        samples: own_targets()
            .map(|target| target.samples)
            .max()
            .unwrap_or(1),
        colors,
    })
}

fn blend_state(blend: Option<Blend>) -> Option<BlendState> {
    match blend? {
        Blend::Replace => None,
        Blend::Alpha => Some(BlendState::ALPHA_BLENDING),
        Blend::Premultiplied => Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        Blend::Add => Some(ADD),
    }
}

/// A pass that wants no depth may still share the depth target of another.
fn depth_state(pass: &StagedPass, blend: Option<BlendState>) -> wgt::DepthStencilState {
    let tests_depth = pass.wants_depth();
    // It is not `Less`, because a sky box lies on the far plane itself.
    let compare = if tests_depth {
        CompareFunction::LessEqual
    } else {
        CompareFunction::Always
    };
    wgt::DepthStencilState {
        format: DEPTH_FORMAT,
        // What is see-through must not hide what is drawn after it.
        depth_write_enabled: Some(tests_depth && blend.is_none()),
        depth_compare: Some(compare),
        stencil: wgt::StencilState::default(),
        bias: wgt::DepthBiasState::default(),
    }
}

fn primitive_state(pass: &StagedPass) -> wgt::PrimitiveState {
    let topology = pass.config.topology.unwrap_or_default();
    let is_indexed = !pass.vertex_inputs().is_empty();
    wgt::PrimitiveState {
        topology,
        strip_index_format: (topology.is_strip() && is_indexed).then_some(wgt::IndexFormat::Uint32),
        cull_mode: match pass.config.cull {
            Some(Cull::Front) => Some(wgt::Face::Front),
            Some(Cull::Back) => Some(wgt::Face::Back),
            Some(Cull::Nothing) | None => None,
        },
        ..wgt::PrimitiveState::default()
    }
}
