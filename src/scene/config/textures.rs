//! The keys `textures` and `samplers`.

use std::path::PathBuf;

use wgpu_types::{AddressMode, FilterMode};

use super::color::ColorSpace;
use super::node::{Node, Placed, Value, look_up};
use super::record::{Keys, Record};
use crate::diagnostic::Result;

/// A pass has at most eight colour outputs.
const LAST_OUTPUT: u32 = 7;

const PATTERNS: &[(&str, Picture)] = &[
    ("checker", Picture::Checker),
    ("noise", Picture::Noise),
    ("flat_normal", Picture::FlatNormal),
    ("sky", Picture::Sky),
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
pub enum Picture {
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

/// A [`Picture`] as the key of a cache. It has no spans, so it stays the same when the
/// picture moves in the config. A colour is kept as the bits of its floats.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PictureKey {
    Checker,
    Noise,
    FlatNormal,
    Sky,
    Color([u32; 4]),
    Hex([u32; 4]),
    Files(Vec<PathBuf>),
    Pass(String),
}

impl Picture {
    pub fn key(&self) -> PictureKey {
        match self {
            Self::Checker => PictureKey::Checker,
            Self::Noise => PictureKey::Noise,
            Self::FlatNormal => PictureKey::FlatNormal,
            Self::Sky => PictureKey::Sky,
            Self::Color(color) => PictureKey::Color(color.map(f32::to_bits)),
            Self::Hex(color) => PictureKey::Hex(color.map(f32::to_bits)),
            Self::Files(paths) => {
                PictureKey::Files(paths.iter().map(|path| path.value.clone()).collect())
            }
            Self::Pass(name) => PictureKey::Pass(name.value.clone()),
        }
    }
}

/// The settings of one texture variable.
#[derive(Clone, Debug, Default)]
pub struct TextureConfig {
    pub picture: Option<Picture>,
    /// Whether the image holds colours, and not data.
    pub srgb: Option<bool>,
    pub mipmaps: Option<bool>,
    /// For the output of a pass: which of its `@location`s is shown.
    pub output: u32,
    /// The size of a storage texture.
    pub size: Option<[u32; 3]>,
    /// The settings for the samplers that read this texture.
    pub sampler: SamplerConfig,
    pub keys: Keys,
}

impl TextureConfig {
    /// Lays these settings, which are a pass's own, over the `shared` ones.
    ///
    /// The shared settings were made for the shared picture, so none of them apply if
    /// the pass names a picture of its own.
    pub fn over(&self, shared: Self) -> Self {
        if self.picture.is_some() {
            return self.clone();
        }
        let output = match self.keys.span("output") {
            Some(_) => self.output,
            None => shared.output,
        };
        Self {
            picture: shared.picture,
            srgb: self.srgb.or(shared.srgb),
            mipmaps: self.mipmaps.or(shared.mipmaps),
            output,
            size: self.size.or(shared.size),
            sampler: SamplerConfig {
                filter: self.sampler.filter.or(shared.sampler.filter),
                wrap: self.sampler.wrap.or(shared.sampler.wrap),
            },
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

/// Reads a record of settings, or the short form, which is a picture alone.
pub(super) fn texture(node: &Node) -> Result<TextureConfig> {
    if !matches!(node.value, Value::Record(_)) {
        return Ok(TextureConfig {
            picture: Some(short_form(node)?),
            ..TextureConfig::default()
        });
    }
    let mut pictures = vec![];
    let mut texture = node.record(|record| {
        pictures = given_pictures(record);
        TextureConfig {
            picture: None,
            output: record.get("output", output).unwrap_or(0),
            srgb: record.get("srgb", Node::boolean),
            mipmaps: record.get("mipmaps", Node::boolean),
            size: record.get("size", Node::extent),
            sampler: sampler_keys(record),
            keys: record.keys(),
        }
    })?;
    if pictures.len() > 1 {
        return Err(node.invalid(
            "a texture has one source",
            "keep one of `file`, `color`, `pattern` and `pass`",
        ));
    }
    texture.picture = pictures.pop();
    Ok(texture)
}

/// Reads the keys that each say what a texture shows.
fn given_pictures(record: &mut Record) -> Vec<Picture> {
    let pictures = [
        record.get("file", files),
        record.get("color", color),
        record.get("pattern", |node| node.choice(PATTERNS)),
        record.get("pass", Node::text).map(Picture::Pass),
    ];
    pictures.into_iter().flatten().collect()
}

/// Tells from the value alone whether it is a pattern, files, a pass or a colour.
fn short_form(node: &Node) -> Result<Picture> {
    let is_text = |node: &Node| matches!(node.value, Value::Text(_));
    match &node.value {
        Value::Text(text) if text.starts_with('#') => color(node),
        Value::Text(text) => match look_up(text, PATTERNS) {
            Some(pattern) => Ok(pattern),
            None if text.contains('.') => files(node),
            None => node.text().map(Picture::Pass),
        },
        Value::List(items) if items.first().is_some_and(is_text) => files(node),
        _ => color(node),
    }
}

fn color(node: &Node) -> Result<Picture> {
    match node.without_newtype().value {
        Value::Text(_) => node.color(ColorSpace::Srgb).map(Picture::Hex),
        _ => node.color(ColorSpace::Linear).map(Picture::Color),
    }
}

/// Reads one path, or a list of at least one.
fn files(node: &Node) -> Result<Picture> {
    let items = match &node.value {
        Value::List(items) if !items.is_empty() => items.as_slice(),
        _ => std::slice::from_ref(node),
    };
    let mut paths = vec![];
    for item in items {
        let path = item.resolve_path(&item.text()?.value);
        paths.push(item.placed(path));
    }
    Ok(Picture::Files(paths))
}

fn output(node: &Node) -> Result<u32> {
    node.whole(0, LAST_OUTPUT)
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
