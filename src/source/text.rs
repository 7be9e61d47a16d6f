//! The text of a file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::shown;

/// The decoded text of one file.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// The path as the user, or the file that names it, wrote it.
    pub path: PathBuf,
    /// The whole content, without a byte-order mark.
    pub text: String,
}

impl Source {
    /// Spans share their source, so it is made in an `Arc`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
        })
    }

    /// The span of a byte range. Parsers can point past the end of the text or into a
    /// character, so both ends are moved back to where a character starts.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let start = self.text.floor_char_boundary(range.start);
        let end = self.text.floor_char_boundary(range.end).max(start);
        Span {
            source: self.clone(),
            range: start..end,
        }
    }
}

/// A byte range in a [`Source`]. It prints as `path:line`.
#[derive(Clone, PartialEq, Eq)]
pub struct Span {
    /// The file that it is in.
    pub source: Arc<Source>,
    /// Its bytes in that file's text.
    pub range: Range<usize>,
}

impl Span {
    /// The text that it covers.
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// Where the span starts. Both numbers count from 1, and columns count characters.
    pub fn line_and_column(&self) -> (usize, usize) {
        let before = &self.source.text[..self.range.start];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line = before.matches('\n').count() + 1;
        let column = before[line_start..].chars().count() + 1;
        (line, column)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (line, _) = self.line_and_column();
        write!(f, "{}:{line}", shown(&self.source.path))
    }
}

/// A derived implementation would print the whole file.
impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether the lines end in CR alone, as on the classic Mac OS.
pub(super) fn has_cr_line_ends(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}

/// The length of the block comment that starts `text`, or `None` if it is never closed.
/// Such comments nest in WGSL, Rust and RON.
pub fn block_comment_length(text: &str) -> Option<usize> {
    let mut rest = &text.as_bytes()["/*".len()..];
    let mut depth = 1;
    while depth > 0 {
        match rest {
            [b'/', b'*', after @ ..] => {
                depth += 1;
                rest = after;
            }
            [b'*', b'/', after @ ..] => {
                depth -= 1;
                rest = after;
            }
            [_, after @ ..] => rest = after,
            [] => return None,
        }
    }
    Some(text.len() - rest.len())
}

/// Spells out control characters, which a terminal would obey. Line ends stay.
pub fn printable(text: &str) -> String {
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

/// Whether `c` is one of Unicode's directional embeddings, overrides and isolates.
fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_past_the_end_stops_at_the_end() {
        assert_eq!(Source::new("a", "abc").span(1..9).text(), "bc");
    }

    #[test]
    fn a_span_never_splits_a_character() {
        assert_eq!(Source::new("a", "é光").span(1..3).text(), "é");
    }

    #[test]
    fn columns_count_characters() {
        let span = Source::new("a", "x\né光y").span(7..8);
        assert_eq!(span.line_and_column(), (2, 3));
    }

    #[test]
    fn what_a_terminal_would_obey_is_spelt_out() {
        assert_eq!(printable("\x1b[2J\u{202e}\n"), "\\u{1b}[2J\\u{202e}\n");
    }
}
