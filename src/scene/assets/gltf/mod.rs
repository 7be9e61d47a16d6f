//! Reads glTF and GLB files, through the `gltf` crate.
//!
//! Every file that a glTF file names is read through [`Files`], and so is watched.

mod accessors;
mod buffers;
mod document;
mod extensions;
mod json;
mod materials;
mod nodes;
mod primitives;

use std::collections::HashMap;

use gltf::Document;
use gltf::material::AlphaMode;

use super::mesh::{Mesh, NO_MATERIAL};
use super::mesh_errors::{drawn_without, invalid_mesh};
use super::surface::Surface;
use crate::diagnostic::Result;
use crate::source::{File, Files};
use buffers::Buffers;
use nodes::{MeshNode, NodeTree};

/// Adds the scene of a glTF file to `mesh`.
pub fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let parsed = document::parse(&file.bytes).map_err(|cause| invalid_mesh(path, cause))?;
    let document = &parsed.document;
    let buffers = Buffers::load(document, parsed.binary_chunk, path, files)?;
    mesh.images = buffers.images(document);

    let mut material_indices = HashMap::new();
    for node in NodeTree::new(document, &buffers)?.visible_meshes()? {
        for primitive in node.mesh.primitives() {
            let material = match primitive.material().index() {
                None => NO_MATERIAL,
                Some(index) => *material_indices.entry(index).or_insert_with(|| {
                    let material =
                        materials::read(&primitive.material(), document, &mut mesh.images);
                    mesh.add_material(material)
                }),
            };
            let surface = primitives::read(&primitive, &node, &buffers)?;
            add_instances(surface, &node, material, mesh)?;
        }
    }

    let ignored = ignored_features(document, parsed.has_animations);
    if !ignored.is_empty() {
        mesh.warnings.push(drawn_without(path, &ignored));
    }
    Ok(())
}

/// Adds a copy of `surface` for each instance of its node.
fn add_instances(
    surface: Surface,
    node: &MeshNode,
    material: usize,
    mesh: &mut Mesh,
) -> Result<()> {
    if surface.indices.len() < surface.topology.indices_per_primitive() {
        return Ok(());
    }
    // The last copy is the surface itself, so a mesh that is placed once is never cloned.
    let copies = std::iter::repeat_n(surface, node.instances.len());
    for (mut copy, &world_from_surface) in copies.zip(&node.instances) {
        copy.transform(|_| world_from_surface);
        mesh.add_surface(copy, material)?;
    }
    Ok(())
}

/// The features of the file that do not reach the picture, as phrases for a warning.
fn ignored_features(document: &Document, has_animations: bool) -> Vec<String> {
    let mut features = vec![];
    if has_animations {
        features.push("its animations".into());
    }
    let is_opaque = |material: gltf::Material| material.alpha_mode() == AlphaMode::Opaque;
    if !document.materials().all(is_opaque) {
        features.push("its alpha modes".into());
    }
    for name in document.extensions_used() {
        if extensions::is_missing_from_the_picture(name) {
            features.push(format!("`{name}`"));
        }
    }
    features
}
