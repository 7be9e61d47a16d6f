//! The threads that compile pipelines on one device. The reloader decides what they do.

use std::sync::{Arc, mpsc};

use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::reload::{Compiled, Job, Task};
use crate::render::warm::Warmer;
use crate::render::{Gpu, Pipeline};
use crate::scene::plan::{Plan, Program, Timing};
use crate::threads::spawn;

type Deliver = Arc<dyn Fn(Compiled<Plan>) + Send + Sync>;

pub(super) struct Compiler {
    pub gpu: Gpu,
    deliver: Deliver,
    /// The way to the background thread, which is started when it is first needed.
    background: Option<mpsc::Sender<Job<Plan>>>,
}

impl Compiler {
    /// `deliver` is called on the thread that has finished a job.
    pub fn new(gpu: Gpu, deliver: impl Fn(Compiled<Plan>) + Send + Sync + 'static) -> Self {
        Self {
            gpu,
            deliver: Arc::new(deliver),
            background: None,
        }
    }

    pub fn start(&mut self, job: Job<Plan>) {
        let gpu = self.gpu.clone();
        let deliver = self.deliver.clone();
        if job.task != Task::Background {
            spawn("compile", move || {
                deliver(finish(&job, compile_for_save(&gpu, &job)));
            });
            return;
        }
        let background = self
            .background
            .get_or_insert_with(|| start_background_thread(gpu, deliver));
        if background.send(job).is_err() {
            log::debug!("the background thread has ended, so nothing more is compiled ahead");
        }
    }

    /// The old thread ends after the job that it is on.
    pub fn replace_background_thread(&mut self) {
        self.background = None;
    }
}

fn finish(job: &Job<Plan>, result: Result<Arc<Pipeline>>) -> Compiled<Plan> {
    match result {
        Ok(pipeline) => job.succeeded(pipeline.program.key, pipeline),
        Err(error) => job.failed(error),
    }
}

fn compile_for_save(gpu: &Gpu, job: &Job<Plan>) -> Result<Arc<Pipeline>> {
    // A preview is only a short cut, so whatever goes wrong with it is no error.
    if job.task == Task::Soonest
        && let Some(preview) = preview_at_save(gpu, job)
        && let Ok(pipeline) = compile_with_warming_if_slow(gpu, job, &preview)
    {
        return Ok(pipeline);
    }
    compile_with_warming_if_slow(gpu, job, &job.plan.passes[job.pass].exact)
}

/// The program that is compiled in place of the exact one, if the pass has any.
fn preview_at_save(gpu: &Gpu, job: &Job<Plan>) -> Option<Arc<Program>> {
    let mut previews = job.plan.passes[job.pass].previews.iter();
    let preview = previews.find(|preview| preview.timing() == Timing::AtSave)?;
    let program = contain("naga", "".as_ref(), || {
        Ok(preview.program(&gpu.capabilities))
    });
    program.ok()?
}

/// lavapipe would do a long compile inside the first frame, which no later save could
/// then get past. Warming does that compile here.
fn compile_with_warming_if_slow(
    gpu: &Gpu,
    job: &Job<Plan>,
    program: &Arc<Program>,
) -> Result<Arc<Pipeline>> {
    if gpu.capabilities.quirks.compiles_at_first_draw
        && program.stages.iter().any(|code| code.may_compile_slowly())
    {
        warm(Warmer::new(gpu).as_ref(), job, program);
    }
    Pipeline::compile(gpu, program)
}

/// Does nothing without a warmer. A failure is only logged, since warming does no more
/// than save time.
fn warm(warmer: Option<&Warmer>, job: &Job<Plan>, program: &Arc<Program>) {
    if let Some(warmer) = warmer
        && let Err(error) = warmer.warm(&job.plan, job.pass, program)
    {
        log::debug!("warming a pipeline: {}", error.short());
    }
}

fn start_background_thread(gpu: Gpu, deliver: Deliver) -> mpsc::Sender<Job<Plan>> {
    let (sender, jobs) = mpsc::channel();
    spawn("background", move || {
        // On Linux a thread has its own niceness, which keeps this one from slowing a
        // save.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(19);
        let warmer = Warmer::new(&gpu);
        for job in jobs {
            let result = wanted_program(&gpu, &job).and_then(|program| {
                warm(warmer.as_ref(), &job, &program);
                Pipeline::compile(&gpu, &program)
            });
            deliver(finish(&job, result));
        }
    });
    sender
}

/// The program that has the job's key.
///
/// This fails for a preview that turns out to gain nothing. No user sees that error,
/// which only keeps the preview from being tried again.
fn wanted_program(gpu: &Gpu, job: &Job<Plan>) -> Result<Arc<Program>> {
    let pass = &job.plan.passes[job.pass];
    let Some(preview) = pass.previews.iter().find(|one| one.key() == job.key) else {
        return Ok(pass.exact.clone());
    };
    preview
        .program(&gpu.capabilities)
        .ok_or_else(|| Diagnostic::error(Code::Internal, "the preview would gain nothing"))
}
