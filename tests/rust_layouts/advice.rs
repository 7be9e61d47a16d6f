//! A finding names its cause, and its `help:` line is a whole way out.

use super::*;

const THREE_VECTORS: &str = "a: vec3f, b: vec3f, c: vec3f";
const THREE_ARRAYS: &str = "{ a: [f32; 3], b: [f32; 3], c: [f32; 3] }";

/// Checks a WGSL struct `Dust` with these fields against a Rust file.
fn check_dust(fields: &str, rust: &str) -> Output {
    let shader = in_buffer(&format!("struct Dust {{ {fields} }}"), "Dust");
    Project::new(&[("s.wgsl", &shader), ("lib.rs", rust)]).run("check s.wgsl --rust lib.rs")
}

/// Checks a uniform with one field, and no Rust.
fn check_uniform(field: &str) -> Output {
    let shader = format!("struct S {{ {field} }} @group(0) @binding(0) var<uniform> s: S;");
    Project::with(&shader, "()").run("check s.wgsl")
}

#[test]
fn a_finding_points_at_both_files_and_proposes_a_fix() {
    let wgsl = "struct Params {\n    seed: u32,\n    extent: vec2u,\n}";
    let rust = "#[repr(C)]\nstruct GpuParams {\n    seed: u32,\n    extent: [u32; 2],\n}\n";
    let project = Project::new(&[("s.wgsl", &in_buffer(wgsl, "Params")), ("src/gpu.rs", rust)]);
    let expected = "\
error[layout-mismatch]: `Params` is 16 bytes in WGSL and 12 in Rust: `extent` is at byte 8 against 4
 --> s.wgsl:3:5
  |
3 |     extent: vec2u,
  |     ^^^^^^ vec2<u32> at byte 8 in WGSL
  |
 ::: src/gpu.rs:4:5
  |
4 |     extent: [u32; 2],
  |     ------ [u32; 2] at byte 4 in Rust
  |
  = field   WGSL              Rust (repr(C))
    seed    u32        at  0  u32             at  0
    extent  vec2<u32>  at  8  [u32; 2]        at  4
  = note: the first difference is at byte 4: WGSL aligns vec2<u32> to 8 bytes, and repr(C) aligns [u32; 2] to 4 bytes
  = help: in Rust, add `_pad_at_4: u32` before `extent`

1 shader: 1 error, 0 warnings; 1 struct: 0 match, 1 differ, 0 could not be judged
";
    assert_eq!(
        project.run("check s.wgsl --rust src").expect(1, "").stdout,
        expected
    );
    let map = "\
Params (s.wgsl:1): 16 bytes, aligned to 8
GpuParams (src/gpu.rs:2): 12 bytes in Rust
byte  size  WGSL               size  Rust (repr(C))
   0     4  seed: u32             4  seed: u32
   4     4  (padding)             8  extent: [u32; 2]
   8     8  extent: vec2<u32>

";
    assert_eq!(
        project
            .run("layout s.wgsl Params --rust src")
            .expect(1, "layout-mismatch")
            .stdout,
        map
    );
}

#[test]
fn all_the_padding_is_added_at_once() {
    let help = "help: in Rust, add `_pad_at_12: u32` before `b`, `_pad_at_28: u32` before `c` \
                and `_pad_at_44: u32` at the end\n";
    check_dust(
        THREE_VECTORS,
        &format!("#[repr(C)] struct Dust {THREE_ARRAYS}"),
    )
    .expect(1, help);
}

#[test]
fn a_forgotten_repr_c_is_named() {
    check_dust(THREE_VECTORS, &format!("struct GpuDust {THREE_ARRAYS}"))
        .expect(1, "`GpuDust` has neither `#[repr(C)]`");
}

#[test]
fn a_vector_that_is_too_wide_gets_a_narrower_type() {
    check_dust(
        "a: vec3f, k: f32",
        "#[repr(C)] struct Dust { a: glam::Vec3A, k: f32 }",
    )
    .expect(1, "help: make it `a: [f32; 3]` in Rust");
}

#[test]
fn a_usize_gets_a_type_of_fixed_size() {
    check_dust("a: u32", "#[repr(C)] struct Dust { a: usize }")
        .expect(1, "help: use `u32` or `i32`");
}

#[test]
fn an_array_of_scalars_in_a_uniform_gets_vectors() {
    check_uniform("weights: array<f32, 4>")
        .expect(1, "error[layout-rule]: `weights`")
        .expect(1, "array<vec4f, 1>");
}

#[test]
fn a_bool_in_a_uniform_gets_an_integer() {
    check_uniform("weights: bool")
        .expect(1, "error[layout-rule]: `weights`")
        .expect(1, "use `u32`");
}

#[test]
fn a_uniform_that_wgsl_refuses_is_not_mended_in_rust() {
    let wgsl = "struct S { taps: array<f32, 4> } @group(0) @binding(0) var<uniform> s: S;";
    let rust = "#[derive(ShaderType)] struct S { taps: [f32; 4] }";
    let help = "help: use `var<storage>`, since a uniform cannot hold `taps`\n";
    Project::new(&[("s.wgsl", wgsl), ("lib.rs", rust)])
        .run("check . --rust .")
        .expect(1, help);
}

#[test]
fn padding_for_a_bevy_material_joins_its_binding() {
    let wgsl = "struct Haze { level: f32, _a: f32 } @group(2) @binding(3) var<uniform> haze: Haze;";
    let rust = "#[derive(AsBindGroup)] struct Haze { #[uniform(3)] level: f32 }";
    Project::new(&[("s.wgsl", wgsl), ("lib.rs", rust)])
        .run("check . --rust .")
        .expect(
            1,
            "help: in Rust, add `#[uniform(3)] _pad_at_4: u32` at the end\n",
        );
}
