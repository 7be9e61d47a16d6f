//! The one table of keys, which both acts and explains.

use winit::keyboard::Key;

use super::{ACCENT, Action, Desk};

pub const SHORTCUTS: [(&str, Action, &str); 18] = [
    ("Tab", Action::Panel, "Open or close the panel"),
    ("?", Action::Help, "List the keys"),
    ("Escape", Action::Dismiss, "Close what is open"),
    ("P", Action::Pause, "Pause or play"),
    (".", Action::Step, "One frame on"),
    (",", Action::StepBack, "One frame back"),
    ("R", Action::Reset, "Reset time, feedback and storage"),
    ("I", Action::Probe, "Probe the pixel under the pointer"),
    (
        "M",
        Action::NextMarks,
        "Mark NaN, then clipping, then nothing",
    ),
    ("V", Action::Pin, "Pin this version, or unpin"),
    (
        "B",
        Action::NextComparison,
        "Compare by wipe or by difference",
    ),
    ("C", Action::KeepCamera, "Put the camera into the config"),
    ("Home", Action::ResetCamera, "Put the camera back"),
    ("Ctrl+S", Action::Save, "Save the changed values"),
    ("F12", Action::Screenshot, "Save a screenshot"),
    ("F11", Action::Fullscreen, "Fullscreen"),
    ("T", Action::OnTop, "Always on top"),
    ("Ctrl+Q", Action::Close, "Close the window"),
];

const STEERING: [(&str, &str); 4] = [
    ("Drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Wheel", "Zoom"),
    ("WASD, Space, Shift", "Fly"),
];

/// `command` is Ctrl, or Cmd on a Mac.
pub fn shortcut(key: &Key, command: bool, is_repeat: bool) -> Option<Action> {
    let name = match key {
        Key::Character(text) => text.to_uppercase(),
        Key::Named(named) => format!("{named:?}"),
        _ => return None,
    };
    let name = if command {
        format!("Ctrl+{name}")
    } else {
        name
    };
    let action = SHORTCUTS.iter().find(|(known, ..)| *known == name)?.1;
    (!is_repeat || matches!(action, Action::Step | Action::StepBack)).then_some(action)
}

pub(super) fn key_of(action: Action) -> String {
    SHORTCUTS
        .iter()
        .find(|row| row.1 == action)
        .map_or(String::new(), |(key, _, what)| format!("{what} ({key})"))
}

pub(super) fn help(desk: &mut Desk, ui: &egui::Ui) {
    let height = ui.ctx().content_rect().height() - 70.0;
    let modal = egui::Modal::new(egui::Id::unique("keys")).show(ui.ctx(), |ui| {
        egui::ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .show(ui, |ui| {
                egui::Grid::new("keys").spacing([18.0, 2.0]).show(ui, |ui| {
                    for (key, what) in SHORTCUTS
                        .iter()
                        .map(|(key, _, what)| (*key, *what))
                        .chain(STEERING)
                    {
                        ui.colored_label(ACCENT, key);
                        ui.label(what);
                        ui.end_row();
                    }
                });
            });
    });
    desk.help_is_open &= !modal.should_close();
}
