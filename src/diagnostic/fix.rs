//! A way out of a mistake: words for people, and the edits that carry them out.

use crate::source::Span;

/// What a `help:` line offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// The text of the `help:` line.
    pub advice: String,
    /// They do not overlap, and apply together or not at all. There are none where the user has to choose.
    pub edits: Vec<Edit>,
}

/// One piece of a file, and the text that replaces it.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// It is empty for an insertion.
    pub span: Span,
    /// It is empty for a removal.
    pub replacement: String,
}

impl Fix {
    /// The text of the file at `path` after the edits, or `None` if no edit is in that file.
    pub fn apply_to(&self, path: &std::path::Path) -> Option<String> {
        let mut edits: Vec<&Edit> = self
            .edits
            .iter()
            .filter(|edit| edit.span.source.path == path)
            .collect();
        edits.sort_by_key(|edit| (edit.span.range.start, edit.span.range.end));
        let mut text = edits.first()?.span.source.text.to_string();
        // Going from the end keeps the earlier ranges true.
        for edit in edits.iter().rev() {
            text.replace_range(edit.span.range.clone(), &edit.replacement);
        }
        Some(text)
    }
}
