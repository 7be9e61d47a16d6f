//! Declarations as GLSL, HLSL and Rust have them.

use super::context::is_name;
use super::{Context, Habit};
use crate::shader::errors::foreign_names::wgsl_type;
use crate::shader::syntax::is_built_in;

pub fn recognise(context: &Context) -> Option<Habit> {
    global_qualifier(context)
        .or_else(|| let_mut(context))
        .or_else(|| parameter_qualifier(context))
        .or_else(|| type_before_name(context))
}

/// `uniform float time;`
fn global_qualifier(context: &Context) -> Option<Habit> {
    if !context.starts_global() {
        return None;
    }
    let word = context.at(0);
    let help = match word {
        "uniform" | "cbuffer" | "layout" => {
            "declare a uniform as in `@group(0) @binding(0) var<uniform> name: Type;`"
        }
        "in" | "out" | "varying" | "attribute" => {
            "make it a parameter or the result of the entry point, with a `@location`"
        }
        "shared" | "groupshared" => "write `var<workgroup> name: Type;`",
        "precision" => "remove the line",
        _ => return None,
    };
    let message = format!("`{word}` starts a declaration in GLSL or HLSL, and not in WGSL");
    Some(Habit::new(message, help))
}

/// `let mut sum = 0;`
fn let_mut(context: &Context) -> Option<Habit> {
    if context.at(-1) != "let" || context.at(0) != "mut" {
        return None;
    }
    let name = context.at(1);
    let habit = Habit::new("WGSL has no `let mut`", format!("write `var {name}`"));
    if is_name(name) {
        return Some(habit.replacing(context.span(-1..=0), "var"));
    }
    Some(habit)
}

/// `fn f(inout p: vec3f)`
fn parameter_qualifier(context: &Context) -> Option<Habit> {
    let qualifier = context.at(-1);
    let is_qualifier = matches!(qualifier, "in" | "out" | "inout");
    if !context.is_in_brackets || !is_qualifier || !is_name(context.at(0)) {
        return None;
    }
    Some(Habit::new(
        format!("WGSL has no `{qualifier}` parameters"),
        "a parameter is a copy; to change the caller's variable, take \
         `name: ptr<function, f32>`",
    ))
}

/// What a type followed by a name is meant to declare.
#[derive(Clone, Copy)]
enum Meant {
    Function,
    GlobalVariable,
    Constant,
    Member,
    Parameter,
    LocalVariable,
}

impl Meant {
    fn of(context: &Context) -> Option<Self> {
        if context.starts_global() {
            let has_parameters = context.at(2) == "(";
            return Some(if has_parameters {
                Self::Function
            } else {
                Self::GlobalVariable
            });
        }
        // The type is at -1, and this is the token before it.
        match context.at(-2) {
            "const" => Some(Self::Constant),
            "{" | "}" | ";" | "(" | "," if context.is_in_struct() => Some(Self::Member),
            "{" | "}" | ";" | "(" | "," if context.is_in_block() => Some(Self::LocalVariable),
            "{" | "}" | ";" | "(" | "," => Some(Self::Parameter),
            _ => None,
        }
    }

    /// The declaration in WGSL.
    fn spell(self, name: &str, ty: &str) -> String {
        match self {
            Self::Function if ty == "void" => format!("fn {name}(...)"),
            Self::Function => format!("fn {name}(...) -> {ty}"),
            Self::GlobalVariable => format!("var<private> {name}: {ty}"),
            Self::Constant => format!("const {name}: {ty}"),
            Self::Member => format!("{name}: {ty},"),
            Self::Parameter => format!("{name}: {ty}"),
            Self::LocalVariable => format!("var {name}: {ty}"),
        }
    }
}

/// `float gain = 1.0;`
fn type_before_name(context: &Context) -> Option<Habit> {
    let meant = Meant::of(context)?;
    // At module scope, the parser stops at the type. Anywhere else it takes the type for
    // a name, and stops at the real name.
    let type_distance = if context.starts_global() { 0 } else { -1 };
    let written_type = context.at(type_distance);
    let name = context.at(type_distance + 1);
    if !is_type(written_type, context) || !is_name(name) {
        return None;
    }
    let translated = wgsl_type(written_type);
    let example = meant.spell(name, translated.as_deref().unwrap_or(written_type));
    let habit = Habit::new(
        "in WGSL, a type comes after the name and not before it",
        format!("write `{example}`"),
    );

    // An edit is safe only for a translated type or a struct. Any other type may lack its
    // template list, or be `void`.
    if translated.is_none() && !context.has_struct(written_type) {
        return Some(habit);
    }
    // It is also safe only if no array length and no second name follows the name.
    let replaced = match (meant, context.at(1)) {
        (Meant::Constant, "=") => -2..=0,
        (Meant::LocalVariable, "=" | ";") => -1..=0,
        (Meant::Parameter, "," | ")") => -1..=0,
        (Meant::Member, ";") => -1..=1,
        _ => return Some(habit),
    };
    Some(habit.replacing(context.span(replaced), &example))
}

/// Whether a word is a type, in WGSL or in one of the other languages.
fn is_type(word: &str, context: &Context) -> bool {
    // The built-in names with a digit in them are nearly all types: `f32`, `vec3f`.
    let is_wgsl_type =
        is_built_in(word) && is_name(word) && word.contains(|c: char| c.is_ascii_digit());
    is_wgsl_type || word == "void" || wgsl_type(word).is_some() || context.has_struct(word)
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::{assert_error_says, assert_fix_gives, assert_help_has_no_edits};

    #[test]
    fn a_uniform_of_glsl_is_named() {
        assert_error_says("uniform float time;", "var<uniform>");
    }

    #[test]
    fn let_mut_becomes_var() {
        assert_fix_gives("fn f() { let mut a = 1; }", "fn f() { var a = 1; }");
    }

    #[test]
    fn a_function_of_glsl_gets_an_example_and_no_edit() {
        let text = "float wave(float x) { return x; }";
        assert_error_says(text, "write `fn wave(...) -> f32`");
        assert_help_has_no_edits(text, "fn wave");
    }

    #[test]
    fn the_type_of_a_local_moves_after_its_name() {
        assert_error_says(
            "fn f() { ivec2 cell = ivec2(1); }",
            "write `var cell: vec2i`",
        );
        assert_fix_gives(
            "fn f() { for (int i = 0; i < 3; i++) {} }",
            "fn f() { for (var i: i32 = 0; i < 3; i++) {} }",
        );
    }

    #[test]
    fn the_type_of_a_constant_moves_after_its_name() {
        assert_fix_gives("const float TAU = 6.28;", "const TAU: f32 = 6.28;");
    }

    #[test]
    fn the_type_of_a_parameter_moves_after_its_name() {
        assert_fix_gives("fn f(vec3 p) {}", "fn f(p: vec3f) {}");
    }

    #[test]
    fn the_type_of_a_member_moves_after_its_name() {
        assert_fix_gives("struct S { float a; }", "struct S { a: f32, }");
    }

    #[test]
    fn an_array_or_a_list_of_names_gets_no_edit() {
        assert_help_has_no_edits("fn f() { float a[3]; }", "var a: f32");
        assert_help_has_no_edits("fn f() { float a, b; }", "var a: f32");
    }
}
