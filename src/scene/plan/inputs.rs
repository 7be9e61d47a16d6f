//! The one table of well-known names, and the values behind them.

use glam::{Mat4, Vec2, Vec3};

use super::Camera;
use super::words::Words;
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
        Self {
            seconds,
            delta_seconds: 1.0 / fps,
            index,
            size,
            pointer,
            buttons: [false; 2],
            keys: 0,
            camera,
        }
    }
}

pub const KEYS: [&str; 43] = [
    "left", "right", "up", "down", "space", "enter", "shift", "a", "b", "c", "d", "e", "f", "g",
    "h", "i", "j", "k", "l", "m", "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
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
    /// A matrix of the camera's, joined with the model's, as in `mvp`.
    LiveWithModel(Input),
    /// The mesh is in world space already, so these move only the instances of a grid.
    Model,
    InverseModel,
    NormalMatrix,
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
    use Meaning::{Live, LiveWithModel};
    &[
        (
            "time itime elapsed elapsedtime seconds totaltime globaltime t",
            Scalar,
            Live(I::Time),
        ),
        (
            "delta dt deltatime timedelta itimedelta deltaseconds frametime",
            Scalar,
            Live(I::Delta),
        ),
        (
            "frame iframe frameindex framecount framenumber",
            Scalar,
            Live(I::FrameIndex),
        ),
        (
            "resolution iresolution screensize viewportsize windowsize canvassize screenresolution dimensions res",
            Vector,
            Live(I::Resolution),
        ),
        ("width screenwidth windowwidth", Scalar, Live(I::Width)),
        ("height screenheight windowheight", Scalar, Live(I::Height)),
        ("texelsize pixelsize invresolution", Vector, Live(I::Texel)),
        ("aspect aspectratio", Scalar, Live(I::Aspect)),
        (
            "mouse imouse mousepos pointer pointerpos cursor cursorpos",
            Vector,
            Live(I::Mouse),
        ),
        (
            "mousedown mousepressed mouseclick",
            Scalar,
            Live(I::MouseDown),
        ),
        ("keys arrows", Vector, Live(I::Arrows)),
        (
            "viewpos camerapos eye eyepos cameraeye cameraworldpos",
            Vector,
            Live(I::Eye),
        ),
        ("cameraforward cameradir viewdir", Vector, Live(I::Forward)),
        ("cameraright", Vector, Live(I::Right)),
        ("cameraup", Vector, Live(I::Up)),
        ("near znear nearplane", Scalar, Live(I::Near)),
        ("far zfar farplane", Scalar, Live(I::Far)),
        ("view viewfromworld worldtoview", Matrix, Live(I::View)),
        (
            "proj clipfromview viewtoclip perspective",
            Matrix,
            Live(I::Projection),
        ),
        (
            "viewproj projview vp clipfromworld worldtoclip camera",
            Matrix,
            Live(I::ViewProjection),
        ),
        (
            "invview viewinv worldfromview viewtoworld cameratoworld",
            Matrix,
            Live(I::InverseView),
        ),
        (
            "invproj projinv viewfromclip",
            Matrix,
            Live(I::InverseProjection),
        ),
        (
            "invviewproj viewprojinv worldfromclip invvp",
            Matrix,
            Live(I::InverseViewProjection),
        ),
        ("modelview mv", Matrix, LiveWithModel(I::View)),
        (
            "mvp modelviewproj worldviewproj",
            Matrix,
            LiveWithModel(I::ViewProjection),
        ),
        ("invmodelview", Matrix, LiveWithModel(I::InverseView)),
        (
            "invmvp mvpinv invmodelviewproj modelviewprojinv",
            Matrix,
            LiveWithModel(I::InverseViewProjection),
        ),
        ("viewnormal", Matrix, Live(I::ViewNormal)),
        (
            "model models modelmatrices world worldfromlocal instances instancetransform",
            Matrix,
            Meaning::Model,
        ),
        ("invmodel modelinv", Matrix, Meaning::InverseModel),
        ("normal", Matrix, Meaning::NormalMatrix),
        ("lightdir", Vector, Meaning::LightDirection),
        ("lightpos", Vector, Meaning::LightPosition),
        ("lightcolor lightdiffuse", Vector, Meaning::LightColor),
        (
            "lightcount numlights lightscount",
            Either,
            Meaning::LightCount,
        ),
        (
            "lightviewproj lightspace lightvp lightmvp lightproj light shadow shadowviewproj",
            Matrix,
            Meaning::LightViewProjection,
        ),
        (
            "ambient ambientcolor ambientlight ambientstrength ambientintensity",
            Either,
            Meaning::Ambient,
        ),
        (
            "background backgroundcolor clearcolor",
            Vector,
            Meaning::Background,
        ),
    ]
};

/// Without case, underscores, a `u_` before or a `matrix` after a matrix's name, and with long words cut short.
fn simplify(name: &str, is_matrix: bool) -> String {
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
    let name = cuts.iter().fold(parts.concat(), |name, (long, short)| {
        name.replace(long, short)
    });
    let bare = name
        .strip_suffix("matrix")
        .or(name.strip_suffix("mat"))
        .filter(|bare| is_matrix && !bare.is_empty());
    bare.unwrap_or(&name).into()
}

/// What `field` means, given the names of the variable or field that holds it and of that one's type.
pub fn meaning(holders: &[&str], field: &str, layout: &Layout) -> Option<Meaning> {
    let fits = |fits: Fits| match layout.shape {
        Shape::Scalar(_) => matches!(fits, Fits::Scalar | Fits::Either),
        Shape::Vector { .. } => matches!(fits, Fits::Vector | Fits::Either),
        Shape::Matrix { columns, rows, .. } => {
            matches!(fits, Fits::Matrix) && columns >= 3 && rows >= 3
        }
        _ => false,
    };
    let find = |name: &str| {
        let key = name
            .strip_prefix("key")
            .and_then(|key| KEYS.iter().position(|known| *known == key))
            .filter(|_| fits(Fits::Scalar));
        let row = NAMES
            .iter()
            .find(|(names, kind, _)| fits(*kind) && names.split(' ').any(|known| known == name));
        row.map(|row| row.2)
            .or(key.map(|key| Meaning::Live(Input::Key(key as u8))))
    };
    let is_matrix = fits(Fits::Matrix);
    let families: Vec<_> = holders
        .iter()
        .filter_map(|holder| family(holder, is_matrix))
        .collect();
    let own = simplify(field, is_matrix);
    let held = families
        .iter()
        .find_map(|family| find(&format!("{family}{own}")));
    // A bare `matrix` or `transform` is the camera's in a camera.
    let whole = || {
        let is_bare = ["matrix", "transform"].contains(&plain(field).as_str());
        families
            .iter()
            .filter(|_| is_bare)
            .find_map(|family| find(family))
    };
    held.or_else(|| find(&own)).or_else(whole)
}

/// What a well-known name is taken for, if it may as well be a thing's own, as in `fog.far` and `line.width`.
pub fn guess_behind(holders: &[&str], field: &str) -> Option<&'static str> {
    const GENERAL_HOLDERS: &[&str] = &[
        "u",
        "ubo",
        "uniform",
        "uniforms",
        "global",
        "globals",
        "params",
        "config",
        "constants",
        "settings",
        "inputs",
        "scene",
        "frame",
        "screen",
        "window",
        "canvas",
        "viewport",
        "view",
        "cam",
        "camera",
    ];
    let is_variable = holders.iter().all(|holder| holder.is_empty());
    if is_variable
        || holders
            .iter()
            .any(|holder| Words::of(holder).has(GENERAL_HOLDERS))
    {
        return None;
    }
    match plain(field).as_str() {
        "t" => Some("the time"),
        "frame" => Some("the frame's number"),
        "width" => Some("the picture's width"),
        "height" => Some("the picture's height"),
        "near" => Some("the camera's near plane"),
        "far" => Some("the camera's far plane"),
        _ => None,
    }
}

/// The word that a holder's name puts before those of its fields: `main_cam.pos` is `camerapos`.
fn family(holder: &str, is_matrix: bool) -> Option<String> {
    let words = Words::of(holder);
    // A shadow has its light's matrix, but a colour and a place of its own.
    if words.has(&["light", "lights", "lighting", "sun"])
        || (is_matrix && words.has(&["shadow", "shadows"]))
    {
        return Some("light".into());
    }
    if words.has(&["cam", "camera", "cameras", "viewer"]) || words.starts_with("view") {
        return Some("camera".into());
    }
    // A single letter is no word: `d.t` is not `dt`.
    Some(simplify(holder, is_matrix)).filter(|name| name.len() > 1)
}

pub fn is_color(name: &str) -> bool {
    let kinds = [
        "color", "colors", "colour", "colours", "col", "tint", "albedo", "diffuse", "specular",
        "rgb", "rgba",
    ];
    Words::of(name).has(&kinds)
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
    let words = Words::of(name);
    let has = |known: &[&str]| words.has(known);
    match layout.shape {
        Shape::Matrix { .. } => Mat4::IDENTITY.to_cols_array().into(),
        _ if is_color(name) || has(&factors) => vec![1.0; 4],
        Shape::Scalar(_) if has(&["roughness"]) => vec![0.5],
        Shape::Scalar(_) if has(&["shininess"]) => vec![32.0],
        Shape::Vector { lanes: 4, .. }
            if has(&["rotation", "quat", "orientation"]) && words.iter().len() == 1 =>
        {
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
            || matches!(
                self,
                Resolution | Width | Height | Texel | Aspect | Arrows | Key(_)
            ))
    }

    pub fn is_inverse(self) -> bool {
        matches!(
            self,
            Self::InverseView | Self::InverseProjection | Self::InverseViewProjection
        )
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Mouse | Self::MouseDown)
    }

    /// The value of an input that is a matrix.
    pub(super) fn matrix(self, frame: &Frame, size: [u32; 2]) -> Mat4 {
        let lanes = self.value(frame, size);
        Mat4::from_cols_array(&std::array::from_fn(|lane| lanes[lane] as f32))
    }

    /// Up to four lanes, or the sixteen of a matrix. `size` is that of what the pass draws on.
    pub fn value(self, frame: &Frame, size: [u32; 2]) -> Vec<f64> {
        let ([width, height], camera) = (size.map(|side| side as f32), &frame.camera);
        let pointer =
            frame.pointer * Vec2::new(width / frame.size[0] as f32, height / frame.size[1] as f32);
        let aspect = frame.size[0] as f32 / frame.size[1] as f32;
        let (view, projection) = (camera.view_from_world(), camera.clip_from_view(aspect));
        let key = |bit: u8| f32::from(frame.keys >> bit & 1 == 1);
        let (matrix, direction) = (
            |matrix: Mat4| matrix.to_cols_array().to_vec(),
            |way: Vec3| way.extend(0.0).to_array().to_vec(),
        );
        let lanes = match self {
            Self::Time => return vec![frame.seconds],
            Self::Delta => return vec![frame.delta_seconds],
            Self::FrameIndex => return vec![frame.index as f64],
            Self::Resolution => vec![width, height, 1.0, 1.0],
            Self::Width => vec![width],
            Self::Height => vec![height],
            Self::Texel => vec![1.0 / width, 1.0 / height, width, height],
            Self::Aspect => vec![aspect],
            Self::Mouse => vec![
                pointer.x,
                pointer.y,
                frame.buttons[0].into(),
                frame.buttons[1].into(),
            ],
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::Scalar;

    fn of_vector(holder: &str, field: &str) -> Option<Meaning> {
        meaning(&[holder], field, &Layout::vector(Scalar::F32, 3))
    }

    #[test]
    fn a_holder_lends_its_word_to_its_fields() {
        assert_eq!(
            of_vector("point_light", "colour"),
            Some(Meaning::LightColor)
        );
        assert_eq!(of_vector("sun", "direction"), Some(Meaning::LightDirection));
        assert_eq!(of_vector("mainCam", "pos"), Some(Meaning::Live(Input::Eye)));
    }

    #[test]
    fn a_part_of_a_holders_word_lends_nothing() {
        for holder in [
            "highlight",
            "flight",
            "sunset",
            "campfire",
            "webcam",
            "viewport",
        ] {
            assert_eq!(
                [of_vector(holder, "color"), of_vector(holder, "position")],
                [None; 2],
                "{holder}"
            );
        }
    }

    #[test]
    fn a_shadow_has_its_lights_matrix_and_not_its_colour() {
        let matrix = Layout::matrix(Scalar::F32, 4, 4);
        assert_eq!(
            meaning(&["shadow"], "view_proj", &matrix),
            Some(Meaning::LightViewProjection)
        );
        assert_eq!(of_vector("shadow", "color"), None);
    }

    #[test]
    fn letters_do_not_join_into_a_name() {
        assert_eq!(
            meaning(&["d"], "t", &Layout::scalar(Scalar::F32)),
            Some(Meaning::Live(Input::Time))
        );
        assert_eq!(meaning(&[], "far_mat", &Layout::scalar(Scalar::F32)), None);
    }

    #[test]
    fn a_plain_word_in_a_thing_of_its_own_is_a_guess() {
        assert_eq!(
            guess_behind(&["fog", "Fog"], "far"),
            Some("the camera's far plane")
        );
        assert_eq!(guess_behind(&["g", "Globals"], "far"), None);
        assert_eq!(guess_behind(&["fog", "Fog"], "time"), None);
    }

    #[test]
    fn a_colour_is_known_by_a_whole_word() {
        assert!(is_color("basecolor") && is_color("fog_color2"));
        assert!(!is_color("discolor") && !is_color("column"));
    }
}
