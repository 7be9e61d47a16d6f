//! `wgslive check`.

use std::sync::mpsc;
use std::time::Instant;

use super::args::Check;
use super::{Outcome, Stop, require_all};
use crate::app::terminal::{eprint, print};
use crate::diagnostic::{Format, has_errors};
use crate::scene::check::{Checker, Findings, Options};
use crate::scene::plan::Request;
use crate::source::Files;
use crate::watch::Watch;

pub(super) fn run(check: Check) -> Outcome {
    require_all(
        check
            .targets
            .iter()
            .chain(&check.config)
            .chain(&check.rust.paths),
    )?;
    let request = Request {
        config: check.config,
        rust: check.rust.into(),
        ..Request::new("", check.features)
    };
    let options = Options {
        paths: check.targets,
        request,
        layout_only: check.layout_only,
        deny_unjudged: check.deny_unjudged,
    };
    let (mut checker, mut files) = (Checker::default(), Files::default());
    if check.watch {
        watch(&options, check.format, checker, files);
    }
    let (findings, _) = checker.check(&options, &mut files);
    show(&findings, check.format);
    let fails = has_errors(&findings.diagnostics);
    // Freeing the syntax of thousands of files takes longer than leaving does.
    std::mem::forget((checker, files, findings));
    if fails { Err(Stop::Findings) } else { Ok(()) }
}

fn show(findings: &Findings, format: Format) {
    if !findings.diagnostics.is_empty() {
        print(
            &findings
                .diagnostics
                .iter()
                .map(|diagnostic| diagnostic.format(format))
                .collect::<Vec<_>>()
                .join("\n"),
        );
    }
    // Programs read the other formats line by line.
    if format == Format::Human {
        print(&findings.summary())
    } else {
        eprint(&findings.summary())
    }
}

fn watch(options: &Options, format: Format, mut checker: Checker, mut files: Files) -> ! {
    let (sender, signals) = mpsc::channel();
    let mut watch = Watch::new(move |signal| sender.send(signal).unwrap_or_default());
    let (mut held, mut is_stale) = (None, true);
    loop {
        if is_stale {
            let (findings, snapshot) = checker.check(options, &mut files);
            files.keep_only(&snapshot);
            held = Some(findings);
        }
        if let Some(findings) =
            held.take_if(|findings| !(has_errors(&findings.diagnostics) && watch.is_unsettled()))
        {
            show(&findings, format);
        }
        watch.follow(&files);
        let first =
            signals.recv_timeout(watch.deadline().saturating_duration_since(Instant::now()));
        first
            .into_iter()
            .chain(signals.try_iter())
            .for_each(|signal| watch.note(signal));
        is_stale = !watch.changes(&mut files).changed.is_empty();
    }
}
