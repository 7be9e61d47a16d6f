//! A picture as it came from the GPU, made into what image files hold.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};

use crate::render::Image;
use crate::scene::config::color::{ColorSpace, to_byte};
use crate::scene::plan::{Plan, ScreenColors};

/// Rounding to bytes can leave a premultiplied colour this much above its alpha.
const ROUNDING: f32 = 0.01;

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    transparent: bool,
    colors: ScreenColors,
}

impl Encoding {
    pub fn of(plan: &Plan, transparent: bool) -> Self {
        Self {
            transparent,
            colors: plan.facts.screen_colors,
        }
    }

    /// Eight bits a channel, with straight alpha.
    pub fn rgba(self, image: Image) -> Vec<u8> {
        if image.format == wgpu::TextureFormat::Rgba16Float {
            return image
                .floats()
                .into_iter()
                .flat_map(|pixel| self.to_straight_bytes(pixel))
                .collect();
        }
        let mut bytes = image.bytes;
        for pixel in bytes.as_chunks_mut::<4>().0 {
            if !self.transparent {
                pixel[3] = 255;
            } else if self.colors.premultiplied && pixel[3] < 255 && *pixel != [0; 4] {
                *pixel = self.to_straight_bytes(with_alpha_for_glow(self.to_floats(*pixel)));
            }
        }
        bytes
    }

    pub fn png(self, image: Image) -> ImageResult<Vec<u8>> {
        let ([width, height], mut file) = (image.size, vec![]);
        let encoder =
            PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(&self.rgba(image), width, height, ExtendedColorType::Rgba8)?;
        Ok(file)
    }

    /// Linear and not clamped. OpenEXR defines its colours as premultiplied.
    pub fn exr(self, image: &Image) -> ImageResult<Vec<u8>> {
        let mut pixels = image.floats();
        for pixel in &mut pixels {
            let [red, green, blue, alpha] = *pixel;
            if !self.transparent {
                pixel[3] = 1.0;
            } else if !self.colors.premultiplied {
                *pixel = [red * alpha, green * alpha, blue * alpha, alpha];
            }
        }
        let mut file = std::io::Cursor::new(vec![]);
        let encoder = image::codecs::openexr::OpenExrEncoder::new(&mut file);
        encoder.write_image(
            bytemuck::cast_slice(&pixels),
            image.size[0],
            image.size[1],
            ExtendedColorType::Rgba32F,
        )?;
        Ok(file.into_inner())
    }

    /// The numbers that the GPU blended with.
    fn to_floats(self, pixel: [u8; 4]) -> [f32; 4] {
        ColorSpace::Srgb.convert_to(self.colors.space, pixel.map(|byte| f32::from(byte) / 255.0))
    }

    fn to_straight_bytes(self, [red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
        if alpha <= 0.0 {
            return [0; 4];
        }
        let straight = [red / alpha, green / alpha, blue / alpha, alpha];
        self.colors
            .space
            .convert_to(ColorSpace::Srgb, straight)
            .map(to_byte)
    }
}

/// Added light can be brighter than its alpha. Straight alpha cannot say that, so the alpha rises to hold the light.
fn with_alpha_for_glow([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let brightest = red.max(green).max(blue);
    let glows = alpha == 0.0 || brightest > alpha + ROUNDING;
    [red, green, blue, if glows { brightest } else { alpha }]
}
