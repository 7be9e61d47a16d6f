//! The keys `passes` and `buffers`.

use std::path::PathBuf;

use wgpu_types::{PrimitiveTopology, TextureFormat};

use super::{ColorSpace, Entry, Keys, Node, Placed};
use crate::diagnostic::Result;
use crate::source::Span;

pub const MAX_PASSES: usize = 64;
const MOST_INVOCATIONS: f64 = (1 << 28) as f64;
const MAX_VERTICES: u32 = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    Replace,
    Alpha,
    Premultiplied,
    Add,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cull {
    Nothing,
    Front,
    Back,
}

/// An entry point, as `"name"` in the main shader, `"file.wgsl"` or `"file.wgsl:name"`.
#[derive(Clone, Debug)]
pub struct StageChoice {
    pub file: Option<PathBuf>,
    pub entry: Option<String>,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct PassConfig {
    pub span: Option<Span>,
    pub name: Option<String>,
    pub vertex: Option<StageChoice>,
    pub fragment: Option<StageChoice>,
    pub compute: Option<StageChoice>,
    /// An earlier pass whose picture and depth this one draws over.
    pub onto: Option<Placed<String>>,
    pub format: Option<TextureFormat>,
    pub scale: Option<f32>,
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
    pub once: Option<bool>,
    pub uniforms: Vec<Entry>,
    pub textures: Vec<super::Named<super::TextureConfig>>,
    pub keys: Keys,
}

pub(super) fn passes(node: &Node, space: ColorSpace) -> Result<Vec<PassConfig>> {
    let items = node.items()?;
    match items.get(MAX_PASSES) {
        Some(extra) => Err(extra.invalid(
            format!("there are more than {MAX_PASSES} passes"),
            "merge some of them",
        )),
        None => items.iter().map(|item| pass(item, space)).collect(),
    }
}

fn pass(node: &Node, space: ColorSpace) -> Result<PassConfig> {
    let is_compute = node.entries()?.iter().any(|entry| entry.key == "compute");
    let record = node.record(if is_compute {
        &[
            "name",
            "compute",
            "workgroups",
            "once",
            "uniforms",
            "textures",
        ]
    } else {
        &[
            "name",
            "vertex",
            "fragment",
            "compute",
            "onto",
            "format",
            "scale",
            "size",
            "antialias",
            "clear",
            "blend",
            "cull",
            "depth",
            "topology",
            "vertices",
            "instances",
            "uniforms",
            "textures",
        ]
    })?;
    let formats = [
        ("rgba8", TextureFormat::Rgba8Unorm),
        ("rgba8_srgb", TextureFormat::Rgba8UnormSrgb),
        ("rgba16float", TextureFormat::Rgba16Float),
        ("rgba32float", TextureFormat::Rgba32Float),
    ];
    let blends = [
        ("replace", Blend::Replace),
        ("alpha", Blend::Alpha),
        ("premultiplied", Blend::Premultiplied),
        ("add", Blend::Add),
    ];
    let culls = [
        ("none", Cull::Nothing),
        ("front", Cull::Front),
        ("back", Cull::Back),
    ];
    let topologies = [
        ("triangles", PrimitiveTopology::TriangleList),
        ("triangle_strip", PrimitiveTopology::TriangleStrip),
        ("lines", PrimitiveTopology::LineList),
        ("line_strip", PrimitiveTopology::LineStrip),
        ("points", PrimitiveTopology::PointList),
    ];
    let pass = PassConfig {
        span: Some(node.span.clone()),
        name: record.get("name", Node::text)?.map(|name| name.value),
        vertex: record.get("vertex", stage)?,
        fragment: record.get("fragment", stage)?,
        compute: record.get("compute", stage)?,
        onto: record.get("onto", Node::text)?,
        format: record.get("format", |node| node.choice(&formats))?,
        scale: record.get("scale", |node| node.float_within(0.001, 4.0))?,
        size: record.get("size", picture_size)?,
        antialias: record.get("antialias", Node::boolean)?,
        clear: record.get("clear", |node| node.color(space))?,
        blend: record.get("blend", |node| node.choice(&blends))?,
        cull: record.get("cull", |node| node.choice(&culls))?,
        depth: record.get("depth", Node::boolean)?,
        topology: record.get("topology", |node| node.choice(&topologies))?,
        vertices: record.get("vertices", |node| node.whole(1, MAX_VERTICES))?,
        instances: record.get("instances", |node| node.whole(1, 10 * super::MAX_INSTANCES))?,
        workgroups: record.get("workgroups", extent)?,
        once: record.get("once", Node::boolean)?,
        uniforms: record
            .get("uniforms", Node::entries)?
            .unwrap_or_default()
            .to_vec(),
        textures: super::named(
            record.get("textures", Node::entries)?.unwrap_or_default(),
            super::textures::texture,
        )?,
        keys: record.keys(),
    };
    let counts = pass
        .workgroups
        .into_iter()
        .flatten()
        .map(f64::from)
        .product::<f64>()
        * 64.0;
    if counts.max(f64::from(pass.vertices.unwrap_or(1)) * f64::from(pass.instances.unwrap_or(1)))
        > MOST_INVOCATIONS
    {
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

fn stage(node: &Node) -> Result<StageChoice> {
    let Placed { value: text, span } = node.text()?;
    let (file, entry) = match text
        .rsplit_once(':')
        .filter(|(_, entry)| !entry.contains('.'))
    {
        Some((file, entry)) => (Some(file), Some(entry)),
        None if text.contains('.') => (Some(text.as_str()), None),
        None => (None, Some(text.as_str())),
    };
    let file = file.map(|file| {
        super::path(Placed {
            value: file.into(),
            span: span.clone(),
        })
        .value
    });
    Ok(StageChoice {
        file,
        entry: entry.map(String::from),
        span,
    })
}

/// A width and a height, or one side of a square.
fn picture_size(node: &Node) -> Result<[u32; 2]> {
    let [width, height, _] = extent(node)?;
    let has_height = node.items().is_ok_and(|items| items.len() > 1);
    Ok([width, if has_height { height } else { width }])
}

/// One to three counts. Those left out are 1.
pub(super) fn extent(node: &Node) -> Result<[u32; 3]> {
    let items = node.items().unwrap_or(std::slice::from_ref(node));
    if !(1..=3).contains(&items.len()) {
        return Err(node.expected("one to three whole numbers"));
    }
    let mut extent = [1; 3];
    for (slot, item) in extent.iter_mut().zip(items) {
        *slot = item.whole(1, 65535)?;
    }
    Ok(extent)
}

#[derive(Clone, Debug, Default)]
pub struct BufferConfig {
    /// Elements in the array that has no fixed length.
    pub length: Option<u32>,
    /// The buffer whose content this one gets, after each pass that writes it.
    pub follows: Option<Placed<String>>,
    pub keys: Keys,
}

pub(super) fn buffer(node: &Node) -> Result<BufferConfig> {
    let record = node.record(&["length", "follows"])?;
    Ok(BufferConfig {
        length: record.get("length", |node| node.whole(1, u32::MAX))?,
        follows: record.get("follows", Node::text)?,
        keys: record.keys(),
    })
}
