//! A budget for the loops that do not plainly end, so that no shader can hang the GPU.
//!
//! An invocation has one budget for all of them, unless it must keep in [`Lockstep`]. A loop that finds it spent
//! reports and breaks. Invocations that start after a report get no budget at all, so a runaway frame costs about as
//! much as one runaway pixel.

use naga::{
    AddressSpace, BinaryOperator as Op, Block, Expression, Function, GlobalVariable, Handle,
    Module, Scalar, Span, Statement, Type, TypeInner,
};

use super::build::{Writer, add_global, add_type, add_vec4, prepend};
use super::lockstep::Lockstep;
use super::trips::Counter;
use super::visit;
use crate::shader::Slot;

/// A report has the loop's number in these low bits and its passes above, so the largest blames the longest run.
pub(super) const LOOP_BITS: u32 = 10;

/// None if the report names no loop, because the driver ended one.
pub fn reported_loop(report: u32) -> Option<usize> {
    (report != super::cut_check::CUT_SHORT).then_some((report % (1 << LOOP_BITS)) as usize)
}

/// Whether an invocation is sure to make no more passes than this through all its loops.
pub fn plainly_ends(module: &Module, budget: u32) -> bool {
    let (guarded, unguarded) = choose(module, budget);
    unguarded <= budget.into() && !guarded.contains(&true)
}

#[derive(Clone, Copy)]
pub struct GuardOptions {
    pub budget: u32,
    /// Without one, a spent fragment turns magenta.
    pub report: Option<Slot>,
    /// Plain loops need no guard up to this many passes in all.
    pub most_unguarded: u32,
    pub lockstep: Lockstep,
}

/// Guards the module's loops, and gives their places.
pub fn guard(module: &mut Module, options: GuardOptions) -> Vec<Span> {
    if plainly_ends(module, options.most_unguarded) {
        return vec![];
    }
    let (mut guarded, unguarded) = choose(module, options.budget);
    // Plain loops use up lavapipe's own limit too. If they could take much of the budget, they are counted as well.
    let budget = if unguarded > u64::from(options.budget / 2) {
        guarded.fill(true);
        options.budget
    } else {
        options.budget - unguarded as u32
    };
    let unsigned = add_type(module, TypeInner::Scalar(Scalar::U32));
    let count = guarded.iter().filter(|is_guarded| **is_guarded).count();
    // With one budget, a loop that differs between invocations would make all later ones differ.
    let budget_count = if options.lockstep == Lockstep::NotNeeded {
        1
    } else {
        count
    };
    let budgets: Vec<_> = (0..budget_count)
        .map(|_| add_global(module, "budget", AddressSpace::Private, None, unsigned))
        .collect();
    let report = options.report.map(|slot| {
        let atomic = add_type(module, TypeInner::Atomic(Scalar::U32));
        let access = naga::StorageAccess::LOAD | naga::StorageAccess::STORE;
        add_global(
            module,
            "report",
            AddressSpace::Storage { access },
            Some(slot),
            atomic,
        )
    });
    let mut guard = Guard {
        budgets: &budgets,
        report,
        unsigned,
        guarded: guarded.into_iter(),
        spans: vec![],
    };
    visit::functions_mut(module).for_each(|function| guard.add_to(function));
    hand_out(module, &budgets, budget, report, options.lockstep);
    if report.is_none() && module.entry_points[0].stage == naga::ShaderStage::Fragment {
        mark_spent_pixels(module, budgets[0]);
    }
    guard.spans
}

/// Fills the budgets at the start of the entry point: with nothing, if a loop has been reported in this frame.
fn hand_out(
    module: &mut Module,
    budgets: &[Handle<GlobalVariable>],
    budget: u32,
    report: Option<Handle<GlobalVariable>>,
    lockstep: Lockstep,
) {
    let unsigned = add_type(module, TypeInner::Scalar(Scalar::U32));
    let shared = (lockstep == Lockstep::InWorkgroup { has_room: true }).then(|| {
        let atomic = add_type(module, TypeInner::Atomic(Scalar::U32));
        add_global(
            module,
            "shared_report",
            AddressSpace::WorkGroup,
            None,
            atomic,
        )
    });
    // Neighbours may see different reports. Those that must stay together look only if they can agree on one.
    let may_look = lockstep == Lockstep::NotNeeded || shared.is_some();
    let Function {
        expressions, body, ..
    } = &mut module.entry_points[0].function;
    prepend(expressions, body, |code| {
        let mut start = code.unsigned(budget);
        if may_look && let Some(report) = report {
            let mut reported = code.read(report);
            if let Some(shared) = shared {
                reported = largest_in_workgroup(code, reported, shared, unsigned);
            }
            let zero = code.unsigned(0);
            let condition = code.binary(reported, Op::Equal, zero);
            start = code.add(Expression::Select {
                condition,
                accept: start,
                reject: zero,
            });
        }
        for variable in budgets {
            code.write(*variable, start);
        }
    });
}

/// The same number in all invocations of the workgroup, in a way that compilers can see.
fn largest_in_workgroup(
    code: &mut Writer,
    value: visit::Value,
    shared: Handle<GlobalVariable>,
    ty: Handle<Type>,
) -> visit::Value {
    let pointer = code.pointer(shared);
    code.push(Statement::Atomic {
        pointer,
        fun: naga::AtomicFunction::Max,
        value,
        result: None,
    });
    let result = code.expressions.append(
        Expression::WorkGroupUniformLoadResult { ty },
        Span::UNDEFINED,
    );
    code.push(Statement::WorkGroupUniformLoad { pointer, result });
    result
}

/// For each loop, inner ones first, whether it needs the budget. And the most passes that an invocation makes in the
/// others. A loop needs it unless it plainly ends, and so does every loop that runs inside one which needs it.
fn choose(module: &Module, budget: u32) -> (Vec<bool>, u64) {
    let mut survey = Survey {
        budget,
        guarded: vec![],
        costs: vec![],
        runs_guarded: vec![false; module.functions.len() + 1],
    };
    let mut loops_of = vec![];
    for function in visit::functions(module) {
        let first = survey.guarded.len();
        let cost = survey.cost(&function.body, &Counter::new(module, function));
        survey.costs.push(cost);
        loops_of.push((function, first..survey.guarded.len()));
    }
    for (index, (function, loops)) in loops_of.into_iter().enumerate().rev() {
        if survey.runs_guarded[index] {
            survey.guarded[loops].fill(true);
            survey.mark_callees(&function.body);
        }
    }
    (survey.guarded, survey.costs.pop().unwrap_or(0))
}

struct Survey {
    budget: u32,
    guarded: Vec<bool>,
    /// By function.
    costs: Vec<u64>,
    runs_guarded: Vec<bool>,
}

impl Survey {
    fn cost(&mut self, block: &Block, counter: &Counter) -> u64 {
        let (mut total, mut before) = (0_u64, None);
        for statement in block
            .iter()
            .filter(|statement| !matches!(statement, Statement::Emit(_)))
        {
            let first_inside = self.guarded.len();
            let inside = visit::blocks(statement)
                .into_iter()
                .map(|inner| self.cost(inner, counter))
                .fold(0, u64::saturating_add);
            total = total.saturating_add(match statement {
                Statement::Call { function, .. } => self.costs[function.index()],
                Statement::Loop {
                    body, continuing, ..
                } => {
                    // The test that ends a loop is one more pass to lavapipe.
                    let whole = counter
                        .trips(before, body, continuing, self.budget)
                        .map(|trips| {
                            trips
                                .saturating_mul(inside.saturating_add(1))
                                .saturating_add(1)
                        });
                    let whole = whole.filter(|whole| *whole <= self.budget.into());
                    self.guarded.push(false);
                    if whole.is_none() {
                        self.guarded[first_inside..].fill(true);
                        [body, continuing]
                            .into_iter()
                            .for_each(|block| self.mark_callees(block));
                    }
                    whole.unwrap_or(0)
                }
                _ => inside,
            });
            before = Some(statement);
        }
        total
    }

    fn mark_callees(&mut self, block: &Block) {
        visit::statements(block, &mut |statement| {
            if let Statement::Call { function, .. } = statement {
                self.runs_guarded[function.index()] = true;
            }
        });
    }
}

struct Guard<'a> {
    /// One for all loops, or one for each.
    budgets: &'a [Handle<GlobalVariable>],
    report: Option<Handle<GlobalVariable>>,
    unsigned: Handle<Type>,
    guarded: std::vec::IntoIter<bool>,
    spans: Vec<Span>,
}

impl Guard<'_> {
    fn add_to(
        &mut self,
        Function {
            expressions,
            body,
            local_variables,
            ..
        }: &mut Function,
    ) {
        visit::rewrite(body, &mut |mut statement, span, block| {
            if let Statement::Loop { body, .. } = &mut statement
                && self.guarded.next() == Some(true)
            {
                let passes = local_variables.append(
                    naga::LocalVariable {
                        name: None,
                        ty: self.unsigned,
                        init: None,
                    },
                    span,
                );
                let mut before = Writer { expressions, block };
                let (passes, zero) = (
                    before.add(Expression::LocalVariable(passes)),
                    before.unsigned(0),
                );
                before.store(passes, zero);
                prepend(expressions, body, |code| self.charge(code, passes));
                self.spans.push(span);
            }
            block.push(statement, span);
        });
    }

    fn charge(&self, code: &mut Writer, passes: visit::Value) {
        let own_budget = self
            .budgets
            .get(self.spans.len())
            .unwrap_or(&self.budgets[0]);
        let (budget, zero, one) = (
            code.pointer(*own_budget),
            code.unsigned(0),
            code.unsigned(1),
        );
        let (left, so_far) = (code.load(budget), code.load(passes));
        let count = code.binary(so_far, Op::Add, one);
        let condition = code.binary(left, Op::LessEqual, one);
        let mut accept = Block::new();
        let mut spent = Writer {
            expressions: code.expressions,
            block: &mut accept,
        };
        spent.store(budget, zero);
        if let Some(report) = self.report {
            let (most, shift) = (
                spent.unsigned(u32::MAX >> LOOP_BITS),
                spent.unsigned(LOOP_BITS),
            );
            let number = spent.unsigned(self.spans.len().min((1 << LOOP_BITS) - 1) as u32);
            let capped = spent.add(Expression::Math {
                fun: naga::MathFunction::Min,
                arg: count,
                arg1: Some(most),
                arg2: None,
                arg3: None,
            });
            let high = spent.binary(capped, Op::ShiftLeft, shift);
            let (value, pointer) = (
                spent.binary(high, Op::InclusiveOr, number),
                spent.pointer(report),
            );
            spent.push(Statement::Atomic {
                pointer,
                fun: naga::AtomicFunction::Max,
                value,
                result: None,
            });
        }
        spent.push(Statement::Break);
        code.push(Statement::If {
            condition,
            accept,
            reject: Block::new(),
        });
        let rest = code.binary(left, Op::Subtract, one);
        code.store(budget, rest);
        code.store(passes, count);
    }
}

fn mark_spent_pixels(module: &mut Module, left: Handle<GlobalVariable>) {
    let vec4 = add_vec4(module);
    let Function {
        expressions,
        body,
        result: Some(result),
        ..
    } = &mut module.entry_points[0].function
    else {
        return;
    };
    let parts = match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => Some(members),
        _ => None,
    };
    visit::rewrite(body, &mut |mut statement, span, block| {
        if let Statement::Return { value: Some(value) } = &mut statement {
            let mut code = Writer { expressions, block };
            let (left, zero) = (code.read(left), code.unsigned(0));
            let condition = code.binary(left, Op::Equal, zero);
            let components = [1.0, 0.0, 1.0, 1.0].map(|lane| code.float(lane)).into();
            let accept = code.add(Expression::Compose {
                ty: vec4,
                components,
            });
            let marked = |code: &mut Writer, ty, reject| {
                if ty == vec4 {
                    code.add(Expression::Select {
                        condition,
                        accept,
                        reject,
                    })
                } else {
                    reject
                }
            };
            *value = match parts {
                None => marked(&mut code, result.ty, *value),
                Some(members) => {
                    let one = |(index, member): (u32, &naga::StructMember)| {
                        let part = code.part(*value, index);
                        marked(&mut code, member.ty, part)
                    };
                    let components = (0..).zip(members).map(one).collect();
                    code.add(Expression::Compose {
                        ty: result.ty,
                        components,
                    })
                }
            };
        }
        block.push(statement, span);
    });
}
