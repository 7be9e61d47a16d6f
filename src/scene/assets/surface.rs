//! A piece of a mesh as a file has it, and the attributes that are computed where the file has none.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::Topology;
use super::material::Mapping;
use super::mesh::bounds;

/// An attribute that is missing is empty.
#[derive(Clone, Default)]
pub(super) struct Surface {
    pub topology: Topology,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uv_sets: Vec<Vec<Vec2>>,
    pub tangents: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

impl Surface {
    /// Moves each vertex by the matrix for its index.
    pub fn transform(&mut self, matrix_of: impl Fn(usize) -> Mat4) {
        for index in 0..self.positions.len() {
            let matrix = matrix_of(index);
            let linear = Mat3::from_mat4(matrix);
            let mirror = linear.determinant().signum();
            self.positions[index] = matrix.transform_point3(self.positions[index]);
            if let Some(normal) = self.normals.get_mut(index) {
                // The inverse transpose, but for its length, in a form that a flattening scale has too.
                let Mat3 {
                    x_axis: x,
                    y_axis: y,
                    z_axis: z,
                } = linear;
                *normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal * mirror;
            }
            if let Some(tangent) = self.tangents.get_mut(index) {
                *tangent = (linear * tangent.truncate()).extend(tangent.w * mirror);
            }
        }
        // A mirror turns the triangles inside out.
        let is_mirrored = !self.positions.is_empty() && matrix_of(0).determinant() < 0.0;
        if is_mirrored && self.topology == Topology::Triangles {
            self.indices
                .chunks_exact_mut(3)
                .for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// Computes what is missing, with at most `room` vertices. Tangents follow the normal map, which is laid on by
    /// `normal_mapping`.
    pub fn complete(&mut self, normal_mapping: Mapping, room: usize) {
        if self.normals.is_empty() {
            // glTF asks for flat normals, and for tangents that go with those.
            self.tangents.clear();
            if self.indices.len() <= room {
                self.unshare();
            }
            self.normals = self.normals_of_faces();
        }
        if self.uv_sets.is_empty() {
            self.uv_sets.push(self.projected_uvs());
        }
        if self.tangents.is_empty() {
            self.tangents = self.computed_tangents(normal_mapping);
        }
    }

    /// Gives each corner a vertex of its own.
    fn unshare(&mut self) {
        fn spread<T: Copy>(values: &mut Vec<T>, indices: &[u32]) {
            *values = indices
                .iter()
                .filter_map(|index| values.get(*index as usize).copied())
                .collect();
        }
        if self.topology == Topology::Triangles {
            spread(&mut self.positions, &self.indices);
            spread(&mut self.colors, &self.indices);
            self.uv_sets
                .iter_mut()
                .for_each(|uvs| spread(uvs, &self.indices));
            self.indices = (0..self.indices.len() as u32).collect();
        }
    }

    fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let indices = if self.topology == Topology::Triangles {
            &self.indices[..]
        } else {
            &[]
        };
        indices
            .as_chunks()
            .0
            .iter()
            .map(|triangle| triangle.map(|index| index as usize))
    }

    fn normals_of_faces(&self) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            for corner in corners {
                normals[corner] += (b - a).cross(c - a);
            }
        }
        normals
    }

    /// As if projected from the front, a little from above and from the side, so that no face is a smear.
    fn projected_uvs(&self) -> Vec<Vec2> {
        let (low, high) = bounds(self.positions.iter().copied());
        let size = (high - low).max_element().max(f32::MIN_POSITIVE);
        let project = |position: &Vec3| {
            let unit = (*position - low) / size;
            Vec2::new(unit.x + 0.5 * unit.z, 1.0 - unit.y + 0.5 * unit.z)
        };
        self.positions.iter().map(project).collect()
    }

    fn computed_tangents(&self, mapping: Mapping) -> Vec<Vec4> {
        let uvs = self.uv_sets.get(mapping.set).unwrap_or(&self.uv_sets[0]);
        let mut rights = vec![Vec3::ZERO; self.positions.len()];
        let mut ups = rights.clone();
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            let [p, q, r] =
                corners.map(|corner| mapping.map_from_set.transform_point2(uvs[corner]));
            let (ab, ac, pq, pr) = (b - a, c - a, q - p, r - p);
            let turn = pq.perp_dot(pr).signum();
            for corner in corners {
                rights[corner] += (ab * pr.y - ac * pq.y) * turn;
                // `v` grows downwards, and a normal map's green points up.
                ups[corner] += (ab * pr.x - ac * pq.x) * turn;
            }
        }
        let tangent = |index: usize| {
            let side = self.normals[index]
                .cross(rights[index])
                .dot(ups[index])
                .signum();
            rights[index].extend(side)
        };
        (0..self.positions.len()).map(tangent).collect()
    }
}
