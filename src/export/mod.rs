//! Pictures and videos from a scene. Drawing, reading back and encoding overlap, a few frames deep.

mod file;
mod pixels;
mod sink;

use std::collections::VecDeque;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;

pub use file::{write_new, write_whole};
pub use pixels::Encoding;
pub use sink::Kind;

use crate::diagnostic::Diagnostic;
use crate::gpu::{Downloader, Gpu, Image, Renderer, Scene};
use crate::plan::Frame;
use sink::Sink;

/// Frames on their way from the GPU at once.
const IN_FLIGHT: usize = 3;

#[derive(Clone, Debug)]
pub struct Job {
    pub path: PathBuf,
    pub kind: Kind,
    pub size: [u32; 2],
    pub start_seconds: f64,
    pub frames: Range<u64>,
    pub fps: f64,
    pub transparent: bool,
}

#[derive(Debug)]
pub enum Failure {
    /// Something is wrong in the user's files.
    Scene(Diagnostic),
    /// Something is wrong around them: the disk, ffmpeg, or an interrupt.
    Output(String),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Scene(error)
    }
}

impl Failure {
    fn writing(path: &Path, error: impl std::fmt::Display) -> Self {
        Self::Output(format!("cannot write `{}`: {error}", crate::source::shown(path)))
    }
}

impl Job {
    pub fn frame(&self, index: u64, scene: &Scene) -> Frame {
        Frame::at(index, self.start_seconds, self.fps, self.size, scene.plan.camera)
    }

    /// Writes one picture that is drawn already.
    pub fn write_one(&self, image: Image, scene: &Scene) -> Result<(), Failure> {
        let mut sink = Sink::open(self)?;
        let encoded = sink::encode(self, self.frames.start, image, Encoding::of(&scene.plan, self.transparent))?;
        sink.write(encoded)?;
        sink.finish()
    }

    /// `progress` is called for each frame that is drawn. Setting `stop` ends the job, and leaves earlier files whole.
    pub fn run(&self, gpu: &Gpu, scene: &Scene, stop: &AtomicBool, progress: impl Fn()) -> Result<(), Failure> {
        let (mut sink, encoding) = (Sink::open(self)?, Encoding::of(&scene.plan, self.transparent));
        let count = usize::try_from(self.frames.end - self.frames.start).unwrap_or(usize::MAX);
        let lanes = std::thread::available_parallelism().map_or(1, usize::from).min(count).clamp(1, 12);
        std::thread::scope(|scope| {
            // Each encoder gets every nth frame, and the writer takes from them in turn, so the order holds.
            let lane = |_| {
                let ((to_encoder, images), (to_writer, encoded)) =
                    (mpsc::sync_channel::<(u64, Image)>(1), mpsc::sync_channel(1));
                scope.spawn(move || {
                    images
                        .into_iter()
                        .try_for_each(|(index, image)| to_writer.send(sink::encode(self, index, image, encoding)).ok())
                });
                (to_encoder, encoded)
            };
            let (encoders, outputs): (Vec<_>, Vec<_>) = (0..lanes).map(lane).unzip();
            let sink = &mut sink;
            let writer = scope.spawn(move || {
                outputs.iter().cycle().map_while(|lane| lane.recv().ok()).try_for_each(|encoded| sink.write(encoded?))
            });
            let mut turns = encoders.iter().cycle();
            let drawn = self.draw_all(gpu, scene, stop, progress, |frame| {
                turns.next().is_some_and(|lane| lane.send(frame).is_ok())
            });
            drop(encoders);
            let written = writer.join().expect("the writer does not panic");
            drawn.and(written)
        })?;
        sink.finish()
    }

    /// `hand_over` says whether anything still takes frames.
    fn draw_all(
        &self,
        gpu: &Gpu,
        scene: &Scene,
        stop: &AtomicBool,
        progress: impl Fn(),
        mut hand_over: impl FnMut((u64, Image)) -> bool,
    ) -> Result<(), Failure> {
        let (mut renderer, mut downloader, mut downloads) = (Renderer::new(gpu), Downloader::new(gpu), VecDeque::new());
        for index in self.first_frame(scene)..self.frames.end {
            if stop.load(Ordering::Relaxed) {
                return Err(Failure::Output("interrupted; no earlier file was harmed".into()));
            }
            renderer.draw(scene, &self.frame(index, scene), true)?;
            match renderer.target(scene.plan.screen).filter(|_| index >= self.frames.start) {
                Some(picture) => downloads.push_back((index, downloader.start(picture, [0, 0], self.size)?)),
                None if index % IN_FLIGHT as u64 == 0 => gpu.wait(),
                None => {}
            }
            let keep = if index + 1 == self.frames.end { 0 } else { IN_FLIGHT - 1 };
            for (index, download) in downloads.drain(..downloads.len().saturating_sub(keep)) {
                if !hand_over((index, downloader.finish(download)?)) {
                    return Ok(());
                }
            }
            progress();
        }
        Ok(())
    }

    /// With feedback, the frames before the range are drawn too, so that it is the same as in a full run.
    pub fn first_frame(&self, scene: &Scene) -> u64 {
        if scene.plan.has_state() { 0 } else { self.frames.start }
    }
}
