//! Vertices with every attribute that a shader may ask for, whatever their file had.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::material::{Image, Map, Material};
use super::surface::Surface;
use super::{gltf, obj, shapes};
use crate::diagnostic::{Code, Diagnostic, Result, contain, join};
use crate::scene::config::{MeshChoice, Primitive};
use crate::source::{Files, Role, extension, shown};

pub(super) const MOST_VERTICES: usize = 12_000_000;
const MOST_TRIANGLES: usize = 24_000_000;
pub(super) const MOST_INDICES: usize = 3 * MOST_TRIANGLES;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// A copy of `uv` where the file has one set.
    pub second_uv: Vec2,
    /// The fourth number is the side that the bitangent is on.
    pub tangent: [f32; 4],
    pub bitangent: Vec3,
    pub color: [f32; 4],
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

impl Topology {
    pub(super) fn corners(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// What one draw call draws.
#[derive(Clone, Debug)]
pub struct Part {
    pub topology: Topology,
    pub indices: Range<u32>,
    /// An index into [`Mesh::materials`].
    pub material: usize,
    pub(super) vertices: Range<usize>,
    /// The sets of texture coordinates after the second, which no vertex has room for.
    pub(super) further_uv_sets: Vec<Vec<Vec2>>,
}

#[derive(Clone, Debug)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    /// The first has no maps, and is that of the parts which name none.
    pub materials: Vec<Material>,
    pub has_second_uv: bool,
    pub center: Vec3,
    /// Of the box around it.
    pub size: Vec3,
    pub warnings: Vec<Diagnostic>,
    pub(super) images: Vec<Image>,
    pub(super) path: PathBuf,
}

/// The index of the material that has no maps.
pub(super) const NO_MATERIAL: usize = 0;

pub(super) fn broken(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        Code::Asset,
        format!("cannot read the mesh in `{}`: {cause}", shown(path)),
    )
    .in_file(path)
    .help("export it again, as glTF 2 without compression or as OBJ")
}

pub(super) fn too_large(path: &Path) -> Diagnostic {
    Diagnostic::error(
        Code::Limit,
        format!(
            "`{}` has more than {MOST_VERTICES} vertices or {MOST_TRIANGLES} triangles",
            shown(path)
        ),
    )
    .in_file(path)
    .help("simplify the mesh")
}

/// Names the things in a file that do not reach the picture, if there are any.
pub(super) fn left_out(path: &Path, things: &[String]) -> Option<Diagnostic> {
    if things.is_empty() {
        return None;
    }
    let message = format!("`{}` is drawn without {}", shown(path), join(things));
    Some(Diagnostic::warning(Code::Asset, message).in_file(path))
}

impl Mesh {
    pub fn load(choice: &MeshChoice, files: &mut Files) -> Result<Arc<Self>> {
        let path = match choice {
            MeshChoice::Primitive(shape) => return Ok(Self::built_in(*shape)),
            MeshChoice::File(path) => path,
        };
        let read = match extension(path).as_str() {
            "gltf" | "glb" => gltf::read,
            "obj" => obj::read,
            _ => {
                return Err(Diagnostic::error(Code::Asset, format!("`{}` is not a mesh that wgslive knows", shown(path)))
                    .in_file(path)
                    .help("use a .glb, .gltf or .obj file, or `cube`, `sphere`, `plane`, `quad` or `torus`"));
            }
        };
        let file = files
            .read(path, Role::Asset)
            .map_err(|error| Diagnostic::unreadable(path, &error))?;
        let mut mesh = Self::empty(path);
        contain("the mesh reader", path, || read(&file, files, &mut mesh))?;
        if mesh.indices.is_empty() {
            return Err(broken(path, "it has no triangles, lines or points"));
        }
        Ok(mesh.measured())
    }

    pub fn built_in(shape: Primitive) -> Arc<Self> {
        let mut mesh = Self::empty(Path::new(""));
        mesh.add(shapes::surface(shape), NO_MATERIAL)
            .expect("the built-in shapes are sound");
        mesh.measured()
    }

    /// Whether any part has a material with this map.
    pub fn has(&self, map: Map) -> bool {
        self.materials.iter().any(|material| material.has(map))
    }

    /// Those that its parts have, each once, with triangles first.
    pub fn topologies(&self) -> Vec<Topology> {
        let all: std::collections::BTreeSet<_> =
            self.parts.iter().map(|part| part.topology).collect();
        all.into_iter().collect()
    }

    fn empty(path: &Path) -> Self {
        Self {
            vertices: vec![],
            indices: vec![],
            parts: vec![],
            materials: vec![Material::default()],
            has_second_uv: false,
            center: Vec3::ZERO,
            size: Vec3::ZERO,
            warnings: vec![],
            images: vec![],
            path: path.into(),
        }
    }

    fn measured(self) -> Arc<Self> {
        let (low, high) = bounds(self.vertices.iter().map(|vertex| vertex.position));
        Arc::new(Self {
            center: (low + high) / 2.0,
            size: high - low,
            ..self
        })
    }

    /// Adds a surface that is in world space already.
    pub(super) fn add(&mut self, mut surface: Surface, material: usize) -> Result<()> {
        self.check(&surface)?;
        let corners = surface.topology.corners();
        surface
            .indices
            .truncate(surface.indices.len() / corners * corners);
        if surface.indices.is_empty() {
            return Ok(());
        }
        let normal_map = self.materials[material].with_image(Map::Normal);
        // Flat normals take more vertices. They may use half of the limit, so that the rest of the mesh still fits.
        let room = (MOST_VERTICES / 2).saturating_sub(self.vertices.len());
        surface.complete(
            normal_map
                .map(|texture| texture.mapping)
                .unwrap_or_default(),
            room,
        );
        self.has_second_uv |= surface.uv_sets.len() > 1;

        let first_vertex = self.vertices.len();
        let first_index = self.indices.len() as u32;
        self.vertices
            .extend((0..surface.positions.len()).map(|index| vertex(&surface, index)));
        self.indices.extend(
            surface
                .indices
                .iter()
                .map(|index| first_vertex as u32 + index),
        );
        self.push_part(Part {
            topology: surface.topology,
            indices: first_index..self.indices.len() as u32,
            material,
            vertices: first_vertex..self.vertices.len(),
            further_uv_sets: surface.uv_sets.into_iter().skip(2).collect(),
        });
        Ok(())
    }

    fn check(&self, surface: &Surface) -> Result<()> {
        let count = surface.positions.len();
        if self.vertices.len() + count > MOST_VERTICES
            || self.indices.len() + surface.indices.len() > MOST_INDICES
        {
            return Err(too_large(&self.path));
        }
        if let Some(index) = surface
            .indices
            .iter()
            .find(|index| **index as usize >= count)
        {
            return Err(broken(
                &self.path,
                format!("a triangle names vertex {index}, and there are {count}"),
            ));
        }
        if !surface
            .positions
            .iter()
            .all(|position| position.is_finite())
        {
            return Err(broken(&self.path, "a position is not a finite number"));
        }
        Ok(())
    }

    /// Joins it to the last part where one draw call can draw both.
    fn push_part(&mut self, part: Part) {
        if let Some(last) = self.parts.last_mut()
            && last.topology == part.topology
            && last.material == part.material
            && last.further_uv_sets.is_empty()
            && part.further_uv_sets.is_empty()
        {
            last.indices.end = part.indices.end;
            last.vertices.end = part.vertices.end;
        } else {
            self.parts.push(part);
        }
    }
}

fn vertex(surface: &Surface, index: usize) -> Vertex {
    let normal = surface.normals[index].normalize_or(Vec3::Y);
    let along = surface.tangents[index]
        .truncate()
        .reject_from_normalized(normal);
    let tangent = along
        .try_normalize()
        .unwrap_or_else(|| normal.any_orthonormal_vector());
    let side = surface.tangents[index].w.signum();
    let uv = surface.uv_sets[0][index];
    Vertex {
        position: surface.positions[index],
        normal,
        uv,
        second_uv: surface.uv_sets.get(1).map_or(uv, |set| set[index]),
        tangent: tangent.extend(side).into(),
        bitangent: normal.cross(tangent) * side,
        color: surface
            .colors
            .get(index)
            .map_or([1.0; 4], |color| color.to_array()),
    }
}

/// The lowest and the highest corner of the box around the points.
pub(super) fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold(
        (Vec3::INFINITY, Vec3::NEG_INFINITY),
        |(low, high), point| (low.min(point), high.max(point)),
    )
}
