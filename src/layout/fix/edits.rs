//! A fix of the Rust source, as edits of its files.
//!
//! Each function gives `None` where an edit could go wrong. The fix then has no edits at
//! all, and the user follows its advice by hand.

use std::collections::HashSet;
use std::sync::Arc;

use super::steps::{Change, FixPlan, Step};
use super::text::{self, Body, Language, SourceCache};
use crate::diagnostic::Edit;
use crate::layout::emit::{Writer, field_attributes, identifier, size_attribute, struct_source};
use crate::layout::{Field, Layout};
use crate::source::Span;

/// The edits that carry out a plan. `existing` are the Rust structs that need not be
/// declared.
pub fn for_plan(
    plan: &FixPlan,
    existing: &[Arc<Layout>],
    writer: Writer,
    sources: &mut SourceCache,
) -> Option<Vec<Edit>> {
    let mut missing = plan.new_structs.structs().to_vec();
    missing.retain(|new| existing.iter().all(|old| old.name != new.name));
    let missing_names: HashSet<_> = missing.iter().map(|new| new.name.as_str()).collect();
    // The missing structs go after the outermost struct that changes.
    let outermost = plan.changes.last()?.rust.span.as_ref()?;

    let mut edits = vec![];
    for change in &plan.changes {
        let name = change.rust.span.as_ref()?;
        for held in structs_in(change.written_fields()) {
            let surroundings = sources.surroundings(name)?;
            let is_in_scope = if missing_names.contains(held) {
                name.source.path == outermost.source.path && surroundings.is_at_top_level()
            } else {
                surroundings.uses_name(held)
            };
            if !is_in_scope {
                return None;
            }
        }
        edits.extend(for_change(change, name, sources)?);
    }
    if !missing.is_empty() {
        edits.push(declare_after(outermost, &missing, writer, sources)?);
    }
    Some(edits)
}

/// The names of the structs that the types of `fields` mention.
fn structs_in<'a>(fields: impl IntoIterator<Item = &'a Field>) -> impl Iterator<Item = &'a str> {
    fields
        .into_iter()
        .map(|field| field.layout.innermost())
        .filter(|ty| ty.has_fields())
        .map(|ty| ty.name.as_str())
}

/// `name` is the name of the struct where it is declared.
fn for_change(change: &Change, name: &Span, sources: &mut SourceCache) -> Option<Vec<Edit>> {
    let mut edits = vec![];
    let mut body = Body::read(name, Language::Rust)?;
    for step in &change.steps {
        match step {
            Step::Remove(names) => {
                for name in names {
                    body.remove(name)?;
                }
            }
            Step::RemoveReprAlign => edits.push(text::remove_repr_align(name, sources)?),
            Step::RemoveAttributes(name) => body.remove_size_and_align(name)?,
            Step::SetSize { name, size } => body.add_attribute(name, &size_attribute(*size))?,
            Step::Retype(field) => body.retype(&field.name, &field.layout.name)?,
            Step::Move { name, place } => body.move_to(name, place)?,
            Step::Add { fields, place } => {
                for field in fields {
                    let name = identifier(&field.name);
                    body.add(&field_attributes(field), &name, &field.layout.name, place)?;
                }
            }
        }
    }
    let edit = body.edit();
    if edit.replacement != edit.span.text() {
        edits.push(edit);
    }
    Some(edits)
}

/// Declares the `missing` structs after the struct whose name is at `neighbour`.
fn declare_after(
    neighbour: &Span,
    missing: &[Arc<Layout>],
    writer: Writer,
    sources: &mut SourceCache,
) -> Option<Edit> {
    let surroundings = sources.surroundings(neighbour)?;
    if !surroundings.is_at_top_level() {
        return None;
    }
    let mut declared = HashSet::new();
    let mut sources = vec![];
    for new in missing {
        let is_name_taken = surroundings.uses_name(&new.name);
        let is_in_scope = |held| declared.contains(held) || surroundings.uses_name(held);
        if is_name_taken || !structs_in(new.fields()).all(is_in_scope) {
            return None;
        }
        declared.insert(new.name.as_str());
        sources.push(struct_source(new, writer).ok()?);
    }
    Body::read(neighbour, Language::Rust)?.insert_after(&sources.join("\n"))
}
