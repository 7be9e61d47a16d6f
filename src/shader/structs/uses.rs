//! How a file uses the types that it names.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::shader::syntax::{Declaration, Declared, Keyword, Outline};

/// How a struct is used. The later variants demand more of its layout, and a struct with
/// several uses has the last of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Use {
    /// The struct passes between stages or comes from a vertex buffer, where the layout
    /// rules of buffers do not apply.
    Varying,
    /// Nothing in this file uses the struct, though another file may.
    Unused,
    /// Only functions and private or workgroup variables use the struct.
    Local,
    /// A buffer holds the struct.
    Buffer,
    /// A buffer holds an array of the struct, so its size is also a stride.
    ArrayElement,
}

/// How the file uses each type that it names. That includes the types in its buffers that
/// it does not declare.
pub fn type_uses(file: &Outline) -> HashMap<&str, Use> {
    let mut uses = HashMap::new();
    for declaration in &file.declarations {
        let is_buffer = matches!(
            address_space(file, declaration),
            Some("uniform" | "storage" | "push_constant" | "immediate")
        );
        if is_buffer {
            record_uses(file, &declaration.after_name, Use::Buffer, &mut uses);
        } else if matches!(declaration.keyword, Keyword::Fn | Keyword::Var) {
            record_uses(file, &declaration.extent, Use::Local, &mut uses);
        }
    }
    uses
}

/// The types that the file's uniforms hold, at any depth, whether it declares them or
/// not.
pub fn uniform_types(file: &Outline) -> HashSet<&str> {
    let mut uses = HashMap::new();
    for declaration in &file.declarations {
        if address_space(file, declaration) == Some("uniform") {
            record_uses(file, &declaration.after_name, Use::Buffer, &mut uses);
        }
    }
    uses.into_keys().collect()
}

/// For each word in the type of a `var<...>`, the names of the variables with that word.
pub fn variables_by_type(file: &Outline) -> HashMap<&str, Vec<String>> {
    let mut variables = HashMap::<_, Vec<_>>::new();
    for declaration in &file.declarations {
        if declaration.address_space.is_none() {
            continue;
        }
        let name = file.text(&declaration.name);
        for word in file.words(&declaration.after_name) {
            variables.entry(word).or_default().push(name.to_owned());
        }
    }
    variables
}

/// Whether a member of the struct has a `@location` or a `@builtin`.
pub fn has_stage_attributes(structure: Declared) -> bool {
    let Declared { file, declaration } = structure;
    declaration.members.iter().any(|member| {
        file.attribute(member, "location").is_some() || file.attribute(member, "builtin").is_some()
    })
}

fn address_space<'a>(file: &'a Outline, declaration: &Declaration) -> Option<&'a str> {
    Some(file.text(declaration.address_space.as_ref()?))
}

/// Records `usage` for each type that `range` names, and for the types inside those.
fn record_uses<'a>(
    file: &'a Outline,
    range: &Range<usize>,
    usage: Use,
    uses: &mut HashMap<&'a str, Use>,
) {
    let mut pending = vec![(range, usage)];
    while let Some((range, mut usage)) = pending.pop() {
        for word in file.words(range) {
            if word == "array" && usage == Use::Buffer {
                usage = Use::ArrayElement;
            }
            let own_type = file
                .declaration(word)
                .filter(|found| matches!(found.keyword, Keyword::Struct | Keyword::Alias));
            // In a buffer's type, any word may be a type from another file. In a
            // function, most words are no types at all.
            let may_be_type = own_type.is_some() || usage >= Use::Buffer;
            let demands_more = || uses.get(word).is_none_or(|known| *known < usage);
            if !may_be_type || !demands_more() {
                continue;
            }
            uses.insert(word, usage);
            if let Some(own_type) = own_type {
                // The members of an array's element are not elements themselves.
                let member_usage = usage.min(Use::Buffer);
                for member in &own_type.members {
                    pending.push((&member.ty, member_usage));
                }
                // This is the type that an alias stands for.
                pending.push((&own_type.after_name, usage));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn use_of(name: &str, text: &str) -> Option<Use> {
        let file = Outline::of(&Source::new("s.wgsl", text));
        type_uses(&file).get(name).copied()
    }

    #[test]
    fn the_member_of_an_element_is_not_an_element() {
        let text =
            "struct Inner { a: f32 } struct Dot { inner: Inner } var<storage> d: array<Dot>;";
        assert_eq!(use_of("Dot", text), Some(Use::ArrayElement));
        assert_eq!(use_of("Inner", text), Some(Use::Buffer));
    }

    #[test]
    fn an_alias_passes_its_use_on() {
        let text = "struct Dot { a: f32 } alias Spot = Dot; var<storage> d: array<Spot>;";
        assert_eq!(use_of("Dot", text), Some(Use::ArrayElement));
    }

    #[test]
    fn the_most_demanding_use_counts() {
        let text = "struct S { a: f32 } var<uniform> s: S; fn f(own: S) {}";
        assert_eq!(use_of("S", text), Some(Use::Buffer));
    }

    #[test]
    fn a_type_from_another_file_counts_only_in_a_buffer() {
        assert_eq!(
            use_of("View", "var<uniform> view: View;"),
            Some(Use::Buffer)
        );
        assert_eq!(use_of("View", "fn f(view: View) {}"), None);
    }
}
