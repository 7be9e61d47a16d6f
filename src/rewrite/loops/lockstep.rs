//! Finds out which invocations the loop guard must keep together.
//!
//! Barriers and derivatives need uniform control flow: neighbouring invocations must
//! reach them together. A guard that broke out of a loop in only some of them would
//! violate that.

use naga::{Expression, Function, Module, SampleLevel, Statement};

use crate::rewrite::ir::visit::{self, Flow};
use crate::rewrite::usage::WORKGROUP_VARIABLE_ALIGNMENT;
use crate::shader::Capabilities;

/// The invocations that must leave a guarded loop in the same iteration.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lockstep {
    NotNeeded,
    /// The stage has a barrier.
    InWorkgroup {
        /// Whether the device allows the stage one more `var<workgroup>`.
        has_room: bool,
    },
    /// A loop takes derivatives, and the driver's compiler refuses that unless it can see
    /// that all pixels leave the loop together.
    InQuad,
}

impl Lockstep {
    /// `workgroup_bytes` is what the module's own workgroup variables take.
    pub fn of(module: &Module, workgroup_bytes: u64, capabilities: &Capabilities) -> Self {
        let mut statements =
            visit::functions(module).flat_map(|function| visit::statements(&function.body));
        if statements.any(is_barrier) {
            let limit = capabilities.limits.max_compute_workgroup_storage_size;
            let has_room = workgroup_bytes + WORKGROUP_VARIABLE_ALIGNMENT <= u64::from(limit);
            return Self::InWorkgroup { has_room };
        }
        // Most compilers leave the uniformity of derivatives to the programmer.
        let is_strict = capabilities.quirks.needs_uniform_loops_for_derivatives;
        if is_strict && has_derivative_in_loop(module) {
            return Self::InQuad;
        }
        Self::NotNeeded
    }
}

/// Whether the statement waits for all invocations of the workgroup.
fn is_barrier(statement: &Statement) -> bool {
    match statement {
        Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. } => true,
        Statement::Emit(_)
        | Statement::Block(_)
        | Statement::If { .. }
        | Statement::Switch { .. }
        | Statement::Loop { .. }
        | Statement::Break
        | Statement::Continue
        | Statement::Return { .. }
        | Statement::Kill
        | Statement::MemoryBarrier(_)
        | Statement::Store { .. }
        | Statement::ImageStore { .. }
        | Statement::Atomic { .. }
        | Statement::ImageAtomic { .. }
        | Statement::Call { .. }
        | Statement::RayQuery { .. }
        | Statement::RayPipelineFunction(_)
        | Statement::SubgroupBallot { .. }
        | Statement::SubgroupGather { .. }
        | Statement::SubgroupCollectiveOperation { .. }
        | Statement::CooperativeStore { .. } => false,
    }
}

fn has_derivative_in_loop(module: &Module) -> bool {
    let mut by_function = vec![];
    for function in visit::functions(module) {
        let takes_one = |statement| takes_derivative(statement, function, &by_function);
        for statement in visit::statements(&function.body) {
            if let Flow::Loop(the_loop) = visit::flow(statement)
                && the_loop.statements().any(takes_one)
            {
                return true;
            }
        }
        let has_derivative = visit::statements(&function.body).any(takes_one);
        by_function.push(has_derivative);
    }
    false
}

/// Whether a statement of `function` takes a derivative, itself or in the function that
/// it calls. `by_function` has the answer for each possible callee.
fn takes_derivative(statement: &Statement, function: &Function, by_function: &[bool]) -> bool {
    if let Statement::Emit(range) = statement {
        let mut values = range.clone();
        return values.any(|value| is_derivative(&function.expressions[value]));
    }
    visit::callee(statement).is_some_and(|callee| by_function[callee.index()])
}

/// Sampling takes derivatives too, unless the code gives the level or the gradients.
fn is_derivative(expression: &Expression) -> bool {
    if let Expression::ImageSample { level, .. } = expression {
        return matches!(level, SampleLevel::Auto | SampleLevel::Bias(_));
    }
    matches!(expression, Expression::Derivative { .. })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse};

    const BARRIER_IN_CALLEE: &str = "fn meet() { workgroupBarrier(); }
        @compute @workgroup_size(8) fn main() { meet(); }";

    fn on_strict_compiler(wgsl: &str) -> Lockstep {
        let mut capabilities = Capabilities::desktop();
        capabilities.quirks.needs_uniform_loops_for_derivatives = true;
        Lockstep::of(&parse(wgsl), 0, &capabilities)
    }

    fn on_other_compilers(wgsl: &str) -> Lockstep {
        Lockstep::of(&parse(wgsl), 0, &Capabilities::desktop())
    }

    #[test]
    fn a_barrier_in_any_function_keeps_the_workgroup_together() {
        let lockstep = on_other_compilers(BARRIER_IN_CALLEE);
        assert_eq!(lockstep, Lockstep::InWorkgroup { has_room: true });
    }

    #[test]
    fn full_workgroup_storage_leaves_no_room() {
        let capabilities = Capabilities::desktop();
        let all_bytes = capabilities.limits.max_compute_workgroup_storage_size;
        let lockstep = Lockstep::of(&parse(BARRIER_IN_CALLEE), all_bytes.into(), &capabilities);
        assert_eq!(lockstep, Lockstep::InWorkgroup { has_room: false });
    }

    #[test]
    fn a_derivative_in_a_loop_matters_to_a_strict_compiler_alone() {
        let slope = "fn slope(x: f32) -> f32 { return dpdx(x); }";
        let wgsl = fragment(slope, "while x > 0.0 { x = slope(x); }");
        assert_eq!(on_strict_compiler(&wgsl), Lockstep::InQuad);
        assert_eq!(on_other_compilers(&wgsl), Lockstep::NotNeeded);
    }

    #[test]
    fn a_derivative_outside_the_loops_does_not_matter() {
        let wgsl = fragment("", "x = dpdx(x); while x > 0.0 { x -= 1.0; }");
        assert_eq!(on_strict_compiler(&wgsl), Lockstep::NotNeeded);
    }

    #[test]
    fn sampling_takes_a_derivative_unless_it_names_its_level() {
        let in_loop = |call: &str| {
            let declarations = "@group(0) @binding(0) var t: texture_2d<f32>;
                @group(0) @binding(1) var s: sampler;";
            let statements = format!("while x > 0.0 {{ x = {call}.x; }}");
            on_strict_compiler(&fragment(declarations, &statements))
        };
        assert_eq!(in_loop("textureSample(t, s, p.xy)"), Lockstep::InQuad);
        assert_eq!(
            in_loop("textureSampleLevel(t, s, p.xy, 0)"),
            Lockstep::NotNeeded
        );
    }
}
