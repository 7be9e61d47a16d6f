//! Names as whole words, so that two styles of one name compare equal and a mere likeness
//! of letters does not.

/// The short forms that shader authors use, and the words that they stand for.
const SHORT_FORMS: &[(&str, &str)] = &[
    ("acc", "acceleration"),
    ("accel", "acceleration"),
    ("amb", "ambient"),
    ("amp", "amplitude"),
    ("ang", "angle"),
    ("atten", "attenuation"),
    ("bg", "background"),
    ("buf", "buffer"),
    ("cam", "camera"),
    ("centre", "center"),
    ("coef", "coefficient"),
    ("coeff", "coefficient"),
    ("col", "color"),
    ("colour", "color"),
    ("colours", "colors"),
    ("cols", "columns"),
    ("coord", "coordinate"),
    ("coords", "coordinates"),
    ("cur", "current"),
    ("curr", "current"),
    ("dest", "destination"),
    ("diff", "diffuse"),
    ("dim", "dimension"),
    ("dims", "dimensions"),
    ("dir", "direction"),
    ("dist", "distance"),
    ("dst", "destination"),
    ("elem", "element"),
    ("env", "environment"),
    ("fg", "foreground"),
    ("freq", "frequency"),
    ("idx", "index"),
    ("init", "initial"),
    ("inv", "inverse"),
    ("iter", "iteration"),
    ("iters", "iterations"),
    ("len", "length"),
    ("mat", "matrix"),
    ("max", "maximum"),
    ("metal", "metallic"),
    ("metalness", "metallic"),
    ("min", "minimum"),
    ("mtx", "matrix"),
    ("mul", "multiplier"),
    ("mult", "multiplier"),
    ("norm", "normal"),
    ("num", "number"),
    ("off", "offset"),
    ("param", "parameter"),
    ("params", "parameters"),
    ("pos", "position"),
    ("prev", "previous"),
    ("proj", "projection"),
    ("quat", "quaternion"),
    ("rad", "radius"),
    ("res", "resolution"),
    ("rot", "rotation"),
    ("rough", "roughness"),
    ("sat", "saturation"),
    ("spec", "specular"),
    ("src", "source"),
    ("tex", "texture"),
    ("thresh", "threshold"),
    ("trans", "translation"),
    ("val", "value"),
    ("vec", "vector"),
    ("vel", "velocity"),
    ("vert", "vertex"),
    ("vol", "volume"),
];

/// The words by which authors name padding.
const PADDING_WORDS: &[&str] = &[
    "pad", "pads", "padding", "unused", "reserve", "reserved", "dummy", "filler", "spacer",
];

/// A name in lower case with no underscores, so that `viewProj` equals `view_proj`.
pub fn plain(name: &str) -> String {
    name.chars()
        .filter(|c| *c != '_')
        .flat_map(char::to_lowercase)
        .collect()
}

/// The lower-case words of a name in any style. Digits stay with the word before them.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![];
    let mut word = String::new();
    let mut previous = '_';
    for (at, c) in name.char_indices() {
        let is_boundary = !c.is_alphanumeric()
            || (c.is_uppercase() && capital_starts_word(previous, &name[at + c.len_utf8()..]));
        if is_boundary && !word.is_empty() {
            words.push(std::mem::take(&mut word));
        }
        if c.is_alphanumeric() {
            word.extend(c.to_lowercase());
        }
        previous = c;
    }
    if !word.is_empty() {
        words.push(word);
    }
    words
}

/// Whether a capital letter between `previous` and `rest` starts a word.
fn capital_starts_word(previous: char, rest: &str) -> bool {
    if !previous.is_uppercase() {
        return true;
    }
    // The last of several capitals starts a word too, as in `GPULight`. One small letter
    // is not enough for that, since it may be a plural's, as in `UVs`.
    let mut following = rest.chars();
    following.next().is_some_and(char::is_lowercase)
        && following.next().is_some_and(char::is_lowercase)
}

/// The words of a name with the usual short forms written in full, so that `view_pos`
/// equals `viewPosition`.
pub fn spelt_out(name: &str) -> Vec<String> {
    words(name).into_iter().map(in_full).collect()
}

fn in_full(word: String) -> String {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &word[letters.len()..];
    match SHORT_FORMS.iter().find(|(short, _)| *short == letters) {
        Some((_, full)) => format!("{full}{digits}"),
        None => word,
    }
}

/// The words of [`spelt_out`] without a last one that only names the type, so that
/// `view_matrix` equals `view`.
pub fn without_type_word(name: &str) -> Vec<String> {
    let mut words = spelt_out(name);
    if words.len() > 1 {
        words.pop_if(|last| last == "matrix");
    }
    words
}

/// Whether a field's name says that the field only fills space.
pub fn is_padding(name: &str) -> bool {
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let is_padding_word = |word: &&str| PADDING_WORDS.contains(word);
    let starts_as_padding = words.first().is_some_and(is_padding_word);
    let ends_as_padding = words.last().is_some_and(is_padding_word);

    if name.starts_with('_') {
        // The underscore says that the field is unused, so a weaker hint is enough.
        let has_hint = |word: &&str| word.starts_with("pad") || *word == "align";
        let has_no_real_word = words.concat().len() <= 1;
        starts_as_padding || ends_as_padding || words.iter().any(has_hint) || has_no_real_word
    } else {
        // A name such as `text_padding` is that of a distance on the screen.
        starts_as_padding || (ends_as_padding && !name.ends_with("padding"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_names_ignore_case_and_underscores() {
        assert_eq!(plain("viewProj"), plain("VIEW_PROJ"));
    }

    #[test]
    fn every_style_gives_the_same_words() {
        for name in ["light_count", "lightCount", "LightCount", "__LIGHT_COUNT_"] {
            assert_eq!(words(name), ["light", "count"], "{name}");
        }
    }

    #[test]
    fn the_last_capital_after_an_acronym_starts_a_word() {
        assert_eq!(words("GPULight"), ["gpu", "light"]);
    }

    #[test]
    fn an_acronym_keeps_its_plural() {
        assert_eq!(words("meshUVs"), ["mesh", "uvs"]);
    }

    #[test]
    fn a_short_form_is_its_word() {
        assert_eq!(spelt_out("light_dir2"), spelt_out("lightDirection2"));
    }

    #[test]
    fn the_start_of_a_word_is_not_that_word() {
        assert_ne!(spelt_out("time"), spelt_out("timeout"));
        assert_ne!(spelt_out("pos"), spelt_out("posterize"));
    }

    #[test]
    fn a_type_word_is_dropped_unless_it_is_the_whole_name() {
        assert_eq!(without_type_word("view_mat"), ["view"]);
        assert_eq!(without_type_word("matrix"), ["matrix"]);
    }

    #[test]
    fn a_padding_word_at_either_end_makes_padding() {
        for name in ["pad0", "padding_x", "reserved", "light_pad", "DUMMY"] {
            assert!(is_padding(name), "{name}");
        }
    }

    #[test]
    fn after_an_underscore_a_weaker_hint_makes_padding() {
        for name in ["_p0", "_1", "_align", "_padx", "_webgl2_padding_8b"] {
            assert!(is_padding(name), "{name}");
        }
    }

    #[test]
    fn data_is_not_padding() {
        for name in ["paddle", "text_padding", "align", "p", "_time"] {
            assert!(!is_padding(name), "{name}");
        }
    }
}
