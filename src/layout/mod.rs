//! Where a struct's bytes lie, for WGSL and Rust alike, and how two structs differ.
//!
//! Both languages are measured into a [`Layout`]. [`rows()`] says which of their fields
//! belong together, and [`compare()`] finds the first [`Difference`]. A [`Comparison`]
//! turns that difference into a diagnostic, with the fixes that `fix` works out.
//!
//! Apart from that, [`emit()`] writes Rust for a WGSL struct, and [`byte_map`] draws one.

mod compare;
mod comparison;
mod difference;
mod emit;
mod finding;
mod fix;
mod map;
mod names;
mod order;
mod rows;
mod scalar;
#[cfg(test)]
mod testing;
mod tree;
mod uniform;

pub use compare::{Strictness, compare};
pub use comparison::Comparison;
pub use difference::{Cause, Difference};
pub use emit::{emit, for_encase_uniform};
pub use fix::SourceCache;
pub use map::{byte_map, byte_map_json};
pub use names::{is_padding, plain, spelt_out, without_type_word, words};
pub use order::smaller_order;
pub use rows::rows;
pub use scalar::{Kind, Scalar};
pub use tree::{
    Elements, Field, FieldAttributes, Layout, OpenTail, Reading, Rules, Shape, round_up,
};
pub use uniform::{UNIFORM_ALIGN, UniformFault, UniformRule, uniform_fault};
