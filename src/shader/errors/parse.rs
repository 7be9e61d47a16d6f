//! The errors of naga's WGSL parser: which wording applies, and where the fault is.

use std::ops::Range;

use naga::front::wgsl::{ParseError, parse_str};

use super::naga_text::ParserMessage;
use super::unknown_names::help_for_unknown_name;
use super::{OTHER_DEVICE, explain_habit, locate};
use crate::diagnostic::{Code, Diagnostic, Label};
use crate::shader::syntax::code_tokens;
use crate::shader::{Linked, Outline};
use crate::source::Span;

/// The diagnostic for an error from parsing the text of `linked`.
pub fn explain_parse_error(error: &ParseError, linked: &Linked) -> Diagnostic {
    let main = linked.main_file();
    if let Some(directive) = &main.first_directive {
        return preprocessor_line(main, directive);
    }
    habit(error, linked).unwrap_or_else(|| from_message(error, linked))
}

/// The diagnostic for a syntax error that comes from another language, if this is one.
fn habit(error: &ParseError, linked: &Linked) -> Option<Diagnostic> {
    if !ParserMessage::of(error).is_about_grammar() {
        return None;
    }
    explain_habit(&linked.place(locate::fault_of(error)?)?)
}

/// The diagnostic that says what naga's message says, in the user's terms.
fn from_message(error: &ParseError, linked: &Linked) -> Diagnostic {
    let message = ParserMessage::of(error);
    let (wording, labels) = match message.type_error() {
        // For these, naga points at where the value was declared, or nowhere.
        Some(wording) => (wording, vec![]),
        None => {
            let wording = message.wording(text_at_fault(error, linked));
            (wording, labels(error, linked))
        }
    };
    let mut diagnostic = Diagnostic {
        labels,
        ..Diagnostic::error(Code::WgslSyntax, linked.with_own_names(&wording.message))
    };
    if diagnostic.labels.is_empty() {
        diagnostic = diagnostic.at(failing_statement(error, linked), "in this statement");
    }
    if message.needs_other_device() {
        diagnostic.code = Code::Device;
        return diagnostic.help(OTHER_DEVICE);
    }

    for note in error.notes() {
        diagnostic = diagnostic.note(linked.with_own_names(note));
    }
    if let Some(fix) = help_for_unknown_name(error, linked) {
        diagnostic = diagnostic.fix(fix.advice, fix.edits);
    } else if let Some(help) = wording.help {
        diagnostic = diagnostic.help(help);
    }
    diagnostic.in_file(linked.path())
}

/// The linked text that naga points at, or "" if it points nowhere.
fn text_at_fault<'a>(error: &ParseError, linked: &'a Linked) -> &'a str {
    let text = locate::fault_of(error).and_then(|fault| linked.text().get(fault));
    text.unwrap_or_default()
}

/// naga's labels in the user's files, after our own label for a missing semicolon.
fn labels(error: &ParseError, linked: &Linked) -> Vec<Label> {
    let mut labels = vec![];
    if let Some(span) = token_lacking_semicolon(error, linked) {
        let text = "add `;` after this".into();
        labels.push(Label { span, text });
    }
    for (span, text) in error.labels() {
        if let Some(span) = span.to_range().and_then(|range| linked.place(range)) {
            let text = linked.with_own_names(text);
            labels.push(Label { span, text });
        }
    }
    labels
}

/// For a missing `;`, naga points at the next token. If that is on a later line, this is
/// the token before it.
fn token_lacking_semicolon(error: &ParseError, linked: &Linked) -> Option<Span> {
    if !ParserMessage::of(error).expects_semicolon() {
        return None;
    }
    let next = locate::fault_of(error)?.start;
    let text = linked.text();
    let previous = code_tokens(text)
        .take_while(|token| token.start < next)
        .last()?;
    if !text[previous.start..next].contains('\n') {
        return None;
    }
    linked.place(previous.range())
}

/// The statement that causes the error, or failing that, whatever naga points at.
fn failing_statement(error: &ParseError, linked: &Linked) -> Option<Span> {
    let has_same_error = |text: &str| {
        parse_str(text).is_err_and(|other| ParserMessage::of(&other) == ParserMessage::of(error))
    };
    let statement = locate::failing_statement(linked.text(), has_same_error);
    linked.place(statement.or_else(|| locate::fault_of(error))?)
}

fn preprocessor_line(file: &Outline, directive: &Range<usize>) -> Diagnostic {
    let help = match file.text(directive).split_whitespace().next() {
        Some("#define") => {
            "write a `const` or a function in its place, or use `check --layout-only` to \
             compare only the structs"
        }
        Some("#version") => "this is GLSL, which must be translated to WGSL first",
        _ => {
            "use WESL's `import package::file::name;`, or `check --layout-only` to compare \
             only the structs"
        }
    };
    Diagnostic::error(Code::WgslSyntax, "WGSL has no preprocessor lines")
        .at(file.span(directive), "")
        .help(help)
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::error_in;

    fn first_label(text: &str) -> String {
        error_in(text).labels[0].span.text().into()
    }

    #[test]
    fn a_missing_semicolon_is_placed_on_the_line_that_lacks_it() {
        assert_eq!(first_label("fn f() {\n let a = 17\n\n let b = 2;\n}"), "17");
    }

    #[test]
    fn an_error_about_types_is_placed_at_its_statement() {
        assert_eq!(
            first_label("fn f(a: f32) { let b = 1; _ = a[0]; _ = b; }"),
            "_ = a[0];"
        );
    }

    #[test]
    fn a_preprocessor_line_is_blamed_for_any_error_in_its_file() {
        assert_eq!(first_label("fn f( {}\n#define N 3\n"), "#define N 3");
    }
}
