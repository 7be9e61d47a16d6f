//! Alpha over a clear background.
//!
//! Antialiasing averages samples, and blending mixes layers. Both are right only for colours that are multiplied by
//! their alpha. So where either happens, every pass that draws the picture writes such colours.

use wgpu_types::{self as wgt, TextureFormat};

use super::build::Builder;
use super::{Draw, Output, Raster, SCREEN_PASS};
use crate::scene::config::{Blend, ColorSpace};

/// Replaces what was there, with the colour times its alpha.
const PREMULTIPLY: wgt::BlendState = wgt::BlendState {
    color: wgt::BlendComponent {
        src_factor: wgt::BlendFactor::SrcAlpha,
        dst_factor: wgt::BlendFactor::Zero,
        operation: wgt::BlendOperation::Add,
    },
    alpha: wgt::BlendComponent::REPLACE,
};

/// What the numbers in the shown target mean.
#[derive(Clone, Copy, Debug, Default)]
pub struct ScreenColors {
    pub premultiplied: bool,
    pub space: ColorSpace,
}

impl Builder<'_, '_> {
    /// Call it once the targets have their samples, and before any pass is finished.
    pub(super) fn settle_screen_colors(&mut self) -> ScreenColors {
        self.keep_feedback_unmixed();
        let picture = self.premultiplied_picture();
        // Bytes keep too little of a faint colour. But blending and feedback rely on how bytes clamp.
        let needs_floats = picture
            .is_some_and(|index| !self.is_blended(index) && !self.targets[index].has_history);
        if needs_floats && self.request.output == Output::Bytes {
            let screen = self.target_on_screen();
            self.targets[screen].format = TextureFormat::Rgba16Float;
        }
        ScreenColors {
            premultiplied: picture.is_some(),
            space: self.config.color_space(),
        }
    }

    /// Makes a pass that draws the picture without blending write premultiplied colours.
    pub(super) fn premultiply(&self, raster: &mut Raster, draw: &mut Draw) {
        let Some(picture) = self.premultiplied_picture() else {
            return;
        };
        let Some(location) = draw.colors.iter().position(|color| *color == Some(picture)) else {
            return;
        };
        // Feedback must read back what the shader wrote.
        if self.targets[picture].has_history {
            return;
        }
        if let Some([red, green, blue, alpha]) = draw.clear {
            draw.clear = Some([red * alpha, green * alpha, blue * alpha, alpha]);
        }
        if let Some(state) = &mut raster.colors[location]
            && state.format.components() == 4
            && !state.write_mask.is_empty()
        {
            state.blend.get_or_insert(PREMULTIPLY);
        }
    }

    /// A picture that feeds back cannot be premultiplied, and without that its antialiased edges would be wrong.
    fn keep_feedback_unmixed(&mut self) {
        let Some(picture) = self.transparent_picture() else {
            return;
        };
        if !self.targets[picture].has_history || self.is_blended(picture) {
            return;
        }
        for attached in self
            .attachments
            .iter()
            .filter(|attached| attached.colors.contains(&Some(picture)))
        {
            for target in attached.colors.iter().flatten().chain(&attached.depth) {
                self.targets[*target].samples = 1;
            }
        }
    }

    /// The target that the user's last pass draws, if it is to be transparent.
    fn transparent_picture(&self) -> Option<usize> {
        if !self.request.transparent {
            return None;
        }
        let last = self
            .outlines
            .iter()
            .rposition(|outline| outline.draws_color() && outline.name != SCREEN_PASS);
        self.attachments[self.shown_value.map(|shown| shown.pass).or(last)?]
            .colors
            .iter()
            .flatten()
            .next()
            .copied()
    }

    /// That target, if it is antialiased or blended.
    fn premultiplied_picture(&self) -> Option<usize> {
        self.transparent_picture()
            .filter(|picture| self.targets[*picture].samples > 1 || self.is_blended(*picture))
    }

    fn is_blended(&self, target: usize) -> bool {
        self.outlines
            .iter()
            .zip(&self.attachments)
            .any(|(outline, attached)| {
                attached.colors.contains(&Some(target))
                    && outline
                        .config
                        .blend
                        .is_some_and(|blend| blend != Blend::Replace)
            })
    }
}
