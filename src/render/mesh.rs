//! The vertex and index buffers of a mesh.
//!
//! A vertex stage's attributes come from three buffers: the mesh's vertices, the
//! instances, and constants. [`Raster::attributes`] lists them in that order. A buffer
//! that gives no attribute is not bound, and takes no slot.

use wgpu::{BufferUsages, VertexStepMode};

use super::Gpu;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::assets::{Mesh, Vertex};
use crate::scene::plan::{CONSTANTS, Grid, Instance, Raster};

#[derive(Clone, Debug)]
pub struct MeshBuffers {
    vertices: wgpu::Buffer,
    instances: wgpu::Buffer,
    constants: wgpu::Buffer,
    indices: wgpu::Buffer,
}

impl MeshBuffers {
    /// Uploads a mesh, with one instance for each cell of the grid.
    pub fn new(gpu: &Gpu, mesh: &Mesh, grid: &Grid) -> Result<Self> {
        let vertices: &[u8] = bytemuck::cast_slice(&mesh.vertices);
        let size = vertices.len() as u64;
        let most = gpu.capabilities.limits.max_buffer_size;
        if size > most {
            let message = format!("the mesh takes {size} bytes, and this device allows {most}");
            return Err(Diagnostic::error(Code::Device, message).help("simplify the mesh"));
        }
        Ok(Self {
            vertices: gpu.buffer_with(vertices, BufferUsages::VERTEX),
            instances: instance_buffer(gpu, grid),
            constants: gpu.buffer_with(bytemuck::cast_slice(&CONSTANTS), BufferUsages::VERTEX),
            indices: gpu.buffer_with(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
        })
    }

    /// The same mesh, with the instances of another grid.
    pub fn with_grid(&self, gpu: &Gpu, grid: &Grid) -> Self {
        Self {
            instances: instance_buffer(gpu, grid),
            ..self.clone()
        }
    }

    /// Binds the buffers that [`vertex_layouts`] describes.
    pub fn bind_vertices(&self, pass: &mut wgpu::RenderPass, raster: &Raster) {
        let buffers = [&self.vertices, &self.instances, &self.constants];
        let mut slot = 0;
        for (buffer, attributes) in buffers.into_iter().zip(&raster.attributes) {
            if !attributes.is_empty() {
                pass.set_vertex_buffer(slot, buffer.slice(..));
                slot += 1;
            }
        }
    }

    pub fn bind_indices(&self, pass: &mut wgpu::RenderPass) {
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

fn instance_buffer(gpu: &Gpu, grid: &Grid) -> wgpu::Buffer {
    let instances = grid.instance_data();
    gpu.buffer_with(bytemuck::cast_slice(&instances), BufferUsages::VERTEX)
}

/// The layouts of the vertex buffers that a pipeline reads, by slot.
pub fn vertex_layouts(raster: &Raster) -> Vec<Option<wgpu::VertexBufferLayout<'_>>> {
    let [of_vertices, of_instances, of_constants] = &raster.attributes;
    let buffers = [
        (of_vertices, size_of::<Vertex>(), VertexStepMode::Vertex),
        (
            of_instances,
            size_of::<Instance>(),
            VertexStepMode::Instance,
        ),
        // With a stride of 0, every vertex reads the same values.
        (of_constants, 0, VertexStepMode::Vertex),
    ];
    let mut layouts = vec![];
    for (attributes, stride, step_mode) in buffers {
        if !attributes.is_empty() {
            layouts.push(Some(wgpu::VertexBufferLayout {
                array_stride: stride as u64,
                step_mode,
                attributes,
            }));
        }
    }
    layouts
}
