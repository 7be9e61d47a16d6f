//! A match can be relied on. These are the differences that must not pass, the things
//! that must not change a verdict, and the device limits that still hold beside `--rust`.

use super::*;

#[test]
fn a_name_with_one_more_word_is_the_same_field() {
    let wgsl = "near: f32, far: f32";
    assert_fields_match(wgsl, "near_plane: f32, far_plane: f32");
    assert_fields_differ(
        wgsl,
        "far_plane: f32, near_plane: f32",
        "`S` differs between WGSL and Rust: `near` and `far` are swapped",
    );
}

#[test]
fn a_name_that_ends_in_matrix_is_the_same_field() {
    assert_fields_differ(
        "world: mat4x4f, clip: mat4x4f",
        "clip_matrix: Mat4, world_matrix: Mat4",
        "`S` differs between WGSL and Rust: `world` and `clip` are swapped",
    );
}

#[test]
fn a_name_that_only_starts_alike_is_another_field() {
    assert_fields_match(
        "time: f32, gain: f32",
        "elapsed: f32, gain: f32, timeout: f32",
    );
}

#[test]
fn every_element_of_an_array_is_compared() {
    let wgsl = "a: f32, b: array<f32, 9000>";
    assert_fields_match(wgsl, "a: f32, c: [f32; 9000]");
    assert_fields_differ(
        wgsl,
        "a: f32, c: [f32; 5000], d: u32, e: [f32; 3999]",
        "`S` differs between WGSL and Rust: `b` is array<f32, 9000> against u32",
    );
}

#[test]
fn the_elements_of_a_runtime_sized_array_are_compared() {
    let wgsl = in_buffer("struct S { count: u32, items: array<f32> }", "S");
    let rust = "
        #[derive(ShaderType)]
        struct S { count: u32, #[shader(size(runtime))] items: Vec<u32> }";
    assert_finds(&wgsl, rust, "`items` is array<f32> against Vec<u32>");
}

#[test]
fn a_doubt_about_the_elements_does_not_hide_a_short_array() {
    let structs = "struct Cell { id: u32 } struct S { cells: array<Cell, 4>, last: f32 }";
    let rust = "
        #[repr(C)] struct Cell { id: i32 }
        #[repr(C)] struct S { cells: [Cell; 3], _pad: u32, last: f32 }";
    assert_finds(
        &in_buffer(structs, "S"),
        rust,
        "`cells` has 4 elements against 3",
    );
}

#[test]
fn a_wrapper_round_an_array_does_not_match_its_element() {
    let structs = "struct Dot { x: f32, y: f32 } struct DotBuffer { all: array<Dot> }";
    let rust = "#[repr(C)] struct Dot { x: f32, y: f32 }";
    assert_eq!(findings(&in_buffer(structs, "DotBuffer"), rust), ONE_MATCH);
}

#[test]
fn an_array_of_a_namesake_in_another_shader_changes_no_verdict() {
    let sun = "struct Lamp { power: f32 } @group(0) @binding(0) var<uniform> lamp: Lamp;";
    let rust = r#"
        const S: &str = include_str!("sun.wgsl");
        #[repr(C)] struct Lamp { power: f32, spare: f32 }"#;
    let street = "
        import package::lamps::Lamp;
        @group(0) @binding(0) var<storage> all_lamps: array<Lamp>;";
    let project = Project::new(&[
        ("sun.wgsl", &fragment(sun, "return p;")),
        ("sun.rs", rust),
        ("lamps.wgsl", "// @rust(none)\nstruct Lamp { at: vec4f }"),
        ("street.wgsl", street),
    ]);
    project.run("check . --rust .").expect(0, ONE_MATCH);
}

#[test]
fn an_unrelated_rust_file_changes_no_verdict() {
    let project = Project::new(&[
        ("s.wgsl", &in_buffer("struct Wind { speed: f32 }", "Wind")),
        ("src/lib.rs", "#[repr(C)] struct Wind { knots: u32 }"),
    ]);
    let alone = project.run("check . --rust src").expect(1, "1 differ");
    project.write("src/other.rs", "fn other() {}");
    assert_eq!(project.run("check . --rust src").stdout, alone.stdout);
}

#[test]
fn a_type_that_encase_would_panic_on_is_an_error_where_a_uniform_holds_it() {
    let project = Project::new(&[
        ("types.wgsl", "struct Glow { tint: vec4f, power: f32 }"),
        (
            "s.wgsl",
            "import package::types::Glow;\n@group(0) @binding(0) var<uniform> glow: Glow;",
        ),
        (
            "lib.rs",
            "#[derive(ShaderType)] struct Glow { tint: glam::Vec4, power: f32, _pad: [u32; 3] }",
        ),
    ]);
    for command in ["check . --rust .", "layout s.wgsl Glow --rust ."] {
        project
            .run(command)
            .expect(1, "`_pad` has a stride of 4")
            .expect(1, "help: in Rust, remove `_pad`\n");
    }
    project.edit("s.wgsl", "uniform", "storage");
    project.run("check . --rust .").expect(0, ONE_MATCH);
}

/// Asserts that `code` exceeds a limit of WebGPU, and that no limit is held against it
/// when the user names no device.
#[track_caller]
fn assert_only_a_named_device_refuses(code: &str, words: &str) {
    let wgsl = in_buffer(&format!("struct S {{ a: f32 }} {code}"), "S");
    let project = Project::new(&[
        ("s.wgsl", &wgsl),
        ("lib.rs", "#[repr(C)] struct S { a: f32 }"),
    ]);
    project
        .run("check s.wgsl --rust lib.rs --features webgpu")
        .expect(1, words);
    project
        .run("check s.wgsl --rust lib.rs")
        .expect(0, "0 errors");
}

#[test]
fn the_limit_on_invocations_holds_beside_rust() {
    let code = "@compute @workgroup_size(32, 16) fn c() {}";
    assert_only_a_named_device_refuses(code, "has 512 invocations");
}

#[test]
fn the_limit_on_vertex_inputs_holds_beside_rust() {
    let code = "@vertex fn v(@location(20) a: vec4f) -> @builtin(position) vec4f { return a; }";
    assert_only_a_named_device_refuses(code, "needs 21 vertex inputs");
}

#[test]
fn the_limit_on_colour_attachments_holds_beside_rust() {
    let code = "@fragment fn f() -> @location(9) vec4f { return vec4f(); }";
    assert_only_a_named_device_refuses(code, "needs 10 colour attachments");
}

#[test]
fn the_limit_on_bind_groups_holds_beside_rust() {
    let code = "
        @group(5) @binding(0) var<uniform> u: f32;
        @fragment fn f() -> @location(0) f32 { return u; }";
    assert_only_a_named_device_refuses(code, "needs 6 bind groups");
}

#[test]
fn the_limit_on_a_uniforms_size_holds_beside_rust() {
    let code = "
        @group(1) @binding(0) var<uniform> u: array<vec4f, 5000>;
        @fragment fn f() -> @location(0) vec4f { return u[0]; }";
    assert_only_a_named_device_refuses(code, "takes 80000 bytes");
}
