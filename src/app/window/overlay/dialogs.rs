//! The two modal dialogs: the list of keys, and the question about unsaved values.

use egui::{Grid, Id, Modal, ScrollArea, Ui};

use super::keys::SHORTCUTS;
use super::state::{Command, UiState};
use super::widgets::ACCENT;
use crate::diagnostic::count;

const CAMERA_CONTROLS: [(&str, &str); 4] = [
    ("Drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Wheel", "Zoom"),
    ("WASD, Space, Shift", "Fly"),
];

/// The height that the list of keys leaves free, above and below it together.
const HELP_MARGINS: f32 = 70.0;

pub fn show_help(ui: &Ui, state: &mut UiState) {
    let height = ui.ctx().content_rect().height() - HELP_MARGINS;
    let modal = Modal::new(Id::unique("keys")).show(ui.ctx(), |ui| {
        ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, key_table);
    });
    if modal.should_close() {
        state.is_help_open = false;
    }
}

fn key_table(ui: &mut Ui) {
    let shortcuts = SHORTCUTS.map(|(key, _, meaning)| (key, meaning));
    Grid::new("keys").spacing([18.0, 2.0]).show(ui, |ui| {
        for (key, meaning) in shortcuts.into_iter().chain(CAMERA_CONTROLS) {
            ui.colored_label(ACCENT, key);
            ui.label(meaning);
            ui.end_row();
        }
    });
}

pub fn ask_to_save(ui: &Ui, state: &mut UiState) {
    Modal::new(Id::unique("unsaved")).show(ui.ctx(), |ui| {
        let values = count(state.tuning.len(), "changed value");
        ui.label(format!("Save {values} into the config?"));
        ui.horizontal(|ui| {
            for (label, command) in [
                ("Save and close", Command::SaveAndClose),
                ("Close without saving", Command::Close),
            ] {
                if ui.button(label).clicked() {
                    state.commands.push(command);
                    state.asks_to_save = false;
                }
            }
            if ui.button("Cancel").clicked() {
                state.asks_to_save = false;
            }
        });
    });
}
