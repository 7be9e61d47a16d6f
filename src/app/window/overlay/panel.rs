//! The side panel: time at the top, then values, views or facts.

use egui::{Checkbox, DragValue, Slider, SliderClamping};

use super::{Action, Comparison, Desk, Marks, NO_ON_TOP, Shown, Tab, controls, facts};
use crate::scene::plan::Work;

pub(super) fn show(desk: &mut Desk, ui: &mut egui::Ui, shown: &Shown) {
    let width = 350.0_f32.min(ui.available_width());
    egui::Panel::right("panel")
        .exact_size(width)
        .resizable(false)
        .show(ui, |ui| {
            ui.add_space(4.0);
            time(desk, ui);
            ui.separator();
            ui.horizontal(|ui| {
                for (tab, label) in [
                    (Tab::Values, "Values"),
                    (Tab::View, "View"),
                    (Tab::Facts, "Facts"),
                ] {
                    ui.selectable_value(&mut desk.tab, tab, label);
                }
                ui.add_space(24.0);
                controls::save_buttons(desk, ui);
            });
            ui.separator();
            egui::ScrollArea::vertical()
                .id_salt(desk.tab as u8)
                .auto_shrink(false)
                .show(ui, |ui| match (desk.tab, shown.plan) {
                    (Tab::View, _) => view(desk, ui, shown),
                    (Tab::Values, Some(plan)) => {
                        controls::show(desk, ui, plan, shown.camera.unwrap_or(plan.camera))
                    }
                    (Tab::Facts, Some(plan)) => facts::show(ui, plan, shown),
                    (_, None) => drop(ui.weak("There is no valid shader yet.")),
                });
        });
}

fn time(desk: &mut Desk, ui: &mut egui::Ui) {
    ui.horizontal(|ui| {
        desk.button(
            ui,
            if desk.clock.paused { "Play" } else { "Pause" },
            Action::Pause,
        );
        desk.button(ui, "Back", Action::StepBack);
        desk.button(ui, "Step", Action::Step);
        desk.button(ui, "Reset", Action::Reset);
        ui.weak(format!("frame {}", desk.clock.frame));
    });
    let clock = &mut desk.clock;
    ui.horizontal(|ui| {
        let label = ui.label("Time");
        ui.spacing_mut().slider_width = (ui.available_width() - 76.0).max(40.0);
        // The end moves on in steps, and not while the slider is at it.
        let end = clock
            .loop_seconds
            .unwrap_or((clock.seconds / 30.0).ceil().max(1.0) * 30.0);
        let slider = Slider::new(&mut clock.seconds, 0.0..=end)
            .custom_formatter(|seconds, _| format!("{seconds:.2}"))
            .suffix(" s")
            .clamping(SliderClamping::Never);
        clock.paused |= ui.add(slider).labelled_by(label.id).changed();
    });
    ui.horizontal(|ui| {
        let label = ui.label("Speed");
        ui.add(
            DragValue::new(&mut clock.speed)
                .range(0.0..=16.0)
                .speed(0.02)
                .suffix("x"),
        )
        .labelled_by(label.id);
        optional(ui, "Loop", &mut clock.loop_seconds, 10.0, |seconds| {
            DragValue::new(seconds)
                .range(0.1..=3600.0)
                .speed(0.1)
                .suffix(" s")
        });
    });
}

/// A checkbox, and a number while it is ticked.
fn optional(
    ui: &mut egui::Ui,
    label: &str,
    value: &mut Option<f64>,
    first: f64,
    number: fn(&mut f64) -> DragValue,
) {
    let mut is_on = value.is_some();
    let checkbox = ui.checkbox(&mut is_on, label);
    *value = is_on.then(|| value.unwrap_or(first));
    if let Some(value) = value {
        ui.add(number(value)).labelled_by(checkbox.id);
    }
}

fn view(desk: &mut Desk, ui: &mut egui::Ui, shown: &Shown) {
    ui.strong("Inspect");
    ui.checkbox(&mut desk.probing, "Probe the pixel under the pointer");
    ui.horizontal_wrapped(|ui| {
        ui.label("Mark");
        for (marks, label) in [
            (Marks::None, "Nothing"),
            (Marks::NotFinite, "NaN and infinity"),
            (Marks::Clipped, "Clipping"),
        ] {
            ui.selectable_value(&mut desk.marks, marks, label);
        }
    });
    ui.horizontal_wrapped(|ui| {
        ui.label("In pass");
        ui.selectable_value(&mut desk.pass, String::new(), "the last");
        let passes = shown
            .plan
            .iter()
            .flat_map(|plan| &plan.passes)
            .filter(|pass| !pass.is_probe());
        for pass in
            passes.filter(|pass| matches!(&pass.work, Work::Draw(draw) if !draw.colors.is_empty()))
        {
            ui.selectable_value(&mut desk.pass, pass.name.clone(), &pass.name);
        }
    });
    ui.separator();
    ui.strong("Compare");
    ui.horizontal(|ui| {
        desk.button(
            ui,
            if desk.comparison.is_some() {
                "Unpin"
            } else {
                "Pin this version"
            },
            Action::Pin,
        );
        if let Some(comparison) = &mut desk.comparison {
            ui.selectable_value(comparison, Comparison::Wipe, "Wipe");
            ui.selectable_value(comparison, Comparison::Difference, "Difference");
        }
    });
    if desk.comparison == Some(Comparison::Wipe) {
        ui.add(Slider::new(&mut desk.wipe, 0.0..=1.0).text("Wipe position"));
    }
    ui.separator();
    ui.strong("Camera");
    ui.horizontal(|ui| {
        desk.button(ui, "Put into the config", Action::KeepCamera);
        desk.button(ui, "Put back", Action::ResetCamera);
    });
    ui.separator();
    ui.strong("Window");
    ui.add(Slider::new(&mut desk.scale, 0.1..=2.0).text("Render scale"));
    ui.horizontal(|ui| {
        optional(ui, "Frame cap", &mut desk.max_fps, 30.0, |rate| {
            DragValue::new(rate).range(1.0..=1000.0).suffix(" fps")
        })
    });
    ui.checkbox(&mut desk.fullscreen, "Fullscreen");
    let on_top = Checkbox::new(&mut desk.on_top, "Always on top");
    ui.add_enabled(desk.can_be_on_top, on_top)
        .on_disabled_hover_text(NO_ON_TOP);
    desk.button(ui, "Save a screenshot", Action::Screenshot);
}
