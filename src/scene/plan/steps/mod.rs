//! Builds a plan in steps. Each step takes the result of the one before it, so the types
//! fix their order.
//!
//! | Step | Decides | Gives |
//! |---|---|---|
//! | `choose` | Which entry points make up which passes, and the mesh | `ChosenPasses` |
//! | `stages` | The overrides, and so the code of each stage | `StagedPasses` |
//! | `attach` | What each pass draws on, and what the screen shows | `AttachedPasses` |
//! | `bind` | What each variable is bound to | `BoundPasses` |
//! | `settle` | Antialiasing, alpha, and the pass for the probe | `SettledPasses` |
//! | `work` | How much each pass draws or dispatches, and its programs | `Vec<Pass>` |
//!
//! All steps read a [`Context`], and add to [`Notes`] what the user should be told.
//! After the last step, `unused` warns of what in the config has had no effect.

mod attach;
mod bind;
mod choose;
mod context;
mod device_limits;
mod settle;
mod stages;
mod stand_ins;
#[cfg(test)]
mod tests;
mod unused;
mod values;
mod work;

use std::sync::Arc;

pub use choose::{ChosenPasses, choose_passes};
pub use device_limits::over_device_limits;

use super::{Camera, Facts, Framing, Lighting, Loader, Pass, Plan, Request};
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::config::Config;
use context::{Context, Notes};
use settle::SettledPasses;

/// Takes the steps after `choose`, and returns the plan and its warnings.
///
/// `uses_contract` says that `LightUniforms` gets the bytes of the built-in Rust struct.
/// `facts` holds what the caller knows already, and the steps add the rest.
pub fn build(
    chosen: ChosenPasses,
    request: &Request,
    config: &Config,
    uses_contract: bool,
    facts: Facts,
    loader: &mut Loader,
) -> Result<(Plan, Vec<Diagnostic>)> {
    let mut context = Context {
        request,
        config,
        lights: config.lights_or_default(),
        uses_contract,
        mesh_choice: chosen.mesh_choice,
        geometry: chosen.geometry,
    };
    let mut notes = Notes::default();

    let staged = stages::build(chosen.passes, &context, loader, &mut notes)?;
    let shown_line = staged.marked.as_ref().map(|marked| marked.line.clone());
    let attached = attach::attach(staged, &context, loader, &mut notes)?;
    let bound = bind::bind(attached, &context, loader, &mut notes)?;
    if let Some(guess) = chosen.guess {
        notes.guessed("passes", guess);
    }

    // Which texture coordinates the mesh needs is known only once its maps are bound.
    context.geometry.mesh = loader.mesh_with_uvs(&context.mesh_choice, &bound.uv_needs)?;
    notes.warn_of_all(context.geometry.mesh.warnings.iter().cloned());

    let settled = settle::settle(bound, &context)?;
    let passes = work::finish(&settled, &context, &mut notes)?;
    unused::warn(
        &settled.bound,
        &passes,
        &facts.shaders,
        &context,
        &mut notes,
    );

    let (inputs, warnings) = notes.finish();
    let facts = Facts {
        inputs,
        shown_line,
        ..facts
    };
    Ok((assemble(passes, settled, context, facts), warnings))
}

/// Puts the results of the steps together, and adds the last of the `facts`.
fn assemble(passes: Vec<Pass>, settled: SettledPasses, context: Context, mut facts: Facts) -> Plan {
    let config = context.config;
    facts.framing = Framing {
        camera: config.camera,
        mesh: context::named_mesh(context.request, config).cloned(),
    };
    facts.loop_budget = context.loop_budget();
    facts.screen_colors = settled.screen_colors;
    if settled.bound.reads_lights {
        facts.lighting = Some(Lighting {
            ambient: context.ambient(),
            lights: context.lights,
        });
    }

    let geometry = context.geometry;
    let camera_config = config.camera.unwrap_or_default();
    Plan {
        passes,
        targets: settled.bound.targets,
        buffers: settled.bound.buffers,
        camera: Camera::framing(geometry.mesh.center, geometry.radius(), camera_config),
        geometry,
        screen: settled.bound.screens.shown,
        probe: settled.probe,
        facts: Arc::new(facts),
    }
}
