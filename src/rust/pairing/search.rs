//! The search for partners from one shader.
//!
//! It goes outwards: first through the shader's *loaders*, which are the Rust files that
//! name the shader's file in a string, and then through each folder above the shader. It
//! stops at the first sure candidate.

use std::collections::BTreeSet;
use std::path::Path;

use super::index::{FileId, GpuStruct, Index, StructId};
use super::likeness::{Circumstances, Likeness, Loads};
use super::profile::Profile;
use crate::rust::types::{ItemId, Package};
use crate::shader::WgslStruct;
use crate::source::{best, shared_folders};

/// The Rust structs that are the likeliest to be a WGSL struct's partner.
pub(in crate::rust) struct Candidates {
    /// There is at least one, and there are more where nothing tells them apart.
    pub ids: Vec<ItemId>,
    /// The partner is among them so surely that a difference is an error.
    pub is_sure: bool,
    /// They have a field of the same name as one of the WGSL struct's.
    pub shares_a_field: bool,
}

/// One Rust struct, as a candidate for one WGSL struct.
struct Rating {
    id: ItemId,
    likeness: Likeness,
    is_sure: bool,
}

/// How near a Rust file is to the shader. An earlier field counts for more than a later.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Nearness {
    is_loader: bool,
    is_named_like_shader: bool,
    folders_shared_with_loader: usize,
    folders_shared_with_shader: usize,
}

/// An index, as it looks from one shader.
pub(in crate::rust) struct Search<'a> {
    index: &'a Index,
    shader: &'a Path,
    /// The package that the shader lies in.
    package: Option<&'a Package>,
    loaders: Vec<FileId>,
}

impl<'a> Search<'a> {
    /// `shader` must be a canonical path, as those of the index are.
    pub fn new(index: &'a Index, shader: &'a Path) -> Self {
        let package = index.package_around(shader);
        Self {
            index,
            shader,
            package,
            loaders: find_loaders(index, shader, package),
        }
    }

    /// The struct at a path that the user gave, or the nearest of several.
    pub fn by_path(&self, path: &str) -> Option<Candidates> {
        let named = self.index.project.find(path);
        let ids = best(named, |id| self.nearness(id.file, &self.loaders));
        if ids.is_empty() {
            return None;
        }
        Some(Candidates {
            ids,
            is_sure: true,
            shares_a_field: true,
        })
    }

    /// The nearest sure candidates, or else the best of the doubtful ones.
    pub fn by_likeness(&self, wgsl: &WgslStruct) -> Option<Candidates> {
        let profile = self.profile_of(wgsl).held_by(&wgsl.variables);
        let mut seen = BTreeSet::new();
        let mut best_doubtful: Vec<Rating> = vec![];
        for structs in self.outwards(&profile) {
            let unseen = structs.into_iter().filter(|id| seen.insert(*id));
            let ratings = unseen.filter_map(|id| self.rate(&profile, &self.index.structs[id]));
            let found = best(ratings, |rating| {
                let nearness = self.nearness(rating.id.file, &self.loaders);
                (rating.is_sure, rating.likeness.score(), nearness)
            });
            let Some(first) = found.first() else {
                continue;
            };
            if first.is_sure {
                return candidates(&found);
            }
            let is_better = |nearer: &Rating| first.likeness.outweighs_nearer(nearer.likeness);
            if best_doubtful.first().is_none_or(is_better) {
                best_doubtful = found;
            }
        }
        candidates(&best_doubtful)
    }

    /// A struct that would be the partner, had its `#[repr(C)]` not been forgotten.
    pub fn without_layout_attribute(&self, wgsl: &WgslStruct) -> Option<ItemId> {
        let profile = self.profile_of(wgsl);
        let same_stem = self.index.ordinary_structs_with(&profile.stem);
        same_stem
            .iter()
            .copied()
            .filter(|id| Likeness::of(&profile, &self.index.profile_of(*id)).shares_most_fields())
            .max_by_key(|id| self.nearness(id.file, &[]))
    }

    fn profile_of(&self, wgsl: &WgslStruct) -> Profile {
        let fields = wgsl.fields.iter().map(String::as_str);
        Profile::new(wgsl.name.text(), self.shader, fields)
    }

    /// The structs to look at in each step: all those in the loaders, and then for each
    /// folder those that share a name with `wgsl`.
    fn outwards(&self, wgsl: &Profile) -> impl Iterator<Item = BTreeSet<StructId>> {
        let index = self.index;
        let in_loaders = self
            .loaders
            .iter()
            .flat_map(|file| index.structs_in(*file..file + 1))
            .collect();
        let shared_names = index.sharing_a_name_with(wgsl);
        let folders = self.shader.ancestors().skip(1);
        let in_folders = folders
            .map(move |folder| shared_names.within(index.structs_in(index.files_under(folder))));
        std::iter::once(in_loaders).chain(in_folders)
    }

    /// Gives no rating to a struct that is not even a candidate.
    fn rate(&self, wgsl: &Profile, rust: &GpuStruct) -> Option<Rating> {
        let likeness = Likeness::of(wgsl, &rust.profile);
        let loads = self.loads(rust.id.file);
        if !likeness.makes_a_candidate(loads) {
            return None;
        }
        let file = self.index.file(rust.id.file);
        let circumstances = Circumstances {
            loads,
            has_generic_name: rust.profile.has_generic_name(),
            is_in_named_file: file.is_named,
        };
        let project = &self.index.project;
        let is_name_unique = || project.find(project.name(rust.id)).len() == 1;
        Some(Rating {
            id: rust.id,
            likeness,
            is_sure: likeness.is_sure(circumstances, is_name_unique)
                && self.can_reach(&file.package),
        })
    }

    fn loads(&self, file: FileId) -> Loads {
        if self.loaders.contains(&file) {
            Loads::ThisShader
        } else if self.index.file(file).content.shader_paths.is_empty() {
            Loads::NoShader
        } else {
            Loads::OtherShaders
        }
    }

    /// Whether the program that runs the shader can use the types of `owner`. That
    /// program is the package of a loader, or else the package that the shader lies in.
    fn can_reach(&self, owner: &Package) -> bool {
        let can_use_owner = |user: &Package| self.index.can_use(user, owner);
        if self.loaders.is_empty() {
            return self.package.is_none_or(can_use_owner);
        }
        let mut loaders = self.loaders.iter();
        loaders.any(|file| can_use_owner(&self.index.file(*file).package))
    }

    fn nearness(&self, file: FileId, loaders: &[FileId]) -> Nearness {
        let path = &self.index.file(file).canonical_path;
        let shared_with =
            |loader: &FileId| shared_folders(&self.index.file(*loader).canonical_path, path);
        Nearness {
            is_loader: loaders.contains(&file),
            is_named_like_shader: path.file_stem() == self.shader.file_stem(),
            folders_shared_with_loader: loaders.iter().map(shared_with).max().unwrap_or(0),
            folders_shared_with_shader: shared_folders(path, self.shader),
        }
    }
}

/// The candidates for ratings that are tied, or none if there is no rating.
fn candidates(tied: &[Rating]) -> Option<Candidates> {
    let first = tied.first()?;
    Some(Candidates {
        ids: tied.iter().map(|rating| rating.id).collect(),
        is_sure: first.is_sure,
        shares_a_field: first.likeness.shares_a_field(),
    })
}

/// The files in the shader's `package` that name the shader. A string may mean another
/// shader of the same name, so only the nearest files count.
fn find_loaders(index: &Index, shader: &Path, package: Option<&Package>) -> Vec<FileId> {
    let mut files = vec![];
    for mention in index.mentions_of(shader) {
        let path = &index.file(mention.file).canonical_path;
        if shader.ends_with(known_end_of(&mention.path))
            && package.is_none_or(|package| path.starts_with(&package.folder))
        {
            files.push(mention.file);
        }
    }
    best(files, |file| {
        shared_folders(&index.file(*file).canonical_path, shader)
    })
}

/// The end of a path in a Rust string, which is the same wherever the path starts from:
/// what follows the last `../`, or a scheme such as `embedded://`.
fn known_end_of(path: &str) -> &str {
    let path = path.rsplit_once("../").map_or(path, |(_, end)| end);
    let path = path.rsplit_once("://").map_or(path, |(_, end)| end);
    path.trim_start_matches("./").trim_start_matches('/')
}
