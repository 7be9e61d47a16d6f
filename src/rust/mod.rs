//! Reads a Rust project, pairs its structs with the shaders', and judges each pair.
//!
//! That whole job is called an *audit*, and [`Auditor::run`] does it. A WGSL struct's
//! *partner* is the Rust struct whose bytes a program writes into its buffer.
//!
//! 1. `find` and `walk` list the files under the user's paths.
//! 2. `survey` works out the shaders' structs, and how they are bound and read.
//! 3. `gather` scans the Rust files with `types`, and indexes their structs.
//! 4. `pairing` looks up the candidates for each WGSL struct's partner.
//! 5. `judge` measures the candidates, and compares them with the WGSL struct.
//! 6. `report` holds the verdicts and the findings.
//!
//! `compiled` and `asserted` serve `assert_layout!`, which needs no audit: there the
//! compiler measures the Rust type, and the user names the pair.

mod asserted;
mod audit;
pub mod compiled;
mod find;
mod gather;
mod judge;
mod manifest;
mod options;
mod pairing;
mod report;
mod survey;
pub mod types;
mod walk;

pub(crate) use asserted::compare_with_compiled;
pub use audit::Auditor;
#[cfg(feature = "internals")]
pub use gather::Gatherer;
pub use options::{Pair, RustOptions};
pub use report::{Doubts, Partner, Report, Verdict, cannot_be_measured};
pub use survey::{Shaders, Survey};
