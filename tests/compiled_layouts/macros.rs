//! `assert_layout!`, on types that are compiled into this test.

use wgslive::assert_layout;

#[derive(encase::ShaderType)]
struct Inner {
    direction: glam::Vec3,
    #[shader(size(32))]
    power: f32,
}

#[derive(encase::ShaderType)]
struct Outer {
    gain: f32,
    bias: f32,
    #[shader(size(runtime))]
    items: Vec<Inner>,
}

#[repr(C)]
struct Plain {
    turn: nalgebra::Matrix4<f32>,
    at: cgmath::Vector2<f32>,
    count: u32,
    _pad: u32,
}

const WGSL: &str = "
    struct Inner { direction: vec3f, @size(32) power: f32 }
    struct Outer { gain: f32, bias: f32, items: array<Inner> }
    struct Plain { turn: mat4x4f, at: vec2f, count: u32 }";

fn assert_outer_matches(wgsl: &str) {
    assert_layout!(encase Outer { bias, items, gain }, Inner { direction, power }; wgsl, "Outer");
}

fn assert_plain_matches(wgsl: &str) {
    assert_layout!(repr_c Plain { turn, at, count, _pad }; wgsl, "Plain");
}

#[test]
fn an_encase_type_matches_with_its_fields_listed_in_any_order() {
    assert_outer_matches(WGSL);
}

#[test]
fn a_repr_c_type_matches() {
    assert_plain_matches(WGSL);
}

#[test]
#[should_panic(expected = "`bias` and `gain` are swapped")]
fn two_fields_of_one_type_are_told_apart() {
    assert_outer_matches(&WGSL.replace("gain: f32, bias: f32", "bias: f32, gain: f32"));
}

#[test]
#[should_panic(expected = "a stride of 16 against 48")]
fn an_inner_struct_is_compared_too() {
    assert_outer_matches(&WGSL.replace("@size(32)", ""));
}

#[test]
#[should_panic(expected = "`at` is vec2<u32> against Vector2<f32>")]
fn the_scalars_of_a_library_type_are_compared() {
    assert_plain_matches(&WGSL.replace("at: vec2f", "at: vec2u"));
}
