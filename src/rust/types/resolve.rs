//! What a path in a Rust file stands for, as far as that can be told without compiling.
//!
//! No module tree is built. A path is matched against the names of folders, files and
//! inline modules, and the nearest match wins.

use super::library::Library;
use super::project::{ExportId, ItemId, Project};
use super::syntax::Import;
use crate::source::{best, shared_folders};

/// Imports lead to imports. After this many, they are taken to go in a circle.
const MOST_HOPS: usize = 4;

/// Of equally near exports, only this many are followed, which bounds the search.
const MOST_EXPORTS: usize = 16;

/// Something that a path may stand for.
#[derive(Clone, Debug, PartialEq)]
pub enum Resolution {
    Item(ItemId),
    /// A name in a library, which may turn out not to have it.
    Library(Library, String),
}

/// All that `path` may stand for inside the item `owner`. There are several resolutions
/// where that is not clear.
pub fn resolve(project: &Project, path: &[String], owner: ItemId) -> Vec<Resolution> {
    let resolver = Resolver {
        project,
        file: owner.file,
        scope: &project.item(owner).scope,
        hops_left: MOST_HOPS,
    };
    resolver.resolve(path)
}

/// The place where a path is written.
#[derive(Clone, Copy)]
struct Resolver<'a> {
    project: &'a Project,
    file: usize,
    scope: &'a [String],
    hops_left: usize,
}

/// How well a place in the project suits a path. Each field outweighs those after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    matching_modules: usize,
    is_same_package: bool,
    shared_folders: usize,
}

impl Resolver<'_> {
    /// Tries each way in which Rust brings a name into scope, in Rust's own order.
    fn resolve(mut self, path: &[String]) -> Vec<Resolution> {
        if path.is_empty() || self.hops_left == 0 {
            return vec![];
        }
        self.hops_left -= 1;

        if let [name] = path {
            let local = self.local_items(name);
            if !local.is_empty() {
                return local;
            }
        }
        let mut found = self.through_named_imports(path);
        if found.is_empty() && path.len() > 1 {
            found = self.look_up(path);
        }
        if found.is_empty() {
            found = self.through_globs(path);
        }
        // A library's glob may or may not have the name, and the prelude comes after it.
        let is_in_project = |one: &Resolution| matches!(one, Resolution::Item(_));
        if let [name] = path
            && !found.iter().any(is_in_project)
        {
            found.push(Resolution::Library(Library::Standard, name.clone()));
        }
        found
    }

    fn imports(&self) -> &[Import] {
        &self.project.files[self.file].content.imports
    }

    /// The items of this name in the innermost scope around here that has any.
    fn local_items(&self, name: &str) -> Vec<Resolution> {
        let scope_of = |id: &ItemId| &self.project.item(*id).scope;
        let in_sight = self
            .project
            .items_named(name)
            .filter(|id| id.file == self.file && self.scope.starts_with(scope_of(id)));
        let innermost = best(in_sight, |id| scope_of(id).len());
        innermost.into_iter().map(Resolution::Item).collect()
    }

    /// Follows each import that gives the first segment of `path` its name.
    fn through_named_imports(&self, path: &[String]) -> Vec<Resolution> {
        let (first, rest) = path.split_first().expect("`resolve` refuses an empty path");
        let mut found = vec![];
        for import in self.imports() {
            // `use glam;` says nothing new about `glam`.
            let only_repeats_name = import.path == std::slice::from_ref(first);
            if import.name.as_ref() == Some(first) && !only_repeats_name {
                found.extend(self.look_up(&[&import.path, rest].concat()));
            }
        }
        found
    }

    fn through_globs(&self, path: &[String]) -> Vec<Resolution> {
        let mut found = vec![];
        for glob in self.imports().iter().filter(|import| import.name.is_none()) {
            found.extend(self.resolve(&[&glob.path, path].concat()));
        }
        found
    }

    /// Looks up a whole path: in a library, or else among the project's items, or else
    /// among its exports.
    fn look_up(&self, path: &[String]) -> Vec<Resolution> {
        let Some((name, modules)) = path.split_last() else {
            return vec![];
        };
        if let Some(library) = Library::of(modules) {
            return vec![Resolution::Library(library, name.clone())];
        }
        let mut found = self.nearest_items(modules, name);
        if found.is_empty() {
            found = self.through_exports(self.project.exports_named(name), modules, name);
        }
        if found.is_empty() {
            found = self.through_exports(self.project.glob_exports(), modules, name);
        }
        found
    }

    fn nearest_items(&self, modules: &[String], name: &str) -> Vec<Resolution> {
        let mut reachable = vec![];
        for id in self.project.items_named(name) {
            if self.is_definition(id)
                && let Some(nearness) =
                    self.nearness(modules, id.file, &self.project.item(id).scope)
            {
                reachable.push((id, nearness));
            }
        }
        let nearest = best(reachable, |(_, nearness)| *nearness);
        nearest
            .into_iter()
            .map(|(id, _)| Resolution::Item(id))
            .collect()
    }

    /// A struct in a macro call need not be a definition. Some macros only describe a
    /// type of another crate.
    fn is_definition(&self, id: ItemId) -> bool {
        self.project.as_struct(id).is_none_or(|declared| {
            declared.in_macro.is_none() || self.project.has_fixed_layout(declared)
        })
    }

    /// Follows the nearest of `exports` to `name`.
    fn through_exports(
        &self,
        exports: &[ExportId],
        modules: &[String],
        name: &str,
    ) -> Vec<Resolution> {
        let reachable = exports
            .iter()
            .filter_map(|id| Some((*id, self.nearness(modules, id.file, &[])?)));
        let nearest = best(reachable, |(_, nearness)| {
            (nearness.matching_modules, nearness.is_same_package)
        });

        let mut found = vec![];
        for (id, _) in nearest.into_iter().take(MOST_EXPORTS) {
            let export = self.project.export(id);
            let exporter = Resolver {
                file: id.file,
                scope: &[],
                ..*self
            };
            if export.name.is_some() {
                found.extend(exporter.resolve(&export.path));
            } else if Library::of(&export.path).is_some() {
                // The project's own items have been searched already, so only a library's
                // glob can bring anything new.
                let path = [&export.path[..], &[name.into()]].concat();
                found.extend(exporter.resolve(&path));
            }
        }
        found
    }

    /// How well `scope` in `file` suits a path through `modules` from here. This is
    /// `None` if the path cannot lead there.
    fn nearness(&self, modules: &[String], file: usize, scope: &[String]) -> Option<Nearness> {
        let here = &self.project.files[self.file];
        let there = &self.project.files[file];
        let matching_modules = self.project.matching_modules(file, scope, modules);
        let is_same_package = here.package == there.package;

        let root = modules.first().map(String::as_str);
        let is_reachable = if matches!(root, Some("crate" | "super" | "self" | "Self")) {
            is_same_package
        } else {
            matching_modules > 0 || (is_same_package && modules.len() == 1)
        };
        if !is_reachable {
            return None;
        }
        Some(Nearness {
            matching_modules,
            is_same_package,
            shared_folders: shared_folders(&here.canonical_path, &there.canonical_path),
        })
    }
}
