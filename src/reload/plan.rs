//! A plan as the reloader sees it: passes, and the keys of their programs.

use std::sync::Arc;

use super::Change;
use crate::diagnostic::Diagnostic;

/// Names a program. Two programs with one key compile to the same pipeline.
pub type Key = u64;

/// The programs that can draw one pass.
#[derive(Clone, Debug)]
pub struct PassKeys {
    pub exact: Key,
    /// The previews, the most faithful first.
    pub previews: Vec<Key>,
    /// The preview that serves later edits too, and is therefore compiled ahead of them.
    pub ahead: Option<Key>,
}

/// What the user's files describe, as far as reloading has to know it.
pub trait Plan {
    /// One pass, compiled.
    type Pipeline: Clone;
    /// A plan with its pipelines, ready to be drawn.
    type Scene;

    fn pass_keys(&self) -> Vec<PassKeys>;

    /// Whether what the pass computes can outlast the frame, in storage or in feedback.
    fn leaves_traces(&self, pass: usize) -> bool;

    /// The most that differs from `old`, or `None` if both draw the same.
    fn change_from(&self, old: &Self) -> Option<Change>;

    /// Points an error from a compile at the code of its pass.
    fn blame(&self, pass: usize, error: Diagnostic) -> Diagnostic;
}

/// A plan with the keys of its passes, which are asked for once.
pub(super) struct Keyed<P> {
    pub plan: Arc<P>,
    pub passes: Vec<PassKeys>,
}

impl<P: Plan> Keyed<P> {
    pub fn new(plan: Arc<P>) -> Self {
        Self {
            passes: plan.pass_keys(),
            plan,
        }
    }

    /// Whether the program `key` can draw one of the passes.
    pub fn has_program(&self, key: Key) -> bool {
        self.passes
            .iter()
            .any(|pass| pass.exact == key || pass.previews.contains(&key))
    }

    /// Whether the code differs from that of `old`, but only in its numbers.
    pub fn is_number_edit_of(&self, old: &Self) -> bool {
        self.plan.change_from(&old.plan) == Some(Change::Number)
    }
}
