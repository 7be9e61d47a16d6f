//! The keys `textures` and `samplers`.

use std::path::PathBuf;

use wgpu_types::{AddressMode, FilterMode};

use super::color::ColorSpace;
use super::node::{Node, Placed, Value, look_up};
use super::record::{KeySpans, Record};
use crate::diagnostic::Result;

/// The most colour outputs that any device gives a pass.
pub const MAX_COLOR_OUTPUTS: u32 = 8;

/// The built-in textures, by their names in a config.
pub const PATTERNS: &[(&str, TextureSource)] = &[
    ("checker", TextureSource::Checker),
    ("noise", TextureSource::Noise),
    ("flat_normal", TextureSource::FlatNormal),
    ("sky", TextureSource::Sky),
];

const FILTERS: &[(&str, FilterMode)] = &[
    ("nearest", FilterMode::Nearest),
    ("linear", FilterMode::Linear),
];

const WRAPS: &[(&str, AddressMode)] = &[
    ("repeat", AddressMode::Repeat),
    ("clamp", AddressMode::ClampToEdge),
    ("mirror", AddressMode::MirrorRepeat),
];

/// What a texture shows.
#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    Checker,
    Noise,
    FlatNormal,
    Sky,
    /// A colour that was written as numbers, which a shader gets as they are.
    Color([f32; 4]),
    /// A colour that was written as `"#rrggbb"`. It is still in sRGB.
    Hex([f32; 4]),
    /// One image, the layers of an array, or the six faces of a cube.
    Files(Vec<Placed<PathBuf>>),
    /// The output of a pass, or a storage texture.
    Pass(Placed<String>),
}

/// A [`TextureSource`] as the key of a cache. It has no spans, so it stays the same when the
/// source moves in the config. A colour is kept as the bits of its floats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TextureSourceKey {
    Checker,
    Noise,
    FlatNormal,
    Sky,
    Color([u32; 4]),
    Hex([u32; 4]),
    Files(Vec<PathBuf>),
    Pass(String),
}

impl TextureSource {
    pub fn key(&self) -> TextureSourceKey {
        match self {
            Self::Checker => TextureSourceKey::Checker,
            Self::Noise => TextureSourceKey::Noise,
            Self::FlatNormal => TextureSourceKey::FlatNormal,
            Self::Sky => TextureSourceKey::Sky,
            Self::Color(color) => TextureSourceKey::Color(color.map(f32::to_bits)),
            Self::Hex(color) => TextureSourceKey::Hex(color.map(f32::to_bits)),
            Self::Files(paths) => {
                TextureSourceKey::Files(paths.iter().map(|path| path.value.clone()).collect())
            }
            Self::Pass(name) => TextureSourceKey::Pass(name.value.clone()),
        }
    }
}

/// The settings of one texture variable.
#[derive(Clone, Debug, Default)]
pub struct TextureConfig {
    pub source: Option<TextureSource>,
    /// Whether the image holds colours, and not data.
    pub srgb: Option<bool>,
    pub mipmaps: Option<bool>,
    /// For the output of a pass: which of its `@location`s is shown.
    pub output: u32,
    /// The size of a storage texture.
    pub size: Option<[u32; 3]>,
    /// The settings for the samplers that read this texture.
    pub sampler: SamplerConfig,
    pub keys: KeySpans,
}

impl TextureConfig {
    /// Lays these settings, which are a pass's own, over the `shared` ones.
    ///
    /// The shared settings were made for the shared source, so none of them apply if
    /// the pass names a source of its own.
    pub fn over(&self, shared: Self) -> Self {
        if self.source.is_some() {
            return self.clone();
        }
        let output = match self.keys.span("output") {
            Some(_) => self.output,
            None => shared.output,
        };
        Self {
            source: shared.source,
            srgb: self.srgb.or(shared.srgb),
            mipmaps: self.mipmaps.or(shared.mipmaps),
            output,
            size: self.size.or(shared.size),
            sampler: self.sampler.over(shared.sampler),
            keys: self.keys.followed_by(&shared.keys),
        }
    }
}

/// The settings of one sampler variable.
#[derive(Clone, Copy, Debug, Default)]
pub struct SamplerConfig {
    pub filter: Option<FilterMode>,
    pub wrap: Option<AddressMode>,
}

impl SamplerConfig {
    /// These settings, with the `other` ones where these have a gap.
    pub fn over(self, other: Self) -> Self {
        Self {
            filter: self.filter.or(other.filter),
            wrap: self.wrap.or(other.wrap),
        }
    }
}

/// Reads a record of settings, or the short form, which is a source alone.
pub(super) fn texture(node: &Node) -> Result<TextureConfig> {
    if !matches!(node.value, Value::Record(_)) {
        return Ok(TextureConfig {
            source: Some(short_form(node)?),
            ..TextureConfig::default()
        });
    }
    let mut sources = vec![];
    let mut texture = node.record(|record| {
        sources = given_sources(record);
        TextureConfig {
            source: None,
            output: record.get("output", output).unwrap_or(0),
            srgb: record.get("srgb", Node::boolean),
            mipmaps: record.get("mipmaps", Node::boolean),
            size: record.get("size", Node::extent),
            sampler: sampler_keys(record),
            keys: record.keys(),
        }
    })?;
    if sources.len() > 1 {
        return Err(node.invalid(
            "a texture has one source",
            "keep one of `file`, `color`, `pattern` and `pass`",
        ));
    }
    texture.source = sources.pop();
    Ok(texture)
}

/// Reads the keys that each say what a texture shows.
fn given_sources(record: &mut Record) -> Vec<TextureSource> {
    let sources = [
        record.get("file", files),
        record.get("color", color),
        record.get("pattern", |node| node.choice(PATTERNS)),
        record.get("pass", Node::text).map(TextureSource::Pass),
    ];
    sources.into_iter().flatten().collect()
}

/// Tells from the value alone whether it is a pattern, files, a pass or a colour.
fn short_form(node: &Node) -> Result<TextureSource> {
    let is_text = |node: &Node| matches!(node.value, Value::Text(_));
    match &node.value {
        Value::Text(text) if text.starts_with('#') => color(node),
        Value::Text(text) => match look_up(text, PATTERNS) {
            Some(pattern) => Ok(pattern),
            None if text.contains('.') => files(node),
            None => node.text().map(TextureSource::Pass),
        },
        Value::List(items) if items.first().is_some_and(is_text) => files(node),
        _ => color(node),
    }
}

fn color(node: &Node) -> Result<TextureSource> {
    match node.without_newtype().value {
        Value::Text(_) => node.color(ColorSpace::Srgb).map(TextureSource::Hex),
        _ => node.color(ColorSpace::Linear).map(TextureSource::Color),
    }
}

/// Reads one path, or a list of at least one.
fn files(node: &Node) -> Result<TextureSource> {
    let items = match &node.value {
        Value::List(items) if !items.is_empty() => items.as_slice(),
        _ => std::slice::from_ref(node),
    };
    let mut paths = vec![];
    for item in items {
        let path = item.resolve_path(&item.text()?.value);
        paths.push(item.placed(path));
    }
    Ok(TextureSource::Files(paths))
}

fn output(node: &Node) -> Result<u32> {
    node.whole(0, MAX_COLOR_OUTPUTS - 1)
}

pub(super) fn sampler(node: &Node) -> Result<SamplerConfig> {
    node.record(sampler_keys)
}

/// Reads the keys that a sampler has, and that a texture has too.
fn sampler_keys(record: &mut Record) -> SamplerConfig {
    SamplerConfig {
        filter: record.get("filter", |node| node.choice(FILTERS)),
        wrap: record.get("wrap", |node| node.choice(WRAPS)),
    }
}
