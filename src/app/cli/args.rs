//! The command line, as clap reads it.

use std::ops::Range;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueHint};

use super::new::Template;
use crate::diagnostic::Format;
use crate::layout::Rules;
use crate::rust::{Pair, RustOptions};
use crate::shader::Capabilities;

const LONGEST_SIDE: u32 = 16384;
const MOST_PIXELS: u32 = 1 << 26;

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
    fn from(
        Rust {
            paths,
            pairs,
            exclude,
        }: Rust,
    ) -> Self {
        Self {
            paths,
            pairs,
            exclude,
        }
    }
}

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
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 1.0, 1000.0))]
    pub max_fps: Option<f64>,
    /// Draw at this many times the window's size
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = |text: &str| number(text, 0.1, 2.0))]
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
    pub emit: Option<Rules>,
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
    #[arg(long, value_name = "S", default_value = "0", allow_negative_numbers = true, value_parser = |text: &str| number(text, -1e9, 1e9))]
    pub time: f64,
    /// How many frames, or which: A..B is A up to but not B [default: 1, or 5 seconds of video]
    #[arg(long, value_name = "N|A..B", value_parser = frames, conflicts_with = "watch")]
    pub frames: Option<Range<u64>>,
    /// Frames a second [default: 60, or 50 for a GIF]
    #[arg(long, value_name = "N", value_parser = |text: &str| number(text, 0.01, 1000.0))]
    pub fps: Option<f64>,
    /// Keep the background clear
    #[arg(long)]
    pub transparent: bool,
    /// Write the picture again at every save
    #[arg(long)]
    pub watch: bool,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let sides = text
        .split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([width.parse::<u32>().ok()?, height.parse().ok()?]));
    let sides = sides.ok_or("write it as WIDTHxHEIGHT, such as 1280x720")?;
    let fits = sides.iter().all(|side| (1..=LONGEST_SIDE).contains(side))
        && sides[0] * sides[1] <= MOST_PIXELS;
    fits.then_some(sides).ok_or(format!(
        "a side is from 1 to {LONGEST_SIDE}, and the whole at most {} megapixels",
        MOST_PIXELS >> 20
    ))
}

fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|number| (least..=most).contains(number))
        .ok_or(format!("write a number from {least} to {most}"))
}

fn frames(text: &str) -> Result<Range<u64>, &'static str> {
    let (start, end) = text.split_once("..").unwrap_or(("0", text));
    let range = start
        .parse::<u32>()
        .ok()
        .zip(end.parse::<u32>().ok())
        .map(|(start, end)| start.into()..end.into());
    range
        .filter(|range| !range.is_empty())
        .ok_or("write a count such as 120, or a range such as 60..120")
}
