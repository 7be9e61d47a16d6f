//! A name as whole words, which is all that a guess may go by: `highlight` has no `light` in it.

/// Two of these in a row count as two words even with nothing between them, as in `basecolor` or `pointlight`.
const OFTEN_JOINED: &str = "albedo ambient background base bg bump cam camera clear color colour data depth diffuse \
    dir directional displacement emissive fg fog height instance light lights lut main mask metal metallic model \
    noise normal object occlusion point rough roughness shadow sky specular spot sun tex texture map";

/// These look like two such words, and mean something else.
const ONE_WORD: &[&str] = &["lightmap"];

/// In lower case, and without the numbers at their ends.
#[derive(Debug)]
pub struct Words(Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut words = vec![];
        for word in crate::layout::words(name) {
            let stem = word.trim_end_matches(char::is_numeric);
            match split_joined(stem) {
                Some((first, second)) => words.extend([first.to_owned(), second.to_owned()]),
                None if stem.is_empty() => {}
                None => words.push(stem.to_owned()),
            }
        }
        Self(words)
    }

    pub fn has(&self, known: &[&str]) -> bool {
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
    if ONE_WORD.contains(&word) {
        return None;
    }
    let known = || OFTEN_JOINED.split_ascii_whitespace();
    known().find_map(|first| {
        let second = word.strip_prefix(first)?;
        known()
            .any(|other| other == second)
            .then_some((first, second))
    })
}

/// The number that a name ends with, as in `uv1` or `model_matrix_3`.
pub fn last_number(name: &str) -> Option<u32> {
    name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..]
        .parse()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_is_found_in_any_style() {
        for name in [
            "light",
            "point_light",
            "PointLight",
            "pointlight",
            "LIGHT_0",
            "light2",
            "GPULight",
        ] {
            assert!(Words::of(name).has(&["light"]), "{name}");
        }
    }

    #[test]
    fn a_part_of_a_word_is_not_found() {
        for name in ["highlight", "flight", "lightning", "Twilight", "lightmap"] {
            assert!(!Words::of(name).has(&["light"]), "{name}");
        }
    }

    #[test]
    fn the_last_number_may_have_several_digits() {
        assert_eq!(
            [last_number("uv"), last_number("uv1"), last_number("row_12")],
            [None, Some(1), Some(12)]
        );
    }
}
