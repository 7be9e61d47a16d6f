//! The Rust side of the default scene's lights, as a wgpu program would write it.

use std::sync::Arc;

use encase::ShaderType;
use glam::Vec3;

use crate::layout::Layout;
use crate::rust::compiled::CompiledLayout;

/// The longest array of lights that [`encode`] has a Rust type for.
pub const MAX_LIGHTS: usize = 16;

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq, ShaderType)]
pub struct Light {
    /// The way that the light travels, in world space.
    pub direction: Vec3,
    /// In linear RGB.
    pub color: Vec3,
}

impl Light {
    /// It fills the places of an array that the config's lights leave empty. It needs a
    /// direction, since normalising zero would give NaN, and zero times NaN is not dark.
    pub(super) const DARK: Self = Self {
        direction: Vec3::NEG_Y,
        color: Vec3::ZERO,
    };
}

#[derive(ShaderType)]
struct LightUniforms<const N: usize> {
    lights: [Light; N],
    ambient: f32,
}

/// A value of `LightUniforms`, as encase writes it.
pub(super) struct Encoded {
    pub layout: Arc<Layout>,
    pub bytes: Vec<u8>,
}

/// Encodes a `LightUniforms<length>`. If there are fewer `lights`, the rest are dark.
pub(super) fn encode(length: usize, lights: &[Light], ambient: f32) -> Encoded {
    // Each length is a type of its own.
    macro_rules! match_length {
        ($($shorter:literal)+) => {
            match length {
                $($shorter => encode_array::<$shorter>(lights, ambient),)+
                _ => encode_array::<MAX_LIGHTS>(lights, ambient),
            }
        };
    }
    match_length!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

fn encode_array<const N: usize>(lights: &[Light], ambient: f32) -> Encoded {
    let uniforms = LightUniforms::<N> {
        lights: std::array::from_fn(|index| lights.get(index).copied().unwrap_or(Light::DARK)),
        ambient,
    };
    let mut buffer = encase::UniformBuffer::new(vec![]);
    buffer.write(&uniforms).expect("a vector grows");
    let CompiledLayout { layout, .. } = crate::layout_of!(
        encase LightUniforms<N> { lights, ambient }, Light { direction, color }
    );
    Encoded {
        layout,
        bytes: buffer.into_inner(),
    }
}
