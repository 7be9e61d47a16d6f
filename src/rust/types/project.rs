//! Many Rust files together, with their items and exports indexed by name.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::library::Library;
use super::scan::RustFile;
use super::syntax::{Definition, Import, Item, Struct, StructAttributes};
use crate::layout::Rules;
use crate::source::{Source, Span};

/// The Cargo package that a file belongs to.
#[derive(Debug, Default, PartialEq)]
pub struct Package {
    pub folder: PathBuf,
    /// glam's `scalar-math` feature is on, which takes the SIMD alignment away.
    pub scalar_math: bool,
    /// The text of Cargo.toml.
    pub manifest: String,
}

/// One file of a [`Project`].
pub struct ProjectFile {
    pub content: Arc<RustFile>,
    pub package: Arc<Package>,
    /// It can be compared with a shader's, however the user spelt either.
    pub canonical_path: Arc<Path>,
    /// The user named this file itself, and not a folder that holds it.
    pub is_named: bool,
}

/// A struct, an alias, an enum or a constant in a [`Project`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    /// The index in [`Project::files`].
    pub file: usize,
    item: usize,
}

/// An import that other files can see.
#[derive(Clone, Copy)]
pub(super) struct ExportId {
    pub file: usize,
    import: usize,
}

/// The Rust files that the user has named, which may be those of several packages.
#[derive(Default)]
pub struct Project {
    pub files: Vec<ProjectFile>,
    items: HashMap<String, Vec<ItemId>>,
    named_exports: HashMap<String, Vec<ExportId>>,
    glob_exports: Vec<ExportId>,
    /// The attributes that each `macro_rules!` macro puts on a struct.
    macros: HashMap<String, StructAttributes>,
}

impl Project {
    pub fn new(files: Vec<ProjectFile>) -> Self {
        let mut project = Self::default();
        for file in files {
            project.add(file);
        }
        project
    }

    fn add(&mut self, added: ProjectFile) {
        let file = self.files.len();
        for (item, Item { name, .. }) in added.content.items.iter().enumerate() {
            let same_name = self.items.entry(name.clone()).or_default();
            same_name.push(ItemId { file, item });
        }
        for (index, import) in added.content.imports.iter().enumerate() {
            if !is_export(import) {
                continue;
            }
            let exports = match &import.name {
                Some(name) => self.named_exports.entry(name.clone()).or_default(),
                None => &mut self.glob_exports,
            };
            exports.push(ExportId {
                file,
                import: index,
            });
        }
        self.macros.extend(added.content.macros.iter().cloned());
        self.files.push(added);
    }

    pub(super) fn item(&self, id: ItemId) -> &Item {
        &self.files[id.file].content.items[id.item]
    }

    pub(super) fn items_named(&self, name: &str) -> impl Iterator<Item = ItemId> {
        self.items.get(name).into_iter().flatten().copied()
    }

    pub(super) fn export(&self, id: ExportId) -> &Import {
        &self.files[id.file].content.imports[id.import]
    }

    pub(super) fn exports_named(&self, name: &str) -> &[ExportId] {
        self.named_exports.get(name).map_or(&[], Vec::as_slice)
    }

    pub(super) fn glob_exports(&self) -> &[ExportId] {
        &self.glob_exports
    }

    pub(super) fn as_struct(&self, id: ItemId) -> Option<&Struct> {
        match &self.item(id).definition {
            Definition::Struct(declared) => Some(declared),
            _ => None,
        }
    }

    /// A struct's own attributes, with those that a macro around it adds.
    pub(super) fn attributes_of(&self, declared: &Struct) -> StructAttributes {
        let of_macro = declared
            .in_macro
            .as_ref()
            .and_then(|name| self.macros.get(name));
        match of_macro {
            Some(added) => declared.attributes.with(*added),
            None => declared.attributes,
        }
    }

    /// Whether a struct's attributes fix where its bytes lie.
    pub(super) fn has_fixed_layout(&self, declared: &Struct) -> bool {
        let attributes = self.attributes_of(declared);
        attributes.encase || attributes.repr_c
    }

    /// The rules that may apply to a type, the likelier first.
    pub fn rules(&self, id: ItemId) -> Vec<Rules> {
        let either = vec![Rules::Encase, Rules::ReprC];
        let Some(declared) = self.as_struct(id) else {
            return either;
        };
        let attributes = self.attributes_of(declared);
        if !attributes.encase {
            vec![Rules::ReprC]
        } else if attributes.repr_c && attributes.pod {
            either
        } else {
            vec![Rules::Encase]
        }
    }

    pub fn name(&self, id: ItemId) -> &str {
        &self.item(id).name
    }

    pub(super) fn source(&self, id: ItemId) -> &Arc<Source> {
        &self.files[id.file].content.source
    }

    /// An item's name where it is declared.
    pub fn span(&self, id: ItemId) -> Span {
        self.source(id).span(self.item(id).span.clone())
    }

    /// The names of a struct's fields. Any other item has none.
    pub fn field_names(&self, id: ItemId) -> impl Iterator<Item = &str> {
        let fields = match self.as_struct(id) {
            Some(declared) => declared.fields.as_slice(),
            None => &[],
        };
        fields.iter().map(|field| field.name.as_str())
    }

    /// The structs that may be meant for a GPU.
    pub fn gpu_structs(&self) -> impl Iterator<Item = ItemId> {
        self.item_ids().filter(|id| {
            let declared = self.as_struct(*id);
            declared.is_some_and(|declared| self.may_be_for_gpu(declared))
        })
    }

    /// All other structs, whose fields Rust may put in any order.
    pub fn ordinary_structs(&self) -> impl Iterator<Item = ItemId> {
        self.item_ids().filter(|id| {
            let declared = self.as_struct(*id);
            declared.is_some_and(|declared| !self.may_be_for_gpu(declared))
        })
    }

    /// A macro may add any attribute, so a struct inside one counts too.
    fn may_be_for_gpu(&self, declared: &Struct) -> bool {
        self.has_fixed_layout(declared) || declared.in_macro.is_some()
    }

    fn item_ids(&self) -> impl Iterator<Item = ItemId> {
        (0..self.files.len()).flat_map(|file| {
            let item_count = self.files[file].content.items.len();
            (0..item_count).map(move |item| ItemId { file, item })
        })
    }

    /// The types that a path such as `render::Light` can mean when the user gives it.
    pub fn find(&self, path: &str) -> Vec<ItemId> {
        let mut modules: Vec<String> = path.split("::").map(|part| part.trim().into()).collect();
        let name = modules.pop().unwrap_or_default();
        modules.retain(|module| module != "crate");
        let is_meant = |id: &ItemId| {
            let item = self.item(*id);
            let is_type = !matches!(item.definition, Definition::Const(_));
            is_type && self.matching_modules(id.file, &item.scope, &modules) == modules.len()
        };
        self.items_named(&name).filter(is_meant).collect()
    }

    /// How many of `modules` are folders, files or inline modules around `scope` in
    /// `file`.
    pub(super) fn matching_modules(
        &self,
        file: usize,
        scope: &[String],
        modules: &[String],
    ) -> usize {
        let path = self.files[file].canonical_path.with_extension("");
        // A crate's name has underscores where its folder has hyphens.
        let is_in_path = |module: &str| {
            path.iter()
                .any(|part| part.to_string_lossy().replace('-', "_") == module)
        };
        modules
            .iter()
            .filter(|module| scope.contains(module) || is_in_path(module))
            .count()
    }
}

/// A child module sees its parent's private imports too, through `use super::*`. So each
/// import from a library of vectors counts as an export.
fn is_export(import: &Import) -> bool {
    let library = Library::of(&import.path);
    import.is_public || library.is_some_and(|library| library != Library::Standard)
}
