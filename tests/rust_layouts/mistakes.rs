//! The classic mistakes are found, and what only looks like one is not.

use super::*;

#[test]
fn a_scalar_follows_a_vec3_with_no_padding() {
    let wgsl = "center: vec3f, radius: f32";
    assert_fields_match(wgsl, "center: [f32; 3], radius: f32");
    assert_fields_differ(
        wgsl,
        "center: [f32; 3], _pad: f32, radius: f32, _more: [f32; 3]",
        "`S` is 16 bytes in WGSL and 32 in Rust: `radius` is at byte 12 against 16",
    );
}

#[test]
fn a_vec3_that_serves_as_padding_is_aligned_too() {
    assert_fields_differ(
        "a: vec4f, b: u32, pad: vec3u",
        "a: [f32; 4], b: u32, pad: [u32; 3]",
        "`S` is 48 bytes in WGSL and 32 in Rust: `S` ends 16 bytes early in Rust",
    );
}

#[test]
fn a_vec2_is_aligned_to_8_bytes() {
    assert_fields_differ(
        "seed: u32, extent: vec2u",
        "seed: u32, extent: [u32; 2]",
        "`S` is 16 bytes in WGSL and 12 in Rust: `extent` is at byte 8 against 4",
    );
}

#[test]
fn a_mat3x3_with_packed_columns_differs() {
    let message = "`S` is 48 bytes in WGSL and 36 in Rust: `m` has a stride of 16 against 12";
    assert_fields_differ("m: mat3x3f", "m: [[f32; 3]; 3]", message);
    assert_fields_differ("m: mat3x3f", "m: Mat3", message);
}

#[test]
fn a_mat3x3_with_padded_columns_matches() {
    assert_fields_match("m: mat3x3f", "m: [[f32; 4]; 3]");
    assert_fields_match("m: mat3x3f", "m: Mat3A");
}

#[test]
fn encase_pads_the_columns_of_a_mat3() {
    let wgsl = in_buffer("struct S { m: mat3x3f }", "S");
    assert_finds(
        &wgsl,
        "#[derive(ShaderType)] struct S { m: glam::Mat3 }",
        "1 match",
    );
}

#[test]
fn a_transposed_matrix_differs_though_it_has_the_same_size() {
    assert_fields_differ(
        "m: mat3x4f",
        "m: [[f32; 3]; 4]",
        "`S` differs between WGSL and Rust: `m` has a stride of 16 against 12",
    );
}

#[test]
fn swapped_fields_of_one_type_are_found() {
    assert_fields_differ(
        "speed: f32, size: f32",
        "size: f32, speed: f32",
        "`S` differs between WGSL and Rust: `speed` and `size` are swapped",
    );
}

#[test]
fn swapped_fields_are_found_in_any_spelling() {
    assert_fields_differ(
        "view_pos: vec4f, light_color: vec4f",
        "light_colour: Vec4, view_position: Vec4",
        "`S` differs between WGSL and Rust: `view_pos` and `light_color` are swapped",
    );
}

#[test]
fn a_field_over_padding_is_found() {
    let wgsl = in_buffer("struct S { a: vec3f, gain: f32 }", "S");
    let rust = "#[repr(C)] struct S { a: [f32; 3], _pad: u32 }";
    assert_finds(&wgsl, rust, "`gain` reads Rust's padding");
}

#[test]
fn a_float_against_an_integer_differs() {
    assert_fields_differ(
        "count: f32",
        "count: u32",
        "`S` differs between WGSL and Rust: `count` is f32 against u32",
    );
}

#[test]
fn glam_aligns_a_vec4_and_not_a_uvec4() {
    assert_fields_match("a: f32, b: vec4f", "a: f32, b: Vec4");
    assert_fields_differ(
        "a: f32, b: vec4u",
        "a: f32, b: UVec4",
        "`S` is 32 bytes in WGSL and 20 in Rust: `b` is at byte 16 against 4",
    );
}

#[test]
fn scalar_math_in_the_manifest_takes_glams_alignment_away() {
    let project = Project::new(&[
        (
            "Cargo.toml",
            "[dependencies.glam]\nfeatures = ['bytemuck', 'scalar-math']",
        ),
        ("s.wgsl", &in_buffer("struct S { a: f32, b: vec4f }", "S")),
        (
            "src/lib.rs",
            "#[repr(C)] struct S { a: f32, b: glam::Vec4 }",
        ),
    ]);
    project
        .run("check . --rust .")
        .expect(1, "`b` is at byte 16 against 4");
}

#[test]
fn an_element_of_an_array_needs_the_padding_at_its_end() {
    let wgsl = in_buffer("struct S { a: vec3u, b: f32, c: u32 }", "array<S>");
    let rust = "#[repr(C)] struct S { a: [u32; 3], b: f32, c: u32 }";
    assert_finds(&wgsl, rust, "has a stride of 32 against 20");
}

#[test]
fn other_spellings_and_flat_arrays_match() {
    assert_fields_match(
        "view_pos: vec4f, viewProj: mat4x4f",
        "view_position: [f32; 3], _p: u32, view_proj: [f32; 16]",
    );
}

#[test]
fn a_renamed_field_and_more_fields_in_rust_match() {
    assert_fields_match(
        "position: vec4f, gain: f32, other: f32",
        "position: [f32; 3], index: u32, gain: f32, renamed: f32, unread: [f32; 10]",
    );
}

#[test]
fn packed_bytes_and_a_split_vector_match() {
    assert_fields_match(
        "color: u32, _pad0: u32, extent: vec2f",
        "color: [u8; 4], unused: f32, width: f32, height: f32",
    );
}

#[test]
fn a_vertex_input_is_not_held_to_the_rules_of_buffers() {
    let structs = "
        struct Vertex { @location(0) position: vec3f, @location(1) normal: vec3f }
        struct S { a: f32 }";
    let rust = "
        #[repr(C)] struct Vertex { position: [f32; 3], normal: [f32; 3] }
        #[repr(C)] struct S { a: f32 }";
    assert_eq!(findings(&in_buffer(structs, "S"), rust), ONE_MATCH);
}

#[test]
fn encase_writes_what_a_reference_points_to() {
    let wgsl = in_buffer("struct S { tint: vec3f, items: array<u32> }", "S");
    let rust = "struct S<'a> { tint: &'a glam::Vec3, #[shader(size(runtime))] items: &'a [u32] }";
    assert_eq!(
        findings(&wgsl, &format!("#[derive(ShaderType)] {rust}")),
        ONE_MATCH
    );
    assert_finds(
        &wgsl,
        &format!("#[repr(C)] {rust}"),
        "a field's type is a reference",
    );
}

#[test]
fn nagas_dropped_align_is_told() {
    let wgsl = in_buffer(
        "struct S { @align(16) a: u32 }\nstruct T { a: u32, b: S }",
        "T",
    );
    let rust = "
        #[derive(ShaderType)] struct S { #[align(16)] a: u32 }
        #[derive(ShaderType)] struct T { a: u32, b: S }";
    assert_finds(
        &wgsl,
        rust,
        "naga puts `b` at byte 4, and the WGSL specification at 16",
    );
    assert_finds(&wgsl, rust, "`b` is at byte 4 against 16");
}

/// Asserts that the shader gets naga's error and the comparison's, or with
/// `--layout-only` just the comparison's.
#[track_caller]
fn assert_compared_though_invalid(wgsl: &str) {
    let project = Project::new(&[
        ("s.wgsl", wgsl),
        ("common.wgsl", "alias Pair = vec2f;"),
        ("lib.rs", "#[repr(C)] struct S { a: f32, b: [f32; 2] }"),
    ]);
    project
        .run("check . --rust lib.rs")
        .expect(1, "2 errors")
        .expect(1, "`b` is at byte 8 against 4");
    project
        .run("check . --rust lib.rs --layout-only")
        .expect(1, "1 error,");
}

#[test]
fn structs_are_compared_in_a_file_with_preprocessor_lines() {
    assert_compared_though_invalid(
        "#import engine::view
        struct S { a: f32, b: vec2f }
        @group(#{GROUP}) @binding(0) var<uniform> s: S;
        #ifdef X
        fn f() {
        #endif
        }",
    );
}

#[test]
fn structs_are_compared_in_a_file_with_old_syntax() {
    assert_compared_though_invalid(
        "[[block]]
        struct S { a: f32; b: vec2<f32>; };
        [[group(0), binding(0)]] var<uniform> s: S;",
    );
}

#[test]
fn structs_are_compared_in_a_file_that_is_joined_to_others() {
    assert_compared_though_invalid(
        "struct S { a: f32, b: Pair }
        @group(0) @binding(0) var<uniform> s: S;
        fn f() { joined_later(); }",
    );
}
