//! Reading and rewriting naga's IR.

mod build;
mod guard;
mod show;
mod trips;
mod twin;
mod usage;
mod visit;

pub use guard::{guard, reported_loop};
pub use show::show;
pub use twin::twin;
pub use usage::{Indexed, Usage, refuse_explosive_calls, usage};
pub use visit::functions_mut;
