//! The tokens round a syntax error, and the statement and block that they are in.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::shader::syntax::{Token, code_tokens};
use crate::source::{Source, Span};

/// Where a parser stopped. Tokens are named by their distance from the token at fault,
/// which is at 0.
pub struct Context<'a> {
    source: &'a Arc<Source>,
    code: Vec<Token<'a>>,
    /// The index of the token at fault.
    fault: usize,
    /// The index of the first token of the statement or declaration at fault.
    statement: usize,
    /// The word that starts the innermost open block, such as `struct` or `if`.
    block: Option<&'a str>,
    /// Whether a round bracket is open.
    pub is_in_brackets: bool,
}

impl<'a> Context<'a> {
    pub fn new(place: &'a Span) -> Self {
        let source = &place.source;
        let code: Vec<_> = code_tokens(&source.text).collect();
        let fault = code.partition_point(|token| token.start < place.range.start);
        let mut statement = 0;
        let mut open_blocks = vec![];
        let mut open_brackets = 0_usize;
        for (index, token) in code[..fault].iter().enumerate() {
            match token.text {
                "{" => open_blocks.push(code[statement].text),
                "}" => {
                    open_blocks.pop();
                }
                "(" => open_brackets += 1,
                ")" => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
            if matches!(token.text, "{" | "}" | ";") {
                statement = index + 1;
            }
        }
        Self {
            source,
            code,
            fault,
            statement,
            block: open_blocks.pop(),
            is_in_brackets: open_brackets > 0,
        }
    }

    /// The text of the token at this distance, or "" outside the file.
    pub fn at(&self, distance: isize) -> &'a str {
        let index = self.fault.checked_add_signed(distance);
        let token = index.and_then(|index| self.code.get(index));
        token.map_or("", |token| token.text)
    }

    /// The span of the tokens at these distances, which must be inside the file.
    pub fn span(&self, distances: RangeInclusive<isize>) -> Span {
        let token = |distance| &self.code[self.fault.strict_add_signed(distance)];
        let range = token(*distances.start()).start..token(*distances.end()).end();
        self.source.span(range)
    }

    /// The first token of the statement at fault.
    pub fn first_word(&self) -> &'a str {
        self.code.get(self.statement).map_or("", |token| token.text)
    }

    /// The span of [`Self::first_word`], which must not be "".
    pub fn first_word_span(&self) -> Span {
        self.source.span(self.code[self.statement].range())
    }

    /// All the tokens before the fault.
    pub fn tokens_before(&self) -> &[Token<'a>] {
        &self.code[..self.fault]
    }

    /// Whether the statement has this token before the fault.
    pub fn statement_has(&self, text: &str) -> bool {
        let so_far = &self.code[self.statement..self.fault];
        so_far.iter().any(|token| token.text == text)
    }

    pub fn is_in_block(&self) -> bool {
        self.block.is_some()
    }

    pub fn is_in_struct(&self) -> bool {
        self.block == Some("struct")
    }

    /// Whether the token at fault is the first of a declaration at module scope.
    pub fn starts_global(&self) -> bool {
        !self.is_in_block() && !self.is_in_brackets && self.fault == self.statement
    }

    /// Whether the file declares a struct of this name.
    pub fn has_struct(&self, name: &str) -> bool {
        self.code
            .array_windows()
            .any(|[keyword, declared]| keyword.text == "struct" && declared.text == name)
    }
}

/// Whether a token is a name or a keyword, and not a number or punctuation.
pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_')
}
