//! Writes new values into a config's text.
//!
//! The parser says where each value is, so only the characters of those values change.
//! Comments, spacing and the order of the keys stay as the user wrote them.
//!
//! A [`Tweak`] is one new value. `group` sorts tweaks into a tree, `writer` walks that
//! tree beside the config's, `append` finds the place for a new entry, and `spelling`
//! turns a value into text.

mod append;
mod group;
mod spelling;
#[cfg(test)]
mod tests;
mod tweak;
mod writer;

use std::sync::Arc;

use super::node::Node;
use super::parse::parse;
use crate::diagnostic::Result;
use crate::source::Source;
use group::Group;
use writer::Writer;

pub use tweak::{Key, Setting, Tweak, find};

/// The config with `tweaks` written into it. Where tweaks overlap, the later one wins.
///
/// The text is parsed once and copied once, however many tweaks there are.
pub fn apply_tweaks(source: &Arc<Source>, tweaks: &[Tweak]) -> Result<Arc<Source>> {
    if tweaks.is_empty() {
        return Ok(source.clone());
    }
    let root = parse(source)?;
    let mut writer = Writer::new(source);
    writer.apply(&root, &Group::at_root(tweaks))?;
    Ok(Source::new(&source.path, writer.into_text()))
}

impl Tweak {
    /// Whether the config says this already, so that applying it would change nothing.
    pub fn is_in(&self, root: &Node) -> bool {
        let Some(node) = find(root, &self.path) else {
            return false;
        };
        let mut writer = Writer::new(&root.span.source);
        writer.replace(node, &self.setting);
        writer.changes_nothing()
    }
}
