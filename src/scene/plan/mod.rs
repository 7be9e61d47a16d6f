//! The analysis: from files to a plan of passes, bindings and bytes, with no GPU and no window.

mod alpha;
mod attributes;
mod buffers;
mod build;
mod bytes;
mod camera;
mod choose;
mod data;
mod device_limits;
mod dispatch;
mod fill;
mod geometry;
mod inputs;
mod loader;
mod pass;
mod pictures;
mod previews;
mod samplers;
mod screen;
mod stand_ins;
mod surroundings;
mod targets;
mod texture_names;
mod textures;
mod unused;
mod words;
mod work;

use std::path::PathBuf;

pub use alpha::ScreenColors;
pub use attributes::CONSTANTS;
pub use build::{ChosenPasses, build, choose_passes};
pub use bytes::Filled;
pub use camera::Camera;
pub use data::*;
pub use device_limits::over_device_limits;
pub use fill::{Control, InputFact, Origin};
pub use geometry::{Geometry, Grid, Instance};
pub use inputs::{Frame, Input, KEYS};
pub use loader::{Caches, Loader};
pub use previews::{Preview, Timing};

use crate::rust::RustOptions;
use crate::scene::config::{MeshChoice, Tweak};
use crate::shader::Capabilities;
use loader::named_here;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Bytes,
    Floats,
}

/// What to analyse, and for which device.
#[derive(Clone, Debug)]
pub struct Request {
    pub shader: PathBuf,
    /// None looks for one by the shader's name.
    pub config: Option<PathBuf>,
    pub mesh: Option<MeshChoice>,
    /// An image for the first colour texture.
    pub picture: Option<PathBuf>,
    pub rust: RustOptions,
    pub capabilities: Capabilities,
    pub output: Output,
    pub transparent: bool,
    /// The pass to keep exact values of. A name that no pass has is the last one.
    pub probe: Option<String>,
    /// Values from the panel, which go over the config's.
    pub tweaks: Vec<Tweak>,
}

impl Request {
    pub fn new(shader: impl Into<PathBuf>, capabilities: Capabilities) -> Self {
        let (rust, output) = Default::default();
        Self {
            shader: shader.into(),
            config: None,
            mesh: None,
            picture: None,
            rust,
            capabilities,
            output,
            transparent: false,
            probe: None,
            tweaks: vec![],
        }
    }
}
