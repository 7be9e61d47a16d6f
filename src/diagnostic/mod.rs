//! A user's mistake as data, until it is printed.

mod code;
mod fix;
mod lists;
mod panics;
mod phrases;
mod render;
mod spelling;

use std::path::{Path, PathBuf};

use crate::source::{ReadError, Span, shown};

pub use code::Code;
pub use fix::{Edit, Fix};
pub use lists::{FirstWarnings, has_errors, push_once};
pub use panics::{contain, hush_contained_panics};
pub use phrases::{count, join, list, table};
pub use render::Format;
pub use spelling::close_names;

/// A result whose error is a [`Diagnostic`], unless another type is named.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How serious a diagnostic is. Errors sort before warnings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The work cannot go on, or its result is certainly wrong.
    Error,
    /// The work goes on, but may not do what the user meant.
    Warning,
}

/// A place in a file that a diagnostic points at.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// The text that is underlined.
    pub span: Span,
    /// The words beside the underline, which may be empty.
    pub text: String,
}

/// What is printed below the source lines of a diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// Lines that are already set in columns, and are printed with no heading.
    Table(String),
    /// A `note:` line, which explains the mistake.
    Fact(String),
    /// A `help:` line, which says how to mend the mistake.
    Help(Fix),
}

/// An error or a warning about the user's files: what is wrong, where, and how to mend
/// it.
///
/// `Display` gives the whole report as plain text, with source lines, notes and help.
/// [`short`](Self::short) gives one line, and [`json`](Self::json) an object. A program
/// that tells one kind of mistake from another should look at [`code`](Self::code), since
/// the wording may change with any release.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The kind of mistake.
    pub code: Code,
    /// What is wrong, in one sentence.
    pub message: String,
    /// The file at fault, for a diagnostic without labels. [`path`](Self::path) gives the
    /// file in either case.
    pub file: Option<PathBuf>,
    /// The first label is the place of the mistake. Any others show related places.
    pub labels: Vec<Label>,
    /// Tables, notes and help, in the order in which they are printed.
    pub notes: Vec<Note>,
}

impl Diagnostic {
    /// An error with no place and no notes.
    pub(crate) fn error(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            file: None,
            labels: vec![],
            notes: vec![],
        }
    }

    /// A warning with no place and no notes.
    pub(crate) fn warning(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, message)
        }
    }

    /// The error for a file that cannot be read.
    pub(crate) fn unreadable(path: &Path, error: &ReadError) -> Self {
        let name = shown(path);
        let diagnostic = match error {
            ReadError::Missing => {
                Self::error(Code::FileMissing, format!("`{name}` does not exist"))
                    .help("create it, or correct the path")
            }
            ReadError::NotAFile => {
                let message = format!("`{name}` is not a regular file");
                Self::error(Code::FileUnreadable, message)
                    .help("name a file, not a folder, pipe or device")
            }
            ReadError::TooLarge { limit_mib } => {
                let message = format!("`{name}` is larger than {limit_mib} MiB");
                Self::error(Code::Limit, message).help("use a smaller file")
            }
            ReadError::NotText => {
                let message = format!(
                    "`{name}` has zero bytes: it is not text, or is UTF-16 without a \
                     byte-order mark"
                );
                Self::error(Code::FileEncoding, message).help("save it as UTF-8")
            }
            ReadError::Other(cause) => {
                let message = format!("cannot read `{name}`: {cause}");
                Self::error(Code::FileUnreadable, message).help("check the file's permissions")
            }
        };
        diagnostic.in_file(path)
    }

    /// Adds a label, unless `span` is `None`.
    pub(crate) fn at(mut self, span: impl Into<Option<Span>>, text: impl Into<String>) -> Self {
        if let Some(span) = span.into() {
            let text = text.into();
            self.labels.push(Label { span, text });
        }
        self
    }

    /// Names the file at fault, which is shown if there is no label.
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.file = Some(path.into());
        self
    }

    /// Names the file at fault, unless a label gives a place already.
    pub(crate) fn or_in_file(self, path: &Path) -> Self {
        if self.labels.is_empty() {
            self.in_file(path)
        } else {
            self
        }
    }

    /// Adds lines that are already set in columns.
    pub(crate) fn table(mut self, text: String) -> Self {
        self.notes.push(Note::Table(text));
        self
    }

    /// Adds a `note:` line.
    pub(crate) fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::Fact(text.into()));
        self
    }

    /// Adds a `help:` line with advice that the user has to carry out.
    pub(crate) fn help(self, advice: impl Into<String>) -> Self {
        self.fix(advice, vec![])
    }

    /// Adds a `help:` line, with the edits that carry out its advice.
    pub(crate) fn fix(mut self, advice: impl Into<String>, edits: Vec<Edit>) -> Self {
        let advice = advice.into();
        self.notes.push(Note::Help(Fix { advice, edits }));
        self
    }

    /// Whether this is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The file at fault: that of the first label, or else [`file`](Self::file).
    pub fn path(&self) -> Option<&Path> {
        match self.labels.first() {
            Some(label) => Some(&label.span.source.path),
            None => self.file.as_deref(),
        }
    }

    /// The fix of each `help:` line. Each is complete, so apply at most one of them.
    pub fn fixes(&self) -> impl Iterator<Item = &Fix> {
        self.notes.iter().filter_map(|note| match note {
            Note::Help(fix) => Some(fix),
            Note::Table(_) | Note::Fact(_) => None,
        })
    }
}
