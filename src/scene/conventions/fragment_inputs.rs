//! What each input of a fragment stage gets from the vertex stage that wgslive writes for
//! it, where the shader has none.

use super::Guess;
use super::vertex_inputs::{self, Attribute};
use super::words::Words;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::shader::{Entry, Varying};

/// An input with one of these words gets its position in clip space.
pub(super) const CLIP: &[&str] = &["clip", "ndc"];

/// The shaders of wgsl-playground expect their position in clip space under this name.
pub(super) const PLAYGROUND_NAME: &str = "coord";

/// An input with one of these words clearly asks for coordinates from 0 to 1.
#[rustfmt::skip]
pub(super) const PICTURE_UV: &[&str] = &[
    "uv", "uvs", "tex", "texture", "texcoord", "texcoords", "st",
];

/// What the vertex stage draws, and what it gives to each input.
pub struct FragmentInputs {
    /// The vertex stage draws the mesh, and not one triangle that covers the whole picture.
    pub are_on_mesh: bool,
    /// An input is the second set of texture coordinates.
    pub has_second_uv: bool,
    /// One for each input.
    pub sources: Vec<FragmentSource>,
}

/// Where one input of a fragment stage gets its value.
#[derive(Clone, Debug, PartialEq)]
pub struct FragmentSource {
    pub value: Interpolated,
    pub guess: Option<Guess>,
}

/// A value that wgslive's own vertex stage can pass on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolated {
    Gradient,
    ClipPosition,
    PictureUv,
    Uv,
    SecondUv,
    Normal,
    Tangent,
    Bitangent,
    Color,
    WorldPosition,
}

impl Interpolated {
    /// What the Facts tab calls it.
    pub fn describe(self) -> String {
        match self {
            Self::Gradient => "a gradient over the picture".into(),
            Self::ClipPosition => "the place in the picture, from -1 to 1 with Y up".into(),
            Self::PictureUv => "the place in the picture, from 0 to 1 with Y down".into(),
            Self::Uv => Attribute::Uv.describe(),
            Self::SecondUv => Attribute::SecondUv.describe(),
            Self::Normal => Attribute::Normal.describe(),
            Self::Tangent => Attribute::Tangent.describe(),
            Self::Bitangent => Attribute::Bitangent.describe(),
            Self::Color => Attribute::Color.describe(),
            Self::WorldPosition => "the position in the world".into(),
        }
    }
}

impl FragmentInputs {
    /// It fails if an input asks for something that wgslive does not have.
    pub fn of(fragment: &Entry) -> Result<Self> {
        Self::for_inputs(&fragment.inputs).map_err(|input| not_written(input, fragment))
    }

    /// The error is the first input that cannot be supplied.
    fn for_inputs(inputs: &[Varying]) -> Result<Self, &Varying> {
        let named = vertex_inputs::attributes_by_name(inputs);
        let mut attributes = vec![];
        let mut are_on_mesh = false;
        for (input, named) in inputs.iter().zip(&named) {
            let attribute = attribute_for(input, *named).ok_or(input)?;
            are_on_mesh |= needs_mesh(input, attribute);
            attributes.push(attribute);
        }

        let mut sources = vec![];
        for (index, input) in inputs.iter().enumerate() {
            let value = value_for(&input.name, attributes[index], are_on_mesh);
            let is_sure = named[index].is_some() && (are_on_mesh || names_coordinates(&input.name));
            let guess = if is_sure {
                None
            } else {
                Some(Guess::FragmentInput(value))
            };
            sources.push(FragmentSource { value, guess });
        }
        Ok(Self {
            are_on_mesh,
            has_second_uv: attributes.contains(&Attribute::SecondUv),
            sources,
        })
    }
}

/// The number of an input's components, or zero unless they are `f32`. wgslive's own vertex
/// stage writes no other type.
pub fn f32_components(input: &Varying) -> usize {
    match input.layout.lanes() {
        Some((scalar, offsets)) if scalar.kind == Kind::Float && scalar.bytes == 4 => offsets.len(),
        _ => 0,
    }
}

/// The attribute for an input whose name asks for `named`. If it asks for none, a first
/// `vec2f` is taken for a `uv`.
fn attribute_for(input: &Varying, named: Option<Attribute>) -> Option<Attribute> {
    let components = f32_components(input);
    if components >= 2 && named.is_some() {
        return named;
    }
    let may_be_uv = input.location == 0 || Words::of(&input.name).has_any(&["clip"]);
    (components == 2 && may_be_uv).then_some(Attribute::Uv)
}

/// Whether the input asks for more than a triangle over the whole picture can give.
fn needs_mesh(input: &Varying, attribute: Attribute) -> bool {
    let suits_picture = matches!(
        attribute,
        Attribute::Uv | Attribute::SecondUv | Attribute::Color
    );
    !suits_picture && f32_components(input) > 2
}

fn value_for(name: &str, attribute: Attribute, is_on_mesh: bool) -> Interpolated {
    let says_clip = Words::of(name).has_any(CLIP);
    if !is_on_mesh {
        return match attribute {
            Attribute::Color => Interpolated::Gradient,
            _ if says_clip || name == PLAYGROUND_NAME => Interpolated::ClipPosition,
            _ => Interpolated::PictureUv,
        };
    }
    match attribute {
        _ if says_clip => Interpolated::ClipPosition,
        Attribute::Uv => Interpolated::Uv,
        Attribute::SecondUv => Interpolated::SecondUv,
        Attribute::Normal => Interpolated::Normal,
        Attribute::Tangent => Interpolated::Tangent,
        Attribute::Bitangent => Interpolated::Bitangent,
        Attribute::Color => Interpolated::Color,
        _ => Interpolated::WorldPosition,
    }
}

/// Whether the name leaves no doubt about which coordinates of the picture it wants.
fn names_coordinates(name: &str) -> bool {
    let words = Words::of(name);
    words.has_any(PICTURE_UV) || words.has_any(CLIP)
}

fn not_written(input: &Varying, fragment: &Entry) -> Diagnostic {
    let message = format!(
        "no vertex stage writes `{}`, which `{}` reads at `@location({})`",
        input.name, fragment.name, input.location
    );
    Diagnostic::error(Code::StageInterface, message)
        .at(input.span.clone(), "")
        .note(
            "with no vertex stage, wgslive supplies `uv`, `position`, `normal`, `tangent`, \
             `bitangent` and `color`",
        )
        .help("remove the input, or write a `@vertex` function that returns it")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::conventions::vertex_inputs::tests::inputs;

    fn choose(declared: &[(&str, u64)]) -> FragmentInputs {
        FragmentInputs::for_inputs(&inputs(declared)).unwrap()
    }

    #[test]
    fn a_uv_alone_covers_the_picture() {
        let chosen = choose(&[("uv", 2)]);
        assert!(!chosen.are_on_mesh);
        assert_eq!(chosen.sources[0].value, Interpolated::PictureUv);
        assert_eq!(chosen.sources[0].guess, None);
    }

    #[test]
    fn a_normal_brings_the_mesh_and_makes_the_uv_the_meshs() {
        let chosen = choose(&[("uv", 2), ("world_normal", 3)]);
        assert!(chosen.are_on_mesh);
        assert_eq!(chosen.sources[0].value, Interpolated::Uv);
    }

    #[test]
    fn coord_is_guessed_to_be_in_clip_space() {
        let guess = Guess::FragmentInput(Interpolated::ClipPosition);
        assert_eq!(choose(&[("coord", 2)]).sources[0].guess, Some(guess));
    }

    #[test]
    fn an_unknown_input_past_the_first_cannot_be_supplied() {
        let declared = inputs(&[("uv", 2), ("wind", 2)]);
        let refused = FragmentInputs::for_inputs(&declared).err().unwrap();
        assert_eq!(refused.name, "wind");
    }
}
