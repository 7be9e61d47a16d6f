//! The structs of a Rust project, to be looked up by name, by field and by folder.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::profile::{Profile, Stem};
use crate::diagnostic::Diagnostic;
use crate::rust::manifest::ManifestWords;
use crate::rust::types::{ItemId, Package, Project, ProjectFile};
use crate::source::shared_folders;

/// A field's name that more structs than this share says too little to search by.
const TOO_COMMON: usize = 64;

/// The index of a file in [`Project::files`].
pub(super) type FileId = usize;

/// The index of a struct in [`Index::structs`].
pub(super) type StructId = usize;

/// A Rust struct that may be meant for a GPU.
pub(super) struct GpuStruct {
    pub id: ItemId,
    pub profile: Profile,
}

/// A string in a Rust file that looks like the path of a shader.
pub(super) struct Mention {
    pub file: FileId,
    pub path: String,
}

/// A Rust project, and the tables that a search goes by.
pub struct Index {
    /// Its files are sorted by their paths, so that those of a folder are a range.
    pub project: Project,
    /// A warning for each file that was left out.
    pub problems: Vec<Diagnostic>,
    /// In the order of their files.
    pub(super) structs: Vec<GpuStruct>,
    /// By the joined words of their stems. Each list is in ascending order.
    by_stem: HashMap<String, Vec<StructId>>,
    /// By the name of each of their fields. Each list is in ascending order.
    by_field: HashMap<String, Vec<StructId>>,
    /// By the shader's file name.
    mentions: HashMap<String, Vec<Mention>>,
    /// The structs with no layout attribute. They are many, and are seldom needed.
    ordinary_structs: OnceLock<HashMap<Stem, Vec<ItemId>>>,
    /// By the package's folder. A manifest is parsed when it is first asked about.
    manifests: HashMap<PathBuf, OnceLock<ManifestWords>>,
}

impl Index {
    pub(in crate::rust) fn new(mut files: Vec<ProjectFile>, problems: Vec<Diagnostic>) -> Self {
        files.sort_by(|a, b| a.canonical_path.cmp(&b.canonical_path));
        files.dedup_by(|a, b| a.canonical_path == b.canonical_path);
        let mut index = Self {
            project: Project::new(files),
            problems,
            structs: vec![],
            by_stem: HashMap::new(),
            by_field: HashMap::new(),
            mentions: HashMap::new(),
            ordinary_structs: OnceLock::new(),
            manifests: HashMap::new(),
        };
        index.add_structs();
        index.add_files();
        index
    }

    fn add_structs(&mut self) {
        for (struct_id, id) in self.project.gpu_structs().enumerate() {
            let profile = self.profile_of(id);
            let stem = profile.stem.joined();
            self.by_stem.entry(stem).or_default().push(struct_id);
            for field in &profile.fields {
                let with_field = self.by_field.entry(field.clone()).or_default();
                with_field.push(struct_id);
            }
            self.structs.push(GpuStruct { id, profile });
        }
    }

    fn add_files(&mut self) {
        for (file_id, file) in self.project.files.iter().enumerate() {
            for path in &file.content.shader_paths {
                let file_name = path.rsplit('/').next().unwrap_or(path).to_owned();
                self.mentions.entry(file_name).or_default().push(Mention {
                    file: file_id,
                    path: path.clone(),
                });
            }
            let folder = &file.package.folder;
            if !self.manifests.contains_key(folder) {
                self.manifests.insert(folder.clone(), OnceLock::new());
            }
        }
    }

    pub(super) fn file(&self, file: FileId) -> &ProjectFile {
        &self.project.files[file]
    }

    pub(super) fn profile_of(&self, id: ItemId) -> Profile {
        let project = &self.project;
        Profile::new(
            project.name(id),
            &self.file(id.file).canonical_path,
            project.field_names(id),
        )
    }

    /// The type of this name that a Rust file most likely means by it.
    pub(in crate::rust) fn nearest_named(&self, name: &str, rust_file: &Path) -> Option<ItemId> {
        let named = self.project.find(name).into_iter();
        named.max_by_key(|id| shared_folders(&self.file(id.file).content.source.path, rust_file))
    }

    /// The strings that end in the shader's file name.
    pub(super) fn mentions_of(&self, shader: &Path) -> &[Mention] {
        let file_name = shader.file_name().unwrap_or_default().to_string_lossy();
        self.mentions.get(&*file_name).map_or(&[], Vec::as_slice)
    }

    /// The structs with this stem that have no layout attribute.
    pub(super) fn ordinary_structs_with(&self, stem: &Stem) -> &[ItemId] {
        let by_stem = self.ordinary_structs.get_or_init(|| {
            let mut by_stem = HashMap::<_, Vec<_>>::new();
            for id in self.project.ordinary_structs() {
                let stem = Stem::of(self.project.name(id));
                by_stem.entry(stem).or_default().push(id);
            }
            by_stem
        });
        by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    /// The structs that share a name with `wgsl`: one list for each of its fields, and
    /// one for its stem.
    pub(super) fn sharing_a_name_with(&self, wgsl: &Profile) -> SharedNames<'_> {
        let by_field = wgsl
            .fields
            .iter()
            .filter_map(|field| self.by_field.get(field));
        let by_stem = self.by_stem.get(&wgsl.stem.joined());
        SharedNames(by_field.chain(by_stem).map(Vec::as_slice).collect())
    }

    /// The structs in a range of files.
    pub(super) fn structs_in(&self, files: Range<FileId>) -> Range<StructId> {
        let first_from = |file| self.structs.partition_point(|rust| rust.id.file < file);
        first_from(files.start)..first_from(files.end)
    }

    /// The files in `folder`, at any depth.
    pub(super) fn files_under(&self, folder: &Path) -> Range<FileId> {
        let start = self.first_file_from(folder);
        let later = &self.project.files[start..];
        start..start + later.partition_point(|file| file.canonical_path.starts_with(folder))
    }

    /// The innermost package that holds the shader, among those of the two Rust files
    /// whose paths sort next to the shader's.
    pub(super) fn package_around(&self, shader: &Path) -> Option<&Package> {
        let files = &self.project.files;
        let next = self.first_file_from(shader);
        let before_and_after = next.saturating_sub(1)..files.len().min(next + 1);
        files[before_and_after]
            .iter()
            .map(|file| &*file.package)
            .filter(|package| shader.starts_with(&package.folder))
            .max_by_key(|package| package.folder.as_os_str().len())
    }

    /// Whether code in the package `user` may be able to use the types of `owner`.
    pub(super) fn can_use(&self, user: &Package, owner: &Package) -> bool {
        if user.folder == owner.folder {
            return true;
        }
        // A file that is in no package may be included from anywhere.
        let Some(folder_name) = owner.folder.file_name() else {
            return true;
        };
        self.manifests[&user.folder]
            .get_or_init(|| ManifestWords::of(&user.manifest))
            .names_package_in(&folder_name.to_string_lossy())
    }

    /// The first file whose path does not sort before `path`.
    fn first_file_from(&self, path: &Path) -> FileId {
        let files = &self.project.files;
        files.partition_point(|file| *file.canonical_path < *path)
    }
}

/// For each name of a WGSL struct, the Rust structs that have it, in ascending order.
pub(super) struct SharedNames<'a>(Vec<&'a [StructId]>);

impl SharedNames<'_> {
    /// The structs in `range` that share a name which is not too common there. If all the
    /// names are too common, the rarest of them is used.
    pub fn within(&self, range: Range<StructId>) -> BTreeSet<StructId> {
        let mut lists = vec![];
        for list in &self.0 {
            let start = list.partition_point(|id| *id < range.start);
            let end = list.partition_point(|id| *id < range.end);
            if start < end {
                lists.push(&list[start..end]);
            }
        }
        let shortest = lists.iter().map(|list| list.len()).min().unwrap_or(0);
        lists.retain(|list| list.len() <= TOO_COMMON.max(shortest));
        lists.into_iter().flatten().copied().collect()
    }
}
