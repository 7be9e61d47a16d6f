//! Which picture is shown, and the passes that wgslive adds to show or to probe one.

use std::sync::Arc;

use wgpu_types::{TextureFormat, TextureSampleType};

use super::build::{Builder, Stages};
use super::choose::{Chosen, Outline};
use super::pass::Wired;
use super::targets;
use super::{Extent, Output, TargetKind, stand_ins};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Kind, Layout, Scalar};
use crate::scene::config::{ColorSpace, Named, Picture, Placed, TextureConfig};
use crate::shader::Varying;
use crate::source::Span;

/// The stages of a pass, with a value that is marked `// @show` in place of their colour.
pub(super) struct Marked {
    pub pass: usize,
    pub line: Span,
    stages: Stages,
}

/// The pass that draws a marked value, and the target that brings it to the screen.
#[derive(Clone, Copy)]
pub struct ShownValue {
    pub pass: usize,
    screen: usize,
}

impl Builder<'_, '_> {
    /// Gives every pass its own colour back, so that feedback and later passes never see a marked value.
    pub(super) fn take_marked_stages(&mut self, stages: &mut [Stages]) -> Result<Option<Marked>> {
        let mut first = None;
        for (pass, stages) in stages.iter_mut().enumerate() {
            if let Some(line) = stages.iter().find_map(|(_, stage)| stage.shown.clone()) {
                let stages = std::mem::replace(stages, self.stages(pass, false)?);
                first.get_or_insert(Marked { pass, line, stages });
            }
        }
        Ok(first)
    }

    /// Adds a copy of a pass that writes the marked value as its one colour, unblended, and puts that on the screen.
    /// Returns the new passes.
    pub(super) fn add_shown_value(&mut self, marked: Marked) -> Result<Vec<(usize, Wired)>> {
        let mut outline = self.outlines[marked.pass].clone();
        outline.name = super::SHOWN_PASS.into();
        (
            outline.config.format,
            outline.config.blend,
            outline.config.onto,
        ) = (None, None, None);
        if let Some(Chosen { entry, .. }) = outline.stages.last_mut() {
            let layout = Arc::new(Layout::vector(Scalar::F32, 4));
            let name = "the shown value".into();
            entry.outputs = vec![Varying {
                name,
                span: None,
                location: 0,
                layout,
                interpolation: String::new(),
            }];
            entry.writes_depth = false;
        }
        outline.config.clear.get_or_insert(self.background());
        let format = self.screen_format(!outline.has_shapes());
        let wired = self.wire(marked.pass, marked.stages)?;
        let pass = self.add_copy(marked.pass, outline, Some(format))?;
        let mut added = vec![(pass, wired)];

        let screen = self.bring_to_screen(self.attachments[pass].colors[0], format)?;
        if let Some(stretching) = self.outlines.get_mut(pass + 1) {
            // A store goes by its name, and the user's passes may have a screen of their own.
            stretching.name = format!("{} on the screen", super::SHOWN_PASS);
            self.targets[screen].name = stretching.name.clone();
            let stages = self.stages(pass + 1, false)?;
            added.push((pass + 1, self.wire(pass + 1, stages)?));
        }
        self.shown_value = Some(ShownValue { pass, screen });
        Ok(added)
    }

    pub(super) fn target_on_screen(&self) -> usize {
        self.shown_value.map_or(self.screen, |shown| shown.screen)
    }

    pub(super) fn screen_format(&self, is_plain: bool) -> TextureFormat {
        match (self.request.output, self.config.color_space()) {
            (Output::Floats, _) if is_plain => TextureFormat::Rgba32Float,
            (Output::Floats, _) => TextureFormat::Rgba16Float,
            (Output::Bytes, ColorSpace::Srgb) => TextureFormat::Rgba8Unorm,
            (Output::Bytes, ColorSpace::Linear) => TextureFormat::Rgba8UnormSrgb,
        }
    }

    /// Gives each pass its targets. If the last picture is not fit for the screen, one more pass copies it there.
    pub(super) fn attach_all(&mut self) -> Result<()> {
        let last = self.outlines.iter().rposition(Outline::draws_color);
        let roots = (0..self.outlines.len())
            .map(|pass| targets::root_of(&self.outlines, pass))
            .collect::<Result<Vec<_>>>()?;
        let on_screen = |pass: &usize| last.is_some_and(|last| roots[*pass] == roots[last]);
        let is_plain = !(0..roots.len()).filter(on_screen).any(|pass| {
            self.outlines[pass].has_shapes() || self.outlines[pass].config.blend.is_some()
        });
        let format = self.screen_format(is_plain);
        for (pass, root) in roots.iter().enumerate() {
            let attached = targets::attach(
                &self.outlines[pass],
                self.attachments.get_mut(*root),
                on_screen(&pass).then_some(format),
                &mut self.targets,
            )?;
            self.attachments.push(attached);
        }
        // A later pass may have brought a depth buffer, which the first must clear.
        for (pass, root) in roots.iter().enumerate() {
            self.attachments[pass].depth = self.attachments[*root].depth;
        }
        let drawn = last.and_then(|last| self.attachments[last].colors.iter().flatten().next());
        let picture = drawn
            .or(self.storage_of.iter().flatten().last())
            .or(self
                .attachments
                .iter()
                .flat_map(|attached| &attached.depth)
                .last())
            .copied();
        self.screen = self.bring_to_screen(picture, format)?;
        Ok(())
    }

    /// The target that shows `picture`: itself if it has the screen's size and `format`, else that of a new pass.
    fn bring_to_screen(&mut self, picture: Option<usize>, format: TextureFormat) -> Result<usize> {
        if let Some(index) = picture.filter(|index| {
            (
                self.targets[*index].format,
                self.targets[*index].extent,
                self.targets[*index].kind,
            ) == (format, Extent::Scaled(1.0), TargetKind::Color)
        }) {
            return Ok(index);
        }
        let outline = self.showing(picture)?;
        let format = self.screen_format(true);
        self.attachments.push(targets::attach(
            &outline,
            None,
            Some(format),
            &mut self.targets,
        )?);
        self.outlines.push(outline);
        self.storage_of.push(vec![]);
        Ok(self.targets.len() - 1)
    }

    /// A pass that shows a target, or the background alone.
    fn showing(&mut self, picture: Option<usize>) -> Result<Outline> {
        let mut config = crate::scene::config::PassConfig::default();
        let text = match picture.map(|index| &self.targets[index]) {
            Some(target) => {
                let kind = match target.format.sample_type(None, None) {
                    Some(TextureSampleType::Sint) => Kind::Signed,
                    Some(TextureSampleType::Uint) => Kind::Unsigned,
                    _ => Kind::Float,
                };
                let span = self.outlines[0].stages[0].shader.linked.files[0]
                    .source
                    .span(0..0);
                let placed = |text: &str| Placed {
                    value: text.into(),
                    span: span.clone(),
                };
                let picture = Some(Picture::Pass(placed(
                    target.name.trim_end_matches(".depth"),
                )));
                config.textures.push(Named {
                    name: placed("picture"),
                    settings: TextureConfig {
                        picture,
                        ..TextureConfig::default()
                    },
                });
                stand_ins::show_texture(kind, target.dimension, target.format.components())
            }
            None => {
                let last = self
                    .outlines
                    .last()
                    .and_then(|outline| outline.stages.last())
                    .and_then(|chosen| chosen.entry.span.clone());
                let warning = Diagnostic::warning(
                    Code::NoPicture,
                    "this shader runs, but it makes no picture",
                )
                .at(last, "");
                self.warnings.push(
                    warning.help("write to a storage texture, or add a `@fragment` function that reads its buffers"),
                );
                "@fragment fn show() -> @location(0) vec4f { discard; }".into()
            }
        };
        let fragment = self.loader.stand_in(text)?;
        let vertex = self
            .loader
            .stand_in(stand_ins::vertex_stage(&fragment.entry)?)?;
        Ok(Outline {
            name: super::SCREEN_PASS.into(),
            config,
            stages: vec![vertex, fragment],
        })
    }

    /// Four samples wherever shapes are drawn, unless the targets cannot have them.
    pub(super) fn antialias(&mut self) {
        for attached in self.attachments.iter().filter(|attached| attached.clears) {
            let sharing = || {
                self.outlines
                    .iter()
                    .zip(&self.attachments)
                    .filter(|(_, other)| other.colors == attached.colors)
                    .map(|(outline, _)| outline)
            };
            let wanted = sharing()
                .find_map(|outline| outline.config.antialias)
                .unwrap_or(sharing().any(Outline::has_shapes));
            let colors: Vec<_> = attached.colors.iter().flatten().copied().collect();
            let possible = matches!(colors[..], [only] if !targets::is_float32(self.targets[only].format))
                && attached
                    .depth
                    .is_none_or(|depth| !self.sampled_targets.contains(&depth));
            if wanted && possible {
                colors
                    .into_iter()
                    .chain(attached.depth)
                    .for_each(|index| self.targets[index].samples = 4);
            }
        }
    }

    /// A copy of a pass that writes its colour as it is, into 32-bit floats.
    pub(super) fn add_probe(&mut self, pass: usize) -> Result<usize> {
        let mut outline = self.outlines[pass].clone();
        outline.name = super::PROBE_PASS.into();
        (
            outline.config.format,
            outline.config.blend,
            outline.config.onto,
        ) = (Some(TextureFormat::Rgba32Float), None, None);
        outline.config.clear = outline.config.clear.or(Some(self.background())
            .filter(|_| self.attachments[pass].colors.contains(&Some(self.screen))));
        self.add_copy(pass, outline, None)
    }

    /// Adds `outline` as a pass with targets of its own, as large as those of `original`.
    fn add_copy(
        &mut self,
        original: usize,
        outline: Outline,
        format: Option<TextureFormat>,
    ) -> Result<usize> {
        let first = self.attachments[original]
            .colors
            .iter()
            .flatten()
            .next()
            .map(|index| self.targets[*index].extent);
        let attached = targets::attach(&outline, None, format, &mut self.targets)?;
        for index in attached.colors.iter().flatten().chain(&attached.depth) {
            let target = &mut self.targets[*index];
            target.extent = first.unwrap_or(target.extent);
        }
        self.attachments.push(attached);
        self.outlines.push(outline);
        self.storage_of.push(vec![]);
        Ok(self.outlines.len() - 1)
    }
}
