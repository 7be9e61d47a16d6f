//! The source of one field, cut into the pieces that a fix may change.

use super::tokens::{Token, code_tokens};

/// A field with the comments that belong to it. Its pieces, in order, are its source.
#[derive(Default)]
pub struct Member {
    /// The line end, the comments and the indentation before the field.
    pub leading: String,
    /// Rust's attributes. Those of WGSL never change, and are a part of `declarator`.
    pub attributes: Vec<Attribute>,
    /// The visibility, the name and the colon, and the space up to the type.
    pub declarator: String,
    /// The type, and anything else before the comma.
    pub ty: String,
    /// The rest of the line after the comma, if no code is on it.
    pub trailing: String,
}

/// An attribute such as `#[shader(size(16))]`.
pub struct Attribute {
    pub text: String,
    /// The space and the comments after it.
    pub gap: String,
}

impl Member {
    /// Cuts up the code of a field, which comes without its comma and outer comments.
    /// This gives `None` if the code is not that of a named field.
    pub fn parse(code: &str) -> Option<Self> {
        let tokens: Vec<Token> = code_tokens(code).collect();
        let mut rest = tokens.as_slice();
        let mut attributes = vec![];
        while rest.first()?.text == "#" {
            let close = find_outside_brackets(rest, "]")?;
            let end = rest[close].end();
            attributes.push(Attribute {
                text: code[rest[0].start..end].into(),
                gap: code[end..rest.get(close + 1)?.start].into(),
            });
            rest = &rest[close + 1..];
        }
        let colon = find_outside_brackets(rest, ":").filter(|colon| *colon > 0)?;
        let type_start = rest.get(colon + 1)?.start;
        Some(Self {
            attributes,
            declarator: code[rest[0].start..type_start].into(),
            ty: code[type_start..].into(),
            ..Self::default()
        })
    }

    /// The word before the colon.
    fn name_token(&self) -> Option<Token<'_>> {
        let tokens: Vec<Token> = code_tokens(&self.declarator).collect();
        tokens.into_iter().nth_back(1)
    }

    /// The name as a layout has it, which is without `r#`.
    pub fn name(&self) -> Option<&str> {
        Some(self.name_token()?.text.trim_start_matches("r#"))
    }

    /// `pub ` or the like, with its space, or nothing for a private field.
    pub fn visibility(&self) -> String {
        let before_name = &self.declarator[..self.name_token().map_or(0, |name| name.start)];
        match code_tokens(before_name).last() {
            Some(last) if before_name.starts_with("pub") => {
                format!("{} ", &before_name[..last.end()])
            }
            _ => String::new(),
        }
    }

    /// The source from the first attribute to the end of the type.
    pub fn code(&self) -> String {
        let mut code = String::new();
        for attribute in &self.attributes {
            code += &attribute.text;
            code += &attribute.gap;
        }
        code + &self.declarator + &self.ty
    }
}

impl Attribute {
    /// Whether this is encase's `size` or `align`, in the spelling of any version.
    pub fn is_size_or_align(&self) -> bool {
        // The name follows the `#` and the `[`.
        let name = code_tokens(&self.text).nth(2);
        name.is_some_and(|name| ["shader", "size", "align"].contains(&name.text))
    }

    /// Whether this is encase's `size(runtime)`, which marks a runtime-sized array.
    pub fn marks_runtime_size(&self) -> bool {
        self.is_size_or_align() && code_tokens(&self.text).any(|token| token.text == "runtime")
    }
}

/// The index of the first `wanted` token after which no bracket is open.
fn find_outside_brackets(tokens: &[Token], wanted: &str) -> Option<usize> {
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        depth += token.nesting();
        if depth == 0 && token.text == wanted {
            return Some(index);
        }
    }
    None
}
