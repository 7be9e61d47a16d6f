//! The tokens of a config: comments, identifiers, numbers and whatever stands in quotes.
//!
//! A function that takes `rest` looks at the start of that text. Lengths are in bytes.

use serde::Deserialize;
use unicode_ident::{is_xid_continue, is_xid_start};

use super::Language;
use crate::source::block_comment_length;

const INTEGER_TYPES: [&str; 10] = [
    "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128",
];
const FLOAT_TYPES: [&str; 2] = ["f32", "f64"];

/// Whether `c` is whitespace as Rust defines it, which RON follows.
pub fn is_whitespace(c: char) -> bool {
    matches!(
        c,
        '\t'..='\r' | ' ' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}'
    )
}

/// The length of the comment that starts here, if there is one and it is closed.
pub fn comment_length(rest: &str, language: Language) -> Option<usize> {
    if rest.starts_with("//") {
        return Some(length_while(rest, |c| c != '\n'));
    }
    let inside = rest.strip_prefix("/*")?;
    match language {
        Language::Ron => block_comment_length(rest),
        // These do not nest, so the first end closes it.
        Language::Json => Some("/*".len() + inside.find("*/")? + "*/".len()),
    }
}

fn length_while(rest: &str, holds: impl Fn(char) -> bool) -> usize {
    rest.find(|c| !holds(c)).unwrap_or(rest.len())
}

/// The identifier that starts here, with its `r#` if it is a raw one.
pub fn identifier(rest: &str) -> Option<&str> {
    if starts_with_quoted(rest) {
        return None;
    }
    if let Some(name) = rest.strip_prefix("r#") {
        let length = length_while(name, |c| is_xid_continue(c) || matches!(c, '.' | '+' | '-'));
        if length == 0 {
            return None;
        }
        return Some(&rest[.."r#".len() + length]);
    }
    if !rest.starts_with(|c| c == '_' || is_xid_start(c)) {
        return None;
    }
    Some(&rest[..length_while(rest, is_xid_continue)])
}

/// The characters that are meant as one number. [`number`] says whether they are valid.
pub fn number_text(rest: &str) -> Option<&str> {
    if let Some(word) = identifier(rest) {
        return match without_type_suffix(word, &FLOAT_TYPES) {
            "inf" | "NaN" => Some(word),
            _ => None,
        };
    }
    if !rest.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) || rest.starts_with("..") {
        return None;
    }
    let is_in_number = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '+' | '-' | '.');
    let text = &rest[..length_while(rest, is_in_number)];
    // Two dots belong to a range, and end the number.
    text.split("..").next()
}

/// The value of a number in RON or JSON. A type suffix, as in `1.0f32`, changes nothing.
pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let digits = without_type_suffix(unsigned, &INTEGER_TYPES);
    // Rust's own parser would take a second sign.
    if digits.starts_with(['+', '-']) {
        return None;
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            let magnitude = u128::from_str_radix(digits, radix).ok()?;
            return Some(sign * magnitude as f64);
        }
    }
    // Only now can `f32` be a suffix, since it is made of hex digits.
    let magnitude: f64 = without_type_suffix(digits, &FLOAT_TYPES).parse().ok()?;
    Some(sign * magnitude)
}

fn without_type_suffix<'a>(number: &'a str, types: &[&str]) -> &'a str {
    types
        .iter()
        .find_map(|name| number.strip_suffix(name))
        .unwrap_or(number)
}

/// Whether a string, a character, a byte or a byte string starts here.
pub fn starts_with_quoted(rest: &str) -> bool {
    let rest = rest.strip_prefix('b').unwrap_or(rest);
    match rest.strip_prefix('r') {
        Some(raw) => raw.trim_start_matches('#').starts_with('"'),
        None => rest.starts_with(['"', '\'']),
    }
}

/// The length of the string in plain double quotes that starts here, with its quotes.
/// Its escapes need not be valid.
pub fn string_length(rest: &str) -> Option<usize> {
    if !rest.starts_with('"') {
        return None;
    }
    let mut position = 1;
    loop {
        match rest.as_bytes().get(position)? {
            b'"' => return Some(position + 1),
            b'\\' => position += 2,
            _ => position += 1,
        }
    }
}

/// A string, a character, a byte or a byte string.
pub struct Quoted {
    pub value: ron::Value,
    /// The length of its text, with the quotes.
    pub length: usize,
}

/// Reads the value in quotes that starts here.
pub fn quoted(rest: &str) -> Result<Quoted, ron::Error> {
    let mut deserializer = ron::Deserializer::from_str(rest)?;
    // If it were asked for any value, `ron` would read on from a byte into a range.
    let outcome = if rest.starts_with("b'") {
        u8::deserialize(&mut deserializer).map(ron::Value::from)
    } else {
        ron::Value::deserialize(&mut deserializer)
    };
    match outcome {
        Ok(value) => Ok(Quoted {
            value,
            length: rest.len() - deserializer.remainder().len(),
        }),
        Err(error) => string_with_loose_escapes(rest).ok_or(error),
    }
}

/// Reads a string with escapes that the `ron` crate refuses and that a config may have:
/// `\xe9` and `\u{000000e9}` both stand for `é`.
fn string_with_loose_escapes(rest: &str) -> Option<Quoted> {
    let length = string_length(rest)?;
    let strict = with_strict_escapes(&rest[..length])?;
    let value = ron::from_str(&strict).ok()?;
    Some(Quoted { value, length })
}

/// Rewrites each escape that has hex digits in the form `\u{e9}`.
fn with_strict_escapes(string: &str) -> Option<String> {
    let unicode_escape = |hex_digits: &str| {
        let code = u32::from_str_radix(hex_digits, 16).ok()?;
        Some(format!("\\u{{{code:x}}}"))
    };
    let mut strict = String::new();
    let mut unread = string;
    while let Some((before, escape)) = unread.split_once('\\') {
        strict += before;
        if let Some(byte) = escape.strip_prefix('x') {
            let (digits, after) = byte.split_at_checked(2)?;
            strict += &unicode_escape(digits)?;
            unread = after;
        } else if let Some(code) = escape.strip_prefix("u{") {
            let (digits, after) = code.split_once('}')?;
            strict += &unicode_escape(digits)?;
            unread = after;
        } else {
            let (letter, after) = escape.split_at_checked(1)?;
            strict += &format!("\\{letter}");
            unread = after;
        }
    }
    Some(strict + unread)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_comments_nest_in_ron_and_not_in_json() {
        assert_eq!(comment_length("/* /* */ */ x", Language::Ron), Some(11));
        assert_eq!(comment_length("/* /* */ */ x", Language::Json), Some(8));
        assert_eq!(comment_length("/* /* */ x", Language::Ron), None);
    }

    #[test]
    fn a_number_ends_before_the_dots_of_a_range() {
        assert_eq!(number_text("1.5..2"), Some("1.5"));
        assert_eq!(number_text("5.)"), Some("5."));
        assert_eq!(number_text("..5"), None);
    }

    #[test]
    fn a_word_that_only_starts_like_a_number_is_a_word() {
        assert_eq!(number_text("inff32,"), Some("inff32"));
        assert_eq!(number_text("infinite"), None);
    }

    #[test]
    fn hex_digits_are_not_taken_for_a_float_type() {
        assert_eq!(number("0x1f32"), Some(f64::from(0x1f32)));
        assert_eq!(number("0xffu8"), Some(255.0));
    }

    #[test]
    fn a_misspelt_number_has_no_value() {
        for text in ["1.0f", "--1", "1.2.3", ".", "1e", "0x", "12px"] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
