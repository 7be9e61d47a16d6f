//! Chooses the loops that need a guard.
//!
//! A loop needs one unless it has a trip count that keeps it, with all loops inside it,
//! within the budget. Every loop that runs inside a guarded loop needs one too, even in
//! another function, or its iterations would multiply the budget.

use naga::{Block, Module, Statement};

use super::trips::TripCounter;
use crate::rewrite::ir::visit::{self, Flow, Loop};

/// What is known about the loops of a module with one entry point.
pub struct Survey {
    /// One entry for each loop, in the order in which [`visit::rewrite`] meets them in
    /// [`visit::functions`]: inner loops come before the loop around them.
    pub needs_guard: Vec<bool>,
    /// The most iterations that an invocation makes in the other loops.
    pub plain_iterations: u64,
}

impl Survey {
    pub fn of(module: &Module, budget: u32) -> Self {
        let mut surveyor = Surveyor {
            budget,
            needs_guard: vec![],
            iterations_by_function: vec![],
            is_called_under_guard: vec![false; visit::functions(module).count()],
        };

        // Callees come first, so that the iterations of each call are known.
        let mut surveyed = vec![];
        for function in visit::functions(module) {
            let first_loop = surveyor.needs_guard.len();
            let trip_counter = TripCounter::new(module, function);
            let iterations = surveyor.survey_block(&function.body, &trip_counter);
            surveyor.iterations_by_function.push(iterations);
            surveyed.push((function, first_loop..surveyor.needs_guard.len()));
        }

        // Now callers come first, so that a guard reaches down a whole chain of calls.
        for (index, (function, its_loops)) in surveyed.into_iter().enumerate().rev() {
            if surveyor.is_called_under_guard[index] {
                surveyor.needs_guard[its_loops].fill(true);
                surveyor.mark_callees(visit::statements(&function.body));
            }
        }

        let in_entry_point = surveyor.iterations_by_function.last();
        Self {
            plain_iterations: in_entry_point.copied().unwrap_or(0),
            needs_guard: surveyor.needs_guard,
        }
    }
}

/// A survey that is under way.
struct Surveyor {
    budget: u32,
    needs_guard: Vec<bool>,
    /// The most iterations of plain loops in one call of each function so far.
    iterations_by_function: Vec<u64>,
    /// Whether a guarded loop calls each function.
    is_called_under_guard: Vec<bool>,
}

impl Surveyor {
    /// Judges each loop in a block, and gives the most iterations of the plain ones.
    fn survey_block(&mut self, block: &Block, trip_counter: &TripCounter) -> u64 {
        let mut total = 0_u64;
        let mut previous = None;
        for statement in block {
            if let Statement::Emit(_) = statement {
                continue;
            }
            let iterations = match visit::flow(statement) {
                Flow::Loop(the_loop) => self.survey_loop(the_loop, previous, trip_counter),
                Flow::Call(function) => self.iterations_by_function[function.index()],
                Flow::Forward => self.survey_blocks(&visit::blocks(statement), trip_counter),
            };
            total = total.saturating_add(iterations);
            previous = Some(statement);
        }
        total
    }

    fn survey_blocks(&mut self, blocks: &[&Block], trip_counter: &TripCounter) -> u64 {
        let mut total = 0_u64;
        for block in blocks {
            total = total.saturating_add(self.survey_block(block, trip_counter));
        }
        total
    }

    /// Judges a loop and those inside it. A guarded loop counts as no iterations.
    fn survey_loop(
        &mut self,
        the_loop: Loop,
        previous: Option<&Statement>,
        trip_counter: &TripCounter,
    ) -> u64 {
        let first_inner_loop = self.needs_guard.len();
        let inner = self.survey_blocks(&[the_loop.body, the_loop.continuing], trip_counter);
        self.needs_guard.push(false);

        if let Some(trips) = trip_counter.trip_count(the_loop, previous, self.budget) {
            let per_trip = inner.saturating_add(1);
            // lavapipe counts the test that ends a loop as one more iteration.
            let iterations = trips.saturating_mul(per_trip).saturating_add(1);
            if iterations <= u64::from(self.budget) {
                return iterations;
            }
        }
        self.needs_guard[first_inner_loop..].fill(true);
        self.mark_callees(the_loop.statements());
        0
    }

    /// Notes that the functions which these statements call run inside a guarded loop.
    fn mark_callees<'a>(&mut self, statements: impl Iterator<Item = &'a Statement>) {
        for callee in statements.filter_map(visit::callee) {
            self.is_called_under_guard[callee.index()] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rewrite::snippets::{fragment, parse};

    const BUDGET: u32 = 1000;
    const TEN_TRIPS: &str = "for (var k = 0; k < 10; k++) {}";

    fn survey(declarations: &str, statements: &str) -> Survey {
        Survey::of(&parse(&fragment(declarations, statements)), BUDGET)
    }

    #[test]
    fn the_test_that_ends_a_loop_counts_as_an_iteration() {
        assert_eq!(survey("", TEN_TRIPS).plain_iterations, 11);
    }

    #[test]
    fn nested_loops_multiply() {
        let nested = format!("for (var i = 0; i < 5; i++) {{ {TEN_TRIPS} }}");
        let survey = survey("", &nested);
        assert_eq!(survey.needs_guard, [false, false]);
        assert_eq!(survey.plain_iterations, 5 * (11 + 1) + 1);
    }

    #[test]
    fn each_call_counts_the_loops_of_its_callee() {
        let survey = survey(&format!("fn f() {{ {TEN_TRIPS} }}"), "f(); f();");
        assert_eq!(survey.plain_iterations, 2 * 11);
    }

    #[test]
    fn nested_loops_that_pass_the_budget_together_are_guarded() {
        let nested = format!("for (var i = 0; i < 100; i++) {{ {TEN_TRIPS} }}");
        assert_eq!(survey("", &nested).needs_guard, [true, true]);
    }

    #[test]
    fn a_plain_loop_inside_a_guarded_loop_is_guarded() {
        let nested = format!("while x > 0.0 {{ {TEN_TRIPS} }}");
        assert_eq!(survey("", &nested).needs_guard, [true, true]);
    }

    #[test]
    fn a_plain_loop_around_or_beside_a_guarded_loop_stays_plain() {
        let around = "for (var i = 0; i < 5; i++) { while x > 0.0 {} }";
        let survey = survey("", &format!("{around} {TEN_TRIPS}"));
        assert_eq!(survey.needs_guard, [true, false, false]);
    }

    #[test]
    fn a_guard_reaches_down_a_chain_of_calls() {
        let functions = format!("fn inner() {{ {TEN_TRIPS} }} fn outer() {{ inner(); }}");
        let survey = survey(&functions, "while x > 0.0 { outer(); }");
        assert_eq!(survey.needs_guard, [true, true]);
    }

    #[test]
    fn a_loop_is_found_in_a_switch_and_in_a_continuing_block() {
        let in_switch = "switch i32(x) { default: { while x > 0.0 {} } }";
        assert_eq!(survey("", in_switch).needs_guard, [true]);
        let in_continuing = "loop { continuing { while x > 0.0 {} } }";
        assert_eq!(survey("", in_continuing).needs_guard, [true, true]);
    }
}
