//! A camera that orbits its target: right-handed, with Y up.

use glam::camera::rh;
use glam::{Mat4, Quat, Vec2, Vec3};

use crate::scene::config::CameraConfig;

/// The default grid is seen from here, and anything else from as far for its size.
const USUAL_POSITION: Vec3 = Vec3::new(5.0, 4.0, 8.0);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: Vec3,
    pub target: Vec3,
    pub fov_degrees: f32,
    /// The sphere around the scene, which sets the clipping planes and the speed of flight.
    pub scene_center: Vec3,
    pub scene_radius: f32,
}

impl Camera {
    /// What the config leaves open is chosen so that the whole scene is in view.
    pub fn framing(scene_center: Vec3, scene_radius: f32, config: CameraConfig) -> Self {
        let away = USUAL_POSITION * scene_radius / Vec3::splat(2.1).length();
        let target = config.target.unwrap_or(scene_center);
        let position = config
            .position
            .filter(|position| *position != target)
            .unwrap_or(target + away);
        Self {
            position,
            target,
            fov_degrees: config.fov_degrees.unwrap_or(45.0),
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

    pub fn near_and_far(&self) -> (f32, f32) {
        let near = self
            .position
            .distance(self.target)
            .min(self.scene_radius * 4.0)
            / 100.0;
        // Vertex stages move things far beyond the mesh.
        (
            near,
            (self.position.distance(self.scene_center) + self.scene_radius) * 100.0,
        )
    }

    pub fn view_from_world(&self) -> Mat4 {
        rh::view::look_to_mat4(self.position, self.forward(), self.up())
    }

    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        let (near, far) = self.near_and_far();
        rh::proj::directx::perspective(self.fov_degrees.to_radians(), aspect, near, far)
    }

    pub fn orbit(&mut self, radians: Vec2) {
        self.position = self.target - self.turned(radians);
    }

    pub fn look(&mut self, radians: Vec2) {
        self.target = self.position + self.turned(radians);
    }

    /// The way to the target, turned right and down, but never over the pole.
    fn turned(&self, radians: Vec2) -> Vec3 {
        let pitch = self.forward().y.clamp(-1.0, 1.0).asin();
        let tilt = (pitch - radians.y).clamp(-1.55, 1.55) - pitch;
        Quat::from_rotation_y(-radians.x)
            * Quat::from_axis_angle(self.right(), tilt)
            * (self.target - self.position)
    }

    pub fn zoom(&mut self, factor: f32) {
        let distance = (self.position.distance(self.target) * factor)
            .clamp(self.scene_radius * 1e-3, self.scene_radius * 1e3);
        self.position = self.target - self.forward() * distance;
    }

    /// Right, up and forward, in radii of the scene.
    pub fn fly(&mut self, way: Vec3) {
        let step =
            (self.right() * way.x + Vec3::Y * way.y + self.forward() * way.z) * self.scene_radius;
        (self.position, self.target) = (self.position + step, self.target + step);
    }
}

/// A parallel projection along `direction` that holds the whole scene.
pub fn light_clip_from_world(direction: Vec3, center: Vec3, radius: f32) -> Mat4 {
    let direction = direction.normalize();
    let up = if direction.y.abs() > 0.99 {
        Vec3::Z
    } else {
        Vec3::Y
    };
    let reach = radius * 1.5;
    rh::proj::directx::orthographic(-reach, reach, -reach, reach, 0.0, 4.0 * reach)
        * rh::view::look_to_mat4(center - direction * 2.0 * reach, direction, up)
}
