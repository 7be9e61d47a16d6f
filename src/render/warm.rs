//! *Warms* a pipeline, so that its first draw in a real frame is quick.
//!
//! lavapipe compiles at a pipeline's first draw, on the queue, where that would stall the
//! frames. Drawing with the pipeline on a second device first puts the machine code into
//! Mesa's disk cache.

use std::sync::Arc;

use super::{Gpu, Pipeline, Renderer, Scene, Step};
use crate::diagnostic::Result;
use crate::scene::assets::{Mesh, Pixels, Topology};
use crate::scene::config::Primitive;
use crate::scene::plan::{Binding, Dispatch, Extent, Frame, Plan, Program, Shapes, Work};

/// The machine code depends on a texture's format, and on whether its sides are powers of
/// two, but not on its size. So one of these two sides stands for any other.
const SMALL_POWER_OF_TWO: u32 = 4;
const SMALL_OTHER_SIDE: u32 = 6;

const MOST_VERTICES: u32 = 6;
const MOST_MIP_LEVELS: u32 = 2;
const LARGEST_TEXEL_BYTES: u32 = 16;
/// Any rate will do for a single frame.
const FRAMES_PER_SECOND: f64 = 60.0;

/// A second device to warm pipelines on.
pub struct Warmer {
    gpu: Gpu,
}

impl Warmer {
    /// Gives `None` if the driver needs no warming, or no second device can be opened.
    /// The new device's threads get the priority of the calling thread.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        if !gpu.capabilities.quirks.compiles_at_first_draw {
            return None;
        }
        let gpu = gpu.sibling().ok()?;
        Some(Self { gpu })
    }

    /// Draws a tiny frame of one of the plan's passes with `program`, and waits for it.
    pub fn warm(&self, plan: &Plan, pass: usize, program: &Arc<Program>) -> Result<()> {
        let plan = miniature(plan, pass);
        let frame = Frame::at(
            0,
            0.0,
            FRAMES_PER_SECOND,
            [SMALL_OTHER_SIDE; 2],
            plan.camera,
        );
        let pipeline = Pipeline::compile(&self.gpu, program)?;
        let scene = Scene::new(&self.gpu, Arc::new(plan), vec![pipeline], None)?;
        let outcome = Renderer::new(&self.gpu).draw(&scene, &frame, Step::Next);
        self.gpu.wait();
        outcome
    }
}

/// A plan with one pass of the given plan, and next to nothing to draw.
fn miniature(plan: &Plan, pass_index: usize) -> Plan {
    let mut pass = plan.passes[pass_index].clone();
    shrink_work(&mut pass.work);
    let first_material = plan.geometry.mesh.parts[0].material;
    for binding in pass.bindings.values_mut() {
        if let Binding::ByMaterial(by_material) = binding {
            *binding = by_material[first_material].clone();
        }
        if let Binding::Pixels(pixels) = binding {
            *pixels = Arc::new(small_blank_like(pixels));
        }
    }

    let mut plan = Plan {
        passes: vec![pass],
        ..plan.clone()
    };
    for target in &mut plan.targets {
        target.extent = match target.extent {
            Extent::Fixed([width, height, layers]) => {
                Extent::Fixed([small_side(width), small_side(height), layers])
            }
            Extent::Scaled(_) => Extent::Scaled(1.0),
        };
    }
    plan.geometry.mesh = Mesh::built_in(Primitive::Cube);
    plan.geometry.grid.cells = glam::UVec3::ONE;
    plan
}

fn shrink_work(work: &mut Work) {
    match work {
        Work::Draw(draw) => {
            draw.instances = 1;
            draw.shapes = match draw.shapes {
                Shapes::Vertices(count) => Shapes::Vertices(count.min(MOST_VERTICES)),
                // The cube has only triangles. A pipeline for lines or points reads their
                // indices in its own way.
                Shapes::Mesh(_) => Shapes::Mesh(Topology::Triangles),
                Shapes::Quad => Shapes::Quad,
            };
        }
        Work::Dispatch { size, .. } => *size = Dispatch::Workgroups([1; 3]),
    }
}

fn small_blank_like(pixels: &Pixels) -> Pixels {
    let width = small_side(pixels.width);
    let height = small_side(pixels.height);
    let most_bytes_in_level = LARGEST_TEXEL_BYTES * width * height;
    Pixels {
        width,
        height,
        levels: pixels.levels.min(MOST_MIP_LEVELS),
        bytes: vec![0; (most_bytes_in_level * MOST_MIP_LEVELS * pixels.layers) as usize],
        ..*pixels
    }
}

fn small_side(side: u32) -> u32 {
    if side.is_power_of_two() {
        side.min(SMALL_POWER_OF_TWO)
    } else {
        SMALL_OTHER_SIDE
    }
}
