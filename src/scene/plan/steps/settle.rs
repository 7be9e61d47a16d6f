//! The fifth step: how many samples each target has, how alpha is kept, and the pass for
//! the probe. These depend on which targets are read, so they come after the bindings.
//!
//! Antialiasing averages samples, and blending mixes layers. Over a clear background, both
//! are right only for colours that are multiplied by their alpha. So where either happens,
//! every pass that draws the picture writes such colours.

use wgpu_types::TextureFormat;

use super::attach::attach_copy;
use super::bind::{BoundPass, BoundPasses};
use super::context::Context;
use crate::diagnostic::Result;
use crate::scene::config::Blend;
use crate::scene::plan::{Output, Purpose, ScreenColors};

const PROBE_PASS: &str = "(probe)";
/// Every device supports this number of samples.
const ANTIALIASING_SAMPLES: u32 = 4;

/// The result of this step.
pub struct SettledPasses {
    /// Its targets now have their samples and formats, and the probe is among its passes.
    pub bound: BoundPasses,
    /// The index of the target that holds premultiplied colours. A pass that draws on it
    /// without blending must multiply its colours by their alpha.
    pub premultiplied: Option<usize>,
    pub screen_colors: ScreenColors,
    /// The index of the probe's target.
    pub probe: Option<usize>,
}

pub fn settle(mut bound: BoundPasses, context: &Context) -> Result<SettledPasses> {
    antialias(&mut bound);
    let premultiplied = if context.request.transparent {
        settle_alpha(&mut bound, context)
    } else {
        None
    };
    let probe = match &context.request.probe {
        Some(name) => add_probe(&mut bound, name, context)?,
        None => None,
    };
    Ok(SettledPasses {
        // Feedback must read back just what the shader wrote, so it is left as it is.
        premultiplied: premultiplied.filter(|picture| !bound.targets[*picture].has_history),
        screen_colors: ScreenColors {
            premultiplied: premultiplied.is_some(),
            space: context.config.color_space(),
        },
        probe,
        bound,
    })
}

/// Antialiases wherever shapes are drawn, unless the config or the targets rule it out.
fn antialias(bound: &mut BoundPasses) {
    for first in bound.passes.iter().filter(|pass| pass.attachments.clears) {
        let attachments = &first.attachments;
        let colors: Vec<usize> = attachments.colors.iter().flatten().copied().collect();
        let [color] = colors[..] else { continue };
        let is_depth_read = attachments
            .depth
            .is_some_and(|depth| bound.sampled_targets.contains(&depth));
        if is_depth_read || bound.targets[color].is_float32() {
            continue;
        }
        let sharing = || drawing_on(color, &bound.passes).map(|pass| &pass.staged);
        let in_config = sharing().find_map(|pass| pass.config.antialias);
        if in_config.unwrap_or_else(|| sharing().any(|pass| pass.has_shapes())) {
            for index in attachments.targets() {
                bound.targets[index].samples = ANTIALIASING_SAMPLES;
            }
        }
    }
}

/// Fits the last picture to a clear background. Returns the index of its target if that is
/// antialiased or blended, and so holds premultiplied colours.
fn settle_alpha(bound: &mut BoundPasses, context: &Context) -> Option<usize> {
    let picture = last_drawn_picture(&bound.passes)?;
    let blends = |pass: &BoundPass| {
        pass.staged
            .config
            .blend
            .is_some_and(|blend| blend != Blend::Replace)
    };
    if drawing_on(picture, &bound.passes).any(blends) {
        // It keeps its format, because blending relies on how bytes clamp.
        return Some(picture);
    }
    if bound.targets[picture].has_history {
        // A picture that feeds back cannot be premultiplied, and without that its
        // antialiased edges would be wrong.
        for pass in drawing_on(picture, &bound.passes) {
            for index in pass.attachments.targets() {
                bound.targets[index].samples = 1;
            }
        }
        return None;
    }
    if bound.targets[picture].samples == 1 {
        return None;
    }
    if context.request.output == Output::Bytes {
        // Premultiplied bytes keep too little of a faint colour.
        bound.targets[bound.screens.shown].format = TextureFormat::Rgba16Float;
    }
    Some(picture)
}

/// The index of the target with the marked value, or else with the user's last colour.
fn last_drawn_picture(passes: &[BoundPass]) -> Option<usize> {
    let shown_value = passes
        .iter()
        .find(|pass| pass.staged.purpose == Purpose::ShownValue);
    let is_users_color =
        |pass: &&BoundPass| pass.staged.purpose == Purpose::User && pass.staged.draws_color();
    let last = shown_value.or_else(|| passes.iter().rfind(is_users_color))?;
    last.attachments.first_color()
}

fn drawing_on(target: usize, passes: &[BoundPass]) -> impl Iterator<Item = &BoundPass> {
    passes
        .iter()
        .filter(move |pass| pass.attachments.has_color(target))
}

/// Adds a copy of a pass that writes its colour as it is, into 32-bit floats. Returns the
/// index of the copy's target.
fn add_probe(bound: &mut BoundPasses, name: &str, context: &Context) -> Result<Option<usize>> {
    let Some(index) = pass_to_probe(&bound.passes, name) else {
        return Ok(None);
    };
    let original = &bound.passes[index];
    let mut copy = original.clone();
    copy.staged.name = PROBE_PASS.into();
    copy.staged.purpose = Purpose::Probe;
    let config = &mut copy.staged.config;
    config.format = Some(TextureFormat::Rgba32Float);
    config.blend = None;
    config.onto = None;
    if original.attachments.has_color(bound.screens.own) {
        config.clear.get_or_insert(context.background());
    }
    copy.attachments = attach_copy(
        &copy.staged,
        &original.attachments,
        None,
        &mut bound.targets,
    )?;
    let target = copy.attachments.first_color();
    bound.passes.insert(index + 1, copy);
    Ok(target)
}

/// The pass with this name, or else the one whose picture is shown.
fn pass_to_probe(passes: &[BoundPass], name: &str) -> Option<usize> {
    let staged = || passes.iter().map(|pass| &pass.staged);
    let named = staged().position(|pass| pass.name == name && pass.draws_color());
    named
        .or_else(|| staged().position(|pass| pass.purpose == Purpose::ShownValue))
        .or_else(|| staged().rposition(|pass| pass.draws_color()))
}
