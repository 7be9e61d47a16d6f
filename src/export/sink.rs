//! Where frames go: files of their own, one GIF, or ffmpeg.

use std::io::{BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use tempfile::NamedTempFile;

use super::file::draft_for;
use super::{Encoding, Failure, Job, write_whole};
use crate::gpu::Image;
use crate::source::{extension, printable};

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
        let kinds =
            [("png", Self::Png), ("exr", Self::Exr), ("gif", Self::Gif), ("mp4", Self::Mp4), ("webm", Self::Webm)];
        kinds.into_iter().find(|(name, _)| *name == extension(path)).map(|(_, kind)| kind)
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
    let file = match job.kind {
        Kind::Png => encoding.png(image),
        Kind::Exr => encoding.exr(&image),
        Kind::Mp4 | Kind::Webm => return Ok(Encoded::Raw(encoding.rgba(image))),
        Kind::Gif => {
            let mut rgba = encoding.rgba(image);
            // A pixel of a GIF is there or it is not.
            rgba.chunks_mut(4).filter(|pixel| pixel[3] < 128).for_each(|pixel| pixel.fill(0));
            let mut frame = gif::Frame::from_rgba_speed(job.size[0] as u16, job.size[1] as u16, &mut rgba, 20);
            // Delays are whole hundredths of a second, so they vary to keep the sum right.
            let hundredths = |index: u64| (index as f64 * 100.0 / job.fps).round();
            (frame.delay, frame.dispose) =
                ((hundredths(index + 1) - hundredths(index)) as u16, gif::DisposalMethod::Background);
            frame.make_lzw_pre_encoded();
            return Ok(Encoded::Gif(Box::new(frame)));
        }
    };
    let path = numbered(job, index);
    let bytes = file.map_err(|error| Failure::writing(&path, error))?;
    write_whole(&path, &bytes, || true).map(|_| Encoded::Written).map_err(|error| Failure::writing(&path, error))
}

/// `####` or `%04d` in the name is the frame's number. Without either, several frames get `_0000` before the dot.
fn numbered(job: &Job, index: u64) -> PathBuf {
    let name = job.path.file_name().unwrap_or_default().to_string_lossy();
    let hashes = name
        .find('#')
        .map(|start| (start, name[start..].chars().take_while(|c| *c == '#').count()))
        .map(|(start, digits)| (start..start + digits, digits));
    let percent = name.find('%').and_then(|start| {
        let (digits, _) = name[start + 1..].split_once('d')?;
        Some((start..start + digits.len() + 2, if digits.is_empty() { 1 } else { digits.parse::<u8>().ok()?.into() }))
    });
    let mut name = name.into_owned();
    match hashes.or(percent) {
        Some((range, digits)) => name.replace_range(range, &format!("{index:0digits$}")),
        None if job.frames.end - job.frames.start > 1 => {
            name.insert_str(name.rfind('.').unwrap_or(0), &format!("_{index:04}"))
        }
        None => return job.path.clone(),
    }
    job.path.with_file_name(name)
}

pub struct Sink<'a> {
    path: &'a Path,
    target: Target,
}

enum Target {
    Files,
    Gif(gif::Encoder<BufWriter<NamedTempFile>>),
    Video(Ffmpeg, NamedTempFile),
}

struct Ffmpeg {
    process: Child,
    /// A file, because a pipe that nothing reads would fill up and stop it.
    complaints: std::fs::File,
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Ffmpeg {
    fn start(job: &Job, draft: &Path) -> std::io::Result<Self> {
        let format: &[&str] = match (job.kind, job.transparent) {
            (Kind::Webm, true) => &["-f", "webm", "-crf", "24", "-b:v", "0", "-pix_fmt", "yuva420p"],
            (Kind::Webm, false) => &["-f", "webm", "-crf", "24", "-b:v", "0", "-pix_fmt", "yuv420p"],
            _ => &["-f", "mp4", "-crf", "18", "-movflags", "+faststart", "-pix_fmt", "yuv420p"],
        };
        // With the protocol in front, no name can be taken for an option or an address.
        let mut output = std::ffi::OsString::from("file:");
        output.push(draft);
        let complaints = tempfile::tempfile()?;
        let process = Command::new("ffmpeg")
            .args(["-loglevel", "error", "-y", "-f", "rawvideo", "-pix_fmt", "rgba"])
            .args(["-s", &format!("{}x{}", job.size[0], job.size[1]), "-r", &job.fps.to_string(), "-i", "pipe:0"])
            .args([
                "-vf",
                "scale=out_color_matrix=bt709",
                "-colorspace",
                "bt709",
                "-color_primaries",
                "bt709",
                "-color_trc",
                "iec61966-2-1",
            ])
            .args(format)
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone()?)
            .spawn()?;
        Ok(Self { process, complaints })
    }

    fn finish(&mut self) -> Result<(), Failure> {
        drop(self.process.stdin.take());
        if self.process.wait().is_ok_and(|status| status.success()) {
            return Ok(());
        }
        let mut said = vec![];
        let _ = self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut said));
        Err(Failure::Output(format!("ffmpeg failed: {}", printable(String::from_utf8_lossy(&said).trim()))))
    }
}

impl<'a> Sink<'a> {
    pub fn open(job: &'a Job) -> Result<Self, Failure> {
        let failed = |error: &dyn std::fmt::Display| Failure::writing(&job.path, error);
        std::fs::create_dir_all(crate::source::folder_of(&job.path)).map_err(|error| failed(&error))?;
        let draft = || draft_for(&job.path).map_err(|error| failed(&error));
        let target = match job.kind {
            Kind::Png | Kind::Exr => Target::Files,
            Kind::Gif => {
                let mut encoder =
                    gif::Encoder::new(BufWriter::new(draft()?), job.size[0] as u16, job.size[1] as u16, &[])
                        .map_err(|error| failed(&error))?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(|error| failed(&error))?;
                Target::Gif(encoder)
            }
            Kind::Mp4 | Kind::Webm => {
                let draft = draft()?;
                let missing = |error| {
                    Failure::Output(format!(
                        "MP4 and WebM need `ffmpeg` on the PATH: {error}\n  help: install ffmpeg, or write a .gif or numbered .png files"
                    ))
                };
                Target::Video(Ffmpeg::start(job, draft.path()).map_err(missing)?, draft)
            }
        };
        Ok(Self { path: &job.path, target })
    }

    pub fn write(&mut self, encoded: Encoded) -> Result<(), Failure> {
        match (&mut self.target, encoded) {
            (Target::Gif(encoder), Encoded::Gif(frame)) => {
                encoder.write_lzw_pre_encoded_frame(&frame).map_err(|error| Failure::writing(self.path, error))
            }
            (Target::Video(ffmpeg, _), Encoded::Raw(bytes)) => {
                match ffmpeg.process.stdin.as_mut().map(|pipe| pipe.write_all(&bytes)) {
                    Some(Err(error)) => ffmpeg.finish().and(Err(Failure::writing(self.path, error))),
                    _ => Ok(()),
                }
            }
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<(), Failure> {
        let failed = |error: &dyn std::fmt::Display| Failure::writing(self.path, error);
        let draft = match self.target {
            Target::Files => return Ok(()),
            Target::Gif(encoder) => {
                encoder.into_inner().map_err(|error| failed(&error))?.into_inner().map_err(|error| failed(&error))?
            }
            Target::Video(mut ffmpeg, draft) => ffmpeg.finish().map(|()| draft)?,
        };
        draft.persist(self.path).map(drop).map_err(|error| failed(&error))
    }
}
