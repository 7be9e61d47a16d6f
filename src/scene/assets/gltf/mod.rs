//! glTF and GLB files, through the gltf crate. Every file that one names is read through [`Files`], and so watched.

mod accessors;
mod document;
mod materials;
mod nodes;
mod primitives;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use gltf::material::AlphaMode;

use super::Mesh;
use super::material::Image;
use super::mesh::{NO_MATERIAL, broken, left_out};
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{File, Files, Role, beside, shown};
use accessors::Buffers;

pub(super) fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let parsed = document::parse(&file.bytes).map_err(|cause| broken(path, cause))?;
    let document = &parsed.document;
    let buffers = load_buffers(document, parsed.binary_chunk, path, files)?;
    mesh.images = document
        .as_json()
        .images
        .iter()
        .map(|image| find_image(image, document, &buffers))
        .collect();

    let scene = nodes::Scene::new(document, &buffers)?;
    let mut known_materials = HashMap::new();
    for placed in scene.meshes()? {
        for primitive in placed.mesh.primitives() {
            let material = match primitive.material().index() {
                None => NO_MATERIAL,
                Some(index) => *known_materials.entry(index).or_insert_with(|| {
                    mesh.materials.push(materials::read(
                        &primitive.material(),
                        document,
                        &mut mesh.images,
                    ));
                    mesh.materials.len() - 1
                }),
            };
            let surface = primitives::read(&primitive, &placed, &buffers)?;
            if surface.indices.len() < surface.topology.corners() {
                continue;
            }
            // The last copy is the surface itself, so a mesh that is placed once is never cloned.
            let copies = std::iter::repeat_n(surface, placed.copies.len());
            for (mut copy, world_from_surface) in copies.zip(&placed.copies) {
                copy.transform(|_| *world_from_surface);
                mesh.add(copy, material)?;
            }
        }
    }
    mesh.warnings.extend(left_out(
        path,
        &what_is_left_out(document, parsed.has_animations),
    ));
    Ok(())
}

fn what_is_left_out(document: &gltf::Document, has_animations: bool) -> Vec<String> {
    let mut things = vec![];
    if has_animations {
        things.push("its animations".into());
    }
    if document
        .materials()
        .any(|material| material.alpha_mode() != AlphaMode::Opaque)
    {
        things.push("its alpha modes".into());
    }
    let ignored = document
        .extensions_used()
        .filter(|name| !document::changes_nothing_or_is_read(name));
    things.extend(ignored.map(|name| format!("`{name}`")));
    things
}

/// Where a URI leads.
enum Location {
    Inline(Vec<u8>),
    File(std::path::PathBuf),
}

fn locate(uri: &str, path: &Path) -> Result<Location, String> {
    if let Ok(data) = data_url::DataUrl::process(uri) {
        let (bytes, _) = data.decode_to_vec().map_err(|error| error.to_string())?;
        return Ok(Location::Inline(bytes));
    }
    if uri.contains("://") {
        return Err(format!(
            "it refers to `{uri}`, and wgslive reads local files only"
        ));
    }
    Ok(Location::File(beside(
        path,
        &percent_encoding::percent_decode_str(uri).decode_utf8_lossy(),
    )))
}

/// Bytes that were inside the glTF file at `path`, as a file of their own.
fn inside(path: &Path, bytes: Vec<u8>) -> Arc<File> {
    Arc::new(File {
        path: path.into(),
        bytes,
    })
}

fn load_buffers<'a>(
    document: &gltf::Document,
    mut binary_chunk: Option<Vec<u8>>,
    path: &'a Path,
    files: &mut Files,
) -> Result<Buffers<'a>> {
    let mut loaded = vec![];
    for buffer in document.buffers() {
        let file = match buffer.source() {
            gltf::buffer::Source::Bin => inside(path, binary_chunk.take().unwrap_or_default()),
            gltf::buffer::Source::Uri(uri) => {
                match locate(uri, path).map_err(|cause| broken(path, cause))? {
                    Location::Inline(bytes) => inside(path, bytes),
                    Location::File(other) => files.read(&other, Role::Asset).map_err(|error| {
                        Diagnostic::unreadable(&other, &error)
                            .note(format!("`{}` needs it", shown(path)))
                    })?,
                }
            }
        };
        if file.bytes.len() < buffer.length() {
            let cause = format!(
                "a buffer has {} of its {} bytes",
                file.bytes.len(),
                buffer.length()
            );
            return Err(broken(&file.path, cause));
        }
        loaded.push(file);
    }
    Ok(Buffers {
        path,
        files: loaded,
    })
}

fn find_image(image: &gltf::json::Image, document: &gltf::Document, buffers: &Buffers) -> Image {
    let unreadable = |cause: &str| {
        Image::Unreadable(format!(
            "cannot read an image of `{}`: {cause}",
            shown(buffers.path)
        ))
    };
    if let Some(view) = image
        .buffer_view
        .and_then(|index| document.views().nth(index.value()))
    {
        return match buffers.view(&view) {
            Some(bytes) => Image::Embedded(inside(buffers.path, bytes.into())),
            None => unreadable("it is cut off"),
        };
    }
    let Some(uri) = &image.uri else {
        return unreadable("it has no data");
    };
    match locate(uri, buffers.path) {
        Ok(Location::Inline(bytes)) => Image::Embedded(inside(buffers.path, bytes)),
        Ok(Location::File(path)) => Image::File(path),
        Err(cause) => unreadable(&cause),
    }
}

/// An extension's array of numbers, if it has that many.
fn numbers<const N: usize>(value: &serde_json::Value) -> Option<[f32; N]> {
    let numbers: Option<Vec<_>> = value.as_array()?.iter().map(number).collect();
    numbers?.try_into().ok()
}

fn number(value: &serde_json::Value) -> Option<f32> {
    value.as_f64().map(|number| number as f32)
}

fn index(value: &serde_json::Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}
