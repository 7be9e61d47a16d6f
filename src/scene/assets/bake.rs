//! Turns one map of each of a mesh's materials into pixels, with the factors multiplied in, so that a shader needs
//! only the texture.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use glam::{Vec3, Vec4};
use image::{DynamicImage, Rgba, Rgba32FImage, RgbaImage, imageops};

use super::decode::{Orientation, decode, is_eight_bit, is_float};
use super::material::{ALPHA, BLUE, Channel, GREEN, Image, Lane, RED, Texture};
use super::pixels::{from_bytes, to_bytes};
use super::{ImageOptions, Layers, Map, Mesh, Pixels};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, push_once};
use crate::scene::config::color::{to_linear, to_srgb};
use crate::source::{File, Files, Role, shown};
use crate::threads::map_in_parallel;

/// MTL does not say how high a bump is. Here white is above black by this share of the image's width.
const BUMP_HEIGHT: f32 = 1.0 / 128.0;

/// An image is copied for each factor that it is multiplied by. This many texels take over a gigabyte.
const MOST_TEXELS_OF_COPIES: u64 = 1 << 28;

#[derive(Debug)]
pub struct BakedMap {
    /// In the order of the mesh's materials.
    pub by_material: Vec<Arc<Pixels>>,
    /// One for each image that cannot be read.
    pub warnings: Vec<Diagnostic>,
}

pub fn bake_map(mesh: &Mesh, map: Map, image_options: ImageOptions, files: &mut Files) -> BakedMap {
    let neutral = Texture::of(None).times(map.neutral());
    let textures: Vec<_> = mesh
        .materials
        .iter()
        .map(|material| material.maps.get(&map).unwrap_or(&neutral))
        .collect();

    // Materials often share an image, and many differ in nothing that this map shows.
    let mut seen = HashSet::new();
    let mut by_images = BTreeMap::<BTreeSet<usize>, Vec<&Texture>>::new();
    for texture in textures
        .iter()
        .filter(|texture| seen.insert(recipe(texture)))
    {
        by_images
            .entry(texture.images().collect())
            .or_default()
            .push(texture);
    }
    let encoded: BTreeMap<_, _> = by_images
        .keys()
        .flatten()
        .map(|index| (*index, fetch(mesh, *index, files)))
        .collect();
    let groups: Vec<_> = by_images.into_values().collect();
    let baked = map_in_parallel(&groups, |group| {
        bake_group(group, &encoded, mesh, map, image_options)
    });

    let mut pixels_of_recipe = HashMap::new();
    let mut warnings = vec![];
    for (group, (pixels, warning)) in groups.iter().zip(baked) {
        pixels_of_recipe.extend(group.iter().map(|texture| recipe(texture)).zip(pixels));
        warning
            .into_iter()
            .for_each(|warning| push_once(&mut warnings, warning));
    }
    let by_material = textures
        .iter()
        .map(|texture| pixels_of_recipe[&recipe(texture)].clone())
        .collect();
    BakedMap {
        by_material,
        warnings,
    }
}

/// The pixels of each of some textures that have the same images, which are decoded once.
fn bake_group(
    group: &[&Texture],
    encoded: &BTreeMap<usize, Encoded>,
    mesh: &Mesh,
    map: Map,
    image_options: ImageOptions,
) -> (Vec<Arc<Pixels>>, Option<Diagnostic>) {
    let bake =
        |texture: &Texture, images| into_pixels(combine(texture, images, map), map, image_options);
    let images = match decode_all(group[0], encoded) {
        Ok(images) => images,
        Err(error) => {
            let warning = Diagnostic {
                severity: Severity::Warning,
                ..error
            };
            let pixels = group
                .iter()
                .map(|texture| bake(&without_images(texture, map), BTreeMap::new()))
                .collect();
            return (
                pixels,
                Some(warning.note(format!("the mesh is drawn without this {} map", map.name()))),
            );
        }
    };
    if let [only] = group {
        return (vec![bake(only, images)], None);
    }
    let texels = images
        .values()
        .map(|image| u64::from(image.width()) * u64::from(image.height()))
        .max()
        .unwrap_or(1);
    if texels * group.len() as u64 <= MOST_TEXELS_OF_COPIES {
        return (
            map_in_parallel(group, |texture| bake(texture, images.clone())),
            None,
        );
    }
    let message = format!(
        "{} materials of `{}` give one large {} map other factors, and all are drawn with those of the first",
        group.len(),
        shown(&mesh.path),
        map.name()
    );
    let warning = Diagnostic::warning(Code::Limit, message)
        .in_file(&mesh.path)
        .help("scale that image down");
    (vec![bake(group[0], images); group.len()], Some(warning))
}

/// All that a texture's pixels depend on, in a form that can be hashed.
fn recipe(texture: &Texture) -> impl std::hash::Hash + Eq + use<> {
    let channels = texture
        .channels
        .map(|one| (one.image, one.lane, one.scale.to_bits(), one.bias.to_bits()));
    (channels, texture.bump_strength.map(f32::to_bits))
}

type Encoded = Result<Arc<File>>;

fn fetch(mesh: &Mesh, index: usize, files: &mut Files) -> Encoded {
    match &mesh.images[index] {
        Image::File(path) => files
            .read(path, Role::Asset)
            .map_err(|error| Diagnostic::unreadable(path, &error)),
        Image::Embedded(file) => Ok(file.clone()),
        Image::Unreadable(reason) => Err(Diagnostic::error(Code::Asset, reason)
            .in_file(&mesh.path)
            .help("export the mesh again, with PNG or JPEG files as its textures")),
    }
}

fn decode_all(
    texture: &Texture,
    encoded: &BTreeMap<usize, Encoded>,
) -> Result<BTreeMap<usize, DynamicImage>> {
    let mut images = BTreeMap::new();
    for index in texture.images().collect::<BTreeSet<_>>() {
        let file = encoded[&index].clone()?;
        images.insert(
            index,
            decode(&file.bytes, &file.path, Orientation::AsStored)?,
        );
    }
    Ok(images)
}

/// What is left of a texture whose image cannot be read.
fn without_images(texture: &Texture, map: Map) -> Texture {
    // The factors of the other maps mean nothing by themselves: an emissive one would light the whole mesh up.
    if map != Map::BaseColor {
        return Texture::of(None).times(map.neutral());
    }
    Texture {
        channels: texture.channels.map(|channel| Channel {
            image: None,
            ..channel
        }),
        ..texture.clone()
    }
}

/// An image as a file would have it: colours are in sRGB, unless they are floats.
fn combine(texture: &Texture, mut images: BTreeMap<usize, DynamicImage>, map: Map) -> DynamicImage {
    if let Some(strength) = texture.bump_strength
        && let Some(image) = images.values_mut().next()
        && !looks_like_normals(image)
    {
        return normals_from_heights(image, strength).into();
    }
    let first = images.keys().next().copied();
    if texture.channels == Texture::of(first).channels
        && let Some((_, image)) = images.pop_first()
    {
        return image;
    }
    mix_channels(texture, images, map)
}

fn mix_channels(
    texture: &Texture,
    images: BTreeMap<usize, DynamicImage>,
    map: Map,
) -> DynamicImage {
    let width = images.values().map(DynamicImage::width).max().unwrap_or(1);
    let height = images.values().map(DynamicImage::height).max().unwrap_or(1);
    let stays_in_range = |channel: &Channel| {
        [channel.bias, channel.bias + channel.scale]
            .iter()
            .all(is_unit)
    };
    // A roughness of 0.3 should not be rounded. A flat colour is, so that it has the same format as an image.
    let is_flat_data = images.is_empty() && !map.is_color();
    let fits_bytes = images.values().all(is_eight_bit)
        && texture.channels.iter().all(stays_in_range)
        && !is_flat_data;
    let sources: BTreeMap<_, _> = images
        .into_iter()
        .map(|(index, image)| (index, Source::new(image, width, height)))
        .collect();
    let inputs = texture
        .channels
        .map(|channel| channel.image.map(|index| &sources[&index]));
    let linear_at = |x: u32, y: u32| {
        Vec4::from_array(std::array::from_fn(|index| {
            let channel = &texture.channels[index];
            let is_color = map.is_color() && index != ALPHA;
            let value =
                inputs[index].map_or(1.0, |source| source.read(x, y, channel.lane, is_color));
            value * channel.scale + channel.bias
        }))
    };
    if fits_bytes {
        RgbaImage::from_fn(width, height, |x, y| {
            Rgba(to_bytes(linear_at(x, y), map.is_color()))
        })
        .into()
    } else {
        Rgba32FImage::from_fn(width, height, |x, y| Rgba(linear_at(x, y).into())).into()
    }
}

fn is_unit(value: &f32) -> bool {
    (0.0..=1.0).contains(value)
}

/// An image that channels are read from, at the size of the result.
struct Source {
    texels: Texels,
    has_alpha: bool,
}

enum Texels {
    Bytes(RgbaImage),
    /// From 16 bits, so colours are in sRGB.
    Encoded(Rgba32FImage),
    Linear(Rgba32FImage),
}

impl Source {
    fn new(mut image: DynamicImage, width: u32, height: u32) -> Self {
        if (image.width(), image.height()) != (width, height) {
            image = image.resize_exact(width, height, imageops::FilterType::Triangle);
        }
        let has_alpha = image.color().has_alpha();
        let texels = if is_eight_bit(&image) {
            Texels::Bytes(image.into_rgba8())
        } else if is_float(&image) {
            Texels::Linear(image.into_rgba32f())
        } else {
            Texels::Encoded(image.into_rgba32f())
        };
        Self { texels, has_alpha }
    }

    fn read(&self, x: u32, y: u32, lane: Lane, is_color: bool) -> f32 {
        let texel = match &self.texels {
            Texels::Bytes(image) => from_bytes(image.get_pixel(x, y).0, is_color),
            Texels::Encoded(image) if is_color => {
                let texel = Vec4::from(image.get_pixel(x, y).0);
                texel.truncate().map(to_linear).extend(texel.w)
            }
            Texels::Encoded(image) | Texels::Linear(image) => image.get_pixel(x, y).0.into(),
        };
        match lane {
            Lane::Index(index) => texel[index],
            Lane::Mask if self.has_alpha => texel.w,
            Lane::Brightness | Lane::Mask => texel.truncate().element_sum() / 3.0,
        }
    }
}

/// Exporters put both heights and normals under MTL's `bump`. Normals point out of the surface, so they are bluish.
fn looks_like_normals(image: &DynamicImage) -> bool {
    let mean = image.thumbnail_exact(1, 1).into_rgb32f().get_pixel(0, 0).0;
    mean[BLUE] > 0.7 && mean[BLUE] > mean[RED].min(mean[GREEN]) + 0.15
}

fn normals_from_heights(image: &DynamicImage, strength: f32) -> RgbaImage {
    let heights = image.to_luma32f();
    let (width, height) = heights.dimensions();
    let at = |x: u32, y: u32| heights.get_pixel(x % width, y % height).0[0];
    // The two neighbours that give a slope are two texels apart.
    let steepness = strength * BUMP_HEIGHT * width as f32 / 2.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let rise_to_right = at(x + 1, y) - at(x + width - 1, y);
        let rise_to_top = at(x, y + height - 1) - at(x, y + 1);
        let normal =
            Vec3::new(-rise_to_right * steepness, -rise_to_top * steepness, 1.0).normalize();
        Rgba(to_bytes((normal * 0.5 + 0.5).extend(1.0), false))
    })
}

fn into_pixels(mut image: DynamicImage, map: Map, image_options: ImageOptions) -> Arc<Pixels> {
    // A shader that takes its colours unconverted expects them in sRGB, as bytes would have them.
    if let DynamicImage::ImageRgba32F(floats) = &mut image
        && map.is_color()
        && !image_options.srgb
    {
        for pixel in floats.pixels_mut() {
            pixel.0[..ALPHA]
                .iter_mut()
                .for_each(|lane| *lane = to_srgb(*lane));
        }
    }
    Layers::new(vec![image], image_options.srgb).into_pixels(image_options)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_pixel(color: [u8; 4]) -> BTreeMap<usize, DynamicImage> {
        BTreeMap::from([(0, RgbaImage::from_pixel(1, 1, Rgba(color)).into())])
    }

    #[test]
    fn a_colour_factor_is_multiplied_in_linear_light() {
        let texture = Texture::of(Some(0)).times([0.5, 1.0, 0.0, 0.5]);
        let baked = combine(&texture, one_pixel([255, 128, 255, 255]), Map::BaseColor);
        assert_eq!(baked.as_bytes(), [188, 128, 0, 128]);
    }

    #[test]
    fn a_factor_above_one_is_not_clipped() {
        let texture = Texture::of(Some(0)).times([4.0, 1.0, 1.0, 1.0]);
        let baked = combine(&texture, one_pixel([255; 4]), Map::Emissive);
        assert_eq!(baked.into_rgba32f().get_pixel(0, 0).0, [4.0, 1.0, 1.0, 1.0]);
    }

    #[test]
    fn heights_that_rise_to_the_right_give_normals_that_lean_left() {
        let ramp = image::GrayImage::from_fn(256, 1, |x, _| image::Luma([x as u8]));
        let [red, green, blue, _] = normals_from_heights(&ramp.into(), 50.0).get_pixel(100, 0).0;
        assert!(
            red < 100 && green == 128 && blue > 200,
            "{red} {green} {blue}"
        );
    }
}
