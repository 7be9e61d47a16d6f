//! The pointer and the keys, which move the camera and which shaders can read.

use std::time::Instant;

use glam::{Vec2, Vec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::ModifiersState;

use super::keyboard::{key_bit, key_mask, key_name, latin_key};
use super::overlay::{Action, KeyPress};
use crate::scene::plan::{Camera, Input, Plan};

const ORBIT_RADIANS_PER_POINT: f32 = 0.008;
const LOOK_RADIANS_PER_POINT: f32 = ORBIT_RADIANS_PER_POINT / 2.0;

/// Each line that the wheel scrolls multiplies the camera's distance by this.
const ZOOM_PER_LINE: f32 = 0.9;
/// A touchpad scrolls by pixels and not by lines.
const POINTS_PER_LINE: f32 = 40.0;

/// The speed of flight, in radii of the scene.
const RADII_PER_SECOND: f32 = 1.2;
/// A frame that takes longer than this moves the camera no further.
const LONGEST_FLIGHT_SECONDS: f32 = 0.25;

/// Whom an event is meant for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recipient {
    /// The camera and the shaders.
    Scene,
    /// A widget or a shortcut.
    Overlay,
}

/// What the user holds down, and where the user has moved the camera.
#[derive(Default)]
pub struct InputState {
    /// In the window's pixels. None until the pointer has been over the window.
    pointer: Option<Vec2>,
    left_button: bool,
    right_button: bool,
    /// One bit for each key that is held.
    keys: u64,
    modifiers: ModifiersState,
    /// None while the camera is where the plan puts it.
    moved_camera: Option<Camera>,
    /// When the camera last flew, while it is flying.
    last_flight: Option<Instant>,
    /// This is set while Shift is held.
    before_shift: Option<BeforeShift>,
}

/// The state to go back to, if Shift turns out to be part of a shortcut.
struct BeforeShift {
    moved_camera: Option<Camera>,
}

impl InputState {
    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    /// Whether the left and the right button are held.
    pub fn buttons(&self) -> [bool; 2] {
        [self.left_button, self.right_button]
    }

    pub fn keys(&self) -> u64 {
        self.keys
    }

    /// Whether Ctrl is held, or Cmd on a Mac.
    pub fn holds_command(&self) -> bool {
        self.modifiers.control_key() || self.modifiers.super_key()
    }

    /// The camera to draw with. The bounds of the scene always come from the plan.
    pub fn camera(&self, plan: &Plan) -> Camera {
        match self.moved_camera {
            Some(moved) => Camera {
                scene_center: plan.camera.scene_center,
                scene_radius: plan.camera.scene_radius,
                ..moved
            },
            None => plan.camera,
        }
    }

    /// Puts the camera back where the plan has it.
    pub fn reset_camera(&mut self) {
        self.moved_camera = None;
    }

    /// The shortcut that a key event stands for. A key that a shader reads is no
    /// shortcut, unless Ctrl is held with it.
    pub fn shortcut(&self, event: &KeyEvent, plan: Option<&Plan>) -> Option<Action> {
        if !event.state.is_pressed() || self.modifiers.alt_key() {
            return None;
        }
        if !self.holds_command()
            && let Some(plan) = plan
            && let Some(bit) = key_bit(event.physical_key)
            && plan.reads(|input| input == Input::Key(bit))
        {
            return None;
        }
        let press = KeyPress {
            key: latin_key(&event.logical_key, event.physical_key),
            with_command: self.holds_command(),
            is_repeat: event.repeat,
        };
        press.shortcut()
    }

    /// Undoes the flight since Shift went down. It was pressed to type a shortcut such as
    /// `?`, and not to fly down.
    pub fn take_back_shift(&mut self) {
        if let Some(before) = self.before_shift.take() {
            self.moved_camera = before.moved_camera;
            self.keys &= !key_mask("shift");
        }
    }

    /// A press counts only if it is meant for the scene. A release always counts, so that
    /// nothing stays held.
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        recipient: Recipient,
        plan: Option<&Plan>,
        pixels_per_point: f32,
    ) {
        let is_for_scene = recipient == Recipient::Scene;
        match event {
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = Vec2::new(position.x as f32, position.y as f32);
                let last = self.pointer.replace(pointer).unwrap_or(pointer);
                self.drag((pointer - last) / pixels_per_point, plan);
            }
            WindowEvent::MouseWheel { delta, .. } if is_for_scene => {
                let factor = ZOOM_PER_LINE.powf(lines_scrolled(*delta, pixels_per_point));
                self.move_camera(plan, |camera| camera.zoom(factor));
            }
            WindowEvent::PinchGesture { delta, .. } if is_for_scene && delta.is_finite() => {
                let factor = (-*delta as f32).exp();
                self.move_camera(plan, |camera| camera.zoom(factor));
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let is_held = state.is_pressed() && is_for_scene;
                match button {
                    MouseButton::Left => self.left_button = is_held,
                    MouseButton::Right => self.right_button = is_held,
                    _ => {}
                }
            }
            WindowEvent::KeyboardInput { event, .. } => self.handle_key(event, recipient),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.release_all(),
            _ => {}
        }
    }

    fn handle_key(&mut self, event: &KeyEvent, recipient: Recipient) {
        let Some(name) = key_name(event.physical_key) else {
            return;
        };
        let is_held = event.state.is_pressed() && recipient == Recipient::Scene;
        if name == "shift" && !event.repeat {
            let moved_camera = self.moved_camera;
            self.before_shift = is_held.then_some(BeforeShift { moved_camera });
        }
        if is_held {
            self.keys |= key_mask(name);
        } else {
            self.keys &= !key_mask(name);
        }
    }

    fn release_all(&mut self) {
        self.keys = 0;
        self.left_button = false;
        self.right_button = false;
        self.before_shift = None;
    }

    /// The pointer has moved by this many points.
    fn drag(&mut self, points: Vec2, plan: Option<&Plan>) {
        if self.left_button {
            self.move_camera(plan, |camera| {
                camera.orbit(points * ORBIT_RADIANS_PER_POINT)
            });
        } else if self.right_button {
            self.move_camera(plan, |camera| camera.look(points * LOOK_RADIANS_PER_POINT));
        }
    }

    /// The camera stays where it is if no shader reads it.
    fn move_camera(&mut self, plan: Option<&Plan>, movement: impl FnOnce(&mut Camera)) {
        if let Some(plan) = plan
            && plan.reads(Input::is_camera)
        {
            let mut camera = self.camera(plan);
            movement(&mut camera);
            self.moved_camera = Some(camera);
        }
    }

    /// Moves the camera by the keys that are held, for the time since the last call.
    pub fn fly(&mut self, now: Instant, plan: &Plan) {
        let direction = self.flight_direction();
        if direction == Vec3::ZERO || !plan.reads(Input::is_camera) {
            self.last_flight = None;
            return;
        }
        if let Some(last) = self.last_flight.replace(now) {
            let seconds = (now - last).as_secs_f32().min(LONGEST_FLIGHT_SECONDS);
            let step = direction * RADII_PER_SECOND * seconds;
            self.move_camera(Some(plan), |camera| camera.fly(step));
        }
    }

    pub fn is_flying(&self) -> bool {
        self.last_flight.is_some()
    }

    /// Right, up and forward, each as -1, 0 or 1.
    fn flight_direction(&self) -> Vec3 {
        let held = |name| f32::from(self.keys & key_mask(name) != 0);
        Vec3::new(
            held("d") - held("a"),
            held("space") - held("shift"),
            held("w") - held("s"),
        )
    }
}

fn lines_scrolled(delta: MouseScrollDelta, pixels_per_point: f32) -> f32 {
    match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => {
            pixels.y as f32 / pixels_per_point / POINTS_PER_LINE
        }
    }
}

#[cfg(test)]
mod tests {
    use winit::event::{DeviceId, ElementState};

    use super::*;

    fn left_button(input: &mut InputState, state: ElementState, recipient: Recipient) {
        let event = WindowEvent::MouseInput {
            device_id: DeviceId::dummy(),
            state,
            button: MouseButton::Left,
        };
        input.handle(&event, recipient, None, 1.0);
    }

    #[test]
    fn a_press_on_the_overlay_is_not_held() {
        let mut input = InputState::default();
        left_button(&mut input, ElementState::Pressed, Recipient::Overlay);
        assert_eq!(input.buttons(), [false, false]);
    }

    #[test]
    fn a_release_over_the_overlay_counts() {
        let mut input = InputState::default();
        left_button(&mut input, ElementState::Pressed, Recipient::Scene);
        assert_eq!(input.buttons(), [true, false]);
        left_button(&mut input, ElementState::Released, Recipient::Overlay);
        assert_eq!(input.buttons(), [false, false]);
    }

    #[test]
    fn losing_the_focus_releases_everything() {
        let mut input = InputState {
            keys: key_mask("w"),
            right_button: true,
            ..InputState::default()
        };
        input.handle(&WindowEvent::Focused(false), Recipient::Scene, None, 1.0);
        assert_eq!(input.keys(), 0);
        assert_eq!(input.buttons(), [false, false]);
    }

    #[test]
    fn opposite_keys_cancel_in_flight() {
        let input = InputState {
            keys: key_mask("w") | key_mask("s") | key_mask("a"),
            ..InputState::default()
        };
        assert_eq!(input.flight_direction(), Vec3::NEG_X);
    }
}
