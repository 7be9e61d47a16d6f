//! The words in a file's imports, whether those are WESL's or a preprocessor's.
//!
//! Nothing is resolved here. The words are only evidence of where a name comes from.

use std::collections::HashSet;

use super::{Token, TokenKind, tokens};

#[derive(Debug, Default)]
pub struct ImportedWords {
    /// Every word of every import: packages, modules, files and items.
    pub all: HashSet<String>,
    /// The new names that imports give with `as`.
    pub aliases: HashSet<String>,
}

impl ImportedWords {
    /// Collects the words from `code`, which has no comments.
    pub fn new(code: &[Token]) -> Self {
        let mut words = Self::default();
        let mut is_in_import = false;
        let mut previous_word = "";
        for token in code {
            if is_import_directive(token) {
                let without_hash = &token.text[1..];
                for word in tokens(without_hash).filter(Token::is_word) {
                    words.add(word.text, previous_word);
                    previous_word = word.text;
                }
            } else if token.is_word() {
                is_in_import |= token.text == "import";
                // An `#import` may go on past its first line. `as` occurs only in
                // imports, so the word after it counts wherever it stands.
                if is_in_import || previous_word == "as" {
                    words.add(token.text, previous_word);
                }
                previous_word = token.text;
            } else if token.text == ";" {
                is_in_import = false;
            }
        }
        words
    }

    fn add(&mut self, word: &str, previous_word: &str) {
        self.all.insert(word.into());
        if previous_word == "as" {
            self.aliases.insert(word.into());
        }
    }
}

fn is_import_directive(token: &Token) -> bool {
    token.kind == TokenKind::Directive
        && (token.text.starts_with("#import") || token.text.starts_with("#include"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shader::syntax::code_tokens;

    fn words(text: &str) -> ImportedWords {
        ImportedWords::new(&code_tokens(text).collect::<Vec<_>>())
    }

    #[test]
    fn a_wesl_import_ends_at_its_semicolon() {
        let words = words("import package::noise; const GAIN = 1;");
        assert!(words.all.contains("noise"));
        assert!(!words.all.contains("GAIN"));
    }

    #[test]
    fn an_include_names_its_file() {
        assert!(words("#include \"lib/noise.wgsl\"").all.contains("noise"));
    }

    #[test]
    fn an_alias_is_found_on_a_later_line_of_a_directive() {
        let words = words("#import lib::{\n    noise as hiss,\n}");
        assert!(words.aliases.contains("hiss"));
    }
}
