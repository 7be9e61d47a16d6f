//! The program: its commands, its window and its exports. Only this folder prints or exits.

pub mod cli;
#[cfg(feature = "gpu")]
pub mod export;
#[cfg(feature = "gpu")]
mod reporter;
mod terminal;
#[cfg(feature = "gpu")]
pub mod window;
