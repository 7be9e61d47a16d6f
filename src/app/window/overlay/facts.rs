//! The Facts tab: times, warnings, where each input comes from, and each struct's bytes.

use std::time::Duration;

use egui::{CollapsingHeader, Label, RichText, ScrollArea, Ui};

use super::scene_info::SceneInfo;
use super::widgets::{ACCENT, format_milliseconds};
use crate::layout::{Layout, byte_map};
use crate::scene::plan::{Facts, Origin, Plan};
use crate::shader::Shader;
use crate::source::shown;

const NAME_WIDTH: f32 = 130.0;
const ROW_HEIGHT: f32 = 14.0;

pub fn show(ui: &mut Ui, plan: &Plan, scene: &SceneInfo) {
    summary(ui, &plan.facts, scene);
    CollapsingHeader::new("GPU time")
        .default_open(true)
        .show_unindented(ui, |ui| pass_times(ui, plan, scene.times));
    CollapsingHeader::new("Inputs")
        .default_open(true)
        .show_unindented(ui, |ui| {
            for input in &plan.facts.inputs {
                row(ui, &input.name, describe_origin(&input.origin));
            }
        });
    byte_maps(ui, &plan.facts);
}

fn row(ui: &mut Ui, name: &str, fact: impl Into<RichText>) {
    ui.horizontal_top(|ui| {
        ui.allocate_ui(egui::vec2(NAME_WIDTH, ROW_HEIGHT), |ui| {
            ui.set_min_width(NAME_WIDTH);
            ui.add(Label::new(RichText::new(name).weak()).truncate());
        });
        ui.add(Label::new(fact.into()).wrap());
    });
}

fn summary(ui: &mut Ui, facts: &Facts, scene: &SceneInfo) {
    let config = match &facts.config {
        Some(source) => shown(&source.path),
        None => "none".into(),
    };
    let last_reload = match scene.last_reload {
        Some((change, milliseconds)) => format!("{}, {milliseconds:.1} ms", change.name()),
        None => "none".into(),
    };
    row(ui, "Adapter", scene.adapter);
    row(ui, "Config", config);
    row(ui, "Last reload", last_reload);
    for check in &facts.checks {
        row(ui, "Layout", check);
    }
    for diagnostic in scene.diagnostics {
        if !diagnostic.is_error() {
            ui.colored_label(ACCENT, diagnostic.short());
        }
    }
}

fn pass_times(ui: &mut Ui, plan: &Plan, times: &[Option<Duration>]) {
    for (index, pass) in plan.passes.iter().enumerate() {
        if pass.is_probe() {
            continue;
        }
        match times.get(index) {
            Some(Some(time)) => row(ui, &pass.name, format_milliseconds(*time)),
            _ => row(ui, &pass.name, "not measured"),
        }
    }
}

/// Where an input gets its value.
fn describe_origin(origin: &Origin) -> RichText {
    let text = RichText::new(origin.describe());
    match origin {
        Origin::Default | Origin::Guessed(_) => text.color(ACCENT),
        _ => text,
    }
}

/// A section for each struct that could be in a buffer.
fn byte_maps(ui: &mut Ui, facts: &Facts) {
    let layouts = facts.shaders.iter().flat_map(|shader| {
        let structs = shader.structs.iter();
        structs.filter(|layout| !is_stage_interface(layout, shader))
    });
    for (index, layout) in layouts.enumerate() {
        CollapsingHeader::new(format!("{}: {} bytes", layout.name, layout.size))
            .id_salt(index)
            .show_unindented(ui, |ui| {
                let map = RichText::new(byte_map(layout, None)).monospace().size(11.0);
                ScrollArea::horizontal().show(ui, |ui| ui.add(Label::new(map).extend()));
            });
    }
}

/// Whether the struct's fields are inputs or outputs of an entry point.
fn is_stage_interface(layout: &Layout, shader: &Shader) -> bool {
    let entries = shader.entries.iter();
    let mut varyings = entries.flat_map(|entry| entry.inputs.iter().chain(&entry.outputs));
    varyings.any(|varying| {
        layout
            .fields()
            .iter()
            .any(|field| field.span == varying.span)
    })
}
