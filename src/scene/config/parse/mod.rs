//! Parses RON and JSON into [`Node`]s.

mod json;
mod language;
mod literal;
mod ron_text;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::node::{Entry, Node, Value};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{Source, Span};

pub use language::Language;
pub(super) use literal::comment_length;

/// Parses a whole config file, in the language that its name says.
pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let language = Language::of(&source.path);
    let whole = source.span(0..source.text.len());
    let root = match language {
        Language::Ron => ron_text::parse(&whole)?,
        Language::Json => json::parse(&whole)?,
    };
    root.ok_or_else(|| {
        let [open, close] = language.record_brackets();
        Diagnostic::error(Code::ConfigSyntax, "the config is empty")
            .at(source.span(0..0), "")
            .help(format!("write `{open}{close}` for the defaults"))
    })
}

/// Parses the arguments of an annotation in a shader's comment, such as `@range(0, 1)`.
///
/// `arguments` includes the brackets. Several arguments give a list, and a single
/// argument gives its own value.
pub fn parse_arguments(arguments: &Span) -> Result<Node> {
    let node = |value: Value| Node {
        span: arguments.clone(),
        value,
    };
    let inside = arguments.text().trim_matches(['(', ')']).trim();
    // A hex colour needs no quotes here.
    if inside.starts_with('#') {
        return Ok(node(Value::Text(inside.into())));
    }
    // `@range(0..1)` is valid RON, but it is a slip for two numbers.
    if inside.contains("..") && !inside.contains(['"', ':']) {
        return Err(unreadable_arguments(arguments));
    }
    let parsed = ron_text::parse(arguments).map_err(|_| unreadable_arguments(arguments))?;
    let Some(mut tuple) = parsed else {
        return Ok(node(Value::Null));
    };
    match &mut tuple.value {
        Value::List(items) if items.len() == 1 => Ok(items.remove(0)),
        _ => Ok(tuple),
    }
}

fn unreadable_arguments(arguments: &Span) -> Diagnostic {
    let message = "this comment's arguments cannot be read";
    let help = "write numbers with commas between them, \
                as in `@range(-3, 3)` or `@default(1, 0.5, 0)`";
    Diagnostic::error(Code::ConfigSyntax, message)
        .at(arguments.clone(), "")
        .help(help)
}

fn syntax_error(span: Span, language: Language, cause: impl std::fmt::Display) -> Diagnostic {
    let message = format!("this is not valid {}: {cause}", language.name());
    Diagnostic::error(Code::ConfigSyntax, message)
        .at(span, "")
        .help("look here and just before for a missing comma, quote or bracket")
}

/// The span of `range`, which counts from the start of `whole`.
fn subspan(whole: &Span, range: Range<usize>) -> Span {
    let offset = whole.range.start;
    whole.source.span(offset + range.start..offset + range.end)
}

/// Makes a record of `entries`, unless a key stands in them twice.
fn checked_record(entries: Vec<Entry>) -> Result<Value> {
    let mut key_spans = HashMap::new();
    for entry in &entries {
        if let Some(first) = key_spans.insert(&entry.key, &entry.key_span) {
            let message = format!("`{}` is given twice", entry.key);
            return Err(Diagnostic::error(Code::ConfigKey, message)
                .at(entry.key_span.clone(), "")
                .at(first.clone(), "first given here")
                .help("remove one of them"));
        }
    }
    Ok(Value::Record(entries))
}
