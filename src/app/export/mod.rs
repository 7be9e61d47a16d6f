//! Pictures and videos from a scene.
//!
//! A [`Job`] says what to write. `run` draws its frames, `pixels` and `palette` convert
//! them, and `sink` sends them into files, a GIF or ffmpeg. Every file is written as a
//! [`PendingFile`], so none is ever left half written.

mod failure;
mod job;
mod links;
mod live;
mod names;
mod palette;
mod pending;
mod pixels;
mod run;
mod sink;
mod unfinished;
mod video;

pub use failure::Failure;
pub use job::{Job, Kind};
pub use live::LivePicture;
pub(super) use pending::{PendingFile, write_new};
pub(super) use pixels::{Alpha, Encoding};
pub use unfinished::abandon;
