//! Layouts of Rust types, read from source with syn, or from the names that the compiler
//! gives them.
//!
//! `prescan` makes sure that syn can take a file, and `scan` reduces the file to the
//! items of `syntax`. A [`Project`] holds many files, and `resolve` finds what a path in
//! one of them stands for. A [`Measurer`] lays a type out, with the help of `library` for
//! the types of other crates. `type_names` does the same for a compiled type.

mod attributes;
mod library;
mod measure;
mod prescan;
mod project;
mod resolve;
mod scan;
mod syntax;
#[cfg(test)]
mod tests;
mod type_names;

pub use measure::{Measurer, Unknown};
pub use project::{ItemId, Package, Project, ProjectFile};
pub use scan::RustFile;
pub(super) use type_names::{KnownStruct, compiled_type, short_name};
