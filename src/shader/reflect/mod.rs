//! What a module declares, as plain data: types as layout trees, resources and entry
//! points.

mod entries;
mod globals;
mod types;

use std::collections::HashMap;
use std::sync::Arc;

use naga::proc::Layouter;
use naga::{Handle, Module};

pub use entries::{Entry, StageKind, Varying};
pub use globals::{Global, Override, Resource, Sample, Slot, slot_of};

use super::Linked;
use crate::layout::Layout;

/// Describes the parts of one module, with the user's own names and places. Each file of
/// this folder adds the methods for one kind of part.
pub struct Reflector<'a> {
    module: &'a Module,
    linked: &'a Linked,
    layouter: Layouter,
    /// Each type's layout is made once, and then shared.
    layouts: HashMap<Handle<naga::Type>, Arc<Layout>>,
}

impl<'a> Reflector<'a> {
    /// The module must have been parsed from `linked`, but need not be valid.
    pub fn new(module: &'a Module, linked: &'a Linked) -> Self {
        let mut layouter = Layouter::default();
        layouter
            .update(module.to_ctx())
            .expect("naga laid out these types while it parsed them");
        Self {
            module,
            linked,
            layouter,
            layouts: HashMap::new(),
        }
    }
}
