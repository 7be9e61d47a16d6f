//! What is drawn over the picture: the status line, errors and the panel.
//!
//! The overlay knows no window and no GPU. It is told about the scene in a [`SceneInfo`],
//! keeps what the user sets in a [`UiState`], and leaves the rest there as [`Command`]s.

mod compare;
mod dialogs;
mod editors;
mod errors;
mod facts;
mod keys;
mod light_ball;
mod magnifier;
mod panel;
mod scene_info;
mod state;
mod status;
#[cfg(test)]
mod tests;
mod values;
mod view;
mod widgets;

pub(super) use keys::KeyPress;
#[cfg(feature = "internals")]
pub use keys::SHORTCUTS;
pub(super) use scene_info::{Patch, SceneInfo};
pub use state::Action;
pub(super) use state::{Command, Comparison, Marks, UiState, WindowMode};
pub(super) use widgets::set_style;

/// Draws the whole overlay, and lets its widgets change `state`.
pub(super) fn show(ui: &mut egui::Ui, state: &mut UiState, scene: &SceneInfo) {
    // The picture goes on under the status line and the panel, which take room from
    // `ui`.
    let picture = ui.max_rect();
    status::show_line(ui, state, scene);
    if state.is_panel_open {
        panel::show(ui, state, scene);
    }
    errors::show(ui, scene.diagnostics);
    status::show_notice(ui, state);
    compare::show(ui, state, scene, picture);
    if state.is_probing
        && let Some(patch) = scene.patch
    {
        magnifier::show(ui, patch);
    }
    if state.is_help_open {
        dialogs::show_help(ui, state);
    }
    if state.asks_to_save {
        dialogs::ask_to_save(ui, state);
    }
}
