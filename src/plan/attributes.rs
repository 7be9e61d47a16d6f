//! Which attribute of the mesh or of its instances feeds each input of a vertex stage.

use std::mem::offset_of;

use wgpu_types::{VertexAttribute, VertexFormat};

use super::Instance;
use super::inputs::fallback;
use super::words::{Words, last_number};
use crate::assets::Vertex;
use crate::layout::Kind;
use crate::shader::Varying;

/// The third vertex buffer: four zeros, then four ones.
pub const CONSTANTS: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Position,
    Normal,
    Uv,
    SecondUv,
    Tangent,
    Bitangent,
    Color,
    ModelColumn(u32),
    NormalColumn(u32),
    InstanceOffset,
}

const UV_WORDS: &[&str] = &["uv", "uvs", "texcoord", "texcoords", "st", "coord", "coords", "ndc"];

impl Attribute {
    fn by_word(word: &str) -> Option<Self> {
        Some(match word {
            "position" | "pos" => Self::Position,
            "normal" | "norm" | "nor" | "nrm" => Self::Normal,
            "tangent" => Self::Tangent,
            "bitangent" | "binormal" => Self::Bitangent,
            "color" | "colour" | "col" | "tint" => Self::Color,
            _ if UV_WORDS.contains(&word) => Self::Uv,
            _ => return None,
        })
    }

    fn by_name(name: &str) -> Option<Self> {
        let words = Words::of(name);
        // The last word says what it is: a `tangent_position` is a position.
        let named = words.iter().rev().find_map(Self::by_word);
        let is_column = words.has(&["matrix", "mat", "col", "column", "row"]);
        let is_of_model = words.has(&["model", "transform", "world", "matrix"]) && (is_column || named.is_none());
        match (last_number(name), named) {
            (Some(column @ 0..3), _) if is_column && words.has(&["normal"]) => Some(Self::NormalColumn(column)),
            (Some(column @ 0..4), _) if is_of_model && !words.has(UV_WORDS) => Some(Self::ModelColumn(column)),
            (_, Some(Self::Position)) if words.has(&["uv", "tex", "texture"]) => Some(Self::Uv),
            (_, Some(Self::Position)) if words.has(&["instance", "i"]) => Some(Self::InstanceOffset),
            (_, Some(named)) => Some(named),
            _ if words.has(&["instance", "i"]) && words.has(&["offset", "translation"]) => Some(Self::InstanceOffset),
            _ => match words.iter().next_back() {
                Some("vertex") => Some(Self::Position),
                Some("tex" | "texture") => Some(Self::Uv),
                _ => None,
            },
        }
    }

    /// The usual order of a mesh's attributes and then an instance's.
    fn by_location(input: &Varying) -> Option<Self> {
        match (input.location, float_lanes(input)) {
            (0, 2..) => Some(Self::Position),
            (1, 3) => Some(Self::Normal),
            (2, 2) => Some(Self::Uv),
            (3..=6, 4) => Some(Self::ModelColumn(input.location - 3)),
            (7..=9, 3) => Some(Self::NormalColumn(input.location - 7)),
            _ => None,
        }
    }

    /// Its buffer, offset and format. A fourth lane that the format lacks reads as 1.
    fn source(self) -> (usize, usize, VertexFormat) {
        use VertexFormat::{Float32x2, Float32x3, Float32x4};
        match self {
            Self::Position => (0, offset_of!(Vertex, position), Float32x3),
            Self::Normal => (0, offset_of!(Vertex, normal), Float32x3),
            Self::Uv => (0, offset_of!(Vertex, uv), Float32x2),
            Self::SecondUv => (0, offset_of!(Vertex, second_uv), Float32x2),
            Self::Tangent => (0, offset_of!(Vertex, tangent), Float32x4),
            Self::Bitangent => (0, offset_of!(Vertex, bitangent), Float32x3),
            Self::Color => (0, offset_of!(Vertex, color), Float32x4),
            Self::ModelColumn(column) => (1, 16 * column as usize, Float32x4),
            Self::InstanceOffset => (1, 48, Float32x4),
            Self::NormalColumn(column) => (1, offset_of!(Instance, normal) + 12 * column as usize, Float32x3),
        }
    }

    pub fn is_of_instance(self) -> bool {
        matches!(self, Self::ModelColumn(_) | Self::NormalColumn(_) | Self::InstanceOffset)
    }

    pub fn describe(self) -> String {
        match self {
            Self::Position => "the mesh's position".into(),
            Self::Normal => "the mesh's normal".into(),
            Self::Uv => "the mesh's uv".into(),
            Self::SecondUv => "the mesh's second uv".into(),
            Self::Tangent => "the mesh's tangent".into(),
            Self::Bitangent => "the mesh's bitangent".into(),
            Self::Color => "the mesh's colour".into(),
            Self::ModelColumn(column) => format!("column {column} of the instance's model matrix"),
            Self::NormalColumn(column) => format!("column {column} of the instance's normal matrix"),
            Self::InstanceOffset => "the instance's position".into(),
        }
    }
}

pub fn float_lanes(input: &Varying) -> usize {
    input.layout.lanes().filter(|(scalar, _)| scalar.kind == Kind::Float).map_or(0, |(_, offsets)| offsets.len())
}

/// What the name of each input of a stage asks for, if anything.
pub fn by_names(inputs: &[Varying]) -> Vec<Option<Attribute>> {
    let named = |input: &Varying| Attribute::by_name(&input.name).filter(|_| float_lanes(input) >= 2);
    let mut chosen: Vec<_> = inputs.iter().map(named).collect();
    let uvs: Vec<_> = (0..inputs.len()).filter(|index| chosen[*index] == Some(Attribute::Uv)).collect();
    let sets: Vec<_> = uvs.iter().map(|index| uv_set(&inputs[*index].name)).collect();
    // Some count the sets from 1, so of `uv1` and `uv2` the lower is the first.
    let first_set = if let [_, _, ..] = sets[..] { sets.iter().copied().min().unwrap_or(0) } else { 0 };
    for (index, set) in uvs.into_iter().zip(sets) {
        if set > first_set {
            chosen[index] = Some(Attribute::SecondUv);
        }
    }
    chosen
}

/// Bevy calls the second set `uv_b`.
fn uv_set(name: &str) -> u32 {
    last_number(name).unwrap_or(u32::from(Words::of(name).has(&["b", "second", "secondary", "lightmap"])))
}

/// What feeds one input of a vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    Named(Attribute),
    /// A guess, by its location and type.
    Located(Attribute),
    Constant,
}

impl Feed {
    pub fn attribute(self) -> Option<Attribute> {
        match self {
            Self::Named(attribute) | Self::Located(attribute) => Some(attribute),
            Self::Constant => None,
        }
    }
}

pub fn feeds(inputs: &[Varying]) -> Vec<Feed> {
    let mut named = by_names(inputs);
    // Of two positions, the second is the instance's.
    for position in named.iter_mut().filter(|attribute| **attribute == Some(Attribute::Position)).skip(1) {
        *position = Some(Attribute::InstanceOffset);
    }
    let feed = |(input, own): (&Varying, &Option<Attribute>)| match (own, Attribute::by_location(input)) {
        (Some(attribute), _) => Feed::Named(*attribute),
        (None, Some(attribute)) if !named.contains(&Some(attribute)) && !is_factor(input) && !is_weights(input) => {
            Feed::Located(attribute)
        }
        _ => Feed::Constant,
    };
    inputs.iter().zip(&named).map(feed).collect()
}

/// The attributes to read from each of the three vertex buffers.
pub fn vertex_buffers(inputs: &[Varying]) -> [Vec<VertexAttribute>; 3] {
    let mut buffers = [vec![], vec![], vec![]];
    for (input, feed) in inputs.iter().zip(feeds(inputs)) {
        let (buffer, offset, format) = feed.attribute().map_or_else(|| constant(input), Attribute::source);
        buffers[buffer].push(VertexAttribute { format, offset: offset as u64, shader_location: input.location });
    }
    buffers
}

pub fn has_instance_inputs(inputs: &[Varying]) -> bool {
    feeds(inputs).into_iter().filter_map(Feed::attribute).any(Attribute::is_of_instance)
}

/// Whether the stage takes a position with no depth, and nothing that would place it in a scene.
pub fn is_flat(inputs: &[Varying]) -> bool {
    let mut fed = inputs.iter().zip(feeds(inputs));
    fed.any(|(input, feed)| feed.attribute() == Some(Attribute::Position) && float_lanes(input) == 2)
        && !has_instance_inputs(inputs)
}

fn is_factor(input: &Varying) -> bool {
    fallback(&input.name, &input.layout)[0] == 1.0
}

fn is_weights(input: &Varying) -> bool {
    Words::of(&input.name).has(&["weights", "jointweights", "boneweights"])
}

fn constant(input: &Varying) -> (usize, usize, VertexFormat) {
    match input.layout.lanes().map(|(scalar, _)| scalar.kind) {
        Some(Kind::Signed) => (2, 0, VertexFormat::Sint32x4),
        Some(Kind::Unsigned) => (2, 0, VertexFormat::Uint32x4),
        // A skin's weights must add up to one.
        _ if is_weights(input) => (2, 4, VertexFormat::Float32x4),
        _ if is_factor(input) => (2, 16, VertexFormat::Float32x4),
        _ => (2, 0, VertexFormat::Float32x4),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::{Layout, Scalar};

    fn named(names: &[&str]) -> Vec<Option<Attribute>> {
        let input = |name: &&str| Varying {
            name: (*name).into(),
            span: None,
            location: 0,
            layout: Layout::vector(Scalar::F32, 2).into(),
            interpolation: String::new(),
        };
        by_names(&names.iter().map(input).collect::<Vec<_>>())
    }

    #[test]
    fn the_last_known_word_says_what_an_input_is() {
        let expected = [Attribute::Tangent, Attribute::Position, Attribute::Color].map(Some);
        assert_eq!(named(&["vertex_tangent", "tangent_position", "tex_color"]), expected);
    }

    #[test]
    fn a_vertexs_other_data_is_not_its_position() {
        assert_eq!(named(&["vertex_velocity", "in_vertex"]), [None, Some(Attribute::Position)]);
    }

    #[test]
    fn a_number_makes_a_column_only_of_a_matrix() {
        let expected = [Attribute::ModelColumn(2), Attribute::NormalColumn(1), Attribute::Position].map(Some);
        assert_eq!(named(&["model_col2", "normal_matrix_1", "world_pos2"]), expected);
    }

    #[test]
    fn the_higher_of_two_uvs_is_the_second_set() {
        for names in [["uv", "uv1"], ["uv1", "uv2"], ["uv", "uv_b"], ["texcoord_0", "texcoord_1"]] {
            assert_eq!(named(&names), [Some(Attribute::Uv), Some(Attribute::SecondUv)], "{names:?}");
        }
    }
}
