//! Finds the files that may declare a name, without resolving any import.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::Outline;
use crate::source::{best, shared_folders};

type FilesByName<'a> = HashMap<&'a str, Vec<&'a Arc<Outline>>>;

/// Shader files that the user's program may import into one another or join, in ways
/// that wgslive need not know.
pub struct FileSet<'a> {
    pub files: &'a [Arc<Outline>],
    /// Most files need no other, so this index is built only when a file does.
    by_declared_name: OnceCell<FilesByName<'a>>,
}

impl<'a> FileSet<'a> {
    pub fn new(files: &'a [Arc<Outline>]) -> Self {
        Self {
            files,
            by_declared_name: OnceCell::new(),
        }
    }

    /// The files that declare `name`.
    pub fn declaring(&self, name: &str) -> &[&'a Arc<Outline>] {
        let index = self.by_declared_name.get_or_init(|| self.build_index());
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files from which `user` most likely takes `name`. A file that `user` imports
    /// ranks first, then a nearer file, and then a library, which has no entry point.
    pub fn sources_of(&self, name: &str, user: &Outline) -> Vec<&'a Arc<Outline>> {
        best(self.declaring(name).iter().copied(), |file| {
            let path = &file.source.path;
            let is_imported = path
                .file_stem()
                .is_some_and(|stem| user.imports_word(&stem.to_string_lossy()));
            let nearness = shared_folders(path, &user.source.path);
            let is_library = !file.has_entry_point;
            (is_imported, nearness, is_library)
        })
    }

    fn build_index(&self) -> FilesByName<'a> {
        let mut index = FilesByName::new();
        for file in self.files {
            for name in file.declared_names() {
                index.entry(name).or_default().push(file);
            }
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    /// The file from which `app/main.wgsl`, with this text, takes `Light`.
    fn source_of_light(user: &str) -> String {
        let files = [
            ("far/lights.wgsl", "struct Light { a: f32 }"),
            ("app/common.wgsl", "struct Light { a: f32 }"),
            (
                "app/other.wgsl",
                "struct Light { a: f32 } @compute fn f() {}",
            ),
        ];
        let files = files.map(|(path, text)| Outline::of(&Source::new(path, text)));
        let user = Outline::of(&Source::new("app/main.wgsl", user));
        let sources = FileSet::new(&files).sources_of("Light", &user);
        assert_eq!(sources.len(), 1);
        sources[0].source.path.display().to_string()
    }

    #[test]
    fn an_imported_file_wins_over_a_nearer_one() {
        assert_eq!(source_of_light("#import lights::Light"), "far/lights.wgsl");
    }

    #[test]
    fn without_an_import_the_nearest_library_wins() {
        assert_eq!(source_of_light(""), "app/common.wgsl");
    }
}
