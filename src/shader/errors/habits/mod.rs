//! Explains the syntax errors that come from a *habit*: writing something as GLSL, HLSL,
//! Rust or older WGSL would have it.
//!
//! A parser only says which token it expected. A habit is recognised by the tokens round
//! that place, so this serves naga's errors and wesl's alike.

mod context;
mod declarations;
mod old_wgsl;
mod statements;

use crate::diagnostic::{Code, Diagnostic, Edit};
use crate::source::Span;
use context::Context;

/// The error to give for a parser's complaint at `fault`, if a habit is the cause.
pub fn explain_habit(fault: &Span) -> Option<Diagnostic> {
    let context = Context::new(fault);
    let habit = old_wgsl::recognise(&context)
        .or_else(|| declarations::recognise(&context))
        .or_else(|| statements::recognise(&context))?;
    let error = Diagnostic::error(Code::WgslSyntax, habit.message).at(fault.clone(), "");
    Some(error.fix(habit.help, habit.edits))
}

/// What to tell the user about a habit.
struct Habit {
    message: String,
    help: String,
    edits: Vec<Edit>,
}

impl Habit {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: help.into(),
            edits: vec![],
        }
    }

    /// Adds the edit that carries out the help. Do so only where it is surely right.
    fn replacing(mut self, span: Span, replacement: &str) -> Self {
        self.edits.push(Edit::replace(span, replacement));
        self
    }
}
