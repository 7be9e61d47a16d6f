//! A frame as plain data: passes, bindings and bytes.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use wgpu_types as wgt;

use super::{Camera, Filled, Geometry, InputFact, Origin, Preview};
use crate::diagnostic::{Code, Diagnostic, list};
use crate::reload::Change;
use crate::rewrite::{Loops, SOFTWARE_LOOP_LIMIT, Stage, StageCode};
use crate::scene::assets::{Pixels, Sampling, Topology};
use crate::scene::config::{CameraConfig, Key, LightConfig, MeshChoice, Tweak};
use crate::shader::{Shader, Slot, StageKind};
use crate::source::{Source, Span, printable, shown};

pub const PROBE_PASS: &str = "(probe)";
/// It copies the last picture to the screen, where that cannot be drawn there directly.
pub const SCREEN_PASS: &str = "(screen)";
/// It draws the value that `// @show` marks, after the user's own pass has drawn as ever.
pub const SHOWN_PASS: &str = "(@show)";
pub const DEPTH_FORMAT: wgt::TextureFormat = wgt::TextureFormat::Depth32Float;

#[derive(Clone, Debug)]
pub struct Plan {
    pub passes: Vec<Pass>,
    pub targets: Vec<Target>,
    pub buffers: Vec<Buffer>,
    pub geometry: Geometry,
    pub camera: Camera,
    /// The target that is shown.
    pub screen: usize,
    /// The exact values of the pass that the request asked to probe.
    pub probe: Option<usize>,
    pub facts: Arc<Facts>,
}

/// What the window and the log tell about a plan. None of it changes the picture.
#[derive(Debug, Default)]
pub struct Facts {
    pub shader: PathBuf,
    pub shaders: Vec<Arc<Shader>>,
    /// The config as it is in its file, without the panel's changes.
    pub config: Option<Arc<Source>>,
    /// A camera that the user has moved stays, until this changes.
    pub framing: (Option<CameraConfig>, Option<MeshChoice>),
    /// Which layout checks hold.
    pub checks: Vec<String>,
    /// One of them is that of `LightUniforms` against the built-in Rust struct.
    pub keeps_contract: bool,
    /// The lights and the ambient level, if a shader reads them.
    pub lights: Option<(Vec<LightConfig>, f32)>,
    pub inputs: Vec<InputFact>,
    /// The line whose value is the picture.
    pub shown_line: Option<Span>,
    pub loop_budget: u32,
    pub screen_colors: super::ScreenColors,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub name: String,
    pub span: Option<Span>,
    pub exact: Arc<Program>,
    /// The most faithful first.
    pub previews: Vec<Arc<dyn Preview>>,
    /// The same for two versions of the pass that differ only in the numbers in their code.
    pub key_without_numbers: u64,
    pub stages: Vec<(Arc<Shader>, Arc<Stage>)>,
    /// None is the `var<immediate>`.
    pub bindings: BTreeMap<Option<Slot>, Binding>,
    pub work: Work,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Binding {
    /// A buffer that only the host writes.
    Bytes(Arc<Filled>),
    /// An index into [`Plan::buffers`].
    Buffer(usize),
    Pixels(Arc<Pixels>),
    /// One for each of the mesh's materials.
    ByMaterial(Vec<Binding>),
    /// An index into [`Plan::targets`].
    Target {
        index: usize,
        last_frame: bool,
        /// It sees all the target's levels, and not just the first.
        mipmaps: bool,
    },
    Sampler(Sampler),
    /// Where a stage reports a runaway loop.
    Report(StageKind),
}

impl Binding {
    pub fn live_inputs(&self) -> impl Iterator<Item = super::Input> {
        let filled = if let Self::Bytes(filled) = self {
            Some(filled)
        } else {
            None
        };
        filled.into_iter().flat_map(|filled| filled.inputs())
    }

    /// All that it can be, whichever part of the mesh is drawn.
    pub fn variants(&self) -> &[Self] {
        match self {
            Self::ByMaterial(all) => all,
            only => std::slice::from_ref(only),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub sampling: Sampling,
    pub comparison: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Work {
    Draw(Draw),
    Dispatch { size: Dispatch, once: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dispatch {
    Workgroups([u32; 3]),
    /// One invocation for each texel of a target, or else for each pixel of the picture.
    Cover {
        target: Option<usize>,
        workgroup_size: [u32; 3],
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// Targets by `@location`.
    pub colors: Vec<Option<usize>>,
    pub depth: Option<usize>,
    /// None draws over what is there.
    pub clear: Option<[f32; 4]>,
    pub shapes: Shapes,
    pub instances: u32,
    /// It is the same pass as the one before, for the mesh's lines or points.
    pub continues: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shapes {
    /// This many, with no inputs.
    Vertices(u32),
    /// The parts of the mesh that have this topology.
    Mesh(Topology),
    /// Two triangles from -1 to 1.
    Quad,
}

/// A texture that lives on the GPU alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub name: String,
    pub format: wgt::TextureFormat,
    pub dimension: wgt::TextureViewDimension,
    pub extent: Extent,
    pub kind: TargetKind,
    pub samples: u32,
    /// Something reads last frame's content, so there are two, used by turns.
    pub has_history: bool,
    /// Its smaller levels are made anew after each pass that writes it.
    pub has_mipmaps: bool,
}

impl Target {
    /// Whether a frame can read what an earlier one left in it.
    pub fn is_lasting(&self) -> bool {
        self.has_history || self.kind == TargetKind::Storage
    }

    /// Whether this is `other` as a later plan has it, at whatever size.
    pub fn continues(&self, other: &Self) -> bool {
        self.name == other.name
            && self.kind == other.kind
            && self.format == other.format
            && self.dimension == other.dimension
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    Color,
    Depth,
    Storage,
    /// For a binding that nothing feeds: zeros, or the far plane.
    Blank,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// Times the size of the picture.
    Scaled(f32),
    Fixed([u32; 3]),
}

impl Extent {
    pub fn resolve(self, picture: [u32; 2]) -> [u32; 3] {
        match self {
            Self::Scaled(scale) => {
                let [width, height] =
                    picture.map(|side| ((side as f32 * scale).round() as u32).max(1));
                [width, height, 1]
            }
            Self::Fixed(size) => size,
        }
    }
}

/// A storage buffer that shaders write. It lasts for as long as this description of it does.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub name: String,
    pub layout: Arc<crate::layout::Layout>,
    pub initial: Arc<Filled>,
    /// The buffer that is copied into this one after each pass that writes it.
    pub follows: Option<usize>,
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.layout.same_bytes(&other.layout)
            && self.initial == other.initial
    }
}

/// All that a driver compiles into one pipeline.
#[derive(Clone, Debug)]
pub struct Program {
    pub stages: Vec<Arc<StageCode>>,
    pub layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
    pub immediate_size: u32,
    pub raster: Option<Raster>,
    pub key: u64,
}

#[derive(Clone, Debug, Hash)]
pub struct Raster {
    /// Read from the mesh, the instances, and a buffer of constants.
    pub attributes: [Vec<wgt::VertexAttribute>; 3],
    pub primitive: wgt::PrimitiveState,
    pub depth: Option<wgt::DepthStencilState>,
    pub samples: u32,
    pub colors: Vec<Option<wgt::ColorTargetState>>,
}

impl Program {
    pub fn new(
        stages: Vec<Arc<StageCode>>,
        layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
        immediate_size: u32,
        raster: Option<Raster>,
    ) -> Arc<Self> {
        let mut hasher = DefaultHasher::new();
        (
            stages.iter().map(|code| code.key).collect::<Vec<_>>(),
            &layout,
            immediate_size,
            &raster,
        )
            .hash(&mut hasher);
        Arc::new(Self {
            stages,
            layout,
            immediate_size,
            raster,
            key: hasher.finish(),
        })
    }
}

impl Facts {
    pub fn config_news(&self) -> String {
        let name = self.config.as_ref().map(|source| shown(&source.path));
        format!(
            "config: {}",
            name.as_deref()
                .unwrap_or("none found, so the defaults apply")
        )
    }

    /// Names what may surprise: a `@show`, and the inputs that got only a default or a guess.
    pub fn default_news(&self) -> Option<String> {
        // An array's first element stands for the others.
        let is_first = |name: &str| name.split('[').skip(1).all(|rest| rest.starts_with("0]"));
        let defaults = self
            .inputs
            .iter()
            .filter(|supply| supply.origin == Origin::Default && is_first(&supply.name));
        let names: Vec<_> = defaults.map(|supply| &supply.name).collect();
        let mut news = vec![];
        if let Some(line) = &self.shown_line {
            news.push(format!(
                "the picture is the value that `// @show` marks at {line}"
            ));
        }
        for supply in &self.inputs {
            if let Origin::Guessed(what) = &supply.origin {
                news.push(format!("by a guess, `{}` is {what}", supply.name));
            }
        }
        if !names.is_empty() {
            news.push(format!("only a default is known for {}", list(&names)));
        }
        (!news.is_empty()).then(|| printable(&news.join("; ")))
    }

    /// Whether a value from the panel still has a field of its shape to go to.
    pub fn accepts(&self, tweak: &Tweak) -> bool {
        let is_of_scene = matches!(&tweak.path[0], Key::Name(key) if ["lights", "ambient", "camera"].contains(&key.as_str()));
        let mut controls = self
            .inputs
            .iter()
            .filter_map(|supply| supply.control.as_ref());
        let is_gone = |(lights, _): &(Vec<LightConfig>, f32)| matches!(tweak.path.get(1), Some(Key::Index(index)) if *index >= lights.len());
        (is_of_scene && !self.lights.as_ref().is_some_and(is_gone))
            || controls.any(|control| control.path == tweak.path && control.fits(&tweak.setting))
    }
}

pub(super) fn is_second_look(pass_name: &str) -> bool {
    [PROBE_PASS, SHOWN_PASS].contains(&pass_name)
}

impl Pass {
    pub fn live_inputs(&self) -> impl Iterator<Item = super::Input> {
        self.bindings.values().flat_map(Binding::live_inputs)
    }

    /// The bindings of its sampled textures, each with the kind that the shader declares.
    pub fn textures(&self) -> impl Iterator<Item = (&Binding, wgt::TextureViewDimension)> {
        self.exact
            .layout
            .iter()
            .filter_map(|(group, entry)| match entry.ty {
                wgt::BindingType::Texture { view_dimension, .. } => Some((
                    &self.bindings[&Some((*group, entry.binding))],
                    view_dimension,
                )),
                _ => None,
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

    /// As indices into [`Plan::buffers`].
    pub fn written_buffers(&self) -> impl Iterator<Item = usize> {
        self.written().filter_map(|binding| {
            if let Binding::Buffer(index) = binding {
                Some(*index)
            } else {
                None
            }
        })
    }

    /// The storage textures that it writes, as indices into [`Plan::targets`].
    pub fn written_textures(&self) -> impl Iterator<Item = usize> {
        self.written().filter_map(|binding| {
            if let Binding::Target { index, .. } = binding {
                Some(*index)
            } else {
                None
            }
        })
    }

    /// Those too, and all that it draws on.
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
        self.name == PROBE_PASS
    }

    /// It runs a pass's code a second time, only to look inside, and so must leave no trace.
    pub fn is_second_look(&self) -> bool {
        is_second_look(&self.name)
    }

    pub fn reports_loops(&self) -> bool {
        self.bindings
            .values()
            .any(|binding| matches!(binding, Binding::Report(_)))
    }

    /// The error for a stage's report of a spent loop budget.
    pub fn runaway(&self, kind: StageKind, report: u32, budget: u32, software: bool) -> Diagnostic {
        let stage = self
            .stages
            .iter()
            .find(|(_, stage)| stage.exact.kind == kind);
        let place = stage.and_then(|(shader, stage)| stage.loops.as_ref()?.place(report, shader));
        if Loops::is_cut_by_driver(report) {
            return Diagnostic::error(Code::EndlessLoop, "these loops run for longer than this software adapter allows")
                .at(place.or(self.span.clone()), format!("in the {kind} stage"))
                .note("it ends loops after 65,535 iterations, which it counts for several neighbours together")
                .help("lower their counts, or spread the work over frames; a real GPU can run them as they are");
        }
        let help = if software && budget >= SOFTWARE_LOOP_LIMIT {
            "check its condition and its step; this software adapter can run no longer loops, though a real GPU can"
        } else {
            "check its condition and its step; if it is meant to run this long, raise `loop_budget` in the config"
        };
        Diagnostic::error(
            Code::EndlessLoop,
            format!("this loop did not end within {budget} iterations"),
        )
        .at(place.or(self.span.clone()), format!("in the {kind} stage"))
        .help(help)
    }
}

impl Plan {
    pub fn change_from(&self, old: &Self) -> Option<Change> {
        let all = |same: fn(&Pass, &Pass) -> bool| {
            self.passes.len() == old.passes.len()
                && self.passes.iter().zip(&old.passes).all(|(a, b)| same(a, b))
        };
        if !all(|a, b| a.key_without_numbers == b.key_without_numbers) {
            Some(Change::Code)
        } else if !all(|a, b| a.exact.key == b.exact.key) {
            Some(Change::Number)
        } else {
            let follows = |plan: &Self| {
                plan.buffers
                    .iter()
                    .map(|buffer| buffer.follows)
                    .collect::<Vec<_>>()
            };
            let same = all(|a, b| a.bindings == b.bindings && a.work == b.work)
                && (&self.targets, &self.buffers, &self.geometry)
                    == (&old.targets, &old.buffers, &old.geometry)
                && (self.camera, self.screen, follows(self))
                    == (old.camera, old.screen, follows(old));
            (!same).then_some(Change::Values)
        }
    }

    pub fn reads(&self, wanted: impl Fn(super::Input) -> bool) -> bool {
        self.passes.iter().flat_map(Pass::live_inputs).any(wanted)
    }

    /// Whether a frame can depend on the ones before it.
    pub fn has_state(&self) -> bool {
        let reads_storage = |entry: &wgt::BindGroupLayoutEntry| matches!(entry.ty, wgt::BindingType::StorageTexture { access, .. } if access != wgt::StorageTextureAccess::WriteOnly && access != wgt::StorageTextureAccess::ReadOnly);
        // A compute pass may paint only a part of its texture in each frame.
        let paints = |pass: &Pass| {
            matches!(pass.work, Work::Dispatch { .. })
                && pass.live_inputs().any(super::Input::is_clock)
        };
        self.targets.iter().any(|target| target.has_history)
            || self
                .passes
                .iter()
                .filter(|pass| !pass.runs_once())
                .any(|pass| {
                    pass.written_buffers().next().is_some()
                        || paints(pass)
                        || pass
                            .exact
                            .layout
                            .iter()
                            .any(|(_, entry)| reads_storage(entry))
                })
    }

    /// Whether what a pass computes can outlast the frame, in storage or in feedback.
    pub fn leaves_traces(&self, pass: usize) -> bool {
        let has_state = self.has_state();
        let writes_lasting = |pass: &Pass| {
            let writes_storage = pass.written().next().is_some() && (has_state || pass.runs_once());
            writes_storage
                || pass
                    .written_targets()
                    .iter()
                    .any(|target| self.targets[*target].has_history)
        };
        // A later pass may keep what it makes of this one's output.
        self.passes[pass..].iter().any(writes_lasting)
    }

    /// Whether frames write anything that the next ones keep.
    pub fn has_stores(&self) -> bool {
        !self.buffers.is_empty() || self.targets.iter().any(Target::is_lasting)
    }

    /// Whether a buffer follows one that `pass` writes.
    pub fn is_fed_by(&self, buffer: usize, pass: &Pass) -> bool {
        pass.written_buffers()
            .any(|written| Some(written) == self.buffers[buffer].follows)
    }

    pub fn reads_as_cube(&self, target: usize) -> bool {
        let mut textures = self.passes.iter().flat_map(Pass::textures);
        textures.any(|(binding, dimension)| {
            dimension == wgt::TextureViewDimension::Cube
                && matches!(binding, Binding::Target { index, .. } if *index == target)
        })
    }

    pub fn is_animated(&self) -> bool {
        self.has_state() || self.reads(super::Input::is_clock)
    }
}
