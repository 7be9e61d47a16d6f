//! The two languages that a config may be written in.

use std::path::Path;

use crate::source::extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Ron,
    /// JSON with comments and trailing commas.
    Json,
}

impl Language {
    /// A file is JSON if its extension starts with `json`, as `jsonc` does, and else RON.
    pub fn of(path: &Path) -> Self {
        if extension(path).starts_with("json") {
            Self::Json
        } else {
            Self::Ron
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ron => "RON",
            Self::Json => "JSON",
        }
    }

    /// The brackets round a whole config.
    pub fn record_brackets(self) -> [char; 2] {
        match self {
            Self::Ron => ['(', ')'],
            Self::Json => ['{', '}'],
        }
    }
}
