//! Changes values in a config's text. Only their own characters change, since the parser says where each one is.

use std::ops::Range;
use std::sync::Arc;

use super::{Node, Value, color, is_json, parse};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::Source;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(String),
    Index(usize),
}

impl Key {
    /// As in `lights[0].color`.
    pub fn join(path: &[Self]) -> String {
        let steps = path.iter().map(|key| match key {
            Self::Name(name) => format!(".{name}"),
            Self::Index(index) => format!("[{index}]"),
        });
        steps.collect::<String>().trim_start_matches('.').into()
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Float(f32),
    Whole(i64),
    Bool(bool),
    /// Written as `"#rrggbb"` where the file has that form, and as numbers elsewhere.
    Color(Vec<f32>),
    Tuple(Vec<Setting>),
    List(Vec<Setting>),
    Record(Vec<(String, Setting)>),
    /// A place in a list that keeps its default.
    Nothing,
}

impl Setting {
    pub fn lanes(&self) -> Vec<f64> {
        match self {
            Self::Float(number) => vec![(*number).into()],
            Self::Whole(number) => vec![*number as f64],
            Self::Bool(on) => vec![u8::from(*on).into()],
            Self::Color(lanes) => lanes.iter().map(|lane| (*lane).into()).collect(),
            Self::Tuple(parts) | Self::List(parts) => parts.iter().flat_map(Self::lanes).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, part)| part.lanes()).collect(),
            Self::Nothing => vec![],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tweak {
    pub path: Vec<Key>,
    pub setting: Setting,
}

pub fn find<'a>(root: &'a Node, path: &[Key]) -> Option<&'a Node> {
    path.iter().try_fold(root, child)
}

fn child<'a>(node: &'a Node, key: &Key) -> Option<&'a Node> {
    match (&node.value, key) {
        (Value::Record(entries), Key::Name(name)) => {
            entries.iter().find(|entry| entry.key == *name).map(|entry| &entry.node)
        }
        (Value::List(items), Key::Index(index)) => items.get(*index),
        _ => None,
    }
}

pub fn apply_tweaks(source: &Arc<Source>, tweaks: &[Tweak]) -> Result<Arc<Source>> {
    tweaks.iter().try_fold(source.clone(), |source, tweak| {
        let writer = Writer { text: &source.text, json: is_json(&source) };
        let mut text = source.text.clone();
        for (range, new) in writer.edits(&parse(&source)?, tweak)?.into_iter().rev() {
            text.replace_range(range, &new);
        }
        Ok(Source::new(&source.path, text))
    })
}

const INDENT: &str = "    ";

/// In the order of the text.
type Edits = Vec<(Range<usize>, String)>;

struct Writer<'a> {
    text: &'a str,
    json: bool,
}

impl Writer<'_> {
    fn edits(&self, root: &Node, tweak: &Tweak) -> Result<Edits> {
        let mut node = root;
        for (depth, key) in tweak.path.iter().enumerate() {
            match child(node, key) {
                Some(next) => node = next,
                None if node.value == Value::Null => {
                    return Ok(vec![(node.span.range.clone(), self.nested(tweak, depth, None))]);
                }
                None => return self.insert(node, key, &|indent| self.nested(tweak, depth + 1, indent)),
            }
        }
        Ok(self.replace(node, &tweak.setting))
    }

    /// Number by number where the shapes agree, which keeps the spacing and comments between them.
    fn replace(&self, node: &Node, setting: &Setting) -> Edits {
        let new = match (&node.value, setting) {
            (Value::Number(old), Setting::Float(new)) if *old as f32 == *new => return vec![],
            (Value::Text(_), Setting::Color(lanes)) if hex_of(lanes).is_some() => {
                format!("\"{}\"", hex_of(lanes).unwrap_or_default())
            }
            (_, Setting::Color(lanes)) => {
                return self.replace(node, &Setting::Tuple(lanes.iter().map(|lane| Setting::Float(*lane)).collect()));
            }
            (Value::List(items), Setting::Tuple(parts) | Setting::List(parts)) if items.len() == parts.len() => {
                return items.iter().zip(parts).flat_map(|(item, part)| self.replace(item, part)).collect();
            }
            (Value::Bool(_), Setting::Whole(number @ (0 | 1))) => (*number == 1).to_string(),
            _ => self.spell(setting),
        };
        vec![(node.span.range.clone(), new)]
    }

    /// Adds a last entry, on a line of its own if the others have theirs. `value` gets that line's indent.
    fn insert(&self, holder: &Node, key: &Key, value: &dyn Fn(Option<&str>) -> String) -> Result<Edits> {
        let close = holder.span.range.end - 1;
        let (start, last) = match (&holder.value, key) {
            (Value::Record(entries), Key::Name(name)) => (
                self.entry(name, "", self.text[close..].starts_with('}')),
                entries.last().map(|entry| entry.key_span.range.start..entry.node.span.range.end),
            ),
            (Value::List(items), Key::Index(index)) => {
                (self.gaps(index - items.len()), items.last().map(|item| item.span.range.clone()))
            }
            _ => {
                return Err(Diagnostic::error("config-type", "a value from the panel has no place here")
                    .at(holder.span.clone(), "")
                    .help("reset it in the panel"));
            }
        };
        let (new, line_end) = (|indent: Option<&str>| start.clone() + &value(indent), self.line_end());
        let line_start = |at: usize| self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let indent = |at: usize| {
            Some(&self.text[line_start(at)..at])
                .filter(|before| before.trim().is_empty() && line_start(at) > holder.span.range.start)
        };
        let Some(last) = last else {
            return Ok(match indent(close) {
                Some(outer) => {
                    let inner = format!("{outer}{INDENT}");
                    let line = format!("{inner}{}{}{line_end}", new(Some(&inner)), self.last_comma());
                    vec![(line_start(close)..line_start(close), line)]
                }
                None => vec![(close..close, new(None))],
            });
        };
        // After a `Some(..)` the last value's own bracket is still to come.
        let (end, has_comma) = end_of_entry(self.text, last.end, close);
        let comma = if has_comma { vec![] } else { vec![(end..end, ",".to_owned())] };
        Ok(match indent(last.start).zip(indent(close)) {
            Some((inner, _)) => {
                let line = format!("{inner}{}{}{line_end}", new(Some(inner)), if has_comma { "," } else { "" });
                [comma, vec![(line_start(close)..line_start(close), line)]].concat()
            }
            None => vec![(end..end, format!(", {}", new(None)))],
        })
    }

    /// The value for the tweak's `path[from..]`, in as many brackets as that takes.
    fn nested(&self, tweak: &Tweak, from: usize, indent: Option<&str>) -> String {
        let (path, deeper) = (&tweak.path, indent.map(|indent| format!("{indent}{INDENT}")));
        match (path.get(from), &tweak.setting) {
            (None, Setting::List(parts)) => {
                self.enclose(['[', ']'], &parts.iter().map(|part| self.spell(part)).collect::<Vec<_>>(), indent)
            }
            (None, setting) => self.spell(setting),
            (Some(Key::Index(index)), _) => format!("[{}{}]", self.gaps(*index), self.nested(tweak, from + 1, None)),
            // Variables are keys of a map, and fields are those of a struct.
            (Some(Key::Name(name)), _) => {
                let is_map = self.json
                    || matches!(&path[from - 1], Key::Name(holder) if holder == "uniforms" || holder == "overrides");
                self.record(
                    &[self.entry(name, &self.nested(tweak, from + 1, deeper.as_deref()), is_map)],
                    is_map,
                    indent,
                )
            }
        }
    }

    /// With an indent, each part gets a line.
    fn enclose(&self, [open, close]: [char; 2], parts: &[String], indent: Option<&str>) -> String {
        let Some(indent) = indent else { return format!("{open}{}{close}", parts.join(", ")) };
        let (outer, comma) = (format!("{}{indent}", self.line_end()), self.last_comma());
        format!("{open}{outer}{INDENT}{}{comma}{outer}{close}", parts.join(&format!(",{outer}{INDENT}")))
    }

    fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn last_comma(&self) -> &'static str {
        if self.json { "" } else { "," }
    }

    fn gaps(&self, count: usize) -> String {
        format!("{}, ", self.spell(&Setting::Nothing)).repeat(count)
    }

    fn entry(&self, name: &str, value: &str, is_map: bool) -> String {
        if is_map { format!("\"{name}\": {value}") } else { format!("{name}: {value}") }
    }

    fn record(&self, entries: &[String], is_map: bool, indent: Option<&str>) -> String {
        self.enclose(if is_map { ['{', '}'] } else { ['(', ')'] }, entries, indent)
    }

    fn spell(&self, setting: &Setting) -> String {
        let all = |parts: &[Setting]| parts.iter().map(|part| self.spell(part)).collect::<Vec<_>>().join(", ");
        match setting {
            Setting::Float(number) => format!("{number:?}"),
            Setting::Whole(number) => number.to_string(),
            Setting::Bool(on) => on.to_string(),
            Setting::Nothing => if self.json { "null" } else { "None" }.into(),
            Setting::Color(lanes) => {
                self.spell(&Setting::Tuple(lanes.iter().map(|lane| Setting::Float(*lane)).collect()))
            }
            Setting::Tuple(parts) if !self.json => format!("({})", all(parts)),
            Setting::Tuple(parts) | Setting::List(parts) => format!("[{}]", all(parts)),
            Setting::Record(fields) => self.record(
                &fields.iter().map(|(name, part)| self.entry(name, &self.spell(part), self.json)).collect::<Vec<_>>(),
                self.json,
                None,
            ),
        }
    }
}

fn hex_of(lanes: &[f32]) -> Option<String> {
    let fits = lanes.iter().all(|lane| (0.0..=1.0).contains(lane));
    fits.then(|| color::to_hex(std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(1.0))))
}

/// Where the last entry ends, between its value and the holder's bracket, and whether a comma follows it.
fn end_of_entry(text: &str, mut end: usize, close: usize) -> (usize, bool) {
    let start = end;
    // Both formats have the same comments, which the lexer steps over.
    for token in ron2::__internal::Lexer::new(&text[start..close]) {
        match token.text {
            "," => return (end, true),
            ")" => end = start + token.span.end_offset,
            _ => {}
        }
    }
    (end, false)
}
