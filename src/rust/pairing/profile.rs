//! The names of a struct and of its fields, in a form that ignores style and language.

use std::path::Path;

use crate::layout::{is_padding, plain, without_type_word, words};

/// A *filler* is a word that says how a struct is used, and not which struct it is.
const FILLERS: [&str; 14] = [
    "uniform",
    "uniforms",
    "gpu",
    "raw",
    "data",
    "buffer",
    "extracted",
    "shader",
    "ubo",
    "std140",
    "std430",
    "pod",
    "u",
    "wgsl",
];

/// Names that many unrelated structs have.
const GENERIC_NAMES: [&str; 5] = ["params", "uniforms", "settings", "config", "constants"];

/// The words of a name that say which struct it is: in lower case, in the singular, and
/// without fillers. The stem of `GpuPointLights` is `point light`, and `Uniforms` has
/// none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Stem(Vec<String>);

impl Stem {
    pub fn of(name: &str) -> Self {
        let words = words(name);
        let telling = words
            .iter()
            .filter(|word| !FILLERS.contains(&word.as_str()));
        Self(telling.map(|word| singular(word).to_owned()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether this stem has any words, and `other` has them all.
    pub fn is_part_of(&self, other: &Self) -> bool {
        !self.is_empty() && self.0.iter().all(|word| other.0.contains(word))
    }

    /// The words run together, so that it does not matter where a name splits them.
    pub fn joined(&self) -> String {
        self.0.concat()
    }
}

/// The result need not be good English. It must only be the same for both forms of a
/// word.
fn singular(word: &str) -> &str {
    match word.strip_suffix('s').unwrap_or(word) {
        "parameter" => "param",
        singular => singular,
    }
}

/// The names of one struct, in WGSL or in Rust.
pub(super) struct Profile {
    /// In lower case, with no underscores.
    pub plain_name: String,
    pub stem: Stem,
    /// The stem of its file's name, if its own name has none: `material::Uniform` is a
    /// material. It is empty otherwise.
    pub file_stem: Stem,
    /// Its fields but the padding, each with its words spelt out and run together.
    pub fields: Vec<String>,
    /// The stems of the shader's variables that hold it. A Rust struct has none.
    pub variables: Vec<Stem>,
}

impl Profile {
    pub fn new<'a>(name: &str, file: &Path, fields: impl Iterator<Item = &'a str>) -> Self {
        let stem = Stem::of(name);
        let file_stem = match file.file_stem() {
            Some(file_name) if stem.is_empty() => Stem::of(&file_name.to_string_lossy()),
            _ => Stem::default(),
        };
        let data_fields = fields.filter(|field| !is_padding(field));
        Self {
            plain_name: plain(name),
            stem,
            file_stem,
            fields: data_fields.map(comparable_field).collect(),
            variables: vec![],
        }
    }

    /// Adds the names of the variables that hold the struct.
    pub fn held_by(self, variables: &[String]) -> Self {
        let stems = variables.iter().map(|name| Stem::of(name));
        Self {
            variables: stems.filter(|stem| !stem.is_empty()).collect(),
            ..self
        }
    }

    pub fn has_generic_name(&self) -> bool {
        GENERIC_NAMES.contains(&self.plain_name.as_str())
    }
}

/// A field's name in any style, without a `u_` before it or a `matrix` after it.
fn comparable_field(name: &str) -> String {
    without_type_word(name.strip_prefix("u_").unwrap_or(name)).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn profile(name: &str, fields: &[&str]) -> Profile {
        Profile::new(name, Path::new("src/material.rs"), fields.iter().copied())
    }

    #[test]
    fn a_stem_ignores_fillers_plurals_and_style() {
        assert_eq!(Stem::of("GpuPointLights"), Stem::of("point_light_uniform"));
    }

    #[test]
    fn parameters_are_params() {
        assert_eq!(Stem::of("BlurParameters"), Stem::of("BlurParams"));
    }

    #[test]
    fn an_empty_stem_is_part_of_no_other() {
        assert!(Stem::of("Light").is_part_of(&Stem::of("PointLight")));
        assert!(!Stem::of("Uniforms").is_part_of(&Stem::of("PointLight")));
    }

    #[test]
    fn a_file_speaks_only_for_a_name_that_says_nothing() {
        assert_eq!(profile("Uniform", &[]).file_stem, Stem::of("Material"));
        assert!(profile("Camera", &[]).file_stem.is_empty());
    }

    #[test]
    fn fields_ignore_style_short_forms_and_padding() {
        assert_eq!(
            profile("A", &["u_viewProj", "_pad0", "model_matrix"]).fields,
            profile("A", &["view_projection", "model"]).fields
        );
    }
}
