//! The pipelines that have been compiled, and which compile starts next.
//!
//! A compile cannot be cancelled. So that a save never waits behind work that is less
//! urgent or no longer wanted, each compile is in a [`Lane`], and only the compiles of
//! one lane wait for each other. A compile that finishes does nothing but fill the cache,
//! so it cannot bring back an old picture however late it is.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::job::DeviceNumber;
use super::plan::Keyed;
use super::{Compiled, Executor, Job, Key, Plan, Task};
use crate::diagnostic::{Diagnostic, Result};

/// A pass in use may have this many pipelines: its exact one, and its previews.
const KEPT_PER_PASS: usize = 3;
/// This many more pipelines are kept, for undo.
const KEPT_FOR_UNDO: usize = 16;

/// A compile that has taken this long and is no longer wanted gives up its lane. Shorter
/// ones are waited for, since quick saves would otherwise crowd the cores.
pub(super) const PATIENCE: Duration = Duration::from_millis(500);
/// How many abandoned compiles may go on at once. Each can take gigabytes.
pub(super) const MOST_ABANDONED: usize = 8;

/// A class of compiles, with its own limit on how many run at once.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    /// A save waits for the compile. Several run at once, each on a thread of its own.
    Save,
    /// Nothing waits for the compile. One runs at a time, at the lowest priority.
    Background,
    /// The compile is no longer wanted, and is left to finish.
    Abandoned,
}

struct Compile {
    lane: Lane,
    since: Instant,
}

struct Cached<T> {
    pipeline: Result<T>,
    /// The value of [`Pipelines::requests`] when this was last asked for.
    last_request: u64,
}

/// Whether a plan can be drawn.
pub(super) enum Readiness<T> {
    Ready {
        /// One for each pass.
        pipelines: Vec<T>,
        /// None of them is a preview.
        is_exact: bool,
    },
    Compiling,
    Failed(Diagnostic),
}

/// Which passes a preview may draw.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Previews {
    AnyPass,
    /// A preview gets only a copy of the feedback and storage, and the running scene
    /// carries on the real ones meanwhile. So while no scene runs, a pass that writes
    /// them needs its exact pipeline.
    PassesWithoutTraces,
}

/// The programs that the background lane may be asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wanted {
    /// The previews that serve later edits too.
    PreviewsAhead,
    /// The exact programs, and after them the previews.
    Everything,
}

pub(super) struct Pipelines<P: Plan> {
    device: DeviceNumber,
    /// How many compiles the save lane runs at once.
    parallelism: usize,
    cache: BTreeMap<Key, Cached<P::Pipeline>>,
    /// How often a plan's pipelines have been asked for. It is the cache's clock.
    requests: u64,
    compiles: BTreeMap<Key, Compile>,
}

impl<P: Plan> Pipelines<P> {
    pub fn new(parallelism: usize) -> Self {
        Self {
            device: DeviceNumber::default(),
            parallelism,
            cache: BTreeMap::new(),
            requests: 0,
            compiles: BTreeMap::new(),
        }
    }

    pub fn device(&self) -> DeviceNumber {
        self.device
    }

    /// Forgets all that was compiled, or is being compiled, on the lost device.
    pub fn change_device(&mut self) {
        self.device = self.device.next();
        self.cache.clear();
        self.compiles.clear();
    }

    pub fn finish(&mut self, compiled: Compiled<P>) {
        if compiled.device != self.device {
            return;
        }
        self.compiles.remove(&compiled.job_key);
        self.cache.entry(compiled.key).or_insert(Cached {
            pipeline: compiled.pipeline,
            last_request: self.requests,
        });
    }

    /// Finds a pipeline for each pass: the exact one, or else the most faithful preview.
    /// It starts to compile the passes that have neither.
    pub fn request(
        &mut self,
        keyed: &Keyed<P>,
        previews: Previews,
        executor: &mut impl Executor<P>,
        now: Instant,
    ) -> Readiness<P::Pipeline> {
        self.requests += 1;
        let mut pipelines = vec![];
        let mut is_exact = true;
        for (pass, keys) in keyed.passes.iter().enumerate() {
            let allows_preview = previews == Previews::AnyPass || !keyed.plan.leaves_traces(pass);
            // This look-up keeps the previews in the cache even while they are unused.
            let preview = self.best_preview(&keys.previews);
            match (self.look_up(keys.exact), preview) {
                (Some(Err(error)), _) => return Readiness::Failed(keyed.plan.blame(pass, error)),
                (Some(Ok(exact)), _) => pipelines.push(exact),
                (None, Some(preview)) if allows_preview => {
                    pipelines.push(preview);
                    is_exact = false;
                }
                (None, _) => {
                    let task = if allows_preview {
                        Task::Soonest
                    } else {
                        Task::Exact
                    };
                    self.start_for_save(self.job(keyed, pass, keys.exact, task), executor, now);
                }
            }
        }
        if pipelines.len() < keyed.passes.len() {
            return Readiness::Compiling;
        }
        Readiness::Ready {
            pipelines,
            is_exact,
        }
    }

    /// A preview is only a short cut, so one that failed to compile is passed over.
    fn best_preview(&mut self, keys: &[Key]) -> Option<P::Pipeline> {
        let mut best = None;
        for key in keys {
            if let Some(Ok(pipeline)) = self.look_up(*key) {
                best.get_or_insert(pipeline);
            }
        }
        best
    }

    fn look_up(&mut self, key: Key) -> Option<Result<P::Pipeline>> {
        let cached = self.cache.get_mut(&key)?;
        cached.last_request = self.requests;
        Some(cached.pipeline.clone())
    }

    /// Does nothing if the compile is going on already, or if the save lane is full.
    fn start_for_save(&mut self, job: Job<P>, executor: &mut impl Executor<P>, now: Instant) {
        if self.count(Lane::Save) >= self.parallelism {
            return;
        }
        match self.compiles.get(&job.key).map(|compile| compile.lane) {
            Some(Lane::Save | Lane::Abandoned) => return,
            // That compile has the lowest priority, so the save starts one of its own.
            Some(Lane::Background) => executor.replace_background_thread(),
            None => {}
        }
        self.start(job, Lane::Save, executor, now);
    }

    /// Starts on one of the `wanted` programs that is neither compiled nor being
    /// compiled, if the background lane is free. Says whether there is any such program.
    pub fn prepare(
        &mut self,
        keyed: &Keyed<P>,
        wanted: Wanted,
        executor: &mut impl Executor<P>,
        now: Instant,
    ) -> bool {
        let Some(job) = self.next_background_job(keyed, wanted) else {
            return false;
        };
        if !self.is_preparing() {
            self.start(job, Lane::Background, executor, now);
        }
        true
    }

    fn next_background_job(&self, keyed: &Keyed<P>, wanted: Wanted) -> Option<Job<P>> {
        let is_missing = |key| !self.cache.contains_key(&key) && !self.compiles.contains_key(&key);
        if wanted == Wanted::Everything {
            for (pass, keys) in keyed.passes.iter().enumerate() {
                if is_missing(keys.exact) {
                    return Some(self.job(keyed, pass, keys.exact, Task::Background));
                }
            }
        }
        // The last pass is the likeliest to be tuned.
        for (pass, keys) in keyed.passes.iter().enumerate().rev() {
            if let Some(key) = keys.ahead
                && is_missing(key)
            {
                return Some(self.job(keyed, pass, key, Task::Background));
            }
        }
        None
    }

    pub fn is_preparing(&self) -> bool {
        self.count(Lane::Background) > 0
    }

    fn job(&self, keyed: &Keyed<P>, pass: usize, key: Key, task: Task) -> Job<P> {
        Job {
            plan: keyed.plan.clone(),
            pass,
            task,
            key,
            device: self.device,
        }
    }

    fn start(&mut self, job: Job<P>, lane: Lane, executor: &mut impl Executor<P>, now: Instant) {
        self.compiles.insert(job.key, Compile { lane, since: now });
        executor.start_compile(job);
    }

    fn count(&self, lane: Lane) -> usize {
        let compiles = self.compiles.values();
        compiles.filter(|compile| compile.lane == lane).count()
    }

    /// Takes the long compiles that no plan `in_use` needs out of their lanes, and says
    /// whether there were any.
    pub fn abandon_others(
        &mut self,
        in_use: &[&Keyed<P>],
        executor: &mut impl Executor<P>,
        now: Instant,
    ) -> bool {
        let abandoned_before = self.count(Lane::Abandoned);
        let mut abandoned = abandoned_before;
        for (key, compile) in &mut self.compiles {
            let is_worth_its_lane =
                now - compile.since <= PATIENCE || in_use.iter().any(|plan| plan.has_program(*key));
            if is_worth_its_lane || compile.lane == Lane::Abandoned || abandoned == MOST_ABANDONED {
                continue;
            }
            if compile.lane == Lane::Background {
                executor.replace_background_thread();
            }
            compile.lane = Lane::Abandoned;
            abandoned += 1;
        }
        abandoned > abandoned_before
    }

    /// Drops the pipelines that were asked for longest ago.
    pub fn trim(&mut self, passes_in_use: usize) {
        let mut keys: Vec<Key> = self.cache.keys().copied().collect();
        keys.sort_by_key(|key| Reverse(self.cache[key].last_request));
        let kept = KEPT_PER_PASS * passes_in_use + KEPT_FOR_UNDO;
        for key in keys.iter().skip(kept) {
            self.cache.remove(key);
        }
    }
}
