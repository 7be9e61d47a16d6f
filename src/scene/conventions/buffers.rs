//! The length of a runtime-sized array, where the config gives none.

use super::words::Words;

/// The length of an array whose name says nothing.
pub const DEFAULT_LENGTH: u64 = 1024;

/// A buffer with one of these words in its name or its type's has an element for each light.
pub(super) const OF_LIGHTS: &[&str] = &["light", "lights"];

/// The same, for each instance of the grid.
#[rustfmt::skip]
pub(super) const OF_INSTANCES: &[&str] = &[
    "instance", "instances", "model", "models", "transform", "transforms", "object", "objects",
];

/// What an array has one element for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Elements {
    Lights,
    Instances,
}

/// What the array in a buffer that no shader writes has one element for.
pub fn elements_of(variable_name: &str, type_name: &str) -> Option<Elements> {
    let names = [Words::of(variable_name), Words::of(type_name)];
    let is_about = |topic: &[&str]| names.iter().any(|words| words.has_any(topic));
    if is_about(OF_LIGHTS) {
        Some(Elements::Lights)
    } else if is_about(OF_INSTANCES) {
        Some(Elements::Instances)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_types_name_counts_as_the_variables_does() {
        assert_eq!(
            elements_of("all", "array<PointLight>"),
            Some(Elements::Lights)
        );
        assert_eq!(
            elements_of("objects", "array<f32>"),
            Some(Elements::Instances)
        );
        assert_eq!(elements_of("lightning", "array<f32>"), None);
    }
}
