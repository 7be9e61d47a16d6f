//! Some operations need neighbouring invocations to reach them together, and the loop guard must not part those.

use naga::{Block, Expression, Function, Module, SampleLevel, Statement};

use super::visit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lockstep {
    NotNeeded,
    /// The stage has a barrier. `has_room` says that it can have one more `var<workgroup>`.
    InWorkgroup {
        has_room: bool,
    },
    /// A loop takes derivatives, and the compiler refuses that unless all pixels are seen to leave the loop together.
    InQuad,
}

impl Lockstep {
    /// Only DirectX's compiler FXC is strict on derivatives. The others leave them to the programmer.
    pub fn of(module: &Module, has_room: bool, is_strict_on_derivatives: bool) -> Self {
        if visit::functions(module).any(has_barrier) {
            Self::InWorkgroup { has_room }
        } else if is_strict_on_derivatives && has_derivative_in_loop(module) {
            Self::InQuad
        } else {
            Self::NotNeeded
        }
    }
}

fn has_barrier(function: &Function) -> bool {
    let mut found = false;
    visit::statements(&function.body, &mut |statement| {
        found |= matches!(
            statement,
            Statement::ControlBarrier(_) | Statement::WorkGroupUniformLoad { .. }
        );
    });
    found
}

fn has_derivative_in_loop(module: &Module) -> bool {
    let mut by_function = vec![];
    let mut found = false;
    for function in visit::functions(module) {
        visit::statements(&function.body, &mut |statement| {
            if let Statement::Loop {
                body, continuing, ..
            } = statement
            {
                found |= [body, continuing]
                    .iter()
                    .any(|block| has_derivative(block, function, &by_function));
            }
        });
        by_function.push(has_derivative(&function.body, function, &by_function));
    }
    found
}

/// `by_function` has the answer for each function that the block may call.
fn has_derivative(block: &Block, function: &Function, by_function: &[bool]) -> bool {
    let takes_one = |value| {
        matches!(
            function.expressions[value],
            Expression::Derivative { .. }
                | Expression::ImageSample {
                    level: SampleLevel::Auto | SampleLevel::Bias(_),
                    ..
                }
        )
    };
    let mut found = false;
    visit::statements(block, &mut |statement| match statement {
        Statement::Emit(range) => found |= range.clone().any(takes_one),
        Statement::Call { function, .. } => found |= by_function[function.index()],
        _ => {}
    });
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lockstep(wgsl: &str, is_strict: bool) -> Lockstep {
        Lockstep::of(
            &naga::front::wgsl::parse_str(wgsl).unwrap(),
            true,
            is_strict,
        )
    }

    #[test]
    fn a_barrier_in_any_function_keeps_the_workgroup_together() {
        let wgsl =
            "fn meet() { workgroupBarrier(); } @compute @workgroup_size(8) fn main() { meet(); }";
        assert_eq!(
            lockstep(wgsl, false),
            Lockstep::InWorkgroup { has_room: true }
        );
    }

    #[test]
    fn a_derivative_in_a_loop_matters_to_a_strict_compiler_alone() {
        let wgsl = "fn slope(x: f32) -> f32 { return dpdx(x); } fn f() { var x = 1.0; while x > 0.0 { x = slope(x); } }";
        assert_eq!(lockstep(wgsl, true), Lockstep::InQuad);
        assert_eq!(lockstep(wgsl, false), Lockstep::NotNeeded);
    }

    #[test]
    fn a_derivative_outside_the_loops_does_not_matter() {
        assert_eq!(
            lockstep(
                "fn f() { var x = dpdx(1.0); while x > 0.0 { x -= 1.0; } }",
                true
            ),
            Lockstep::NotNeeded
        );
    }
}
