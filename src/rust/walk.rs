//! Lists the files under a folder, except those that are ignored or excluded.
//!
//! Every name comes from the listing that [`Files`] holds and watches. A second look at
//! the disk could differ from that listing, and a file that came or went between the two
//! would never be noticed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{IncrementalIgnore, WalkBuilder};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{CACHE_TAG, Files, IGNORE_FILES, Listing, ReadError, Role};

/// The files under `root`, at any depth, of the kinds that a [`Listing`] holds.
pub(super) fn walk(root: &Path, exclude: &[String], files: &mut Files) -> Result<Arc<[PathBuf]>> {
    let listing = files
        .list(root)
        .map_err(|error| Diagnostic::unreadable(root, &error))?;
    // The builder makes one matcher for each root.
    let mut matchers = WalkBuilder::new(root).require_git(false).build_matchers();
    let mut walk = Walk {
        root,
        ignored: matchers.remove(0),
        excluded: [
            Exclusions::new(root, exclude)?,
            Exclusions::from_current_folder(exclude)?,
        ],
        files,
        found: vec![],
    };
    walk.read_ignore_files(root, &listing)?;
    walk.visit(Path::new(""), &listing);
    Ok(walk.found.into())
}

struct Walk<'a> {
    root: &'a Path,
    /// What the ignore files leave out, and hidden names.
    ignored: IncrementalIgnore,
    /// A pattern may start at the root, or where the command was typed.
    excluded: [Exclusions; 2],
    files: &'a mut Files,
    found: Vec<PathBuf>,
}

impl Walk<'_> {
    /// `folder` is relative to the root.
    fn visit(&mut self, folder: &Path, listing: &Listing) {
        for entry in &listing.entries {
            let relative = folder.join(&entry.name);
            let path = self.root.join(&relative);
            let excludes_it = |exclusions: &Exclusions| exclusions.matches(&path, entry.is_folder);
            if self.excluded.iter().any(excludes_it)
                || self.ignored.matched(&relative, entry.is_folder).is_ignore()
            {
                continue;
            }
            if entry.is_folder {
                self.enter(&path, &relative);
            } else {
                let without_dot = path.strip_prefix(".").unwrap_or(&path);
                self.found.push(without_dot.into());
            }
        }
    }

    /// Visits a folder, unless it cannot be read or is tagged as a cache, as Cargo's
    /// `target` is.
    fn enter(&mut self, folder: &Path, relative: &Path) {
        if let Ok(listing) = self.files.list(folder)
            && !listing.has(CACHE_TAG)
            && self.read_ignore_files(folder, &listing).is_ok()
        {
            self.visit(relative, &listing);
        }
    }

    /// The matcher opens the ignore files by itself. They are read here first, so that an
    /// edit to one is noticed, and to refuse a pipe, on which the matcher would hang.
    fn read_ignore_files(&mut self, folder: &Path, listing: &Listing) -> Result<()> {
        for name in IGNORE_FILES.into_iter().filter(|name| listing.has(name)) {
            let path = folder.join(name);
            if let Err(error @ ReadError::NotAFile) = self.files.read(&path, Role::Rust) {
                return Err(Diagnostic::unreadable(&path, &error));
            }
        }
        Ok(())
    }
}

/// The patterns of `--exclude`.
pub(super) struct Exclusions(Gitignore);

impl Exclusions {
    /// Reads the patterns as a .gitignore file in `base` would mean them.
    fn new(base: &Path, patterns: &[String]) -> Result<Self> {
        let bad_pattern = |error: ignore::Error| {
            Diagnostic::error(Code::Usage, error.to_string())
                .help("write `--exclude` patterns as in .gitignore")
        };
        let mut builder = GitignoreBuilder::new(base);
        for pattern in patterns {
            builder.add_line(None, pattern).map_err(bad_pattern)?;
        }
        builder.build().map(Self).map_err(bad_pattern)
    }

    pub fn from_current_folder(patterns: &[String]) -> Result<Self> {
        Self::new(Path::new("."), patterns)
    }

    /// Whether a pattern names the file, or a folder above it.
    pub fn covers_file(&self, file: &Path) -> bool {
        file.ancestors().any(|path| {
            let is_folder = path != file;
            self.matches(path, is_folder)
        })
    }

    fn matches(&self, path: &Path, is_folder: bool) -> bool {
        self.0.matched(path, is_folder).is_ignore()
    }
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
    fn an_excluded_folder_covers_the_files_under_it() {
        let exclusions = Exclusions::from_current_folder(&["old/".into()]).unwrap();
        assert!(exclusions.covers_file(Path::new("shaders/old/lib/a.wgsl")));
        assert!(!exclusions.covers_file(Path::new("shaders/a.wgsl")));
    }

    #[test]
    fn an_editors_swap_file_is_no_change() {
        let mut tree = Tree::with(&["a.wgsl"]);
        tree.walk();
        tree.write("a.wgsl.swp", "");
        assert!(!tree.has_changed());
    }
}
