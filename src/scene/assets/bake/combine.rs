//! Computes the texels of a texture from its images and its factors.

use std::collections::BTreeMap;

use glam::Vec4;
use image::{DynamicImage, Rgba, Rgba32FImage, RgbaImage, imageops};

use super::bump::{looks_like_normals, normals_from_heights};
use crate::scene::assets::decode::{is_eight_bit, is_float};
use crate::scene::assets::material::Map;
use crate::scene::assets::texel::{Encoding, is_in_unit_range};
use crate::scene::assets::texture::{ALPHA, Channel, Component, Texture};
use crate::scene::config::color::to_linear;

/// The images of one texture, by their indices in the mesh.
pub type DecodedImages = BTreeMap<usize, DynamicImage>;

/// Makes the image that `texture` describes, as a file would have it: colours are in
/// sRGB, unless they are floats.
pub fn combine(texture: &Texture, mut images: DecodedImages, map: Map) -> DynamicImage {
    if let Some(first) = images.first_entry() {
        if let Some(strength) = texture.bump_strength
            && !looks_like_normals(first.get())
        {
            return normals_from_heights(first.get(), strength).into();
        }
        let is_unchanged = texture.channels == Texture::of_image(*first.key()).channels;
        if is_unchanged {
            return first.remove();
        }
    }
    mix_channels(texture, images, map)
}

/// Computes each channel of each texel, at the size of the largest image.
fn mix_channels(texture: &Texture, images: DecodedImages, map: Map) -> DynamicImage {
    let width = images.values().map(DynamicImage::width).max().unwrap_or(1);
    let height = images.values().map(DynamicImage::height).max().unwrap_or(1);
    let fits_bytes = fits_bytes(texture, &images, map);
    let inputs: BTreeMap<usize, Input> = images
        .into_iter()
        .map(|(index, image)| (index, Input::new(image, width, height)))
        .collect();
    let input_of_channel = texture
        .channels
        .map(|channel| channel.image.map(|index| &inputs[&index]));

    let linear_at = |x: u32, y: u32| {
        let mut texel = [0.0; 4];
        for (index, channel) in texture.channels.iter().enumerate() {
            let encoding = Encoding::srgb_if(map.is_color() && index != ALPHA);
            let component = match input_of_channel[index] {
                Some(input) => input.read(x, y, channel.component, encoding),
                None => 1.0,
            };
            texel[index] = component * channel.scale + channel.bias;
        }
        texel
    };
    if fits_bytes {
        let encoding = Encoding::srgb_if(map.is_color());
        let bytes_at = |x, y| Rgba(encoding.encode(linear_at(x, y).into()));
        RgbaImage::from_fn(width, height, bytes_at).into()
    } else {
        Rgba32FImage::from_fn(width, height, |x, y| Rgba(linear_at(x, y))).into()
    }
}

/// Whether eight bits a channel are enough for the result.
fn fits_bytes(texture: &Texture, images: &DecodedImages, map: Map) -> bool {
    // A roughness of 0.3 should not be rounded. A constant colour is rounded, so that it
    // has the same format as an image.
    let is_constant_data = images.is_empty() && !map.is_color();
    let stays_in_range = |channel: &Channel| {
        is_in_unit_range(channel.bias) && is_in_unit_range(channel.bias + channel.scale)
    };
    !is_constant_data
        && images.values().all(is_eight_bit)
        && texture.channels.iter().all(stays_in_range)
}

/// An image that channels are read from, at the size of the result.
struct Input {
    texels: Texels,
    has_alpha: bool,
}

enum Texels {
    Bytes(RgbaImage),
    /// From a file of 16-bit whole numbers, whose colours are in sRGB as those of bytes
    /// are.
    Normalized(Rgba32FImage),
    /// From a file of floats, which is always linear.
    Floats(Rgba32FImage),
}

impl Input {
    fn new(mut image: DynamicImage, width: u32, height: u32) -> Self {
        if image.width() != width || image.height() != height {
            image = image.resize_exact(width, height, imageops::FilterType::Triangle);
        }
        let has_alpha = image.color().has_alpha();
        let texels = if is_eight_bit(&image) {
            Texels::Bytes(image.into_rgba8())
        } else if is_float(&image) {
            Texels::Floats(image.into_rgba32f())
        } else {
            Texels::Normalized(image.into_rgba32f())
        };
        Self { texels, has_alpha }
    }

    /// One component of a texel, in linear light.
    fn read(&self, x: u32, y: u32, component: Component, encoding: Encoding) -> f32 {
        let texel = match &self.texels {
            Texels::Bytes(image) => encoding.decode(image.get_pixel(x, y).0),
            Texels::Normalized(image) if encoding == Encoding::Srgb => {
                let encoded = Vec4::from(image.get_pixel(x, y).0);
                encoded.truncate().map(to_linear).extend(encoded.w)
            }
            Texels::Normalized(image) | Texels::Floats(image) => image.get_pixel(x, y).0.into(),
        };
        match component {
            Component::Channel(index) => texel[index],
            Component::Mask if self.has_alpha => texel.w,
            Component::Brightness | Component::Mask => texel.truncate().element_sum() / 3.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_texel(color: [u8; 4]) -> DecodedImages {
        DecodedImages::from([(0, RgbaImage::from_pixel(1, 1, Rgba(color)).into())])
    }

    #[test]
    fn a_colour_factor_is_multiplied_in_linear_light() {
        let texture = Texture::of_image(0).times([0.5, 1.0, 0.0, 0.5]);
        let baked = combine(&texture, one_texel([255, 128, 255, 255]), Map::BaseColor);
        assert_eq!(baked.as_bytes(), [188, 128, 0, 128]);
    }

    #[test]
    fn a_factor_above_one_is_not_clipped() {
        let texture = Texture::of_image(0).times([4.0, 1.0, 1.0, 1.0]);
        let baked = combine(&texture, one_texel([255; 4]), Map::Emissive);
        assert_eq!(baked.into_rgba32f().into_raw(), [4.0, 1.0, 1.0, 1.0]);
    }

    #[test]
    fn a_constant_roughness_is_not_rounded() {
        let baked = combine(
            &Texture::constant([0.3; 4]),
            DecodedImages::new(),
            Map::Roughness,
        );
        assert_eq!(baked.into_rgba32f().into_raw(), [0.3; 4]);
    }
}
