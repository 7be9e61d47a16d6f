//! A mesh whose vertices have every attribute that a shader may ask for, whatever its
//! file had.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};

use super::material::{Image, Map, Material};
use super::mesh_errors::{MAX_INDICES, MAX_VERTICES, invalid_mesh, mesh_too_large};
use super::surface::{Bounds, Surface, Topology};
use crate::diagnostic::{Diagnostic, Result};

/// The index of the material that has no maps.
pub(super) const NO_MATERIAL: usize = 0;

/// How many sets of texture coordinates a [`Vertex`] has room for.
pub(super) const UV_SETS_IN_A_VERTEX: usize = 2;

/// One vertex, as it lies in the vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// It is a copy of `uv` if the file has only one set of texture coordinates.
    pub second_uv: Vec2,
    /// As in glTF, the fourth number is the sign of the bitangent.
    pub tangent: [f32; 4],
    pub bitangent: Vec3,
    pub color: [f32; 4],
}

/// The piece of a mesh that one draw call draws.
#[derive(Clone, Debug)]
pub struct Part {
    pub topology: Topology,
    /// A range of [`Mesh::indices`].
    pub indices: Range<u32>,
    /// An index into [`Mesh::materials`].
    pub material: usize,
    /// A range of [`Mesh::vertices`].
    pub(super) vertices: Range<usize>,
    /// The sets of texture coordinates after the second, which no vertex has room for.
    pub(super) further_uv_sets: Vec<Vec<Vec2>>,
}

impl Part {
    fn can_share_a_draw_call(&self, next: &Self) -> bool {
        self.topology == next.topology
            && self.material == next.material
            && self.further_uv_sets.is_empty()
            && next.further_uv_sets.is_empty()
    }
}

/// All the shapes of one file in world space, in one vertex buffer and one index buffer.
#[derive(Clone, Debug)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    /// The first material has no maps, and is for the parts that name no material.
    pub materials: Vec<Material>,
    pub has_second_uv: bool,
    /// The centre of the bounding box.
    pub center: Vec3,
    /// The size of the bounding box.
    pub size: Vec3,
    pub warnings: Vec<Diagnostic>,
    /// The images that the materials refer to by index.
    pub(super) images: Vec<Image>,
    /// It is empty for a built-in shape.
    pub(super) path: PathBuf,
}

impl Mesh {
    /// Whether any of its materials has this map.
    pub fn has(&self, map: Map) -> bool {
        self.materials.iter().any(|material| material.has(map))
    }

    /// The topologies of its parts, each once, with triangles first.
    pub fn topologies(&self) -> Vec<Topology> {
        let sorted: BTreeSet<Topology> = self.parts.iter().map(|part| part.topology).collect();
        sorted.into_iter().collect()
    }
}

/// Building a mesh: start empty, add materials and surfaces, and finish.
impl Mesh {
    pub(super) fn empty(path: &Path) -> Self {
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

    /// Adds a material, and gives its index.
    pub(super) fn add_material(&mut self, material: Material) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// Adds a surface that is in world space already.
    pub(super) fn add_surface(&mut self, mut surface: Surface, material: usize) -> Result<()> {
        self.check(&surface)?;
        surface.drop_incomplete_primitive();
        if surface.indices.is_empty() {
            return Ok(());
        }
        let normal_map = self.materials[material].textured(Map::Normal);
        let normal_mapping = normal_map
            .map(|texture| texture.mapping)
            .unwrap_or_default();
        // Flat normals take more vertices. They may use half of the limit, so that the
        // rest of the mesh still fits.
        let vertex_budget = (MAX_VERTICES / 2).saturating_sub(self.vertices.len());
        surface.complete(normal_mapping, vertex_budget);
        self.append(surface, material);
        Ok(())
    }

    /// Measures the bounding box.
    pub(super) fn finish(mut self) -> Arc<Self> {
        let bounds = Bounds::of(self.vertices.iter().map(|vertex| vertex.position));
        self.center = (bounds.min + bounds.max) / 2.0;
        self.size = bounds.size();
        Arc::new(self)
    }

    fn check(&self, surface: &Surface) -> Result<()> {
        let count = surface.positions.len();
        if self.vertices.len() + count > MAX_VERTICES
            || self.indices.len() + surface.indices.len() > MAX_INDICES
        {
            return Err(mesh_too_large(&self.path));
        }
        for &index in &surface.indices {
            if index as usize >= count {
                let cause = format!("a triangle names vertex {index}, and there are {count}");
                return Err(invalid_mesh(&self.path, cause));
            }
        }
        if !surface.positions.iter().all(|point| point.is_finite()) {
            return Err(invalid_mesh(
                &self.path,
                "a position is not a finite number",
            ));
        }
        Ok(())
    }

    /// Copies a complete surface to the ends of the buffers.
    fn append(&mut self, surface: Surface, material: usize) {
        let first_vertex = self.vertices.len();
        let first_index = self.indices.len() as u32;
        let vertices = (0..surface.positions.len()).map(|index| vertex(&surface, index));
        let indices = surface
            .indices
            .iter()
            .map(|index| first_vertex as u32 + index);
        self.vertices.extend(vertices);
        self.indices.extend(indices);
        self.has_second_uv |= surface.uv_sets.len() > 1;

        let part = Part {
            topology: surface.topology,
            indices: first_index..self.indices.len() as u32,
            material,
            vertices: first_vertex..self.vertices.len(),
            further_uv_sets: surface
                .uv_sets
                .into_iter()
                .skip(UV_SETS_IN_A_VERTEX)
                .collect(),
        };
        match self.parts.last_mut() {
            Some(last) if last.can_share_a_draw_call(&part) => {
                last.indices.end = part.indices.end;
                last.vertices.end = part.vertices.end;
            }
            _ => self.parts.push(part),
        }
    }
}

/// One vertex of a complete surface, with an orthonormal tangent frame.
fn vertex(surface: &Surface, index: usize) -> Vertex {
    let normal = surface.normals[index].normalize_or(Vec3::Y);
    let stored_tangent = surface.tangents[index];
    let tangent = stored_tangent
        .truncate()
        .reject_from_normalized(normal)
        .try_normalize()
        .unwrap_or_else(|| normal.any_orthonormal_vector());
    let bitangent_sign = stored_tangent.w.signum();
    let uv = surface.uv_sets[0][index];
    let color = surface.colors.get(index).copied().unwrap_or(Vec4::ONE);
    Vertex {
        position: surface.positions[index],
        normal,
        uv,
        second_uv: surface.uv_sets.get(1).map_or(uv, |set| set[index]),
        tangent: tangent.extend(bitangent_sign).to_array(),
        bitangent: normal.cross(tangent) * bitangent_sign,
        color: color.to_array(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle(indices: &[u32]) -> Surface {
        Surface {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
            indices: indices.into(),
            ..Surface::default()
        }
    }

    #[test]
    fn surfaces_in_a_row_with_one_material_share_a_draw_call() {
        let mut mesh = Mesh::empty(Path::new("m.obj"));
        let other = mesh.add_material(Material::default());
        for material in [NO_MATERIAL, NO_MATERIAL, other] {
            mesh.add_surface(triangle(&[0, 1, 2]), material).unwrap();
        }
        let ranges: Vec<_> = mesh.parts.iter().map(|part| part.indices.clone()).collect();
        assert_eq!(ranges, [0..6, 6..9]);
    }

    #[test]
    fn an_index_past_the_last_vertex_is_an_error() {
        let mut mesh = Mesh::empty(Path::new("m.obj"));
        let error = mesh
            .add_surface(triangle(&[0, 1, 3]), NO_MATERIAL)
            .unwrap_err();
        assert!(error.message.ends_with("names vertex 3, and there are 3"));
    }
}
