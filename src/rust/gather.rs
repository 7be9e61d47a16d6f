//! Finds the source files under the paths that the user gave, and keeps the Rust ones scanned.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Pair;
use super::audit::place_of;
use super::pairing::Index;
use super::walk::walk;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::rust::types::{Member, Package, RustFile};
use crate::shader::{Outline, package_root};
use crate::source::{File, Files, Memo, Role, SHADER_EXTENSIONS, extension, folder_of};
use crate::threads::map_in_parallel;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RustOptions {
    pub paths: Vec<PathBuf>,
    pub pairs: Vec<Pair>,
    /// Patterns as in .gitignore.
    pub exclude: Vec<String>,
}

type Scanned = (Arc<File>, Arc<Path>, Result<Arc<RustFile>>);

#[derive(Default)]
pub struct Gatherer {
    walks: Memo<PathBuf, Result<Arc<[PathBuf]>>>,
    indices: Memo<RustOptions, Result<Arc<Index>>>,
    scanned: HashMap<PathBuf, Scanned>,
}

impl Gatherer {
    /// A file as it is, and of a folder the files with one of the `extensions` that .gitignore leaves.
    pub fn find(
        &mut self,
        paths: &[PathBuf],
        extensions: &[&str],
        exclude: &[String],
        files: &mut Files,
    ) -> Result<Vec<PathBuf>> {
        find(&mut self.walks, paths, extensions, exclude, files)
    }

    /// The shaders that may import the ones under `targets`, or be joined to them: all in the same `shaders` folder,
    /// or else those beside a file.
    pub fn neighbours(
        &mut self,
        targets: &[PathBuf],
        exclude: &[String],
        files: &mut Files,
    ) -> Vec<PathBuf> {
        let mut roots = BTreeSet::new();
        let mut folders = BTreeSet::new();
        for target in targets {
            match package_root(target.parent().unwrap_or(target)) {
                Some(root) => drop(roots.insert(root.to_path_buf())),
                None if target.is_file() => drop(folders.insert(folder_of(target))),
                None => {}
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
            found
                .extend(paths.filter(|path| SHADER_EXTENSIONS.contains(&extension(path).as_str())));
        }
        found.sort();
        found
    }

    pub fn index(&mut self, options: &RustOptions, files: &mut Files) -> Result<Arc<Index>> {
        let Self {
            walks,
            indices,
            scanned,
        } = self;
        indices.get(options.clone(), files, |files| {
            // A manifest stands for its package.
            let roots: Vec<_> = options
                .paths
                .iter()
                .map(|path| {
                    if path.ends_with("Cargo.toml") {
                        folder_of(path).into()
                    } else {
                        path.clone()
                    }
                })
                .collect();
            let (mut problems, mut fresh, mut old) = (vec![], vec![], std::mem::take(scanned));
            for path in find(walks, &roots, &["rs"], &options.exclude, files)? {
                match (files.read(&path, Role::Rust), old.remove(&path)) {
                    (Ok(file), Some(known)) if Arc::ptr_eq(&file, &known.0) => {
                        drop(scanned.insert(path, known))
                    }
                    (Ok(file), _) => fresh.push(file),
                    (Err(error), _) => problems.push(Diagnostic::unreadable(&path, &error)),
                }
            }
            scanned.extend(
                map_in_parallel(&fresh, scan)
                    .into_iter()
                    .map(|one| (one.0.path.clone(), one)),
            );
            let (mut members, mut packages) = (vec![], HashMap::new());
            for (_, place, result) in scanned.values() {
                match result {
                    Ok(file) => members.push(Member {
                        file: file.clone(),
                        package: package(folder_of(place), &mut packages, files),
                        place: place.clone(),
                        is_named: roots.contains(&file.source.path),
                    }),
                    Err(problem) => problems.push(problem.clone()),
                }
            }
            problems.sort_by(|a, b| a.path().cmp(&b.path()));
            problems
                .iter_mut()
                .for_each(|problem| problem.severity = Severity::Warning);
            Ok(Arc::new(Index::new(members, problems)))
        })
    }

    pub fn sweep(&mut self, good: bool) {
        // An index that is still good has not asked for its walk, which the next one will need.
        self.walks.sweep_outdated();
        self.indices.sweep(good);
    }
}

/// The `paths` that are none of the `known` files, however either is spelt.
pub fn others_than(known: &[Arc<Outline>], mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    if !paths.is_empty() {
        let mut seen: HashSet<_> = known
            .iter()
            .map(|outline| place_of(&outline.source.path))
            .collect();
        paths.retain(|path| seen.insert(place_of(path)));
    }
    paths
}

fn find(
    walks: &mut Memo<PathBuf, Result<Arc<[PathBuf]>>>,
    paths: &[PathBuf],
    extensions: &[&str],
    exclude: &[String],
    files: &mut Files,
) -> Result<Vec<PathBuf>> {
    let mut found = vec![];
    for path in paths {
        if path.is_dir() {
            let all = walks.get(path.clone(), files, |files| walk(path, exclude, files))?;
            found.extend(
                all.iter()
                    .filter(|path| extensions.contains(&extension(path).as_str()))
                    .cloned(),
            );
        } else {
            found.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    found.retain(|path| seen.insert(path.clone()));
    Ok(found)
}

fn scan(file: &Arc<File>) -> Scanned {
    let source = file
        .decode()
        .map_err(|error| Diagnostic::unreadable(&file.path, &error));
    (
        file.clone(),
        place_of(&file.path).into(),
        source
            .and_then(|source| RustFile::scan(&source))
            .map(Arc::new),
    )
}

/// The package that `folder` is in. Files outside any have one without a folder.
fn package(
    folder: &Path,
    known: &mut HashMap<PathBuf, Arc<Package>>,
    files: &mut Files,
) -> Arc<Package> {
    if let Some(package) = known.get(folder) {
        return package.clone();
    }
    let outer = folder
        .parent()
        .map(|parent| package(parent, known, files))
        .unwrap_or_default();
    let manifest = Some(folder.join("Cargo.toml"))
        .filter(|path| path.exists())
        .and_then(|path| files.read_text(&path, Role::Rust).ok());
    let package = manifest.map_or(outer.clone(), |manifest| {
        let turns_it_on = |line: &str| {
            let line = line.split('#').next().unwrap_or_default();
            line.contains("\"scalar-math\"")
                && line.trim_start().starts_with(['g', 'f', '"'])
                && !line.contains("glam/")
        };
        let scalar_math = outer.scalar_math || manifest.text.lines().any(turns_it_on);
        Arc::new(Package {
            folder: folder.into(),
            scalar_math,
            manifest: manifest.text.clone(),
        })
    });
    known.entry(folder.into()).or_insert(package).clone()
}
