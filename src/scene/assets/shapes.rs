//! The built-in meshes, each one unit across. The quad is two, so that it fills clip space.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::surface::Surface;
use crate::scene::config::Primitive;

pub(super) fn surface(shape: Primitive) -> Surface {
    let mut surface = Surface {
        uv_sets: vec![vec![]],
        ..Surface::default()
    };
    // Once round the Y axis, from the back, so that `u` grows to the right at the front.
    let around = |u: f32| Vec3::new(-(u * TAU).sin(), 0.0, -(u * TAU).cos());
    let face = |normal: Vec3, up: Vec3, out: f32| {
        move |uv: Vec2| {
            (
                normal * out + up.cross(normal) * (uv.x - 0.5) + up * (0.5 - uv.y),
                normal,
            )
        }
    };
    match shape {
        Primitive::Cube => {
            let sides =
                [Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X].map(|normal| (normal, Vec3::Y));
            for (normal, up) in sides
                .into_iter()
                .chain([(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)])
            {
                surface.add_sheet(1, 1, face(normal, up, 0.5));
            }
        }
        // Fine enough for a vertex stage to make waves on.
        Primitive::Plane => surface.add_sheet(64, 64, face(Vec3::Y, Vec3::NEG_Z, 0.0)),
        Primitive::Quad => {
            surface.add_sheet(1, 1, |uv| {
                (Vec3::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0), Vec3::Z)
            });
            surface.colors.clear();
        }
        Primitive::Sphere => surface.add_sheet(64, 32, |uv| {
            let normal = around(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
            (normal * 0.5, normal)
        }),
        Primitive::Torus => surface.add_sheet(64, 32, |uv| {
            let normal = around(uv.x) * (uv.y * TAU).sin() + Vec3::Y * (uv.y * TAU).cos();
            (around(uv.x) * 0.35 + normal * 0.15, normal)
        }),
    }
    surface
}

impl Surface {
    /// A grid of quads, with a position and a normal for each texture coordinate.
    fn add_sheet(&mut self, columns: u32, rows: u32, point: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for (row, column) in
            (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column)))
        {
            let uv = Vec2::new(column as f32 / columns as f32, row as f32 / rows as f32);
            let (position, normal) = point(uv);
            self.positions.push(position);
            self.normals.push(normal);
            self.uv_sets[0].push(uv);
            self.colors.push((position + 0.5).extend(1.0));
            if row < rows && column < columns {
                let top = first + row * (columns + 1) + column;
                let bottom = top + columns + 1;
                self.indices
                    .extend([top, bottom, bottom + 1, top, bottom + 1, top + 1]);
            }
        }
    }
}
