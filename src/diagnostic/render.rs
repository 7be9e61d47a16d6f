//! A diagnostic as text for people, as one line for editors, and as JSON.

use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{
    Annotation, AnnotationKind, Group, Level, Message, Origin, Renderer, Snippet,
};
use serde_json::json;

use super::{Diagnostic, Label, Note, Severity};
use crate::source::{Source, printable, shown};

/// The forms in which a diagnostic can be printed.
// clap shows the comments of the variants in `--help`.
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
    /// The diagnostic as text. [`Format::Human`] has ANSI colours, so print it through
    /// `anstream`, which drops them where they do not belong. `Display` gives the same
    /// report without colours.
    pub fn format(&self, format: Format) -> String {
        match format {
            Format::Human => self.render(&Renderer::styled()) + "\n",
            Format::Short => self.short(),
            Format::Json => self.json().to_string(),
        }
    }

    /// One line of the form `file:line:column: severity[code]: message`. A diagnostic
    /// that names no file starts at the severity.
    pub fn short(&self) -> String {
        let severity = self.severity.name();
        let summary = format!("{severity}[{}]: {}", self.code, self.title());
        let Some(path) = self.path() else {
            return summary;
        };
        let (line, column) = self.line_and_column();
        format!("{}:{line}:{column}: {summary}", shown(path))
    }

    /// An object with the keys `severity`, `code`, `message`, `file`, `line`, `column`,
    /// `labels` and `rendered`. Lines and columns count from 1, in characters, and
    /// `rendered` is the text that `Display` gives.
    pub fn json(&self) -> serde_json::Value {
        let (line, column) = self.line_and_column();
        let labels: Vec<_> = self.labels.iter().map(label_as_json).collect();
        json!({
            "severity": self.severity.name(),
            "code": self.code.name(),
            "message": self.message,
            "file": self.path().map(|path| path.to_string_lossy()),
            "line": line,
            "column": column,
            "labels": labels,
            "rendered": self.to_string(),
        })
    }

    /// The message on one line, and safe to print.
    fn title(&self) -> String {
        printable(&self.message).replace('\n', " ")
    }

    /// Where the mistake is. Without a label, that is the start of the file.
    fn line_and_column(&self) -> (usize, usize) {
        match self.labels.first() {
            Some(label) => label.span.line_and_column(),
            None => (1, 1),
        }
    }

    fn render(&self, renderer: &Renderer) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(self.title()).id(self.code.name());
        let mut group = Group::with_title(title);
        for source in self.labelled_sources() {
            group = group.element(self.snippet(source));
        }
        if self.labels.is_empty()
            && let Some(file) = &self.file
        {
            group = group.element(Origin::path(shown(file)));
        }
        group = group.elements(self.notes.iter().map(note_as_message));

        // The renderer spells out the C0 controls in source lines, but not the C1
        // controls.
        let is_c1_control = |c| matches!(c, '\u{80}'..='\u{9f}');
        renderer.render(&[group]).replace(is_c1_control, "\u{fffd}")
    }

    /// The files that the labels point into, each once, in the order of the labels.
    fn labelled_sources(&self) -> Vec<&Arc<Source>> {
        let mut sources: Vec<&Arc<Source>> = vec![];
        for label in &self.labels {
            let source = &label.span.source;
            if !sources.iter().any(|known| Arc::ptr_eq(known, source)) {
                sources.push(source);
            }
        }
        sources
    }

    /// The lines of one file, with the labels that point into it.
    fn snippet<'a>(&self, source: &'a Arc<Source>) -> Snippet<'a, Annotation<'a>> {
        let is_in_file = |label: &Label| Arc::ptr_eq(&label.span.source, source);
        // The renderer indexes every line that it is given, so a long file is cut down
        // to the lines that will be shown.
        let labels = self.labels.iter().filter(|label| is_in_file(label));
        let excerpt = lines_around(&source.text, labels.map(|label| &label.span.range));
        let (first_line, _) = source.span(excerpt.clone()).line_and_column();
        let mut snippet = Snippet::source(&source.text[excerpt.clone()])
            .line_start(first_line)
            .path(shown(&source.path));

        for (index, label) in self.labels.iter().enumerate() {
            if !is_in_file(label) {
                continue;
            }
            let kind = match index {
                0 => AnnotationKind::Primary,
                _ => AnnotationKind::Context,
            };
            let Range { start, end } = label.span.range;
            let mut annotation = kind.span(start - excerpt.start..end - excerpt.start);
            if !label.text.is_empty() {
                annotation = annotation.label(printable(&label.text));
            }
            snippet = snippet.annotation(annotation);
        }
        snippet
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl std::error::Error for Diagnostic {}

fn label_as_json(label: &Label) -> serde_json::Value {
    let (line, column) = label.span.line_and_column();
    json!({
        "file": label.span.source.path.to_string_lossy(),
        "line": line,
        "column": column,
        "message": label.text,
    })
}

fn note_as_message(note: &Note) -> Message<'_> {
    match note {
        Note::Table(text) => Level::NOTE.no_name().message(printable(text)),
        Note::Fact(text) => Level::NOTE.message(printable(text)),
        Note::Help(fix) => Level::HELP.message(printable(&fix.advice)),
    }
}

/// The whole lines from the first of `ranges` to the last. The line before them is
/// included, because the renderer shows that line for an error at the end of the file.
fn lines_around<'a>(text: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> Range<usize> {
    let mut start = text.len();
    let mut end = 0;
    for range in ranges {
        start = start.min(range.start);
        end = end.max(range.end);
    }
    let previous_line_start = text[..start]
        .rmatch_indices('\n')
        .nth(1)
        .map_or(0, |(newline, _)| newline + 1);
    let last_line_end = text[end..]
        .find('\n')
        .map_or(text.len(), |newline| end + newline + 1);
    previous_line_start..last_line_end
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Code;

    fn example() -> Diagnostic {
        let source = Source::new("s.wgsl", "// one\n// two\nlet a = b;\n// four\n");
        Diagnostic::error(Code::WgslSyntax, "`b` is unknown")
            .at(source.span(22..23), "here")
            .help("declare it")
    }

    #[test]
    fn a_report_shows_the_labelled_line_under_its_own_number() {
        let expected = [
            "error[wgsl-syntax]: `b` is unknown",
            " --> s.wgsl:3:9",
            "  |",
            "3 | let a = b;",
            "  |         ^ here",
            "  |",
            "  = help: declare it",
        ];
        assert_eq!(example().to_string(), expected.join("\n"));
    }

    #[test]
    fn the_short_form_starts_with_the_place() {
        assert_eq!(
            example().short(),
            "s.wgsl:3:9: error[wgsl-syntax]: `b` is unknown"
        );
    }

    #[test]
    fn the_short_form_is_one_line_without_control_characters() {
        let warning = Diagnostic::warning(Code::Asset, "one\ntwo\u{1b}");
        assert_eq!(warning.short(), r"warning[asset]: one two\u{1b}");
    }
}
