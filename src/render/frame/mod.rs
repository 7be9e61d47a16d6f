//! Draws one frame: chooses the passes that run, records and submits them, and reads back
//! what the GPU has to tell about them.

mod bindings;
mod completion;
mod context;
mod encode;
mod mipmaps;
mod readback;
mod recent;
mod schedule;

use super::state::{State, Step};
use super::{Gpu, Scene};
use crate::diagnostic::Result;
use crate::scene::plan::Frame;
use context::PassContext;
use encode::Recorder;
use readback::Readback;

/// Draws a frame on whichever [`State`] it is given.
pub struct Painter {
    recorder: Recorder,
    pub readback: Readback,
}

impl Painter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            recorder: Recorder::new(gpu),
            readback: Readback::new(gpu),
        }
    }

    /// `state` takes the frame's stores only if the frame has no fault.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        state: &mut State,
        scene: &Scene,
        frame: &Frame,
        step: Step,
    ) -> Result<()> {
        let plan = &scene.plan;
        let (stores, runs) = gpu.guarded(|| {
            let mut encoder = gpu.new_encoder();
            let stores = state.stores.carried_over(gpu, plan, frame, &mut encoder)?;
            let runs = schedule::passes_to_run(plan, state.plan.as_deref(), &stores, step);
            self.readback.clear_reports(plan, &mut encoder);
            self.recorder.begin_frame(gpu, &stores, &mut encoder);

            // The first frame on a state has none before it to repeat.
            let step = if state.plan.is_some() {
                step
            } else {
                Step::Next
            };
            for index in (0..plan.passes.len()).filter(|index| runs[*index]) {
                let context = PassContext {
                    gpu,
                    scene,
                    stores: &stores,
                    frame,
                    readback: &self.readback,
                    index,
                };
                self.recorder.record(&context, step, &mut encoder);
            }
            gpu.queue.submit([encoder.finish()]);
            Ok((stores, runs))
        })?;
        self.recorder.end_frame()?;
        self.readback.collect(gpu, plan, &runs)?;
        *state = State {
            stores,
            plan: Some(plan.clone()),
        };
        Ok(())
    }
}
