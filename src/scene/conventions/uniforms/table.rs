//! The well-known names of fields.

use super::Input::{self, *};
use super::Meaning::{self, InverseModel, Live, LiveWithModel, Model, Scene};
use super::SceneValue::*;
use Takes::{Matrix, Scalar, ScalarOrVector, Vector};

/// The types that a field must have for its name to count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Scalar,
    Vector,
    ScalarOrVector,
    /// It has at least three columns and three rows.
    Matrix,
}

/// Each meaning, with the types that take it and its names. A name also counts in its
/// other spellings: see `simplify`.
#[rustfmt::skip]
pub const NAMES: &[(Meaning, Takes, &[&str])] = &[
    // The clock
    (Live(Time), Scalar, &[
        "time", "i_time", "elapsed", "elapsed_time", "seconds", "total_time", "global_time", "t",
    ]),
    (Live(Delta), Scalar, &[
        "delta", "dt", "delta_time", "time_delta", "i_time_delta", "delta_seconds", "frame_time",
    ]),
    (Live(FrameIndex), Scalar, &["frame", "i_frame", "frame_index", "frame_count", "frame_number"]),

    // The picture
    (Live(Resolution), Vector, &[
        "resolution", "i_resolution", "screen_size", "viewport_size", "window_size",
        "canvas_size", "screen_resolution", "dimensions", "res",
    ]),
    (Live(Width), Scalar, &["width", "screen_width", "window_width"]),
    (Live(Height), Scalar, &["height", "screen_height", "window_height"]),
    (Live(Texel), Vector, &["texel_size", "pixel_size", "inv_resolution"]),
    (Live(Aspect), Scalar, &["aspect", "aspect_ratio"]),

    // The pointer and the keys
    (Live(Mouse), Vector, &[
        "mouse", "i_mouse", "mouse_pos", "pointer", "pointer_pos", "cursor", "cursor_pos",
    ]),
    (Live(MouseDown), Scalar, &["mouse_down", "mouse_pressed", "mouse_click"]),
    (Live(Arrows), Vector, &["keys", "arrows"]),

    // The camera
    (Live(Eye), Vector, &[
        "view_pos", "camera_pos", "eye", "eye_pos", "camera_eye", "camera_world_pos",
    ]),
    (Live(Forward), Vector, &["camera_forward", "camera_dir", "view_dir"]),
    (Live(Right), Vector, &["camera_right"]),
    (Live(Up), Vector, &["camera_up"]),
    (Live(Near), Scalar, &["near", "z_near", "near_plane"]),
    (Live(Far), Scalar, &["far", "z_far", "far_plane"]),
    (Live(View), Matrix, &["view", "view_from_world", "world_to_view"]),
    (Live(Projection), Matrix, &["proj", "clip_from_view", "view_to_clip", "perspective"]),
    (Live(ViewProjection), Matrix, &[
        "view_proj", "proj_view", "vp", "clip_from_world", "world_to_clip", "camera",
    ]),
    (Live(InverseView), Matrix, &[
        "inv_view", "view_inv", "world_from_view", "view_to_world", "camera_to_world",
    ]),
    (Live(InverseProjection), Matrix, &["inv_proj", "proj_inv", "view_from_clip"]),
    (Live(InverseViewProjection), Matrix, &[
        "inv_view_proj", "view_proj_inv", "world_from_clip", "inv_vp",
    ]),
    (Live(ViewNormal), Matrix, &["view_normal"]),

    // The model
    (LiveWithModel(View), Matrix, &["model_view", "mv"]),
    (LiveWithModel(ViewProjection), Matrix, &["mvp", "model_view_proj", "world_view_proj"]),
    (LiveWithModel(InverseView), Matrix, &["inv_model_view"]),
    (LiveWithModel(InverseViewProjection), Matrix, &[
        "inv_mvp", "mvp_inv", "inv_model_view_proj", "model_view_proj_inv",
    ]),
    (Model, Matrix, &[
        "model", "models", "model_matrices", "world", "world_from_local", "instances",
        "instance_transform",
    ]),
    (InverseModel, Matrix, &["inv_model", "model_inv"]),
    (Scene(NormalMatrix), Matrix, &["normal"]),

    // The lights and the background
    (Scene(LightDirection), Vector, &["light_dir"]),
    (Scene(LightPosition), Vector, &["light_pos"]),
    (Scene(LightColor), Vector, &["light_color", "light_diffuse"]),
    (Scene(LightCount), ScalarOrVector, &["light_count", "num_lights", "lights_count"]),
    (Scene(LightViewProjection), Matrix, &[
        "light_view_proj", "light_space", "light_vp", "light_mvp", "light_proj", "light",
        "shadow", "shadow_view_proj",
    ]),
    (Scene(Ambient), ScalarOrVector, &[
        "ambient", "ambient_color", "ambient_light", "ambient_strength", "ambient_intensity",
    ]),
    (Scene(Background), Vector, &["background", "background_color", "clear_color"]),
];

/// Other spellings of a word, each with the one that [`NAMES`] uses.
pub const SPELLINGS: &[(&str, &str)] = &[
    ("projection", "proj"),
    ("position", "pos"),
    ("direction", "dir"),
    ("inverse", "inv"),
    ("colour", "color"),
    ("sun", "light"),
];

/// These names count only when they are written whole. `frame.time` is the time of this
/// frame, and not `frame_time`, which is how long a frame takes.
pub const NEVER_JOINED: &[&str] = &["frame_time"];

/// A matrix's name may end in one of these.
pub const MATRIX_ENDINGS: &[&str] = &["matrix", "mat"];

/// A matrix with one of these names means what its holder's name does, as in
/// `camera.matrix`.
pub const BARE_MATRICES: &[&str] = &["matrix", "transform"];

/// The fields of a holder with one of these words are a light's.
pub const LIGHT_HOLDERS: &[&str] = &["light", "lights", "lighting", "sun"];

/// Only the matrices of a holder with one of these words are a light's. A shadow has a
/// colour and a position of its own.
pub const SHADOW_HOLDERS: &[&str] = &["shadow", "shadows"];

/// The fields of a holder with one of these words are the camera's.
pub const CAMERA_HOLDERS: &[&str] = &["cam", "camera", "cameras", "viewer"];

/// The fields of a holder whose name starts with this word are the camera's too.
pub const CAMERA_FIRST_WORD: &str = "view";

/// These names could also describe a thing in the scene, as in `fog.far` and `line.width`.
pub const AMBIGUOUS: &[(&str, Input)] = &[
    ("t", Time),
    ("frame", FrameIndex),
    ("width", Width),
    ("height", Height),
    ("near", Near),
    ("far", Far),
];

/// A holder with one of these words is no thing in the scene, so no name is ambiguous in it.
#[rustfmt::skip]
pub const GENERAL_HOLDERS: &[&str] = &[
    "u", "ubo", "uniform", "uniforms", "global", "globals", "params", "config", "constants",
    "settings", "inputs", "scene", "frame", "screen", "window", "canvas", "viewport", "view",
    "cam", "camera",
];
