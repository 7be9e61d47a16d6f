//! The one reader of the user's files. It holds what it read, so that a build can be repeated on older versions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, io};

use super::{Listing, Source};
use crate::threads::lock;

const MIB: u64 = 1 << 20;

/// Editors delete or truncate a file before they write it. For this long, that is no change.
const SAVE_GAP: Duration = Duration::from_millis(700);

/// The coarsest clock of a file system in use (FAT). A younger file can change and keep its stamp.
const COARSE_CLOCK: Duration = Duration::from_secs(2);

/// What a file is to a build. Files of one role fall back to their last good versions together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Shader,
    Config,
    Asset,
    /// A project's source, or a file about it, such as Cargo.toml or .gitignore.
    Rust,
    /// A folder, whose content is its [`Listing`].
    Folder,
}

impl Role {
    fn size_limit(self) -> u64 {
        match self {
            Self::Asset => 1024 * MIB,
            _ => 8 * MIB,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl File {
    /// UTF-8, or what a byte-order mark announces. Stray bytes become U+FFFD, which is harmless in a comment.
    pub fn decode(&self) -> Result<Arc<Source>, ReadError> {
        let (text, ..) = encoding_rs::UTF_8.decode(&self.bytes);
        // Only naga takes a lone CR for the end of a line.
        let text = if super::has_cr_line_ends(&text) {
            text.replace('\r', "\n")
        } else {
            text.into_owned()
        };
        if text.contains('\0') {
            Err(ReadError::NotText)
        } else {
            Ok(Source::new(&self.path, text))
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    NotAFile,
    TooLarge { limit_mib: u64 },
    NotText,
    Other(String),
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Other(error.to_string()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
enum Content {
    File(Arc<File>),
    Folder(Arc<Listing>),
}

/// One state of one file. The number is new whenever the content is.
#[derive(Clone, Debug)]
struct Version {
    number: u64,
    role: Role,
    content: Result<Content, ReadError>,
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// The versions of all the files that a build tried to read, missing ones too.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot(BTreeMap<PathBuf, Version>);

impl Snapshot {
    pub fn only(&self, roles: &[Role]) -> Self {
        let kept = self
            .0
            .iter()
            .filter(|(_, version)| roles.contains(&version.role));
        Self(
            kept.map(|(path, version)| (path.clone(), version.clone()))
                .collect(),
        )
    }

    /// The files that exist.
    pub fn found(&self) -> impl Iterator<Item = &Path> {
        let found = self
            .0
            .iter()
            .filter(|(_, version)| version.content.is_ok() && version.role != Role::Folder);
        found.map(|(path, _)| path.as_path())
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        self.0.get(path).map(|version| version.role)
    }

    /// Whether both hold the same version of `path`, or neither holds any.
    pub fn agrees_on(&self, other: &Self, path: &Path) -> bool {
        self.0.get(path) == other.0.get(path)
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.extend(
            other
                .0
                .iter()
                .map(|(path, version)| (path.clone(), version.clone())),
        );
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
            length: metadata.len(),
        })
    }

    fn is_young(self) -> bool {
        self.modified
            .and_then(|time| time.elapsed().ok())
            .is_some_and(|age| age < COARSE_CLOCK)
    }
}

struct Held {
    version: Version,
    stamp: Option<Stamp>,
    /// The stamp was so young that it proves nothing.
    doubtful: bool,
    vanished_at: Option<Instant>,
}

/// What [`Files::refresh`] found.
#[derive(Debug, Default)]
pub struct Changes {
    pub changed: Vec<PathBuf>,
    /// Saved again with the same bytes.
    pub resaved: Vec<PathBuf>,
    /// When to look again at a file that is between the two halves of a save.
    pub look_again: Option<Instant>,
}

/// The files that a [`Files`] reads or waits for, as any thread may ask. No output may replace one of them.
#[derive(Clone, Default)]
pub struct InUse(Arc<Mutex<BTreeSet<PathBuf>>>);

impl InUse {
    pub fn paths(&self) -> Vec<PathBuf> {
        lock(&self.0).iter().cloned().collect()
    }
}

#[derive(Default)]
pub struct Files {
    newest: BTreeMap<PathBuf, Held>,
    in_use: InUse,
    built_in: Snapshot,
    pinned: Snapshot,
    reads: Snapshot,
    last_number: u64,
}

impl Files {
    /// Makes `path` read as `text`, whatever is on the disk.
    pub fn provide(&mut self, path: &Path, role: Role, text: &str) {
        let file = Arc::new(File {
            path: path.into(),
            bytes: text.into(),
        });
        let version = self.version(role, Ok(Content::File(file)));
        self.built_in.0.insert(path.into(), version);
    }

    pub fn read(&mut self, path: &Path, role: Role) -> Result<Arc<File>, ReadError> {
        match self.content(path, role)? {
            Content::File(file) => Ok(file),
            Content::Folder(_) => Err(ReadError::NotAFile),
        }
    }

    pub fn list(&mut self, folder: &Path) -> Result<Arc<Listing>, ReadError> {
        match self.content(folder, Role::Folder)? {
            Content::Folder(listing) => Ok(listing),
            Content::File(_) => Err(ReadError::Missing),
        }
    }

    fn content(&mut self, path: &Path, role: Role) -> Result<Content, ReadError> {
        let version = self.current(path, role);
        self.reads.0.insert(path.into(), version.clone());
        version.content
    }

    pub fn read_text(&mut self, path: &Path, role: Role) -> Result<Arc<Source>, ReadError> {
        self.read(path, role)?.decode()
    }

    /// Runs `build` with the `pinned` versions in place of the newest, and says what it read.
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

    pub(super) fn record<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (T, Snapshot) {
        let outer = std::mem::take(&mut self.reads);
        let built = build(self);
        let inner = std::mem::replace(&mut self.reads, outer);
        self.reads.merge(&inner);
        (built, inner)
    }

    /// Counts `earlier` as read again, if it is still what reading would give.
    pub(super) fn replay(&mut self, earlier: &Snapshot) -> bool {
        let holds = earlier
            .0
            .iter()
            .all(|(path, version)| self.current(path, version.role) == *version);
        if holds {
            self.reads.merge(earlier);
        }
        holds
    }

    /// Every path on the disk whose change would matter, and whether it is a folder.
    pub fn paths(&self) -> impl Iterator<Item = (&Path, bool)> {
        self.newest
            .iter()
            .map(|(path, held)| (path.as_path(), held.version.role == Role::Folder))
    }

    /// It stays up to date, also once `self` has moved to another thread.
    pub fn in_use(&self) -> InUse {
        self.in_use.clone()
    }

    /// The roles of the files that have changed since `snapshot`.
    pub fn changed_roles(&self, snapshot: &Snapshot) -> Vec<Role> {
        let is_old = |(path, version): &(&PathBuf, &Version)| {
            self.newest
                .get(*path)
                .is_some_and(|held| held.version != **version)
        };
        let roles: std::collections::BTreeSet<_> = snapshot
            .0
            .iter()
            .filter(is_old)
            .map(|(_, version)| version.role)
            .collect();
        roles.into_iter().collect()
    }

    /// Forgets the files that `needed` does not have.
    pub fn keep_only(&mut self, needed: &Snapshot) {
        self.newest.retain(|path, _| needed.0.contains_key(path));
        lock(&self.in_use.0).retain(|path| needed.0.contains_key(path));
    }

    /// Reads the `touched` files again. With `sweep`, also every file whose stamp has moved.
    pub fn refresh(&mut self, touched: &[PathBuf], sweep: bool) -> Changes {
        let suspect = |path: &PathBuf, held: &Held| {
            touched.contains(path)
                || held.vanished_at.is_some()
                || (sweep && (held.doubtful || Stamp::of(path) != held.stamp))
        };
        let suspects: Vec<_> = self
            .newest
            .iter()
            .filter(|(p, held)| suspect(p, held))
            .map(|(p, _)| p.clone())
            .collect();
        let mut changes = Changes::default();
        for path in suspects {
            let Some(mut held) = self.newest.remove(&path) else {
                continue;
            };
            let role = held.version.role;
            let (content, stamp) = load(&path, role);
            let deadline = (is_gap(&content) && !is_gap(&held.version.content))
                .then(|| *held.vanished_at.get_or_insert_with(Instant::now) + SAVE_GAP)
                .filter(|deadline| Instant::now() < *deadline);
            if let Some(deadline) = deadline {
                changes.look_again = Some(
                    changes
                        .look_again
                        .map_or(deadline, |other| other.min(deadline)),
                );
            } else if content != held.version.content {
                held = Held::new(self.version(role, content), stamp);
                changes.changed.push(path.clone());
            } else {
                if stamp != held.stamp && role != Role::Folder {
                    changes.resaved.push(path.clone());
                }
                held = Held::new(held.version, stamp);
            }
            self.newest.insert(path, held);
        }
        changes
    }

    fn current(&mut self, path: &Path, role: Role) -> Version {
        let known = self.built_in.0.get(path).or(self.pinned.0.get(path));
        // A path that was missing is taken for a file, and may come back as a folder.
        let is_same_kind =
            |version: &&Version| (version.role == Role::Folder) == (role == Role::Folder);
        if let Some(version) = known
            .or(self.newest.get(path).map(|held| &held.version))
            .filter(is_same_kind)
        {
            return version.clone();
        }
        if role != Role::Folder {
            lock(&self.in_use.0).insert(path.into());
        }
        let (content, stamp) = load(path, role);
        let version = self.version(role, content);
        self.newest
            .insert(path.into(), Held::new(version.clone(), stamp));
        version
    }

    fn version(&mut self, role: Role, content: Result<Content, ReadError>) -> Version {
        self.last_number += 1;
        Version {
            number: self.last_number,
            role,
            content,
        }
    }
}

impl Held {
    fn new(version: Version, stamp: Option<Stamp>) -> Self {
        // A lock or a permission can go without a trace in the stamp.
        let is_refused = matches!(version.content, Err(ReadError::Other(_)));
        let doubtful =
            is_refused || stamp.is_some_and(|stamp| stamp.length < MIB && stamp.is_young());
        Self {
            version,
            stamp,
            doubtful,
            vanished_at: None,
        }
    }
}

/// Whether a file may be between the two halves of a save.
fn is_gap(content: &Result<Content, ReadError>) -> bool {
    match content {
        Ok(Content::File(file)) => file.bytes.is_empty(),
        Ok(Content::Folder(_)) => false,
        Err(_) => true,
    }
}

/// The content with the stamp that belongs to it, which takes another read if a write came in between.
fn load(path: &Path, role: Role) -> (Result<Content, ReadError>, Option<Stamp>) {
    let mut tries_left = 3;
    loop {
        let stamp = Stamp::of(path);
        let content = load_once(path, role);
        tries_left -= 1;
        if tries_left == 0 || Stamp::of(path) == stamp {
            return (content, stamp);
        }
    }
}

fn load_once(path: &Path, role: Role) -> Result<Content, ReadError> {
    if role == Role::Folder {
        return Ok(Content::Folder(Arc::new(Listing::of(path)?)));
    }
    let bytes = read_limited(path, role.size_limit())?;
    Ok(Content::File(Arc::new(File {
        path: path.into(),
        bytes,
    })))
}

fn read_limited(path: &Path, limit: u64) -> Result<Vec<u8>, ReadError> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        // Opening a FIFO would wait for ever.
        return Err(ReadError::NotAFile);
    }
    if metadata.len() > limit {
        return Err(ReadError::TooLarge {
            limit_mib: limit / MIB,
        });
    }
    Ok(fs::read(path)?)
}
