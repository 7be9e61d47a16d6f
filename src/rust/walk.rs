//! Lists the files under a folder, apart from those that .gitignore or `--exclude` leave out.
//!
//! Every name comes from the listing that [`Files`] holds and follows. A second look at the disk could differ from
//! that listing, and a file that came or went between the two would never be noticed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{IncrementalIgnore, WalkBuilder};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{CACHE_TAG, Files, IGNORE_FILES, Listing, ReadError, Role};

/// The files under `root` that a [`Listing`] has.
pub(super) fn walk(root: &Path, exclude: &[String], files: &mut Files) -> Result<Arc<[PathBuf]>> {
    let listing = files
        .list(root)
        .map_err(|error| Diagnostic::unreadable(root, &error))?;
    let mut walk = Walk {
        root,
        ignored: WalkBuilder::new(root)
            .require_git(false)
            .build_matchers()
            .remove(0),
        // A pattern may start at the folder that is walked, or where the command was typed.
        excluded: [patterns(root, exclude)?, patterns(Path::new("."), exclude)?],
        files,
        found: vec![],
    };
    walk.follow_ignore_files(root, &listing)?;
    walk.visit(Path::new(""), &listing);
    Ok(walk.found.into())
}

/// Whether `--exclude` covers a file or a folder above it.
pub fn is_excluded(file: &Path, exclude: &[String]) -> bool {
    let Ok(patterns) = patterns(Path::new("."), exclude) else {
        return false;
    };
    file.ancestors()
        .any(|path| patterns.matched(path, path != file).is_ignore())
}

struct Walk<'a> {
    root: &'a Path,
    /// What the ignore files leave out, and hidden names.
    ignored: IncrementalIgnore,
    excluded: [Gitignore; 2],
    files: &'a mut Files,
    found: Vec<PathBuf>,
}

impl Walk<'_> {
    /// `folder` is relative to the root.
    fn visit(&mut self, folder: &Path, listing: &Listing) {
        for entry in &listing.entries {
            let relative = folder.join(&entry.name);
            let path = self.root.join(&relative);
            if self
                .excluded
                .iter()
                .any(|patterns| patterns.matched(&path, entry.is_folder).is_ignore())
            {
                continue;
            }
            if self.ignored.matched(&relative, entry.is_folder).is_ignore() {
                continue;
            }
            if !entry.is_folder {
                self.found
                    .push(path.strip_prefix(".").unwrap_or(&path).into());
            } else if let Ok(inner) = self.files.list(&path)
                && !inner.has(CACHE_TAG)
                && self.follow_ignore_files(&path, &inner).is_ok()
            {
                self.visit(&relative, &inner);
            }
        }
    }

    /// The matcher opens these by itself. They are read here first, so that an edit to one is noticed, and because a
    /// pipe would never answer.
    fn follow_ignore_files(&mut self, folder: &Path, listing: &Listing) -> Result<()> {
        for name in IGNORE_FILES.into_iter().filter(|name| listing.has(name)) {
            let path = folder.join(name);
            if let Err(error @ ReadError::NotAFile) = self.files.read(&path, Role::Rust) {
                return Err(Diagnostic::unreadable(&path, &error));
            }
        }
        Ok(())
    }
}

/// `exclude` as a .gitignore file in `base` would mean it.
fn patterns(base: &Path, exclude: &[String]) -> Result<Gitignore> {
    let bad_pattern = |error: ignore::Error| {
        Diagnostic::error(Code::Usage, error.to_string())
            .help("write `--exclude` patterns as in .gitignore")
    };
    let mut patterns = GitignoreBuilder::new(base);
    for pattern in exclude {
        patterns.add_line(None, pattern).map_err(bad_pattern)?;
    }
    patterns.build().map_err(bad_pattern)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    struct Tree {
        root: tempfile::TempDir,
        files: Files,
    }

    impl Tree {
        fn with(names: &[&str]) -> Self {
            let tree = Self {
                root: tempfile::tempdir().unwrap(),
                files: Files::default(),
            };
            for name in names {
                tree.write(name, "");
            }
            tree
        }

        fn write(&self, name: &str, text: &str) {
            let path = self.root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }

        fn walk(&mut self) -> Vec<PathBuf> {
            let found = walk(self.root.path(), &[], &mut self.files).unwrap();
            found
                .iter()
                .map(|path| path.strip_prefix(self.root.path()).unwrap().into())
                .collect()
        }

        fn has_changed(&mut self) -> bool {
            !self.files.refresh(&[], true).changed.is_empty()
        }
    }

    #[test]
    fn a_file_made_after_its_folder_was_listed_is_a_change() {
        let mut tree = Tree::with(&["deeper/a.wgsl"]);
        tree.walk();
        tree.write("deeper/b.wgsl", "");
        assert!(tree.has_changed());
        assert_eq!(
            tree.walk(),
            ["deeper/a.wgsl", "deeper/b.wgsl"].map(Path::new)
        );
    }

    #[test]
    fn a_file_that_is_away_only_during_a_walk_is_not_lost() {
        let mut tree = Tree::with(&["a.wgsl"]);
        tree.walk();
        fs::remove_file(tree.root.path().join("a.wgsl")).unwrap();
        assert_eq!(tree.walk(), [Path::new("a.wgsl")]);
    }

    #[test]
    fn an_ignore_file_that_comes_or_is_edited_is_a_change() {
        let mut tree = Tree::with(&["a.wgsl", "b.wgsl"]);
        tree.walk();
        for (ignored, left) in [("a.wgsl", "b.wgsl"), ("b.wgsl", "a.wgsl")] {
            tree.write(".gitignore", ignored);
            assert!(tree.has_changed());
            assert_eq!(tree.walk(), [Path::new(left)]);
        }
    }

    #[test]
    fn build_folders_and_hidden_names_are_left_out() {
        let mut tree = Tree::with(&[
            "a.wgsl",
            ".b.wgsl",
            ".hidden/c.wgsl",
            "out/CACHEDIR.TAG",
            "out/d.wgsl",
        ]);
        assert_eq!(tree.walk(), [Path::new("a.wgsl")]);
    }

    #[test]
    fn an_editors_swap_file_is_no_change() {
        let mut tree = Tree::with(&["a.wgsl"]);
        tree.walk();
        tree.write("a.wgsl.swp", "");
        assert!(!tree.has_changed());
    }
}
