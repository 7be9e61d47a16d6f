//! What is so: times, warnings, where each input comes from, and each struct's bytes.

use egui::{CollapsingHeader, Label, RichText};

use super::{ACCENT, Shown, milliseconds};
use crate::layout::byte_map;
use crate::scene::plan::{Origin, Plan};
use crate::source::shown as path_shown;

fn pair(ui: &mut egui::Ui, name: &str, fact: impl Into<RichText>) {
    ui.horizontal_top(|ui| {
        ui.allocate_ui(egui::vec2(130.0, 14.0), |ui| {
            ui.set_min_width(130.0);
            ui.add(Label::new(RichText::new(name).weak()).truncate());
        });
        ui.add(Label::new(fact.into()).wrap());
    });
}

pub(super) fn show(ui: &mut egui::Ui, plan: &Plan, shown: &Shown) {
    let facts = &plan.facts;
    pair(ui, "Adapter", shown.adapter);
    pair(
        ui,
        "Config",
        facts
            .config
            .as_ref()
            .map_or("none".into(), |source| path_shown(&source.path)),
    );
    pair(
        ui,
        "Last reload",
        shown.last_reload.map_or("none".into(), |(change, time)| {
            format!("{}, {time:.1} ms", change.name())
        }),
    );
    facts
        .checks
        .iter()
        .for_each(|check| pair(ui, "Layout", check));
    for warning in shown
        .diagnostics
        .iter()
        .filter(|diagnostic| !diagnostic.is_error())
    {
        ui.colored_label(ACCENT, warning.short());
    }
    CollapsingHeader::new("GPU time")
        .default_open(true)
        .show_unindented(ui, |ui| {
            for (index, pass) in plan
                .passes
                .iter()
                .enumerate()
                .filter(|(_, pass)| !pass.is_probe())
            {
                pair(
                    ui,
                    &pass.name,
                    shown
                        .times
                        .get(index)
                        .copied()
                        .flatten()
                        .map_or("not measured".into(), milliseconds),
                );
            }
        });
    CollapsingHeader::new("Inputs")
        .default_open(true)
        .show_unindented(ui, |ui| {
            for supply in &facts.inputs {
                let origin = match &supply.origin {
                    Origin::Config => RichText::new("the config"),
                    Origin::Comment => RichText::new("its `@default` comment"),
                    Origin::Known(what) => RichText::new(what),
                    Origin::Guessed(what) => RichText::new(format!("a guess: {what}")),
                    Origin::Default => RichText::new("only a default").color(ACCENT),
                };
                pair(ui, &supply.name, origin);
            }
        });
    let in_buffers = |shader: &crate::shader::Shader| {
        let is_varying = |layout: &crate::layout::Layout| {
            shader
                .entries
                .iter()
                .flat_map(|entry| entry.inputs.iter().chain(&entry.outputs))
                .any(|varying| {
                    layout
                        .fields()
                        .iter()
                        .any(|field| field.span == varying.span)
                })
        };
        shader
            .structs
            .iter()
            .filter(|layout| !is_varying(layout))
            .cloned()
            .collect::<Vec<_>>()
    };
    for (index, layout) in facts
        .shaders
        .iter()
        .flat_map(|shader| in_buffers(shader))
        .enumerate()
    {
        CollapsingHeader::new(format!("{}: {} bytes", layout.name, layout.size))
            .id_salt(index)
            .show_unindented(ui, |ui| {
                egui::ScrollArea::horizontal().show(ui, |ui| {
                    ui.add(
                        Label::new(
                            RichText::new(byte_map(&layout, None))
                                .monospace()
                                .size(11.0),
                        )
                        .extend(),
                    )
                });
            });
    }
}
