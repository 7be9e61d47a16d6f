//! The value that the config gives to a buffer.

use std::collections::HashMap;

use super::PassAmongOthers;
use crate::layout::Layout;
use crate::scene::config::{Config, Entry, Key, Node, Value};

/// A buffer's value in the config, if it has one.
pub struct GivenBuffer {
    /// Where the value is in the config, or where the panel would write it.
    pub path: Vec<Key>,
    pub node: Option<Node>,
}

impl GivenBuffer {
    /// The value of the variable with this name. The fields that the pass sets replace the
    /// shared ones.
    pub(super) fn find(name: &str, current: PassAmongOthers, config: &Config) -> Self {
        let path = vec![Key::from("uniforms"), Key::from(name)];
        let shared = value_of(name, &config.uniforms).cloned();
        let Some(own) = value_of(name, &current.pass.staged.config.uniforms) else {
            return Self { path, node: shared };
        };
        let mut own = own.clone();
        if let Some(shared) = shared {
            add_missing_fields(&mut own, shared);
        }
        let mut own_path = vec![Key::from("passes"), Key::Index(current.index)];
        own_path.extend(path);
        Self {
            path: own_path,
            node: Some(own),
        }
    }

    /// How many values it lists for the array that ends the buffer's type.
    pub fn listed_length(&self, layout: &Layout) -> Option<u64> {
        let mut node = self.node.as_ref()?;
        let mut layout = layout;
        while let Some(last) = layout.fields().last() {
            node = value_of(&last.name, node.entries().ok()?)?;
            layout = &last.layout;
        }
        // A binding must have room for one element.
        Some(node.items().ok()?.len().max(1) as u64)
    }
}

fn value_of<'a>(name: &str, entries: &'a [Entry]) -> Option<&'a Node> {
    let entry = entries.iter().find(|entry| entry.key == name)?;
    Some(&entry.node)
}

/// Gives a pass's own value the fields of the shared one that it lacks, at any depth.
fn add_missing_fields(own: &mut Node, shared: Node) {
    if own.value == Value::Null {
        *own = shared;
        return;
    }
    let (Value::Record(own_fields), Value::Record(shared_fields)) = (&mut own.value, shared.value)
    else {
        return;
    };
    let names = own_fields.iter().map(|field| field.key.clone());
    let index_by_name: HashMap<String, usize> = names.zip(0..).collect();
    for field in shared_fields {
        match index_by_name.get(&field.key) {
            Some(index) => add_missing_fields(&mut own_fields[*index].node, field.node),
            None => own_fields.push(field),
        }
    }
}
