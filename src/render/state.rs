//! What lasts from frame to frame, and how it is kept safe from previews.
//!
//! A preview may round differently from the exact shader, or give a NaN where that gives none, and feedback would
//! keep such a fault for ever. So a preview that would leave traces draws on a copy. Meanwhile the real state goes on
//! under the last exact scene, just as if there were no previews, and it comes back when the new one is compiled.

use std::sync::Arc;

use super::stores::Stores;
use super::{Gpu, Scene};
use crate::scene::plan::{Frame, Plan};

#[derive(Default)]
pub struct State {
    pub stores: Stores,
    /// Of the last frame that was drawn on these stores.
    pub plan: Option<Arc<Plan>>,
}

impl State {
    pub fn copied(&self, gpu: &Gpu) -> Self {
        Self {
            stores: self.stores.copied(gpu),
            plan: self.plan.clone(),
        }
    }
}

#[derive(Default)]
pub struct States {
    /// What is on the screen.
    pub shown: State,
    /// The real state, while `shown` is a preview's copy of it.
    real: Option<State>,
    /// A frame that the preview has drawn, and the real state has yet to. It waits so as not to delay the preview.
    owed_frame: Option<Frame>,
    last_exact: Option<Scene>,
}

impl States {
    pub fn starting_from(shown: State) -> Self {
        Self {
            shown,
            ..Self::default()
        }
    }

    pub fn real(&self) -> &State {
        self.real.as_ref().unwrap_or(&self.shown)
    }

    pub fn reset(&mut self) {
        *self = Self {
            last_exact: self.last_exact.take(),
            ..Self::default()
        };
    }

    /// Has `draw` bring the real state up to the last frame, if it is behind. `draw` says whether that went well.
    pub fn catch_up(&mut self, draw: impl FnOnce(&mut State, &Scene, &Frame) -> bool) {
        if let (Some(frame), Some(real), Some(scene)) =
            (self.owed_frame.take(), &mut self.real, &self.last_exact)
            && !draw(real, scene, &frame)
        {
            self.last_exact = None;
        }
    }

    /// Makes `shown` the state that `scene` may draw on.
    pub fn prepare_for(&mut self, scene: &Scene, gpu: &Gpu) {
        if !scene.has_preview_that_leaves_traces() {
            self.shown = self.real.take().unwrap_or(std::mem::take(&mut self.shown));
        } else if self.real.is_none() {
            let copy = self.shown.copied(gpu);
            self.real = Some(std::mem::replace(&mut self.shown, copy));
        }
    }

    /// `scene` has drawn a frame on `shown` without fault.
    pub fn note_drawn(&mut self, scene: &Scene, frame: &Frame, advance: bool) {
        if self.real.is_some() {
            self.owed_frame = advance.then(|| frame.clone());
        } else if !self
            .last_exact
            .as_ref()
            .is_some_and(|known| Arc::ptr_eq(&known.plan, &scene.plan))
        {
            self.last_exact = Some(scene.clone());
        }
    }
}
