//! How many vertices and instances are drawn, where neither the config nor an array says.

use glam::UVec3;
use wgpu_types::PrimitiveTopology;

use super::vertex_inputs::has_instance_inputs;
use crate::scene::config::MeshChoice;
use crate::shader::{Entry, StageKind};

/// A vertex stage with no inputs usually makes one triangle that covers the picture.
pub const VERTEX_COUNT: u32 = 3;

/// The distance between instances, in lengths of the mesh's longest side.
pub const GRID_SPACING: f32 = 1.6;

/// The number of instances along each axis of a grid that has more than one.
const GRID_SIDE: u32 = 3;

/// How many instances there are along each axis. A built-in shape is repeated if a vertex
/// stage among the `entries` takes instances. A file may be a whole scene, so it is not.
pub fn grid_cells<'a>(mesh: &MeshChoice, mut entries: impl Iterator<Item = &'a Entry>) -> UVec3 {
    let takes_instances =
        entries.any(|entry| entry.kind == StageKind::Vertex && has_instance_inputs(&entry.inputs));
    if takes_instances && matches!(mesh, MeshChoice::Primitive(_)) {
        UVec3::splat(GRID_SIDE)
    } else {
        UVec3::ONE
    }
}

/// The topology for a vertex stage with no inputs. As a list, four vertices would leave
/// one over, and as a strip they make a quad.
pub fn topology(vertex_count: u32) -> PrimitiveTopology {
    match vertex_count {
        4 => PrimitiveTopology::TriangleStrip,
        _ => PrimitiveTopology::TriangleList,
    }
}
