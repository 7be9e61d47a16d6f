//! Turns the user's shader files into a valid naga module, and says what it declares.
//!
//! [`Shader::load`] is the main path. Each part imports only from those above it:
//!
//! - `capabilities` and `quirks` say what a device can do, and where its driver errs.
//! - `syntax` outlines a file from its tokens, even a file that naga rejects.
//! - `annotation_warnings` finds the annotations in an outline that do nothing.
//! - `linked` is the source map, from what naga sees back to the user's files.
//! - `reflect` gives a module's types, resources and entry points as plain data.
//! - `errors` words naga's errors in the user's terms.
//! - `dialects` makes a module and a source map from a file in WGSL or WESL.
//! - `structs` and `reads` serve the comparison with Rust. They work from outlines, so
//!   they need no valid shader.

mod annotation_warnings;
mod capabilities;
mod dialects;
mod errors;
mod linked;
mod quirks;
mod reads;
mod reflect;
mod structs;
mod syntax;
#[cfg(test)]
mod testing;

use std::path::Path;
use std::sync::Arc;

pub use capabilities::Capabilities;
pub use dialects::{link, package_root};
pub use errors::explain_invalid;
pub use linked::Linked;
pub use quirks::Quirks;
pub use reads::Reads;
pub use reflect::{Entry, Global, Override, Resource, Sample, Slot, StageKind, Varying, slot_of};
#[cfg(feature = "internals")]
pub use structs::declared_structs;
pub use structs::{Use, WgslStruct, type_uses, uniform_types, wgsl_structs};
pub use syntax::{FileSet, Outline, Token, code_tokens};

use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::layout::Layout;
use crate::source::{Files, Role, Source};
use annotation_warnings::annotation_warnings;
use dialects::Translation;
use reflect::Reflector;

/// A valid shader.
#[derive(Debug)]
pub struct Shader {
    /// The shader's files, and the way back to them from the module's spans and names.
    pub linked: Linked,
    /// The structs that the user declared.
    pub structs: Vec<Arc<Layout>>,
    pub globals: Vec<Global>,
    pub entries: Vec<Entry>,
    pub overrides: Vec<Override>,
    pub module: naga::Module,
    pub info: naga::valid::ModuleInfo,
}

impl Shader {
    /// Reads the file at `path` and those that it imports, in whichever dialect it is
    /// written, and validates the result for a device.
    pub fn load(path: &Path, files: &mut Files, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let source = files
            .read_text(path, Role::Shader)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        if source.text.trim().is_empty() {
            return Err(Diagnostic::error(Code::WgslEmpty, "the shader is empty")
                .at(source.span(0..0), "")
                .help("write a `@fragment` function, or start from `wgslive new`"));
        }
        let translation = dialects::translate(&source, files, capabilities)?;
        Self::validate(translation, capabilities)
    }

    /// Parses and validates text that is known to be plain WGSL.
    pub fn from_wgsl(source: &Arc<Source>, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let linked = Linked::alone(source)?;
        let module = dialects::parse_wgsl(&linked, capabilities)?;
        Self::validate(Translation { module, linked }, capabilities)
    }

    fn validate(translation: Translation, capabilities: &Capabilities) -> Result<Arc<Self>> {
        let Translation { module, linked } = translation;
        let path = linked.path().to_owned();
        contain("naga", &path, || {
            let info = capabilities
                .validator()
                .validate(&module)
                .map_err(|error| explain_invalid(&error, &module, &linked))?;
            let mut reflector = Reflector::new(&module, &linked);
            Ok(Arc::new(Self {
                structs: reflector.structs(),
                globals: reflector.globals(),
                entries: reflector.entries(),
                overrides: reflector.overrides(),
                linked,
                module,
                info,
            }))
        })
    }

    /// What is amiss, though the shader is valid.
    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let about_structs = self.structs.iter().filter_map(|layout| {
            structs::align_warning(layout, |name| self.linked.declaration_by_own_name(name))
        });
        let files = self.linked.files.iter();
        about_structs.chain(files.flat_map(|file| annotation_warnings(file)))
    }

    /// The path of the main file.
    pub fn path(&self) -> &Path {
        self.linked.path()
    }
}
