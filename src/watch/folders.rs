//! Asks the system for events from the folders of the followed files.
//!
//! Folders are watched, and not files, because many editors save by putting a new file
//! in the place of the old one.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{EventHandler, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::source::{Files, Role, folder_of, shown};

pub(super) struct Folders {
    /// `None` if the system cannot report events.
    watcher: Option<RecommendedWatcher>,
    /// Each watched folder with the time of its creation, which tells it from a later
    /// folder of the same name.
    watched: HashMap<PathBuf, Option<SystemTime>>,
    /// For each real path, as events have it, the paths by which that file was read.
    aliases: HashMap<PathBuf, Vec<PathBuf>>,
    /// The paths for which the folders were chosen.
    followed: Vec<PathBuf>,
    /// A watch has begun or ended since [`Self::take_has_changed`] was last called.
    has_changed: bool,
}

impl Folders {
    pub fn new(handler: impl EventHandler) -> Self {
        // By default notify reports opens too, and so each reload would cause the next.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = notify::Config::default().with_event_kinds(kinds);
        let watcher = RecommendedWatcher::new(handler, config);
        if let Err(error) = &watcher {
            log::warn!("saves will show late, as the system cannot report them: {error}");
        }
        Self {
            watcher: watcher.ok(),
            watched: HashMap::new(),
            aliases: HashMap::new(),
            followed: vec![],
            has_changed: false,
        }
    }

    /// The followed files that a path from an event leads to.
    pub fn files_at(&self, real_path: &Path) -> &[PathBuf] {
        self.aliases.get(real_path).map_or(&[], Vec::as_slice)
    }

    /// Whether the folders were chosen for the very paths that `files` has now.
    pub fn follows(&self, files: &Files) -> bool {
        // Comparing bytes is much quicker than comparing paths by their components.
        let wanted = files.paths_on_disk().map(|(path, _)| path.as_os_str());
        wanted.eq(self.followed.iter().map(|path| path.as_os_str()))
    }

    /// Watches the folders of the files that have been read, and no others.
    pub fn follow(&mut self, files: &Files) {
        self.followed.clear();
        let mut places = Places::default();
        for (path, role) in files.paths_on_disk() {
            self.followed.push(path.into());
            if role == Role::Folder {
                places.add_folder(path);
            } else {
                places.add_file(path);
            }
        }
        self.aliases = places.aliases;

        let mut outdated = vec![];
        for (folder, created) in &self.watched {
            if !places.folders.contains(folder) || creation_time(folder) != *created {
                outdated.push(folder.clone());
            }
        }
        for folder in outdated {
            self.stop_watching(&folder);
        }
        for folder in places.folders {
            self.start_watching(folder);
        }
    }

    fn start_watching(&mut self, folder: PathBuf) {
        if self.watched.contains_key(&folder) {
            return;
        }
        if let Some(watcher) = &mut self.watcher
            && let Err(error) = watcher.watch(&folder, RecursiveMode::NonRecursive)
        {
            log::debug!("saves in {} will show late: {error}", shown(&folder));
        }
        let created = creation_time(&folder);
        self.watched.insert(folder, created);
        self.has_changed = true;
    }

    /// Does nothing if `folder` is not watched.
    pub fn stop_watching(&mut self, folder: &Path) {
        if self.watched.remove(folder).is_some()
            && let Some(watcher) = &mut self.watcher
        {
            // This fails if the system has ended the watch already.
            let _ = watcher.unwatch(folder);
            self.has_changed = true;
        }
    }

    /// Whether a watch has begun or ended since the last call. Events may have been
    /// missed then: a save can come just before its folder is watched.
    pub fn take_has_changed(&mut self) -> bool {
        std::mem::take(&mut self.has_changed)
    }
}

fn creation_time(folder: &Path) -> Option<SystemTime> {
    folder.metadata().ok()?.created().ok()
}

/// Where some paths really lead, with their links and dots resolved.
#[derive(Default)]
struct Places<'a> {
    /// The folders to watch.
    folders: HashSet<PathBuf>,
    aliases: HashMap<PathBuf, Vec<PathBuf>>,
    /// Resolving a folder asks the disk, and thousands of files may share one.
    resolved: HashMap<&'a Path, Option<PathBuf>>,
}

impl<'a> Places<'a> {
    /// Returns the real path of the folder, if it exists.
    fn add_folder(&mut self, folder: &'a Path) -> Option<PathBuf> {
        if let Some(real) = self.resolved.get(folder) {
            return real.clone();
        }
        let real = folder.canonicalize().ok();
        // For a folder that is not there, the nearest one above it tells when it comes.
        if let Some(watched) = real.clone().or_else(|| nearest_folder_above(folder)) {
            self.folders.insert(watched);
        }
        self.resolved.insert(folder, real.clone());
        real
    }

    fn add_file(&mut self, path: &'a Path) {
        if let Some(folder) = self.add_folder(folder_of(path))
            && let Some(name) = path.file_name()
        {
            self.add_alias(folder.join(name), path);
        }
        // A link changes when it is pointed elsewhere, and also when its target does.
        if path.is_symlink()
            && let Ok(target) = path.canonicalize()
        {
            self.folders.insert(folder_of(&target).into());
            self.add_alias(target, path);
        }
    }

    fn add_alias(&mut self, real_path: PathBuf, path: &Path) {
        self.aliases.entry(real_path).or_default().push(path.into());
    }
}

/// The real path of the nearest folder above `folder` that exists.
fn nearest_folder_above(folder: &Path) -> Option<PathBuf> {
    folder
        .ancestors()
        .find_map(|path| folder_of(path).canonicalize().ok())
}
