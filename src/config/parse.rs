//! RON and JSON text into [`Node`]s.

use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::ast as json;
use jsonc_parser::common::Ranged;
use ron2::ast as ron;

use super::{Entry, Node, Value};
use crate::diagnostic::{Diagnostic, Result, contain};
use crate::source::{Source, Span, extension};

/// Both parsers recurse once for each bracket.
const DEEPEST: usize = 128;

pub fn is_json(source: &Source) -> bool {
    extension(&source.path).starts_with("json")
}

pub fn parse(source: &Arc<Source>) -> Result<Node> {
    let whole = source.span(0..source.text.len());
    let node = if is_json(source) { parse_json(&whole) } else { parse_ron(&whole) }?;
    node.ok_or_else(|| {
        let nothing = if is_json(source) { "{}" } else { "()" };
        Diagnostic::error("config-syntax", "the config is empty")
            .at(source.span(0..0), "")
            .help(format!("write `{nothing}` for the defaults"))
    })
}

/// The arguments of an annotation such as `@range(0, 1)`, from their brackets on. A single one is not a list.
pub fn parse_arguments(brackets: &Span) -> Result<Node> {
    let inside = brackets.text().trim_matches(['(', ')']).trim();
    if inside.starts_with('#') {
        return Ok(Node { span: brackets.clone(), value: Value::Text(inside.into()) });
    }
    let unreadable = |_| {
        Diagnostic::error("config-syntax", "this comment's arguments cannot be read")
            .at(brackets.clone(), "")
            .help("write numbers with commas between them, as in `@range(-3, 3)` or `@default(1, 0.5, 0)`")
    };
    Ok(match parse_ron(brackets).map_err(unreadable)? {
        Some(Node { value: Value::List(mut items), .. }) if items.len() == 1 => items.remove(0),
        node => node.unwrap_or(Node { span: brackets.clone(), value: Value::Null }),
    })
}

fn syntax_error(span: Span, language: &str, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("config-syntax", format!("this is not valid {language}: {cause}"))
        .at(span, "")
        .help("look here and just before for a missing comma, quote or bracket")
}

fn refuse_deep_nesting(text: &Span) -> Result<()> {
    let mut lexer = ron2::__internal::Lexer::new(text.text());
    let mut depth = 0_usize;
    let too_deep = lexer.find(|token| {
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > DEEPEST
    });
    too_deep.map_or(Ok(()), |token| {
        Err(Diagnostic::error("limit", format!("the config nests more than {DEEPEST} brackets deep"))
            .at(part(text, token.span.start_offset..token.span.end_offset), "")
            .help("no key needs that many: remove some"))
    })
}

fn part(whole: &Span, range: Range<usize>) -> Span {
    whole.source.span(whole.range.start + range.start..whole.range.start + range.end)
}

fn record(entries: impl Iterator<Item = Result<Entry>>) -> Result<Value> {
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let mut seen = std::collections::HashMap::new();
    for entry in &entries {
        if let Some(first) = seen.insert(&entry.key, &entry.key_span) {
            return Err(Diagnostic::error("config-key", format!("`{}` is given twice", entry.key))
                .at(entry.key_span.clone(), "")
                .at(first.clone(), "first given here")
                .help("remove one of them"));
        }
    }
    Ok(Value::Record(entries))
}

fn number(text: &str) -> f64 {
    let text = text.replace('_', "");
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |rest| (-1.0, rest));
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| digits.starts_with(prefix));
    let value = match radix {
        Some((_, radix)) => u64::from_str_radix(&digits[2..], radix).ok().map(|whole| whole as f64),
        // RON lets a number name its type, as in `1.0f32`.
        None => digits.parse().ok().or_else(|| digits.split(['f', 'i', 'u']).next()?.parse().ok()),
    };
    sign * value.unwrap_or(f64::NAN)
}

fn parse_ron(text: &Span) -> Result<Option<Node>> {
    contain("the RON parser", &text.source.path, || {
        refuse_deep_nesting(text)?;
        let document = ron::parse_document(text.text()).map_err(|error| {
            syntax_error(part(text, error.span().start_offset..error.span().end_offset), "RON", error.kind())
        })?;
        document.value.as_ref().map(|value| from_ron(text, value)).transpose()
    })
}

fn from_ron(text: &Span, expression: &ron::Expr) -> Result<Node> {
    let place = |span: &ron2::error::Span| part(text, span.start_offset..span.end_offset);
    let list = |items: &mut dyn Iterator<Item = &ron::Expr>| {
        items.map(|item| from_ron(text, item)).collect::<Result<_>>().map(Value::List)
    };
    let fields = |fields: &[ron::StructField]| {
        record(fields.iter().map(|f| {
            Ok(Entry { key: f.name.name.to_string(), key_span: place(&f.name.span), node: from_ron(text, &f.value)? })
        }))
    };
    let span = place(expression.span());
    let value = match expression {
        ron::Expr::Unit(_) => Value::Record(vec![]),
        ron::Expr::Bool(boolean) => Value::Bool(boolean.value),
        ron::Expr::Number(literal) => Value::Number(number(&literal.raw)),
        ron::Expr::String(literal) => Value::Text(literal.value.clone()),
        ron::Expr::Option(option) => match &option.value {
            Some(some) => return from_ron(text, &some.expr),
            None => Value::Null,
        },
        ron::Expr::Seq(sequence) => list(&mut sequence.items.iter().map(|item| &item.expr))?,
        ron::Expr::Tuple(tuple) => list(&mut tuple.elements.iter().map(|item| &item.expr))?,
        ron::Expr::AnonStruct(record) => fields(&record.fields)?,
        ron::Expr::Struct(named) => match &named.body {
            Some(ron::StructBody::Fields(body)) => fields(&body.fields)?,
            Some(ron::StructBody::Tuple(body)) if body.elements.is_empty() => Value::Record(vec![]),
            Some(ron::StructBody::Tuple(body)) => list(&mut body.elements.iter().map(|item| &item.expr))?,
            // A bare word, as RON writes an enum's variant.
            None => Value::Text(named.name.name.to_string()),
        },
        ron::Expr::Map(map) => record(map.entries.iter().map(|entry| {
            let key = from_ron(text, &entry.key)?.text()?;
            Ok(Entry { key: key.value, key_span: key.span, node: from_ron(text, &entry.value)? })
        }))?,
        _ => {
            return Err(Diagnostic::error("config-type", "no key takes a character or bytes")
                .at(span, "")
                .help("write text in double quotes"));
        }
    };
    Ok(Node { span, value })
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
            .map_err(|error| syntax_error(part(text, error.range().start..error.range().end), "JSON", error.kind()))?;
        parsed.value.as_ref().map(|value| from_json(text, value)).transpose()
    })
}

fn from_json(text: &Span, value: &json::Value) -> Result<Node> {
    let place = |ranged: &dyn Ranged| part(text, ranged.start()..ranged.end());
    let converted = match value {
        json::Value::NullKeyword(_) => Value::Null,
        json::Value::BooleanLit(literal) => Value::Bool(literal.value),
        json::Value::NumberLit(literal) => Value::Number(number(literal.value)),
        json::Value::StringLit(literal) => Value::Text(literal.value.to_string()),
        json::Value::Array(array) => {
            Value::List(array.elements.iter().map(|item| from_json(text, item)).collect::<Result<_>>()?)
        }
        json::Value::Object(object) => record(object.properties.iter().map(|property| {
            Ok(Entry {
                key: property.name.as_str().into(),
                key_span: place(&property.name),
                node: from_json(text, &property.value)?,
            })
        }))?,
    };
    Ok(Node { span: place(value), value: converted })
}
