//! The pointer and the keys, as they move the camera and as shaders read them.

use std::time::Instant;

use glam::{Vec2, Vec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, PhysicalKey};

use crate::scene::plan::{Camera, KEYS, Plan};

const RADIANS_PER_POINT: f32 = 0.008;
const RADII_PER_SECOND: f32 = 1.2;

#[derive(Default)]
pub struct Steering {
    /// In the window's pixels. None until the pointer has been over the window.
    pub pointer: Option<Vec2>,
    pub buttons: [bool; 2],
    pub keys: u64,
    /// None while the user has not moved it.
    pub moved: Option<Camera>,
    last_flight: Option<Instant>,
    /// What `moved` was when Shift went down, while it is held.
    before_shift: Option<Option<Camera>>,
}

/// By a key's place on the keyboard, so that WASD is a cross in every layout.
pub fn key_bit(key: PhysicalKey) -> Option<u8> {
    let PhysicalKey::Code(code) = key else {
        return None;
    };
    let name = if matches!(code, KeyCode::ShiftLeft | KeyCode::ShiftRight) {
        "shift".into()
    } else {
        format!("{code:?}").to_lowercase()
    };
    let name = ["key", "digit", "arrow"]
        .iter()
        .find_map(|kind| name.strip_prefix(kind))
        .unwrap_or(&name);
    KEYS.iter()
        .position(|known| *known == name)
        .map(|bit| bit as u8)
}

fn mask(name: &str) -> u64 {
    KEYS.iter()
        .position(|known| *known == name)
        .map_or(0, |bit| 1 << bit)
}

/// The key as it is printed, or on a layout of another script the Latin letter at its place.
pub fn latin_key(event: &KeyEvent) -> Key {
    match (&event.logical_key, key_bit(event.physical_key)) {
        (Key::Character(text), Some(bit)) if !text.is_ascii() => {
            Key::Character(KEYS[usize::from(bit)].into())
        }
        (key, _) => key.clone(),
    }
}

impl Steering {
    /// Shift was pressed to type a shortcut such as `?`, and not to fly down.
    pub fn take_back_shift(&mut self) {
        if let Some(moved) = self.before_shift.take() {
            (self.moved, self.keys) = (moved, self.keys & !mask("shift"));
        }
    }

    pub fn camera(&self, plan: &Plan) -> Camera {
        let (scene_center, scene_radius) = (plan.camera.scene_center, plan.camera.scene_radius);
        self.moved.map_or(plan.camera, |moved| Camera {
            scene_center,
            scene_radius,
            ..moved
        })
    }

    /// `is_free`: the overlay has no use for the event. Releases always count, so that nothing stays held.
    pub fn handle(
        &mut self,
        event: &WindowEvent,
        is_free: bool,
        plan: Option<&Plan>,
        pixels_per_point: f32,
    ) {
        let mut camera = plan
            .filter(|plan| plan.reads(crate::scene::plan::Input::is_camera))
            .map(|plan| self.camera(plan));
        match (event, &mut camera) {
            (WindowEvent::CursorMoved { position, .. }, camera) => {
                let now = Vec2::new(position.x as f32, position.y as f32);
                let turn = (now - self.pointer.replace(now).unwrap_or(now)) * RADIANS_PER_POINT
                    / pixels_per_point;
                match (camera, self.buttons) {
                    (Some(camera), [true, _]) => camera.orbit(turn),
                    (Some(camera), [_, true]) => camera.look(turn / 2.0),
                    _ => return,
                }
            }
            (WindowEvent::MouseWheel { delta, .. }, Some(camera)) if is_free => {
                camera.zoom(0.9_f32.powf(match delta {
                    MouseScrollDelta::LineDelta(_, lines) => *lines,
                    MouseScrollDelta::PixelDelta(pixels) => {
                        pixels.y as f32 / pixels_per_point / 40.0
                    }
                }))
            }
            (WindowEvent::PinchGesture { delta, .. }, Some(camera))
                if is_free && delta.is_finite() =>
            {
                camera.zoom((-*delta as f32).exp())
            }
            (
                WindowEvent::MouseInput {
                    state,
                    button: button @ (MouseButton::Left | MouseButton::Right),
                    ..
                },
                _,
            ) => {
                return self.buttons[usize::from(*button == MouseButton::Right)] =
                    state.is_pressed() && is_free;
            }
            (WindowEvent::KeyboardInput { event, .. }, _) => {
                let bit = key_bit(event.physical_key).map_or(0, |bit| 1 << bit);
                let is_held = event.state.is_pressed() && is_free;
                if bit == mask("shift") && !event.repeat {
                    self.before_shift = is_held.then_some(self.moved);
                }
                return self.keys = if is_held {
                    self.keys | bit
                } else {
                    self.keys & !bit
                };
            }
            (WindowEvent::Focused(false), _) => {
                return (self.keys, self.buttons, self.before_shift) = (0, [false; 2], None);
            }
            _ => return,
        }
        self.moved = camera;
    }

    /// Moves the camera by the keys that are held, and says whether any is.
    pub fn fly(&mut self, now: Instant, plan: &Plan) -> bool {
        let held = |name: &str| f32::from(self.keys & mask(name) != 0);
        let way = Vec3::new(
            held("d") - held("a"),
            held("space") - held("shift"),
            held("w") - held("s"),
        );
        let flies = way != Vec3::ZERO && plan.reads(crate::scene::plan::Input::is_camera);
        if let (Some(last), true) = (
            std::mem::replace(&mut self.last_flight, flies.then_some(now)),
            flies,
        ) {
            let mut camera = self.camera(plan);
            camera.fly(way * RADII_PER_SECOND * (now - last).as_secs_f32().min(0.25));
            self.moved = Some(camera);
        }
        flies
    }
}
