//! The saves that have no outcome yet, and the events that settle them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use super::{Event, Outcome};

struct Save {
    since: Instant,
    /// It was valid, and waits for its compile.
    is_building: bool,
}

#[derive(Default)]
pub struct Saves {
    waiting: BTreeMap<PathBuf, Save>,
    events: Vec<Event>,
}

impl Saves {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// A file has new content. The halves of one save count once.
    pub fn begin(&mut self, path: PathBuf, since: Instant) {
        if let Some(earlier) = self
            .waiting
            .insert(
                path.clone(),
                Save {
                    since,
                    is_building: false,
                },
            )
            .filter(|earlier| earlier.is_building)
        {
            self.events.push(Event {
                outcome: Outcome::Superseded,
                files: vec![path],
                since: earlier.since,
            });
        }
    }

    /// A file was saved with the bytes that it had.
    pub fn repeat(&mut self, path: PathBuf, since: Instant) {
        self.waiting.entry(path).or_insert(Save {
            since,
            is_building: false,
        });
    }

    pub fn mark_building(&mut self) {
        self.waiting
            .values_mut()
            .for_each(|save| save.is_building = true);
    }

    /// Gives an outcome to the saves that `covered` picks, if there are any. `also` are files that share it.
    pub fn settle(
        &mut self,
        covered: impl Fn(&PathBuf) -> bool,
        also: Vec<PathBuf>,
        outcome: impl FnOnce(&[PathBuf]) -> Outcome,
    ) {
        let settled: Vec<_> = self
            .waiting
            .extract_if(.., |path, _| covered(path))
            .collect();
        let Some(since) = settled.iter().map(|(_, save)| save.since).min() else {
            return;
        };
        let mut files: Vec<_> = settled
            .into_iter()
            .map(|(path, _)| path)
            .chain(also)
            .collect();
        files.sort();
        files.dedup();
        self.events.push(Event {
            outcome: outcome(&files),
            files,
            since,
        });
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
