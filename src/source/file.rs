//! One file's bytes, what the file is for, and why it may be unreadable.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use super::text::{Source, has_cr_line_ends};

/// What a file is to a build. Files of one role fall back to their last good versions
/// together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Shader,
    Config,
    Asset,
    /// A Rust project's source, or a file about it, such as Cargo.toml or .gitignore.
    Rust,
    /// A folder, whose content is its [`Listing`](super::Listing).
    Folder,
}

#[derive(Debug, PartialEq, Eq)]
pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads the bytes as UTF-8, or as what a byte-order mark announces. A stray byte
    /// becomes U+FFFD, which is harmless in a comment.
    pub fn decode(&self) -> Result<Arc<Source>, ReadError> {
        let (text, ..) = encoding_rs::UTF_8.decode(&self.bytes);
        if text.contains('\0') {
            return Err(ReadError::NotText);
        }
        // Of our parsers, only naga takes a lone CR for the end of a line.
        if has_cr_line_ends(&text) {
            return Ok(Source::new(&self.path, text.replace('\r', "\n")));
        }
        Ok(Source::new(&self.path, text))
    }
}

/// Why a file or a folder could not be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    Missing,
    /// The path leads to a folder, a pipe or a device.
    NotAFile,
    TooLarge {
        limit_mib: u64,
    },
    NotText,
    /// The system refused, in these words.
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
