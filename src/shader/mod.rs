//! WGSL and WESL files: linked, validated, reflected and rewritten. naga's names stay in here.

mod annotations;
mod capabilities;
mod errors;
mod file_set;
mod ir;
mod limits;
mod link;
mod locate;
mod origins;
mod outline;
mod own_slots;
mod reads;
mod reflect;
mod stage;
mod structs;
mod tokens;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

pub use capabilities::Capabilities;
pub use file_set::FileSet;
pub use ir::{Indexed, Usage};
pub use link::{Linked, package_root};
pub use outline::Outline;
pub use own_slots::{CAMERA_BINDING, FIRST_RESERVED, numbers_slot, report_slot};
pub use reads::Reads;
pub use reflect::{Entry, Global, Override, Resource, Sample, Slot, StageKind, Varying};
pub use stage::{Code, Loops, SOFTWARE_LOOP_LIMIT, Stage, StageOptions, Twin};
pub use structs::{BufferStruct, Use, buffer_structs, declared_structs, type_uses, uniform_types};

use crate::diagnostic::{Diagnostic, Result, contain};
use crate::layout::Layout;
use crate::source::{Files, Role};

/// By entry point and options.
type Stages = HashMap<(usize, StageOptions), Result<Arc<Stage>>>;

/// A valid shader.
#[derive(Debug)]
pub struct Shader {
    pub linked: Linked,
    pub structs: Vec<Arc<Layout>>,
    pub globals: Vec<Global>,
    pub entries: Vec<Entry>,
    pub overrides: Vec<Override>,
    module: naga::Module,
    info: naga::valid::ModuleInfo,
    stages: Mutex<Stages>,
}

impl Shader {
    pub fn load(path: &Path, files: &mut Files, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let source = files
            .read_text(path, Role::Shader)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        if source.text.trim().is_empty() {
            return Err(Diagnostic::error("wgsl-empty", "the shader is empty")
                .at(source.span(0..0), "")
                .help("write a `@fragment` function, or start from `wgslive new`"));
        }
        Self::new(Linked::new(&source, files)?, capabilities)
    }

    pub fn new(linked: Linked, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let path = linked.files[0].source.path.clone();
        contain("naga", &path, || {
            let module = parse(&linked, capabilities)?;
            let info = capabilities
                .validator()
                .validate(&module)
                .map_err(|error| errors::from_validation(&error, &module, &linked))?;
            let mut types = reflect::Types::new(&module, &linked);
            let (structs, globals, entries, overrides) = (
                types.structs(),
                types.globals(),
                types.entries(),
                types.overrides(),
            );
            Ok(Arc::new(Self {
                linked,
                structs,
                globals,
                entries,
                overrides,
                module,
                info,
                stages: Mutex::default(),
            }))
        })
    }

    /// What is amiss though the shader is valid.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        self.disputes().chain(
            self.linked
                .files
                .iter()
                .flat_map(|outline| annotations::mistakes(outline)),
        )
    }

    /// Where naga lays a struct out otherwise than the specification does.
    fn disputes(&self) -> impl Iterator<Item = Diagnostic> {
        self.structs.iter().filter_map(|layout| {
            let declared = |name: &str| {
                self.linked
                    .files
                    .iter()
                    .find_map(|outline| Some((&**outline, outline.declaration(name)?)))
            };
            structs::dispute(layout, &declared)
        })
    }

    pub fn path(&self) -> &Path {
        &self.linked.files[0].source.path
    }
}

fn parse(linked: &Linked, capabilities: &Capabilities) -> Result<naga::Module> {
    let options = naga::front::wgsl::Options {
        capabilities: capabilities.for_naga(),
        ..naga::front::wgsl::Options::new()
    };
    let parsed = naga::front::wgsl::Frontend::new_with_options(options).parse(linked.text());
    parsed.map_err(|error| errors::from_parse(&error, linked))
}
