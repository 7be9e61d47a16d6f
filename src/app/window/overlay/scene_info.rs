//! What the overlay is told about the scene, anew for each frame.

use std::time::Duration;

use crate::diagnostic::Diagnostic;
use crate::reload::Change;
use crate::scene::plan::{Camera, Plan};

#[derive(Clone, Copy, Default)]
pub struct SceneInfo<'a> {
    /// None until there has been a valid shader.
    pub plan: Option<&'a Plan>,
    /// The camera as the user has moved it.
    pub camera: Option<Camera>,
    pub diagnostics: &'a [Diagnostic],
    pub is_compiling: bool,
    /// The kind of the last save that showed, and how many milliseconds it took.
    pub last_reload: Option<(Change, f64)>,
    /// The GPU time of each pass, where it was measured.
    pub times: &'a [Option<Duration>],
    /// The same for the pinned version.
    pub pinned_times: &'a [Option<Duration>],
    /// The name of the graphics adapter.
    pub adapter: &'a str,
    pub patch: Option<&'a Patch>,
}

/// The exact values of a small rectangle of texels around the pointer.
pub struct Patch {
    /// The texel under the pointer.
    pub texel: [u32; 2],
    /// The rectangle's top left texel.
    pub origin: [u32; 2],
    pub size: [u32; 2],
    /// Red, green, blue and alpha of each texel, row by row.
    pub values: Vec<[f32; 4]>,
}
