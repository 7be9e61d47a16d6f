//! Where frames go: into files of their own, into one GIF, or to ffmpeg.

use std::io::{self, BufWriter};
use std::path::Path;

use image::ImageResult;

use super::failure::Failure;
use super::job::{Job, Kind};
use super::palette::gif_frame;
use super::pending::PendingFile;
use super::pixels::Encoding;
use super::video::Ffmpeg;
use crate::render::Image;

/// A frame that is ready for the [`Sink`].
pub enum Encoded {
    /// The frame is in its own file already.
    Written,
    Gif(Box<gif::Frame<'static>>),
    /// Pixels for ffmpeg.
    Rgba(Vec<u8>),
}

/// Does the part of the work that any thread can do for any frame, in any order.
pub fn encode(job: &Job, index: u64, image: Image, encoding: Encoding) -> Result<Encoded, Failure> {
    match job.kind {
        Kind::Png | Kind::Exr => {
            let path = job.path_of(index);
            let bytes = encode_still(job.kind, image, encoding)
                .map_err(|error| Failure::writing(&path, error))?;
            PendingFile::with_bytes(&path, &bytes)
                .and_then(PendingFile::publish_or_keep)
                .map_err(|error| Failure::writing(&path, error))?;
            Ok(Encoded::Written)
        }
        Kind::Gif => {
            let mut frame = gif_frame(&encoding.rgba(image), job.size);
            frame.delay = gif_delay(index, job.fps);
            frame.dispose = gif::DisposalMethod::Background;
            frame.make_lzw_pre_encoded();
            Ok(Encoded::Gif(Box::new(frame)))
        }
        Kind::Mp4 | Kind::Webm => Ok(Encoded::Rgba(encoding.rgba(image))),
    }
}

/// The bytes of a PNG or an EXR file.
pub fn encode_still(kind: Kind, image: Image, encoding: Encoding) -> ImageResult<Vec<u8>> {
    if kind == Kind::Exr {
        encoding.exr(&image)
    } else {
        encoding.png(image)
    }
}

/// How long a GIF shows a frame. The format has only whole hundredths of a second, so the
/// delays vary to keep their sum right.
fn gif_delay(index: u64, fps: f64) -> u16 {
    let start_of = |index: u64| (index as f64 * 100.0 / fps).round();
    (start_of(index + 1) - start_of(index)) as u16
}

/// Takes the encoded frames of a job, in their order.
pub struct Sink<'a> {
    path: &'a Path,
    output: Output,
}

type GifEncoder = gif::Encoder<BufWriter<PendingFile>>;

enum Output {
    /// [`encode`] writes each file, so nothing is left to do.
    Files,
    Gif(GifEncoder),
    Video {
        /// This comes first so that it is dropped first, and cannot make the file again.
        ffmpeg: Ffmpeg,
        file: PendingFile,
    },
}

impl<'a> Sink<'a> {
    pub fn open(job: &'a Job) -> Result<Self, Failure> {
        let path = &job.path;
        let failed = |error: io::Error| Failure::writing(path, error);
        let output = match job.kind {
            Kind::Png | Kind::Exr => Output::Files,
            Kind::Gif => Output::Gif(start_gif(job).map_err(failed)?),
            Kind::Mp4 | Kind::Webm => {
                let file = PendingFile::new(path).map_err(failed)?;
                let ffmpeg = Ffmpeg::start(job, file.hidden_path())?;
                Output::Video { ffmpeg, file }
            }
        };
        Ok(Self { path, output })
    }

    pub fn write(&mut self, frame: Encoded) -> Result<(), Failure> {
        self.output
            .write(frame)
            .map_err(|error| Failure::writing(self.path, error))
    }

    /// Ends the file and publishes it.
    pub fn finish(self) -> Result<(), Failure> {
        self.output
            .finish()
            .map_err(|error| Failure::writing(self.path, error))
    }
}

fn start_gif(job: &Job) -> io::Result<GifEncoder> {
    let file = BufWriter::new(PendingFile::new(&job.path)?);
    let [width, height] = job.size.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
    encoder
        .set_repeat(gif::Repeat::Infinite)
        .map_err(io::Error::other)?;
    Ok(encoder)
}

impl Output {
    fn write(&mut self, frame: Encoded) -> io::Result<()> {
        match (self, frame) {
            (Self::Files, Encoded::Written) => Ok(()),
            (Self::Gif(encoder), Encoded::Gif(frame)) => encoder
                .write_lzw_pre_encoded_frame(&frame)
                .map_err(io::Error::other),
            (Self::Video { ffmpeg, .. }, Encoded::Rgba(pixels)) => ffmpeg.write(&pixels),
            _ => unreachable!("the job's kind chooses both the output and the encoding"),
        }
    }

    fn finish(self) -> io::Result<()> {
        match self {
            Self::Files => Ok(()),
            Self::Gif(encoder) => {
                let buffered = encoder.into_inner().map_err(io::Error::other)?;
                buffered.into_inner()?.publish_or_keep()
            }
            Self::Video { mut ffmpeg, file } => {
                ffmpeg.finish()?;
                file.publish_or_keep()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gif_delays_vary_so_that_their_sum_is_right() {
        let delays = [0, 1, 2].map(|index| gif_delay(index, 30.0));
        assert_eq!(delays, [3, 4, 3]);
    }
}
