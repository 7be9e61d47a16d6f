//! Which picture is shown, and the passes that wgslive adds to show or to probe one.

use std::sync::Arc;

use wgpu_types::{TextureFormat, TextureSampleType};

use super::build::{Builder, Stages};
use super::choose::{Chosen, Outline};
use super::targets::{self};
use super::{Extent, Output, TargetKind, stand_ins};
use crate::config::{Named, Picture, Placed, TextureConfig};
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::Kind;

impl Builder<'_, '_> {
    /// A value marked `@show` is the picture, so its pass writes one colour, unblended, and is the one on the screen.
    pub(super) fn put_shown_value_on_screen(&mut self, stages: &[Stages]) {
        let Some(pass) = stages.iter().position(|stages| stages.iter().any(|(_, stage)| stage.shown.is_some())) else {
            return;
        };
        let outline = &mut self.outlines[pass];
        let Some(Chosen { entry, .. }) = outline.stages.last_mut() else { return };
        let layout = Arc::new(crate::layout::Layout::vector(crate::layout::Scalar::F32, 4));
        entry.outputs = vec![crate::shader::Varying {
            name: "the shown value".into(),
            span: None,
            location: 0,
            layout,
            interpolation: String::new(),
        }];
        entry.writes_depth = false;
        (outline.config.blend, outline.config.onto) = (None, None);
        self.shown_pass = Some(pass);
    }

    pub(super) fn screen_format(&self, is_plain: bool) -> TextureFormat {
        match (self.request.output, self.config.srgb) {
            (Output::Floats, _) if is_plain => TextureFormat::Rgba32Float,
            (Output::Floats, _) => TextureFormat::Rgba16Float,
            (Output::Bytes, Some(false)) => TextureFormat::Rgba8Unorm,
            (Output::Bytes, _) => TextureFormat::Rgba8UnormSrgb,
        }
    }

    /// Gives each pass its targets. If the last picture is not fit for the screen, one more pass copies it there.
    pub(super) fn attach_all(&mut self) -> Result<()> {
        let last = self.shown_pass.or(self.outlines.iter().rposition(Outline::draws_color));
        let roots =
            (0..self.outlines.len()).map(|pass| targets::root_of(&self.outlines, pass)).collect::<Result<Vec<_>>>()?;
        let on_screen = |pass: &usize| last.is_some_and(|last| roots[*pass] == roots[last]);
        let is_plain = !(0..roots.len())
            .filter(on_screen)
            .any(|pass| self.outlines[pass].has_shapes() || self.outlines[pass].config.blend.is_some());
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
            .or(self.attachments.iter().flat_map(|attached| &attached.depth).last())
            .copied();
        if let Some(index) = picture.filter(|index| {
            (self.targets[*index].format, self.targets[*index].extent, self.targets[*index].kind)
                == (format, Extent::Scaled(1.0), TargetKind::Color)
        }) {
            self.screen = index;
            return Ok(());
        }
        let outline = self.showing(picture)?;
        let format = self.screen_format(true);
        self.attachments.push(targets::attach(&outline, None, Some(format), &mut self.targets)?);
        self.screen = self.targets.len() - 1;
        self.outlines.push(outline);
        self.storage_of.push(vec![]);
        Ok(())
    }

    /// A pass that shows a target, or the background alone.
    pub(super) fn showing(&mut self, picture: Option<usize>) -> Result<Outline> {
        let mut config = crate::config::PassConfig::default();
        let text = match picture.map(|index| &self.targets[index]) {
            Some(target) => {
                let kind = match target.format.sample_type(None, None) {
                    Some(TextureSampleType::Sint) => Kind::Signed,
                    Some(TextureSampleType::Uint) => Kind::Unsigned,
                    _ => Kind::Float,
                };
                let span = self.outlines[0].stages[0].shader.linked.files[0].source.span(0..0);
                let placed = |text: &str| Placed { value: text.into(), span: span.clone() };
                let picture = Some(Picture::Pass(placed(target.name.trim_end_matches(".depth"))));
                config.textures.push(Named {
                    name: placed("picture"),
                    settings: TextureConfig { picture, ..TextureConfig::default() },
                });
                stand_ins::show_texture(kind, target.dimension, target.format.components())
            }
            None => {
                let last = self
                    .outlines
                    .last()
                    .and_then(|outline| outline.stages.last())
                    .and_then(|chosen| chosen.entry.span.clone());
                let warning =
                    Diagnostic::warning("no-picture", "this shader runs, but it makes no picture").at(last, "");
                self.warnings.push(
                    warning.help("write to a storage texture, or add a `@fragment` function that reads its buffers"),
                );
                "@fragment fn show() -> @location(0) vec4f { discard; }".into()
            }
        };
        let fragment = self.loader.stand_in(text)?;
        let vertex = self.loader.stand_in(stand_ins::vertex_stage(&fragment.entry)?)?;
        Ok(Outline { name: super::SCREEN_PASS.into(), config, stages: vec![vertex, fragment] })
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
            let wanted =
                sharing().find_map(|outline| outline.config.antialias).unwrap_or(sharing().any(Outline::has_shapes));
            let colors: Vec<_> = attached.colors.iter().flatten().copied().collect();
            let possible = matches!(colors[..], [only] if !targets::is_float32(self.targets[only].format))
                && attached.depth.is_none_or(|depth| !self.sampled_targets.contains(&depth));
            if wanted && possible {
                colors.into_iter().chain(attached.depth).for_each(|index| self.targets[index].samples = 4);
            }
        }
    }

    /// A copy of a pass that writes its colour as it is, into 32-bit floats.
    pub(super) fn add_probe(&mut self, pass: usize) -> Result<usize> {
        let mut outline = self.outlines[pass].clone();
        let first = self.attachments[pass].colors.iter().flatten().next().map(|index| self.targets[*index].extent);
        outline.name = super::PROBE_PASS.into();
        (outline.config.format, outline.config.blend, outline.config.onto) =
            (Some(TextureFormat::Rgba32Float), None, None);
        outline.config.clear = outline
            .config
            .clear
            .or(Some(self.background()).filter(|_| self.attachments[pass].colors.contains(&Some(self.screen))));
        let attached = targets::attach(&outline, None, None, &mut self.targets)?;
        for index in attached.colors.iter().flatten().chain(&attached.depth) {
            let target = &mut self.targets[*index];
            target.extent = first.unwrap_or(target.extent);
        }
        self.attachments.push(attached);
        self.outlines.push(outline);
        Ok(self.outlines.len() - 1)
    }
}
