//! Tells the terminal what a [`Player`] has done: events, diagnostics, and what is new in the scene.

use std::sync::Arc;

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
    pub fn new(prints_events: bool) -> Self {
        Self {
            prints_events,
            told_plan: None,
            told_diagnostics: vec![],
        }
    }

    /// Call it once a frame is presented or written, or if there is none to wait for. It returns the notices that a
    /// window should show too.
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

    pub fn tell_event(&self, event: &Event) {
        if self.prints_events {
            print(&event.json().to_string());
        }
        if let Outcome::Applied { change, .. } = event.outcome {
            let names: Vec<_> = event.files.iter().map(|path| shown(path)).collect();
            log::info!(
                "{} in {:.1} ms ({})",
                list(&names),
                event.milliseconds(),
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

    /// Returns the notices among what it has told.
    fn tell_plan(&mut self, plan: Arc<Plan>) -> Vec<String> {
        let old = self.told_plan.replace(plan.clone());
        let told = old
            .as_ref()
            .map(|old| lines_about(&old.facts))
            .unwrap_or_default();
        for line in lines_about(&plan.facts) {
            if !told.contains(&line) {
                log::info!("{line}");
            }
        }
        let notices = old
            .map(|old| notices_between(&old, &plan))
            .unwrap_or_default();
        for notice in &notices {
            log::info!("{notice}");
        }
        notices
    }
}

fn lines_about(facts: &Facts) -> Vec<String> {
    let mut lines = vec![facts.config_news()];
    lines.extend(facts.checks.iter().cloned());
    lines.extend(facts.default_news());
    lines
}

/// What an edit has ended or restarted, which the user may not have meant.
fn notices_between(old: &Plan, new: &Plan) -> Vec<String> {
    let mut notices = vec![];
    if old.facts.keeps_contract && !new.facts.keeps_contract {
        notices.push("the layout check of `LightUniforms` no longer applies: no struct of that name has an array of lights".to_owned());
    }
    for buffer in &new.buffers {
        if old
            .buffers
            .iter()
            .any(|old| old.name == buffer.name && old != buffer)
        {
            notices.push(format!(
                "`{}` starts again, because its type, length or first values changed",
                buffer.name
            ));
        }
    }
    notices
}
