//! Turns the statements of one MTL material into maps. That includes the statements for
//! physically based rendering that Blender and others add.
//!
//! Keywords are in lower case here, since exporters differ on their case.

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;

use super::map_options::MapOptions;
use crate::scene::assets::material::{Map, Material};
use crate::scene::assets::texture::{ALPHA, BLUE, Component, GREEN, RED, Texture};

/// The highest specular exponent that `Ns` may have.
const MAX_SHININESS: f32 = 1000.0;

/// What follows the keyword of a statement.
pub enum StatementKind {
    /// A colour or a number.
    Value,
    /// Options and an image file.
    Map,
    /// A map that would change the picture, and that no [`Map`] stands for.
    UnsupportedMap,
    /// Something that no map holds, such as an illumination model.
    Other,
}

impl StatementKind {
    pub fn of(keyword: &str) -> Self {
        match keyword {
            "kd" | "ks" | "ke" | "ns" | "d" | "tr" | "pr" | "pm" => Self::Value,
            "map_kd" | "map_ks" | "map_ke" | "map_ka" | "map_d" => Self::Map,
            "map_ns" | "map_pr" | "map_pm" => Self::Map,
            "norm" | "map_kn" | "map_bump" | "bump" => Self::Map,
            "disp" | "decal" | "refl" => Self::UnsupportedMap,
            _ if keyword.starts_with("map_") => Self::UnsupportedMap,
            _ => Self::Other,
        }
    }
}

/// The statements after one `newmtl`, by their keywords.
#[derive(Default)]
pub struct MtlMaterial {
    pub values: HashMap<String, Vec3>,
    pub maps: HashMap<String, MtlMap>,
    /// The statements and options that are not followed, as phrases for a warning.
    pub ignored: BTreeSet<String>,
}

/// A statement such as `map_Kd`.
pub struct MtlMap {
    /// An index into the mesh's images.
    pub image: usize,
    pub options: MapOptions,
}

impl MtlMap {
    fn texture(&self) -> Texture {
        self.options.texture(self.image)
    }

    fn normal_map(&self) -> Texture {
        self.texture().with_slopes_times(self.options.bump_strength)
    }
}

impl MtlMaterial {
    pub fn to_material(&self) -> Material {
        let maps = [
            (Map::BaseColor, self.base_color()),
            (Map::Specular, self.color("ks", "map_ks")),
            (Map::Emissive, self.color("ke", "map_ke")),
            (Map::Occlusion, self.occlusion()),
            (Map::Normal, self.normals()),
            (Map::MetallicRoughness, self.metallic_roughness()),
        ];
        let mut material = Material::default();
        for (map, texture) in maps {
            if let Some(texture) = texture {
                material.set(map, texture);
            }
        }
        material
    }

    /// The diffuse colour, with the opacity as its alpha.
    fn base_color(&self) -> Option<Texture> {
        let color = self.color("kd", "map_kd");
        let mask = self.scalar_map("map_d", Component::Mask);
        let from_transparency = self.number("tr").map(|transparency| 1.0 - transparency);
        let opacity = self.number("d").or(from_transparency);
        if color.is_none() && mask.is_none() && opacity.is_none() {
            return None;
        }
        let mut texture = color.unwrap_or(Texture::white());
        if let Some(mask) = mask {
            texture.copy_channel(ALPHA, &mask, RED);
        }
        Some(texture.times([1.0, 1.0, 1.0, opacity.unwrap_or(1.0)]))
    }

    /// Most exporters repeat the diffuse map as the ambient map. Any other ambient map
    /// holds the light that reaches each place.
    fn occlusion(&self) -> Option<Texture> {
        let ambient = self.maps.get("map_ka")?;
        match self.maps.get("map_kd") {
            Some(diffuse) if diffuse.image == ambient.image => None,
            _ => Some(ambient.texture()),
        }
    }

    fn normals(&self) -> Option<Texture> {
        if let Some(normals) = self.maps.get("norm").or(self.maps.get("map_kn")) {
            return Some(normals.normal_map());
        }
        // A bump map may hold normals or heights. Only its image can tell.
        let bump = self.maps.get("map_bump").or(self.maps.get("bump"))?;
        Some(Texture {
            bump_strength: Some(bump.options.bump_strength),
            ..bump.normal_map()
        })
    }

    fn metallic_roughness(&self) -> Option<Texture> {
        let roughness = self.roughness();
        let metalness = self.metalness();
        if roughness.is_none() && metalness.is_none() {
            return None;
        }
        let mut texture = Texture::constant(Map::MetallicRoughness.neutral());
        if let Some(roughness) = roughness {
            texture.copy_channel(GREEN, &roughness, RED);
        }
        if let Some(metalness) = metalness {
            texture.copy_channel(BLUE, &metalness, RED);
        }
        Some(texture)
    }

    /// Blender writes most of these files. It puts its roughness map in `map_Ns`, and
    /// keeps its roughness in `Ns` by the curve that is inverted here.
    fn roughness(&self) -> Option<Texture> {
        for keyword in ["map_pr", "map_ns"] {
            if let Some(texture) = self.scalar_map(keyword, Component::Brightness) {
                return Some(texture);
            }
        }
        let from_shininess = self
            .number("ns")
            .map(|exponent| 1.0 - (exponent / MAX_SHININESS).clamp(0.0, 1.0).sqrt());
        let roughness = self.number("pr").or(from_shininess)?;
        Some(Texture::constant([roughness; 4]))
    }

    fn metalness(&self) -> Option<Texture> {
        if let Some(texture) = self.scalar_map("map_pm", Component::Brightness) {
            return Some(texture);
        }
        Some(Texture::constant([self.number("pm")?; 4]))
    }

    /// A colour times its map, if the material has either.
    fn color(&self, color_keyword: &str, map_keyword: &str) -> Option<Texture> {
        let rgba = |color: Vec3| color.extend(1.0).to_array();
        let color = self.values.get(color_keyword).copied();
        match (self.maps.get(map_keyword), color) {
            // Maya and Blender write black where a map gives the colour.
            (Some(map), Some(color)) if color != Vec3::ZERO => {
                Some(map.texture().times(rgba(color)))
            }
            (Some(map), _) => Some(map.texture()),
            (None, Some(color)) => Some(Texture::constant(rgba(color))),
            (None, None) => None,
        }
    }

    /// A map of single numbers, as the red channel of a texture. It takes the `default`
    /// component of its image, unless its options name another.
    fn scalar_map(&self, keyword: &str, default: Component) -> Option<Texture> {
        let map = self.maps.get(keyword)?;
        let mut texture = map.texture();
        texture.channels[RED].component = map.options.component.unwrap_or(default);
        Some(texture)
    }

    fn number(&self, keyword: &str) -> Option<f32> {
        self.values.get(keyword).map(|value| value.x)
    }
}
