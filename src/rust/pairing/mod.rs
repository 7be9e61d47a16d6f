//! Finds the candidates for a WGSL struct's partner among a project's Rust structs.
//!
//! It goes by the names of the structs and of their fields, and by where their files are.
//! It never looks at a layout, since a pair that differs must be found too.
//!
//! - `profile` makes a struct's names comparable.
//! - `likeness` weighs what two profiles have in common. The thresholds are there.
//! - `index` holds the profiles of the Rust structs.
//! - `search` goes through the index, outwards from one shader.

mod index;
mod likeness;
mod profile;
mod search;
#[cfg(test)]
mod tests;

pub use index::Index;
pub(super) use search::{Candidates, Search};
