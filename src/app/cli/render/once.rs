//! `wgslive render` without `--watch`: one analysis, and one export.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use crate::app::cli::{Outcome, Stop};
use crate::app::export::{Failure, Job};
use crate::app::reporter::Reporter;
use crate::app::terminal::eprint;
use crate::diagnostic::{Format, has_errors};
use crate::reload::{self, Change, Event};
use crate::render::{Gpu, Scene};
use crate::scene::Analyser;
use crate::scene::plan::{Plan, Request};
use crate::source::{Files, InUse, Snapshot};

pub(super) fn run(
    gpu: &Gpu,
    request: &Request,
    mut files: Files,
    job: &Job,
    reporter: &Reporter,
) -> Outcome {
    let since = Instant::now();
    let (analysis, snapshot) = files.with_pinned(Snapshot::default(), |files| {
        Analyser::default().analyse(request, files)
    });
    let mut diagnostics = analysis.diagnostics;
    if let Some(plan) = analysis.plan {
        match export(gpu, plan, job, &files.in_use()) {
            Ok(()) => {}
            Err(Failure::Output(message)) => return Err(Stop::Usage(message)),
            Err(Failure::Scene(error)) => diagnostics.push(error.or_in_file(&request.shader)),
        }
    }
    for diagnostic in &diagnostics {
        eprint(&diagnostic.format(Format::Human));
    }

    let has_failed = has_errors(&diagnostics);
    let outcome = if has_failed {
        reload::Outcome::Rejected(diagnostics)
    } else {
        reload::Outcome::Applied {
            change: Change::Code,
            preview: false,
        }
    };
    reporter.print_event(&Event {
        outcome,
        files: snapshot.found().map(Path::to_path_buf).collect(),
        since,
    });
    if has_failed {
        return Err(Stop::Findings);
    }
    Ok(())
}

fn export(gpu: &Gpu, plan: Arc<Plan>, job: &Job, in_use: &InUse) -> Result<(), Failure> {
    job.prepare(in_use)?;
    let scene = Scene::exact(gpu, plan)?;
    let facts = &scene.plan.facts;
    log::info!("{}", facts.config_line());
    if let Some(line) = facts.surprises() {
        log::info!("{line}");
    }
    let bar = progress_bar(job.frames.end - job.first_frame(&scene));
    let written = job.run(gpu, &scene, || bar.inc(1));
    bar.finish_and_clear();
    written?;
    log::info!("wrote {}", job.shown_names());
    Ok(())
}

fn progress_bar(frames: u64) -> ProgressBar {
    if frames <= 1 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left");
    ProgressBar::new(frames).with_style(style.expect("the template is valid"))
}
