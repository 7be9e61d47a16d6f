//! The loop guard, which makes sure that no shader can hang the GPU.
//!
//! A loop is *plain* if its code shows that it ends soon enough: see `trips.rs`. Every
//! other loop is *guarded*: each of its iterations is charged to a *budget*, and when
//! that is spent, the loop writes a *report* into a buffer and breaks.
//!
//! `survey.rs` chooses the loops to guard, and `guard.rs` rewrites them.
//!
//! The `unsafe` block in `render/pipeline.rs` relies on this module. So a match here must
//! name every variant, unless an unknown variant can only make a loop guarded.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

mod cut_check;
mod guard;
mod lockstep;
mod magenta;
mod report;
mod survey;
mod trips;

use naga::Module;
use wgpu_types::{DownlevelFlags, Features};

use super::own_slots::report_slot;
use super::usage::Usage;
use crate::shader::{Capabilities, Shader, StageKind};
use crate::source::Span;
use guard::GuardOptions;
use lockstep::Lockstep;
use survey::Survey;

/// The largest budget on lavapipe, which ends an invocation's loops by itself after
/// 65,535 iterations in all, and says nothing.
pub const SOFTWARE_LOOP_LIMIT: u32 = 60_000;

/// lavapipe also counts an iteration for each loop that is not entered, so plain loops
/// are trusted only well below its limit.
const SOFTWARE_PLAIN_LOOP_LIMIT: u32 = SOFTWARE_LOOP_LIMIT / 2;

/// The guarded loops of a stage.
#[derive(Debug, Default)]
pub struct Loops {
    /// Where each loop is in the linked text, by the number under which it reports.
    spans: Vec<naga::Span>,
    /// Whether the device lets this stage write to a buffer, as a report needs.
    pub can_report: bool,
}

impl Loops {
    /// Whether a report says that the driver ended a loop, and not the budget.
    pub fn is_cut_by_driver(report: u32) -> bool {
        report::loop_number(report).is_none()
    }

    /// The head of the loop that a report names, or else of the last guarded loop.
    pub fn place(&self, report: u32, shader: &Shader) -> Option<Span> {
        let whole_loop = match report::loop_number(report) {
            Some(number) => self.spans.get(number)?,
            None => self.spans.last()?,
        };
        head_of_loop(*whole_loop, shader)
    }
}

/// The text of a loop in the user's file, from its keyword to its `{` or the line's end.
fn head_of_loop(whole_loop: naga::Span, shader: &Shader) -> Option<Span> {
    let range = whole_loop.to_range()?;
    let from_keyword = shader.linked.text()[range.clone()].trim_start();
    let keyword_start = range.end - from_keyword.len();

    let keyword = shader.linked.place(keyword_start..keyword_start + 1)?;
    let start = keyword.range.start;
    let rest = &keyword.source.text[start..];
    let head = rest.split(['{', '\n']).next()?.trim_end();
    Some(keyword.source.span(start..start + head.len()))
}

/// Guards the loops of a module with one entry point. Gives `None` if all are plain.
pub fn guard_loops(
    module: &mut Module,
    kind: StageKind,
    usage: &Usage,
    budget: u32,
    capabilities: &Capabilities,
) -> Option<Loops> {
    let driver_cuts_loops = capabilities.quirks.cuts_long_loops;
    let most_unguarded = if driver_cuts_loops {
        budget.min(SOFTWARE_PLAIN_LOOP_LIMIT)
    } else {
        budget
    };
    if ends_within(module, most_unguarded) {
        return None;
    }

    let can_report = can_write_buffers(kind, capabilities);
    let options = GuardOptions {
        budget,
        report_slot: can_report.then(|| report_slot(kind)),
        lockstep: Lockstep::of(module, usage.workgroup_bytes, capabilities),
    };
    let guarded = guard::guard(module, options);
    if guarded.spans.is_empty() {
        return None;
    }
    match guarded.report {
        Some(report) if driver_cuts_loops => cut_check::report_cut_loops(module, report),
        None if kind == StageKind::Fragment => magenta::mark_pixels(module, guarded.budgets[0]),
        _ => {}
    }
    Some(Loops {
        spans: guarded.spans,
        can_report,
    })
}

/// Whether the driver may end one of the module's loops by itself.
pub fn may_be_cut_by_driver(module: &Module, capabilities: &Capabilities) -> bool {
    capabilities.quirks.cuts_long_loops && !ends_within(module, SOFTWARE_PLAIN_LOOP_LIMIT)
}

/// Whether an invocation is sure to make at most `limit` iterations in all its loops.
fn ends_within(module: &Module, limit: u32) -> bool {
    let survey = Survey::of(module, limit);
    survey.plain_iterations <= u64::from(limit) && !survey.needs_guard.contains(&true)
}

fn can_write_buffers(kind: StageKind, capabilities: &Capabilities) -> bool {
    let Capabilities {
        features,
        downlevel,
        ..
    } = capabilities;
    match kind {
        StageKind::Vertex => features.contains(Features::VERTEX_WRITABLE_STORAGE),
        StageKind::Fragment => downlevel.contains(DownlevelFlags::FRAGMENT_WRITABLE_STORAGE),
        StageKind::Compute => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{cutting_long_loops, fragment, parse, shader, validate};

    /// Guards a fragment stage that runs `statements`, which must stay valid.
    fn guard(statements: &str, capabilities: &Capabilities) -> Option<Loops> {
        let mut module = parse(&fragment("", statements));
        let loops = guard_loops(
            &mut module,
            StageKind::Fragment,
            &Usage::default(),
            SOFTWARE_LOOP_LIMIT,
            capabilities,
        );
        validate(&module);
        loops
    }

    #[test]
    fn plain_loops_pay_nothing() {
        let nested = "for (var i = 0; i < 64; i++) {
            for (var j = 8.0; j > 1.0; j *= 0.5) { x += j; }
        }";
        assert!(guard(nested, &Capabilities::desktop()).is_none());
    }

    #[test]
    fn any_other_loop_is_guarded() {
        let loops = guard("while x < 9.0 { x += 1.0; }", &Capabilities::desktop());
        assert!(loops.unwrap().can_report);
    }

    #[test]
    fn a_stage_that_cannot_write_buffers_is_guarded_with_no_report() {
        let mut capabilities = Capabilities::desktop();
        capabilities.downlevel -= DownlevelFlags::FRAGMENT_WRITABLE_STORAGE;
        let loops = guard("while x < 9.0 { x += 1.0; }", &capabilities);
        assert!(!loops.unwrap().can_report);
    }

    #[test]
    fn a_long_plain_loop_is_guarded_only_where_the_driver_may_cut_it() {
        let long = "for (var i = 0; i < 40000; i++) { x += 1.0; }";
        assert!(guard(long, &Capabilities::desktop()).is_none());
        assert!(guard(long, &cutting_long_loops()).is_some());
    }

    #[test]
    fn a_report_leads_to_the_head_of_its_loop() {
        let statements = "while x < 1.0 { x *= 2.0; }\nwhile x > 2.0\n{ x *= 0.5; }";
        let loops = guard(statements, &Capabilities::desktop()).unwrap();
        let shader = shader(&fragment("", statements));
        let head = |report| loops.place(report, &shader).unwrap().text().to_owned();
        assert_eq!(head(0), "while x < 1.0");
        assert_eq!(head(1), "while x > 2.0");
        assert_eq!(head(report::CUT_BY_DRIVER), "while x > 2.0");
    }
}
