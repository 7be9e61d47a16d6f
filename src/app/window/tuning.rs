//! The values that were changed in the panel and are not in the config file yet.

use std::sync::Arc;

use crate::scene::config::{self, Key, Node, Setting, Tweak, Value, default_lights};
use crate::source::Source;

#[derive(Clone, Debug)]
struct Change {
    tweak: Tweak,
    /// What the file had there when the change was made.
    in_file: Option<Node>,
}

#[derive(Clone, Debug, Default)]
pub struct Tuning {
    changes: Vec<Change>,
    config: Option<Arc<Node>>,
}

/// Whether both are missing, or differ at most in spacing, comments and spelling.
fn say_the_same(a: Option<&Node>, b: Option<&Node>) -> bool {
    let (Some(a), Some(b)) = (a, b) else {
        return a.is_none() && b.is_none();
    };
    match (&a.value, &b.value) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| say_the_same(Some(a), Some(b)))
        }
        (Value::Record(a), Value::Record(b)) => {
            a.len() == b.len()
                && a.iter()
                    .zip(b)
                    .all(|(a, b)| a.key == b.key && say_the_same(Some(&a.node), Some(&b.node)))
        }
        (a, b) => a == b,
    }
}

pub fn floats(lanes: &[f32]) -> Setting {
    Setting::Tuple(lanes.iter().map(|lane| Setting::Float(*lane)).collect())
}

impl Tuning {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    pub fn get(&self, path: &[Key]) -> Option<&Setting> {
        self.changes
            .iter()
            .find(|change| change.tweak.path == path)
            .map(|change| &change.tweak.setting)
    }

    pub fn set(&mut self, path: &[Key], setting: Setting) {
        let change = Change {
            tweak: Tweak {
                path: path.into(),
                setting,
            },
            in_file: self.in_file(path).cloned(),
        };
        match self
            .changes
            .iter_mut()
            .find(|known| known.tweak.path == path)
        {
            Some(known) => *known = change,
            None => self.changes.push(change),
        }
    }

    /// Forgets every change at or below `path`.
    pub fn reset(&mut self, path: &[Key]) {
        self.changes
            .retain(|change| !change.tweak.path.starts_with(path));
    }

    pub fn keep(&mut self, wanted: impl Fn(&Tweak) -> bool) {
        self.changes.retain(|change| wanted(&change.tweak));
    }

    /// Forgets the changes that only repeat what the file says.
    pub fn drop_repeats(&mut self) {
        if let Some(root) = &self.config {
            self.changes.retain(|change| !change.tweak.is_in(root));
        }
    }

    fn in_file(&self, path: &[Key]) -> Option<&Node> {
        config::find(self.config.as_ref()?, path)
    }

    /// Takes in a version of the config file. It wins where it has changed too, and those places are named.
    pub fn merge(&mut self, source: Option<&Arc<Source>>) -> Vec<String> {
        let known = self.config.as_ref().map(|root| &root.span.source);
        if source == known {
            return vec![];
        }
        self.config = source
            .and_then(|source| config::parse(source).ok())
            .map(Arc::new);
        // Where the file now says what the panel did, nothing is lost.
        self.drop_repeats();
        let mut overruled = vec![];
        for change in std::mem::take(&mut self.changes) {
            if say_the_same(self.in_file(&change.tweak.path), change.in_file.as_ref()) {
                self.changes.push(change);
            } else {
                overruled.push(Key::join(&change.tweak.path));
            }
        }
        overruled
    }

    pub fn tweaks(&self) -> Vec<Tweak> {
        let lights = [Key::from("lights")];
        let light = |light: &config::LightConfig| {
            Setting::Record(vec![
                ("direction".into(), floats(&light.direction.to_array())),
                ("color".into(), floats(&light.color.to_array())),
            ])
        };
        // A config with no lights has the default ones, and a change to one must not drop the others.
        let needs_defaults = self
            .in_file(&lights)
            .is_none_or(|found| found.value == Value::Null)
            && self
                .changes
                .iter()
                .any(|change| change.tweak.path.starts_with(&lights));
        let defaults = needs_defaults.then(|| Tweak {
            path: lights.to_vec(),
            setting: Setting::List(default_lights().iter().map(light).collect()),
        });
        defaults
            .into_iter()
            .chain(self.changes.iter().map(|change| change.tweak.clone()))
            .collect()
    }

    /// For the log, as `place = value`.
    pub fn describe(&self) -> String {
        let one = |change: &Change| {
            format!(
                "{} = {:?}",
                Key::join(&change.tweak.path),
                change
                    .tweak
                    .setting
                    .lanes()
                    .iter()
                    .map(|lane| *lane as f32)
                    .collect::<Vec<_>>()
            )
        };
        self.changes.iter().map(one).collect::<Vec<_>>().join(", ")
    }
}
