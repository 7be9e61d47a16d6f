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
pub use surroundings::SourceCache;

use crate::diagnostic::Edit;
use crate::source::Span;
use tokens::{TokenKind, tokens};

/// Takes `align(n)` out of the `repr` of the Rust struct whose name is at `name`.
///
/// This gives `None` unless the struct has exactly one `align(n)`, with no comment in it.
pub fn remove_repr_align(name: &Span, sources: &mut SourceCache) -> Option<Edit> {
    let head = sources.surroundings(name)?.head();
    let texts: Vec<&str> = head.iter().map(|token| token.text).collect();
    let align = texts.iter().position(|text| *text == "align")?;
    let (before, ["align", "(", _, ")", after @ ..]) = texts.split_at(align) else {
        return None;
    };
    if after.contains(&"align") {
        return None;
    }

    // This is the index of the first token after `align(n)`.
    let next = texts.len() - after.len();
    let range = match (before, after) {
        // `#[repr(align(16))]` goes as a whole, with the space after it.
        ([earlier @ .., "#", "[", "repr", "("], [")", "]", ..]) => {
            let hash = head[earlier.len()];
            let closing_bracket = head[next + 1];
            let text = &name.source.text;
            let rest = text[closing_bracket.end()..].trim_start();
            hash.start..text.len() - rest.len()
        }
        // In `#[repr(align(16), C)]`, the comma after it goes too.
        ([.., "repr", "("], [",", _, ..]) => head[align].start..head[next + 1].start,
        // In `#[repr(C, align(16))]`, the comma before it goes too.
        ([.., "repr", "(", _, ","], _) => head[align - 1].start..head[next - 1].end(),
        _ => return None,
    };
    let span = name.source.span(range);
    if has_comment(span.text()) {
        return None;
    }
    Some(Edit::replace(span, ""))
}

fn has_comment(text: &str) -> bool {
    tokens(text).any(|token| token.kind == TokenKind::Comment)
}
