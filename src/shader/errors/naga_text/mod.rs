//! The one place that reads the text of naga's messages.
//!
//! Elsewhere we match on naga's error types. That is not possible for two kinds of error:
//!
//! - The WGSL parser keeps its error enum private. A `ParseError` is only a message,
//!   labels and notes, and some of those messages hold the `Debug` text of naga's IR.
//! - The validator has far more variants than we word ourselves, and a missing capability
//!   may be at any depth of them. For these we take naga's message, and clean it.
//!
//! So a new version of naga may change what is matched here. The tests of this folder and
//! of `errors` run naga itself, and fail when it does. A message that is no longer
//! recognised reaches the user in naga's own words.

mod debug_text;
mod parser;
mod validator;

pub use parser::{NameKind, ParserMessage};
pub use validator::ValidatorMessage;
