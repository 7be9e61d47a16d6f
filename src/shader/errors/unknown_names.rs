//! Help for a name that is not known: its WGSL name, or a near name that is in scope.
//!
//! Only naga knows what is in scope, so a name is tried by parsing the shader with that
//! name in the place of the unknown one.

use std::collections::BTreeSet;
use std::ops::Range;

use naga::front::wgsl::{ParseError, parse_str};
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;

use super::foreign_names::{self, Equivalent};
use super::locate::fault_of;
use super::naga_text::{NameKind, ParserMessage};
use crate::diagnostic::{Edit, Fix, close_names};
use crate::shader::Linked;
use crate::shader::syntax::{Token, tokens};

/// The names that naga's list leaves out: attributes, values of `@builtin`, and the short
/// names of types.
const MORE_NAMES: &str = "\
    align binding builtin compute fragment group interpolate invariant location must_use \
    size vertex workgroup_size \
    position front_facing frag_depth sample_index sample_mask vertex_index instance_index \
    local_invocation_id local_invocation_index global_invocation_id workgroup_id \
    num_workgroups \
    vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u mat2x2f mat3x3f mat4x4f";

/// Each near name takes a parse of its own, so only this many are tried.
const MOST_TRIED: usize = 6;

/// The help for `error`, if that is about an unknown name and we know of a better name.
pub fn help_for_unknown_name(error: &ParseError, linked: &Linked) -> Option<Fix> {
    let kind = ParserMessage::of(error).unknown_name()?;
    let range = fault_of(error)?;
    let word = linked.text().get(range.clone())?;
    let unknown = UnknownName {
        word,
        range,
        linked,
    };
    let from_other_language = match kind {
        NameKind::Field => unknown.glsl_swizzle(),
        NameKind::Other => unknown.foreign_name(),
    };
    from_other_language.or_else(|| unknown.near_name())
}

/// What naga makes of a name that is tried in the place of the unknown one.
#[derive(Clone, Copy, PartialEq)]
enum Trial {
    /// That name is not known there either.
    Unknown,
    /// The name is known, but is not sure to fit: its arguments may be wrong, for
    /// example.
    Known,
    /// The shader now parses, or its next error is somewhere else.
    Fits,
}

/// A name that naga does not know.
struct UnknownName<'a> {
    word: &'a str,
    /// Where the word is in the linked text.
    range: Range<usize>,
    linked: &'a Linked,
}

impl UnknownName<'_> {
    fn foreign_name(&self) -> Option<Fix> {
        Some(match foreign_names::equivalent(self.word)? {
            Equivalent::Renamed(name) => self.suggest(&name, self.try_name(&name)),
            Equivalent::Similar(name) => self.suggest(name, Trial::Known),
            Equivalent::Advice(advice) => Fix {
                advice: advice.into(),
                edits: vec![],
            },
        })
    }

    fn glsl_swizzle(&self) -> Option<Fix> {
        let swizzle = foreign_names::wgsl_swizzle(self.word)?;
        match self.try_name(&swizzle) {
            Trial::Unknown => None,
            trial => Some(self.suggest(&swizzle, trial)),
        }
    }

    fn near_name(&self) -> Option<Fix> {
        let linked = self.linked;
        let written: BTreeSet<_> = tokens(linked.text())
            .filter(Token::is_word)
            .map(|token| token.text)
            .collect();
        let all_names = written
            .iter()
            .map(|name| linked.own_name(name))
            .chain(BUILTIN_IDENTIFIERS.iter().copied())
            .chain(MORE_NAMES.split_whitespace());
        let near_names = close_names(self.word, all_names);
        for name in near_names.into_iter().take(MOST_TRIED) {
            // The linked text has an imported declaration under another name.
            let linked_name = written.iter().find(|word| linked.own_name(word) == name);
            match self.try_name(linked_name.unwrap_or(&name)) {
                Trial::Unknown => {}
                // A name that fits the linked text may still lack an import in this file.
                _ if linked.is_generated() => return Some(self.suggest(name, Trial::Known)),
                trial => return Some(self.suggest(name, trial)),
            }
        }
        None
    }

    fn try_name(&self, name: &str) -> Trial {
        let text = self.linked.text();
        let Range { start, end } = self.range;
        let Err(error) = parse_str(&[&text[..start], name, &text[end..]].concat()) else {
            return Trial::Fits;
        };
        let Some(fault) = fault_of(&error) else {
            return Trial::Known;
        };
        let is_elsewhere = fault.end <= start || fault.start >= start + name.len();
        if is_elsewhere {
            Trial::Fits
        } else if fault.start == start && ParserMessage::of(&error).unknown_name().is_some() {
            Trial::Unknown
        } else {
            Trial::Known
        }
    }

    /// Suggests `name`. There is an edit only if the name fits, and the source map leads
    /// to exactly the unknown word.
    fn suggest(&self, name: &str, trial: Trial) -> Fix {
        let mut edits = vec![];
        if trial == Trial::Fits
            && let Some(span) = self.linked.place(self.range.clone())
            && span.text() == self.word
            && !self.is_ambiguous_in_source_map()
        {
            edits.push(Edit::replace(span, name));
        }
        Fix {
            advice: format!("did you mean `{name}`?"),
            edits,
        }
    }

    /// A generated text's source map finds a word by a search. If the statement has the
    /// word twice, as in `a.st * b.st`, it may find the wrong one.
    fn is_ambiguous_in_source_map(&self) -> bool {
        if !self.linked.is_generated() {
            return false;
        }
        let text = self.linked.text();
        let statement_start = text[..self.range.start].rfind([';', '{', '}']).unwrap_or(0);
        tokens(&text[statement_start..self.range.start]).any(|token| token.text == self.word)
    }
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::{
        assert_error_says, assert_fix_gives, assert_help_has_no_edits, error_in,
    };

    #[track_caller]
    fn assert_no_suggestion(text: &str) {
        let error = error_in(text).to_string();
        assert!(!error.contains("did you mean"), "{error}");
    }

    #[test]
    fn a_function_of_hlsl_is_renamed() {
        let text = "fn f(a: f32) -> f32 { return lerp(a, a, a); }";
        assert_error_says(text, "did you mean `mix`?");
        assert_fix_gives(text, &text.replace("lerp", "mix"));
    }

    #[test]
    fn a_type_of_hlsl_is_renamed() {
        assert_error_says(
            "fn f(a: float3) { _ = float2(1); }",
            "did you mean `vec3f`?",
        );
        assert_fix_gives("fn f(a: float3) {}", "fn f(a: vec3f) {}");
    }

    #[test]
    fn an_old_built_in_value_is_renamed() {
        let text = "@fragment fn f(@builtin(frag_coord) p: vec4f) {}";
        assert_fix_gives(text, &text.replace("frag_coord", "position"));
    }

    #[test]
    fn a_swizzle_of_glsl_is_respelt() {
        let text = "fn f(a: vec2f) -> vec2f { return a.ts; }";
        assert_error_says(text, "did you mean `yx`?");
        assert_fix_gives(text, &text.replace("a.ts", "a.yx"));
    }

    #[test]
    fn a_misspelt_attribute_is_corrected() {
        assert_error_says("@fragmnet fn f() {}", "`fragment`?");
        assert_fix_gives("@fragmnet fn f() {}", "@fragment fn f() {}");
    }

    #[test]
    fn a_misspelt_local_is_corrected() {
        let text = "fn f(speed: f32) -> f32 { return spede; }";
        assert_fix_gives(text, &text.replace("spede", "speed"));
    }

    #[test]
    fn a_function_that_takes_other_arguments_in_wgsl_gets_no_edit() {
        assert_help_has_no_edits("fn f() { _ = texture(t, vec2f()); }", "`textureSample`");
    }

    #[test]
    fn a_name_that_does_not_fit_where_it_stands_gets_no_edit() {
        assert_help_has_no_edits("fn f() { _ = frag_coord.x; }", "`position`");
        assert_help_has_no_edits("fn f(a: f32) { _ = lerp(a, a); }", "`mix`");
    }

    #[test]
    fn a_word_that_a_wesl_statement_has_twice_gets_no_edit() {
        let text = "struct S { st: vec2f } @if(true) fn f(s: S) { _ = s.st.st; }";
        assert_help_has_no_edits(text, "`xy`");
    }

    #[test]
    fn another_functions_local_is_not_suggested() {
        assert_no_suggestion("fn g() { let speed = 1; } fn f() { _ = spede; }");
    }

    #[test]
    fn a_name_that_is_unknown_too_is_not_suggested() {
        assert_no_suggestion("fn f() { _ = gloss1 + gloss2; }");
    }

    #[test]
    fn another_structs_field_is_not_suggested() {
        assert_no_suggestion(
            "struct A { gain: f32 } struct B { level: f32 } fn f(b: B) { _ = b.gaim; }",
        );
    }
}
