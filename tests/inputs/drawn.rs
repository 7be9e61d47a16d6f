//! The values of inputs, checked by shaders on the GPU.

use crate::support::*;

/// Asserts that each WGSL condition holds in a fragment stage. The frame's number is 3, the
/// time is 4 seconds, and the picture has 40 by 20 pixels. The first condition is tried in
/// the middle pixel, and each further one in the next column.
#[track_caller]
pub fn assert_on_gpu(declarations: &str, config: &str, conditions: &[&str]) {
    let mut body = String::from("var holds = false;");
    for (column, condition) in (20..).zip(conditions) {
        body += &format!("\nif u32(p.x) == {column} {{ holds = {condition}; }}");
    }
    body += "\nreturn select(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1), holds);";
    let project = Project::with(&fragment(declarations, &body), config);
    let picture = project.render("--size 40x20 --time 2.5 --frames 3..4 --fps 2");
    for (column, condition) in (20..).zip(conditions) {
        assert_eq!(picture.at(column, 10), GREEN, "{condition}");
    }
}

#[test]
fn any_shape_is_filled_from_the_config() {
    let declarations = "struct Inner { on: u32, way: vec3f }
        struct All { scale: f32, turn: mat3x3f, inner: array<Inner, 2>, count: i32, tint: vec4f }
        @group(3) @binding(7) var<uniform> all: All;
        @group(1) @binding(0) var<uniform> bare: f32;
        @group(1) @binding(1) var<storage> list: array<vec2f>;";
    let config = r##"(uniforms: {
        "bare": 7,
        "list": [(1, 2), (3, 4), (5, 6)],
        "all": (
            turn: [(1, 2, 3), (4, 5, 6), (7, 8, 9)],
            inner: [None, (on: true, way: (1, 2, 3))],
            count: -4,
            tint: "#ff000080",
        ),
    })"##;
    let conditions = [
        "all.scale == 1",
        "all.turn[2].y == 8",
        "all.inner[0].on == 0",
        "all.inner[1].on == 1 && all.inner[1].way.z == 3",
        "all.count == -4",
        "all.tint.r == 1 && abs(all.tint.a - 0.5) < 0.01",
        "bare == 7",
        "arrayLength(&list) == 3 && list[2].y == 6",
    ];
    assert_on_gpu(declarations, config, &conditions);
}

#[test]
fn the_clock_the_size_and_the_pointer_are_supplied_in_any_spelling() {
    let declarations = "struct G {
            u_time: f32, deltaTime: f32, frame: u32, iResolution: vec3f, mouse: vec2f,
            aspect: f32, key_a: f32,
        }
        @group(0) @binding(0) var<uniform> g: G;";
    let conditions = [
        "g.u_time == 4",
        "g.deltaTime == 0.5",
        "g.frame == 3",
        "g.iResolution.x == 40",
        "g.mouse.y == 10",
        "g.aspect == 2",
        "g.key_a == 0",
    ];
    assert_on_gpu(declarations, "()", &conditions);
}

#[test]
fn the_cameras_matrices_agree_with_one_another() {
    let declarations = "struct Cam {
            position: vec3f, viewMatrix: mat4x4f, inv_view: mat4x4f, projection: mat4x4f,
            ViewProj: mat4x4f, inv_view_proj: mat4x4f, model: mat4x4f, normal_matrix: mat3x3f,
        }
        @group(0) @binding(1) var<uniform> camera: Cam;
        const V = vec4f(1, 2, 3, 1);";
    let config = "(camera: (position: (0, 0, 5), target: (0, 0, 0)))";
    let conditions = [
        "camera.position.z == 5",
        "(camera.viewMatrix * V).z == -2",
        "distance(camera.inv_view * camera.viewMatrix * V, V) < 0.001",
        "distance(camera.projection * camera.viewMatrix * V, camera.ViewProj * V) < 0.001",
        "distance(camera.inv_view_proj * camera.ViewProj * V, V) < 0.01",
        "all(camera.model * V == V)",
        "camera.normal_matrix[2].z == 1",
    ];
    assert_on_gpu(declarations, config, &conditions);
}

const WITH_COMMENTS: &str = "struct U {
        time: f32, // @default(9)
        // @default(1, 2)
        pair: vec2f,
        other: f32,
        set_too: f32, // @default(3)
        base_color: vec3f,
    }
    @group(0) @binding(0) var<uniform> u: U;";

#[test]
fn the_config_goes_before_a_comment_and_that_before_a_name() {
    let conditions = [
        "u.set_too == 4",
        "u.time == 9",
        "u.pair.y == 2",
        "u.other == 0",
        "u.base_color.b == 1",
    ];
    assert_on_gpu(
        WITH_COMMENTS,
        r#"(uniforms: {"u": (set_too: 4)})"#,
        &conditions,
    );
}

#[test]
fn the_log_names_the_fields_that_nothing_sets() {
    let shader = fragment(WITH_COMMENTS, "return vec4f(u.other, u.base_color);");
    let output = Project::with(&shader, "()").run("render s.wgsl -o out.png --size 4x4");
    output.expect(
        0,
        "nothing sets `u.other` and `u.base_color`, so they have default values",
    );
}

#[test]
fn overrides_and_immediates_are_set() {
    let declarations = "@id(4) override steps: u32 = 1;
        override fancy: bool;
        override kept = 0.5;
        var<immediate> time: f32;";
    let config = r#"(overrides: {"steps": 6, "fancy": false})"#;
    assert_on_gpu(
        declarations,
        config,
        &["steps == 6", "!fancy", "kept == 0.5", "time == 4"],
    );
}

const FROM_THE_FRONT: &str = "(camera: (position: (0, 0, 3)))";

#[test]
fn vertex_inputs_go_by_name_before_location() {
    let shader = "struct Out { @builtin(position) clip: vec4f, @location(0) color: vec3f }
        @group(0) @binding(0) var<uniform> mvp: mat4x4f;
        @vertex fn vs(
            @location(0) normal: vec3f, @location(1) tex_coords: vec2f,
            @location(5) position: vec4f, @location(2) tangent: vec3f, @location(9) id: u32,
        ) -> Out {
            return Out(mvp * position, vec3f(tangent.x * f32(id + 1), tex_coords.y, normal.z));
        }
        @fragment fn fs(in: Out) -> @location(0) vec4f { return vec4f(in.color, 1.0); }";
    let picture = Project::with(shader, FROM_THE_FRONT).render("--size 33x33");
    assert_near(picture.center(), [255, 188, 255]);
}

#[test]
fn a_fragment_stage_that_takes_only_a_uv_covers_the_picture() {
    let picture = Project::with(&plain("uv, 0.5"), "()").render("--size 101x37");
    assert_eq!(picture.0.dimensions(), (101, 37));
    assert_near(
        picture.at(100, 0),
        [srgb(100.5 / 101.0), srgb(0.5 / 37.0), 188],
    );
}

#[test]
fn a_fragment_stage_that_takes_a_normal_is_drawn_on_the_mesh() {
    let shader = "@fragment fn fs(@location(2) world_normal: vec3f) -> @location(0) vec4f {
            return vec4f(world_normal, 1.0);
        }";
    let picture = Project::with(shader, FROM_THE_FRONT).render("");
    assert_eq!(picture.center(), BLUE);
    assert_eq!(picture.at(0, 0), BACKGROUND);
}

#[test]
fn without_srgb_a_colour_is_written_as_it_is() {
    let picture = Project::with(&plain("0.5, 0.5, 0.5"), "(srgb: false)").render("");
    assert_near(picture.center(), [128; 3]);
}

/// The colour of a shader that calls a function with these lines in it, with `x` at 0.25.
fn color_with(lines: &str) -> [u8; 3] {
    let function = format!("fn inner(x: f32) -> f32 {{\n{lines}\nreturn x; }}");
    let shader = fragment(&function, "return vec4f(inner(0.25), 0, 0, 1);");
    Project::with(&shader, "()").render("").center()
}

#[test]
fn show_puts_a_number_of_a_called_function_on_the_screen_as_grey() {
    assert_near(color_with("let a = x * 2.0; // @show"), [188; 3]);
}

#[test]
fn show_takes_booleans() {
    assert_near(
        color_with("let a = vec2f(x, 2.0) < vec2f(1.0); // @show"),
        RED,
    );
}

#[test]
fn show_takes_the_last_value_of_a_variable() {
    assert_near(
        color_with("var a = vec3f(); // @show\na.b = x * 4.0;"),
        BLUE,
    );
}

#[test]
fn show_does_nothing_in_a_line_that_is_commented_out() {
    assert_near(color_with("// let a = x; // @show"), [srgb(0.25), 0, 0]);
}
