//! Converts colours between sRGB, as people write them, and the linear numbers that
//! shaders work in.

/// What the numbers of a colour mean to the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    #[default]
    Linear,
    /// The config says `srgb: false`, so what the shader writes is shown as it is.
    Srgb,
}

impl ColorSpace {
    /// `srgb: false` turns the conversion off, so the shader itself works in sRGB.
    pub(super) fn for_srgb_key(srgb: Option<bool>) -> Self {
        match srgb {
            Some(false) => Self::Srgb,
            Some(true) | None => Self::Linear,
        }
    }

    /// Converts a colour from this space to `other`. Alpha stays as it is.
    pub fn convert_to(self, other: Self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        let convert = |channel: f32| match (self, other) {
            (Self::Linear, Self::Srgb) => to_srgb(channel),
            (Self::Srgb, Self::Linear) => to_linear(channel),
            (Self::Linear, Self::Linear) | (Self::Srgb, Self::Srgb) => channel,
        };
        [convert(red), convert(green), convert(blue), alpha]
    }
}

/// Decodes one channel by the sRGB transfer function of IEC 61966-2-1.
pub fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

/// The inverse of [`to_linear`].
pub fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// Rounds a channel that runs from 0 to 1 to the nearest byte.
pub fn to_byte(channel: f32) -> u8 {
    (channel * 255.0 + 0.5) as u8
}

/// Reads `#rgb`, `#rrggbb` or `#rrggbbaa` as numbers in `space`.
pub fn from_hex(text: &str, space: ColorSpace) -> Option<[f32; 4]> {
    let mut digits = vec![];
    for character in text.strip_prefix('#')?.chars() {
        digits.push(character.to_digit(16)?);
    }
    let byte = |high: u32, low: u32| high * 16 + low;
    let bytes: Vec<u32> = match digits.len() {
        3 => digits.iter().map(|&digit| byte(digit, digit)).collect(),
        6 | 8 => digits.chunks(2).map(|two| byte(two[0], two[1])).collect(),
        _ => return None,
    };
    let mut rgba = [1.0; 4];
    for (channel, byte) in rgba.iter_mut().zip(bytes) {
        *channel = byte as f32 / 255.0;
    }
    Some(ColorSpace::Srgb.convert_to(space, rgba))
}

/// Writes a colour in `space` as `#rrggbb`, or as `#rrggbbaa` if it is not opaque.
pub fn to_hex(color: [f32; 4], space: ColorSpace) -> String {
    let [red, green, blue, alpha] = space.convert_to(ColorSpace::Srgb, color).map(to_byte);
    let [.., opacity] = color;
    if opacity < 1.0 {
        format!("#{red:02x}{green:02x}{blue:02x}{alpha:02x}")
    } else {
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hex_colour_that_stays_in_srgb_is_exact() {
        assert_eq!(
            from_hex("#ff3300", ColorSpace::Srgb),
            Some([1.0, 0.2, 0.0, 1.0])
        );
    }

    #[test]
    fn three_digits_stand_for_six() {
        assert_eq!(
            from_hex("#f30", ColorSpace::Linear),
            from_hex("#ff3300", ColorSpace::Linear)
        );
    }

    #[test]
    fn every_byte_comes_back_from_either_space() {
        for space in [ColorSpace::Linear, ColorSpace::Srgb] {
            for byte in 0..=255 {
                let hex = format!("#{byte:02x}00ff80");
                assert_eq!(to_hex(from_hex(&hex, space).unwrap(), space), hex);
            }
        }
    }
}
