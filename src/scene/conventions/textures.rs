//! What a texture's name says that it holds.

use wgpu_types::TextureViewDimension;

use super::words::Words;
use crate::layout::plain;
use crate::scene::assets::Map;
use crate::scene::config::TextureSource;

const METALLIC: &[&str] = &["metal", "metals", "metallic", "metalness", "metalic"];
const ROUGHNESS: &[&str] = &["rough", "roughness"];

/// The words that ask for each of a material's maps. The first row that fits wins.
#[rustfmt::skip]
pub(super) const MAPS: &[(Map, &[&str])] = &[
    (Map::Normal, &["normal", "normals", "bump", "nrm"]),
    (Map::MetallicRoughness, &["orm"]),
    (Map::Roughness, ROUGHNESS),
    (Map::Metallic, METALLIC),
    (Map::Emissive, &["emissive", "emission", "emissions"]),
    (Map::Occlusion, &["occlusion", "ao"]),
    (Map::Specular, &["specular"]),
    (Map::BaseColor, &["diffuse", "albedo", "base", "color", "colour", "main"]),
];

/// A name that starts with this word, such as `n_tex`, is the normal map.
pub(super) const NORMAL_FIRST_WORD: &str = "n";

/// A name of only these words and single letters, such as `t_texture`, is the base colour.
pub(super) const EMPTY_WORDS: &[&str] = &["tex", "texture"];

/// A texture with this word gets the built-in noise.
const NOISE: &str = "noise";

/// An image in a texture with one of these words holds numbers, and not sRGB colours.
#[rustfmt::skip]
pub(super) const DATA: &[&str] = &[
    "height", "heights", "heightfield", "displace", "displacement", "mask", "masks", NOISE,
    "lut", "depth",
];

/// A texture with one of these as its whole name reads the last frame of its own pass.
#[rustfmt::skip]
pub(super) const FEEDBACK: &[&str] = &[
    "previous_frame", "prev_frame", "last_frame", "back_buffer", "feedback",
];

/// The map of the mesh's material that a texture asks for. Materials have only 2D maps.
pub fn material_map(name: &str, dimension: TextureViewDimension) -> Option<Map> {
    match dimension {
        TextureViewDimension::D2 => map_of(name),
        _ => None,
    }
}

/// What a texture shows if neither the config, a pass nor a material gives it anything.
pub fn default_source(name: &str, dimension: TextureViewDimension) -> TextureSource {
    if let TextureViewDimension::Cube | TextureViewDimension::CubeArray = dimension {
        return TextureSource::Sky;
    }
    match material_map(name, dimension) {
        // A pattern in any map but the base colour would only spoil the shading.
        Some(map) if map != Map::BaseColor => TextureSource::Color(map.neutral()),
        _ if Words::of(name).has_any(&[NOISE]) => TextureSource::Noise,
        _ => TextureSource::Checker,
    }
}

fn map_of(name: &str) -> Option<Map> {
    let words = Words::of(name);
    if words.starts_with(NORMAL_FIRST_WORD) {
        return Some(Map::Normal);
    }
    let names_both = words.has_any(METALLIC) && words.has_any(ROUGHNESS);
    for (map, known) in MAPS {
        if words.has_any(known) || (*map == Map::MetallicRoughness && names_both) {
            return Some(*map);
        }
    }
    let says_nothing = |word: &str| word.len() == 1 || EMPTY_WORDS.contains(&word);
    words.iter().all(says_nothing).then_some(Map::BaseColor)
}

/// Whether the texture's image holds numbers that are no colours, and so are not in sRGB.
pub fn holds_data(name: &str) -> bool {
    Words::of(name).has_any(DATA) || map_of(name).is_some_and(|map| !map.is_color())
}

/// Whether the texture reads the last frame of its own pass.
pub fn is_feedback(name: &str) -> bool {
    let name = plain(name);
    FEEDBACK.iter().any(|known| plain(known) == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_is_known_by_its_word() {
        assert_eq!(map_of("t_normalmap"), Some(Map::Normal));
        assert_eq!(map_of("roughness_map"), Some(Map::Roughness));
    }

    #[test]
    fn metallic_and_roughness_together_are_one_map() {
        let found = map_of("metallicRoughnessTexture");
        assert_eq!(found, Some(Map::MetallicRoughness));
    }

    #[test]
    fn a_name_that_says_nothing_is_the_base_colour() {
        assert_eq!(map_of("texture0"), Some(Map::BaseColor));
    }

    #[test]
    fn a_longer_word_is_no_map() {
        for name in [
            "normalized",
            "bumper",
            "basement",
            "maintenance",
            "text",
            "roughly",
        ] {
            assert_eq!(map_of(name), None, "{name}");
        }
    }

    #[test]
    fn a_longer_word_is_no_data() {
        assert!(holds_data("heightmap") && holds_data("shadow_mask"));
        assert!(!holds_data("masked_man") && !holds_data("lute"));
    }

    #[test]
    fn a_texture_that_nothing_fills_shows_what_suits_its_name() {
        let source = |name| default_source(name, TextureViewDimension::D2);
        assert_eq!(source("albedo"), TextureSource::Checker);
        assert_eq!(source("blue_noise"), TextureSource::Noise);
        assert_eq!(
            source("normal_map"),
            TextureSource::Color(Map::Normal.neutral())
        );
    }

    #[test]
    fn feedback_takes_the_whole_name() {
        assert!(is_feedback("prevFrame") && is_feedback("backbuffer"));
        assert!(!is_feedback("feedback_mask"));
    }
}
