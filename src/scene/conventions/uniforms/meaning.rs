//! The values that wgslive can give to a field with a well-known name.

/// The keys that a shader can read, each as `key_` and this name. A key's place in this
/// list is its bit in a frame's `keys`.
pub const KEYS: [&str; 43] = [
    "left", "right", "up", "down", "space", "enter", "shift", "a", "b", "c", "d", "e", "f", "g",
    "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
];

/// What a well-known name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// A value that may change with each frame.
    Live(Input),
    /// A matrix of the camera, multiplied by the model matrix, as in `mvp`.
    LiveWithModel(Input),
    /// The model matrix. The mesh is in world space already, so it moves only the instances
    /// of a grid.
    Model,
    InverseModel,
    /// A value that the config and the mesh decide.
    Scene(SceneValue),
}

/// A value that may change with each frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Time,
    Delta,
    FrameIndex,
    Resolution,
    Width,
    Height,
    Texel,
    Aspect,
    Mouse,
    MouseDown,
    Arrows,
    /// With its index in [`KEYS`].
    Key(u8),
    Eye,
    Forward,
    Right,
    Up,
    Near,
    Far,
    View,
    Projection,
    ViewProjection,
    InverseView,
    InverseProjection,
    InverseViewProjection,
    ViewNormal,
}

/// A value that stays the same until the config or the mesh changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SceneValue {
    NormalMatrix,
    LightDirection,
    LightPosition,
    LightColor,
    LightCount,
    LightViewProjection,
    Ambient,
    Background,
}

impl Meaning {
    /// What the Facts tab calls it.
    pub fn describe(self) -> String {
        match self {
            Self::Live(Input::Key(index)) => format!("the key `{}`", KEYS[usize::from(index)]),
            Self::Live(input) => input.describe().into(),
            Self::LiveWithModel(input) => format!("{}, with the model matrix", input.describe()),
            Self::Model => "the model matrix".into(),
            Self::InverseModel => "the inverse of the model matrix".into(),
            Self::Scene(value) => value.describe().into(),
        }
    }
}

impl Input {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Time => "the time",
            Self::Delta => "the time since the last frame",
            Self::FrameIndex => "the frame's number",
            Self::Resolution => "the picture's size",
            Self::Width => "the picture's width",
            Self::Height => "the picture's height",
            Self::Texel => "the size of one pixel",
            Self::Aspect => "the picture's aspect ratio",
            Self::Mouse => "the pointer",
            Self::MouseDown => "the left button",
            Self::Arrows => "the arrow keys",
            Self::Key(_) => "a key",
            Self::Eye => "the camera's position",
            Self::Forward => "the camera's forward direction",
            Self::Right => "the camera's right direction",
            Self::Up => "the camera's up direction",
            Self::Near => "the camera's near plane",
            Self::Far => "the camera's far plane",
            Self::View => "the view matrix",
            Self::Projection => "the projection matrix",
            Self::ViewProjection => "the view-projection matrix",
            Self::InverseView => "the inverse of the view matrix",
            Self::InverseProjection => "the inverse of the projection matrix",
            Self::InverseViewProjection => "the inverse of the view-projection matrix",
            Self::ViewNormal => "the view's normal matrix",
        }
    }

    pub fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::Delta | Self::FrameIndex)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Mouse | Self::MouseDown)
    }

    /// Whether it changes when the camera moves.
    pub fn is_camera(self) -> bool {
        let is_of_pose = matches!(self, Self::Eye | Self::Forward | Self::Right | Self::Up);
        let is_plane = matches!(self, Self::Near | Self::Far);
        let is_matrix = matches!(
            self,
            Self::View | Self::Projection | Self::ViewProjection | Self::ViewNormal
        );
        is_of_pose || is_plane || is_matrix || self.is_inverse()
    }

    pub fn is_inverse(self) -> bool {
        matches!(
            self,
            Self::InverseView | Self::InverseProjection | Self::InverseViewProjection
        )
    }
}

impl SceneValue {
    fn describe(self) -> &'static str {
        match self {
            Self::NormalMatrix => "the normal matrix",
            Self::LightDirection => "the light's direction",
            Self::LightPosition => "the light's position",
            Self::LightColor => "the light's colour",
            Self::LightCount => "the number of lights",
            Self::LightViewProjection => "the light's view-projection matrix",
            Self::Ambient => "the ambient light",
            Self::Background => "the background colour",
        }
    }

    /// Whether the panel's controls for the lights change it.
    pub fn is_of_lights(self) -> bool {
        match self {
            Self::LightDirection
            | Self::LightPosition
            | Self::LightColor
            | Self::LightCount
            | Self::LightViewProjection
            | Self::Ambient => true,
            Self::NormalMatrix | Self::Background => false,
        }
    }
}
