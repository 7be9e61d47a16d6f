//! Finds a WGSL struct's partner among a project's Rust structs, by names, field names and nearness.
//!
//! The search goes outwards: first the Rust files that name the shader's file, then each folder above the shader.
//! A likeness that could be chance may show that two structs match, but never that they differ.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use crate::diagnostic::Diagnostic;
use crate::layout::{is_padding, plain, without_type_word, words};
use crate::rust::types::{ItemId, Member, Project};
use crate::shader::BufferStruct;
use crate::source::{best, shared_folders};

/// Words that say how a struct is used, and not which one it is.
const FILLERS: [&str; 14] = [
    "uniform",
    "uniforms",
    "gpu",
    "raw",
    "data",
    "buffer",
    "extracted",
    "shader",
    "ubo",
    "std140",
    "std430",
    "pod",
    "u",
    "wgsl",
];

/// A field name that more structs than this share says too little to search by.
const TOO_COMMON: usize = 64;

pub struct Partners {
    /// More than one where nothing tells them apart.
    pub ids: Vec<ItemId>,
    pub sure: bool,
    pub share_a_field: bool,
}

/// The names of a struct, made comparable.
struct Profile {
    name: String,
    stem: Vec<String>,
    /// A name such as `Uniform` says nothing, and its file's name then says it: `material::Uniform`.
    file_stem: Vec<String>,
    /// Each field's words, spelt out and run together.
    fields: Vec<String>,
}

impl Profile {
    fn new<'a>(name: &str, file: &Path, fields: impl Iterator<Item = &'a str>) -> Self {
        let own = |field: &'a str| field.strip_prefix("u_").unwrap_or(field);
        let fields = fields
            .filter(|field| !is_padding(field))
            .map(own)
            .map(field_key)
            .collect();
        let file_name = file
            .file_stem()
            .filter(|_| stem(name).is_empty())
            .unwrap_or_default();
        Self {
            name: plain(name),
            stem: stem(name),
            file_stem: stem(&file_name.to_string_lossy()),
            fields,
        }
    }

    fn of_wgsl(wgsl: &BufferStruct, shader: &Path) -> Self {
        Self::new(
            wgsl.name.text(),
            shader,
            wgsl.fields.iter().map(String::as_str),
        )
    }

    fn of_rust(project: &Project, id: ItemId) -> Self {
        Self::new(
            project.name(id),
            &project.members[id.file].place,
            project.field_names(id),
        )
    }

    fn keys(&self) -> impl Iterator<Item = String> {
        self.fields
            .iter()
            .cloned()
            .chain([format!(":{}", self.stem.concat())])
    }
}

/// A field's name in any style, with or without `matrix` at its end.
fn field_key(name: &str) -> String {
    without_type_word(name).concat()
}

fn stem(name: &str) -> Vec<String> {
    let singular = |word: String| match word.strip_suffix('s').unwrap_or(&word) {
        "parameter" => "param".to_owned(),
        singular => singular.to_owned(),
    };
    words(name)
        .into_iter()
        .filter(|word| !FILLERS.contains(&word.as_str()))
        .map(singular)
        .collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Names {
    Unlike,
    /// One has all the words of the other.
    Overlap,
    SameStem,
    Same,
}

#[derive(Clone, Copy)]
struct Likeness {
    names: Names,
    shared: usize,
    is_same_length: bool,
    /// The shared fields in hundredths of the shorter struct's, and of the longer one's.
    of_shorter: usize,
    of_longer: usize,
}

impl Likeness {
    fn of(wgsl: &Profile, variables: &[Vec<String>], rust: &Profile) -> Self {
        let within =
            |a: &[String], b: &[String]| !a.is_empty() && a.iter().all(|word| b.contains(word));
        let names = match () {
            () if wgsl.name == rust.name => Names::Same,
            () if !wgsl.stem.is_empty() && [&rust.stem, &rust.file_stem].contains(&&wgsl.stem) => {
                Names::SameStem
            }
            () if within(&wgsl.stem, &rust.stem)
                || within(&rust.stem, &wgsl.stem)
                || within(&wgsl.file_stem, &rust.stem)
                || variables.contains(&rust.stem) =>
            {
                Names::Overlap
            }
            () => Names::Unlike,
        };
        let rust_fields: HashSet<_> = rust.fields.iter().collect();
        // A matrix `turn` may be the columns `turn_0`, `turn_1` and so on.
        let in_rust = |field: &&String| {
            rust_fields.contains(field) || rust_fields.contains(&format!("{field}0"))
        };
        let lengths = [wgsl.fields.len().max(1), rust.fields.len().max(1)];
        let (shorter, longer) = (lengths[0].min(lengths[1]), lengths[0].max(lengths[1]));
        let shared = wgsl.fields.iter().filter(in_rust).count().min(shorter);
        Self {
            names,
            shared,
            is_same_length: shorter == longer,
            of_shorter: 100 * shared / shorter,
            of_longer: 100 * shared / longer,
        }
    }

    fn rank(self) -> usize {
        self.of_shorter + self.of_longer + [0, 20, 60, 70][self.names as usize]
    }

    /// `is_loaded_beside`: the Rust struct is in a file that names the shader's.
    fn is_possible(self, is_loaded_beside: bool, rust: &Profile) -> bool {
        match self.names {
            Names::Overlap if is_loaded_beside => true,
            // As in `Uniforms`, which says only that it is for the shader beside it.
            Names::Unlike if is_loaded_beside && rust.stem.is_empty() => true,
            Names::Same | Names::SameStem => true,
            Names::Overlap => self.of_shorter >= 50,
            Names::Unlike => self.of_shorter >= 75 && self.of_longer >= 50,
        }
    }

    /// `tied`: the Rust file names the shader's file, or nothing else is near.
    fn is_sure(self, tied: bool) -> bool {
        match (self.names, tied) {
            (Names::Same | Names::SameStem, true) => self.of_shorter >= 50,
            (Names::Same | Names::SameStem, false) => self.of_shorter >= 66 && self.of_longer >= 50,
            (Names::Overlap, true) => self.of_shorter >= 60 && self.of_longer >= 50,
            _ => self.shared >= 3 && self.of_shorter >= 90 && self.of_longer >= 75,
        }
    }
}

pub struct Index {
    pub project: Project,
    pub problems: Vec<Diagnostic>,
    /// In the order of their files' places, so that a folder's are a range.
    structs: Vec<(ItemId, Profile)>,
    by_key: HashMap<String, Vec<usize>>,
    /// A shader's file name, to the Rust files that have it in a string, and that string.
    mentions: HashMap<String, Vec<(usize, String)>>,
    /// The structs with no layout attribute, by their stems.
    unmarked: OnceLock<HashMap<Vec<String>, Vec<ItemId>>>,
}

impl Index {
    pub fn new(mut members: Vec<Member>, problems: Vec<Diagnostic>) -> Self {
        members.sort_by(|a, b| a.place.cmp(&b.place));
        members.dedup_by(|a, b| a.place == b.place);
        let project = Project::new(members);
        let structs: Vec<_> = project
            .structs(true)
            .map(|id| (id, Profile::of_rust(&project, id)))
            .collect();
        let (mut by_key, mut mentions) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (index, (_, profile)) in structs.iter().enumerate() {
            profile
                .keys()
                .for_each(|key| by_key.entry(key).or_default().push(index));
        }
        for (file, member) in project.members.iter().enumerate() {
            for path in &member.file.shader_paths {
                mentions
                    .entry(path.rsplit('/').next().unwrap_or(path).to_owned())
                    .or_default()
                    .push((file, path.clone()));
            }
        }
        Self {
            project,
            problems,
            structs,
            by_key,
            mentions,
            unmarked: OnceLock::new(),
        }
    }

    /// The struct that the user named, or the nearest of several.
    pub(super) fn named(&self, path: &str, shader: &Path) -> Option<Partners> {
        let loaders = self.loaders(shader);
        let ids = best(self.project.find(path), |id| {
            self.nearness(id.file, shader, &loaders)
        });
        (!ids.is_empty()).then_some(Partners {
            ids,
            sure: true,
            share_a_field: true,
        })
    }

    /// The struct of this name that a Rust file most likely means by it.
    pub(super) fn nearest_named(&self, name: &str, rust_file: &Path) -> Option<ItemId> {
        let path = |id: &ItemId| &self.project.members[id.file].file.source.path;
        self.project
            .find(name)
            .into_iter()
            .max_by_key(|id| shared_folders(path(id), rust_file))
    }

    pub(super) fn partners(&self, wgsl: &BufferStruct, shader: &Path) -> Option<Partners> {
        let profile = Profile::of_wgsl(wgsl, shader);
        let variables: Vec<_> = wgsl
            .variables
            .iter()
            .map(|name| stem(name))
            .filter(|stem| !stem.is_empty())
            .collect();
        let (loaders, members) = (self.loaders(shader), &self.project.members);
        let lists: Vec<_> = profile
            .keys()
            .filter_map(|key| self.by_key.get(&key))
            .collect();
        let in_loaders = loaders
            .iter()
            .flat_map(|file| self.structs_in(*file..file + 1))
            .collect();
        let rings = shader.ancestors().skip(1).map(|folder| {
            let start = members.partition_point(|member| *member.place < *folder);
            let range = self.structs_in(
                start
                    ..start
                        + members[start..]
                            .partition_point(|member| member.place.starts_with(folder)),
            );
            let parts: Vec<_> = lists
                .iter()
                .map(|list| {
                    &list[list.partition_point(|i| *i < range.start)
                        ..list.partition_point(|i| *i < range.end)]
                })
                .collect();
            let rarest = parts
                .iter()
                .map(|part| part.len())
                .filter(|length| *length > 0)
                .min()
                .unwrap_or(0);
            parts
                .into_iter()
                .filter(|part| part.len() <= TOO_COMMON.max(rarest))
                .flatten()
                .copied()
                .collect::<BTreeSet<_>>()
        });
        let (mut fallback, mut seen) = (None, BTreeSet::new());
        for ring in std::iter::once(in_loaders).chain(rings) {
            let rated = ring
                .into_iter()
                .filter(|index| seen.insert(*index))
                .filter_map(|index| {
                    let (id, rust) = &self.structs[index];
                    let likeness = Likeness::of(&profile, &variables, rust);
                    likeness
                        .is_possible(loaders.contains(&id.file), rust)
                        .then(|| (*id, likeness, self.is_sure(*id, likeness, shader, &loaders)))
                });
            let found = best(rated, |(id, likeness, sure)| {
                (
                    *sure,
                    likeness.rank(),
                    self.nearness(id.file, shader, &loaders),
                )
            });
            let Some((_, likeness, sure)) = found.first().copied() else {
                continue;
            };
            let partners = Partners {
                ids: found.iter().map(|(id, ..)| *id).collect(),
                sure,
                share_a_field: likeness.shared > 0,
            };
            if sure {
                return Some(partners);
            }
            if fallback
                .as_ref()
                .is_none_or(|(rank, _)| likeness.rank() > rank + 50)
            {
                fallback = Some((likeness.rank(), partners));
            }
        }
        fallback.map(|(_, partners)| partners)
    }

    /// A struct that would be the partner, had its `#[repr(C)]` not been forgotten.
    pub(super) fn unmarked(&self, wgsl: &BufferStruct, shader: &Path) -> Option<ItemId> {
        let by_stem = self.unmarked.get_or_init(|| {
            let mut by_stem = HashMap::<_, Vec<_>>::new();
            self.project.structs(false).for_each(|id| {
                by_stem
                    .entry(stem(self.project.name(id)))
                    .or_default()
                    .push(id)
            });
            by_stem
        });
        let profile = Profile::of_wgsl(wgsl, shader);
        let is_alike = |id: &ItemId| {
            Likeness::of(&profile, &[], &Profile::of_rust(&self.project, *id)).of_longer >= 75
        };
        let alike = by_stem.get(&profile.stem)?.iter().copied().filter(is_alike);
        alike.max_by_key(|id| self.nearness(id.file, shader, &[]))
    }

    fn is_sure(&self, id: ItemId, likeness: Likeness, shader: &Path, loaders: &[usize]) -> bool {
        let members = &self.project.members;
        let member = &members[id.file];
        // Another package's struct is a partner only if the shader's package can use it.
        let package_name = member
            .package
            .folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let users = loaders
            .iter()
            .map(|file| &members[*file].package)
            .chain(self.package_around(shader).filter(|_| loaders.is_empty()));
        let mut users = users.peekable();
        let reachable = users.peek().is_none()
            || users
                .any(|user| user.folder == member.package.folder || user.mentions(&package_name));
        let serves_others = !member.file.shader_paths.is_empty() && !loaders.contains(&id.file);
        let is_only_one =
            || self.project.find(self.project.name(id)).len() == 1 && likeness.names == Names::Same;
        let generic = ["params", "uniforms", "settings", "config", "constants"]
            .contains(&plain(self.project.name(id)).as_str());
        match () {
            () if !reachable => false,
            () if loaders.contains(&id.file) => {
                likeness.is_sure(true) || (likeness.names == Names::Same && is_only_one())
            }
            () if serves_others => likeness.is_sure(false) && likeness.of_longer >= 75,
            () => {
                let has_more_than_a_name =
                    likeness.shared > 0 || likeness.is_same_length || member.is_named;
                likeness.is_sure(!generic) || (is_only_one() && !generic && has_more_than_a_name)
            }
        }
    }

    fn package_around(
        &self,
        shader: &Path,
    ) -> Option<&std::sync::Arc<crate::rust::types::Package>> {
        let members = &self.project.members;
        let next = members.partition_point(|member| *member.place < *shader);
        let neighbours = members[next.saturating_sub(1)..members.len().min(next + 1)]
            .iter()
            .map(|member| &member.package);
        neighbours
            .filter(|package| shader.starts_with(&package.folder))
            .max_by_key(|package| package.folder.as_os_str().len())
    }

    /// The Rust files that name the shader's file. Of those that may mean another file of that name, the nearest.
    fn loaders(&self, shader: &Path) -> Vec<usize> {
        let name = shader.file_name().unwrap_or_default().to_string_lossy();
        let fits = |path: &str| {
            let tail = path
                .rsplit("../")
                .next()
                .unwrap_or(path)
                .rsplit("://")
                .next()
                .unwrap_or(path);
            shader.ends_with(tail.trim_start_matches("./").trim_start_matches('/'))
        };
        let mentions = self
            .mentions
            .get(&*name)
            .into_iter()
            .flatten()
            .filter(|(_, path)| fits(path));
        let home = self.package_around(shader).map(|package| &package.folder);
        let at_home = |file: &usize| {
            home.is_none_or(|home| self.project.members[*file].place.starts_with(home))
        };
        best(mentions.map(|(file, _)| *file).filter(at_home), |file| {
            shared_folders(&self.project.members[*file].place, shader)
        })
    }

    fn nearness(
        &self,
        file: usize,
        shader: &Path,
        loaders: &[usize],
    ) -> (bool, bool, usize, usize) {
        let (members, place) = (&self.project.members, &self.project.members[file].place);
        let to_loader = loaders
            .iter()
            .map(|loader| shared_folders(&members[*loader].place, place))
            .max()
            .unwrap_or(0);
        (
            loaders.contains(&file),
            place.file_stem() == shader.file_stem(),
            to_loader,
            shared_folders(place, shader),
        )
    }

    fn structs_in(&self, files: Range<usize>) -> Range<usize> {
        let before = |file| self.structs.partition_point(|(id, _)| id.file < file);
        before(files.start)..before(files.end)
    }
}
