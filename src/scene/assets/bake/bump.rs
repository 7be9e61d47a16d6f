//! MTL's bump maps, under which exporters put both heights and normals.

use glam::Vec3;
use image::{DynamicImage, Luma, Rgb, Rgba, RgbaImage};

use crate::scene::assets::texel::Encoding;

/// MTL does not say how high a bump is. Here white is above black by this share of the
/// image's width.
const BUMP_HEIGHT: f32 = 1.0 / 128.0;

/// The mean blue of a normal map is above this.
const MIN_BLUE: f32 = 0.7;
/// It is also above the mean red or green by this much, which a light grey is not.
const MIN_BLUE_LEAD: f32 = 0.15;

/// Normals point out of the surface, so a normal map is bluish. Heights are grey.
pub fn looks_like_normals(image: &DynamicImage) -> bool {
    let mean = image.thumbnail_exact(1, 1).into_rgb32f();
    let Rgb([red, green, blue]) = *mean.get_pixel(0, 0);
    blue > MIN_BLUE && blue > red.min(green) + MIN_BLUE_LEAD
}

/// Makes a normal map from the slopes of a height map that repeats at its edges.
pub fn normals_from_heights(image: &DynamicImage, strength: f32) -> RgbaImage {
    let heights = image.to_luma32f();
    let (width, height) = heights.dimensions();
    let height_at = |x: u32, y: u32| {
        let Luma([value]) = *heights.get_pixel(x % width, y % height);
        value
    };
    // The two neighbours that give a slope are two texels apart.
    let steepness = strength * BUMP_HEIGHT * width as f32 / 2.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let rise_to_right = height_at(x + 1, y) - height_at(x + width - 1, y);
        let rise_to_top = height_at(x, y + height - 1) - height_at(x, y + 1);
        let normal = Vec3::new(-rise_to_right * steepness, -rise_to_top * steepness, 1.0);
        let color = normal.normalize() * 0.5 + 0.5;
        Rgba(Encoding::Linear.encode(color.extend(1.0)))
    })
}

#[cfg(test)]
mod tests {
    use image::{GrayImage, RgbImage};

    use super::*;

    #[test]
    fn heights_that_rise_to_the_right_give_normals_that_lean_left() {
        let ramp = GrayImage::from_fn(256, 1, |x, _| Luma([x as u8]));
        let normals = normals_from_heights(&ramp.into(), 50.0);
        let Rgba([red, green, blue, _]) = *normals.get_pixel(100, 0);
        assert!(
            red < 100 && green == 128 && blue > 200,
            "{red} {green} {blue}"
        );
    }

    #[test]
    fn a_bluish_image_holds_normals_and_a_white_one_does_not() {
        let filled = |color| DynamicImage::from(RgbImage::from_pixel(2, 2, Rgb(color)));
        assert!(looks_like_normals(&filled([128, 128, 255])));
        assert!(!looks_like_normals(&filled([255, 255, 255])));
    }
}
