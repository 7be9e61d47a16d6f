//! What to change so that two layouts agree. Each fix is whole, and is tried on the layouts before it is offered.

mod arrange;
mod edits;
mod shader;

use std::sync::Arc;

pub use shader::in_shader;

use super::emit::{Structs, Writer, split_narrow_matrices};
use super::{Comparison, Layout, compare, uniform_fault};
use arrange::Planner;

/// The changes to the Rust struct, and to those inside it, after which it matches.
pub fn in_rust(comparison: &Comparison, rust: &Arc<Layout>, writer: Writer) -> String {
    let has_uniform_rules = comparison.in_uniform && writer != Writer::Bytemuck;
    // Outside a uniform, an array of columns will do for any matrix.
    let wgsl = if has_uniform_rules {
        split_narrow_matrices(comparison.wgsl, writer)
    } else {
        comparison.wgsl.clone()
    };
    let mut planner = Planner::new(writer, has_uniform_rules, comparison.namesakes);
    if let Some(fixed) = planner.fix(&wgsl, rust, comparison.strictness) {
        let differs = compare(comparison.wgsl, &fixed, comparison.strictness).is_some();
        let panics = has_uniform_rules && uniform_fault(&fixed).is_some();
        if !differs && !panics && !planner.changes.is_empty() {
            return edits::sentence(&planner.changes, &planner.new_structs, &rust.name, writer);
        }
    }
    replacement(&wgsl, rust, writer)
}

/// The way out where no edit of the fields will do: a struct written afresh.
fn replacement(wgsl: &Layout, rust: &Layout, writer: Writer) -> String {
    let renamed = Arc::new(Layout {
        name: rust.name.clone(),
        ..wgsl.clone()
    });
    let written_for = |writer| {
        let mut structs = Structs::default();
        structs.add(&renamed)?;
        structs.source(writer)
    };
    let holds_structs = wgsl
        .fields()
        .iter()
        .any(|field| !field.layout.innermost().fields().is_empty());
    let inner = if holds_structs {
        " and the structs inside it"
    } else {
        ""
    };
    match written_for(writer).or_else(|_| written_for(Writer::Bytemuck)) {
        Ok(source) => format!(
            "in Rust, replace `{}`{inner} with `{}`",
            rust.name,
            edits::on_one_line(&source)
        ),
        Err(error) => format!("change the shader first: {}", error.message),
    }
}
