//! Charges the iterations of the guarded loops to a budget.
//!
//! An invocation has one budget for all of them, unless it must keep in [`Lockstep`]. A
//! loop that finds the budget spent reports and breaks. Invocations that start after a
//! report get no budget at all, so a runaway frame costs about as much as one runaway
//! pixel.

use naga::{
    AddressSpace, BinaryOperator as Op, Expression, Function, Handle, Module, Span, Statement,
    StorageAccess, Type,
};

use super::lockstep::Lockstep;
use super::report;
use super::survey::Survey;
use crate::rewrite::ir::{self, Global, Value, Writer, visit};
use crate::shader::Slot;

#[derive(Clone, Copy)]
pub struct GuardOptions {
    /// The most iterations that an invocation may make.
    pub budget: u32,
    /// The binding of the buffer for reports, if the stage can write to one.
    pub report_slot: Option<Slot>,
    pub lockstep: Lockstep,
}

/// What has been added to a module.
pub struct Guard {
    /// The variables that hold what is left: one for all loops, or one for each.
    pub budgets: Vec<Global>,
    /// The buffer for reports.
    pub report: Option<Global>,
    /// Where each guarded loop is in the linked text, by its number.
    pub spans: Vec<Span>,
    u32_type: Handle<Type>,
}

/// Guards the loops that need it, in a module with one entry point.
pub fn guard(module: &mut Module, options: GuardOptions) -> Guard {
    let Survey {
        mut needs_guard,
        plain_iterations,
    } = Survey::of(module, options.budget);

    // Plain loops use up lavapipe's own limit too, so their iterations come off the
    // budget. If they could take much of it, they are charged as they run instead.
    let mut budget = options.budget;
    if plain_iterations > u64::from(budget / 2) {
        needs_guard.fill(true);
    } else {
        budget -= plain_iterations as u32;
    }

    let loop_count = needs_guard.iter().filter(|needs_it| **needs_it).count();
    let mut guard = Guard::declare(module, options, loop_count);
    let mut needs_guard = needs_guard.into_iter();
    for function in visit::functions_mut(module) {
        guard.charge_loops(function, &mut needs_guard);
    }
    guard.fill_budgets(module, budget, options.lockstep);
    guard
}

impl Guard {
    /// Adds the variables for the budgets and the report.
    fn declare(module: &mut Module, options: GuardOptions, loop_count: usize) -> Self {
        let budget_count = match options.lockstep {
            Lockstep::NotNeeded => 1,
            // With one budget, a loop whose length differs between invocations would make
            // all later loops differ too.
            Lockstep::InWorkgroup { .. } | Lockstep::InQuad => loop_count,
        };
        let u32_type = ir::add_u32(module);
        let budgets = (0..budget_count)
            .map(|_| ir::add_private(module, "budget", u32_type))
            .collect();
        let report = options.report_slot.map(|slot| {
            let atomic = ir::add_atomic_u32(module);
            let access = StorageAccess::LOAD | StorageAccess::STORE;
            let space = AddressSpace::Storage { access };
            ir::add_global(module, "report", space, Some(slot), atomic)
        });
        Self {
            budgets,
            report,
            spans: vec![],
            u32_type,
        }
    }

    /// Takes one answer from `needs_guard` for each loop of the function, and guards
    /// those that need it.
    fn charge_loops(
        &mut self,
        function: &mut Function,
        needs_guard: &mut impl Iterator<Item = bool>,
    ) {
        let expressions = &mut function.expressions;
        visit::rewrite(&mut function.body, &mut |mut statement, span, block| {
            if let Some(body) = visit::loop_body_mut(&mut statement)
                && needs_guard.next().expect("the survey met the same loops")
            {
                // The loop counts its own iterations too, for its report.
                let variable = ir::add_local(&mut function.local_variables, self.u32_type);
                let mut before_loop = Writer { expressions, block };
                let iterations = before_loop.local_pointer(variable);
                let zero = before_loop.unsigned(0);
                before_loop.store(iterations, zero);

                let number = self.spans.len();
                ir::prepend(expressions, body, |code| {
                    self.charge_iteration(code, number, iterations);
                });
                self.spans.push(span);
            }
            block.push(statement, span);
        });
    }

    /// Writes the start of a guarded loop's body. `iterations` points to its count.
    ///
    /// ```wgsl
    /// if budget <= 1 {
    ///     budget = 0;
    ///     atomicMax(&report, …);
    ///     break;
    /// }
    /// budget -= 1;
    /// iterations += 1;
    /// ```
    fn charge_iteration(&self, code: &mut Writer, loop_number: usize, iterations: Value) {
        let variable = match self.budgets[..] {
            [for_all_loops] => for_all_loops,
            _ => self.budgets[loop_number],
        };
        let budget = code.global_pointer(variable);
        let zero = code.unsigned(0);
        let one = code.unsigned(1);
        let left = code.load(budget);
        let count_before = code.load(iterations);
        let count = code.binary(count_before, Op::Add, one);

        let is_spent = code.binary(left, Op::LessEqual, one);
        code.if_then(is_spent, |code| {
            code.store(budget, zero);
            if let Some(buffer) = self.report {
                let value = report::compute(code, loop_number, count);
                let pointer = code.global_pointer(buffer);
                code.atomic_max(pointer, value);
            }
            code.push(Statement::Break);
        });

        let left_after = code.binary(left, Op::Subtract, one);
        code.store(budget, left_after);
        code.store(iterations, count);
    }

    /// Fills the budgets at the start of the entry point. They get nothing if a loop has
    /// already reported in this frame.
    fn fill_budgets(&self, module: &mut Module, budget: u32, lockstep: Lockstep) {
        let lookup = ReportLookup::declare(module, lockstep);
        let entry = &mut module.entry_points[0].function;
        ir::prepend(&mut entry.expressions, &mut entry.body, |code| {
            let mut amount = code.unsigned(budget);
            if let Some(reported) = self.report_so_far(code, lookup) {
                let zero = code.unsigned(0);
                let has_no_report = code.binary(reported, Op::Equal, zero);
                amount = code.select(has_no_report, amount, zero);
            }
            for variable in &self.budgets {
                code.store_global(*variable, amount);
            }
        });
    }

    /// Writes code that reads what earlier invocations have reported, if that is
    /// possible.
    fn report_so_far(&self, code: &mut Writer, lookup: ReportLookup) -> Option<Value> {
        let buffer = self.report?;
        match lookup {
            ReportLookup::Never => None,
            ReportLookup::Alone => Some(code.load_global(buffer)),
            ReportLookup::Together(shared) => {
                let own = code.load_global(buffer);
                let pointer = code.global_pointer(shared);
                code.atomic_max(pointer, own);
                // With `workgroupUniformLoad`, a compiler can see that all get one value.
                let ty = self.u32_type;
                let result = code.add_result(Expression::WorkGroupUniformLoadResult { ty });
                code.push(Statement::WorkGroupUniformLoad { pointer, result });
                Some(result)
            }
        }
    }
}

/// How a starting invocation learns of an earlier report.
///
/// Neighbouring invocations may read different reports. Those that must keep in lockstep
/// therefore look only if they can agree on one.
#[derive(Clone, Copy)]
enum ReportLookup {
    /// Each invocation reads the buffer.
    Alone,
    /// The workgroup agrees on the largest value read, through this variable.
    Together(Global),
    Never,
}

impl ReportLookup {
    /// Chooses the way, and adds the variable that it needs.
    fn declare(module: &mut Module, lockstep: Lockstep) -> Self {
        match lockstep {
            Lockstep::NotNeeded => Self::Alone,
            Lockstep::InWorkgroup { has_room: true } => {
                let atomic = ir::add_atomic_u32(module);
                let space = AddressSpace::WorkGroup;
                Self::Together(ir::add_global(module, "shared_report", space, None, atomic))
            }
            Lockstep::InWorkgroup { has_room: false } | Lockstep::InQuad => Self::Never,
        }
    }
}

#[cfg(test)]
mod tests {
    use naga::Literal;

    use super::*;
    use crate::rewrite::snippets::{fragment, parse, validate};

    const BUDGET: u32 = 1000;
    const TWO_WHILE_LOOPS: &str = "while x < 1.0 { x *= 2.0; } while x > 2.0 { x *= 0.5; }";

    /// Guards a shader, which must stay valid.
    fn guarded(wgsl: &str, lockstep: Lockstep) -> (Module, Guard) {
        let mut module = parse(wgsl);
        let options = GuardOptions {
            budget: BUDGET,
            report_slot: Some((0, 999)),
            lockstep,
        };
        let guard = guard(&mut module, options);
        validate(&module);
        (module, guard)
    }

    fn entry_point_has(module: &Module, wanted: impl Fn(&Expression) -> bool) -> bool {
        let mut expressions = module.entry_points[0].function.expressions.iter();
        expressions.any(|(_, expression)| wanted(expression))
    }

    fn starts_with_budget(module: &Module, budget: u32) -> bool {
        let literal = Expression::Literal(Literal::U32(budget));
        entry_point_has(module, |expression| *expression == literal)
    }

    #[test]
    fn all_loops_share_one_budget() {
        let (_, guard) = guarded(&fragment("", TWO_WHILE_LOOPS), Lockstep::NotNeeded);
        assert_eq!(guard.spans.len(), 2);
        assert_eq!(guard.budgets.len(), 1);
    }

    #[test]
    fn in_lockstep_each_loop_has_its_own_budget() {
        let (_, guard) = guarded(&fragment("", TWO_WHILE_LOOPS), Lockstep::InQuad);
        assert_eq!(guard.budgets.len(), 2);
    }

    #[test]
    fn a_short_plain_loop_comes_off_the_budget() {
        let wgsl = fragment("", "for (var i = 0; i < 99; i++) {} while x > 0.0 {}");
        let (module, guard) = guarded(&wgsl, Lockstep::NotNeeded);
        let spans: Vec<_> = guard
            .spans
            .iter()
            .map(|span| &wgsl[span.to_range().unwrap()])
            .collect();
        assert_eq!(spans, ["while x > 0.0 {}"]);
        assert!(starts_with_budget(&module, BUDGET - 100));
    }

    #[test]
    fn a_plain_loop_that_could_take_half_the_budget_is_guarded_too() {
        let wgsl = fragment("", "for (var i = 0; i < 500; i++) {} while x > 0.0 {}");
        let (module, guard) = guarded(&wgsl, Lockstep::NotNeeded);
        assert_eq!(guard.spans.len(), 2);
        assert!(starts_with_budget(&module, BUDGET));
    }

    #[test]
    fn a_workgroup_agrees_on_the_report_if_it_has_room_for_a_variable() {
        let wgsl = "@compute @workgroup_size(8) fn main() { loop { workgroupBarrier(); } }";
        for has_room in [true, false] {
            let (module, _) = guarded(wgsl, Lockstep::InWorkgroup { has_room });
            let agrees = entry_point_has(&module, |expression| {
                matches!(expression, Expression::WorkGroupUniformLoadResult { .. })
            });
            assert_eq!(agrees, has_room);
        }
    }
}
