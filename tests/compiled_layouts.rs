//! Layouts, fixes and emitted structs, against what rustc, encase and the GPU really do.

mod advice;
mod compiler;
mod drift;
mod edits;
mod emitted;
mod from_source;
#[cfg(feature = "gpu")]
mod gpu;
mod macros;
mod pair;
mod wgsl;
