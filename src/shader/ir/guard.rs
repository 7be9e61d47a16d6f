//! A budget for the loops that do not plainly end, so that no shader can hang the GPU.
//!
//! An invocation has one budget for all of them. A loop that finds it spent reports and breaks. Invocations that
//! start after a report get no budget at all, so a runaway frame costs about as much as one runaway pixel.

use naga::{
    AddressSpace, BinaryOperator as Op, Block, Expression, Function, GlobalVariable, Handle, Module, Scalar, Span,
    Statement, Type, TypeInner,
};

use super::build::{Writer, add_global, add_type, add_vec4, prepend};
use super::trips::Counter;
use super::visit;
use crate::shader::Slot;

/// A report has the loop's number in these low bits and its passes above, so the largest blames the longest run.
const LOOP_BITS: u32 = 10;

pub fn reported_loop(report: u32) -> usize {
    (report % (1 << LOOP_BITS)) as usize
}

/// Guards the module's loops, and gives their places. With no `report` slot, a spent fragment turns magenta.
pub fn guard(module: &mut Module, budget: u32, report: Option<Slot>) -> Vec<Span> {
    let (mut charges, unguarded) = charges(module, budget);
    if unguarded > budget.into() {
        charges.fill(Some(1));
    }
    if charges.iter().all(Option::is_none) {
        return vec![];
    }
    let budget = u64::from(budget).checked_sub(unguarded).map_or(budget, |left| left as u32);
    let unsigned = add_type(module, TypeInner::Scalar(Scalar::U32));
    let left = add_global(module, "budget", AddressSpace::Private, None, unsigned);
    let report = report.map(|slot| {
        let atomic = add_type(module, TypeInner::Atomic(Scalar::U32));
        let access = naga::StorageAccess::LOAD | naga::StorageAccess::STORE;
        add_global(module, "report", AddressSpace::Storage { access }, Some(slot), atomic)
    });
    let mut guard = Guard { left, report, unsigned, charges: charges.into_iter(), spans: vec![] };
    visit::functions_mut(module).for_each(|function| guard.add_to(function));
    let Function { expressions, body, .. } = &mut module.entry_points[0].function;
    prepend(expressions, body, |code| {
        let (mut start, pointer) = (code.unsigned(budget), code.pointer(left));
        if let Some(report) = report {
            let (report, zero) = (code.pointer(report), code.unsigned(0));
            let reported = code.load(report);
            let condition = code.binary(reported, Op::Equal, zero);
            start = code.add(Expression::Select { condition, accept: start, reject: zero });
        }
        code.store(pointer, start);
    });
    if report.is_none() && module.entry_points[0].stage == naga::ShaderStage::Fragment {
        mark_spent_pixels(module, left);
    }
    guard.spans
}

/// For each loop, inner ones first, what a pass costs, or None if it plainly ends. And the most passes that an
/// invocation makes outside guarded loops.
fn charges(module: &Module, budget: u32) -> (Vec<Option<u32>>, u64) {
    fn cost(block: &Block, counter: &Counter, callees: &[u64], budget: u32, charges: &mut Vec<Option<u32>>) -> u64 {
        let mut total = 0_u64;
        for statement in block {
            let inside =
                visit::blocks(statement).into_iter().map(|inner| cost(inner, counter, callees, budget, charges));
            let inside = inside.fold(0, u64::saturating_add);
            total = total.saturating_add(match statement {
                Statement::Call { function, .. } => callees[function.index()],
                Statement::Loop { body, continuing, .. } => {
                    // The test that ends a loop is one more pass to lavapipe.
                    let (pass, trips) = (inside.saturating_add(1), counter.trips(body, continuing, budget));
                    let whole = trips
                        .map(|trips| trips.saturating_mul(pass).saturating_add(1))
                        .filter(|whole| *whole <= budget.into());
                    charges.push(whole.is_none().then(|| pass.min(u64::from(budget) / 64 + 1) as u32));
                    whole.unwrap_or(0)
                }
                _ => inside,
            });
        }
        total
    }
    let (mut charges, mut costs) = (vec![], vec![]);
    for function in visit::functions(module) {
        costs.push(cost(&function.body, &Counter::new(module, function), &costs, budget, &mut charges));
    }
    (charges, costs.pop().unwrap_or(0))
}

struct Guard {
    left: Handle<GlobalVariable>,
    report: Option<Handle<GlobalVariable>>,
    unsigned: Handle<Type>,
    charges: std::vec::IntoIter<Option<u32>>,
    spans: Vec<Span>,
}

impl Guard {
    fn add_to(&mut self, Function { expressions, body, local_variables, .. }: &mut Function) {
        visit::rewrite(body, &mut |mut statement, span, block| {
            if let Statement::Loop { body, .. } = &mut statement
                && let Some(charge) = self.charges.next().flatten()
            {
                let passes =
                    local_variables.append(naga::LocalVariable { name: None, ty: self.unsigned, init: None }, span);
                let mut before = Writer { expressions, block };
                let (passes, zero) = (before.add(Expression::LocalVariable(passes)), before.unsigned(0));
                before.store(passes, zero);
                prepend(expressions, body, |code| self.charge(code, passes, charge));
                self.spans.push(span);
            }
            block.push(statement, span);
        });
    }

    fn charge(&self, code: &mut Writer, passes: visit::Value, charge: u32) {
        let (budget, charge, zero, one) =
            (code.pointer(self.left), code.unsigned(charge), code.unsigned(0), code.unsigned(1));
        let (left, so_far) = (code.load(budget), code.load(passes));
        let count = code.binary(so_far, Op::Add, one);
        let condition = code.binary(left, Op::LessEqual, charge);
        let mut accept = Block::new();
        let mut spent = Writer { expressions: code.expressions, block: &mut accept };
        spent.store(budget, zero);
        if let Some(report) = self.report {
            let (most, shift) = (spent.unsigned(u32::MAX >> LOOP_BITS), spent.unsigned(LOOP_BITS));
            let number = spent.unsigned(self.spans.len().min((1 << LOOP_BITS) - 1) as u32);
            let capped = spent.add(Expression::Math {
                fun: naga::MathFunction::Min,
                arg: count,
                arg1: Some(most),
                arg2: None,
                arg3: None,
            });
            let high = spent.binary(capped, Op::ShiftLeft, shift);
            let (value, pointer) = (spent.binary(high, Op::InclusiveOr, number), spent.pointer(report));
            spent.push(Statement::Atomic { pointer, fun: naga::AtomicFunction::Max, value, result: None });
        }
        spent.push(Statement::Break);
        code.push(Statement::If { condition, accept, reject: Block::new() });
        let rest = code.binary(left, Op::Subtract, charge);
        code.store(budget, rest);
        code.store(passes, count);
    }
}

fn mark_spent_pixels(module: &mut Module, left: Handle<GlobalVariable>) {
    let vec4 = add_vec4(module);
    let Function { expressions, body, result: Some(result), .. } = &mut module.entry_points[0].function else { return };
    let parts = match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => Some(members),
        _ => None,
    };
    visit::rewrite(body, &mut |mut statement, span, block| {
        if let Statement::Return { value: Some(value) } = &mut statement {
            let mut code = Writer { expressions, block };
            let (budget, zero) = (code.pointer(left), code.unsigned(0));
            let left = code.load(budget);
            let condition = code.binary(left, Op::Equal, zero);
            let components = [1.0, 0.0, 1.0, 1.0].map(|lane| code.float(lane)).into();
            let accept = code.add(Expression::Compose { ty: vec4, components });
            let marked = |code: &mut Writer, ty, reject| {
                if ty == vec4 { code.add(Expression::Select { condition, accept, reject }) } else { reject }
            };
            *value = match parts {
                None => marked(&mut code, result.ty, *value),
                Some(members) => {
                    let one = |(index, member): (u32, &naga::StructMember)| {
                        let part = code.part(*value, index);
                        marked(&mut code, member.ty, part)
                    };
                    let components = (0..).zip(members).map(one).collect();
                    code.add(Expression::Compose { ty: result.ty, components })
                }
            };
        }
        block.push(statement, span);
    });
}
