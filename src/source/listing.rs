//! What a folder holds, as far as it matters to wgslive.

use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use super::{SHADER_EXTENSIONS, extension};

/// The files that say what a walk through a folder leaves out.
pub const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

/// Cargo puts this file into its build folder, whatever that is called.
pub const CACHE_TAG: &str = "CACHEDIR.TAG";

/// The names in a folder that can bring a source file with them, or change how one is
/// read, in order. Editors' backups and swap files therefore come and go unseen.
#[derive(Debug, PartialEq, Eq)]
pub struct Listing {
    pub entries: Vec<Listed>,
}

/// One name in a [`Listing`].
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    pub name: OsString,
    /// This is false for a link to a folder.
    pub is_folder: bool,
}

impl Listing {
    pub(super) fn of(folder: &Path) -> io::Result<Self> {
        let mut entries = vec![];
        for entry in fs::read_dir(folder)?.flatten() {
            let listed = Listed {
                name: entry.file_name(),
                is_folder: entry.file_type().is_ok_and(|kind| kind.is_dir()),
            };
            if listed.matters() {
                entries.push(listed);
            }
        }
        entries.sort();
        Ok(Self { entries })
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name == name)
    }
}

impl Listed {
    fn matters(&self) -> bool {
        let extension = extension(Path::new(&self.name));
        let is_source = extension == "rs" || SHADER_EXTENSIONS.contains(&extension.as_str());
        let is_setting = self.name == CACHE_TAG
            || self.name == "Cargo.toml"
            || IGNORE_FILES.iter().any(|name| self.name == *name);
        self.is_folder || is_source || is_setting
    }
}
