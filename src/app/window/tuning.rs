//! The values that were changed in the panel and are not in the config file yet.

use std::sync::Arc;

use glam::Vec3;

use crate::scene::config::{self, Key, LightConfig, Node, Setting, Tweak, Value, default_lights};
use crate::scene::plan::Camera;
use crate::source::Source;

/// The panel's unsaved changes, and the version of the config file that they lie over.
#[derive(Clone, Debug, Default)]
pub struct Tuning {
    changes: Vec<Unsaved>,
    /// None if there is no config file, or if it does not parse.
    config: Option<Arc<Node>>,
}

/// One change in the panel.
#[derive(Clone, Debug)]
struct Unsaved {
    tweak: Tweak,
    /// What the file had at that place when the change was made.
    in_file: Option<Node>,
}

impl Tuning {
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn len(&self) -> usize {
        self.changes.len()
    }

    /// The panel's value for a place in the config, if it was changed there.
    pub fn get(&self, path: &[Key]) -> Option<&Setting> {
        let index = self.index_of(path)?;
        Some(&self.changes[index].tweak.setting)
    }

    pub fn set(&mut self, path: &[Key], setting: Setting) {
        let change = Unsaved {
            tweak: Tweak {
                path: path.into(),
                setting,
            },
            in_file: self.in_file(path).cloned(),
        };
        match self.index_of(path) {
            Some(index) => self.changes[index] = change,
            None => self.changes.push(change),
        }
    }

    /// Sets the config's `camera`, with enough digits for the size of the scene.
    pub(super) fn set_camera(&mut self, camera: &Camera) {
        let point = |point| vector(round_for_scene(point, camera.scene_radius));
        for (key, setting) in [
            ("position", point(camera.position)),
            ("target", point(camera.target)),
            ("fov_degrees", Setting::Float(camera.fov_degrees)),
        ] {
            self.set(&["camera".into(), key.into()], setting);
        }
    }

    /// Forgets every change at or below `path`.
    pub(super) fn reset(&mut self, path: &[Key]) {
        self.retain(|tweak| !tweak.path.starts_with(path));
    }

    pub(super) fn reset_all(&mut self) {
        self.changes.clear();
    }

    pub(super) fn retain(&mut self, is_wanted: impl Fn(&Tweak) -> bool) {
        self.changes.retain(|change| is_wanted(&change.tweak));
    }

    /// Forgets the changes that only repeat what the file says.
    pub(super) fn drop_repeats(&mut self) {
        if let Some(root) = &self.config {
            self.changes.retain(|change| !change.tweak.is_in(root));
        }
    }

    /// Takes in a version of the config file. Where the file has changed a value that the
    /// panel has changed too, the file wins. Those places are returned.
    pub fn merge(&mut self, source: Option<&Arc<Source>>) -> Vec<String> {
        let known_source = self.config.as_ref().map(|root| &root.span.source);
        if source == known_source {
            return vec![];
        }
        let root = source.and_then(|source| config::parse(source).ok());
        self.config = root.map(Arc::new);
        // Where the file now says what the panel did, nothing is lost.
        self.drop_repeats();

        let mut overruled = vec![];
        for change in std::mem::take(&mut self.changes) {
            let is_untouched = match (self.in_file(&change.tweak.path), &change.in_file) {
                (Some(now), Some(before)) => say_the_same(now, before),
                (None, None) => true,
                _ => false,
            };
            if is_untouched {
                self.changes.push(change);
            } else {
                overruled.push(Key::join(&change.tweak.path));
            }
        }
        overruled
    }

    /// The changes, as edits to make to the config in this order.
    pub(super) fn tweaks(&self) -> Vec<Tweak> {
        let mut tweaks = vec![];
        // A config with no lights has the default ones. A change to one of those must not
        // drop the others, so they are all written out first.
        let lights = [Key::from("lights")];
        if self.has_change_below(&lights) && !self.file_sets(&lights) {
            tweaks.push(Tweak {
                path: lights.to_vec(),
                setting: Setting::List(default_lights().iter().map(light).collect()),
            });
        }
        tweaks.extend(self.changes.iter().map(|change| change.tweak.clone()));
        tweaks
    }

    /// The changes for the log, as in `ambient = [0.5], camera.target = [0.0, 1.0, 0.0]`.
    pub fn describe(&self) -> String {
        let changes = self.changes.iter();
        let descriptions: Vec<_> = changes.map(|change| describe(&change.tweak)).collect();
        descriptions.join(", ")
    }

    fn index_of(&self, path: &[Key]) -> Option<usize> {
        let mut changes = self.changes.iter();
        changes.position(|change| change.tweak.path == path)
    }

    fn has_change_below(&self, path: &[Key]) -> bool {
        let mut changes = self.changes.iter();
        changes.any(|change| change.tweak.path.starts_with(path))
    }

    fn in_file(&self, path: &[Key]) -> Option<&Node> {
        config::find(self.config.as_ref()?, path)
    }

    fn file_sets(&self, path: &[Key]) -> bool {
        self.in_file(path)
            .is_some_and(|node| node.value != Value::Null)
    }
}

/// Whether two values differ at most in spacing, comments and spelling.
fn say_the_same(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| say_the_same(a, b))
        }
        (Value::Record(a), Value::Record(b)) => {
            let mut pairs = a.iter().zip(b);
            a.len() == b.len()
                && pairs.all(|(a, b)| a.key == b.key && say_the_same(&a.node, &b.node))
        }
        (a, b) => a == b,
    }
}

fn describe(tweak: &Tweak) -> String {
    // `{:?}` gives a float the fewest digits that read back the same, and keeps its `.0`.
    let digits = |lane: f64| format!("{:?}", lane as f32);
    let lanes: Vec<_> = tweak.setting.lanes().into_iter().map(digits).collect();
    format!("{} = [{}]", Key::join(&tweak.path), lanes.join(", "))
}

fn vector(vector: Vec3) -> Setting {
    Setting::floats(&vector.to_array())
}

fn light(light: &LightConfig) -> Setting {
    Setting::Record(vec![
        ("direction".into(), vector(light.direction)),
        ("color".into(), vector(light.color)),
    ])
}

/// Rounds a point to the fourth significant digit of the scene's radius.
fn round_for_scene(point: Vec3, scene_radius: f32) -> Vec3 {
    let decimals = 3.0 - f64::from(scene_radius).log10().floor();
    let factor = 10_f64.powf(decimals);
    point.map(|lane| ((f64::from(lane) * factor).round() / factor) as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(tuning: &mut Tuning, config: &str) -> Vec<String> {
        tuning.merge(Some(&Source::new("s.ron", config)))
    }

    /// The panel has set `ambient` to 0.5, over this config.
    fn with_ambient_changed(config: &str) -> Tuning {
        let mut tuning = Tuning::default();
        merge(&mut tuning, config);
        tuning.set(&["ambient".into()], Setting::Float(0.5));
        tuning
    }

    #[test]
    fn a_change_outlives_an_edit_elsewhere_in_the_file() {
        let mut tuning = with_ambient_changed("(ambient: 0.1)");
        assert!(merge(&mut tuning, "(srgb: false, ambient: 0.10)").is_empty());
        assert_eq!(tuning.describe(), "ambient = [0.5]");
    }

    #[test]
    fn an_edit_of_the_same_value_overrules_the_panel() {
        let mut tuning = with_ambient_changed("(ambient: 0.1)");
        assert_eq!(merge(&mut tuning, "(ambient: 0.2)"), ["ambient"]);
        assert!(tuning.is_empty());
    }

    #[test]
    fn a_file_that_agrees_with_the_panel_overrules_nothing() {
        let mut tuning = with_ambient_changed("()");
        assert!(merge(&mut tuning, "(ambient: 0.5)").is_empty());
        assert!(tuning.is_empty());
    }

    #[test]
    fn a_change_to_a_default_light_writes_out_all_of_them_first() {
        let mut tuning = Tuning::default();
        let path = ["lights".into(), Key::Index(1), "intensity".into()];
        tuning.set(&path, Setting::Float(2.0));
        let tweaks = tuning.tweaks();
        assert_eq!(tweaks[0].path, ["lights".into()]);
        assert_eq!(tweaks[1].path, path);
    }

    #[test]
    fn a_small_scene_gets_more_decimals_than_a_large_one() {
        let point = Vec3::splat(1.234_567);
        assert_eq!(round_for_scene(point, 0.5), Vec3::splat(1.2346));
        assert_eq!(round_for_scene(point, 500.0), Vec3::splat(1.2));
    }
}
