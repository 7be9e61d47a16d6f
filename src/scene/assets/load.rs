//! Makes the mesh that a config names, with the reader for its format.

use std::path::Path;
use std::sync::Arc;

use super::mesh::{Mesh, NO_MATERIAL};
use super::mesh_errors::invalid_mesh;
use super::{gltf, obj, shapes};
use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::scene::config::{MeshChoice, Primitive};
use crate::source::{Files, Role, extension, shown};

impl Mesh {
    /// Reads a mesh file, or makes a built-in shape.
    pub fn load(choice: &MeshChoice, files: &mut Files) -> Result<Arc<Self>> {
        match choice {
            MeshChoice::Primitive(shape) => Ok(Self::built_in(*shape)),
            MeshChoice::File(path) => Self::from_file(path, files),
        }
    }

    pub fn built_in(shape: Primitive) -> Arc<Self> {
        let mut mesh = Self::empty(Path::new(""));
        mesh.add_surface(shapes::surface(shape), NO_MATERIAL)
            .expect("the built-in shapes are valid");
        mesh.finish()
    }

    fn from_file(path: &Path, files: &mut Files) -> Result<Arc<Self>> {
        let read = match extension(path).as_str() {
            "gltf" | "glb" => gltf::read,
            "obj" => obj::read,
            _ => return Err(unknown_format(path)),
        };
        let file = files
            .read(path, Role::Asset)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        let mut mesh = Self::empty(path);
        contain("the mesh reader", path, || read(&file, files, &mut mesh))?;
        if mesh.indices.is_empty() {
            return Err(invalid_mesh(path, "it has no triangles, lines or points"));
        }
        Ok(mesh.finish())
    }
}

fn unknown_format(path: &Path) -> Diagnostic {
    let message = format!("`{}` is not a mesh that wgslive knows", shown(path));
    let help = "use a .glb, .gltf or .obj file, \
                or `cube`, `sphere`, `plane`, `quad` or `torus`";
    Diagnostic::error(Code::Asset, message)
        .in_file(path)
        .help(help)
}
