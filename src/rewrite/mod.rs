//! Rewrites naga's IR, so that each entry point of a valid shader becomes a [`Stage`]
//! that is ready for a driver.
//!
//! `stage/build.rs` runs the rewrites, and is the place to start reading. `ir/` has the
//! tools that they share.

mod ir;
mod loops;
mod own_slots;
mod previews;
mod samplers;
mod show;
#[cfg(test)]
mod snippets;
mod stage;
mod tables;
mod usage;
mod zeros;

pub use loops::{Loops, SOFTWARE_LOOP_LIMIT};
pub use own_slots::{CAMERA_BINDING, FIRST_RESERVED, numbers_slot, report_slot};
pub use stage::{Stage, StageCache, StageCode, StageOptions};
pub use usage::{Indexed, Usage};
