//! Tells which of the files that were read have changed. It reacts to events at once, and looks at the files
//! themselves now and then, for the mounts that send none.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::source::{Changes, Files, folder_of, shown};

const SWEEP_EVERY: Duration = Duration::from_millis(250);

/// Only Linux tells when a writer has closed its file. Elsewhere the second half of a save gets this long.
const UNKNOWN_WRITER: Duration = Duration::from_millis(120);
const OPEN_WRITER: Duration = Duration::from_millis(700);

/// Something happened in a watched folder.
#[derive(Debug)]
pub struct Signal(notify::Result<notify::Event>);

pub struct Watch {
    watcher: Option<RecommendedWatcher>,
    /// With the time that each was made, which tells a folder from another of the same name.
    folders: HashMap<PathBuf, Option<SystemTime>>,
    /// The paths that events have, to those that the files were read by.
    aliases: HashMap<PathBuf, Vec<PathBuf>>,
    followed: Vec<PathBuf>,
    touched: Vec<PathBuf>,
    /// The files that may be half written, and until when.
    unsettled: HashMap<PathBuf, Instant>,
    next_sweep: Instant,
    look_again: Option<Instant>,
    folders_may_differ: bool,
}

impl Watch {
    pub fn new(send: impl Fn(Signal) + Send + 'static) -> Self {
        // By default notify reports opens too, and so each reload would cause the next.
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watcher = RecommendedWatcher::new(move |event| send(Signal(event)), config);
        let watcher = watcher
            .inspect_err(|error| {
                log::warn!("saves will show late, as the system cannot report them: {error}")
            })
            .ok();
        let (folders, aliases, followed, touched, unsettled) = Default::default();
        Self {
            watcher,
            folders,
            aliases,
            followed,
            touched,
            unsettled,
            next_sweep: Instant::now(),
            look_again: None,
            folders_may_differ: true,
        }
    }

    pub fn note(&mut self, Signal(event): Signal) {
        let Ok(event) = event else {
            return self.sweep_soon();
        };
        let is_write = matches!(
            event.kind,
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any)
        );
        let is_done = matches!(
            event.kind,
            EventKind::Access(AccessKind::Close(AccessMode::Write))
                | EventKind::Modify(ModifyKind::Name(_))
        );
        let mut is_known = false;
        for path in event
            .paths
            .iter()
            .filter_map(|path| self.aliases.get(path))
            .flatten()
        {
            is_known = true;
            self.touched.push(path.clone());
            if is_done {
                self.unsettled.remove(path);
            } else if is_write || event.kind.is_create() {
                self.unsettled.insert(
                    path.clone(),
                    Instant::now()
                        + if cfg!(target_os = "linux") && is_write {
                            OPEN_WRITER
                        } else {
                            UNKNOWN_WRITER
                        },
                );
            }
        }
        if event.kind.is_remove() || matches!(event.kind, EventKind::Modify(ModifyKind::Name(_))) {
            // A watch ends with its folder, or goes with it.
            event.paths.iter().for_each(|path| self.stop_watching(path));
        }
        // A folder or a link on the way to a file may have come or gone.
        if event.need_rescan() || !(is_known || is_write || event.kind.is_access()) {
            self.sweep_soon();
        }
    }

    fn sweep_soon(&mut self) {
        self.next_sweep = Instant::now();
    }

    /// When [`Self::changes`] should be called if no signal comes.
    pub fn deadline(&self) -> Instant {
        self.look_again
            .into_iter()
            .chain(self.unsettled.values().copied())
            .fold(self.next_sweep, Instant::min)
    }

    /// Whether an error may be only that of a save which is not finished.
    pub fn is_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    pub fn changes(&mut self, files: &mut Files) -> Changes {
        let started = Instant::now();
        let (touched, sweeps) = (
            std::mem::take(&mut self.touched),
            started >= self.next_sweep,
        );
        let changes = files.refresh(&touched, sweeps);
        if sweeps {
            // Thousands of files are looked at less often, to stay below a hundredth of a core.
            let cost = if changes.changed.is_empty() {
                started.elapsed()
            } else {
                Duration::ZERO
            };
            self.next_sweep = Instant::now() + (cost * 200).clamp(SWEEP_EVERY, SWEEP_EVERY * 20);
            self.folders_may_differ = true;
        }
        self.look_again = changes.look_again;
        self.unsettled.retain(|_, until| *until > started);
        for path in changes
            .changed
            .iter()
            .filter(|path| !touched.contains(path))
        {
            self.unsettled
                .insert(path.clone(), started + UNKNOWN_WRITER);
        }
        changes
    }

    /// Watches the folders of the files that have been read, and no others.
    pub fn follow(&mut self, files: &Files) {
        let is_same = files
            .paths()
            .map(|(path, _)| path.as_os_str())
            .eq(self.followed.iter().map(|path| path.as_os_str()));
        if is_same && !std::mem::take(&mut self.folders_may_differ) {
            return;
        }
        self.followed = files.paths().map(|(path, _)| path.into()).collect();
        self.aliases.clear();
        let (mut wanted, mut real_folders) = (HashSet::new(), HashMap::new());
        for (path, is_folder) in files.paths() {
            let folder = if is_folder { path } else { folder_of(path) };
            let real = real_folders
                .entry(folder)
                .or_insert_with(|| folder.canonicalize().ok())
                .clone();
            // For a folder that is not there, the nearest one above it tells when it comes.
            wanted.extend(real.clone().or_else(|| {
                folder
                    .ancestors()
                    .find_map(|above| folder_of(above).canonicalize().ok())
            }));
            let own = real
                .zip(path.file_name())
                .map(|(folder, name)| folder.join(name));
            let linked = path
                .is_symlink()
                .then(|| path.canonicalize().ok())
                .flatten();
            for alias in own.into_iter().chain(linked).filter(|_| !is_folder) {
                wanted.insert(folder_of(&alias).into());
                self.aliases.entry(alias).or_default().push(path.into());
            }
        }
        let made = |folder: &Path| {
            folder
                .metadata()
                .and_then(|metadata| metadata.created())
                .ok()
        };
        let stale: Vec<_> = self
            .folders
            .iter()
            .filter(|(folder, time)| !wanted.contains(*folder) || made(folder) != **time)
            .map(|(folder, _)| folder.clone())
            .collect();
        stale.iter().for_each(|folder| self.stop_watching(folder));
        for folder in wanted
            .into_iter()
            .filter(|folder| !self.folders.contains_key(folder))
            .collect::<Vec<_>>()
        {
            if let Some(Err(error)) = self
                .watcher
                .as_mut()
                .map(|watcher| watcher.watch(&folder, RecursiveMode::NonRecursive))
            {
                log::debug!("saves in {} will show late: {error}", shown(&folder));
            }
            self.folders.insert(folder.clone(), made(&folder));
            // A save may have come before the watch did.
            self.sweep_soon();
        }
    }

    fn stop_watching(&mut self, folder: &Path) {
        if let (Some(_), Some(watcher)) = (self.folders.remove(folder), &mut self.watcher) {
            // It fails if the system has ended the watch already.
            let _ = watcher.unwatch(folder);
            self.sweep_soon();
        }
    }
}
