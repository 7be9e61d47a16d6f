//! Turns a picture as it came from the GPU into the pixels that image files hold.

use std::io::Cursor;

use image::codecs::openexr::OpenExrEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};

use crate::render::Image;
use crate::scene::config::color::{ColorSpace, to_byte};
use crate::scene::plan::{Plan, ScreenColors};

/// Rounding to bytes can leave a premultiplied colour this much above its alpha.
const ROUNDING: f32 = 0.01;

/// What becomes of the alpha that the shaders wrote.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// Every pixel is made opaque.
    Opaque,
    Kept,
}

/// How the pictures of one scene are converted.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    alpha: Alpha,
    /// What the numbers in the picture mean.
    colors: ScreenColors,
}

impl Encoding {
    pub fn of(plan: &Plan, alpha: Alpha) -> Self {
        Self {
            alpha,
            colors: plan.facts.screen_colors,
        }
    }

    /// The pixels in sRGB, with eight bits a channel and straight alpha.
    pub fn rgba(self, image: Image) -> Vec<u8> {
        // A plan draws into half floats where it must keep faint premultiplied colours.
        if image.format == wgpu::TextureFormat::Rgba16Float {
            let pixels = image.floats().into_iter();
            return pixels.flat_map(|pixel| self.unpremultiply(pixel)).collect();
        }
        let mut bytes = image.bytes;
        let (pixels, _) = bytes.as_chunks_mut::<4>();
        match self.alpha {
            Alpha::Opaque => {
                for [.., alpha] in pixels {
                    *alpha = u8::MAX;
                }
            }
            Alpha::Kept if self.colors.premultiplied => {
                for pixel in pixels {
                    *pixel = self.unpremultiply_bytes(*pixel);
                }
            }
            Alpha::Kept => {}
        }
        bytes
    }

    /// The bytes of a PNG file.
    pub fn png(self, image: Image) -> ImageResult<Vec<u8>> {
        let [width, height] = image.size;
        let mut file = vec![];
        let encoder =
            PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(&self.rgba(image), width, height, ExtendedColorType::Rgba8)?;
        Ok(file)
    }

    /// The bytes of an OpenEXR file, whose colours are linear and not clamped.
    pub fn exr(self, image: &Image) -> ImageResult<Vec<u8>> {
        let [width, height] = image.size;
        let mut pixels = image.floats();
        for pixel in &mut pixels {
            *pixel = self.exr_pixel(*pixel);
        }
        let mut file = Cursor::new(vec![]);
        let bytes = bytemuck::cast_slice(&pixels);
        let encoder = OpenExrEncoder::new(&mut file);
        encoder.write_image(bytes, width, height, ExtendedColorType::Rgba32F)?;
        Ok(file.into_inner())
    }

    /// OpenEXR defines its colours as premultiplied.
    fn exr_pixel(self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        match self.alpha {
            Alpha::Opaque => [red, green, blue, 1.0],
            Alpha::Kept if self.colors.premultiplied => [red, green, blue, alpha],
            Alpha::Kept => [red * alpha, green * alpha, blue * alpha, alpha],
        }
    }

    fn unpremultiply_bytes(self, pixel: [u8; 4]) -> [u8; 4] {
        let [.., alpha] = pixel;
        if alpha == u8::MAX || pixel == [0; 4] {
            return pixel;
        }
        // The division must be done on the numbers that the GPU blended with.
        let srgb = pixel.map(|byte| f32::from(byte) / 255.0);
        let blended = ColorSpace::Srgb.convert_to(self.colors.space, srgb);
        self.unpremultiply(raise_alpha_for_glow(blended))
    }

    /// From a premultiplied colour in the shader's space to straight sRGB bytes.
    fn unpremultiply(self, [red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
        if alpha <= 0.0 {
            return [0; 4];
        }
        let straight = [red / alpha, green / alpha, blue / alpha, alpha];
        let srgb = self.colors.space.convert_to(ColorSpace::Srgb, straight);
        srgb.map(to_byte)
    }
}

/// Added light can be brighter than its alpha. Straight alpha cannot express that, so the
/// alpha is raised until it holds the light.
fn raise_alpha_for_glow([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let brightest = red.max(green).max(blue);
    let glows = alpha == 0.0 || brightest > alpha + ROUNDING;
    [red, green, blue, if glows { brightest } else { alpha }]
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRAIGHT: Encoding = Encoding {
        alpha: Alpha::Kept,
        colors: ScreenColors {
            premultiplied: false,
            space: ColorSpace::Srgb,
        },
    };
    const PREMULTIPLIED: Encoding = Encoding {
        colors: ScreenColors {
            premultiplied: true,
            space: ColorSpace::Srgb,
        },
        ..STRAIGHT
    };
    const OPAQUE: Encoding = Encoding {
        alpha: Alpha::Opaque,
        ..PREMULTIPLIED
    };

    fn rgba(encoding: Encoding, pixel: [u8; 4]) -> Vec<u8> {
        encoding.rgba(Image {
            size: [1, 1],
            format: wgpu::TextureFormat::Rgba8Unorm,
            bytes: pixel.into(),
        })
    }

    #[test]
    fn an_opaque_picture_keeps_its_colours_and_loses_its_alpha() {
        assert_eq!(rgba(OPAQUE, [10, 20, 30, 0]), [10, 20, 30, 255]);
        assert_eq!(OPAQUE.exr_pixel([2.0; 4]), [2.0, 2.0, 2.0, 1.0]);
    }

    #[test]
    fn straight_alpha_stays_as_it_is() {
        assert_eq!(rgba(STRAIGHT, [10, 20, 30, 51]), [10, 20, 30, 51]);
    }

    #[test]
    fn a_premultiplied_colour_is_divided_by_its_alpha() {
        assert_eq!(rgba(PREMULTIPLIED, [10, 20, 30, 51]), [50, 100, 150, 51]);
    }

    #[test]
    fn a_linear_colour_is_divided_before_it_is_encoded() {
        let mut linear = PREMULTIPLIED;
        linear.colors.space = ColorSpace::Linear;
        // White at an alpha of 0.2 is 0.2 in linear light, which is 124 in sRGB.
        assert_eq!(rgba(linear, [124, 124, 124, 51]), [255, 255, 255, 51]);
    }

    #[test]
    fn light_without_alpha_gets_the_alpha_that_holds_it() {
        assert_eq!(rgba(PREMULTIPLIED, [100, 20, 0, 0]), [255, 51, 0, 100]);
    }

    #[test]
    fn exr_is_premultiplied_exactly_once() {
        let pixel = [2.0, 1.0, 0.0, 0.5];
        assert_eq!(STRAIGHT.exr_pixel(pixel), [1.0, 0.5, 0.0, 0.5]);
        assert_eq!(PREMULTIPLIED.exr_pixel(pixel), pixel);
    }
}
