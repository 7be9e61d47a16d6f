//! The one walk over the IR. The matches are exhaustive, so that a new kind of node in naga is a compile error here.

use naga::{
    AtomicFunction, Block, Expression, Function, GatherMode, Handle, ImageQuery, Module,
    RayPipelineFunction, RayQueryFunction, SampleLevel, Statement,
};

pub type Value = Handle<Expression>;

/// Callees before their callers, and the entry points last.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    module
        .functions
        .iter()
        .map(|(_, function)| function)
        .chain(module.entry_points.iter().map(|entry| &entry.function))
}

pub fn functions_mut(module: &mut Module) -> impl Iterator<Item = &mut Function> {
    let entries = module
        .entry_points
        .iter_mut()
        .map(|entry| &mut entry.function);
    module
        .functions
        .iter_mut()
        .map(|(_, function)| function)
        .chain(entries)
}

pub fn operands(expression: &Expression) -> Vec<Value> {
    operands_mut(&mut expression.clone())
        .into_iter()
        .map(|operand| *operand)
        .collect()
}

pub fn operands_mut(expression: &mut Expression) -> Vec<&mut Value> {
    use Expression as E;
    match expression {
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { .. }
        | E::WorkGroupUniformLoadResult { .. }
        | E::RayQueryProceedResult
        | E::SubgroupBallotResult
        | E::SubgroupOperationResult { .. } => vec![],
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::AccessIndex { base: a, .. }
        | E::Splat { value: a, .. }
        | E::Swizzle { vector: a, .. }
        | E::Load { pointer: a }
        | E::Unary { expr: a, .. }
        | E::Derivative { expr: a, .. }
        | E::Relational { argument: a, .. }
        | E::As { expr: a, .. }
        | E::ArrayLength(a)
        | E::RayQueryVertexPositions { query: a, .. }
        | E::RayQueryGetIntersection { query: a, .. } => vec![a],
        E::Access { base: a, index: b }
        | E::Binary {
            left: a, right: b, ..
        } => vec![a, b],
        E::ImageQuery {
            image,
            query: ImageQuery::Size { level: Some(level) },
        } => vec![image, level],
        E::ImageQuery { image, .. } => vec![image],
        E::CooperativeLoad { data, .. } => vec![&mut data.pointer, &mut data.stride],
        E::Select {
            condition: a,
            accept: b,
            reject: c,
        }
        | E::CooperativeMultiplyAdd { a, b, c } => vec![a, b, c],
        E::Math {
            arg,
            arg1,
            arg2,
            arg3,
            ..
        } => [arg]
            .into_iter()
            .chain(arg1)
            .chain(arg2)
            .chain(arg3)
            .collect(),
        E::ImageLoad {
            image,
            coordinate,
            array_index,
            sample,
            level,
        } => [image, coordinate]
            .into_iter()
            .chain(array_index)
            .chain(sample)
            .chain(level)
            .collect(),
        E::ImageSample {
            image,
            sampler,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            gather: _,
            clamp_to_edge: _,
        } => {
            let level = match level {
                SampleLevel::Auto | SampleLevel::Zero => vec![],
                SampleLevel::Exact(a) | SampleLevel::Bias(a) => vec![a],
                SampleLevel::Gradient { x, y } => vec![x, y],
            };
            [image, sampler, coordinate]
                .into_iter()
                .chain(array_index)
                .chain(offset)
                .chain(depth_ref)
                .chain(level)
                .collect()
        }
    }
}

/// The expressions that a statement names itself, without those of its blocks or of an `Emit`.
pub fn values_mut(statement: &mut Statement) -> Vec<&mut Value> {
    use Statement as S;
    match statement {
        S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => {
            vec![]
        }
        S::If { condition: a, .. } | S::Switch { selector: a, .. } => vec![a],
        S::Loop { break_if: a, .. } | S::Return { value: a } => a.iter_mut().collect(),
        S::Store {
            pointer: a,
            value: b,
        }
        | S::WorkGroupUniformLoad {
            pointer: a,
            result: b,
        }
        | S::SubgroupCollectiveOperation {
            argument: a,
            result: b,
            ..
        } => vec![a, b],
        S::ImageStore {
            image,
            coordinate,
            array_index,
            value,
        }
        | S::ImageAtomic {
            image,
            coordinate,
            array_index,
            value,
            fun: _,
        } => [image, coordinate, value]
            .into_iter()
            .chain(array_index)
            .collect(),
        S::Atomic {
            pointer,
            fun,
            value,
            result,
        } => {
            let compare = if let AtomicFunction::Exchange { compare } = fun {
                compare.as_mut()
            } else {
                None
            };
            [pointer, value]
                .into_iter()
                .chain(compare)
                .chain(result)
                .collect()
        }
        S::Call {
            arguments, result, ..
        } => arguments.iter_mut().chain(result).collect(),
        S::RayQuery { query, fun } => match fun {
            RayQueryFunction::Initialize {
                acceleration_structure,
                descriptor,
            } => {
                vec![query, acceleration_structure, descriptor]
            }
            RayQueryFunction::Proceed { result: a }
            | RayQueryFunction::GenerateIntersection { hit_t: a } => {
                vec![query, a]
            }
            RayQueryFunction::ConfirmIntersection | RayQueryFunction::Terminate => vec![query],
        },
        S::RayPipelineFunction(RayPipelineFunction::TraceRay {
            acceleration_structure,
            descriptor,
            payload,
        }) => {
            vec![acceleration_structure, descriptor, payload]
        }
        S::SubgroupBallot { result, predicate } => [result].into_iter().chain(predicate).collect(),
        S::SubgroupGather {
            mode,
            argument,
            result,
        } => match mode {
            GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => vec![argument, result],
            GatherMode::Broadcast(lane)
            | GatherMode::Shuffle(lane)
            | GatherMode::ShuffleDown(lane)
            | GatherMode::ShuffleUp(lane)
            | GatherMode::ShuffleXor(lane)
            | GatherMode::QuadBroadcast(lane) => vec![argument, result, lane],
        },
        S::CooperativeStore { target, data } => vec![target, &mut data.pointer, &mut data.stride],
    }
}

pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If {
            accept: a,
            reject: b,
            ..
        }
        | Statement::Loop {
            body: a,
            continuing: b,
            ..
        } => vec![a, b],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        _ => vec![],
    }
}

pub fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If {
            accept: a,
            reject: b,
            ..
        }
        | Statement::Loop {
            body: a,
            continuing: b,
            ..
        } => vec![a, b],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => vec![],
    }
}

/// Every statement in a block, at any depth, in source order.
pub fn statements<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        blocks(statement)
            .into_iter()
            .for_each(|inner| statements(inner, visit));
    }
}

/// Builds a block anew. `rewrite` gets each statement, after those inside it, and pushes what takes its place.
pub fn rewrite(block: &mut Block, rewrite_one: &mut impl FnMut(Statement, naga::Span, &mut Block)) {
    for (mut statement, span) in std::mem::take(block).span_into_iter() {
        blocks_mut(&mut statement)
            .into_iter()
            .for_each(|inner| rewrite(inner, rewrite_one));
        rewrite_one(statement, span, block);
    }
}

/// The variable that a pointer or a value is a part of.
pub fn root(function: &Function, mut value: Value) -> &Expression {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
        function.expressions[value]
    {
        value = base;
    }
    &function.expressions[value]
}
