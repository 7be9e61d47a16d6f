//! The pipelines that have been compiled, and the two lanes that compile more.
//!
//! A compile cannot be cancelled. Saves get threads of their own, so that none waits behind a twin, and what
//! finishes late only fills the cache: the worker asks again for whatever is newest.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, mpsc};

use crate::diagnostic::{Result, contain};
use crate::gpu::{Gpu, Pipeline, Warmer};
use crate::plan::{Plan, Program};
use crate::threads::{lanes, spawn};

/// Beside those in use, for undo.
const PIPELINES_KEPT: usize = 16;

pub struct Compiled {
    /// Of the program that was asked for. The pipeline may be its draft.
    key: u64,
    in_background: bool,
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
    for_saves: HashSet<u64>,
    background: Option<mpsc::Sender<Job>>,
    background_is_busy: bool,
}

impl Compiler {
    pub fn new(gpu: &Gpu, deliver: impl Fn(Compiled) + Send + Sync + 'static) -> Self {
        let (cache, for_saves) = Default::default();
        Self {
            gpu: gpu.clone(),
            deliver: Arc::new(deliver),
            cache,
            turn: 0,
            for_saves,
            background: None,
            background_is_busy: false,
        }
    }

    pub fn finish(&mut self, Compiled { key, in_background, pipeline }: Compiled) {
        if in_background {
            self.background_is_busy = false;
        } else {
            self.for_saves.remove(&key);
        }
        self.cache
            .entry(pipeline.as_ref().map_or(key, |pipeline| pipeline.program.key))
            .or_insert((pipeline, self.turn));
    }

    fn cached(&mut self, key: u64) -> Option<Result<Arc<Pipeline>>> {
        let (pipeline, turn) = self.cache.get_mut(&key)?;
        *turn = self.turn;
        Some(pipeline.clone())
    }

    /// A pipeline for each pass: the exact one, or else its draft or its twin. It starts to compile those that have none.
    pub fn ask(&mut self, plan: &Plan) -> Readiness {
        self.turn += 1;
        let mut pipelines = vec![];
        for pass in &plan.passes {
            let previews = [pass.exact.draft_key(), pass.shape()].map(|key| self.cached(key).and_then(Result::ok));
            match (self.cached(pass.exact.key), previews.into_iter().flatten().next()) {
                (Some(Err(error)), _) => return Readiness::Failed(error.at(pass.span.clone(), "in this pass")),
                (Some(Ok(pipeline)), _) | (None, Some(pipeline)) => pipelines.push(pipeline),
                _ if self.for_saves.len() < lanes() && self.for_saves.insert(pass.exact.key) => {
                    let (gpu, program, deliver) = (self.gpu.clone(), pass.exact.clone(), self.deliver.clone());
                    spawn("compile", move || {
                        deliver(Compiled { key: program.key, in_background: false, pipeline: soonest(&gpu, &program) })
                    });
                }
                _ => {}
            }
        }
        if pipelines.len() == plan.passes.len() { Readiness::Ready(pipelines) } else { Readiness::Compiling }
    }

    /// Starts on one program of the plan that is missing, if the lane is free. Says whether any is missing.
    pub fn prepare(&mut self, plan: &Arc<Plan>, twins_only: bool) -> bool {
        let exact = plan.passes.iter().enumerate().map(|(index, pass)| (index, &pass.exact)).filter(|_| !twins_only);
        // The last pass is the likeliest to be tuned.
        let twins = plan.passes.iter().enumerate().rev().filter_map(|(index, pass)| Some((index, pass.twin.as_ref()?)));
        let missing = exact
            .chain(twins)
            .find(|(_, program)| !self.cache.contains_key(&program.key) && !self.for_saves.contains(&program.key));
        if let (Some((index, program)), false) = (missing, self.background_is_busy) {
            let lane = self.background.get_or_insert_with(|| background_lane(self.gpu.clone(), self.deliver.clone()));
            self.background_is_busy = lane.send((plan.clone(), index, program.clone())).is_ok();
        }
        missing.is_some()
    }

    pub fn is_preparing(&self) -> bool {
        self.background_is_busy
    }

    /// `in_use` is how many passes the plans at hand have.
    pub fn trim(&mut self, in_use: usize) {
        let mut by_age: Vec<_> = self.cache.iter().map(|(key, (_, turn))| (std::cmp::Reverse(*turn), *key)).collect();
        by_age.sort_unstable();
        by_age.into_iter().skip(3 * in_use + PIPELINES_KEPT).for_each(|(_, key)| drop(self.cache.remove(&key)));
    }
}

/// glibc keeps what a driver's compiler has freed, thread by thread, and that comes to tens of megabytes.
#[cfg_attr(all(target_os = "linux", target_env = "gnu"), expect(unsafe_code, reason = "no safe crate offers it"))]
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, and takes the allocator's locks.
    unsafe {
        libc::malloc_trim(0)
    };
}

fn soonest(gpu: &Gpu, program: &Arc<Program>) -> Result<Arc<Pipeline>> {
    let draft = contain("naga", "".as_ref(), || Ok(program.draft(&gpu.capabilities))).ok().flatten();
    draft.and_then(|draft| Pipeline::compile(gpu, &draft).ok()).map_or_else(|| Pipeline::compile(gpu, program), Ok)
}

fn background_lane(gpu: Gpu, deliver: Deliver) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    spawn("background", move || {
        // On Linux a thread has its own niceness, which keeps this one from slowing a save.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        let warmer = Warmer::new(&gpu);
        for (plan, pass, program) in jobs {
            if let Some(Err(error)) = warmer.as_ref().map(|warmer| warmer.warm(&plan, pass, &program)) {
                log::debug!("warming a pipeline: {}", error.short());
            }
            deliver(Compiled { key: program.key, in_background: true, pipeline: Pipeline::compile(&gpu, &program) });
        }
    });
    sender
}
