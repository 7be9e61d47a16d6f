//! What can be told of a shader file from its tokens alone.
//!
//! Nothing here fails on bad syntax, so it also serves files that naga rejects: those
//! with preprocessor lines, with old syntax, or with a mistake that needs explaining.

mod annotations;
mod built_in;
mod declarations;
mod file_set;
mod imports;
mod limits;
mod outline;
mod tokens;

pub use annotations::{Annotation, Comment, needs_arguments};
pub use built_in::is_built_in;
pub use declarations::{Declaration, Keyword, Member};
pub use file_set::FileSet;
pub use limits::check_limits;
pub use outline::{Declared, Outline};
pub use tokens::{Token, TokenKind, code_tokens, follows_path_separator, tokens};
