//! Edits the source of a struct, in Rust or in WGSL, and leaves the rest as it was
//! written.
//!
//! A layout knows only where the name of its struct is, and the parsers that measured it
//! keep no comments. So the text around that name is read again here.

mod body;
mod member;
mod parts;
mod surroundings;
#[cfg(test)]
mod tests;
mod tokens;

pub use body::{Body, Language};
pub use surroundings::Surroundings;

use crate::diagnostic::Edit;
use crate::source::Span;
use tokens::{TokenKind, tokens};

/// Takes `align(n)` out of the `repr` of the Rust struct whose name is at `name`.
///
/// This gives `None` unless the struct has exactly one, with no comment in it.
pub fn remove_repr_align(name: &Span) -> Option<Edit> {
    let text = &name.source.text;
    let head = Surroundings::of(name)?.head();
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
