//! Every module that wgslive rewrites or brings itself must pass naga's writers for
//! DirectX 12, Metal and OpenGL. The other tests reach only its SPIR-V writer.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use wgpu_types::{DownlevelFlags, Features};
use wgslive::internals::{Analyser, Capabilities, Files, Plan, Request, Role, Stage};

use super::translate::assert_translates;
use crate::support::*;
use Rewrite::*;

/// The kinds of module that a scene can lead to. A test names those that it is there for,
/// and fails if its scene no longer leads to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rewrite {
    GuardWithReport,
    GuardWithoutReport,
    Twin,
    Draft,
    Show,
    /// A stage that wgslive has written, in place of one that the shader lacks.
    StandIn,
}

/// One device of each kind that gets other rewrites than the rest.
fn devices() -> [Capabilities; 4] {
    // On this one, only compute stages can write to a buffer, and so report a loop.
    let mut without_reports = Capabilities::desktop();
    without_reports
        .features
        .remove(Features::VERTEX_WRITABLE_STORAGE);
    without_reports.downlevel -= DownlevelFlags::FRAGMENT_WRITABLE_STORAGE;

    let mut software = Capabilities::desktop();
    software.quirks.cuts_long_loops = true;
    software.quirks.compiles_large_arrays_slowly = true;

    let mut direct_x = Capabilities::desktop();
    direct_x.quirks.needs_uniform_loops_for_derivatives = true;

    [Capabilities::desktop(), without_reports, software, direct_x]
}

fn plan_with_probe(shader: &str, config: &str, device: &Capabilities) -> Arc<Plan> {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, shader);
    files.provide("s.ron".as_ref(), Role::Config, config);
    let request = Request {
        probe: Some(String::new()),
        ..Request::new("s.wgsl", device.clone())
    };
    let analysis = Analyser::default().analyse(&request, &mut files);
    match analysis.plan {
        Some(plan) => plan,
        None => panic!("no plan: {:#?}", analysis.diagnostics),
    }
}

/// Translates each version of a stage, and gives the rewrites that went into them.
fn translate_stage(what: &str, stage: &Stage, device: &Capabilities) -> Vec<Rewrite> {
    let mut seen = vec![];
    assert_translates(what, stage.exact.module());
    if let Some(twin) = &stage.twin {
        assert_translates(&format!("the twin of {what}"), twin.code.module());
        seen.push(Twin);
    }
    if let Some(draft) = stage.exact.draft(device) {
        assert_translates(&format!("the draft of {what}"), draft.module());
        seen.push(Draft);
    }
    match &stage.loops {
        Some(loops) if loops.can_report => seen.push(GuardWithReport),
        Some(_) => seen.push(GuardWithoutReport),
        None => {}
    }
    if stage.shown.is_some() {
        seen.push(Show);
    }
    seen
}

/// Translates every stage of a scene and of its probe, for each kind of device.
#[track_caller]
fn assert_scene_translates(shader: &str, config: &str, wanted: &[Rewrite]) {
    let mut seen = BTreeSet::new();
    for device in devices() {
        for pass in &plan_with_probe(shader, config, &device).passes {
            for (its_shader, stage) in &pass.stages {
                let what = format!("the {} stage of `{}`", stage.exact.kind, pass.name);
                seen.extend(translate_stage(&what, stage, &device));
                if !its_shader.path().ends_with("s.wgsl") {
                    seen.insert(StandIn);
                }
            }
        }
    }
    assert!(
        wanted.iter().all(|rewrite| seen.contains(rewrite)),
        "wanted {wanted:?}, but saw only {seen:?} for:\n{shader}"
    );
}

fn read_from_repository(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn the_templates() {
    for name in TEMPLATES {
        let shader = read_from_repository(&format!("shaders/{name}.wgsl"));
        let config = read_from_repository(&format!("config/{name}.ron"));
        assert_scene_translates(&shader, &config, &[Twin]);
    }
}

#[test]
fn the_shaders_of_wgslive_itself() {
    for path in [
        "src/app/window/present.wgsl",
        "src/render/frame/completion.wgsl",
        "src/render/frame/mipmaps.wgsl",
    ] {
        let module = naga::front::wgsl::parse_str(&read_from_repository(path)).unwrap();
        assert_translates(path, &module);
    }
}

/// A function with a loop that needs a guard. `mark` ends the line that declares `x`.
fn halving_function(mark: &str) -> String {
    format!(
        "fn halve(start: f32) -> f32 {{
            var x = start; {mark}
            while x > 0.01 {{ x *= 0.5; }}
            return x;
        }}"
    )
}

#[test]
fn each_kind_of_loop_in_a_fragment_stage() {
    let shader = fragment(
        &halving_function(""),
        "var n = 0.0;
        for (var i = 0; i < i32(p.x); i++) {
            switch i % 3 {
                case 0: { continue; }
                case 1: { n += halve(uv.x); }
                default: { break; }
            }
            loop {
                n += 0.25;
                if n > 9.0 { return vec4f(0.5); }
                continuing { break if n > uv.y; }
            }
        }
        return vec4f(n);",
    );
    assert_scene_translates(&shader, "()", &[GuardWithReport, GuardWithoutReport, Twin]);
}

#[test]
fn loops_in_stages_that_return_structs() {
    let shader = "
        struct Corner { @builtin(position) clip: vec4f, @location(0) shade: f32 }
        struct Pixel { @location(0) color: vec4f, @builtin(frag_depth) depth: f32 }
        @vertex fn vs_main(@location(0) position: vec3f) -> Corner {
            var shade = position.x;
            while shade < 3.5 { shade += abs(position.y); }
            return Corner(vec4f(position, 1.0), shade);
        }
        @fragment fn fs_main(corner: Corner) -> Pixel {
            var shade = corner.shade;
            while shade > 0.5 { shade *= 0.75; }
            return Pixel(vec4f(shade), 0.5);
        }";
    assert_scene_translates(shader, "()", &[GuardWithReport, GuardWithoutReport]);
}

#[test]
fn a_loop_with_a_barrier_in_a_compute_stage() {
    let shader = "
        @group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var<uniform> frame: u32;
        var<workgroup> sums: array<f32, 64>;
        @compute @workgroup_size(8, 8)
        fn main(
            @builtin(global_invocation_id) id: vec3u,
            @builtin(local_invocation_index) lane: u32,
        ) {
            for (var round = 0u; round < frame; round++) {
                sums[lane] += 0.25;
                workgroupBarrier();
            }
            textureStore(picture, id.xy, vec4f(sums[63u - lane]));
        }";
    assert_scene_translates(shader, "()", &[GuardWithReport, Twin, StandIn]);
}

#[test]
fn shared_samplers_tables_and_powers_in_a_guarded_loop() {
    let elements = "0.5, ".repeat(200);
    let declarations = format!(
        "@group(0) @binding(0) var a: texture_2d<f32>;
        @group(0) @binding(1) var b: texture_2d<f32>;
        @group(0) @binding(2) var s: sampler;
        @group(0) @binding(3) var<uniform> frame: u32;
        const TABLE = array<f32, 200>({elements});"
    );
    let shader = fragment(
        &declarations,
        "var sum = vec4f(vec3f(), 1.0);
        for (var i = 0u; i < frame; i++) {
            sum += pow(textureSample(a, s, uv), textureSample(b, s, uv)) * TABLE[i];
        }
        if sum.x > 1.0 { discard; }
        return sum;",
    );
    assert_scene_translates(&shader, "()", &[GuardWithReport, Twin]);
}

#[test]
fn numbers_in_vectors_matrices_arrays_and_structs() {
    let shader = fragment(
        "struct Stop { at: f32, color: vec3f }
        const TURN = mat2x2f(0.8, -0.6, 0.6, 0.8);
        const STOPS = array(Stop(0.25, vec3f(0.1, 0.2, 0.3)), Stop(0.75, vec3f(0.9)));
        override gain = 1.5;
        var<private> bias = vec2f(0.125, 0.375);",
        "let stop = STOPS[u32(p.x) % 2u];
        return vec4f(stop.color * stop.at * gain, length(TURN * uv + bias));",
    );
    assert_scene_translates(&shader, "()", &[Twin]);
}

/// `body` may call `heavy`, which is large enough to be worth a draft.
#[track_caller]
fn assert_draft_translates(body: &str) {
    let steps = "y = fract(y * 0.5 + x.x * 0.03 + x.y * 0.25);\n".repeat(40);
    let heavy = format!("fn heavy(x: vec2f) -> f32 {{ var y = 0.0; {steps} return y; }}");
    assert_scene_translates(&fragment(&heavy, body), "()", &[Draft]);
}

#[test]
fn the_draft_of_straight_code() {
    assert_draft_translates("return vec4f(heavy(uv), heavy(uv.yx), heavy(uv + heavy(-uv)), 1.0);");
}

#[test]
fn the_draft_of_code_that_returns_early_and_discards() {
    assert_draft_translates(
        "let a = heavy(uv);
        if uv.x < 0.5 { return vec4f(a); }
        let b = heavy(uv * a);
        if uv.y < 0.2 { discard; }
        return vec4f(a, b, heavy(uv * b), 1.0);",
    );
}

#[test]
fn the_draft_of_a_guarded_loop() {
    assert_draft_translates(
        "var sum = 0.0;
        while sum < p.x {
            let a = heavy(uv + sum) * heavy(uv);
            sum += 0.1;
            if a > 0.3 { continue; }
            sum += heavy(-uv) * heavy(uv.yx);
        }
        return vec4f(sum);",
    );
}

#[test]
fn a_shown_value_of_each_type() {
    for value in [
        "uv.x",
        "uv",
        "vec3f(uv, 0.5)",
        "p",
        "i32(p.x)",
        "vec2u(p.xy)",
        "uv.x > 0.5",
        "uv > vec2f(0.5)",
    ] {
        let body = format!("let value = {value}; // @show\n return vec4f(uv, 0.0, 1.0);");
        assert_scene_translates(&fragment("", &body), "()", &[Show]);
    }
}

#[test]
fn a_shown_variable_in_a_guarded_loop_of_another_function() {
    let shader = fragment(&halving_function("// @show"), "return vec4f(halve(uv.x));");
    assert_scene_translates(&shader, "()", &[Show, GuardWithReport, GuardWithoutReport]);
}

#[test]
fn the_vertex_stage_on_a_mesh() {
    let shader = "@fragment fn fs_main(
            @location(0) position: vec3f,
            @location(1) normal: vec3f,
            @location(2) uv: vec2f,
            @location(3) tangent: vec4f,
        ) -> @location(0) vec4f {
            return vec4f(position + normal, uv.x) + tangent;
        }";
    assert_scene_translates(shader, "()", &[StandIn]);
}

#[test]
fn the_pass_that_shows_each_kind_of_storage_texture() {
    for (texture, store_arguments) in [
        ("texture_storage_2d<r32uint, write>", "id.xy, vec4u(1)"),
        ("texture_storage_2d<rgba8sint, write>", "id.xy, vec4i(1)"),
        (
            "texture_storage_2d_array<rgba16float, write>",
            "id.xy, 0, vec4f(1)",
        ),
        ("texture_storage_3d<rgba8unorm, write>", "id, vec4f(1)"),
    ] {
        let shader = format!(
            "@group(0) @binding(0) var picture: {texture};
            @compute @workgroup_size(8, 8)
            fn main(@builtin(global_invocation_id) id: vec3u) {{
                textureStore(picture, {store_arguments});
            }}"
        );
        assert_scene_translates(&shader, "()", &[StandIn]);
    }
}
