//! From a shader and a config to a plan of what to draw, with no GPU and no window.

mod analysis;
pub mod assets;
pub mod check;
pub mod config;
mod contract;
pub mod conventions;
pub mod lights;
pub mod plan;

#[cfg(feature = "internals")]
pub use analysis::Analysis;
pub use analysis::{Analyser, built_in_partner};
