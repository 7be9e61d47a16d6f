//! The seeds of the seeded tests, both beside the code and in tests/.

use std::ops::Range;

/// The seeds of a test: `usual` of them, times `WGSLIVE_ROUNDS` if that is set.
pub fn seeds(usual: u64) -> Range<u64> {
    let factor = match std::env::var("WGSLIVE_ROUNDS") {
        Ok(factor) => factor.parse().expect("WGSLIVE_ROUNDS is a whole number"),
        Err(_) => 1,
    };
    0..usual * factor
}
