//! The one reader of the user's files. It holds what it has read, so that it can tell
//! what has changed, and so that a build can be repeated on older versions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::disk::{Reading, Stamp};
use super::snapshot::{Content, Version};
use super::{File, Listing, ReadError, Role, Snapshot, Source};
use crate::threads::lock;

/// Editors delete or truncate a file before they write it. A file has to stay missing
/// or empty for this long before that counts as a change.
const SAVE_GAP: Duration = Duration::from_millis(700);

/// What [`Files::refresh`] found.
#[derive(Debug, Default)]
pub struct Changes {
    /// The files that have new content.
    pub changed: Vec<PathBuf>,
    /// The files that were saved again with the same bytes.
    pub resaved: Vec<PathBuf>,
    /// When to look again at a file that has vanished, perhaps in the middle of a save.
    pub look_again: Option<Instant>,
}

/// The files that a [`Files`] has read or waits for, in a form that any thread may ask.
/// No output may replace one of them.
#[derive(Clone, Default)]
pub struct InUse(Arc<Mutex<BTreeSet<PathBuf>>>);

impl InUse {
    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.0).iter().cloned().collect()
    }
}

/// A file that has been read, and whose changes therefore matter.
struct Followed {
    newest: Version,
    /// `None` while a buffer hides the disk.
    on_disk: Option<OnDisk>,
}

/// How a file looked on the disk when it was last read.
struct OnDisk {
    stamp: Option<Stamp>,
    /// An unchanged stamp proves nothing about this file.
    is_doubtful: bool,
    /// Since when the file has been missing or empty, while that is no change yet.
    vanished_at: Option<Instant>,
}

impl OnDisk {
    fn of(reading: &Reading) -> Self {
        Self {
            stamp: reading.stamp,
            is_doubtful: reading.is_doubtful(),
            vanished_at: None,
        }
    }

    fn may_have_changed(&self, path: &Path) -> bool {
        self.is_doubtful || Stamp::of(path) != self.stamp
    }
}

/// The newest version of each file that has been read.
///
/// Reading a path again gives the same version until [`Self::refresh`] finds another on
/// the disk, or a buffer comes or goes. A *buffer* is text in memory that stands in for
/// a file: what an editor has not saved yet, or the built-in scene.
#[derive(Default)]
pub struct Files {
    followed: BTreeMap<PathBuf, Followed>,
    buffers: BTreeMap<PathBuf, Version>,
    /// The files that a buffer has changed since the last refresh.
    changed_by_buffers: BTreeSet<PathBuf>,
    in_use: InUse,
    /// The older versions that the build under way gets in place of the newest.
    pinned: Snapshot,
    /// What the build under way has read so far.
    reads: Snapshot,
    last_version_number: u64,
}

// Reading.
impl Files {
    pub fn read(&mut self, path: &Path, role: Role) -> Result<Arc<File>, ReadError> {
        match self.content(path, role)? {
            Content::File(file) => Ok(file),
            Content::Folder(_) => Err(ReadError::NotAFile),
        }
    }

    pub fn read_text(&mut self, path: &Path, role: Role) -> Result<Arc<Source>, ReadError> {
        self.read(path, role)?.decode()
    }

    pub fn list(&mut self, folder: &Path) -> Result<Arc<Listing>, ReadError> {
        match self.content(folder, Role::Folder)? {
            Content::Folder(listing) => Ok(listing),
            Content::File(_) => Err(ReadError::Missing),
        }
    }

    fn content(&mut self, path: &Path, role: Role) -> Result<Content, ReadError> {
        let version = self.current(path, role);
        self.reads.versions.insert(path.into(), version.clone());
        version.content
    }

    /// The version that the build under way gets for `path`.
    fn current(&mut self, path: &Path, role: Role) -> Version {
        let known = match self.pinned.versions.get(path) {
            Some(pinned) => Some(pinned),
            None => self.followed.get(path).map(|file| &file.newest),
        };
        // A path that was missing is taken for a file, and may come back as a folder.
        match known {
            Some(version) if version.is_folder() == (role == Role::Folder) => version.clone(),
            _ => self.start_following(path, role),
        }
    }

    fn start_following(&mut self, path: &Path, role: Role) -> Version {
        if role != Role::Folder {
            lock(&self.in_use.0).insert(path.into());
        }
        let file = match self.buffers.get(path) {
            Some(buffer) if role != Role::Folder => Followed {
                newest: buffer.clone(),
                on_disk: None,
            },
            _ => {
                let reading = Reading::of(path, role);
                Followed {
                    on_disk: Some(OnDisk::of(&reading)),
                    newest: self.new_version(role, reading.content),
                }
            }
        };
        let version = file.newest.clone();
        self.followed.insert(path.into(), file);
        version
    }

    fn new_version(&mut self, role: Role, content: Result<Content, ReadError>) -> Version {
        self.last_version_number += 1;
        Version {
            number: self.last_version_number,
            role,
            content,
        }
    }
}

// Builds, and what they have read.
impl Files {
    /// Runs `build` with the `pinned` versions in place of the newest, and says what it
    /// read.
    pub fn with_pinned<T>(
        &mut self,
        pinned: Snapshot,
        build: impl FnOnce(&mut Self) -> T,
    ) -> (T, Snapshot) {
        self.pinned = pinned;
        self.reads = Snapshot::default();
        let built = build(self);
        self.pinned = Snapshot::default();
        (built, std::mem::take(&mut self.reads))
    }

    /// Runs one step of a build, and says what that step read.
    pub(super) fn record<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (T, Snapshot) {
        let reads_before = std::mem::take(&mut self.reads);
        let built = step(self);
        let reads_of_step = std::mem::replace(&mut self.reads, reads_before);
        self.reads.merge(&reads_of_step);
        (built, reads_of_step)
    }

    /// Says whether reading the files of `earlier` would give the same versions now. If
    /// so, they count as read again.
    pub(super) fn replay(&mut self, earlier: &Snapshot) -> bool {
        for (path, version) in &earlier.versions {
            if self.current(path, version.role) != *version {
                return false;
            }
        }
        self.reads.merge(earlier);
        true
    }

    /// The roles of the files that have changed since `snapshot`, in order.
    pub fn changed_roles(&self, snapshot: &Snapshot) -> Vec<Role> {
        let mut roles = BTreeSet::new();
        for (path, version) in &snapshot.versions {
            if let Some(file) = self.followed.get(path)
                && file.newest != *version
            {
                roles.insert(version.role);
            }
        }
        roles.into_iter().collect()
    }

    /// Stops following the files that `needed` does not have. Their buffers stay.
    pub fn keep_only(&mut self, needed: &Snapshot) {
        let is_needed = |path: &PathBuf| needed.versions.contains_key(path);
        self.followed.retain(|path, _| is_needed(path));
        self.changed_by_buffers.retain(is_needed);
        lock(&self.in_use.0).retain(is_needed);
    }

    /// A list that stays up to date, also once `self` has moved to another thread.
    pub fn in_use(&self) -> InUse {
        self.in_use.clone()
    }
}

// Changes.
impl Files {
    /// Sets a buffer: `path` reads as `text` from now on, whatever happens on the disk.
    /// If the file has been read with other text, the next refresh reports a change.
    pub fn provide(&mut self, path: &Path, role: Role, text: &str) {
        let file = Arc::new(File {
            path: path.into(),
            bytes: text.into(),
        });
        let buffer = self.new_version(role, Ok(Content::File(file)));
        if self.replace(path, buffer.content.clone(), None) {
            self.changed_by_buffers.insert(path.into());
        }
        self.buffers.insert(path.into(), buffer);
    }

    /// Drops the buffer of `path`, which then reads from the disk again. If the disk has
    /// other text, the next refresh reports a change.
    #[cfg_attr(
        not(feature = "internals"),
        expect(dead_code, reason = "no editor is connected yet")
    )]
    pub fn withdraw(&mut self, path: &Path) {
        let Some(buffer) = self.buffers.remove(path) else {
            return;
        };
        let reading = Reading::of(path, buffer.role);
        let on_disk = OnDisk::of(&reading);
        if self.replace(path, reading.content, Some(on_disk)) {
            self.changed_by_buffers.insert(path.into());
        }
    }

    pub fn has_buffer(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    /// Whether a buffer has made a change that the next refresh will report.
    pub fn has_unreported_changes(&self) -> bool {
        !self.changed_by_buffers.is_empty()
    }

    /// Every path on the disk whose change would matter, with its role.
    pub fn paths_on_disk(&self) -> impl Iterator<Item = (&Path, Role)> {
        self.followed
            .iter()
            .filter(|(_, file)| file.on_disk.is_some())
            .map(|(path, file)| (path.as_path(), file.newest.role))
    }

    /// Reads the `touched` files again, and reports all changes since the last refresh.
    /// With `check_all`, it also reads each file whose stamp says that it may differ.
    pub fn refresh(&mut self, touched: &[PathBuf], check_all: bool) -> Changes {
        let mut suspects = vec![];
        for (path, file) in &self.followed {
            if let Some(on_disk) = &file.on_disk
                && (touched.contains(path)
                    || on_disk.vanished_at.is_some()
                    || (check_all && on_disk.may_have_changed(path)))
            {
                suspects.push(path.clone());
            }
        }
        let mut changes = Changes::default();
        for path in suspects {
            self.read_again(path, &mut changes);
        }
        for path in std::mem::take(&mut self.changed_by_buffers) {
            if !changes.changed.contains(&path) {
                changes.changed.push(path);
            }
        }
        changes
    }

    fn read_again(&mut self, path: PathBuf, changes: &mut Changes) {
        let Some(Followed {
            newest,
            on_disk: Some(on_disk),
        }) = self.followed.get_mut(&path)
        else {
            return;
        };
        let reading = Reading::of(&path, newest.role);
        if is_missing_or_empty(&reading.content) && !is_missing_or_empty(&newest.content) {
            let deadline = *on_disk.vanished_at.get_or_insert_with(Instant::now) + SAVE_GAP;
            if Instant::now() < deadline {
                let soonest = changes.look_again.get_or_insert(deadline);
                *soonest = deadline.min(*soonest);
                return;
            }
        }
        let was_written = reading.stamp != on_disk.stamp && !newest.is_folder();
        let on_disk = OnDisk::of(&reading);
        if self.replace(&path, reading.content, Some(on_disk)) {
            changes.changed.push(path);
        } else if was_written {
            changes.resaved.push(path);
        }
    }

    /// Gives a followed file the content that it has now, and says whether that is a
    /// change. The same content keeps its version, so that nothing is built again.
    fn replace(
        &mut self,
        path: &Path,
        content: Result<Content, ReadError>,
        on_disk: Option<OnDisk>,
    ) -> bool {
        let Some(file) = self.followed.get_mut(path) else {
            return false;
        };
        file.on_disk = on_disk;
        if file.newest.content == content {
            return false;
        }
        self.last_version_number += 1;
        file.newest.number = self.last_version_number;
        file.newest.content = content;
        true
    }
}

fn is_missing_or_empty(content: &Result<Content, ReadError>) -> bool {
    match content {
        Ok(Content::File(file)) => file.bytes.is_empty(),
        Ok(Content::Folder(_)) => false,
        Err(_) => true,
    }
}

#[cfg(test)]
mod tests;
