//! Uniforms, storage buffers, overrides and vertex inputs, supplied by reflection.

#![cfg(feature = "gpu")]

use crate::support::*;

/// Green if the condition holds on the GPU.
#[track_caller]
pub fn holds(declarations: &str, config: &str, condition: &str) {
    let shader = fragment(
        declarations,
        &format!("return select(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1), {condition});"),
    );
    assert_eq!(
        Project::with(&shader, config)
            .render("--size 40x20 --time 2.5 --frames 3..4 --fps 2")
            .center(),
        GREEN,
        "{condition}"
    );
}

#[test]
fn any_shape_is_filled_from_the_config() {
    let declarations = "struct Inner { on: u32, way: vec3f }
        struct All { scale: f32, turn: mat3x3f, inner: array<Inner, 2>, count: i32, tint: vec4f }
        @group(3) @binding(7) var<uniform> all: All;
        @group(1) @binding(0) var<uniform> bare: f32;
        @group(1) @binding(1) var<storage> list: array<vec2f>;";
    let config = r##"(uniforms: {"bare": 7, "list": [(1, 2), (3, 4), (5, 6)],
        "all": (turn: [(1, 2, 3), (4, 5, 6), (7, 8, 9)], inner: [None, (on: true, way: (1, 2, 3))], count: -4, tint: "#ff000080")})"##;
    holds(
        declarations,
        config,
        "all.scale == 1 && all.turn[2].y == 8 && all.inner[1].on == 1 && all.inner[1].way.z == 3 && all.inner[0].on == 0 && all.count == -4",
    );
    holds(
        declarations,
        config,
        "bare == 7 && arrayLength(&list) == 3 && list[2].y == 6 && all.tint.r == 1 && abs(all.tint.a - 0.5) < 0.01",
    );
}

#[test]
fn well_known_names_are_supplied_in_any_spelling() {
    let declarations = "struct G { u_time: f32, deltaTime: f32, frame: u32, iResolution: vec3f, mouse: vec2f, aspect: f32, key_a: f32 }
        struct Cam { position: vec3f, viewMatrix: mat4x4f, inv_view: mat4x4f, projection: mat4x4f, ViewProj: mat4x4f, inv_view_proj: mat4x4f, model: mat4x4f, normal_matrix: mat3x3f }
        @group(0) @binding(0) var<uniform> g: G; @group(0) @binding(1) var<uniform> camera: Cam;
        const V = vec4f(1, 2, 3, 1);";
    let config = "(camera: (position: (0, 0, 5), target: (0, 0, 0)))";
    holds(
        declarations,
        config,
        "g.u_time == 4 && g.deltaTime == 0.5 && g.frame == 3 && g.iResolution.x == 40 && g.mouse.y == 10 && g.aspect == 2 && g.key_a == 0",
    );
    holds(
        declarations,
        config,
        "camera.position.z == 5 && (camera.viewMatrix * V).z == -2 && distance(camera.inv_view * camera.viewMatrix * V, V) < 0.001",
    );
    holds(
        declarations,
        config,
        "distance(camera.projection * camera.viewMatrix * V, camera.ViewProj * V) < 0.001 && distance(camera.inv_view_proj * camera.ViewProj * V, V) < 0.01",
    );
    holds(
        declarations,
        config,
        "all(camera.model * V == V) && camera.normal_matrix[2].z == 1",
    );
}

#[test]
fn the_config_goes_before_a_comment_and_that_before_a_name() {
    let declarations = "struct U {\n time: f32, // @default(9)\n // @default(1, 2)\n pair: vec2f,\n other: f32,\n set_too: f32, // @default(3)\n base_color: vec3f,\n}\n@group(0) @binding(0) var<uniform> u: U;";
    holds(
        declarations,
        r#"(uniforms: {"u": (set_too: 4)})"#,
        "u.time == 9 && u.pair.y == 2 && u.other == 0 && u.set_too == 4 && u.base_color.b == 1",
    );
    Project::with(
        &fragment(declarations, "return vec4f(u.other, u.base_color);"),
        "()",
    )
    .run("render s.wgsl -o out.png")
    .expect(
        0,
        "only a default is known for `u.other` and `u.base_color`",
    );
}

#[test]
fn overrides_and_immediates_are_set() {
    let declarations = "@id(4) override steps: u32 = 1; override fancy: bool; override kept = 0.5; var<immediate> time: f32;";
    holds(
        declarations,
        r#"(overrides: {"steps": 6, "fancy": false})"#,
        "steps == 6 && !fancy && kept == 0.5 && time == 4",
    );
}

#[test]
fn a_value_that_does_not_fit_points_at_both_files() {
    let shader = fragment(
        "struct M { count: u32 }\n@group(0) @binding(0) var<uniform> m: M;",
        "return vec4f(f32(m.count));",
    );
    let expected = "\
error[config-type]: expected a whole number from 0 to 4294967295, found `-1.5`
 --> s.ron:1:26
  |
1 | (uniforms: {\"m\": (count: -1.5)})
  |                          ^^^^ write a whole number from 0 to 4294967295 here
  |
 ::: s.wgsl:1:12
  |
1 | struct M { count: u32 }
  |            ----- it fills this u32

1 shader: 1 error, 0 warnings
";
    assert_eq!(
        Project::with(&shader, r#"(uniforms: {"m": (count: -1.5)})"#)
            .run("check s.wgsl")
            .stdout,
        expected
    );
    Project::with(&shader, r#"(uniforms: {"mm": 1})"#)
        .run("check s.wgsl")
        .expect(
            0,
            "warning[config-unused]: no shader has a buffer named `mm`",
        );
}

#[test]
fn vertex_inputs_go_by_name_before_location() {
    let shader = "struct Out { @builtin(position) clip: vec4f, @location(0) color: vec3f }
        @group(0) @binding(0) var<uniform> mvp: mat4x4f;
        @vertex fn vs(@location(0) normal: vec3f, @location(1) tex_coords: vec2f, @location(5) position: vec4f, @location(2) tangent: vec3f, @location(9) id: u32) -> Out {
            return Out(mvp * position, vec3f(tangent.x * f32(id + 1), tex_coords.y, normal.z));
        }
        @fragment fn fs(in: Out) -> @location(0) vec4f { return vec4f(in.color, 1.0); }";
    assert_near(
        Project::with(shader, "(camera: (position: (0, 0, 3)))")
            .render("--size 33x33")
            .center(),
        [255, 188, 255],
    );
}

#[test]
fn a_fragment_stage_alone_covers_the_picture_or_is_drawn_on_the_mesh() {
    let picture = Project::with(&plain("uv, 0.5"), "()").render("--size 101x37");
    assert_eq!(picture.0.dimensions(), (101, 37));
    assert_near(
        picture.at(100, 0),
        [srgb(100.5 / 101.0), srgb(0.5 / 37.0), 188],
    );
    let on_mesh = "@fragment fn fs(@location(2) world_normal: vec3f) -> @location(0) vec4f { return vec4f(world_normal, 1.0); }";
    let picture = Project::with(on_mesh, "(camera: (position: (0, 0, 3)))").render("");
    assert_eq!((picture.center(), picture.at(0, 0)), (BLUE, BACKGROUND));
    assert_near(
        Project::with(&plain("0.5, 0.5, 0.5"), "(srgb: false)")
            .render("")
            .center(),
        [128; 3],
    );
}

#[test]
fn show_puts_a_value_of_a_called_function_on_the_screen() {
    let show = |line: &str| {
        let shader = fragment(
            &format!("fn inner(x: f32) -> f32 {{\n{line}\nreturn x; }}"),
            "return vec4f(inner(0.25), 0, 0, 1);",
        );
        Project::with(&shader, "()").render("").center()
    };
    assert_near(show("let a = x * 2.0; // @show"), [188; 3]);
    assert_near(show("let a = vec2f(x, 2.0) < vec2f(1.0); // @show"), RED);
    assert_near(show("var a = vec3f(); // @show\na.b = x * 4.0;"), BLUE);
    assert_near(show("// let a = x; // @show"), [srgb(0.25), 0, 0]);
    Project::with(
        &fragment("", "let m = mat2x2f(p.xy, p.zw); // @show\nreturn p;"),
        "()",
    )
    .run("check s.wgsl")
    .expect(1, "`m` cannot be shown");
}
