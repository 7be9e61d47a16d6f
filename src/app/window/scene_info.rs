//! Gathers what the overlay is told, so that the overlay need not know the GPU.

use std::sync::Arc;

use super::input::InputState;
use super::overlay::{Patch, SceneInfo};
use super::pin::Pinned;
use crate::render::Player;

pub fn scene_info<'a>(
    player: &'a Player,
    pinned: Option<&'a Pinned>,
    input: &InputState,
    patch: Option<&'a Patch>,
) -> SceneInfo<'a> {
    let plan = player.plan().map(Arc::as_ref);
    // The times of a preview say nothing about the user's shader.
    let is_exact = player.scene().is_some_and(|scene| scene.is_exact());
    SceneInfo {
        plan,
        camera: plan.map(|plan| input.camera(plan)),
        diagnostics: &player.diagnostics,
        is_compiling: player.compiling,
        last_reload: player.last_reload,
        times: if is_exact {
            player.renderer.times()
        } else {
            &[]
        },
        pinned_times: pinned.map_or(&[], Pinned::times),
        adapter: &player.gpu.name,
        patch,
    }
}
