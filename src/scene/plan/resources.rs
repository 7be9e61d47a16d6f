//! The textures and buffers that passes write. The rest of a plan refers to them by
//! their indices.

use std::sync::Arc;

use wgpu_types::{TextureFormat, TextureViewDimension};

use super::BufferRecipe;
use crate::layout::Layout;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// A texture that lives on the GPU alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    pub format: TextureFormat,
    pub dimension: TextureViewDimension,
    pub extent: Extent,
    pub kind: TargetKind,
    pub samples: u32,
    /// Something reads last frame's content, so there are two textures, used by turns.
    pub has_history: bool,
    /// Its smaller levels are made anew after each pass that writes it.
    pub has_mipmaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    Color,
    Depth,
    Storage,
    /// For a texture that no pass writes and no image fits. It holds zeros, or the far plane.
    Blank,
}

/// The size of a target.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// This many times the size of the picture.
    Scaled(f32),
    Fixed([u32; 3]),
}

/// A storage buffer that shaders write. Its content is kept across a reload if the new plan
/// has an equal buffer.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    pub layout: Arc<Layout>,
    pub initial: Arc<BufferRecipe>,
    /// The index of a buffer that is copied into this one after each pass that writes it.
    pub follows: Option<usize>,
}

impl Target {
    /// A plain 2D target with one sample.
    pub(super) fn new(
        name: String,
        kind: TargetKind,
        format: TextureFormat,
        extent: Extent,
    ) -> Self {
        Self {
            name,
            format,
            dimension: TextureViewDimension::D2,
            extent,
            kind,
            samples: 1,
            has_history: false,
            has_mipmaps: false,
        }
    }

    /// Adds it to a plan's targets, and returns its index.
    pub(super) fn add_to(self, targets: &mut Vec<Self>) -> usize {
        targets.push(self);
        targets.len() - 1
    }

    /// Whether it holds 32-bit floats, which few devices can blend into or antialias.
    pub(super) fn is_float32(&self) -> bool {
        matches!(
            self.format,
            TextureFormat::R32Float | TextureFormat::Rg32Float | TextureFormat::Rgba32Float
        )
    }

    /// Whether a frame can read what an earlier one left in it.
    pub fn is_lasting(&self) -> bool {
        self.has_history || self.kind == TargetKind::Storage
    }

    /// Whether this target of a new plan is the same as `other` of an old one, at any size.
    pub fn continues(&self, other: &Self) -> bool {
        self.name == other.name
            && self.kind == other.kind
            && self.format == other.format
            && self.dimension == other.dimension
    }
}

impl Extent {
    /// The size in texels, for a picture of this size.
    pub fn resolve(self, picture: [u32; 2]) -> [u32; 3] {
        match self {
            Self::Scaled(scale) => {
                let scaled = |side: u32| ((side as f32 * scale).round() as u32).max(1);
                [scaled(picture[0]), scaled(picture[1]), 1]
            }
            Self::Fixed(size) => size,
        }
    }
}

/// Two buffers are equal if the content of one is still good for the other.
impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.layout.same_bytes(&other.layout)
            && self.initial == other.initial
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scaled_target_is_never_empty() {
        assert_eq!(Extent::Scaled(0.01).resolve([1000, 10]), [10, 1, 1]);
    }
}
