//! What [`assert_layout!`](crate::assert_layout) does once the Rust type is measured.

use std::sync::Arc;

use super::report::cannot_be_measured;
use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{Comparison, Layout, Rules, SourceCache, Strictness};
use crate::shader::{FileSet, Outline, Reads, wgsl_structs};
use crate::source::Source;

/// Compares the struct `name` in `wgsl` with the layout of a compiled type.
pub(crate) fn compare_with_compiled(
    wgsl: &str,
    name: &str,
    rust: &Arc<Layout>,
    rules: Rules,
) -> Result<(), Diagnostic> {
    let outline = Outline::of(&Source::new("WGSL", wgsl));
    let no_other_files = |_: &str| vec![];
    let structs = wgsl_structs(&outline, &no_other_files);
    let Some(named) = structs.iter().find(|found| found.name.text() == name) else {
        let names = structs.iter().map(|found| found.name.text());
        let error = Diagnostic::error(
            Code::LayoutMissing,
            format!("the WGSL has no struct `{name}`"),
        );
        return Err(error.suggest(name, names));
    };
    let layout = match &named.layout {
        Ok(layout) => layout,
        Err(cause) => return Err(cannot_be_measured(&named.name, cause)),
    };
    // The program may join this text with others, which may read any field.
    let reads = Reads::of_files(&FileSet::new(&[outline])).of_partial_program();
    let comparison = Comparison {
        wgsl: &reads.mark(layout),
        rust,
        rules,
        strictness: Strictness::SameSize,
        in_uniform: named.in_uniform,
        repr_c_layout: None,
        existing_structs: &[],
    };
    match comparison.finding(&mut SourceCache::default()) {
        Some(finding) => Err(finding),
        None => Ok(()),
    }
}
