//! Shader files that may be imported into one another or joined, in ways that wgslive need not know.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::Outline;
use crate::source::{best, shared_folders};

pub struct FileSet<'a> {
    pub files: &'a [Arc<Outline>],
    /// Most files need no other, so this waits until one does.
    by_name: OnceCell<HashMap<&'a str, Vec<&'a Arc<Outline>>>>,
}

impl<'a> FileSet<'a> {
    pub fn new(files: &'a [Arc<Outline>]) -> Self {
        Self {
            files,
            by_name: OnceCell::new(),
        }
    }

    /// The files that declare `name`.
    pub fn declaring(&self, name: &str) -> &[&'a Arc<Outline>] {
        let by_name = self.by_name.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            for file in self.files {
                for name in file.declared_names() {
                    by_name.entry(name).or_default().push(file);
                }
            }
            by_name
        });
        by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files that `user` most likely takes `name` from: those that it imports, or else the nearest libraries.
    pub fn sources_of(&self, name: &str, user: &Outline) -> Vec<&'a Arc<Outline>> {
        best(self.declaring(name).iter().copied(), |file| {
            let path = &file.source.path;
            let is_imported = path
                .file_stem()
                .is_some_and(|stem| user.imports_word(&stem.to_string_lossy()));
            (
                is_imported,
                shared_folders(path, &user.source.path),
                !file.has_entry_point,
            )
        })
    }
}
