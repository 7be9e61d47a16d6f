//! The colour and depth targets of a render pass.

use wgpu_types::TextureFormat;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::scene::config::MAX_COLOR_OUTPUTS;
use crate::scene::conventions::targets::{OFFSCREEN_FORMAT, SHADOW_MAP_SIDE};
use crate::scene::plan::steps::stages::StagedPass;
use crate::scene::plan::{DEPTH_FORMAT, Extent, Target, TargetKind};
use crate::shader::{StageKind, Varying};

/// The indices of the targets that a pass draws on. A compute pass has none.
#[derive(Clone, Default)]
pub struct Attachments {
    /// By `@location`.
    pub colors: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// The pass is the first to draw on them.
    pub clears: bool,
}

impl Attachments {
    pub fn first_color(&self) -> Option<usize> {
        self.colors.iter().flatten().next().copied()
    }

    pub fn has_color(&self, target: usize) -> bool {
        self.colors.contains(&Some(target))
    }

    /// The `@location` of the colour that goes to the target with this index.
    pub fn location_of(&self, target: usize) -> Option<usize> {
        self.colors.iter().position(|color| *color == Some(target))
    }

    /// The colour targets, and then the depth target.
    pub fn targets(&self) -> impl Iterator<Item = usize> {
        self.colors.iter().flatten().chain(&self.depth).copied()
    }

    /// Adds the targets that a pass needs and that no earlier pass has added.
    /// `screen_format` is given if its first colour is the picture for the screen.
    pub(super) fn extend_for(
        &mut self,
        pass: &StagedPass,
        screen_format: Option<TextureFormat>,
        targets: &mut Vec<Target>,
    ) -> Result<()> {
        if pass.stage(StageKind::Compute).is_some() {
            return Ok(());
        }
        self.clears = true;
        let channels: Vec<usize> = pass
            .color_outputs()
            .iter()
            .map(channels_of)
            .collect::<Result<_>>()?;
        let extent = match self.first_color() {
            Some(first) => targets[first].extent,
            None => own_extent(pass),
        };
        if self.colors.is_empty() {
            for (index, output) in pass.color_outputs().iter().enumerate() {
                let (name, format_for_screen) = match index {
                    0 => (pass.name.clone(), screen_format),
                    _ => (format!("{}.{}", pass.name, output.location), None),
                };
                let format = color_format(channels[index], pass.config.format, format_for_screen);
                let target = Target::new(name, TargetKind::Color, format, extent);
                self.set_color(output, target.add_to(targets))?;
            }
        }
        if pass.wants_depth() && self.depth.is_none() {
            let name = format!("{}.depth", pass.name);
            self.depth =
                Some(Target::new(name, TargetKind::Depth, DEPTH_FORMAT, extent).add_to(targets));
        }
        Ok(())
    }

    fn set_color(&mut self, output: &Varying, target: usize) -> Result<()> {
        if output.location >= MAX_COLOR_OUTPUTS {
            let message = "a device has eight colour outputs at most";
            return Err(Diagnostic::error(Code::Device, message)
                .at(output.span.clone(), "")
                .help("use a `@location` from 0 to 7"));
        }
        let location = output.location as usize;
        if self.colors.len() <= location {
            self.colors.resize(location + 1, None);
        }
        self.colors[location] = Some(target);
        Ok(())
    }
}

/// Gives the copy of a pass targets of its own, which are as large as the `original` ones.
pub fn attach_copy(
    copy: &StagedPass,
    original: &Attachments,
    screen_format: Option<TextureFormat>,
    targets: &mut Vec<Target>,
) -> Result<Attachments> {
    let mut attachments = Attachments::default();
    attachments.extend_for(copy, screen_format, targets)?;
    if let Some(first) = original.first_color() {
        for index in attachments.targets() {
            targets[index].extent = targets[first].extent;
        }
    }
    Ok(attachments)
}

/// The size of the targets of a pass that draws onto no other.
fn own_extent(pass: &StagedPass) -> Extent {
    if let Some([width, height]) = pass.config.size {
        return Extent::Fixed([width, height, 1]);
    }
    match pass.config.scale {
        Some(scale) => Extent::Scaled(scale),
        None if pass.stage(StageKind::Fragment).is_some() => Extent::Scaled(1.0),
        None => Extent::Fixed([SHADOW_MAP_SIDE, SHADOW_MAP_SIDE, 1]),
    }
}

/// The number of floats in a colour output. No texture format has three.
fn channels_of(output: &Varying) -> Result<usize> {
    if let Some((scalar, offsets)) = output.layout.lanes()
        && scalar.kind == Kind::Float
        && offsets.len() != 3
    {
        return Ok(offsets.len());
    }
    let message = format!(
        "the colour at `@location({})` is {}, which no picture can hold",
        output.location, output.layout.name
    );
    Err(Diagnostic::error(Code::StageInterface, message)
        .at(output.span.clone(), "")
        .help("return a `vec4f`"))
}

/// The format for a colour output. With one or two channels, it has the precision that the
/// config asks for. It cannot be the screen's format then, since no such format is in sRGB.
fn color_format(
    channels: usize,
    in_config: Option<TextureFormat>,
    for_screen: Option<TextureFormat>,
) -> TextureFormat {
    match (channels, in_config.unwrap_or(OFFSCREEN_FORMAT)) {
        (1, TextureFormat::Rgba32Float) => TextureFormat::R32Float,
        (2, TextureFormat::Rgba32Float) => TextureFormat::Rg32Float,
        (1, TextureFormat::Rgba16Float) => TextureFormat::R16Float,
        (2, TextureFormat::Rgba16Float) => TextureFormat::Rg16Float,
        (1, _) => TextureFormat::R8Unorm,
        (2, _) => TextureFormat::Rg8Unorm,
        _ => in_config.or(for_screen).unwrap_or(OFFSCREEN_FORMAT),
    }
}
