//! The pipelines that have been compiled, and the two lanes that compile more.
//!
//! A compile cannot be cancelled. Saves get threads of their own, so that none waits behind a twin or behind a compile
//! that is no longer wanted. What finishes late only fills the cache: the worker asks again for whatever is newest.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crate::diagnostic::{Result, contain};
use crate::render::{Gpu, Pipeline, Warmer};
use crate::scene::plan::{Plan, Program, Timing};
use crate::threads::{lanes, spawn};

/// Beside those in use, for undo.
const PIPELINES_KEPT: usize = 16;

/// A compile that has taken this long and is no longer wanted gives up its lane. Shorter ones are worth waiting for,
/// since quick saves would else crowd the cores.
const PATIENCE: Duration = Duration::from_millis(500);
/// How many such compiles may go on beside the lanes. Each can take gigabytes.
const MOST_ABANDONED: usize = 8;

pub struct Compiled {
    /// Of the program that was asked for. The pipeline may be its draft.
    key: u64,
    pipeline: Result<Arc<Pipeline>>,
}

pub enum Readiness {
    Ready(Vec<Arc<Pipeline>>),
    Compiling,
    Failed(crate::diagnostic::Diagnostic),
}

type Deliver = Arc<dyn Fn(Compiled) + Send + Sync>;
type Job = (Arc<Plan>, usize, Arc<Program>);

pub struct Compiler {
    gpu: Gpu,
    deliver: Deliver,
    /// With the turn at which each was last asked for.
    cache: HashMap<u64, (Result<Arc<Pipeline>>, u64)>,
    turn: u64,
    /// The compiles that are going on, by the keys of their programs.
    running: HashMap<u64, Compile>,
    background: Option<mpsc::Sender<Job>>,
}

struct Compile {
    since: Instant,
    lane: Lane,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Save,
    Background,
    Abandoned,
}

impl Compiler {
    pub fn new(gpu: &Gpu, deliver: impl Fn(Compiled) + Send + Sync + 'static) -> Self {
        Self {
            gpu: gpu.clone(),
            deliver: Arc::new(deliver),
            cache: HashMap::new(),
            turn: 0,
            running: HashMap::new(),
            background: None,
        }
    }

    pub fn finish(&mut self, Compiled { key, pipeline }: Compiled) {
        self.running.remove(&key);
        self.cache
            .entry(
                pipeline
                    .as_ref()
                    .map_or(key, |pipeline| pipeline.program.key),
            )
            .or_insert((pipeline, self.turn));
    }

    fn count(&self, lane: Lane) -> usize {
        self.running
            .values()
            .filter(|compile| compile.lane == lane)
            .count()
    }

    /// Frees the lanes of the long compiles that none of `plans` needs, and says whether there were any.
    pub fn abandon_others(&mut self, plans: &[&Arc<Plan>]) -> bool {
        let passes = || plans.iter().flat_map(|plan| &plan.passes);
        let room = MOST_ABANDONED.saturating_sub(self.count(Lane::Abandoned));
        let unwanted = self.running.iter_mut().filter(|(key, compile)| {
            compile.lane != Lane::Abandoned
                && compile.since.elapsed() > PATIENCE
                && !passes()
                    .any(|pass| pass.exact.key == **key || pass.key_without_numbers == **key)
        });
        let mut has_freed = false;
        for (_, compile) in unwanted.take(room) {
            if compile.lane == Lane::Background {
                // Its thread ends after this compile, and the next one gets another.
                self.background = None;
            }
            compile.lane = Lane::Abandoned;
            has_freed = true;
        }
        has_freed
    }

    fn cached(&mut self, key: u64) -> Option<Result<Arc<Pipeline>>> {
        let (pipeline, turn) = self.cache.get_mut(&key)?;
        *turn = self.turn;
        Some(pipeline.clone())
    }

    /// A pipeline for each pass: the exact one, or else its draft or its twin. It starts to compile those that have
    /// none. A preview that writes feedback or storage is allowed only if a scene is running, to carry those on.
    pub fn ask(&mut self, plan: &Arc<Plan>, is_running: bool) -> Readiness {
        self.turn += 1;
        let mut pipelines = vec![];
        for (index, pass) in plan.passes.iter().enumerate() {
            let allows_preview = is_running || !plan.leaves_traces(index);
            let preview = pass
                .previews
                .iter()
                .filter_map(|preview| self.cached(preview.key())?.ok())
                .collect::<Vec<_>>()
                .into_iter()
                .next()
                .filter(|_| allows_preview);
            match (self.cached(pass.exact.key), preview) {
                (Some(Err(error)), _) => {
                    return Readiness::Failed(error.at(pass.span.clone(), "in this pass"));
                }
                (Some(Ok(pipeline)), _) | (None, Some(pipeline)) => pipelines.push(pipeline),
                (None, None) => self.start_for_save(plan, index, allows_preview),
            }
        }
        if pipelines.len() == plan.passes.len() {
            Readiness::Ready(pipelines)
        } else {
            Readiness::Compiling
        }
    }

    /// Unless it is going on already, or must wait for a lane.
    fn start_for_save(&mut self, plan: &Arc<Plan>, pass: usize, allows_draft: bool) {
        let key = plan.passes[pass].exact.key;
        let lane = self.running.get(&key).map(|compile| compile.lane);
        if matches!(lane, Some(Lane::Save | Lane::Abandoned)) || self.count(Lane::Save) >= lanes() {
            return;
        }
        if lane == Some(Lane::Background) {
            // That lane has the lowest priority, so the save takes the program over, and the lane starts anew.
            self.background = None;
        }
        self.running.insert(
            key,
            Compile {
                since: Instant::now(),
                lane: Lane::Save,
            },
        );
        let (gpu, plan, deliver) = (self.gpu.clone(), plan.clone(), self.deliver.clone());
        spawn("compile", move || {
            deliver(Compiled {
                key,
                pipeline: soonest(&gpu, &plan, pass, allows_draft),
            })
        });
    }

    /// Starts on one program of the plan that is missing, if the lane is free. Says whether any is missing.
    pub fn prepare(&mut self, plan: &Arc<Plan>, twins_only: bool) -> bool {
        let exact = plan
            .passes
            .iter()
            .enumerate()
            .map(|(index, pass)| (index, pass.exact.clone()))
            .filter(|_| !twins_only);
        // The last pass is the likeliest to be tuned.
        let twins = plan
            .passes
            .iter()
            .enumerate()
            .rev()
            .filter_map(|(index, pass)| {
                let ahead = pass
                    .previews
                    .iter()
                    .find(|preview| preview.timing() == Timing::Ahead)?;
                Some((index, ahead.program(&self.gpu.capabilities)?))
            });
        let missing = exact.chain(twins).find(|(_, program)| {
            !self.cache.contains_key(&program.key) && !self.running.contains_key(&program.key)
        });
        if let (Some((index, program)), false) = (&missing, self.is_preparing()) {
            let lane = self
                .background
                .get_or_insert_with(|| background_lane(self.gpu.clone(), self.deliver.clone()));
            if lane.send((plan.clone(), *index, program.clone())).is_ok() {
                self.running.insert(
                    program.key,
                    Compile {
                        since: Instant::now(),
                        lane: Lane::Background,
                    },
                );
            }
        }
        missing.is_some()
    }

    pub fn is_preparing(&self) -> bool {
        self.count(Lane::Background) > 0
    }

    /// `in_use` is how many passes the plans at hand have.
    pub fn trim(&mut self, in_use: usize) {
        let mut by_age: Vec<_> = self
            .cache
            .iter()
            .map(|(key, (_, turn))| (std::cmp::Reverse(*turn), *key))
            .collect();
        by_age.sort_unstable();
        by_age
            .into_iter()
            .skip(3 * in_use + PIPELINES_KEPT)
            .for_each(|(_, key)| drop(self.cache.remove(&key)));
    }
}

/// glibc keeps what a driver's compiler has freed, thread by thread, and that comes to tens of megabytes.
#[cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "no safe crate offers it")
)]
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, and takes the allocator's locks.
    unsafe {
        libc::malloc_trim(0)
    };
}

fn soonest(gpu: &Gpu, plan: &Plan, pass: usize, allows_draft: bool) -> Result<Arc<Pipeline>> {
    let compile = |program: &Arc<Program>| {
        // lavapipe would compile inside the first frame, which no later save could then get past.
        if gpu.capabilities.quirks.compiles_at_first_draw
            && program.stages.iter().any(|code| code.may_compile_slowly())
        {
            log::debug!("compiling `{}` beside the frames", plan.passes[pass].name);
            warm(Warmer::new(gpu).as_ref(), plan, pass, program);
        }
        Pipeline::compile(gpu, program)
    };
    let exact = &plan.passes[pass].exact;
    // A draft is only a short cut, so whatever goes wrong with it is no error.
    if allows_draft
        && let Some(preview) = plan.passes[pass]
            .previews
            .iter()
            .find(|preview| preview.timing() == Timing::AtSave)
        && let Ok(Some(draft)) = contain("naga", "".as_ref(), || {
            Ok(preview.program(&gpu.capabilities))
        })
        && let Ok(pipeline) = compile(&draft)
    {
        return Ok(pipeline);
    }
    compile(exact)
}

fn warm(warmer: Option<&Warmer>, plan: &Plan, pass: usize, program: &Arc<Program>) {
    if let Some(Err(error)) = warmer.map(|warmer| warmer.warm(plan, pass, program)) {
        log::debug!("warming a pipeline: {}", error.short());
    }
}

fn background_lane(gpu: Gpu, deliver: Deliver) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    spawn("background", move || {
        // On Linux a thread has its own niceness, which keeps this one from slowing a save.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        let warmer = Warmer::new(&gpu);
        for (plan, pass, program) in jobs {
            warm(warmer.as_ref(), &plan, pass, &program);
            deliver(Compiled {
                key: program.key,
                pipeline: Pipeline::compile(&gpu, &program),
            });
        }
    });
    sender
}
