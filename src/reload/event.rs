//! The outcome of a save, as `--events` prints it.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;

/// The outcome of one save, or of several that share it.
#[derive(Clone, Debug)]
pub struct Event {
    pub outcome: Outcome,
    pub files: Vec<PathBuf>,
    /// When the first of the saves was noticed.
    pub since: Instant,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// The save shows, or has cleared an error.
    Applied {
        change: Change,
        /// A preview draws the save until its exact pipelines are compiled.
        preview: bool,
    },
    /// The files have an error, and the last good picture stays.
    Rejected(Vec<Diagnostic>),
    /// The save changes nothing that is drawn.
    Unchanged,
    /// A newer save came before this one showed.
    Superseded,
}

/// The most that differs between two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Code,
    /// The code differs only in its numbers.
    Number,
    /// An image or a mesh differs.
    Asset,
    Values,
}

impl Change {
    /// The `kind` of an event, as users read it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Number => "number",
            Self::Asset => "asset",
            Self::Values => "values",
        }
    }
}

impl Event {
    pub fn is_applied(&self) -> bool {
        matches!(self.outcome, Outcome::Applied { .. })
    }

    /// The time from the save to `now`, to two decimal places.
    pub fn milliseconds(&self, now: Instant) -> f64 {
        let milliseconds = (now - self.since).as_secs_f64() * 1000.0;
        (milliseconds * 100.0).round() / 100.0
    }

    /// The line that `--events` prints at the time `now`.
    pub fn json(&self, now: Instant) -> Value {
        let mut line = match &self.outcome {
            Outcome::Applied { change, preview } => json!({
                "event": "applied",
                "kind": change.name(),
                "ms": self.milliseconds(now),
                "preview": preview,
            }),
            Outcome::Rejected(diagnostics) => {
                let diagnostics: Vec<_> = diagnostics.iter().map(Diagnostic::json).collect();
                json!({"event": "rejected", "diagnostics": diagnostics})
            }
            Outcome::Unchanged => json!({"event": "unchanged"}),
            Outcome::Superseded => json!({"event": "superseded"}),
        };
        let files = self.files.iter().map(|path| path.to_string_lossy());
        line["files"] = files.collect();
        line
    }
}
