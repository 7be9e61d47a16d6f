//! Runs an audit of some shaders against a Rust project.

use std::path::PathBuf;

use super::gather::Gatherer;
use super::judge::judge;
use super::options::RustOptions;
use super::report::Report;
use super::survey::{Shaders, Survey, Surveyor};
use crate::diagnostic::Result;
use crate::source::{Files, SHADER_EXTENSIONS};

/// Runs audits. Between them, it keeps what it knows of each file until the file changes.
#[derive(Default)]
pub struct Auditor {
    gatherer: Gatherer,
    surveyor: Surveyor,
}

impl Auditor {
    /// Compares the structs of the surveyed shaders with their partners in Rust.
    ///
    /// It fails only if the Rust project's files cannot be listed.
    pub fn run(
        &mut self,
        survey: &Survey,
        options: &RustOptions,
        files: &mut Files,
    ) -> Result<Report> {
        let index = self.gatherer.index(options, files)?;
        Ok(judge(survey, &index, &options.pairs))
    }

    /// Works out the WGSL side of an audit, which is of use without Rust too.
    pub fn survey(&mut self, shaders: Shaders, exclude: &[String], files: &mut Files) -> Survey {
        self.surveyor
            .survey(shaders, &mut self.gatherer.finder, exclude, files)
    }

    /// The files among `paths`, and the shaders under the folders among them.
    ///
    /// A folder that holds both the shaders and the Rust is walked only once.
    pub fn find_shaders(
        &mut self,
        paths: &[PathBuf],
        exclude: &[String],
        files: &mut Files,
    ) -> Result<Vec<PathBuf>> {
        let finder = &mut self.gatherer.finder;
        finder.find(paths, &SHADER_EXTENSIONS, exclude, files)
    }

    /// Forgets what is no longer needed. See [`Memo::sweep`](crate::source::Memo::sweep).
    pub fn sweep(&mut self, was_good: bool) {
        self.gatherer.sweep(was_good);
        self.surveyor.sweep(was_good);
    }
}
