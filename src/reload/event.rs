//! The outcome of a save, as `--events` prints it.

use std::path::PathBuf;
use std::time::Instant;

use serde_json::json;

use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug)]
pub struct Event {
    pub outcome: Outcome,
    pub files: Vec<PathBuf>,
    /// When the save was noticed.
    pub since: Instant,
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// `preview`: a twin or a draft draws it, until the exact shader is compiled.
    Applied {
        change: Change,
        preview: bool,
    },
    Rejected(Vec<Diagnostic>),
    Unchanged,
    Superseded,
}

/// The most that differs between two plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Code,
    Number,
    Asset,
    Values,
}

impl Change {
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
    pub fn milliseconds(&self) -> f64 {
        (self.since.elapsed().as_secs_f64() * 1e5).round() / 100.0
    }

    pub fn json(&self) -> serde_json::Value {
        let mut line = match &self.outcome {
            Outcome::Applied { change, preview } => {
                json!({"event": "applied", "kind": change.name(), "ms": self.milliseconds(), "preview": preview})
            }
            Outcome::Rejected(diagnostics) => {
                json!({"event": "rejected", "diagnostics": diagnostics.iter().map(Diagnostic::json).collect::<Vec<_>>()})
            }
            Outcome::Unchanged => json!({"event": "unchanged"}),
            Outcome::Superseded => json!({"event": "superseded"}),
        };
        line["files"] = self
            .files
            .iter()
            .map(|path| path.to_string_lossy())
            .collect();
        line
    }
}
