//! Tells the terminal what a [`Player`] has done: events, diagnostics, and what is new
//! in the scene.

use std::sync::Arc;
use std::time::Instant;

use super::terminal::{eprint, print};
use crate::diagnostic::{Diagnostic, Format, list};
use crate::reload::{Event, Outcome};
use crate::render::Player;
use crate::scene::plan::{Facts, Plan};
use crate::source::shown;

/// Remembers what it has told, so that nothing is told again at each save.
pub struct Reporter {
    prints_events: bool,
    told_plan: Option<Arc<Plan>>,
    told_diagnostics: Vec<String>,
}

impl Reporter {
    /// `prints_events` is the flag `--events`.
    pub fn new(prints_events: bool) -> Self {
        Self {
            prints_events,
            told_plan: None,
            told_diagnostics: vec![],
        }
    }

    /// Tells the player's news, and returns the notices that a window should show too.
    /// Call it once a frame is presented or written, or if there is none to wait for.
    pub fn report(&mut self, player: &mut Player) -> Vec<String> {
        let Some(news) = player.take_news() else {
            return vec![];
        };
        for event in &news.events {
            self.tell_event(event);
        }
        let mut notices = news.notices;
        if let Some(plan) = news.plan {
            notices.extend(self.tell_plan(plan));
        }
        self.tell_diagnostics(&player.diagnostics);
        notices
    }

    /// Prints the event as a line of JSON, if `--events` asks for that.
    pub fn print_event(&self, event: &Event) {
        if self.prints_events {
            print(&event.json(Instant::now()).to_string());
        }
    }

    fn tell_event(&self, event: &Event) {
        self.print_event(event);
        if let Outcome::Applied { change, .. } = event.outcome {
            let names: Vec<_> = event.files.iter().map(|path| shown(path)).collect();
            let milliseconds = event.milliseconds(Instant::now());
            log::info!(
                "{} in {milliseconds:.1} ms ({})",
                list(&names),
                change.name()
            );
        }
    }

    fn tell_diagnostics(&mut self, diagnostics: &[Diagnostic]) {
        let texts: Vec<_> = diagnostics
            .iter()
            .map(|diagnostic| diagnostic.format(Format::Human))
            .collect();
        for text in &texts {
            if !self.told_diagnostics.contains(text) {
                eprint(text);
            }
        }
        self.told_diagnostics = texts;
    }

    /// Tells what differs from the last plan, and returns the notices among that.
    fn tell_plan(&mut self, plan: Arc<Plan>) -> Vec<String> {
        let mut told_lines = vec![];
        let mut notices = vec![];
        if let Some(old) = &self.told_plan {
            told_lines = lines_about(&old.facts);
            notices = notices_between(old, &plan);
        }
        for line in lines_about(&plan.facts) {
            if !told_lines.contains(&line) {
                log::info!("{line}");
            }
        }
        for notice in &notices {
            log::info!("{notice}");
        }
        self.told_plan = Some(plan);
        notices
    }
}

/// Which config is in use, which layout checks hold, and what may surprise the user.
fn lines_about(facts: &Facts) -> Vec<String> {
    let mut lines = vec![facts.config_line()];
    lines.extend(facts.checks.iter().cloned());
    lines.extend(facts.surprises());
    lines
}

/// What an edit has ended or restarted, which the user may not have meant.
fn notices_between(old: &Plan, new: &Plan) -> Vec<String> {
    let mut notices = vec![];
    if old.facts.keeps_contract && !new.facts.keeps_contract {
        let notice = "the layout check of `LightUniforms` no longer applies: \
                      no struct of that name has an array of lights";
        notices.push(notice.to_owned());
    }
    for buffer in &new.buffers {
        let mut same_name = old.buffers.iter().filter(|old| old.name == buffer.name);
        if same_name.any(|old| old != buffer) {
            notices.push(format!(
                "`{}` starts again, because its type, length or first values changed",
                buffer.name
            ));
        }
    }
    notices
}
