//! Reads a Rust project into an [`Index`], and scans again only the files that change.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::find::{Finder, canonical};
use super::manifest::Packages;
use super::options::RustOptions;
use super::pairing::Index;
use super::types::{ProjectFile, RustFile};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::source::{File, Files, Memo, Role, folder_of};
use crate::threads::map_in_parallel;

/// Keeps the index of a project, and the scan of each of its files.
#[derive(Default)]
pub struct Gatherer {
    pub(super) finder: Finder,
    indices: Memo<RustOptions, Result<Arc<Index>>>,
    scans: Scans,
}

impl Gatherer {
    /// The index of the Rust files under `options.paths`, as they are now.
    pub fn index(&mut self, options: &RustOptions, files: &mut Files) -> Result<Arc<Index>> {
        self.indices.get(options.clone(), files, |files| {
            let roots: Vec<_> = options.paths.iter().map(|path| root_of(path)).collect();
            let paths = self.finder.find(&roots, &["rs"], &options.exclude, files)?;
            let unreadable = self.scans.update(paths, files);
            Ok(Arc::new(self.scans.index(&roots, unreadable, files)))
        })
    }

    pub(super) fn sweep(&mut self, was_good: bool) {
        self.finder.sweep();
        self.indices.sweep(was_good);
    }
}

/// Where to look for Rust files. A manifest stands for its package's folder.
fn root_of(path: &Path) -> PathBuf {
    if path.ends_with("Cargo.toml") {
        folder_of(path).into()
    } else {
        path.into()
    }
}

/// What one version of a Rust file declares.
struct Scan {
    version: Arc<File>,
    canonical_path: Arc<Path>,
    result: Result<Arc<RustFile>>,
}

impl Scan {
    fn of(version: &Arc<File>) -> Self {
        let result = match version.decode() {
            Ok(source) => RustFile::scan(&source).map(Arc::new),
            Err(error) => Err(Diagnostic::unreadable(&version.path, &error)),
        };
        Self {
            version: version.clone(),
            canonical_path: canonical(&version.path).into(),
            result,
        }
    }
}

/// The newest scan of each file of the project.
#[derive(Default)]
struct Scans {
    by_path: HashMap<PathBuf, Scan>,
}

impl Scans {
    /// Scans those of `paths` that are new or have changed, and forgets all other paths.
    /// Returns a diagnostic for each file that cannot be read.
    fn update(&mut self, paths: Vec<PathBuf>, files: &mut Files) -> Vec<Diagnostic> {
        let mut earlier = std::mem::take(&mut self.by_path);
        let mut changed = vec![];
        let mut unreadable = vec![];
        for path in paths {
            match (files.read(&path, Role::Rust), earlier.remove(&path)) {
                (Ok(version), Some(scan)) if Arc::ptr_eq(&version, &scan.version) => {
                    self.by_path.insert(path, scan);
                }
                (Ok(version), _) => changed.push(version),
                (Err(error), _) => unreadable.push(Diagnostic::unreadable(&path, &error)),
            }
        }
        for scan in map_in_parallel(&changed, Scan::of) {
            self.by_path.insert(scan.version.path.clone(), scan);
        }
        unreadable
    }

    /// Indexes the files that could be parsed. The others join the `problems`.
    fn index(&self, roots: &[PathBuf], mut problems: Vec<Diagnostic>, files: &mut Files) -> Index {
        let mut packages = Packages::default();
        let mut parsed = vec![];
        for scan in self.by_path.values() {
            match &scan.result {
                Ok(content) => parsed.push(ProjectFile {
                    content: content.clone(),
                    package: packages.around(folder_of(&scan.canonical_path), files),
                    canonical_path: scan.canonical_path.clone(),
                    is_named: roots.contains(&content.source.path),
                }),
                Err(problem) => problems.push(problem.clone()),
            }
        }
        problems.sort_by(|a, b| a.path().cmp(&b.path()));
        // The audit goes on without these files, so they fail nothing.
        for problem in &mut problems {
            problem.severity = Severity::Warning;
        }
        Index::new(parsed, problems)
    }
}
