//! The View tab: inspecting, comparing, the camera and the window.

use egui::{Checkbox, DragValue, Slider, Ui};

use super::state::{Action, Comparison, Marks, NO_ON_TOP, UiState};
use super::widgets::{action_button, optional_number};
use crate::scene::plan::{Pass, Plan, Work};

const INITIAL_MAX_FPS: f64 = 30.0;

pub fn show(ui: &mut Ui, state: &mut UiState, plan: Option<&Plan>) {
    inspect_section(ui, state, plan.map_or(&[], |plan| &plan.passes));
    ui.separator();
    compare_section(ui, state);
    ui.separator();
    camera_section(ui, state);
    ui.separator();
    window_section(ui, state);
}

fn inspect_section(ui: &mut Ui, state: &mut UiState, passes: &[Pass]) {
    ui.strong("Inspect");
    ui.checkbox(&mut state.is_probing, "Probe the pixel under the pointer");
    ui.horizontal_wrapped(|ui| {
        ui.label("Mark");
        ui.selectable_value(&mut state.marks, Marks::None, "Nothing");
        ui.selectable_value(&mut state.marks, Marks::NotFinite, "NaN and infinity");
        ui.selectable_value(&mut state.marks, Marks::Clipped, "Clipping");
    });
    ui.horizontal_wrapped(|ui| {
        ui.label("In pass");
        ui.selectable_value(&mut state.inspected_pass, String::new(), "the last");
        for pass in passes.iter().filter(|pass| can_be_inspected(pass)) {
            ui.selectable_value(&mut state.inspected_pass, pass.name.clone(), &pass.name);
        }
    });
}

fn can_be_inspected(pass: &Pass) -> bool {
    let draws_color = matches!(&pass.work, Work::Draw(draw) if !draw.colors.is_empty());
    draws_color && !pass.is_probe()
}

fn compare_section(ui: &mut Ui, state: &mut UiState) {
    ui.strong("Compare");
    ui.horizontal(|ui| {
        let label = match state.comparison {
            Some(_) => "Unpin",
            None => "Pin this version",
        };
        action_button(ui, state, label, Action::TogglePin);
        if let Some(comparison) = &mut state.comparison {
            ui.selectable_value(comparison, Comparison::Wipe, "Wipe");
            ui.selectable_value(comparison, Comparison::Difference, "Difference");
        }
    });
    if state.comparison == Some(Comparison::Wipe) {
        ui.add(Slider::new(&mut state.wipe, 0.0..=1.0).text("Wipe position"));
    }
}

fn camera_section(ui: &mut Ui, state: &mut UiState) {
    ui.strong("Camera");
    ui.horizontal(|ui| {
        action_button(ui, state, "Put into the config", Action::KeepCamera);
        action_button(ui, state, "Put back", Action::ResetCamera);
    });
}

fn window_section(ui: &mut Ui, state: &mut UiState) {
    ui.strong("Window");
    ui.add(Slider::new(&mut state.scale, 0.1..=2.0).text("Render scale"));
    ui.horizontal(|ui| {
        let cap = &mut state.max_fps;
        optional_number(ui, "Frame cap", cap, INITIAL_MAX_FPS, |fps| {
            DragValue::new(fps).range(1.0..=1000.0).suffix(" fps")
        });
    });
    ui.checkbox(&mut state.mode.fullscreen, "Fullscreen");
    let on_top = Checkbox::new(&mut state.mode.on_top, "Always on top");
    ui.add_enabled(state.can_be_on_top, on_top)
        .on_disabled_hover_text(NO_ON_TOP);
    action_button(ui, state, "Save a screenshot", Action::Screenshot);
}
