//! What a texture's name says that it holds.

use super::words::Words;
use crate::scene::assets::Map;

/// The material's texture that a name asks for.
pub fn map_of(name: &str) -> Option<Map> {
    let words = Words::of(name);
    let is_metal = words.has(&["metal", "metals", "metallic", "metalness", "metalic"]);
    let is_rough = words.has(&["rough", "roughness"]);
    let says_nothing = |word: &str| word.len() == 1 || ["tex", "texture"].contains(&word);
    if words.has(&["normal", "normals", "bump", "nrm"]) || words.starts_with("n") {
        Some(Map::Normal)
    } else if (is_metal && is_rough) || words.has(&["orm"]) {
        Some(Map::MetallicRoughness)
    } else if is_rough {
        Some(Map::Roughness)
    } else if is_metal {
        Some(Map::Metallic)
    } else if words.has(&["emissive", "emission", "emissions"]) {
        Some(Map::Emissive)
    } else if words.has(&["occlusion", "ao"]) {
        Some(Map::Occlusion)
    } else if words.has(&["specular"]) {
        Some(Map::Specular)
    } else if words.has(&["diffuse", "albedo", "base", "color", "colour", "main"])
        || words.iter().all(says_nothing)
    {
        Some(Map::BaseColor)
    } else {
        None
    }
}

/// Whether its image holds numbers that are no colours, and so are not in sRGB.
pub fn holds_data(name: &str) -> bool {
    let kinds = [
        "height",
        "heights",
        "heightfield",
        "displace",
        "displacement",
        "mask",
        "masks",
        "noise",
        "lut",
        "depth",
    ];
    Words::of(name).has(&kinds) || map_of(name).is_some_and(|map| !map.is_color())
}

pub fn is_noise(name: &str) -> bool {
    Words::of(name).has(&["noise"])
}

/// Whether it reads the last frame of its own pass.
pub fn is_feedback(name: &str) -> bool {
    [
        "previousframe",
        "prevframe",
        "lastframe",
        "backbuffer",
        "feedback",
    ]
    .contains(&crate::layout::plain(name).as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_is_known_by_its_word() {
        assert_eq!(map_of("t_normalmap"), Some(Map::Normal));
        assert_eq!(
            map_of("metallicRoughnessTexture"),
            Some(Map::MetallicRoughness)
        );
        assert_eq!(map_of("roughness_map"), Some(Map::Roughness));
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
}
