//! MP4 and WebM, through the `ffmpeg` program.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use super::{Failure, Job, Kind};
use crate::threads::lock;

/// The encoders that need no particular hardware, the best first. An LGPL build of ffmpeg has no libx264.
const H264_ENCODERS: [&str; 4] = ["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"];
const VP9_ENCODERS: [&str; 1] = ["libvpx-vp9"];

/// For encoders that aim at a bit rate and not at a quality.
const BITS_PER_PIXEL: f64 = 0.4;
const LEAST_BITS_PER_SECOND: f64 = 2e6;
const MOST_BITS_PER_SECOND: f64 = 2e8;

/// Newer versions of ffmpeg take the tags from the frames, and older ones from the options.
const COLOR_FILTERS: &str = "scale=out_color_matrix=bt709:out_range=tv,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv";
const COLOR_TAGS: [&str; 8] = [
    "-colorspace",
    "bt709",
    "-color_primaries",
    "bt709",
    "-color_trc",
    "iec61966-2-1",
    "-color_range",
    "tv",
];

static RUNNING: Mutex<Vec<Weak<Mutex<Child>>>> = Mutex::new(vec![]);

/// For a process that is about to end. An ffmpeg that ran on would make its draft again.
///
/// The locks are kept, so no thread starts another ffmpeg, or reports that this one has died.
pub fn kill_for_good() {
    let running = lock(&RUNNING);
    for process in running.iter().filter_map(Weak::upgrade) {
        let mut process = lock(&process);
        kill(&mut process);
        std::mem::forget(process);
    }
    std::mem::forget(running);
}

fn kill(process: &mut Child) {
    let _ = process.kill();
    let _ = process.wait();
}

pub struct Ffmpeg {
    process: Arc<Mutex<Child>>,
    frames: Option<ChildStdin>,
    /// A thread collects them. A file would lose them on a full disk, which is when they matter.
    complaints: Option<JoinHandle<String>>,
}

impl Ffmpeg {
    pub fn start(job: &Job, draft: &Path) -> Result<Self, Failure> {
        // With the protocol in front, no name can be taken for an option or an address.
        let mut output = OsString::from("file:");
        output.push(draft);
        let mut command = Command::new("ffmpeg");
        command
            .args([
                "-loglevel",
                "level+error",
                "-y",
                "-f",
                "rawvideo",
                "-pix_fmt",
                "rgba",
            ])
            .args([
                "-s",
                &format!("{}x{}", job.size[0], job.size[1]),
                "-r",
                &job.fps.to_string(),
                "-i",
                "pipe:0",
            ])
            .args(["-vf", COLOR_FILTERS])
            .args(COLOR_TAGS)
            .args(format_options(job, find_encoder(job.kind)?).split(' '))
            .arg(output)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped());

        let mut running = lock(&RUNNING);
        let mut child = command.spawn().map_err(not_installed)?;
        let frames = child.stdin.take();
        let complaints = child.stderr.take().map(|mut pipe| {
            std::thread::spawn(move || {
                let mut said = vec![];
                let _ = pipe.read_to_end(&mut said);
                String::from_utf8_lossy(&said).into_owned()
            })
        });
        let process = Arc::new(Mutex::new(child));
        running.push(Arc::downgrade(&process));
        Ok(Self {
            process,
            frames,
            complaints,
        })
    }

    pub fn write(&mut self, rgba: &[u8]) -> io::Result<()> {
        let Some(pipe) = &mut self.frames else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let written = pipe.write_all(rgba);
        if written.is_err() {
            // Its own words say more than "broken pipe".
            self.finish()?;
        }
        written
    }

    pub fn finish(&mut self) -> io::Result<()> {
        drop(self.frames.take());
        let status = self.wait()?;
        let said = self
            .complaints
            .take()
            .and_then(|thread| thread.join().ok())
            .unwrap_or_default();
        // ffmpeg 5 exits with 0 even if it could not write the end of the file.
        if status.success() && !tells_of_error(&said) {
            return Ok(());
        }
        let cause = if said.trim().is_empty() {
            status.to_string()
        } else {
            said.trim().to_owned()
        };
        Err(io::Error::other(format!("ffmpeg failed: {cause}")))
    }

    /// In short naps, so that a signal can get at the process.
    fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = lock(&self.process).try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        kill(&mut lock(&self.process));
    }
}

/// ffmpeg puts the level on each of its lines. Its libraries may print harmless ones without.
fn tells_of_error(said: &str) -> bool {
    ["[error]", "[fatal]", "Error "]
        .iter()
        .any(|sign| said.contains(sign))
}

fn not_installed(error: io::Error) -> Failure {
    Failure::Output(format!(
        "MP4 and WebM need `ffmpeg` on the PATH: {error}\n  help: install ffmpeg, or write a .gif or numbered .png files"
    ))
}

/// Left to itself, ffmpeg would fall back to an older codec in silence.
fn find_encoder(kind: Kind) -> Result<&'static str, Failure> {
    let listing = Command::new("ffmpeg")
        .args(["-hide_banner", "-encoders"])
        .output()
        .map_err(not_installed)?;
    if !listing.status.success() {
        let said = String::from_utf8_lossy(&listing.stderr);
        return Err(Failure::Output(format!(
            "ffmpeg failed to list its encoders: {}",
            said.trim()
        )));
    }
    let (codec, wanted) = if kind == Kind::Webm {
        ("VP9", &VP9_ENCODERS[..])
    } else {
        ("H.264", &H264_ENCODERS[..])
    };
    first_listed(wanted, &String::from_utf8_lossy(&listing.stdout)).ok_or_else(|| {
        Failure::Output(format!(
            "this ffmpeg has no {codec} encoder ({})\n  help: install a build that has one, or write another format",
            wanted.join(", ")
        ))
    })
}

/// Each line of the listing has flags, a name and a description.
fn first_listed(wanted: &[&'static str], listing: &str) -> Option<&'static str> {
    let names: Vec<_> = listing
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1))
        .collect();
    wanted.iter().copied().find(|name| names.contains(name))
}

fn format_options(job: &Job, encoder: &str) -> String {
    let container = if job.kind == Kind::Webm {
        "-f webm"
    } else {
        "-f mp4 -movflags +faststart+write_colr"
    };
    let pixel_format = if job.transparent {
        "yuva420p"
    } else {
        "yuv420p"
    };
    let quality = match encoder {
        "libx264" => "-crf 18".to_owned(),
        "libvpx-vp9" => "-crf 24 -b:v 0".to_owned(),
        _ => {
            let pixels_per_second = f64::from(job.size[0]) * f64::from(job.size[1]) * job.fps;
            let bit_rate = (pixels_per_second * BITS_PER_PIXEL)
                .clamp(LEAST_BITS_PER_SECOND, MOST_BITS_PER_SECOND);
            format!("-b:v {bit_rate:.0}")
        }
    };
    format!("{container} -c:v {encoder} {quality} -pix_fmt {pixel_format}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_encoder_is_found_by_its_whole_name() {
        let listing = " V....D libx264rgb  libx264 RGB\n V....D libopenh264  OpenH264\n";
        assert_eq!(first_listed(&H264_ENCODERS, listing), Some("libopenh264"));
        assert_eq!(first_listed(&VP9_ENCODERS, listing), None);
    }

    #[test]
    fn a_librarys_chatter_is_no_error() {
        assert!(!tells_of_error("libva info: VA-API version 1.17.0\n"));
        assert!(tells_of_error(
            "[error] av_interleaved_write_frame(): No space left on device\n"
        ));
    }
}
