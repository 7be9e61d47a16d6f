//! What shows without being asked for: the status line, errors, and passing notices.

use std::time::Duration;

use egui::{Align2, Color32, RichText};

use super::{ACCENT, Desk, Marks, SHADE, Shown};
use crate::diagnostic::{Diagnostic, count, has_errors};
use crate::source::{printable, shown as path_shown};

const RED: Color32 = Color32::from_rgb(255, 110, 110);
const GREEN: Color32 = Color32::from_rgb(130, 210, 140);
const NOTICE_TIME: Duration = Duration::from_secs(6);
const ERRORS_SHOWN: usize = 8;

pub(super) fn line(desk: &Desk, ui: &mut egui::Ui, shown: &Shown) {
    let plain = ui.visuals().text_color();
    let mut parts = vec![];
    if let Some(facts) = shown.plan.map(|plan| &plan.facts) {
        parts.push((
            plain,
            path_shown(facts.shader.file_name().unwrap_or_default().as_ref()),
        ));
    }
    let is_failing = has_errors(shown.diagnostics);
    let shown_value = shown
        .plan
        .iter()
        .flat_map(|plan| &plan.passes)
        .flat_map(|pass| &pass.stages)
        .find_map(|(_, stage)| stage.shown.as_ref());
    let states = [
        (is_failing && shown.plan.is_some()).then(|| "showing the last good version".into()),
        shown.compiling.then(|| "compiling".into()),
        desk.clock
            .paused
            .then(|| format!("paused at {:.2} s", desk.clock.seconds)),
        shown_value.map(|name| format!("showing `{}`", name.text())),
        (desk.marks == Marks::NotFinite).then(|| "NaN is magenta, infinity cyan".into()),
        (desk.marks == Marks::Clipped).then(|| "above 1 is red, below 0 blue".into()),
        (desk.comparison == Some(super::Comparison::Difference))
            .then(|| "four times the difference from the pinned version".into()),
        (!desk.tuning.is_empty())
            .then(|| format!("{} (Ctrl+S)", count(desk.tuning.len(), "unsaved value"))),
        shown
            .diagnostics
            .iter()
            .find(|diagnostic| !diagnostic.is_error())
            .map(|warning| warning.message.clone()),
    ];
    parts.extend(states.into_iter().flatten().map(|state| (ACCENT, state)));
    if let Some(facts) = shown.plan.map(|plan| &plan.facts).filter(|_| !is_failing) {
        parts.extend(facts.checks.iter().map(|check| (GREEN, check.clone())));
        parts.extend(shown.last_reload.map(|(change, milliseconds)| {
            (plain, format!("{} in {milliseconds:.1} ms", change.name()))
        }));
        parts.extend(facts.default_news().map(|news| (plain, news)));
    }
    let mut job = egui::text::LayoutJob::default();
    for (index, (color, text)) in parts.into_iter().enumerate() {
        job.append(
            &printable(&text),
            if index == 0 { 0.0 } else { 14.0 },
            egui::TextFormat::simple(egui::FontId::proportional(12.0), color),
        );
    }
    let frame = egui::Frame::new()
        .fill(SHADE)
        .inner_margin(egui::Margin::symmetric(8, 0));
    egui::Panel::bottom("status")
        .frame(frame)
        .exact_size(20.0)
        .resizable(false)
        .show_separator_line(false)
        .show(ui, |ui| {
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                ui.label(RichText::new("Tab: panel    ?: keys").size(12.0).weak());
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(egui::Label::new(job).truncate())
                });
            });
        });
}

pub(super) fn errors(ui: &mut egui::Ui, diagnostics: &[Diagnostic]) {
    if !has_errors(diagnostics) {
        return;
    }
    let (room, frame) = (
        ui.available_rect_before_wrap(),
        egui::Frame::new().fill(SHADE).inner_margin(8),
    );
    egui::Area::new(egui::Id::unique("errors"))
        .fixed_pos(room.min)
        .constrain(false)
        .show(ui.ctx(), |ui| {
            frame.show(ui, |ui| {
                ui.set_width(room.width() - 16.0);
                let height = room.height() * 0.6;
                egui::ScrollArea::both()
                    .max_height(height)
                    .min_scrolled_height(height)
                    .auto_shrink([false, true])
                    .show(ui, |ui| {
                        for error in diagnostics
                            .iter()
                            .filter(|diagnostic| diagnostic.is_error())
                            .take(ERRORS_SHOWN)
                        {
                            let text = error.to_string();
                            let (title, rest) = text.split_once('\n').unwrap_or((&text, ""));
                            let (source, notes) = rest.split_at(
                                rest.find("= note: ")
                                    .or(rest.find("= help: "))
                                    .map_or(rest.len(), |at| rest[..at].rfind('\n').unwrap_or(0)),
                            );
                            // Source lines must not wrap, or their marks would point at nothing.
                            let prose = |text: &str, color| {
                                egui::Label::new(RichText::new(text).monospace().color(color))
                                    .wrap()
                            };
                            let narrow = |ui: &mut egui::Ui, label| {
                                ui.scope(|ui| {
                                    (ui.set_max_width(room.width() - 28.0), ui.add(label))
                                })
                            };
                            narrow(ui, prose(title, RED));
                            ui.add(egui::Label::new(RichText::new(source).monospace()).extend());
                            for note in notes.lines().filter(|line| !line.trim().is_empty()) {
                                narrow(
                                    ui,
                                    prose(note.trim_start().trim_start_matches("= "), ACCENT),
                                );
                            }
                            ui.add_space(6.0);
                        }
                    });
            });
        });
}

pub(super) fn notice(desk: &mut Desk, ui: &egui::Ui) {
    desk.notice
        .take_if(|(_, since)| since.elapsed() >= NOTICE_TIME);
    let Some((text, since)) = &desk.notice else {
        return;
    };
    ui.ctx()
        .request_repaint_after(NOTICE_TIME.saturating_sub(since.elapsed()));
    let room = ui.available_rect_before_wrap().shrink(8.0);
    let area = egui::Area::new(egui::Id::unique(("notice", text)))
        .order(egui::Order::Tooltip)
        .interactable(false);
    area.pivot(Align2::LEFT_BOTTOM)
        .fixed_pos(room.left_bottom())
        .show(ui.ctx(), |ui| {
            ui.set_max_width(room.width());
            egui::Frame::popup(ui.style()).show(ui, |ui| ui.colored_label(ACCENT, printable(text)));
        });
}
