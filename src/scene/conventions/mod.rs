//! What wgslive makes of a shader that tells it nothing: the well-known names, the
//! defaults, and every guess.
//!
//! | File | Decides |
//! |---|---|
//! | `uniforms` | What a field of a buffer means, such as `time` or `view_proj` |
//! | `defaults` | The value of a field that nothing sets, and which fields are colours or switches |
//! | `buffers` | The length of an array that has none |
//! | `textures` | What a texture holds |
//! | `vertex_inputs` | Which attribute of the mesh each input of a vertex stage gets |
//! | `fragment_inputs` | What each input of a fragment stage gets if it has no vertex stage |
//! | `entry_points` | Which entry points belong together, and which run only once |
//! | `guess` | What the user is told of each guess, and the reason for it |
//!
//! A rule goes by a whole name or by whole words of a name, and never by a part of a
//! word. docs/names.md lists the same names for users, and a test keeps it complete.

pub mod buffers;
pub mod defaults;
pub mod entry_points;
pub mod fragment_inputs;
mod guess;
#[cfg(test)]
mod manual;
pub mod textures;
pub mod uniforms;
pub mod vertex_inputs;
mod words;

pub use guess::{Area, Guess};
