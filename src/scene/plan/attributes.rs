//! Which attribute of the mesh or of its instances feeds each input of a vertex stage.

use std::mem::offset_of;

use wgpu_types::{VertexAttribute, VertexFormat};

use super::Instance;
use super::inputs::fallback;
use super::words::{Words, last_number};
use crate::layout::Kind;
use crate::scene::assets::Vertex;
use crate::shader::Varying;

/// The third vertex buffer: four zeros, then four ones.
pub const CONSTANTS: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
/// Where four numbers in a row start in [`CONSTANTS`].
const ZEROS: usize = 0;
const THREE_ZEROS_AND_A_ONE: usize = size_of::<f32>();
const ONES: usize = 4 * size_of::<f32>();

/// The vertex buffers, in their order.
#[derive(Clone, Copy)]
enum Buffer {
    Vertices,
    Instances,
    Constants,
}

struct Source {
    buffer: Buffer,
    offset: usize,
    /// A fourth lane that it lacks reads as 1.
    format: VertexFormat,
}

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

const UV_WORDS: &[&str] = &[
    "uv",
    "uvs",
    "texcoord",
    "texcoords",
    "st",
    "coord",
    "coords",
    "ndc",
];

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
        // The last word that is known says what it is: a `tangent_position` is a position.
        let named = words.iter().rev().find_map(Self::by_word);
        if let Some(column) = Self::matrix_column(&words, last_number(name), named) {
            return Some(column);
        }
        let is_place = named.map_or(words.has(&["offset", "translation"]), |named| {
            named == Self::Position
        });
        if is_place && words.has(&["instance", "i"]) {
            return Some(Self::InstanceOffset);
        }
        if named == Some(Self::Position) && words.has(&["uv", "tex", "texture"]) {
            return Some(Self::Uv);
        }
        // These words say something only at the end: a `vertex_velocity` is no position.
        named.or(match words.iter().next_back() {
            Some("vertex") => Some(Self::Position),
            Some("tex" | "texture") => Some(Self::Uv),
            _ => None,
        })
    }

    /// Such as `model_matrix_2`. `named` is what the words would mean without the number.
    fn matrix_column(words: &Words, number: Option<u32>, named: Option<Self>) -> Option<Self> {
        let column = number?;
        let says_column = words.has(&["matrix", "mat", "col", "column", "row"]);
        if says_column && words.has(&["normal"]) && column < 3 {
            return Some(Self::NormalColumn(column));
        }
        let is_of_model =
            words.has(&["model", "transform", "world", "matrix"]) && !words.has(UV_WORDS);
        (is_of_model && (says_column || named.is_none()) && column < 4)
            .then_some(Self::ModelColumn(column))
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

    fn source(self) -> Source {
        use VertexFormat::{Float32x2, Float32x3, Float32x4};
        let of_vertex = |offset, format| Source {
            buffer: Buffer::Vertices,
            offset,
            format,
        };
        let of_instance = |offset, format| Source {
            buffer: Buffer::Instances,
            offset,
            format,
        };
        match self {
            Self::Position => of_vertex(offset_of!(Vertex, position), Float32x3),
            Self::Normal => of_vertex(offset_of!(Vertex, normal), Float32x3),
            Self::Uv => of_vertex(offset_of!(Vertex, uv), Float32x2),
            Self::SecondUv => of_vertex(offset_of!(Vertex, second_uv), Float32x2),
            Self::Tangent => of_vertex(offset_of!(Vertex, tangent), Float32x4),
            Self::Bitangent => of_vertex(offset_of!(Vertex, bitangent), Float32x3),
            Self::Color => of_vertex(offset_of!(Vertex, color), Float32x4),
            Self::ModelColumn(column) => of_instance(
                offset_of!(Instance, model) + column as usize * size_of::<[f32; 4]>(),
                Float32x4,
            ),
            Self::NormalColumn(column) => of_instance(
                offset_of!(Instance, normal) + column as usize * size_of::<[f32; 3]>(),
                Float32x3,
            ),
            // A model matrix has the translation in its last column.
            Self::InstanceOffset => Self::ModelColumn(3).source(),
        }
    }

    pub fn is_of_instance(self) -> bool {
        matches!(
            self,
            Self::ModelColumn(_) | Self::NormalColumn(_) | Self::InstanceOffset
        )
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
            Self::NormalColumn(column) => {
                format!("column {column} of the instance's normal matrix")
            }
            Self::InstanceOffset => "the instance's position".into(),
        }
    }
}

pub fn float_lanes(input: &Varying) -> usize {
    input
        .layout
        .lanes()
        .filter(|(scalar, _)| scalar.kind == Kind::Float)
        .map_or(0, |(_, offsets)| offsets.len())
}

/// What the name of each input of a stage asks for, if anything.
pub fn by_names(inputs: &[Varying]) -> Vec<Option<Attribute>> {
    let named =
        |input: &Varying| Attribute::by_name(&input.name).filter(|_| float_lanes(input) >= 2);
    let mut chosen: Vec<_> = inputs.iter().map(named).collect();
    let uvs: Vec<_> = (0..inputs.len())
        .filter(|index| chosen[*index] == Some(Attribute::Uv))
        .collect();
    let sets: Vec<_> = uvs
        .iter()
        .map(|index| uv_set(&inputs[*index].name))
        .collect();
    // Some count the sets from 1, so of `uv1` and `uv2` the lower is the first.
    let first_set = if let [_, _, ..] = sets[..] {
        sets.iter().copied().min().unwrap_or(0)
    } else {
        0
    };
    for (index, set) in uvs.into_iter().zip(sets) {
        if set > first_set {
            chosen[index] = Some(Attribute::SecondUv);
        }
    }
    chosen
}

/// Bevy calls the second set `uv_b`.
fn uv_set(name: &str) -> u32 {
    last_number(name).unwrap_or(u32::from(Words::of(name).has(&[
        "b",
        "second",
        "secondary",
        "lightmap",
    ])))
}

/// What feeds one input of a vertex stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feed {
    Named(Attribute),
    /// By its location and type, or by what the other inputs are.
    Guessed(Attribute),
    Constant,
}

impl Feed {
    pub fn attribute(self) -> Option<Attribute> {
        match self {
            Self::Named(attribute) | Self::Guessed(attribute) => Some(attribute),
            Self::Constant => None,
        }
    }
}

pub fn feeds(inputs: &[Varying]) -> Vec<Feed> {
    let named = by_names(inputs);
    let is_earlier_position =
        |index: usize| Words::of(&inputs[index].name).has(&["prev", "previous", "last", "old"]);
    let is_position =
        |index: &usize| named[*index] == Some(Attribute::Position) && !is_earlier_position(*index);
    let first_position = (0..inputs.len()).find(is_position);
    let feed = |index: usize| {
        let input = &inputs[index];
        // Of two positions, the second is the instance's. The mesh does not move, so an earlier one is the same.
        if is_position(&index) && Some(index) != first_position {
            return Feed::Guessed(Attribute::InstanceOffset);
        }
        if let Some(attribute) = named[index] {
            return Feed::Named(attribute);
        }
        match Attribute::by_location(input) {
            Some(usual)
                if !named.contains(&Some(usual)) && !is_factor(input) && !is_weights(input) =>
            {
                Feed::Guessed(usual)
            }
            _ => Feed::Constant,
        }
    };
    (0..inputs.len()).map(feed).collect()
}

/// The attributes to read from each of the three vertex buffers.
pub fn vertex_buffers(inputs: &[Varying]) -> [Vec<VertexAttribute>; 3] {
    let mut buffers = [vec![], vec![], vec![]];
    for (input, feed) in inputs.iter().zip(feeds(inputs)) {
        let Source {
            buffer,
            offset,
            format,
        } = feed
            .attribute()
            .map_or_else(|| constant(input), Attribute::source);
        buffers[buffer as usize].push(VertexAttribute {
            format,
            offset: offset as u64,
            shader_location: input.location,
        });
    }
    buffers
}

pub fn has_instance_inputs(inputs: &[Varying]) -> bool {
    feeds(inputs)
        .into_iter()
        .filter_map(Feed::attribute)
        .any(Attribute::is_of_instance)
}

/// Whether the stage takes a position with no depth, and nothing that would place it in a scene.
pub fn is_flat(inputs: &[Varying]) -> bool {
    let mut fed = inputs.iter().zip(feeds(inputs));
    fed.any(|(input, feed)| {
        feed.attribute() == Some(Attribute::Position) && float_lanes(input) == 2
    }) && !has_instance_inputs(inputs)
}

fn is_factor(input: &Varying) -> bool {
    fallback(&input.name, &input.layout)[0] == 1.0
}

fn is_weights(input: &Varying) -> bool {
    Words::of(&input.name).has(&["weights", "jointweights", "boneweights"])
}

fn constant(input: &Varying) -> Source {
    let (offset, format) = match input.layout.lanes().map(|(scalar, _)| scalar.kind) {
        Some(Kind::Signed) => (ZEROS, VertexFormat::Sint32x4),
        Some(Kind::Unsigned) => (ZEROS, VertexFormat::Uint32x4),
        // A skin's weights must add up to one.
        _ if is_weights(input) => (THREE_ZEROS_AND_A_ONE, VertexFormat::Float32x4),
        _ if is_factor(input) => (ONES, VertexFormat::Float32x4),
        _ => (ZEROS, VertexFormat::Float32x4),
    };
    Source {
        buffer: Buffer::Constants,
        offset,
        format,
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
        assert_eq!(
            named(&["vertex_tangent", "tangent_position", "tex_color"]),
            expected
        );
    }

    #[test]
    fn a_vertexs_other_data_is_not_its_position() {
        assert_eq!(
            named(&["vertex_velocity", "in_vertex"]),
            [None, Some(Attribute::Position)]
        );
    }

    #[test]
    fn a_number_makes_a_column_only_of_a_matrix() {
        let expected = [
            Attribute::ModelColumn(2),
            Attribute::NormalColumn(1),
            Attribute::Position,
        ]
        .map(Some);
        assert_eq!(
            named(&["model_col2", "normal_matrix_1", "world_pos2"]),
            expected
        );
    }

    #[test]
    fn the_higher_of_two_uvs_is_the_second_set() {
        for names in [
            ["uv", "uv1"],
            ["uv1", "uv2"],
            ["uv", "uv_b"],
            ["texcoord_0", "texcoord_1"],
        ] {
            assert_eq!(
                named(&names),
                [Some(Attribute::Uv), Some(Attribute::SecondUv)],
                "{names:?}"
            );
        }
    }
}
