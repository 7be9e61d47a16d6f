//! Where frames go: files of their own, one GIF, or ffmpeg.

use std::io::{self, BufWriter};
use std::path::Path;

use super::palette::gif_frame;
use super::video::Ffmpeg;
use super::{Draft, Encoding, Failure, Job};
use crate::render::Image;
use crate::source::extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Png,
    Exr,
    Gif,
    Mp4,
    Webm,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        let kinds = [
            ("png", Self::Png),
            ("exr", Self::Exr),
            ("gif", Self::Gif),
            ("mp4", Self::Mp4),
            ("webm", Self::Webm),
        ];
        kinds
            .into_iter()
            .find(|(name, _)| *name == extension(path))
            .map(|(_, kind)| kind)
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Png | Self::Exr)
    }
}

pub enum Encoded {
    /// It is in its own file already.
    Written,
    Gif(Box<gif::Frame<'static>>),
    Raw(Vec<u8>),
}

/// The part of the work that any thread can do for any frame.
pub fn encode(job: &Job, index: u64, image: Image, encoding: Encoding) -> Result<Encoded, Failure> {
    match job.kind {
        Kind::Png | Kind::Exr => {
            let path = job.path_of(index);
            let bytes =
                still(job.kind, image, encoding).map_err(|error| Failure::writing(&path, error))?;
            let written = Draft::with(&path, &bytes).and_then(Draft::publish_or_keep);
            written.map_err(|error| Failure::writing(&path, error))?;
            Ok(Encoded::Written)
        }
        Kind::Mp4 | Kind::Webm => Ok(Encoded::Raw(encoding.rgba(image))),
        Kind::Gif => {
            let mut frame = gif_frame(&encoding.rgba(image), job.size);
            // Delays are whole hundredths of a second, so they vary to keep the sum right.
            let hundredths = |index: u64| (index as f64 * 100.0 / job.fps).round();
            frame.delay = (hundredths(index + 1) - hundredths(index)) as u16;
            frame.dispose = gif::DisposalMethod::Background;
            frame.make_lzw_pre_encoded();
            Ok(Encoded::Gif(Box::new(frame)))
        }
    }
}

/// The bytes of a PNG or an EXR file.
pub fn still(kind: Kind, image: Image, encoding: Encoding) -> image::ImageResult<Vec<u8>> {
    if kind == Kind::Exr {
        encoding.exr(&image)
    } else {
        encoding.png(image)
    }
}

pub struct Sink<'a> {
    path: &'a Path,
    target: Target,
}

enum Target {
    Files,
    Gif(gif::Encoder<BufWriter<Draft>>),
    /// ffmpeg is dropped first, so it cannot make the draft again.
    Video(Ffmpeg, Draft),
}

impl<'a> Sink<'a> {
    pub fn open(job: &'a Job) -> Result<Self, Failure> {
        let failed = |error: &dyn std::fmt::Display| Failure::writing(&job.path, error);
        let draft = || Draft::new(&job.path).map_err(|error| failed(&error));
        let target = match job.kind {
            Kind::Png | Kind::Exr => Target::Files,
            Kind::Gif => {
                let mut encoder = gif::Encoder::new(
                    BufWriter::new(draft()?),
                    job.size[0] as u16,
                    job.size[1] as u16,
                    &[],
                )
                .map_err(|error| failed(&error))?;
                encoder
                    .set_repeat(gif::Repeat::Infinite)
                    .map_err(|error| failed(&error))?;
                Target::Gif(encoder)
            }
            Kind::Mp4 | Kind::Webm => {
                let draft = draft()?;
                Target::Video(Ffmpeg::start(job, draft.hidden_path())?, draft)
            }
        };
        Ok(Self {
            path: &job.path,
            target,
        })
    }

    pub fn write(&mut self, encoded: Encoded) -> Result<(), Failure> {
        let written = match (&mut self.target, encoded) {
            (Target::Gif(encoder), Encoded::Gif(frame)) => encoder
                .write_lzw_pre_encoded_frame(&frame)
                .map_err(io::Error::other),
            (Target::Video(ffmpeg, _), Encoded::Raw(bytes)) => ffmpeg.write(&bytes),
            _ => Ok(()),
        };
        written.map_err(|error| Failure::writing(self.path, error))
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.target
            .finish()
            .map_err(|error| Failure::writing(self.path, error))
    }
}

impl Target {
    fn finish(self) -> io::Result<()> {
        match self {
            Self::Files => Ok(()),
            Self::Gif(encoder) => encoder
                .into_inner()
                .map_err(io::Error::other)?
                .into_inner()?
                .publish_or_keep(),
            Self::Video(mut ffmpeg, draft) => {
                ffmpeg.finish()?;
                draft.publish_or_keep()
            }
        }
    }
}
