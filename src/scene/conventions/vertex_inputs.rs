//! Which attribute of the mesh, or of its instances, each input of a vertex stage gets.

use super::words::{Words, last_number};
use super::{Guess, defaults};
use crate::layout::Kind;
use crate::shader::Varying;

/// Something that each vertex or each instance has.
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

pub(super) const COLOR: &[&str] = &["color", "colour", "col", "tint"];
#[rustfmt::skip]
const UV: &[&str] = &["uv", "uvs", "texcoord", "texcoords", "st", "coord", "coords", "ndc"];

/// The words that name each attribute.
pub(super) const ATTRIBUTES: &[(Attribute, &[&str])] = &[
    (Attribute::Position, &["position", "pos"]),
    (Attribute::Normal, &["normal", "norm", "nor", "nrm"]),
    (Attribute::Tangent, &["tangent"]),
    (Attribute::Bitangent, &["bitangent", "binormal"]),
    (Attribute::Color, COLOR),
    (Attribute::Uv, UV),
];

/// These words name an attribute only at the end: a `vertex_velocity` is no position.
pub(super) const LAST_WORDS: &[(Attribute, &[&str])] = &[
    (Attribute::Position, &["vertex"]),
    (Attribute::Uv, &["tex", "texture"]),
];

/// A position with one of these words is a place in a texture, as in `tex_pos`.
const IN_TEXTURE: &[&str] = &["uv", "tex", "texture"];

/// A position or one of the [`OFFSETS`] with one of these words is the instance's.
pub(super) const OF_INSTANCE: &[&str] = &["instance", "i"];
pub(super) const OFFSETS: &[&str] = &["offset", "translation"];

/// With a number at its end, a name with one of these words is a column of a matrix.
pub(super) const COLUMNS: &[&str] = &["matrix", "mat", "col", "column", "row"];
/// These words say that the matrix is the instance's model matrix.
pub(super) const MODELS: &[&str] = &["model", "transform", "world", "matrix"];

/// These words mark the second set of texture coordinates. Bevy calls it `uv_b`.
pub(super) const SECOND_SET: &[&str] = &["b", "second", "secondary", "lightmap"];

/// A position with one of these words is where the vertex was in an earlier frame.
pub(super) const EARLIER: &[&str] = &["prev", "previous", "last", "old"];

/// These are a skin's weights, which must add up to one.
pub(super) const WEIGHTS: &[&str] = &["weights", "jointweights", "boneweights"];

/// Where one input of a vertex stage gets its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VertexSource {
    /// Its name asks for this attribute.
    Named(Attribute),
    /// Its name says nothing, and this attribute is usual at its location.
    ByLocation(Attribute),
    /// It is a position, and an earlier input has the mesh's. So it is the instance's.
    SecondPosition,
    Constant(Constant),
}

/// The value of an input that no attribute fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Zeros,
    Ones,
    /// Three zeros and a one.
    Weights,
}

impl VertexSource {
    pub fn attribute(self) -> Option<Attribute> {
        match self {
            Self::Named(attribute) | Self::ByLocation(attribute) => Some(attribute),
            Self::SecondPosition => Some(Attribute::InstanceOffset),
            Self::Constant(_) => None,
        }
    }

    pub fn guess(self) -> Option<Guess> {
        match self {
            Self::ByLocation(attribute) => Some(Guess::AttributeByLocation(attribute)),
            Self::SecondPosition => Some(Guess::SecondPosition),
            Self::Named(_) | Self::Constant(_) => None,
        }
    }
}

impl Attribute {
    fn is_of_instance(self) -> bool {
        matches!(
            self,
            Self::ModelColumn(_) | Self::NormalColumn(_) | Self::InstanceOffset
        )
    }

    /// What the Facts tab calls it.
    pub fn describe(self) -> String {
        match self {
            Self::Position => "the mesh's position".into(),
            Self::Normal => "the mesh's normal".into(),
            Self::Uv => "the mesh's uv".into(),
            Self::SecondUv => "the mesh's second uv".into(),
            Self::Tangent => "the mesh's tangent".into(),
            Self::Bitangent => "the mesh's bitangent".into(),
            Self::Color => "the mesh's colour".into(),
            Self::ModelColumn(index) => format!("column {index} of the instance's model matrix"),
            Self::NormalColumn(index) => format!("column {index} of the instance's normal matrix"),
            Self::InstanceOffset => "the instance's position".into(),
        }
    }
}

/// One source for each of a vertex stage's inputs.
pub fn sources(inputs: &[Varying]) -> Vec<VertexSource> {
    let named = attributes_by_name(inputs);
    let mut has_position = false;
    let mut sources = vec![];
    for (input, attribute) in inputs.iter().zip(&named) {
        // The mesh does not move, so an earlier position is the mesh's too.
        let is_position =
            *attribute == Some(Attribute::Position) && !Words::of(&input.name).has_any(EARLIER);
        sources.push(match attribute {
            Some(_) if is_position && has_position => VertexSource::SecondPosition,
            Some(attribute) => VertexSource::Named(*attribute),
            None => source_without_name(input, &named),
        });
        has_position |= is_position;
    }
    sources
}

/// Whether any of the inputs is an instance's.
pub fn has_instance_inputs(inputs: &[Varying]) -> bool {
    let mut attributes = sources(inputs)
        .into_iter()
        .filter_map(VertexSource::attribute);
    attributes.any(Attribute::is_of_instance)
}

/// Whether the stage takes a position with no depth, and nothing that would place it in
/// a scene.
pub fn is_flat(inputs: &[Varying]) -> bool {
    let has_flat_position = inputs.iter().zip(sources(inputs)).any(|(input, source)| {
        source.attribute() == Some(Attribute::Position) && float_components(input) == 2
    });
    has_flat_position && !has_instance_inputs(inputs)
}

/// The attribute that the name of each input asks for, if any.
pub(super) fn attributes_by_name(inputs: &[Varying]) -> Vec<Option<Attribute>> {
    let mut attributes = vec![];
    let mut uv_sets = vec![];
    for (index, input) in inputs.iter().enumerate() {
        let is_float_vector = float_components(input) >= 2;
        let attribute = if is_float_vector {
            by_name(&input.name)
        } else {
            None
        };
        if attribute == Some(Attribute::Uv) {
            uv_sets.push((index, uv_set(&input.name)));
        }
        attributes.push(attribute);
    }

    // Some people count the sets from 1, so of `uv1` and `uv2` the lower is the first.
    let lowest_set = uv_sets.iter().map(|(_, set)| *set).min();
    let first_set = match lowest_set {
        Some(lowest) if uv_sets.len() > 1 => lowest,
        _ => 0,
    };
    for (index, set) in uv_sets {
        if set > first_set {
            attributes[index] = Some(Attribute::SecondUv);
        }
    }
    attributes
}

fn by_name(name: &str) -> Option<Attribute> {
    let words = Words::of(name);
    // The last word that is known says what it is: a `tangent_position` is a position.
    let named = words
        .iter()
        .rev()
        .find_map(|word| look_up(ATTRIBUTES, word));
    if let Some(number) = last_number(name)
        && let Some(column) = matrix_column(&words, number, named)
    {
        return Some(column);
    }
    let is_position = match named {
        Some(attribute) => attribute == Attribute::Position,
        None => words.has_any(OFFSETS),
    };
    if is_position && words.has_any(OF_INSTANCE) {
        return Some(Attribute::InstanceOffset);
    }
    if named == Some(Attribute::Position) && words.has_any(IN_TEXTURE) {
        return Some(Attribute::Uv);
    }
    named.or_else(|| look_up(LAST_WORDS, words.iter().next_back()?))
}

fn look_up(table: &[(Attribute, &[&str])], word: &str) -> Option<Attribute> {
    let (attribute, _) = table.iter().find(|(_, words)| words.contains(&word))?;
    Some(*attribute)
}

/// The column that a name such as `model_matrix_2` asks for. `named` is what its words mean
/// without the number.
fn matrix_column(words: &Words, number: u32, named: Option<Attribute>) -> Option<Attribute> {
    let says_column = words.has_any(COLUMNS);
    if says_column && words.has_any(&["normal"]) && number < 3 {
        return Some(Attribute::NormalColumn(number));
    }
    let is_of_model = words.has_any(MODELS) && !words.has_any(UV);
    if is_of_model && (says_column || named.is_none()) && number < 4 {
        return Some(Attribute::ModelColumn(number));
    }
    None
}

/// The number of the set of texture coordinates that a name asks for.
fn uv_set(name: &str) -> u32 {
    match last_number(name) {
        Some(number) => number,
        None if Words::of(name).has_any(SECOND_SET) => 1,
        None => 0,
    }
}

/// `taken` are the attributes that the stage's other inputs ask for by name.
fn source_without_name(input: &Varying, taken: &[Option<Attribute>]) -> VertexSource {
    if Words::of(&input.name).has_any(WEIGHTS) {
        return VertexSource::Constant(Constant::Weights);
    }
    if defaults::value(&input.name, &input.layout)[0] == 1.0 {
        return VertexSource::Constant(Constant::Ones);
    }
    match usual_at_location(input) {
        Some(usual) if !taken.contains(&Some(usual)) => VertexSource::ByLocation(usual),
        _ => VertexSource::Constant(Constant::Zeros),
    }
}

/// Most programs list a mesh's attributes in this order, and then an instance's.
fn usual_at_location(input: &Varying) -> Option<Attribute> {
    match (input.location, float_components(input)) {
        (0, 2..) => Some(Attribute::Position),
        (1, 3) => Some(Attribute::Normal),
        (2, 2) => Some(Attribute::Uv),
        (3..=6, 4) => Some(Attribute::ModelColumn(input.location - 3)),
        (7..=9, 3) => Some(Attribute::NormalColumn(input.location - 7)),
        _ => None,
    }
}

/// The number of an input's components, or zero if they are integers.
fn float_components(input: &Varying) -> usize {
    match input.layout.lanes() {
        Some((scalar, offsets)) if scalar.kind == Kind::Float => offsets.len(),
        _ => 0,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::Attribute::*;
    use super::VertexSource::{ByLocation, Named, SecondPosition};
    use super::*;
    use crate::layout::{Layout, Scalar};

    /// Vectors of `f32` with these names and lengths, at the locations from 0 on.
    pub fn inputs(declared: &[(&str, u64)]) -> Vec<Varying> {
        let mut inputs = vec![];
        for (location, (name, length)) in (0..).zip(declared) {
            inputs.push(Varying {
                name: (*name).into(),
                span: None,
                location,
                layout: Layout::vector(Scalar::F32, *length).into(),
                interpolation: String::new(),
            });
        }
        inputs
    }

    #[test]
    fn the_last_known_word_says_what_an_input_is() {
        assert_eq!(by_name("vertex_tangent"), Some(Tangent));
        assert_eq!(by_name("tangent_position"), Some(Position));
        assert_eq!(by_name("tex_color"), Some(Color));
    }

    #[test]
    fn a_vertexs_other_data_is_not_its_position() {
        assert_eq!(by_name("vertex_velocity"), None);
        assert_eq!(by_name("in_vertex"), Some(Position));
    }

    #[test]
    fn a_number_makes_a_column_only_of_a_matrix() {
        assert_eq!(by_name("model_col2"), Some(ModelColumn(2)));
        assert_eq!(by_name("normal_matrix_1"), Some(NormalColumn(1)));
        assert_eq!(by_name("world_pos2"), Some(Position));
    }

    #[test]
    fn the_higher_of_two_uvs_is_the_second_set() {
        for [first, second] in [
            ["uv", "uv1"],
            ["uv1", "uv2"],
            ["uv", "uv_b"],
            ["texcoord_0", "texcoord_1"],
        ] {
            let found = sources(&inputs(&[(first, 2), (second, 2)]));
            assert_eq!(found, [Named(Uv), Named(SecondUv)], "{first}, {second}");
        }
    }

    #[test]
    fn a_name_that_says_nothing_goes_by_its_location() {
        let found = sources(&inputs(&[("a", 3), ("b", 3)]));
        assert_eq!(found, [ByLocation(Position), ByLocation(Normal)]);
    }

    #[test]
    fn an_attribute_that_is_named_elsewhere_is_not_guessed_too() {
        let found = sources(&inputs(&[("a", 3), ("position", 3)]));
        assert_eq!(found[0], VertexSource::Constant(Constant::Zeros));
    }

    #[test]
    fn a_second_position_is_the_instances_unless_it_is_an_earlier_one() {
        let found = sources(&inputs(&[("prev_pos", 3), ("pos", 3), ("particle_pos", 3)]));
        assert_eq!(found, [Named(Position), Named(Position), SecondPosition]);
    }
}
