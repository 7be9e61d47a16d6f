//! Which picture is shown, and the passes that wgslive adds to bring it to the screen.

use std::sync::Arc;

use wgpu_types::TextureFormat;

use super::{AttachedPass, Attachments, ShownValue, attach_copy};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Layout, Scalar};
use crate::scene::config::{ColorSpace, PassConfig};
use crate::scene::plan::steps::choose::EntryPoint;
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::steps::stages::{Marked, Show, StagedPass, build_stages};
use crate::scene::plan::steps::stand_ins;
use crate::scene::plan::{Extent, Loader, Output, Purpose, Target, TargetKind};
use crate::shader::Varying;

// A target has its pass's name, and is known by that from one plan to the next. So these
// must all differ.
const SCREEN_PASS: &str = "(screen)";
const SHOWN_VALUE_PASS: &str = "(@show)";
const SHOWN_VALUE_SCREEN_PASS: &str = "(@show) on the screen";

/// The format of the picture on the screen. `needs_blending` says that it is blended into
/// or antialiased, which few devices can do with 32-bit floats.
pub fn format(context: &Context, needs_blending: bool) -> TextureFormat {
    match (context.request.output, context.config.color_space()) {
        (Output::Floats, _) if needs_blending => TextureFormat::Rgba16Float,
        (Output::Floats, _) => TextureFormat::Rgba32Float,
        (Output::Bytes, ColorSpace::Srgb) => TextureFormat::Rgba8Unorm,
        (Output::Bytes, ColorSpace::Linear) => TextureFormat::Rgba8UnormSrgb,
    }
}

/// Adds the passes that bring a picture to the screen.
pub struct ScreenMaker<'a, 'files> {
    pub context: &'a Context<'a>,
    pub loader: &'a mut Loader<'files>,
    pub notes: &'a mut Notes,
    pub targets: &'a mut Vec<Target>,
}

impl ScreenMaker<'_, '_> {
    /// Returns the index of the target that has the last picture of the user's passes in
    /// the screen's size and `format`. If there is none, it adds a pass that makes one.
    pub fn show_last_picture(
        &mut self,
        passes: &mut Vec<AttachedPass>,
        format: TextureFormat,
    ) -> Result<usize> {
        let picture = last_picture(passes);
        match picture {
            Some(index) if self.fits_screen(index, format) => return Ok(index),
            Some(_) => {}
            None => self.notes.warn(no_picture(passes)),
        }
        self.add_screen_pass(SCREEN_PASS, picture, passes)
    }

    /// Returns the passes that draw a marked value, and the index of the target that they
    /// leave it in for the screen.
    pub fn show_marked_value(
        &mut self,
        marked: Marked,
        passes: &[AttachedPass],
    ) -> Result<(ShownValue, usize)> {
        let original_index = marked.pass;
        let original = &passes[original_index];
        let staged = self.pass_for_marked_value(marked, &original.staged);
        let format = format(self.context, staged.has_shapes());
        let attachments = attach_copy(&staged, &original.attachments, Some(format), self.targets)?;
        let picture = attachments.first_color();
        let mut added = vec![AttachedPass {
            staged,
            attachments,
            written_storage: vec![],
            copied: None,
        }];
        let screen = match picture {
            Some(index) if self.fits_screen(index, format) => index,
            _ => self.add_screen_pass(SHOWN_VALUE_SCREEN_PASS, picture, &mut added)?,
        };
        let shown_value = ShownValue {
            original: original_index,
            passes: added,
        };
        Ok((shown_value, screen))
    }

    /// A copy of a pass that writes the marked value as its one colour, unblended.
    fn pass_for_marked_value(&self, marked: Marked, original: &StagedPass) -> StagedPass {
        let mut stages = marked.stages;
        if let Some(fragment) = stages.last_mut() {
            fragment.entry.writes_depth = false;
            fragment.entry.outputs = vec![Varying {
                name: "the shown value".into(),
                span: None,
                location: 0,
                layout: Arc::new(Layout::vector(Scalar::F32, 4)),
                interpolation: String::new(),
            }];
        }
        let config = PassConfig {
            format: None,
            blend: None,
            onto: None,
            clear: Some(original.config.clear.unwrap_or(self.context.background())),
            ..original.config.clone()
        };
        StagedPass {
            name: SHOWN_VALUE_PASS.into(),
            purpose: Purpose::ShownValue,
            config,
            stages,
        }
    }

    fn fits_screen(&self, index: usize, format: TextureFormat) -> bool {
        let target = &self.targets[index];
        target.kind == TargetKind::Color
            && target.format == format
            && target.extent == Extent::Scaled(1.0)
    }

    /// Adds a pass that shows `picture`, or the background alone. Returns the index of its
    /// target.
    fn add_screen_pass(
        &mut self,
        name: &str,
        picture: Option<usize>,
        passes: &mut Vec<AttachedPass>,
    ) -> Result<usize> {
        let wgsl = match picture {
            Some(index) => stand_ins::show_target(&self.targets[index]),
            None => stand_ins::SHOW_NOTHING.into(),
        };
        let fragment = EntryPoint::stand_in(&wgsl, self.loader)?;
        let vertex = EntryPoint::stand_in_vertex(&fragment.entry, self.loader)?;
        let staged = StagedPass {
            name: name.into(),
            purpose: Purpose::Screen,
            config: PassConfig::default(),
            stages: build_stages(
                &[vertex, fragment],
                Show::OwnColor,
                self.context,
                self.loader,
                self.notes,
            )?,
        };
        let mut attachments = Attachments::default();
        let format = format(self.context, staged.has_shapes());
        attachments.extend_for(&staged, Some(format), self.targets)?;
        let screen = attachments
            .first_color()
            .expect("each of these stages has a colour");
        passes.push(AttachedPass {
            staged,
            attachments,
            written_storage: vec![],
            copied: picture,
        });
        Ok(screen)
    }
}

/// The last colour that is drawn, or else the last storage texture, or else the last depth.
fn last_picture(passes: &[AttachedPass]) -> Option<usize> {
    let backwards = || passes.iter().rev();
    if let Some(last) = backwards().find(|pass| pass.staged.draws_color()) {
        return last.attachments.first_color();
    }
    let storage = backwards().find_map(|pass| pass.written_storage.last().copied());
    storage.or_else(|| backwards().find_map(|pass| pass.attachments.depth))
}

fn no_picture(passes: &[AttachedPass]) -> Diagnostic {
    let last_stage = passes.last().and_then(|pass| pass.staged.stages.last());
    Diagnostic::warning(Code::NoPicture, "this shader runs, but it makes no picture")
        .at(last_stage.and_then(|stage| stage.entry.span.clone()), "")
        .help("write to a storage texture, or add a `@fragment` function that reads its buffers")
}
