//! Rust or WGSL as tokens, with the spaces and comments that a parser would drop.
//!
//! The two languages agree on all that matters here: their comments, brackets and words.
//! The literals of Rust are known only so that nothing inside them is taken for code.
//! `shader` has a tokenizer too, but that one drops white space and knows no Rust.

use crate::source::block_comment_length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// White space within a line.
    Space,
    LineEnd,
    Comment,
    /// A name, a keyword, a literal, or a single character of punctuation.
    Code,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    /// The offset in the text that was split.
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn is_code(&self) -> bool {
        self.kind == TokenKind::Code
    }

    /// Whether Rust takes the token for an attribute of what follows it.
    pub fn is_doc_comment(&self) -> bool {
        let starts = |prefix| self.text.starts_with(prefix);
        (starts("///") && !starts("////")) || (starts("/**") && !starts("/***") && !starts("/**/"))
    }

    /// How the token changes the number of open brackets.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The tokens of `text` from the offset `start` on. Together they are all of that text.
pub fn tokens_from(text: &str, mut start: usize) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let (kind, length) = first_token(&text[start..])?;
        let token = Token {
            kind,
            text: &text[start..start + length],
            start,
        };
        start += length;
        Some(token)
    })
}

/// All tokens of `text`.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens_from(text, 0)
}

/// The tokens of `text` without its spaces and comments.
pub fn code_tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(text).filter(Token::is_code)
}

/// The kind and the length of the token at the start of `text`.
fn first_token(text: &str) -> Option<(TokenKind, usize)> {
    let first = text.chars().next()?;
    let token = match first {
        '\n' => (TokenKind::LineEnd, 1),
        '\r' if text.starts_with("\r\n") => (TokenKind::LineEnd, 2),
        '/' if text.starts_with("//") => (TokenKind::Comment, text.lines().next()?.len()),
        '/' if text.starts_with("/*") => {
            let length = block_comment_length(text).unwrap_or(text.len());
            (TokenKind::Comment, length)
        }
        '"' => (TokenKind::Code, quoted_length(text, '"')),
        '\'' if is_character_literal(text) => (TokenKind::Code, quoted_length(text, '\'')),
        _ if first.is_whitespace() => (TokenKind::Space, first.len_utf8()),
        _ if is_in_word(first) => (TokenKind::Code, word_length(text)),
        _ => (TokenKind::Code, first.len_utf8()),
    };
    Some(token)
}

fn is_in_word(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// The length of a word, or of the raw identifier or the raw string that the word starts.
fn word_length(text: &str) -> usize {
    let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
    let (word, rest) = text.split_at(length);
    if !["r", "br", "cr"].contains(&word) {
        return length;
    }
    let after_hashes = rest.trim_start_matches('#');
    let hashes = rest.len() - after_hashes.len();
    if let Some(inside) = after_hashes.strip_prefix('"') {
        let closer = format!("\"{}", "#".repeat(hashes));
        let after = inside.split_once(&closer).map_or("", |(_, after)| after);
        text.len() - after.len()
    } else {
        text.len() - after_hashes.trim_start_matches(is_in_word).len()
    }
}

/// Tells `'a'` and `'\n'` from the lifetime `'a`.
fn is_character_literal(text: &str) -> bool {
    let mut inside = text.chars().skip(1);
    inside.next() == Some('\\') || inside.next() == Some('\'')
}

/// The length of a literal that starts and ends with `quote`, and may have escapes.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut inside = text.char_indices().skip(1);
    while let Some((at, c)) = inside.next() {
        if c == quote {
            return at + 1;
        }
        if c == '\\' {
            inside.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str) -> Vec<&str> {
        code_tokens(text).map(|token| token.text).collect()
    }

    #[test]
    fn block_comments_nest() {
        assert_eq!(code("a /* b /* c */ d */ e"), ["a", "e"]);
    }

    #[test]
    fn a_line_comment_leaves_the_whole_line_end() {
        let texts: Vec<_> = tokens("// a\r\nb").map(|token| token.text).collect();
        assert_eq!(texts, ["// a", "\r\n", "b"]);
    }

    #[test]
    fn nothing_inside_a_literal_is_code() {
        for literal in [r#""\" // }""#, r##"r#"" }\"#"##, "'}'", r"'\''"] {
            assert_eq!(code(&format!("{literal},")), [literal, ","]);
        }
    }

    #[test]
    fn a_lifetime_opens_no_literal() {
        assert_eq!(code("<'a, 'b>"), ["<", "'", "a", ",", "'", "b", ">"]);
    }

    #[test]
    fn a_raw_identifier_is_one_word() {
        assert_eq!(code("r#type: r"), ["r#type", ":", "r"]);
    }

    #[test]
    fn the_tokens_of_broken_text_are_still_all_of_it() {
        for text in ["/* é", "\"é\\", "r#\"é", "'\\", "\r", "r#"] {
            assert_eq!(
                tokens(text).map(|token| token.text).collect::<String>(),
                text
            );
        }
    }
}
