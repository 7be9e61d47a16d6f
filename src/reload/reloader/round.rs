//! One round: choose what runs, give the saves their outcomes, and deliver both.

use std::path::PathBuf;
use std::time::Instant;

use super::choose::Choice;
use super::{Compiling, Reloader, Running, plans_in_use};
use crate::diagnostic::has_errors;
use crate::reload::plan::Keyed;
use crate::reload::{Change, Executor, Outcome, Plan, Update};
use crate::source::{Files, Role, Snapshot};
use crate::watch::Writing;

impl<P: Plan> Reloader<P> {
    pub(super) fn run_round(
        &mut self,
        executor: &mut impl Executor<P>,
        files: &mut Files,
        writing: Writing,
        now: Instant,
    ) {
        let choice = self.choose(executor, files, now);
        let has_error = has_errors(&choice.diagnostics);
        self.holds_error = has_error && writing == Writing::Unfinished;
        let tells_error = has_error && !self.holds_error;

        if let Some(chosen) = &choice.chosen {
            self.settle_applied(chosen, &choice);
        }
        if tells_error {
            self.settle_rejected(&choice);
        } else if !has_error {
            self.saves.mark_all_valid();
        }

        // An error stays until the picture that replaces it is there.
        let mut diagnostics = None;
        if choice.is_newest || tells_error {
            self.shows_error = has_error;
            diagnostics = Some(choice.diagnostics);
        }
        let update = Update {
            loaded: choice.chosen.as_ref().map(|chosen| chosen.loaded.clone()),
            diagnostics,
            compiling: choice.compiling.is_some(),
            events: self.saves.take_events(),
        };
        executor.deliver(update, choice.is_newest);

        // Freeing what is old takes time, so it comes after the delivery.
        self.compiling = choice.compiling.map(|keyed| Compiling {
            previews_are_urgent: self.makes_previews_urgent(&keyed),
            keyed,
        });
        if choice.chosen.is_some() {
            self.running = choice.chosen;
        }
        files.keep_only(&choice.needed);
        let in_use = plans_in_use(&self.running, &self.compiling);
        let passes_in_use = in_use.iter().map(|plan| plan.passes.len()).sum();
        self.pipelines.trim(passes_in_use);
    }

    /// Gives an outcome to the waiting saves that `chosen` has in it.
    fn settle_applied(&mut self, chosen: &Running<P>, choice: &Choice<P>) {
        let snapshot = &chosen.loaded.snapshot;
        let change = self.change_to(chosen, choice);
        if change.is_some() {
            self.quiet_since = None;
        }

        let Some(mut batch) = self.saves.take(|path| choice.has_save_of(path)) else {
            return;
        };
        batch.files.extend(self.files_new_in(snapshot));

        let preview = !chosen.is_exact;
        let outcome = match change {
            Some(change) => Outcome::Applied { change, preview },
            // The picture is the same, but the error over it goes.
            None if choice.is_newest && self.shows_error => Outcome::Applied {
                change: change_by_role(&batch.files, snapshot),
                preview,
            },
            None => Outcome::Unchanged,
        };
        self.saves.settle(batch, outcome);
    }

    /// Gives the error of the newest files to all saves that still wait.
    fn settle_rejected(&mut self, choice: &Choice<P>) {
        // A good save beside the broken file is applied once its fallback has compiled.
        let fallback_may_apply = choice.compiling.is_some() && self.running.is_some();
        if !fallback_may_apply && let Some(batch) = self.saves.take(|_| true) {
            let outcome = Outcome::Rejected(choice.diagnostics.clone());
            self.saves.settle(batch, outcome);
        }
    }

    /// How `chosen` differs from what the user sees, if it does.
    fn change_to(&self, chosen: &Running<P>, choice: &Choice<P>) -> Option<Change> {
        let snapshot = &chosen.loaded.snapshot;
        let Some(running) = &self.running else {
            // After a refusal, the last good version comes back with no save of its own.
            let comes_back = !choice.is_newest && self.drawn.last() == Some(snapshot);
            return if comes_back { None } else { Some(Change::Code) };
        };
        match chosen.keyed.plan.change_from(&running.keyed.plan) {
            Some(Change::Values) if has_other_assets(snapshot, &running.loaded.snapshot) => {
                Some(Change::Asset)
            }
            change => change,
        }
    }

    /// The files of the picture whose versions in `snapshot` are not running yet. A save
    /// brings them along, as a config does with an image that it has begun to name.
    fn files_new_in(&self, snapshot: &Snapshot) -> Vec<PathBuf> {
        let mut files = vec![];
        for path in snapshot.found() {
            let is_running = self
                .running
                .as_ref()
                .is_some_and(|running| running.loaded.snapshot.agrees_on(snapshot, path));
            if !is_running && snapshot.role(path) != Some(Role::Rust) {
                files.push(path.into());
            }
        }
        files
    }

    /// Whether [`Compiling::previews_are_urgent`] holds once `next` is the waiting plan.
    fn makes_previews_urgent(&self, next: &Keyed<P>) -> bool {
        match (&self.compiling, &self.running) {
            (Some(compiling), _) => {
                compiling.previews_are_urgent || next.is_number_edit_of(&compiling.keyed)
            }
            (None, Some(running)) => next.is_number_edit_of(&running.keyed),
            (None, None) => false,
        }
    }
}

/// Whether `new` has any image or mesh, and not just those of `old`.
fn has_other_assets(new: &Snapshot, old: &Snapshot) -> bool {
    let assets = new.only(&[Role::Asset]);
    assets.found().next().is_some() && assets != old.only(&[Role::Asset])
}

/// The kind of change that saving these files usually is.
fn change_by_role(files: &[PathBuf], snapshot: &Snapshot) -> Change {
    match files.iter().filter_map(|path| snapshot.role(path)).min() {
        Some(Role::Config) => Change::Values,
        Some(Role::Asset) => Change::Asset,
        Some(Role::Shader | Role::Rust | Role::Folder) | None => Change::Code,
    }
}
