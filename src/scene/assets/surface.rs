//! A piece of a mesh as a file has it, and the attributes that are computed where the
//! file has none.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

use super::texture::UvMapping;

/// What a list of indices draws. Strips, fans and loops become lists when they are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

impl Topology {
    /// How many indices one triangle, line or point takes.
    pub(super) fn indices_per_primitive(self) -> usize {
        match self {
            Self::Triangles => 3,
            Self::Lines => 2,
            Self::Points => 1,
        }
    }
}

/// Vertices and indices with one topology and one material. Each attribute has a value
/// for every position, or is empty.
#[derive(Clone, Default)]
pub(super) struct Surface {
    pub topology: Topology,
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub uv_sets: Vec<Vec<Vec2>>,
    /// As in glTF, `w` is the sign of the bitangent.
    pub tangents: Vec<Vec4>,
    pub colors: Vec<Vec4>,
    pub indices: Vec<u32>,
}

impl Surface {
    /// Moves each vertex by the matrix that `matrix_of` gives for its index.
    pub fn transform(&mut self, matrix_of: impl Fn(usize) -> Mat4) {
        for index in 0..self.positions.len() {
            self.transform_vertex(index, matrix_of(index));
        }
        // A mirror would turn the triangles inside out, so their winding is reversed.
        let is_mirrored = !self.positions.is_empty() && matrix_of(0).determinant() < 0.0;
        if is_mirrored && self.topology == Topology::Triangles {
            for triangle in self.indices.chunks_exact_mut(3) {
                triangle.swap(1, 2);
            }
        }
    }

    fn transform_vertex(&mut self, index: usize, matrix: Mat4) {
        let linear = Mat3::from_mat4(matrix);
        let mirror_sign = linear.determinant().signum();
        self.positions[index] = matrix.transform_point3(self.positions[index]);
        if let Some(normal) = self.normals.get_mut(index) {
            *normal = cofactors(linear) * *normal * mirror_sign;
        }
        if let Some(tangent) = self.tangents.get_mut(index) {
            *tangent = (linear * tangent.truncate()).extend(tangent.w * mirror_sign);
        }
    }

    /// Drops the last indices if they are too few for a triangle or a line.
    pub fn drop_incomplete_primitive(&mut self) {
        let spare = self.indices.len() % self.topology.indices_per_primitive();
        self.indices.truncate(self.indices.len() - spare);
    }

    /// Computes the normals, texture coordinates and tangents that are missing.
    ///
    /// Tangents follow the normal map, whose coordinates `normal_mapping` gives. Normals
    /// are flat if that takes at most `vertex_budget` vertices, and else smooth.
    pub fn complete(&mut self, normal_mapping: UvMapping, vertex_budget: usize) {
        if self.normals.is_empty() {
            // glTF asks for flat normals here, and for tangents that go with those.
            self.tangents.clear();
            if self.topology == Topology::Triangles && self.indices.len() <= vertex_budget {
                self.unshare_vertices();
            }
            self.normals = self.computed_normals();
        }
        if self.uv_sets.is_empty() {
            self.uv_sets.push(self.projected_uvs());
        }
        if self.tangents.is_empty() {
            self.tangents = self.computed_tangents(normal_mapping);
        }
    }

    /// Gives each index a vertex of its own. There are no normals or tangents to copy.
    fn unshare_vertices(&mut self) {
        self.positions = one_for_each_index(&self.positions, &self.indices);
        self.colors = one_for_each_index(&self.colors, &self.indices);
        for uvs in &mut self.uv_sets {
            *uvs = one_for_each_index(uvs, &self.indices);
        }
        self.indices = (0..self.indices.len() as u32).collect();
    }

    /// The three vertex indices of each triangle. Lines and points give none.
    fn triangles(&self) -> impl Iterator<Item = [usize; 3]> {
        let (triangles, _) = match self.topology {
            Topology::Triangles => self.indices.as_chunks(),
            Topology::Lines | Topology::Points => Default::default(),
        };
        triangles
            .iter()
            .map(|triangle| triangle.map(|index| index as usize))
    }

    /// For each vertex, the sum of the normals of its triangles, weighted by their areas.
    fn computed_normals(&self) -> Vec<Vec3> {
        let mut normals = vec![Vec3::ZERO; self.positions.len()];
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            let normal = (b - a).cross(c - a);
            for corner in corners {
                normals[corner] += normal;
            }
        }
        normals
    }

    /// Projects a texture from the front, a little from above and from the side, so that
    /// no face of a box gets a smear.
    fn projected_uvs(&self) -> Vec<Vec2> {
        let bounds = Bounds::of(self.positions.iter().copied());
        let longest_side = bounds.size().max_element().max(f32::MIN_POSITIVE);
        let project = |position: &Vec3| {
            let Vec3 { x, y, z } = (*position - bounds.min) / longest_side;
            Vec2::new(x + 0.5 * z, 1.0 - y + 0.5 * z)
        };
        self.positions.iter().map(project).collect()
    }

    /// For each vertex, the way that the normal map's right points along the surface.
    fn computed_tangents(&self, mapping: UvMapping) -> Vec<Vec4> {
        let uvs = self.uv_sets.get(mapping.set).unwrap_or(&self.uv_sets[0]);
        let mut tangents = vec![Vec3::ZERO; self.positions.len()];
        let mut bitangents = tangents.clone();
        for corners in self.triangles() {
            let [a, b, c] = corners.map(|corner| self.positions[corner]);
            let [uv_a, uv_b, uv_c] = corners.map(|corner| mapping.apply(uvs[corner]));
            let [ab, ac] = [b - a, c - a];
            let [uv_ab, uv_ac] = [uv_b - uv_a, uv_c - uv_a];
            let winding = uv_ab.perp_dot(uv_ac).signum();
            let right = (ab * uv_ac.y - ac * uv_ab.y) * winding;
            // `v` grows downwards, and a normal map's green points up.
            let up = (ab * uv_ac.x - ac * uv_ab.x) * winding;
            for corner in corners {
                tangents[corner] += right;
                bitangents[corner] += up;
            }
        }
        let with_sign = |index: usize| {
            let right_handed = self.normals[index].cross(tangents[index]);
            tangents[index].extend(right_handed.dot(bitangents[index]).signum())
        };
        (0..self.positions.len()).map(with_sign).collect()
    }
}

/// The inverse transpose times the determinant. It moves normals as the inverse
/// transpose does, but it also exists for a scale that flattens the mesh.
fn cofactors(matrix: Mat3) -> Mat3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}

/// The value of an attribute at each of `indices`. An empty attribute stays empty.
fn one_for_each_index<T: Copy>(values: &[T], indices: &[u32]) -> Vec<T> {
    if values.is_empty() {
        return vec![];
    }
    indices
        .iter()
        .map(|&index| values[index as usize])
        .collect()
}

/// An axis-aligned bounding box.
pub(super) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub fn of(points: impl Iterator<Item = Vec3>) -> Self {
        let mut min = Vec3::INFINITY;
        let mut max = Vec3::NEG_INFINITY;
        for point in points {
            min = min.min(point);
            max = max.max(point);
        }
        Self { min, max }
    }

    pub fn size(&self) -> Vec3 {
        self.max - self.min
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two triangles that share an edge, at right angles to each other.
    fn fold() -> Surface {
        Surface {
            positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z],
            indices: vec![0, 1, 2, 0, 3, 1],
            ..Surface::default()
        }
    }

    #[test]
    fn missing_normals_are_flat() {
        let mut surface = fold();
        surface.complete(UvMapping::default(), usize::MAX);
        assert_eq!(surface.normals, [[Vec3::Z; 3], [Vec3::Y; 3]].concat());
    }

    #[test]
    fn missing_normals_are_smooth_if_flat_ones_would_take_too_many_vertices() {
        let mut surface = fold();
        surface.complete(UvMapping::default(), 5);
        assert_eq!(surface.normals[0], Vec3::Y + Vec3::Z);
    }

    #[test]
    fn a_mirror_keeps_the_triangles_facing_outwards() {
        let mut surface = fold();
        surface.transform(|_| Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)));
        assert_eq!(surface.computed_normals()[2], Vec3::Z);
    }
}
