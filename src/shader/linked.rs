//! The source map: from the text that naga parses back to the user's files and names.
//!
//! The *linked text* is the one text that a dialect hands to naga. Every span and name in
//! a naga module belongs to it. A declaration's *linked name* is its name in that text,
//! and its *own name* is the one that the user wrote. For plain WGSL, the linked text is
//! the file itself, and the two names are the same.

use std::collections::HashMap;
use std::fmt::Debug;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::syntax::{Declared, Outline, check_limits};
use crate::diagnostic::Result;
use crate::source::{Source, Span};

/// The index of the main file in [`Linked::files`].
pub const MAIN_FILE: usize = 0;

/// A shader's files, their linked text, and the way back from that text to the files.
#[derive(Debug)]
pub struct Linked {
    /// The main file, and then those that it imports.
    pub files: Vec<Arc<Outline>>,
    /// This is `None` if the linked text is the main file as it stands.
    generated: Option<Generated>,
}

/// A linked text that a dialect has written.
#[derive(Debug)]
pub struct Generated {
    pub text: String,
    /// The declarations of imported files, by their linked names. Any other name is taken
    /// to be the main file's, and unchanged.
    pub imported: HashMap<String, Imported>,
    pub places: Box<dyn Places>,
}

/// A declaration of an imported file.
#[derive(Debug)]
pub struct Imported {
    /// An index into [`Linked::files`].
    pub file: usize,
    pub own_name: String,
}

/// A dialect's way back from the text that it generated.
pub trait Places: Debug + Send + Sync {
    /// Where the user wrote a range of `linked`'s text.
    fn place(&self, linked: &Linked, range: Range<usize>) -> Option<Span>;
}

impl Linked {
    /// A file that is its own linked text. This fails if the file is past a limit.
    pub fn alone(source: &Arc<Source>) -> Result<Self> {
        let outline = Outline::of(source);
        check_limits(&outline)?;
        Ok(Self::unchanged(outline))
    }

    /// As [`Self::alone`], for a file that is known to be within the limits.
    pub(super) fn unchanged(main: Arc<Outline>) -> Self {
        Self {
            files: vec![main],
            generated: None,
        }
    }

    /// A text that was generated from `files`, of which the first is the main file.
    pub(super) fn generated(files: Vec<Arc<Outline>>, generated: Generated) -> Self {
        Self {
            files,
            generated: Some(generated),
        }
    }

    pub fn main_file(&self) -> &Arc<Outline> {
        &self.files[MAIN_FILE]
    }

    /// The path of the main file.
    pub fn path(&self) -> &Path {
        &self.main_file().source.path
    }

    /// The linked text.
    pub fn text(&self) -> &str {
        match &self.generated {
            Some(generated) => &generated.text,
            None => &self.main_file().source.text,
        }
    }

    /// Whether the linked text differs from the main file.
    pub(super) fn is_generated(&self) -> bool {
        self.generated.is_some()
    }

    /// Where the user wrote a range of the linked text. If the text is generated, the
    /// span may be wider than the range, such as the whole expression round it.
    pub fn place(&self, range: Range<usize>) -> Option<Span> {
        match &self.generated {
            Some(generated) => generated.places.place(self, range),
            None => Some(self.main_file().span(&range)),
        }
    }

    /// The name that the user gave to what the linked text calls `linked_name`.
    pub fn own_name<'a>(&'a self, linked_name: &'a str) -> &'a str {
        self.imported(linked_name)
            .map_or(linked_name, |imported| &imported.own_name)
    }

    /// The same message, with own names in the place of linked names.
    pub fn with_own_names(&self, message: &str) -> String {
        let ends_word = |c: char| c != '_' && !c.is_alphanumeric();
        let mut renamed = String::with_capacity(message.len());
        for piece in message.split_inclusive(ends_word) {
            let word = piece.trim_end_matches(ends_word);
            renamed += self.own_name(word);
            renamed += &piece[word.len()..];
        }
        renamed
    }

    /// Where the user declared `linked_name`.
    pub fn name_span(&self, linked_name: &str) -> Option<Span> {
        Some(self.declaration(linked_name)?.name_span())
    }

    /// The annotation `@name` of what is declared at `declared`, in any of the files. See
    /// [`Outline::annotation`].
    pub fn annotation(&self, declared: &Span, name: &str) -> Option<Span> {
        let mut files = self.files.iter();
        let file = files.find(|file| Arc::ptr_eq(&file.source, &declared.source))?;
        file.annotation(declared.range.start, name)
    }

    /// The index in [`Self::files`] of the file that declares `linked_name`.
    pub(super) fn file_declaring(&self, linked_name: &str) -> usize {
        self.imported(linked_name)
            .map_or(MAIN_FILE, |imported| imported.file)
    }

    pub(super) fn declaration(&self, linked_name: &str) -> Option<Declared<'_>> {
        let file = &self.files[self.file_declaring(linked_name)];
        let declaration = file.declaration(self.own_name(linked_name))?;
        Some(Declared { file, declaration })
    }

    /// The declaration of `own_name` in the first file that has one.
    pub(super) fn declaration_by_own_name(&self, own_name: &str) -> Option<Declared<'_>> {
        self.files.iter().find_map(|file| {
            let declaration = file.declaration(own_name)?;
            Some(Declared { file, declaration })
        })
    }

    fn imported(&self, linked_name: &str) -> Option<&Imported> {
        self.generated.as_ref()?.imported.get(linked_name)
    }
}
