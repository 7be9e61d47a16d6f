//! What a mesh's file says of its materials, in one form for glTF and OBJ.
//!
//! No image is decoded here. That waits until a shader reads the map.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::sampling::Sampling;
use super::texture::{BLUE, GREEN, RED, Texture};
use crate::source::File;

/// The kinds of texture that a material can have.
///
/// Their order matters: where two maps need different texture coordinates and a shader
/// has one `uv`, the earlier map gets its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Map {
    BaseColor,
    Normal,
    /// As in glTF, roughness is in green, and metalness is in blue.
    MetallicRoughness,
    /// [`Self::MetallicRoughness`] with the roughness in red too, which is where a shader
    /// looks in a map of roughness alone.
    Roughness,
    /// [`Self::MetallicRoughness`] with the metalness in red too.
    Metallic,
    Emissive,
    Specular,
    Occlusion,
}

impl Map {
    /// Whether its images hold sRGB colours, and not data.
    pub fn is_color(self) -> bool {
        matches!(self, Self::BaseColor | Self::Emissive | Self::Specular)
    }

    /// Its name in a message.
    pub fn name(self) -> &'static str {
        match self {
            Self::BaseColor => "base colour",
            Self::Normal => "normal",
            Self::MetallicRoughness => "metallic-roughness",
            Self::Roughness => "roughness",
            Self::Metallic => "metallic",
            Self::Emissive => "emissive",
            Self::Specular => "specular",
            Self::Occlusion => "occlusion",
        }
    }

    /// The linear value that a shader reads from a material that lacks this map.
    pub fn neutral(self) -> [f32; 4] {
        match self {
            Self::BaseColor | Self::Specular | Self::Occlusion => [1.0; 4],
            Self::Normal => [0.5, 0.5, 1.0, 1.0],
            Self::MetallicRoughness => [1.0, 0.5, 0.0, 1.0],
            Self::Roughness => [0.5, 0.5, 0.0, 1.0],
            Self::Metallic => [0.0, 0.5, 0.0, 1.0],
            Self::Emissive => [0.0, 0.0, 0.0, 1.0],
        }
    }
}

/// The maps of one material. A factor with no image counts as a map of one value.
#[derive(Clone, Debug, Default)]
pub struct Material {
    maps: BTreeMap<Map, Texture>,
}

impl Material {
    pub fn has(&self, map: Map) -> bool {
        self.maps.contains_key(&map)
    }

    /// The sampler that the file gives this map. A map of one value has none, since it
    /// looks the same through any sampler.
    pub fn sampling(&self, map: Map) -> Option<Sampling> {
        self.textured(map).map(|texture| texture.sampling)
    }

    pub(super) fn get(&self, map: Map) -> Option<&Texture> {
        self.maps.get(&map)
    }

    /// The map, if it has an image.
    pub(super) fn textured(&self, map: Map) -> Option<&Texture> {
        self.get(map).filter(|texture| texture.has_image())
    }

    /// Sets a map. [`Map::MetallicRoughness`] also sets the two maps that derive from it.
    pub(super) fn set(&mut self, map: Map, texture: Texture) {
        if map == Map::MetallicRoughness {
            for (derived_map, channel) in [(Map::Roughness, GREEN), (Map::Metallic, BLUE)] {
                let mut derived = texture.clone();
                derived.channels[RED] = texture.channels[channel];
                self.maps.insert(derived_map, derived);
            }
        }
        self.maps.insert(map, texture);
    }
}

/// An image that a material names.
#[derive(Clone, Debug)]
pub(super) enum Image {
    File(PathBuf),
    /// An image file that was inside the mesh's file, and has the path of the mesh.
    Embedded(Arc<File>),
    /// The message says why. It is shown only if a shader reads the image.
    Unreadable {
        message: String,
    },
}
