//! Builds a function's expressions anew, which is the only way to insert one: an operand must come before its user.

use std::collections::HashMap;

use naga::{Arena, Block, Expression, Function, Span, Statement};

use super::build::Writer;
use super::visit::{self, Value};

pub struct Rebuild {
    pub old: Arena<Expression>,
    prologue: Block,
    /// From an old expression to the one in the prologue that takes its place.
    replaced: HashMap<Value, Value>,
}

impl Rebuild {
    /// The function has no expressions until [`Self::finish`].
    pub fn start(function: &mut Function) -> Self {
        Self {
            old: function.expressions.take(),
            prologue: Block::new(),
            replaced: HashMap::new(),
        }
    }

    /// The old expressions, and a writer of code that runs before the function's own.
    pub fn prologue<'a>(
        &'a mut self,
        function: &'a mut Function,
    ) -> (&'a Arena<Expression>, Writer<'a>) {
        (
            &self.old,
            Writer {
                expressions: &mut function.expressions,
                block: &mut self.prologue,
            },
        )
    }

    pub fn replace(&mut self, old: Value, new: Value) {
        self.replaced.insert(old, new);
    }

    /// `change` gets each old handle that is not replaced, with its expression on the new operands, and gives what
    /// takes its place. It may first append others, of the kinds that need an `Emit`.
    pub fn finish(
        mut self,
        function: &mut Function,
        mut change: impl FnMut(Value, Expression, &mut Arena<Expression>) -> Expression,
    ) {
        let mut moved: Vec<Value> = Vec::with_capacity(self.old.len());
        // Where the new expressions for each old one begin.
        let mut starts = Vec::with_capacity(self.old.len());
        for (value, expression) in self.old.iter() {
            starts.push(function.expressions.len() as u32);
            if let Some(new) = self.replaced.get(&value) {
                moved.push(*new);
                continue;
            }
            let mut expression = expression.clone();
            visit::operands_mut(&mut expression)
                .into_iter()
                .for_each(|operand| *operand = moved[operand.index()]);
            let expression = change(value, expression, &mut function.expressions);
            moved.push(function.expressions.append(expression, Span::UNDEFINED));
        }
        starts.push(function.expressions.len() as u32);

        let remap = |value: &mut Value| *value = moved[value.index()];
        function
            .local_variables
            .iter_mut()
            .filter_map(|(_, declared)| declared.init.as_mut())
            .for_each(remap);
        visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
            visit::values_mut(&mut statement)
                .into_iter()
                .for_each(remap);
            if let Statement::Emit(range) = &mut statement {
                let old = range.index_range();
                let new = starts[old.start as usize]..starts[old.end as usize];
                if new.is_empty() {
                    return;
                }
                *range = naga::Range::from_index_range(new, &function.expressions);
            }
            block.push(statement, span);
        });
        self.prologue
            .extend_block(std::mem::take(&mut function.body));
        function.body = self.prologue;
    }
}
