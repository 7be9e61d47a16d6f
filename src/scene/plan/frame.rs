//! What changes from frame to frame, and the numbers that a shader gets for it.

use glam::{Mat4, UVec2, Vec2, Vec3};

use super::{Camera, Input};

/// The clock, the size, the pointer, the keys and the camera, at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub seconds: f64,
    pub delta_seconds: f64,
    pub index: u64,
    pub size: [u32; 2],
    /// In pixels from the top left.
    pub pointer: Vec2,
    /// Whether the left and the right button are down.
    pub buttons: [bool; 2],
    /// One bit for each of [`KEYS`](super::KEYS).
    pub keys: u64,
    pub camera: Camera,
}

impl Frame {
    /// A frame of a run at a fixed rate, with the pointer in the middle and nothing pressed.
    pub fn at(index: u64, start_seconds: f64, fps: f64, size: [u32; 2], camera: Camera) -> Self {
        Self {
            seconds: start_seconds + index as f64 / fps,
            delta_seconds: 1.0 / fps,
            index,
            size,
            pointer: UVec2::from(size).as_vec2() / 2.0,
            buttons: [false; 2],
            keys: 0,
            camera,
        }
    }

    /// The input as up to four components, or the sixteen of a matrix. `target_size` is the
    /// size of what the pass draws on, which may differ from the picture's.
    pub(super) fn value_of(&self, input: Input, target_size: [u32; 2]) -> Vec<f64> {
        let size = UVec2::from(target_size).as_vec2();
        let camera = &self.camera;
        let [left, right] = self.buttons.map(f32::from);
        match input {
            Input::Time => vec![self.seconds],
            Input::Delta => vec![self.delta_seconds],
            Input::FrameIndex => vec![self.index as f64],
            Input::Resolution => to_f64([size.x, size.y, 1.0, 1.0]),
            Input::Width => to_f64([size.x]),
            Input::Height => to_f64([size.y]),
            Input::Texel => to_f64([1.0 / size.x, 1.0 / size.y, size.x, size.y]),
            Input::Aspect => to_f64([self.aspect()]),
            Input::Mouse => {
                let pointer = self.pointer * (size / UVec2::from(self.size).as_vec2());
                to_f64([pointer.x, pointer.y, left, right])
            }
            Input::MouseDown => to_f64([left]),
            // They are the first four of `KEYS`.
            Input::Arrows => to_f64([0, 1, 2, 3].map(|index| self.key(index))),
            Input::Key(index) => to_f64([self.key(index)]),
            Input::Eye => to_f64(camera.position.extend(1.0).to_array()),
            Input::Forward => direction(camera.forward()),
            Input::Right => direction(camera.right()),
            Input::Up => direction(camera.up()),
            Input::Near => to_f64([camera.near()]),
            Input::Far => to_f64([camera.far()]),
            Input::View => matrix(self.view()),
            Input::Projection => matrix(self.projection()),
            Input::ViewProjection => matrix(self.projection() * self.view()),
            Input::InverseView => matrix(self.view().inverse()),
            Input::InverseProjection => matrix(self.projection().inverse()),
            Input::InverseViewProjection => {
                matrix(self.view().inverse() * self.projection().inverse())
            }
            Input::ViewNormal => matrix(self.view().inverse().transpose()),
        }
    }

    /// The value of an input that is one of the camera's matrices.
    pub(super) fn matrix_of(&self, input: Input) -> Mat4 {
        let numbers = self.value_of(input, self.size);
        Mat4::from_cols_array(&std::array::from_fn(|index| numbers[index] as f32))
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    fn view(&self) -> Mat4 {
        self.camera.view_from_world()
    }

    fn projection(&self) -> Mat4 {
        self.camera.clip_from_view(self.aspect())
    }

    /// 1 while the key with this index is down, and else 0.
    fn key(&self, index: u8) -> f32 {
        f32::from(self.keys & (1 << index) != 0)
    }
}

fn to_f64<const N: usize>(numbers: [f32; N]) -> Vec<f64> {
    numbers.map(f64::from).into()
}

fn direction(vector: Vec3) -> Vec<f64> {
    to_f64(vector.extend(0.0).to_array())
}

fn matrix(matrix: Mat4) -> Vec<f64> {
    to_f64(matrix.to_cols_array())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::config::CameraConfig;

    #[test]
    fn a_smaller_target_has_its_own_size_and_pointer_and_the_pictures_aspect() {
        let camera = Camera::framing(Vec3::ZERO, 1.0, CameraConfig::default());
        let frame = Frame::at(0, 0.0, 60.0, [200, 100], camera);
        assert_eq!(frame.value_of(Input::Width, [50, 50]), [50.0]);
        assert_eq!(frame.value_of(Input::Mouse, [50, 50])[..2], [25.0, 25.0]);
        assert_eq!(frame.value_of(Input::Aspect, [50, 50]), [2.0]);
    }
}
