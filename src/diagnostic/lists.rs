//! Collects diagnostics into lists that are short enough to read.

use super::Diagnostic;

/// Whether any of the diagnostics is an error.
pub fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}

/// Adds a diagnostic unless the list has it, for a mistake that may be found repeatedly.
pub fn push_once(diagnostics: &mut Vec<Diagnostic>, diagnostic: Diagnostic) {
    if !diagnostics.contains(&diagnostic) {
        diagnostics.push(diagnostic);
    }
}

/// Keeps the first few warnings of one kind and counts the rest, since a generated file
/// may cause thousands.
#[derive(Default)]
pub struct FirstWarnings {
    kept: Vec<Diagnostic>,
    left_out: usize,
}

impl FirstWarnings {
    const MOST_KEPT: usize = 20;

    /// Adds a warning. `warning` is called only if there is room for its result.
    pub fn add(&mut self, warning: impl FnOnce() -> Diagnostic) {
        if self.kept.len() < Self::MOST_KEPT {
            self.kept.push(warning());
        } else {
            self.left_out += 1;
        }
    }

    /// The warnings that were kept. If some were left out, the last warning has a note
    /// that reads "N more", followed by `what`.
    pub fn finish(mut self, what: &str) -> Vec<Diagnostic> {
        if self.left_out > 0
            && let Some(last) = self.kept.pop()
        {
            let note = format!("{} more {what}", self.left_out);
            self.kept.push(last.note(note));
        }
        self.kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::{Code, Note};

    fn first_of(count: usize) -> Vec<Diagnostic> {
        let mut warnings = FirstWarnings::default();
        for _ in 0..count {
            warnings.add(|| Diagnostic::warning(Code::Annotation, "unused"));
        }
        warnings.finish("are unused")
    }

    #[test]
    fn the_last_warning_counts_those_that_are_left_out() {
        let kept = first_of(23);
        assert_eq!(kept.len(), 20);
        assert_eq!(kept[19].notes, [Note::Fact("3 more are unused".into())]);
    }

    #[test]
    fn warnings_that_all_fit_get_no_note() {
        assert_eq!(first_of(20)[19].notes, []);
    }
}
