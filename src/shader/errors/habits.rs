//! Syntax errors that come from another language or from older WGSL, known by the tokens round the fault.

use super::Explained;
use super::foreign_names::wgsl_type;
use crate::diagnostic::{Code, Diagnostic};
use crate::shader::structs::is_built_in;
use crate::shader::tokens::code_tokens;
use crate::source::Span;

/// The error to give for a parser's complaint at `fault`, if a habit is its cause.
pub fn explain_habit(fault: &Span) -> Option<Diagnostic> {
    let around = Around::new(fault);
    let explained = old_wgsl(&around)
        .or_else(|| declaration(&around))
        .or_else(|| statement(&around))?;
    let error = Diagnostic::error(Code::WgslSyntax, explained.message).at(fault.clone(), "");
    Some(explained.help.into_iter().fold(error, Diagnostic::help))
}

struct Around<'a> {
    code: Vec<&'a str>,
    /// The index of the token at fault.
    fault: usize,
    /// The index of its statement's first token.
    start: usize,
    /// The first word of what the innermost open brace belongs to. None outside all braces.
    block: Option<&'a str>,
    in_brackets: bool,
}

impl<'a> Around<'a> {
    fn new(fault: &'a Span) -> Self {
        let text = &fault.source.text;
        let all: Vec<_> = code_tokens(text).collect();
        let at = all.partition_point(|token| token.start < fault.range.start);
        let mut start = 0;
        let mut blocks = vec![];
        let mut brackets = 0_usize;
        for (index, token) in all[..at].iter().enumerate() {
            match token.text {
                "{" => blocks.push(all[start].text),
                "}" => drop(blocks.pop()),
                "(" => brackets += 1,
                ")" => brackets = brackets.saturating_sub(1),
                _ => {}
            }
            if ["{", "}", ";"].contains(&token.text) {
                start = index + 1;
            }
        }
        Self {
            code: all.iter().map(|token| token.text).collect(),
            fault: at,
            start,
            block: blocks.pop(),
            in_brackets: brackets > 0,
        }
    }

    /// The token this far from the fault, or nothing.
    fn at(&self, distance: isize) -> &'a str {
        self.fault
            .checked_add_signed(distance)
            .and_then(|index| self.code.get(index))
            .unwrap_or(&"")
    }

    fn first_word(&self) -> &'a str {
        self.code.get(self.start).unwrap_or(&"")
    }

    fn is_global(&self) -> bool {
        self.block.is_none() && !self.in_brackets
    }
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}

fn old_wgsl(around: &Around) -> Option<Explained> {
    let old = |what: &str, now: &str| {
        Some(
            Explained::new(format!("{what} is old syntax, which WGSL no longer has"))
                .help(format!("write {now}")),
        )
    };
    match (around.at(-1), around.at(0), around.at(1)) {
        (_, "[", "[") => old(
            "`[[...]]`",
            "attributes with `@`, as in `@fragment`, `@location(0)` and `@group(0) @binding(0)`; leave out `[[block]]` and `[[stride]]`",
        ),
        ("@", "stage", "(") => old("`@stage(...)`", &format!("`@{}`", around.at(2))),
        ("@", "block" | "stride", _) => old(
            &format!("`@{}`", around.at(0)),
            "the declaration without it",
        ),
        (_, ";", _) if around.block == Some("struct") && around.at(-1) != "," => {
            old("`;` after a struct's member", "`,` between the members")
        }
        (_, "let", _) if around.is_global() && around.fault == around.start => old(
            "`let` outside a function",
            "`const`, or look above for a `}` too many",
        ),
        (_, "type", _) if around.is_global() && around.fault == around.start => {
            old("`type`", "`alias`")
        }
        _ if around.first_word() == "static_assert" => old("`static_assert`", "`const_assert`"),
        ("fallthrough", ";", _) => old(
            "`fallthrough`",
            "one case with several values, as in `case 1, 2: { ... }`",
        ),
        _ if around.first_word() == "elseif" => old("`elseif`", "`else if`"),
        _ => None,
    }
}

/// Declarations as GLSL, HLSL and Rust have them.
fn declaration(around: &Around) -> Option<Explained> {
    let foreign = |word: &str, help: &str| {
        Some(
            Explained::new(format!(
                "`{word}` starts a declaration in GLSL or HLSL, and not in WGSL"
            ))
            .help(help),
        )
    };
    let is_first = around.is_global() && around.fault == around.start;
    match around.at(0) {
        word @ ("uniform" | "cbuffer" | "layout") if is_first => {
            return foreign(
                word,
                "declare a uniform as in `@group(0) @binding(0) var<uniform> name: Type;`",
            );
        }
        word @ ("in" | "out" | "varying" | "attribute") if is_first => {
            return foreign(
                word,
                "make it a parameter or the result of the entry point, with a `@location`",
            );
        }
        word @ ("shared" | "groupshared") if is_first => {
            return foreign(word, "write `var<workgroup> name: Type;`");
        }
        "precision" if is_first => return foreign("precision", "remove the line"),
        "mut" if around.at(-1) == "let" => {
            return Some(
                Explained::new("WGSL has no `let mut`")
                    .help(format!("write `var {}`", around.at(1))),
            );
        }
        _ => {}
    }
    if around.in_brackets
        && ["in", "out", "inout"].contains(&around.at(-1))
        && is_name(around.at(0))
    {
        let help = "a parameter is a copy; to change the caller's variable, take `name: ptr<function, f32>`";
        return Some(
            Explained::new(format!("WGSL has no `{}` parameters", around.at(-1))).help(help),
        );
    }

    // In a function or a struct, the parser takes the type for a name and stops at the real name.
    let offset = if is_first { 0 } else { -1 };
    let (written, name) = (around.at(offset), around.at(offset + 1));
    let before = around.at(offset - 1);
    let starts_a_declaration = is_first || ["{", "}", ";", "(", ",", "const"].contains(&before);
    let is_type = wgsl_type(written).is_some()
        || written == "void"
        || (is_built_in(written)
            && written.contains(|c: char| c.is_ascii_digit())
            && is_name(written))
        || around.code.windows(2).any(|two| two == ["struct", written]);
    if !starts_a_declaration || !is_type || !is_name(name) {
        return None;
    }
    let ty = wgsl_type(written).unwrap_or(written.into());
    let example = match before {
        _ if is_first && around.at(2) == "(" && written == "void" => format!("fn {name}(...)"),
        _ if is_first && around.at(2) == "(" => format!("fn {name}(...) -> {ty}"),
        _ if is_first => format!("var<private> {name}: {ty}"),
        "const" => format!("const {name}: {ty}"),
        _ if around.block == Some("struct") => format!("{name}: {ty},"),
        _ if around.block.is_none() => format!("{name}: {ty}"),
        _ => format!("var {name}: {ty}"),
    };
    Some(
        Explained::new("in WGSL, a type comes after the name and not before it")
            .help(format!("write `{example}`")),
    )
}

/// Statements and expressions that C and Rust have, and WGSL lacks.
fn statement(around: &Around) -> Option<Explained> {
    let lacks =
        |what: &str, help: &str| Some(Explained::new(format!("WGSL has no {what}")).help(help));
    let first = around.first_word();
    let is_number_type =
        |word: &str| wgsl_type(word).is_some() || ["f32", "i32", "u32"].contains(&word);
    let in_declaration = ["let", "var", "const"].contains(&first) && !around.in_brackets;
    match (around.at(-1), around.at(0), around.at(1)) {
        (_, "?", _) => lacks(
            "`? :` operator",
            "write `select(if_false, if_true, condition)`",
        ),
        (_, "as", _) => lacks(
            "`as`",
            &format!("convert with the type's name, as in `{}(x)`", around.at(1)),
        ),
        (")", value, _)
            if around.at(-3) == "(" && is_number_type(around.at(-2)) && value != ";" =>
        {
            let ty = wgsl_type(around.at(-2)).unwrap_or(around.at(-2).into());
            lacks("cast in brackets", &format!("write `{ty}(x)`"))
        }
        (_, "+", "+") | (_, "-", "-") => lacks(
            "`++` or `--` inside an expression or before a name",
            "write `i++;` as a statement of its own",
        ),
        ("do", "{", _) => lacks(
            "`do` loop",
            "write `loop { ... continuing { break if !condition; } }`",
        ),
        ("for", name, "in") => lacks(
            "`for ... in`",
            &format!("write `for (var {name} = 0; {name} < n; {name}++)`"),
        ),
        (_, "[", _)
            if (around.at(-2) == ":" || ["let", "var", "const"].contains(&around.at(-2)))
                && is_name(around.at(-1)) =>
        {
            lacks("`[n]` in a type", "write the type as in `array<f32, 4>`")
        }
        (":" | "=", "[", _) => lacks(
            "arrays in square brackets",
            "write `array<f32, 2>` for the type, and `array(a, b)` for a value",
        ),
        (_, ",", _) if in_declaration && around.at(2) == "=" => lacks(
            "list of names in one declaration",
            &format!("give each name a `{first}` of its own"),
        ),
        (before, next, _) if needs_braces(around, before) && next != "{" && is_name(next) => lacks(
            "branch or loop without braces",
            "put `{` and `}` round the statement",
        ),
        _ => None,
    }
}

/// Whether the head of an `if`, `else`, `for` or `while` ends just before the fault.
fn needs_braces(around: &Around, before: &str) -> bool {
    if before != ")" || around.in_brackets {
        return before == "else";
    }
    let mut depth = 0;
    for index in (1..around.fault).rev() {
        match around.code[index] {
            ")" => depth += 1,
            "(" if depth == 1 => return ["if", "for", "while"].contains(&around.code[index - 1]),
            "(" => depth -= 1,
            _ => {}
        }
    }
    false
}
