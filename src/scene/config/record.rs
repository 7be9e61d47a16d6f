//! Reads a record key by key, and reports a key that nothing has asked for.

use super::node::{Entry, Node, Placed, Value};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::Span;

impl Node {
    /// Reads this node as a record, whose known keys are those that `read` asks for.
    ///
    /// Any other key is an error, and its help lists the known keys or picks the nearest.
    /// So `read` must ask for every key that is allowed here, whatever the others hold.
    pub(super) fn record<'a, T>(&'a self, read: impl FnOnce(&mut Record<'a>) -> T) -> Result<T> {
        let mut record = Record {
            entries: self.entries()?,
            known_keys: vec![],
            first_error: None,
        };
        let value = read(&mut record);
        record.check_keys()?;
        match record.first_error {
            Some(error) => Err(error),
            None => Ok(value),
        }
    }
}

/// A record that is being read.
pub(super) struct Record<'a> {
    entries: &'a [Entry],
    /// The keys that have been asked for so far.
    known_keys: Vec<&'static str>,
    /// A wrong value does not end the reading, since every key has to become known.
    first_error: Option<Diagnostic>,
}

impl<'a> Record<'a> {
    /// Makes `key` known, and reads its value if it has one.
    ///
    /// A value that `read` refuses gives `None` here, and [`Node::record`] reports it.
    pub fn get<T>(
        &mut self,
        key: &'static str,
        read: impl FnOnce(&'a Node) -> Result<T>,
    ) -> Option<T> {
        self.known_keys.push(key);
        match read(self.peek(key)?) {
            Ok(value) => Some(value),
            Err(error) => {
                self.first_error.get_or_insert(error);
                None
            }
        }
    }

    /// Like [`Self::get`], for a key that holds settings by the names of variables.
    pub fn get_named<T>(
        &mut self,
        key: &'static str,
        read: fn(&Node) -> Result<T>,
    ) -> Vec<Named<T>> {
        self.get(key, |node| read_named(node, read))
            .unwrap_or_default()
    }

    /// Like [`Self::get`], for a key that holds entries which are read later.
    pub fn get_entries(&mut self, key: &'static str) -> Vec<Entry> {
        self.get(key, Node::entries).unwrap_or_default().to_vec()
    }

    /// The value of `key`, without making the key known. `None` and `null` are no value.
    pub fn peek(&self, key: &str) -> Option<&'a Node> {
        let entry = self.given_entries().find(|entry| entry.key == key)?;
        Some(&entry.node)
    }

    /// The places of the keys that have a value.
    pub fn keys(&self) -> KeySpans {
        KeySpans(self.given_entries().map(Entry::placed_key).collect())
    }

    fn given_entries(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.entries
            .iter()
            .filter(|entry| entry.node.value != Value::Null)
    }

    fn check_keys(&self) -> Result<()> {
        for entry in self.entries {
            if !self.known_keys.contains(&entry.key.as_str()) {
                let message = format!("unknown key `{}`", entry.key);
                return Err(Diagnostic::error(Code::ConfigKey, message)
                    .at(entry.key_span.clone(), "")
                    .suggest(&entry.key, self.known_keys.iter().copied()));
            }
        }
        Ok(())
    }
}

/// Where each key of a record is, so that a warning can point at a key that turns out
/// to do nothing.
#[derive(Clone, Debug, Default)]
pub struct KeySpans(Vec<Placed<String>>);

impl KeySpans {
    /// The place of `key`, if the record gives it a value.
    pub fn span(&self, key: &str) -> Option<Span> {
        let placed = self.0.iter().find(|placed| placed.value == key)?;
        Some(placed.span.clone())
    }

    /// These keys, and then `others`. A key that both have keeps its place in these.
    pub(super) fn followed_by(&self, others: &Self) -> Self {
        Self(self.0.iter().chain(&others.0).cloned().collect())
    }
}

/// The settings of one of the shader's variables, with the variable's name.
#[derive(Clone, Debug)]
pub struct Named<T> {
    pub name: Placed<String>,
    pub settings: T,
}

/// Finds the settings of the variable `name`.
pub fn settings_of<'a, T>(all: &'a [Named<T>], name: &str) -> Option<&'a T> {
    let named = all.iter().find(|named| named.name.value == name)?;
    Some(&named.settings)
}

fn read_named<T>(node: &Node, read: fn(&Node) -> Result<T>) -> Result<Vec<Named<T>>> {
    let mut all = vec![];
    for entry in node.entries()? {
        all.push(Named {
            name: entry.placed_key(),
            settings: read(&entry.node)?,
        });
    }
    Ok(all)
}
