//! Turns the panic of a library on the user's input into a diagnostic.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use super::{Code, Diagnostic, Result};
use crate::source::shown;

thread_local! {
    /// Whether this thread is inside a call of [`contain`].
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which hands the file at `path` to `library`. If that panics, the result
/// is an error about the file.
pub fn contain<T>(library: &str, path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let was_contained = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CONTAINED.set(was_contained);
    outcome.unwrap_or_else(|payload| {
        let message = format!("{library} failed on `{}`", shown(path));
        Err(Diagnostic::error(Code::Internal, message)
            .in_file(path)
            .note(panic_message(&*payload))
            .help("undo the last change to the file; if the file is sound, please report this"))
    })
}

fn panic_message(payload: &dyn Any) -> &str {
    if let Some(message) = payload.downcast_ref::<String>() {
        message
    } else if let Some(message) = payload.downcast_ref::<&str>() {
        message
    } else {
        "it gave no reason"
    }
}

/// Installs a panic hook that keeps quiet about the panics that [`contain`] reports.
pub fn hush_contained_panics() {
    let previous_hook = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !IS_CONTAINED.get() {
            previous_hook(info);
        }
    }));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Note;

    #[test]
    fn a_panic_becomes_an_error_with_its_message() {
        let error = contain::<()>("naga", Path::new("s.wgsl"), || panic!("oh no")).unwrap_err();
        assert_eq!(
            error.short(),
            "s.wgsl:1:1: error[internal]: naga failed on `s.wgsl`"
        );
        assert_eq!(error.notes[0], Note::Fact("oh no".into()));
    }
}
