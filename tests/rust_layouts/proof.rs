//! A match is a proof: what must not pass, and what must not sway a verdict.

use super::{in_buffer, judge, short};
use crate::support::*;

const MATCH: &str = "1 struct: 1 match, 0 differ, 0 could not be judged";

#[test]
fn a_field_that_is_read_is_not_padding_whatever_its_name() {
    let wgsl = |body: &str| {
        in_buffer(
            &format!("struct S {{ size: f32, pad_left: f32, pad_top: f32 }} fn f() {{ {body} }}"),
            "S",
        )
    };
    let reading = wgsl("let copy = data; _ = copy.pad_left + copy.pad_top;");
    let rust = |fields: &str| format!("#[repr(C)] struct S {{ size: f32, {fields} }}");
    assert_eq!(short(&reading, &rust("pad_left: f32, pad_top: f32")), MATCH);
    assert!(
        short(&reading, &rust("pad_top: f32, pad_left: f32"))
            .contains("`pad_left` and `pad_top` are swapped")
    );
    assert!(
        short(&reading, &rust("pad_left: u32, pad_top: u32"))
            .contains("`pad_left` is f32 against u32")
    );
    assert!(
        short(&reading, &rust("_unused: [f32; 2]")).contains("`pad_left` reads Rust's padding")
    );
    assert_eq!(
        short(
            &wgsl("_ = data.size;"),
            &rust("pad_top: u32, pad_left: u32")
        ),
        MATCH
    );
}

#[test]
fn a_loops_counter_hides_a_variable_only_inside_the_loop() {
    let wgsl = "struct S { size: f32, gain: f32 } fn f() { for (var data = 0; data < 2; data++) {} _ = data.gain; }";
    assert!(
        short(
            &in_buffer(wgsl, "S"),
            "#[repr(C)] struct S { size: f32, _pad: f32 }"
        )
        .contains("reads Rust's padding")
    );
}

#[test]
fn an_import_that_is_excluded_is_not_judged() {
    let project = Project::new(&[
        (
            "shaders/a.wgsl",
            &in_buffer(
                "import package::lib::gain; struct S { x: f32 } fn f() { _ = gain(); }",
                "S",
            ),
        ),
        (
            "shaders/lib.wgsl",
            "struct L { g: f32 } @group(1) @binding(0) var<uniform> l: L; fn gain() -> f32 { return l.g; }",
        ),
        (
            "lib.rs",
            "#[repr(C)] struct S { x: f32 } #[repr(C)] struct L { g: u32 }",
        ),
    ]);
    project
        .run("check shaders/a.wgsl --rust .")
        .expect(1, "1 differ");
    project
        .run("check shaders/a.wgsl --rust . --exclude lib.wgsl")
        .expect(0, "0 differ");
}

#[test]
fn a_struct_that_is_stored_whole_is_read() {
    let wgsl = "struct S { pad_left: f32, pad_top: f32, _pad: f32, size: f32 }
        @group(0) @binding(1) var<storage, read_write> kept: S; fn f() { kept = data; }";
    let found = |fields: &str| {
        short(
            &in_buffer(wgsl, "S"),
            &format!("#[repr(C)] struct S {{ {fields}, size: f32 }}"),
        )
    };
    assert_eq!(found("pad_left: f32, pad_top: f32, _pad: u32"), MATCH);
    assert!(found("pad_top: f32, pad_left: f32, _pad: f32").contains("are swapped"));
}

#[test]
fn a_lane_over_padding_is_a_doubt_only_if_it_is_read() {
    let found = |value: &str| {
        let wgsl = in_buffer(
            &format!("struct S {{ tint: vec4f }} fn f() {{ _ = {value}; }}"),
            "S",
        );
        short(&wgsl, "#[repr(C)] struct S { tint: [f32; 3], _pad: f32 }")
    };
    assert_eq!(found("data.tint.rgb"), MATCH);
    assert!(found("data.tint.a").contains("`tint` reads Rust's padding"));
    assert!(found("data.tint * 2.0").contains("`tint` reads Rust's padding"));
}

#[test]
fn a_uniform_that_wgsl_refuses_is_not_mended_in_rust() {
    let wgsl = "struct S { taps: array<f32, 4> } @group(0) @binding(0) var<uniform> s: S;";
    Project::new(&[
        ("s.wgsl", wgsl),
        (
            "lib.rs",
            "#[derive(ShaderType)] struct S { taps: [f32; 4] }",
        ),
    ])
    .run("check . --rust .")
    .expect(
        1,
        "help: use `var<storage>`, since a uniform cannot hold `taps`\n",
    );
}

#[test]
fn a_read_in_any_file_counts_and_one_of_another_struct_does_not() {
    let library =
        "struct Fog { color: vec3f, depth: f32 }\n@group(0) @binding(0) var<uniform> fog: Fog;
        fn fog_color() -> vec3f { return fog.color; }";
    let run = |user: &str, command: &str| {
        let rust = "#[repr(C)] struct Fog { color: [f32; 3], _pad: u32 }";
        let project = Project::new(&[
            ("shaders/lib/fog.wgsl", library),
            ("shaders/main.wgsl", user),
            ("lib.rs", rust),
        ]);
        let output = project
            .run(&format!("{command} --rust lib.rs"))
            .expect(0, "");
        (output.stdout + &output.stderr).contains("`depth` reads Rust's padding")
    };
    let importer = fragment("import package::lib::fog::fog;", "return p * fog.depth;");
    for command in [
        "check shaders",
        "check shaders/main.wgsl",
        "check shaders/lib",
        "layout shaders/lib/fog.wgsl Fog",
    ] {
        assert!(run(&importer, command), "{command}");
    }
    assert!(run(
        &fragment("", "return p * fog.depth;"),
        "check shaders --layout-only"
    ));
    let copier =
        "@group(0) @binding(1) var<storage, read_write> kept: Fog; fn keep() { kept = fog; }";
    assert!(run(copier, "check shaders --layout-only"));
    assert!(!run(
        &fragment("struct Hit { depth: f32 }", "return p * Hit().depth;"),
        "check shaders"
    ));
}

#[test]
fn names_match_by_whole_words() {
    judge(
        "near: f32, far: f32",
        "far_plane: f32, near_plane: f32",
        "`S` differs between WGSL and Rust: `near` and `far` are swapped",
    );
    judge(
        "world: mat4x4f, clip: mat4x4f",
        "clip_matrix: Mat4, world_matrix: Mat4",
        "`S` differs between WGSL and Rust: `world` and `clip` are swapped",
    );
    judge("near: f32, far: f32", "near_plane: f32, far_plane: f32", "");
    judge(
        "time: f32, gain: f32",
        "elapsed: f32, gain: f32, timeout: f32",
        "",
    );
}

#[test]
fn every_element_of_an_array_is_compared() {
    judge("a: f32, b: array<f32, 9000>", "a: f32, c: [f32; 9000]", "");
    judge(
        "a: f32, b: array<f32, 9000>",
        "a: f32, c: [f32; 5000], d: u32, e: [f32; 3999]",
        "`S` differs between WGSL and Rust: `b` is array<f32, 9000> against u32",
    );
    let open = in_buffer("struct S { count: u32, items: array<f32> }", "S");
    let rust =
        "#[derive(ShaderType)] struct S { count: u32, #[shader(size(runtime))] items: Vec<u32> }";
    assert!(short(&open, rust).contains("`items` is array<f32> against Vec<u32>"));
}

#[test]
fn a_doubt_about_the_elements_does_not_hide_a_short_array() {
    let wgsl = in_buffer(
        "struct Cell { id: u32 } struct S { cells: array<Cell, 4>, last: f32 }",
        "S",
    );
    let rust = "#[repr(C)] struct Cell { id: i32 } #[repr(C)] struct S { cells: [Cell; 3], _pad: u32, last: f32 }";
    assert!(short(&wgsl, rust).contains("`cells` has 4 elements against 3"));
}

#[test]
fn a_wrapper_round_an_array_does_not_match_its_element() {
    let wgsl = in_buffer(
        "struct Dot { x: f32, y: f32 } struct DotBuffer { all: array<Dot> }",
        "DotBuffer",
    );
    assert_eq!(
        short(&wgsl, "#[repr(C)] struct Dot { x: f32, y: f32 }"),
        MATCH
    );
}

#[test]
fn an_unrelated_file_changes_no_verdict() {
    let project = Project::new(&[
        (
            "sun.wgsl",
            &fragment(
                "struct Lamp { power: f32 } @group(0) @binding(0) var<uniform> lamp: Lamp;",
                "return p;",
            ),
        ),
        (
            "sun.rs",
            "const S: &str = include_str!(\"sun.wgsl\"); #[repr(C)] struct Lamp { power: f32, spare: f32 }",
        ),
        ("lamps.wgsl", "// @rust(none)\nstruct Lamp { at: vec4f }"),
        (
            "street.wgsl",
            "import package::lamps::Lamp;\n@group(0) @binding(0) var<storage> all_lamps: array<Lamp>;",
        ),
    ]);
    project.run("check . --rust .").expect(0, MATCH);

    let project = Project::new(&[
        ("s.wgsl", &in_buffer("struct Wind { speed: f32 }", "Wind")),
        ("src/lib.rs", "#[repr(C)] struct Wind { knots: u32 }"),
    ]);
    let alone = project
        .run("check . --rust src")
        .expect(1, "1 differ")
        .stdout;
    project.write("src/other.rs", "fn other() {}");
    assert_eq!(project.run("check . --rust src").stdout, alone);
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
    project.run("check . --rust .").expect(0, MATCH);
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

#[test]
fn emit_leaves_out_what_no_buffer_can_hold() {
    let project = Project::with(
        &in_buffer("struct Hit { found: bool } struct S { gen: u32 }", "S"),
        "()",
    );
    let output = project
        .run("layout s.wgsl --emit bytemuck")
        .expect(0, "`Hit` is left out");
    assert!(output.stdout.contains("pub r#gen: u32") && !output.stdout.contains("Hit"));
    project
        .run("layout s.wgsl Hit --emit bytemuck")
        .expect(1, "is a `bool`");
}

#[test]
fn the_limits_of_a_named_device_hold_beside_rust() {
    let cases = [
        (
            "@compute @workgroup_size(32, 16) fn c() {}",
            "has 512 invocations",
        ),
        (
            "@vertex fn v(@location(20) a: vec4f) -> @builtin(position) vec4f { return a; }",
            "needs 21 vertex inputs",
        ),
        (
            "@fragment fn f() -> @location(9) vec4f { return vec4f(); }",
            "needs 10 colour attachments",
        ),
        (
            "@group(5) @binding(0) var<uniform> u: f32; @fragment fn f() -> @location(0) f32 { return u; }",
            "needs 6 bind groups",
        ),
        (
            "@group(1) @binding(0) var<uniform> u: array<vec4f, 5000>; @fragment fn f() -> @location(0) vec4f { return u[0]; }",
            "takes 80000 bytes",
        ),
    ];
    for (code, words) in cases {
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
}

#[test]
fn small_rust_types_match_only_where_they_fill_a_whole_number() {
    let found = |wgsl: &str, rust: &str| {
        let shader = in_buffer(
            &format!("struct S {{ a: {wgsl}, b: f32 }} fn f() {{ _ = data.a; }}"),
            "S",
        );
        short(
            &shader,
            &format!("#[repr(u8)] enum Mode {{ On }} #[repr(C)] struct S {{ a: {rust}, b: f32 }}"),
        )
    };
    assert_eq!(found("u32", "[u8; 4]"), MATCH);
    assert_eq!(found("u32", "Mode, _pad: [u8; 3]"), MATCH);
    assert!(found("u32", "Mode").contains("`a` reads Rust's padding"));
    assert!(found("f32", "[u8; 4]").contains("`a` is f32 against [u8; 4]"));
}

#[test]
fn a_matrix_that_is_read_over_padded_columns_is_a_doubt() {
    let shader = in_buffer(
        "struct S { m: mat4x4f } fn f() { _ = data.m * vec4f(1); }",
        "S",
    );
    assert!(
        short(&shader, "#[repr(C)] struct S { m: glam::Affine3A }")
            .contains("`m` reads Rust's padding")
    );
}
