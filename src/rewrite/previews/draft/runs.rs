//! Finds the runs of calls that are worth rolling into a loop.

use naga::{Function, Handle, Module, Statement, TypeInner};

use crate::rewrite::ir::size::InlinedSizes;
use crate::rewrite::ir::visit;

/// A smaller function is not worth a loop.
const SMALLEST_CALLEE: u64 = 100;

/// Consecutive statements of one block, with two or more calls to the same function. The
/// first and the last statement are such calls.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub callee: Handle<Function>,
    pub statements: &'a [Statement],
}

#[derive(Clone, Copy)]
pub struct RunFinder<'a> {
    pub module: &'a Module,
    pub sizes: &'a InlinedSizes,
}

impl RunFinder<'_> {
    /// Whether any block of a function has a run.
    pub fn finds_any_in(self, function: &Function) -> bool {
        let inner_blocks = visit::statements(&function.body).flat_map(visit::blocks);
        for block in std::iter::once(&function.body).chain(inner_blocks) {
            for start in 0..block.len() {
                if self.leading_run(&block[start..]).is_some() {
                    return true;
                }
            }
        }
        false
    }

    /// The longest run that starts with the first of `statements`.
    pub fn leading_run(self, statements: &[Statement]) -> Option<Run<'_>> {
        let callee = visit::callee(statements.first()?)?;
        if !self.is_worth_rolling(callee) {
            return None;
        }
        // lavapipe runs every case in every iteration, so the code between the calls may
        // be no larger than the callee.
        let mut room = self.sizes.of_function(callee);
        let mut last_call = 0;
        for (index, statement) in statements.iter().enumerate() {
            if visit::callee(statement) == Some(callee) {
                last_call = index;
                continue;
            }
            let size = self.sizes.of_statement(statement);
            if size > room || may_jump_out(statement) {
                break;
            }
            room -= size;
        }
        if last_call == 0 {
            return None;
        }
        Some(Run {
            callee,
            statements: &statements[..=last_call],
        })
    }

    /// The function must be large, and its arguments must fit into variables.
    fn is_worth_rolling(self, callee: Handle<Function>) -> bool {
        let mut arguments = self.module.functions[callee].arguments.iter();
        self.sizes.of_function(callee) >= SMALLEST_CALLEE
            && arguments.all(|argument| fits_in_variable(&self.module.types[argument.ty].inner))
    }
}

/// Whether a statement may `break` or `continue` something around it. In the draft, that
/// would be the new loop or its `switch`.
fn may_jump_out(statement: &Statement) -> bool {
    match statement {
        Statement::Break | Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => visit::blocks(other).into_iter().flatten().any(may_jump_out),
    }
}

/// Pointers, textures and samplers do not fit.
pub fn fits_in_variable(ty: &TypeInner) -> bool {
    ty.pointer_space().is_none() && !ty.is_handle()
}
