//! The fix for a struct whose present fields cannot be arranged: the fields are written
//! afresh, as they would be emitted.

use std::collections::HashMap;
use std::sync::Arc;

use super::steps::{self, Change, FixPlan, Origin, PlannedField, Step};
use super::text::SourceCache;
use super::{advice, edits};
use crate::diagnostic::Fix;
use crate::layout::Layout;
use crate::layout::emit::{Declarations, Writer, rust_fields};

/// Replaces `rust`, and those of the `existing` structs that `wgsl` holds.
///
/// The advice shows whole structs. The edits change only their fields, so that the user's
/// derives stay, and so do the comments of each field whose name stays.
pub fn replacement(
    wgsl: &Layout,
    rust: &Arc<Layout>,
    existing: &[Arc<Layout>],
    writer: Writer,
    sources: &mut SourceCache,
) -> Fix {
    let wgsl = Arc::new(Layout {
        name: rust.name.clone(),
        ..wgsl.clone()
    });
    let plan = plan(&wgsl, rust, existing, writer, sources);
    let edits = plan.and_then(|plan| edits::for_plan(&plan, existing, writer, sources));
    Fix {
        advice: advice::for_replacement(&wgsl, writer),
        edits: edits.unwrap_or_default(),
    }
}

/// A change for each struct in `wgsl` that Rust has, and a declaration for each other.
fn plan(
    wgsl: &Arc<Layout>,
    rust: &Arc<Layout>,
    existing: &[Arc<Layout>],
    writer: Writer,
    sources: &mut SourceCache,
) -> Option<FixPlan> {
    let mut needed = Declarations::default();
    needed.add(wgsl).ok()?;
    let mut plan = FixPlan::default();
    for wanted in needed.structs() {
        let mut known = std::iter::once(rust).chain(existing);
        match known.find(|old| old.name == wanted.name) {
            Some(old) => plan.changes.push(change(wanted, old, writer, sources)?),
            None => plan.new_structs.add(wanted).ok()?,
        }
    }
    Some(plan)
}

/// The steps that give `rust` the emitted fields of `wgsl`. This is `None` if those
/// fields would not be enough, or if no step can write them.
fn change(
    wgsl: &Layout,
    rust: &Arc<Layout>,
    writer: Writer,
    sources: &mut SourceCache,
) -> Option<Change> {
    let surroundings = sources.surroundings(rust.span.as_ref()?)?;
    let is_bevy_material = rust
        .fields()
        .iter()
        .any(|field| field.attributes.binding.is_some());
    // A macro call around the struct may add any attribute.
    let may_be_packed =
        !surroundings.is_at_top_level() || surroundings.has_attribute_word("packed");
    let fields = rust_fields(wgsl, writer).ok()?;
    let needs_align = fields.iter().any(|field| field.attributes.align.is_some());
    if is_bevy_material || may_be_packed || needs_align || wgsl.has_open_tail() {
        return None;
    }

    let old_names = rust.fields().iter().map(|field| &field.name);
    let old_indices: HashMap<_, _> = old_names.zip(0..).collect();
    let mut planned = vec![];
    for field in fields {
        let old_index = old_indices.get(&field.name).copied();
        let origin = old_index.map_or(Origin::New, Origin::Retyped);
        planned.push(PlannedField { field, origin });
    }
    let mut steps = steps::between(rust, &planned);
    if writer != Writer::Encase && surroundings.has_attribute_word("align") {
        steps.push(Step::RemoveReprAlign);
    }
    let rust = rust.clone();
    Some(Change { rust, steps })
}
