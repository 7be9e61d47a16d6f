//! Whole plans, from a shader and a config in memory.

use std::sync::Arc;

use crate::reload::Change;
use crate::scene::plan::{Binding, Dispatch, Plan, Purpose, Request, Work};
use crate::scene::{Analyser, Analysis};
use crate::shader::Capabilities;
use crate::source::{Files, Role};

const PLAIN: &str = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0.5); }";

fn analyse(request: &Request, shader: &str, config: &str) -> Analysis {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, shader);
    files.provide("s.ron".as_ref(), Role::Config, config);
    Analyser::default().analyse(request, &mut files)
}

fn request() -> Request {
    Request::new("s.wgsl", Capabilities::desktop())
}

#[track_caller]
fn plan(shader: &str, config: &str) -> Arc<Plan> {
    let analysis = analyse(&request(), shader, config);
    analysis
        .plan
        .unwrap_or_else(|| panic!("{}", analysis.diagnostics[0]))
}

fn purposes(plan: &Plan) -> Vec<Purpose> {
    plan.passes.iter().map(|pass| pass.purpose).collect()
}

#[test]
fn a_picture_that_fits_the_screen_is_drawn_there_directly() {
    assert_eq!(purposes(&plan(PLAIN, "()")), [Purpose::User]);
}

#[test]
fn a_picture_of_another_size_is_copied_to_the_screen() {
    let plan = plan(PLAIN, r#"(passes: [(fragment: "fs", scale: 0.5)])"#);
    assert_eq!(purposes(&plan), [Purpose::User, Purpose::Screen]);
}

#[test]
fn a_shown_value_and_its_probe_run_right_after_their_pass() {
    let shader = "@fragment fn first() -> @location(0) vec4f {
            let x = 0.5; // @show
            return vec4f(x);
        }
        @fragment fn second() -> @location(0) vec4f { return vec4f(1); }";
    let config = r#"(passes: [(fragment: "first"), (fragment: "second")])"#;
    let request = Request {
        probe: Some(String::new()),
        ..request()
    };
    let plan = analyse(&request, shader, config).plan.unwrap();
    let expected = [
        Purpose::User,
        Purpose::ShownValue,
        Purpose::Probe,
        Purpose::User,
    ];
    assert_eq!(purposes(&plan), expected);
}

#[test]
fn a_shown_value_reads_the_compute_output_that_its_pass_reads() {
    let shader = "@group(0) @binding(0) var out: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(1) fn paint() { textureStore(out, vec2(0), vec4f(1)); }
        @group(0) @binding(1) var first: texture_2d<f32>;
        @group(0) @binding(2) var second: texture_2d<f32>;
        @fragment fn fs() -> @location(0) vec4f {
            let x = textureLoad(first, vec2(0), 0) * textureLoad(second, vec2(0), 0); // @show
            return x;
        }";
    let plan = plan(shader, "()");
    assert_eq!(purposes(&plan)[1..], [Purpose::User, Purpose::ShownValue]);
    for pass in &plan.passes[1..] {
        let at_binding = |binding| &pass.bindings[&Some((0, binding))];
        assert_eq!(*at_binding(1), Binding::plain_target(0), "{}", pass.name);
        assert!(matches!(at_binding(2), Binding::Pixels(_)), "{}", pass.name);
    }
}

#[test]
fn a_pass_with_the_name_of_one_of_wgslives_is_still_the_users() {
    let plan = plan(PLAIN, r#"(passes: [(name: "(probe)", fragment: "fs")])"#);
    assert!(!plan.passes[0].is_probe());
}

#[test]
fn a_change_is_named_by_the_largest_thing_that_differs() {
    let old = plan(PLAIN, "()");
    let change = |shader: &str, config: &str| {
        let mut new = Plan::clone(&plan(shader, config));
        // Each analyser loads a mesh of its own, where a reload would keep the old one.
        new.geometry = old.geometry.clone();
        new.change_from(&old)
    };
    assert_eq!(change(&format!("// A comment.\n{PLAIN}"), "()"), None);
    assert_eq!(
        change(PLAIN, "(background: (1, 0, 0))"),
        Some(Change::Values)
    );
    assert_eq!(
        change(&PLAIN.replace("0.5", "0.25"), "()"),
        Some(Change::Number)
    );
    assert_eq!(
        change(&PLAIN.replace("0.5", "0.5, 0.5, vec2f()"), "()"),
        Some(Change::Code)
    );
}

#[test]
fn a_field_that_is_read_is_no_padding() {
    let shader = "struct Box { padding_x: f32, _pad: f32 }
        struct Page { margin: vec4f, inner: Box }
        @group(0) @binding(1) var<uniform> page: Page;
        @fragment fn fs() -> @location(0) vec4f { return vec4f(page.inner.padding_x); }";
    let plan = plan(shader, "()");
    let with_controls = plan
        .facts
        .inputs
        .iter()
        .filter(|input| input.control.is_some());
    let names: Vec<_> = with_controls.map(|input| &input.name).collect();
    assert_eq!(names, ["page.margin", "page.inner.padding_x"]);
}

#[test]
fn of_an_array_that_nothing_sets_only_the_first_element_is_named() {
    let shader = "@group(0) @binding(0) var<uniform> a: array<array<vec4f, 2>, 2>;
        @fragment fn fs() -> @location(0) vec4f { return a[1][0]; }";
    assert_eq!(
        plan(shader, "()").facts.surprises().unwrap(),
        "nothing sets `a[0][0]`, so it has a default value"
    );
}

/// How many instances are drawn in a grid of two, by a shader with an array of 32 models.
/// The config gives these `values` to the uniform that has the array.
fn instances_with(values: &str) -> u32 {
    let shader = "struct Scene { tints: array<vec4f, 8>, models: array<mat4x4f, 32>, gain: f32 }
        @group(0) @binding(0) var<uniform> scene: Scene;
        @vertex fn vs(@location(0) position: vec3f, @builtin(instance_index) i: u32)
            -> @builtin(position) vec4f { return scene.models[i] * vec4f(position, 1); }
        @fragment fn fs() -> @location(0) vec4f { return scene.tints[0] * scene.gain; }";
    let config = format!(r#"(grid: (count: (2, 1, 1)), uniforms: {{"scene": ({values})}})"#);
    match &plan(shader, &config).passes[0].work {
        Work::Draw(draw) => draw.instances,
        Work::Dispatch { .. } => panic!("the pass does not draw"),
    }
}

#[test]
fn an_array_of_models_draws_the_grid_and_not_its_whole_length() {
    assert_eq!(instances_with(""), 2);
}

#[test]
fn values_listed_for_the_indexed_array_add_instances() {
    assert_eq!(
        instances_with(&format!("models: [{}]", "None,".repeat(5))),
        5
    );
}

#[test]
fn values_listed_for_another_array_add_no_instances() {
    let tints = "(1, 1, 1, 1),".repeat(7);
    assert_eq!(instances_with(&format!("gain: 2, tints: [{tints}]")), 2);
}

#[test]
fn an_array_that_is_too_short_for_the_grid_is_named() {
    let shader = "@group(0) @binding(0) var<uniform> models: array<mat4x4f, 4>;
        @vertex fn vs(@location(0) position: vec3f, @builtin(instance_index) i: u32)
            -> @builtin(position) vec4f { return models[i] * vec4f(position, 1); }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let warnings = analyse(&request(), shader, "(grid: (count: (3, 3, 1)))").diagnostics;
    assert_eq!(
        warnings[0].message,
        "the grid has 9 instances, and only 4 are drawn"
    );
}

/// The plan of a compute stage with workgroups of 8 by 8, which writes `buffer`.
fn plan_in_rows(buffer: &str, body: &str) -> Arc<Plan> {
    let shader = format!(
        "@group(0) @binding(0) var<storage, read_write> {buffer};
        @group(0) @binding(1) var<uniform> resolution: vec2u;
        @compute @workgroup_size(8, 8)
        fn f(@builtin(global_invocation_id) id: vec3u) {{ {body} }}"
    );
    plan(&shader, "()")
}

fn dispatch(plan: &Plan) -> Dispatch {
    match plan.passes[0].work {
        Work::Dispatch { size, .. } => size,
        Work::Draw(_) => panic!("the first pass draws"),
    }
}

#[test]
fn a_stage_that_takes_no_index_runs_one_workgroup() {
    let shader = "@group(0) @binding(0) var<storage, read_write> counts: array<f32, 4>;
        @compute @workgroup_size(1) fn f() { counts[0] += 1.0; }";
    let plan = plan(shader, "()");
    assert_eq!(dispatch(&plan), Dispatch::Workgroups([1, 1, 1]));
}

#[test]
fn a_stage_with_rows_covers_its_array_of_arrays_by_a_guess() {
    let plan = plan_in_rows(
        "cells: array<array<f32, 64>, 16>",
        "cells[id.y][id.x] = 1.0;",
    );
    assert_eq!(dispatch(&plan), Dispatch::Workgroups([8, 2, 1]));
    assert_eq!(
        plan.facts.surprises().unwrap(),
        "by a guess, `f.workgroups` is enough to cover its array of 64 by 16"
    );
}

#[test]
fn a_stage_with_rows_that_reads_the_resolution_covers_the_picture() {
    let plan = plan_in_rows(
        "pixels: array<f32>",
        "pixels[id.y * resolution.x + id.x] = 1.0;",
    );
    let over_picture = Dispatch::Cover {
        target: None,
        workgroup_size: [8, 8, 1],
    };
    assert_eq!(dispatch(&plan), over_picture);
}

#[test]
fn a_stage_that_sets_up_runs_once_unless_the_config_says_otherwise() {
    let shader = "@compute @workgroup_size(1) fn init() {}";
    assert!(plan(shader, "()").passes[0].runs_once());
    let config = r#"(passes: [(compute: "init", once: false)])"#;
    assert!(!plan(shader, config).passes[0].runs_once());
}
