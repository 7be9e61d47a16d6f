//! `--rust`: the structs of a user's own project, read from source.

#![cfg(feature = "gpu")]

mod proof;

use crate::support::*;

fn in_buffer(structs: &str, ty: &str) -> String {
    format!("{structs}\n@group(0) @binding(0) var<storage> data: {ty};\n")
}

fn short(wgsl: &str, rust: &str) -> String {
    let output = Project::new(&[("s.wgsl", wgsl), ("src/lib.rs", rust)])
        .run("check s.wgsl --rust src --format short");
    let findings = output
        .stdout
        .lines()
        .map(|line| line.split_once("]: ").unwrap().1);
    findings
        .chain([output
            .stderr
            .trim_end()
            .split_once(": ")
            .unwrap()
            .1
            .split_once("; ")
            .unwrap()
            .1])
        .collect::<Vec<_>>()
        .join("\n")
}

#[track_caller]
fn judge(wgsl: &str, rust: &str, finding: &str) {
    let found = short(
        &in_buffer(&format!("struct S {{ {wgsl} }}"), "S"),
        &format!("use glam::*;\n#[repr(C)] struct S {{ {rust} }}"),
    );
    let expected = if finding.is_empty() {
        "1 struct: 1 match, 0 differ".into()
    } else {
        format!("{finding}\n1 struct: 0 match, 1 differ")
    };
    assert_eq!(found, expected + ", 0 could not be judged");
}

#[test]
fn encase_writes_what_a_reference_points_to() {
    let wgsl = in_buffer("struct S { tint: vec3f, items: array<u32> }", "S");
    let rust = "struct S<'a> { tint: &'a glam::Vec3, #[shader(size(runtime))] items: &'a [u32] }";
    assert_eq!(
        short(&wgsl, &format!("#[derive(ShaderType)] {rust}")),
        "1 struct: 1 match, 0 differ, 0 could not be judged"
    );
    assert!(short(&wgsl, &format!("#[repr(C)] {rust}")).contains("a field's type is a reference"));
}

#[test]
fn a_field_over_padding_is_a_doubt_only_if_it_is_read() {
    let rust = "#[repr(C)] struct S { a: [f32; 3], _pad0: f32 }";
    let reading = |field| {
        in_buffer(
            &format!("struct S {{ a: vec3f, p0: f32 }} fn f() {{ _ = data.{field}; }}"),
            "S",
        )
    };
    assert_eq!(
        short(&reading("a"), rust),
        "1 struct: 1 match, 0 differ, 0 could not be judged"
    );
    assert!(short(&reading("p0"), rust).contains("`p0` reads Rust's padding"));
    let later = in_buffer(
        "struct S { a: vec2f, p0: f32, gain: f32 } fn f() { _ = data.gain; }",
        "S",
    );
    let padded = "#[repr(C)] struct S { a: [f32; 2], _pad: [f32; 2] }";
    assert!(short(&later, padded).contains("`gain` reads Rust's padding"));
}

#[test]
fn the_advice_is_whole_and_names_the_cause() {
    let advice = |wgsl: &str, rust: &str, words: &str| {
        let shader = in_buffer(&format!("struct Dust {{ {wgsl} }}"), "Dust");
        Project::new(&[("s.wgsl", &shader), ("lib.rs", rust)])
            .run("check s.wgsl --rust lib.rs")
            .expect(1, words);
    };
    let (three, arrays) = (
        "a: vec3f, b: vec3f, c: vec3f",
        "{ a: [f32; 3], b: [f32; 3], c: [f32; 3] }",
    );
    advice(
        three,
        &format!("#[repr(C)] struct Dust {arrays}"),
        "help: in Rust, add `_pad_at_12: u32` before `b`, `_pad_at_28: u32` before `c` and `_pad_at_44: u32` at the end\n",
    );
    advice(
        three,
        &format!("struct GpuDust {arrays}"),
        "`GpuDust` has neither `#[repr(C)]`",
    );
    advice(
        "a: vec3f, k: f32",
        "#[repr(C)] struct Dust { a: glam::Vec3A, k: f32 }",
        "help: make it `a: [f32; 3]` in Rust",
    );
    advice(
        "a: u32",
        "#[repr(C)] struct Dust { a: usize }",
        "help: use `u32` or `i32`",
    );
}

#[test]
fn the_classic_mistakes_are_found() {
    judge(
        "center: vec3f, radius: f32",
        "center: [f32; 3], _pad: f32, radius: f32, _more: [f32; 3]",
        "`S` is 16 bytes in WGSL and 32 in Rust: `radius` is at byte 12 against 16",
    );
    judge(
        "center: vec3f, radius: f32",
        "center: [f32; 3], radius: f32",
        "",
    );
    judge(
        "a: vec4f, b: u32, pad: vec3u",
        "a: [f32; 4], b: u32, pad: [u32; 3]",
        "`S` is 48 bytes in WGSL and 32 in Rust: `S` ends 16 bytes early in Rust",
    );
    judge(
        "seed: u32, extent: vec2u",
        "seed: u32, extent: [u32; 2]",
        "`S` is 16 bytes in WGSL and 12 in Rust: `extent` is at byte 8 against 4",
    );
    judge(
        "m: mat3x3f",
        "m: [[f32; 3]; 3]",
        "`S` is 48 bytes in WGSL and 36 in Rust: `m` has a stride of 16 against 12",
    );
    judge(
        "m: mat3x3f",
        "m: Mat3",
        "`S` is 48 bytes in WGSL and 36 in Rust: `m` has a stride of 16 against 12",
    );
    judge("m: mat3x3f", "m: [[f32; 4]; 3]", "");
    judge("m: mat3x3f", "m: Mat3A", "");
    judge(
        "speed: f32, size: f32",
        "size: f32, speed: f32",
        "`S` differs between WGSL and Rust: `speed` and `size` are swapped",
    );
    judge(
        "view_pos: vec4f, light_color: vec4f",
        "light_colour: Vec4, view_position: Vec4",
        "`S` differs between WGSL and Rust: `view_pos` and `light_color` are swapped",
    );
    judge(
        "m: mat3x4f",
        "m: [[f32; 3]; 4]",
        "`S` differs between WGSL and Rust: `m` has a stride of 16 against 12",
    );
    assert!(
        short(
            &in_buffer("struct S { a: vec3f, gain: f32 }", "S"),
            "#[repr(C)] struct S { a: [f32; 3], _pad: u32 }"
        )
        .contains("`gain` reads Rust's padding")
    );
    judge(
        "count: f32",
        "count: u32",
        "`S` differs between WGSL and Rust: `count` is f32 against u32",
    );
    judge("a: f32, b: vec4f", "a: f32, b: Vec4", "");
    judge(
        "a: f32, b: vec4u",
        "a: f32, b: UVec4",
        "`S` is 32 bytes in WGSL and 20 in Rust: `b` is at byte 16 against 4",
    );
    let element = in_buffer("struct S { a: vec3u, b: f32, c: u32 }", "array<S>");
    assert!(
        short(
            &element,
            "#[repr(C)] struct S { a: [u32; 3], b: f32, c: u32 }"
        )
        .contains("has a stride of 32 against 20")
    );
    assert!(
        short(
            &in_buffer("struct S { m: mat3x3f }", "S"),
            "#[derive(ShaderType)] struct S { m: glam::Mat3 }"
        )
        .contains("1 match")
    );
}

#[test]
fn what_only_looks_different_is_no_finding() {
    judge(
        "view_pos: vec4f, viewProj: mat4x4f",
        "view_position: [f32; 3], _p: u32, view_proj: [f32; 16]",
        "",
    );
    judge(
        "position: vec4f, gain: f32, other: f32",
        "position: [f32; 3], index: u32, gain: f32, renamed: f32, unread: [f32; 10]",
        "",
    );
    judge(
        "color: u32, _pad0: u32, extent: vec2f",
        "color: [u8; 4], unused: f32, width: f32, height: f32",
        "",
    );
    let vertex = "struct Vertex { @location(0) position: vec3f, @location(1) normal: vec3f }\n"
        .to_owned()
        + &in_buffer("struct S { a: f32 }", "S");
    assert_eq!(
        short(
            &vertex,
            "#[repr(C)] struct Vertex { position: [f32; 3], normal: [f32; 3] } #[repr(C)] struct S { a: f32 }"
        ),
        "1 struct: 1 match, 0 differ, 0 could not be judged"
    );
}

#[test]
fn uniform_rules_name_the_field_and_a_type_that_works() {
    for (member, help) in [
        ("weights: array<f32, 4>", "array<vec4f, 1>"),
        ("weights: bool", "use `u32`"),
    ] {
        let project = Project::with(
            &format!("struct S {{ {member} }} @group(0) @binding(0) var<uniform> s: S;"),
            "()",
        );
        project
            .run("check s.wgsl")
            .expect(1, "error[layout-rule]: `weights`")
            .expect(1, help);
    }
}

#[test]
fn nagas_dropped_align_is_told() {
    let wgsl = in_buffer(
        "struct S { @align(16) a: u32 }\nstruct T { a: u32, b: S }",
        "T",
    );
    let found = short(
        &wgsl,
        "#[derive(ShaderType)] struct S { #[align(16)] a: u32 } #[derive(ShaderType)] struct T { a: u32, b: S }",
    );
    assert!(
        found.contains("naga puts `b` at byte 4, and the WGSL specification at 16")
            && found.contains("`b` is at byte 4 against 16"),
        "{found}"
    );
}

#[test]
fn a_finding_points_at_both_files_and_proposes_a_fix() {
    let project = Project::new(&[
        (
            "s.wgsl",
            &in_buffer(
                "struct Params {\n    seed: u32,\n    extent: vec2u,\n}",
                "Params",
            ),
        ),
        (
            "src/gpu.rs",
            "#[repr(C)]\nstruct GpuParams {\n    seed: u32,\n    extent: [u32; 2],\n}\n",
        ),
    ]);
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
fn layout_knows_a_smaller_order_and_the_built_in_partner() {
    let project = Project::with(
        &in_buffer("struct S { a: f32, b: vec3f, c: f32, d: vec3f }", "S"),
        "()",
    );
    project.run("layout s.wgsl").expect(
        0,
        "In the order `b`, `a`, `d` and `c` it would take 32 bytes.",
    );
    let json: serde_json::Value =
        serde_json::from_str(&project.run("layout s.wgsl S --format json").stdout).unwrap();
    assert_eq!(
        (&json["size"], &json["fields"][0]["padding"]),
        (&48.into(), &12.into())
    );
    project.run("layout s.wgsl T").expect(1, "no struct `T`");
    Project::with(LIGHTS_WGSL, "()")
        .run("layout s.wgsl LightUniforms")
        .expect(0, "(built in): 112 bytes in Rust");
}

#[test]
fn names_are_followed_through_modules_aliases_constants_and_macros() {
    let project = Project::new(&[
        ("app/Cargo.toml", "[dependencies]\nshared = {}"),
        ("app/s.wgsl", &in_buffer("enable f16;\nconst N = 4;\nalias Row = vec4f;\nstruct Cell { a: vec2h, b: u32 }\nstruct Table { rows: array<Row, N>, cells: array<Cell, 2>, at: vec2f, rest: array<u32> }", "Table")),
        ("app/src/main.rs", "use shared::{math::Row as Line, ROWS};\nuse nalgebra as na;\nfn main() { gpu_struct! { struct Table { rows: [Line; ROWS], cells: [inner::Cell; 1 << 1], at: na::Vector2<f32> } } }
            mod inner { #[repr(C, packed)] pub struct Cell { a: [half::f16; 2], b: Kind } #[repr(u32)] enum Kind { A } }"),
        ("shared/Cargo.toml", ""),
        ("shared/src/lib.rs", "pub const ROWS: usize = 2 * HALF as usize; const HALF: u32 = 2;\nmacro_rules! gpu_struct { ($item:item) => { #[repr(C)] $item } }"),
        ("shared/src/math.rs", "pub type Row<T = f32> = cgmath::Vector4<T>;"),
    ]);
    project
        .run("check app --rust .")
        .expect(0, "2 structs: 2 match");
    project.edit("shared/src/lib.rs", "u32 = 2", "u32 = 1");
    project
        .run("check app --rust .")
        .expect(1, "`rows` has 4 elements against 2");
}

#[test]
fn one_name_can_mean_several_structs() {
    let rust = |shader: &str, fields: &str| {
        format!(
            "const S: &str = include_str!(\"../shaders/{shader}.wgsl\");\n#[repr(C)] struct ShaderParams {{ {fields} }}"
        )
    };
    let project = Project::new(&[
        (
            "shaders/a.wgsl",
            &in_buffer("struct Params { speed: f32, zoom: f32 }", "Params"),
        ),
        (
            "shaders/b.wgsl",
            &in_buffer("struct Params { zoom: f32, speed: f32 }", "Params"),
        ),
        ("src/one.rs", &rust("a", "speed: f32, zoom: f32")),
        ("src/two.rs", &rust("b", "zoom: f32, speed: f32")),
    ]);
    project.run("check shaders --rust src").expect(0, "2 match");
    project.edit("src/two.rs", "b.wgsl", "c.wgsl");
    project.edit("src/one.rs", "a.wgsl", "c.wgsl");
    project
        .run("check shaders --rust src")
        .expect(1, "either may be its partner")
        .expect(1, "no WGSL struct was compared");
    project
        .run("check shaders --rust src --pair a.wgsl:Params=one::ShaderParams")
        .expect(0, "1 match, 0 differ, 1 could not");
    project.edit(
        "shaders/b.wgsl",
        "struct Params",
        "// @rust(one::ShaderParams)\nstruct Params",
    );
    project
        .run("check shaders --rust src")
        .expect(1, "are swapped");
    project
        .run("check shaders --rust src --pair Params=Gone")
        .expect(1, "the Rust source has no `Gone`");
    project
        .run("check shaders --rust src --pair Gone=ShaderParams")
        .expect(1, "which no shader declares");
}

#[test]
fn a_file_name_speaks_for_a_struct_whose_name_says_nothing() {
    let project = Project::new(&[
        (
            "solid.wgsl",
            &in_buffer(
                "struct Material { tint: vec4f, flags: u32, reserve: vec3u }",
                "Material",
            ),
        ),
        (
            "src/material.rs",
            "#[repr(C)] struct Uniform { tint: [f32; 4], flags: u32, reserve: [u32; 3] }",
        ),
        (
            "sea.wgsl",
            &in_buffer("struct Uniforms { waves: vec4f, depth: f32 }", "Uniforms"),
        ),
        (
            "src/lib.rs",
            "#[repr(C)] struct SeaUniforms { swell: [f32; 4], depth: f32, _pad: [f32; 59] }",
        ),
    ]);
    project
        .run("check . --rust src")
        .expect(1, "48 bytes in WGSL and 32 in Rust")
        .expect(1, "1 match, 1 differ");
}

#[test]
fn nothing_is_guessed_and_ci_can_insist() {
    let wgsl = in_buffer(
        "struct A { a: f32 }\nstruct B { b: f32 }\nstruct C { c: f32 }\nstruct Scratch { z: f32 }\nvar<storage> b: B;\nvar<storage> c: C;\nvar<storage> z: Scratch;",
        "A",
    );
    let rust = "#[repr(C)] struct A { a: f32 }\n#[repr(C)] struct B { b: other::Thing }\n#[repr(C)] struct C { c: f32, #[cfg(web)] pad: f32 }";
    let project = Project::new(&[
        ("s.wgsl", &wgsl),
        ("src/lib.rs", rust),
        ("src/broken.rs", "\nfn f() { let = ; }"),
        ("old/s.wgsl", &in_buffer("struct A { a: u32 }", "A")),
    ]);
    let check = |options: &str| {
        project.run(&format!(
            "check . --rust src --layout-only --format short --exclude old {options}"
        ))
    };
    let output = check("")
        .expect(0, "4 structs: 1 match, 0 differ, 3 could not be judged")
        .expect(0, "src/broken.rs:2:14: warning[layout-rust-syntax]");
    output
        .expect(0, "`other::Thing` is not defined")
        .expect(0, "the field `pad` is under `#[cfg]`")
        .expect(0, "no Rust struct looks like its partner");
    check("--deny-unjudged").expect(1, "error[layout-unjudged]");
    project.write(
        "s.wgsl",
        wgsl.replace("f32 }\n", "f32 } // @rust(none)\n")
            .replacen(" // @rust(none)", "", 1),
    );
    check("--deny-unjudged").expect(0, "1 struct: 1 match");
}

#[test]
fn structs_are_compared_in_files_that_naga_rejects() {
    let rust = "#[repr(C)] struct S { a: f32, b: [f32; 2] }";
    for wgsl in [
        "#import engine::view\nstruct S { a: f32, b: vec2f }\n@group(#{GROUP}) @binding(0) var<uniform> s: S;\n#ifdef X\nfn f() {\n#endif\n}",
        "[[block]]\nstruct S { a: f32; b: vec2<f32>; };\n[[group(0), binding(0)]] var<uniform> s: S;",
        "struct S { a: f32, b: Pair }\n@group(0) @binding(0) var<uniform> s: S;\nfn f() { joined_later(); }",
    ] {
        let project = Project::new(&[
            ("s.wgsl", wgsl),
            ("common.wgsl", "alias Pair = vec2f;"),
            ("lib.rs", rust),
        ]);
        project
            .run("check . --rust lib.rs")
            .expect(1, "2 errors")
            .expect(1, "`b` is at byte 8 against 4");
        project
            .run("check . --rust lib.rs --layout-only")
            .expect(1, "1 error,");
    }
}

#[test]
fn a_partner_replaces_the_built_in_lights_and_its_file_is_watched() {
    let rust = "#[derive(ShaderType)] struct Light { direction: glam::Vec3, color: glam::Vec3 }
        #[derive(ShaderType)] struct LightUniforms { exposure: f32, lights: [Light; 3], ambient: f32 }";
    let shader = LIGHTS_WGSL.replace("    lights: array", "    exposure: f32,\n    lights: array");
    let project = Project::new(&[("s.wgsl", &shader), ("src/lib.rs", rust)]);
    let live = Live::watch(&project, "s.wgsl --rust src");
    live.applied("code");
    assert!(
        project
            .picture("out.png")
            .largest_difference(&Project::with(LIGHTS_WGSL, "()").render(""))
            <= 1
    );
    project.edit("src/lib.rs", "exposure: f32,", "");
    live.rejected("layout-mismatch");
    project.save("src/lib.rs", rust);
    live.applied("code");
}
