//! How to mend a mistake: advice for people, and the edits that carry it out.

use std::path::Path;

use crate::source::Span;

/// What a `help:` line offers.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// The text of the `help:` line.
    pub advice: String,
    /// The edits that carry out the advice. They do not overlap, and are to be applied
    /// together or not at all. There are none where the user has to choose.
    pub edits: Vec<Edit>,
}

/// One piece of a file, and the text that replaces it.
#[derive(Clone, Debug, PartialEq)]
pub struct Edit {
    /// The text to replace. An insertion has an empty span.
    pub span: Span,
    /// The new text. A removal has an empty one.
    pub replacement: String,
}

impl Edit {
    /// An edit that puts `replacement` in the place of `span`.
    pub fn replace(span: Span, replacement: impl Into<String>) -> Self {
        Self {
            span,
            replacement: replacement.into(),
        }
    }
}

impl Fix {
    /// The text of the file at `path` after the edits, or `None` if no edit is in that
    /// file. This starts from the text that the diagnostic was made for, and neither
    /// reads nor writes the disk.
    pub fn apply_to(&self, path: &Path) -> Option<String> {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn fix(edits: Vec<Edit>) -> Fix {
        Fix {
            advice: String::new(),
            edits,
        }
    }

    #[test]
    fn edits_may_be_listed_in_any_order() {
        let source = Source::new("s.wgsl", "one two three");
        let fix = fix(vec![
            Edit::replace(source.span(8..13), "3"),
            Edit::replace(source.span(0..4), ""),
            Edit::replace(source.span(7..7), ","),
        ]);
        assert_eq!(fix.apply_to(&source.path).unwrap(), "two, 3");
    }

    #[test]
    fn a_file_without_edits_gets_no_new_text() {
        let source = Source::new("s.wgsl", "one");
        let fix = fix(vec![Edit::replace(source.span(0..3), "1")]);
        assert_eq!(fix.apply_to(Path::new("other.wgsl")), None);
    }
}
