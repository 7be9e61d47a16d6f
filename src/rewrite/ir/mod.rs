//! Tools for reading and writing naga's IR, which all the rewrites share.

mod build;
mod rebuild;
pub mod size;
pub mod visit;

use naga::compact::{KeepUnused, compact};
use naga::{Expression, GlobalVariable, Handle, Module, Type};

pub use build::{
    Writer, add_atomic_u32, add_global, add_local, add_private, add_type, add_u32, add_vec4, math,
    prepend,
};
pub use rebuild::Rebuild;

/// An expression of a function, or a constant expression of a module.
pub type Value = Handle<Expression>;

/// A module-scope variable.
pub type Global = Handle<GlobalVariable>;

/// The size of a type, in bytes.
pub fn size_of_type(module: &Module, ty: Handle<Type>) -> u32 {
    module.types[ty].inner.size(module.to_ctx())
}

/// Removes all that no entry point reaches, except for constants that have a name.
pub fn remove_unused(module: &mut Module) {
    compact(module, KeepUnused::No);
}
