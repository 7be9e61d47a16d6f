//! The variables of a pass, with one for each slot. Two stages may declare the same slot
//! each in its own way.

use std::collections::BTreeMap;

use wgpu_types::ShaderStages;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::plan::steps::device_limits;
use crate::scene::plan::steps::stages::{PassStage, StagedPass};
use crate::shader::{Capabilities, Global, Resource, StageKind};

/// What a pass has in one slot.
pub struct Variable<'a> {
    /// Of the declarations in this slot, the one that serves all stages.
    pub global: &'a Global,
    /// The stage with that declaration.
    pub stage: &'a PassStage,
    /// All stages that use the slot.
    pub visibility: ShaderStages,
}

/// The variables in the order of their slots. It fails if the device cannot run a stage.
pub fn variables_of<'a>(
    pass: &'a StagedPass,
    capabilities: &Capabilities,
) -> Result<Vec<Variable<'a>>> {
    let mut by_slot = BTreeMap::new();
    for stage in &pass.stages {
        let globals = stage.used_globals();
        device_limits::check(stage, &globals, capabilities)?;
        for global in globals {
            let variable = by_slot.entry(global.slot).or_insert(Variable {
                global,
                stage,
                visibility: ShaderStages::empty(),
            });
            if !serves_as(variable.global, global)? {
                variable.global = global;
                variable.stage = stage;
            }
            variable.visibility |= visibility(stage.entry.kind);
        }
    }
    Ok(by_slot.into_values().collect())
}

pub fn visibility(kind: StageKind) -> ShaderStages {
    match kind {
        StageKind::Vertex => ShaderStages::VERTEX,
        StageKind::Fragment => ShaderStages::FRAGMENT,
        StageKind::Compute => ShaderStages::COMPUTE,
    }
}

/// Whether `first` also serves as `second`, which another stage has in the same slot. Of
/// two buffers, the larger serves both. It fails if neither can.
fn serves_as(first: &Global, second: &Global) -> Result<bool> {
    match (&first.resource, &second.resource) {
        (Resource::Uniform(ours), Resource::Uniform(theirs)) => Ok(ours.size >= theirs.size),
        (
            Resource::Storage {
                layout: ours,
                writable,
            },
            Resource::Storage {
                layout: theirs,
                writable: other,
            },
        ) if writable == other => Ok(ours.size >= theirs.size),
        (ours, theirs) if ours == theirs => Ok(true),
        _ => Err(clash(first, second)),
    }
}

fn clash(first: &Global, second: &Global) -> Diagnostic {
    let message = format!(
        "`{}` and `{}` have the same group and binding, and different types",
        second.name, first.name
    );
    Diagnostic::error(Code::Binding, message)
        .at(second.span.clone(), "")
        .at(first.span.clone(), "the other stage has this there")
        .help("give one of them another `@binding`")
}
