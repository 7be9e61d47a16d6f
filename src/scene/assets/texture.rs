//! One map of one material, as a description: where each channel comes from, and how
//! the map lies on the mesh.

use glam::{Affine2, Vec2};

use super::sampling::Sampling;

/// The indices of the channels of a texel.
pub const RED: usize = 0;
pub const GREEN: usize = 1;
pub const BLUE: usize = 2;
pub const ALPHA: usize = 3;

/// How the texels of one map are made from a mesh's images, and how they are sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub channels: [Channel; 4],
    /// For a normal map whose image may hold heights: how steep those are.
    pub bump_strength: Option<f32>,
    pub sampling: Sampling,
    pub mapping: UvMapping,
}

impl Texture {
    /// The mesh's image with this index, as it is.
    pub fn of_image(image: usize) -> Self {
        Self::with_channels([RED, GREEN, BLUE, ALPHA].map(|channel| Channel {
            image: Some(image),
            component: Component::Channel(channel),
            scale: 1.0,
            bias: 0.0,
        }))
    }

    /// One linear value everywhere.
    pub fn constant(value: [f32; 4]) -> Self {
        Self::with_channels(value.map(Channel::constant))
    }

    /// The texture that leaves a factor as it is.
    pub fn white() -> Self {
        Self::constant([1.0; 4])
    }

    fn with_channels(channels: [Channel; 4]) -> Self {
        Self {
            channels,
            bump_strength: None,
            sampling: Sampling::default(),
            mapping: UvMapping::default(),
        }
    }

    /// Multiplies each channel by its factor.
    pub fn times(mut self, factors: [f32; 4]) -> Self {
        for (channel, factor) in self.channels.iter_mut().zip(factors) {
            *channel = channel.mul_add(factor, 0.0);
        }
        self
    }

    /// Makes a normal map steeper or flatter. Its red and green are slopes, in which 0.5
    /// stands for level ground.
    pub fn with_slopes_times(mut self, scale: f32) -> Self {
        for slope in &mut self.channels[RED..=GREEN] {
            *slope = slope.mul_add(scale, 0.5 * (1.0 - scale));
        }
        self
    }

    /// Sets one channel to a channel of `source`. A texture has one mapping and one
    /// sampler, so it keeps those of the first source that has an image.
    pub fn copy_channel(&mut self, channel: usize, source: &Self, source_channel: usize) {
        if !self.has_image() {
            self.mapping = source.mapping;
            self.sampling = source.sampling;
        }
        self.channels[channel] = source.channels[source_channel];
    }

    /// The index of the image of each channel that has one.
    pub fn images(&self) -> impl Iterator<Item = usize> {
        self.channels.iter().filter_map(|channel| channel.image)
    }

    pub fn has_image(&self) -> bool {
        self.images().next().is_some()
    }
}

/// One channel of a map: a component of an image, times `scale`, plus `bias`. All of
/// that is in linear light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Channel {
    /// An index into the mesh's images. Without an image, the component is 1.
    pub image: Option<usize>,
    pub component: Component,
    pub scale: f32,
    pub bias: f32,
}

impl Channel {
    pub fn constant(value: f32) -> Self {
        Self {
            image: None,
            component: Component::Channel(RED),
            scale: value,
            bias: 0.0,
        }
    }

    /// The channel whose values are those of this channel times `scale`, plus `bias`.
    pub fn mul_add(self, scale: f32, bias: f32) -> Self {
        Self {
            scale: self.scale * scale,
            bias: self.bias * scale + bias,
            ..self
        }
    }
}

/// Which number a [`Channel`] takes from each texel of its image.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Component {
    /// [`RED`], [`GREEN`], [`BLUE`] or [`ALPHA`].
    Channel(usize),
    /// The mean of red, green and blue.
    Brightness,
    /// The alpha of an image that has alpha, and the brightness of any other.
    Mask,
}

/// Which of a mesh's sets of texture coordinates a map uses, and how it transforms them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UvMapping {
    pub set: usize,
    pub map_from_set: Affine2,
}

impl UvMapping {
    pub fn untransformed(set: usize) -> Self {
        Self {
            set,
            map_from_set: Affine2::IDENTITY,
        }
    }

    /// The place in the map for a coordinate of the set.
    pub fn apply(&self, uv: Vec2) -> Vec2 {
        self.map_from_set.transform_point2(uv)
    }
}
