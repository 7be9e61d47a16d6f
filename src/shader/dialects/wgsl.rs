//! Plain WGSL: one file, which naga parses as it stands.

use std::sync::Arc;

use naga::front::wgsl::{Frontend, Options};

use super::Dialect;
use crate::diagnostic::{Result, contain};
use crate::shader::errors::explain_parse_error;
use crate::shader::{Capabilities, Linked, Outline};
use crate::source::Files;

pub struct Wgsl;

impl Dialect for Wgsl {
    fn recognises(&self, _: &Outline) -> bool {
        true
    }

    fn link(&self, main: Arc<Outline>, _: &mut Files) -> Result<Linked> {
        Ok(Linked::unchanged(main))
    }

    fn parse(&self, linked: &Linked, capabilities: &Capabilities) -> Result<naga::Module> {
        parse_wgsl(linked, capabilities)
    }
}

/// Parses a linked text that is WGSL, whichever dialect it came from.
pub fn parse_wgsl(linked: &Linked, capabilities: &Capabilities) -> Result<naga::Module> {
    let options = Options {
        capabilities: capabilities.for_naga(),
        ..Options::new()
    };
    contain("naga", linked.path(), || {
        Frontend::new_with_options(options)
            .parse(linked.text())
            .map_err(|error| explain_parse_error(&error, linked))
    })
}
