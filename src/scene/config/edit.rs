//! Changes values in a config's text. Only their own characters change, since the parser says where each one is.

mod spelling;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::parse::comment_length;
use super::{ColorSpace, Node, Value, color, parse};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::Source;
use spelling::{INDENT, Style};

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
    Color(Vec<f32>, ColorSpace),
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
            Self::Color(lanes, _) => lanes.iter().map(|lane| (*lane).into()).collect(),
            Self::Tuple(parts) | Self::List(parts) => parts.iter().flat_map(Self::lanes).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, part)| part.lanes()).collect(),
            Self::Nothing => vec![],
        }
    }

    fn floats(lanes: &[f32]) -> Self {
        Self::Tuple(lanes.iter().map(|lane| Self::Float(*lane)).collect())
    }

    /// Sets the part at `path`, and makes whatever leads to it.
    fn put(&mut self, path: &[Key], new: &Self) {
        let Some((key, below)) = path.split_first() else {
            return self.clone_from(new);
        };
        self.part_at(key).put(below, new);
    }

    /// The part that `key` names. It is made if it is missing, and this becomes a list or a record if it must.
    fn part_at(&mut self, key: &Key) -> &mut Self {
        match (&*self, key) {
            (Self::Tuple(_) | Self::List(_), Key::Index(_)) | (Self::Record(_), Key::Name(_)) => {}
            (Self::Color(lanes, _), Key::Index(_)) => *self = Self::floats(lanes),
            (_, Key::Index(_)) => *self = Self::List(vec![]),
            (_, Key::Name(_)) => *self = Self::Record(vec![]),
        }
        match (self, key) {
            (Self::Tuple(parts) | Self::List(parts), Key::Index(index)) => {
                parts.resize(parts.len().max(index + 1), Self::Nothing);
                &mut parts[*index]
            }
            (Self::Record(fields), Key::Name(name)) => {
                let place = fields
                    .iter()
                    .position(|(known, _)| known == name)
                    .unwrap_or(fields.len());
                if place == fields.len() {
                    fields.push((name.clone(), Self::Nothing));
                }
                &mut fields[place].1
            }
            _ => unreachable!("it has just been given the key's kind"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tweak {
    pub path: Vec<Key>,
    pub setting: Setting,
}

impl Tweak {
    /// Whether the config says this already, so that applying it would change no character.
    pub fn is_in(&self, root: &Node) -> bool {
        let Some(node) = find(root, &self.path) else {
            return false;
        };
        let source = &root.span.source;
        let mut writer = Writer::new(source);
        writer.replace(node, &self.setting);
        writer
            .edits
            .iter()
            .all(|edit| source.text[edit.range.clone()] == edit.text)
    }
}

pub fn find<'a>(root: &'a Node, path: &[Key]) -> Option<&'a Node> {
    path.iter().try_fold(root, child)
}

fn child<'a>(node: &'a Node, key: &Key) -> Option<&'a Node> {
    match (&holder_for(node, key).value, key) {
        (Value::Record(entries), Key::Name(name)) => entries
            .iter()
            .find(|entry| entry.key == *name)
            .map(|entry| &entry.node),
        (Value::List(items), Key::Index(index)) => items.get(*index),
        _ => None,
    }
}

/// A name looks through newtypes. An index does not, since it may be meant for a tuple of one item.
fn holder_for<'a>(node: &'a Node, key: &Key) -> &'a Node {
    match key {
        Key::Name(_) => node.without_newtype(),
        Key::Index(_) => node,
    }
}

/// The text is parsed once and copied once. Where tweaks overlap, the later one wins.
pub fn apply_tweaks(source: &Arc<Source>, tweaks: &[Tweak]) -> Result<Arc<Source>> {
    if tweaks.is_empty() {
        return Ok(source.clone());
    }
    let mut writer = Writer::new(source);
    writer.change(
        &parse(source)?,
        &Group {
            path: &[],
            tweaks: tweaks.iter().collect(),
        },
    )?;
    writer.edits.sort_by_key(|edit| edit.range.start);

    let mut text = String::with_capacity(source.text.len());
    let mut copied = 0;
    for edit in writer.edits {
        text += &source.text[copied..edit.range.start];
        text += &edit.text;
        copied = edit.range.end;
    }
    text += &source.text[copied..];
    Ok(Source::new(&source.path, text))
}

/// The tweaks at or below one place in the config, in their order.
struct Group<'a> {
    path: &'a [Key],
    tweaks: Vec<&'a Tweak>,
}

impl<'a> Group<'a> {
    /// The value for this place, if a tweak sets all of it.
    fn whole(&self) -> Option<Setting> {
        let is_set = self
            .tweaks
            .iter()
            .any(|tweak| tweak.path.len() == self.path.len());
        is_set.then(|| self.applied_to(Setting::Nothing))
    }

    fn applied_to(&self, mut setting: Setting) -> Setting {
        for tweak in &self.tweaks {
            setting.put(&tweak.path[self.path.len()..], &tweak.setting);
        }
        setting
    }

    /// The groups one key further down: names in the order of their first tweaks, and indices rising.
    fn parts(&self) -> Vec<(&'a Key, Self)> {
        let depth = self.path.len();
        let mut parts = vec![];
        let mut places = HashMap::new();
        for tweak in &self.tweaks {
            let Some(key) = tweak.path.get(depth) else {
                continue;
            };
            let place = *places.entry(key).or_insert(parts.len());
            if place == parts.len() {
                parts.push((
                    key,
                    Self {
                        path: &tweak.path[..=depth],
                        tweaks: vec![],
                    },
                ));
            }
            parts[place].1.tweaks.push(tweak);
        }
        parts.sort_by_key(|(key, _)| match key {
            Key::Name(_) => None,
            Key::Index(index) => Some(*index),
        });
        parts
    }
}

struct Edit {
    range: Range<usize>,
    text: String,
}

struct Writer<'a> {
    text: &'a str,
    style: Style,
    /// No two of them overlap.
    edits: Vec<Edit>,
}

impl<'a> Writer<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            text: &source.text,
            style: Style::of(source),
            edits: vec![],
        }
    }

    fn change(&mut self, node: &Node, group: &Group) -> Result<()> {
        if let Some(setting) = group.whole() {
            self.replace(node, &setting);
            return Ok(());
        }
        let parts = group.parts();
        let node = parts.first().map_or(node, |(key, _)| holder_for(node, key));
        let children: HashMap<Key, &Node> = match &node.value {
            Value::Record(entries) => entries
                .iter()
                .map(|entry| (entry.key.as_str().into(), &entry.node))
                .collect(),
            Value::List(items) => (0..).map(Key::Index).zip(items).collect(),
            Value::Null => {
                self.overwrite(node, self.style.new_value(group, None));
                return Ok(());
            }
            _ => return Err(no_place(node)),
        };
        let is_list = matches!(node.value, Value::List(_));
        if parts
            .iter()
            .any(|(key, _)| matches!(key, Key::Index(_)) != is_list)
        {
            return Err(no_place(node));
        }
        let (present, missing): (Vec<_>, Vec<_>) = parts
            .into_iter()
            .partition(|(key, _)| children.contains_key(key));
        // A range has no room for a new key, and the items of a byte string have no text of their own.
        if !has_brackets(node) && (is_list || !missing.is_empty()) {
            self.overwrite(node, self.style.spell(&group.applied_to(numbers_of(node))));
            return Ok(());
        }
        for (key, part) in &present {
            self.change(children[key], part)?;
        }
        if !missing.is_empty() {
            self.append(node, children.len(), &missing);
        }
        Ok(())
    }

    /// Number by number where the shapes agree, which keeps the spacing and comments between them.
    fn replace(&mut self, node: &Node, setting: &Setting) {
        let is_one_item =
            matches!(setting, Setting::Tuple(parts) | Setting::List(parts) if parts.len() == 1);
        let node = if is_one_item {
            node
        } else {
            node.without_newtype()
        };
        match (&node.value, setting) {
            (Value::Number(old), Setting::Float(new)) if *old as f32 == *new => {}
            (Value::Number(old), Setting::Whole(new)) if *old == *new as f64 => {}
            (Value::Text(_), Setting::Color(lanes, space))
                if let Some(hex) = hex_of(lanes, *space) =>
            {
                self.overwrite(node, format!("\"{hex}\""));
            }
            (_, Setting::Color(lanes, _)) => self.replace(node, &Setting::floats(lanes)),
            (Value::List(items), Setting::Tuple(parts) | Setting::List(parts))
                if items.len() == parts.len() && has_brackets(node) =>
            {
                for (item, part) in items.iter().zip(parts) {
                    self.replace(item, part);
                }
            }
            (Value::Bool(_), Setting::Whole(number @ (0 | 1))) => {
                self.overwrite(node, (*number == 1).to_string())
            }
            _ => self.overwrite(node, self.style.spell(setting)),
        }
    }

    /// Adds entries after the `count` that `holder` has, on lines of their own if those have theirs.
    fn append(&mut self, holder: &Node, count: usize, parts: &[(&Key, Group)]) {
        let close = holder.span.range.end - 1;
        let is_map = self.text[close..].starts_with('}');
        let last = last_entry(holder);
        let outer_indent = self.indent_at(close);
        let indent = match &last {
            Some(last) => outer_indent
                .and(self.indent_at(last.start))
                .map(str::to_owned),
            None => outer_indent.map(|outer| format!("{outer}{INDENT}")),
        };
        let entries = self
            .style
            .new_entries(parts, count, is_map, indent.as_deref());
        let ending = last.map(|last| self.ending_of_entry(last.end, close));

        let (Some(outer_indent), Some(indent)) = (outer_indent, indent) else {
            match ending {
                Some(ending) => self.append_in_line(&ending, close, &entries.join(", ")),
                None => self.insert(close, entries.join(", ")),
            }
            return;
        };
        let last_comma = match ending {
            Some(Ending {
                has_comma: true, ..
            }) => ",",
            Some(Ending {
                has_comma: false,
                position,
            }) => {
                self.insert(position, ",".into());
                ""
            }
            None => self.style.last_comma(),
        };
        let line_end = self.style.line_end;
        let lines = entries.join(&format!(",{line_end}{indent}"));
        self.insert(
            close - outer_indent.len(),
            format!("{indent}{lines}{last_comma}{line_end}"),
        );
    }

    /// A comment after the last entry is about that one, so the new `entries` follow the comment.
    fn append_in_line(&mut self, ending: &Ending, close: usize, entries: &str) {
        let tail = self.text[ending.position..close].trim_end();
        // Only blanks, a comma and comments can stand here.
        let has_comment = tail.contains('/');
        if !has_comment {
            self.insert(ending.position, format!(", {entries}"));
            return;
        }
        let comma = if ending.has_comma { "" } else { "," };
        let tail_end = ending.position + tail.len();
        if self.text[tail_end..close].contains('\n') {
            // A `//` comment would swallow anything that is added to its line.
            self.insert(ending.position, comma.into());
            self.insert(close, entries.into());
        } else {
            self.insert(tail_end, format!("{comma} {entries}"));
        }
    }

    /// The blanks before `position`, if nothing else is before it in its line.
    fn indent_at(&self, position: usize) -> Option<&'a str> {
        let before = self.text[..position].trim_end_matches([' ', '\t']);
        before
            .ends_with('\n')
            .then(|| &self.text[before.len()..position])
    }

    /// Looks between the last value and the holder's bracket, where each `Some(` round that value is closed.
    fn ending_of_entry(&self, value_end: usize, close: usize) -> Ending {
        let mut ending = Ending {
            position: value_end,
            has_comma: false,
        };
        let mut rest = &self.text[value_end..close];
        while let Some(next) = rest.chars().next() {
            let length = comment_length(rest, !self.style.is_json).unwrap_or(next.len_utf8());
            rest = &rest[length..];
            match next {
                ')' => {
                    ending = Ending {
                        position: close - rest.len(),
                        has_comma: false,
                    }
                }
                ',' => ending.has_comma = true,
                _ => {}
            }
        }
        ending
    }

    fn overwrite(&mut self, node: &Node, text: String) {
        self.edits.push(Edit {
            range: node.span.range.clone(),
            text,
        });
    }

    fn insert(&mut self, position: usize, text: String) {
        self.edits.push(Edit {
            range: position..position,
            text,
        });
    }
}

/// Where an entry ends, and whether a comma follows it.
struct Ending {
    position: usize,
    has_comma: bool,
}

fn last_entry(holder: &Node) -> Option<Range<usize>> {
    match &holder.value {
        Value::Record(entries) => entries
            .last()
            .map(|entry| entry.key_span.range.start..entry.node.span.range.end),
        Value::List(items) => items.last().map(|item| item.span.range.clone()),
        _ => None,
    }
}

/// Every record and list has them, but for RON's ranges and byte strings.
fn has_brackets(node: &Node) -> bool {
    node.span.text().ends_with([')', ']', '}'])
}

/// What a range or a byte string holds.
fn numbers_of(node: &Node) -> Setting {
    match &node.value {
        Value::Number(number) if number.fract() == 0.0 => Setting::Whole(*number as i64),
        Value::Number(number) => Setting::Float(*number as f32),
        Value::List(items) => Setting::List(items.iter().map(numbers_of).collect()),
        Value::Record(entries) => Setting::Record(
            entries
                .iter()
                .map(|entry| (entry.key.clone(), numbers_of(&entry.node)))
                .collect(),
        ),
        _ => Setting::Nothing,
    }
}

fn no_place(holder: &Node) -> Diagnostic {
    Diagnostic::error(Code::ConfigType, "a value from the panel has no place here")
        .at(holder.span.clone(), "")
        .help("reset it in the panel")
}

fn hex_of(lanes: &[f32], space: ColorSpace) -> Option<String> {
    let fits = lanes.iter().all(|lane| (0.0..=1.0).contains(lane));
    let rgba = std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(1.0));
    fits.then(|| color::to_hex(rgba, space))
}
