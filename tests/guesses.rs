//! What wgslive makes of names and shapes, as it shows in the picture. The rules
//! themselves are tested beside their tables.

#![cfg(feature = "gpu")]

use crate::inputs::assert_on_gpu;
use crate::support::*;

#[test]
fn a_name_that_only_contains_a_known_word_is_the_users_own() {
    let declarations = "struct Look { color: vec3f, position: vec3f }
        @group(0) @binding(0) var<uniform> twilight: Look;
        @group(0) @binding(1) var<uniform> campfire: Look;
        @group(0) @binding(2) var<uniform> drop_shadow: Look;
        @group(0) @binding(3) var<storage> lightning: array<f32>;
        fn has_defaults(look: Look) -> bool {
            return all(look.color == vec3f(1)) && all(look.position == vec3f(0));
        }";
    let conditions = [
        "has_defaults(twilight)",
        "has_defaults(campfire)",
        "has_defaults(drop_shadow)",
        "arrayLength(&lightning) == 1024",
    ];
    assert_on_gpu(declarations, "()", &conditions);
}

#[test]
fn a_lights_position_lies_against_its_direction_whatever_the_lights_are() {
    let declarations = "struct Light { position: vec3f, direction: vec3f }
        @group(0) @binding(0) var<uniform> light: Light;";
    let condition = "distance(normalize(light.position), -light.direction) < 0.001";
    assert_on_gpu(declarations, "()", &[condition]);
    let one_light = "(lights: [(direction: (1, -2, 0), color: (0, 1, 0))])";
    assert_on_gpu(declarations, one_light, &[condition]);
}

#[test]
fn setting_one_field_of_the_light_uniforms_leaves_the_others() {
    let declarations = "struct Light { direction: vec3f, color: vec3f }
        struct LightUniforms { lights: array<Light, 3>, ambient: f32 }
        @group(0) @binding(0) var<uniform> u: LightUniforms;";
    let config = r#"(lights: [(direction: (0, -2, 0))], uniforms: {"u": (ambient: 0.5)})"#;
    assert_on_gpu(
        declarations,
        config,
        &["u.lights[0].direction.y == -2", "u.ambient == 0.5"],
    );
}

#[test]
fn every_instance_of_a_large_grid_has_its_own_matrices() {
    let declarations = "struct Thing {
            model: mat4x4f, inv_model: mat4x4f, normal_matrix: mat4x4f, more: array<vec4f, 20>,
        }
        @group(0) @binding(0) var<storage> things: array<Thing>;
        fn placed(i: u32) -> bool {
            let x = 1499.5 - f32(i);
            return things[i].model[3].x == x
                && things[i].inv_model[3].x == -x
                && things[i].normal_matrix[3].x == 0;
        }";
    let config = "(grid: (count: (3000, 1, 1), spacing: 1))";
    let conditions = [
        "placed(0)",
        "placed(16)",
        "placed(17)",
        "placed(1025)",
        "placed(2999)",
    ];
    assert_on_gpu(declarations, config, &conditions);
}

#[test]
fn an_instances_mvp_includes_its_place_in_the_grid() {
    let declarations =
        "struct Thing { model: mat4x4f, model_view: mat4x4f, mvp: mat4x4f, inv_mvp: mat4x4f }
        struct Camera { view: mat4x4f, view_proj: mat4x4f, mvp: mat4x4f }
        @group(0) @binding(0) var<storage> things: array<Thing>;
        @group(0) @binding(1) var<uniform> camera: Camera;
        const POINT = vec4f(1, 2, 3, 1);
        fn is_near(a: vec4f, b: vec4f) -> bool { return distance(a, b) < 0.05; }
        fn placed(i: u32) -> bool {
            let world = things[i].model * POINT;
            return is_near(things[i].model_view * POINT, camera.view * world)
                && is_near(things[i].mvp * POINT, camera.view_proj * world)
                && is_near(things[i].inv_mvp * camera.view_proj * world, POINT);
        }";
    let conditions = [
        "placed(0)",
        "placed(16)",
        "placed(17)",
        "placed(39)",
        "is_near(camera.mvp * POINT, camera.view_proj * POINT)",
    ];
    assert_on_gpu(
        declarations,
        "(grid: (count: (40, 1, 1), spacing: 1))",
        &conditions,
    );
}

#[test]
fn a_hex_colour_that_a_shader_returns_is_shown_as_written() {
    let declarations = "struct Look {
            given: vec3f,
            own: vec3f, // @default(#804020)
            light_color: vec3f,
        }
        @group(0) @binding(0) var<uniform> look: Look;";
    let body = "return vec4f(look.given.r, look.own.g, look.light_color.b, 1);";
    let shader = fragment(declarations, body);
    let values = r##"lights: [(color: "#804020")], uniforms: {"look": (given: "#804020")}"##;
    for srgb in [true, false] {
        let picture = Project::with(&shader, &format!("(srgb: {srgb}, {values})")).render("");
        assert_near(picture.center(), [0x80, 0x40, 0x20]);
    }
}

#[test]
fn coord_runs_from_minus_one_to_one_and_is_named_as_a_guess() {
    let shader = "@fragment fn fs(@location(0) coord: vec2f) -> @location(0) vec4f {
            return vec4f(-coord.x, coord.y, 0, 1);
        }";
    let project = Project::with(shader, "(srgb: false)");
    let output = project.run("render s.wgsl -o out.png --size 4x4");
    output.expect(
        0,
        "by a guess, `fragment.coord` is the place in the picture",
    );
    assert_near(project.picture("out.png").at(0, 0), [191, 191, 0]);
}

#[test]
fn a_word_that_contains_clip_is_a_plain_uv() {
    let shader = "@fragment fn fs(@location(0) eclipse_uv: vec2f) -> @location(0) vec4f {
            return vec4f(eclipse_uv, 0, 1);
        }";
    let picture = Project::with(shader, "(srgb: false)").render("--size 4x4");
    assert_near(picture.at(0, 0), [32, 32, 0]);
}

/// Its position has no depth, and its colour is its `uv`.
const FLAT: &str = "struct Out { @builtin(position) clip: vec4f, @location(0) uv: vec2f }
    @vertex fn vs_flat(@location(0) position: vec2f, @location(1) uv: vec2f) -> Out {
        return Out(vec4f(position, 0, 1), uv);
    }
    @fragment fn fs_flat(in: Out) -> @location(0) vec4f { return vec4f(in.uv, 0, 1); }";

#[test]
fn a_position_with_no_depth_gets_a_quad_over_the_whole_picture() {
    let picture = Project::with(FLAT, "(srgb: false)").render("--size 4x4");
    assert_near(picture.at(0, 0), [32, 32, 0]);
    assert_near(picture.at(3, 3), [223, 223, 0]);
}

#[test]
fn a_named_mesh_goes_to_a_flat_stage_if_no_other_pass_draws_it() {
    let picture = Project::with(FLAT, r#"(mesh: "cube")"#).render("");
    assert_eq!(picture.at(0, 0), BACKGROUND);
}

#[test]
fn a_flat_stage_keeps_its_quad_if_another_pass_draws_the_mesh() {
    let on_mesh = "@fragment fn fs(@location(0) normal: vec3f) -> @location(0) vec4f {
            return vec4f(normal, 1);
        }";
    let config = r#"(
        srgb: false,
        mesh: "cube",
        passes: [(fragment: "mesh.wgsl"), (vertex: "vs_flat", fragment: "fs_flat")],
    )"#;
    let project = Project::new(&[("s.wgsl", FLAT), ("s.ron", config), ("mesh.wgsl", on_mesh)]);
    assert_near(project.render("--size 4x4").at(0, 0), [32, 32, 0]);
}

#[test]
fn a_zero_vector_inside_a_longer_one_is_drawn() {
    let declarations = "const FAR = array(vec4f(vec3f(), 1.0), vec4f(vec2f(), 1.0, 1.0));
        var<private> kept = vec4f(1.0, vec3f());";
    let body = "var own = vec4f(vec2f(), 0.0, 1.0);
        own.y = kept.x;
        return own + vec4f(vec2f(), 0.0, 1.0) + FAR[u32(p.x) / 99];";
    let picture = Project::with(&fragment(declarations, body), "()").render("");
    assert_eq!(picture.center(), GREEN);
}

#[test]
fn the_log_names_what_was_taken_for_granted() {
    let declarations = "struct Fog { far: f32 } @group(0) @binding(0) var<uniform> fog: Fog;
        @fragment fn blur() -> @location(0) vec4f { return vec4f(); }
        @compute @workgroup_size(1) fn seed() {}";
    let shader = fragment(
        declarations,
        "let depth = fog.far; // @show\n return vec4f();",
    );
    Project::with(&shader, "()")
        .run("render s.wgsl -o out.png --size 4x4")
        .expect(
            0,
            "the picture is the value that `// @show` marks at s.wgsl:6",
        )
        .expect(0, "by a guess, `fog.far` is the camera's far plane")
        .expect(0, "by a guess, `seed.once` is true")
        .expect(
            0,
            "by a guess, only `fs_main` is drawn: to draw `blur` too, list the `passes`",
        );
}
