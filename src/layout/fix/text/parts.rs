//! Finds the braces of a struct, and the fields between them.

use std::ops::Range;

use super::tokens::{Token, tokens_from};

/// Where the parts of a struct's body are in its file.
pub struct Parts<'a> {
    /// Everything between the braces.
    pub inside: Range<usize>,
    /// Each field, from its first code token up to its separator.
    pub fields: Vec<Range<usize>>,
    /// The last field may lack one.
    pub separators: Vec<Token<'a>>,
}

impl<'a> Parts<'a> {
    /// Reads from `start`, where the opening brace must be the next code token.
    pub fn read(text: &'a str, start: usize) -> Option<Self> {
        let mut code = tokens_from(text, start).filter(Token::is_code);
        let open = code.next().filter(|token| token.text == "{")?;
        let mut fields = vec![];
        let mut separators = vec![];
        let mut field: Option<Range<usize>> = None;
        let mut brackets = 0;
        let mut angles = 0;
        for token in code {
            match token.text {
                "}" if brackets == 0 && angles == 0 => {
                    if let Some(last) = field {
                        fields.push(last);
                    }
                    return Some(Self {
                        inside: open.end()..token.start,
                        fields,
                        separators,
                    });
                }
                "," | ";" if brackets == 0 && angles == 0 => {
                    fields.push(field.take()?.start..token.start);
                    separators.push(token);
                    continue;
                }
                // Inside brackets, these may be operators.
                "<" if brackets == 0 => angles += 1,
                ">" if brackets == 0 => angles -= 1,
                _ => brackets += token.nesting(),
            }
            if brackets < 0 || angles < 0 {
                return None;
            }
            field.get_or_insert(token.start..token.end()).end = token.end();
        }
        None
    }
}
