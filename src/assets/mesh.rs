//! Triangles with every attribute that a shader may ask for, whatever their file had.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::{Pixels, gltf_file, obj_file, shapes};
use crate::config::MeshChoice;
use crate::diagnostic::{Diagnostic, Result, contain};
use crate::source::{Files, Role, extension, shown};

pub(super) const MOST_VERTICES: usize = 12_000_000;
const MOST_TRIANGLES: usize = 24_000_000;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// The fourth number is the side that the bitangent is on.
    pub tangent: [f32; 4],
    pub bitangent: Vec3,
    pub color: [f32; 4],
}

/// The textures that a material can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Map {
    BaseColor,
    Normal,
    MetallicRoughness,
    Emissive,
    Occlusion,
}

/// The triangles that share a material.
#[derive(Clone, Debug, Default)]
pub struct Part {
    pub indices: Range<u32>,
    pub maps: HashMap<Map, Arc<Pixels>>,
}

#[derive(Debug, Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub parts: Vec<Part>,
    pub center: Vec3,
    /// Of the box around it.
    pub size: Vec3,
    pub warnings: Vec<Diagnostic>,
}

/// Triangles as a file has them. An attribute that is missing is empty.
#[derive(Default)]
pub(super) struct Surface {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub tangents: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

pub(super) fn broken(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("asset", format!("cannot read the mesh in `{}`: {cause}", shown(path)))
        .in_file(path)
        .help("export it again, as glTF without compression or as OBJ")
}

pub(super) fn too_large(path: &Path) -> Diagnostic {
    Diagnostic::error(
        "limit",
        format!("`{}` has more than {MOST_VERTICES} vertices or {MOST_TRIANGLES} triangles", shown(path)),
    )
    .in_file(path)
    .help("simplify the mesh")
}

impl Mesh {
    pub fn load(choice: &MeshChoice, files: &mut Files) -> Result<Arc<Self>> {
        let mut mesh = Self::default();
        match choice {
            MeshChoice::Primitive(shape) => {
                mesh.add(shapes::surface(*shape), Mat4::IDENTITY, HashMap::new(), Path::new(""))?
            }
            MeshChoice::File(path) => {
                let read = match extension(path).as_str() {
                    "gltf" | "glb" => gltf_file::read,
                    "obj" => obj_file::read,
                    _ => {
                        return Err(Diagnostic::error(
                            "asset",
                            format!("`{}` is not a mesh that wgslive knows", shown(path)),
                        )
                        .in_file(path)
                        .help("use a .glb, .gltf or .obj file, or `cube`, `sphere`, `plane` or `torus`"));
                    }
                };
                let file = files.read(path, Role::Asset).map_err(|error| Diagnostic::unreadable(path, &error))?;
                contain("the mesh reader", path, || read(&file, files, &mut mesh))?;
                if mesh.indices.is_empty() {
                    return Err(broken(path, "it has no triangles"));
                }
            }
        }
        let (low, high) = bounds(mesh.vertices.iter().map(|vertex| vertex.position));
        Ok(Arc::new(Self { center: (low + high) / 2.0, size: high - low, ..mesh }))
    }

    pub(super) fn add(
        &mut self,
        mut surface: Surface,
        world_from_part: Mat4,
        maps: HashMap<Map, Arc<Pixels>>,
        path: &Path,
    ) -> Result<()> {
        let count = surface.positions.len();
        if self.vertices.len() + count > MOST_VERTICES
            || self.indices.len() + surface.indices.len() > 3 * MOST_TRIANGLES
        {
            return Err(too_large(path));
        }
        if let Some(index) = surface.indices.iter().find(|index| **index as usize >= count) {
            return Err(broken(path, format!("a triangle names vertex {index}, and there are {count}")));
        }
        if !surface.positions.iter().all(|position| world_from_part.transform_point3(*position).is_finite()) {
            return Err(broken(path, "a position is not a finite number"));
        }
        surface.indices.truncate(surface.indices.len() / 3 * 3);
        surface.complete();
        let linear = Mat3::from_mat4(world_from_part);
        let (for_normals, mirror) = (linear.inverse().transpose(), linear.determinant().signum());
        let first = self.vertices.len() as u32;
        self.vertices.extend((0..surface.positions.len()).map(|i| {
            let normal = (for_normals * surface.normals[i]).normalize_or(Vec3::Y);
            let along = (linear * surface.tangents[i].truncate()).reject_from_normalized(normal);
            let (tangent, side) = (
                along.try_normalize().unwrap_or_else(|| normal.any_orthonormal_vector()),
                surface.tangents[i].w.signum() * mirror,
            );
            Vertex {
                position: world_from_part.transform_point3(surface.positions[i]),
                normal,
                uv: surface.uvs[i],
                tangent: tangent.extend(side).into(),
                bitangent: normal.cross(tangent) * side,
                color: surface.colors.get(i).map_or([1.0; 4], |color| color.to_array()),
            }
        }));
        let start = self.indices.len() as u32;
        // A mirror turns the triangles inside out.
        let corners = if mirror < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        self.indices
            .extend(surface.indices.chunks(3).flat_map(|triangle| corners.map(|corner| first + triangle[corner])));
        let end = self.indices.len() as u32;
        let same_maps = |part: &Part| {
            part.maps.len() == maps.len()
                && maps.iter().all(|(map, a)| part.maps.get(map).is_some_and(|b| Arc::ptr_eq(a, b)))
        };
        match self.parts.last_mut().filter(|part| same_maps(part)) {
            Some(part) => part.indices.end = end,
            None => self.parts.push(Part { indices: start..end, maps }),
        }
        Ok(())
    }
}

fn bounds(points: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    points.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), point| (low.min(point), high.max(point)))
}

impl Surface {
    /// Gives each corner a vertex of its own, so that computed normals are flat.
    pub fn unshare(&mut self) {
        fn spread<T: Copy>(values: &mut Vec<T>, indices: &[u32]) {
            *values = indices.iter().filter_map(|index| values.get(*index as usize).copied()).collect();
        }
        if self.indices.len() <= MOST_VERTICES / 2
            && self.indices.iter().all(|index| (*index as usize) < self.positions.len())
        {
            spread(&mut self.positions, &self.indices);
            spread(&mut self.uvs, &self.indices);
            spread(&mut self.colors, &self.indices);
            self.tangents.clear();
            self.indices = (0..self.indices.len() as u32).collect();
        }
    }

    fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        self.indices.chunks(3).map(|triangle| [0, 1, 2].map(|corner| triangle[corner] as usize))
    }

    /// Each vertex's, from the faces around it, and the share of corners at which that is far off the face's own.
    fn smooth_normals(&self) -> (Vec<Vec3>, f32) {
        let face = |corners: [usize; 3]| {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            (b - a).cross(c - a)
        };
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        self.triangles().for_each(|corners| corners.into_iter().for_each(|corner| normals[corner] += face(corners)));
        let is_sharp = |corners: &[usize; 3]| face(*corners).angle_between(normals[corners[0]]) > 0.6;
        let sharp = self.triangles().filter(is_sharp).count() as f32 * 3.0 / self.indices.len() as f32;
        (normals, sharp)
    }

    fn complete(&mut self) {
        if self.normals.len() != self.positions.len() {
            let sharp;
            (self.normals, sharp) = self.smooth_normals();
            // A box is meant to have edges, and a scan is not.
            if sharp > 0.1 {
                self.unshare();
                self.normals = self.smooth_normals().0;
            }
        }
        let count = self.positions.len();
        if self.uvs.len() != count {
            // As if projected from the front, a little from above and from the side, so that no face is a smear.
            let (low, high) = bounds(self.positions.iter().copied());
            let unit = |position: &Vec3| (*position - low) / (high - low).max_element().max(f32::MIN_POSITIVE);
            self.uvs =
                self.positions.iter().map(unit).map(|p| Vec2::new(p.x + 0.5 * p.z, 1.0 - p.y + 0.5 * p.z)).collect();
        }
        if self.tangents.len() != count {
            let mut frames = vec![[Vec3::ZERO; 2]; count];
            for corners in self.triangles() {
                let ([a, b, c], [p, q, r]) =
                    (corners.map(|corner| self.positions[corner]), corners.map(|corner| self.uvs[corner]));
                let (ab, ac, pq, pr) = (b - a, c - a, q - p, r - p);
                let turn = pq.perp_dot(pr).signum();
                // `v` grows downwards, and a normal map's green points up.
                let (right, up) = ((ab * pr.y - ac * pq.y) * turn, (ab * pr.x - ac * pq.x) * turn);
                corners
                    .into_iter()
                    .for_each(|corner| frames[corner] = [frames[corner][0] + right, frames[corner][1] + up]);
            }
            let tangent =
                |([right, up], normal): (&[Vec3; 2], &Vec3)| right.extend(normal.cross(*right).dot(*up).signum());
            self.tangents = frames.iter().zip(&self.normals).map(tangent).collect();
        }
    }
}
