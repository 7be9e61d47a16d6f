//! Each map of a material may go by its own set of texture coordinates, and move them. A shader just reads `uv`. So a
//! vertex's coordinates are chosen to suit the maps that the shader reads.

use std::collections::BTreeSet;

use glam::Vec2;

use super::material::Mapping;
use super::{Map, Material, Mesh, Part, Vertex};
use crate::diagnostic::{Code, Diagnostic, push_once};
use crate::source::shown;

/// What the shaders take from a mesh.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UvNeeds {
    pub maps: BTreeSet<Map>,
    /// A shader with an input for the second set picks each map's set by itself.
    pub reads_second_set: bool,
}

/// What the two inputs get.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Choice {
    first: Mapping,
    second: Mapping,
}

fn unmoved(set: usize) -> Mapping {
    Mapping {
        set,
        ..Mapping::default()
    }
}

impl UvNeeds {
    fn mappings(&self, material: &Material) -> Vec<(Map, Mapping)> {
        self.maps
            .iter()
            .filter_map(|map| Some((*map, material.with_image(*map)?.mapping)))
            .collect()
    }

    fn choose(&self, material: &Material) -> Choice {
        let mut wanted: Vec<_> = self
            .mappings(material)
            .into_iter()
            .map(|(_, mapping)| mapping)
            .collect();
        // An image from the config that takes the base colour's place should lie as that did.
        wanted.extend(
            material
                .with_image(Map::BaseColor)
                .map(|texture| texture.mapping),
        );
        if !self.reads_second_set {
            return Choice {
                first: wanted.first().copied().unwrap_or_default(),
                second: unmoved(1),
            };
        }
        Choice {
            first: wanted
                .iter()
                .copied()
                .find(|mapping| mapping.set == 0)
                .unwrap_or(unmoved(0)),
            second: wanted
                .iter()
                .copied()
                .find(|mapping| mapping.set > 0)
                .unwrap_or(unmoved(1)),
        }
    }
}

impl Mesh {
    /// The mesh with the coordinates that suit `needs`. None if it has them already.
    pub fn with_uvs_for(&self, needs: &UvNeeds) -> Option<Self> {
        let choices: Vec<_> = self
            .materials
            .iter()
            .map(|material| needs.choose(material))
            .collect();
        let warnings = self.misplaced_maps(needs, &choices);
        let as_stored = Choice {
            first: unmoved(0),
            second: unmoved(1),
        };
        if warnings.is_empty() && choices.iter().all(|choice| *choice == as_stored) {
            return None;
        }
        let mut mesh = self.clone();
        mesh.warnings.extend(warnings);
        for part in &self.parts {
            let choice = choices[part.material];
            for (index, vertex) in mesh.vertices[part.vertices.clone()].iter_mut().enumerate() {
                let stored = *vertex;
                vertex.uv = mapped(choice.first, &stored, part, index);
                vertex.second_uv = mapped(choice.second, &stored, part, index);
            }
        }
        Some(mesh)
    }

    /// A warning for each map that neither input suits.
    fn misplaced_maps(&self, needs: &UvNeeds, choices: &[Choice]) -> Vec<Diagnostic> {
        let mut warnings = vec![];
        for (material, choice) in self.materials.iter().zip(choices) {
            for (map, mapping) in needs.mappings(material) {
                if mapping == choice.first || (needs.reads_second_set && mapping == choice.second) {
                    continue;
                }
                let (cause, help) = if mapping.set != choice.first.set && !needs.reads_second_set {
                    (
                        "another set of texture coordinates",
                        "declare a vertex input `uv1`, and read that map with it",
                    )
                } else {
                    (
                        "another offset, scale or turn",
                        "move the coordinates for that map in the shader",
                    )
                };
                let message = format!(
                    "the {} map of `{}` is out of place: it has {cause} than `uv` follows",
                    map.name(),
                    shown(&self.path)
                );
                let warning = Diagnostic::warning(Code::Asset, message)
                    .in_file(&self.path)
                    .help(help);
                push_once(&mut warnings, warning);
            }
        }
        warnings
    }
}

/// `index` counts from the part's first vertex.
fn mapped(mapping: Mapping, vertex: &Vertex, part: &Part, index: usize) -> Vec2 {
    let stored = match mapping.set {
        0 => vertex.uv,
        1 => vertex.second_uv,
        set => part
            .further_uv_sets
            .get(set - 2)
            .map_or(vertex.uv, |uvs| uvs[index]),
    };
    mapping.map_from_set.transform_point2(stored)
}
