//! Takes Rust's `Debug` text out of naga's messages.
//!
//! To find the `Debug` text of a type or an operator, we format the same value ourselves.

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::{BinaryOperator, Module, Scalar, TypeInner, VectorSize};

use crate::shader::errors::type_name;

const SCALARS: [Scalar; 10] = [
    Scalar::F32,
    Scalar::F16,
    Scalar::F64,
    Scalar::I32,
    Scalar::U32,
    Scalar::I64,
    Scalar::U64,
    Scalar::BOOL,
    Scalar::ABSTRACT_INT,
    Scalar::ABSTRACT_FLOAT,
];

const SIZES: [VectorSize; 3] = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];

/// The operators whose operands naga's parser checks.
const CHECKED_OPERATORS: [BinaryOperator; 8] = [
    BinaryOperator::Equal,
    BinaryOperator::NotEqual,
    BinaryOperator::Less,
    BinaryOperator::LessEqual,
    BinaryOperator::Greater,
    BinaryOperator::GreaterEqual,
    BinaryOperator::LogicalAnd,
    BinaryOperator::LogicalOr,
];

/// The message, with WGSL's words in the place of `Debug` text and handle numbers.
pub fn clean(message: &str, module: &Module) -> String {
    let message = without_fields(&spell_numeric_types(message, module));
    let words: Vec<_> = message.split(' ').map(spell_word).collect();
    words.join(" ")
}

/// The symbol of the operator that has this `Debug` name.
pub fn operator_named(debug_name: &str) -> Option<&'static str> {
    CHECKED_OPERATORS
        .into_iter()
        .find(|operator| format!("{operator:?}") == debug_name)
        .map(naga::back::binary_operation_str)
}

/// WGSL's name for the built-in function that has this `Debug` name. Most differ only in
/// their case.
pub fn function_named(debug_name: &str) -> String {
    let mut names = BUILTIN_IDENTIFIERS.iter();
    match names.find(|name| name.eq_ignore_ascii_case(debug_name)) {
        Some(name) => name.to_string(),
        None => debug_name.to_lowercase(),
    }
}

fn spell_numeric_types(message: &str, module: &Module) -> String {
    let mut message = message.to_owned();
    let mut spell = |debug_text: String, ty: &TypeInner| {
        if message.contains(&debug_text) {
            message = message.replace(&debug_text, &type_name(ty, module));
        }
    };
    for scalar in SCALARS {
        for ty in types_made_of(scalar) {
            spell(format!("{ty:?}"), &ty);
        }
        // The bare scalar comes last, since its text is a part of all the others.
        spell(format!("{scalar:?}"), &TypeInner::Scalar(scalar));
    }
    message
}

/// The scalar type, and all its vectors and matrices.
fn types_made_of(scalar: Scalar) -> Vec<TypeInner> {
    let mut types = vec![TypeInner::Scalar(scalar)];
    for size in SIZES {
        types.push(TypeInner::Vector { size, scalar });
        for rows in SIZES {
            types.push(TypeInner::Matrix {
                columns: size,
                rows,
                scalar,
            });
        }
    }
    types
}

/// Turns each `Variant { field: .. }` into the words for `Variant`.
fn without_fields(message: &str) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, inside)) = rest.split_once(" { ") {
        let prose = before.trim_end_matches(char::is_alphanumeric);
        text += prose;
        text += spell_variant(&before[prose.len()..]);
        rest = after_closing_brace(inside);
    }
    text + rest
}

/// The words for a variant that has fields. Without fields after them, these names are
/// plain English in naga's messages, and stay.
fn spell_variant(name: &str) -> &str {
    match name {
        "Struct" => "a struct",
        "Array" => "an array",
        "BindingArray" => "a binding array",
        "Pointer" | "ValuePointer" => "a pointer",
        "Image" => "a texture",
        "Sampler" => "a sampler",
        "Atomic" => "an atomic",
        "Sampled" => "sampled",
        "Storage" => "storage",
        "Depth" => "depth",
        other => other,
    }
}

/// What follows the `}` that closes a brace which was opened before `text`.
fn after_closing_brace(text: &str) -> &str {
    let mut depth = 1;
    for (offset, brace) in text.match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            return &text[offset + 1..];
        }
    }
    ""
}

/// Replaces a handle, or naga's name for something that WGSL has a word for.
fn spell_word(word: &str) -> String {
    let bare = word.trim_end_matches([',', ':', '.']);
    let punctuation = &word[bare.len()..];
    let spelt = match bare {
        "D1" => "1d",
        "D2" => "2d",
        "D3" => "3d",
        "Sint" => "signed",
        "Uint" => "unsigned",
        "WorkGroup" => "workgroup",
        _ if is_handle(bare) => "here",
        _ => bare,
    };
    format!("{spelt}{punctuation}")
}

/// Whether a word is like `[3]` or `Some([3])`.
fn is_handle(word: &str) -> bool {
    let handle = word.trim_start_matches("Some(").trim_end_matches(')');
    let number = handle
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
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

    #[test]
    fn numeric_types_are_spelt_as_in_wgsl() {
        let vector = TypeInner::Vector {
            size: VectorSize::Tri,
            scalar: Scalar::U32,
        };
        let message = format!("{vector:?} is not {:?}", Scalar::U32);
        assert_eq!(clean(&message, &Module::default()), "vec3<u32> is not u32");
    }
}
