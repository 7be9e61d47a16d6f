//! Versions of files, and the set of them that one build has read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{File, Listing, ReadError, Role};

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Content {
    File(Arc<File>),
    Folder(Arc<Listing>),
}

/// One state of one file or folder. Being unreadable is a state too.
#[derive(Clone, Debug)]
pub(super) struct Version {
    /// Each change of content gets a new number, even if it undoes an earlier change.
    pub number: u64,
    pub role: Role,
    pub content: Result<Content, ReadError>,
}

impl Version {
    pub fn is_folder(&self) -> bool {
        self.role == Role::Folder
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

/// The versions of all the files that a build tried to read, missing files included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(super) versions: BTreeMap<PathBuf, Version>,
}

impl Snapshot {
    /// The part of the snapshot whose files have one of these roles.
    pub fn only(&self, roles: &[Role]) -> Self {
        let mut versions = BTreeMap::new();
        for (path, version) in &self.versions {
            if roles.contains(&version.role) {
                versions.insert(path.clone(), version.clone());
            }
        }
        Self { versions }
    }

    /// The files that could be read.
    pub fn found(&self) -> impl Iterator<Item = &Path> {
        self.versions
            .iter()
            .filter(|(_, version)| version.content.is_ok() && !version.is_folder())
            .map(|(path, _)| path.as_path())
    }

    pub fn role(&self, path: &Path) -> Option<Role> {
        self.versions.get(path).map(|version| version.role)
    }

    /// Whether both hold the same version of `path`, or neither holds any.
    pub fn agrees_on(&self, other: &Self, path: &Path) -> bool {
        self.versions.get(path) == other.versions.get(path)
    }

    /// Adds the files of `other`. Where both have a file, the version of `other` wins.
    pub fn merge(&mut self, other: &Self) {
        for (path, version) in &other.versions {
            self.versions.insert(path.clone(), version.clone());
        }
    }
}
