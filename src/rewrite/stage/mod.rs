//! A stage: one entry point as a module of its own, cut down to what it reaches, and
//! ready for a driver.

mod build;
mod cache;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use naga::Module;

use super::ir::size;
use super::loops::{self, Loops};
use super::previews;
use super::usage::Usage;
use crate::shader::{Capabilities, Slot, StageKind};
use crate::source::Span;

pub use cache::StageCache;

/// What a stage is built from, besides its shader and the device's capabilities.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StageOptions {
    /// The index of each `override` that gets a value, and that value's bits as an `f64`.
    pub overrides: Vec<(usize, u64)>,
    /// The most loop iterations that one invocation may make.
    pub loop_budget: u32,
    /// Whether a `// @show` comment takes effect.
    pub show: bool,
    /// Whether this is a vertex stage whose pass has a fragment stage from another file.
    pub is_apart_from_fragment: bool,
}

/// The code of one entry point, and all that a pass must know to bind it.
#[derive(Debug)]
pub struct Stage {
    pub exact: Arc<StageCode>,
    pub twin: Option<Twin>,
    pub usage: Usage,
    /// The guarded loops, if there are any.
    pub loops: Option<Loops>,
    /// The name whose value `// @show` has put in place of the colour.
    pub shown: Option<Span>,
    /// From the slot of each sampler that wgslive has added to the slot of its original.
    pub sampler_copies: BTreeMap<Slot, Slot>,
    /// The slot and the bytes of a storage buffer with the large constants that were
    /// moved out of the code.
    pub tables: Option<(Slot, Vec<u8>)>,
}

/// The stage with its float literals read from a buffer.
#[derive(Debug)]
pub struct Twin {
    pub code: Arc<StageCode>,
    /// The content of that buffer for this version of the shader.
    pub numbers: Vec<f32>,
}

/// A module with one entry point, in which every loop is plain or guarded.
///
/// The `unsafe` block in `render/pipeline.rs` relies on that. So only this folder can
/// make a `StageCode`, and nothing can change its module afterwards.
#[derive(Debug)]
pub struct StageCode {
    pub kind: StageKind,
    /// A hash of the IR. Comments, spacing and unused code do not change it.
    pub key: u64,
    module: Module,
}

impl StageCode {
    /// `module` must have been through the loop guard.
    fn new(kind: StageKind, module: Module) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        hasher.write(&postcard::to_allocvec(&module).expect("IR is plain data"));
        Arc::new(Self {
            kind,
            key: hasher.finish(),
            module,
        })
    }

    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Whether the code is so large that a software driver may take minutes to compile
    /// it.
    pub fn may_compile_slowly(&self) -> bool {
        size::may_compile_slowly(&self.module)
    }

    /// A version that compiles sooner and computes the same, if there is one.
    pub fn draft(&self, capabilities: &Capabilities) -> Option<Arc<Self>> {
        let info = capabilities.validator().validate(&self.module).ok()?;
        let draft = previews::draft(&self.module, &info)?;
        // The draft's own loops count against the driver's limit.
        if loops::may_be_cut_by_driver(&draft, capabilities) {
            return None;
        }
        // A barrier or a texel offset may not be valid inside those loops.
        capabilities.validator().validate(&draft).ok()?;
        Some(Self::new(self.kind, draft))
    }
}
