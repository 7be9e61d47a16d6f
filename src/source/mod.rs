//! The user's files as text, and places in them.

mod files;
mod form;
mod listing;
mod memo;
mod nearness;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use files::{Changes, File, Files, InUse, ReadError, Role, Snapshot};
pub use form::Form;
pub use listing::{CACHE_TAG, IGNORE_FILES, Listing};
pub use memo::Memo;
pub use nearness::{best, shared_folders};

pub const SHADER_EXTENSIONS: [&str; 2] = ["wgsl", "wesl"];

/// The decoded text of one file.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
        })
    }

    /// The span of a byte range, moved inwards to whole characters, since parsers can point past the end.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.floor_char_boundary(range.end).max(start);
        Span {
            source: self.clone(),
            range: start..end,
        }
    }
}

/// A byte range in a [`Source`].
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Line and column of the start, from 1, in characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.source.text[..self.range.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (
            before.matches('\n').count() + 1,
            before[line_start..].chars().count() + 1,
        )
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}:{}",
            shown(&self.source.path),
            self.line_and_column().0
        )
    }
}

impl std::fmt::Debug for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

/// Whether the lines end in CR alone, as on the classic Mac OS.
pub fn has_cr_line_ends(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}

/// A path as it may be printed.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).replace('\n', "\\n")
}

/// Spells out control characters, which a terminal would obey. Line ends stay.
pub fn printable(text: &str) -> String {
    let reorders_text = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if (c.is_control() && c != '\n') || reorders_text(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

/// The folder that holds `path`, which is `.` for a bare file name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// The path that `file` names as `relative`, which may have Windows' separators.
pub fn beside(file: &Path, relative: &str) -> PathBuf {
    file.parent()
        .unwrap_or(Path::new(""))
        .join(relative.replace('\\', "/"))
}
