//! A plan with its pipelines and its assets on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use super::mesh::MeshBuffers;
use super::{Gpu, Pipeline, upload};
use crate::diagnostic::Result;
use crate::scene::assets::{Mesh, Pixels};
use crate::scene::config::Primitive;
use crate::scene::plan::{Binding, Geometry, Grid, Plan, Shapes, Work};
use crate::threads::map_in_parallel;

/// All that is needed to draw frames of a plan, except for what those frames write.
#[derive(Clone, Debug)]
pub struct Scene {
    pub plan: Arc<Plan>,
    /// One for each pass: its exact pipeline, or that of a preview.
    pub pipelines: Vec<Arc<Pipeline>>,
    textures: Textures,
    /// The plan's mesh, if a pass draws it.
    mesh: Option<MeshBuffers>,
    /// The quad, if a pass draws it.
    quad: Option<MeshBuffers>,
}

/// The uploaded images, by the address of their pixels, which the plan keeps alive.
type Textures = HashMap<usize, wgpu::Texture>;

impl Scene {
    /// Uploads a plan's assets. Those that `earlier` has are shared, not uploaded again.
    pub fn new(
        gpu: &Gpu,
        plan: Arc<Plan>,
        pipelines: Vec<Arc<Pipeline>>,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        gpu.guarded(|| {
            let textures = upload_textures(gpu, &plan, earlier);
            let mut mesh = None;
            if shapes_drawn(&plan).any(|shapes| matches!(shapes, Shapes::Mesh(_))) {
                mesh = Some(upload_mesh(gpu, &plan.geometry, earlier)?);
            }
            let mut quad = None;
            if shapes_drawn(&plan).any(|shapes| shapes == Shapes::Quad) {
                quad = Some(upload_quad(gpu, &plan.geometry, earlier)?);
            }
            Ok(Self {
                plan,
                pipelines,
                textures,
                mesh,
                quad,
            })
        })
    }

    /// Compiles the exact pipeline of each pass, and waits for them.
    pub fn exact(gpu: &Gpu, plan: Arc<Plan>) -> Result<Self> {
        let pipelines = compile_exact(gpu, &plan)?;
        Self::new(gpu, plan, pipelines, None)
    }

    /// The same scene with no previews. This waits for the compiles.
    pub fn made_exact(&self, gpu: &Gpu) -> Result<Self> {
        let pipelines = compile_exact(gpu, &self.plan)?;
        Self::new(gpu, self.plan.clone(), pipelines, Some(self))
    }

    /// Whether no pass is drawn by a preview.
    pub fn is_exact(&self) -> bool {
        self.previewed_passes().next().is_none()
    }

    /// Whether what a preview computes can get into feedback or storage.
    pub(super) fn has_preview_that_leaves_traces(&self) -> bool {
        let mut passes = self.previewed_passes();
        passes.any(|pass| self.plan.leaves_traces(pass))
    }

    fn previewed_passes(&self) -> impl Iterator<Item = usize> {
        (0..self.pipelines.len())
            .filter(|pass| self.plan.passes[*pass].exact.key != self.pipelines[*pass].program.key)
    }

    /// The texture for pixels that the plan binds.
    pub(super) fn texture(&self, pixels: &Arc<Pixels>) -> &wgpu::Texture {
        &self.textures[&address(pixels)]
    }

    /// The buffers that a draw of these shapes takes its attributes from.
    pub(super) fn buffers_for(&self, shapes: Shapes) -> Option<&MeshBuffers> {
        match shapes {
            Shapes::Quad => self.quad.as_ref(),
            Shapes::Mesh(_) | Shapes::Vertices(_) => self.mesh.as_ref(),
        }
    }
}

/// Compiles the passes side by side.
fn compile_exact(gpu: &Gpu, plan: &Plan) -> Result<Vec<Arc<Pipeline>>> {
    let pipelines = map_in_parallel(&plan.passes, |pass| {
        Pipeline::compile(gpu, &pass.exact)
            .map_err(|error| error.at(pass.span.clone(), "in this pass"))
    });
    pipelines.into_iter().collect()
}

fn shapes_drawn(plan: &Plan) -> impl Iterator<Item = Shapes> {
    plan.passes.iter().filter_map(|pass| match &pass.work {
        Work::Draw(draw) => Some(draw.shapes),
        Work::Dispatch { .. } => None,
    })
}

fn address(pixels: &Arc<Pixels>) -> usize {
    Arc::as_ptr(pixels).addr()
}

fn upload_textures(gpu: &Gpu, plan: &Plan, earlier: Option<&Scene>) -> Textures {
    let mut textures = Textures::new();
    for (binding, dimension) in plan.passes.iter().flat_map(|pass| pass.textures()) {
        for variant in binding.variants() {
            let Binding::Pixels(pixels) = variant else {
                continue;
            };
            let key = address(pixels);
            let known = earlier.and_then(|earlier| earlier.textures.get(&key));
            textures.entry(key).or_insert_with(|| match known {
                Some(texture) => texture.clone(),
                None => upload::upload(gpu, pixels, dimension),
            });
        }
    }
    textures
}

fn upload_mesh(gpu: &Gpu, geometry: &Geometry, earlier: Option<&Scene>) -> Result<MeshBuffers> {
    if let Some(earlier) = earlier
        && let Some(buffers) = &earlier.mesh
        && Arc::ptr_eq(&earlier.plan.geometry.mesh, &geometry.mesh)
    {
        if earlier.plan.geometry == *geometry {
            return Ok(buffers.clone());
        }
        return Ok(buffers.with_grid(gpu, &geometry.grid));
    }
    MeshBuffers::new(gpu, &geometry.mesh, &geometry.grid)
}

fn upload_quad(gpu: &Gpu, geometry: &Geometry, earlier: Option<&Scene>) -> Result<MeshBuffers> {
    if let Some(buffers) = earlier.and_then(|earlier| earlier.quad.as_ref()) {
        return Ok(buffers.clone());
    }
    let one_cell = Grid {
        cells: glam::UVec3::ONE,
        ..geometry.grid
    };
    MeshBuffers::new(gpu, &Mesh::built_in(Primitive::Quad), &one_cell)
}
