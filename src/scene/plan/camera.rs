//! A camera that orbits its target. It is right-handed, with Y up.

use glam::camera::rh;
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::scene::config::CameraConfig;

/// The default grid of cubes is seen from here. For another scene, this is scaled by how much
/// larger or smaller that scene is.
const USUAL_POSITION: Vec3 = Vec3::new(5.0, 4.0, 8.0);
/// A corner of the default grid, which gives its size.
const USUAL_CORNER: Vec3 = Vec3::splat(2.1);
const USUAL_FOV_DEGREES: f32 = 45.0;

/// Just short of a right angle, at which "up" would be undefined.
const STEEPEST_PITCH_RADIANS: f32 = 1.55;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    pub fov_degrees: f32,
    /// The sphere around the scene sets the clipping planes and the speed of flight.
    pub scene_center: Vec3,
    pub scene_radius: f32,
}

impl Camera {
    /// What the config leaves open is chosen so that the whole scene is in view.
    pub fn framing(scene_center: Vec3, scene_radius: f32, config: CameraConfig) -> Self {
        let target = config.target.unwrap_or(scene_center);
        let position = match config.position {
            Some(position) if position != target => position,
            _ => target + USUAL_POSITION * scene_radius / USUAL_CORNER.length(),
        };
        Self {
            position,
            target,
            fov_degrees: config.fov_degrees.unwrap_or(USUAL_FOV_DEGREES),
            scene_center,
            scene_radius,
        }
    }

    pub fn forward(&self) -> Vec3 {
        (self.target - self.position).normalize_or(Vec3::NEG_Z)
    }

    pub fn right(&self) -> Vec3 {
        self.forward().cross(Vec3::Y).normalize_or(Vec3::X)
    }

    pub fn up(&self) -> Vec3 {
        self.right().cross(self.forward())
    }

    /// The distance of the near plane, which comes closer as the camera zooms in.
    pub fn near(&self) -> f32 {
        let to_target = self.position.distance(self.target);
        to_target.min(self.scene_radius * 4.0) / 100.0
    }

    /// The distance of the far plane. It leaves much room, since a vertex stage may move
    /// things far beyond the mesh.
    pub fn far(&self) -> f32 {
        let to_far_side = self.position.distance(self.scene_center) + self.scene_radius;
        to_far_side * 100.0
    }

    pub fn view_from_world(&self) -> Mat4 {
        rh::view::look_to_mat4(self.position, self.forward(), self.up())
    }

    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        let fov_radians = self.fov_degrees.to_radians();
        rh::proj::directx::perspective(fov_radians, aspect, self.near(), self.far())
    }

    /// Moves the camera round its target, to the right and down.
    pub fn orbit(&mut self, radians: Vec2) {
        self.position = self.target - self.turned(radians);
    }

    /// Turns the camera where it stands, to the right and down.
    pub fn look(&mut self, radians: Vec2) {
        self.target = self.position + self.turned(radians);
    }

    /// The vector to the target, turned to the right and down, but never over the pole.
    fn turned(&self, radians: Vec2) -> Vec3 {
        let pitch = self.forward().y.clamp(-1.0, 1.0).asin();
        let new_pitch = (pitch - radians.y).clamp(-STEEPEST_PITCH_RADIANS, STEEPEST_PITCH_RADIANS);
        let yaw = Quat::from_rotation_y(-radians.x);
        let tilt = Quat::from_axis_angle(self.right(), new_pitch - pitch);
        yaw * tilt * (self.target - self.position)
    }

    /// Multiplies the distance to the target.
    pub fn zoom(&mut self, factor: f32) {
        let wanted = self.position.distance(self.target) * factor;
        let distance = wanted.clamp(self.scene_radius * 1e-3, self.scene_radius * 1e3);
        self.position = self.target - self.forward() * distance;
    }

    /// Moves the camera and its target to the right, up and forward, in radii of the scene.
    pub fn fly(&mut self, radii: Vec3) {
        let direction = self.right() * radii.x + Vec3::Y * radii.y + self.forward() * radii.z;
        let step = direction * self.scene_radius;
        self.position += step;
        self.target += step;
    }
}

/// A parallel projection along `direction` that holds the whole scene.
pub fn light_clip_from_world(direction: Vec3, center: Vec3, radius: f32) -> Mat4 {
    let direction = direction.normalize();
    let is_vertical = direction.y.abs() > 0.99;
    let up = if is_vertical { Vec3::Z } else { Vec3::Y };
    let reach = radius * 1.5;
    let view_from_world = rh::view::look_to_mat4(center - direction * 2.0 * reach, direction, up);
    let clip_from_view =
        rh::proj::directx::orthographic(-reach, reach, -reach, reach, 0.0, 4.0 * reach);
    clip_from_view * view_from_world
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_orbit_keeps_its_distance_and_stops_short_of_the_pole() {
        let mut camera = Camera::framing(Vec3::ZERO, 1.0, CameraConfig::default());
        let distance = camera.position.length();
        camera.orbit(Vec2::new(0.0, 10.0));
        assert!((camera.position.length() - distance).abs() < 1e-4);
        assert!(camera.position.y > 0.0 && camera.up().y > 0.0);
    }
}
