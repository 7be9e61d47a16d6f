//! Finds the newest set of file versions that can be drawn now.
//!
//! If the newest files are broken or still compiling, the files of some roles *fall back*
//! to their last good versions. That is how a new value shows beside a broken shader.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::{Reloader, Running};
use crate::diagnostic::Diagnostic;
use crate::reload::pipelines::{Previews, Readiness};
use crate::reload::plan::Keyed;
use crate::reload::{Executor, Loaded, Plan};
use crate::source::{Files, Role, Snapshot};

/// What a round has found.
pub(super) struct Choice<P: Plan> {
    /// The newest versions of the files.
    newest: Snapshot,
    /// The versions that were there to fall back to, if the newest could not run.
    last_good: Option<Snapshot>,
    /// What there is to say about the newest versions.
    pub diagnostics: Vec<Diagnostic>,
    /// The scene to run, if any set of versions gave one.
    pub chosen: Option<Running<P>>,
    /// `chosen` has the newest version of every file.
    pub is_newest: bool,
    /// The newest plan that is valid but waits for its pipelines.
    pub compiling: Option<Keyed<P>>,
    /// Every file that was read or may be fallen back to.
    pub needed: Snapshot,
}

/// One set of file versions, tried.
struct Attempt<P: Plan> {
    snapshot: Snapshot,
    diagnostics: Vec<Diagnostic>,
    progress: Progress<P>,
}

enum Progress<P: Plan> {
    Failed,
    Compiling(Keyed<P>),
    Ready(Running<P>),
}

impl<P: Plan> Choice<P> {
    /// Whether the chosen scene has the last save of `path` in it.
    pub fn has_save_of(&self, path: &Path) -> bool {
        let Some(chosen) = &self.chosen else {
            return false;
        };
        let Some(last_good) = &self.last_good else {
            return self.is_newest;
        };
        // A file that has not changed waits for the outcome of the newest versions.
        let has_changed = !last_good.agrees_on(&self.newest, path);
        has_changed && chosen.loaded.snapshot.agrees_on(&self.newest, path)
    }

    fn consider(&mut self, progress: Progress<P>) {
        match progress {
            Progress::Failed => {}
            Progress::Compiling(keyed) => {
                self.compiling.get_or_insert(keyed);
            }
            Progress::Ready(running) => self.chosen = Some(running),
        }
    }
}

impl<P: Plan> Reloader<P> {
    pub(super) fn choose(
        &mut self,
        executor: &mut impl Executor<P>,
        files: &mut Files,
        now: Instant,
    ) -> Choice<P> {
        let newest = self.attempt(Snapshot::default(), executor, files, now);
        let mut choice = Choice {
            needed: newest.snapshot.clone(),
            newest: newest.snapshot,
            last_good: None,
            diagnostics: newest.diagnostics,
            chosen: None,
            is_newest: matches!(newest.progress, Progress::Ready(_)),
            compiling: None,
        };
        choice.consider(newest.progress);
        if !choice.is_newest
            && let Some(last_good) = self.last_good().cloned()
        {
            choice.needed.merge(&last_good);
            for roles in fallbacks(&files.changed_roles(&last_good)) {
                let older = self.attempt(last_good.only(&roles), executor, files, now);
                choice.needed.merge(&older.snapshot);
                choice.consider(older.progress);
                if choice.chosen.is_some() {
                    break;
                }
            }
            choice.last_good = Some(last_good);
        }
        choice
    }

    /// Tries the `pinned` versions, together with the newest versions of all other files.
    fn attempt(
        &mut self,
        pinned: Snapshot,
        executor: &mut impl Executor<P>,
        files: &mut Files,
        now: Instant,
    ) -> Attempt<P> {
        let (analysis, snapshot) = files.with_pinned(pinned, |files| executor.analyse(files));
        let mut diagnostics = analysis.diagnostics;
        let built = match analysis.plan {
            Some(plan) => self.build(Keyed::new(plan), &snapshot, executor, now),
            None => Ok(Progress::Failed),
        };
        let progress = built.unwrap_or_else(|error| {
            diagnostics.insert(0, error.or_in_file(&self.shader));
            Progress::Failed
        });
        Attempt {
            snapshot,
            diagnostics,
            progress,
        }
    }

    /// Takes a valid plan as far towards a scene as is possible without waiting.
    fn build(
        &mut self,
        keyed: Keyed<P>,
        snapshot: &Snapshot,
        executor: &mut impl Executor<P>,
        now: Instant,
    ) -> Result<Progress<P>, Diagnostic> {
        if let Some(error) = self.refusals.error_for(snapshot, self.revision) {
            return Err(error.clone());
        }
        let earlier = self.running.as_ref().map(|running| &running.loaded.scene);
        let previews = match earlier {
            Some(_) => Previews::AnyPass,
            None => Previews::PassesWithoutTraces,
        };
        match self.pipelines.request(&keyed, previews, executor, now) {
            Readiness::Failed(error) => Err(error),
            Readiness::Compiling => Ok(Progress::Compiling(keyed)),
            Readiness::Ready {
                pipelines,
                is_exact,
            } => {
                let loaded = Arc::new(Loaded {
                    scene: executor.make_scene(&keyed.plan, pipelines, earlier)?,
                    snapshot: snapshot.clone(),
                    revision: self.revision,
                    device: self.pipelines.device(),
                });
                Ok(Progress::Ready(Running {
                    loaded,
                    keyed,
                    is_exact,
                }))
            }
        }
    }
}

/// The sets of `changed` roles that can fall back, those that give up the least first.
///
/// Among sets of one size, the earlier roles fall back first. So if a shader and a config
/// fail only together, the shader waits.
fn fallbacks(changed: &[Role]) -> Vec<Vec<Role>> {
    let mut sets: Vec<Vec<Role>> = vec![vec![]];
    for role in changed {
        // Each set so far stays, and is added once more with this role in it.
        for mut set in sets.clone() {
            set.push(*role);
            sets.push(set);
        }
    }
    sets.retain(|set| !set.is_empty());
    sets.sort_by_key(Vec::len);
    sets
}

#[cfg(test)]
mod tests {
    use super::*;
    use Role::{Asset, Config, Shader};

    #[test]
    fn fallbacks_give_up_as_few_roles_as_they_can_and_the_shader_first() {
        let expected: [&[Role]; 7] = [
            &[Shader],
            &[Config],
            &[Asset],
            &[Shader, Config],
            &[Shader, Asset],
            &[Config, Asset],
            &[Shader, Config, Asset],
        ];
        assert_eq!(fallbacks(&[Shader, Config, Asset]), expected);
    }

    #[test]
    fn nothing_falls_back_if_nothing_has_changed() {
        assert!(fallbacks(&[]).is_empty());
    }
}
