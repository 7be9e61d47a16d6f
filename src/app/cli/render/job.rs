//! Turns the arguments of `wgslive render` into an export job, or says why they make
//! none.

use std::path::PathBuf;

use crate::app::cli::Stop;
use crate::app::cli::args::Render;
use crate::app::export::{Job, Kind};

const DEFAULT_FPS: f64 = 60.0;
const MOST_GIF_FPS: f64 = 50.0;
const DEFAULT_VIDEO_SECONDS: f64 = 5.0;

pub(super) fn from_arguments(render: &Render) -> Result<Job, Stop> {
    let Some(kind) = Kind::of(&render.output) else {
        let message = "the output's name must end in .png, .exr, .gif, .mp4 or .webm";
        return Err(Stop::Usage(message.into()));
    };
    let default_fps = match kind {
        Kind::Gif => MOST_GIF_FPS,
        _ => DEFAULT_FPS,
    };
    let fps = render.fps.unwrap_or(default_fps);
    if let Some(message) = conflict(render, kind, fps) {
        return Err(Stop::Usage(message.into()));
    }
    let frames = match &render.frames {
        Some(frames) => frames.clone(),
        None if kind.is_still() => 0..1,
        None => 0..(DEFAULT_VIDEO_SECONDS * fps).ceil() as u64,
    };
    Ok(Job {
        path: render.output.clone(),
        kind,
        size: render.scene.size,
        start_seconds: render.time,
        frames,
        fps,
        transparent: render.transparent,
    })
}

/// Why the arguments do not go with this kind of output, if they do not.
fn conflict(render: &Render, kind: Kind, fps: f64) -> Option<&'static str> {
    let has_odd_side = render.scene.size.iter().any(|side| side % 2 == 1);
    if render.watch && !kind.is_still() {
        Some("`--watch` writes one .png or .exr")
    } else if kind == Kind::Gif && fps > MOST_GIF_FPS {
        Some("players slow down a GIF of more than 50 frames a second: lower `--fps`")
    } else if kind == Kind::Mp4 && render.transparent {
        Some("MP4 has no transparency: write a .webm, a .gif or .png files")
    } else if kind == Kind::Mp4 && has_odd_side {
        Some("MP4 needs an even width and height: change `--size`, or write a .webm")
    } else {
        None
    }
}

/// The first frame, as an opaque PNG.
pub(super) fn one_png(path: PathBuf, size: [u32; 2]) -> Job {
    Job {
        path,
        kind: Kind::Png,
        size,
        start_seconds: 0.0,
        frames: 0..1,
        fps: DEFAULT_FPS,
        transparent: false,
    }
}
