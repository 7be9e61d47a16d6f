//! The key `passes`.

use std::path::PathBuf;

use wgpu_types::{PrimitiveTopology, TextureFormat};

use super::color::ColorSpace;
use super::node::{Entry, Node, Placed, Value};
use super::record::{KeySpans, Named, Record};
use super::textures::{self, TextureConfig};
use crate::diagnostic::Result;
use crate::source::Span;

/// The most passes that a scene may have.
pub const MAX_PASSES: usize = 64;

const MAX_PASS_VERTICES: u32 = 100_000_000;
const MAX_PASS_INSTANCES: u32 = 10_000_000;
/// The limit on a pass's vertices times its instances.
const MAX_VERTICES_IN_ALL: u64 = 1 << 28;
/// Workgroups of 64 invocations then do as much work as the most vertices.
const MAX_WORKGROUPS_IN_ALL: u64 = MAX_VERTICES_IN_ALL / 64;

const FORMATS: &[(&str, TextureFormat)] = &[
    ("rgba8", TextureFormat::Rgba8Unorm),
    ("rgba8_srgb", TextureFormat::Rgba8UnormSrgb),
    ("rgba16float", TextureFormat::Rgba16Float),
    ("rgba32float", TextureFormat::Rgba32Float),
];

const BLENDS: &[(&str, Blend)] = &[
    ("replace", Blend::Replace),
    ("alpha", Blend::Alpha),
    ("premultiplied", Blend::Premultiplied),
    ("add", Blend::Add),
];

const CULLS: &[(&str, Cull)] = &[
    ("none", Cull::Nothing),
    ("front", Cull::Front),
    ("back", Cull::Back),
];

const TOPOLOGIES: &[(&str, PrimitiveTopology)] = &[
    ("triangles", PrimitiveTopology::TriangleList),
    ("triangle_strip", PrimitiveTopology::TriangleStrip),
    ("lines", PrimitiveTopology::LineList),
    ("line_strip", PrimitiveTopology::LineStrip),
    ("points", PrimitiveTopology::PointList),
];

/// How a pass combines its output with what its target holds already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Replace,
    Alpha,
    Premultiplied,
    Add,
}

/// Which faces a pass leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cull {
    Nothing,
    Front,
    Back,
}

/// An entry point, written as `"name"`, `"file.wgsl"` or `"file.wgsl:name"`.
#[derive(Clone, Debug)]
pub struct StageChoice {
    /// `None` stands for the main shader.
    pub file: Option<PathBuf>,
    pub entry: Option<String>,
    pub span: Span,
}

/// The settings of one render pass or compute pass.
#[derive(Clone, Debug, Default)]
pub struct PassConfig {
    /// `None` for a pass that the config does not list.
    pub span: Option<Span>,
    pub name: Option<String>,
    pub vertex: Option<StageChoice>,
    pub fragment: Option<StageChoice>,
    pub compute: Option<StageChoice>,
    /// An earlier pass whose picture and depth this pass draws over.
    pub onto: Option<Placed<String>>,
    pub format: Option<TextureFormat>,
    /// The size of its target, as a multiple of the picture's.
    pub scale: Option<f32>,
    /// The size of its target in pixels.
    pub size: Option<[u32; 2]>,
    pub antialias: Option<bool>,
    pub clear: Option<[f32; 4]>,
    pub blend: Option<Blend>,
    pub cull: Option<Cull>,
    pub depth: Option<bool>,
    pub topology: Option<PrimitiveTopology>,
    pub vertices: Option<u32>,
    pub instances: Option<u32>,
    pub workgroups: Option<[u32; 3]>,
    /// Whether a compute pass runs only at the start, and not in every frame.
    pub once: Option<bool>,
    /// Values for this pass alone, which go over the shared ones.
    pub uniforms: Vec<Entry>,
    pub textures: Vec<Named<TextureConfig>>,
    pub keys: KeySpans,
}

pub(super) fn passes(node: &Node, space: ColorSpace) -> Result<Vec<PassConfig>> {
    let items = node.items()?;
    if let Some(extra) = items.get(MAX_PASSES) {
        return Err(extra.invalid(
            format!("there are more than {MAX_PASSES} passes"),
            "merge some of them",
        ));
    }
    items.iter().map(|item| pass(item, space)).collect()
}

fn pass(node: &Node, space: ColorSpace) -> Result<PassConfig> {
    let is_compute = node.entries()?.iter().any(|entry| entry.key == "compute");
    let mut pass = if is_compute {
        node.record(compute_pass)?
    } else {
        node.record(|record| render_pass(record, space))?
    };
    pass.span = Some(node.span.clone());

    if is_too_much_work(&pass) {
        return Err(node.invalid(
            "this pass has more than 268 million vertices in all, or 4 million workgroups",
            "lower its counts",
        ));
    }
    if pass.vertex.is_none() && pass.fragment.is_none() && pass.compute.is_none() {
        return Err(node.invalid(
            "this pass names no entry point",
            "give it `fragment`, `vertex` or `compute`",
        ));
    }
    Ok(pass)
}

fn compute_pass(record: &mut Record) -> PassConfig {
    PassConfig {
        name: record.get("name", Node::text).map(|name| name.value),
        compute: record.get("compute", stage),
        workgroups: record.get("workgroups", Node::extent),
        once: record.get("once", Node::boolean),
        uniforms: record.get_entries("uniforms"),
        textures: record.get_named("textures", textures::texture),
        keys: record.keys(),
        ..PassConfig::default()
    }
}

fn render_pass(record: &mut Record, space: ColorSpace) -> PassConfig {
    PassConfig {
        name: record.get("name", Node::text).map(|name| name.value),
        vertex: record.get("vertex", stage),
        fragment: record.get("fragment", stage),
        // A render pass has no such key, but a misspelt `compute` needs the suggestion.
        compute: record.get("compute", stage),
        onto: record.get("onto", Node::text),
        format: record.get("format", |node| node.choice(FORMATS)),
        scale: record.get("scale", |node| node.float_within(0.001, 4.0)),
        size: record.get("size", target_size),
        antialias: record.get("antialias", Node::boolean),
        clear: record.get("clear", |node| node.color(space)),
        blend: record.get("blend", |node| node.choice(BLENDS)),
        cull: record.get("cull", |node| node.choice(CULLS)),
        depth: record.get("depth", Node::boolean),
        topology: record.get("topology", |node| node.choice(TOPOLOGIES)),
        vertices: record.get("vertices", |node| node.whole(1, MAX_PASS_VERTICES)),
        instances: record.get("instances", |node| node.whole(1, MAX_PASS_INSTANCES)),
        uniforms: record.get_entries("uniforms"),
        textures: record.get_named("textures", textures::texture),
        keys: record.keys(),
        ..PassConfig::default()
    }
}

fn is_too_much_work(pass: &PassConfig) -> bool {
    let vertices = u64::from(pass.vertices.unwrap_or(1));
    let instances = u64::from(pass.instances.unwrap_or(1));
    let [x, y, z] = pass.workgroups.unwrap_or([1; 3]).map(u64::from);
    vertices * instances > MAX_VERTICES_IN_ALL || x * y * z > MAX_WORKGROUPS_IN_ALL
}

fn stage(node: &Node) -> Result<StageChoice> {
    let Placed { value: text, span } = node.text()?;
    // Only a file name has a dot. That also tells `C:/a.wgsl` from `a.wgsl:main`.
    let (file, entry) = match text.rsplit_once(':') {
        Some((file, entry)) if !entry.contains('.') => (Some(file), Some(entry)),
        _ if text.contains('.') => (Some(text.as_str()), None),
        _ => (None, Some(text.as_str())),
    };
    Ok(StageChoice {
        file: file.map(|file| node.resolve_path(file)),
        entry: entry.map(String::from),
        span,
    })
}

/// Reads a width and a height, or one side of a square.
fn target_size(node: &Node) -> Result<[u32; 2]> {
    let [width, height, _] = node.extent()?;
    match &node.value {
        Value::List(items) if items.len() > 1 => Ok([width, height]),
        _ => Ok([width, width]),
    }
}
