//! Works out a loop's trip count: how many iterations it makes at most.
//!
//! That succeeds only for a loop with one counter, whose start, step and bound are
//! constants. naga writes `for (var i = START; i < BOUND; i += STEP) { … }` like this:
//!
//! ```wgsl
//! loop {
//!     if i < BOUND {} else { break; }
//!     …
//!     continuing { i = i + STEP; }
//! }
//! ```
//!
//! Whatever has another shape gets no trip count, and is therefore guarded.

use std::collections::HashMap;

use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, Module,
    Statement,
};

use crate::rewrite::ir::Value;
use crate::rewrite::ir::visit::{self, Loop};

type Local = Handle<LocalVariable>;

/// Finds the trip counts of one function's loops.
pub struct TripCounter<'a> {
    module: &'a Module,
    function: &'a Function,
    /// Each value that is stored in each local variable, anywhere in the function. `None`
    /// is a write whose value cannot be known, such as one through a call.
    writes: HashMap<Local, Vec<Option<Value>>>,
}

/// An expression of the form `counter OP constant`, such as `i < 10` or `i + 1`.
struct Operation {
    /// The whole expression.
    value: Value,
    counter: Local,
    op: Op,
    constant: Literal,
}

impl<'a> TripCounter<'a> {
    pub fn new(module: &'a Module, function: &'a Function) -> Self {
        let mut writes = HashMap::<Local, Vec<_>>::new();
        for write in visit::statements(&function.body).flat_map(visit::writes) {
            let root = visit::root(&function.expressions, write.pointer);
            if let Expression::LocalVariable(variable) = root {
                writes.entry(*variable).or_default().push(write.value);
            }
        }
        Self {
            module,
            function,
            writes,
        }
    }

    /// The most iterations of a loop, if it is sure to end within `limit`. `previous` is
    /// the statement before the loop.
    pub fn trip_count(
        &self,
        the_loop: Loop,
        previous: Option<&Statement>,
        limit: u32,
    ) -> Option<u64> {
        let condition = self.condition(the_loop.body)?;
        let update = self.update(the_loop, condition.counter)?;
        let mut most = 0;
        for start in self.starts(&condition, &update, previous)? {
            most = most.max(count_iterations(start, &condition, &update, limit)?);
        }
        Some(most.into())
    }

    /// The condition of the `if … {} else { break; }` that the body starts with.
    fn condition(&self, body: &Block) -> Option<Operation> {
        let is_emit = |statement: &Statement| matches!(statement, Statement::Emit(_));
        let first = body.iter().find(|statement| !is_emit(statement))?;
        let Statement::If {
            condition,
            accept,
            reject,
        } = first
        else {
            return None;
        };
        if !accept.is_empty() || !matches!(reject[..], [Statement::Break]) {
            return None;
        }
        self.operation(*condition, body)
    }

    /// What `continuing` stores in the counter, if the loop stores nothing else there.
    fn update(&self, the_loop: Loop, counter: Local) -> Option<Operation> {
        let stored = |statement| self.stored_in(counter, statement);
        let next = the_loop.continuing.iter().find_map(stored)?;
        let update = self.operation(next, the_loop.continuing)?;
        let store_count = the_loop.statements().filter_map(stored).count();
        (update.counter == counter && store_count == 1).then_some(update)
    }

    /// All values that the counter may have when the loop starts, if they are constants.
    /// Those that the loop itself has left there only shorten its next run.
    fn starts(
        &self,
        condition: &Operation,
        update: &Operation,
        previous: Option<&Statement>,
    ) -> Option<Vec<Literal>> {
        let counter = condition.counter;
        let mut starts = vec![];
        for written in &self.writes[&counter] {
            let value = (*written)?;
            if value != update.value {
                starts.push(self.constant(value)?);
            }
        }
        // Inside another loop, naga turns a variable's initialiser into a store.
        let stored = previous.and_then(|statement| self.stored_in(counter, statement));
        let initial = match stored.or(self.function.local_variables[counter].init) {
            Some(value) => self.constant(value)?,
            // The variable starts as zero, and this is a zero of the right type.
            None => apply(condition.constant, Op::Subtract, condition.constant)?,
        };
        starts.push(initial);
        Some(starts)
    }

    /// Reads `value` as an operation on a counter that `block` itself loads. A `let` from
    /// before the loop would have the same value in every iteration.
    fn operation(&self, value: Value, block: &Block) -> Option<Operation> {
        let expressions = &self.function.expressions;
        let Expression::Binary { op, left, right } = expressions[value] else {
            return None;
        };
        let Expression::Load { pointer } = expressions[left] else {
            return None;
        };
        let Expression::LocalVariable(counter) = expressions[pointer] else {
            return None;
        };
        if !block.iter().any(|statement| visit::emits(statement, left)) {
            return None;
        }
        Some(Operation {
            value,
            counter,
            op,
            constant: self.constant(right)?,
        })
    }

    /// The value that a statement stores in `variable`, if it is such a store.
    fn stored_in(&self, variable: Local, statement: &Statement) -> Option<Value> {
        let Statement::Store { pointer, value } = statement else {
            return None;
        };
        let target = visit::root(&self.function.expressions, *pointer);
        (*target == Expression::LocalVariable(variable)).then_some(*value)
    }

    /// The number that `value` is, if it is a literal or names one.
    fn constant(&self, value: Value) -> Option<Literal> {
        let mut expression = &self.function.expressions[value];
        while let Expression::Constant(constant) = expression {
            expression = &self.module.global_expressions[self.module.constants[*constant].init];
        }
        let Expression::Literal(literal) = expression else {
            return None;
        };
        Some(*literal)
    }
}

/// Runs the counter from `start` until the condition fails, for at most `limit`
/// iterations.
fn count_iterations(
    start: Literal,
    condition: &Operation,
    update: &Operation,
    limit: u32,
) -> Option<u32> {
    let mut counter = start;
    for iterations in 0..=limit {
        if surely_fails(counter, condition.op, condition.constant) {
            return Some(iterations);
        }
        counter = apply(counter, update.op, update.constant)?;
    }
    None
}

/// Whether `left OP right` is false on every GPU.
#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "with an unknown operator the loop is not seen to end, so it is guarded"
)]
fn surely_fails(left: Literal, op: Op, right: Literal) -> bool {
    let Some(order) = left.partial_cmp(&right) else {
        return false;
    };
    match op {
        Op::Less => order.is_ge(),
        Op::LessEqual => order.is_gt(),
        Op::Greater => order.is_le(),
        Op::GreaterEqual => order.is_lt(),
        // A GPU may round a float past its bound.
        Op::NotEqual => order.is_eq() && !matches!(left, Literal::F32(_)),
        _ => false,
    }
}

/// Computes `left OP right`. Gives `None` if that overflows, or a GPU may differ.
fn apply(left: Literal, op: Op, right: Literal) -> Option<Literal> {
    match (left, right) {
        (Literal::I32(left), Literal::I32(right)) => {
            let result = apply_to_integers(left.into(), op, right.into())?;
            result.try_into().ok().map(Literal::I32)
        }
        (Literal::U32(left), Literal::U32(right)) => {
            let result = apply_to_integers(left.into(), op, right.into())?;
            result.try_into().ok().map(Literal::U32)
        }
        (Literal::F32(left), Literal::F32(right)) => {
            apply_to_floats(left, op, right).map(Literal::F32)
        }
        _ => None,
    }
}

#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "with an unknown operator the loop is not seen to end, so it is guarded"
)]
fn apply_to_integers(left: i64, op: Op, right: i64) -> Option<i64> {
    match op {
        Op::Add => left.checked_add(right),
        Op::Subtract => left.checked_sub(right),
        Op::Multiply => left.checked_mul(right),
        Op::Divide => left.checked_div(right),
        Op::ShiftLeft if right < 31 => Some(left << right),
        Op::ShiftRight if right < 32 => Some(left >> right),
        _ => None,
    }
}

#[expect(
    clippy::wildcard_enum_match_arm,
    reason = "with an unknown operator the loop is not seen to end, so it is guarded"
)]
fn apply_to_floats(left: f32, op: Op, right: f32) -> Option<f32> {
    let result = match op {
        Op::Add => left + right,
        Op::Subtract => left - right,
        Op::Multiply => left * right,
        _ => return None,
    };
    // A GPU may flush subnormal numbers to zero.
    let is_reliable = (result.is_normal() || result == 0.0) && !right.is_subnormal();
    is_reliable.then_some(result)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::ir::visit::Flow;
    use crate::rewrite::snippets::{fragment, parse};

    const LIMIT: u32 = 1000;

    /// The trip count of the first loop among `statements`.
    fn trips(statements: &str) -> Option<u64> {
        let declarations = "const N = 7; fn reset(i: ptr<function, i32>) { *i = 0; }";
        let module = parse(&fragment(declarations, statements));
        let function = &module.entry_points[0].function;
        let counter = TripCounter::new(&module, function);
        for statement in visit::statements(&function.body) {
            if let Flow::Loop(the_loop) = visit::flow(statement) {
                return counter.trip_count(the_loop, None, LIMIT);
            }
        }
        panic!("there is no loop");
    }

    #[test]
    fn a_counter_may_go_up_or_down() {
        assert_eq!(trips("for (var i = 0; i < 10; i++) {}"), Some(10));
        assert_eq!(trips("for (var i = 0; i <= 10; i += 2) {}"), Some(6));
        assert_eq!(trips("for (var i = 9; i >= 0; i--) {}"), Some(10));
    }

    #[test]
    fn a_counter_may_be_multiplied_divided_or_shifted() {
        assert_eq!(trips("for (var i = 1; i < 64; i *= 2) {}"), Some(6));
        assert_eq!(trips("for (var i = 100; i > 0; i /= 10) {}"), Some(3));
        assert_eq!(trips("for (var i = 8u; i > 0u; i >>= 1u) {}"), Some(4));
    }

    #[test]
    fn a_counter_may_be_a_float() {
        assert_eq!(trips("for (var t = 0.0; t < 4.0; t += 0.5) {}"), Some(8));
    }

    #[test]
    fn the_bound_may_be_a_named_constant() {
        assert_eq!(trips("for (var i = 0; i < N; i++) {}"), Some(7));
    }

    #[test]
    fn a_counter_with_no_initialiser_starts_at_zero() {
        assert_eq!(trips("var i: i32; for (; i < 5; i++) {}"), Some(5));
    }

    #[test]
    fn the_start_that_runs_longest_counts() {
        let statements = "var i = 5; if x < 0.0 { i = 1; } for (; i < 10; i++) {}";
        assert_eq!(trips(statements), Some(9));
    }

    #[test]
    fn one_start_that_never_ends_is_enough() {
        let statements = "var i: i32; if x < 0.0 { i = 1; } for (; i < 64; i *= 2) {}";
        assert_eq!(trips(statements), None);
    }

    #[test]
    fn the_limit_itself_is_allowed() {
        assert_eq!(trips("for (var i = 0; i < 1000; i++) {}"), Some(1000));
        assert_eq!(trips("for (var i = 0; i < 1001; i++) {}"), None);
    }

    #[test]
    fn a_loop_needs_a_condition_and_an_update() {
        assert_eq!(trips("loop { x += 1.0; }"), None);
        assert_eq!(trips("while x < 2.0 { x *= 0.5; }"), None);
        assert_eq!(trips("for (var i = 0; i < 10; ) {}"), None);
    }

    #[test]
    fn the_start_the_bound_and_the_step_must_be_constants() {
        assert_eq!(trips("for (var t = x; t < 3.0; t += 1.0) {}"), None);
        assert_eq!(trips("for (var t = 0.0; t < x; t += 1.0) {}"), None);
        assert_eq!(trips("for (var t = 0.0; t < 3.0; t += x) {}"), None);
    }

    #[test]
    fn the_counter_must_move_towards_the_bound() {
        assert_eq!(trips("for (var i = 0; i < 10; i--) {}"), None);
    }

    #[test]
    fn the_counter_must_not_wrap() {
        assert_eq!(trips("for (var i = 9u; i >= 0u; i--) {}"), None);
    }

    #[test]
    fn a_float_step_must_not_be_rounded_away() {
        assert_eq!(
            trips("for (var t = 1e8; t < 1.000001e8; t += 1.0) {}"),
            None
        );
    }

    #[test]
    fn only_an_integer_is_sure_to_meet_its_bound_exactly() {
        assert_eq!(trips("for (var i = 0; i != 4; i++) {}"), Some(4));
        assert_eq!(trips("for (var t = 0.0; t != 4.0; t += 1.0) {}"), None);
    }

    #[test]
    fn the_body_must_not_write_the_counter() {
        let statements = "for (var i = 0; i < 10; i++) { if x > 0.0 { i = 0; } }";
        assert_eq!(trips(statements), None);
    }

    #[test]
    fn no_function_may_get_a_pointer_to_the_counter() {
        assert_eq!(trips("for (var i = 0; i < 10; i++) { reset(&i); }"), None);
    }

    #[test]
    fn the_update_must_start_from_the_same_counter() {
        assert_eq!(
            trips("var j = 0; for (var i = 0; i < 10; i = j + 1) {}"),
            None
        );
    }

    #[test]
    fn a_let_from_before_the_loop_is_not_the_counter() {
        assert_eq!(trips("var i = 0; let j = i; for (; j < 10; i++) {}"), None);
        assert_eq!(
            trips("var i = 0; let j = i; for (; i < 10; i = j + 1) {}"),
            None
        );
    }
}
