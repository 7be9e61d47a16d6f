//! Splits WGSL text into tokens. Any text is accepted.

use std::ops::Range;

use crate::source::block_comment_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name, a keyword, or a piece of a number: `1.5` is two words and a dot.
    Word,
    /// Any other single character, so `::` and `->` are two tokens each.
    Punctuation,
    Comment,
    /// A preprocessor line, from its `#` to its end.
    Directive,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The byte offset in the text that was split.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_word(&self) -> bool {
        self.kind == TokenKind::Word
    }
}

/// All tokens of `text`, with the comments.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let token = next_token(text, position)?;
        position = token.end();
        Some(token)
    })
}

/// All tokens of `text` but the comments.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| token.kind != TokenKind::Comment)
}

/// Whether `::` stands just before the token at `index`.
pub fn follows_path_separator(code: &[Token], index: usize) -> bool {
    matches!(&code[..index], [.., a, b] if a.text == ":" && b.text == ":")
}

/// The first token at or after `position`.
fn next_token(text: &str, position: usize) -> Option<Token<'_>> {
    let rest = text[position..].trim_start();
    let start = text.len() - rest.len();
    let (kind, length) = match rest.chars().next()? {
        '/' if rest.starts_with("//") => (TokenKind::Comment, line_length(rest)),
        '/' if rest.starts_with("/*") => {
            let length = block_comment_length(rest).unwrap_or(rest.len());
            (TokenKind::Comment, length)
        }
        // Inside a line, `#{NAME}` and `#NAME` stand for a value and are no directive.
        '#' if is_first_on_line(text, start) => (TokenKind::Directive, line_length(rest)),
        first if is_word_character(first) => (TokenKind::Word, word_length(rest)),
        first => (TokenKind::Punctuation, first.len_utf8()),
    };
    Some(Token {
        kind,
        text: &rest[..length],
        start,
    })
}

fn is_first_on_line(text: &str, offset: usize) -> bool {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}

/// WGSL allows most of Unicode in names, so all but its white space counts here.
fn is_word_character(c: char) -> bool {
    if c.is_ascii() {
        c == '_' || c.is_ascii_alphanumeric()
    } else {
        !c.is_whitespace()
    }
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_word_character(c)).unwrap_or(text.len())
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        tokens(text).map(|token| token.text).collect()
    }

    #[test]
    fn punctuation_comes_one_character_at_a_time() {
        assert_eq!(
            texts("größe::b_2 1.5"),
            ["größe", ":", ":", "b_2", "1", ".", "5"]
        );
    }

    #[test]
    fn block_comments_nest() {
        assert_eq!(texts("/* a /* b */ c */ d"), ["/* a /* b */ c */", "d"]);
    }

    #[test]
    fn an_unclosed_comment_runs_to_the_end() {
        assert_eq!(texts("a /*/ b"), ["a", "/*/ b"]);
    }

    #[test]
    fn only_a_hash_that_starts_its_line_is_a_directive() {
        assert_eq!(texts("  #if A\nb #N"), ["#if A", "b", "#", "N"]);
    }
}
