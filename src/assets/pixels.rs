//! Images as the bytes of a texture: its format, its layers and its mipmaps.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, LazyLock};

use glam::{Vec3, Vec4};
use half::f16;
use image::{DynamicImage, Rgba32FImage, RgbaImage, imageops};
use wgpu_types::TextureFormat;

use crate::config::color::{to_byte, to_linear, to_srgb};

/// Fine enough that every byte survives the way to linear and back.
const STEPS: usize = 8191;
static LINEAR_OF_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f32 / 255.0)));
static BYTE_OF_LINEAR: LazyLock<Vec<u8>> =
    LazyLock::new(|| (0..=STEPS).map(|step| to_byte(to_srgb(step as f32 / STEPS as f32))).collect());

/// How an image is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Treatment {
    /// Its bytes are colours in sRGB, and not data. Float images are always linear.
    pub srgb: bool,
    pub mipmaps: bool,
}

/// Images of one size.
pub enum Layers {
    Bytes(Vec<RgbaImage>),
    Floats(Vec<Rgba32FImage>),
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
        if images.iter().all(|image| image.color().bytes_per_pixel() == image.color().channel_count()) {
            return Self::Bytes(images.into_iter().map(DynamicImage::into_rgba8).collect());
        }
        let linear = |image: DynamicImage| {
            let encoded = srgb && !matches!(image, DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_));
            let mut floats = image.into_rgba32f();
            if encoded {
                floats.pixels_mut().flat_map(|pixel| &mut pixel.0[..3]).for_each(|lane| *lane = to_linear(*lane));
            }
            floats
        };
        Self::Floats(images.into_iter().map(linear).collect())
    }

    pub fn plain(color: [f32; 4], srgb: bool) -> Self {
        if !srgb || color.iter().any(|lane| !(0.0..=1.0).contains(lane)) {
            return Self::Floats(vec![Rgba32FImage::from_pixel(1, 1, color.into())]);
        }
        Self::Bytes(vec![RgbaImage::from_pixel(1, 1, encode(color.into(), true).into())])
    }

    /// The six faces of a cube, from a panorama that spans all directions.
    pub fn wrap_around_cube(self) -> Self {
        fn faces<P: image::Pixel>(
            panorama: &image::ImageBuffer<P, Vec<P::Subpixel>>,
        ) -> Vec<image::ImageBuffer<P, Vec<P::Subpixel>>> {
            cube_faces((panorama.width() / 4).max(1), |direction| {
                let (u, v) = (0.5 + direction.x.atan2(-direction.z) / TAU, direction.y.clamp(-1.0, 1.0).acos() / PI);
                imageops::sample_bilinear(panorama, u.clamp(0.0, 1.0), v.clamp(0.0, 1.0))
                    .unwrap_or(*panorama.get_pixel(0, 0))
            })
        }
        match self {
            Self::Bytes(images) => Self::Bytes(faces(&images[0])),
            Self::Floats(images) => Self::Floats(faces(&images[0])),
        }
    }

    pub fn first_only(mut self) -> Self {
        match &mut self {
            Self::Bytes(images) => images.truncate(1),
            Self::Floats(images) => images.truncate(1),
        }
        self
    }

    /// Multiplies every pixel by a linear colour.
    pub fn tint(&mut self, factor: [f32; 4], srgb: bool) {
        let factor = Vec4::from(factor);
        match self {
            _ if factor == Vec4::ONE => {}
            Self::Bytes(images) => images
                .iter_mut()
                .flat_map(|i| i.pixels_mut())
                .for_each(|p| p.0 = encode(decode(p.0, srgb) * factor, srgb)),
            Self::Floats(images) => {
                images.iter_mut().flat_map(|i| i.pixels_mut()).for_each(|p| p.0 = (Vec4::from(p.0) * factor).into())
            }
        }
    }

    pub fn into_pixels(self, Treatment { srgb, mipmaps }: Treatment) -> Arc<Pixels> {
        let ((width, height), layers) = match &self {
            Self::Bytes(images) => (images[0].dimensions(), images.len() as u32),
            Self::Floats(images) => (images[0].dimensions(), images.len() as u32),
        };
        let levels = if mipmaps { width.max(height).ilog2() + 1 } else { 1 };
        let mut bytes = vec![];
        let format = match self {
            Self::Bytes(images) => {
                for level in images
                    .into_iter()
                    .flat_map(|image| mip_chain(image, levels, move |p| decode(p, srgb), move |v| encode(v, srgb)))
                {
                    bytes.extend_from_slice(&level);
                }
                if srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
            }
            Self::Floats(images) => {
                // The sun in a panorama can be brighter than a half can say, and infinity would spread.
                let half = |lane: &f32| f16::from_f32(lane.clamp(f16::MIN.into(), f16::MAX.into())).to_le_bytes();
                for level in images.into_iter().flat_map(|image| mip_chain(image, levels, Vec4::from, Vec4::into)) {
                    bytes.extend(level.iter().flat_map(half));
                }
                TextureFormat::Rgba16Float
            }
        };
        Arc::new(Pixels { format, width, height, layers, levels, bytes })
    }
}

fn decode([r, g, b, a]: [u8; 4], srgb: bool) -> Vec4 {
    let color = [r, g, b].map(|byte| if srgb { LINEAR_OF_BYTE[usize::from(byte)] } else { f32::from(byte) / 255.0 });
    Vec3::from(color).extend(f32::from(a) / 255.0)
}

fn encode(linear: Vec4, srgb: bool) -> [u8; 4] {
    let [r, g, b] = linear.truncate().to_array().map(|lane| {
        if srgb { BYTE_OF_LINEAR[((lane * STEPS as f32 + 0.5) as usize).min(STEPS)] } else { to_byte(lane) }
    });
    [r, g, b, to_byte(linear.w)]
}

type Image<T> = image::ImageBuffer<image::Rgba<T>, Vec<T>>;

/// Each level averages the last in linear light, which the image crate's filters do not.
fn mip_chain<T>(
    full: Image<T>,
    levels: u32,
    read: impl Fn([T; 4]) -> Vec4,
    write: impl Fn(Vec4) -> [T; 4],
) -> impl Iterator<Item = Image<T>>
where
    image::Rgba<T>: image::Pixel<Subpixel = T>,
    T: image::Primitive,
{
    let mut left = levels;
    std::iter::successors(Some(full), move |above| {
        left -= 1;
        let (width, height) = above.dimensions();
        let at = |x: u32, y: u32| read(above.get_pixel(x.min(width - 1), y.min(height - 1)).0);
        let average = |x: u32, y: u32| {
            (at(2 * x, 2 * y) + at(2 * x + 1, 2 * y) + at(2 * x, 2 * y + 1) + at(2 * x + 1, 2 * y + 1)) / 4.0
        };
        (left > 0)
            .then(|| Image::from_fn((width / 2).max(1), (height / 2).max(1), |x, y| image::Rgba(write(average(x, y)))))
    })
}

/// In the order +X, -X, +Y, -Y, +Z, -Z.
pub(super) fn cube_faces<P: image::Pixel>(
    side: u32,
    color: impl Fn(Vec3) -> P,
) -> Vec<image::ImageBuffer<P, Vec<P::Subpixel>>> {
    let face = |face: usize| {
        image::ImageBuffer::from_fn(side, side, |x, y| {
            let [u, v] = [x, y].map(|at| (at as f32 + 0.5) / side as f32 * 2.0 - 1.0);
            let directions = [[1.0, -v, -u], [-1.0, -v, u], [u, 1.0, v], [u, -1.0, -v], [u, -v, 1.0], [-u, -v, -1.0]];
            color(Vec3::from(directions[face]).normalize())
        })
    };
    (0..6).map(face).collect()
}
