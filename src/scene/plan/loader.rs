//! Reads shaders, meshes and images through caches, so that a save costs only what it
//! has changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wgpu_types::TextureViewDimension;

use crate::diagnostic::{Diagnostic, Result};
use crate::rewrite::{Stage, StageCache, StageOptions};
use crate::scene::assets::{BakedMap, ImageOptions, Map, Mesh, Pixels, UvNeeds, bake_map};
use crate::scene::config::{MeshChoice, TextureSourceKey};
use crate::shader::{Capabilities, Entry, Shader};
use crate::source::{Files, Memo, Source, Span};

type Meshes = Memo<MeshChoice, Result<Arc<Mesh>>>;

/// What has been loaded. It holds only for the capabilities that it was loaded with.
#[derive(Default)]
pub struct Caches {
    pub(super) stages: StageCache,
    shaders: Memo<PathBuf, Result<Arc<Shader>>>,
    /// The key is the stand-in's WGSL.
    stand_ins: Memo<String, Result<Arc<Shader>>>,
    meshes: Meshes,
    meshes_with_uvs: Memo<(MeshChoice, UvNeeds), Result<Arc<Mesh>>>,
    maps: Memo<(MeshChoice, Map, ImageOptions), Result<Arc<BakedMap>>>,
    pixels: Memo<PixelsKey, Result<Arc<Pixels>>>,
}

/// All that the pixels of a texture are made from, apart from the content of files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct PixelsKey {
    pub source: TextureSourceKey,
    pub dimension: TextureViewDimension,
    pub options: ImageOptions,
}

/// The caches, with the files and the device that fill them.
pub struct Loader<'a> {
    pub caches: &'a mut Caches,
    pub files: &'a mut Files,
    pub capabilities: &'a Capabilities,
}

impl Caches {
    /// Forgets what the last round did not use. `good` says that the newest files gave a plan.
    pub fn sweep(&mut self, good: bool) {
        self.shaders.sweep(good);
        self.stand_ins.sweep(good);
        self.meshes.sweep(good);
        self.meshes_with_uvs.sweep(good);
        self.maps.sweep(good);
        self.pixels.sweep(good);
        self.stages.sweep();
    }
}

impl Loader<'_> {
    pub fn shader(&mut self, path: &Path) -> Result<Arc<Shader>> {
        let load = |files: &mut Files| Shader::load(path, files, self.capabilities);
        self.caches.shaders.get(path.into(), self.files, load)
    }

    /// A shader from WGSL that wgslive has written.
    pub(super) fn stand_in(&mut self, wgsl: &str) -> Result<Arc<Shader>> {
        let source = Source::new("(wgslive)", wgsl);
        let parse = |_: &mut Files| Shader::from_wgsl(&source, self.capabilities);
        self.caches.stand_ins.get(wgsl.into(), self.files, parse)
    }

    pub(super) fn stage(
        &mut self,
        shader: &Arc<Shader>,
        entry: &Entry,
        options: StageOptions,
    ) -> Result<Arc<Stage>> {
        self.caches
            .stages
            .get(shader, entry, options, self.capabilities)
    }

    pub(super) fn mesh(&mut self, choice: &MeshChoice) -> Result<Arc<Mesh>> {
        load_mesh(&mut self.caches.meshes, choice, self.files)
    }

    /// The mesh, with the texture coordinates that the shaders need.
    pub(super) fn mesh_with_uvs(
        &mut self,
        choice: &MeshChoice,
        needs: &UvNeeds,
    ) -> Result<Arc<Mesh>> {
        let make = |files: &mut Files| {
            let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
            Ok(mesh.with_uvs_for(needs).map_or(mesh, Arc::new))
        };
        let key = (choice.clone(), needs.clone());
        self.caches.meshes_with_uvs.get(key, self.files, make)
    }

    /// One map of each of the mesh's materials.
    pub(super) fn map(
        &mut self,
        choice: &MeshChoice,
        map: Map,
        options: ImageOptions,
    ) -> Result<Arc<BakedMap>> {
        let bake = |files: &mut Files| {
            let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
            Ok(Arc::new(bake_map(&mesh, map, options, files)))
        };
        self.caches
            .maps
            .get((choice.clone(), map, options), self.files, bake)
    }

    pub(super) fn pixels(
        &mut self,
        key: PixelsKey,
        make: impl FnOnce(&mut Files) -> Result<Arc<Pixels>>,
    ) -> Result<Arc<Pixels>> {
        self.caches.pixels.get(key, self.files, make)
    }
}

/// Loads a mesh through its cache. Whatever is made from a mesh calls this inside its own
/// cache's closure, so that it is made again when the mesh's files change.
fn load_mesh(cache: &mut Meshes, choice: &MeshChoice, files: &mut Files) -> Result<Arc<Mesh>> {
    cache.get(choice.clone(), files, |files| Mesh::load(choice, files))
}

/// Points an error that has no place of its own at the line that names its file.
pub(super) fn named_here(error: Diagnostic, span: &Span) -> Diagnostic {
    if error.labels.is_empty() {
        error.at(span.clone(), "named here")
    } else {
        error
    }
}
