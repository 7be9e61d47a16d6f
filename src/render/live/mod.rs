//! Keeps the newest good version of the user's files running: a worker builds, and a player draws.

mod compiler;
mod player;
mod worker;

pub use player::{News, Player};
pub use worker::Loaded;
