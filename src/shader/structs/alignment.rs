//! Warns where naga lays a struct out otherwise than the specification does.
//!
//! By "Alignment and Size" in the WGSL specification, a struct's alignment is the largest
//! of its members', and `@align` sets a member's. naga forgets the `@align` when the
//! struct is itself a member of another struct.

use std::collections::HashMap;

use crate::diagnostic::{Code, Diagnostic};
use crate::layout::{Field, Layout, round_up};
use crate::shader::syntax::Declared;

/// A warning about the first field of `layout` that naga puts in the wrong place.
/// `declaration_of` finds a struct by its own name.
pub fn align_warning<'a>(
    layout: &Layout,
    declaration_of: impl Fn(&str) -> Option<Declared<'a>>,
) -> Option<Diagnostic> {
    let mut aligns_by_type = HashMap::new();
    for field in layout.fields() {
        let type_name = &field.layout.innermost().name;
        let align = aligns_by_type
            .entry(type_name)
            .or_insert_with(|| largest_align(declaration_of(type_name)?));
        if let Some(align) = *align
            && !field.offset.is_multiple_of(align.max(1))
        {
            return Some(misplaced_field(field, type_name, align));
        }
    }
    None
}

/// The largest `@align` on a member of the struct, of those that are plain numbers.
fn largest_align(structure: Declared) -> Option<u64> {
    let members = structure.declaration.members.iter();
    members
        .filter_map(|member| structure.file.attribute(member, "align"))
        .filter_map(|align| align.trim_end_matches(['u', 'i']).parse().ok())
        .max()
}

fn misplaced_field(field: &Field, type_name: &str, align: u64) -> Diagnostic {
    let Field { name, offset, .. } = field;
    let specified = round_up(*offset, align);
    let message =
        format!("naga puts `{name}` at byte {offset}, and the WGSL specification at {specified}");
    Diagnostic::warning(Code::LayoutAlign, message)
        .at(field.span.clone(), "")
        .note(format!(
            "naga drops the `@align({align})` inside `{type_name}` here; browsers and encase \
             keep it"
        ))
        .help(format!("put `@align({align})` before `{name}` too"))
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::load;

    fn warnings(outer: &str) -> Vec<String> {
        let shader = load(&format!("struct Inner {{ @align(16) a: f32 }} {outer}")).unwrap();
        shader.warnings().map(|warning| warning.message).collect()
    }

    #[test]
    fn an_align_that_naga_drops_is_reported() {
        assert_eq!(
            warnings("struct Outer { b: f32, inner: Inner }"),
            ["naga puts `inner` at byte 4, and the WGSL specification at 16"]
        );
    }

    #[test]
    fn the_same_align_on_the_outer_field_mends_it() {
        assert_eq!(
            warnings("struct Outer { b: f32, @align(16) inner: Inner }"),
            [""; 0]
        );
    }
}
