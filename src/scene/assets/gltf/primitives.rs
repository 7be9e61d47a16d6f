//! One glTF primitive as a surface, with its morph targets and its skin applied.

use glam::{Mat4, Vec3, Vec4};
use gltf::mesh::Mode;
use gltf::{Accessor, Primitive, Semantic};

use super::accessors::Buffers;
use super::nodes::Placed;
use crate::diagnostic::Result;
use crate::scene::assets::Topology;
use crate::scene::assets::mesh::broken;
use crate::scene::assets::surface::Surface;

pub fn read(primitive: &Primitive, placed: &Placed, buffers: &Buffers) -> Result<Surface> {
    // The specification says to skip a primitive that has no positions.
    let Some(positions) = primitive.get(&Semantic::Positions) else {
        return Ok(Surface::default());
    };
    let vertices = Vertices {
        primitive,
        buffers,
        count: positions.count(),
    };
    let positions = vertices.attribute::<_, 3>(Semantic::Positions)?;
    let order = match primitive.indices() {
        Some(accessor) => buffers.indices(&accessor)?,
        None => (0..vertices.count as u32).collect(),
    };
    let (topology, indices) = as_list(primitive.mode(), order);
    let mut surface = Surface {
        topology,
        positions,
        normals: vertices.attribute::<_, 3>(Semantic::Normals)?,
        uv_sets: vertices.sets::<_, 2>(Semantic::TexCoords)?,
        tangents: vertices.attribute::<_, 4>(Semantic::Tangents)?,
        colors: vertices.attribute::<_, 4>(Semantic::Colors(0))?,
        indices,
    };
    vertices.morph(&mut surface, placed.morph_weights)?;
    if let Some(joints) = &placed.joints {
        vertices.skin(&mut surface, joints)?;
    }
    Ok(surface)
}

/// Strips, fans and loops as plain lists.
fn as_list(mode: Mode, order: Vec<u32>) -> (Topology, Vec<u32>) {
    let segments = || order.windows(2).flatten().copied();
    match mode {
        Mode::Triangles => (Topology::Triangles, order),
        Mode::TriangleStrip => {
            // Every second triangle of a strip is wound the other way.
            let triangle = |(index, three): (usize, &[u32])| {
                [three[0], three[1 + index % 2], three[2 - index % 2]]
            };
            (
                Topology::Triangles,
                order.windows(3).enumerate().flat_map(triangle).collect(),
            )
        }
        Mode::TriangleFan => (
            Topology::Triangles,
            order
                .windows(2)
                .skip(1)
                .flat_map(|two| [two[0], two[1], order[0]])
                .collect(),
        ),
        Mode::Lines => (Topology::Lines, order),
        Mode::LineStrip => (Topology::Lines, segments().collect()),
        Mode::LineLoop => {
            let closing = order.last().into_iter().chain(order.first()).copied();
            (Topology::Lines, segments().chain(closing).collect())
        }
        Mode::Points => (Topology::Points, order),
    }
}

/// Reads the accessors that have a value for each vertex of a primitive.
struct Vertices<'a> {
    primitive: &'a Primitive<'a>,
    buffers: &'a Buffers<'a>,
    count: usize,
}

impl Vertices<'_> {
    /// Empty if there is no accessor.
    fn values<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        accessor: Option<Accessor>,
    ) -> Result<Vec<T>> {
        let Some(accessor) = accessor else {
            return Ok(vec![]);
        };
        if accessor.count() < self.count {
            let cause = format!(
                "accessor {} has {} values for {} vertices",
                accessor.index(),
                accessor.count(),
                self.count
            );
            return Err(broken(self.buffers.path, cause));
        }
        let mut values = self.buffers.floats::<T, N>(&accessor)?;
        values.truncate(self.count);
        Ok(values)
    }

    fn attribute<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        semantic: Semantic,
    ) -> Result<Vec<T>> {
        self.values::<T, N>(self.primitive.get(&semantic))
    }

    /// Such as `TEXCOORD_0`, `TEXCOORD_1` and so on.
    fn sets<T: From<[f32; N]> + Clone, const N: usize>(
        &self,
        semantic: fn(u32) -> Semantic,
    ) -> Result<Vec<Vec<T>>> {
        let accessors = (0..).map_while(|set| self.primitive.get(&semantic(set)));
        accessors
            .map(|accessor| self.values::<T, N>(Some(accessor)))
            .collect()
    }

    fn morph(&self, surface: &mut Surface, weights: &[f32]) -> Result<()> {
        for (target, weight) in self.primitive.morph_targets().zip(weights) {
            if *weight == 0.0 {
                continue;
            }
            for (position, shift) in surface
                .positions
                .iter_mut()
                .zip(self.values::<Vec3, 3>(target.positions())?)
            {
                *position += shift * *weight;
            }
            for (normal, shift) in surface
                .normals
                .iter_mut()
                .zip(self.values::<Vec3, 3>(target.normals())?)
            {
                *normal += shift * *weight;
            }
            for (tangent, shift) in surface
                .tangents
                .iter_mut()
                .zip(self.values::<Vec3, 3>(target.tangents())?)
            {
                *tangent += shift.extend(0.0) * *weight;
            }
        }
        Ok(())
    }

    fn skin(&self, surface: &mut Surface, joints: &[Mat4]) -> Result<()> {
        let joint_sets = self.sets::<Vec4, 4>(Semantic::Joints)?;
        let weight_sets = self.sets::<Vec4, 4>(Semantic::Weights)?;
        let mut matrices = Vec::with_capacity(self.count);
        for vertex in 0..self.count {
            let mut sum = Mat4::ZERO;
            let mut total_weight = 0.0;
            for (joint_set, weight_set) in joint_sets.iter().zip(&weight_sets) {
                let influences = joint_set[vertex]
                    .to_array()
                    .into_iter()
                    .zip(weight_set[vertex].to_array());
                for (joint, weight) in influences.filter(|(_, weight)| *weight != 0.0) {
                    let missing = || {
                        broken(
                            self.buffers.path,
                            format!("a vertex names joint {joint}, which its skin lacks"),
                        )
                    };
                    sum += *joints.get(joint as usize).ok_or_else(missing)? * weight;
                    total_weight += weight;
                }
            }
            // Quantised weights do not quite add up to one.
            matrices.push(if total_weight > 0.0 {
                sum / total_weight
            } else {
                Mat4::IDENTITY
            });
        }
        surface.transform(|vertex| matrices[vertex]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strip_keeps_one_winding() {
        assert_eq!(
            as_list(Mode::TriangleStrip, vec![0, 1, 2, 3]).1,
            [0, 1, 2, 1, 3, 2]
        );
    }

    #[test]
    fn a_loop_of_lines_is_closed() {
        assert_eq!(
            as_list(Mode::LineLoop, vec![4, 5, 6]),
            (Topology::Lines, vec![4, 5, 5, 6, 6, 4])
        );
    }
}
