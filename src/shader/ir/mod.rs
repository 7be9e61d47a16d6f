//! Reading and rewriting naga's IR.

mod build;
mod draft;
mod guard;
mod show;
mod size;
mod trips;
mod twin;
mod usage;
mod visit;

pub use draft::draft;
pub use guard::{guard, plainly_ends, reported_loop};
pub use show::show;
pub use size::refuse_explosive_calls;
pub use twin::twin;
pub use usage::{Indexed, Usage, usage};
pub use visit::functions_mut;
