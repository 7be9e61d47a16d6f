//! The mesh, and the grid of its instances.

use std::sync::Arc;

use glam::{Mat3, Mat4, UVec3, Vec3};

use crate::scene::assets::Mesh;

/// The third vertex buffer, for inputs that no attribute fits: four zeros, then four ones.
pub const CONSTANTS: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];

/// What a vertex stage with inputs draws.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub mesh: Arc<Mesh>,
    pub grid: Grid,
}

/// The places of a mesh's instances, centred on the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// How many instances there are along each axis.
    pub cells: UVec3,
    pub spacing: f32,
}

/// One element of the second vertex buffer.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    pub(super) model: [[f32; 4]; 4],
    pub(super) normal: [[f32; 3]; 3],
}

/// A mesh is loaded anew only when its files change, so its address is enough to compare.
impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh) && self.grid == other.grid
    }
}

impl Geometry {
    /// The radius of a sphere around all instances, with its centre at the mesh's.
    pub fn radius(&self) -> f32 {
        let far_corner = self.mesh.size / 2.0 + self.grid.offset(0);
        let radius = far_corner.length();
        // A single point has no size, and the camera needs one.
        if radius.is_normal() { radius } else { 1.0 }
    }
}

impl Grid {
    pub fn instances(&self) -> u32 {
        self.cells.element_product()
    }

    /// The position of an instance. The instance nearest to the default camera comes first,
    /// so that the pixels which it hides are not shaded.
    pub fn offset(&self, index: u32) -> Vec3 {
        let columns = self.cells.x;
        let rows = self.cells.y;
        let cell = UVec3::new(
            index % columns,
            index / columns % rows,
            index / (columns * rows),
        );
        let middle = (self.cells - 1).as_vec3() / 2.0;
        (middle - cell.as_vec3()) * self.spacing
    }

    pub fn instance_data(&self) -> Vec<Instance> {
        let instance = |index: u32| Instance {
            model: Mat4::from_translation(self.offset(index)).to_cols_array_2d(),
            normal: Mat3::IDENTITY.to_cols_array_2d(),
        };
        (0..self.instances()).map(instance).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grid_is_centred_and_starts_at_its_highest_corner() {
        let grid = Grid {
            cells: UVec3::new(3, 2, 1),
            spacing: 2.0,
        };
        assert_eq!(grid.offset(0), Vec3::new(2.0, 1.0, 0.0));
        assert_eq!(grid.offset(5), Vec3::new(-2.0, -1.0, 0.0));
    }
}
