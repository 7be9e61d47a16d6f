//! The side panel: the time at the top, and below it one of three tabs.

use egui::{DragValue, Panel, ScrollArea, Slider, SliderClamping, Ui};

use super::scene_info::SceneInfo;
use super::state::{Action, Tab, UiState};
use super::widgets::{action_button, optional_number};
use super::{facts, values, view};
use crate::app::window::clock::Clock;

const WIDTH: f32 = 350.0;

/// The room for the number beside the time slider.
const TIME_NUMBER_WIDTH: f32 = 76.0;
/// The time slider's range grows in steps of this length.
const TIME_RANGE_STEP_SECONDS: f64 = 30.0;
const INITIAL_LOOP_SECONDS: f64 = 10.0;

pub fn show(ui: &mut Ui, state: &mut UiState, scene: &SceneInfo) {
    let panel = Panel::right("panel")
        .exact_size(WIDTH.min(ui.available_width()))
        .resizable(false);
    panel.show(ui, |ui| {
        ui.add_space(4.0);
        ui.horizontal(|ui| playback_buttons(ui, state));
        ui.horizontal(|ui| time_slider(ui, &mut state.clock));
        ui.horizontal(|ui| speed_and_loop(ui, &mut state.clock));
        ui.separator();
        ui.horizontal(|ui| tab_bar(ui, state));
        ui.separator();
        // Each tab keeps its own scroll position.
        ScrollArea::vertical()
            .id_salt(state.tab)
            .auto_shrink(false)
            .show(ui, |ui| tab_contents(ui, state, scene));
    });
}

fn playback_buttons(ui: &mut Ui, state: &mut UiState) {
    let play_or_pause = if state.clock.paused { "Play" } else { "Pause" };
    action_button(ui, state, play_or_pause, Action::TogglePause);
    action_button(ui, state, "Back", Action::StepBack);
    action_button(ui, state, "Step", Action::Step);
    action_button(ui, state, "Reset", Action::Reset);
    ui.weak(format!("frame {}", state.clock.frame));
}

fn time_slider(ui: &mut Ui, clock: &mut Clock) {
    let label = ui.label("Time");
    ui.spacing_mut().slider_width = (ui.available_width() - TIME_NUMBER_WIDTH).max(40.0);
    let end = clock.loop_seconds.unwrap_or(range_end(clock.seconds));
    let slider = Slider::new(&mut clock.seconds, 0.0..=end)
        .custom_formatter(|seconds, _| format!("{seconds:.2}"))
        .suffix(" s")
        .clamping(SliderClamping::Never);
    if ui.add(slider).labelled_by(label.id).changed() {
        clock.paused = true;
    }
}

/// The end of the time slider. It moves on only once the time has passed it, so it stays
/// where it is while the user holds the slider there.
fn range_end(seconds: f64) -> f64 {
    let steps = (seconds / TIME_RANGE_STEP_SECONDS).ceil().max(1.0);
    steps * TIME_RANGE_STEP_SECONDS
}

fn speed_and_loop(ui: &mut Ui, clock: &mut Clock) {
    let label = ui.label("Speed");
    let speed = DragValue::new(&mut clock.speed).range(0.0..=16.0);
    ui.add(speed.speed(0.02).suffix("x")).labelled_by(label.id);

    let length = &mut clock.loop_seconds;
    optional_number(ui, "Loop", length, INITIAL_LOOP_SECONDS, |seconds| {
        let editor = DragValue::new(seconds).range(0.1..=3600.0);
        editor.speed(0.1).suffix(" s")
    });
}

fn tab_bar(ui: &mut Ui, state: &mut UiState) {
    ui.selectable_value(&mut state.tab, Tab::Values, "Values");
    ui.selectable_value(&mut state.tab, Tab::View, "View");
    ui.selectable_value(&mut state.tab, Tab::Facts, "Facts");
    ui.add_space(24.0);
    ui.add_enabled_ui(!state.tuning.is_empty(), |ui| {
        action_button(ui, state, "Save", Action::Save);
        if ui.button("Reset all").clicked() {
            state.tuning.reset_all();
        }
    });
}

fn tab_contents(ui: &mut Ui, state: &mut UiState, scene: &SceneInfo) {
    match (state.tab, scene.plan) {
        (Tab::Values, Some(plan)) => {
            let camera = scene.camera.unwrap_or(plan.camera);
            values::show(ui, &mut state.tuning, &plan.facts, &camera);
        }
        (Tab::View, plan) => view::show(ui, state, plan),
        (Tab::Facts, Some(plan)) => facts::show(ui, plan, scene),
        (Tab::Values | Tab::Facts, None) => {
            ui.weak("There is no valid shader yet.");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_range_grows_only_once_its_end_is_passed() {
        assert_eq!([0.0, 30.0, 30.1].map(range_end), [30.0, 30.0, 60.0]);
    }
}
