//! The command line, as clap reads it.
//!
//! The doc comments here are the text of `--help`. What is only for the reader of the code
//! is in ordinary comments.

use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::new::Template;
use crate::diagnostic::Format;
use crate::layout::Rules;
use crate::rust::{Pair, RustOptions};
use crate::shader::Capabilities;

/// The largest picture that `--size` takes. A megapixel here is 1024 by 1024 pixels.
const LONGEST_SIDE: u32 = 16384;
const MOST_MEGAPIXELS: u32 = 64;
const MOST_PIXELS: u32 = MOST_MEGAPIXELS * 1024 * 1024;

/// Shows a WGSL shader while you edit it, and checks its structs against Rust's.
#[derive(Parser)]
#[command(name = "wgslive", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub view: View,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a small project to edit, and open it
    New(New),
    /// Validate shaders and compare their structs with Rust's, with no GPU
    Check(Check),
    /// Show where a struct's bytes lie, or print a Rust struct that matches
    Layout(Layout),
    /// Write a picture, numbered frames or a video
    Render(Render),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

// The Rust project, for every command that reads shaders.
#[derive(Args)]
pub struct Rust {
    /// Compare structs with those in this Rust file, crate or workspace
    #[arg(long = "rust", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Name a struct's partner, as in Camera=render::CameraUniform
    #[arg(long = "pair", value_name = "WGSL=RUST", requires = "paths")]
    pub pairs: Vec<Pair>,
    /// Leave out files and folders, by a pattern as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
}

impl From<Rust> for RustOptions {
    fn from(rust: Rust) -> Self {
        Self {
            paths: rust.paths,
            pairs: rust.pairs,
            exclude: rust.exclude,
        }
    }
}

// What to draw, for the window and for `render`.
#[derive(Args)]
pub struct Scene {
    /// The shader [default: shaders/lights.wgsl, or else the built-in scene]
    #[arg(value_hint = ValueHint::FilePath)]
    pub shader: Option<PathBuf>,
    /// A RON or JSON config [default: the shader's name, beside it or in ../config]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// A glTF or OBJ file, or cube, sphere, plane, quad or torus
    #[arg(long, value_name = "FILE")]
    pub mesh: Option<PathBuf>,
    #[command(flatten)]
    pub rust: Rust,
    /// The size of the window or the picture
    #[arg(long, value_name = "WxH", value_parser = size, default_value = "1280x720")]
    pub size: [u32; 2],
    /// Use no more of the GPU than this, as in webgpu or webgpu,shader-f16
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    pub features: Option<Capabilities>,
    /// Print each outcome as a line of JSON
    #[arg(long)]
    pub events: bool,
}

// The window, which opens when no command is given.
#[derive(Args)]
pub struct View {
    #[command(flatten)]
    pub scene: Scene,
    /// Start on the whole screen
    #[arg(long)]
    pub fullscreen: bool,
    /// Keep the window above the editor
    #[arg(long)]
    pub on_top: bool,
    /// Draw no more frames a second than this [default: the screen's rate]
    #[arg(long, value_name = "N", value_parser = number_in(1.0..=1000.0))]
    pub max_fps: Option<f64>,
    /// Draw at this many times the window's size
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = number_in(0.1..=2.0))]
    pub scale: f64,
}

#[derive(Args)]
pub struct New {
    /// The folder for the project. No file in it is overwritten
    #[arg(value_hint = ValueHint::DirPath)]
    pub dir: PathBuf,
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    pub template: Template,
    /// Only write the files
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Args)]
pub struct Check {
    /// Shaders, configs, or folders of shaders
    #[arg(required = true, value_name = "PATH")]
    pub targets: Vec<PathBuf>,
    /// The config for every shader [default: each one's own]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub rust: Rust,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// What the GPU is taken to have, as in webgpu or webgpu,shader-f16
    #[arg(
        long,
        value_name = "LIST",
        default_value = "desktop",
        allow_hyphen_values = true
    )]
    pub features: Capabilities,
    /// Report layout findings only, and no errors of syntax or validation
    #[arg(long)]
    pub layout_only: bool,
    /// Fail if a struct could not be judged
    #[arg(long, requires = "paths")]
    pub deny_unjudged: bool,
    /// Check again at every save
    #[arg(long)]
    pub watch: bool,
}

// Which kind of Rust struct `layout --emit` writes.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum EmitStyle {
    /// `#[derive(ShaderType)]`, which follows WGSL
    Encase,
    /// `#[repr(C)]`, cast to bytes
    Bytemuck,
}

impl EmitStyle {
    pub fn rules(self) -> Rules {
        match self {
            Self::Encase => Rules::Encase,
            Self::Bytemuck => Rules::ReprC,
        }
    }
}

// How `layout` prints a struct's byte map.
#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum MapFormat {
    #[default]
    Human,
    Json,
}

#[derive(Args)]
pub struct Layout {
    #[arg(value_hint = ValueHint::FilePath)]
    pub shader: PathBuf,
    /// One struct [default: all that a buffer can hold]
    #[arg(value_name = "STRUCT")]
    pub name: Option<String>,
    #[command(flatten)]
    pub rust: Rust,
    /// Print a Rust struct that matches
    #[arg(long, value_enum, value_name = "STYLE", conflicts_with = "format")]
    pub emit: Option<EmitStyle>,
    #[arg(long, value_enum, default_value_t)]
    pub format: MapFormat,
}

#[derive(Args)]
pub struct Render {
    #[command(flatten)]
    pub scene: Scene,
    /// A .png, .exr, .gif, .mp4 or .webm file; #### in its name is the frame's number
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// The time of frame 0, in seconds
    #[arg(
        long,
        value_name = "S",
        default_value = "0",
        allow_negative_numbers = true
    )]
    #[arg(value_parser = number_in(-1e9..=1e9))]
    pub time: f64,
    /// How many frames, or which: A..B is A up to but not B [default: 1, or 5 seconds of video]
    #[arg(long, value_name = "N|A..B", value_parser = frames, conflicts_with = "watch")]
    pub frames: Option<Range<u64>>,
    /// Frames a second [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = number_in(0.01..=1000.0))]
    pub fps: Option<f64>,
    /// Keep the background clear
    #[arg(long)]
    pub transparent: bool,
    /// Write the picture again at every save
    #[arg(long)]
    pub watch: bool,
}

/// Parses `1280x720`.
fn size(text: &str) -> Result<[u32; 2], String> {
    let advice = "write it as WIDTHxHEIGHT, such as 1280x720";
    let (width, height) = text.split_once(['x', 'X', '×']).ok_or(advice)?;
    let (Ok(width), Ok(height)) = (width.parse(), height.parse()) else {
        return Err(advice.into());
    };
    let sides = 1..=LONGEST_SIDE;
    if sides.contains(&width) && sides.contains(&height) && width * height <= MOST_PIXELS {
        return Ok([width, height]);
    }
    Err(format!(
        "a side is from 1 to {LONGEST_SIDE}, and the whole at most {MOST_MEGAPIXELS} megapixels"
    ))
}

/// Parses a count of frames from the first, or a range of them.
fn frames(text: &str) -> Result<Range<u64>, &'static str> {
    let (start, end) = text.split_once("..").unwrap_or(("0", text));
    match (start.parse::<u32>(), end.parse::<u32>()) {
        (Ok(start), Ok(end)) if start < end => Ok(start.into()..end.into()),
        _ => Err("write a count such as 120, or a range such as 60..120"),
    }
}

/// Makes a parser of numbers within `range`.
fn number_in(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.parse() {
        Ok(number) if range.contains(&number) => Ok(number),
        _ => Err(format!(
            "write a number from {} to {}",
            range.start(),
            range.end()
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_two_numbers_round_any_kind_of_x() {
        assert_eq!(size("4x3"), Ok([4, 3]));
        assert_eq!(size("4×3"), Ok([4, 3]));
        assert!(size("4").is_err());
    }

    #[test]
    fn a_size_is_limited_by_side_and_by_area() {
        assert!(size("16384x4096").is_ok());
        assert!(size("16384x4097").is_err());
        assert!(size("16385x1").is_err());
        assert!(size("0x1").is_err());
    }

    #[test]
    fn frames_are_a_count_or_a_range_that_is_not_empty() {
        assert_eq!(frames("3"), Ok(0..3));
        assert_eq!(frames("2..5"), Ok(2..5));
        assert!(frames("5..5").is_err());
    }

    #[test]
    fn nan_is_in_no_range() {
        assert!(number_in(0.0..=1.0)("NaN").is_err());
    }
}
