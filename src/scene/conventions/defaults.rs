//! The value of a field that nothing sets, and the kind of its control.
//!
//! The value is chosen so that the shader shows something. Zero would make a colour black,
//! and as a factor it would wipe out all that it scales.

use glam::{Mat4, Quat};

use super::words::Words;
use crate::layout::{Layout, Shape, words};

/// The value of an override that nothing sets. Zero would be a poor size, count or divisor.
pub const UNSET_OVERRIDE: f64 = 1.0;

/// A name with one of these words is a colour. It starts white, and gets a picker.
pub(super) const COLORS: &[&str] = &[
    "color", "colors", "colour", "colours", "col", "tint", "albedo", "diffuse", "specular", "rgb",
    "rgba",
];

/// A name with one of these words starts at 1.
#[rustfmt::skip]
pub(super) const FACTORS: &[&str] = &[
    "intensity", "scale", "strength", "gain", "brightness", "exposure", "gamma", "opacity",
    "alpha", "zoom", "speed", "size", "radius", "power", "multiplier", "factor", "contrast",
    "saturation", "range", "frequency", "amplitude", "ao", "occlusion", "max", "thickness",
];

/// A scalar with one of these words starts at its usual value.
pub(super) const USUAL_SCALARS: &[(&str, f32)] = &[("roughness", 0.5), ("shininess", 32.0)];

/// A `vec4` with one of these as its whole name starts as no rotation.
pub(super) const QUATERNIONS: &[&str] = &["rotation", "quat", "orientation"];

/// An integer with one of these words is taken to be on or off, and gets a checkbox.
pub(super) const SWITCHES: &[&str] = &[
    "use", "has", "is", "show", "enable", "enabled", "on", "invert", "flip",
];

/// Unlike the other rules, this keeps the digits of a word, so `use2` is no switch.
pub fn is_switch(name: &str) -> bool {
    words(name)
        .iter()
        .any(|word| SWITCHES.contains(&word.as_str()))
}

pub fn is_color(name: &str) -> bool {
    Words::of(name).has_any(COLORS)
}

/// The default for a field of this name and type, as four components or the sixteen of a
/// matrix. A smaller type takes the first of them.
pub fn value(name: &str, layout: &Layout) -> Vec<f32> {
    if let Shape::Matrix { .. } = layout.shape {
        return Mat4::IDENTITY.to_cols_array().into();
    }
    let words = Words::of(name);
    if words.has_any(COLORS) || words.has_any(FACTORS) {
        return vec![1.0; 4];
    }
    if let Shape::Scalar(_) = layout.shape
        && let Some((_, usual)) = USUAL_SCALARS
            .iter()
            .find(|(word, _)| words.has_any(&[word]))
    {
        return vec![*usual];
    }
    let is_quaternion = words.iter().len() == 1 && words.has_any(QUATERNIONS);
    if is_quaternion && matches!(layout.shape, Shape::Vector { lanes: 4, .. }) {
        return Quat::IDENTITY.to_array().into();
    }
    vec![0.0; 4]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Scalar;

    #[test]
    fn a_colour_is_known_by_a_whole_word() {
        assert!(is_color("basecolor") && is_color("fog_color2"));
        assert!(!is_color("discolor") && !is_color("column"));
    }

    #[test]
    fn a_factor_starts_at_one_and_anything_else_at_zero() {
        let scalar = Layout::scalar(Scalar::F32);
        assert_eq!(value("wave_speed", &scalar)[0], 1.0);
        assert_eq!(value("wave_offset", &scalar)[0], 0.0);
    }

    #[test]
    fn only_a_plain_rotation_is_a_quaternion() {
        let vector = Layout::vector(Scalar::F32, 4);
        assert_eq!(value("rotation", &vector), [0.0, 0.0, 0.0, 1.0]);
        assert_eq!(value("rotation_axis", &vector), [0.0; 4]);
    }
}
