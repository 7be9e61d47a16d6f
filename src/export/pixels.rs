//! A picture as it came from the GPU, made into what image files hold.

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder, ImageResult};

use crate::config::color::{to_byte, to_linear, to_srgb};
use crate::gpu::Image;
use crate::plan::{Plan, Work};

#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    transparent: bool,
    /// Antialiasing and blending over a clear background multiply colours by their alpha.
    premultiplied: bool,
}

impl Encoding {
    pub fn of(plan: &Plan, transparent: bool) -> Self {
        let on_screen = plan
            .passes
            .iter()
            .filter(|pass| matches!(&pass.work, Work::Draw(draw) if draw.colors.contains(&Some(plan.screen))));
        let mut rasters = on_screen.filter_map(|pass| pass.exact.raster.as_ref());
        Self {
            transparent,
            premultiplied: rasters
                .any(|raster| raster.samples > 1 || raster.colors.iter().flatten().any(|color| color.blend.is_some())),
        }
    }

    /// Eight bits a channel, with straight alpha.
    pub fn rgba(self, image: Image) -> Vec<u8> {
        let (mut bytes, is_srgb) = (image.bytes, image.format.is_srgb());
        for pixel in bytes.as_chunks_mut::<4>().0 {
            if !self.transparent {
                pixel[3] = 255;
            } else if self.premultiplied && (1..255).contains(&pixel[3]) {
                let alpha = f32::from(pixel[3]) / 255.0;
                let straight = |unit: f32| if is_srgb { to_srgb(to_linear(unit) / alpha) } else { unit / alpha };
                pixel[..3].iter_mut().for_each(|byte| *byte = to_byte(straight(f32::from(*byte) / 255.0)));
            }
        }
        bytes
    }

    pub fn png(self, image: Image) -> ImageResult<Vec<u8>> {
        let ([width, height], mut file) = (image.size, vec![]);
        let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Adaptive);
        encoder.write_image(&self.rgba(image), width, height, ExtendedColorType::Rgba8)?;
        Ok(file)
    }

    /// Linear, and not clamped.
    pub fn exr(self, image: &Image) -> ImageResult<Vec<u8>> {
        let mut pixels = image.floats();
        pixels.iter_mut().filter(|_| !self.transparent).for_each(|pixel| pixel[3] = 1.0);
        let mut file = std::io::Cursor::new(vec![]);
        let encoder = image::codecs::openexr::OpenExrEncoder::new(&mut file);
        encoder.write_image(bytemuck::cast_slice(&pixels), image.size[0], image.size[1], ExtendedColorType::Rgba32F)?;
        Ok(file.into_inner())
    }
}
