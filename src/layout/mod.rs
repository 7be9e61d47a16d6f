//! Where a struct's bytes lie: one tree for WGSL and Rust, and one comparison.

mod bytes;
mod compare;
mod comparison;
mod emit;
mod finding;
mod fix;
mod map;
mod names;
mod rows;
mod tree;
mod uniform;

pub use compare::{Cause, Difference, Strictness, compare};
pub use comparison::Comparison;
pub use emit::{emit, for_encase_uniform};
pub use map::{byte_map, byte_map_json, smaller_order};
pub use names::{plain, spelt_out, without_type_word, words};
pub use rows::rows;
pub use tree::{
    Field, FieldAttributes, Kind, Layout, Reading, Rules, Scalar, Shape, is_padding, round_up,
};
pub use uniform::{UniformFault, UniformRule, uniform_fault};
