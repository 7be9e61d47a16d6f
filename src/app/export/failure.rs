//! Why an export has failed.

use std::fmt::Display;
use std::path::Path;

use crate::diagnostic::Diagnostic;
use crate::source::shown;

#[derive(Debug)]
pub enum Failure {
    /// Something is wrong in the user's files.
    Scene(Diagnostic),
    /// Something else is wrong: the output's name, the disk or ffmpeg.
    Output(String),
}

impl Failure {
    pub(super) fn writing(path: &Path, cause: impl Display) -> Self {
        Self::Output(format!("cannot write `{}`: {cause}", shown(path)))
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Self::Scene(error)
    }
}
