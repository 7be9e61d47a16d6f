//! The whole text that the edits of a layout fix leave behind.

use super::pair::Pair;

/// `structs` with a storage buffer that holds the struct `S`.
fn in_buffer(structs: &str) -> String {
    format!("{structs}\n@group(0) @binding(0) var<storage> data: S;\n")
}

/// The files after the first fix, which must make them match.
#[track_caller]
fn fixed(structs: &str, rust: &str) -> Pair {
    let pair = Pair::new(&in_buffer(structs), rust);
    let fix = &pair.fixes()[0];
    let fixed = pair.with(fix);
    fixed.assert_matches(&fix.advice);
    fixed
}

#[track_caller]
fn assert_advice_without_edits(structs: &str, rust: &str) {
    let fix = &Pair::new(&in_buffer(structs), rust).fixes()[0];
    assert!(fix.advice.contains("in Rust"), "{}", fix.advice);
    assert_eq!(fix.edits, []);
}

#[test]
fn padding_goes_between_the_fields_and_their_comments() {
    let before = "
/// A ray.
#[repr(C)]
pub struct S {
    pub origin: [f32; 3], // in metres

    /// Its length is 1.
    #[serde(default)]
    pub direction: [f32; 3],
}";
    let after = "
/// A ray.
#[repr(C)]
pub struct S {
    pub origin: [f32; 3], // in metres
    pub _pad_at_12: u32,

    /// Its length is 1.
    #[serde(default)]
    pub direction: [f32; 3],
    pub _pad_at_28: u32,
}";
    let wgsl = "struct S { origin: vec3f, direction: vec3f }";
    assert_eq!(fixed(wgsl, before).rust, after);
}

#[test]
fn a_forgotten_field_is_added_to_the_shader() {
    let before = "struct S {\r\n\ta: f32, // A\r\n\t// @range(0, 1)\r\n\tb: f32\r\n}";
    let after =
        "struct S {\r\n\ta: f32, // A\r\n\tgain: u32,\r\n\t// @range(0, 1)\r\n\tb: f32\r\n}";
    let rust = "#[repr(C)] struct S { a: f32, gain: u32, b: f32 }";
    assert_eq!(fixed(before, rust).wgsl, in_buffer(after));
}

#[test]
fn a_new_field_of_a_bevy_material_joins_its_binding() {
    let before = "
#[derive(AsBindGroup)]
struct S {
    #[uniform(0)]
    a: f32,
    #[texture(1)]
    image: Handle<Image>,
    #[uniform(0)]
    c: f32,
}";
    let after = "
#[derive(AsBindGroup)]
struct S {
    #[uniform(0)]
    a: f32,
    #[texture(1)]
    image: Handle<Image>,
    #[uniform(0)]
    b: u32,
    #[uniform(0)]
    c: f32,
}";
    assert_eq!(
        fixed("struct S { a: f32, b: u32, c: f32 }", before).rust,
        after
    );
}

#[test]
fn a_struct_that_is_written_afresh_keeps_its_derives_and_comments() {
    let wgsl = "struct S { gain: f32, turn: mat3x2f } @group(0) @binding(0) var<uniform> s: S;";
    let before = "
#[derive(Default, ShaderType)]
struct S {
    /// From 0 to 1.
    gain: f32,
    turn: [glam::Vec2; 3], // by columns
}";
    let after = "
#[derive(Default, ShaderType)]
struct S {
    /// From 0 to 1.
    gain: f32,
    // by columns
    turn_0: glam::Vec2,
    turn_1: glam::Vec2,
    turn_2: glam::Vec2,
}";
    let pair = Pair::new(wgsl, before);
    assert_eq!(pair.with(&pair.fixes()[0]).rust, after);
}

#[test]
fn a_repr_align_goes_even_if_a_field_was_aligned_as_strictly() {
    let wgsl = "struct S { a: vec2f } @group(0) @binding(0) var<storage> s: array<S>;";
    let pair = Pair::new(wgsl, "#[repr(C, align(16))] struct S { a: glam::Vec4 }");
    let fixed = pair.with(&pair.fixes()[0]);
    assert_eq!(fixed.rust, "#[repr(C)] struct S { a: [f32; 2] }");
    fixed.assert_matches("the fix");
}

const WITH_FOG: &str = "// @rust(none)
    struct Fog { density: f32 }
    struct S { a: f32, fog: Fog, b: f32 }";

#[test]
fn a_struct_that_rust_lacks_is_declared_below() {
    let before = "#[derive(ShaderType)]\nstruct S { a: f32, b: f32 }\n\nfn main() {}\n";
    let after = "#[derive(ShaderType)]
struct S { a: f32, fog: Fog, b: f32 }

#[derive(Clone, Copy, Debug, encase::ShaderType)]
pub struct Fog {
    pub density: f32,
}

fn main() {}
";
    assert_eq!(fixed(WITH_FOG, before).rust, after);
}

#[test]
fn no_struct_is_declared_inside_a_macro_call() {
    let rust = "gpu! { #[derive(ShaderType)] struct S { a: f32, b: f32 }\n}";
    assert_advice_without_edits(WITH_FOG, rust);
}

#[test]
fn no_struct_is_declared_under_a_name_that_is_taken() {
    let rust = "enum Fog { Thin }\n#[derive(ShaderType)] struct S { a: f32, b: f32 }";
    assert_advice_without_edits(WITH_FOG, rust);
}

#[test]
fn a_struct_of_another_module_is_not_named_without_its_path() {
    let rust = "mod sky { #[derive(ShaderType)] pub struct Fog { density: f32 } }
        #[derive(ShaderType)] struct S { a: f32, b: f32 }";
    assert_advice_without_edits(WITH_FOG, rust);
}

#[test]
fn a_generic_struct_gets_only_advice() {
    assert_advice_without_edits(
        "struct S { a: f32 }",
        "#[repr(C)] struct S<T = u32> { a: T }",
    );
}

#[test]
fn a_tuple_struct_gets_only_advice() {
    assert_advice_without_edits(
        "// @rust(S)\nstruct S { a: f32 }",
        "#[repr(C)] struct S(u32);",
    );
}
