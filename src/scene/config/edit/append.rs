//! Adds entries at the end of a record or a list, laid out like those that it has.

use std::ops::Range;
use std::sync::Arc;

use super::group::Child;
use super::spelling::{INDENT, RecordForm, Style};
use crate::diagnostic::Edit;
use crate::scene::config::node::{Node, Value};
use crate::scene::config::parse::comment_length;
use crate::source::Source;

/// The edits that give `container` an entry for each of `children`. The new entries get
/// lines of their own if the old entries have theirs.
pub fn append(container: &Node, children: &[Child], style: &Style) -> Vec<Edit> {
    let end = ContainerEnd {
        source: &container.span.source,
        style,
        bracket: container.span.range.end - 1,
    };
    let form = if container.span.text().ends_with('}') {
        RecordForm::Map
    } else {
        RecordForm::Struct
    };
    let last_entry = last_entry(container);
    let indents = end.indents(last_entry.as_ref());
    let entry_indent = indents.as_ref().map(|indents| indents.entry.as_str());
    let entries = style.new_entries(children, length(container), form, entry_indent);

    let last_end = last_entry.map(|entry| end.end_of_entry(entry.end));
    match (indents, last_end) {
        (Some(indents), last_end) => end.append_lines(&entries, &indents, last_end),
        (None, Some(last_end)) => end.append_in_line(&entries.join(", "), last_end),
        (None, None) => vec![end.insertion(end.bracket, entries.join(", "))],
    }
}

/// The end of a record or a list, where new entries go.
struct ContainerEnd<'a> {
    source: &'a Arc<Source>,
    style: &'a Style,
    /// The position of the closing bracket.
    bracket: usize,
}

/// The whitespace at the start of the lines of a container that has a line for each
/// entry.
struct Indents {
    entry: String,
    bracket: String,
}

/// Where the last entry ends, and whether a comma follows it.
#[derive(Clone, Copy)]
struct EntryEnd {
    position: usize,
    has_comma: bool,
}

impl ContainerEnd<'_> {
    /// Gives `None` unless the closing bracket and the last entry each start a line.
    fn indents(&self, last_entry: Option<&Range<usize>>) -> Option<Indents> {
        let bracket = self.indent_before(self.bracket)?.to_owned();
        let entry = match last_entry {
            Some(entry) => self.indent_before(entry.start)?.to_owned(),
            None => format!("{bracket}{INDENT}"),
        };
        Some(Indents { entry, bracket })
    }

    /// The whitespace before `position`, if nothing else is before it in its line.
    fn indent_before(&self, position: usize) -> Option<&str> {
        let text = &self.source.text;
        let before_indent = text[..position].trim_end_matches([' ', '\t']);
        if !before_indent.ends_with('\n') {
            return None;
        }
        Some(&text[before_indent.len()..position])
    }

    /// Scans from the end of the last value to the closing bracket. A value's span leaves
    /// out any `Some(..)` round it, so the entry ends after the last `)` on the way.
    fn end_of_entry(&self, value_end: usize) -> EntryEnd {
        let mut end = EntryEnd {
            position: value_end,
            has_comma: false,
        };
        let mut rest = &self.source.text[value_end..self.bracket];
        while let Some(next) = rest.chars().next() {
            let length = comment_length(rest, self.style.language).unwrap_or(next.len_utf8());
            rest = &rest[length..];
            if next == ')' {
                end.position = self.bracket - rest.len();
                end.has_comma = false;
            } else if next == ',' {
                end.has_comma = true;
            }
        }
        end
    }

    /// Puts each entry on a new line above the closing bracket. The new last entry has a
    /// comma if the old one had.
    fn append_lines(
        &self,
        entries: &[String],
        indents: &Indents,
        last_end: Option<EntryEnd>,
    ) -> Vec<Edit> {
        let mut edits = vec![];
        let trailing_comma = match last_end {
            None => self.style.trailing_comma(),
            Some(last_end) if last_end.has_comma => ",",
            Some(last_end) => {
                edits.push(self.insertion(last_end.position, ","));
                ""
            }
        };
        let indent = &indents.entry;
        let line_end = self.style.line_end;
        let lines = entries.join(&format!(",{line_end}{indent}"));
        let lines = format!("{indent}{lines}{trailing_comma}{line_end}");
        let start_of_bracket_line = self.bracket - indents.bracket.len();
        edits.push(self.insertion(start_of_bracket_line, lines));
        edits
    }

    /// Puts `entries` after the last entry. A comment there is about that entry, so the
    /// new entries follow the comment.
    fn append_in_line(&self, entries: &str, last_end: EntryEnd) -> Vec<Edit> {
        // Only whitespace, a comma and comments can stand here.
        let tail = &self.source.text[last_end.position..self.bracket];
        let has_comment = tail.contains('/');
        if !has_comment {
            return vec![self.insertion(last_end.position, format!(", {entries}"))];
        }
        let comma = if last_end.has_comma { "" } else { "," };
        let (comments, whitespace) = tail.split_at(tail.trim_end().len());
        if whitespace.contains('\n') {
            // A `//` comment would swallow anything that is added to its line.
            return vec![
                self.insertion(last_end.position, comma),
                self.insertion(self.bracket, entries),
            ];
        }
        let after_comments = last_end.position + comments.len();
        vec![self.insertion(after_comments, format!("{comma} {entries}"))]
    }

    fn insertion(&self, position: usize, text: impl Into<String>) -> Edit {
        Edit {
            span: self.source.span(position..position),
            replacement: text.into(),
        }
    }
}

fn length(container: &Node) -> usize {
    match &container.value {
        Value::Record(entries) => entries.len(),
        Value::List(items) => items.len(),
        _ => 0,
    }
}

/// The text of the last entry, with its key if it has one.
fn last_entry(container: &Node) -> Option<Range<usize>> {
    match &container.value {
        Value::Record(entries) => {
            let entry = entries.last()?;
            Some(entry.key_span.range.start..entry.node.span.range.end)
        }
        Value::List(items) => Some(items.last()?.span.range.clone()),
        _ => None,
    }
}
