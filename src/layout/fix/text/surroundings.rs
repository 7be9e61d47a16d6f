//! What is around a struct in a Rust file: its attributes, its module and the names in
//! scope. Only reading the file from its start can tell these.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::tokens::{Token, code_tokens, tokens_from};
use crate::source::Span;

/// What the fixes have learnt about each Rust file so far.
///
/// A generated file may have thousands of findings, and reading it again for each would
/// take quadratic time. Files are known by their paths, so make a new cache when they may
/// have changed.
#[derive(Default)]
pub struct SourceCache {
    files: HashMap<PathBuf, FileIndex>,
}

impl SourceCache {
    /// `name` is the name of a struct where it is declared.
    pub(in crate::layout::fix) fn surroundings<'a>(
        &'a mut self,
        name: &'a Span,
    ) -> Option<Surroundings<'a>> {
        let file = self
            .files
            .entry(name.source.path.clone())
            .or_insert_with(|| FileIndex::read(&name.source.text));
        let place = *file.structs.get(&name.range.start)?;
        Some(Surroundings { name, place, file })
    }
}

/// The surroundings of one struct.
pub struct Surroundings<'a> {
    name: &'a Span,
    place: StructPlace,
    file: &'a FileIndex,
}

impl<'a> Surroundings<'a> {
    /// Whether the struct is outside all modules, functions and macro calls of its file.
    pub fn is_at_top_level(&self) -> bool {
        self.place.depth == 0
    }

    /// Whether the struct's module writes `name` with no path before it, which shows that
    /// the name is in scope there.
    pub fn uses_name(&self, name: &str) -> bool {
        let names = self.file.bare_names.get(&self.place.module);
        names.is_some_and(|names| names.contains(name))
    }

    /// Whether one of the struct's attributes has this word.
    pub fn has_attribute_word(&self, word: &str) -> bool {
        self.head().iter().any(|token| token.text == word)
    }

    /// The struct's *head*: its attributes, its visibility and its keyword.
    pub(super) fn head(&self) -> Vec<Token<'a>> {
        let before_name = &self.name.source.text[..self.name.range.start];
        let tokens = tokens_from(before_name, self.place.head_start);
        tokens.filter(Token::is_code).collect()
    }
}

/// The offset of a module's opening bracket, or `None` for the file's own module.
type Module = Option<usize>;

#[derive(Clone, Copy)]
struct StructPlace {
    /// The offset at which the item before the struct ends, and the struct's head starts.
    head_start: usize,
    /// The number of brackets around the struct.
    depth: usize,
    module: Module,
}

/// What one pass over a file has found.
#[derive(Default)]
struct FileIndex {
    /// Each struct, by the offset of its name.
    structs: HashMap<usize, StructPlace>,
    /// The tokens that each module writes with no `::` before them.
    bare_names: HashMap<Module, HashSet<String>>,
}

impl FileIndex {
    fn read(text: &str) -> Self {
        let mut index = Self::default();
        // For each open bracket, the module that its content is in.
        let mut open_brackets: Vec<Module> = vec![];
        let mut head_start = 0;
        let mut last_two = ["", ""];
        for token in code_tokens(text) {
            let module = open_brackets.last().copied().flatten();
            match (last_two, token.text) {
                (["mod", _], "{") => open_brackets.push(Some(token.start)),
                (_, "(" | "[" | "{") => open_brackets.push(module),
                (_, ")" | "]" | "}") => {
                    open_brackets.pop();
                }
                ([":", ":"], _) => {}
                (_, name) => index.add_bare_name(module, name),
            }
            if last_two[1] == "struct" {
                let place = StructPlace {
                    head_start,
                    depth: open_brackets.len(),
                    module,
                };
                index.structs.insert(token.start, place);
            }
            if ["{", "}", ";"].contains(&token.text) {
                head_start = token.end();
            }
            last_two = [last_two[1], token.text];
        }
        index
    }

    fn add_bare_name(&mut self, module: Module, name: &str) {
        let names = self.bare_names.entry(module).or_default();
        if !names.contains(name) {
            names.insert(name.into());
        }
    }
}
