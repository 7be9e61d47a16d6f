//! Chooses the texture coordinates that a shader gets.
//!
//! Each map of a material may use its own set of coordinates, and transform them. A
//! shader just reads `uv`. So a vertex gets the coordinates that suit the maps which the
//! shader reads.

use std::collections::BTreeSet;

use glam::Vec2;

use super::material::{Map, Material};
use super::mesh::{Mesh, Part, UV_SETS_IN_A_VERTEX, Vertex};
use super::texture::UvMapping;
use crate::diagnostic::{Code, Diagnostic, push_once};
use crate::source::shown;

/// What the shaders read of a mesh, as far as that decides its texture coordinates.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UvNeeds {
    pub maps: BTreeSet<Map>,
    /// A shader has an input for the second set, and so picks each map's set by itself.
    pub reads_second_set: bool,
}

/// What the two inputs for texture coordinates get, on the parts with one material.
#[derive(Clone, Copy, Debug, PartialEq)]
struct UvChoice {
    first: UvMapping,
    second: UvMapping,
}

impl UvChoice {
    fn as_stored() -> Self {
        Self {
            first: UvMapping::untransformed(0),
            second: UvMapping::untransformed(1),
        }
    }

    fn for_material(material: &Material, needs: &UvNeeds) -> Self {
        // The base colour counts even if it is not read, because an image from the config
        // that takes its place should lie as it did.
        let maps = needs.maps.iter().chain([&Map::BaseColor]);
        let wanted: Vec<UvMapping> = maps
            .filter_map(|map| material.textured(*map))
            .map(|texture| texture.mapping)
            .collect();

        let stored = Self::as_stored();
        if !needs.reads_second_set {
            return Self {
                first: wanted.first().copied().unwrap_or(stored.first),
                second: stored.second,
            };
        }
        let on_first_set = wanted.iter().copied().find(|mapping| mapping.set == 0);
        let on_another_set = wanted.iter().copied().find(|mapping| mapping.set > 0);
        Self {
            first: on_first_set.unwrap_or(stored.first),
            second: on_another_set.unwrap_or(stored.second),
        }
    }

    /// Says why no input of the shader suits a map with `mapping`, if that is so.
    fn mismatch(&self, mapping: UvMapping, needs: &UvNeeds) -> Option<Mismatch> {
        if mapping == self.first || (needs.reads_second_set && mapping == self.second) {
            None
        } else if mapping.set != self.first.set && !needs.reads_second_set {
            Some(Mismatch::Set)
        } else {
            Some(Mismatch::Transform)
        }
    }
}

/// What differs between the coordinates that a map needs and those that a shader gets.
enum Mismatch {
    Set,
    Transform,
}

impl Mesh {
    /// A copy of the mesh with the coordinates that suit `needs`, and a warning for each
    /// map that they cannot suit. Gives `None` if the copy would be the same.
    pub fn with_uvs_for(&self, needs: &UvNeeds) -> Option<Self> {
        let choices: Vec<UvChoice> = self
            .materials
            .iter()
            .map(|material| UvChoice::for_material(material, needs))
            .collect();
        let warnings = self.misplaced_maps(needs, &choices);
        let keeps_its_uvs = choices
            .iter()
            .all(|choice| *choice == UvChoice::as_stored());
        if keeps_its_uvs && warnings.is_empty() {
            return None;
        }

        let mut mesh = self.clone();
        mesh.warnings.extend(warnings);
        for part in &self.parts {
            let choice = choices[part.material];
            for (index, vertex) in mesh.vertices[part.vertices.clone()].iter_mut().enumerate() {
                let stored = *vertex;
                vertex.uv = mapped_uv(choice.first, &stored, part, index);
                vertex.second_uv = mapped_uv(choice.second, &stored, part, index);
            }
        }
        Some(mesh)
    }

    fn misplaced_maps(&self, needs: &UvNeeds, choices: &[UvChoice]) -> Vec<Diagnostic> {
        let mut warnings = vec![];
        for (material, choice) in self.materials.iter().zip(choices) {
            for &map in &needs.maps {
                if let Some(texture) = material.textured(map)
                    && let Some(mismatch) = choice.mismatch(texture.mapping, needs)
                {
                    push_once(&mut warnings, self.misplaced_map(map, mismatch));
                }
            }
        }
        warnings
    }

    fn misplaced_map(&self, map: Map, mismatch: Mismatch) -> Diagnostic {
        let (cause, help) = match mismatch {
            Mismatch::Set => (
                "another set of texture coordinates",
                "declare a vertex input `uv1`, and read that map with it",
            ),
            Mismatch::Transform => (
                "another offset, scale or turn",
                "move the coordinates for that map in the shader",
            ),
        };
        let message = format!(
            "the {} map of `{}` is out of place: it has {cause} than `uv` follows",
            map.name(),
            shown(&self.path)
        );
        Diagnostic::warning(Code::Asset, message)
            .in_file(&self.path)
            .help(help)
    }
}

/// The coordinate that `mapping` gives `vertex`, which has this `index` in its part. The
/// first set stands in for a set that the part lacks.
fn mapped_uv(mapping: UvMapping, vertex: &Vertex, part: &Part, index: usize) -> Vec2 {
    let stored = match mapping.set {
        0 => vertex.uv,
        1 => vertex.second_uv,
        set => match part.further_uv_sets.get(set - UV_SETS_IN_A_VERTEX) {
            Some(uvs) => uvs[index],
            None => vertex.uv,
        },
    };
    mapping.apply(stored)
}
