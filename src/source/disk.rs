//! Reads a file from the disk, and tells cheaply whether it may have changed since.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::snapshot::Content;
use super::{File, Listing, ReadError, Role};

const MIB: u64 = 1 << 20;

/// One tick of the coarsest clock that a file system in use has, which is FAT's.
const COARSEST_TICK: Duration = Duration::from_secs(2);

/// How often a file is read in a row, if it changes during each read.
const MOST_TRIES: u32 = 3;

/// The metadata that a write to a file changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp {
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
    length: u64,
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self {
            modified: metadata.modified().ok(),
            created: metadata.created().ok(),
            length: metadata.len(),
        })
    }

    /// Whether the file is so young that it could change and keep this stamp.
    fn is_young(self) -> bool {
        let age = self.modified.and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age < COARSEST_TICK)
    }
}

/// What was on the disk at one moment.
pub(super) struct Reading {
    pub content: Result<Content, ReadError>,
    pub stamp: Option<Stamp>,
}

impl Reading {
    /// Reads the content with the stamp that belongs to it. That takes another try if a
    /// write comes in between.
    pub fn of(path: &Path, role: Role) -> Self {
        let mut tries = 1;
        loop {
            let stamp = Stamp::of(path);
            let content = read(path, role);
            if tries == MOST_TRIES || Stamp::of(path) == stamp {
                return Self { content, stamp };
            }
            tries += 1;
        }
    }

    /// Whether the file has to be read again even if its stamp stays the same.
    pub fn is_doubtful(&self) -> bool {
        // A lock or a permission can go without a trace in the stamp.
        if matches!(self.content, Err(ReadError::Other(_))) {
            return true;
        }
        // A large file costs too much to read on a mere doubt.
        self.stamp
            .is_some_and(|stamp| stamp.length < MIB && stamp.is_young())
    }
}

fn read(path: &Path, role: Role) -> Result<Content, ReadError> {
    if role == Role::Folder {
        return Ok(Content::Folder(Arc::new(Listing::of(path)?)));
    }
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        // Opening a FIFO would wait for ever.
        return Err(ReadError::NotAFile);
    }
    let limit_mib = if role == Role::Asset { 1024 } else { 8 };
    if metadata.len() > limit_mib * MIB {
        return Err(ReadError::TooLarge { limit_mib });
    }
    Ok(Content::File(Arc::new(File {
        path: path.into(),
        bytes: fs::read(path)?,
    })))
}
