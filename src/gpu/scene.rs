//! A plan with its pipelines and its assets on the GPU. Whatever an earlier scene has is shared, not uploaded again.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureUsages};

use super::{Gpu, Pipeline};
use crate::assets::Pixels;
use crate::diagnostic::{Diagnostic, Result};
use crate::plan::{Binding, CONSTANTS, Plan, Work};
use crate::threads::map_in_parallel;

#[derive(Debug)]
pub struct Scene {
    pub plan: Arc<Plan>,
    /// One for each pass: the exact one, its draft or its twin.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// By the address of their pixels, which the plan keeps alive.
    textures: HashMap<usize, wgpu::Texture>,
    pub(super) mesh: Option<MeshBuffers>,
}

#[derive(Clone, Debug)]
pub(super) struct MeshBuffers {
    /// Vertices, instances and constants.
    pub vertex: [wgpu::Buffer; 3],
    pub index: wgpu::Buffer,
}

fn address(pixels: &Arc<Pixels>) -> usize {
    Arc::as_ptr(pixels).addr()
}

impl Scene {
    pub fn exact(gpu: &Gpu, plan: Arc<Plan>) -> Result<Self> {
        Self::compile(gpu, plan, None)
    }

    pub fn made_exact(&self, gpu: &Gpu) -> Result<Self> {
        Self::compile(gpu, self.plan.clone(), Some(self))
    }

    /// Every pass as it is, side by side.
    fn compile(gpu: &Gpu, plan: Arc<Plan>, earlier: Option<&Self>) -> Result<Self> {
        let pipelines = map_in_parallel(&plan.passes, |pass| {
            Pipeline::compile(gpu, &pass.exact).map_err(|error| error.at(pass.span.clone(), "in this pass"))
        });
        Self::new(gpu, plan, pipelines.into_iter().collect::<Result<_>>()?, earlier)
    }

    pub fn new(gpu: &Gpu, plan: Arc<Plan>, pipelines: Vec<Arc<Pipeline>>, earlier: Option<&Self>) -> Result<Self> {
        gpu.guarded(|| {
            let mut textures = HashMap::new();
            for binding in plan.passes.iter().flat_map(|pass| pass.bindings.values()) {
                let Binding::Pixels { pixels, map } = binding else { continue };
                let of_parts = plan.geometry.mesh.parts.iter().filter_map(|part| part.maps.get(map.as_ref()?));
                for pixels in of_parts.chain([pixels]) {
                    let known = earlier.and_then(|earlier| earlier.textures.get(&address(pixels)));
                    textures
                        .entry(address(pixels))
                        .or_insert_with(|| known.cloned().unwrap_or_else(|| upload(gpu, pixels)));
                }
            }
            let draws_mesh =
                plan.passes.iter().any(|pass| matches!(&pass.work, Work::Draw(draw) if draw.vertices.is_none()));
            let mesh = draws_mesh.then(|| mesh_buffers(gpu, &plan, earlier)).transpose()?;
            Ok(Self { plan, pipelines, textures, mesh })
        })
    }

    pub fn is_exact(&self) -> bool {
        self.plan.passes.iter().zip(&self.pipelines).all(|(pass, pipeline)| pass.exact.key == pipeline.program.key)
    }

    pub(super) fn texture(&self, pixels: &Arc<Pixels>) -> &wgpu::Texture {
        &self.textures[&address(pixels)]
    }
}

fn upload(gpu: &Gpu, pixels: &Pixels) -> wgpu::Texture {
    let size = wgpu::Extent3d { width: pixels.width, height: pixels.height, depth_or_array_layers: pixels.layers };
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size,
        mip_level_count: pixels.levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: pixels.format,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let mut rest = &pixels.bytes[..];
    for (layer, mip_level) in (0..pixels.layers).flat_map(|layer| (0..pixels.levels).map(move |level| (layer, level))) {
        let wgpu::Extent3d { width, height, .. } = size.mip_level_size(mip_level, wgpu::TextureDimension::D2);
        let row = width * pixels.format.block_copy_size(None).unwrap_or(4);
        let level;
        (level, rest) = rest.split_at(row as usize * height as usize);
        // In strips, because a write holds a lock that each frame needs.
        let strip_rows = ((1 << 20) / row).max(1);
        for (y, strip) in (0..).step_by(strip_rows as usize).zip(level.chunks((row * strip_rows) as usize)) {
            let place = wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x: 0, y, z: layer },
                ..texture.as_image_copy()
            };
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
            gpu.queue.write_texture(
                place,
                strip,
                layout,
                wgpu::Extent3d { width, height: strip.len() as u32 / row, depth_or_array_layers: 1 },
            );
        }
    }
    texture
}

fn mesh_buffers(gpu: &Gpu, plan: &Plan, earlier: Option<&Scene>) -> Result<MeshBuffers> {
    let geometry = &plan.geometry;
    let vertices: &[u8] = bytemuck::cast_slice(&geometry.mesh.vertices);
    let most = gpu.capabilities.limits.max_buffer_size;
    if vertices.len() as u64 > most {
        return Err(Diagnostic::error(
            "device",
            format!("the mesh takes {} bytes, and this device allows {most}", vertices.len()),
        )
        .help("simplify the mesh"));
    }
    let buffer = |contents: &[u8], usage| {
        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let instances = || buffer(bytemuck::cast_slice(&geometry.instances()), BufferUsages::VERTEX);
    let same_mesh = earlier.filter(|earlier| Arc::ptr_eq(&earlier.plan.geometry.mesh, &geometry.mesh));
    Ok(match same_mesh.and_then(|earlier| Some((earlier.mesh.clone()?, earlier.plan.geometry == *geometry))) {
        Some((buffers, true)) => buffers,
        Some((mut buffers, false)) => {
            buffers.vertex[1] = instances();
            buffers
        }
        None => MeshBuffers {
            vertex: [
                buffer(vertices, BufferUsages::VERTEX),
                instances(),
                buffer(bytemuck::cast_slice(&CONSTANTS), BufferUsages::VERTEX),
            ],
            index: buffer(bytemuck::cast_slice(&geometry.mesh.indices), BufferUsages::INDEX),
        },
    })
}
