//! Runs the state machines of [`crate::reload`] on real threads and a real GPU.
//!
//! The [`Player`] draws, on its caller's thread. It starts a worker thread, which watches
//! the files and analyses them, and which starts a thread for each compile.

mod compiler;
mod executor;
mod player;
#[cfg(test)]
mod tests;
mod worker;

pub use player::Player;

/// A scene, and what it was made from.
pub type Loaded = crate::reload::Loaded<super::Scene>;
