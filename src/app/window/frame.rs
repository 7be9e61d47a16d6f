//! The inputs that the shaders get in each frame of the window.

use glam::{UVec2, Vec2};

use super::clock::Clock;
use super::input::InputState;
use crate::scene::plan::{Frame, Input, Plan};

/// The size of the window and that of the picture which is stretched over it, in pixels.
#[derive(Clone, Copy)]
pub struct Sizes {
    window: [u32; 2],
    picture: [u32; 2],
}

impl Sizes {
    /// The picture is `scale` times the window's size, as far as a texture can be.
    pub fn new(window: [u32; 2], scale: f32, longest_side: u32) -> Self {
        let scaled = |side: u32| (side as f32 * scale).round() as u32;
        let picture = window.map(|side| scaled(side).clamp(1, longest_side));
        Self { window, picture }
    }

    fn picture_from_window(self, point: Vec2) -> Vec2 {
        point * (UVec2::from(self.picture).as_vec2() / UVec2::from(self.window).as_vec2())
    }
}

/// The inputs for the next frame. The pointer and the keys are filled in only if a shader
/// reads them, so that otherwise they do not cause the picture to be drawn again.
pub fn next_frame(plan: &Plan, clock: &Clock, input: &InputState, sizes: Sizes) -> Frame {
    // The clock's own times replace those that this start and this rate would give.
    let without_input = Frame::at(clock.frame, 0.0, 1.0, sizes.picture, input.camera(plan));
    let mut frame = Frame {
        seconds: clock.seconds,
        delta_seconds: clock.delta_seconds,
        ..without_input
    };
    if plan.reads(Input::is_pointer) {
        if let Some(pointer) = input.pointer() {
            frame.pointer = sizes.picture_from_window(pointer);
        }
        frame.buttons = input.buttons();
    }
    if plan.reads(|input| matches!(input, Input::Key(_) | Input::Arrows)) {
        frame.keys = input.keys();
    }
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_picture_is_never_empty_nor_larger_than_a_texture() {
        assert_eq!(Sizes::new([1, 100], 0.1, 4096).picture, [1, 10]);
        assert_eq!(Sizes::new([3000, 100], 2.0, 4096).picture, [4096, 200]);
    }

    #[test]
    fn the_pointer_is_given_in_the_pictures_pixels() {
        let sizes = Sizes::new([400, 300], 0.5, 4096);
        let pointer = sizes.picture_from_window(Vec2::new(100.0, 300.0));
        assert_eq!(pointer, Vec2::new(50.0, 150.0));
    }
}
