//! Reads shaders, meshes and images through caches, so that only what has changed is read again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::choose;
use crate::diagnostic::{Diagnostic, Result};
use crate::rewrite::StageCache;
use crate::scene::assets::{BakedMap, ImageOptions, Map, Mesh, Pixels, UvNeeds, bake_map};
use crate::scene::config::MeshChoice;
use crate::shader::{Capabilities, Linked, Shader};
use crate::source::{Files, Memo, Source, Span};

#[derive(Default)]
pub struct Caches {
    pub(super) stages: StageCache,
    shaders: Memo<PathBuf, Result<Arc<Shader>>>,
    stand_ins: Memo<String, Result<Arc<Shader>>>,
    meshes: Memo<MeshChoice, Result<Arc<Mesh>>>,
    meshes_with_uvs: Memo<(MeshChoice, UvNeeds), Result<Arc<Mesh>>>,
    maps: Memo<(MeshChoice, Map, ImageOptions), Result<Arc<BakedMap>>>,
    pub(super) pixels:
        Memo<(String, wgpu_types::TextureViewDimension, ImageOptions), Result<Arc<Pixels>>>,
}

/// Reads through the caches, so that only what has changed is read again.
pub struct Loader<'a> {
    pub caches: &'a mut Caches,
    pub files: &'a mut Files,
    pub capabilities: &'a Capabilities,
}

impl Loader<'_> {
    pub fn shader(&mut self, path: &Path) -> Result<Arc<Shader>> {
        self.caches.shaders.get(path.into(), self.files, |files| {
            Shader::load(path, files, self.capabilities)
        })
    }

    pub fn stand_in(&mut self, text: String) -> Result<choose::Chosen> {
        let parse = |_: &mut Files| {
            Shader::new(
                Linked::alone(&Source::new("(wgslive)", &text))?,
                self.capabilities,
            )
        };
        let shader = self.caches.stand_ins.get(text.clone(), self.files, parse)?;
        Ok(choose::Chosen {
            entry: shader.entries[0].clone(),
            shader,
            is_stand_in: true,
        })
    }

    pub fn mesh(&mut self, choice: &MeshChoice) -> Result<Arc<Mesh>> {
        load_mesh(&mut self.caches.meshes, choice, self.files)
    }

    pub fn mesh_with_uvs(&mut self, choice: &MeshChoice, needs: &UvNeeds) -> Result<Arc<Mesh>> {
        self.caches
            .meshes_with_uvs
            .get((choice.clone(), needs.clone()), self.files, |files| {
                let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
                Ok(mesh.with_uvs_for(needs).map_or(mesh, Arc::new))
            })
    }

    pub fn map(
        &mut self,
        choice: &MeshChoice,
        map: Map,
        image_options: ImageOptions,
    ) -> Result<Arc<BakedMap>> {
        self.caches
            .maps
            .get((choice.clone(), map, image_options), self.files, |files| {
                let mesh = load_mesh(&mut self.caches.meshes, choice, files)?;
                Ok(Arc::new(bake_map(&mesh, map, image_options, files)))
            })
    }
}

/// A result that is made from a mesh asks for it through this, and so holds only as long as the mesh's files do.
fn load_mesh(
    cache: &mut Memo<MeshChoice, Result<Arc<Mesh>>>,
    choice: &MeshChoice,
    files: &mut Files,
) -> Result<Arc<Mesh>> {
    cache.get(choice.clone(), files, |files| Mesh::load(choice, files))
}

/// Points an error that has no place of its own at the line that names its file.
pub fn named_here(error: Diagnostic, span: &Span) -> Diagnostic {
    if error.labels.is_empty() {
        error.at(span.clone(), "named here")
    } else {
        error
    }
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
