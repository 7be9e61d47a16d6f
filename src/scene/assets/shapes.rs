//! The built-in meshes. Each is one unit across, except the quad, which is two so that
//! it fills clip space.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::surface::Surface;
use crate::scene::config::Primitive;

/// The quads along a side of the plane, and round a sphere or a torus. That is fine
/// enough for a vertex stage to make waves on.
const SEGMENTS: u32 = 64;

const TORUS_RING_RADIUS: f32 = 0.35;
const TORUS_TUBE_RADIUS: f32 = 0.15;

/// The normal of each face of the cube, and the way that is up in its texture.
const CUBE_FACES: [(Vec3, Vec3); 6] = [
    (Vec3::Z, Vec3::Y),
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
];

pub fn surface(shape: Primitive) -> Surface {
    let mut surface = Surface {
        uv_sets: vec![vec![]],
        ..Surface::default()
    };
    match shape {
        Primitive::Cube => {
            for (normal, up) in CUBE_FACES {
                add_grid(&mut surface, 1, 1, |uv| {
                    on_square(uv, normal * 0.5, normal, up)
                });
            }
        }
        Primitive::Plane => add_grid(&mut surface, SEGMENTS, SEGMENTS, on_plane),
        Primitive::Quad => {
            add_grid(&mut surface, 1, 1, on_quad);
            // Its positions would give colours out of range, so it is white.
            surface.colors.clear();
        }
        Primitive::Sphere => add_grid(&mut surface, SEGMENTS, SEGMENTS / 2, on_sphere),
        Primitive::Torus => add_grid(&mut surface, SEGMENTS, SEGMENTS / 2, on_torus),
    }
    surface
}

/// The point of a shape that has some texture coordinate.
struct Point {
    position: Vec3,
    normal: Vec3,
}

fn on_square(uv: Vec2, center: Vec3, normal: Vec3, up: Vec3) -> Point {
    let right = up.cross(normal);
    let position = center + right * (uv.x - 0.5) + up * (0.5 - uv.y);
    Point { position, normal }
}

fn on_plane(uv: Vec2) -> Point {
    on_square(uv, Vec3::ZERO, Vec3::Y, Vec3::NEG_Z)
}

fn on_quad(uv: Vec2) -> Point {
    Point {
        position: Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0),
        normal: Vec3::Z,
    }
}

fn on_sphere(uv: Vec2) -> Point {
    let angle_from_top = uv.y * PI;
    let normal = round_y_axis(uv.x) * angle_from_top.sin() + Vec3::Y * angle_from_top.cos();
    let position = normal * 0.5;
    Point { position, normal }
}

fn on_torus(uv: Vec2) -> Point {
    let outwards = round_y_axis(uv.x);
    let angle_from_top = uv.y * TAU;
    let normal = outwards * angle_from_top.sin() + Vec3::Y * angle_from_top.cos();
    let position = outwards * TORUS_RING_RADIUS + normal * TORUS_TUBE_RADIUS;
    Point { position, normal }
}

/// Goes once round the Y axis as `u` goes from 0 to 1. It starts at the back, so that
/// `u` grows to the right at the front.
fn round_y_axis(u: f32) -> Vec3 {
    Vec3::new(-(u * TAU).sin(), 0.0, -(u * TAU).cos())
}

/// Adds a grid of quads that spans the whole texture. A vertex's colour shows its
/// position.
fn add_grid(surface: &mut Surface, columns: u32, rows: u32, point_at: impl Fn(Vec2) -> Point) {
    let first_vertex = surface.positions.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let Point { position, normal } = point_at(uv);
            surface.positions.push(position);
            surface.normals.push(normal);
            surface.uv_sets[0].push(uv);
            surface.colors.push((position + 0.5).extend(1.0));
        }
    }
    let vertices_in_a_row = columns + 1;
    for row in 0..rows {
        for column in 0..columns {
            let top_left = first_vertex + row * vertices_in_a_row + column;
            let bottom_left = top_left + vertices_in_a_row;
            let [top_right, bottom_right] = [top_left + 1, bottom_left + 1];
            surface
                .indices
                .extend([top_left, bottom_left, bottom_right]);
            surface.indices.extend([top_left, bottom_right, top_right]);
        }
    }
}
