//! A user's mistake as data, until it is printed.

mod code;
mod fix;
mod render;

use std::path::{Path, PathBuf};

use crate::source::{ReadError, Span, shown};

pub use code::Code;
pub use fix::{Edit, Fix};
pub use render::{Format, table};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    Table(String),
    Fact(String),
    Help(Fix),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    pub message: String,
    /// The file at fault, where no label points into one.
    pub file: Option<PathBuf>,
    /// The first is the place of the mistake.
    pub labels: Vec<Label>,
    pub notes: Vec<Note>,
}

impl Diagnostic {
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            file: None,
            labels: vec![],
            notes: vec![],
        }
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(code, message)
        }
    }

    pub fn unreadable(path: &Path, error: &ReadError) -> Self {
        let name = shown(path);
        let (code, message, help) = match error {
            ReadError::Missing => (
                Code::FileMissing,
                format!("`{name}` does not exist"),
                "create it, or correct the path",
            ),
            ReadError::NotAFile => (
                Code::FileUnreadable,
                format!("`{name}` is not a regular file"),
                "name a file, not a folder, pipe or device",
            ),
            ReadError::TooLarge { limit_mib } => (
                Code::Limit,
                format!("`{name}` is larger than {limit_mib} MiB"),
                "use a smaller file",
            ),
            ReadError::NotText => (
                Code::FileEncoding,
                format!(
                    "`{name}` has zero bytes: it is not text, or is UTF-16 without a byte-order mark"
                ),
                "save it as UTF-8",
            ),
            ReadError::Other(cause) => (
                Code::FileUnreadable,
                format!("cannot read `{name}`: {cause}"),
                "check the file's permissions",
            ),
        };
        Self::error(code, message).in_file(path).help(help)
    }

    /// Adds a label, if there is a place for it.
    pub fn at(mut self, span: impl Into<Option<Span>>, text: impl Into<String>) -> Self {
        self.labels.extend(span.into().map(|span| Label {
            span,
            text: text.into(),
        }));
        self
    }

    pub fn in_file(mut self, path: &Path) -> Self {
        self.file = Some(path.into());
        self
    }

    pub fn table(mut self, text: String) -> Self {
        self.notes.push(Note::Table(text));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(Note::Fact(text.into()));
        self
    }

    /// Adds advice that the user has to carry out.
    pub fn help(self, advice: impl Into<String>) -> Self {
        self.fix(advice, vec![])
    }

    /// Adds advice, with the edits that carry it out.
    pub fn fix(mut self, advice: impl Into<String>, edits: Vec<Edit>) -> Self {
        let advice = advice.into();
        self.notes.push(Note::Help(Fix { advice, edits }));
        self
    }

    /// Helps with a misspelt `word`: by the nearest of `known`, or else by all of them.
    pub fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        let likeness =
            |other: &&str| strsim::jaro_winkler(&word.to_lowercase(), &other.to_lowercase());
        match known
            .iter()
            .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        {
            Some(nearest) if likeness(nearest) > 0.78 => {
                self.help(format!("did you mean `{nearest}`?"))
            }
            Some(_) => self.help(format!("the choices are {}", list(&known))),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn path(&self) -> Option<&Path> {
        self.labels
            .first()
            .map(|label| label.span.source.path.as_path())
            .or(self.file.as_deref())
    }
}

/// The names that are a slip or two from `word`, the nearest first.
pub fn close_names<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let length = word.chars().count();
    let most_slips = (length / 4).min(2);
    let mut close = std::collections::BTreeSet::new();
    for other in known
        .into_iter()
        .filter(|other| other.chars().count().abs_diff(length) <= most_slips)
    {
        let slips = strsim::damerau_levenshtein(word, other);
        if (1..=most_slips).contains(&slips) {
            close.insert((slips, other));
        }
    }
    close.into_iter().map(|(_, name)| name).collect()
}

pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// For a fault that may be found several times.
pub fn push_once(diagnostics: &mut Vec<Diagnostic>, diagnostic: Diagnostic) {
    if !diagnostics.contains(&diagnostic) {
        diagnostics.push(diagnostic);
    }
}

/// The first few warnings of a kind that a generated file may have thousands of, and the number of the rest.
#[derive(Default)]
pub struct FirstWarnings {
    kept: Vec<Diagnostic>,
    further: usize,
}

impl FirstWarnings {
    const MOST: usize = 20;

    /// The warning is made only if it is kept.
    pub fn add(&mut self, warning: impl FnOnce() -> Diagnostic) {
        if self.kept.len() < Self::MOST {
            self.kept.push(warning());
        } else {
            self.further += 1;
        }
    }

    /// The last one gets a note that counts the rest, with `what` after the number.
    pub fn finish(mut self, what: &str) -> Vec<Diagnostic> {
        if let Some(last) = self.kept.pop_if(|_| self.further > 0) {
            self.kept
                .push(last.note(format!("{} more {what}", self.further)));
        }
        self.kept
    }
}

/// Names in backticks, with commas and a last "and".
pub fn list(names: &[impl AsRef<str>]) -> String {
    join(
        &names
            .iter()
            .map(|name| format!("`{}`", name.as_ref()))
            .collect::<Vec<_>>(),
    )
}

pub fn join(phrases: &[String]) -> String {
    match phrases.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => phrases.concat(),
    }
}

/// "1 light", "2 lights".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

thread_local! {
    static CONTAINING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Runs library code on the user's input. A panic in it becomes a diagnostic about `path`.
pub fn contain<T>(library: &str, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = CONTAINING.replace(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
    CONTAINING.set(outer);
    outcome.unwrap_or_else(|panic| {
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Diagnostic::error(
            Code::Internal,
            format!("{library} failed on `{}`", shown(path)),
        )
        .in_file(path)
        .note(text.unwrap_or("it gave no reason"))
        .help("undo the last change to the file; if the file is sound, please report this"))
    })
}

/// Keeps the panics that [`contain`] reports from being printed a second time.
pub fn hush_contained_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !CONTAINING.get() {
            print(panic);
        }
    }));
}
