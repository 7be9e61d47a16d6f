//! Keeps the newest good version of the user's files running: a worker builds, and a player draws.

mod compiler;
mod event;
mod player;
mod saves;
mod worker;

pub use event::{Event, Outcome};
pub use player::Player;
pub use worker::Loaded;
