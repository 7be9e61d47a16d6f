//! Colours between sRGB, as people write them, and the linear numbers that shaders work in.

/// What the numbers of a colour mean to the shader.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    #[default]
    Linear,
    /// With `srgb: false`, where what a shader writes is shown as it is.
    Srgb,
}

impl ColorSpace {
    /// `srgb: false` turns the conversion off, so the shader itself works in sRGB.
    pub(super) fn for_srgb_key(srgb: Option<bool>) -> Self {
        if srgb == Some(false) {
            Self::Srgb
        } else {
            Self::Linear
        }
    }

    /// A colour in this space, as one in `other`. Alpha stays as it is.
    pub fn convert_to(self, other: Self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        let convert = |lane: f32| match (self, other) {
            (Self::Linear, Self::Srgb) => to_srgb(lane),
            (Self::Srgb, Self::Linear) => to_linear(lane),
            (Self::Linear, Self::Linear) | (Self::Srgb, Self::Srgb) => lane,
        };
        [convert(red), convert(green), convert(blue), alpha]
    }
}

pub fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 {
        encoded / 12.92
    } else {
        ((encoded + 0.055) / 1.055).powf(2.4)
    }
}

pub fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 {
        linear * 12.92
    } else {
        1.055 * linear.powf(1.0 / 2.4) - 0.055
    }
}

/// From 0 to 1 to a byte.
pub fn to_byte(unit: f32) -> u8 {
    (unit * 255.0 + 0.5) as u8
}

/// `#rgb`, `#rrggbb` or `#rrggbbaa`, as numbers in `space`.
pub fn from_hex(text: &str, space: ColorSpace) -> Option<[f32; 4]> {
    let digits = text
        .strip_prefix('#')?
        .chars()
        .map(|c| c.to_digit(16))
        .collect::<Option<Vec<_>>>()?;
    let bytes: Vec<_> = match digits.len() {
        3 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|two| two[0] * 16 + two[1]).collect(),
        _ => return None,
    };
    let unit = |index: usize| bytes.get(index).map_or(1.0, |byte| *byte as f32 / 255.0);
    Some(ColorSpace::Srgb.convert_to(space, std::array::from_fn(unit)))
}

pub fn to_hex(color: [f32; 4], space: ColorSpace) -> String {
    let [red, green, blue, alpha] = space.convert_to(ColorSpace::Srgb, color);
    let [r, g, b] = [red, green, blue].map(to_byte);
    let alpha = if alpha < 1.0 {
        format!("{:02x}", to_byte(alpha))
    } else {
        String::new()
    };
    format!("#{r:02x}{g:02x}{b:02x}{alpha}")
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
    fn every_byte_comes_back_from_either_space() {
        for space in [ColorSpace::Linear, ColorSpace::Srgb] {
            for byte in 0..=255 {
                let hex = format!("#{byte:02x}00ff80");
                assert_eq!(to_hex(from_hex(&hex, space).unwrap(), space), hex);
            }
        }
    }
}
