//! Draws frames of a scene. The window, `render` and the tests all draw through this.

use std::time::Duration;

use super::frame::Painter;
use super::state::{States, Step};
use super::{Gpu, Scene};
use crate::diagnostic::Result;
use crate::scene::plan::Frame;

/// Draws one frame after another, and keeps their feedback and storage from scene to
/// scene.
pub struct Renderer {
    gpu: Gpu,
    painter: Painter,
    states: States,
}

impl Renderer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            painter: Painter::new(gpu),
            states: States::default(),
        }
    }

    /// Another renderer, which goes on from a copy of this one's feedback and storage.
    pub fn fork(&self) -> Self {
        Self {
            states: States::starting_from(self.states.real().copied(&self.gpu)),
            ..Self::new(&self.gpu)
        }
    }

    /// Forgets feedback and storage.
    pub fn reset(&mut self) {
        self.states.reset();
    }

    /// Turns the timing of passes on or off. Timing makes each frame wait for the GPU,
    /// and stays off on an adapter with no timestamps.
    pub fn set_timed(&mut self, is_timed: bool) {
        if is_timed {
            self.painter.readback.start_timing(&self.gpu);
        } else {
            self.painter.readback.stop_timing();
        }
    }

    /// How long each pass of the last timed frame took. A pass that did not run has no
    /// time. Nor has a probe, which is no part of the user's frame.
    pub fn times(&self) -> &[Option<Duration>] {
        self.painter.readback.times()
    }

    /// A target of the last frame, by its index in that frame's plan.
    pub fn target(&self, index: usize) -> Option<&wgpu::Texture> {
        let store = self.states.shown.stores.targets.get(index)?;
        Some(&store.texture)
    }

    /// A storage buffer of the last frame.
    #[cfg(feature = "internals")]
    pub fn buffer(&self, name: &str) -> Option<&wgpu::Buffer> {
        let buffers = &self.states.shown.stores.buffers;
        let store = buffers.iter().find(|store| store.buffer.name == name)?;
        Some(&store.handle)
    }

    /// Draws a frame into the targets of its plan.
    pub fn draw(&mut self, scene: &Scene, frame: &Frame, step: Step) -> Result<()> {
        let Self {
            gpu,
            painter,
            states,
        } = self;
        states.catch_up(|real, exact_scene, owed_frame| {
            painter.draw(gpu, real, exact_scene, owed_frame, Step::Next)
        });
        states.prepare_for(scene, gpu);
        painter.draw(gpu, &mut states.shown, scene, frame, step)?;
        states.note_drawn(scene, frame, step);
        Ok(())
    }
}
