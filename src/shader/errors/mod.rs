//! naga's errors in the user's terms: their files, their names, WGSL's spelling, and no
//! handle numbers.
//!
//! `parse` and `validation` each take the errors of one stage of naga. The other modules
//! have the wording for one kind of mistake.

mod buffers;
mod expressions;
mod foreign_names;
mod function;
mod globals;
mod habits;
mod interface;
mod locate;
mod naga_text;
mod parse;
mod statements;
mod unknown_names;
mod validation;

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Module, TypeInner};

pub use habits::explain_habit;
pub use parse::explain_parse_error;
pub use validation::explain_invalid;

/// The help for a shader that needs a feature which the device lacks.
const OTHER_DEVICE: &str =
    "do without it, or use a device that has it; `--features` sets what wgslive may use";

/// Our own wording for one of naga's errors. Its names and places are still those of the
/// linked text.
struct Wording {
    message: String,
    help: Option<String>,
    /// A better place than the one that naga gives.
    place: Option<naga::Span>,
}

impl Wording {
    fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            place: None,
        }
    }

    fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    fn at(mut self, place: naga::Span) -> Self {
        self.place = Some(place);
        self
    }
}

/// A type as WGSL spells it.
fn type_name(ty: &TypeInner, module: &Module) -> String {
    // A struct's name is not in its `TypeInner`, but beside that in the module.
    let in_module = module.types.iter().find(|(_, known)| known.inner == *ty);
    let resolution = match in_module {
        Some((handle, _)) => TypeResolution::Handle(handle),
        None => TypeResolution::Value(ty.clone()),
    };
    module.to_ctx().type_resolution_to_string(&resolution)
}
