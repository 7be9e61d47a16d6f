//! Bakes one map of each of a mesh's materials: it decodes the images and multiplies the
//! factors in, so that a shader needs only the texture.

mod bump;
mod combine;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use image::DynamicImage;

use super::decode::{Orientation, decode};
use super::material::{Image, Map};
use super::mesh::Mesh;
use super::pixels::{ImageOptions, Layers, Pixels};
use super::texel::Encoding;
use super::texture::{ALPHA, Component, Texture};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, push_once};
use crate::scene::config::color::to_srgb;
use crate::source::{File, Files, Role, shown};
use crate::threads::map_in_parallel;
use combine::{DecodedImages, combine};

/// An image is copied for each factor that it is multiplied by. This many texels in all
/// the copies take over a gigabyte.
const MAX_TEXELS_IN_COPIES: u64 = 1 << 28;

/// One map of every material of a mesh.
#[derive(Debug)]
pub struct BakedMap {
    /// They are in the order of the mesh's materials.
    pub by_material: Vec<Arc<Pixels>>,
    /// An image that cannot be read is only a warning, since the mesh can be drawn.
    pub warnings: Vec<Diagnostic>,
}

/// Bakes `map` for each material. A material that lacks the map gets its neutral value.
pub fn bake_map(mesh: &Mesh, map: Map, options: ImageOptions, files: &mut Files) -> BakedMap {
    let neutral = Texture::constant(map.neutral());
    let textures: Vec<&Texture> = mesh
        .materials
        .iter()
        .map(|material| material.get(map).unwrap_or(&neutral))
        .collect();
    let groups = group_by_images(&textures);
    let baker = Baker {
        mesh,
        map,
        options,
        image_files: read_image_files(mesh, &groups, files),
    };
    let baked_groups = map_in_parallel(&groups, |group| baker.bake_group(group));

    let mut pixels_by_key = HashMap::new();
    let mut warnings = vec![];
    for (group, baked) in groups.iter().zip(baked_groups) {
        for (texture, pixels) in group.textures.iter().zip(baked.pixels) {
            pixels_by_key.insert(TextureKey::of(texture), pixels);
        }
        if let Some(warning) = baked.warning {
            push_once(&mut warnings, warning);
        }
    }
    let by_material = textures
        .iter()
        .map(|texture| pixels_by_key[&TextureKey::of(texture)].clone())
        .collect();
    BakedMap {
        by_material,
        warnings,
    }
}

/// All that a texture's pixels depend on. Floats are kept as bits, so that it can be
/// hashed.
#[derive(PartialEq, Eq, Hash)]
struct TextureKey {
    images: [Option<usize>; 4],
    components: [Component; 4],
    scales: [u32; 4],
    biases: [u32; 4],
    bump_strength: Option<u32>,
}

impl TextureKey {
    fn of(texture: &Texture) -> Self {
        let channels = texture.channels;
        Self {
            images: channels.map(|channel| channel.image),
            components: channels.map(|channel| channel.component),
            scales: channels.map(|channel| channel.scale.to_bits()),
            biases: channels.map(|channel| channel.bias.to_bits()),
            bump_strength: texture.bump_strength.map(f32::to_bits),
        }
    }
}

/// Textures that are made from the same images, so that those are decoded only once.
struct Group<'a> {
    images: BTreeSet<usize>,
    /// No two of them have the same pixels.
    textures: Vec<&'a Texture>,
}

struct BakedGroup {
    /// The pixels of each texture of the group.
    pixels: Vec<Arc<Pixels>>,
    warning: Option<Diagnostic>,
}

/// Materials often share an image, and many differ in nothing that one map shows.
fn group_by_images<'a>(textures: &[&'a Texture]) -> Vec<Group<'a>> {
    let mut seen = HashSet::new();
    let mut by_images: BTreeMap<BTreeSet<usize>, Vec<&Texture>> = BTreeMap::new();
    for &texture in textures {
        if seen.insert(TextureKey::of(texture)) {
            let images = texture.images().collect();
            by_images.entry(images).or_default().push(texture);
        }
    }
    by_images
        .into_iter()
        .map(|(images, textures)| Group { images, textures })
        .collect()
}

/// Image files that are not decoded yet, by their indices in the mesh.
type ImageFiles = BTreeMap<usize, Result<Arc<File>>>;

/// This comes before the work on several threads, which cannot share `files`.
fn read_image_files(mesh: &Mesh, groups: &[Group], files: &mut Files) -> ImageFiles {
    let mut image_files = ImageFiles::new();
    for &index in groups.iter().flat_map(|group| &group.images) {
        let file = match &mesh.images[index] {
            Image::File(path) => files
                .read(path, Role::Asset)
                .map_err(|error| Diagnostic::unreadable(path, &error)),
            Image::Embedded(file) => Ok(file.clone()),
            Image::Unreadable { message } => Err(Diagnostic::error(Code::Asset, message)
                .in_file(&mesh.path)
                .help("export the mesh again, with PNG or JPEG files as its textures")),
        };
        image_files.insert(index, file);
    }
    image_files
}

/// What the baking of every group needs.
struct Baker<'a> {
    mesh: &'a Mesh,
    map: Map,
    options: ImageOptions,
    image_files: ImageFiles,
}

impl Baker<'_> {
    fn bake_group(&self, group: &Group) -> BakedGroup {
        let images = match self.decode_images(group) {
            Ok(images) => images,
            Err(error) => return self.bake_without_images(group, error),
        };
        let texels_in_copies = largest_texel_count(&images) * group.textures.len() as u64;
        let pixels = match group.textures[..] {
            [only] => vec![self.bake(only, images)],
            _ if texels_in_copies > MAX_TEXELS_IN_COPIES => {
                return self.bake_first_for_all(group, images);
            }
            _ => map_in_parallel(&group.textures, |texture| {
                self.bake(texture, images.clone())
            }),
        };
        BakedGroup {
            pixels,
            warning: None,
        }
    }

    fn decode_images(&self, group: &Group) -> Result<DecodedImages> {
        let mut images = DecodedImages::new();
        for &index in &group.images {
            let file = self.image_files[&index].clone()?;
            images.insert(
                index,
                decode(&file.bytes, &file.path, Orientation::AsStored)?,
            );
        }
        Ok(images)
    }

    /// Bakes what is left of a group when one of its images cannot be read.
    fn bake_without_images(&self, group: &Group, error: Diagnostic) -> BakedGroup {
        let pixels = group
            .textures
            .iter()
            .map(|texture| self.bake(&without_images(texture, self.map), DecodedImages::new()))
            .collect();
        let mut warning = error.note(format!(
            "the mesh is drawn without this {} map",
            self.map.name()
        ));
        warning.severity = Severity::Warning;
        BakedGroup {
            pixels,
            warning: Some(warning),
        }
    }

    /// Gives every texture the pixels of the first. It is for a group whose copies of the
    /// image would take too much memory.
    fn bake_first_for_all(&self, group: &Group, images: DecodedImages) -> BakedGroup {
        let count = group.textures.len();
        let message = format!(
            "{count} materials of `{}` give one large {} map other factors, \
             and all are drawn with those of the first",
            shown(&self.mesh.path),
            self.map.name()
        );
        let warning = Diagnostic::warning(Code::Limit, message)
            .in_file(&self.mesh.path)
            .help("scale that image down");
        BakedGroup {
            pixels: vec![self.bake(group.textures[0], images); count],
            warning: Some(warning),
        }
    }

    fn bake(&self, texture: &Texture, images: DecodedImages) -> Arc<Pixels> {
        let mut image = combine(texture, images, self.map);
        // A shader that takes its colours unconverted expects them in sRGB, as bytes have
        // them. Floats are linear, so they are converted.
        let wants_srgb_numbers = self.map.is_color() && self.options.encoding == Encoding::Linear;
        if wants_srgb_numbers && let DynamicImage::ImageRgba32F(floats) = &mut image {
            for pixel in floats.pixels_mut() {
                for channel in &mut pixel.0[..ALPHA] {
                    *channel = to_srgb(*channel);
                }
            }
        }
        Layers::new(vec![image], self.options.encoding).into_pixels(self.options)
    }
}

fn largest_texel_count(images: &DecodedImages) -> u64 {
    let texel_count = |image: &DynamicImage| u64::from(image.width()) * u64::from(image.height());
    images.values().map(texel_count).max().unwrap_or(1)
}

/// A base colour keeps its factor. The factors of the other maps mean nothing without
/// their images: an emissive factor would light the whole mesh up.
fn without_images(texture: &Texture, map: Map) -> Texture {
    if map != Map::BaseColor {
        return Texture::constant(map.neutral());
    }
    let mut factor = texture.clone();
    for channel in &mut factor.channels {
        channel.image = None;
    }
    factor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_textures_are_baked_once_and_an_image_is_decoded_once() {
        let plain = Texture::of_image(0);
        let tinted = Texture::of_image(0).times([0.5; 4]);
        let other = Texture::of_image(1);
        let groups = group_by_images(&[&plain, &other, &tinted, &plain]);
        assert_eq!(groups.len(), 2);
        assert_eq!(groups[0].textures, [&plain, &tinted]);
        assert_eq!(groups[1].textures, [&other]);
    }

    #[test]
    fn an_emissive_map_without_its_image_is_dark() {
        let left = without_images(&Texture::of_image(0), Map::Emissive);
        assert_eq!(left, Texture::constant([0.0, 0.0, 0.0, 1.0]));
    }
}
