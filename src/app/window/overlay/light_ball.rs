//! The widget for a light's direction: a ball as the camera sees it, lit by that light.
//!
//! Points on the ball are unit vectors in view space, with Y up and Z toward the camera.

use std::f32::consts::{FRAC_PI_2, TAU};

use egui::{Color32, Mesh, Painter, Pos2, Rgba, Sense, Ui, WidgetInfo};
use glam::{Mat3, Vec2, Vec3};

use crate::scene::plan::Camera;

/// In points.
const RADIUS: f32 = 30.0;
const DOT_RADIUS: f32 = 3.5;
const PADDING: f32 = 2.0;

/// The ball's mesh has rings from its centre to its rim, with a vertex on each spoke.
const RINGS: u32 = 8;
const SPOKES: u32 = 32;

const UNLIT: Rgba = Rgba::from_rgb(0.015, 0.015, 0.02);

/// Shows a light that travels along `direction` in world space. Returns the new direction
/// while the user drags it.
pub fn show(
    ui: &mut Ui,
    name: &str,
    direction: Vec3,
    color: Vec3,
    camera: &Camera,
) -> Option<Vec3> {
    let size = egui::Vec2::splat(2.0 * (RADIUS + PADDING));
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Slider, true, name));

    let view_from_world = Mat3::from_mat4(camera.view_from_world());
    let ball = Ball {
        center: rect.center(),
        to_light: view_from_world * -direction.normalize(),
        tint: color / color.max_element().max(1.0),
    };
    ball.paint(ui.painter());

    let response = response.on_hover_text("Drag the light around; past the rim it goes behind");
    let offset = (response.interact_pointer_pos()? - ball.center) / RADIUS;
    let to_light = point_on_ball(Vec2::new(offset.x, -offset.y));
    Some(view_from_world.transpose() * -to_light)
}

/// The point that the pointer picks, given its offset from the centre in radii. Past the
/// rim the point goes round the back, and at two radii it is right behind the ball.
fn point_on_ball(offset: Vec2) -> Vec3 {
    let distance = offset.length();
    let is_in_front = distance <= 1.0;
    let from_axis = if is_in_front {
        distance
    } else {
        (2.0 - distance).max(0.0)
    };
    let depth = (1.0 - from_axis * from_axis).sqrt();
    let z = if is_in_front { depth } else { -depth };
    (offset.normalize_or_zero() * from_axis).extend(z)
}

struct Ball {
    center: Pos2,
    to_light: Vec3,
    /// The light's colour, dimmed until no channel is above 1.
    tint: Vec3,
}

impl Ball {
    fn paint(&self, painter: &Painter) {
        painter.add(self.mesh());
        painter.circle_stroke(self.center, RADIUS, (1.0, Color32::from_gray(90)));
        // A dot shows where the light comes from. It is hollow for a light behind.
        let (fill, outline) = if self.to_light.z >= 0.0 {
            (Color32::WHITE, Color32::BLACK)
        } else {
            (Color32::TRANSPARENT, Color32::WHITE)
        };
        painter.circle(
            self.project(self.to_light),
            DOT_RADIUS,
            fill,
            (1.0, outline),
        );
    }

    /// The half of the ball that faces the camera.
    fn mesh(&self) -> Mesh {
        let mut mesh = Mesh::default();
        for ring in 0..=RINGS {
            let tilt = ring as f32 / RINGS as f32 * FRAC_PI_2;
            for spoke in 0..SPOKES {
                let turn = spoke as f32 / SPOKES as f32 * TAU;
                let normal = (Vec2::from_angle(turn) * tilt.sin()).extend(tilt.cos());
                mesh.colored_vertex(self.project(normal), self.shade(normal));
            }
        }
        for ring in 0..RINGS {
            for spoke in 0..SPOKES {
                let here = ring * SPOKES + spoke;
                let next = ring * SPOKES + (spoke + 1) % SPOKES;
                mesh.add_triangle(here, next, here + SPOKES);
                mesh.add_triangle(next, next + SPOKES, here + SPOKES);
            }
        }
        mesh
    }

    fn project(&self, point: Vec3) -> Pos2 {
        self.center + egui::vec2(point.x, -point.y) * RADIUS
    }

    fn shade(&self, normal: Vec3) -> Color32 {
        let tint = Rgba::from_rgb(self.tint.x, self.tint.y, self.tint.z);
        let diffuse = normal.dot(self.to_light).max(0.0);
        Color32::from(UNLIT + tint * diffuse).to_opaque()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_centre_faces_the_camera_and_the_rim_the_side() {
        assert_eq!(point_on_ball(Vec2::ZERO), Vec3::Z);
        assert_eq!(point_on_ball(Vec2::X), Vec3::X);
    }

    #[test]
    fn a_drag_past_the_rim_goes_round_the_back() {
        let point = point_on_ball(Vec2::new(0.0, 1.4));
        assert!(
            point.abs_diff_eq(Vec3::new(0.0, 0.6, -0.8), 1e-6),
            "{point}"
        );
        assert_eq!(point_on_ball(Vec2::new(0.0, 9.0)), Vec3::NEG_Z);
    }
}
