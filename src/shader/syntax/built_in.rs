//! The names that mean something in WGSL without a declaration.

use naga::keywords::wgsl::BUILTIN_IDENTIFIER_SET;

/// Whether a word is a number, or a name that WGSL predeclares.
pub fn is_built_in(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
        || BUILTIN_IDENTIFIER_SET.contains(word)
        || is_predeclared_alias(word)
}

/// Whether a word is a short name such as `vec3f` or `mat4x4h`. naga's list lacks these.
fn is_predeclared_alias(word: &str) -> bool {
    let Some(generic) = word.strip_suffix(['f', 'h', 'i', 'u']) else {
        return false;
    };
    (word.starts_with("vec") || word.starts_with("mat")) && BUILTIN_IDENTIFIER_SET.contains(generic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_types_and_functions_are_built_in() {
        for word in ["16u", "f32", "vec3f", "mat4x4h", "normalize"] {
            assert!(is_built_in(word), "{word}");
        }
    }

    #[test]
    fn a_name_that_only_starts_like_a_type_is_not_built_in() {
        for word in ["vec5f", "material", "sinu"] {
            assert!(!is_built_in(word), "{word}");
        }
    }
}
