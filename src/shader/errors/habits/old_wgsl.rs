//! Syntax that WGSL had in its drafts, and that many tutorials still show.

use super::{Context, Habit};

pub fn recognise(context: &Context) -> Option<Habit> {
    old_attribute(context)
        .or_else(|| old_declaration(context))
        .or_else(|| old_statement(context))
}

fn old_syntax(what: &str, today: &str) -> Habit {
    let message = format!("{what} is old syntax, which WGSL no longer has");
    Habit::new(message, format!("write {today}"))
}

fn old_attribute(context: &Context) -> Option<Habit> {
    match [context.at(-1), context.at(0), context.at(1)] {
        [_, "[", "["] => Some(old_syntax(
            "`[[...]]`",
            "attributes with `@`, as in `@fragment`, `@location(0)` and \
             `@group(0) @binding(0)`; leave out `[[block]]` and `[[stride]]`",
        )),
        ["@", "stage", "("] => {
            let stage = context.at(2);
            let habit = old_syntax("`@stage(...)`", &format!("`@{stage}`"));
            if matches!(stage, "vertex" | "fragment" | "compute") && context.at(3) == ")" {
                return Some(habit.replacing(context.span(0..=3), stage));
            }
            Some(habit)
        }
        ["@", name @ ("block" | "stride"), _] => Some(old_syntax(
            &format!("`@{name}`"),
            "the declaration without it",
        )),
        _ => None,
    }
}

fn old_declaration(context: &Context) -> Option<Habit> {
    match context.at(0) {
        ";" if context.is_in_struct() && context.at(-1) != "," => {
            let habit = old_syntax("`;` after a struct's member", "`,` between the members");
            let member_has_type = context.statement_has(":") && context.at(-1) != ":";
            if member_has_type {
                return Some(habit.replacing(context.span(0..=0), ","));
            }
            Some(habit)
        }
        "let" if context.starts_global() => Some(old_syntax(
            "`let` outside a function",
            "`const`, or look above for a `}` too many",
        )),
        "type" if context.starts_global() => Some(renamed_keyword(context, "alias")),
        _ => None,
    }
}

fn old_statement(context: &Context) -> Option<Habit> {
    match context.first_word() {
        "static_assert" => Some(renamed_keyword(context, "const_assert")),
        _ if context.at(-1) == "fallthrough" && context.at(0) == ";" => Some(old_syntax(
            "`fallthrough`",
            "one case with several values, as in `case 1, 2: { ... }`",
        )),
        "elseif" => Some(renamed_keyword(context, "else if")),
        _ => None,
    }
}

/// For a statement or declaration whose first word is now spelt `today`.
fn renamed_keyword(context: &Context, today: &str) -> Habit {
    old_syntax(
        &format!("`{}`", context.first_word()),
        &format!("`{today}`"),
    )
    .replacing(context.first_word_span(), today)
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::{assert_error_says, assert_fix_gives, assert_help_has_no_edits};

    #[test]
    fn attributes_in_square_brackets_are_named() {
        let text = "fn f([[builtin(position)]] p: vec4<f32>) {}";
        assert_error_says(text, "`[[...]]` is old syntax");
    }

    #[test]
    fn old_syntax_is_named_in_a_wesl_file_too() {
        let text = "import package::a::b; fn f() -> [[location(0)]] f32 {}";
        assert_error_says(text, "`[[...]]` is old syntax");
    }

    #[test]
    fn a_stage_attribute_becomes_its_argument() {
        assert_error_says("@stage(compute) fn f() {}", "write `@compute`");
        assert_fix_gives("@stage(fragment) fn f() {}", "@fragment fn f() {}");
    }

    #[test]
    fn a_semicolon_after_a_member_becomes_a_comma() {
        assert_error_says("struct S { a: f32; }", "`,` between the members");
        assert_fix_gives("struct S { a: f32; }", "struct S { a: f32, }");
    }

    #[test]
    fn a_global_let_gets_no_edit_since_a_stray_brace_may_be_the_cause() {
        assert_error_says("let TAU = 6.28;", "write `const`");
        assert_help_has_no_edits("let TAU = 6.28;", "write `const`");
    }

    #[test]
    fn type_becomes_alias() {
        assert_error_says("type Color = vec4f;", "write `alias`");
        assert_fix_gives("type Color = vec4f;", "alias Color = vec4f;");
    }

    #[test]
    fn static_assert_becomes_const_assert() {
        assert_fix_gives("static_assert 1 < 2;", "const_assert 1 < 2;");
    }

    #[test]
    fn elseif_becomes_two_words() {
        let text = "fn f(a: bool) { if (a) {} elseif (a) {} }";
        assert_error_says(text, "write `else if`");
        assert_fix_gives(text, &text.replace("elseif", "else if"));
    }
}
