//! The user's files: their versions, from the disk or from an editor's buffer, their
//! text, and places in that text.
//!
//! A *build* here is one run of anything that reads the files, such as an analysis.

mod disk;
mod file;
mod files;
mod form;
mod listing;
mod memo;
mod nearness;
mod paths;
mod snapshot;
mod text;

pub use file::{File, ReadError, Role};
pub use files::{Changes, Files, InUse};
pub use form::Form;
pub use listing::{CACHE_TAG, IGNORE_FILES, Listing};
pub use memo::Memo;
pub use nearness::{best, shared_folders};
pub use paths::{SHADER_EXTENSIONS, beside, extension, folder_of, shown};
pub use snapshot::Snapshot;
pub use text::{Source, Span, block_comment_length, printable};
