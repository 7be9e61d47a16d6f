//! Reads a Rust project, pairs its structs with those of the shaders, and judges each pair.

mod audit;
#[doc(hidden)]
pub mod compiled;
mod gather;
mod pairing;
pub mod types;
mod walk;

pub use audit::{Auditor, Judged, Pair, Partner, Report, Verdict};
pub use gather::{Gatherer, RustOptions, others_than};
pub use pairing::Index;
pub use walk::is_excluded;
