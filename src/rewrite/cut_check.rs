//! lavapipe counts the passes through all loops for a whole group of neighbouring invocations, and from 65,535 on it
//! leaves every loop after one pass, in silence. A group makes as many passes as its slowest member in each loop, so
//! no budget of one invocation's can tell when that happens.
//!
//! So each invocation ends with a loop of a few passes. If that one makes fewer, loops have been cut short.

use naga::{
    BinaryOperator as Op, Block, Expression, Function, GlobalVariable, Handle, LocalVariable,
    Module, Scalar, Span, Statement, TypeInner,
};

use super::build::{Writer, add_type};
use super::guard::LOOP_BITS;
use super::visit;
use crate::shader::Slot;
use crate::shader::slot_of as slot;

/// The largest report wins. This beats those of the invocations that start afterwards, with no budget and so one pass.
pub const CUT_SHORT: u32 = (2 << LOOP_BITS) - 1;

/// More than two, since a compiler may move the first passes out of the loop.
const PASSES: u32 = 4;

/// The module is guarded, and reports into `report_slot`.
pub fn report_cut_loops(module: &mut Module, report_slot: Slot) {
    let Some(report) = module
        .global_variables
        .fetch_if(|variable| slot(variable) == Some(report_slot))
    else {
        return;
    };
    let counter = LocalVariable {
        name: None,
        ty: add_type(module, TypeInner::Scalar(Scalar::U32)),
        init: None,
    };

    // A cut loop may also be why a pixel is discarded.
    for Function {
        expressions,
        local_variables,
        body,
        ..
    } in visit::functions_mut(module)
    {
        visit::rewrite(body, &mut |statement, span, block| {
            if let Statement::Kill = statement {
                check(
                    &mut Writer { expressions, block },
                    local_variables.append(counter.clone(), span),
                    report,
                );
            }
            block.push(statement, span);
        });
    }

    // lavapipe runs every branch, so a check before each `return` would count against the limit in each pass of a
    // loop round it. A new entry point calls the old one, and checks once.
    let mut inner = std::mem::take(&mut module.entry_points[0].function);
    let mut outer = Function {
        name: inner.name.take(),
        arguments: inner.arguments.clone(),
        result: inner.result.clone(),
        diagnostic_filter_leaf: inner.diagnostic_filter_leaf,
        ..Function::default()
    };
    inner
        .arguments
        .iter_mut()
        .for_each(|argument| argument.binding = None);
    inner
        .result
        .iter_mut()
        .for_each(|result| result.binding = None);
    let function = module.functions.append(inner, Span::UNDEFINED);
    let mut code = Writer {
        expressions: &mut outer.expressions,
        block: &mut outer.body,
    };
    let arguments = (0..outer.arguments.len() as u32)
        .map(|index| code.add(Expression::FunctionArgument(index)))
        .collect();
    let result = outer.result.is_some().then(|| {
        code.expressions
            .append(Expression::CallResult(function), Span::UNDEFINED)
    });
    code.push(Statement::Call {
        function,
        arguments,
        result,
    });
    check(
        &mut code,
        outer.local_variables.append(counter, Span::UNDEFINED),
        report,
    );
    code.push(Statement::Return { value: result });
    module.entry_points[0].function = outer;
}

/// ```wgsl
/// passes = 0;
/// loop { passes += 1; if (passes | report) >= PASSES { break; } }
/// if passes + report < PASSES { atomicMax(&report, CUT_SHORT); }
/// ```
/// The report is part of the condition so that no compiler can unroll the loop.
fn check(code: &mut Writer, passes: Handle<LocalVariable>, report: Handle<GlobalVariable>) {
    let passes = code.add(Expression::LocalVariable(passes));
    let [zero, one, all, cut_short] = [0, 1, PASSES, CUT_SHORT].map(|number| code.unsigned(number));
    let reported = code.read(report);
    code.store(passes, zero);

    let mut body = Block::new();
    let mut inside = Writer {
        expressions: code.expressions,
        block: &mut body,
    };
    let so_far = inside.load(passes);
    let count = inside.binary(so_far, Op::Add, one);
    inside.store(passes, count);
    let mixed = inside.binary(count, Op::InclusiveOr, reported);
    let condition = inside.binary(mixed, Op::GreaterEqual, all);
    inside.push(Statement::If {
        condition,
        accept: Block::from_vec(vec![Statement::Break]),
        reject: Block::new(),
    });
    code.push(Statement::Loop {
        body,
        continuing: Block::new(),
        break_if: None,
    });

    let count = code.load(passes);
    let count_unless_reported = code.binary(count, Op::Add, reported);
    let condition = code.binary(count_unless_reported, Op::Less, all);
    let pointer = code.pointer(report);
    let write = Statement::Atomic {
        pointer,
        fun: naga::AtomicFunction::Max,
        value: cut_short,
        result: None,
    };
    code.push(Statement::If {
        condition,
        accept: Block::from_vec(vec![write]),
        reject: Block::new(),
    });
}
