//! `wgslive check`: prints what is wrong in the user's files, once or at every save.

use super::args::Check;
use super::{Outcome, Stop, require_all};
use crate::app::terminal::{eprint, print};
use crate::diagnostic::{Format, has_errors};
use crate::scene::check::{Checker, Findings, Options};
use crate::scene::plan::Request;
use crate::source::Files;
use crate::watch::{Watch, Writing};

pub(super) fn run(check: Check) -> Outcome {
    require_all(&check.targets)?;
    require_all(&check.config)?;
    require_all(&check.rust.paths)?;
    let request = Request {
        config: check.config,
        rust: check.rust.into(),
        // The checker puts in each shader in turn.
        ..Request::new("", check.features)
    };
    let options = Options {
        paths: check.targets,
        request,
        layout_only: check.layout_only,
        deny_unjudged: check.deny_unjudged,
    };
    if check.watch {
        check_at_every_save(&options, check.format)
    } else {
        check_once(&options, check.format)
    }
}

fn check_once(options: &Options, format: Format) -> Outcome {
    let (findings, _) = Checker::default().check(options, &mut Files::default());
    show(&findings, format);
    if has_errors(&findings.diagnostics) {
        return Err(Stop::Findings);
    }
    Ok(())
}

fn check_at_every_save(options: &Options, format: Format) -> ! {
    let mut checker = Checker::default();
    let mut files = Files::default();
    let mut watch: Watch = Watch::default();
    loop {
        let (findings, snapshot) = checker.check(options, &mut files);
        files.keep_only(&snapshot);
        let has_error = has_errors(&findings.diagnostics);
        let mut is_shown = false;
        // The findings hold until a file changes.
        loop {
            let may_be_half_saved = has_error && watch.writing() == Writing::Unfinished;
            if !is_shown && !may_be_half_saved {
                show(&findings, format);
                is_shown = true;
            }
            if !watch.wait(&mut files, None).changes.changed.is_empty() {
                break;
            }
        }
    }
}

fn show(findings: &Findings, format: Format) {
    let diagnostics = findings.diagnostics.iter();
    let texts: Vec<_> = diagnostics.map(|one| one.format(format)).collect();
    if !texts.is_empty() {
        print(&texts.join("\n"));
    }
    if format == Format::Human {
        print(&findings.summary());
    } else {
        // Programs read the other formats line by line, and expect only diagnostics.
        eprint(&findings.summary());
    }
}
