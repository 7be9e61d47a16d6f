//! The fourth step: each variable of each pass is bound to a buffer, a texture or a
//! sampler, and each buffer is filled.

mod buffers;
mod fill;
mod given;
mod pixels;
mod samplers;
mod slots;
mod targets;
mod textures;

use std::collections::{BTreeMap, BTreeSet};

use wgpu_types::{self as wgt, BindingType, BufferBindingType};

use super::attach::{AttachedPass, AttachedPasses, Attachments, Screens, storage};
use super::context::{Context, Notes};
use super::stages::{PassStage, StagedPass};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::rewrite::{Loops, report_slot};
use crate::scene::assets::UvNeeds;
use crate::scene::conventions::vertex_inputs::{self, Attribute};
use crate::scene::plan::{Binding, Buffer, BufferRecipe, Loader, Target};
use crate::shader::{Resource, Slot, StageKind};
use buffers::BufferBinder;
use slots::Variable;
use textures::{BoundTexture, TextureBinder};

/// The result of this step.
pub struct BoundPasses {
    /// In the order in which they run.
    pub passes: Vec<BoundPass>,
    pub targets: Vec<Target>,
    pub screens: Screens,
    /// The indices of the targets that a pass reads as textures.
    pub sampled_targets: BTreeSet<usize>,
    pub buffers: Vec<Buffer>,
    /// A buffer has a field that the config's lights fill.
    pub reads_lights: bool,
    pub uv_needs: UvNeeds,
}

/// A pass with its targets and its bindings.
#[derive(Clone)]
pub struct BoundPass {
    pub staged: StagedPass,
    pub attachments: Attachments,
    /// The indices of the targets that it writes as storage textures.
    pub written_storage: Vec<usize>,
    pub bindings: Bindings,
}

/// What the variables of one pass are bound to.
#[derive(Clone, Default)]
pub struct Bindings {
    /// The key `None` is the `var<immediate>`.
    pub by_slot: BTreeMap<Option<Slot>, Binding>,
    /// Each slot's entry, with its group.
    pub layout: Vec<(u32, wgt::BindGroupLayoutEntry)>,
    /// The length of each buffer's runtime-sized array, or else of its longest array.
    pub array_lengths: BTreeMap<Slot, u64>,
}

/// The pass that is being bound, and those whose outputs it can read.
#[derive(Clone, Copy)]
struct PassAmongOthers<'a> {
    pass: &'a AttachedPass,
    /// The user's passes, and the one that copies their picture to the screen.
    all: &'a [AttachedPass],
    /// Its index in `all`. A pass for `// @show` has that of the pass that it copies.
    index: usize,
}

pub fn bind(
    attached: AttachedPasses,
    context: &Context,
    loader: &mut Loader,
    notes: &mut Notes,
) -> Result<BoundPasses> {
    let all = &attached.passes;
    let mut binder = Binder {
        context,
        buffers: BufferBinder::new(context, all),
        textures: TextureBinder::new(context, attached.targets),
    };
    let mut passes = vec![];
    for (index, pass) in all.iter().enumerate() {
        let current = PassAmongOthers { pass, all, index };
        passes.push(binder.bind_pass(current, loader, notes)?);
    }
    // The passes for `// @show` are bound last, and run right after the pass that they copy.
    if let Some(shown) = &attached.shown_value {
        let index = shown.original;
        for (position, pass) in (index + 1..).zip(&shown.passes) {
            let current = PassAmongOthers { pass, all, index };
            passes.insert(position, binder.bind_pass(current, loader, notes)?);
        }
    }
    binder.buffers.link_followers()?;

    let uv_needs = UvNeeds {
        maps: binder.textures.material_maps,
        reads_second_set: passes.iter().any(|pass| reads_second_uv(&pass.staged)),
    };
    Ok(BoundPasses {
        passes,
        targets: binder.textures.targets,
        screens: attached.screens,
        sampled_targets: binder.textures.first_readers.into_keys().collect(),
        buffers: binder.buffers.lasting,
        reads_lights: binder.buffers.reads_lights,
        uv_needs,
    })
}

/// Binds one pass after another. It keeps the buffers and the targets, which passes share.
struct Binder<'a> {
    context: &'a Context<'a>,
    buffers: BufferBinder<'a>,
    textures: TextureBinder<'a>,
}

impl Binder<'_> {
    fn bind_pass(
        &mut self,
        current: PassAmongOthers,
        loader: &mut Loader,
        notes: &mut Notes,
    ) -> Result<BoundPass> {
        let staged = &current.pass.staged;
        let mut bindings = Bindings::default();
        let mut textures = BTreeMap::new();
        let variables = slots::variables_of(staged, self.context.capabilities())?;
        for variable in &variables {
            if let Some(texture) =
                self.bind_variable(variable, current, &mut bindings, loader, notes)?
            {
                textures.insert(variable.global.slot, texture);
            }
        }
        // A sampler depends on the textures that it reads, so the samplers come last.
        for variable in &variables {
            if let Resource::Sampler { comparison } = variable.global.resource {
                let sampler = samplers::SamplerVariable {
                    variable,
                    comparison,
                    pass: staged,
                };
                sampler.bind(&textures, self.context, &mut bindings, notes);
            }
        }
        for stage in &staged.stages {
            bind_added_slots(stage, self.context, &mut bindings, notes);
        }
        Ok(BoundPass {
            staged: staged.clone(),
            attachments: current.pass.attachments.clone(),
            written_storage: current.pass.written_storage.clone(),
            bindings,
        })
    }

    /// Binds anything but a sampler. A sampled texture is also returned, for its sampler.
    fn bind_variable(
        &mut self,
        variable: &Variable,
        current: PassAmongOthers,
        bindings: &mut Bindings,
        loader: &mut Loader,
        notes: &mut Notes,
    ) -> Result<Option<BoundTexture>> {
        let global = variable.global;
        match &global.resource {
            Resource::Uniform(layout) | Resource::Storage { layout, .. } => {
                self.buffers
                    .bind(variable, layout, current, bindings, notes)?;
            }
            &Resource::Texture {
                dimension,
                sample,
                multisampled,
            } => {
                let declared = textures::SampledTexture {
                    global,
                    dimension,
                    sample,
                    multisampled,
                };
                let texture = self.textures.bind(declared, current, loader, notes)?;
                if !variable.stage.is_stand_in {
                    notes.origin(&global.name, texture.origin.clone());
                }
                let ty = declared.binding_type(texture.filterable);
                bindings.add(
                    global.slot,
                    variable.visibility,
                    ty,
                    texture.binding.clone(),
                );
                return Ok(Some(texture));
            }
            &Resource::StorageTexture {
                dimension,
                format,
                access,
            } => {
                let pass = &current.pass.staged;
                let targets = &mut self.textures.targets;
                let index =
                    storage::target_for(global, dimension, format, pass, self.context, targets)?;
                notes.known(&global.name, "a storage texture that lasts");
                let ty = BindingType::StorageTexture {
                    access,
                    format,
                    view_dimension: dimension,
                };
                bindings.add(
                    global.slot,
                    variable.visibility,
                    ty,
                    Binding::plain_target(index),
                );
            }
            // `variables_of` has refused whatever is unsupported.
            Resource::Sampler { .. } | Resource::Unsupported(_) => {}
        }
        Ok(None)
    }
}

/// Binds what the rewrites have added to a stage: its tables, and the report of its loops.
fn bind_added_slots(
    stage: &PassStage,
    context: &Context,
    bindings: &mut Bindings,
    notes: &mut Notes,
) {
    let kind = stage.entry.kind;
    if let Some((slot, bytes)) = &stage.built.tables {
        let binding = Binding::Bytes(BufferRecipe::from_bytes(bytes.clone()));
        bindings.add_stage_buffer(
            *slot,
            kind,
            BufferBindingType::Storage { read_only: true },
            binding,
        );
    }
    match &stage.built.loops {
        Some(loops) if loops.can_report => {
            let ty = BufferBindingType::Storage { read_only: false };
            bindings.add_stage_buffer(report_slot(kind), kind, ty, Binding::Report(kind));
        }
        Some(loops) => notes.warn(unreported_loops(stage, loops, context.loop_budget())),
        None => {}
    }
}

fn unreported_loops(stage: &PassStage, loops: &Loops, budget: u32) -> Diagnostic {
    let kind = stage.entry.kind;
    let message =
        format!("this device cannot tell when a {kind} loop is cut off after {budget} iterations");
    let effect = match kind {
        StageKind::Fragment => "pixels where that happens are magenta",
        _ => "vertices may be out of place where that happens",
    };
    Diagnostic::warning(Code::EndlessLoop, message)
        .at(loops.place(0, &stage.shader), "")
        .note(effect)
        .help("give the loop a constant start, step and bound")
}

fn reads_second_uv(pass: &StagedPass) -> bool {
    let sources = vertex_inputs::sources(pass.vertex_inputs());
    sources
        .iter()
        .any(|source| source.attribute() == Some(Attribute::SecondUv))
}

impl Bindings {
    fn add(
        &mut self,
        slot: Option<Slot>,
        visibility: wgt::ShaderStages,
        ty: BindingType,
        binding: Binding,
    ) {
        self.by_slot.insert(slot, binding);
        if let Some((group, binding)) = slot {
            let entry = wgt::BindGroupLayoutEntry {
                binding,
                visibility,
                ty,
                count: None,
            };
            self.layout.push((group, entry));
        }
    }

    /// Adds a buffer that a rewrite has given to one stage.
    pub fn add_stage_buffer(
        &mut self,
        slot: Slot,
        stage: StageKind,
        ty: BufferBindingType,
        binding: Binding,
    ) {
        self.add(
            Some(slot),
            slots::visibility(stage),
            buffers::binding_type(ty),
            binding,
        );
    }
}
