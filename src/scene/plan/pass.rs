//! One pass of a plan: what it runs, what it is bound to, and how much work it does.

use std::collections::BTreeMap;
use std::sync::Arc;

use wgpu_types::{self as wgt, StorageTextureAccess};

use super::{BufferRecipe, Input, Preview, Program};
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::{Loops, SOFTWARE_LOOP_LIMIT, Stage};
use crate::scene::assets::{Pixels, Sampling, Topology};
use crate::shader::{Quirks, Shader, Slot, StageKind};
use crate::source::Span;

/// One draw or one dispatch.
#[derive(Clone, Debug)]
pub struct Pass {
    pub name: String,
    pub purpose: Purpose,
    /// The place of the name of its last entry point that the user wrote.
    pub span: Option<Span>,
    /// The program with the user's code as it is written.
    pub exact: Arc<Program>,
    /// Other ways to draw it until that is compiled, the most faithful first.
    pub previews: Vec<Arc<dyn Preview>>,
    /// It is the same for two versions of the pass that differ only in their numbers.
    pub key_without_numbers: u64,
    /// Each stage, with the shader that it was made from.
    pub stages: Vec<(Arc<Shader>, Arc<Stage>)>,
    /// The key `None` is the `var<immediate>`.
    pub bindings: BTreeMap<Option<Slot>, Binding>,
    pub work: Work,
}

/// Why a pass is in the plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The user's shader or config asks for it.
    User,
    /// It copies a picture to the screen, where that cannot be drawn there directly.
    Screen,
    /// It draws the value that `// @show` marks, after the user's pass has drawn as usual.
    ShownValue,
    /// It draws a pass again into 32-bit floats, for the probe to read.
    Probe,
}

/// What one of a shader's variables is bound to.
#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// A buffer that only the host writes.
    Bytes(Arc<BufferRecipe>),
    /// An index into the plan's buffers.
    Buffer(usize),
    Pixels(Arc<Pixels>),
    /// One binding for each of the mesh's materials.
    ByMaterial(Vec<Binding>),
    Target {
        /// An index into the plan's targets.
        index: usize,
        /// It sees what the last frame left in the target.
        last_frame: bool,
        /// It sees all the target's levels, and not just the first.
        mipmaps: bool,
    },
    Sampler(Sampler),
    /// The buffer in which a stage reports a loop that ran out of its budget.
    Report(StageKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub sampling: Sampling,
    pub comparison: bool,
}

/// What a pass does.
#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Draw(Draw),
    Dispatch { size: Dispatch, once: bool },
}

/// How many workgroups a compute pass runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Workgroups([u32; 3]),
    /// One invocation for each texel of a target, or else for each pixel of the picture.
    Cover {
        target: Option<usize>,
        workgroup_size: [u32; 3],
    },
}

/// What a render pass draws, and on which targets.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// The index of the target at each `@location`.
    pub colors: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// If this is `None`, the pass draws over what is there.
    pub clear: Option<[f32; 4]>,
    pub shapes: Shapes,
    pub instances: u32,
    /// It draws the mesh's lines or points, for the same pass of the user's as the draw before.
    pub continues: bool,
}

/// What the vertex stage of a draw runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shapes {
    /// This many vertices, with no inputs.
    Vertices(u32),
    /// The parts of the mesh that have this topology.
    Mesh(Topology),
    /// Two triangles from -1 to 1.
    Quad,
}

impl Binding {
    /// The first level of the target with this index, as it is in this frame.
    pub(super) fn plain_target(index: usize) -> Self {
        Self::Target {
            index,
            last_frame: false,
            mipmaps: false,
        }
    }

    /// The inputs in it that may change with each frame.
    pub fn live_inputs(&self) -> impl Iterator<Item = Input> {
        let recipe = match self {
            Self::Bytes(recipe) => Some(recipe),
            _ => None,
        };
        recipe.into_iter().flat_map(|recipe| recipe.inputs())
    }

    /// The binding of each material, or this binding alone if all materials share it.
    pub fn variants(&self) -> &[Self] {
        match self {
            Self::ByMaterial(all) => all,
            only => std::slice::from_ref(only),
        }
    }

    pub(super) fn target(&self) -> Option<usize> {
        match self {
            Self::Target { index, .. } => Some(*index),
            _ => None,
        }
    }

    fn buffer(&self) -> Option<usize> {
        match self {
            Self::Buffer(index) => Some(*index),
            _ => None,
        }
    }
}

impl Purpose {
    pub(super) fn is_for_inspection(self) -> bool {
        matches!(self, Self::ShownValue | Self::Probe)
    }
}

impl Pass {
    /// The inputs that it reads and that may change with each frame.
    pub fn live_inputs(&self) -> impl Iterator<Item = Input> {
        self.bindings.values().flat_map(Binding::live_inputs)
    }

    /// The bindings of its sampled textures, each with the dimension that the shader declares.
    pub fn textures(&self) -> impl Iterator<Item = (&Binding, wgt::TextureViewDimension)> {
        self.exact.layout.iter().filter_map(|(group, entry)| {
            let wgt::BindingType::Texture { view_dimension, .. } = entry.ty else {
                return None;
            };
            let slot = (*group, entry.binding);
            Some((&self.bindings[&Some(slot)], view_dimension))
        })
    }

    /// The bindings that its code writes to.
    pub fn written(&self) -> impl Iterator<Item = &Binding> {
        let slots = self
            .stages
            .iter()
            .flat_map(|(_, stage)| &stage.usage.written);
        slots.filter_map(|slot| self.bindings.get(&Some(*slot)))
    }

    /// The indices of the buffers that it writes.
    pub fn written_buffers(&self) -> impl Iterator<Item = usize> {
        self.written().filter_map(Binding::buffer)
    }

    /// The indices of the targets that it writes as storage textures.
    pub fn written_textures(&self) -> impl Iterator<Item = usize> {
        self.written().filter_map(Binding::target)
    }

    /// The indices of all targets that it writes or draws on.
    pub fn written_targets(&self) -> Vec<usize> {
        let mut targets: Vec<_> = self.written_textures().collect();
        if let Work::Draw(draw) = &self.work {
            targets.extend(draw.colors.iter().flatten().chain(&draw.depth));
        }
        targets
    }

    pub fn runs_once(&self) -> bool {
        matches!(self.work, Work::Dispatch { once: true, .. })
    }

    pub fn is_probe(&self) -> bool {
        self.purpose == Purpose::Probe
    }

    /// Whether it runs another pass's code a second time, for `// @show` or for the probe.
    /// What it writes to storage must then not be kept.
    pub fn is_for_inspection(&self) -> bool {
        self.purpose.is_for_inspection()
    }

    /// Whether it can tell of a loop that ran out of its budget.
    pub fn reports_loops(&self) -> bool {
        self.bindings
            .values()
            .any(|binding| matches!(binding, Binding::Report(_)))
    }

    /// Whether what it leaves in storage can depend on what it left there before.
    pub(super) fn builds_on_last_frame(&self) -> bool {
        if self.runs_once() {
            return false;
        }
        let writes_buffer = self.written_buffers().next().is_some();
        // A compute pass may paint only a part of its texture in each frame.
        let paints_over_time =
            matches!(self.work, Work::Dispatch { .. }) && self.live_inputs().any(Input::is_clock);
        let updates_texture = self.exact.layout.iter().any(|(_, entry)| {
            matches!(
                entry.ty,
                wgt::BindingType::StorageTexture {
                    access: StorageTextureAccess::ReadWrite | StorageTextureAccess::Atomic,
                    ..
                }
            )
        });
        writes_buffer || paints_over_time || updates_texture
    }

    /// The error for a stage's `report` of a loop that did not end.
    pub fn endless_loop_error(
        &self,
        kind: StageKind,
        report: u32,
        budget: u32,
        quirks: Quirks,
    ) -> Diagnostic {
        let error = if Loops::is_cut_by_driver(report) {
            loop_cut_by_driver()
        } else {
            loop_over_budget(budget, quirks)
        };
        let place = self.place_of_loop(kind, report).or(self.span.clone());
        error.at(place, format!("in the {kind} stage"))
    }

    fn place_of_loop(&self, kind: StageKind, report: u32) -> Option<Span> {
        let (shader, stage) = self
            .stages
            .iter()
            .find(|(_, stage)| stage.exact.kind == kind)?;
        stage.loops.as_ref()?.place(report, shader)
    }
}

fn loop_cut_by_driver() -> Diagnostic {
    let message = "these loops run for longer than this software adapter allows";
    Diagnostic::error(Code::EndlessLoop, message)
        .note(
            "it ends loops after 65,535 iterations, which it counts for several neighbours \
             together",
        )
        .help(
            "lower their counts, or spread the work over frames; a real GPU can run them as \
             they are",
        )
}

fn loop_over_budget(budget: u32, quirks: Quirks) -> Diagnostic {
    let way_out = if quirks.cuts_long_loops && budget >= SOFTWARE_LOOP_LIMIT {
        "this software adapter can run no longer loops, though a real GPU can"
    } else {
        "if it is meant to run this long, raise `loop_budget` in the config"
    };
    let message = format!("this loop did not end within {budget} iterations");
    Diagnostic::error(Code::EndlessLoop, message)
        .help(format!("check its condition and its step; {way_out}"))
}
