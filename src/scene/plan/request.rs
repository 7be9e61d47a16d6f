//! What a plan is asked to draw, apart from what the files say.

use std::path::PathBuf;

use crate::rust::RustOptions;
use crate::scene::config::{MeshChoice, Tweak};
use crate::shader::Capabilities;

/// What to analyse, and for which device.
#[derive(Clone, Debug)]
pub struct Request {
    pub shader: PathBuf,
    /// If this is `None`, a config is looked for by the shader's name.
    pub config: Option<PathBuf>,
    /// A mesh in place of the config's.
    pub mesh: Option<MeshChoice>,
    /// An image for the first texture that holds colours.
    pub dropped_image: Option<PathBuf>,
    pub rust: RustOptions,
    pub capabilities: Capabilities,
    pub output: Output,
    /// The background is clear, and the picture keeps its alpha.
    pub transparent: bool,
    /// The pass to keep exact values of. A name that no pass has means the last one.
    pub probe: Option<String>,
    /// Values from the panel, which take the place of the config's.
    pub tweaks: Vec<Tweak>,
}

/// The precision of the final picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Bytes,
    Floats,
}

impl Request {
    pub fn new(shader: impl Into<PathBuf>, capabilities: Capabilities) -> Self {
        Self {
            shader: shader.into(),
            config: None,
            mesh: None,
            dropped_image: None,
            rust: RustOptions::default(),
            capabilities,
            output: Output::Bytes,
            transparent: false,
            probe: None,
            tweaks: vec![],
        }
    }
}
