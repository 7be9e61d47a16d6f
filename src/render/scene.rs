//! A plan with its pipelines and its assets on the GPU. Whatever an earlier scene has is shared, not uploaded again.

use std::collections::HashMap;
use std::sync::Arc;

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::{Gpu, Pipeline, textures};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::assets::{Mesh, Pixels};
use crate::scene::config::Primitive;
use crate::scene::plan::{Binding, CONSTANTS, Geometry, Plan, Shapes, Work};
use crate::threads::map_in_parallel;

#[derive(Clone, Debug)]
pub struct Scene {
    pub plan: Arc<Plan>,
    /// One for each pass: the exact one, its draft or its twin.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// By the address of their pixels, which the plan keeps alive.
    textures: HashMap<usize, wgpu::Texture>,
    pub(super) mesh: Option<MeshBuffers>,
    pub(super) quad: Option<MeshBuffers>,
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
            Pipeline::compile(gpu, &pass.exact)
                .map_err(|error| error.at(pass.span.clone(), "in this pass"))
        });
        Self::new(
            gpu,
            plan,
            pipelines.into_iter().collect::<Result<_>>()?,
            earlier,
        )
    }

    pub fn new(
        gpu: &Gpu,
        plan: Arc<Plan>,
        pipelines: Vec<Arc<Pipeline>>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        gpu.guarded(|| {
            let mut textures = HashMap::new();
            for (binding, dimension) in plan.passes.iter().flat_map(|pass| pass.textures()) {
                for variant in binding.variants() {
                    let Binding::Pixels(pixels) = variant else {
                        continue;
                    };
                    let known = earlier.and_then(|earlier| earlier.textures.get(&address(pixels)));
                    let make = || {
                        known
                            .cloned()
                            .unwrap_or_else(|| textures::upload(gpu, pixels, dimension))
                    };
                    textures.entry(address(pixels)).or_insert_with(make);
                }
            }
            let draws = |wanted: fn(Shapes) -> bool| {
                plan.passes
                    .iter()
                    .any(|pass| matches!(&pass.work, Work::Draw(draw) if wanted(draw.shapes)))
            };
            let draws_mesh = draws(|shapes| matches!(shapes, Shapes::Mesh(_)));
            let mesh = draws_mesh
                .then(|| mesh_buffers(gpu, &plan.geometry, earlier))
                .transpose()?;
            let quad = draws(|shapes| shapes == Shapes::Quad)
                .then(|| quad_buffers(gpu, &plan, earlier))
                .transpose()?;
            Ok(Self {
                plan,
                pipelines,
                textures,
                mesh,
                quad,
            })
        })
    }

    pub fn is_exact(&self) -> bool {
        self.previews().next().is_none()
    }

    pub(super) fn has_preview_that_leaves_traces(&self) -> bool {
        self.previews().any(|pass| self.plan.leaves_traces(pass))
    }

    /// The passes that a twin or a draft draws.
    fn previews(&self) -> impl Iterator<Item = usize> {
        (0..self.pipelines.len())
            .filter(|pass| self.plan.passes[*pass].exact.key != self.pipelines[*pass].program.key)
    }

    pub(super) fn texture(&self, pixels: &Arc<Pixels>) -> &wgpu::Texture {
        &self.textures[&address(pixels)]
    }
}

fn quad_buffers(gpu: &Gpu, plan: &Plan, earlier: Option<&Scene>) -> Result<MeshBuffers> {
    if let Some(buffers) = earlier.and_then(|earlier| earlier.quad.clone()) {
        return Ok(buffers);
    }
    let grid = crate::scene::plan::Grid {
        cells: glam::UVec3::ONE,
        ..plan.geometry.grid
    };
    mesh_buffers(
        gpu,
        &Geometry {
            mesh: Mesh::built_in(Primitive::Quad),
            grid,
        },
        None,
    )
}

fn mesh_buffers(gpu: &Gpu, geometry: &Geometry, earlier: Option<&Scene>) -> Result<MeshBuffers> {
    let vertices: &[u8] = bytemuck::cast_slice(&geometry.mesh.vertices);
    let most = gpu.capabilities.limits.max_buffer_size;
    if vertices.len() as u64 > most {
        return Err(Diagnostic::error(
            Code::Device,
            format!(
                "the mesh takes {} bytes, and this device allows {most}",
                vertices.len()
            ),
        )
        .help("simplify the mesh"));
    }
    let buffer = |contents: &[u8], usage| {
        gpu.device
            .create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents,
                usage,
            })
    };
    let instances = || {
        buffer(
            bytemuck::cast_slice(&geometry.grid.instance_data()),
            BufferUsages::VERTEX,
        )
    };
    let same_mesh =
        earlier.filter(|earlier| Arc::ptr_eq(&earlier.plan.geometry.mesh, &geometry.mesh));
    Ok(
        match same_mesh
            .and_then(|earlier| Some((earlier.mesh.clone()?, earlier.plan.geometry == *geometry)))
        {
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
                index: buffer(
                    bytemuck::cast_slice(&geometry.mesh.indices),
                    BufferUsages::INDEX,
                ),
            },
        },
    )
}
