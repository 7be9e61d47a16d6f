//! Which file a name stands for, through symbolic links and hard links.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::source::{folder_of, shown};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Where a write to `path` lands. Unlike `canonicalize`, it follows a link to a file that is not there yet.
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

/// The same for every name of one file.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    number: u64,
}

pub struct FileFacts {
    id: FileId,
    /// More than one if it has hard links.
    pub names: u64,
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
            names: metadata.nlink(),
        })
    }

    #[cfg(windows)]
    pub fn of(path: &Path) -> io::Result<Self> {
        let facts = winapi_util::file::information(winapi_util::Handle::from_path_any(path)?)?;
        let id = FileId {
            device: facts.volume_serial_number(),
            number: facts.file_index(),
        };
        Ok(Self {
            id,
            names: facts.number_of_links(),
        })
    }
}

/// A file, or the place where a missing one would be.
#[derive(Debug, PartialEq, Eq, Hash)]
enum Place {
    File(FileId),
    Missing(PathBuf),
}

impl Place {
    fn of(path: &Path) -> Option<Self> {
        if let Ok(facts) = FileFacts::of(path) {
            return Some(Self::File(facts.id));
        }
        let real = real_path(path).ok()?;
        Some(Self::Missing(
            folder_of(&real)
                .canonicalize()
                .ok()?
                .join(real.file_name()?),
        ))
    }
}

/// The files that a scene reads, or would read as soon as they are there.
pub struct Inputs(HashMap<Place, PathBuf>);

impl Inputs {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self(
            paths
                .into_iter()
                .filter_map(|path| Some((Place::of(&path)?, path)))
                .collect(),
        )
    }

    /// Fails if a write to `output` would change one of them.
    pub fn protect_from(&self, output: &Path) -> io::Result<()> {
        let Some(input) = Place::of(output).and_then(|place| self.0.get(&place)) else {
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

    pub fn missing(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().filter_map(|place| match place {
            Place::Missing(path) => Some(path.as_path()),
            Place::File(_) => None,
        })
    }
}
