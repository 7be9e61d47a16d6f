//! The last step: how much each pass draws or dispatches, and its programs.

mod counts;
mod dispatch;
mod draw;
mod raster;
mod vertex_buffers;

use std::sync::Arc;

use wgpu_types::BufferBindingType;

use super::bind::{Bindings, BoundPass};
use super::context::{Context, Notes};
use super::settle::SettledPasses;
use super::stages::PassStage;
use crate::diagnostic::Result;
use crate::rewrite::{StageCode, numbers_slot};
use crate::scene::assets::Topology;
use crate::scene::plan::{
    Binding, BufferRecipe, Draw, Pass, Program, Raster, Shapes, Work, previews,
};
use crate::shader::StageKind;

/// The plan's passes. A mesh with lines or points beside its triangles takes a pass for each.
pub fn finish(settled: &SettledPasses, context: &Context, notes: &mut Notes) -> Result<Vec<Pass>> {
    let mut passes = vec![];
    for pass in &settled.bound.passes {
        if pass.staged.stage(StageKind::Compute).is_some() {
            let work = dispatch::work_of(pass, context, notes)?;
            passes.push(assemble(pass, pass.staged.name.clone(), work, None));
            continue;
        }
        for (draw, raster) in draw::draws_of(pass, settled, context, notes)? {
            let name = name_of_draw(pass, &draw);
            passes.push(assemble(pass, name, Work::Draw(draw), Some(raster)));
        }
    }
    Ok(passes)
}

fn name_of_draw(pass: &BoundPass, draw: &Draw) -> String {
    let name = &pass.staged.name;
    if !draw.continues || pass.staged.purpose.is_for_inspection() {
        return name.clone();
    }
    match draw.shapes {
        Shapes::Mesh(Topology::Lines) => format!("{name} (lines)"),
        _ => format!("{name} (points)"),
    }
}

/// Makes the pass's exact program and its previews. A compute pass has no `raster`.
fn assemble(pass: &BoundPass, name: String, work: Work, raster: Option<Raster>) -> Pass {
    let stages = &pass.staged.stages;
    let mut bindings = pass.bindings.clone();
    let immediate_size = match bindings.by_slot.get(&None) {
        Some(Binding::Bytes(recipe)) => recipe.size.next_multiple_of(4) as u32,
        _ => 0,
    };
    let exact_code = stages
        .iter()
        .map(|stage| stage.built.exact.clone())
        .collect();
    let exact = Program::new(
        exact_code,
        bindings.layout.clone(),
        immediate_size,
        raster.clone(),
    );

    let twin_code = stages
        .iter()
        .map(|stage| twin_of(stage, &mut bindings))
        .collect();
    let twin = Program::new(twin_code, bindings.layout, immediate_size, raster);

    let last_of_users = stages.iter().rfind(|stage| !stage.is_stand_in);
    Pass {
        name,
        purpose: pass.staged.purpose,
        span: last_of_users.and_then(|stage| stage.entry.span.clone()),
        key_without_numbers: twin.key,
        previews: previews::of_pass(&exact, twin),
        exact,
        stages: stages
            .iter()
            .map(|stage| (stage.shader.clone(), stage.built.clone()))
            .collect(),
        bindings: bindings.by_slot,
        work,
    }
}

/// The stage's code with its numbers in a buffer, which is added to `bindings`. A stage
/// with no numbers for the user to edit keeps its exact code.
fn twin_of(stage: &PassStage, bindings: &mut Bindings) -> Arc<StageCode> {
    match &stage.built.twin {
        Some(twin) if !stage.is_stand_in => {
            let kind = stage.entry.kind;
            let numbers = BufferRecipe::from_bytes(bytemuck::cast_slice(&twin.numbers).into());
            bindings.add_stage_buffer(
                numbers_slot(kind),
                kind,
                BufferBindingType::Uniform,
                Binding::Bytes(numbers),
            );
            twin.code.clone()
        }
        _ => stage.built.exact.clone(),
    }
}
