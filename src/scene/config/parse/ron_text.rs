//! Parses RON.
//!
//! The `ron` crate does not tell where a value is, so the brackets and commas are read
//! here. Only what stands in quotes is left to that crate.

use super::{Language, checked_record, literal, subspan, syntax_error};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::node::{Entry, Node, Value};
use crate::source::Span;

/// The parser recurses once for each bracket, so this guards its stack.
const MAX_DEPTH: usize = 128;

/// Gives `None` if the text has no value in it.
pub fn parse(whole: &Span) -> Result<Option<Node>> {
    let mut parser = Parser {
        whole,
        text: whole.text(),
        position: 0,
        depth: 0,
    };
    parser.skip_trivia()?;
    while parser.rest().starts_with('#') {
        parser.skip_attribute()?;
        parser.skip_trivia()?;
    }
    if parser.rest().is_empty() {
        return Ok(None);
    }
    let root = parser.value()?;
    parser.skip_trivia()?;
    if !parser.rest().is_empty() {
        return Err(parser.expected("the end of the file"));
    }
    Ok(Some(root))
}

#[derive(Clone)]
struct Parser<'a> {
    whole: &'a Span,
    /// The text of `whole`.
    text: &'a str,
    /// How many bytes of `text` have been read.
    position: usize,
    /// How many brackets are open.
    depth: usize,
}

/// The grammar. Each method reads what it is named after, and moves past that.
impl Parser<'_> {
    fn value(&mut self) -> Result<Node> {
        self.skip_trivia()?;
        let start = self.position;
        let rest = self.rest();
        let value = if rest.starts_with("..") {
            self.range(None)?
        } else if let Some(number) = self.number()? {
            if !self.rest().starts_with("..") {
                return Ok(number);
            }
            self.range(Some(number))?
        } else if literal::starts_with_quoted(rest) {
            self.quoted()?
        } else if let Some(name) = self.identifier() {
            return self.named_value(name, start);
        } else if rest.starts_with('(') {
            self.tuple_or_struct()?
        } else if rest.starts_with('[') {
            Value::List(self.items("]", Self::value)?)
        } else if rest.starts_with('{') {
            checked_record(self.items("}", Self::map_entry)?)?
        } else {
            return Err(self.expected("a value"));
        };
        Ok(self.node_from(start, value))
    }

    /// Reads the rest of a value that began at `start` with the identifier `name`.
    fn named_value(&mut self, name: &str, start: usize) -> Result<Node> {
        match name {
            "true" => return Ok(self.node_from(start, Value::Bool(true))),
            "false" => return Ok(self.node_from(start, Value::Bool(false))),
            "None" => return Ok(self.node_from(start, Value::Null)),
            _ => {}
        }
        if !self.skip_trivia_before('(')? {
            if name == "Some" {
                return Err(self.expected("`(` after `Some`"));
            }
            // A bare word is how RON writes an enum's variant.
            return Ok(self.node_from(start, Value::Text(without_raw_prefix(name))));
        }
        match self.tuple_or_struct()? {
            Value::List(mut items) if name == "Some" && items.len() == 1 => Ok(items.remove(0)),
            // A struct's name says nothing that its place in the config does not. `Some`
            // comes here too: with `unwrap_variant_newtypes`, the struct or tuple in it
            // has no brackets of its own.
            body => Ok(self.node_from(start, body)),
        }
    }

    fn tuple_or_struct(&mut self) -> Result<Value> {
        if self.is_at_struct()? {
            checked_record(self.items(")", Self::field)?)
        } else {
            Ok(Value::List(self.items(")", Self::value)?))
        }
    }

    /// Looks past the `(` for a field's name. `()` counts as an empty struct.
    fn is_at_struct(&self) -> Result<bool> {
        let mut ahead = self.clone();
        ahead.take("(");
        ahead.skip_trivia()?;
        if ahead.rest().starts_with(')') {
            return Ok(true);
        }
        Ok(ahead.identifier().is_some() && ahead.skip_trivia_before(':')?)
    }

    /// Reads an opening bracket, items with commas between them, and `close`.
    fn items<T>(&mut self, close: &str, read_item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.depth == MAX_DEPTH {
            let message = format!("the config nests more than {MAX_DEPTH} brackets deep");
            return Err(Diagnostic::error(Code::Limit, message)
                .at(self.span_ahead(1), "")
                .help("no key needs that many: remove some"));
        }
        self.depth += 1;
        self.position += 1;
        self.skip_trivia()?;
        let mut items = vec![];
        while !self.take(close) {
            items.push(read_item(self)?);
            self.skip_trivia()?;
            if !self.take(",") && !self.rest().starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            self.skip_trivia()?;
        }
        self.depth -= 1;
        Ok(items)
    }

    /// Reads `name: value` in a struct.
    fn field(&mut self) -> Result<Entry> {
        let start = self.position;
        let Some(name) = self.identifier() else {
            return Err(self.expected("a key or `)`"));
        };
        let key_span = self.span_from(start);
        self.require(":")?;
        Ok(Entry {
            key: without_raw_prefix(name),
            key_span,
            node: self.value()?,
        })
    }

    /// Reads `key: value` in a map.
    fn map_entry(&mut self) -> Result<Entry> {
        let key_node = self.value()?;
        let key = match key_node.value {
            Value::Text(text) => text,
            // Any other key, such as a number, goes by how it is spelt.
            _ => key_node.span.text().to_owned(),
        };
        self.require(":")?;
        Ok(Entry {
            key,
            key_span: key_node.span,
            node: self.value()?,
        })
    }

    /// Reads a range from its two dots on. `1..2` is short for `(start: 1, end: 2)`, and
    /// either bound may be left out.
    fn range(&mut self, start: Option<Node>) -> Result<Value> {
        self.take("..");
        let is_inclusive = self.take("=");
        let end = self.number()?;
        if is_inclusive && end.is_none() {
            return Err(self.expected("a number"));
        }
        let mut entries = vec![];
        for (key, bound) in [("start", start), ("end", end)] {
            if let Some(node) = bound {
                entries.push(Entry {
                    key: key.into(),
                    key_span: node.span.clone(),
                    node,
                });
            }
        }
        Ok(Value::Record(entries))
    }

    /// Reads a number, or a byte such as `b'a'`, if one is next.
    fn number(&mut self) -> Result<Option<Node>> {
        let start = self.position;
        if self.rest().starts_with("b'") {
            let byte = self.quoted()?;
            return Ok(Some(self.node_from(start, byte)));
        }
        let Some(text) = literal::number_text(self.rest()) else {
            return Ok(None);
        };
        let Some(number) = literal::number(text) else {
            return Err(self.error_ahead(text.len(), format!("`{text}` is not a number")));
        };
        self.position += text.len();
        Ok(Some(self.node_from(start, Value::Number(number))))
    }

    fn quoted(&mut self) -> Result<Value> {
        let start = self.position;
        let quoted = literal::quoted(self.rest()).map_err(|error| self.quoting_error(error))?;
        self.position += quoted.length;
        match quoted.value {
            ron::Value::String(text) => Ok(Value::Text(text)),
            ron::Value::Char(letter) => Ok(Value::Text(letter.into())),
            ron::Value::Number(byte) => Ok(Value::Number(byte.into_f64())),
            ron::Value::Bytes(bytes) => {
                // Each byte gets the span of the whole byte string.
                let to_node = |byte: u8| self.node_from(start, Value::Number(byte.into()));
                Ok(Value::List(bytes.into_iter().map(to_node).collect()))
            }
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// Skips an attribute such as `#![enable(implicit_some)]`. Every extension is always
    /// on, so no attribute has to be understood.
    fn skip_attribute(&mut self) -> Result<()> {
        for opening in ["#", "!", "["] {
            self.require(opening)?;
        }
        loop {
            self.skip_trivia()?;
            if self.take("]") {
                return Ok(());
            }
            if let Some(length) = literal::string_length(self.rest()) {
                self.position += length;
            } else if literal::starts_with_quoted(self.rest()) {
                self.quoted()?;
            } else if self.rest().starts_with(['(', ')', ',', '=']) {
                self.position += 1;
            } else if self.identifier().is_none() {
                return Err(self.expected("`]` after the attribute"));
            }
        }
    }
}

/// Moving through the text.
impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// Skips whitespace and comments.
    fn skip_trivia(&mut self) -> Result<()> {
        loop {
            let after_whitespace = self.rest().trim_start_matches(literal::is_whitespace);
            self.position = self.text.len() - after_whitespace.len();
            match literal::comment_length(self.rest(), Language::Ron) {
                Some(length) => self.position += length,
                None if self.rest().starts_with("/*") => {
                    return Err(self.error_ahead("/*".len(), "this comment is never closed"));
                }
                None => return Ok(()),
            }
        }
    }

    /// Skips whitespace and comments if `next` follows them, and says whether it does.
    /// Otherwise the parser stays where it is, so that a span ends with its value.
    fn skip_trivia_before(&mut self, next: char) -> Result<bool> {
        let start = self.position;
        self.skip_trivia()?;
        let is_next = self.rest().starts_with(next);
        if !is_next {
            self.position = start;
        }
        Ok(is_next)
    }

    /// Moves past an identifier, if one is next.
    fn identifier(&mut self) -> Option<&'a str> {
        let identifier = literal::identifier(self.rest())?;
        self.position += identifier.len();
        Some(identifier)
    }

    /// Moves past `token` if it is next, and says whether it was.
    fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.position += token.len();
        }
        is_next
    }

    fn require(&mut self, token: &str) -> Result<()> {
        self.skip_trivia()?;
        if !self.take(token) {
            return Err(self.expected(&format!("`{token}`")));
        }
        Ok(())
    }

    /// A node for the text that has been read since `start`.
    fn node_from(&self, start: usize, value: Value) -> Node {
        Node {
            span: self.span_from(start),
            value,
        }
    }

    fn span_from(&self, start: usize) -> Span {
        subspan(self.whole, start..self.position)
    }

    fn span_ahead(&self, length: usize) -> Span {
        subspan(self.whole, self.position..self.position + length)
    }
}

/// Errors about the text that is next.
impl Parser<'_> {
    fn error_ahead(&self, length: usize, cause: impl std::fmt::Display) -> Diagnostic {
        syntax_error(self.span_ahead(length), Language::Ron, cause)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (found, length) = match (literal::identifier(self.rest()), self.rest().chars().next()) {
            (Some(word), _) => (format!("`{word}`"), word.len()),
            (None, Some(c)) if c.is_ascii_graphic() => (format!("`{c}`"), 1),
            // A no-break space or a curly quote is hard to tell by its looks.
            (None, Some(c)) => (format!("`{c}` (U+{:04X})", u32::from(c)), c.len_utf8()),
            (None, None) => ("the end of the file".to_owned(), 0),
        };
        self.error_ahead(length, format!("expected {what}, found {found}"))
    }

    fn quoting_error(&self, error: ron::Error) -> Diagnostic {
        let length = literal::string_length(self.rest()).unwrap_or(1);
        let diagnostic = self.error_ahead(length, &error);
        match error {
            ron::Error::InvalidEscape(_) => {
                diagnostic.note("write a backslash as `\\\\`; a path may have `/` instead")
            }
            _ => diagnostic,
        }
    }
}

fn without_raw_prefix(identifier: &str) -> String {
    identifier
        .strip_prefix("r#")
        .unwrap_or(identifier)
        .to_owned()
}
