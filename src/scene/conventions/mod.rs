//! What wgslive makes of a shader that tells it nothing: the well-known names, the
//! defaults, and every guess.
//!
//! | File | Decides |
//! |---|---|
//! | `uniforms` | What a field of a buffer means, such as `time` or `view_proj` |
//! | `defaults` | The value and the control of a field or an override that nothing sets |
//! | `buffers` | The length of a runtime-sized array |
//! | `textures` | What a texture holds |
//! | `targets` | The size and the format of a texture that a pass writes |
//! | `draws` | How many vertices and instances are drawn, where no array says |
//! | `vertex_inputs` | Which attribute of the mesh each input of a vertex stage gets |
//! | `fragment_inputs` | What a fragment stage's inputs get if it has no vertex stage |
//! | `entry_points` | Which entry points run, which run together, and which run once |
//! | `guess` | What the user is told of each guess, and the reason for it |
//!
//! A rule goes by a whole name or by whole words of a name, and never by a part of a
//! word. docs/names.md lists the same names for users, and a test keeps it complete.
//!
//! Four rules look at the other passes or at what is bound, so they are in `plan::steps`:
//!
//! | Rule | Decides |
//! |---|---|
//! | `StagedPass::draws_quad` | Whether a 2D position gets a quad or the mesh |
//! | `TargetSearch::compute_output` | Which texture shows a compute stage's picture |
//! | `work::counts` | How many vertices and instances an array asks for |
//! | `work::dispatch` | Which [`Area`] a compute stage covers |

pub mod buffers;
pub mod defaults;
pub mod draws;
pub mod entry_points;
pub mod fragment_inputs;
mod guess;
#[cfg(test)]
mod manual;
pub mod targets;
pub mod textures;
pub mod uniforms;
pub mod vertex_inputs;
mod words;

pub use guess::{Area, Guess};
