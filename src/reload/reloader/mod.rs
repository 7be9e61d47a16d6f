//! The state machine that turns saves into scenes.
//!
//! It has no memory of what it was doing. After any input that matters, a *round* asks
//! the same question: what is the newest set of files that is valid and has its
//! pipelines? So the newest save wins, and nothing late can bring back an old one.
//!
//! This file has the state and the inputs. `choose` answers the question, `round` acts on
//! the answer, and `prepare` uses the time between saves.

mod choose;
mod prepare;
mod round;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::pipelines::Pipelines;
use super::plan::Keyed;
use super::refusals::{Refusal, Refusals};
use super::saves::Saves;
use super::{Event, Executor, Input, Loaded, Plan};
use crate::diagnostic::Diagnostic;
use crate::source::{Changes, Files, Snapshot};
use crate::watch::Writing;

/// How many drawn versions are remembered: the one that shows, and one to go back to if
/// that fails later.
const DRAWN_KEPT: usize = 2;

/// What the reloader's thread does after [`Reloader::advance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Wait for an input.
    Wait,
    /// Wait for an input, but advance again at this time if none has come.
    WaitUntil(Instant),
    /// All that the last save called for has just been finished. Tidy up, and then wait.
    Rest,
}

/// Give it each [`Input`] with [`Self::handle`], and then call [`Self::advance`].
pub struct Reloader<P: Plan> {
    /// The main shader, which stands for the scene where no other file is to blame.
    shader: PathBuf,
    /// How often the request has been edited.
    revision: u64,
    saves: Saves,
    refusals: Refusals,
    pipelines: Pipelines<P>,
    running: Option<Running<P>>,
    compiling: Option<Compiling<P>>,
    /// The last versions that were really drawn, the newest last.
    drawn: Vec<Snapshot>,
    /// An input has come that may change which files run.
    needs_round: bool,
    /// The newest files have an error, which is not told while a save may be half
    /// written.
    holds_error: bool,
    /// The diagnostics that were last delivered have an error.
    shows_error: bool,
    /// When the last change was first drawn. It is `None` until then, and again once
    /// everything has been prepared.
    quiet_since: Option<Instant>,
}

/// The scene that was last delivered.
struct Running<P: Plan> {
    loaded: Arc<Loaded<P::Scene>>,
    keyed: Keyed<P>,
    /// No pass is drawn by a preview.
    is_exact: bool,
}

/// The newest plan that waits for its pipelines.
struct Compiling<P> {
    keyed: Keyed<P>,
    /// Numbers were edited while their code compiled. More such edits are likely, so the
    /// previews that serve them are needed now.
    previews_are_urgent: bool,
}

impl<P: Plan> Reloader<P> {
    /// The first load counts as a save of `shader`. Saves get up to `parallelism`
    /// compiles at once.
    pub fn new(shader: PathBuf, parallelism: usize, now: Instant) -> Self {
        let mut saves = Saves::default();
        saves.begin(shader.clone(), now);
        Self {
            shader,
            revision: 0,
            saves,
            refusals: Refusals::default(),
            pipelines: Pipelines::new(parallelism),
            running: None,
            compiling: None,
            drawn: vec![],
            needs_round: true,
            holds_error: false,
            shows_error: false,
            quiet_since: None,
        }
    }

    /// Notes an input. Nothing is built until [`Self::advance`], so that a burst of
    /// inputs costs one round.
    pub fn handle(&mut self, input: Input<P>, now: Instant) {
        match input {
            Input::Saved(changes) => self.note_saves(changes, now),
            Input::Compiled(compiled) => {
                self.pipelines.finish(compiled);
                self.needs_round = true;
            }
            Input::RequestEdited { shader } => self.note_request(shader, now),
            Input::Drawn(loaded) => self.note_drawn(&loaded.snapshot, now),
            Input::Refused {
                loaded,
                error,
                events,
            } => {
                self.refuse(&loaded, error);
                self.reopen_saves(events, now);
            }
            Input::Resized => self.needs_round |= self.refusals.forget_too_large(),
            Input::DeviceLost => {
                self.running = None;
                self.pipelines.change_device();
                self.needs_round = true;
            }
        }
    }

    /// Does all that is due. While a compile is going on, call it a few times a second
    /// even without an input, so that the compile can be abandoned in time.
    pub fn advance(
        &mut self,
        executor: &mut impl Executor<P>,
        files: &mut Files,
        writing: Writing,
        now: Instant,
    ) -> Next {
        let in_use = plans_in_use(&self.running, &self.compiling);
        let has_freed_lane = self.pipelines.abandon_others(&in_use, executor, now);
        let save_can_start = has_freed_lane && self.compiling.is_some();
        let error_is_due = self.holds_error && writing == Writing::Finished;
        if self.needs_round || save_can_start || error_is_due {
            self.needs_round = false;
            self.run_round(executor, files, writing, now);
        }
        self.prepare_ahead(executor, now)
    }

    fn note_saves(&mut self, changes: Changes, now: Instant) {
        for path in changes.changed {
            self.saves.begin(path, now);
            self.needs_round = true;
        }
        for path in changes.resaved {
            // Saving the same bytes is how a user asks for another try on the GPU.
            self.refusals.forget_scenes();
            self.saves.repeat(path, now);
            self.needs_round = true;
        }
    }

    fn note_request(&mut self, shader: PathBuf, now: Instant) {
        self.revision += 1;
        self.needs_round = true;
        if shader != self.shader {
            self.saves.begin(shader.clone(), now);
            self.shader = shader;
        }
    }

    fn note_drawn(&mut self, snapshot: &Snapshot, now: Instant) {
        self.drawn.retain(|earlier| earlier != snapshot);
        self.drawn.push(snapshot.clone());
        if self.drawn.len() > DRAWN_KEPT {
            self.drawn.remove(0);
        }
        self.quiet_since.get_or_insert(now);
    }

    /// Makes sure that neither a round nor a fallback chooses `loaded` again.
    fn refuse(&mut self, loaded: &Loaded<P::Scene>, error: Diagnostic) {
        let refusal = Refusal::new(loaded, error);
        self.drawn
            .retain(|snapshot| !refusal.covers(snapshot, loaded.revision));
        if let Some(running) = &self.running
            && refusal.covers(&running.loaded.snapshot, running.loaded.revision)
        {
            self.running = None;
        }
        self.refusals.add(refusal);
        self.needs_round = true;
    }

    /// Makes the saves of `events`, which were never told, wait for an outcome again.
    fn reopen_saves(&mut self, events: Vec<Event>, now: Instant) {
        if events.is_empty() {
            // The scene failed long after its save, and the error still needs an event.
            self.saves.repeat(self.shader.clone(), now);
        }
        for event in events {
            for path in event.files {
                self.saves.repeat(path, event.since);
            }
        }
    }

    /// The versions that a broken or unfinished save falls back to.
    fn last_good(&self) -> Option<&Snapshot> {
        match &self.running {
            Some(running) => Some(&running.loaded.snapshot),
            None => self.drawn.last(),
        }
    }
}

/// The plans whose pipelines are needed.
fn plans_in_use<'a, P: Plan>(
    running: &'a Option<Running<P>>,
    compiling: &'a Option<Compiling<P>>,
) -> Vec<&'a Keyed<P>> {
    let running = running.iter().map(|running| &running.keyed);
    let compiling = compiling.iter().map(|compiling| &compiling.keyed);
    running.chain(compiling).collect()
}
