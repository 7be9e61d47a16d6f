//! Textures that need no file.

use glam::Vec3;
use image::RgbaImage;

use super::Layers;
use super::pixels::cube_faces;

const SIDE: u32 = 256;

pub fn checker() -> Layers {
    const CELL: u32 = 32;
    let color = |x: u32, y: u32| {
        if (x / CELL + y / CELL).is_multiple_of(2) {
            [255; 4]
        } else {
            [180, 120, 60, 255]
        }
    };
    Layers::Bytes(vec![RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        color(x, y).into()
    })])
}

/// White noise in all four channels, the same on every run.
pub fn noise() -> Layers {
    let mut random = fastrand::Rng::with_seed(0);
    Layers::Bytes(vec![RgbaImage::from_fn(SIDE, SIDE, |_, _| {
        random.u32(..).to_le_bytes().into()
    })])
}

/// A cube map of a blue sky with a sun, over grey ground.
pub fn sky() -> Layers {
    let sun = Vec3::new(0.5, 1.0, 0.3).normalize();
    let images = cube_faces(128, |direction| {
        let (horizon, zenith, ground) = (
            Vec3::new(0.75, 0.8, 0.9),
            Vec3::new(0.1, 0.25, 0.7),
            Vec3::new(0.16, 0.14, 0.12),
        );
        let color = if direction.y > 0.0 {
            horizon.lerp(zenith, direction.y.sqrt())
        } else {
            horizon.lerp(ground, (-direction.y * 12.0).min(1.0))
        };
        let glow = direction.dot(sun).max(0.0).powi(200) * Vec3::new(6.0, 5.0, 3.5);
        (color + glow).extend(1.0).to_array().into()
    });
    Layers::Floats {
        images,
        needs_float32: false,
    }
}
