//! MP4 and WebM, through the `ffmpeg` program.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{ChildStderr, ChildStdin, Command, ExitStatus, Stdio};
use std::thread::JoinHandle;
use std::time::Duration;

use super::failure::Failure;
use super::job::{Job, Kind};
use super::unfinished::{ChildId, unfinished};

/// The encoders that need no particular hardware, with the best first. An LGPL build of
/// ffmpeg has no libx264.
const H264_ENCODERS: &[&str] = &["libx264", "libopenh264", "h264_videotoolbox", "h264_mf"];
const VP9_ENCODERS: &[&str] = &["libvpx-vp9"];

/// These are for encoders that aim at a bit rate and not at a quality.
const BITS_PER_PIXEL: f64 = 0.4;
const LEAST_BITS_PER_SECOND: f64 = 2e6;
const MOST_BITS_PER_SECOND: f64 = 2e8;

/// Newer versions of ffmpeg take the colour tags from the frames, which the filters mark.
/// Older versions take them from the options.
const COLOR_OPTIONS: &str = "-vf scale=out_color_matrix=bt709:out_range=tv,\
    setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
    -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv";

/// How often ffmpeg is asked whether it has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// A running ffmpeg that encodes the frames which are written to it. It is killed if it
/// is dropped.
pub struct Ffmpeg {
    process: ChildId,
    /// None once the last frame is written.
    input: Option<ChildStdin>,
    /// The thread that collects what ffmpeg prints. A log file would lose that on a full
    /// disk, which is when it matters.
    log: Option<JoinHandle<String>>,
}

impl Ffmpeg {
    /// Starts an ffmpeg that writes the job's video to `path`.
    pub fn start(job: &Job, path: &Path) -> Result<Self, Failure> {
        let mut command = encoding_command(job, find_encoder(job.kind)?, path);
        // The lock is taken first, so that a signal finds every ffmpeg that has started.
        let mut unfinished = unfinished();
        let mut child = command.spawn().map_err(not_installed)?;
        let input = child.stdin.take();
        let log = child.stderr.take().map(collect_log);
        Ok(Self {
            process: unfinished.add_child(child),
            input,
            log,
        })
    }

    /// Writes one frame.
    pub fn write(&mut self, rgba: &[u8]) -> io::Result<()> {
        let Some(input) = &mut self.input else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let written = input.write_all(rgba);
        if written.is_err() {
            // ffmpeg's own words say more than "broken pipe".
            self.finish()?;
        }
        written
    }

    /// Closes ffmpeg's input, and waits until the video is written.
    pub fn finish(&mut self) -> io::Result<()> {
        self.input = None;
        let status = self.wait()?;
        let log = match self.log.take() {
            Some(thread) => thread.join().unwrap_or_default(),
            None => String::new(),
        };
        // ffmpeg 5 exits with 0 even if it could not write the end of the file.
        if status.success() && !reports_error(&log) {
            return Ok(());
        }
        let cause = match log.trim() {
            "" => status.to_string(),
            words => words.to_owned(),
        };
        Err(io::Error::other(format!("ffmpeg failed: {cause}")))
    }

    /// This polls, because a blocking wait would hold the lock that a signal needs in
    /// order to kill the process.
    fn wait(&self) -> io::Result<ExitStatus> {
        loop {
            let status = unfinished().try_wait(self.process)?;
            match status {
                Some(status) => return Ok(status),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        unfinished().kill(self.process);
    }
}

fn encoding_command(job: &Job, encoder: &str, path: &Path) -> Command {
    // With the protocol in front, no name can be taken for an option or an address.
    let mut output = OsString::from("file:");
    output.push(path);

    let mut command = Command::new("ffmpeg");
    command
        .args(["-loglevel", "level+error", "-y"])
        .args(input_options(job).split(' '))
        .args(COLOR_OPTIONS.split(' '))
        .args(output_options(job, encoder).split(' '))
        .arg(output)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped());
    command
}

fn input_options(job: &Job) -> String {
    let [width, height] = job.size;
    let fps = job.fps;
    format!("-f rawvideo -pix_fmt rgba -s {width}x{height} -r {fps} -i pipe:0")
}

fn output_options(job: &Job, encoder: &str) -> String {
    let container = if job.kind == Kind::Webm {
        "-f webm"
    } else {
        "-f mp4 -movflags +faststart+write_colr"
    };
    let quality = match encoder {
        "libx264" => "-crf 18".to_owned(),
        "libvpx-vp9" => "-crf 24 -b:v 0".to_owned(),
        _ => format!("-b:v {:.0}", bits_per_second(job)),
    };
    let pixel_format = if job.transparent {
        "yuva420p"
    } else {
        "yuv420p"
    };
    format!("{container} -c:v {encoder} {quality} -pix_fmt {pixel_format}")
}

fn bits_per_second(job: &Job) -> f64 {
    let [width, height] = job.size.map(f64::from);
    let pixels_per_second = width * height * job.fps;
    (pixels_per_second * BITS_PER_PIXEL).clamp(LEAST_BITS_PER_SECOND, MOST_BITS_PER_SECOND)
}

fn collect_log(mut pipe: ChildStderr) -> JoinHandle<String> {
    std::thread::spawn(move || {
        let mut log = vec![];
        // If reading fails, the words so far are still of use.
        let _ = pipe.read_to_end(&mut log);
        String::from_utf8_lossy(&log).into_owned()
    })
}

/// ffmpeg puts the level on each of its own lines. Its libraries may print harmless lines
/// that have no level.
fn reports_error(log: &str) -> bool {
    ["[error]", "[fatal]", "Error "]
        .iter()
        .any(|sign| log.contains(sign))
}

fn not_installed(error: io::Error) -> Failure {
    Failure::Output(format!(
        "MP4 and WebM need `ffmpeg` on the PATH: {error}\n  \
         help: install ffmpeg, or write a .gif or numbered .png files"
    ))
}

/// Picks an encoder that this ffmpeg has. Left to itself, ffmpeg would fall back to an
/// older codec in silence.
fn find_encoder(kind: Kind) -> Result<&'static str, Failure> {
    let (codec, wanted) = if kind == Kind::Webm {
        ("VP9", VP9_ENCODERS)
    } else {
        ("H.264", H264_ENCODERS)
    };
    first_listed(wanted, &list_encoders()?).ok_or_else(|| {
        Failure::Output(format!(
            "this ffmpeg has no {codec} encoder ({})\n  \
             help: install a build that has one, or write another format",
            wanted.join(", ")
        ))
    })
}

fn list_encoders() -> Result<String, Failure> {
    let output = Command::new("ffmpeg")
        .args(["-hide_banner", "-encoders"])
        .output()
        .map_err(not_installed)?;
    if !output.status.success() {
        return Err(Failure::Output(format!(
            "ffmpeg failed to list its encoders: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The first of `wanted` that is in the listing. Each line of the listing has flags, a
/// name and a description.
fn first_listed(wanted: &[&'static str], listing: &str) -> Option<&'static str> {
    let names: Vec<_> = listing
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1))
        .collect();
    wanted.iter().copied().find(|name| names.contains(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_encoder_is_found_by_its_whole_name() {
        let listing = " V....D libx264rgb  libx264 RGB\n V....D libopenh264  OpenH264\n";
        assert_eq!(first_listed(H264_ENCODERS, listing), Some("libopenh264"));
        assert_eq!(first_listed(VP9_ENCODERS, listing), None);
    }

    #[test]
    fn a_librarys_chatter_is_no_error() {
        assert!(!reports_error("libva info: VA-API version 1.17.0\n"));
    }

    #[test]
    fn a_line_at_the_error_level_is_an_error() {
        let log = "[error] av_interleaved_write_frame(): No space left on device\n";
        assert!(reports_error(log));
    }
}
