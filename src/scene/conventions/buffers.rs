//! The length of a runtime-sized array, where the config gives none.

use super::words::Words;

/// The least length of an array whose name says nothing.
const DEFAULT_LENGTH: u64 = 1024;

/// A buffer has an element for each light if its name or its type's has one of these words.
pub(super) const OF_LIGHTS: &[&str] = &["light", "lights"];

/// With one of these words, it has an element for each instance of the grid.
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

/// The length of an array of these `elements`, in a scene with so many lights and instances.
pub fn length(elements: Option<Elements>, lights: u64, instances: u64) -> u64 {
    match elements {
        // A binding must have room for one element.
        Some(Elements::Lights) => lights.max(1),
        Some(Elements::Instances) => instances,
        // Whatever its name, it may have an element for each instance.
        None => DEFAULT_LENGTH.max(instances),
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

    #[test]
    fn an_array_of_unknown_elements_has_room_for_every_instance() {
        assert_eq!(length(None, 3, 27), 1024);
        assert_eq!(length(None, 3, 5000), 5000);
    }
}
