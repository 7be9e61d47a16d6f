//! Makes the six faces of a cube map, in wgpu's order: +X, -X, +Y, -Y, +Z, -Z.

use std::f32::consts::{PI, TAU};

use glam::Vec3;
use image::{ImageBuffer, Pixel, imageops};

type Image<P> = ImageBuffer<P, Vec<<P as Pixel>::Subpixel>>;

/// Paints each texel with the colour of the unit direction that it is seen in.
pub fn paint<P: Pixel>(side: u32, color: impl Fn(Vec3) -> P) -> Vec<Image<P>> {
    // The centre of a texel, from -1 to 1 across the face.
    let coordinate = |texel: u32| (texel as f32 + 0.5) / side as f32 * 2.0 - 1.0;
    let paint_face = |face: usize| {
        Image::from_fn(side, side, |x, y| {
            color(direction(face, coordinate(x), coordinate(y)))
        })
    };
    (0..6).map(paint_face).collect()
}

/// The direction through a point of a face. `u` grows to the right, and `v` downwards.
fn direction(face: usize, u: f32, v: f32) -> Vec3 {
    let on_each_face = [
        [1.0, -v, -u],
        [-1.0, -v, u],
        [u, 1.0, v],
        [u, -1.0, -v],
        [u, -v, 1.0],
        [-u, -v, -1.0],
    ];
    Vec3::from(on_each_face[face]).normalize()
}

/// Resamples an equirectangular panorama, whose middle is seen along -Z.
pub fn from_panorama<P: Pixel>(panorama: &Image<P>) -> Vec<Image<P>> {
    // Four faces go round the horizon.
    let side = (panorama.width() / 4).max(1);
    paint(side, |direction| {
        let u = 0.5 + direction.x.atan2(-direction.z) / TAU;
        let v = direction.y.clamp(-1.0, 1.0).acos() / PI;
        imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0))
            .unwrap_or(*panorama.get_pixel(0, 0))
    })
}
