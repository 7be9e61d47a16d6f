//! Statements and expressions that C and Rust have, and WGSL lacks.

use super::context::is_name;
use super::{Context, Habit};
use crate::shader::errors::foreign_names::wgsl_type;

pub fn recognise(context: &Context) -> Option<Habit> {
    foreign_operator(context)
        .or_else(|| foreign_loop(context))
        .or_else(|| foreign_array(context))
        .or_else(|| list_of_names(context))
        .or_else(|| missing_braces(context))
}

fn wgsl_has_no(what: &str, help: impl Into<String>) -> Habit {
    Habit::new(format!("WGSL has no {what}"), help)
}

fn foreign_operator(context: &Context) -> Option<Habit> {
    if context.at(0) == "?" {
        let help = "write `select(if_false, if_true, condition)`";
        return Some(wgsl_has_no("`? :` operator", help));
    }
    if context.at(0) == "as" {
        let help = format!("convert with the type's name, as in `{}(x)`", context.at(1));
        return Some(wgsl_has_no("`as`", help));
    }
    if let Some(ty) = cast_in_brackets(context) {
        return Some(wgsl_has_no("cast in brackets", format!("write `{ty}(x)`")));
    }
    match [context.at(0), context.at(1)] {
        ["+", "+"] | ["-", "-"] => Some(wgsl_has_no(
            "`++` or `--` inside an expression or before a name",
            "write `i++;` as a statement of its own",
        )),
        _ => None,
    }
}

/// WGSL's name for the type, if the fault is the value in a cast such as `(float) x`.
fn cast_in_brackets(context: &Context) -> Option<String> {
    if context.at(-3) != "(" || context.at(-1) != ")" || context.at(0) == ";" {
        return None;
    }
    match context.at(-2) {
        ty @ ("f32" | "i32" | "u32") => Some(ty.into()),
        other => wgsl_type(other),
    }
}

fn foreign_loop(context: &Context) -> Option<Habit> {
    match [context.at(-1), context.at(0), context.at(1)] {
        ["do", "{", _] => Some(wgsl_has_no(
            "`do` loop",
            "write `loop { ... continuing { break if !condition; } }`",
        )),
        ["for", name, "in"] => Some(wgsl_has_no(
            "`for ... in`",
            format!("write `for (var {name} = 0; {name} < n; {name}++)`"),
        )),
        _ => None,
    }
}

fn foreign_array(context: &Context) -> Option<Habit> {
    match [context.at(-2), context.at(-1), context.at(0)] {
        // These are `a: f32[4]` and `var a[4]`.
        [":" | "let" | "var" | "const", word, "["] if is_name(word) => Some(wgsl_has_no(
            "`[n]` in a type",
            "write the type as in `array<f32, 4>`",
        )),
        [_, ":" | "=", "["] => Some(wgsl_has_no(
            "arrays in square brackets",
            "write `array<f32, 2>` for the type, and `array(a, b)` for a value",
        )),
        _ => None,
    }
}

/// `let a = 1, b = 2;`
fn list_of_names(context: &Context) -> Option<Habit> {
    let keyword = context.first_word();
    let is_in_declaration = matches!(keyword, "let" | "var" | "const") && !context.is_in_brackets;
    if !is_in_declaration || context.at(0) != "," || context.at(2) != "=" {
        return None;
    }
    let help = format!("give each name a `{keyword}` of its own");
    Some(wgsl_has_no("list of names in one declaration", help))
}

/// `if (done) return;`
fn missing_braces(context: &Context) -> Option<Habit> {
    let needs_block = context.at(-1) == "else" || follows_condition(context);
    if !needs_block || !is_name(context.at(0)) {
        return None;
    }
    let help = "put `{` and `}` round the statement";
    Some(wgsl_has_no("branch or loop without braces", help))
}

/// Whether the brackets of an `if`, a `for` or a `while` close just before the fault.
fn follows_condition(context: &Context) -> bool {
    if context.at(-1) != ")" || context.is_in_brackets {
        return false;
    }
    let mut depth = 0;
    for [previous, token] in context.tokens_before().array_windows().rev() {
        match token.text {
            ")" => depth += 1,
            "(" if depth == 1 => return matches!(previous.text, "if" | "for" | "while"),
            "(" => depth -= 1,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    #[test]
    fn the_conditional_operator_points_to_select() {
        assert_error_says("fn f(a: bool) -> f32 { return a ? 1.0 : 0.0; }", "select(");
    }

    #[test]
    fn a_cast_of_rust_points_to_the_constructor() {
        assert_error_says("fn f(a: i32) -> f32 { return a as f32; }", "`f32(x)`");
    }

    #[test]
    fn a_cast_of_c_points_to_the_constructor() {
        assert_error_says("fn f(a: i32) -> f32 { return (float) a; }", "`f32(x)`");
    }

    #[test]
    fn a_loop_of_rust_is_written_out() {
        assert_error_says("fn f() { for i in 0..3 {} }", "for (var i = 0; i < n; i++)");
    }

    #[test]
    fn a_length_in_square_brackets_points_to_array() {
        assert_error_says("fn f() { var a: f32[4]; }", "`array<f32, 4>`");
    }

    #[test]
    fn a_branch_without_braces_is_named() {
        assert_error_says("fn f(a: bool) { if (a) return; }", "without braces");
    }
}
