//! naga's errors in the user's terms: their files, their names, WGSL's spelling, and no handle numbers.

mod buffers;
mod debug_text;
mod expressions;
mod foreign_names;
mod habits;
mod interface;
mod parse;
mod statements;
mod validation;

pub use habits::explain_habit;
pub use parse::from_parse;
pub use validation::from_validation;

const OTHER_DEVICE: &str =
    "do without it, or use a device that has it; `--features` sets what wgslive may use";

/// An error in our own words.
struct Explained {
    message: String,
    help: Option<String>,
    /// Where in the linked text, if naga's own place is not the best.
    place: Option<naga::Span>,
}

impl Explained {
    fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            place: None,
        }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    fn at(self, place: naga::Span) -> Self {
        Self {
            place: Some(place),
            ..self
        }
    }
}
