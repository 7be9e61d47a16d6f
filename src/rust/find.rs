//! Finds the source files under the paths that the user gave, and the shaders near them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::walk::walk;
use crate::diagnostic::Result;
use crate::shader::package_root;
use crate::source::{Files, Memo, SHADER_EXTENSIONS, extension, folder_of};

/// Keeps the walk of each folder until something in that folder comes or goes.
#[derive(Default)]
pub(super) struct Finder {
    walks: Memo<PathBuf, Result<Arc<[PathBuf]>>>,
}

impl Finder {
    /// Each file among `paths`, whatever its name, and under each folder the files that
    /// have one of the `extensions` and are neither ignored nor excluded.
    pub fn find(
        &mut self,
        paths: &[PathBuf],
        extensions: &[&str],
        exclude: &[String],
        files: &mut Files,
    ) -> Result<Vec<PathBuf>> {
        let mut found = vec![];
        for path in paths {
            if !path.is_dir() {
                found.push(path.clone());
                continue;
            }
            let walked = self
                .walks
                .get(path.clone(), files, |files| walk(path, exclude, files))?;
            let wanted = walked.iter().filter(|file| has_extension(file, extensions));
            found.extend(wanted.cloned());
        }
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
        Ok(found)
    }

    /// The shaders that may import those under `targets`, or be joined to them: all in
    /// the same `shaders` folder, or else those beside a file.
    ///
    /// The user did not ask for these, so a folder that cannot be listed is no error.
    pub fn neighbours(
        &mut self,
        targets: &[PathBuf],
        exclude: &[String],
        files: &mut Files,
    ) -> Vec<PathBuf> {
        let mut roots = BTreeSet::new();
        let mut folders = BTreeSet::new();
        for target in targets {
            if let Some(root) = package_root(target.parent().unwrap_or(target)) {
                roots.insert(root.to_path_buf());
            } else if target.is_file() {
                folders.insert(folder_of(target));
            }
        }
        let roots: Vec<_> = roots.into_iter().collect();
        let mut found = self
            .find(&roots, &SHADER_EXTENSIONS, exclude, files)
            .unwrap_or_default();
        for folder in folders {
            let Ok(listing) = files.list(folder) else {
                continue;
            };
            let paths = listing.entries.iter().map(|entry| folder.join(&entry.name));
            found.extend(paths.filter(|path| has_extension(path, &SHADER_EXTENSIONS)));
        }
        found.sort();
        found
    }

    /// Keeps the newest walk of each folder, even if nothing has used it lately. While an
    /// index is up to date, nothing asks for its walk, but the next index will.
    pub fn sweep(&mut self) {
        self.walks.sweep_outdated();
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.contains(&extension(path).as_str())
}

/// A path that can be compared with others, however the user spelt it.
pub(super) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}
