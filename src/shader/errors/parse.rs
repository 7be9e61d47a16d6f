//! The errors of naga's WGSL front end.

use std::collections::BTreeSet;
use std::ops::Range;

use naga::front::wgsl::{ParseError, parse_str};
use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::{BinaryOperator, Module};

use super::{Explained, OTHER_DEVICE, debug_text, explain_habit, foreign_names};
use crate::diagnostic::{Code, Diagnostic, close_names};
use crate::shader::tokens::{Kind, code_tokens, tokens};
use crate::shader::{Linked, Outline, locate};

/// The starts of the messages that say a name is not known.
const UNKNOWN_NAME: [&str; 7] = [
    "no definition in scope",
    "invalid field accessor",
    "unknown attribute",
    "unknown builtin",
    "unknown address space",
    "unknown access",
    "unknown storage format",
];

/// The names that naga's list leaves out: attributes, values of `@builtin`, and the short names of types.
const MORE_NAMES: &str = "align binding builtin compute fragment group interpolate invariant location must_use size \
    vertex workgroup_size position front_facing frag_depth sample_index sample_mask vertex_index instance_index \
    local_invocation_id local_invocation_index global_invocation_id workgroup_id num_workgroups \
    vec2f vec3f vec4f vec2i vec3i vec4i vec2u vec3u vec4u mat2x2f mat3x3f mat4x4f";

/// Each suggestion is tried by a parse of its own, so there are only this many.
const MOST_TRIED: usize = 6;

pub fn from_parse(error: &ParseError, linked: &Linked) -> Diagnostic {
    let main = &linked.files[0];
    if let Some(directive) = &main.first_directive {
        return preprocessor_line(main, directive);
    }
    let message = error.message();
    let fault = error.labels().next().and_then(|(span, _)| span.to_range());
    let is_about_syntax = message.starts_with("expected ")
        || message.starts_with("unknown attribute")
        || message.ends_with("is a reserved keyword");
    if is_about_syntax
        && let Some(habit) = fault
            .clone()
            .and_then(|fault| explain_habit(&linked.place(fault)?))
    {
        return habit;
    }

    let word = fault
        .clone()
        .and_then(|fault| linked.text().get(fault))
        .unwrap_or_default();
    let about_types = about_types(message);
    let needs_its_statement = about_types.is_some();
    let explained = about_types
        .or_else(|| reworded(message, word))
        .unwrap_or_else(|| Explained::new(message));
    let mut diagnostic =
        Diagnostic::error(Code::WgslSyntax, linked.with_own_names(&explained.message));
    if let Some(fault) = fault
        .as_ref()
        .filter(|_| message.starts_with("expected `;`"))
    {
        // naga points at what comes next, which may be lines away.
        let last = code_tokens(linked.text())
            .take_while(|token| token.start < fault.start)
            .last();
        let on_earlier_line =
            last.filter(|token| linked.text()[token.start..fault.start].contains('\n'));
        diagnostic = diagnostic.at(
            on_earlier_line.and_then(|token| linked.place(token.range())),
            "add `;` after this",
        );
    }
    // For an error about types, naga points at where the value was declared, or nowhere.
    if !needs_its_statement {
        for (span, text) in error.labels() {
            let place = span.to_range().and_then(|range| linked.place(range));
            diagnostic = diagnostic.at(place, linked.with_own_names(text));
        }
    }
    if diagnostic.labels.is_empty() {
        let is_the_same =
            |text: &str| parse_str(text).is_err_and(|other| other.message() == message);
        let statement = locate::failing_statement(linked.text(), is_the_same).or(fault.clone());
        diagnostic = diagnostic.at(
            statement.and_then(|range| linked.place(range)),
            "in this statement",
        );
    }
    if message.contains("not supported in the current environment") {
        return Diagnostic {
            code: Code::Device,
            ..diagnostic
        }
        .help(OTHER_DEVICE);
    }

    diagnostic = error.notes().fold(diagnostic, |diagnostic, note| {
        diagnostic.note(linked.with_own_names(note))
    });
    let mut help = explained.help;
    if UNKNOWN_NAME.iter().any(|start| message.starts_with(start)) {
        help = fault.and_then(|fault| other_name(message, fault, linked));
    }
    help.into_iter()
        .fold(diagnostic, Diagnostic::help)
        .in_file(&main.source.path)
}

fn preprocessor_line(outline: &Outline, directive: &Range<usize>) -> Diagnostic {
    let help = match outline.text(directive).split_whitespace().next() {
        Some("#define") => {
            "write a `const` or a function in its place, or use `check --layout-only` to compare only the structs"
        }
        Some("#version") => "this is GLSL, which must be translated to WGSL first",
        _ => {
            "use WESL's `import package::file::name;`, or `check --layout-only` to compare only the structs"
        }
    };
    Diagnostic::error(Code::WgslSyntax, "WGSL has no preprocessor lines")
        .at(outline.span(directive), "")
        .help(help)
}

/// The help for a name that is not known: its WGSL name, or a near one that is known at that very place.
fn other_name(message: &str, fault: Range<usize>, linked: &Linked) -> Option<String> {
    let text = linked.text();
    let word = text.get(fault.clone())?;
    let is_field = message.starts_with("invalid field accessor");
    if !is_field && let Some(help) = foreign_names::help_for(word) {
        return Some(help);
    }
    let is_known_there = |name: &str| {
        let mended = [&text[..fault.start], name, &text[fault.end..]].concat();
        let Err(error) = parse_str(&mended) else {
            return true;
        };
        let place = error.labels().next().and_then(|(span, _)| span.to_range());
        let is_unknown = UNKNOWN_NAME
            .iter()
            .any(|start| error.message().starts_with(start));
        !is_unknown || place.is_none_or(|place| place.start != fault.start)
    };
    if is_field && word.chars().all(|lane| "stpq".contains(lane)) {
        let lanes = word
            .replace('s', "x")
            .replace('t', "y")
            .replace('p', "z")
            .replace('q', "w");
        if is_known_there(&lanes) {
            return Some(format!("did you mean `{lanes}`?"));
        }
    }
    let written: BTreeSet<_> = tokens(text)
        .filter(|token| token.kind == Kind::Word)
        .map(|token| token.text)
        .collect();
    let own_names = written.iter().map(|name| linked.own_name(name));
    let known = own_names
        .chain(BUILTIN_IDENTIFIERS.iter().copied())
        .chain(MORE_NAMES.split_whitespace());
    let nearest = close_names(word, known)
        .into_iter()
        .take(MOST_TRIED)
        .find(|name| {
            // The linked text has an imported declaration under a longer name.
            let linked_name = written
                .iter()
                .find(|written| linked.own_name(written) == *name)
                .unwrap_or(name);
            is_known_there(linked_name)
        })?;
    Some(format!("did you mean `{nearest}`?"))
}

/// naga gives these only as text, with its own names for types and operators.
fn about_types(message: &str) -> Option<Explained> {
    if message.starts_with("Invalid access into") || message.starts_with("Invalid sub-access into")
    {
        return Some(Explained::new(
            "only an array, a vector or a matrix can be indexed",
        ));
    }
    if let Some((index, _)) = message
        .strip_prefix("Index ")
        .and_then(|rest| rest.split_once(" is out of bounds"))
    {
        return Some(Explained::new(format!(
            "the index {index} is out of bounds"
        )));
    }
    if let Some(kind) = ["scalar", "vector", "pointer", "image"]
        .iter()
        .find(|kind| message.starts_with(&format!("Invalid {kind} [")))
    {
        return Some(Explained::new(format!(
            "a {} is needed here",
            kind.replace("image", "texture")
        )));
    }
    let operands = message.strip_prefix("Incompatible operands: ")?;
    let operands = debug_text::clean(
        &operands.replace("{unnamed struct ", ""),
        &Module::default(),
    );
    let explained = if let Some((left, right)) = operands.split_once(" * ") {
        Explained::new(format!("`*` does not work on {left} and {right}"))
    } else if let Some((from, _)) = operands.split_once(" as ") {
        Explained::new(format!("{from} cannot be converted to a number"))
    } else {
        let (name, operand) = operands.strip_suffix(')')?.split_once('(')?;
        let operand = operand.trim_end_matches(", _").trim_end_matches('}');
        let operator = operator_named(name).map_or(function_named(name), String::from);
        let explained = Explained::new(format!("`{operator}` does not work on {operand}"));
        match operator.as_str() {
            "&&" | "||" => explained.help(
                "it takes one `bool` on each side; for vectors, use `all`, `any`, `&` or `|`",
            ),
            _ => explained,
        }
    };
    if operands.contains("a pointer") {
        return Some(explained.help("write `*name` for the value that a pointer points to"));
    }
    Some(explained)
}

/// An operator whose operands naga's front end checks, by its debug name.
fn operator_named(name: &str) -> Option<&'static str> {
    use BinaryOperator::{
        Equal, Greater, GreaterEqual, Less, LessEqual, LogicalAnd, LogicalOr, NotEqual,
    };
    let operators = [
        Equal,
        NotEqual,
        Less,
        LessEqual,
        Greater,
        GreaterEqual,
        LogicalAnd,
        LogicalOr,
    ];
    operators
        .into_iter()
        .find(|operator| format!("{operator:?}") == name)
        .map(naga::back::binary_operation_str)
}

/// A built-in function by its debug name, which differs from WGSL's mostly in case.
fn function_named(name: &str) -> String {
    let function = BUILTIN_IDENTIFIERS
        .iter()
        .find(|function| function.eq_ignore_ascii_case(name));
    function.map_or(name.to_lowercase(), |function| function.to_string())
}

/// Messages that are true but do not name the cause. `word` is the text at fault.
fn reworded(message: &str, word: &str) -> Option<Explained> {
    if let Some(what) = message.strip_prefix("Not implemented as constant expression: ") {
        let what = what
            .strip_suffix(" built-in function")
            .map_or("this".into(), |name| format!("`{}`", function_named(name)));
        let message =
            format!("naga cannot work out {what} in a constant yet, though WGSL allows it");
        return Some(
            Explained::new(message)
                .help("write the value out, or compute it with `let` inside a function"),
        );
    }
    if let Some((name, counts)) = message.split_once(" built-in function ") {
        return Some(Explained::new(format!(
            "the built-in function `{}` {counts}",
            function_named(name)
        )));
    }
    if message.starts_with("Cannot cast scalar components") {
        return Some(Explained::new(
            "this value cannot be converted to that type",
        ));
    }
    let help = match (message, word) {
        ("Cannot apply the binary op to the arguments", _) => {
            return Some(Explained::new("this operator does not work on values of these types"));
        }
        ("Cannot apply the unary op to the argument", _) => {
            return Some(Explained::new("this operator does not work on a value of this type"));
        }
        ("too many arguments passed to `atan`", _) => "write `atan2(y, x)`".into(),
        (_, "subgroups") if message.contains("not yet supported") => {
            "remove the line: naga has the subgroup functions without it, though a browser needs it".into()
        }
        _ if message.ends_with("is a reserved keyword") => format!("give it another name, such as `{word}_`"),
        _ if message.starts_with("inconsistent type passed as argument") => {
            "WGSL converts no argument by itself: write `vec2f(x)` or the like for a scalar beside a vector".into()
        }
        _ => return None,
    };
    Some(Explained::new(message).help(help))
}
