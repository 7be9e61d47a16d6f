//! Takes Rust's debug text out of the messages of naga that have no wording of our own.

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Module, Scalar, TypeInner, VectorSize};

/// naga's names for things that WGSL has a word for.
const WORDS: [(&str, &str); 6] = [
    ("D1", "1d"),
    ("D2", "2d"),
    ("D3", "3d"),
    ("Sint", "signed"),
    ("Uint", "unsigned"),
    ("WorkGroup", "workgroup"),
];

/// The same, for the names that fields in braces follow. Elsewhere they are plain English.
const KINDS: [(&str, &str); 11] = [
    ("Struct", "a struct"),
    ("Array", "an array"),
    ("BindingArray", "a binding array"),
    ("Pointer", "a pointer"),
    ("ValuePointer", "a pointer"),
    ("Image", "a texture"),
    ("Sampler", "a sampler"),
    ("Atomic", "an atomic"),
    ("Sampled", "sampled"),
    ("Storage", "storage"),
    ("Depth", "depth"),
];

pub fn clean(message: &str, module: &Module) -> String {
    let message = without_fields(&spell_types(message, module));
    let words: Vec<_> = message.split(' ').map(spell_word).collect();
    words.join(" ")
}

pub fn type_name(ty: &TypeInner, module: &Module) -> String {
    // A struct has its name only in the module.
    match module
        .types
        .iter()
        .find(|(_, declared)| declared.inner == *ty)
    {
        Some((handle, _)) => module.to_ctx().type_to_string(handle),
        None => module
            .to_ctx()
            .type_resolution_to_string(&TypeResolution::Value(ty.clone())),
    }
}

/// Replaces the debug form of the numeric types.
fn spell_types(message: &str, module: &Module) -> String {
    let mut message = message.to_owned();
    let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    let concrete = [
        Scalar::F32,
        Scalar::F16,
        Scalar::F64,
        Scalar::I32,
        Scalar::U32,
        Scalar::I64,
        Scalar::U64,
    ];
    for scalar in
        concrete
            .into_iter()
            .chain([Scalar::BOOL, Scalar::ABSTRACT_INT, Scalar::ABSTRACT_FLOAT])
    {
        let matrices = sizes.iter().flat_map(|&columns| {
            sizes.map(|rows| TypeInner::Matrix {
                columns,
                rows,
                scalar,
            })
        });
        let vectors = sizes.map(|size| TypeInner::Vector { size, scalar });
        for ty in matrices.chain(vectors).chain([TypeInner::Scalar(scalar)]) {
            let debug = format!("{ty:?}");
            if message.contains(&debug) {
                message = message.replace(&debug, &type_name(&ty, module));
            }
        }
        message = message.replace(
            &format!("{scalar:?}"),
            &type_name(&TypeInner::Scalar(scalar), module),
        );
    }
    message
}

/// Turns `Name { field: .. }` into the word for `Name`.
fn without_fields(message: &str) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, inside)) = rest.split_once(" { ") {
        let name_start = before.trim_end_matches(char::is_alphanumeric).len();
        let name = &before[name_start..];
        text += &before[..name_start];
        text += KINDS
            .iter()
            .find(|(debug, _)| *debug == name)
            .map_or(name, |(_, word)| word);
        let mut depth = 1;
        let end = inside.find(|c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        });
        rest = end.map_or("", |end| &inside[end + 1..]);
    }
    text + rest
}

fn spell_word(word: &str) -> String {
    let bare = word.trim_end_matches([',', ':', '.']);
    let number = bare
        .trim_start_matches("Some(")
        .trim_end_matches(')')
        .strip_prefix('[')
        .and_then(|n| n.strip_suffix(']'));
    if number.is_some_and(|number| number.parse::<u32>().is_ok()) {
        return word.replacen(bare, "here", 1);
    }
    match WORDS.iter().find(|(debug, _)| *debug == bare) {
        Some((_, spelt)) => word.replacen(bare, spelt, 1),
        None => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn handles_and_fields_are_left_out() {
        let message = "The type [3] is Array { base: [0], size: Thing { a: 1 } }, in WorkGroup.";
        assert_eq!(
            clean(message, &Module::default()),
            "The type here is an array, in workgroup."
        );
    }
}
