//! Many Rust files together: what a name stands for, as far as that can be told without compiling.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::library::Library;
use super::scan::RustFile;
use super::syntax::{Definition, Item, Struct, Traits};
use crate::layout::Rules;
use crate::source::Span;
use crate::source::{best, shared_folders};

/// The package that a file belongs to.
#[derive(Debug, Default, PartialEq)]
pub struct Package {
    pub folder: PathBuf,
    /// glam's `scalar-math` feature is on, which takes the SIMD alignment away.
    pub scalar_math: bool,
    pub manifest: String,
}

impl Package {
    /// Whether the manifest has `name` as a whole word, outside its comments.
    pub fn mentions(&self, name: &str) -> bool {
        let code = self
            .manifest
            .lines()
            .flat_map(|line| line.split('#').next());
        let mut words = code
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-'));
        // A package's own name often has a prefix that its folder lacks.
        words.any(|word| {
            word.strip_suffix(name)
                .is_some_and(|rest| rest.is_empty() || rest.ends_with(['_', '-']))
        })
    }
}

pub struct Member {
    pub file: Arc<RustFile>,
    pub package: Arc<Package>,
    /// Absolute, so that it can be compared with a shader's.
    pub place: Arc<Path>,
    /// The user named this file itself, and not a folder that holds it.
    pub is_named: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId {
    pub file: usize,
    item: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Target {
    Item(ItemId),
    Library(Library, String),
}

#[derive(Default)]
pub struct Project {
    pub members: Vec<Member>,
    items: HashMap<String, Vec<ItemId>>,
    /// Files that export a name, or with an empty name all of a module, and the index of that import.
    exports: HashMap<String, Vec<(usize, usize)>>,
    macros: HashMap<String, Traits>,
}

/// Imports lead to imports. Past this many, they go round.
const MOST_HOPS: usize = 4;

impl Project {
    pub fn new(members: Vec<Member>) -> Self {
        let mut project = Self::default();
        for (file, member) in members.iter().enumerate() {
            for (item, Item { name, .. }) in member.file.items.iter().enumerate() {
                project
                    .items
                    .entry(name.clone())
                    .or_default()
                    .push(ItemId { file, item });
            }
            for (index, import) in member.file.imports.iter().enumerate() {
                // A child module sees its parent's private imports, through `use super::*`.
                if import.public
                    || Library::of(&import.path).is_some_and(|library| library != Library::Basic)
                {
                    project
                        .exports
                        .entry(import.name.clone().unwrap_or_default())
                        .or_default()
                        .push((file, index));
                }
            }
            project.macros.extend(member.file.macros.iter().cloned());
        }
        Self { members, ..project }
    }

    pub(super) fn item(&self, id: ItemId) -> &Item {
        &self.members[id.file].file.items[id.item]
    }

    pub(super) fn as_struct(&self, id: ItemId) -> Option<(&Struct, Traits)> {
        let Definition::Struct(declared) = &self.item(id).definition else {
            return None;
        };
        let added = declared
            .in_macro
            .as_ref()
            .and_then(|name| self.macros.get(name))
            .copied()
            .unwrap_or_default();
        Some((declared, declared.traits.with(added)))
    }

    /// The rules that may apply to a type, the likelier first.
    pub fn rules(&self, id: ItemId) -> Vec<Rules> {
        match self.as_struct(id) {
            Some((_, traits)) if traits.encase && !(traits.repr_c && traits.pod) => {
                vec![Rules::Encase]
            }
            Some((_, traits)) if !traits.encase => vec![Rules::ReprC],
            _ => vec![Rules::Encase, Rules::ReprC],
        }
    }

    pub fn name(&self, id: ItemId) -> &str {
        &self.item(id).name
    }

    pub fn span(&self, id: ItemId) -> Span {
        self.members[id.file]
            .file
            .source
            .span(self.item(id).span.clone())
    }

    pub fn field_names(&self, id: ItemId) -> impl Iterator<Item = &str> {
        self.as_struct(id)
            .into_iter()
            .flat_map(|(declared, _)| &declared.fields)
            .map(|field| field.name.as_str())
    }

    /// The structs that may be meant for a GPU, or the others.
    pub fn structs(&self, for_gpu: bool) -> impl Iterator<Item = ItemId> {
        let ids =
            self.members.iter().enumerate().flat_map(|(file, m)| {
                (0..m.file.items.len()).map(move |item| ItemId { file, item })
            });
        ids.filter(move |id| {
            self.as_struct(*id).is_some_and(|(declared, traits)| {
                for_gpu == (traits.encase || traits.repr_c || declared.in_macro.is_some())
            })
        })
    }

    /// The structs that a path such as `render::Light` can mean.
    pub fn find(&self, path: &str) -> Vec<ItemId> {
        let segments: Vec<_> = path
            .split("::")
            .map(|segment| segment.trim().to_owned())
            .collect();
        let Some((name, modules)) = segments.split_last() else {
            return vec![];
        };
        let named = self.items.get(name).into_iter().flatten().copied();
        let modules: Vec<_> = modules
            .iter()
            .filter(|module| *module != "crate")
            .cloned()
            .collect();
        let types = named.filter(|id| !matches!(self.item(*id).definition, Definition::Const(_)));
        types
            .filter(|id| {
                self.modules_met(id.file, &self.item(*id).scope, &modules) == modules.len()
            })
            .collect()
    }

    /// Everything that `path` may stand for in `scope` of `file`. More than one means that it is not clear.
    pub(super) fn resolve(&self, path: &[String], file: usize, scope: &[String]) -> Vec<Target> {
        self.follow(path, file, scope, MOST_HOPS)
    }

    fn follow(&self, path: &[String], file: usize, scope: &[String], hops: usize) -> Vec<Target> {
        let (Some(first), Some((name, modules)), Some(hops)) =
            (path.first(), path.split_last(), hops.checked_sub(1))
        else {
            return vec![];
        };
        let named = || self.items.get(name).into_iter().flatten().copied();
        if modules.is_empty() {
            let in_sight =
                named().filter(|id| id.file == file && scope.starts_with(&self.item(*id).scope));
            let local = best(in_sight, |id| self.item(*id).scope.len());
            if !local.is_empty() {
                return local.into_iter().map(Target::Item).collect();
            }
        }
        let imports = &self.members[file].file.imports;
        let mut targets = vec![];
        for import in imports.iter().filter(|import| {
            import.name.as_ref() == Some(first)
                && import.path.len() + usize::from(import.path[0] != *first) > 1
        }) {
            targets.extend(self.look_up(&[&import.path, &path[1..]].concat(), file, hops));
        }
        if targets.is_empty() && !modules.is_empty() {
            targets = self.look_up(path, file, hops);
        }
        if targets.is_empty() {
            for glob in imports.iter().filter(|import| import.name.is_none()) {
                targets.extend(self.follow(&[&glob.path, path].concat(), file, scope, hops));
            }
        }
        // A library's glob may or may not have the name, and the prelude comes after it.
        if modules.is_empty()
            && targets
                .iter()
                .all(|target| matches!(target, Target::Library(..)))
        {
            targets.push(Target::Library(Library::Basic, name.clone()));
        }
        targets
    }

    /// A path from a crate's root: in the project by how many of its modules are met, or else in a library.
    fn look_up(&self, path: &[String], file: usize, hops: usize) -> Vec<Target> {
        let Some((name, modules)) = path.split_last() else {
            return vec![];
        };
        let inward = modules
            .first()
            .is_some_and(|root| ["crate", "super", "self", "Self"].contains(&root.as_str()));
        if let Some(library) = Library::of(modules) {
            return vec![Target::Library(library, name.clone())];
        }
        let rank = |other: usize, scope: &[String]| {
            let (ours, theirs) = (&self.members[file], &self.members[other]);
            let (met, same_package) = (
                self.modules_met(other, scope, modules),
                ours.package == theirs.package,
            );
            let reachable = if inward {
                same_package
            } else {
                met > 0 || same_package && modules.len() == 1
            };
            reachable.then(|| {
                (
                    met,
                    same_package,
                    shared_folders(&ours.place, &theirs.place),
                )
            })
        };
        // What a macro is given need not be a definition: some only describe a type of another crate.
        let is_definition = |id: &&ItemId| {
            self.as_struct(**id).is_none_or(|(declared, traits)| {
                declared.in_macro.is_none() || traits.encase || traits.repr_c
            })
        };
        let items = self
            .items
            .get(name)
            .into_iter()
            .flatten()
            .filter(is_definition)
            .filter_map(|id| Some((*id, rank(id.file, &self.item(*id).scope)?)));
        let items = best(items, |(_, rank)| *rank);
        if !items.is_empty() {
            return items.into_iter().map(|(id, _)| Target::Item(id)).collect();
        }
        for exported in [name.as_str(), ""] {
            let exports = self
                .exports
                .get(exported)
                .into_iter()
                .flatten()
                .filter_map(|at| Some((*at, rank(at.0, &[])?)));
            let mut targets = vec![];
            for ((other, index), _) in
                best(exports, |(_, (met, same_package, _))| (*met, *same_package))
                    .into_iter()
                    .take(16)
            {
                let import = &self.members[other].file.imports[index];
                let path = import
                    .path
                    .iter()
                    .chain(import.name.is_none().then_some(name))
                    .cloned()
                    .collect::<Vec<_>>();
                if import.name.is_some() || Library::of(&import.path).is_some() {
                    targets.extend(self.follow(&path, other, &[], hops));
                }
            }
            if !targets.is_empty() {
                return targets;
            }
        }
        vec![]
    }

    /// How many of `modules` are folders, files or inline modules on the way to a place.
    fn modules_met(&self, file: usize, scope: &[String], modules: &[String]) -> usize {
        let place = self.members[file].place.with_extension("");
        let on_the_way = |module: &&String| {
            scope.contains(module)
                || place
                    .iter()
                    .any(|part| part.to_string_lossy().replace('-', "_") == **module)
        };
        modules.iter().filter(on_the_way).count()
    }
}
