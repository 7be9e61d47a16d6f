//! Other versions of a stage, which draw an edit before its exact code is compiled.
//!
//! Both are made from the exact module after its loops have been guarded.

mod draft;
mod twin;

pub use draft::draft;
pub use twin::{LiftedNumbers, lift_numbers};
