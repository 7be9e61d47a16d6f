//! Every module that wgslive rewrites or brings itself must pass naga's writers for DX12, Metal and OpenGL. The other
//! tests reach only its SPIR-V writer.

use std::collections::BTreeSet;

use naga::back::{glsl, hlsl, msl};
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};
use wgpu::{DownlevelFlags, Features};
use wgslive::scene::Analyser;
use wgslive::scene::plan::Request;
use wgslive::shader::{Capabilities, Quirks};
use wgslive::source::{Files, Role};

use super::TEMPLATES;
use crate::support::*;

/// The kinds of module that a scene has led to. A case names those that it is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Rewrite {
    GuardWithReport,
    GuardWithoutReport,
    Twin,
    Draft,
    Show,
    StandIn,
}

const CHECKED: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Restrict,
    buffer: BoundsCheckPolicy::Restrict,
    image_load: BoundsCheckPolicy::Restrict,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// For the shader model 5.1, which is FXC's.
fn write_hlsl(module: &Module, info: &ModuleInfo) -> Result<(), String> {
    let options = hlsl::Options {
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let written =
        hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None);
    // An entry point that fails is left out, and only its name tells.
    for name in written
        .map_err(|error| error.to_string())?
        .entry_point_names
    {
        name.map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn write_msl(module: &Module, info: &ModuleInfo) -> Result<(), String> {
    let options = msl::Options {
        lang_version: (2, 3),
        bounds_check_policies: CHECKED,
        force_loop_bounding: false,
        ..Default::default()
    };
    let written = msl::write_string(module, info, &options, &Default::default());
    let (_, translation) = written.map_err(|error| error.to_string())?;
    for name in translation.entry_point_names {
        name.map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn write_glsl(
    module: &Module,
    info: &ModuleInfo,
    entry: &EntryPoint,
    version: glsl::Version,
) -> Result<(), glsl::Error> {
    let options = glsl::Options {
        version,
        ..Default::default()
    };
    let stage = glsl::PipelineOptions {
        shader_stage: entry.stage,
        entry_point: entry.name.clone(),
        multiview: None,
    };
    let mut text = String::new();
    glsl::Writer::new(
        &mut text,
        module,
        info,
        &options,
        &stage,
        Default::default(),
    )?
    .write()?;
    Ok(())
}

fn assert_writes(what: &str, module: &Module) {
    let mut validator = Validator::new(ValidationFlags::all(), naga::valid::Capabilities::all());
    let info = validator
        .validate(module)
        .unwrap_or_else(|error| panic!("{what} is not valid: {error:?}"));
    assert_eq!(write_hlsl(module, &info), Ok(()), "{what} as HLSL");
    assert_eq!(write_msl(module, &info), Ok(()), "{what} as MSL");
    for entry in &module.entry_points {
        for version in [glsl::Version::Desktop(450), glsl::Version::new_gles(310)] {
            if let Err(error) = write_glsl(module, &info, entry, version) {
                panic!("{what} as GLSL {version}: {error}");
            }
        }
    }
}

/// A device on which only compute stages can write to a buffer, and so report a loop.
fn without_reports() -> Capabilities {
    let mut capabilities = Capabilities::desktop();
    capabilities
        .features
        .remove(Features::VERTEX_WRITABLE_STORAGE);
    capabilities
        .downlevel
        .remove(DownlevelFlags::FRAGMENT_WRITABLE_STORAGE);
    capabilities
}

/// Writes each version of each stage of a scene and of its probe, for each kind of device that gets other rewrites.
fn write_scene(shader: &str, config: &str) -> BTreeSet<Rewrite> {
    let mut seen = BTreeSet::new();
    let software = Capabilities {
        quirks: Quirks {
            cuts_long_loops: true,
            compiles_large_arrays_slowly: true,
            ..Quirks::default()
        },
        ..Capabilities::desktop()
    };
    let direct_x = Capabilities {
        quirks: Quirks {
            needs_uniform_loops_for_derivatives: true,
            ..Quirks::default()
        },
        ..Capabilities::desktop()
    };
    for capabilities in [
        Capabilities::desktop(),
        without_reports(),
        software,
        direct_x,
    ] {
        let mut files = Files::default();
        files.provide("s.wgsl".as_ref(), Role::Shader, shader);
        files.provide("s.ron".as_ref(), Role::Config, config);
        let request = Request {
            probe: Some(String::new()),
            ..Request::new("s.wgsl", capabilities.clone())
        };
        let analysis = Analyser::default().analyse(&request, &mut files);
        let plan = analysis
            .plan
            .unwrap_or_else(|| panic!("no plan: {:#?}", analysis.diagnostics));
        for pass in &plan.passes {
            for (shader, stage) in &pass.stages {
                let what = format!("the {:?} stage of `{}`", stage.exact.kind, pass.name);
                assert_writes(&what, stage.exact.module());
                if let Some(twin) = &stage.twin {
                    assert_writes(&format!("the twin of {what}"), twin.code.module());
                    seen.insert(Rewrite::Twin);
                }
                if let Some(draft) = stage.exact.draft(&capabilities) {
                    assert_writes(&format!("the draft of {what}"), draft.module());
                    seen.insert(Rewrite::Draft);
                }
                if let Some(loops) = &stage.loops {
                    seen.insert(if loops.can_report {
                        Rewrite::GuardWithReport
                    } else {
                        Rewrite::GuardWithoutReport
                    });
                }
                if stage.shown.is_some() {
                    seen.insert(Rewrite::Show);
                }
                if !shader.path().ends_with("s.wgsl") {
                    seen.insert(Rewrite::StandIn);
                }
            }
        }
    }
    seen
}

#[track_caller]
fn assert_scene_writes(shader: &str, config: &str, wanted: &[Rewrite]) {
    let seen = write_scene(shader, config);
    assert!(
        wanted.iter().all(|rewrite| seen.contains(rewrite)),
        "wanted {wanted:?}, but saw only {seen:?}"
    );
}

#[test]
fn the_templates() {
    for name in TEMPLATES {
        let read = |path: String| {
            std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        };
        let shader = read(format!("shaders/{name}.wgsl"));
        assert_scene_writes(
            &shader,
            &read(format!("config/{name}.ron")),
            &[Rewrite::Twin],
        );
    }
}

#[test]
fn each_kind_of_loop_in_a_fragment_stage() {
    let shader = fragment(
        "fn halve(start: f32) -> f32 { var x = start; while x > 0.01 { x *= 0.5; } return x; }",
        "var n = 0.0;
        for (var i = 0; i < i32(p.x); i++) {
            switch i % 3 { case 0: { continue; } case 1: { n += halve(uv.x); } default: { break; } }
            loop { n += 0.25; if n > 9.0 { return vec4f(0.5); } continuing { break if n > uv.y; } }
        }
        return vec4f(n);",
    );
    assert_scene_writes(
        &shader,
        "()",
        &[
            Rewrite::GuardWithReport,
            Rewrite::GuardWithoutReport,
            Rewrite::Twin,
        ],
    );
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
    assert_scene_writes(
        shader,
        "()",
        &[Rewrite::GuardWithReport, Rewrite::GuardWithoutReport],
    );
}

#[test]
fn a_loop_with_a_barrier_in_a_compute_stage() {
    let shader = "
        @group(0) @binding(0) var picture: texture_storage_2d<rgba8unorm, write>;
        @group(0) @binding(1) var<uniform> frame: u32;
        var<workgroup> sums: array<f32, 64>;
        @compute @workgroup_size(8, 8)
        fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
            for (var round = 0u; round < frame; round++) { sums[lane] += 0.25; workgroupBarrier(); }
            textureStore(picture, id.xy, vec4f(sums[63u - lane]));
        }";
    assert_scene_writes(
        shader,
        "()",
        &[Rewrite::GuardWithReport, Rewrite::Twin, Rewrite::StandIn],
    );
}

#[test]
fn shared_samplers_tables_and_powers_in_a_guarded_loop() {
    let declarations = format!(
        "@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: texture_2d<f32>;
        @group(0) @binding(2) var s: sampler; @group(0) @binding(3) var<uniform> frame: u32;
        const TABLE = array<f32, 200>({});",
        "0.5, ".repeat(200)
    );
    let body = "var sum = vec4f(vec3f(), 1.0);
        for (var i = 0u; i < frame; i++) { sum += pow(textureSample(a, s, uv), textureSample(b, s, uv)) * TABLE[i]; }
        if sum.x > 1.0 { discard; }
        return sum;";
    assert_scene_writes(
        &fragment(&declarations, body),
        "()",
        &[Rewrite::GuardWithReport, Rewrite::Twin],
    );
}

#[test]
fn numbers_in_vectors_matrices_arrays_and_structs() {
    let shader = fragment(
        "struct Stop { at: f32, color: vec3f }
        const TURN = mat2x2f(0.8, -0.6, 0.6, 0.8);
        const STOPS = array(Stop(0.25, vec3f(0.1, 0.2, 0.3)), Stop(0.75, vec3f(0.9)));
        override gain = 1.5;
        var<private> bias = vec2f(0.125, 0.375);",
        "let stop = STOPS[u32(p.x) % 2u]; return vec4f(stop.color * stop.at * gain, length(TURN * uv + bias));",
    );
    assert_scene_writes(&shader, "()", &[Rewrite::Twin]);
}

#[test]
fn drafts_of_straight_branching_and_looping_code() {
    let steps = "y = fract(y * 0.5 + x.x * 0.03 + x.y * 0.25);\n".repeat(40);
    let heavy = format!("fn heavy(x: vec2f) -> f32 {{ var y = 0.0; {steps} return y; }}");
    for body in [
        "return vec4f(heavy(uv), heavy(uv.yx), heavy(uv + heavy(-uv)), 1.0);",
        "let a = heavy(uv); if uv.x < 0.5 { return vec4f(a); } let b = heavy(uv * a); if uv.y < 0.2 { discard; }
        return vec4f(a, b, heavy(uv * b), 1.0);",
        "var sum = 0.0;
        while sum < p.x {
            let a = heavy(uv + sum) * heavy(uv);
            sum += 0.1;
            if a > 0.3 { continue; }
            sum += heavy(-uv) * heavy(uv.yx);
        }
        return vec4f(sum);",
    ] {
        assert_scene_writes(&fragment(&heavy, body), "()", &[Rewrite::Draft]);
    }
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
        assert_scene_writes(&fragment("", &body), "()", &[Rewrite::Show]);
    }
}

#[test]
fn a_shown_variable_in_a_guarded_loop_of_another_function() {
    let shader = fragment(
        "fn halve(start: f32) -> f32 {\n var x = start; // @show\n while x > 0.01 { x *= 0.5; } return x; }",
        "return vec4f(halve(uv.x));",
    );
    assert_scene_writes(
        &shader,
        "()",
        &[
            Rewrite::Show,
            Rewrite::GuardWithReport,
            Rewrite::GuardWithoutReport,
        ],
    );
}

#[test]
fn the_vertex_stage_on_a_mesh() {
    let shader = "@fragment fn fs_main(
        @location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f, @location(3) tangent: vec4f,
    ) -> @location(0) vec4f { return vec4f(position + normal, uv.x) + tangent; }";
    assert_scene_writes(shader, "()", &[Rewrite::StandIn]);
}

#[test]
fn the_pass_that_shows_each_kind_of_storage_texture() {
    for (texture, place, texel) in [
        ("texture_storage_2d<r32uint, write>", "id.xy", "vec4u(1)"),
        ("texture_storage_2d<rgba8sint, write>", "id.xy", "vec4i(1)"),
        (
            "texture_storage_2d_array<rgba16float, write>",
            "id.xy, 0",
            "vec4f(1)",
        ),
        ("texture_storage_3d<rgba8unorm, write>", "id", "vec4f(1)"),
    ] {
        let shader = format!(
            "@group(0) @binding(0) var picture: {texture};
            @compute @workgroup_size(8, 8)
            fn main(@builtin(global_invocation_id) id: vec3u) {{ textureStore(picture, {place}, {texel}); }}"
        );
        assert_scene_writes(&shader, "()", &[Rewrite::StandIn]);
    }
}

#[test]
fn the_shaders_of_wgslive_itself() {
    for (name, text) in [
        (
            "present.wgsl",
            include_str!("../../src/app/window/present.wgsl"),
        ),
        (
            "completion.wgsl",
            include_str!("../../src/render/frame/completion.wgsl"),
        ),
        (
            "mipmaps.wgsl",
            include_str!("../../src/render/frame/mipmaps.wgsl"),
        ),
    ] {
        assert_writes(name, &naga::front::wgsl::parse_str(text).unwrap());
    }
}
