//! A config as values with places, the same for RON and JSON, and the ways to read one.

use super::ColorSpace;
use crate::diagnostic::{Code, Diagnostic, Result, count, list};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Record(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

/// A value, and where the user wrote it.
#[derive(Clone, Debug, PartialEq)]
pub struct Placed<T> {
    pub value: T,
    pub span: Span,
}

/// The entries of a record whose keys are all known.
pub struct Record<'a>(&'a [Entry]);

/// Where each key of a record is, so that a warning can point at one that turns out to do nothing.
#[derive(Clone, Debug, Default)]
pub struct Keys(Vec<Placed<String>>);

impl Keys {
    pub fn span(&self, key: &str) -> Option<Span> {
        self.0
            .iter()
            .find(|placed| placed.value == key)
            .map(|placed| placed.span.clone())
    }

    pub fn and(&self, others: &Self) -> Self {
        Self([&self.0[..], &others.0].concat())
    }
}

impl<'a> Record<'a> {
    /// Those that have a value.
    pub fn keys(&self) -> Keys {
        let given = self
            .0
            .iter()
            .filter(|entry| entry.node.value != Value::Null);
        Keys(
            given
                .map(|entry| Placed {
                    value: entry.key.clone(),
                    span: entry.key_span.clone(),
                })
                .collect(),
        )
    }

    pub fn node(&self, key: &str) -> Option<&'a Node> {
        self.0
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| &entry.node)
            .filter(|node| node.value != Value::Null)
    }

    pub fn get<T>(&self, key: &str, read: impl FnOnce(&'a Node) -> Result<T>) -> Result<Option<T>> {
        self.node(key).map(read).transpose()
    }
}

impl Node {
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

    pub fn invalid(&self, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::ConfigValue, message)
            .at(self.span.clone(), "")
            .help(help)
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.without_newtype().value {
            Value::Record(entries) => Ok(entries),
            _ => Err(self.expected("a record of keys and values")),
        }
    }

    pub fn record(&self, keys: &[&str]) -> Result<Record<'_>> {
        let entries = self.entries()?;
        match entries
            .iter()
            .find(|entry| !keys.contains(&entry.key.as_str()))
        {
            Some(entry) => Err(Diagnostic::error(
                Code::ConfigKey,
                format!("unknown key `{}`", entry.key),
            )
            .at(entry.key_span.clone(), "")
            .suggest(&entry.key, keys.iter().copied())),
            None => Ok(Record(entries)),
        }
    }

    pub fn items(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    pub fn text(&self) -> Result<Placed<String>> {
        match &self.without_newtype().value {
            Value::Text(text) => Ok(Placed {
                value: text.clone(),
                span: self.span.clone(),
            }),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// One of a few words, in any case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T> {
        let word = self.text()?.value;
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let chosen = choices
            .iter()
            .find(|(name, _)| crate::layout::plain(name) == crate::layout::plain(&word));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            self.invalid(
                format!("`{word}` is not a choice here"),
                format!("the choices are {}", list(&names)),
            )
        })
    }

    pub fn boolean(&self) -> Result<bool> {
        match self.without_newtype().value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// A number that is finite as an `f32` too.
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

    pub fn float_within(&self, least: f32, most: f32) -> Result<f32> {
        let number = self.float()?;
        let help = format!("use a number from {least} to {most}");
        (least..=most)
            .contains(&number)
            .then_some(number)
            .ok_or_else(|| self.invalid(format!("{number} is out of range"), help))
    }

    pub fn whole(&self, least: u32, most: u32) -> Result<u32> {
        let number = self.number()?;
        if number.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(&number) {
            Ok(number as u32)
        } else {
            Err(self.expected(&format!("a whole number from {least} to {most}")))
        }
    }

    pub fn array<T: Default + Copy, const N: usize>(
        &self,
        read: impl Fn(&Node) -> Result<T>,
    ) -> Result<[T; N]> {
        let items = self
            .without_newtype()
            .items()
            .ok()
            .filter(|items| items.len() == N)
            .ok_or_else(|| self.expected(&format!("{N} numbers")))?;
        let mut array = [T::default(); N];
        for (slot, item) in array.iter_mut().zip(items) {
            *slot = read(item)?;
        }
        Ok(array)
    }

    pub fn vec3(&self) -> Result<glam::Vec3> {
        self.array(Self::float).map(glam::Vec3::from_array)
    }

    /// Red, green, blue and alpha in `space`. Three or four numbers stay as they are, and `"#rrggbb"` is in sRGB.
    pub fn color(&self, space: ColorSpace) -> Result<[f32; 4]> {
        match &self.without_newtype().value {
            Value::Text(text) => super::color::from_hex(text, space).ok_or_else(|| {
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
