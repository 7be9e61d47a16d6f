//! Lists the files under a folder, apart from those that .gitignore or `--exclude` leave out.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::diagnostic::{Diagnostic, Result};
use crate::source::{Files, ReadError, Role};

/// A tree that another program keeps changing is taken as it is after this many listings.
const MOST_LISTINGS: usize = 4;

/// The files under `root`. Its folders count as read, so that a new file in one is noticed.
pub(super) fn walk(root: &Path, exclude: &[String], files: &mut Files) -> Result<Arc<[PathBuf]>> {
    let walker = walker(root, exclude)?;
    Ok(list_and_follow(files, || Tree::list(&walker)).into())
}

/// Whether `--exclude` covers a file or a folder above it.
pub fn is_excluded(file: &Path, exclude: &[String]) -> bool {
    let Ok(patterns) = patterns(Path::new("."), exclude) else { return false };
    file.ancestors().any(|path| patterns.matched(path, path != file).is_ignore())
}

#[derive(Default, PartialEq)]
struct Tree {
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Tree {
    fn list(walker: &WalkBuilder) -> Self {
        let mut tree = Self::default();
        for entry in walker.build().flatten() {
            let path = entry.path();
            if is_folder(&entry) {
                tree.folders.push(path.into());
            } else {
                tree.files.push(path.strip_prefix(".").unwrap_or(path).into());
            }
        }
        tree
    }
}

/// `files` reports the changes that come after it has read a folder, and it can read one only once `list` has found
/// it. A file made between the two would be in neither, so the tree is listed again until it has stayed the same.
fn list_and_follow(files: &mut Files, mut list: impl FnMut() -> Tree) -> Vec<PathBuf> {
    let mut tree = list();
    for _ in 1..MOST_LISTINGS {
        for folder in &tree.folders {
            // A folder that has gone is followed too.
            let _ = files.read(folder, Role::Folder);
        }
        let earlier = std::mem::replace(&mut tree, list());
        if tree == earlier {
            break;
        }
    }
    tree.files
}

fn walker(root: &Path, exclude: &[String]) -> Result<WalkBuilder> {
    if let Some(path) = ignore_file_that_is_no_file(root) {
        return Err(Diagnostic::unreadable(&path, &ReadError::NotAFile));
    }
    // A pattern may start at the folder that is walked, or where the command was typed.
    let excluded = [patterns(root, exclude)?, patterns(Path::new("."), exclude)?];
    let mut walker = WalkBuilder::new(root);
    walker.require_git(false).sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let (path, is_folder) = (entry.path(), is_folder(entry));
        // Cargo tags its build folder, whatever that is called.
        if is_folder && (path.join("CACHEDIR.TAG").exists() || ignore_file_that_is_no_file(path).is_some()) {
            return false;
        }
        !excluded.iter().any(|patterns| patterns.matched(path, is_folder).is_ignore())
    });
    Ok(walker)
}

fn is_folder(entry: &ignore::DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The walk opens these, and a pipe would never answer.
fn ignore_file_that_is_no_file(folder: &Path) -> Option<PathBuf> {
    let paths = [".gitignore", ".ignore"].map(|name| folder.join(name));
    paths.into_iter().find(|path| path.exists() && !path.is_file())
}

/// `exclude` as a .gitignore file in `base` would mean it.
fn patterns(base: &Path, exclude: &[String]) -> Result<Gitignore> {
    let bad_pattern = |error: ignore::Error| {
        Diagnostic::error("usage", error.to_string()).help("write `--exclude` patterns as in .gitignore")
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

    #[test]
    fn a_file_made_just_after_its_folder_was_listed_is_found() {
        let root = tempfile::tempdir().unwrap();
        let late = root.path().join("late.wgsl");
        let walker = walker(root.path(), &[]).unwrap();
        let found = list_and_follow(&mut Files::default(), || {
            let tree = Tree::list(&walker);
            fs::write(&late, "").unwrap();
            tree
        });
        assert_eq!(found, [late]);
    }

    #[test]
    fn a_tree_that_never_rests_is_listed_a_few_times_and_its_next_change_is_noticed() {
        let root = tempfile::tempdir().unwrap();
        let walker = walker(root.path(), &[]).unwrap();
        let mut files = Files::default();
        let mut listings = 0;
        list_and_follow(&mut files, || {
            let tree = Tree::list(&walker);
            listings += 1;
            fs::write(root.path().join(format!("{listings}.wgsl")), "").unwrap();
            tree
        });
        assert_eq!(listings, MOST_LISTINGS);
        assert_eq!(files.refresh(&[], true).changed, [root.path()]);
    }
}
