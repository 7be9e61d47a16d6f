//! Which file a name stands for, through symbolic links and hard links.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::source::{folder_of, shown};

/// The longest chain of symbolic links that is followed. Linux has the same limit.
const MOST_LINKS: usize = 40;

/// Where a write to `path` lands. Unlike `canonicalize`, this follows a link to a file
/// that is not there yet.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        match path.read_link() {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links go round in a circle"))
}

/// Identifies a file, whichever of its names it was found by.
#[derive(Debug, PartialEq, Eq, Hash)]
struct FileId {
    device: u64,
    number: u64,
}

/// What the file system knows about a file's names.
pub struct FileFacts {
    id: FileId,
    /// How many names the file has. Each hard link is one.
    pub link_count: u64,
}

impl FileFacts {
    #[cfg(unix)]
    pub fn of(path: &Path) -> io::Result<Self> {
        use std::os::unix::fs::MetadataExt;
        let metadata = path.metadata()?;
        Ok(Self {
            id: FileId {
                device: metadata.dev(),
                number: metadata.ino(),
            },
            link_count: metadata.nlink(),
        })
    }

    #[cfg(windows)]
    pub fn of(path: &Path) -> io::Result<Self> {
        let handle = winapi_util::Handle::from_path_any(path)?;
        let information = winapi_util::file::information(handle)?;
        Ok(Self {
            id: FileId {
                device: information.volume_serial_number(),
                number: information.file_index(),
            },
            link_count: information.number_of_links(),
        })
    }
}

/// A file, or the place where a missing file would be.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Place {
    File(FileId),
    Missing(PathBuf),
}

impl Place {
    /// None if not even the folder is there.
    fn of(path: &Path) -> Option<Self> {
        if let Ok(facts) = FileFacts::of(path) {
            return Some(Self::File(facts.id));
        }
        let real = real_path(path).ok()?;
        let folder = folder_of(&real).canonicalize().ok()?;
        Some(Self::Missing(folder.join(real.file_name()?)))
    }
}

/// The files that a scene reads, or would read as soon as they are there.
pub struct Inputs {
    /// The path by which the scene knows each file.
    paths: HashMap<Place, PathBuf>,
}

impl Inputs {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        let paths = paths
            .into_iter()
            .filter_map(|path| Some((Place::of(&path)?, path)))
            .collect();
        Self { paths }
    }

    /// Fails if a write to `output` would change one of the inputs.
    pub fn protect_from(&self, output: &Path) -> io::Result<()> {
        let Some(input) = Place::of(output).and_then(|place| self.paths.get(&place)) else {
            return Ok(());
        };
        let other_name = if input == output {
            String::new()
        } else {
            format!(", as `{}`", shown(input))
        };
        Err(io::Error::other(format!(
            "it is a file that the scene reads{other_name}; give the output another name"
        )))
    }

    /// The file names of the inputs that are not there yet.
    pub fn missing_names(&self) -> impl Iterator<Item = OsString> {
        self.paths.keys().filter_map(|place| match place {
            Place::Missing(path) => path.file_name().map(OsString::from),
            Place::File(_) => None,
        })
    }
}
