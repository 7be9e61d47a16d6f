//! Carries out a [`Job`]. Drawing, reading back and encoding overlap, a few frames deep.
//!
//! The calling thread draws, and deals the frames out to the encoder threads in turn.
//! The writer thread collects from the encoders in the same turn, so the order holds.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::Scope;

use super::failure::Failure;
use super::job::Job;
use super::pixels::Encoding;
use super::sink::{Encoded, Sink, encode};
use crate::render::{Downloader, Gpu, Image, Renderer, Scene, Step};

/// How many frames are on their way from the GPU at once.
const FRAMES_IN_FLIGHT: usize = 3;
const MOST_ENCODERS: usize = 12;

/// A frame that has come back from the GPU.
struct DrawnFrame {
    index: u64,
    image: Image,
}

type EncoderInput = SyncSender<DrawnFrame>;
type EncoderOutput = Receiver<Result<Encoded, Failure>>;

impl Job {
    /// Draws and writes all frames, and calls `progress` for each frame that is drawn.
    /// Call [`Self::prepare`] first.
    pub fn run(&self, gpu: &Gpu, scene: &Scene, progress: impl Fn()) -> Result<(), Failure> {
        let mut sink = Sink::open(self)?;
        let encoding = self.encoding(scene);
        std::thread::scope(|scope| {
            let (inputs, outputs): (Vec<_>, Vec<_>) = (0..self.encoder_count())
                .map(|_| self.start_encoder(scope, encoding))
                .unzip();
            let writer = scope.spawn(|| write_in_turn(outputs, &mut sink));
            let drawn = self.draw_all(gpu, scene, inputs, progress);
            let written = writer.join().expect("the writer does not panic");
            drawn.and(written)
        })?;
        sink.finish()
    }

    /// Writes a picture that is drawn already, as the job's first frame.
    #[cfg(feature = "internals")]
    pub fn write_one(&self, image: Image, scene: &Scene) -> Result<(), Failure> {
        let mut sink = Sink::open(self)?;
        let encoded = encode(self, self.frames.start, image, self.encoding(scene))?;
        sink.write(encoded)?;
        sink.finish()
    }

    fn encoder_count(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let frames = usize::try_from(self.frame_count()).unwrap_or(usize::MAX);
        cores.min(frames).clamp(1, MOST_ENCODERS)
    }

    /// Starts a thread that encodes frames until its input or its output is dropped.
    fn start_encoder<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        encoding: Encoding,
    ) -> (EncoderInput, EncoderOutput) {
        let (input, frames) = sync_channel(1);
        let (results, output) = sync_channel(1);
        scope.spawn(move || {
            for DrawnFrame { index, image } in frames {
                if results.send(encode(self, index, image, encoding)).is_err() {
                    break;
                }
            }
        });
        (input, output)
    }

    /// Draws every frame, and deals those in the job's range out to the encoders. The
    /// encoders end once this returns, because their inputs are dropped.
    fn draw_all(
        &self,
        gpu: &Gpu,
        scene: &Scene,
        encoders: Vec<EncoderInput>,
        progress: impl Fn(),
    ) -> Result<(), Failure> {
        let mut renderer = Renderer::new(gpu);
        let mut downloader = Downloader::new(gpu);
        let mut downloads = VecDeque::new();
        let mut turn = 0;
        for index in self.first_frame(scene)..self.frames.end {
            renderer.draw(scene, &self.frame(index, scene), Step::Next)?;
            if self.frames.contains(&index)
                && let Some(picture) = renderer.target(scene.plan.screen)
            {
                let download = downloader.start(picture, [0, 0], self.size)?;
                downloads.push_back((index, download));
            } else if index.is_multiple_of(FRAMES_IN_FLIGHT as u64) {
                // No download waits for this frame, so work would pile up on the GPU.
                gpu.wait();
            }

            let is_last = index + 1 == self.frames.end;
            while (is_last || downloads.len() >= FRAMES_IN_FLIGHT)
                && let Some((index, download)) = downloads.pop_front()
            {
                let image = downloader.finish(download)?;
                if encoders[turn].send(DrawnFrame { index, image }).is_err() {
                    // The writer has failed, and will say why.
                    return Ok(());
                }
                turn = (turn + 1) % encoders.len();
            }
            progress();
        }
        Ok(())
    }
}

/// Writes the encoders' frames in order, until one encoder has no more.
fn write_in_turn(encoders: Vec<EncoderOutput>, sink: &mut Sink) -> Result<(), Failure> {
    for encoder in encoders.iter().cycle() {
        let Ok(encoded) = encoder.recv() else {
            break;
        };
        sink.write(encoded?)?;
    }
    Ok(())
}
