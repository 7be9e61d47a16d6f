//! The *draft* of a stage: the same arithmetic, in a form that a driver compiles sooner
//! and runs slower.
//!
//! A driver inlines a function at each call. So a *run* of calls to one large function is
//! *rolled* into a loop with one call, and the code between the calls becomes the cases
//! of a `switch` in that loop. For example, `let y = f(a) + f(b);` becomes:
//!
//! ```wgsl
//! for (var i = 0u; i < 2u; i++) {
//!     switch i {
//!         default: { input = a; }
//!         case 1u: { kept = output; input = b; }
//!     }
//!     output = f(input);
//! }
//! let y = kept + output;
//! ```

mod roller;
mod runs;

use naga::Module;
use naga::valid::ModuleInfo;

use crate::rewrite::ir::size::InlinedSizes;
use crate::rewrite::ir::{self, visit};
use runs::RunFinder;

/// Makes the draft of a module with one entry point.
///
/// Gives `None` unless that leaves a driver a third less to do, since the exact shader is
/// compiled as well.
pub fn draft(exact: &Module, info: &ModuleInfo) -> Option<Module> {
    let exact_sizes = InlinedSizes::of(exact);
    let runs = RunFinder {
        module: exact,
        sizes: &exact_sizes,
    };

    let mut draft = exact.clone();
    let mut replacements = vec![];
    for (function, function_info) in visit::functions_with_info(exact, info) {
        let replacement = if runs.finds_any_in(function) {
            Some(roller::roll(function, function_info, runs, &mut draft))
        } else {
            None
        };
        replacements.push(replacement);
    }
    for (function, replacement) in visit::functions_mut(&mut draft).zip(replacements) {
        if let Some(rolled) = replacement {
            *function = rolled;
        }
    }
    ir::remove_unused(&mut draft);

    let draft_size = InlinedSizes::of(&draft).of_entry_point();
    let saves_a_third = 3 * draft_size < 2 * exact_sizes.of_entry_point();
    saves_a_third.then_some(draft)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, heavy_function, parse_without_names, validate};

    /// How many calls the entry point of the draft has, if there is a draft. The draft
    /// must be valid.
    fn calls_in_draft(declarations: &str, statements: &str) -> Option<usize> {
        let exact = parse_without_names(&fragment(declarations, statements));
        let draft = draft(&exact, &validate(&exact))?;
        validate(&draft);
        let statements = visit::statements(&draft.entry_points[0].function.body);
        Some(statements.filter_map(visit::callee).count())
    }

    fn calls_of_heavy(statements: &str) -> Option<usize> {
        calls_in_draft(&heavy_function(), statements)
    }

    #[test]
    fn a_run_of_calls_becomes_one_call() {
        assert_eq!(
            calls_of_heavy("x = heavy(x) + heavy(p.y) * heavy(p.z);"),
            Some(1)
        );
    }

    #[test]
    fn a_call_may_take_the_result_of_the_one_before() {
        assert_eq!(calls_of_heavy("x = heavy(heavy(heavy(x)));"), Some(1));
    }

    #[test]
    fn a_run_is_found_in_an_inner_block() {
        let statements = "if x > 0.0 { x = heavy(x) + heavy(p.y) + heavy(p.z); }";
        assert_eq!(calls_of_heavy(statements), Some(1));
    }

    #[test]
    fn a_continue_ends_a_run() {
        let statements = "while x < 9.0 {
            x += heavy(x) * heavy(p.y);
            if x > 5.0 { continue; }
            x += heavy(x) * heavy(p.z);
        }";
        assert_eq!(calls_of_heavy(statements), Some(2));
    }

    #[test]
    fn a_single_call_has_no_draft() {
        assert_eq!(calls_of_heavy("x = heavy(x);"), None);
    }

    #[test]
    fn calls_of_a_small_function_have_no_draft() {
        let light = "fn light(x: f32) -> f32 { return fract(x * 0.5); }";
        assert_eq!(calls_in_draft(light, "x = light(light(light(x)));"), None);
    }

    #[test]
    fn calls_that_pass_a_pointer_have_no_draft() {
        let update = "fn update(x: ptr<function, f32>) { *x = heavy(*x); }";
        let declarations = heavy_function() + update;
        assert_eq!(
            calls_in_draft(&declarations, "update(&x); update(&x);"),
            None
        );
    }

    #[test]
    fn a_draft_must_save_a_third() {
        let lone_calls = "if x > 0.0 { x = heavy(x); }".repeat(3);
        assert_eq!(
            calls_of_heavy(&format!("x = heavy(heavy(x)); {lone_calls}")),
            None
        );
    }
}
