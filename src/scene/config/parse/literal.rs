//! The smallest pieces of a config's text: comments, words, numbers and whatever stands in quotes.
//!
//! A function that takes `rest` looks at the start of that text, and measures in bytes.

use serde::Deserialize;
use unicode_ident::{is_xid_continue, is_xid_start};

const INTEGER_TYPES: [&str; 10] = [
    "i8", "i16", "i32", "i64", "i128", "u8", "u16", "u32", "u64", "u128",
];
const FLOAT_TYPES: [&str; 2] = ["f32", "f64"];

/// White space, as Rust defines it.
pub fn is_blank(c: char) -> bool {
    matches!(
        c,
        '\t'..='\r' | ' ' | '\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}'
    )
}

/// None if no comment starts here, or if it is never closed. Block comments nest in RON, and not in JSON.
pub fn comment_length(rest: &str, nests: bool) -> Option<usize> {
    if rest.starts_with("//") {
        return Some(length_while(rest, |c| c != '\n'));
    }
    if !rest.starts_with("/*") {
        return None;
    }
    let mut depth = 1;
    let mut length = 2;
    while depth > 0 {
        match rest.as_bytes().get(length..length + 2)? {
            b"/*" if nests => {
                depth += 1;
                length += 2;
            }
            b"*/" => {
                depth -= 1;
                length += 2;
            }
            _ => length += 1,
        }
    }
    Some(length)
}

fn length_while(rest: &str, holds: impl Fn(char) -> bool) -> usize {
    rest.find(|c| !holds(c)).unwrap_or(rest.len())
}

/// An identifier, with its `r#` if it is a raw one.
pub fn word(rest: &str) -> Option<&str> {
    if starts_with_quoted(rest) {
        return None;
    }
    if let Some(name) = rest.strip_prefix("r#") {
        let length = length_while(name, |c| is_xid_continue(c) || matches!(c, '.' | '+' | '-'));
        return (length > 0).then(|| &rest[..2 + length]);
    }
    let is_word = rest.starts_with(|c| c == '_' || is_xid_start(c));
    is_word.then(|| &rest[..length_while(rest, is_xid_continue)])
}

/// The characters that are meant as one number. They may still be no valid one.
pub fn number_text(rest: &str) -> Option<&str> {
    if let Some(word) = word(rest) {
        let is_number = matches!(without_type(word, &FLOAT_TYPES), "inf" | "NaN");
        return is_number.then_some(word);
    }
    if rest.starts_with("..") || !rest.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) {
        return None;
    }
    let run = &rest[..length_while(rest, |c| {
        c.is_ascii_alphanumeric() || matches!(c, '_' | '+' | '-' | '.')
    })];
    // Two dots belong to a range.
    run.split("..").next()
}

/// The value of a number in RON or JSON. The type that it may name, as in `1.0f32`, changes nothing.
pub fn number(text: &str) -> Option<f64> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let digits = without_type(unsigned, &INTEGER_TYPES);
    if digits.starts_with(['+', '-']) {
        return None;
    }
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            let whole = u128::from_str_radix(digits, radix).ok()?;
            return Some(sign * whole as f64);
        }
    }
    let magnitude: f64 = without_type(digits, &FLOAT_TYPES).parse().ok()?;
    Some(sign * magnitude)
}

fn without_type<'a>(number: &'a str, types: &[&str]) -> &'a str {
    types
        .iter()
        .find_map(|name| number.strip_suffix(name))
        .unwrap_or(number)
}

/// Whether a string, a character, a byte or a string of bytes starts here.
pub fn starts_with_quoted(rest: &str) -> bool {
    let rest = rest.strip_prefix('b').unwrap_or(rest);
    match rest.strip_prefix('r') {
        Some(raw) => raw.trim_start_matches('#').starts_with('"'),
        None => rest.starts_with(['"', '\'']),
    }
}

/// The length of a string in plain double quotes, whatever its escapes mean.
pub fn string_length(rest: &str) -> Option<usize> {
    let mut bytes = rest.strip_prefix('"')?.bytes().enumerate();
    loop {
        match bytes.next()? {
            (index, b'"') => return Some(index + 2),
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}

/// The value in quotes that starts here, and its length.
pub fn quoted(rest: &str) -> Result<(ron::Value, usize), ron::Error> {
    let mut deserializer = ron::Deserializer::from_str(rest)?;
    // Asked for any value, `ron` would go on from a byte into a range.
    let value = if rest.starts_with("b'") {
        u8::deserialize(&mut deserializer).map(ron::Value::from)
    } else {
        ron::Value::deserialize(&mut deserializer)
    };
    match value {
        Ok(value) => Ok((value, rest.len() - deserializer.remainder().len())),
        Err(error) => string_with_loose_escapes(rest).ok_or(error),
    }
}

/// Strings may also have two escapes that the `ron` crate refuses: `\xe9` for `é`, and `\u{000000e9}`.
fn string_with_loose_escapes(rest: &str) -> Option<(ron::Value, usize)> {
    let length = string_length(rest)?;
    let mut unread = &rest[..length];
    let mut strict = String::new();
    while let Some((before, escape)) = unread.split_once('\\') {
        strict += before;
        let (digits, after) = if let Some(byte) = escape.strip_prefix('x') {
            byte.split_at_checked(2)?
        } else if let Some(code) = escape.strip_prefix("u{") {
            code.split_once('}')?
        } else {
            let (letter, after) = escape.split_at_checked(1)?;
            strict += &format!("\\{letter}");
            unread = after;
            continue;
        };
        strict += &format!("\\u{{{:x}}}", u32::from_str_radix(digits, 16).ok()?);
        unread = after;
    }
    strict += unread;
    Some((ron::from_str(&strict).ok()?, length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn block_comments_nest_only_if_asked() {
        assert_eq!(comment_length("/* /* */ */ x", true), Some(11));
        assert_eq!(comment_length("/* /* */ */ x", false), Some(8));
        assert_eq!(comment_length("/* /* */ x", true), None);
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
