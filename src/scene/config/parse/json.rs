//! Parses JSON, through the `jsonc-parser` crate.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};

use super::{Language, checked_record, literal, subspan, syntax_error};
use crate::diagnostic::{Result, contain};
use crate::scene::config::node::{Entry, Node, Value};
use crate::source::Span;

/// Gives `None` if the text has no value in it.
pub fn parse(whole: &Span) -> Result<Option<Node>> {
    let options = ParseOptions {
        // A missing comma is a slip to report.
        allow_missing_commas: false,
        // `NaN` gets a message of its own when its key is read.
        allow_non_finite_numbers: true,
        ..ParseOptions::default()
    };
    contain("the JSON parser", &whole.source.path, || {
        let parsed = parse_to_ast(whole.text(), &CollectOptions::default(), &options);
        let parsed = parsed.map_err(|error| {
            let span = subspan(whole, error.range().start..error.range().end);
            syntax_error(span, Language::Json, error.kind())
        })?;
        match &parsed.value {
            Some(root) => to_node(whole, root).map(Some),
            None => Ok(None),
        }
    })
}

fn to_node(whole: &Span, json: &ast::Value) -> Result<Node> {
    let value = match json {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(boolean) => Value::Bool(boolean.value),
        ast::Value::NumberLit(number) => {
            Value::Number(literal::number(number.value).unwrap_or(f64::NAN))
        }
        ast::Value::StringLit(string) => Value::Text(string.value.to_string()),
        ast::Value::Array(array) => {
            let items = array.elements.iter().map(|item| to_node(whole, item));
            Value::List(items.collect::<Result<_>>()?)
        }
        ast::Value::Object(object) => {
            let mut entries = vec![];
            for property in &object.properties {
                entries.push(Entry {
                    key: property.name.as_str().into(),
                    key_span: span_of(whole, &property.name),
                    node: to_node(whole, &property.value)?,
                });
            }
            checked_record(entries)?
        }
    };
    Ok(Node {
        span: span_of(whole, json),
        value,
    })
}

fn span_of(whole: &Span, json: &impl Ranged) -> Span {
    subspan(whole, json.start()..json.end())
}
