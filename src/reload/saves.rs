//! The saves that have no outcome yet, and the events that settle them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::{Event, Outcome};

struct Save {
    since: Instant,
    /// The save was found valid, and waits only for its compile.
    is_valid: bool,
}

impl Save {
    fn new(since: Instant) -> Self {
        Self {
            since,
            is_valid: false,
        }
    }
}

#[derive(Default)]
pub(super) struct Saves {
    waiting: BTreeMap<PathBuf, Save>,
    events: Vec<Event>,
}

/// Saves that have been taken from the waiting ones to share an outcome.
pub(super) struct Batch {
    pub files: Vec<PathBuf>,
    since: Instant,
}

impl Saves {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// A file has new content. A valid save of it that still waits is superseded. Any
    /// other is taken for the first half of this one, and gets no event of its own.
    pub fn begin(&mut self, path: PathBuf, since: Instant) {
        if let Some(earlier) = self.waiting.get(&path)
            && earlier.is_valid
        {
            self.events.push(Event {
                outcome: Outcome::Superseded,
                files: vec![path.clone()],
                since: earlier.since,
            });
        }
        self.waiting.insert(path, Save::new(since));
    }

    /// A file needs an outcome again, though its content is the same. A save of it that
    /// still waits stands for both.
    pub fn repeat(&mut self, path: PathBuf, since: Instant) {
        self.waiting.entry(path).or_insert(Save::new(since));
    }

    pub fn mark_all_valid(&mut self) {
        for save in self.waiting.values_mut() {
            save.is_valid = true;
        }
    }

    /// Takes the waiting saves of the files that `is_wanted` picks, if there are any.
    pub fn take(&mut self, is_wanted: impl Fn(&Path) -> bool) -> Option<Batch> {
        let mut batch = None;
        for (path, save) in self.waiting.extract_if(.., |path, _| is_wanted(path)) {
            let batch = batch.get_or_insert(Batch {
                files: vec![],
                since: save.since,
            });
            batch.files.push(path);
            batch.since = batch.since.min(save.since);
        }
        batch
    }

    pub fn settle(&mut self, batch: Batch, outcome: Outcome) {
        let Batch { mut files, since } = batch;
        files.sort();
        files.dedup();
        self.events.push(Event {
            outcome,
            files,
            since,
        });
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }
}
