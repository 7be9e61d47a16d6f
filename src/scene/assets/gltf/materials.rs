//! Turns a glTF material into maps, with their factors, samplers and texture coordinates.

use glam::{Affine2, Vec2, Vec3};
use gltf::Document;
use gltf::texture::{MagFilter, MinFilter, Sampler, WrappingMode};
use serde_json::Value;
use wgpu_types::{AddressMode, FilterMode};

use super::json::{index, number, numbers};
use crate::scene::assets::material::{Image, Map, Material};
use crate::scene::assets::sampling::Sampling;
use crate::scene::assets::texture::{ALPHA, BLUE, Channel, GREEN, RED, Texture, UvMapping};

/// Reads one material. `images` holds the document's images, and gains an
/// [`Image::Unreadable`] for each texture that has no image which can be read.
pub fn read(material: &gltf::Material, document: &Document, images: &mut Vec<Image>) -> Material {
    let json = &as_json(material, document);
    let mut reader = Reader {
        document,
        images,
        material: Material::default(),
    };

    // Beside this extension, the core model is only there for the programs that lack it.
    let specular_glossiness = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    if specular_glossiness.is_object() {
        reader.read_specular_glossiness(specular_glossiness);
    } else {
        reader.read_metallic_roughness(&json["pbrMetallicRoughness"]);
        let specular = &json["extensions"]["KHR_materials_specular"];
        if specular.is_object() {
            reader.read_specular(specular);
        }
    }

    reader.read_emissive(json, material.emissive_factor().into());
    if let Some(normal) = material.normal_texture() {
        reader.read_normal(&json["normalTexture"], normal.scale());
    }
    if let Some(occlusion) = material.occlusion_texture() {
        reader.read_occlusion(&json["occlusionTexture"], occlusion.strength());
    }
    reader.material
}

/// Extensions refer to textures as the core does, but the `gltf` crate has types only for
/// the core. As JSON, one function can read both.
fn as_json(material: &gltf::Material, document: &Document) -> Value {
    let Some(index) = material.index() else {
        return Value::Null;
    };
    serde_json::to_value(&document.as_json().materials[index]).unwrap_or(Value::Null)
}

/// A material that is being read.
struct Reader<'a> {
    document: &'a Document,
    images: &'a mut Vec<Image>,
    material: Material,
}

impl Reader<'_> {
    fn read_metallic_roughness(&mut self, model: &Value) {
        let color = numbers(&model["baseColorFactor"]).unwrap_or([1.0; 4]);
        let base_color = self.texture(&model["baseColorTexture"]).times(color);
        self.material.set(Map::BaseColor, base_color);

        let roughness = number(&model["roughnessFactor"]).unwrap_or(1.0);
        let metalness = number(&model["metallicFactor"]).unwrap_or(1.0);
        let texture = self.texture(&model["metallicRoughnessTexture"]);
        let factors = [1.0, roughness, metalness, 1.0];
        self.material
            .set(Map::MetallicRoughness, texture.times(factors));
    }

    /// Puts the colour and the strength of `KHR_materials_specular` into one map.
    fn read_specular(&mut self, extension: &Value) {
        let [red, green, blue] = numbers(&extension["specularColorFactor"]).unwrap_or([1.0; 3]);
        let strength = number(&extension["specularFactor"]).unwrap_or(1.0);
        let strength_texture = self.texture(&extension["specularTexture"]);
        let mut texture = self.texture(&extension["specularColorTexture"]);
        texture.copy_channel(ALPHA, &strength_texture, ALPHA);
        self.material
            .set(Map::Specular, texture.times([red, green, blue, strength]));
    }

    /// Reads the older model as a material that is no metal. Its diffuse colour is then
    /// the base colour, and its glossiness is the opposite of roughness.
    fn read_specular_glossiness(&mut self, model: &Value) {
        let color = numbers(&model["diffuseFactor"]).unwrap_or([1.0; 4]);
        let base_color = self.texture(&model["diffuseTexture"]).times(color);
        self.material.set(Map::BaseColor, base_color);

        let [red, green, blue] = numbers(&model["specularFactor"]).unwrap_or([1.0; 3]);
        let glossiness = number(&model["glossinessFactor"]).unwrap_or(1.0);
        let specular = self
            .texture(&model["specularGlossinessTexture"])
            .times([red, green, blue, glossiness]);

        let mut metallic_roughness = specular.clone();
        metallic_roughness.channels = [Channel::constant(1.0); 4];
        metallic_roughness.channels[GREEN] = specular.channels[ALPHA].mul_add(-1.0, 1.0);
        metallic_roughness.channels[BLUE] = Channel::constant(0.0);
        self.material
            .set(Map::MetallicRoughness, metallic_roughness);
        self.material.set(Map::Specular, specular);
    }

    fn read_emissive(&mut self, material: &Value, color: Vec3) {
        let extension = &material["extensions"]["KHR_materials_emissive_strength"];
        let strength = number(&extension["emissiveStrength"]).unwrap_or(1.0);
        let factors = (color * strength).extend(1.0).to_array();
        let texture = self.texture(&material["emissiveTexture"]).times(factors);
        self.material.set(Map::Emissive, texture);
    }

    fn read_normal(&mut self, texture_info: &Value, scale: f32) {
        let texture = self.texture(texture_info).with_slopes_times(scale);
        self.material.set(Map::Normal, texture);
    }

    fn read_occlusion(&mut self, texture_info: &Value, strength: f32) {
        let mut texture = self.texture(texture_info);
        // Only red is defined, and the image often holds the roughness and metalness too.
        texture.channels[RED] = texture.channels[RED].mul_add(strength, 1.0 - strength);
        self.material.set(Map::Occlusion, texture);
    }

    /// Reads what the specification calls a `textureInfo`. If there is none, the texture
    /// is white.
    fn texture(&mut self, texture_info: &Value) -> Texture {
        let texture_index = index(&texture_info["index"]);
        match texture_index.and_then(|index| self.document.textures().nth(index)) {
            Some(texture) => Texture {
                sampling: sampling(&texture.sampler()),
                mapping: uv_mapping(texture_info),
                ..Texture::of_image(self.image_index(&texture))
            },
            None => Texture::white(),
        }
    }

    fn image_index(&mut self, texture: &gltf::Texture) -> usize {
        let core_image = texture.source().map(|image| image.index());
        let webp_image = texture
            .extension_value("EXT_texture_webp")
            .and_then(|extension| index(&extension["source"]));
        if let Some(index) = core_image.or(webp_image)
            && index < self.document.images().len()
        {
            return index;
        }
        let message = why_it_has_no_image(texture);
        self.images.push(Image::Unreadable { message });
        self.images.len() - 1
    }
}

fn why_it_has_no_image(texture: &gltf::Texture) -> String {
    let index = texture.index();
    match texture.extensions().and_then(|all| all.keys().next()) {
        Some(extension) => format!("texture {index} needs a decoder for `{extension}`"),
        None => format!("texture {index} has no image"),
    }
}

fn uv_mapping(texture_info: &Value) -> UvMapping {
    let transform = &texture_info["extensions"]["KHR_texture_transform"];
    let set = index(&transform["texCoord"]).or(index(&texture_info["texCoord"]));
    let scale = numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from);
    let offset = numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from);
    // The rotation is counter-clockwise with `v` pointing down, which is negative in
    // glam.
    let angle = -number(&transform["rotation"]).unwrap_or(0.0);
    UvMapping {
        set: set.unwrap_or(0),
        map_from_set: Affine2::from_scale_angle_translation(scale, angle, offset),
    }
}

fn sampling(sampler: &Sampler) -> Sampling {
    use FilterMode::{Linear, Nearest};
    let magnify = match sampler.mag_filter() {
        Some(MagFilter::Nearest) => Nearest,
        Some(MagFilter::Linear) | None => Linear,
    };
    let (minify, between_levels) = match sampler.min_filter() {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    let wrap = [sampler.wrap_s(), sampler.wrap_t()].map(|mode| match mode {
        WrappingMode::ClampToEdge => AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => AddressMode::MirrorRepeat,
        WrappingMode::Repeat => AddressMode::Repeat,
    });
    Sampling {
        magnify,
        minify,
        between_levels,
        wrap,
    }
}
