//! Keeps the picture of the scene up to date, and that of the pinned version with it.

use super::overlay::UiState;
use super::pin::Pinned;
use crate::render::{Player, Step};
use crate::scene::plan::Frame;

/// What has been drawn. The textures themselves belong to the renderers.
#[derive(Default)]
pub struct Picture {
    last_frame: Option<Frame>,
    /// Drawing `last_frame` again would give the same picture.
    is_fresh: bool,
    pinned: Option<Pinned>,
}

impl Picture {
    pub fn last_frame(&self) -> Option<&Frame> {
        self.last_frame.as_ref()
    }

    /// Makes the picture be drawn again, even if the frame's inputs stay the same.
    pub fn mark_stale(&mut self) {
        self.is_fresh = false;
    }

    pub fn is_stale(&self) -> bool {
        !self.is_fresh
    }

    pub fn pinned(&self) -> Option<&Pinned> {
        self.pinned.as_ref()
    }

    /// Pins the player's scene, and says whether there was an exact scene to pin.
    pub fn try_to_pin(&mut self, player: &Player) -> bool {
        self.pinned = Pinned::of(player);
        self.mark_stale();
        self.pinned.is_some()
    }

    pub fn unpin(&mut self) {
        self.pinned = None;
    }

    /// Clears the feedback and the storage of both versions.
    pub fn reset(&mut self, player: &mut Player) {
        player.renderer.reset();
        if let Some(pinned) = &mut self.pinned {
            pinned.renderer.reset();
        }
    }

    /// Draws both versions with the same inputs, unless they would look as they do now.
    pub fn update(&mut self, player: &mut Player, ui: &mut UiState, frame: Frame, step: Step) {
        if step == Step::Repeat && self.shows(&frame) {
            return;
        }
        player.renderer.set_timed(ui.wants_times());
        player.draw(&frame, step);
        if let Some(pinned) = &mut self.pinned {
            pinned.renderer.set_timed(ui.wants_times());
            if let Err(error) = pinned.draw(&frame, step) {
                ui.tell(format!("the pinned version is dropped: {}", error.message));
                ui.comparison = None;
            }
        }
        self.last_frame = Some(frame);
        self.is_fresh = true;
    }

    fn shows(&self, frame: &Frame) -> bool {
        self.is_fresh && self.last_frame() == Some(frame)
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::scene::plan::Camera;

    fn frame(index: u64) -> Frame {
        let camera = Camera::framing(Vec3::ZERO, 1.0, Default::default());
        Frame::at(index, 0.0, 60.0, [8, 8], camera)
    }

    fn picture_of(frame: Frame) -> Picture {
        Picture {
            last_frame: Some(frame),
            is_fresh: true,
            pinned: None,
        }
    }

    #[test]
    fn only_a_frame_with_other_inputs_is_drawn_again() {
        let picture = picture_of(frame(0));
        assert!(picture.shows(&frame(0)));
        assert!(!picture.shows(&frame(1)));
    }

    #[test]
    fn a_stale_picture_is_drawn_again_with_the_same_inputs() {
        let mut picture = picture_of(frame(0));
        picture.mark_stale();
        assert!(!picture.shows(&frame(0)));
    }
}
