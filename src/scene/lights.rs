//! The Rust side of the default scene's lights, as a wgpu program would write it.

use std::sync::Arc;

use encase::ShaderType;
use glam::Vec3;

use crate::layout::Layout;

pub const MAX_LIGHTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, ShaderType)]
pub struct Light {
    pub direction: Vec3,
    pub color: Vec3,
}

#[derive(ShaderType)]
pub struct LightUniforms<const N: usize> {
    pub lights: [Light; N],
    pub ambient: f32,
}

/// The layout and the bytes of `LightUniforms<length>`. Places that `lights` leaves empty are dark.
pub fn encode(length: usize, lights: &[Light], ambient: f32) -> (Arc<Layout>, Vec<u8>) {
    macro_rules! by_length {
        ($($n:literal)+) => {
            match length {
                $($n => encode_array::<$n>(lights, ambient),)+
                _ => encode_array::<MAX_LIGHTS>(lights, ambient),
            }
        };
    }
    by_length!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
}

fn encode_array<const N: usize>(lights: &[Light], ambient: f32) -> (Arc<Layout>, Vec<u8>) {
    // Shaders normalise the direction, and zero times NaN is not dark.
    let dark = Light {
        direction: Vec3::NEG_Y,
        color: Vec3::ZERO,
    };
    let uniforms = LightUniforms::<N> {
        lights: std::array::from_fn(|i| lights.get(i).copied().unwrap_or(dark)),
        ambient,
    };
    let mut buffer = encase::UniformBuffer::new(vec![]);
    buffer.write(&uniforms).expect("a vector grows");
    (
        crate::layout_of!(encase LightUniforms<N> { lights, ambient }, Light { direction, color })
            .0,
        buffer.into_inner(),
    )
}
