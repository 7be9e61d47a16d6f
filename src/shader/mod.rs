//! WGSL and WESL files: linked, validated, reflected and rewritten. naga's names stay in here.

mod annotations;
mod capabilities;
mod errors;
mod file_set;
mod limits;
mod link;
mod locate;
mod origins;
mod outline;
mod quirks;
mod reads;
mod reflect;
mod structs;
mod tokens;

use std::path::Path;
use std::sync::Arc;

pub use capabilities::Capabilities;
pub use errors::from_validation as explain_invalid;
pub use file_set::FileSet;
pub use link::{Linked, package_root};
pub use outline::Outline;
pub use quirks::Quirks;
pub use reads::Reads;
pub use reflect::slot as slot_of;
pub use reflect::{Entry, Global, Override, Resource, Sample, Slot, StageKind, Varying};
pub use structs::{BufferStruct, Use, buffer_structs, declared_structs, type_uses, uniform_types};
pub use tokens::{Token, code_tokens};

use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::layout::Layout;
use crate::source::{Files, Role};

/// A valid shader.
#[derive(Debug)]
pub struct Shader {
    pub linked: Linked,
    pub structs: Vec<Arc<Layout>>,
    pub globals: Vec<Global>,
    pub entries: Vec<Entry>,
    pub overrides: Vec<Override>,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

impl Shader {
    pub fn load(path: &Path, files: &mut Files, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let source = files
            .read_text(path, Role::Shader)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        if source.text.trim().is_empty() {
            return Err(Diagnostic::error(Code::WgslEmpty, "the shader is empty")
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
