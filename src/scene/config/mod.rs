//! The config file: its keys, how they are read, and how values are written back.
//!
//! [`parse`] turns RON or JSON into [`Node`]s, which know their places in the file.
//! [`Config::read`] turns those into typed settings. [`apply_tweaks`] goes the other
//! way, and puts new values into the text.
//!
//! To add a key, add a field to its struct, and fill it with `record.get("key", reader)`
//! where that struct is read. That call alone makes the key known: see [`Node::record`].

mod buffers;
pub mod color;
mod edit;
mod node;
mod parse;
mod passes;
#[cfg(test)]
mod random_ron;
mod record;
mod scene;
#[cfg(test)]
mod tests;
mod textures;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use buffers::BufferConfig;
pub use color::ColorSpace;
pub use edit::{Key, Setting, Tweak, apply_tweaks, find};
pub use node::{Entry, Node, Placed, Value};
pub use parse::{Language, parse, parse_arguments};
pub use passes::{Blend, Cull, MAX_PASSES, PassConfig, StageChoice};
pub use record::{KeySpans, Named, settings_of};
pub use scene::{
    CameraConfig, GridConfig, LightConfig, MAX_INSTANCES, MeshChoice, Primitive, default_lights,
};
pub use textures::{
    MAX_COLOR_OUTPUTS, PATTERNS, SamplerConfig, TextureConfig, TextureSource, TextureSourceKey,
};

use crate::diagnostic::Result;
use crate::source::Source;

/// A file with one of these extensions is taken for a config.
pub const EXTENSIONS: [&str; 3] = ["ron", "json", "jsonc"];

/// The ambient light of a config that gives none.
pub const DEFAULT_AMBIENT: f32 = 0.08;

const MAX_LOOP_BUDGET: u32 = 1 << 30;

/// What a config file says. A key that the file leaves out is `None` or empty, since
/// most defaults depend on the shader. docs/config.md describes each key.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub lights: Option<Placed<Vec<LightConfig>>>,
    pub ambient: Option<f32>,
    /// This colour is linear, whatever `srgb` says.
    pub background: Option<[f32; 4]>,
    pub camera: Option<CameraConfig>,
    pub mesh: Option<Placed<MeshChoice>>,
    pub grid: Option<GridConfig>,
    pub textures: Vec<Named<TextureConfig>>,
    pub samplers: Vec<Named<SamplerConfig>>,
    /// These stay nodes, since only the shader's types say how to read them.
    pub uniforms: Vec<Entry>,
    pub overrides: Vec<Entry>,
    pub buffers: Vec<Named<BufferConfig>>,
    pub passes: Vec<PassConfig>,
    pub srgb: Option<bool>,
    pub loop_budget: Option<u32>,
    pub keys: KeySpans,
}

impl Config {
    /// Reads a config file, or reports its first mistake.
    pub fn read(source: &Arc<Source>) -> Result<Self> {
        parse(source)?.record(|record| {
            // The meaning of a colour depends on `srgb`, so that key is needed first.
            let srgb = record.peek("srgb").and_then(|node| node.boolean().ok());
            let space = ColorSpace::for_srgb_key(srgb);
            Self {
                lights: record.get("lights", |node| scene::lights(node, space)),
                ambient: record.get("ambient", Node::float),
                background: record.get("background", |node| node.color(ColorSpace::Linear)),
                camera: record.get("camera", scene::camera),
                mesh: record.get("mesh", scene::mesh),
                grid: record.get("grid", scene::grid),
                textures: record.get_named("textures", textures::texture),
                samplers: record.get_named("samplers", textures::sampler),
                uniforms: record.get_entries("uniforms"),
                overrides: record.get_entries("overrides"),
                buffers: record.get_named("buffers", buffers::buffer),
                passes: record
                    .get("passes", |node| passes::passes(node, space))
                    .unwrap_or_default(),
                srgb: record.get("srgb", Node::boolean),
                loop_budget: record.get("loop_budget", |node| node.whole(1, MAX_LOOP_BUDGET)),
                keys: record.keys(),
            }
        })
    }

    /// The lights that the config lists, or else the default ones.
    pub fn lights_or_default(&self) -> Vec<LightConfig> {
        match &self.lights {
            Some(lights) => lights.value.clone(),
            None => default_lights(),
        }
    }

    /// The colour space that the shader works in.
    pub fn color_space(&self) -> ColorSpace {
        ColorSpace::for_srgb_key(self.srgb)
    }
}

/// The paths that the config of `shader` may have. The first that exists is used.
pub fn candidate_paths(shader: &Path) -> Vec<PathBuf> {
    let name = Path::new(shader.file_name().unwrap_or_default());
    let shader_folder = shader.parent().unwrap_or(Path::new(""));
    let config_folder = folder_above(shader_folder).join("config");

    let mut paths = vec![];
    for extension in ["ron", "json"] {
        let file_name = name.with_extension(extension);
        paths.push(shader_folder.join(&file_name));
        paths.push(config_folder.join(&file_name));
    }
    paths
}

/// Avoids `..` where it can, since `config/` reads better than `shaders/../config/`.
fn folder_above(folder: &Path) -> PathBuf {
    let ends_in_a_name = folder.file_name().is_some();
    match folder.parent() {
        Some(parent) if ends_in_a_name => parent.to_path_buf(),
        _ => folder.join(".."),
    }
}
