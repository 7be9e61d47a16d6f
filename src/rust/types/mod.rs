//! Layouts of Rust types, read from source with syn, or from the names that the compiler
//! gives them.
//!
//! `scan` reduces each file to the items of `syntax`. A [`Project`] holds many files, and
//! `resolve` finds what a path in one of them stands for. A [`Measurer`] lays a type out,
//! with the help of `library` for the types of other crates.

mod attributes;
mod library;
mod measure;
mod project;
mod resolve;
mod scan;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod type_names;

pub use measure::{Measurer, Unknown};
pub use project::{ItemId, Member, Package, Project};
pub use scan::RustFile;
pub(super) use type_names::{KnownStruct, compiled_type, short_name};
