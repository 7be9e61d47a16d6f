//! The values that were changed in the panel and are not in the config file yet.

use std::sync::Arc;

use crate::config::{self, Key, Node, Setting, Tweak, Value, default_lights};
use crate::source::Source;

#[derive(Clone, Debug)]
struct Change {
    tweak: Tweak,
    /// What the file had there when the change was made, without spacing and comments.
    in_file: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Tuning {
    changes: Vec<Change>,
    config: Option<(Arc<Source>, Node)>,
}

fn essence(node: &Node) -> String {
    match &node.value {
        Value::List(items) => format!("{:?}", items.iter().map(essence).collect::<Vec<_>>()),
        Value::Record(entries) => {
            format!("{:?}", entries.iter().map(|entry| (&entry.key, essence(&entry.node))).collect::<Vec<_>>())
        }
        plain => format!("{plain:?}"),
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
        self.changes.iter().find(|change| change.tweak.path == path).map(|change| &change.tweak.setting)
    }

    pub fn set(&mut self, path: &[Key], setting: Setting) {
        let change = Change { tweak: Tweak { path: path.into(), setting }, in_file: self.in_file(path) };
        match self.changes.iter_mut().find(|known| known.tweak.path == path) {
            Some(known) => *known = change,
            None => self.changes.push(change),
        }
    }

    /// Forgets every change at or below `path`.
    pub fn reset(&mut self, path: &[Key]) {
        self.changes.retain(|change| !change.tweak.path.starts_with(path));
    }

    pub fn keep(&mut self, wanted: impl Fn(&Tweak) -> bool) {
        self.changes.retain(|change| wanted(&change.tweak));
    }

    fn in_file(&self, path: &[Key]) -> Option<String> {
        config::find(&self.config.as_ref()?.1, path).map(essence)
    }

    /// Takes in a version of the config file. It wins where it has changed too, and those places are named.
    pub fn merge(&mut self, source: Option<&Arc<Source>>) -> Vec<String> {
        if source.map(|new| &new.text) == self.config.as_ref().map(|(known, _)| &known.text) {
            return vec![];
        }
        self.config = source.and_then(|source| Some((source.clone(), config::parse(source).ok()?)));
        let (kept, lost): (_, Vec<_>) = std::mem::take(&mut self.changes)
            .into_iter()
            .partition(|change| self.in_file(&change.tweak.path) == change.in_file);
        self.changes = kept;
        // Where the file now says what the panel did, nothing is lost.
        let is_in_file = |change: &Change| {
            source.is_some_and(|source| {
                config::apply_tweaks(source, std::slice::from_ref(&change.tweak))
                    .is_ok_and(|new| new.text == source.text)
            })
        };
        lost.iter().filter(|change| !is_in_file(change)).map(|change| Key::join(&change.tweak.path)).collect()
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
        let needs_defaults = self.in_file(&lights).is_none_or(|found| found == "Null")
            && self.changes.iter().any(|change| change.tweak.path.starts_with(&lights));
        let defaults = needs_defaults.then(|| Tweak {
            path: lights.to_vec(),
            setting: Setting::List(default_lights().iter().map(light).collect()),
        });
        defaults.into_iter().chain(self.changes.iter().map(|change| change.tweak.clone())).collect()
    }

    /// For the log, as `place = value`.
    pub fn describe(&self) -> String {
        let one = |change: &Change| {
            format!(
                "{} = {:?}",
                Key::join(&change.tweak.path),
                change.tweak.setting.lanes().iter().map(|lane| *lane as f32).collect::<Vec<_>>()
            )
        };
        self.changes.iter().map(one).collect::<Vec<_>>().join(", ")
    }
}
