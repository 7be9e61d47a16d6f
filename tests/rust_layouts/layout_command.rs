//! `wgslive layout`.

use super::*;

/// A project whose struct `S` has 12 bytes of padding after its first field.
fn wasteful() -> Project {
    let shader = in_buffer("struct S { a: f32, b: vec3f, c: f32, d: vec3f }", "S");
    Project::with(&shader, "()")
}

#[test]
fn an_order_that_takes_fewer_bytes_is_offered() {
    let offer = "In the order `b`, `a`, `d` and `c` it would take 32 bytes.";
    wasteful().run("layout s.wgsl").expect(0, offer);
}

#[test]
fn the_json_has_the_size_and_the_padding() {
    let output = wasteful().run("layout s.wgsl S --format json");
    let json: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(json["size"], 48);
    assert_eq!(json["fields"][0]["padding"], 12);
}

#[test]
fn an_unknown_struct_is_an_error() {
    wasteful().run("layout s.wgsl T").expect(1, "no struct `T`");
}

#[test]
fn the_lights_have_a_built_in_partner() {
    Project::with(LIGHTS_WGSL, "()")
        .run("layout s.wgsl LightUniforms")
        .expect(0, "(built in): 112 bytes in Rust");
}

#[test]
fn a_named_struct_gets_its_own_findings_and_any_bad_pair() {
    let structs = "struct A { a: f32 } struct B { b: f32 } var<storage> b: B;";
    let project = Project::new(&[
        ("s.wgsl", &in_buffer(structs, "A")),
        (
            "lib.rs",
            "#[repr(C)] struct A { a: f32 } #[repr(C)] struct B { b: u32 }",
        ),
    ]);
    project
        .run("layout s.wgsl A --rust .")
        .expect(0, "4 bytes in Rust");
    project
        .run("layout s.wgsl B --rust .")
        .expect(1, "`b` is f32 against u32");
    project
        .run("layout s.wgsl A --rust . --pair C=A")
        .expect(1, "which no shader declares");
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
