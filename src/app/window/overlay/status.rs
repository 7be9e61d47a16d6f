//! The status line, and the notices that show above it for a few seconds.

use std::path::Path;
use std::time::Duration;

use egui::text::LayoutJob;
use egui::{Align, Align2, Area, Color32, FontId, Frame, Id, Label, Layout, RichText, Ui};

use super::scene_info::SceneInfo;
use super::state::{Comparison, Marks, UiState};
use super::widgets::{ACCENT, GREEN, MARGIN, SHADE};
use crate::diagnostic::{count, has_errors};
use crate::scene::plan::Plan;
use crate::source::{printable, shown};

const HEIGHT: f32 = 20.0;
const FONT_SIZE: f32 = 12.0;
const GAP_BETWEEN_PARTS: f32 = 14.0;
const NOTICE_TIME: Duration = Duration::from_secs(6);

pub fn show_line(ui: &mut Ui, state: &UiState, scene: &SceneInfo) {
    let text = status_text(state, scene, ui.visuals().text_color());
    let margin = egui::Margin::symmetric(8, 0);
    let panel = egui::Panel::bottom("status")
        .frame(Frame::new().fill(SHADE).inner_margin(margin))
        .exact_size(HEIGHT)
        .resizable(false)
        .show_separator_line(false);
    panel.show(ui, |ui| {
        // The hint takes its room first, and the status is cut to fit the rest.
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(
                RichText::new("Tab: panel    ?: keys")
                    .size(FONT_SIZE)
                    .weak(),
            );
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(text).truncate());
            });
        });
    });
}

fn status_text(state: &UiState, scene: &SceneInfo, plain: Color32) -> LayoutJob {
    let mut line = LayoutJob::default();
    if let Some(plan) = scene.plan {
        let file_name = plan.facts.shader.file_name().unwrap_or_default();
        append(&mut line, &shown(Path::new(file_name)), plain);
    }
    for reminder in reminders(state, scene) {
        append(&mut line, &reminder, ACCENT);
    }
    if let Some(plan) = scene.plan
        && !has_errors(scene.diagnostics)
    {
        for check in &plan.facts.checks {
            append(&mut line, check, GREEN);
        }
        if let Some((change, milliseconds)) = scene.last_reload {
            let reload = format!("{} in {milliseconds:.1} ms", change.name());
            append(&mut line, &reload, plain);
        }
        if let Some(surprises) = plan.facts.surprises() {
            append(&mut line, &surprises, plain);
        }
    }
    line
}

fn append(line: &mut LayoutJob, text: &str, color: Color32) {
    let gap = if line.is_empty() {
        0.0
    } else {
        GAP_BETWEEN_PARTS
    };
    let format = egui::TextFormat::simple(FontId::proportional(FONT_SIZE), color);
    line.append(&printable(text), gap, format);
}

/// Each way in which the picture is not simply that of the files, and the first warning.
fn reminders(state: &UiState, scene: &SceneInfo) -> Vec<String> {
    let mut reminders = vec![];
    if scene.plan.is_some() && has_errors(scene.diagnostics) {
        reminders.push("showing the last good version".into());
    }
    if scene.is_compiling {
        reminders.push("compiling".into());
    }
    if state.clock.paused {
        reminders.push(format!("paused at {:.2} s", state.clock.seconds));
    }
    if let Some(name) = scene.plan.and_then(shown_value) {
        reminders.push(format!("showing `{name}`"));
    }
    match state.marks {
        Marks::None => {}
        Marks::NotFinite => reminders.push("NaN is magenta, infinity cyan".into()),
        Marks::Clipped => reminders.push("above 1 is red, below 0 blue".into()),
    }
    if state.comparison == Some(Comparison::Difference) {
        reminders.push("four times the difference from the pinned version".into());
    }
    if !state.tuning.is_empty() {
        let values = count(state.tuning.len(), "unsaved value");
        reminders.push(format!("{values} (Ctrl+S)"));
    }
    let mut diagnostics = scene.diagnostics.iter();
    if let Some(warning) = diagnostics.find(|diagnostic| !diagnostic.is_error()) {
        reminders.push(warning.message.clone());
    }
    reminders
}

/// The name of the value that a `@show` comment puts in the picture's place.
fn shown_value(plan: &Plan) -> Option<&str> {
    let mut stages = plan.passes.iter().flat_map(|pass| &pass.stages);
    let name = stages.find_map(|(_, stage)| stage.shown.as_ref())?;
    Some(name.text())
}

pub fn show_notice(ui: &Ui, state: &mut UiState) {
    let Some(notice) = &state.notice else {
        return;
    };
    let time_left = NOTICE_TIME.saturating_sub(notice.since.elapsed());
    if time_left.is_zero() {
        state.notice = None;
        return;
    }
    ui.ctx().request_repaint_after(time_left);

    let room = ui.available_rect_before_wrap().shrink(MARGIN);
    let area = Area::new(Id::unique(("notice", &notice.text)))
        .order(egui::Order::Tooltip)
        .interactable(false)
        .pivot(Align2::LEFT_BOTTOM)
        .fixed_pos(room.left_bottom());
    area.show(ui.ctx(), |ui| {
        ui.set_max_width(room.width());
        Frame::popup(ui.style()).show(ui, |ui| ui.colored_label(ACCENT, printable(&notice.text)));
    });
}
