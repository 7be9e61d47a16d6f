//! The languages that a shader file may be written in.
//!
//! A dialect turns a file, and whatever that imports, into a naga module and a source
//! map. To add one, implement [`Dialect`] in a new file here, and list it in
//! [`DIALECTS`].

mod wesl;
mod wgsl;

use std::sync::Arc;

pub use self::wesl::package_root;
pub use self::wgsl::parse_wgsl;

use super::syntax::{Outline, check_limits};
use super::{Capabilities, Linked};
use crate::diagnostic::Result;
use crate::source::{Files, Source};

/// The first of these that recognises a file gets it. Plain WGSL takes any file, so it
/// stays last.
const DIALECTS: &[&dyn Dialect] = &[&self::wesl::Wesl, &self::wgsl::Wgsl];

/// A shader language.
///
/// Linking and parsing are separate steps, because the comparison of layouts wants the
/// files of a shader even if naga rejects it. Both give errors that point into the user's
/// files, and call other crates inside [`contain`](crate::diagnostic::contain).
trait Dialect {
    /// Whether a file is in this dialect, by its path or its text. This is called for
    /// every shader at every save, so it must be cheap.
    fn recognises(&self, file: &Outline) -> bool;

    /// Reads what `main` imports, and makes the text for naga with its source map.
    ///
    /// Read each import through `files`, so that it is watched, and pass it to
    /// [`check_limits`] before any parser sees it. `main` has been checked already.
    fn link(&self, main: Arc<Outline>, files: &mut Files) -> Result<Linked>;

    /// Parses what [`Self::link`] made. The module is not validated yet.
    fn parse(&self, linked: &Linked, capabilities: &Capabilities) -> Result<naga::Module>;
}

/// What a dialect makes of a file.
pub struct Translation {
    pub module: naga::Module,
    pub linked: Linked,
}

/// Links and parses a file in whichever dialect it is written.
pub fn translate(
    source: &Arc<Source>,
    files: &mut Files,
    capabilities: &Capabilities,
) -> Result<Translation> {
    let linked = link(source, files)?;
    let module = dialect_of(linked.main_file()).parse(&linked, capabilities)?;
    Ok(Translation { module, linked })
}

/// Links a file in whichever dialect it is written, and does not parse the result.
pub fn link(source: &Arc<Source>, files: &mut Files) -> Result<Linked> {
    let main = Outline::of(source);
    check_limits(&main)?;
    dialect_of(&main).link(main, files)
}

fn dialect_of(file: &Outline) -> &'static dyn Dialect {
    let found = DIALECTS.iter().find(|dialect| dialect.recognises(file));
    *found.expect("plain WGSL recognises every file")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_wesl(path: &str, text: &str) -> bool {
        let linked = link(&Source::new(path, text), &mut Files::default());
        linked.unwrap().is_generated()
    }

    #[test]
    fn the_text_decides_and_not_the_extension() {
        assert!(is_wesl("s.wgsl", "@if(true) const A = 1;"));
        assert!(!is_wesl("s.wesl", "const A = 1; // as in lib::A"));
    }

    #[test]
    fn a_file_with_a_preprocessor_line_is_not_wesl() {
        assert!(!is_wesl("s.wgsl", "#import lib\nconst A = lib::A;"));
    }
}
