//! The expressions that each kind of expression and statement refers to.

use naga::{
    AtomicFunction, Expression, GatherMode, ImageQuery, RayPipelineFunction, RayQueryFunction,
    SampleLevel, Statement,
};

use crate::rewrite::ir::Value;

pub fn operands(expression: &Expression) -> Vec<Value> {
    let mut copy = expression.clone();
    let operands = operands_mut(&mut copy);
    operands.into_iter().map(|operand| *operand).collect()
}

/// A copy of an expression, in which `map` has replaced each operand.
pub fn map_operands(expression: &Expression, mut map: impl FnMut(Value) -> Value) -> Expression {
    let mut copy = expression.clone();
    for operand in operands_mut(&mut copy) {
        *operand = map(*operand);
    }
    copy
}

/// Replaces each expression that a statement names itself. Those in its blocks and the
/// range of an `Emit` stay as they are.
pub fn map_values(statement: &mut Statement, mut map: impl FnMut(Value) -> Value) {
    for value in values_mut(statement) {
        *value = map(*value);
    }
}

/// The required values, followed by those of the optional ones that are there.
fn with_optional<'a, const N: usize>(
    mut required: Vec<&'a mut Value>,
    optional: [&'a mut Option<Value>; N],
) -> Vec<&'a mut Value> {
    required.extend(optional.into_iter().flatten());
    required
}

fn operands_mut(expression: &mut Expression) -> Vec<&mut Value> {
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
        E::Access { base, index } => vec![base, index],
        E::AccessIndex { base, .. } => vec![base],
        E::Splat { value, .. } => vec![value],
        E::Swizzle { vector, .. } => vec![vector],
        E::Load { pointer } | E::ArrayLength(pointer) => vec![pointer],
        E::Unary { expr, .. } | E::Derivative { expr, .. } | E::As { expr, .. } => vec![expr],
        E::Relational { argument, .. } => vec![argument],
        E::Binary { left, right, .. } => vec![left, right],
        E::Select {
            condition,
            accept,
            reject,
        } => vec![condition, accept, reject],
        E::Math {
            arg,
            arg1,
            arg2,
            arg3,
            fun: _,
        } => with_optional(vec![arg], [arg1, arg2, arg3]),
        E::ImageQuery { image, query } => match query {
            ImageQuery::Size { level } => with_optional(vec![image], [level]),
            ImageQuery::NumLevels | ImageQuery::NumLayers | ImageQuery::NumSamples => vec![image],
        },
        E::ImageLoad {
            image,
            coordinate,
            array_index,
            sample,
            level,
        } => with_optional(vec![image, coordinate], [array_index, sample, level]),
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
            let required = vec![image, sampler, coordinate];
            let mut operands = with_optional(required, [array_index, offset, depth_ref]);
            match level {
                SampleLevel::Auto | SampleLevel::Zero => {}
                SampleLevel::Exact(value) | SampleLevel::Bias(value) => operands.push(value),
                SampleLevel::Gradient { x, y } => operands.extend([x, y]),
            }
            operands
        }
        E::RayQueryVertexPositions { query, .. } | E::RayQueryGetIntersection { query, .. } => {
            vec![query]
        }
        E::CooperativeLoad { data, .. } => vec![&mut data.pointer, &mut data.stride],
        E::CooperativeMultiplyAdd { a, b, c } => vec![a, b, c],
    }
}

fn values_mut(statement: &mut Statement) -> Vec<&mut Value> {
    use Statement as S;
    match statement {
        S::Emit(_)
        | S::Block(_)
        | S::Break
        | S::Continue
        | S::Kill
        | S::ControlBarrier(_)
        | S::MemoryBarrier(_) => vec![],
        S::If { condition, .. } => vec![condition],
        S::Switch { selector, .. } => vec![selector],
        S::Loop { break_if, .. } => break_if.iter_mut().collect(),
        S::Return { value } => value.iter_mut().collect(),
        S::Store { pointer, value } => vec![pointer, value],
        S::WorkGroupUniformLoad { pointer, result } => vec![pointer, result],
        S::Call {
            arguments, result, ..
        } => with_optional(arguments.iter_mut().collect(), [result]),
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
        } => with_optional(vec![image, coordinate, value], [array_index]),
        S::Atomic {
            pointer,
            fun,
            value,
            result,
        } => match fun {
            AtomicFunction::Exchange { compare } => {
                with_optional(vec![pointer, value], [compare, result])
            }
            AtomicFunction::Add
            | AtomicFunction::Subtract
            | AtomicFunction::And
            | AtomicFunction::ExclusiveOr
            | AtomicFunction::InclusiveOr
            | AtomicFunction::Min
            | AtomicFunction::Max => with_optional(vec![pointer, value], [result]),
        },
        S::RayQuery { query, fun } => match fun {
            RayQueryFunction::Initialize {
                acceleration_structure,
                descriptor,
            } => vec![query, acceleration_structure, descriptor],
            RayQueryFunction::Proceed { result } => vec![query, result],
            RayQueryFunction::GenerateIntersection { hit_t } => vec![query, hit_t],
            RayQueryFunction::ConfirmIntersection | RayQueryFunction::Terminate => vec![query],
        },
        S::RayPipelineFunction(RayPipelineFunction::TraceRay {
            acceleration_structure,
            descriptor,
            payload,
        }) => vec![acceleration_structure, descriptor, payload],
        S::SubgroupBallot { result, predicate } => with_optional(vec![result], [predicate]),
        S::SubgroupCollectiveOperation {
            argument, result, ..
        } => vec![argument, result],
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
