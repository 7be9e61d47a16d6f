//! A glTF material as maps, with their factors, samplers and texture coordinates.

use glam::{Affine2, Vec2, Vec3};
use gltf::Document;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use serde_json::Value;
use wgpu_types::{AddressMode, FilterMode};

use super::{index, number, numbers};
use crate::scene::assets::material::{
    ALPHA, BLUE, Channel, GREEN, Image, Map, Mapping, Material, RED, Sampling, Texture,
};

/// `images` has those of the document, and gains one for each texture that has no image which can be read.
pub fn read(material: &gltf::Material, document: &Document, images: &mut Vec<Image>) -> Material {
    // Extensions refer to textures as the core does, but the crate has types only for the core. As JSON they are alike.
    let json = material
        .index()
        .and_then(|index| serde_json::to_value(&document.as_json().materials[index]).ok());
    let json = json.unwrap_or_default();
    let mut textures = Textures { document, images };
    let mut result = Material::default();

    let older_model = &json["extensions"]["KHR_materials_pbrSpecularGlossiness"];
    // Beside that extension, the usual model is only there for the programs that lack it.
    if older_model.is_object() {
        add_specular_glossiness(older_model, &mut textures, &mut result);
    } else {
        add_metallic_roughness(&json, &mut textures, &mut result);
    }

    let strength =
        number(&json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"])
            .unwrap_or(1.0);
    let glow = Vec3::from(material.emissive_factor()) * strength;
    result.maps.insert(
        Map::Emissive,
        textures
            .read(&json["emissiveTexture"])
            .times(glow.extend(1.0).into()),
    );

    if let Some(normal) = material.normal_texture() {
        result.maps.insert(
            Map::Normal,
            textures
                .read(&json["normalTexture"])
                .with_slopes_times(normal.scale()),
        );
    }
    if let Some(occlusion) = material.occlusion_texture() {
        let mut texture = textures.read(&json["occlusionTexture"]);
        // Only red is defined, and the image often holds the roughness and the metalness too.
        texture.channels[RED] =
            texture.channels[RED].then(occlusion.strength(), 1.0 - occlusion.strength());
        result.maps.insert(Map::Occlusion, texture);
    }
    result
}

fn add_metallic_roughness(json: &Value, textures: &mut Textures, material: &mut Material) {
    let model = &json["pbrMetallicRoughness"];
    let color = numbers(&model["baseColorFactor"]).unwrap_or([1.0; 4]);
    material.maps.insert(
        Map::BaseColor,
        textures.read(&model["baseColorTexture"]).times(color),
    );

    let roughness = number(&model["roughnessFactor"]).unwrap_or(1.0);
    let metalness = number(&model["metallicFactor"]).unwrap_or(1.0);
    let packed = textures.read(&model["metallicRoughnessTexture"]);
    material.set_metallic_roughness(packed.times([1.0, roughness, metalness, 1.0]));

    let specular = &json["extensions"]["KHR_materials_specular"];
    if specular.is_object() {
        let [red, green, blue] = numbers(&specular["specularColorFactor"]).unwrap_or([1.0; 3]);
        let strength = textures.read(&specular["specularTexture"]);
        let mut texture = textures.read(&specular["specularColorTexture"]);
        texture.take_channel(ALPHA, &strength, ALPHA);
        let factor = [
            red,
            green,
            blue,
            number(&specular["specularFactor"]).unwrap_or(1.0),
        ];
        material.maps.insert(Map::Specular, texture.times(factor));
    }
}

/// The diffuse colour is the base colour of a material that is no metal, and gloss is the opposite of roughness.
fn add_specular_glossiness(model: &Value, textures: &mut Textures, material: &mut Material) {
    let diffuse = numbers(&model["diffuseFactor"]).unwrap_or([1.0; 4]);
    material.maps.insert(
        Map::BaseColor,
        textures.read(&model["diffuseTexture"]).times(diffuse),
    );

    let [red, green, blue] = numbers(&model["specularFactor"]).unwrap_or([1.0; 3]);
    let gloss = number(&model["glossinessFactor"]).unwrap_or(1.0);
    let specular = textures
        .read(&model["specularGlossinessTexture"])
        .times([red, green, blue, gloss]);
    let mut packed = Texture {
        channels: [Channel::constant(1.0); 4],
        ..specular.clone()
    };
    packed.channels[GREEN] = specular.channels[ALPHA].then(-1.0, 1.0);
    packed.channels[BLUE] = Channel::constant(0.0);
    material.set_metallic_roughness(packed);
    material.maps.insert(Map::Specular, specular);
}

struct Textures<'a> {
    document: &'a Document,
    images: &'a mut Vec<Image>,
}

impl Textures<'_> {
    /// From what the specification calls a `textureInfo`. Without one, the texture is white.
    fn read(&mut self, info: &Value) -> Texture {
        let Some(texture) =
            index(&info["index"]).and_then(|index| self.document.textures().nth(index))
        else {
            return Texture::of(None);
        };
        Texture {
            sampling: sampling(&texture.sampler()),
            mapping: mapping(info),
            ..Texture::of(Some(self.image(&texture)))
        }
    }

    fn image(&mut self, texture: &gltf::Texture) -> usize {
        let webp = texture
            .extension_value("EXT_texture_webp")
            .and_then(|extension| index(&extension["source"]));
        let found = texture.source().map(|image| image.index()).or(webp);
        if let Some(index) = found.filter(|index| *index < self.document.images().len()) {
            return index;
        }
        let reason = match texture
            .extensions()
            .and_then(|extensions| extensions.keys().next())
        {
            Some(extension) => format!(
                "texture {} needs a decoder for `{extension}`",
                texture.index()
            ),
            None => format!("texture {} has no image", texture.index()),
        };
        self.images.push(Image::Unreadable(reason));
        self.images.len() - 1
    }
}

fn mapping(info: &Value) -> Mapping {
    let transform = &info["extensions"]["KHR_texture_transform"];
    Mapping {
        set: index(&transform["texCoord"])
            .or(index(&info["texCoord"]))
            .unwrap_or(0),
        map_from_set: Affine2::from_scale_angle_translation(
            numbers(&transform["scale"]).map_or(Vec2::ONE, Vec2::from),
            // It turns counter-clockwise, with `v` pointing down.
            -number(&transform["rotation"]).unwrap_or(0.0),
            numbers(&transform["offset"]).map_or(Vec2::ZERO, Vec2::from),
        ),
    }
}

fn sampling(sampler: &gltf::texture::Sampler) -> Sampling {
    use FilterMode::{Linear, Nearest};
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
    let magnify = if sampler.mag_filter() == Some(MagFilter::Nearest) {
        Nearest
    } else {
        Linear
    };
    Sampling {
        magnify,
        minify,
        between_levels,
        wrap,
    }
}
