//! Pictures and videos from a scene. Drawing, reading back and encoding overlap, a few frames deep.

mod file;
mod links;
mod live;
mod names;
mod palette;
mod pixels;
mod sink;
mod video;

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

pub use file::{Draft, write_new};
pub use live::LivePicture;
pub use pixels::Encoding;
pub use sink::Kind;

use crate::diagnostic::Diagnostic;
use crate::render::{Downloader, Gpu, Image, Renderer, Scene};
use crate::scene::plan::Frame;
use crate::source::{InUse, folder_of, shown};
use links::Inputs;
use names::Numbering;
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
    /// Something is wrong around them: the output's name, the disk or ffmpeg.
    Output(String),
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Scene(error)
    }
}

impl Failure {
    fn writing(path: &Path, error: impl std::fmt::Display) -> Self {
        Self::Output(format!("cannot write `{}`: {error}", shown(path)))
    }
}

/// Clears away all unfinished output. The process must end after it.
pub fn abandon() {
    video::kill_for_good();
    file::remove_drafts_for_good();
}

impl Job {
    pub fn frame(&self, index: u64, scene: &Scene) -> Frame {
        Frame::at(
            index,
            self.start_seconds,
            self.fps,
            self.size,
            scene.plan.camera,
        )
    }

    fn numbering(&self) -> Option<Numbering> {
        if !self.kind.is_still() {
            return None;
        }
        Numbering::of(&self.path, self.frames.end - self.frames.start > 1)
    }

    /// The file that a frame goes into.
    fn path_of(&self, index: u64) -> PathBuf {
        match self.numbering() {
            Some(numbering) => numbering.path(&self.path, index),
            None => self.path.clone(),
        }
    }

    /// The real name of the file, or those of the first and the last one.
    pub fn shown_names(&self) -> String {
        let first = shown(&self.path_of(self.frames.start));
        let last = shown(&self.path_of(self.frames.end - 1));
        if first == last {
            first
        } else {
            format!("{first} to {last}")
        }
    }

    /// Makes the output's folder. Fails before any work is done if one of the job's files may not be written.
    pub fn prepare(&self, in_use: &InUse) -> Result<(), Failure> {
        std::fs::create_dir_all(folder_of(&self.path))
            .map_err(|error| Failure::writing(&self.path, error))?;
        let inputs = Inputs::new(in_use.paths());
        for index in self.frames_in_the_way(&inputs) {
            let path = self.path_of(index);
            let allowed = inputs.protect_from(&path).and_then(|()| Draft::new(&path));
            allowed.map_err(|error| Failure::writing(&path, error))?;
        }
        Ok(())
    }

    /// The first frame, and those whose names may be taken. A job can have too many frames to try each name.
    fn frames_in_the_way(&self, inputs: &Inputs) -> BTreeSet<u64> {
        let mut frames = BTreeSet::from([self.frames.start]);
        let Some(numbering) = self.numbering() else {
            return frames;
        };
        let listing = std::fs::read_dir(folder_of(&self.path))
            .into_iter()
            .flatten()
            .flatten();
        let mut names: Vec<_> = listing.map(|entry| entry.file_name()).collect();
        names.extend(
            inputs
                .missing()
                .filter_map(Path::file_name)
                .map(ToOwned::to_owned),
        );
        let indices = names
            .iter()
            .filter_map(|name| numbering.index_in(&name.to_string_lossy()));
        frames.extend(indices.filter(|index| self.frames.contains(index)));
        frames
    }

    /// Writes one picture that is drawn already.
    pub fn write_one(&self, image: Image, scene: &Scene) -> Result<(), Failure> {
        let mut sink = Sink::open(self)?;
        let encoded = sink::encode(
            self,
            self.frames.start,
            image,
            Encoding::of(&scene.plan, self.transparent),
        )?;
        sink.write(encoded)?;
        sink.finish()
    }

    /// `progress` is called for each frame that is drawn. Call [`Self::prepare`] first.
    pub fn run(&self, gpu: &Gpu, scene: &Scene, progress: impl Fn()) -> Result<(), Failure> {
        let (mut sink, encoding) = (
            Sink::open(self)?,
            Encoding::of(&scene.plan, self.transparent),
        );
        let count = usize::try_from(self.frames.end - self.frames.start).unwrap_or(usize::MAX);
        let lanes = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(count)
            .clamp(1, 12);
        std::thread::scope(|scope| {
            // Each encoder gets every nth frame, and the writer takes from them in turn, so the order holds.
            let lane = |_| {
                let ((to_encoder, images), (to_writer, encoded)) =
                    (mpsc::sync_channel::<(u64, Image)>(1), mpsc::sync_channel(1));
                scope.spawn(move || {
                    images.into_iter().try_for_each(|(index, image)| {
                        to_writer
                            .send(sink::encode(self, index, image, encoding))
                            .ok()
                    })
                });
                (to_encoder, encoded)
            };
            let (encoders, outputs): (Vec<_>, Vec<_>) = (0..lanes).map(lane).unzip();
            let sink = &mut sink;
            let writer = scope.spawn(move || {
                outputs
                    .iter()
                    .cycle()
                    .map_while(|lane| lane.recv().ok())
                    .try_for_each(|encoded| sink.write(encoded?))
            });
            let mut turns = encoders.iter().cycle();
            let drawn = self.draw_all(gpu, scene, progress, |frame| {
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
        progress: impl Fn(),
        mut hand_over: impl FnMut((u64, Image)) -> bool,
    ) -> Result<(), Failure> {
        let (mut renderer, mut downloader, mut downloads) =
            (Renderer::new(gpu), Downloader::new(gpu), VecDeque::new());
        for index in self.first_frame(scene)..self.frames.end {
            renderer.draw(scene, &self.frame(index, scene), true)?;
            match renderer
                .target(scene.plan.screen)
                .filter(|_| index >= self.frames.start)
            {
                Some(picture) => {
                    downloads.push_back((index, downloader.start(picture, [0, 0], self.size)?))
                }
                None if index % IN_FLIGHT as u64 == 0 => gpu.wait(),
                None => {}
            }
            let keep = if index + 1 == self.frames.end {
                0
            } else {
                IN_FLIGHT - 1
            };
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
        if scene.plan.has_state() {
            0
        } else {
            self.frames.start
        }
    }
}
