//! A name as whole words. `pointLight2` has the word `light`, and `highlight` does not.

/// Two of these in a row count as two words even with nothing between them, as in
/// `basecolor` or `pointlight`.
#[rustfmt::skip]
pub(super) const OFTEN_JOINED: &[&str] = &[
    "albedo", "ambient", "background", "base", "bg", "bump", "cam", "camera", "clear",
    "color", "colour", "data", "depth", "diffuse", "dir", "directional", "displacement",
    "emissive", "fg", "fog", "height", "instance", "light", "lights", "lut", "main", "mask",
    "metal", "metallic", "model", "noise", "normal", "object", "occlusion", "point",
    "rough", "roughness", "shadow", "sky", "specular", "spot", "sun", "tex", "texture",
    "map",
];

/// These look like two such words, and mean something else.
pub(super) const NEVER_SPLIT: &[&str] = &["lightmap"];

/// The words of a name, in lower case and without the numbers at their ends.
#[derive(Debug)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut words = vec![];
        for word in crate::layout::words(name) {
            let stem = word.trim_end_matches(char::is_numeric);
            if let Some((first, second)) = split_joined(stem) {
                words.push(first.to_owned());
                words.push(second.to_owned());
            } else if !stem.is_empty() {
                words.push(stem.to_owned());
            }
        }
        Self(words)
    }

    pub fn has_any(&self, known: &[&str]) -> bool {
        self.iter().any(|word| known.contains(&word))
    }

    pub fn starts_with(&self, known: &str) -> bool {
        self.iter().next() == Some(known)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.0.iter().map(String::as_str)
    }
}

fn split_joined(word: &str) -> Option<(&str, &str)> {
    if NEVER_SPLIT.contains(&word) {
        return None;
    }
    for first in OFTEN_JOINED {
        if let Some(second) = word.strip_prefix(first)
            && OFTEN_JOINED.contains(&second)
        {
            return Some((first, second));
        }
    }
    None
}

/// The number that a name ends with, as in `uv1` or `model_matrix_3`.
pub fn last_number(name: &str) -> Option<u32> {
    let before_digits = name.trim_end_matches(|c: char| c.is_ascii_digit());
    name[before_digits.len()..].parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_any_style() {
        for name in [
            "point_light",
            "PointLight",
            "pointlight",
            "LIGHT_0",
            "light2",
            "GPULight",
        ] {
            assert!(Words::of(name).has_any(&["light"]), "{name}");
        }
    }

    #[test]
    fn a_part_of_a_word_is_not_found() {
        for name in ["highlight", "flight", "lightning", "Twilight", "lightmap"] {
            assert!(!Words::of(name).has_any(&["light"]), "{name}");
        }
    }

    #[test]
    fn the_last_number_may_have_several_digits() {
        assert_eq!(last_number("uv"), None);
        assert_eq!(last_number("uv1"), Some(1));
        assert_eq!(last_number("row_12"), Some(12));
    }
}
