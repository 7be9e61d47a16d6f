//! Endless loops. These run on lavapipe only, which ends any loop by itself, so without the guard they are drawn
//! and the tests fail, but no GPU hangs.

#![cfg(feature = "gpu")]

use crate::support::*;
use wgslive::diagnostic::Code;

const INPUTS: &str = "struct U { time: f32, limit: u32 } @group(0) @binding(0) var<uniform> u: U;";

fn on_lavapipe() {
    let gpu = wgslive::render::Gpu::headless(None).unwrap();
    assert!(
        gpu.capabilities.quirks.cuts_long_loops,
        "run the tests with scripts/test, which selects lavapipe"
    );
}

fn looping(statement: &str) -> String {
    fragment(
        INPUTS,
        &format!(
            "var x = uv.x;\n    {statement}\n    return vec4f(0.0, 1.0, x * 0.000001 * 0.000001, 1.0);"
        ),
    )
}

#[test]
fn an_endless_loop_is_refused_at_its_line_in_every_form() {
    on_lavapipe();
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    let forms = [
        "loop { x += 1.0; }",
        "while x < 2.0 { x *= 0.5; }",
        "for (var i = 0; i < 10; ) { x += 1.0; }",
        "for (var i = 0; i < 10; i--) { x += 1.0; }",
        "for (var i = 9u; i >= 0u; i--) { x += 1.0; }",
        "for (var i = 0; i < 10; i++) { i = 0; x += 1.0; }",
        "for (var i = 0.5; i < 3.0; i += u.time) { x += 1.0; }",
        "for (var i = 1e8; i < 2e8; i += 1.0) { x += 1.0; }",
        "for (var i = 0; i < 2000000000; i++) { x += 1.0; }",
        "var j: i32; if p.x < 0.0 { j = 1; } for (; j < 64; j *= 2) { x += 1.0; }",
        "loop {\n for (var i = 0u; i < u.limit + 5u; i++) { x += 1.0; } }",
    ];
    for form in forms {
        project.save("s.wgsl", &looping(form));
        assert_eq!(live.rejected("endless-loop")["line"], 5, "{form}");
        assert_eq!(project.picture("out.png").center(), RED);
    }
    project.save(
        "s.wgsl",
        &looping("for (var i = 0u; i < u.limit + 5u; i++) { x += 1.0; }"),
    );
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), GREEN);
}

#[test]
fn every_stage_is_guarded_and_render_writes_nothing() {
    on_lavapipe();
    let vertex = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {\nvar x = f32(i); loop { x += 1.0; if x < 0.0 { break; } } return vec4f(x); }
        @fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";
    let compute = "@group(0) @binding(0) var<storage, read_write> n: array<u32>; @compute @workgroup_size(64) fn c() {\nwhile n[0] == 0u { n[1] += 1u; } }";
    for (shader, stage) in [
        (vertex, "in the vertex stage"),
        (compute, "in the compute stage"),
    ] {
        let project = Project::with(shader, "()");
        project
            .run("render s.wgsl -o out.png")
            .expect(1, stage)
            .expect(1, "s.wgsl:2:");
        assert!(!project.path("out.png").exists());
    }
}

#[test]
fn a_number_a_value_or_the_clock_can_make_a_loop_endless() {
    on_lavapipe();
    let project = Project::with(
        &looping(
            "for (var i = 0.0; i < 4.0; i += 0.5) { x += 1.0; }\nwhile u.limit == 7u { x += 1.0; }",
        ),
        "()",
    );
    let live = Live::running(&project);
    live.idle();
    project.edit("s.wgsl", "+= 0.5", "+= 0.0");
    assert_eq!(live.rejected("endless-loop")["line"], 5);
    project.edit("s.wgsl", "+= 0.0", "+= 0.25");
    live.event();
    project.save("s.ron", r#"(uniforms: {"u": (limit: 7)})"#);
    assert_eq!(live.rejected("endless-loop")["line"], 6);

    let (project, screen) = (
        Project::with(&plain("1, 0, 0"), "()"),
        Screen::new([320, 240]),
    );
    let (live, _) = screen.open(&project, "s.wgsl");
    project.save("s.wgsl", &looping("while u.time > 0.3 { x += 1.0; }"));
    live.applied("code");
    live.rejected("endless-loop");
    screen.shows(300, 200, RED);
}

#[test]
fn the_config_sets_the_budget_and_a_plain_loop_pays_nothing() {
    on_lavapipe();
    let project = Project::with(
        &looping("for (var i = 0u; i < u.limit; i++) { x += 1.0; }"),
        r#"(loop_budget: 100, uniforms: {"u": (limit: 500)})"#,
    );
    project
        .run("render s.wgsl -o out.png")
        .expect(1, "raise `loop_budget`");
    project.edit("s.ron", "100", "1000");
    assert_eq!(project.render("").center(), GREEN);
    let is_guarded = |statement: &str| {
        crate::properties::analyse(&looping(statement), "()")
            .plan
            .unwrap()
            .passes[0]
            .reports_loops()
    };
    assert!(!is_guarded(
        "for (var i = 0; i < 64; i++) { for (var j = 8.0; j > 1.0; j *= 0.5) { x += j; } }"
    ));
    assert!(is_guarded("while x < 9.0 { x += 1.0; }"));
}

#[test]
fn lavapipes_own_limit_never_cuts_a_picture_in_silence() {
    on_lavapipe();
    let early = "for (var i = 0; i < 256; i++) { for (var j = 0; j < 256; j++) { x += 1.0; if j > i32(p.x) % 9 { break; } } }";
    assert_eq!(
        Project::with(&looping(early), "()").render("").center(),
        GREEN
    );
    let nested = "for (var k = 0; k < 4; k++) { for (var i = 0; i < 30000; i++) { x += 1.0; } }";
    Project::with(&looping(nested), "()")
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(1, "endless-loop");
    let twice = "for (var i = 0; i < 40000; i++) { x += 1.0; }".repeat(2);
    Project::with(&looping(&twice), "()")
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(1, "a real GPU can");
}

#[test]
fn a_stage_that_cannot_report_gets_the_budget_and_a_mark() {
    on_lavapipe();
    let mut gpu = wgslive::render::Gpu::headless(None).unwrap();
    gpu.capabilities.downlevel -= wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE;
    let analysis = crate::properties::analyse_for(
        &looping("while uv.x > 0.5 { x += 1.0; }"),
        "()",
        gpu.capabilities.clone(),
    );
    assert_eq!(analysis.diagnostics[0].code, Code::EndlessLoop);
    let bytes = crate::properties::draw(
        &gpu,
        &wgslive::render::Scene::exact(&gpu, analysis.plan.unwrap()).unwrap(),
    );
    assert_eq!(bytes[bytes.len() - 4..], [255, 0, 255, 255]);
}

#[test]
fn a_loop_in_an_import_is_reported_there() {
    on_lavapipe();
    let library = "fn f(x: f32) -> f32 {\n    var y = x;\n\n    while y > 0.0 { y += 1.0; }\n    return y;\n}";
    let project = Project::new(&[
        (
            "s.wgsl",
            &fragment("import package::lib::f;", "return vec4f(f(p.x));"),
        ),
        ("lib.wesl", library),
    ]);
    project
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(1, "lib.wesl:4:5");
}

/// A pixel makes 7 passes a round on average, but in each round one of any four neighbours makes 22.
const UNEVEN: &str = "var rounds = 0;
    for (var i = 0; i < ROUNDS; i++) {
        for (var j = 0; j < select(0, 20, (i + i32(p.x)) % 4 == 0); j++) { x += 1.0; }
        rounds += 1;
    }";

#[test]
fn neighbours_that_loop_by_turns_get_their_true_result_or_the_error() {
    on_lavapipe();
    for verdict in [
        "x = f32(ROUNDS - rounds) * 1e12;",
        "if rounds < ROUNDS { discard; }",
    ] {
        let with_rounds = |rounds: &str| {
            Project::with(
                &looping(&format!("{UNEVEN}\n{verdict}").replace("ROUNDS", rounds)),
                "()",
            )
        };
        assert_eq!(with_rounds("2000").render("--size 8x8").center(), GREEN);
        let output = with_rounds("4000").run("render s.wgsl -o out.png --size 8x8");
        output
            .expect(
                1,
                "these loops run for longer than this software adapter allows",
            )
            .expect(1, "s.wgsl:7:");
    }
}

#[test]
fn a_loop_with_a_barrier_runs_and_is_guarded() {
    on_lavapipe();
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
    let project = Project::with(shader, r#"(srgb: false, uniforms: {"step": 1})"#);
    assert_eq!(project.render("").center(), [120; 3]);
    project.edit("s.ron", ": 1", ": 0");
    project
        .run("render s.wgsl -o out.png")
        .expect(1, "did not end within")
        .expect(1, "s.wgsl:6:");
}
