//! The second step: each entry point becomes a module of its own, with its overrides set
//! and its loops guarded.

use std::collections::HashMap;
use std::sync::Arc;

use super::choose::{ChosenPass, EntryPoint};
use super::context::{Context, Notes, named_mesh};
use super::values;
use crate::diagnostic::Result;
use crate::rewrite::{Stage, StageOptions};
use crate::scene::config::{Key, Node, PassConfig, TextureConfig, settings_of};
use crate::scene::conventions::defaults::UNSET_OVERRIDE;
use crate::scene::conventions::vertex_inputs;
use crate::scene::plan::{Control, InputFact, Loader, Origin, Purpose};
use crate::shader::{Entry, Global, Override, Shader, StageKind, Varying};
use crate::source::Span;

/// The result of this step.
pub struct StagedPasses {
    pub passes: Vec<StagedPass>,
    pub marked: Option<Marked>,
}

/// A pass with the code of its stages.
#[derive(Clone)]
pub struct StagedPass {
    pub name: String,
    pub purpose: Purpose,
    pub config: PassConfig,
    /// A compute stage, or a vertex stage and perhaps a fragment stage after it.
    pub stages: Vec<PassStage>,
}

/// An entry point, and the module that was built from it.
#[derive(Clone)]
pub struct PassStage {
    pub shader: Arc<Shader>,
    pub entry: Entry,
    /// wgslive wrote it, because the user has none.
    pub is_stand_in: bool,
    pub built: Arc<Stage>,
}

/// The first pass with a `// @show` comment.
pub struct Marked {
    /// The index of the pass.
    pub pass: usize,
    pub line: Span,
    /// Its stages, with the marked value in place of their colour.
    pub stages: Vec<PassStage>,
}

/// What a fragment stage with a `// @show` comment is to write.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Show {
    MarkedValue,
    OwnColor,
}

pub fn build(
    chosen: Vec<ChosenPass>,
    context: &Context,
    loader: &mut Loader,
    notes: &mut Notes,
) -> Result<StagedPasses> {
    let mut passes = vec![];
    let mut marked = None;
    for (index, pass) in chosen.into_iter().enumerate() {
        let mut build = |show| build_stages(&pass.entry_points, show, context, loader, notes);
        let mut stages = build(Show::MarkedValue)?;
        if let Some(line) = stages.iter().find_map(|stage| stage.built.shown.clone()) {
            marked.get_or_insert(Marked {
                pass: index,
                line,
                stages,
            });
            // The pass itself keeps its colour, so that feedback and later passes never
            // see the marked value.
            stages = build(Show::OwnColor)?;
        }
        passes.push(StagedPass {
            name: pass.name,
            purpose: Purpose::User,
            config: pass.config,
            stages,
        });
    }
    Ok(StagedPasses { passes, marked })
}

/// Builds the stages of one pass.
pub fn build_stages(
    entry_points: &[EntryPoint],
    show: Show,
    context: &Context,
    loader: &mut Loader,
    notes: &mut Notes,
) -> Result<Vec<PassStage>> {
    let fragment = entry_points
        .iter()
        .find(|point| point.entry.kind == StageKind::Fragment);
    let mut stages = vec![];
    for point in entry_points {
        let options = StageOptions {
            overrides: override_values(&point.shader, context, notes)?,
            loop_budget: context.loop_budget(),
            show: show == Show::MarkedValue,
            is_apart_from_fragment: fragment
                .is_some_and(|fragment| !Arc::ptr_eq(&fragment.shader, &point.shader)),
        };
        stages.push(PassStage {
            built: loader.stage(&point.shader, &point.entry, options)?,
            shader: point.shader.clone(),
            entry: point.entry.clone(),
            is_stand_in: point.is_stand_in,
        });
    }
    Ok(stages)
}

/// The index and the bits of each override that does not keep its own initial value.
fn override_values(
    shader: &Shader,
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<(usize, u64)>> {
    let in_config = context.config.overrides.iter();
    let given: HashMap<&String, &Node> = in_config.map(|entry| (&entry.key, &entry.node)).collect();
    let mut values = vec![];
    for (index, declared) in shader.overrides.iter().enumerate() {
        let (value, origin) = match given.get(&declared.name) {
            Some(node) => (given_override(node, declared, context)?, Origin::Config),
            None if declared.has_default => {
                notes.known(&declared.name, "its own initial value");
                continue;
            }
            None => (UNSET_OVERRIDE, Origin::Default),
        };
        values.push((index, value.to_bits()));
        let control = declared.layout.lanes().map(|(scalar, _)| Control {
            path: vec![Key::from("overrides"), Key::Name(declared.name.clone())],
            kind: scalar.kind,
            lanes: vec![value],
            range: None,
            color_space: None,
        });
        notes.add_input(InputFact {
            name: declared.name.clone(),
            origin,
            control,
            is_in_later_element: false,
        });
    }
    Ok(values)
}

fn given_override(node: &Node, declared: &Override, context: &Context) -> Result<f64> {
    match values::numbers_for(&declared.layout, node, context.config.color_space()) {
        Ok(numbers) => Ok(numbers[0]),
        Err(error) => {
            let label = format!("it sets this {}", declared.layout.name);
            Err(error.at(declared.span.clone(), label))
        }
    }
}

/// The variables of a shader that one of its stages uses.
pub fn used_globals<'a>(shader: &'a Shader, stage: &Stage) -> Vec<&'a Global> {
    // They go by name, because two entry points may put different variables in one slot.
    let is_used = |global: &&Global| stage.usage.variables.contains(&global.linked_name);
    shader.globals.iter().filter(is_used).collect()
}

impl PassStage {
    pub fn used_globals(&self) -> Vec<&Global> {
        used_globals(&self.shader, &self.built)
    }

    pub fn writes(&self, global: &Global) -> bool {
        global
            .slot
            .is_some_and(|slot| self.built.usage.written.contains(&slot))
    }
}

impl StagedPass {
    pub fn stage(&self, kind: StageKind) -> Option<&PassStage> {
        self.stages.iter().find(|stage| stage.entry.kind == kind)
    }

    /// It is empty for a compute pass.
    pub fn vertex_inputs(&self) -> &[Varying] {
        self.stage(StageKind::Vertex)
            .map_or(&[], |vertex| &vertex.entry.inputs)
    }

    /// It is empty for a pass with no fragment stage.
    pub fn color_outputs(&self) -> &[Varying] {
        self.stage(StageKind::Fragment)
            .map_or(&[], |fragment| &fragment.entry.outputs)
    }

    pub fn draws_color(&self) -> bool {
        !self.color_outputs().is_empty()
    }

    /// Whether what it draws has edges and depth, unlike a triangle that covers the picture.
    pub fn has_shapes(&self) -> bool {
        let Some(vertex) = self.stage(StageKind::Vertex) else {
            return false;
        };
        let has_counts = self.config.vertices.is_some() || self.config.instances.is_some();
        !vertex.entry.inputs.is_empty() || (has_counts && !vertex.is_stand_in)
    }

    pub fn wants_depth(&self) -> bool {
        let writes_depth = self
            .stage(StageKind::Fragment)
            .is_some_and(|fragment| fragment.entry.writes_depth);
        writes_depth || !self.draws_color() || self.config.depth.unwrap_or(self.has_shapes())
    }

    /// Whether it draws a quad, and not the mesh. A position with no depth asks for a quad,
    /// unless the user has named a mesh that none of `all` the passes would draw.
    pub fn draws_quad<'a>(
        &self,
        mut all: impl Iterator<Item = &'a Self>,
        context: &Context,
    ) -> bool {
        if !vertex_inputs::is_flat(self.vertex_inputs()) {
            return false;
        }
        let draws_mesh = |pass: &Self| {
            let inputs = pass.vertex_inputs();
            !inputs.is_empty() && !vertex_inputs::is_flat(inputs)
        };
        named_mesh(context.request, context.config).is_none() || all.any(draws_mesh)
    }

    /// The config of one of its textures: the pass's own settings over the shared ones.
    pub fn texture_config(&self, name: &str, context: &Context) -> TextureConfig {
        let shared = settings_of(&context.config.textures, name)
            .cloned()
            .unwrap_or_default();
        match settings_of(&self.config.textures, name) {
            Some(own) => own.over(shared),
            None => shared,
        }
    }
}
