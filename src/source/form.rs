//! Text that goes back into its file byte for byte: in the same encoding, and with the
//! same line ends.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::text::has_cr_line_ends;

/// A byte that is not valid UTF-8 is held as an *escape*: the private-use character
/// whose code is this much higher than the byte. The escapes are Unicode's last 256.
const FIRST_ESCAPE: u32 = 0x10_ff00;

/// How a file spells its text.
pub struct Form {
    encoding: &'static Encoding,
    has_byte_order_mark: bool,
    has_cr_line_ends: bool,
}

impl Form {
    /// Reads as [`super::File::decode`] does, but loses nothing. Broken UTF-16 gives
    /// `None`.
    pub fn decode(bytes: &[u8]) -> Option<(Self, String)> {
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let body = &bytes[mark_length..];
        let mut text = if encoding == UTF_8 {
            decode_utf8(body)
        } else {
            encoding
                .decode_without_bom_handling_and_without_replacement(body)?
                .into_owned()
        };
        let form = Self {
            encoding,
            has_byte_order_mark: mark_length > 0,
            has_cr_line_ends: has_cr_line_ends(&text),
        };
        if form.has_cr_line_ends {
            text = text.replace('\r', "\n");
        }
        Some((form, text))
    }

    /// The bytes of a file that spells `text` in this form.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mut text = if self.has_cr_line_ends {
            text.replace('\n', "\r")
        } else {
            text.to_owned()
        };
        if self.has_byte_order_mark {
            text.insert(0, '\u{feff}');
        }
        // encoding_rs reads UTF-16 but does not write it.
        if self.encoding == UTF_16LE {
            text.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            text.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            encode_utf8(&text)
        }
    }
}

fn decode_utf8(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if u32::from(c) < FIRST_ESCAPE {
                text.push(c);
            } else {
                // This character would be taken for an escape, so each of its bytes
                // gets an escape of its own.
                text.extend(c.to_string().bytes().map(escape));
            }
        }
        text.extend(chunk.invalid().iter().copied().map(escape));
    }
    text
}

fn escape(byte: u8) -> char {
    char::from_u32(FIRST_ESCAPE + u32::from(byte)).expect("Unicode ends at 0x10ffff")
}

fn encode_utf8(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        match u32::from(c).checked_sub(FIRST_ESCAPE) {
            Some(stray) => bytes.push(stray as u8),
            None => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that the bytes come back, and gives the text in between.
    #[track_caller]
    fn round_trip(bytes: &[u8]) -> String {
        let (form, text) = Form::decode(bytes).unwrap();
        assert_eq!(form.encode(&text), bytes);
        text
    }

    #[test]
    fn a_stray_byte_does_not_garble_the_utf8_round_it() {
        assert!(round_trip(b"\xef\xbb\xbfgr\xc3\xb6\xc3\x9fe // caf\xe9").starts_with("größe"));
    }

    #[test]
    fn a_character_that_looks_like_an_escape_comes_back() {
        round_trip("\u{10ffe9}".as_bytes());
    }

    #[test]
    fn cr_ends_a_line_only_where_no_lf_does() {
        assert_eq!(round_trip(b"a\rb\r"), "a\nb\n");
        assert_eq!(round_trip(b"a\rb\r\n"), "a\rb\r\n");
    }
}
