//! The keys `textures` and `samplers`.

use std::path::PathBuf;

use wgpu_types::{AddressMode, FilterMode};

use super::node::Record;
use super::{ColorSpace, Keys, Node, Placed, Value};
use crate::diagnostic::Result;

/// What a texture shows.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    Checker,
    Noise,
    FlatNormal,
    Sky,
    /// Written as numbers, which a shader gets as they are.
    Color([f32; 4]),
    /// Written as `"#rrggbb"`, and still in sRGB.
    Hex([f32; 4]),
    /// One image, or the layers of an array, or the six faces of a cube.
    Files(Vec<Placed<PathBuf>>),
    /// The output of a pass, or a storage texture.
    Pass(Placed<String>),
}

#[derive(Clone, Debug, Default)]
pub struct TextureConfig {
    pub picture: Option<Picture>,
    pub srgb: Option<bool>,
    pub mipmaps: Option<bool>,
    /// Which of a pass's `@location`s.
    pub output: u32,
    /// Of a storage texture.
    pub size: Option<[u32; 3]>,
    pub sampler: SamplerConfig,
    pub keys: Keys,
}

impl TextureConfig {
    /// A pass's own settings over the shared ones. Those were made for their source, and go if this has another.
    pub fn over(&self, shared: Self) -> Self {
        if self.picture.is_some() {
            return self.clone();
        }
        Self {
            picture: shared.picture,
            srgb: self.srgb.or(shared.srgb),
            mipmaps: self.mipmaps.or(shared.mipmaps),
            output: if self.keys.span("output").is_some() {
                self.output
            } else {
                shared.output
            },
            size: self.size.or(shared.size),
            sampler: SamplerConfig {
                filter: self.sampler.filter.or(shared.sampler.filter),
                wrap: self.sampler.wrap.or(shared.sampler.wrap),
            },
            keys: self.keys.and(&shared.keys),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SamplerConfig {
    pub filter: Option<FilterMode>,
    pub wrap: Option<AddressMode>,
}

fn picture(node: &Node) -> Result<Picture> {
    let is_text = |node: &Node| matches!(node.value, Value::Text(_));
    match &node.value {
        Value::Text(text) if !text.starts_with('#') => {
            Ok(match crate::layout::plain(text).as_str() {
                "checker" => Picture::Checker,
                "noise" => Picture::Noise,
                "flatnormal" => Picture::FlatNormal,
                "sky" => Picture::Sky,
                _ if text.contains('.') => files(node)?,
                _ => Picture::Pass(node.text()?),
            })
        }
        Value::List(items) if items.first().is_some_and(is_text) => files(node),
        _ => color(node),
    }
}

fn color(node: &Node) -> Result<Picture> {
    let is_hex = node.text().is_ok();
    if is_hex {
        node.color(ColorSpace::Srgb).map(Picture::Hex)
    } else {
        node.color(ColorSpace::Linear).map(Picture::Color)
    }
}

fn files(node: &Node) -> Result<Picture> {
    let items = node
        .items()
        .ok()
        .filter(|items| !items.is_empty())
        .unwrap_or(std::slice::from_ref(node));
    items
        .iter()
        .map(|item| item.text().map(super::path))
        .collect::<Result<_>>()
        .map(Picture::Files)
}

pub(super) fn texture(node: &Node) -> Result<TextureConfig> {
    if !matches!(node.value, Value::Record(_)) {
        return Ok(TextureConfig {
            picture: Some(picture(node)?),
            ..TextureConfig::default()
        });
    }
    let record = node.record(&[
        "file", "color", "pattern", "pass", "output", "srgb", "mipmaps", "size", "filter", "wrap",
    ])?;
    let patterns = [("checker", 0), ("noise", 1), ("flat_normal", 2), ("sky", 3)];
    let pictures = [
        record.get("file", files)?,
        record.get("color", color)?,
        record.get("pattern", |node| {
            node.choice(&patterns).and_then(|_| picture(node))
        })?,
        record.get("pass", Node::text)?.map(Picture::Pass),
    ];
    if pictures.iter().flatten().count() > 1 {
        return Err(node.invalid(
            "a texture has one source",
            "keep one of `file`, `color`, `pattern` and `pass`",
        ));
    }
    Ok(TextureConfig {
        picture: pictures.into_iter().flatten().next(),
        srgb: record.get("srgb", Node::boolean)?,
        mipmaps: record.get("mipmaps", Node::boolean)?,
        output: record.get("output", |node| node.whole(0, 7))?.unwrap_or(0),
        size: record.get("size", super::passes::extent)?,
        sampler: sampling(&record)?,
        keys: record.keys(),
    })
}

pub(super) fn sampler(node: &Node) -> Result<SamplerConfig> {
    sampling(&node.record(&["filter", "wrap"])?)
}

fn sampling(record: &Record) -> Result<SamplerConfig> {
    let filters = [
        ("nearest", FilterMode::Nearest),
        ("linear", FilterMode::Linear),
    ];
    let wraps = [
        ("repeat", AddressMode::Repeat),
        ("clamp", AddressMode::ClampToEdge),
        ("mirror", AddressMode::MirrorRepeat),
    ];
    Ok(SamplerConfig {
        filter: record.get("filter", |node| node.choice(&filters))?,
        wrap: record.get("wrap", |node| node.choice(&wraps))?,
    })
}
