//! The work that the reloader asks others to do.

use std::sync::Arc;

use super::{Job, Plan, Update};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Files;

/// A plan if the files have no error, and their diagnostics either way.
pub struct Analysis<P> {
    pub plan: Option<Arc<P>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Does the reloader's work, and decides nothing.
pub trait Executor<P: Plan> {
    /// Reads the user's files, all of them through `files`.
    fn analyse(&mut self, files: &mut Files) -> Analysis<P>;

    /// Starts a compile and returns at once. Its result must come back as
    /// [`Input::Compiled`](super::Input::Compiled).
    fn start_compile(&mut self, job: Job<P>);

    /// Gives later background jobs a new thread, so that they do not wait for the job
    /// that is on the present one.
    fn replace_background_thread(&mut self);

    /// Makes a scene from one pipeline for each pass. It may share what `earlier` has.
    fn make_scene(
        &mut self,
        plan: &Arc<P>,
        pipelines: Vec<P::Pipeline>,
        earlier: Option<&P::Scene>,
    ) -> Result<P::Scene>;

    /// Sends an update to the drawing side. That ends a round of analyses, and
    /// `newest_runs` says whether the newest files gave the update's scene.
    fn deliver(&mut self, update: Update<P::Scene>, newest_runs: bool);
}
