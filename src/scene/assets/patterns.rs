//! The built-in textures, which need no file.

use glam::Vec3;
use image::{Rgba, RgbaImage};

use super::cube_map;
use super::pixels::Layers;

/// The side of the checker and of the noise, in texels.
const SIDE: u32 = 256;

/// A chessboard in white and brown.
pub fn checker() -> Layers {
    const CELL_SIDE: u32 = 32;
    const WHITE: Rgba<u8> = Rgba([255; 4]);
    const BROWN: Rgba<u8> = Rgba([180, 120, 60, 255]);
    let image = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let is_white = (x / CELL_SIDE + y / CELL_SIDE).is_multiple_of(2);
        if is_white { WHITE } else { BROWN }
    });
    Layers::Bytes(vec![image])
}

/// White noise in all four channels, the same on every run.
pub fn noise() -> Layers {
    let mut random = fastrand::Rng::with_seed(0);
    let image = RgbaImage::from_fn(SIDE, SIDE, |_, _| Rgba(random.u32(..).to_le_bytes()));
    Layers::Bytes(vec![image])
}

/// A cube map of a blue sky with a sun, over grey ground.
pub fn sky() -> Layers {
    const FACE_SIDE: u32 = 128;
    let images = cube_map::paint(FACE_SIDE, |direction| {
        Rgba(sky_color(direction).extend(1.0).to_array())
    });
    Layers::Floats {
        images,
        needs_float32: false,
    }
}

fn sky_color(direction: Vec3) -> Vec3 {
    const HORIZON: Vec3 = Vec3::new(0.75, 0.8, 0.9);
    const ZENITH: Vec3 = Vec3::new(0.1, 0.25, 0.7);
    const GROUND: Vec3 = Vec3::new(0.16, 0.14, 0.12);
    const SUNLIGHT: Vec3 = Vec3::new(6.0, 5.0, 3.5);
    const TOWARDS_SUN: Vec3 = Vec3::new(0.5, 1.0, 0.3);
    /// The higher this is, the smaller is the sun.
    const SUN_SHARPNESS: i32 = 200;
    /// The higher this is, the sooner the horizon's haze gives way to the ground.
    const HORIZON_SHARPNESS: f32 = 12.0;

    let background = if direction.y > 0.0 {
        HORIZON.lerp(ZENITH, direction.y.sqrt())
    } else {
        HORIZON.lerp(GROUND, (-direction.y * HORIZON_SHARPNESS).min(1.0))
    };
    let nearness_to_sun = direction.dot(TOWARDS_SUN.normalize()).max(0.0);
    background + nearness_to_sun.powi(SUN_SHARPNESS) * SUNLIGHT
}
