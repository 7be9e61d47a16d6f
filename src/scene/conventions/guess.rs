//! Every guess that the user is told of: what was taken for granted, and why.

use super::fragment_inputs::Interpolated;
use super::uniforms::Input;
use super::vertex_inputs::Attribute;
use crate::diagnostic::list;

/// A choice that the shader's author may not have meant. The log and the Facts tab name
/// each one. A guess never causes an error.
#[derive(Clone, Debug, PartialEq)]
pub enum Guess {
    /// A field such as `fog.far` got the value of that well-known name.
    AmbiguousName(Input),
    /// A vertex input with an unknown name got the attribute that is usual at its location.
    AttributeByLocation(Attribute),
    /// A vertex stage's second position got the instance's.
    SecondPosition,
    /// A 2D position got the corners of a quad, and not the mesh.
    QuadCorner,
    /// An input for the second set of texture coordinates got the first.
    OnlyUv,
    /// A fragment input got this from wgslive's own vertex stage.
    FragmentInput(Interpolated),
    /// An image was not converted from sRGB.
    DataTexture,
    /// Of several fragment stages, one is drawn.
    DrawnStage { drawn: String, others: Vec<String> },
    /// A compute stage runs only at the start.
    RunsOnce,
    /// A compute pass runs enough workgroups to cover this.
    Workgroups(Area),
}

/// What a compute stage with a two-dimensional workgroup is taken to work on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Area {
    Array { width: u64, height: u64 },
    Picture,
    FirstTexture,
    Square { side: u64 },
}

impl Guess {
    /// What the log says of this guess about the input `name`.
    pub fn sentence(&self, name: &str) -> String {
        match self {
            Self::DrawnStage { drawn, others } => format!(
                "by a guess, only `{drawn}` is drawn: to draw {} too, list the `passes` in \
                 the config",
                list(others)
            ),
            _ => format!("by a guess, `{name}` is {}", self.taken_for()),
        }
    }

    /// What the input is taken for.
    pub fn taken_for(&self) -> String {
        match self {
            Self::AmbiguousName(input) => input.describe().into(),
            Self::AttributeByLocation(attribute) => attribute.describe(),
            Self::SecondPosition => Attribute::InstanceOffset.describe(),
            Self::QuadCorner => "a corner of a quad from -1 to 1".into(),
            Self::OnlyUv => "the mesh's only uv".into(),
            Self::FragmentInput(value) => value.describe(),
            Self::DataTexture => "data, and not sRGB colours".into(),
            Self::DrawnStage { drawn, others } => {
                format!("`{drawn}` alone, without {}", list(others))
            }
            Self::RunsOnce => "true, as its name says that it sets up".into(),
            Self::Workgroups(area) => format!("enough to cover {}", area.describe()),
        }
    }

    /// Why, for the Facts tab. It follows the word "because".
    pub fn reason(&self) -> &'static str {
        match self {
            Self::AmbiguousName(_) => "the name is well known, though it may be the struct's own",
            Self::AttributeByLocation(_) => {
                "its name is not known, and this is usual at its location"
            }
            Self::SecondPosition => "an earlier input has the mesh's position",
            Self::QuadCorner => "the position has two components, and so no depth",
            Self::OnlyUv => "the mesh has no second set",
            Self::FragmentInput(_) => "there is no vertex stage, and the name does not say",
            Self::DataTexture => "its name is that of data, and the config has no `srgb` for it",
            Self::DrawnStage { .. } => "the config lists no passes",
            Self::RunsOnce => "the config has no `once` for its pass",
            Self::Workgroups(Area::Array { .. }) => "the stage writes an array of arrays",
            Self::Workgroups(Area::Picture) => "the stage reads the picture's size",
            Self::Workgroups(Area::FirstTexture) => "the stage reads a texture",
            Self::Workgroups(Area::Square { .. }) => "nothing says how wide its array is",
        }
    }
}

impl Area {
    fn describe(self) -> String {
        match self {
            Self::Array { width, height } => format!("its array of {width} by {height}"),
            Self::Picture => "the picture".into(),
            Self::FirstTexture => "its first texture".into(),
            Self::Square { side } => format!("{side} by {side} elements"),
        }
    }
}
