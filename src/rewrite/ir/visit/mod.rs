//! The one walk over the IR.
//!
//! The loop guard finds loops, calls and writes through these functions alone, and the
//! `unsafe` block in `render/pipeline.rs` relies on the guard. So every match here names
//! every variant, and a new kind of node in naga is a compile error.

#![deny(
    clippy::wildcard_enum_match_arm,
    clippy::match_wildcard_for_single_variants
)]

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{
    Arena, Block, Expression, Function, Handle, Module, RayPipelineFunction, Span, Statement,
};

use super::Value;

mod operands;

pub use operands::{map_operands, map_values, operands};

/// A pattern for the statements that hold no block, repeat nothing and call no function.
///
/// A ray pipeline's `traceRay` does run other shaders, but it is valid in none of the
/// stages that wgslive builds.
macro_rules! simple_statement {
    () => {
        Statement::Emit(_)
            | Statement::Break
            | Statement::Continue
            | Statement::Return { .. }
            | Statement::Kill
            | Statement::ControlBarrier(_)
            | Statement::MemoryBarrier(_)
            | Statement::Store { .. }
            | Statement::ImageStore { .. }
            | Statement::Atomic { .. }
            | Statement::ImageAtomic { .. }
            | Statement::WorkGroupUniformLoad { .. }
            | Statement::RayQuery { .. }
            | Statement::RayPipelineFunction(RayPipelineFunction::TraceRay { .. })
            | Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. }
            | Statement::CooperativeStore { .. }
    };
}

/// All functions, with callees before their callers and the entry points last.
///
/// A function's place in this order is the index of its handle.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    let callable = module.functions.iter().map(|(_, function)| function);
    let entries = module.entry_points.iter().map(|entry| &entry.function);
    callable.chain(entries)
}

/// All functions, in the order of [`functions`].
pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let callable = module.functions.iter_mut().map(|(_, function)| function);
    let entries = module.entry_points.iter_mut();
    callable.chain(entries.map(|entry| &mut entry.function))
}

/// All functions, in the order of [`functions`], each with what the validator knows of
/// it.
pub fn functions_with_info<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a Function, &'a FunctionInfo)> {
    let callable = module.functions.iter().map(|(handle, _)| &info[handle]);
    let entries = (0..module.entry_points.len()).map(|index| info.get_entry_point(index));
    functions(module).zip(callable.chain(entries))
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop {
            body, continuing, ..
        } => vec![body, continuing],
        Statement::Call { .. } | simple_statement!() => vec![],
    }
}

/// The blocks directly inside a statement, in the order of [`blocks`].
pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        Statement::Loop {
            body, continuing, ..
        } => vec![body, continuing],
        Statement::Call { .. } | simple_statement!() => vec![],
    }
}

/// Every statement in a block, at any depth, in source order.
pub fn statements(block: &Block) -> impl Iterator<Item = &Statement> {
    let mut open_blocks = vec![block.iter()];
    std::iter::from_fn(move || {
        loop {
            let Some(statement) = open_blocks.last_mut()?.next() else {
                open_blocks.pop();
                continue;
            };
            for inner in blocks(statement).into_iter().rev() {
                open_blocks.push(inner.iter());
            }
            return Some(statement);
        }
    })
}

/// Builds a block anew.
///
/// `replace` gets each statement after the statements inside it, and pushes whatever
/// takes its place onto the block that it is given.
pub fn rewrite(block: &mut Block, replace: &mut impl FnMut(Statement, Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        for inner in blocks_mut(&mut statement) {
            rewrite(inner, replace);
        }
        replace(statement, span, block);
    }
}

/// The two blocks of a loop.
#[derive(Clone, Copy)]
pub struct Loop<'a> {
    pub body: &'a Block,
    pub continuing: &'a Block,
}

impl<'a> Loop<'a> {
    /// Every statement in the loop, at any depth.
    pub fn statements(self) -> impl Iterator<Item = &'a Statement> {
        statements(self.body).chain(statements(self.continuing))
    }
}

/// Which other code a statement runs.
pub enum Flow<'a> {
    /// It runs its blocks any number of times.
    Loop(Loop<'a>),
    /// It runs a function once.
    Call(Handle<Function>),
    /// It runs each of its blocks once at most, if it has any.
    Forward,
}

pub fn flow(statement: &Statement) -> Flow<'_> {
    match statement {
        Statement::Loop {
            body, continuing, ..
        } => Flow::Loop(Loop { body, continuing }),
        Statement::Call { function, .. } => Flow::Call(*function),
        Statement::Block(_)
        | Statement::If { .. }
        | Statement::Switch { .. }
        | simple_statement!() => Flow::Forward,
    }
}

/// The function that a statement calls, if it is a call.
pub fn callee(statement: &Statement) -> Option<Handle<Function>> {
    match flow(statement) {
        Flow::Call(function) => Some(function),
        Flow::Loop(_) | Flow::Forward => None,
    }
}

/// The block that each iteration starts with, if the statement is a loop.
pub fn loop_body_mut(statement: &mut Statement) -> Option<&mut Block> {
    match statement {
        Statement::Loop { body, .. } => Some(body),
        Statement::Block(_)
        | Statement::If { .. }
        | Statement::Switch { .. }
        | Statement::Call { .. }
        | simple_statement!() => None,
    }
}

/// Whether a statement is the `Emit` that computes `value`.
pub fn emits(statement: &Statement, value: Value) -> bool {
    let Statement::Emit(range) = statement else {
        return false;
    };
    range.index_range().contains(&(value.index() as u32))
}

/// A write to memory that a statement makes, or may make.
pub struct Write {
    pub pointer: Value,
    /// What is written, if the statement is a plain store.
    pub value: Option<Value>,
}

/// The writes of a statement itself, without those in its blocks.
///
/// Each argument of a call counts as one, since the callee may write through it.
pub fn writes(statement: &Statement) -> Vec<Write> {
    let unknown = |pointer: &Value| Write {
        pointer: *pointer,
        value: None,
    };
    match statement {
        Statement::Store { pointer, value } => vec![Write {
            pointer: *pointer,
            value: Some(*value),
        }],
        Statement::Call { arguments, .. } => arguments.iter().map(unknown).collect(),
        Statement::Atomic { pointer, .. } => vec![unknown(pointer)],
        Statement::CooperativeStore { data, .. } => vec![unknown(&data.pointer)],
        Statement::RayQuery { query, .. } => vec![unknown(query)],
        Statement::RayPipelineFunction(RayPipelineFunction::TraceRay { payload, .. }) => {
            vec![unknown(payload)]
        }
        Statement::Emit(_)
        | Statement::Block(_)
        | Statement::If { .. }
        | Statement::Switch { .. }
        | Statement::Loop { .. }
        | Statement::Break
        | Statement::Continue
        | Statement::Return { .. }
        | Statement::Kill
        | Statement::ControlBarrier(_)
        | Statement::MemoryBarrier(_)
        | Statement::ImageStore { .. }
        | Statement::ImageAtomic { .. }
        | Statement::WorkGroupUniformLoad { .. }
        | Statement::SubgroupBallot { .. }
        | Statement::SubgroupGather { .. }
        | Statement::SubgroupCollectiveOperation { .. } => vec![],
    }
}

/// The whole that a pointer or a value is a part of. For a pointer, that is a variable or
/// a function's argument, which WGSL calls the root identifier.
pub fn root(expressions: &Arena<Expression>, mut value: Value) -> &Expression {
    while let Some(whole) = base(&expressions[value]) {
        value = whole;
    }
    &expressions[value]
}

/// What an expression picks a part of. Only these expressions make a pointer from
/// another.
fn base(expression: &Expression) -> Option<Value> {
    match expression {
        Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(*base),
        Expression::Literal(_)
        | Expression::Constant(_)
        | Expression::Override(_)
        | Expression::ZeroValue(_)
        | Expression::Compose { .. }
        | Expression::Splat { .. }
        | Expression::Swizzle { .. }
        | Expression::FunctionArgument(_)
        | Expression::GlobalVariable(_)
        | Expression::LocalVariable(_)
        | Expression::Load { .. }
        | Expression::ImageSample { .. }
        | Expression::ImageLoad { .. }
        | Expression::ImageQuery { .. }
        | Expression::Unary { .. }
        | Expression::Binary { .. }
        | Expression::Select { .. }
        | Expression::Derivative { .. }
        | Expression::Relational { .. }
        | Expression::Math { .. }
        | Expression::As { .. }
        | Expression::CallResult(_)
        | Expression::AtomicResult { .. }
        | Expression::WorkGroupUniformLoadResult { .. }
        | Expression::ArrayLength(_)
        | Expression::RayQueryVertexPositions { .. }
        | Expression::RayQueryProceedResult
        | Expression::RayQueryGetIntersection { .. }
        | Expression::SubgroupBallotResult
        | Expression::SubgroupOperationResult { .. }
        | Expression::CooperativeLoad { .. }
        | Expression::CooperativeMultiplyAdd { .. } => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse};

    #[test]
    fn the_walk_enters_every_kind_of_block_in_source_order() {
        let module = parse(&fragment(
            "fn a() {} fn b() {} fn c() {} fn d() {} fn e() {} fn f() {} fn g() {}",
            "{ a(); }
            if x > 0.0 { b(); } else { c(); }
            switch i32(x) { default: { d(); } }
            loop { e(); continuing { f(); break if x > 0.0; } }
            g();",
        ));
        let called: String = statements(&module.entry_points[0].function.body)
            .filter_map(callee)
            .map(|function| module.functions[function].name.as_deref().unwrap())
            .collect();
        assert_eq!(called, "abcdefg");
    }
}
