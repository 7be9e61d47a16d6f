//! Builds a function's expressions anew.
//!
//! That is the only way to give an existing expression a new operand, because naga wants
//! each operand to come before its user in the arena.

use std::collections::HashMap;

use naga::{Arena, Block, Expression, Function, Span, Statement};

use super::{Value, Writer, visit};

/// A function whose expressions have been taken out, until [`Self::finish`] copies them
/// back. Meanwhile, new expressions can be written into a prologue, which runs before the
/// function's own code.
pub struct Rebuild<'a> {
    function: &'a mut Function,
    old: Arena<Expression>,
    prologue: Block,
    /// From an old expression to the expression in the prologue that takes its place.
    replaced: HashMap<Value, Value>,
}

impl<'a> Rebuild<'a> {
    pub fn start(function: &'a mut Function) -> Self {
        Self {
            old: function.expressions.take(),
            function,
            prologue: Block::new(),
            replaced: HashMap::new(),
        }
    }

    /// Lets `write` add to the prologue. It also gets the old expressions to read.
    pub fn write_prologue<T>(
        &mut self,
        write: impl FnOnce(&mut Writer, &Arena<Expression>) -> T,
    ) -> T {
        let mut code = Writer {
            expressions: &mut self.function.expressions,
            block: &mut self.prologue,
        };
        write(&mut code, &self.old)
    }

    /// Makes all users of an old expression use a new one from the prologue.
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replaced.insert(old, new);
    }

    /// Copies back the old expressions that have not been replaced.
    pub fn finish(self) {
        self.finish_with(|_, expression, _| expression);
    }

    /// Like [`Self::finish`], but `change` gives what takes the place of each expression.
    ///
    /// It gets the old handle, the expression with its new operands, and the new arena.
    /// It may first append other expressions there, of the kinds that need an `Emit`.
    pub fn finish_with(
        mut self,
        change: impl FnMut(Value, Expression, &mut Arena<Expression>) -> Expression,
    ) {
        let moves = self.copy_expressions(change);
        moves.apply_to(self.function);
        self.prologue.append(&mut self.function.body);
        self.function.body = self.prologue;
    }

    fn copy_expressions(
        &mut self,
        mut change: impl FnMut(Value, Expression, &mut Arena<Expression>) -> Expression,
    ) -> Moves {
        let arena = &mut self.function.expressions;
        let mut moves = Moves {
            handles: Vec::with_capacity(self.old.len()),
            starts: Vec::with_capacity(self.old.len() + 1),
        };
        for (old, expression) in self.old.iter() {
            moves.starts.push(arena.len() as u32);
            if let Some(new) = self.replaced.get(&old) {
                moves.handles.push(*new);
                continue;
            }
            let copy = visit::map_operands(expression, |operand| moves.new_handle(operand));
            let changed = change(old, copy, arena);
            moves.handles.push(arena.append(changed, Span::UNDEFINED));
        }
        moves.starts.push(arena.len() as u32);
        moves
    }
}

/// Where the old expressions are in the new arena. Both lists go by the old index.
struct Moves {
    handles: Vec<Value>,
    /// The index of the first expression that was appended for each old one. A last entry
    /// marks the end of the arena.
    starts: Vec<u32>,
}

impl Moves {
    fn new_handle(&self, old: Value) -> Value {
        self.handles[old.index()]
    }

    /// Makes the function's variables and statements refer to the new expressions.
    fn apply_to(&self, function: &mut Function) {
        for (_, variable) in function.local_variables.iter_mut() {
            variable.init = variable.init.map(|init| self.new_handle(init));
        }
        visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
            visit::map_values(&mut statement, |value| self.new_handle(value));
            if let Statement::Emit(range) = &mut statement {
                let old = range.index_range();
                let new = self.starts[old.start as usize]..self.starts[old.end as usize];
                if new.is_empty() {
                    return;
                }
                *range = naga::Range::from_index_range(new, &function.expressions);
            }
            block.push(statement, span);
        });
    }
}
