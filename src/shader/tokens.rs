//! WGSL text as tokens. It accepts anything, since it also serves files that naga rejects.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name, a keyword or a piece of a number.
    Word,
    Mark,
    Comment,
    /// A preprocessor line, from its `#`.
    Directive,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// All tokens but the comments.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(|token| token.kind != Kind::Comment)
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let is_word = |c: char| c == '_' || c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let line_length = || rest.find(['\n', '\r']).unwrap_or(rest.len());
        let (kind, length) = match first {
            '/' if rest.starts_with("//") => (Kind::Comment, line_length()),
            '/' if rest.starts_with("/*") => (Kind::Comment, block_comment_length(rest)),
            // `#{NAME}` and `#NAME` stand for a value inside a line.
            '#' if text[..text.len() - rest.len()]
                .trim_end_matches([' ', '\t'])
                .chars()
                .last()
                .is_none_or(|c| c == '\n') =>
            {
                (Kind::Directive, line_length())
            }
            _ if is_word(first) => (Kind::Word, rest.find(|c| !is_word(c)).unwrap_or(rest.len())),
            _ => (Kind::Mark, first.len_utf8()),
        };
        let token = Token {
            kind,
            text: &rest[..length],
            start: text.len() - rest.len(),
        };
        rest = &rest[length..];
        Some(token)
    })
}

/// WGSL's block comments nest.
fn block_comment_length(text: &str) -> usize {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 2, 1);
    while depth > 0 && at < bytes.len() {
        match &bytes[at..] {
            [b'/', b'*', ..] => (at, depth) = (at + 2, depth + 1),
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    at
}
