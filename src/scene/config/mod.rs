//! The config file: what it may hold, read with the place of every value.

pub mod color;
mod edit;
mod node;
mod parse;
mod passes;
mod scene;
mod textures;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use color::ColorSpace;
pub use edit::{Key, Setting, Tweak, apply_tweaks, find};
pub use node::{Entry, Keys, Node, Placed, Value};
pub use parse::{is_json, parse, parse_arguments};
pub use passes::{Blend, BufferConfig, Cull, MAX_PASSES, PassConfig, StageChoice};
pub use scene::{
    CameraConfig, Grid, LightConfig, MAX_INSTANCES, MeshChoice, Primitive, default_lights,
};
pub use textures::{Picture, SamplerConfig, TextureConfig};

use crate::diagnostic::Result;
use crate::source::Source;

pub const DEFAULT_AMBIENT: f32 = 0.08;

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub lights: Option<Placed<Vec<LightConfig>>>,
    pub ambient: Option<f32>,
    /// Linear, whatever `srgb` says.
    pub background: Option<[f32; 4]>,
    pub camera: Option<CameraConfig>,
    pub mesh: Option<Placed<MeshChoice>>,
    pub grid: Option<Grid>,
    pub textures: Vec<Named<TextureConfig>>,
    pub samplers: Vec<Named<SamplerConfig>>,
    pub uniforms: Vec<Entry>,
    pub overrides: Vec<Entry>,
    pub buffers: Vec<Named<BufferConfig>>,
    pub passes: Vec<PassConfig>,
    pub srgb: Option<bool>,
    pub loop_budget: Option<u32>,
    pub keys: Keys,
}

/// The settings of one of the shader's variables.
#[derive(Clone, Debug)]
pub struct Named<T> {
    pub name: Placed<String>,
    pub settings: T,
}

pub fn settings_of<'a, T>(all: &'a [Named<T>], name: &str) -> Option<&'a T> {
    all.iter()
        .find(|named| named.name.value == name)
        .map(|named| &named.settings)
}

impl Config {
    /// The lights that it lists, or else the default ones.
    pub fn lights_or_default(&self) -> Vec<LightConfig> {
        match &self.lights {
            Some(lights) => lights.value.clone(),
            None => default_lights(),
        }
    }

    pub fn read(source: &Arc<Source>) -> Result<Self> {
        let root = parse(source)?;
        let record = root.record(&[
            "lights",
            "ambient",
            "background",
            "camera",
            "mesh",
            "grid",
            "textures",
            "samplers",
            "uniforms",
            "overrides",
            "buffers",
            "passes",
            "srgb",
            "loop_budget",
        ])?;
        let entries = |key| {
            Ok::<_, crate::diagnostic::Diagnostic>(
                record.get(key, Node::entries)?.unwrap_or_default(),
            )
        };
        let srgb = record.get("srgb", Node::boolean)?;
        let space = ColorSpace::for_srgb_key(srgb);
        Ok(Self {
            lights: record.get("lights", |node| scene::lights(node, space))?,
            ambient: record.get("ambient", Node::float)?,
            background: record.get("background", |node| node.color(ColorSpace::Linear))?,
            camera: record.get("camera", scene::camera)?,
            mesh: record.get("mesh", scene::mesh)?,
            grid: record.get("grid", scene::grid)?,
            textures: named(entries("textures")?, textures::texture)?,
            samplers: named(entries("samplers")?, textures::sampler)?,
            uniforms: entries("uniforms")?.to_vec(),
            overrides: entries("overrides")?.to_vec(),
            buffers: named(entries("buffers")?, passes::buffer)?,
            passes: record
                .get("passes", |node| passes::passes(node, space))?
                .unwrap_or_default(),
            srgb,
            loop_budget: record.get("loop_budget", |node| node.whole(1, 1 << 30))?,
            keys: record.keys(),
        })
    }

    pub fn color_space(&self) -> ColorSpace {
        ColorSpace::for_srgb_key(self.srgb)
    }
}

fn named<T>(entries: &[Entry], read: fn(&Node) -> Result<T>) -> Result<Vec<Named<T>>> {
    let one = |entry: &Entry| {
        Ok(Named {
            name: Placed {
                value: entry.key.clone(),
                span: entry.key_span.clone(),
            },
            settings: read(&entry.node)?,
        })
    };
    entries.iter().map(one).collect()
}

/// A path in a config is relative to the config's folder.
fn path(text: Placed<String>) -> Placed<PathBuf> {
    Placed {
        value: crate::source::beside(&text.span.source.path, &text.value),
        span: text.span,
    }
}

/// Where the config of `shader` is looked for, the winner first.
pub fn places_for(shader: &Path) -> Vec<PathBuf> {
    let (folder, name) = (
        shader.parent().unwrap_or(Path::new("")),
        Path::new(shader.file_name().unwrap_or_default()),
    );
    // `shaders/x.wgsl` has its config in `config/`, which reads better than `shaders/../config/`.
    let above = folder
        .file_name()
        .and(folder.parent())
        .map_or(folder.join(".."), Path::to_path_buf);
    let folders = [folder.to_path_buf(), above.join("config")];
    ["ron", "json"]
        .iter()
        .flat_map(|extension| {
            folders
                .iter()
                .map(move |folder| folder.join(name.with_extension(extension)))
        })
        .collect()
}
