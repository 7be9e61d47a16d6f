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
    /// The space that goes with the config's `srgb` key.
    pub(super) fn of(srgb: Option<bool>) -> Self {
        if srgb == Some(false) { Self::Srgb } else { Self::Linear }
    }

    /// A linear colour, in this space.
    pub fn encode(self, linear: [f32; 4]) -> [f32; 4] {
        match self {
            Self::Linear => linear,
            Self::Srgb => encoded(linear),
        }
    }

    /// A colour in this space, as linear numbers.
    pub fn decode(self, [red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
        match self {
            Self::Linear => [red, green, blue, alpha],
            Self::Srgb => [to_linear(red), to_linear(green), to_linear(blue), alpha],
        }
    }
}

pub fn to_linear(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

pub fn to_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

/// From 0 to 1 to a byte.
pub fn to_byte(unit: f32) -> u8 {
    (unit * 255.0 + 0.5) as u8
}

/// `#rgb`, `#rrggbb` or `#rrggbbaa`, as linear numbers.
pub fn from_hex(text: &str) -> Option<[f32; 4]> {
    let digits = text.strip_prefix('#')?.chars().map(|c| c.to_digit(16)).collect::<Option<Vec<_>>>()?;
    let bytes: Vec<_> = match digits.len() {
        3 => digits.iter().map(|digit| digit * 17).collect(),
        6 | 8 => digits.chunks(2).map(|two| two[0] * 16 + two[1]).collect(),
        _ => return None,
    };
    let unit = |index: usize| bytes.get(index).map_or(1.0, |byte| *byte as f32 / 255.0);
    Some([to_linear(unit(0)), to_linear(unit(1)), to_linear(unit(2)), unit(3)])
}

pub fn to_hex([red, green, blue, alpha]: [f32; 4]) -> String {
    let [r, g, b] = [red, green, blue].map(|linear| to_byte(to_srgb(linear)));
    let alpha = if alpha < 1.0 { format!("{:02x}", to_byte(alpha)) } else { String::new() };
    format!("#{r:02x}{g:02x}{b:02x}{alpha}")
}

/// A linear colour in sRGB, with its alpha as it is.
pub fn encoded([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    [to_srgb(red), to_srgb(green), to_srgb(blue), alpha]
}
