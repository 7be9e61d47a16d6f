//! A change to a config as data: the path to a value, and the new value.

use crate::scene::config::color::ColorSpace;
use crate::scene::config::node::{Node, Value};

/// A new value for one place in a config, such as a slider of the panel gives.
#[derive(Clone, Debug, PartialEq)]
pub struct Tweak {
    /// The keys that lead from the top of the config to the value.
    pub path: Vec<Key>,
    pub setting: Setting,
}

/// One step of a path: into a record by name, or into a list by index.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(String),
    Index(usize),
}

impl Key {
    /// Writes a path for the user, as in `lights[0].color`.
    pub fn join(path: &[Self]) -> String {
        let mut text = String::new();
        for key in path {
            match key {
                Self::Name(name) => text += &format!(".{name}"),
                Self::Index(index) => text += &format!("[{index}]"),
            }
        }
        text.trim_start_matches('.').into()
    }

    pub(super) fn is_index(&self) -> bool {
        matches!(self, Self::Index(_))
    }

    /// The node to look this key up in. For a name, that is what a newtype holds. For an index
    /// it is the node itself, since what looks like a newtype may be a tuple of one item.
    pub(super) fn container<'a>(&self, node: &'a Node) -> &'a Node {
        match self {
            Self::Name(_) => node.without_newtype(),
            Self::Index(_) => node,
        }
    }
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

/// The value at `path`, if the config has one there.
pub fn find<'a>(root: &'a Node, path: &[Key]) -> Option<&'a Node> {
    let mut node = root;
    for key in path {
        node = match (&key.container(node).value, key) {
            (Value::Record(entries), Key::Name(name)) => {
                &entries.iter().find(|entry| entry.key == *name)?.node
            }
            (Value::List(items), Key::Index(index)) => items.get(*index)?,
            _ => return None,
        };
    }
    Some(node)
}

/// A value to write into a config. Unlike a [`Value`], it says how it is to be spelt.
#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Float(f32),
    Whole(i64),
    Bool(bool),
    /// It is written as `"#rrggbb"` where the file has that form, and else as numbers.
    Color(Vec<f32>, ColorSpace),
    Tuple(Vec<Setting>),
    List(Vec<Setting>),
    Record(Vec<(String, Setting)>),
    /// `None` or `null`, for an item of a list that keeps its default.
    Nothing,
}

impl Setting {
    /// A tuple of floats, which is how a vector is written.
    pub fn floats(numbers: &[f32]) -> Self {
        Self::Tuple(numbers.iter().copied().map(Self::Float).collect())
    }

    /// All the numbers in the value, in their order. A boolean is 0 or 1.
    pub fn lanes(&self) -> Vec<f64> {
        match self {
            Self::Float(number) => vec![f64::from(*number)],
            Self::Whole(number) => vec![*number as f64],
            Self::Bool(value) => vec![f64::from(*value)],
            Self::Color(channels, _) => channels.iter().copied().map(f64::from).collect(),
            Self::Tuple(items) | Self::List(items) => items.iter().flat_map(Self::lanes).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, value)| value.lanes()).collect(),
            Self::Nothing => vec![],
        }
    }

    /// Sets the part at `path`, and makes the lists and records that lead to it.
    pub(super) fn set(&mut self, path: &[Key], new: &Self) {
        let mut part = self;
        for key in path {
            part = match key {
                Key::Index(index) => part.item_mut(*index),
                Key::Name(name) => part.field_mut(name),
            };
        }
        part.clone_from(new);
    }

    /// The item at `index`. This value becomes a list, or a longer one, if it must.
    fn item_mut(&mut self, index: usize) -> &mut Self {
        match self {
            Self::Tuple(items) | Self::List(items) => {
                if items.len() <= index {
                    items.resize(index + 1, Self::Nothing);
                }
                &mut items[index]
            }
            Self::Color(channels, _) => {
                *self = Self::floats(channels);
                self.item_mut(index)
            }
            _ => {
                *self = Self::List(vec![]);
                self.item_mut(index)
            }
        }
    }

    /// The field `name`. This value becomes a record, or gains the field, if it must.
    fn field_mut(&mut self, name: &str) -> &mut Self {
        let Self::Record(fields) = self else {
            *self = Self::Record(vec![]);
            return self.field_mut(name);
        };
        let index = match fields.iter().position(|(known, _)| known == name) {
            Some(index) => index,
            None => {
                fields.push((name.into(), Self::Nothing));
                fields.len() - 1
            }
        };
        let (_, value) = &mut fields[index];
        value
    }
}
