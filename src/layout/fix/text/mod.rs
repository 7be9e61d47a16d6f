//! Edits the source of a struct, in Rust or in WGSL, and leaves the rest as it was
//! written.
//!
//! A layout knows only where the name of its struct is, and the parsers that measured it
//! keep no comments. So the text around that name is read again here.

mod body;
mod member;
mod parts;
#[cfg(test)]
mod tests;
mod tokens;

pub use body::{Body, Language};

use crate::diagnostic::Edit;
use crate::source::Span;
use tokens::{Token, TokenKind, code_tokens, tokens};

/// Whether the Rust module around `place` writes `name` with no path before it, which
/// shows that the name is in scope there.
pub fn is_used_near(place: &Span, name: &str) -> bool {
    let text = &place.source.text;
    let tokens: Vec<Token> = code_tokens(text).collect();
    // A module is known by the index of its opening brace, and the file's own by `None`.
    let mut module = None;
    let mut outer_modules = vec![];
    let mut module_of_place = None;
    let mut modules_with_name = vec![];
    for (index, token) in tokens.iter().enumerate() {
        if token.text == "{" {
            outer_modules.push(module);
            if matches!(&tokens[..index], [.., keyword, _] if keyword.text == "mod") {
                module = Some(index);
            }
        } else if token.text == "}" {
            module = outer_modules.pop().flatten();
        } else if token.text == name && !text[..token.start].ends_with("::") {
            modules_with_name.push(module);
        }
        if token.start == place.range.start {
            module_of_place = module;
        }
    }
    modules_with_name.contains(&module_of_place)
}

/// Whether `name` is outside all modules, functions and macro calls of its file.
pub fn is_at_top_level(name: &Span) -> bool {
    let before = code_tokens(&name.source.text[..name.range.start]);
    before.map(|token| token.nesting()).sum::<isize>() == 0
}

/// The attributes, the visibility and the keyword of the Rust struct whose name is at
/// `name`. They are all the code since the end of the item before it.
fn head_of(name: &Span) -> Vec<Token<'_>> {
    let mut head = vec![];
    for token in code_tokens(&name.source.text[..name.range.start]) {
        match token.text {
            "{" | "}" | ";" => head.clear(),
            _ => head.push(token),
        }
    }
    head
}

/// Whether an attribute of the Rust struct whose name is at `name` has this word.
pub fn has_attribute_word(name: &Span, word: &str) -> bool {
    head_of(name).iter().any(|token| token.text == word)
}

/// Takes `align(n)` out of the `repr` of the Rust struct whose name is at `name`.
///
/// This gives `None` unless the struct has exactly one, with no comment in it.
pub fn remove_repr_align(name: &Span) -> Option<Edit> {
    let text = &name.source.text;
    let head = head_of(name);
    let texts: Vec<&str> = head.iter().map(|token| token.text).collect();
    let mut aligns = (0..texts.len()).filter(|at| texts[*at] == "align");
    let (Some(at), None) = (aligns.next(), aligns.next()) else {
        return None;
    };

    let range = match (&texts[..at], &texts[at..]) {
        // `#[repr(align(16))]` goes as a whole, with the space after it.
        ([.., "#", "[", "repr", "("], [_, "(", _, ")", ")", "]", ..]) => {
            let rest = text[head[at + 5].end()..].trim_start();
            head[at - 4].start..text.len() - rest.len()
        }
        // `#[repr(align(16), C)]`
        ([.., "repr", "("], [_, "(", _, ")", ",", _, ..]) => head[at].start..head[at + 5].start,
        // `#[repr(C, align(16))]`
        ([.., "repr", "(", _, ","], [_, "(", _, ")", ..]) => head[at - 1].start..head[at + 3].end(),
        _ => return None,
    };
    let span = name.source.span(range);
    if has_comment(span.text()) {
        return None;
    }
    Some(Edit {
        span,
        replacement: String::new(),
    })
}

fn has_comment(text: &str) -> bool {
    tokens(text).any(|token| token.kind == TokenKind::Comment)
}
