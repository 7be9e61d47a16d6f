//! Endless loops, from the save to the error. The tests in `src/rewrite/loops` cover
//! which loops get a guard.
//!
//! These run on lavapipe only, which ends any loop by itself. So if the guard is broken,
//! the shaders are drawn and the tests fail, but no GPU hangs.

#![cfg(feature = "gpu")]

use wgslive::internals::{Code, Gpu, Scene};

use crate::properties::{analyse_for, draw};
use crate::support::*;

/// The line at which [`looping`] puts its statements.
const FIRST_LINE: u32 = 5;

const RENDER: &str = "render s.wgsl -o out.png";
const RENDER_SMALL: &str = "render s.wgsl -o out.png --size 8x8";

/// Opens the device that the program will get too, and makes sure that it cannot hang.
fn require_lavapipe() -> Gpu {
    let gpu = Gpu::headless(None).unwrap();
    assert!(
        gpu.capabilities.quirks.cuts_long_loops,
        "run the tests with scripts/test, which selects lavapipe"
    );
    gpu
}

/// A project for a shader that may loop for ever.
fn project_with(shader: &str, config: &str) -> Project {
    require_lavapipe();
    Project::with(shader, config)
}

/// A shader that runs `statements`, which may change `x` and read `u.time` and `u.limit`.
/// It draws green as long as `x` stays far below 1e12.
fn looping(statements: &str) -> String {
    let inputs = "struct U { time: f32, limit: u32 } @group(0) @binding(0) var<uniform> u: U;";
    let body = format!(
        "var x = uv.x;
        {statements}
        return vec4f(0.0, 1.0, x * 0.000001 * 0.000001, 1.0);"
    );
    fragment(inputs, &body)
}

#[test]
fn an_endless_loop_is_refused_at_its_line_and_the_last_picture_stays() {
    let project = project_with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    let finite = "for (var i = 0u; i < u.limit + 5u; i++) { x += 1.0; }";
    let endless_forms = [
        "loop { x += 1.0; }",
        "while x < 2.0 { x *= 0.5; }",
        "for (var i = 0; i < 10; i--) { x += 1.0; }",
        "for (var i = 0.5; i < 3.0; i += u.time) { x += 1.0; }",
        // The inner loop spends most of the budget, but the outer one is to blame.
        &format!("loop {{\n {finite} }}"),
    ];
    for form in endless_forms {
        project.save("s.wgsl", &looping(form));
        assert_eq!(live.rejected("endless-loop")["line"], FIRST_LINE, "{form}");
        assert_eq!(project.picture("out.png").center(), RED, "{form}");
    }

    project.save("s.wgsl", &looping(finite));
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), GREEN);
}

/// `render` must name the stage and the shader's second line, and write no picture.
#[track_caller]
fn assert_render_refuses(shader: &str, stage: &str) {
    let project = project_with(shader, "()");
    project.run(RENDER).expect(1, stage).expect(1, "s.wgsl:2:");
    assert!(!project.path("out.png").exists());
}

#[test]
fn a_vertex_stage_is_guarded() {
    let shader = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            var x = f32(i); loop { x += 1.0; if x < 0.0 { break; } }
            return vec4f(x);
        }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    assert_render_refuses(shader, "in the vertex stage");
}

#[test]
fn a_compute_stage_is_guarded() {
    let shader = "@group(0) @binding(0) var<storage, read_write> n: array<u32>;
        @compute @workgroup_size(64) fn c() { while n[0] == 0u { n[1] += 1u; } }";
    assert_render_refuses(shader, "in the compute stage");
}

#[test]
fn an_edit_to_a_number_or_a_value_can_make_a_loop_endless() {
    let two_loops = "for (var i = 0.0; i < 4.0; i += 0.5) { x += 1.0; }
        while u.limit == 7u { x += 1.0; }";
    let project = project_with(&looping(two_loops), "()");
    let live = Live::running(&project);
    // The twin must be ready, since that is what could let the edit slip past the guard.
    live.rests();
    project.edit("s.wgsl", "+= 0.5", "+= 0.0");
    assert_eq!(live.rejected("endless-loop")["line"], FIRST_LINE);

    project.edit("s.wgsl", "+= 0.0", "+= 0.25");
    live.event();
    project.save("s.ron", r#"(uniforms: {"u": (limit: 7)})"#);
    assert_eq!(live.rejected("endless-loop")["line"], FIRST_LINE + 1);
}

#[test]
fn the_clock_can_make_a_loop_endless() {
    let project = project_with(&plain("1, 0, 0"), "()");
    let screen = Screen::new([320, 240]);
    let (live, _) = screen.open(&project, "s.wgsl");
    project.save("s.wgsl", &looping("while u.time > 0.3 { x += 1.0; }"));
    live.applied("code");
    live.rejected("endless-loop");
    screen.shows(300, 200, RED);
}

#[test]
fn the_config_sets_the_budget() {
    let project = project_with(
        &looping("for (var i = 0u; i < u.limit; i++) { x += 1.0; }"),
        r#"(loop_budget: 100, uniforms: {"u": (limit: 500)})"#,
    );
    project.run(RENDER).expect(1, "raise `loop_budget`");
    project.edit("s.ron", "100", "1000");
    assert_eq!(project.render("").center(), GREEN);
}

#[test]
fn loops_that_could_pass_lavapipes_limit_but_break_early_are_drawn() {
    let shader = looping(
        "for (var i = 0; i < 256; i++) {
            for (var j = 0; j < 256; j++) { x += 1.0; if j > i32(p.x) % 9 { break; } }
        }",
    );
    assert_eq!(project_with(&shader, "()").render("").center(), GREEN);
}

#[test]
fn nested_loops_that_pass_lavapipes_limit_are_an_error() {
    let shader = looping(
        "for (var k = 0; k < 4; k++) {
            for (var i = 0; i < 30000; i++) { x += 1.0; }
        }",
    );
    let project = project_with(&shader, "()");
    project.run(RENDER_SMALL).expect(1, "endless-loop");
}

#[test]
fn two_loops_that_pass_lavapipes_limit_together_are_an_error() {
    let shader = looping(&"for (var i = 0; i < 40000; i++) { x += 1.0; }".repeat(2));
    let project = project_with(&shader, "()");
    project.run(RENDER_SMALL).expect(1, "a real GPU can");
}

/// Runs loops in which a pixel makes 7 iterations a round on average, while in each round
/// one of any four neighbours makes 22. lavapipe counts the 22, so it cuts the loops
/// short long before any pixel's budget is spent.
///
/// `verdict` is WGSL that spoils the picture if fewer than `ROUNDS` rounds were made.
#[track_caller]
fn assert_true_result_or_error(verdict: &str) {
    let uneven_loops = "var rounds = 0;
        for (var i = 0; i < ROUNDS; i++) {
            for (var j = 0; j < select(0, 20, (i + i32(p.x)) % 4 == 0); j++) { x += 1.0; }
            rounds += 1;
        }";
    let shader = looping(&format!("{uneven_loops}\n{verdict}"));
    let with_rounds = |rounds| project_with(&shader.replace("ROUNDS", rounds), "()");

    assert_eq!(with_rounds("2000").render("--size 8x8").center(), GREEN);
    let message = "these loops run for longer than this software adapter allows";
    let output = with_rounds("4000").run(RENDER_SMALL);
    output.expect(1, message).expect(1, "s.wgsl:7:");
}

#[test]
fn loops_that_lavapipe_cuts_short_never_give_a_wrong_colour() {
    assert_true_result_or_error("x = f32(ROUNDS - rounds) * 1e12;");
}

#[test]
fn loops_that_lavapipe_cuts_short_never_discard_a_pixel_in_silence() {
    assert_true_result_or_error("if rounds < ROUNDS { discard; }");
}

#[test]
fn a_stage_that_cannot_report_gets_a_warning_and_turns_magenta() {
    let mut gpu = require_lavapipe();
    gpu.capabilities.downlevel -= wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE;
    let shader = looping("while uv.x > 0.5 { x += 1.0; }");
    let analysis = analyse_for(&shader, "()", gpu.capabilities.clone());
    assert_eq!(analysis.diagnostics[0].code, Code::EndlessLoop);

    let scene = Scene::exact(&gpu, analysis.plan.unwrap()).unwrap();
    let bytes = draw(&gpu, &scene);
    let bottom_right = bytes.last_chunk().unwrap();
    assert_eq!(*bottom_right, [255, 0, 255, 255]);
}

#[test]
fn a_loop_in_an_import_is_reported_there() {
    let shader = fragment("import package::lib::f;", "return vec4f(f(p.x));");
    let library = "fn f(x: f32) -> f32 {
    var y = x;

    while y > 0.0 { y += 1.0; }
    return y;
}";
    require_lavapipe();
    let project = Project::new(&[("s.wgsl", &shader), ("lib.wesl", library)]);
    project.run(RENDER_SMALL).expect(1, "lib.wesl:4:5");
}

#[test]
fn a_loop_with_a_barrier_runs_and_is_guarded() {
    let shader = "@group(0) @binding(0) var<storage, read_write> out: array<f32, 256>;
        @group(0) @binding(1) var<uniform> step: u32;
        var<workgroup> sums: array<f32, 16>;
        @compute @workgroup_size(16) fn add(@builtin(local_invocation_index) lane: u32) {
            for (var own = 0u; own < lane; own++) { sums[lane] += 1.0; }
            for (var width = 8u; width > 0; width >>= step) {
                workgroupBarrier();
                if lane < width { sums[lane] += sums[lane + width]; }
            }
            if lane == 0 { out[0] = sums[0]; }
        }
        @fragment fn show() -> @location(0) vec4f { return vec4f(out[0] / 255.0); }";
    let project = project_with(shader, r#"(srgb: false, uniforms: {"step": 1})"#);
    let sum_of_lanes: u8 = (0..16).sum();
    assert_eq!(project.render("").center(), [sum_of_lanes; 3]);

    project.edit("s.ron", ": 1", ": 0");
    let output = project.run(RENDER);
    output
        .expect(1, "did not end within")
        .expect(1, "s.wgsl:6:");
}
