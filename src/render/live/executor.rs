//! Does the reloader's work with the real analysis and the real GPU.

use std::sync::Arc;

use super::compiler::Compiler;
use crate::diagnostic::{Diagnostic, Result, contain};
use crate::reload::{self, Analysis, Change, Executor, Job, PassKeys, Update};
use crate::render::{Pipeline, Scene};
use crate::scene::Analyser;
use crate::scene::plan::{Plan, Request, Timing};
use crate::source::Files;

impl reload::Plan for Plan {
    type Pipeline = Arc<Pipeline>;
    type Scene = Scene;

    fn pass_keys(&self) -> Vec<PassKeys> {
        let mut all = vec![];
        for pass in &self.passes {
            let mut previews = pass.previews.iter();
            let ahead = previews.find(|preview| preview.timing() == Timing::Ahead);
            all.push(PassKeys {
                exact: pass.exact.key,
                previews: pass.previews.iter().map(|preview| preview.key()).collect(),
                ahead: ahead.map(|preview| preview.key()),
            });
        }
        all
    }

    fn leaves_traces(&self, pass: usize) -> bool {
        Plan::leaves_traces(self, pass)
    }

    fn change_from(&self, old: &Self) -> Option<Change> {
        Plan::change_from(self, old)
    }

    fn blame(&self, pass: usize, error: Diagnostic) -> Diagnostic {
        error.at(self.passes[pass].span.clone(), "in this pass")
    }
}

/// The parts of the worker that the reloader may use while there is a device.
pub(super) struct GpuExecutor<'a> {
    pub request: &'a Request,
    pub analyser: &'a mut Analyser,
    pub compiler: &'a mut Compiler,
    pub deliver: &'a dyn Fn(Update<Scene>),
}

impl Executor<Plan> for GpuExecutor<'_> {
    fn analyse(&mut self, files: &mut Files) -> Analysis<Plan> {
        let analysis = contain("wgslive", &self.request.shader, || {
            Ok(self.analyser.analyse(self.request, files))
        });
        match analysis {
            Ok(analysis) => Analysis {
                plan: analysis.plan,
                diagnostics: analysis.diagnostics,
            },
            Err(panic) => Analysis {
                plan: None,
                diagnostics: vec![panic],
            },
        }
    }

    fn start_compile(&mut self, job: Job<Plan>) {
        self.compiler.start(job);
    }

    fn replace_background_thread(&mut self) {
        self.compiler.replace_background_thread();
    }

    fn make_scene(
        &mut self,
        plan: &Arc<Plan>,
        pipelines: Vec<Arc<Pipeline>>,
        earlier: Option<&Scene>,
    ) -> Result<Scene> {
        Scene::new(&self.compiler.gpu, plan.clone(), pipelines, earlier)
    }

    fn deliver(&mut self, update: Update<Scene>, newest_runs: bool) {
        if let Some(loaded) = &update.loaded {
            let config = &loaded.scene.plan.facts.config;
            self.analyser.config_in_use.clone_from(config);
        }
        (self.deliver)(update);
        self.analyser.sweep(newest_runs);
    }
}
