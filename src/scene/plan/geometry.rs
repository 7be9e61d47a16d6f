//! The mesh, and the grid of its instances.

use std::sync::Arc;

use glam::{Mat3, Mat4, UVec3, Vec3};

use crate::scene::assets::Mesh;

#[derive(Clone, Debug)]
pub struct Geometry {
    pub mesh: Arc<Mesh>,
    pub grid: Grid,
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.mesh, &other.mesh) && self.grid == other.grid
    }
}

impl Geometry {
    /// The centre and radius of a sphere around all instances.
    pub fn bounds(&self) -> (Vec3, f32) {
        let radius = (self.mesh.size / 2.0 + self.grid.offset(0)).length();
        (
            self.mesh.center,
            if radius.is_normal() { radius } else { 1.0 },
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub cells: UVec3,
    pub spacing: f32,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Instance {
    pub(super) model: [[f32; 4]; 4],
    pub(super) normal: [[f32; 3]; 3],
}

impl Grid {
    pub fn instances(&self) -> u32 {
        self.cells.element_product()
    }

    /// The nearest to the default camera comes first, which spares the shading of what it hides.
    pub fn offset(&self, index: u32) -> Vec3 {
        let UVec3 {
            x: columns,
            y: rows,
            ..
        } = self.cells;
        let cell = UVec3::new(
            index % columns,
            index / columns % rows,
            index / (columns * rows),
        );
        ((self.cells - 1).as_vec3() / 2.0 - cell.as_vec3()) * self.spacing
    }

    pub fn instance_data(&self) -> Vec<Instance> {
        let instance = |index: u32| Instance {
            model: Mat4::from_translation(self.offset(index)).to_cols_array_2d(),
            normal: Mat3::IDENTITY.to_cols_array_2d(),
        };
        (0..self.instances()).map(instance).collect()
    }
}
