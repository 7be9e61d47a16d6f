//! All that recording one pass reads.

use super::readback::Readback;
use crate::render::state::Stores;
use crate::render::{Gpu, Pipeline, Scene};
use crate::scene::plan::{Binding, Dispatch, Frame, Pass, Plan, Work};

/// One pass of one frame, with everything that its bindings can refer to.
#[derive(Clone, Copy)]
pub struct PassContext<'a> {
    pub gpu: &'a Gpu,
    pub scene: &'a Scene,
    pub stores: &'a Stores,
    pub frame: &'a Frame,
    pub readback: &'a Readback,
    /// The pass's place in the plan.
    pub index: usize,
}

impl PassContext<'_> {
    pub fn plan(&self) -> &Plan {
        &self.scene.plan
    }

    pub fn pass(&self) -> &Pass {
        &self.plan().passes[self.index]
    }

    pub fn pipeline(&self) -> &Pipeline {
        &self.scene.pipelines[self.index]
    }

    /// The size of what the pass draws on or covers, or else of the picture.
    pub fn size(&self) -> [u32; 2] {
        let target = match &self.pass().work {
            Work::Draw(draw) => draw.colors.iter().find_map(|color| *color).or(draw.depth),
            Work::Dispatch { size, .. } => match size {
                Dispatch::Cover { target, .. } => *target,
                Dispatch::Workgroups(_) => None,
            },
        };
        let Some(target) = target else {
            return self.frame.size;
        };
        let texture = &self.stores.targets[target].texture;
        [texture.width(), texture.height()]
    }

    /// The bytes of the pass's `var<immediate>`, if it has one.
    pub fn immediates(&self) -> Option<Vec<u8>> {
        let Binding::Bytes(recipe) = self.pass().bindings.get(&None)? else {
            return None;
        };
        Some(recipe.bytes(self.frame, self.size()))
    }

    /// The material that is bound when no part of the mesh is being drawn.
    pub fn first_material(&self) -> usize {
        self.plan().geometry.mesh.parts[0].material
    }
}
