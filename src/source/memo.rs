//! Results that hold for as long as the files behind them stay the same.

use std::collections::HashMap;
use std::hash::Hash;

use super::{Files, Snapshot};

/// A cache whose results remember which versions of which files they were made from.
///
/// A key may have several results at once, since a build can be repeated on older
/// versions of its files.
pub struct Memo<K, V> {
    /// The results for each key, the newest last.
    entries: HashMap<K, Vec<Entry<V>>>,
}

struct Entry<V> {
    reads: Snapshot,
    value: V,
    used_since_sweep: bool,
    used_by_last_good_build: bool,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
        }
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// The result for `key`, which is computed unless one was made from the files as
    /// they are now. Either way, those files count as read.
    pub fn get(&mut self, key: K, files: &mut Files, compute: impl FnOnce(&mut Files) -> V) -> V {
        let entries = self.entries.entry(key).or_default();
        for entry in entries.iter_mut() {
            if files.replay(&entry.reads) {
                entry.used_since_sweep = true;
                return entry.value.clone();
            }
        }
        let (value, reads) = files.record(compute);
        entries.push(Entry {
            reads,
            value: value.clone(),
            used_since_sweep: true,
            used_by_last_good_build: false,
        });
        value
    }

    /// Keeps only the newest result for each key.
    pub fn sweep_outdated(&mut self) {
        for entries in self.entries.values_mut() {
            let outdated = entries.len().saturating_sub(1);
            entries.drain(..outdated);
        }
    }

    /// Keeps only what was used since the last sweep, and what the last good build
    /// used. `was_good` says whether the build since the last sweep was good.
    pub fn sweep(&mut self, was_good: bool) {
        for entries in self.entries.values_mut() {
            entries.retain_mut(|entry| {
                let was_used = std::mem::take(&mut entry.used_since_sweep);
                if was_good {
                    entry.used_by_last_good_build = was_used;
                }
                was_used || entry.used_by_last_good_build
            });
        }
        self.entries.retain(|_, entries| !entries.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Role;

    /// Asks for a result that reads the file `a`, and says whether it was computed.
    fn computes(memo: &mut Memo<(), ()>, files: &mut Files) -> bool {
        let mut has_computed = false;
        memo.get((), files, |files| {
            files.read("a".as_ref(), Role::Shader).unwrap();
            has_computed = true;
        });
        has_computed
    }

    fn with_one_result() -> (Memo<(), ()>, Files) {
        let mut memo = Memo::default();
        let mut files = Files::default();
        files.provide("a".as_ref(), Role::Shader, "first");
        assert!(computes(&mut memo, &mut files));
        (memo, files)
    }

    #[test]
    fn a_result_holds_until_its_file_changes() {
        let (mut memo, mut files) = with_one_result();
        assert!(!computes(&mut memo, &mut files));
        files.provide("a".as_ref(), Role::Shader, "second");
        assert!(computes(&mut memo, &mut files));
    }

    #[test]
    fn the_files_of_a_remembered_result_count_as_read() {
        let (mut memo, mut files) = with_one_result();
        let (_, reads) = files.with_pinned(Snapshot::default(), |files| computes(&mut memo, files));
        assert_eq!(reads.found().count(), 1);
    }

    #[test]
    fn what_the_last_good_build_used_outlasts_bad_builds() {
        let (mut memo, mut files) = with_one_result();
        memo.sweep(true);
        memo.sweep(false);
        assert!(!computes(&mut memo, &mut files));
    }

    #[test]
    fn what_a_good_build_does_not_use_is_dropped() {
        let (mut memo, mut files) = with_one_result();
        memo.sweep(true);
        memo.sweep(true);
        assert!(computes(&mut memo, &mut files));
    }
}
