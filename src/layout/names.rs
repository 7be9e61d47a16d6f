//! Names as whole words, so that two styles of one name compare equal and a mere likeness of letters does not.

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

/// Lower case with no underscores, so that `viewProj` is `view_proj`.
pub fn plain(name: &str) -> String {
    name.chars()
        .filter(|c| *c != '_')
        .flat_map(char::to_lowercase)
        .collect()
}

/// The lower-case words of a name in any style.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut last = '_';
    for (at, c) in name.char_indices() {
        // The last of several capitals starts a word too, as in `GPULight`, but not before a plural's `s`, as in `UVs`.
        let lower_letters_after = name[at..]
            .chars()
            .skip(1)
            .take_while(|next| next.is_lowercase())
            .take(2)
            .count();
        if !c.is_alphanumeric()
            || (c.is_uppercase() && (!last.is_uppercase() || lower_letters_after == 2))
        {
            words.push(String::new());
        }
        if let (true, Some(word)) = (c.is_alphanumeric(), words.last_mut()) {
            word.extend(c.to_lowercase());
        }
        last = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The words of a name with the usual short forms written in full, so that `view_pos` is `viewPosition`.
pub fn spelt_out(name: &str) -> Vec<String> {
    let mut full_words = vec![];
    for word in words(name) {
        let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
        match SHORT_FORMS.iter().find(|(short, _)| *short == letters) {
            Some((_, full)) => full_words.push(word.replacen(letters, full, 1)),
            None => full_words.push(word),
        }
    }
    full_words
}

/// The same, without a last word that only names the type: `view_matrix` is `view`.
pub fn without_type_word(name: &str) -> Vec<String> {
    let mut words = spelt_out(name);
    if words.len() > 1 {
        words.pop_if(|last| last == "matrix");
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_form_is_its_word() {
        assert_eq!(spelt_out("light_dir2"), spelt_out("lightDirection2"));
    }

    #[test]
    fn the_start_of_a_word_is_not_that_word() {
        assert_ne!(spelt_out("time"), spelt_out("timeout"));
        assert_ne!(spelt_out("pos"), spelt_out("posterize"));
    }
}
