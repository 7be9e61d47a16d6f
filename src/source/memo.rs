//! Results that hold for as long as the files behind them stay the same.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Files, Snapshot};

struct Entry<V> {
    reads: Snapshot,
    value: V,
    used: bool,
    /// The last good build needs it.
    kept: bool,
}

pub struct Memo<K, V>(HashMap<K, Vec<Entry<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    pub fn get(&mut self, key: K, files: &mut Files, compute: impl FnOnce(&mut Files) -> V) -> V {
        let entries = self.0.entry(key).or_default();
        if let Some(entry) = entries.iter_mut().find(|entry| files.replay(&entry.reads)) {
            entry.used = true;
            return entry.value.clone();
        }
        let (value, reads) = files.record(compute);
        entries.push(Entry {
            reads,
            value: value.clone(),
            used: true,
            kept: false,
        });
        value
    }

    /// Keeps only the newest result for each key.
    pub fn sweep_outdated(&mut self) {
        self.0
            .values_mut()
            .for_each(|entries| drop(entries.drain(..entries.len().saturating_sub(1))));
    }

    /// Drops what neither the builds since the last sweep nor the last `good` build used.
    pub fn sweep(&mut self, good: bool) {
        self.0.retain(|_, entries| {
            entries.retain_mut(|entry| {
                let used = std::mem::take(&mut entry.used);
                if good {
                    entry.kept = used;
                }
                used || entry.kept
            });
            !entries.is_empty()
        });
    }
}
