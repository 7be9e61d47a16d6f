//! What to change so that two layouts agree.
//!
//! A fix mends every difference at once, and is tried on the layouts before it is
//! offered.
//!
//! For Rust, `arrange` works out the fields that each struct needs, and `steps` lists the
//! steps from its present fields to those. `advice` puts the steps into words, and
//! `edits` carries them out on the source. Where `arrange` finds no way, `replace` starts
//! afresh. `shader` has the one fix for WGSL, and `text` edits a struct in either
//! language.

mod advice;
mod arrange;
mod edits;
mod replace;
mod shader;
mod steps;
#[cfg(test)]
mod tests;
mod text;

pub use shader::in_shader;
pub use text::SourceCache;

use super::emit::{Writer, split_narrow_matrices};
use super::{Comparison, compare, uniform_fault};
use crate::diagnostic::Fix;
use arrange::{Planner, Writing};

/// The changes to the Rust struct, and to the structs inside it, after which it matches.
pub fn in_rust(comparison: &Comparison, sources: &mut SourceCache) -> Fix {
    let (rust, writer) = match comparison.repr_c_layout {
        Some(repr_c_layout) => (repr_c_layout, Writer::Both),
        None => (comparison.rust, comparison.rules.into()),
    };
    let writing = Writing {
        writer,
        has_uniform_rules: comparison.in_uniform && writer != Writer::Bytemuck,
    };
    // Outside a uniform, an array of columns will do for any matrix.
    let wgsl = if writing.has_uniform_rules {
        split_narrow_matrices(comparison.wgsl, writer)
    } else {
        comparison.wgsl.clone()
    };

    let existing = comparison.existing_structs;
    let mut planner = Planner::new(writing, existing, sources);
    let fixed = planner.fix(&wgsl, rust, comparison.strictness);
    let plan = planner.finish();
    let works = fixed.is_some_and(|fixed| {
        let differs = compare(comparison.wgsl, &fixed, comparison.strictness).is_some();
        let panics = writing.has_uniform_rules && uniform_fault(&fixed).is_some();
        !differs && !panics
    });
    if !works || plan.changes.is_empty() {
        return replace::replacement(&wgsl, rust, existing, writer, sources);
    }
    Fix {
        advice: advice::for_plan(&plan, &rust.name, writer),
        edits: edits::for_plan(&plan, existing, writer, sources).unwrap_or_default(),
    }
}
