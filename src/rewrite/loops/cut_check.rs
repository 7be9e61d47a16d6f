//! Finds out whether lavapipe has cut loops short.
//!
//! lavapipe counts the iterations of all loops for a whole group of neighbouring
//! invocations. From 65,535 on, it leaves every loop after one iteration, and says
//! nothing. In each loop, a group makes as many iterations as its slowest member, so the
//! budget of one invocation cannot tell when that happens.
//!
//! So each invocation ends with a loop of a few iterations. If that loop makes fewer, the
//! driver has cut loops short.

use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, LocalVariable, Module, Span,
    Statement, Type,
};

use super::report::CUT_BY_DRIVER;
use crate::rewrite::ir::{self, Global, Writer, visit};

/// More than two, since a compiler may move the first iterations out of the loop.
const ITERATIONS: u32 = 4;

/// Adds the check wherever an invocation ends. `report` is the guard's buffer.
pub fn report_cut_loops(module: &mut Module, report: Global) {
    let u32_type = ir::add_u32(module);
    for function in visit::functions_mut(module) {
        check_before_discards(function, u32_type, report);
    }
    check_after_entry_point(module, u32_type, report);
}

/// A loop that was cut short may be the reason why a pixel is discarded.
fn check_before_discards(function: &mut Function, u32_type: Handle<Type>, report: Global) {
    let expressions = &mut function.expressions;
    visit::rewrite(&mut function.body, &mut |statement, span, block| {
        if let Statement::Kill = statement {
            let counter = ir::add_local(&mut function.local_variables, u32_type);
            write_check(&mut Writer { expressions, block }, counter, report);
        }
        block.push(statement, span);
    });
}

/// Adds a new entry point, which calls the old one and then checks once.
///
/// lavapipe runs every branch, so a check before each `return` would count against the
/// limit in each iteration of a loop around that `return`.
fn check_after_entry_point(module: &mut Module, u32_type: Handle<Type>, report: Global) {
    let mut old_entry = std::mem::take(&mut module.entry_points[0].function);
    let mut entry = take_interface(&mut old_entry);
    let callee = module.functions.append(old_entry, Span::UNDEFINED);

    let mut code = Writer {
        expressions: &mut entry.expressions,
        block: &mut entry.body,
    };
    let arguments = (0..entry.arguments.len() as u32)
        .map(|index| code.add(Expression::FunctionArgument(index)))
        .collect();
    let result = code.call(callee, &module.functions[callee], arguments);
    let counter = ir::add_local(&mut entry.local_variables, u32_type);
    write_check(&mut code, counter, report);
    code.push(Statement::Return { value: result });
    module.entry_points[0].function = entry;
}

/// Gives an empty function with the name, inputs and outputs of an entry point, and turns
/// the entry point into an ordinary function.
fn take_interface(entry: &mut Function) -> Function {
    let empty = Function {
        name: entry.name.take(),
        arguments: entry.arguments.clone(),
        result: entry.result.clone(),
        diagnostic_filter_leaf: entry.diagnostic_filter_leaf,
        ..Function::default()
    };
    for argument in &mut entry.arguments {
        argument.binding = None;
    }
    if let Some(result) = &mut entry.result {
        result.binding = None;
    }
    empty
}

/// Writes the check. The report is part of the loop's condition so that no compiler can
/// unroll the loop. Whatever the report is, the loop ends within [`ITERATIONS`].
///
/// ```wgsl
/// counter = 0;
/// loop { counter += 1; if (counter | report) >= ITERATIONS { break; } }
/// if counter + report < ITERATIONS { atomicMax(&report, CUT_BY_DRIVER); }
/// ```
fn write_check(code: &mut Writer, counter: Handle<LocalVariable>, report: Global) {
    let counter = code.local_pointer(counter);
    let zero = code.unsigned(0);
    let one = code.unsigned(1);
    let iterations = code.unsigned(ITERATIONS);
    let cut_by_driver = code.unsigned(CUT_BY_DRIVER);
    let reported = code.load_global(report);
    code.store(counter, zero);

    let body = code.new_block(|code| {
        let count_before = code.load(counter);
        let count = code.binary(count_before, Op::Add, one);
        code.store(counter, count);
        let count_or_report = code.binary(count, Op::InclusiveOr, reported);
        let is_done = code.binary(count_or_report, Op::GreaterEqual, iterations);
        code.if_then(is_done, |code| code.push(Statement::Break));
    });
    code.push(Statement::Loop {
        body,
        continuing: Block::new(),
        break_if: None,
    });

    let count = code.load(counter);
    let count_and_report = code.binary(count, Op::Add, reported);
    let was_cut = code.binary(count_and_report, Op::Less, iterations);
    let pointer = code.global_pointer(report);
    code.if_then(was_cut, |code| code.atomic_max(pointer, cut_by_driver));
}
