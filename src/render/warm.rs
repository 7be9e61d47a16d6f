//! lavapipe compiles at a pipeline's first draw, on the queue, where it would stall the frames. Drawing with it on
//! a second device first puts the machine code into Mesa's disk cache.

use std::sync::Arc;

use super::{Gpu, Pipeline, Renderer, Scene};
use crate::diagnostic::Result;
use crate::scene::assets::{Mesh, Pixels, Topology};
use crate::scene::config::Primitive;
use crate::scene::plan::{Binding, Dispatch, Extent, Frame, Plan, Program, Shapes, Work};

const LARGEST_TEXEL_BYTES: u32 = 16;

pub struct Warmer(Gpu);

impl Warmer {
    /// Only lavapipe needs one. The device's threads get the priority of the calling one.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        gpu.capabilities
            .quirks
            .compiles_at_first_draw
            .then(|| gpu.sibling().ok().map(Self))?
    }

    pub fn warm(&self, plan: &Plan, pass: usize, program: &Arc<Program>) -> Result<()> {
        let plan = Arc::new(miniature(plan, pass));
        let scene = Scene::new(
            &self.0,
            plan.clone(),
            vec![Pipeline::compile(&self.0, program)?],
            None,
        )?;
        let drawn = Renderer::new(&self.0).draw(
            &scene,
            &Frame::at(0, 0.0, 60.0, [6, 6], plan.camera),
            true,
        );
        self.0.wait();
        drawn
    }
}

/// The machine code depends on a texture's format and on whether its sides are powers of two, but not on its size.
fn small(side: u32) -> u32 {
    if side.is_power_of_two() {
        side.min(4)
    } else {
        6
    }
}

/// One pass of the plan, with next to nothing to draw.
fn miniature(plan: &Plan, pass: usize) -> Plan {
    let mut plan = Plan {
        passes: vec![plan.passes[pass].clone()],
        ..plan.clone()
    };
    let first_material = plan.geometry.mesh.parts[0].material;
    let pass = &mut plan.passes[0];
    match &mut pass.work {
        Work::Draw(draw) => {
            draw.instances = 1;
            draw.shapes = match draw.shapes {
                Shapes::Vertices(count) => Shapes::Vertices(count.min(6)),
                // The pipeline reads the cube's indices in its own way.
                Shapes::Mesh(_) => Shapes::Mesh(Topology::Triangles),
                Shapes::Quad => Shapes::Quad,
            };
        }
        Work::Dispatch { size, .. } => *size = Dispatch::Workgroups([1; 3]),
    }
    for binding in pass.bindings.values_mut() {
        if let Binding::ByMaterial(all) = binding {
            *binding = all[first_material].clone();
        }
        if let Binding::Pixels(pixels) = binding {
            let (width, height, levels) = (
                small(pixels.width),
                small(pixels.height),
                pixels.levels.min(2),
            );
            let bytes =
                vec![0; (2 * LARGEST_TEXEL_BYTES * width * height * pixels.layers) as usize];
            *pixels = Arc::new(Pixels {
                width,
                height,
                levels,
                bytes,
                ..**pixels
            });
        }
    }
    for target in &mut plan.targets {
        target.extent = match target.extent {
            Extent::Fixed([width, height, layers]) => {
                Extent::Fixed([small(width), small(height), layers])
            }
            Extent::Scaled(_) => Extent::Scaled(1.0),
        };
    }
    plan.geometry.mesh = Mesh::built_in(Primitive::Cube);
    plan.geometry.grid.cells = glam::UVec3::ONE;
    plan
}
