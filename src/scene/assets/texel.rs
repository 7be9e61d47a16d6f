//! Converts single texels between bytes, linear floats and 16-bit floats.

use std::sync::LazyLock;

use glam::Vec4;
use half::f16;

use crate::scene::config::color::{to_byte, to_linear, to_srgb};

/// This is fine enough that every byte survives the way to linear and back.
const LINEAR_STEPS: usize = 8191;

// The transfer function is too slow to compute for each texel.
static LINEAR_OF_BYTE: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as f32 / 255.0)));
static BYTE_OF_LINEAR_STEP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (0..=LINEAR_STEPS)
        .map(|step| to_byte(to_srgb(step as f32 / LINEAR_STEPS as f32)))
        .collect()
});

/// How the red, green and blue bytes of a texel stand for numbers. Alpha is always
/// linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Encoding {
    Srgb,
    Linear,
}

impl Encoding {
    /// Colours are stored in sRGB, and data is stored as it is.
    pub fn srgb_if(is_color: bool) -> Self {
        if is_color { Self::Srgb } else { Self::Linear }
    }

    pub fn decode(self, [red, green, blue, alpha]: [u8; 4]) -> Vec4 {
        let decode = |byte: u8| match self {
            Self::Srgb => LINEAR_OF_BYTE[usize::from(byte)],
            Self::Linear => f32::from(byte) / 255.0,
        };
        Vec4::new(
            decode(red),
            decode(green),
            decode(blue),
            f32::from(alpha) / 255.0,
        )
    }

    pub fn encode(self, linear: Vec4) -> [u8; 4] {
        let encode = |channel: f32| match self {
            Self::Srgb => {
                let step = (channel * LINEAR_STEPS as f32 + 0.5) as usize;
                BYTE_OF_LINEAR_STEP[step.min(LINEAR_STEPS)]
            }
            Self::Linear => to_byte(channel),
        };
        [
            encode(linear.x),
            encode(linear.y),
            encode(linear.z),
            to_byte(linear.w),
        ]
    }
}

/// Whether a byte can stand for this value without clipping it.
pub fn is_in_unit_range(value: f32) -> bool {
    (0.0..=1.0).contains(&value)
}

/// Infinity would spread through filters, so a value that is too large for a 16-bit float
/// becomes the largest.
pub fn to_f16(value: f32) -> f16 {
    f16::from_f32(value.clamp(f16::MIN.into(), f16::MAX.into()))
}

/// Whether a 16-bit float holds `value` as it is. Infinity and NaN have no digits to
/// lose.
pub fn fits_f16(value: f32) -> bool {
    !value.is_finite() || to_f16(value).to_f32() == value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_survives_the_way_to_linear_and_back() {
        for encoding in [Encoding::Srgb, Encoding::Linear] {
            for byte in 0..=255 {
                assert_eq!(encoding.encode(encoding.decode([byte; 4])), [byte; 4]);
            }
        }
    }

    #[test]
    fn a_value_too_bright_for_16_bits_stays_finite() {
        assert_eq!(to_f16(1e9), f16::MAX);
    }
}
