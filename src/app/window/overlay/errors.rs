//! The errors, which lie over the top of the last good picture.

use egui::{Area, Color32, Frame, Id, Label, RichText, ScrollArea, Ui};

use super::widgets::{ACCENT, MARGIN, RED, SHADE};
use crate::diagnostic::{Diagnostic, Note, has_errors};
use crate::source::printable;

const MOST_ERRORS: usize = 8;
/// The part of the window's height that the errors may cover.
const MOST_HEIGHT: f32 = 0.6;
const SCROLL_BAR_WIDTH: f32 = 12.0;

pub fn show(ui: &Ui, diagnostics: &[Diagnostic]) {
    if !has_errors(diagnostics) {
        return;
    }
    let room = ui.available_rect_before_wrap();
    let width = room.width() - 2.0 * MARGIN;
    let height = room.height() * MOST_HEIGHT;
    let area = Area::new(Id::unique("errors"))
        .fixed_pos(room.min)
        .constrain(false);
    let frame = Frame::new().fill(SHADE).inner_margin(MARGIN);
    let scroll_area = ScrollArea::both()
        .max_height(height)
        .min_scrolled_height(height)
        .auto_shrink([false, true]);
    area.show(ui.ctx(), |ui| {
        frame.show(ui, |ui| {
            ui.set_width(width);
            scroll_area.show(ui, |ui| list(ui, diagnostics, width - SCROLL_BAR_WIDTH));
        });
    });
}

fn list(ui: &mut Ui, diagnostics: &[Diagnostic], wrap_width: f32) {
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.is_error());
    for error in errors.take(MOST_ERRORS) {
        let text = ErrorText::of(error);
        prose(ui, &text.title, RED, wrap_width);
        ui.add(Label::new(RichText::new(text.excerpt).monospace()).extend());
        for line in &text.note_lines {
            prose(ui, line, ACCENT, wrap_width);
        }
        ui.add_space(6.0);
    }
}

fn prose(ui: &mut Ui, text: &str, color: Color32, wrap_width: f32) {
    ui.scope(|ui| {
        ui.set_max_width(wrap_width);
        ui.add(Label::new(RichText::new(text).monospace().color(color)).wrap());
    });
}

/// An error, in the parts that are wrapped and the part that is not.
struct ErrorText {
    title: String,
    /// The source lines, and the tables that follow them. These must not wrap, or their
    /// marks would point at nothing.
    excerpt: String,
    note_lines: Vec<String>,
}

impl ErrorText {
    fn of(error: &Diagnostic) -> Self {
        let is_table = |note: &&Note| matches!(note, Note::Table(_));
        let table_count = error.notes.iter().take_while(is_table).count();
        let mut without_prose = error.clone();
        let prose = without_prose.notes.split_off(table_count);

        let rendered = without_prose.to_string();
        let (title, excerpt) = rendered.split_once('\n').unwrap_or((&rendered, ""));
        Self {
            title: title.into(),
            excerpt: excerpt.into(),
            note_lines: prose.iter().flat_map(lines_of).collect(),
        }
    }
}

fn lines_of(note: &Note) -> Vec<String> {
    let text = match note {
        Note::Table(text) => printable(text),
        Note::Fact(text) => format!("note: {}", printable(text)),
        Note::Help(fix) => format!("help: {}", printable(&fix.advice)),
    };
    let lines = text.lines().map(str::trim_start);
    lines
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Code;
    use crate::source::Source;

    fn error_in(line: &str) -> Diagnostic {
        let place = Source::new("s.wgsl", line).span(0..1);
        Diagnostic::error(Code::Limit, "too much").at(place, "")
    }

    #[test]
    fn notes_and_help_are_kept_apart_from_the_source() {
        let text = ErrorText::of(&error_in("let a = 1;").note("why").help("how"));
        assert_eq!(text.title, "error[limit]: too much");
        assert!(text.excerpt.contains("let a = 1;"));
        assert_eq!(text.note_lines, ["note: why", "help: how"]);
    }

    #[test]
    fn a_table_stays_with_the_source() {
        let text = ErrorText::of(&error_in("let a = 1;").table("a  b".into()).help("how"));
        assert!(text.excerpt.contains("a  b"));
        assert_eq!(text.note_lines, ["help: how"]);
    }

    #[test]
    fn a_source_line_that_looks_like_a_note_is_still_source() {
        let text = ErrorText::of(&error_in("let a = 1; // = note: mine"));
        assert!(text.excerpt.contains("= note: mine"));
        assert!(text.note_lines.is_empty());
    }
}
