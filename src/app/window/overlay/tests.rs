//! The whole overlay, with no window and no GPU. Widgets are found by their labels.

use std::sync::Arc;
use std::time::Duration;

use egui::Role;
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::{Action, Command, Comparison, Marks, Patch, SceneInfo, UiState};
use crate::scene::config::{Key, Setting};
use crate::scene::plan::{Plan, Request};
use crate::scene::{Analyser, Analysis};
use crate::shader::Capabilities;
use crate::source::{Files, Role as FileRole};

const LIGHTS: &str = include_str!("../../../../shaders/lights.wgsl");

/// A uniform with one field that wgslive fills, and three of different kinds that the
/// user owns.
const FIELDS: &str = "
    struct M {
        time: f32,
        gloss: f32, // @range(2, 4) @default(2)
        use_fog: u32,
        glow: vec3f, // @color
    }
    @group(0) @binding(0) var<uniform> m: M;
    @fragment fn fs() -> @location(0) vec4f {
        return vec4f(m.glow, m.time + m.gloss + f32(m.use_fog));
    }";

fn analyse(shader: &str, config: &str) -> Analysis {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), FileRole::Shader, shader);
    files.provide("s.ron".as_ref(), FileRole::Config, config);
    let request = Request::new("s.wgsl", Capabilities::desktop());
    Analyser::default().analyse(&request, &mut files)
}

fn plan_of(shader: &str) -> Arc<Plan> {
    analyse(shader, "()").plan.unwrap()
}

/// The overlay, with its panel open.
struct Overlay<'a> {
    harness: Harness<'a, UiState>,
}

impl<'a> Overlay<'a> {
    fn new(scene: SceneInfo<'a>) -> Self {
        let state = UiState {
            is_panel_open: true,
            ..UiState::default()
        };
        let harness = Harness::builder()
            .with_size([800.0, 600.0])
            .with_context_setup(super::set_style)
            .build_ui_state(move |ui, state| super::show(ui, state, &scene), state);
        let mut overlay = Self { harness };
        overlay.settle();
        overlay
    }

    fn of(plan: &'a Plan) -> Self {
        Self::new(SceneInfo {
            plan: Some(plan),
            ..SceneInfo::default()
        })
    }

    /// egui takes a few frames to act on an event and to lay out the result.
    fn settle(&mut self) {
        self.harness.run_steps(3);
    }

    fn state(&self) -> &UiState {
        self.harness.state()
    }

    fn act(&mut self, action: Action) {
        self.harness.state_mut().act(action);
        self.settle();
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    fn slider<'b>(&'b self, label: &'b str) -> egui_kittest::Node<'b> {
        self.harness.get_by_role_and_label(Role::Slider, label)
    }

    fn set_slider_to_middle(&mut self, label: &str) {
        self.slider(label).click();
        self.settle();
    }

    /// The panel's value for a field of the uniform `m`.
    fn changed_field(&self, field: &str) -> Option<&Setting> {
        let path = ["uniforms", "m", field].map(Key::from);
        self.state().tuning.get(&path)
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        self.harness.get_by_label_contains(text);
    }
}

#[test]
fn a_field_that_wgslive_fills_gets_no_control() {
    let plan = plan_of(FIELDS);
    let overlay = Overlay::of(&plan);
    assert!(overlay.harness.query_by_label("m.time").is_none());
}

#[test]
fn a_colour_gets_a_picker() {
    let plan = plan_of(FIELDS);
    let harness = Overlay::of(&plan).harness;
    harness.get_by_role_and_label(Role::ColorWell, "m.glow");
}

#[test]
fn a_switch_gets_a_checkbox() {
    let plan = plan_of(FIELDS);
    let mut overlay = Overlay::of(&plan);
    overlay.click("m.use_fog");
    assert_eq!(overlay.changed_field("use_fog"), Some(&Setting::Whole(1)));
}

#[test]
fn a_slider_spans_its_range() {
    let plan = plan_of(FIELDS);
    let mut overlay = Overlay::of(&plan);
    overlay.set_slider_to_middle("m.gloss");
    assert_eq!(overlay.changed_field("gloss"), Some(&Setting::Float(3.0)));
}

#[test]
fn a_field_of_the_users_that_is_called_direction_can_be_zero() {
    let plan = plan_of(
        "struct M {
            direction: f32, // @range(-1, 1) @default(1)
        }
        @group(0) @binding(0) var<uniform> m: M;
        @fragment fn fs() -> @location(0) vec4f { return vec4f(m.direction); }",
    );
    let mut overlay = Overlay::of(&plan);
    overlay.set_slider_to_middle("m.direction");
    let direction = overlay.changed_field("direction");
    assert_eq!(direction, Some(&Setting::Float(0.0)));
}

#[test]
fn changed_values_are_counted_and_reset_singly_or_together() {
    let plan = plan_of(FIELDS);
    let mut overlay = Overlay::of(&plan);
    overlay.click("m.use_fog");
    overlay.set_slider_to_middle("m.gloss");
    overlay.assert_shows("2 unsaved values");

    overlay.click("reset m.gloss");
    assert_eq!(overlay.changed_field("gloss"), None);
    assert_eq!(overlay.state().tuning.len(), 1);

    overlay.click("Reset all");
    assert!(overlay.state().tuning.is_empty());
}

#[test]
fn ranged_names_and_short_arrays_get_sliders_that_stay_in_line() {
    let plan = plan_of(
        "struct Spot { melt: f32 }
        struct M {
            width: f32, // @range(0, 1)
            spots: array<Spot, 6>,
        }
        @group(0) @binding(0) var<storage> m: M;
        @fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return vec4f(m.width + m.spots[u32(p.x)].melt);
        }",
    );
    let mut names = vec!["m.width".to_owned()];
    names.extend((0..6).map(|index| format!("m.spots[{index}].melt")));
    let places = |overlay: &Overlay| -> Vec<_> {
        names
            .iter()
            .map(|name| overlay.slider(name).rect())
            .collect()
    };

    let mut overlay = Overlay::of(&plan);
    let before = places(&overlay);
    for name in &names {
        overlay.set_slider_to_middle(name);
    }
    assert_eq!(overlay.state().tuning.len(), names.len());
    assert_eq!(places(&overlay), before);
}

#[test]
fn the_middle_of_the_ball_is_a_light_from_the_camera() {
    let analysis = analyse(LIGHTS, "(camera: (position: (0, 0, 9)))");
    let plan = analysis.plan.unwrap();
    let mut overlay = Overlay::of(&plan);
    overlay.click("light 2 sphere");
    let path = ["lights".into(), Key::Index(1), "direction".into()];
    let direction = overlay.state().tuning.get(&path).unwrap();
    assert_eq!(direction.lanes(), [0.0, 0.0, -1.0]);
}

#[test]
fn the_time_slider_pauses_the_clock() {
    let mut overlay = Overlay::new(SceneInfo::default());
    overlay.set_slider_to_middle("Time");
    assert!(overlay.state().clock.paused);
    assert_eq!(overlay.state().clock.seconds, 15.0);
    overlay.click("Play");
    assert!(!overlay.state().clock.paused);
}

#[test]
fn a_reset_rewinds_the_clock_and_the_scene_but_keeps_the_loop() {
    let mut overlay = Overlay::new(SceneInfo::default());
    overlay.set_slider_to_middle("Time");
    overlay.click("Loop");
    overlay.click("Reset");
    let state = overlay.state();
    assert_eq!(state.clock.seconds, 0.0);
    assert_eq!(state.clock.loop_seconds, Some(10.0));
    assert_eq!(state.commands, [Command::ResetScene]);
}

#[test]
fn the_view_tab_sets_marks_a_comparison_and_the_windows_mode() {
    let plan = plan_of(LIGHTS);
    let mut overlay = Overlay::of(&plan);
    overlay.click("View");
    overlay.click("Clipping");
    overlay.click("Pin this version");
    overlay.click("Difference");
    overlay.click("Always on top");
    let state = overlay.state();
    assert_eq!(state.marks, Marks::Clipped);
    assert_eq!(state.comparison, Some(Comparison::Difference));
    assert!(state.mode.on_top);
    assert!(state.commands.is_empty());
}

#[test]
fn the_facts_tab_has_times_structs_and_origins() {
    let plan = plan_of(LIGHTS);
    let times = [Some(Duration::from_micros(1500))];
    let mut overlay = Overlay::new(SceneInfo {
        plan: Some(&plan),
        times: &times,
        ..SceneInfo::default()
    });
    overlay.click("Facts");
    overlay.assert_shows("1.50 ms");
    overlay.assert_shows("LightUniforms: 112 bytes");
    overlay.assert_shows("through encase");
}

#[test]
fn an_error_shows_with_its_place() {
    let errors = analyse("fn broken(", "()").diagnostics;
    let overlay = Overlay::new(SceneInfo {
        diagnostics: &errors,
        ..SceneInfo::default()
    });
    overlay.assert_shows("s.wgsl:1:11");
}

#[test]
fn the_probe_shows_values_unclamped() {
    let patch = Patch {
        texel: [7, 9],
        origin: [7, 9],
        size: [1, 1],
        values: vec![[1.625, f32::NAN, 0.0, 1.0]],
    };
    let mut overlay = Overlay::new(SceneInfo {
        patch: Some(&patch),
        ..SceneInfo::default()
    });
    overlay.harness.hover_at([100.0, 400.0].into());
    overlay.act(Action::ToggleProbe);
    overlay.assert_shows("r 1.625");
    overlay.assert_shows("g NaN");
}

#[test]
fn closing_with_unsaved_values_asks() {
    let plan = plan_of(FIELDS);
    let mut overlay = Overlay::of(&plan);
    overlay.click("m.use_fog");
    overlay.act(Action::Close);
    assert!(overlay.state().commands.is_empty());
    overlay.click("Save and close");
    assert_eq!(overlay.state().commands, [Command::SaveAndClose]);
}
