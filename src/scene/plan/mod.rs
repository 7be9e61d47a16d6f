//! A plan is a frame as plain data: its passes, their bindings, and the bytes in those.
//!
//! The files in this folder are that data. `steps` builds it from a shader and a config,
//! with no GPU, and `render` turns it into wgpu objects.

mod bytes;
mod camera;
mod facts;
mod frame;
mod geometry;
mod loader;
mod pass;
mod previews;
mod program;
mod request;
mod resources;
mod steps;

use std::sync::Arc;

use wgpu_types as wgt;

pub use super::conventions::uniforms::{Input, KEYS};
pub use bytes::BufferRecipe;
pub use camera::Camera;
pub use facts::{Control, Facts, Framing, InputFact, Lighting, Origin, ScreenColors};
pub use frame::Frame;
pub use geometry::{CONSTANTS, Geometry, Grid, Instance};
pub use loader::{Caches, Loader};
pub use pass::{Binding, Dispatch, Draw, Pass, Purpose, Sampler, Shapes, Work};
pub use previews::{Preview, Timing};
pub use program::{Program, Raster};
pub use request::{Output, Request};
pub use resources::{Buffer, DEPTH_FORMAT, Extent, Target, TargetKind};
pub use steps::{build, choose_passes, over_device_limits};

use crate::reload::Change;

/// All that it takes to draw a frame.
#[derive(Clone, Debug)]
pub struct Plan {
    /// In the order in which they run.
    pub passes: Vec<Pass>,
    pub targets: Vec<Target>,
    pub buffers: Vec<Buffer>,
    pub geometry: Geometry,
    pub camera: Camera,
    /// The index of the target that is shown.
    pub screen: usize,
    /// The index of the target with the exact values of the pass that is probed.
    pub probe: Option<usize>,
    pub facts: Arc<Facts>,
}

impl Plan {
    /// The largest difference from an earlier plan, or `None` if both draw the same.
    pub fn change_from(&self, old: &Self) -> Option<Change> {
        if self.passes.len() != old.passes.len() {
            return Some(Change::Code);
        }
        let pairs = || self.passes.iter().zip(&old.passes);
        if pairs().any(|(new, old)| new.key_without_numbers != old.key_without_numbers) {
            return Some(Change::Code);
        }
        if pairs().any(|(new, old)| new.exact.key != old.exact.key) {
            return Some(Change::Number);
        }
        let has_same_passes =
            pairs().all(|(new, old)| new.bindings == old.bindings && new.work == old.work);
        if has_same_passes && self.has_same_scene_as(old) {
            None
        } else {
            Some(Change::Values)
        }
    }

    fn has_same_scene_as(&self, other: &Self) -> bool {
        let mut buffers = self.buffers.iter().zip(&other.buffers);
        self.targets == other.targets
            && self.buffers == other.buffers
            && buffers.all(|(ours, theirs)| ours.follows == theirs.follows)
            && self.geometry == other.geometry
            && self.camera == other.camera
            && self.screen == other.screen
    }

    /// Whether any pass reads a live input of the `wanted` kind.
    pub fn reads(&self, wanted: impl Fn(Input) -> bool) -> bool {
        self.passes.iter().flat_map(Pass::live_inputs).any(wanted)
    }

    /// Whether the picture changes with no input from the user.
    pub fn is_animated(&self) -> bool {
        self.has_state() || self.reads(Input::is_clock)
    }

    /// Whether a frame can depend on the ones before it.
    pub fn has_state(&self) -> bool {
        self.targets.iter().any(|target| target.has_history)
            || self.passes.iter().any(Pass::builds_on_last_frame)
    }

    /// Whether it has a buffer or a target that keeps its content from frame to frame.
    pub fn has_lasting_resources(&self) -> bool {
        !self.buffers.is_empty() || self.targets.iter().any(Target::is_lasting)
    }

    /// Whether what the pass with this index computes can outlast the frame, in storage
    /// or in feedback.
    pub fn leaves_traces(&self, pass: usize) -> bool {
        let has_state = self.has_state();
        // A later pass may keep what it makes of this one's output.
        self.passes[pass..].iter().any(|pass| {
            let writes_storage = pass.written().next().is_some();
            let targets = pass.written_targets();
            let feeds_back = targets.iter().any(|index| self.targets[*index].has_history);
            feeds_back || (writes_storage && (has_state || pass.runs_once()))
        })
    }

    /// Whether `pass` writes the buffer that is copied into the one with this index.
    pub fn is_fed_by(&self, buffer: usize, pass: &Pass) -> bool {
        let leader = self.buffers[buffer].follows;
        pass.written_buffers()
            .any(|written| Some(written) == leader)
    }

    /// Whether a pass reads the target with this index as a cube.
    pub fn reads_as_cube(&self, target: usize) -> bool {
        let mut textures = self.passes.iter().flat_map(Pass::textures);
        textures.any(|(binding, dimension)| {
            dimension == wgt::TextureViewDimension::Cube && binding.target() == Some(target)
        })
    }
}
