//! What lasts from frame to frame, and how it is kept safe from previews.
//!
//! A preview may round differently from the exact shader, or give a NaN where that gives
//! none, and feedback would keep such a fault for ever. So a preview that would leave
//! traces draws on a copy. Meanwhile the *real* state goes on under the last exact scene,
//! just as if there were no previews. It is shown again when the new exact scene is
//! compiled.

mod stores;
mod stretch;

use std::sync::Arc;

use super::{Gpu, Scene};
use crate::diagnostic::Result;
use crate::scene::plan::{Frame, Plan};

pub use stores::{Carried, Stores};

/// What a frame does to feedback and storage.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// They move on by one frame.
    Next,
    /// They stay as they are, and the last frame is drawn again.
    Repeat,
}

/// What one frame leaves for the next.
#[derive(Default)]
pub struct State {
    pub stores: Stores,
    /// The plan of the last frame that was drawn on these stores.
    pub plan: Option<Arc<Plan>>,
}

impl State {
    /// A copy that frames can be drawn on without changing this state.
    pub fn copied(&self, gpu: &Gpu) -> Self {
        Self {
            stores: self.stores.copied(gpu),
            plan: self.plan.clone(),
        }
    }
}

/// The state that is shown, and the real state while a preview keeps the two apart.
#[derive(Default)]
pub struct States {
    /// The state whose picture is on the screen.
    pub shown: State,
    /// The real state, while `shown` is a preview's copy of it.
    real: Option<State>,
    /// A frame that the preview has drawn and the real state has not. It waits until the
    /// next frame, so as not to delay the preview.
    owed_frame: Option<Frame>,
    /// The scene under which the real state goes on.
    last_exact: Option<Scene>,
}

impl States {
    pub fn starting_from(shown: State) -> Self {
        Self {
            shown,
            ..Self::default()
        }
    }

    /// The state that no preview has written.
    pub fn real(&self) -> &State {
        self.real.as_ref().unwrap_or(&self.shown)
    }

    /// Forgets feedback and storage.
    pub fn reset(&mut self) {
        *self = Self {
            last_exact: self.last_exact.take(),
            ..Self::default()
        };
    }

    /// Has `draw` bring the real state up to the last frame, if it is behind. After a
    /// failure, the real state stands still until the next exact scene.
    pub fn catch_up(&mut self, draw: impl FnOnce(&mut State, &Scene, &Frame) -> Result<()>) {
        if let Some(frame) = self.owed_frame.take()
            && let Some(real) = &mut self.real
            && let Some(scene) = &self.last_exact
            && draw(real, scene, &frame).is_err()
        {
            self.last_exact = None;
        }
    }

    /// Makes `shown` the state that `scene` may draw on.
    pub fn prepare_for(&mut self, scene: &Scene, gpu: &Gpu) {
        if scene.has_preview_that_leaves_traces() {
            if self.real.is_none() {
                let copy = self.shown.copied(gpu);
                self.real = Some(std::mem::replace(&mut self.shown, copy));
            }
        } else if let Some(real) = self.real.take() {
            self.shown = real;
        }
    }

    /// Notes that `scene` has drawn a frame on `shown` without fault.
    pub fn note_drawn(&mut self, scene: &Scene, frame: &Frame, step: Step) {
        if self.real.is_some() {
            self.owed_frame = match step {
                Step::Next => Some(frame.clone()),
                Step::Repeat => None,
            };
            return;
        }
        let has_same_plan = |known: &Scene| Arc::ptr_eq(&known.plan, &scene.plan);
        if !self.last_exact.as_ref().is_some_and(has_same_plan) {
            self.last_exact = Some(scene.clone());
        }
    }
}
