//! A cache that forgets whatever a whole frame has not asked for.

use std::collections::HashMap;
use std::hash::Hash;

/// Keeps the values that this frame or the last one has used.
pub struct Recent<K, V> {
    this_frame: HashMap<K, V>,
    last_frame: HashMap<K, V>,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self {
            this_frame: HashMap::new(),
            last_frame: HashMap::new(),
        }
    }
}

impl<K: Hash + Eq, V> Recent<K, V> {
    pub fn get_or_make(&mut self, key: K, make: impl FnOnce(&K) -> V) -> &mut V {
        let entry = self.this_frame.entry(key);
        entry.or_insert_with_key(|key| self.last_frame.remove(key).unwrap_or_else(|| make(key)))
    }

    pub fn end_frame(&mut self) {
        self.last_frame = std::mem::take(&mut self.this_frame);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_stays_while_each_frame_uses_it() {
        let mut cache = Recent::default();
        for frame in 0..3 {
            assert_eq!(*cache.get_or_make("key", |_| frame), 0);
            cache.end_frame();
        }
    }

    #[test]
    fn a_value_goes_after_one_frame_without_it() {
        let mut cache = Recent::default();
        cache.get_or_make("key", |_| "old");
        cache.end_frame();
        cache.end_frame();
        assert_eq!(*cache.get_or_make("key", |_| "new"), "new");
    }
}
