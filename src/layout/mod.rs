//! Where a struct's bytes lie: one tree for WGSL and Rust, and one comparison.

mod compare;
#[doc(hidden)]
pub mod compiled;
mod emit;
mod finding;
mod fix;
pub mod lights;
mod map;
mod rows;
pub mod rust;
mod tree;

pub use compare::{Cause, Demand, Difference, compare};
pub use emit::emit;
pub use map::{byte_map, byte_map_json, smaller_order};
pub use rows::{abbreviates, plain, rows, words};
pub use tree::{Field, Kind, Layout, Rules, Scalar, Shape, is_padding, round_up};
