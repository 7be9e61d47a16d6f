//! A diagnostic as text for people, as one line for editors, and as JSON.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde_json::json;

use super::{Diagnostic, Label, Note, Severity};
use crate::source::{printable, shown};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// With source lines and help
    #[default]
    Human,
    /// `file:line:column: severity[code]: message`
    Short,
    /// One JSON object a line
    Json,
}

impl Severity {
    fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl Diagnostic {
    /// The human format has colours, which `anstream` drops where they do not belong.
    pub fn format(&self, format: Format) -> String {
        match format {
            Format::Human => self.render(&Renderer::styled()) + "\n",
            Format::Short => self.short(),
            Format::Json => self.json().to_string(),
        }
    }

    pub fn short(&self) -> String {
        let (line, column) = self.position();
        let place = self.path().map_or(String::new(), |path| {
            format!("{}:{line}:{column}: ", shown(path))
        });
        format!(
            "{place}{}[{}]: {}",
            self.severity.name(),
            self.code,
            printable(&self.message).replace('\n', " ")
        )
    }

    pub fn json(&self) -> serde_json::Value {
        let label = |label: &Label| {
            let (line, column) = label.span.line_and_column();
            json!({"file": label.span.source.path.to_string_lossy(), "line": line, "column": column, "message": label.text})
        };
        let (line, column) = self.position();
        json!({
            "severity": self.severity.name(),
            "code": self.code.name(),
            "message": self.message,
            "file": self.path().map(|path| path.to_string_lossy()),
            "line": line,
            "column": column,
            "labels": self.labels.iter().map(label).collect::<Vec<_>>(),
            "rendered": self.to_string(),
        })
    }

    fn position(&self) -> (usize, usize) {
        self.labels
            .first()
            .map_or((1, 1), |label| label.span.line_and_column())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = if self.is_error() {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let title = level
            .primary_title(printable(&self.message).replace('\n', " "))
            .id(self.code.name());
        let mut group = Group::with_title(title);
        let same_file = |a: &Label, b: &Label| Arc::ptr_eq(&a.span.source, &b.span.source);
        for (index, first) in self.labels.iter().enumerate() {
            if self.labels[..index]
                .iter()
                .any(|earlier| same_file(earlier, first))
            {
                continue;
            }
            let in_file = || {
                self.labels
                    .iter()
                    .enumerate()
                    .filter(|(_, label)| same_file(label, first))
            };
            let source = &first.span.source;
            // The renderer indexes every line that it is given, so a long file is cut to the ones that it will show.
            let shown_lines =
                lines_around(&source.text, in_file().map(|(_, label)| &label.span.range));
            let marks = in_file().map(|(i, label)| {
                let kind = if i == 0 {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                let range = label.span.range.start - shown_lines.start
                    ..label.span.range.end - shown_lines.start;
                kind.span(range)
                    .label((!label.text.is_empty()).then(|| printable(&label.text)))
            });
            let (first_line, _) = source.span(shown_lines.clone()).line_and_column();
            let snippet = Snippet::source(&source.text[shown_lines.clone()]).line_start(first_line);
            group = group.element(snippet.path(shown(&source.path)).annotations(marks));
        }
        if let (true, Some(file)) = (self.labels.is_empty(), &self.file) {
            group = group.element(Origin::path(shown(file)));
        }
        let notes = self.notes.iter().map(|note| match note {
            Note::Table(text) => Level::NOTE.no_name().message(printable(text)),
            Note::Fact(text) => Level::NOTE.message(printable(text)),
            Note::Help(fix) => Level::HELP.message(printable(&fix.advice)),
        });
        // The renderer spells out the C0 controls in source lines, but not the C1 ones.
        renderer
            .render(&[group.elements(notes)])
            .replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}")
    }
}

/// The whole lines from the first of `ranges` to the last, and the line before, which an error at the end shows.
fn lines_around<'a>(text: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> Range<usize> {
    let mut start = text.len();
    let mut end = 0;
    for range in ranges {
        start = start.min(range.start);
        end = end.max(range.end);
    }
    let line_start = text[..start]
        .rmatch_indices('\n')
        .nth(1)
        .map_or(0, |(newline, _)| newline + 1);
    let line_end = text[end..]
        .find('\n')
        .map_or(text.len(), |newline| end + newline + 1);
    line_start..line_end
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

/// Rows as left-aligned columns.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let widths: [usize; N] = std::array::from_fn(|i| {
        rows.iter()
            .map(|row| row[i].chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |row: &[String; N]| {
        let cells = row
            .iter()
            .zip(widths)
            .filter(|(_, width)| *width > 0)
            .map(|(cell, width)| format!("{cell:width$}"));
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
