//! The brackets and commas of RON. The `ron` crate reads what is in quotes, but it tells no places, so this is ours.

use super::literal::{self, comment_length};
use super::{part, record, syntax_error};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::config::{Entry, Node, Value};
use crate::source::Span;

/// The reader recurses once for each bracket.
const DEEPEST: usize = 128;

/// None if the text has no value in it.
pub fn parse(whole: &Span) -> Result<Option<Node>> {
    let mut reader = Reader {
        whole,
        text: whole.text(),
        position: 0,
        depth: 0,
    };
    reader.skip_blanks()?;
    while reader.rest().starts_with('#') {
        reader.skip_attribute()?;
        reader.skip_blanks()?;
    }
    if reader.rest().is_empty() {
        return Ok(None);
    }
    let node = reader.value()?;
    reader.skip_blanks()?;
    if !reader.rest().is_empty() {
        return Err(reader.expected("the end of the file"));
    }
    Ok(Some(node))
}

#[derive(Clone)]
struct Reader<'a> {
    whole: &'a Span,
    text: &'a str,
    position: usize,
    /// How many brackets are open.
    depth: usize,
}

impl<'a> Reader<'a> {
    fn value(&mut self) -> Result<Node> {
        self.skip_blanks()?;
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
        } else if let Some(word) = self.word() {
            return self.after_word(word, start);
        } else if rest.starts_with('(') {
            self.tuple_or_struct()?
        } else if rest.starts_with('[') {
            Value::List(self.items("]", Self::value)?)
        } else if rest.starts_with('{') {
            record(self.items("}", Self::map_entry)?)?
        } else {
            return Err(self.expected("a value"));
        };
        Ok(Node {
            span: self.span_from(start),
            value,
        })
    }

    fn after_word(&mut self, word: &str, start: usize) -> Result<Node> {
        let value = match word {
            "true" => Value::Bool(true),
            "false" => Value::Bool(false),
            "None" => Value::Null,
            // The name of a struct says nothing that its place in the config does not.
            _ if self.take_blanks_before('(')? => match self.tuple_or_struct()? {
                Value::List(mut items) if word == "Some" && items.len() == 1 => {
                    return Ok(items.remove(0));
                }
                // With `unwrap_variant_newtypes`, `Some` lends its brackets to the struct or tuple in it.
                body => body,
            },
            "Some" => return Err(self.expected("`(` after `Some`")),
            // A bare word, as RON writes an enum's variant.
            _ => Value::Text(name_of(word)),
        };
        Ok(Node {
            span: self.span_from(start),
            value,
        })
    }

    fn tuple_or_struct(&mut self) -> Result<Value> {
        let mut ahead = self.clone();
        ahead.take("(");
        ahead.skip_blanks()?;
        let is_empty = ahead.rest().starts_with(')');
        let has_names = ahead.word().is_some() && ahead.take_blanks_before(':')?;
        if is_empty || has_names {
            record(self.items(")", Self::field)?)
        } else {
            Ok(Value::List(self.items(")", Self::value)?))
        }
    }

    /// Reads from an opening bracket to its `close`.
    fn items<T>(&mut self, close: &str, read_item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if self.depth == DEEPEST {
            return Err(Diagnostic::error(
                Code::Limit,
                format!("the config nests more than {DEEPEST} brackets deep"),
            )
            .at(self.span_ahead(1), "")
            .help("no key needs that many: remove some"));
        }
        self.depth += 1;
        self.position += 1;
        self.skip_blanks()?;
        let mut items = vec![];
        while !self.take(close) {
            items.push(read_item(self)?);
            self.skip_blanks()?;
            if !self.take(",") && !self.rest().starts_with(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            self.skip_blanks()?;
        }
        self.depth -= 1;
        Ok(items)
    }

    fn field(&mut self) -> Result<Entry> {
        let start = self.position;
        let Some(word) = self.word() else {
            return Err(self.expected("a key or `)`"));
        };
        let key_span = self.span_from(start);
        self.require(":")?;
        Ok(Entry {
            key: name_of(word),
            key_span,
            node: self.value()?,
        })
    }

    /// A key that is no text, such as a number, is known by its spelling.
    fn map_entry(&mut self) -> Result<Entry> {
        let key_node = self.value()?;
        let key = match key_node.value {
            Value::Text(text) => text,
            _ => key_node.span.text().to_owned(),
        };
        self.require(":")?;
        Ok(Entry {
            key,
            key_span: key_node.span,
            node: self.value()?,
        })
    }

    /// Reads from the two dots on. `1..2` is short for `(start: 1, end: 2)`, and either side may be left out.
    fn range(&mut self, start: Option<Node>) -> Result<Value> {
        self.take("..");
        let is_inclusive = self.take("=");
        let end = self.number()?;
        if is_inclusive && end.is_none() {
            return Err(self.expected("a number"));
        }
        let mut entries = vec![];
        for (key, side) in [("start", start), ("end", end)] {
            if let Some(node) = side {
                entries.push(Entry {
                    key: key.into(),
                    key_span: node.span.clone(),
                    node,
                });
            }
        }
        Ok(Value::Record(entries))
    }

    fn number(&mut self) -> Result<Option<Node>> {
        let start = self.position;
        let value = if self.rest().starts_with("b'") {
            self.quoted()?
        } else if let Some(text) = literal::number_text(self.rest()) {
            let Some(number) = literal::number(text) else {
                return Err(syntax_error(
                    self.span_ahead(text.len()),
                    "RON",
                    format!("`{text}` is not a number"),
                ));
            };
            self.position += text.len();
            Value::Number(number)
        } else {
            return Ok(None);
        };
        Ok(Some(Node {
            span: self.span_from(start),
            value,
        }))
    }

    fn quoted(&mut self) -> Result<Value> {
        let start = self.position;
        let (value, length) =
            literal::quoted(self.rest()).map_err(|error| self.misquoted(error))?;
        self.position += length;
        Ok(match value {
            ron::Value::String(text) => Value::Text(text),
            ron::Value::Char(letter) => Value::Text(letter.into()),
            ron::Value::Number(byte) => Value::Number(byte.into_f64()),
            ron::Value::Bytes(bytes) => {
                let node = |byte: u8| Node {
                    span: self.span_from(start),
                    value: Value::Number(byte.into()),
                };
                Value::List(bytes.into_iter().map(node).collect())
            }
            _ => return Err(self.expected("text in quotes")),
        })
    }

    fn misquoted(&self, error: ron::Error) -> Diagnostic {
        let span = self.span_ahead(literal::string_length(self.rest()).unwrap_or(1));
        let is_escape = matches!(error, ron::Error::InvalidEscape(_));
        let diagnostic = syntax_error(span, "RON", error);
        if is_escape {
            diagnostic.note("write a backslash as `\\\\`; a path may have `/` instead")
        } else {
            diagnostic
        }
    }

    /// Such as `#![enable(implicit_some)]`. Every extension is always on, so none has to be understood.
    fn skip_attribute(&mut self) -> Result<()> {
        for opening in ["#", "!", "["] {
            self.require(opening)?;
        }
        loop {
            self.skip_blanks()?;
            if self.take("]") {
                return Ok(());
            } else if let Some(length) = literal::string_length(self.rest()) {
                self.position += length;
            } else if literal::starts_with_quoted(self.rest()) {
                self.quoted()?;
            } else if self.rest().starts_with(['(', ')', ',', '=']) {
                self.position += 1;
            } else if self.word().is_none() {
                return Err(self.expected("`]` after the attribute"));
            }
        }
    }

    fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.position =
                self.text.len() - self.rest().trim_start_matches(literal::is_blank).len();
            match comment_length(self.rest(), true) {
                Some(length) => self.position += length,
                None if self.rest().starts_with("/*") => {
                    return Err(syntax_error(
                        self.span_ahead(2),
                        "RON",
                        "this comment is never closed",
                    ));
                }
                None => return Ok(()),
            }
        }
    }

    /// Moves up to `next` if only blanks stand before it. If not, it stays, so that a span ends with its value.
    fn take_blanks_before(&mut self, next: char) -> Result<bool> {
        let start = self.position;
        self.skip_blanks()?;
        let is_next = self.rest().starts_with(next);
        if !is_next {
            self.position = start;
        }
        Ok(is_next)
    }

    fn word(&mut self) -> Option<&'a str> {
        let word = literal::word(self.rest())?;
        self.position += word.len();
        Some(word)
    }

    fn take(&mut self, token: &str) -> bool {
        let is_next = self.rest().starts_with(token);
        if is_next {
            self.position += token.len();
        }
        is_next
    }

    fn require(&mut self, token: &str) -> Result<()> {
        self.skip_blanks()?;
        if self.take(token) {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let (found, length) = match (literal::word(self.rest()), self.rest().chars().next()) {
            (Some(word), _) => (format!("`{word}`"), word.len()),
            (None, Some(c)) if c.is_ascii_graphic() => (format!("`{c}`"), 1),
            // A no-break space or a curly quote is hard to tell by its looks.
            (None, Some(c)) => (format!("`{c}` (U+{:04X})", u32::from(c)), c.len_utf8()),
            (None, None) => ("the end of the file".to_owned(), 0),
        };
        syntax_error(
            self.span_ahead(length),
            "RON",
            format!("expected {what}, found {found}"),
        )
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn span_from(&self, start: usize) -> Span {
        part(self.whole, start..self.position)
    }

    fn span_ahead(&self, length: usize) -> Span {
        part(self.whole, self.position..self.position + length)
    }
}

fn name_of(word: &str) -> String {
    word.strip_prefix("r#").unwrap_or(word).to_owned()
}
