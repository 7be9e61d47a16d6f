//! How often a loop runs, where that is plain: one counter, with a constant start, step and bound.

use std::collections::HashMap;

use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Module,
    Statement,
};

use super::visit::{self, Value};

pub struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
    /// What is stored in each local variable. None is a write that cannot be followed.
    writes: HashMap<Handle<LocalVariable>, Vec<Option<Value>>>,
}

impl<'a> Counter<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut writes = HashMap::<_, Vec<_>>::new();
        visit::statements(&function.body, &mut |statement| {
            let written: Vec<_> = match statement {
                Statement::Store { pointer, value } => vec![(*pointer, Some(*value))],
                Statement::Call { arguments, .. } => {
                    arguments.iter().map(|argument| (*argument, None)).collect()
                }
                _ => return,
            };
            for (pointer, value) in written {
                if let Expression::LocalVariable(variable) = visit::root(function, pointer) {
                    writes.entry(*variable).or_default().push(value);
                }
            }
        });
        Self {
            module,
            function,
            writes,
        }
    }

    /// The most passes through a loop, if it is sure to end within `limit`. `before` is the statement before it.
    pub fn trips(
        &self,
        before: Option<&Statement>,
        body: &Block,
        continuing: &Block,
        limit: u32,
    ) -> Option<u64> {
        let Statement::If {
            condition,
            accept,
            reject,
        } = body.iter().find(|s| !matches!(s, Statement::Emit(_)))?
        else {
            return None;
        };
        let (true, [Statement::Break]) = (accept.is_empty(), &reject[..]) else {
            return None;
        };
        let Expression::Binary {
            op: test,
            left,
            right,
        } = self.function.expressions[*condition]
        else {
            return None;
        };
        let (counter, bound) = (self.loaded(left)?, self.constant(right)?);
        let stores_counter = |statement: &Statement| match statement {
            Statement::Store { pointer, value }
                if self.function.expressions[*pointer] == Expression::LocalVariable(counter) =>
            {
                Some(*value)
            }
            _ => None,
        };
        let next = continuing.iter().find_map(stores_counter)?;
        let Expression::Binary {
            op: change,
            left,
            right,
        } = self.function.expressions[next]
        else {
            return None;
        };
        let step = self
            .constant(right)
            .filter(|_| self.loaded(left) == Some(counter))?;
        let mut stores_inside = 0;
        for block in [body, continuing] {
            visit::statements(block, &mut |statement| {
                stores_inside += usize::from(stores_counter(statement).is_some())
            });
        }
        // A `let` from before the loop would be the same value on every pass.
        let emitted_in = |block: &Block, value| {
            block
                .iter()
                .any(|s| matches!(s, Statement::Emit(range) if range.clone().any(|v| v == value)))
        };
        let Expression::Binary { left: tested, .. } = self.function.expressions[*condition] else {
            return None;
        };
        if stores_inside != 1 || !emitted_in(continuing, left) || !emitted_in(body, tested) {
            return None;
        }
        let others: Vec<_> = self.writes[&counter]
            .iter()
            .filter(|value| **value != Some(next))
            .collect();
        let declared = self.function.local_variables[counter].init;
        // Inside another loop, naga stores a variable's first value. Without one anywhere, it is zero.
        let first = before.and_then(stores_counter).or(declared);
        let first = first.map_or(apply(bound, Op::Subtract, bound), |value| {
            self.constant(value)
        });
        let starts: Vec<_> = others
            .into_iter()
            .map(|value| self.constant((*value)?))
            .chain([first])
            .collect::<Option<_>>()?;
        starts.into_iter().try_fold(0, |most, start| {
            let mut values =
                std::iter::successors(Some(start), |value| apply(*value, change, step))
                    .take(limit as usize + 1);
            Some(
                most.max(values.position(|value| holds(value, test, bound) == Some(false))? as u64),
            )
        })
    }

    fn loaded(&self, value: Value) -> Option<Handle<LocalVariable>> {
        let Expression::Load { pointer } = self.function.expressions[value] else {
            return None;
        };
        if let Expression::LocalVariable(variable) = self.function.expressions[pointer] {
            Some(variable)
        } else {
            None
        }
    }

    fn constant(&self, value: Value) -> Option<Literal> {
        let mut expression = &self.function.expressions[value];
        while let Expression::Constant(constant) = expression {
            expression = &self.module.global_expressions[self.module.constants[*constant].init];
        }
        if let Expression::Literal(literal) = expression {
            Some(*literal)
        } else {
            None
        }
    }
}

/// None where the counter would wrap or stand still.
fn apply(value: Literal, op: Op, step: Literal) -> Option<Literal> {
    let whole = |a: i64, b: i64| match op {
        Op::Add => a.checked_add(b),
        Op::Subtract => a.checked_sub(b),
        Op::Multiply => a.checked_mul(b),
        Op::Divide => a.checked_div(b),
        Op::ShiftLeft if b < 31 => Some(a << b),
        Op::ShiftRight if b < 32 => Some(a >> b),
        _ => None,
    };
    match (value, step) {
        (Literal::I32(a), Literal::I32(b)) => {
            whole(a.into(), b.into())?.try_into().ok().map(Literal::I32)
        }
        (Literal::U32(a), Literal::U32(b)) => {
            whole(a.into(), b.into())?.try_into().ok().map(Literal::U32)
        }
        (Literal::F32(a), Literal::F32(b)) => match op {
            Op::Add => Some(a + b),
            Op::Subtract => Some(a - b),
            Op::Multiply => Some(a * b),
            _ => None,
        }
        // A GPU flushes tiny numbers to zero.
        .filter(|next| (next.is_normal() || *next == 0.0) && !b.is_subnormal())
        .map(Literal::F32),
        _ => None,
    }
}

fn holds(value: Literal, test: Op, bound: Literal) -> Option<bool> {
    let order = value.partial_cmp(&bound)?;
    match test {
        Op::Less => Some(order.is_lt()),
        Op::LessEqual => Some(order.is_le()),
        Op::Greater => Some(order.is_gt()),
        Op::GreaterEqual => Some(order.is_ge()),
        // A GPU may round a float past its bound.
        Op::NotEqual if !matches!(value, Literal::F32(_)) => Some(order.is_ne()),
        _ => None,
    }
}
