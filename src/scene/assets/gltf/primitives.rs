//! Reads one glTF primitive as a surface, with its morph targets and its skin applied.

use glam::{Mat4, Vec3};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};

use super::buffers::Buffers;
use super::nodes::MeshNode;
use crate::diagnostic::Result;
use crate::scene::assets::mesh_errors::invalid_mesh;
use crate::scene::assets::surface::{Surface, Topology};

/// Reads a primitive of the mesh of `node`, in the pose that the node gives it.
pub fn read(primitive: &Primitive, node: &MeshNode, buffers: &Buffers) -> Result<Surface> {
    // The specification says to skip a primitive that has no positions.
    let Some(position_accessor) = primitive.get(&Semantic::Positions) else {
        return Ok(Surface::default());
    };
    let reader = VertexReader {
        primitive,
        buffers,
        vertex_count: position_accessor.count(),
    };
    // These are read first, since that checks their count against the limit.
    let positions = reader.attribute::<_, 3>(Semantic::Positions)?;
    let indices = match primitive.indices() {
        Some(accessor) => buffers.indices(&accessor)?,
        None => (0..reader.vertex_count as u32).collect(),
    };
    let mut surface = Surface {
        topology: topology(primitive.mode()),
        positions,
        normals: reader.attribute::<_, 3>(Semantic::Normals)?,
        uv_sets: reader.attribute_sets::<_, 2>(Semantic::TexCoords)?,
        tangents: reader.attribute::<_, 4>(Semantic::Tangents)?,
        colors: reader.attribute::<_, 4>(Semantic::Colors(0))?,
        indices: as_list(primitive.mode(), indices),
    };
    reader.apply_morph_targets(&mut surface, node.morph_weights)?;
    if let Some(joint_matrices) = &node.joint_matrices {
        let matrices = reader.skin_matrices(joint_matrices)?;
        surface.transform(|vertex| matrices[vertex]);
    }
    Ok(surface)
}

fn topology(mode: Mode) -> Topology {
    match mode {
        Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan => Topology::Triangles,
        Mode::Lines | Mode::LineStrip | Mode::LineLoop => Topology::Lines,
        Mode::Points => Topology::Points,
    }
}

/// Rewrites the indices of a strip, a fan or a loop as those of a plain list.
fn as_list(mode: Mode, indices: Vec<u32>) -> Vec<u32> {
    let mut list = vec![];
    match mode {
        Mode::Triangles | Mode::Lines | Mode::Points => return indices,
        Mode::TriangleStrip => {
            for (number, &[a, b, c]) in indices.array_windows().enumerate() {
                // Every second triangle of a strip is wound the other way.
                list.extend(if number % 2 == 0 {
                    [a, b, c]
                } else {
                    [a, c, b]
                });
            }
        }
        Mode::TriangleFan => {
            for &[a, b] in indices.array_windows().skip(1) {
                list.extend([a, b, indices[0]]);
            }
        }
        Mode::LineStrip | Mode::LineLoop => {
            for &[start, end] in indices.array_windows() {
                list.extend([start, end]);
            }
            if mode == Mode::LineLoop && !indices.is_empty() {
                list.extend([indices[indices.len() - 1], indices[0]]);
            }
        }
    }
    list
}

/// Reads the accessors that have a value for each vertex of a primitive.
struct VertexReader<'a> {
    primitive: &'a Primitive<'a>,
    buffers: &'a Buffers<'a>,
    vertex_count: usize,
}

impl VertexReader<'_> {
    /// Reads one value for each vertex, or none at all if there is no accessor.
    fn values<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        accessor: Option<Accessor>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else {
            return Ok(vec![]);
        };
        if accessor.count() < self.vertex_count {
            let cause = format!(
                "accessor {} has {} values for {} vertices",
                accessor.index(),
                accessor.count(),
                self.vertex_count
            );
            return Err(invalid_mesh(self.buffers.path, cause));
        }
        let mut values = self.buffers.floats::<T, N>(&accessor)?;
        values.truncate(self.vertex_count);
        Ok(values)
    }

    fn attribute<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        semantic: Semantic,
    ) -> Result<Vec<T>> {
        self.values::<T, N>(self.primitive.get(&semantic))
    }

    /// Reads a numbered attribute, such as `TEXCOORD_0`, `TEXCOORD_1` and so on.
    fn attribute_sets<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        semantic: fn(u32) -> Semantic,
    ) -> Result<Vec<Vec<T>>> {
        let mut sets = vec![];
        while let Some(accessor) = self.primitive.get(&semantic(sets.len() as u32)) {
            sets.push(self.values::<T, N>(Some(accessor))?);
        }
        Ok(sets)
    }

    /// Adds the displacements of each morph target, times the target's weight.
    fn apply_morph_targets(&self, surface: &mut Surface, weights: &[f32]) -> Result<()> {
        for (target, &weight) in self.primitive.morph_targets().zip(weights) {
            if weight == 0.0 {
                continue;
            }
            let displacements = self.values::<Vec3, 3>(target.positions())?;
            for (position, displacement) in surface.positions.iter_mut().zip(displacements) {
                *position += displacement * weight;
            }
            let displacements = self.values::<Vec3, 3>(target.normals())?;
            for (normal, displacement) in surface.normals.iter_mut().zip(displacements) {
                *normal += displacement * weight;
            }
            let displacements = self.values::<Vec3, 3>(target.tangents())?;
            for (tangent, displacement) in surface.tangents.iter_mut().zip(displacements) {
                *tangent += displacement.extend(0.0) * weight;
            }
        }
        Ok(())
    }

    /// For each vertex, the weighted mean of the matrices of its joints.
    fn skin_matrices(&self, joint_matrices: &[Mat4]) -> Result<Vec<Mat4>> {
        let joint_sets = self.attribute_sets::<[f32; 4], 4>(Semantic::Joints)?;
        let weight_sets = self.attribute_sets::<[f32; 4], 4>(Semantic::Weights)?;
        let mut matrices = Vec::with_capacity(self.vertex_count);
        for vertex in 0..self.vertex_count {
            let joints = joint_sets.iter().flat_map(|set| set[vertex]);
            let weights = weight_sets.iter().flat_map(|set| set[vertex]);
            matrices.push(self.blend(joint_matrices, joints.zip(weights))?);
        }
        Ok(matrices)
    }

    /// Blends the matrices of one vertex's `influences`, each a joint and its weight.
    fn blend(
        &self,
        joint_matrices: &[Mat4],
        influences: impl Iterator<Item = (f32, f32)>,
    ) -> Result<Mat4> {
        let mut sum = Mat4::ZERO;
        let mut total_weight = 0.0;
        for (joint, weight) in influences {
            if weight == 0.0 {
                continue;
            }
            let Some(&matrix) = joint_matrices.get(joint as usize) else {
                let cause = format!("a vertex names joint {joint}, which its skin lacks");
                return Err(invalid_mesh(self.buffers.path, cause));
            };
            sum += matrix * weight;
            total_weight += weight;
        }
        if total_weight > 0.0 {
            // Quantised weights do not quite add up to one.
            Ok(sum / total_weight)
        } else {
            Ok(Mat4::IDENTITY)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_keeps_one_winding() {
        assert_eq!(
            as_list(Mode::TriangleStrip, vec![0, 1, 2, 3]),
            [0, 1, 2, 1, 3, 2]
        );
    }

    #[test]
    fn each_triangle_of_a_fan_has_the_first_vertex() {
        assert_eq!(
            as_list(Mode::TriangleFan, vec![0, 1, 2, 3]),
            [1, 2, 0, 2, 3, 0]
        );
    }

    #[test]
    fn a_loop_of_lines_is_closed() {
        assert_eq!(topology(Mode::LineLoop), Topology::Lines);
        assert_eq!(as_list(Mode::LineLoop, vec![4, 5, 6]), [4, 5, 5, 6, 6, 4]);
    }
}
