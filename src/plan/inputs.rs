//! The one table of well-known names, and the values behind them.

use glam::{Mat4, Vec2, Vec3};

use super::Camera;
use crate::layout::{Layout, Shape, plain, words};

/// What changes from frame to frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub seconds: f64,
    pub delta_seconds: f64,
    pub index: u64,
    pub size: [u32; 2],
    /// In pixels from the top left.
    pub pointer: Vec2,
    /// Left and right.
    pub buttons: [bool; 2],
    /// One bit for each of [`KEYS`].
    pub keys: u64,
    pub camera: Camera,
}

impl Frame {
    /// A frame of a run at a fixed rate, with the pointer in the middle and nothing pressed.
    pub fn at(index: u64, start_seconds: f64, fps: f64, size: [u32; 2], camera: Camera) -> Self {
        let pointer = Vec2::new(size[0] as f32, size[1] as f32) / 2.0;
        let seconds = start_seconds + index as f64 / fps;
        Self { seconds, delta_seconds: 1.0 / fps, index, size, pointer, buttons: [false; 2], keys: 0, camera }
    }
}

pub const KEYS: [&str; 43] = [
    "left", "right", "up", "down", "space", "enter", "shift", "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k",
    "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z", "0", "1", "2", "3", "4", "5", "6", "7",
    "8", "9",
];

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

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Live(Input),
    /// The mesh is in world space already.
    Model,
    LightDirection,
    LightPosition,
    LightColor,
    LightCount,
    LightViewProjection,
    Ambient,
    Background,
}

/// The types that can take a value.
#[derive(Clone, Copy)]
enum Fits {
    Scalar,
    Vector,
    Either,
    Matrix,
}

/// Names are in the form that [`simplify`] gives.
const NAMES: &[(&str, Fits, Meaning)] = {
    use Fits::{Either, Matrix, Scalar, Vector};
    use Input as I;
    use Meaning::Live;
    &[
        ("time itime elapsed elapsedtime seconds totaltime globaltime t", Scalar, Live(I::Time)),
        ("delta dt deltatime timedelta itimedelta deltaseconds frametime", Scalar, Live(I::Delta)),
        ("frame iframe frameindex framecount framenumber", Scalar, Live(I::FrameIndex)),
        (
            "resolution iresolution screensize viewportsize windowsize canvassize screenresolution dimensions res",
            Vector,
            Live(I::Resolution),
        ),
        ("width screenwidth windowwidth", Scalar, Live(I::Width)),
        ("height screenheight windowheight", Scalar, Live(I::Height)),
        ("texelsize pixelsize invresolution", Vector, Live(I::Texel)),
        ("aspect aspectratio", Scalar, Live(I::Aspect)),
        ("mouse imouse mousepos pointer pointerpos cursor cursorpos", Vector, Live(I::Mouse)),
        ("mousedown mousepressed mouseclick", Scalar, Live(I::MouseDown)),
        ("keys arrows", Vector, Live(I::Arrows)),
        ("viewpos camerapos eye eyepos cameraeye cameraworldpos", Vector, Live(I::Eye)),
        ("cameraforward cameradir viewdir", Vector, Live(I::Forward)),
        ("cameraright", Vector, Live(I::Right)),
        ("cameraup", Vector, Live(I::Up)),
        ("near znear nearplane", Scalar, Live(I::Near)),
        ("far zfar farplane", Scalar, Live(I::Far)),
        ("view viewfromworld worldtoview modelview mv", Matrix, Live(I::View)),
        ("proj clipfromview viewtoclip perspective", Matrix, Live(I::Projection)),
        (
            "viewproj projview vp mvp modelviewproj worldviewproj clipfromworld worldtoclip camera",
            Matrix,
            Live(I::ViewProjection),
        ),
        ("invview viewinv worldfromview viewtoworld cameratoworld invmodelview", Matrix, Live(I::InverseView)),
        ("invproj projinv viewfromclip", Matrix, Live(I::InverseProjection)),
        (
            "invviewproj viewprojinv worldfromclip invvp invmvp mvpinv invmodelviewproj modelviewprojinv",
            Matrix,
            Live(I::InverseViewProjection),
        ),
        ("viewnormal", Matrix, Live(I::ViewNormal)),
        ("model world worldfromlocal normal invmodel modelinv", Matrix, Meaning::Model),
        ("lightdir", Vector, Meaning::LightDirection),
        ("lightpos", Vector, Meaning::LightPosition),
        ("lightcolor lightdiffuse", Vector, Meaning::LightColor),
        ("lightcount numlights lightscount", Either, Meaning::LightCount),
        (
            "lightviewproj lightspace lightvp lightmvp lightproj light shadow shadowviewproj",
            Matrix,
            Meaning::LightViewProjection,
        ),
        ("ambient ambientcolor ambientlight ambientstrength ambientintensity", Either, Meaning::Ambient),
        ("background backgroundcolor clearcolor", Vector, Meaning::Background),
    ]
};

/// Without case, underscores, a `u_` before or a `matrix` after, and with long words cut short.
fn simplify(name: &str) -> String {
    let mut parts = words(name);
    if parts.len() > 1 && parts[0] == "u" {
        parts.remove(0);
    }
    let cuts = [
        ("projection", "proj"),
        ("position", "pos"),
        ("direction", "dir"),
        ("inverse", "inv"),
        ("colour", "color"),
        ("sun", "light"),
    ];
    let name = cuts.iter().fold(parts.concat(), |name, (long, short)| name.replace(long, short));
    let bare = name.strip_suffix("matrix").or(name.strip_suffix("mat")).filter(|bare| !bare.is_empty());
    bare.unwrap_or(&name).into()
}

/// What `field` means, given the names of the variable or field that holds it and of that one's type.
pub fn meaning(holders: &[&str], field: &str, layout: &Layout) -> Option<Meaning> {
    let fits = |fits: Fits| match layout.shape {
        Shape::Scalar(_) => matches!(fits, Fits::Scalar | Fits::Either),
        Shape::Vector { .. } => matches!(fits, Fits::Vector | Fits::Either),
        Shape::Matrix { columns, rows, .. } => matches!(fits, Fits::Matrix) && columns >= 3 && rows >= 3,
        _ => false,
    };
    let find = |name: &str| {
        let key = name
            .strip_prefix("key")
            .and_then(|key| KEYS.iter().position(|known| *known == key))
            .filter(|_| fits(Fits::Scalar));
        let row = NAMES.iter().find(|(names, kind, _)| fits(*kind) && names.split(' ').any(|known| known == name));
        row.map(|row| row.2).or(key.map(|key| Meaning::Live(Input::Key(key as u8))))
    };
    let family = |holder: &str| {
        let name = simplify(holder);
        match () {
            () if name.contains("light") || name.contains("shadow") => "light".into(),
            () if name.contains("cam") || name.starts_with("view") && name != "viewport" => "camera".into(),
            () => name,
        }
    };
    let own = simplify(field);
    let held = holders.iter().find_map(|holder| find(&(family(holder) + &own)));
    // A bare `matrix` or `transform` is the camera's in a camera.
    let whole = || {
        holders
            .iter()
            .filter(|_| ["matrix", "transform"].contains(&plain(field).as_str()))
            .find_map(|holder| find(&family(holder)))
    };
    held.or_else(|| find(&own)).or_else(whole)
}

pub fn is_color(name: &str) -> bool {
    let kinds = ["color", "colour", "col", "tint", "albedo", "diffuse", "specular", "rgb", "rgba"];
    words(name).iter().any(|word| {
        kinds.contains(&word.trim_end_matches(char::is_numeric)) || word.ends_with("color") || word == "colors"
    })
}

/// A value that shows something, where nothing is known but the name.
pub fn fallback(name: &str, layout: &Layout) -> Vec<f32> {
    let factors = [
        "intensity",
        "scale",
        "strength",
        "gain",
        "brightness",
        "exposure",
        "gamma",
        "opacity",
        "alpha",
        "zoom",
        "speed",
        "size",
        "radius",
        "power",
        "multiplier",
        "factor",
        "contrast",
        "saturation",
        "range",
        "frequency",
        "amplitude",
        "ao",
        "occlusion",
        "max",
        "thickness",
    ];
    let parts = words(name);
    let has = |known: &[&str]| parts.iter().any(|word| known.contains(&word.as_str()));
    match layout.shape {
        Shape::Matrix { .. } => Mat4::IDENTITY.to_cols_array().into(),
        _ if is_color(name) || has(&factors) => vec![1.0; 4],
        Shape::Scalar(_) if has(&["roughness"]) => vec![0.5],
        Shape::Scalar(_) if has(&["shininess"]) => vec![32.0],
        Shape::Vector { lanes: 4, .. } if has(&["rotation", "quat", "orientation"]) && parts.len() == 1 => {
            vec![0.0, 0.0, 0.0, 1.0]
        }
        _ => vec![0.0; 4],
    }
}

impl Input {
    pub fn is_clock(self) -> bool {
        matches!(self, Self::Time | Self::Delta | Self::FrameIndex)
    }

    pub fn is_camera(self) -> bool {
        use Input::{Arrows, Aspect, Height, Key, Resolution, Texel, Width};
        !(self.is_clock()
            || self.is_pointer()
            || matches!(self, Resolution | Width | Height | Texel | Aspect | Arrows | Key(_)))
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Mouse | Self::MouseDown)
    }

    /// Up to four lanes, or the sixteen of a matrix. `size` is that of what the pass draws on.
    pub fn value(self, frame: &Frame, size: [u32; 2]) -> Vec<f64> {
        let ([width, height], camera) = (size.map(|side| side as f32), &frame.camera);
        let pointer = frame.pointer * Vec2::new(width / frame.size[0] as f32, height / frame.size[1] as f32);
        let aspect = frame.size[0] as f32 / frame.size[1] as f32;
        let (view, projection) = (camera.view_from_world(), camera.clip_from_view(aspect));
        let key = |bit: u8| f32::from(frame.keys >> bit & 1 == 1);
        let (matrix, direction) =
            (|matrix: Mat4| matrix.to_cols_array().to_vec(), |way: Vec3| way.extend(0.0).to_array().to_vec());
        let lanes = match self {
            Self::Time => return vec![frame.seconds],
            Self::Delta => return vec![frame.delta_seconds],
            Self::FrameIndex => return vec![frame.index as f64],
            Self::Resolution => vec![width, height, 1.0, 1.0],
            Self::Width => vec![width],
            Self::Height => vec![height],
            Self::Texel => vec![1.0 / width, 1.0 / height, width, height],
            Self::Aspect => vec![aspect],
            Self::Mouse => vec![pointer.x, pointer.y, frame.buttons[0].into(), frame.buttons[1].into()],
            Self::MouseDown => vec![frame.buttons[0].into()],
            Self::Arrows => (0..4).map(key).collect(),
            Self::Key(bit) => vec![key(bit)],
            Self::Eye => camera.position.extend(1.0).to_array().into(),
            Self::Forward => direction(camera.forward()),
            Self::Right => direction(camera.right()),
            Self::Up => direction(camera.up()),
            Self::Near => vec![camera.near_and_far().0],
            Self::Far => vec![camera.near_and_far().1],
            Self::View => matrix(view),
            Self::Projection => matrix(projection),
            Self::ViewProjection => matrix(projection * view),
            Self::InverseView => matrix(view.inverse()),
            Self::InverseProjection => matrix(projection.inverse()),
            Self::InverseViewProjection => matrix(view.inverse() * projection.inverse()),
            Self::ViewNormal => matrix(view.inverse().transpose()),
        };
        lanes.into_iter().map(f64::from).collect()
    }
}
