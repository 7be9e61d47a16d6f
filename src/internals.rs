//! What the integration tests and the benchmarks need of the program's insides.
//!
//! Only the feature `internals` builds this, and any release may change it. A test that
//! needs much more belongs beside the code that it tests.

pub use crate::diagnostic::{Code, Diagnostic, Fix, Label, Note, has_errors};
pub use crate::layout::{Elements, Layout, Rules, Shape, emit};
pub use crate::rewrite::Stage;
pub use crate::rust::types::Measurer;
pub use crate::rust::{Auditor, Doubts, Gatherer, RustOptions, Shaders};
pub use crate::scene::check::{Checker, Options};
pub use crate::scene::config::{ColorSpace, Config, Key, Setting};
pub use crate::scene::plan::{Frame, Pass, Plan, Request, Timing};
pub use crate::scene::{Analyser, Analysis};
pub use crate::seeds::seeds;
pub use crate::shader::{Capabilities, Outline, declared_structs};
pub use crate::source::{File, Files, Role, Source};

#[cfg(feature = "gpu")]
pub use crate::{
    app::export::{Job, Kind},
    app::window::{overlay::SHORTCUTS, tuning::Tuning, write_back},
    render::{Downloader, Gpu, Pipeline, Player, Renderer, Scene, Step},
};
