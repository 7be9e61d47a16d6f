//! Images as the bytes of a texture: its format, its layers and its mipmaps.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};
use half::f16;
use image::{DynamicImage, Rgba32FImage, RgbaImage, imageops};
use wgpu_types::TextureFormat;

use super::decode::{is_eight_bit, is_float};
use super::mipmaps;
use crate::scene::config::color::{to_byte, to_linear, to_srgb};

/// Fine enough that every byte survives the way to linear and back.
const STEPS: usize = 8191;
static LINEAR_OF_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f32 / 255.0)));
static BYTE_OF_LINEAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=STEPS)
        .map(|step| to_byte(to_srgb(step as f32 / STEPS as f32)))
        .collect()
});

/// How an image is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageOptions {
    /// Its bytes are colours in sRGB, and not data. Float images are always linear.
    pub srgb: bool,
    pub mipmaps: bool,
    /// The device can filter 32-bit floats, or the shader asks for no filtering.
    pub allows_float32: bool,
}

/// Images of one size.
pub enum Layers {
    Bytes(Vec<RgbaImage>),
    Floats {
        images: Vec<Rgba32FImage>,
        needs_float32: bool,
    },
}

#[derive(Debug)]
pub struct Pixels {
    pub format: TextureFormat,
    pub width: u32,
    pub height: u32,
    pub layers: u32,
    pub levels: u32,
    /// Each layer with all its levels.
    pub bytes: Vec<u8>,
    /// It needs 32-bit floats, and got 16.
    pub is_rounded: bool,
}

/// The analysis makes each texture once, so one that is elsewhere in memory is another.
impl PartialEq for Pixels {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Layers {
    /// Eight bits stay as they are. Anything finer becomes linear floats.
    pub fn new(images: Vec<DynamicImage>, srgb: bool) -> Self {
        if images.iter().all(is_eight_bit) {
            return Self::Bytes(images.into_iter().map(DynamicImage::into_rgba8).collect());
        }
        let linear = |image: DynamicImage| {
            let encoded = srgb && !is_float(&image);
            let mut floats = image.into_rgba32f();
            if encoded {
                floats
                    .pixels_mut()
                    .flat_map(|pixel| &mut pixel.0[..3])
                    .for_each(|lane| *lane = to_linear(*lane));
            }
            floats
        };
        Self::floats(images.into_iter().map(linear).collect())
    }

    fn floats(images: Vec<Rgba32FImage>) -> Self {
        let needs_float32 = !images.iter().all(|image| fits_halves(image));
        Self::Floats {
            images,
            needs_float32,
        }
    }

    pub fn plain(color: [f32; 4], srgb: bool) -> Self {
        if !srgb || color.iter().any(|lane| !(0.0..=1.0).contains(lane)) {
            return Self::floats(vec![Rgba32FImage::from_pixel(1, 1, color.into())]);
        }
        Self::Bytes(vec![RgbaImage::from_pixel(
            1,
            1,
            to_bytes(color.into(), true).into(),
        )])
    }

    /// The six faces of a cube, from a panorama that spans all directions.
    pub fn wrap_around_cube(self) -> Self {
        fn faces<P: image::Pixel>(
            panorama: &image::ImageBuffer<P, Vec<P::Subpixel>>,
        ) -> Vec<image::ImageBuffer<P, Vec<P::Subpixel>>> {
            cube_faces((panorama.width() / 4).max(1), |direction| {
                let (u, v) = (
                    0.5 + direction.x.atan2(-direction.z) / TAU,
                    direction.y.clamp(-1.0, 1.0).acos() / PI,
                );
                imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0))
                    .unwrap_or(*panorama.get_pixel(0, 0))
            })
        }
        match self {
            Self::Bytes(images) => Self::Bytes(faces(&images[0])),
            Self::Floats {
                images,
                needs_float32,
            } => Self::Floats {
                images: faces(&images[0]),
                needs_float32,
            },
        }
    }

    pub fn first_only(mut self) -> Self {
        match &mut self {
            Self::Bytes(images) => images.truncate(1),
            Self::Floats { images, .. } => images.truncate(1),
        }
        self
    }

    pub fn into_pixels(self, image_options: ImageOptions) -> Arc<Pixels> {
        let ((width, height), layers) = match &self {
            Self::Bytes(images) => (images[0].dimensions(), images.len() as u32),
            Self::Floats { images, .. } => (images[0].dimensions(), images.len() as u32),
        };
        let levels = if image_options.mipmaps {
            width.max(height).ilog2() + 1
        } else {
            1
        };
        let srgb = image_options.srgb;
        let mut bytes = vec![];
        let mut is_rounded = false;
        let format = match self {
            Self::Bytes(images) => {
                for image in images {
                    let chain = mipmaps::chain(
                        image,
                        levels,
                        |texel| from_bytes(texel, srgb),
                        |v| to_bytes(v, srgb),
                    );
                    chain
                        .iter()
                        .for_each(|level| bytes.extend_from_slice(level));
                }
                if srgb {
                    TextureFormat::Rgba8UnormSrgb
                } else {
                    TextureFormat::Rgba8Unorm
                }
            }
            Self::Floats {
                images,
                needs_float32,
            } => {
                let is_float32 = needs_float32 && image_options.allows_float32;
                is_rounded = needs_float32 && !is_float32;
                for level in images
                    .into_iter()
                    .flat_map(|image| mipmaps::chain(image, levels, Vec4::from, Vec4::into))
                {
                    if is_float32 {
                        bytes.extend_from_slice(bytemuck::cast_slice(&level));
                    } else {
                        bytes.extend(level.iter().flat_map(|lane| to_half(*lane).to_le_bytes()));
                    }
                }
                if is_float32 {
                    TextureFormat::Rgba32Float
                } else {
                    TextureFormat::Rgba16Float
                }
            }
        };
        Arc::new(Pixels {
            format,
            width,
            height,
            layers,
            levels,
            bytes,
            is_rounded,
        })
    }
}

/// Infinity would spread through filters, so what is brighter than a half can say becomes the brightest half.
fn to_half(lane: f32) -> f16 {
    f16::from_f32(lane.clamp(f16::MIN.into(), f16::MAX.into()))
}

/// Whether 16-bit floats hold these as they are. That is so for most HDR and EXR files, and halves their memory.
fn fits_halves(lanes: &[f32]) -> bool {
    lanes
        .iter()
        .all(|lane| !lane.is_finite() || to_half(*lane).to_f32() == *lane)
}

pub(super) fn from_bytes([r, g, b, a]: [u8; 4], srgb: bool) -> Vec4 {
    let color = [r, g, b].map(|byte| {
        if srgb {
            LINEAR_OF_BYTE[usize::from(byte)]
        } else {
            f32::from(byte) / 255.0
        }
    });
    Vec3::from(color).extend(f32::from(a) / 255.0)
}

pub(super) fn to_bytes(linear: Vec4, srgb: bool) -> [u8; 4] {
    let [r, g, b] = linear.truncate().to_array().map(|lane| {
        if srgb {
            BYTE_OF_LINEAR[((lane * STEPS as f32 + 0.5) as usize).min(STEPS)]
        } else {
            to_byte(lane)
        }
    });
    [r, g, b, to_byte(linear.w)]
}

/// In the order +X, -X, +Y, -Y, +Z, -Z.
pub(super) fn cube_faces<P: image::Pixel>(
    side: u32,
    color: impl Fn(Vec3) -> P,
) -> Vec<image::ImageBuffer<P, Vec<P::Subpixel>>> {
    let face = |face: usize| {
        image::ImageBuffer::from_fn(side, side, |x, y| {
            let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
            let directions = [
                [1.0, -v, -u],
                [-1.0, -v, u],
                [u, 1.0, v],
                [u, -1.0, -v],
                [u, -v, 1.0],
                [-u, -v, -1.0],
            ];
            color(Vec3::from(directions[face]).normalize())
        })
    };
    (0..6).map(face).collect()
}
