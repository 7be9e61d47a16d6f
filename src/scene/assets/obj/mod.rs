//! Reads OBJ files and their MTL libraries.
//!
//! The statements fill a `Model` and a `Library`. The model is then repaired and given
//! normals, and becomes one surface for each topology and material.

mod library;
mod map_options;
mod model;
mod mtl_material;
mod normals;
mod statements;
mod surfaces;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::mesh::{Mesh, NO_MATERIAL};
use super::mesh_errors::{MAX_INDICES, MAX_VERTICES, drawn_without, invalid_mesh, mesh_too_large};
use super::surface::Topology;
use crate::diagnostic::{Diagnostic, Result};
use crate::source::{File, Files, Source, Span};
use library::{Library, MaterialUse};
use model::{Element, Model, Smoothing};
use statements::{Statement, statements};

/// Adds the content of an OBJ file to `mesh`.
pub fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let source = file
        .decode()
        .map_err(|error| Diagnostic::unreadable(path, &error))?;

    let mut reader = Reader::default();
    for statement in statements(&source) {
        if let Err(cause) = reader.read(&statement, files, mesh) {
            return Err(invalid_mesh(path, cause).at(statement.span(), ""));
        }
        if reader.model.positions.len() > MAX_VERTICES || reader.model.corners.len() > MAX_INDICES {
            return Err(mesh_too_large(path));
        }
    }

    let Reader {
        mut model,
        library,
        material_uses,
        mut ignored,
        ..
    } = reader;
    if let Err(error) = model.finish() {
        let span = span_of_element(&source, error.element);
        return Err(invalid_mesh(path, error.cause).at(span, ""));
    }
    normals::fill_in(&mut model);
    let materials = library.add_to_mesh(&material_uses, mesh, &mut ignored);
    add_surfaces(&model, &materials, mesh)?;

    if !ignored.is_empty() {
        let ignored = Vec::from_iter(ignored);
        mesh.warnings.push(drawn_without(path, &ignored));
    }
    Ok(())
}

/// What the statements of an OBJ file have said so far.
#[derive(Default)]
struct Reader {
    model: Model,
    library: Library,
    /// The `usemtl` statements. The last of them applies to the next element.
    material_uses: Vec<MaterialUse>,
    smoothing: Smoothing,
    /// The features of the file that do not reach the picture, as phrases for a warning.
    ignored: BTreeSet<String>,
}

impl Reader {
    /// Takes in one statement. The error is a cause for a message.
    fn read(
        &mut self,
        statement: &Statement,
        files: &mut Files,
        mesh: &mut Mesh,
    ) -> Result<(), String> {
        let keyword = statement.keyword();
        if let Some(topology) = topology_of(keyword) {
            let element = Element {
                topology,
                corners: self.model.add_corners(statement)?,
                material_use: self.material_uses.len().checked_sub(1),
                smoothing: self.smoothing,
            };
            self.model.elements.push(element);
            return Ok(());
        }
        match keyword {
            "v" => self.model.add_position(statement)?,
            "vt" => self.model.add_uv(statement)?,
            "vn" => self.model.add_normal(statement)?,
            "s" => self.smoothing = Smoothing::parse(statement.arguments()),
            "mtllib" => self.library.load(statement, files, mesh),
            "usemtl" => self.material_uses.push(MaterialUse {
                name: statement.arguments().into(),
                span: statement.span(),
            }),
            "curv" | "curv2" | "surf" => {
                self.ignored
                    .insert("its free-form curves and surfaces".into());
            }
            // The others, such as the names of objects and groups, change no picture.
            _ => {}
        }
        Ok(())
    }
}

/// The topology of the element that a statement with this keyword lists, if it lists one.
fn topology_of(keyword: &str) -> Option<Topology> {
    match keyword {
        "f" | "fo" => Some(Topology::Triangles),
        "l" => Some(Topology::Lines),
        "p" => Some(Topology::Points),
        _ => None,
    }
}

/// Finds an element's statement again. Keeping a span for each would take much memory.
fn span_of_element(source: &Arc<Source>, element: usize) -> Option<Span> {
    let statement = statements(source)
        .filter(|statement| topology_of(statement.keyword()).is_some())
        .nth(element)?;
    Some(statement.span())
}

/// `materials` has the index of the mesh's material for each `usemtl` statement.
fn add_surfaces(model: &Model, materials: &[usize], mesh: &mut Mesh) -> Result<()> {
    let mut groups: BTreeMap<(Topology, usize), Vec<&Element>> = BTreeMap::new();
    for element in &model.elements {
        let material = match element.material_use {
            Some(index) => materials[index],
            None => NO_MATERIAL,
        };
        let group = groups.entry((element.topology, material)).or_default();
        group.push(element);
    }
    for ((topology, material), elements) in groups {
        mesh.add_surface(surfaces::surface(model, topology, &elements), material)?;
    }
    Ok(())
}
