//! A config as a tree of values that know their places, the same for RON and JSON, and
//! the readers that turn one value into a Rust type.

use std::path::PathBuf;

use glam::Vec3;

use super::color::{self, ColorSpace};
use crate::diagnostic::{Code, Diagnostic, Result, count, list};
use crate::layout::plain;
use crate::source::{Span, beside};

/// The most that [`Node::extent`] takes along one axis.
const MAX_EXTENT: u32 = 65535;

/// One value of a config, and the text that it was read from.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

/// The kinds of value that RON and JSON have in common.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `None` or `null`, which keeps a default.
    Null,
    Bool(bool),
    Number(f64),
    /// A string, a character, or a bare word such as `Sphere`.
    Text(String),
    /// A list or a tuple.
    List(Vec<Node>),
    /// A struct, a map or a JSON object. No key stands in it twice.
    Record(Vec<Entry>),
}

/// One key of a record, with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    pub(super) fn placed_key(&self) -> Placed<String> {
        Placed {
            value: self.key.clone(),
            span: self.key_span.clone(),
        }
    }
}

/// A value, and where the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed<T> {
    pub value: T,
    pub span: Span,
}

impl Node {
    /// What a RON newtype such as `Meters(0.5)` holds, or else the node itself.
    ///
    /// A tuple of one item looks the same as a newtype, so a reader that would take such
    /// a tuple must not call this.
    pub fn without_newtype(&self) -> &Self {
        match &self.value {
            Value::List(items) if items.len() == 1 && self.span.text().ends_with(')') => {
                items[0].without_newtype()
            }
            _ => self,
        }
    }

    /// Gives `value` the place of this node.
    pub(super) fn placed<T>(&self, value: T) -> Placed<T> {
        Placed {
            value,
            span: self.span.clone(),
        }
    }

    /// Resolves a path that this node names. It is relative to the config's folder.
    pub(super) fn resolve_path(&self, relative: &str) -> PathBuf {
        beside(&self.span.source.path, relative)
    }

    /// The error for a value of the wrong kind. `what` is a phrase such as "a number".
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match &self.value {
            Value::Null => "nothing".into(),
            Value::Bool(_) => "a boolean".into(),
            Value::Number(_) => format!("`{}`", self.span.text()),
            Value::Text(_) => "text".into(),
            Value::List(items) => format!("a list of {}", count(items.len(), "value")),
            Value::Record(_) => "a record".into(),
        };
        Diagnostic::error(Code::ConfigType, format!("expected {what}, found {found}"))
            .at(self.span.clone(), format!("write {what} here"))
    }

    /// The error for a value of the right kind that cannot be used.
    pub fn invalid(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::ConfigValue, message)
            .at(self.span.clone(), "")
            .help(help)
    }
}

/// The readers. Each gives the node's value as one type, or an error that points at it.
impl Node {
    /// Reads a record with any keys.
    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.without_newtype().value {
            Value::Record(entries) => Ok(entries),
            _ => Err(self.expected("a record of keys and values")),
        }
    }

    /// Reads a list or a tuple of any length.
    pub fn items(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    pub fn text(&self) -> Result<Placed<String>> {
        match &self.without_newtype().value {
            Value::Text(text) => Ok(self.placed(text.clone())),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// Reads one of the words in `choices`, and gives the value that stands beside it.
    pub(super) fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?.value;
        if let Some(value) = look_up(&word, choices) {
            return Ok(value);
        }
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        Err(self.invalid(
            format!("`{word}` is not a choice here"),
            format!("the choices are {}", list(&names)),
        ))
    }

    pub fn boolean(&self) -> Result<bool> {
        match self.without_newtype().value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// Reads a number that is finite as an `f32` too.
    pub fn number(&self) -> Result<f64> {
        match self.without_newtype().value {
            Value::Number(number) if (number as f32).is_finite() => Ok(number),
            Value::Number(_) => Err(self.invalid(
                format!("`{}` is not a finite number", self.span.text()),
                "use a number between -3.4e38 and 3.4e38",
            )),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn float(&self) -> Result<f32> {
        Ok(self.number()? as f32)
    }

    /// Reads a number in `min..=max`.
    pub fn float_within(&self, min: f32, max: f32) -> Result<f32> {
        let number = self.float()?;
        if !(min..=max).contains(&number) {
            return Err(self.invalid(
                format!("{number} is out of range"),
                format!("use a number from {min} to {max}"),
            ));
        }
        Ok(number)
    }

    /// Reads a whole number in `min..=max`.
    pub fn whole(&self, min: u32, max: u32) -> Result<u32> {
        let number = self.number()?;
        let is_in_range = (f64::from(min)..=f64::from(max)).contains(&number);
        if number.fract() != 0.0 || !is_in_range {
            return Err(self.expected(&format!("a whole number from {min} to {max}")));
        }
        Ok(number as u32)
    }

    /// Reads exactly `N` numbers, each with `read`.
    pub fn array<T: Default + Copy, const N: usize>(
        &self,
        read: impl Fn(&Node) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = match &self.without_newtype().value {
            Value::List(items) if items.len() == N => items,
            _ => return Err(self.expected(&format!("{N} numbers"))),
        };
        let mut array = [T::default(); N];
        for (element, item) in array.iter_mut().zip(items) {
            *element = read(item)?;
        }
        Ok(array)
    }

    pub fn vec3(&self) -> Result<Vec3> {
        self.array(Self::float).map(Vec3::from_array)
    }

    /// Reads one to three counts, along x, y and z. Those that are left out are 1.
    pub(super) fn extent(&self) -> Result<[u32; 3]> {
        let items = match &self.value {
            Value::List(items) => items.as_slice(),
            _ => std::slice::from_ref(self),
        };
        if !(1..=3).contains(&items.len()) {
            return Err(self.expected("one to three whole numbers"));
        }
        let mut extent = [1; 3];
        for (count, item) in extent.iter_mut().zip(items) {
            *count = item.whole(1, MAX_EXTENT)?;
        }
        Ok(extent)
    }

    /// Reads a colour as red, green, blue and alpha in `space`.
    ///
    /// Three or four numbers stay as they are. `"#rrggbb"` is converted from sRGB.
    pub fn color(&self, space: ColorSpace) -> Result<[f32; 4]> {
        match &self.without_newtype().value {
            Value::Text(text) => color::from_hex(text, space).ok_or_else(|| {
                self.invalid(
                    format!("`{text}` is not a colour"),
                    "write \"#rrggbb\", or three numbers",
                )
            }),
            Value::List(items) if items.len() == 4 => self.array(Self::float),
            Value::List(items) if items.len() == 3 => Ok(self.vec3()?.extend(1.0).to_array()),
            _ => Err(self.expected("a colour, as three numbers or \"#rrggbb\"")),
        }
    }
}

/// Finds `word` in a table, whatever its case and its underscores.
pub(super) fn look_up<T: Clone>(word: &str, table: &[(&str, T)]) -> Option<T> {
    let word = plain(word);
    let (_, value) = table.iter().find(|(name, _)| plain(name) == word)?;
    Some(value.clone())
}
