//! Whether a field is padding depends on whether a shader reads it, and not on its name.

use super::*;

/// A shader whose buffer `data` is a struct `S` with these fields, and a function's body.
fn shader(fields: &str, body: &str) -> String {
    in_buffer(&format!("struct S {{ {fields} }} fn f() {{ {body} }}"), "S")
}

fn repr_c(fields: &str) -> String {
    format!("#[repr(C)] struct S {{ {fields} }}")
}

#[test]
fn a_field_over_padding_is_a_doubt_only_if_it_is_read() {
    let wgsl = |body| shader("a: vec3f, p0: f32", body);
    let rust = repr_c("a: [f32; 3], _pad0: f32");
    assert_eq!(findings(&wgsl("_ = data.a;"), &rust), ONE_MATCH);
    assert_finds(&wgsl("_ = data.p0;"), &rust, "`p0` reads Rust's padding");
}

#[test]
fn an_unread_field_does_not_hide_a_later_one_over_the_same_padding() {
    let wgsl = shader("a: vec2f, p0: f32, gain: f32", "_ = data.gain;");
    let rust = repr_c("a: [f32; 2], _pad: [f32; 2]");
    assert_finds(&wgsl, &rust, "`gain` reads Rust's padding");
}

const NAMED_LIKE_PADDING: &str = "size: f32, pad_left: f32, pad_top: f32";

#[test]
fn a_field_that_is_read_is_not_padding_whatever_its_name() {
    let body = "let copy = data; _ = copy.pad_left + copy.pad_top;";
    let wgsl = &shader(NAMED_LIKE_PADDING, body);
    let rust = |rest| repr_c(&format!("size: f32, {rest}"));
    assert_eq!(
        findings(wgsl, &rust("pad_left: f32, pad_top: f32")),
        ONE_MATCH
    );
    assert_finds(
        wgsl,
        &rust("pad_top: f32, pad_left: f32"),
        "`pad_left` and `pad_top` are swapped",
    );
    assert_finds(
        wgsl,
        &rust("pad_left: u32, pad_top: u32"),
        "`pad_left` is f32 against u32",
    );
    assert_finds(
        wgsl,
        &rust("_unused: [f32; 2]"),
        "`pad_left` reads Rust's padding",
    );
}

#[test]
fn a_field_that_is_named_like_padding_and_is_not_read_may_differ() {
    let wgsl = shader(NAMED_LIKE_PADDING, "_ = data.size;");
    let rust = repr_c("size: f32, pad_top: u32, pad_left: u32");
    assert_eq!(findings(&wgsl, &rust), ONE_MATCH);
}

#[test]
fn a_loops_counter_hides_a_variable_only_inside_the_loop() {
    let body = "for (var data = 0; data < 2; data++) {} _ = data.gain;";
    let wgsl = shader("size: f32, gain: f32", body);
    assert_finds(
        &wgsl,
        &repr_c("size: f32, _pad: f32"),
        "reads Rust's padding",
    );
}

#[test]
fn a_struct_that_is_stored_whole_is_read() {
    let wgsl = shader(
        "pad_left: f32, pad_top: f32, _pad: f32, size: f32",
        "kept = data;",
    ) + "@group(0) @binding(1) var<storage, read_write> kept: S;";
    let same = repr_c("pad_left: f32, pad_top: f32, _pad: u32, size: f32");
    let swapped = repr_c("pad_top: f32, pad_left: f32, _pad: f32, size: f32");
    assert_eq!(findings(&wgsl, &same), ONE_MATCH);
    assert_finds(&wgsl, &swapped, "are swapped");
}

#[test]
fn a_lane_over_padding_is_a_doubt_only_if_it_is_read() {
    let reading = |value| shader("tint: vec4f", &format!("_ = {value};"));
    let rust = &repr_c("tint: [f32; 3], _pad: f32");
    assert_eq!(findings(&reading("data.tint.rgb"), rust), ONE_MATCH);
    assert_finds(&reading("data.tint.a"), rust, "`tint` reads Rust's padding");
    assert_finds(
        &reading("data.tint * 2.0"),
        rust,
        "`tint` reads Rust's padding",
    );
}

#[test]
fn a_matrix_that_is_read_over_padded_columns_is_a_doubt() {
    let wgsl = shader("m: mat4x4f", "_ = data.m * vec4f(1);");
    assert_finds(
        &wgsl,
        &repr_c("m: glam::Affine3A"),
        "`m` reads Rust's padding",
    );
}

#[test]
fn small_rust_types_match_only_where_they_fill_a_whole_number() {
    let wgsl = |ty| shader(&format!("a: {ty}, b: f32"), "_ = data.a;");
    let rust = |ty| repr_c(&format!("a: {ty}, b: f32")) + "#[repr(u8)] enum Mode { On }";
    assert_eq!(findings(&wgsl("u32"), &rust("[u8; 4]")), ONE_MATCH);
    assert_eq!(
        findings(&wgsl("u32"), &rust("Mode, _pad: [u8; 3]")),
        ONE_MATCH
    );
    assert_finds(&wgsl("u32"), &rust("Mode"), "`a` reads Rust's padding");
    assert_finds(&wgsl("f32"), &rust("[u8; 4]"), "`a` is f32 against [u8; 4]");
}

/// Whether `command` takes `Fog.depth` to be read. Its own file does not read it, and the
/// only other shader is `main`.
#[track_caller]
fn sees_a_read_of_depth(main: &str, command: &str) -> bool {
    let library = "
        struct Fog { color: vec3f, depth: f32 }
        @group(0) @binding(0) var<uniform> fog: Fog;
        fn fog_color() -> vec3f { return fog.color; }";
    let project = Project::new(&[
        ("shaders/lib/fog.wgsl", library),
        ("shaders/main.wgsl", main),
        (
            "lib.rs",
            "#[repr(C)] struct Fog { color: [f32; 3], _pad: u32 }",
        ),
    ]);
    let output = project
        .run(&format!("{command} --rust lib.rs"))
        .expect(0, "");
    (output.stdout + &output.stderr).contains("`depth` reads Rust's padding")
}

#[test]
fn a_read_in_an_importer_counts_whichever_file_is_named() {
    let importer = fragment("import package::lib::fog::fog;", "return p * fog.depth;");
    for command in [
        "check shaders",
        "check shaders/main.wgsl",
        "check shaders/lib",
        "layout shaders/lib/fog.wgsl Fog",
    ] {
        assert!(sees_a_read_of_depth(&importer, command), "{command}");
    }
}

#[test]
fn a_read_in_a_file_that_is_joined_counts() {
    let joined = fragment("", "return p * fog.depth;");
    assert!(sees_a_read_of_depth(&joined, "check shaders --layout-only"));
}

#[test]
fn a_copy_in_another_file_counts_as_a_read() {
    let copier = "
        @group(0) @binding(1) var<storage, read_write> kept: Fog;
        fn keep() { kept = fog; }";
    assert!(sees_a_read_of_depth(copier, "check shaders --layout-only"));
}

#[test]
fn a_read_of_another_structs_field_does_not_count() {
    let other = fragment("struct Hit { depth: f32 }", "return p * Hit().depth;");
    assert!(!sees_a_read_of_depth(&other, "check shaders"));
}
