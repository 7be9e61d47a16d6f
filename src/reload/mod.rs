//! Which versions of the user's files run, and which events follow.
//!
//! This is all of the policy, as two state machines with no thread, clock or GPU in them.
//! [`Reloader`] turns saves into scenes, and [`Playback`] decides which scene is drawn.
//! `render::live` runs each on its thread, carries the messages between them, and does
//! the work that the reloader asks of its [`Executor`].
//!
//! ```text
//!   saves, finished compiles
//!              |                  Update
//!              v             -------------->
//!          Reloader                           Playback --> frames, events
//!              |             <--------------
//!              v              Drawn, Refused
//!   Executor: analyse, compile
//! ```

mod event;
mod executor;
mod job;
mod message;
mod pipelines;
mod plan;
mod playback;
mod refusals;
mod reloader;
mod saves;
#[cfg(test)]
mod tests;

pub use event::{Change, Event, Outcome};
pub use executor::{Analysis, Executor};
pub use job::{Compiled, Job, Task};
pub use message::{Input, Loaded, Update};
pub use plan::{Key, PassKeys, Plan};
pub use playback::Playback;
pub use reloader::{Next, Reloader};
