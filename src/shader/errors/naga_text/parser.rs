//! Sorts and rewords the messages of naga's WGSL parser.

use naga::Module;
use naga::front::wgsl::ParseError;

use super::debug_text::{self, function_named, operator_named};
use crate::shader::errors::Wording;

/// The starts of the messages about an unknown name that is not a field's.
const UNKNOWN_NAME: [&str; 6] = [
    "no definition in scope",
    "unknown attribute",
    "unknown builtin",
    "unknown address space",
    "unknown access",
    "unknown storage format",
];

/// What the parser took an unknown name for.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// A field or a swizzle, after a dot.
    Field,
    /// A variable, a function, a type, an attribute, or the argument of an attribute.
    Other,
}

/// The message of a [`ParseError`].
#[derive(Clone, Copy, PartialEq)]
pub struct ParserMessage<'a>(&'a str);

impl<'a> ParserMessage<'a> {
    pub fn of(error: &'a ParseError) -> Self {
        Self(error.message())
    }

    /// Whether the parser met a token that the grammar does not allow there.
    pub fn is_about_grammar(self) -> bool {
        self.0.starts_with("expected ")
            || self.0.starts_with("unknown attribute")
            || self.is_about_reserved_word()
    }

    pub fn expects_semicolon(self) -> bool {
        self.0.starts_with("expected `;`")
    }

    /// Whether the shader enables an extension that the device lacks.
    pub fn needs_other_device(self) -> bool {
        self.0.contains("not supported in the current environment")
    }

    /// The kind of the name, if the message says that a name is unknown.
    pub fn unknown_name(self) -> Option<NameKind> {
        if self.0.starts_with("invalid field accessor") {
            Some(NameKind::Field)
        } else if UNKNOWN_NAME.iter().any(|start| self.0.starts_with(start)) {
            Some(NameKind::Other)
        } else {
            None
        }
    }

    /// Our wording, if naga could not find the type of an expression. It words these
    /// errors with handles, and with its own names for types and operators.
    pub fn type_error(self) -> Option<Wording> {
        let message = self.0;
        if message.starts_with("Invalid access into")
            || message.starts_with("Invalid sub-access into")
        {
            return Some(Wording::new(
                "only an array, a vector or a matrix can be indexed",
            ));
        }
        if let Some(rest) = message.strip_prefix("Index ")
            && let Some((index, _)) = rest.split_once(" is out of bounds")
        {
            return Some(Wording::new(format!("the index {index} is out of bounds")));
        }
        if let Some(rest) = message.strip_prefix("Invalid ")
            && let Some((kind, _handle)) = rest.split_once(" [")
        {
            return match kind {
                "scalar" | "vector" | "pointer" => {
                    Some(Wording::new(format!("a {kind} is needed here")))
                }
                "image" => Some(Wording::new("a texture is needed here")),
                _ => None,
            };
        }
        incompatible_operands(message.strip_prefix("Incompatible operands: ")?)
    }

    /// The wording for any other error: our own, or else naga's with any help that we
    /// have. `word` is the text at fault.
    pub fn wording(self, word: &str) -> Wording {
        self.reworded().unwrap_or_else(|| Wording {
            help: self.help(word),
            ..Wording::new(self.0)
        })
    }

    /// Our wording for the messages of naga's constant evaluator, which speak of its IR.
    fn reworded(self) -> Option<Wording> {
        let message = self.0;
        if let Some(what) = message.strip_prefix("Not implemented as constant expression: ") {
            return Some(not_implemented_in_constants(what));
        }
        if let Some((name, complaint)) = message.split_once(" built-in function ") {
            let name = function_named(name);
            return Some(Wording::new(format!(
                "the built-in function `{name}` {complaint}"
            )));
        }
        let reworded = match message {
            "Cannot apply the binary op to the arguments" => {
                "this operator does not work on values of these types"
            }
            "Cannot apply the unary op to the argument" => {
                "this operator does not work on a value of this type"
            }
            _ if message.starts_with("Cannot cast scalar components") => {
                "this value cannot be converted to that type"
            }
            _ => return None,
        };
        Some(Wording::new(reworded))
    }

    /// Help for the messages that are true, but do not name the cause.
    fn help(self, word: &str) -> Option<String> {
        let message = self.0;
        let help = if message == "too many arguments passed to `atan`" {
            "write `atan2(y, x)`"
        } else if word == "subgroups" && message.contains("not yet supported") {
            "remove the line: naga has the subgroup functions without it, though a browser \
             needs it"
        } else if self.is_about_reserved_word() {
            &format!("give it another name, such as `{word}_`")
        } else if message.starts_with("inconsistent type passed as argument") {
            "WGSL converts no argument by itself: write `vec2f(x)` or the like for a scalar \
             beside a vector"
        } else {
            return None;
        };
        Some(help.into())
    }

    fn is_about_reserved_word(self) -> bool {
        self.0.ends_with("is a reserved keyword")
    }
}

fn not_implemented_in_constants(what: &str) -> Wording {
    let what = match what.strip_suffix(" built-in function") {
        Some(name) => format!("`{}`", function_named(name)),
        None => "this".into(),
    };
    let message = format!("naga cannot work out {what} in a constant yet, though WGSL allows it");
    Wording::new(message).help("write the value out, or compute it with `let` inside a function")
}

/// naga writes the operation as `A * B`, as `A as Kind`, or as `Operator(A, _)`.
fn incompatible_operands(operation: &str) -> Option<Wording> {
    let operation = operation.replace("{unnamed struct ", "");
    let operation = debug_text::clean(&operation, &Module::default());
    let wording = if let Some((left, right)) = operation.split_once(" * ") {
        Wording::new(format!("`*` does not work on {left} and {right}"))
    } else if let Some((from, _)) = operation.split_once(" as ") {
        Wording::new(format!("{from} cannot be converted to a number"))
    } else {
        let (name, operands) = operation.strip_suffix(')')?.split_once('(')?;
        wrong_operand(name, operands.trim_end_matches(", _").trim_end_matches('}'))
    };
    if operation.contains("a pointer") {
        return Some(wording.help("write `*name` for the value that a pointer points to"));
    }
    Some(wording)
}

/// `debug_name` is that of an operator or a built-in function.
fn wrong_operand(debug_name: &str, operand: &str) -> Wording {
    let operator = match operator_named(debug_name) {
        Some(symbol) => symbol.into(),
        None => function_named(debug_name),
    };
    let wording = Wording::new(format!("`{operator}` does not work on {operand}"));
    if operator == "&&" || operator == "||" {
        let help = "it takes one `bool` on each side; for vectors, use `all`, `any`, `&` or `|`";
        return wording.help(help);
    }
    wording
}

#[cfg(test)]
mod tests {
    use crate::shader::testing::assert_error_says;

    #[test]
    fn a_number_cannot_be_indexed() {
        assert_error_says("fn f(a: f32) { _ = a[0]; }", "can be indexed");
    }

    #[test]
    fn a_pointer_as_an_operand_gets_help() {
        assert_error_says(
            "fn f(p: ptr<function, f32>) { _ = p * p; }",
            "write `*name`",
        );
    }

    #[test]
    fn atan_with_two_arguments_points_to_atan2() {
        assert_error_says("fn f(a: f32) -> f32 { return atan(a, a); }", "atan2");
    }

    #[test]
    fn a_reserved_word_gets_another_name() {
        assert_error_says("fn f() { let filter = 1; }", "such as `filter_`");
    }

    #[test]
    fn a_constant_that_naga_cannot_compute_is_called_valid() {
        assert_error_says(
            "const HALF = smoothstep(0.0, 1.0, 0.5);",
            "naga cannot work out `smoothstep` in a constant",
        );
    }
}
