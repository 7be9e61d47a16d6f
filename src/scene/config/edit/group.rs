//! Sorts tweaks into a tree by their paths, one level at a time.

use std::collections::HashMap;

use super::tweak::{Key, Setting, Tweak};

/// The tweaks at or below one place in the config, in the order they were given.
pub struct Group<'a> {
    /// The path of that place, which the path of each tweak starts with.
    pub path: &'a [Key],
    tweaks: Vec<&'a Tweak>,
}

/// A group one level below another, with the key that leads to it.
pub struct Child<'a> {
    pub key: &'a Key,
    pub group: Group<'a>,
}

impl<'a> Group<'a> {
    pub fn at_root(tweaks: &'a [Tweak]) -> Self {
        Self {
            path: &[],
            tweaks: tweaks.iter().collect(),
        }
    }

    /// The new value of this place, if a tweak sets all of it and not only a part.
    pub fn whole_value(&self) -> Option<Setting> {
        let sets_all = |tweak: &&Tweak| tweak.path.len() == self.path.len();
        if !self.tweaks.iter().any(sets_all) {
            return None;
        }
        Some(self.applied_to(Setting::Nothing))
    }

    /// What the tweaks make of `value`, if that is what this place holds.
    pub fn applied_to(&self, mut value: Setting) -> Setting {
        for tweak in &self.tweaks {
            value.set(&tweak.path[self.path.len()..], &tweak.setting);
        }
        value
    }

    /// The groups one key further down. Names come first, in the order of their first
    /// tweaks. Indices follow in rising order.
    pub fn children(&self) -> Vec<Child<'a>> {
        let depth = self.path.len();
        let mut children = vec![];
        let mut index_of_key = HashMap::new();
        for tweak in &self.tweaks {
            let Some(key) = tweak.path.get(depth) else {
                continue;
            };
            let index = *index_of_key.entry(key).or_insert_with(|| {
                let group = Self {
                    path: &tweak.path[..=depth],
                    tweaks: vec![],
                };
                children.push(Child { key, group });
                children.len() - 1
            });
            children[index].group.tweaks.push(tweak);
        }
        // The sort is stable, so the names keep their order.
        children.sort_by_key(|child| match child.key {
            Key::Name(_) => None,
            Key::Index(index) => Some(*index),
        });
        children
    }
}
