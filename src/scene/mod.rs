//! From a shader and a config to a plan of what to draw, with no GPU and no window.

mod analysis;
pub mod assets;
pub mod check;
pub mod config;
mod contract;
mod conventions;
pub mod lights;
pub mod plan;

pub use analysis::{Analyser, Analysis, built_in_partner};
