//! What a mesh's file says of its materials, the same for glTF and OBJ. No image is decoded until a shader reads it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Affine2;
use wgpu_types::{AddressMode, FilterMode};

use crate::source::File;

/// The textures that a material can have. Where they disagree on how they are laid on, the earlier one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Map {
    BaseColor,
    Normal,
    /// As in glTF: roughness is green, and metalness is blue.
    MetallicRoughness,
    /// The same with the roughness in red too, where a shader looks for it in a map of its own.
    Roughness,
    /// The same with the metalness in red too.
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

    /// The linear value of a map that a material lacks.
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

#[derive(Clone, Debug, Default)]
pub struct Material {
    pub(super) maps: BTreeMap<Map, Texture>,
}

impl Material {
    pub fn has(&self, map: Map) -> bool {
        self.maps.contains_key(&map)
    }

    /// None if the map is one flat value, which looks the same through any sampler.
    pub fn sampling(&self, map: Map) -> Option<Sampling> {
        self.with_image(map).map(|texture| texture.sampling)
    }

    pub(super) fn with_image(&self, map: Map) -> Option<&Texture> {
        self.maps
            .get(&map)
            .filter(|texture| texture.images().next().is_some())
    }

    /// Also sets the two maps that are derived from it.
    pub(super) fn set_metallic_roughness(&mut self, texture: Texture) {
        for (map, source) in [(Map::Roughness, GREEN), (Map::Metallic, BLUE)] {
            let mut single = texture.clone();
            single.channels[RED] = texture.channels[source];
            self.maps.insert(map, single);
        }
        self.maps.insert(Map::MetallicRoughness, texture);
    }
}

/// An image that a material names.
#[derive(Clone, Debug)]
pub(super) enum Image {
    File(PathBuf),
    /// An image file that was inside the mesh's own, and has that one's path.
    Embedded(Arc<File>),
    /// With the reason.
    Unreadable(String),
}

pub(super) const RED: usize = 0;
pub(super) const GREEN: usize = 1;
pub(super) const BLUE: usize = 2;
pub(super) const ALPHA: usize = 3;

/// One channel of a map: a channel of an image, times `scale`, plus `bias`, all in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Channel {
    /// An index into the mesh's images. Without one, the channel is 1 before the scale and the bias.
    pub image: Option<usize>,
    pub lane: Lane,
    pub scale: f32,
    pub bias: f32,
}

/// Which number of an image's pixel a [`Channel`] takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lane {
    /// [`RED`], [`GREEN`], [`BLUE`] or [`ALPHA`].
    Index(usize),
    Brightness,
    /// The alpha of an image that has one, and else its brightness.
    Mask,
}

impl Channel {
    pub fn constant(value: f32) -> Self {
        Self {
            image: None,
            lane: Lane::Index(RED),
            scale: value,
            bias: 0.0,
        }
    }

    /// The channel whose values are this one's times `scale`, plus `bias`.
    pub fn then(self, scale: f32, bias: f32) -> Self {
        Self {
            scale: self.scale * scale,
            bias: self.bias * scale + bias,
            ..self
        }
    }
}

/// One map of one material.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Texture {
    pub channels: [Channel; 4],
    /// For a normal map whose image may hold heights: how steep they are.
    pub bump_strength: Option<f32>,
    pub sampling: Sampling,
    pub mapping: Mapping,
}

impl Texture {
    /// The image as it is, or white without one.
    pub fn of(image: Option<usize>) -> Self {
        Self {
            channels: std::array::from_fn(|lane| Channel {
                image,
                lane: Lane::Index(lane),
                scale: 1.0,
                bias: 0.0,
            }),
            bump_strength: None,
            sampling: Sampling::default(),
            mapping: Mapping::default(),
        }
    }

    pub fn times(mut self, factor: [f32; 4]) -> Self {
        for (channel, factor) in self.channels.iter_mut().zip(factor) {
            *channel = channel.then(factor, 0.0);
        }
        self
    }

    /// Makes a normal map steeper or flatter. Its red and green are slopes, with 0.5 for none.
    pub fn with_slopes_times(mut self, scale: f32) -> Self {
        for slope in &mut self.channels[RED..=GREEN] {
            *slope = slope.then(scale, 0.5 * (1.0 - scale));
        }
        self
    }

    /// Sets one channel to a channel of `source`. The first source with an image says how the texture is laid on.
    pub fn take_channel(&mut self, channel: usize, source: &Self, source_channel: usize) {
        if self.images().next().is_none() {
            self.mapping = source.mapping;
            self.sampling = source.sampling;
        }
        self.channels[channel] = source.channels[source_channel];
    }

    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().filter_map(|channel| channel.image)
    }
}

/// Which of a mesh's sets of texture coordinates a map goes by, and how it moves them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mapping {
    pub set: usize,
    pub map_from_set: Affine2,
}

/// How a sampler reads a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampling {
    pub magnify: FilterMode,
    pub minify: FilterMode,
    /// None reads the full-size level alone.
    pub between_levels: Option<FilterMode>,
    /// Along `u` and along `v`.
    pub wrap: [AddressMode; 2],
}

impl Default for Sampling {
    fn default() -> Self {
        Self {
            magnify: FilterMode::Linear,
            minify: FilterMode::Linear,
            between_levels: Some(FilterMode::Linear),
            wrap: [AddressMode::Repeat; 2],
        }
    }
}

impl Sampling {
    pub fn with_filter(self, filter: FilterMode) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            between_levels: self.between_levels.map(|_| filter),
            ..self
        }
    }

    pub fn with_wrap(self, wrap: AddressMode) -> Self {
        Self {
            wrap: [wrap; 2],
            ..self
        }
    }
}
