//! Walks the tweaks beside the config, and collects the smallest edits that apply them.

use std::collections::HashMap;
use std::sync::Arc;

use super::append::append;
use super::group::{Child, Group};
use super::spelling::Style;
use super::tweak::{Key, Setting};
use crate::diagnostic::{Code, Diagnostic, Edit, Result};
use crate::scene::config::color::{self, ColorSpace};
use crate::scene::config::node::{Node, Value};
use crate::source::Source;

/// The edits to one config so far.
pub struct Writer<'a> {
    text: &'a str,
    style: Style,
    /// No two of them overlap.
    edits: Vec<Edit>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a Arc<Source>) -> Self {
        Self {
            text: &source.text,
            style: Style::of(source),
            edits: vec![],
        }
    }

    /// Applies the tweaks of `group` to `node`, which is at the group's path.
    pub fn apply(&mut self, node: &Node, group: &Group) -> Result<()> {
        if let Some(setting) = group.whole_value() {
            self.replace(node, &setting);
            return Ok(());
        }
        let children = group.children();
        let container = match children.first() {
            Some(child) => child.key.container(node),
            None => node,
        };
        if container.value == Value::Null {
            self.overwrite(container, self.style.new_value(group, None));
            return Ok(());
        }
        if !children.iter().all(|child| takes_key(container, child.key)) {
            return Err(no_place_for_value(container));
        }
        self.apply_inside(container, group, children)
    }

    /// Changes the entries that a record or a list has, and adds those that it lacks.
    fn apply_inside(
        &mut self,
        container: &Node,
        group: &Group,
        children: Vec<Child>,
    ) -> Result<()> {
        let nodes = nodes_by_key(container);
        let (present, missing): (Vec<Child>, Vec<Child>) = children
            .into_iter()
            .partition(|child| nodes.contains_key(child.key));

        // A range has no room for a new key, and the items of a byte string have no text
        // of their own. So these are written anew, in brackets.
        let is_list = matches!(container.value, Value::List(_));
        if !has_brackets(container) && (is_list || !missing.is_empty()) {
            let setting = group.applied_to(numbers_in(container));
            self.overwrite(container, self.style.spell(&setting));
            return Ok(());
        }

        for child in &present {
            self.apply(nodes[child.key], &child.group)?;
        }
        if !missing.is_empty() {
            self.edits.extend(append(container, &missing, &self.style));
        }
        Ok(())
    }

    /// Makes `node` say `setting`. Where the two have one shape, this goes number by
    /// number, which keeps the spacing and the comments between the numbers.
    pub fn replace(&mut self, node: &Node, setting: &Setting) {
        let node = match setting {
            // Here what looks like a newtype is the tuple itself.
            Setting::Tuple(items) | Setting::List(items) if items.len() == 1 => node,
            _ => node.without_newtype(),
        };
        match (&node.value, setting) {
            // A number that keeps its value also keeps its spelling.
            (Value::Number(old), Setting::Float(new)) if *old as f32 == *new => {}
            (Value::Number(old), Setting::Whole(new)) if *old == *new as f64 => {}
            (Value::Text(_), Setting::Color(channels, space))
                if let Some(hex) = as_hex(channels, *space) =>
            {
                self.overwrite(node, format!("\"{hex}\""));
            }
            (_, Setting::Color(channels, _)) => self.replace(node, &Setting::floats(channels)),
            (Value::List(old), Setting::Tuple(new) | Setting::List(new))
                if old.len() == new.len() && has_brackets(node) =>
            {
                for (old_item, new_item) in old.iter().zip(new) {
                    self.replace(old_item, new_item);
                }
            }
            // A flag that the file gives as a boolean stays a boolean.
            (Value::Bool(_), Setting::Whole(0)) => self.overwrite(node, "false".into()),
            (Value::Bool(_), Setting::Whole(1)) => self.overwrite(node, "true".into()),
            _ => self.overwrite(node, self.style.spell(setting)),
        }
    }

    fn overwrite(&mut self, node: &Node, replacement: String) {
        let span = node.span.clone();
        self.edits.push(Edit { span, replacement });
    }

    pub fn changes_nothing(&self) -> bool {
        self.edits
            .iter()
            .all(|edit| edit.span.text() == edit.replacement)
    }

    /// The text after the edits. It is built in one pass, as there may be very many.
    pub fn into_text(mut self) -> String {
        self.edits.sort_by_key(|edit| edit.span.range.start);
        let mut text = String::with_capacity(self.text.len());
        let mut copied_up_to = 0;
        for edit in &self.edits {
            text += &self.text[copied_up_to..edit.span.range.start];
            text += &edit.replacement;
            copied_up_to = edit.span.range.end;
        }
        text + &self.text[copied_up_to..]
    }
}

/// A record takes names, and a list takes indices.
fn takes_key(container: &Node, key: &Key) -> bool {
    match container.value {
        Value::Record(_) => !key.is_index(),
        Value::List(_) => key.is_index(),
        _ => false,
    }
}

fn nodes_by_key(container: &Node) -> HashMap<Key, &Node> {
    match &container.value {
        Value::Record(entries) => entries
            .iter()
            .map(|entry| (Key::Name(entry.key.clone()), &entry.node))
            .collect(),
        Value::List(items) => (0..).map(Key::Index).zip(items).collect(),
        _ => HashMap::new(),
    }
}

/// Every record and list has brackets, except RON's ranges and byte strings.
fn has_brackets(container: &Node) -> bool {
    container.span.text().ends_with([')', ']', '}'])
}

/// What a range or a byte string holds, as a setting.
fn numbers_in(node: &Node) -> Setting {
    match &node.value {
        Value::Number(number) if number.fract() == 0.0 => Setting::Whole(*number as i64),
        Value::Number(number) => Setting::Float(*number as f32),
        Value::List(items) => Setting::List(items.iter().map(numbers_in).collect()),
        Value::Record(entries) => {
            let fields = entries
                .iter()
                .map(|entry| (entry.key.clone(), numbers_in(&entry.node)));
            Setting::Record(fields.collect())
        }
        _ => Setting::Nothing,
    }
}

/// The colour as `#rrggbb`, unless a channel is outside of what hex digits can say.
fn as_hex(channels: &[f32], space: ColorSpace) -> Option<String> {
    if !channels.iter().all(|channel| (0.0..=1.0).contains(channel)) {
        return None;
    }
    let rgba = std::array::from_fn(|index| channels.get(index).copied().unwrap_or(1.0));
    Some(color::to_hex(rgba, space))
}

fn no_place_for_value(node: &Node) -> Diagnostic {
    Diagnostic::error(Code::ConfigType, "a value from the panel has no place here")
        .at(node.span.clone(), "")
        .help("reset it in the panel")
}
