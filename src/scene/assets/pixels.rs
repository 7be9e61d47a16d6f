//! Turns images into the bytes of a texture: its format, its layers and its mipmaps.

use std::sync::Arc;

use glam::Vec4;
use image::{DynamicImage, Rgba32FImage, RgbaImage};
use wgpu_types::TextureFormat;

use super::decode::{is_eight_bit, is_float};
use super::texel::{Encoding, fits_f16, is_in_unit_range, to_f16};
use super::texture::ALPHA;
use super::{cube_map, mipmaps};
use crate::scene::config::color::to_linear;

/// How an image becomes a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOptions {
    /// It is sRGB for colours, and linear for data. A float image is always linear.
    pub encoding: Encoding,
    pub mipmaps: bool,
    /// The device can filter 32-bit floats, or the shader asks for no filtering.
    pub allows_float32: bool,
}

/// The content of a texture, ready to be uploaded.
#[derive(Debug)]
pub struct Pixels {
    pub format: TextureFormat,
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    /// The number of mip levels, which counts the full size too.
    pub levels: u32,
    /// The first layer with all its levels, then the second layer, and so on.
    pub bytes: Vec<u8>,
    /// The image needs 32-bit floats, and has been rounded to 16.
    pub is_rounded: bool,
}

/// Compares addresses. The analysis makes each texture once, so equal content is shared,
/// and comparing the bytes would only cost time.
impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// The layers of a texture before they have mipmaps: one or more images of one size.
pub enum Layers {
    Bytes(Vec<RgbaImage>),
    /// These are linear.
    Floats {
        images: Vec<Rgba32FImage>,
        /// 16-bit floats would round some value.
        needs_float32: bool,
    },
}

impl Layers {
    /// Images of eight bits stay as they are. Anything finer becomes linear floats.
    pub fn new(images: Vec<DynamicImage>, encoding: Encoding) -> Self {
        if images.iter().all(is_eight_bit) {
            return Self::Bytes(images.into_iter().map(DynamicImage::into_rgba8).collect());
        }
        let linear = images.into_iter().map(|image| into_linear(image, encoding));
        Self::from_floats(linear.collect())
    }

    /// One texel of a linear colour. It is stored in bytes, like an image, if it is for
    /// an sRGB texture and bytes can hold it.
    pub fn solid(color: [f32; 4], encoding: Encoding) -> Self {
        if encoding == Encoding::Srgb && color.into_iter().all(is_in_unit_range) {
            let texel = Encoding::Srgb.encode(color.into());
            Self::Bytes(vec![RgbaImage::from_pixel(1, 1, texel.into())])
        } else {
            Self::from_floats(vec![Rgba32FImage::from_pixel(1, 1, color.into())])
        }
    }

    /// Most HDR and EXR files fit 16-bit floats exactly, which halves their memory.
    fn from_floats(images: Vec<Rgba32FImage>) -> Self {
        let fits = |image: &Rgba32FImage| image.iter().copied().all(fits_f16);
        Self::Floats {
            needs_float32: !images.iter().all(fits),
            images,
        }
    }

    /// Takes the first layer for a panorama, and makes the six faces of a cube from it.
    pub fn wrap_around_cube(mut self) -> Self {
        match &mut self {
            Self::Bytes(images) => *images = cube_map::from_panorama(&images[0]),
            Self::Floats { images, .. } => *images = cube_map::from_panorama(&images[0]),
        }
        self
    }

    /// Drops every layer but the first.
    pub fn first_only(mut self) -> Self {
        match &mut self {
            Self::Bytes(images) => images.truncate(1),
            Self::Floats { images, .. } => images.truncate(1),
        }
        self
    }

    /// Chooses the texture's format, and computes its mipmaps.
    pub fn into_pixels(self, options: ImageOptions) -> Arc<Pixels> {
        let ((width, height), layers) = match &self {
            Self::Bytes(images) => (images[0].dimensions(), images.len()),
            Self::Floats { images, .. } => (images[0].dimensions(), images.len()),
        };
        let levels = if options.mipmaps {
            width.max(height).ilog2() + 1
        } else {
            1
        };
        let needs_float32 = matches!(self, Self::Floats { needs_float32, .. } if needs_float32);
        let (format, bytes) = match self {
            Self::Bytes(images) if options.encoding == Encoding::Srgb => (
                TextureFormat::Rgba8UnormSrgb,
                pack_bytes(images, levels, Encoding::Srgb),
            ),
            Self::Bytes(images) => (
                TextureFormat::Rgba8Unorm,
                pack_bytes(images, levels, Encoding::Linear),
            ),
            Self::Floats { images, .. } if needs_float32 && options.allows_float32 => {
                (TextureFormat::Rgba32Float, pack_f32(images, levels))
            }
            Self::Floats { images, .. } => (TextureFormat::Rgba16Float, pack_f16(images, levels)),
        };
        Arc::new(Pixels {
            format,
            width,
            height,
            layers: layers as u32,
            levels,
            bytes,
            is_rounded: needs_float32 && !options.allows_float32,
        })
    }
}

/// `encoding` is that of an image of whole numbers. A float image is linear already.
fn into_linear(image: DynamicImage, encoding: Encoding) -> Rgba32FImage {
    let is_encoded = encoding == Encoding::Srgb && !is_float(&image);
    let mut floats = image.into_rgba32f();
    if is_encoded {
        for pixel in floats.pixels_mut() {
            for channel in &mut pixel.0[..ALPHA] {
                *channel = to_linear(*channel);
            }
        }
    }
    floats
}

fn pack_bytes(layers: Vec<RgbaImage>, levels: u32, encoding: Encoding) -> Vec<u8> {
    let decode = |texel| encoding.decode(texel);
    let encode = |linear| encoding.encode(linear);
    let mut bytes = vec![];
    for layer in layers {
        for level in mipmaps::chain(layer, levels, decode, encode) {
            bytes.extend_from_slice(&level);
        }
    }
    bytes
}

fn pack_f32(layers: Vec<Rgba32FImage>, levels: u32) -> Vec<u8> {
    let mut bytes = vec![];
    for layer in layers {
        for level in mipmaps::chain(layer, levels, Vec4::from, Vec4::into) {
            bytes.extend_from_slice(bytemuck::cast_slice(&level));
        }
    }
    bytes
}

fn pack_f16(layers: Vec<Rgba32FImage>, levels: u32) -> Vec<u8> {
    let mut bytes = vec![];
    for layer in layers {
        for level in mipmaps::chain(layer, levels, Vec4::from, Vec4::into) {
            bytes.extend(level.iter().flat_map(|&value| to_f16(value).to_le_bytes()));
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    fn data_texture(value: f32, allows_float32: bool) -> Arc<Pixels> {
        Layers::solid([value; 4], Encoding::Linear).into_pixels(ImageOptions {
            encoding: Encoding::Linear,
            mipmaps: false,
            allows_float32,
        })
    }

    #[test]
    fn floats_take_32_bits_only_if_16_would_round_them() {
        assert_eq!(data_texture(0.5, true).format, TextureFormat::Rgba16Float);
        assert_eq!(data_texture(0.1, true).format, TextureFormat::Rgba32Float);
    }

    #[test]
    fn a_texture_says_when_it_has_been_rounded() {
        assert!(data_texture(0.1, false).is_rounded);
        assert!(!data_texture(0.5, false).is_rounded);
    }
}
