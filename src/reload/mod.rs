//! Which versions of the user's files run, and which events follow.

mod event;
mod saves;

pub use event::{Change, Event, Outcome};
pub use saves::Saves;
