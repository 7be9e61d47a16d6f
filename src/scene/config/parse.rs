//! RON and JSON text into [`Node`]s.

mod literal;
mod ron_text;

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast as json;
use jsonc_parser::common::Ranged;

use super::{Entry, Node, Value};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::source::{Source, Span, extension};

pub(super) use literal::comment_length;

pub fn is_json(source: &Source) -> bool {
    extension(&source.path).starts_with("json")
}

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let whole = source.span(0..source.text.len());
    let node = if is_json(source) {
        parse_json(&whole)
    } else {
        ron_text::parse(&whole)
    }?;
    node.ok_or_else(|| {
        let nothing = if is_json(source) { "{}" } else { "()" };
        Diagnostic::error(Code::ConfigSyntax, "the config is empty")
            .at(source.span(0..0), "")
            .help(format!("write `{nothing}` for the defaults"))
    })
}

/// The arguments of an annotation such as `@range(0, 1)`, from their brackets on. A single one is not a list.
pub fn parse_arguments(brackets: &Span) -> Result<Node> {
    let inside = brackets.text().trim_matches(['(', ')']).trim();
    if inside.starts_with('#') {
        return Ok(Node {
            span: brackets.clone(),
            value: Value::Text(inside.into()),
        });
    }
    let unreadable = || {
        Diagnostic::error(Code::ConfigSyntax, "this comment's arguments cannot be read")
            .at(brackets.clone(), "")
            .help("write numbers with commas between them, as in `@range(-3, 3)` or `@default(1, 0.5, 0)`")
    };
    // `@range(0..1)` is valid RON, but it is a slip for two numbers.
    if inside.contains("..") && !inside.contains(['"', ':']) {
        return Err(unreadable());
    }
    Ok(match ron_text::parse(brackets).map_err(|_| unreadable())? {
        Some(Node {
            value: Value::List(mut items),
            ..
        }) if items.len() == 1 => items.remove(0),
        node => node.unwrap_or(Node {
            span: brackets.clone(),
            value: Value::Null,
        }),
    })
}

impl Node {
    /// What a RON newtype such as `Meters(0.5)` holds, or else the node itself.
    ///
    /// A tuple of one item looks the same, so only a reader that wants no such list can unwrap it.
    pub fn without_newtype(&self) -> &Self {
        match &self.value {
            Value::List(items) if items.len() == 1 && self.span.text().ends_with(')') => {
                items[0].without_newtype()
            }
            _ => self,
        }
    }
}

fn syntax_error(span: Span, language: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        Code::ConfigSyntax,
        format!("this is not valid {language}: {cause}"),
    )
    .at(span, "")
    .help("look here and just before for a missing comma, quote or bracket")
}

fn part(whole: &Span, range: Range<usize>) -> Span {
    whole
        .source
        .span(whole.range.start + range.start..whole.range.start + range.end)
}

fn record(entries: Vec<Entry>) -> Result<Value> {
    let mut seen = std::collections::HashMap::new();
    for entry in &entries {
        if let Some(first) = seen.insert(&entry.key, &entry.key_span) {
            return Err(Diagnostic::error(
                Code::ConfigKey,
                format!("`{}` is given twice", entry.key),
            )
            .at(entry.key_span.clone(), "")
            .at(first.clone(), "first given here")
            .help("remove one of them"));
        }
    }
    Ok(Value::Record(entries))
}

fn parse_json(text: &Span) -> Result<Option<Node>> {
    contain("the JSON parser", &text.source.path, || {
        // A missing comma is a slip to report, and `NaN` gets its own message later.
        let options = jsonc_parser::ParseOptions {
            allow_missing_commas: false,
            allow_non_finite_numbers: true,
            ..Default::default()
        };
        let parsed = jsonc_parser::parse_to_ast(text.text(), &Default::default(), &options)
            .map_err(|error| {
                syntax_error(
                    part(text, error.range().start..error.range().end),
                    "JSON",
                    error.kind(),
                )
            })?;
        parsed
            .value
            .as_ref()
            .map(|value| from_json(text, value))
            .transpose()
    })
}

fn from_json(text: &Span, value: &json::Value) -> Result<Node> {
    let place = |ranged: &dyn Ranged| part(text, ranged.start()..ranged.end());
    let converted = match value {
        json::Value::NullKeyword(_) => Value::Null,
        json::Value::BooleanLit(literal) => Value::Bool(literal.value),
        json::Value::NumberLit(number) => {
            Value::Number(literal::number(number.value).unwrap_or(f64::NAN))
        }
        json::Value::StringLit(literal) => Value::Text(literal.value.to_string()),
        json::Value::Array(array) => Value::List(
            array
                .elements
                .iter()
                .map(|item| from_json(text, item))
                .collect::<Result<_>>()?,
        ),
        json::Value::Object(object) => {
            let mut entries = vec![];
            for property in &object.properties {
                entries.push(Entry {
                    key: property.name.as_str().into(),
                    key_span: place(&property.name),
                    node: from_json(text, &property.value)?,
                });
            }
            record(entries)?
        }
    };
    Ok(Node {
        span: place(value),
        value: converted,
    })
}
