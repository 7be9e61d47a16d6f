//! The overlay's widgets, found by their labels.

#![cfg(feature = "gpu")]

use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use wgslive::app::window::overlay::{Action, Comparison, Desk, Marks, Patch, Shown, style};
use wgslive::scene::config::{Key, Setting};
use wgslive::scene::plan::Plan;

use crate::properties::analyse;
use crate::support::*;

fn harness<'a>(shown: Shown<'a>) -> Harness<'a, Desk> {
    let desk = Desk {
        panel_is_open: true,
        ..Desk::default()
    };
    let mut harness = Harness::builder()
        .with_size([800.0, 600.0])
        .with_context_setup(style)
        .build_ui_state(move |ui, desk: &mut Desk| desk.ui(ui, &shown), desk);
    harness.run_steps(3);
    harness
}

fn of(plan: &Plan) -> Shown<'_> {
    Shown {
        plan: Some(plan),
        ..Shown::default()
    }
}

fn click(harness: &mut Harness<Desk>, label: &str) {
    harness.get_by_label(label).click();
    harness.run_steps(3);
}

fn changed(harness: &Harness<Desk>, path: &[Key]) -> Option<Setting> {
    harness.state().tuning.get(path).cloned()
}

#[test]
fn each_owned_field_gets_the_control_of_its_kind() {
    let declarations = "struct M {\n time: f32,\n gloss: f32, // @range(2, 4) @default(2)\n use_fog: u32,\n glow: vec3f, // @color\n}\n@group(0) @binding(0) var<uniform> m: M;";
    let plan = analyse(
        &fragment(
            declarations,
            "return vec4f(m.glow, m.time + m.gloss + f32(m.use_fog));",
        ),
        "()",
    )
    .plan
    .unwrap();
    let mut harness = harness(of(&plan));
    let field = |name: &str| ["uniforms", "m", name].map(Key::from);
    assert!(harness.query_by_label("m.time").is_none());
    harness.get_by_role_and_label(egui::Role::ColorWell, "m.glow");
    click(&mut harness, "m.use_fog");
    assert_eq!(
        changed(&harness, &field("use_fog")),
        Some(Setting::Whole(1))
    );
    harness
        .get_by_role_and_label(egui::Role::Slider, "m.gloss")
        .click();
    harness.run_steps(3);
    assert_eq!(
        changed(&harness, &field("gloss")),
        Some(Setting::Float(3.0))
    );
    harness.get_by_label_contains("2 unsaved values");
    click(&mut harness, "reset m.gloss");
    assert_eq!(
        (
            changed(&harness, &field("gloss")),
            harness.state().tuning.len()
        ),
        (None, 1)
    );
    click(&mut harness, "Reset all");
    assert!(harness.state().tuning.is_empty());
}

#[test]
fn ranged_names_and_short_arrays_get_sliders_that_stay_in_line() {
    let declarations = "struct L { melt: f32 } struct M {\n width: f32, // @range(0, 1)\n spots: array<L, 6> }\n@group(0) @binding(0) var<storage> m: M;";
    let plan = analyse(
        &fragment(
            declarations,
            "return vec4f(m.width + m.spots[u32(p.x)].melt);",
        ),
        "()",
    )
    .plan
    .unwrap();
    let mut harness = harness(of(&plan));
    let names: Vec<_> = ["m.width".into()]
        .into_iter()
        .chain((0..6).map(|i| format!("m.spots[{i}].melt")))
        .collect();
    let places = |harness: &Harness<Desk>| -> Vec<_> {
        names
            .iter()
            .map(|name| {
                harness
                    .get_by_role_and_label(egui::Role::Slider, name)
                    .rect()
            })
            .collect()
    };
    let before = places(&harness);
    for name in &names {
        harness
            .get_by_role_and_label(egui::Role::Slider, name)
            .click();
        harness.run_steps(3);
    }
    assert_eq!(
        (harness.state().tuning.len(), places(&harness)),
        (7, before)
    );
}

#[test]
fn the_middle_of_the_sphere_is_a_light_from_the_camera() {
    let plan = analyse(LIGHTS_WGSL, "(camera: (position: (0, 0, 9)))")
        .plan
        .unwrap();
    let mut harness = harness(of(&plan));
    click(&mut harness, "light 2 sphere");
    assert_eq!(
        changed(
            &harness,
            &["lights".into(), Key::Index(1), "direction".into()]
        )
        .unwrap()
        .lanes(),
        [0.0, 0.0, -1.0]
    );
}

#[test]
fn time_and_views_are_set_in_the_panel() {
    let plan = analyse(LIGHTS_WGSL, "()").plan.unwrap();
    let mut harness = harness(of(&plan));
    harness
        .get_by_role_and_label(egui::Role::Slider, "Time")
        .click();
    harness.run_steps(3);
    assert!(harness.state().clock.paused && harness.state().clock.seconds == 15.0);
    for label in [
        "Play",
        "Loop",
        "View",
        "Clipping",
        "Pin this version",
        "Difference",
        "Always on top",
        "Reset",
    ] {
        click(&mut harness, label);
    }
    let desk = harness.state();
    assert_eq!(
        (
            desk.clock.paused,
            desk.clock.seconds,
            desk.clock.loop_seconds,
            desk.on_top
        ),
        (false, 0.0, Some(10.0), true)
    );
    assert_eq!(
        (desk.marks, desk.comparison, &desk.requests[..]),
        (
            Marks::Clipped,
            Some(Comparison::Difference),
            &[Action::Reset][..]
        )
    );
}

#[test]
fn the_clock_keeps_its_speed_and_its_loop() {
    let (mut clock, start) = (
        wgslive::app::window::clock::Clock::default(),
        std::time::Instant::now(),
    );
    (clock.speed, clock.loop_seconds) = (2.0, Some(5.0));
    assert!(clock.tick(start, true) && clock.seconds == 0.0);
    assert!(clock.tick(start + std::time::Duration::from_secs(3), true));
    assert_eq!((clock.seconds, clock.frame), (1.0, 1));
    assert!(!clock.tick(start + std::time::Duration::from_secs(4), false));
}

#[test]
fn facts_errors_and_the_probe_are_shown() {
    let plan = analyse(LIGHTS_WGSL, "()").plan.unwrap();
    let (errors, times) = (
        analyse("fn broken(", "()").diagnostics,
        [Some(std::time::Duration::from_micros(1500))],
    );
    let patch = Patch {
        texel: [7, 9],
        origin: [7, 9],
        size: [1, 1],
        values: vec![[1.625, f32::NAN, 0.0, 1.0]],
    };
    let mut harness = harness(Shown {
        diagnostics: &errors,
        times: &times,
        patch: Some(&patch),
        ..of(&plan)
    });
    click(&mut harness, "Facts");
    harness.state_mut().probing = true;
    harness.hover_at([100.0, 400.0].into());
    harness.run_steps(3);
    for text in [
        "1.50 ms",
        "through encase",
        "LightUniforms: 112 bytes",
        "s.wgsl:1:11",
        "r 1.625",
        "g NaN",
    ] {
        harness.get_by_label_contains(text);
    }
}

#[test]
fn closing_with_unsaved_values_asks() {
    let mut harness = harness(Shown::default());
    harness
        .state_mut()
        .tuning
        .set(&["ambient".into()], Setting::Float(1.0));
    harness.state_mut().act(Action::Close);
    harness.run_steps(3);
    assert!(harness.state().requests.is_empty());
    click(&mut harness, "Save and close");
    assert_eq!(harness.state().requests, [Action::SaveAndClose]);
}
