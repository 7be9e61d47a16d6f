//! OBJ files and their MTL libraries.

mod library;
mod map_options;
mod normals;
mod shapes;
mod statements;

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3};

use super::mesh::{MOST_INDICES, MOST_VERTICES, NO_MATERIAL, broken, left_out, too_large};
use super::{Mesh, Topology};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::source::{File, Files, Role, Span, beside, shown};
use library::Library;
use statements::{Statement, statements};

/// What the file lists, before its corners become vertices.
#[derive(Default)]
struct Model {
    positions: Vec<Vec3>,
    /// As long as `positions`, or shorter if the last of those have no colour.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    corners: Vec<Corner>,
    elements: Vec<Element>,
}

/// Indices into the model's lists.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Option<u32>,
}

/// A face, a line through several corners, or some points.
struct Element {
    topology: Topology,
    corners: std::ops::Range<usize>,
    /// An index into the `usemtl` statements.
    material: Option<usize>,
    smoothing: Smoothing,
}

/// What the last `s` statement said.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Smoothing {
    Unstated,
    Flat,
    Group(u32),
}

pub(super) fn read(file: &File, files: &mut Files, mesh: &mut Mesh) -> Result<()> {
    let path = &file.path;
    let source = file
        .decode()
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    let mut model = Model::default();
    let mut library = Library::default();
    let mut used_names: Vec<(String, Span)> = vec![];
    let mut smoothing = Smoothing::Unstated;
    let mut ignored = BTreeSet::new();
    for statement in statements(&source) {
        let material = used_names.len().checked_sub(1);
        let mut outcome = Ok(());
        match statement.keyword() {
            "v" | "vt" | "vn" => outcome = model.add_vertex_data(&statement),
            "s" => smoothing = smoothing_of(statement.arguments()),
            "usemtl" => used_names.push((statement.arguments().into(), statement.span())),
            "mtllib" => load_libraries(&statement, files, &mut library, mesh),
            "curv" | "curv2" | "surf" => {
                ignored.insert("its free-form curves and surfaces".to_owned());
            }
            // The other statements, such as the names of objects and groups, change no picture.
            keyword => {
                if let Some(topology) = topology_of(keyword) {
                    outcome = model.add_element(&statement, topology, material, smoothing);
                }
            }
        }
        outcome.map_err(|cause| broken(path, cause).at(statement.span(), ""))?;
        if model.positions.len() > MOST_VERTICES || model.corners.len() > MOST_INDICES {
            return Err(too_large(path));
        }
    }
    model.forget_indices_to_nothing();
    if let Err((element, cause)) = model.check_indices() {
        let mut elements =
            statements(&source).filter(|statement| topology_of(statement.keyword()).is_some());
        return Err(
            broken(path, cause).at(elements.nth(element).map(|statement| statement.span()), "")
        );
    }
    model.list_bare_vertices_as_points();
    model.scale_byte_colors();
    normals::fill_in(&mut model);

    let materials = library.resolve(&used_names, mesh, &mut ignored);
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for element in &model.elements {
        let material = element.material.map_or(NO_MATERIAL, |used| materials[used]);
        groups
            .entry((element.topology, material))
            .or_default()
            .push(element);
    }
    for ((topology, material), elements) in groups {
        mesh.add(shapes::surface(&model, topology, &elements), material)?;
    }
    mesh.warnings
        .extend(left_out(path, &Vec::from_iter(ignored)));
    Ok(())
}

fn topology_of(keyword: &str) -> Option<Topology> {
    match keyword {
        "f" | "fo" => Some(Topology::Triangles),
        "l" => Some(Topology::Lines),
        "p" => Some(Topology::Points),
        _ => None,
    }
}

fn smoothing_of(group: &str) -> Smoothing {
    match group {
        "off" | "0" => Smoothing::Flat,
        // Some exporters write `on`.
        _ => Smoothing::Group(group.parse().unwrap_or(1)),
    }
}

fn load_libraries(
    statement: &Statement,
    files: &mut Files,
    library: &mut Library,
    mesh: &mut Mesh,
) {
    // It may name several files, or one with spaces in its name.
    let is_library = |name: &str| name.to_lowercase().ends_with(".mtl");
    let names = if statement.words().all(is_library) {
        statement.words().collect()
    } else {
        vec![statement.arguments()]
    };
    for name in names {
        let path = beside(&mesh.path, name.trim_matches('"'));
        match files.read_text(&path, Role::Asset) {
            Ok(source) => library.add(&source, mesh),
            // OBJ files are often passed on without their library.
            Err(error) => {
                let cause = Diagnostic::unreadable(&path, &error).message;
                let message = format!(
                    "`{}` is drawn without its materials: {cause}",
                    shown(&mesh.path)
                );
                mesh.warnings
                    .push(Diagnostic::warning(Code::Asset, message).at(statement.span(), ""));
                library.is_incomplete = true;
            }
        }
    }
}

impl Model {
    fn add_vertex_data(&mut self, statement: &Statement) -> Result<(), String> {
        let ([x, y, z, red, green, blue], count) = statement.numbers()?;
        let least = if statement.keyword() == "vt" { 1 } else { 3 };
        if count < least {
            return Err(format!(
                "`{}` needs {}",
                statement.keyword(),
                crate::diagnostic::count(least, "number")
            ));
        }
        match statement.keyword() {
            // OBJ counts `v` from the bottom.
            "vt" => self.uvs.push(Vec2::new(x, 1.0 - y)),
            "vn" => self.normals.push(Vec3::new(x, y, z)),
            _ if !Vec3::new(x, y, z).is_finite() => {
                return Err("a position is not a finite number".into());
            }
            _ => {
                // Scanners put a colour after the position. A fourth number alone is a weight, for curves.
                if count == 6 {
                    self.colors.resize(self.positions.len(), Vec3::ONE);
                    self.colors.push(Vec3::new(red, green, blue));
                }
                self.positions.push(Vec3::new(x, y, z));
            }
        }
        Ok(())
    }

    fn add_element(
        &mut self,
        statement: &Statement,
        topology: Topology,
        material: Option<usize>,
        smoothing: Smoothing,
    ) -> Result<(), String> {
        let first = self.corners.len();
        for word in statement.words() {
            let mut numbers = word.split('/');
            let mut next = |listed: usize| {
                let number = numbers.next().filter(|number| !number.is_empty());
                number.map(|number| index(number, listed)).transpose()
            };
            let position =
                next(self.positions.len())?.ok_or_else(|| format!("`{word}` names no vertex"))?;
            let corner = Corner {
                position,
                uv: next(self.uvs.len())?,
                normal: next(self.normals.len())?,
            };
            self.corners.push(corner);
        }
        self.elements.push(Element {
            topology,
            corners: first..self.corners.len(),
            material,
            smoothing,
        });
        Ok(())
    }

    /// Exporters write `1/1/1` even where they list no texture coordinates or no normals, or only normals of zero.
    fn forget_indices_to_nothing(&mut self) {
        for corner in &mut self.corners {
            corner.uv.take_if(|_| self.uvs.is_empty());
            let is_zero = |index: u32| self.normals.get(index as usize) == Some(&Vec3::ZERO);
            corner
                .normal
                .take_if(|index| self.normals.is_empty() || is_zero(*index));
        }
    }

    /// Some scanners write colours from 0 to 255.
    fn scale_byte_colors(&mut self) {
        if self.colors.iter().any(|color| color.max_element() > 2.0) {
            self.colors.iter_mut().for_each(|color| *color /= 255.0);
        }
    }

    /// It runs last, as a face may come before its vertices. The error has the index of the element at fault.
    fn check_indices(&self) -> Result<(), (usize, String)> {
        for (place, corner) in self.corners.iter().enumerate() {
            let named = [
                (Some(corner.position), self.positions.len(), "vertex"),
                (corner.uv, self.uvs.len(), "texture coordinate"),
                (corner.normal, self.normals.len(), "normal"),
            ];
            for (index, listed, what) in named {
                if let Some(index) = index.filter(|index| *index as usize >= listed) {
                    let element = self
                        .elements
                        .partition_point(|element| element.corners.end <= place);
                    return Err((
                        element,
                        format!(
                            "it names {what} {}, and there are {listed}",
                            u64::from(index) + 1
                        ),
                    ));
                }
            }
        }
        Ok(())
    }

    /// A file with nothing but vertices is a point cloud.
    fn list_bare_vertices_as_points(&mut self) {
        if !self.elements.is_empty() {
            return;
        }
        let has_normals = self.normals.len() == self.positions.len();
        let corner = |position: u32| Corner {
            position,
            uv: None,
            normal: has_normals.then_some(position),
        };
        self.corners = (0..self.positions.len() as u32).map(corner).collect();
        let corners = 0..self.corners.len();
        self.elements.push(Element {
            topology: Topology::Points,
            corners,
            material: None,
            smoothing: Smoothing::Flat,
        });
    }
}

/// OBJ counts from 1, or backwards from the last of the `listed` so far.
fn index(number: &str, listed: usize) -> Result<u32, String> {
    let index = match number.parse::<i64>() {
        Ok(forwards) if forwards > 0 => forwards - 1,
        Ok(backwards) if backwards < 0 => listed as i64 + backwards,
        _ => return Err(format!("`{number}` is not an index, which counts from 1")),
    };
    u32::try_from(index).map_err(|_| format!("index {number} is out of range"))
}
