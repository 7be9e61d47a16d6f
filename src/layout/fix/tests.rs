//! The advice for each kind of drift. These layouts have no source, and so get no edits.

use std::sync::Arc;

use super::*;
use crate::layout::testing::{nested, structure, ty};
use crate::layout::{Layout, Rules, Strictness};

/// A comparison with a struct that bytemuck writes to a storage buffer.
fn comparison<'a>(wgsl: &'a Arc<Layout>, rust: &'a Arc<Layout>) -> Comparison<'a> {
    Comparison {
        wgsl,
        rust,
        rules: Rules::ReprC,
        strictness: Strictness::Readable,
        in_uniform: false,
        repr_c_layout: None,
        existing_structs: &[],
    }
}

fn rust_fix(comparison: &Comparison) -> Fix {
    in_rust(comparison, &mut SourceCache::default())
}

fn rust_advice(wgsl: &str, rust: &str) -> String {
    rust_fix(&comparison(&structure(wgsl), &structure(rust))).advice
}

fn shader_advice(wgsl: &str, rust: &str) -> Option<String> {
    in_shader(&comparison(&structure(wgsl), &structure(rust))).map(|fix| fix.advice)
}

#[test]
fn bytemuck_gets_padding_in_every_gap() {
    assert_eq!(
        rust_advice("a: vec3f, b: vec3f", "a: [f32; 3], b: [f32; 3]"),
        "in Rust, add `_pad_at_12: u32` before `b` and `_pad_at_28: u32` at the end"
    );
}

#[test]
fn a_wrong_type_alone_is_put_briefly() {
    assert_eq!(rust_advice("a: f32", "a: u32"), "make it `a: f32` in Rust");
}

#[test]
fn one_field_moves_rather_than_all_the_others() {
    let wgsl = "a: f32, b: f32, c: f32";
    assert_eq!(
        rust_advice(wgsl, "c: f32, a: f32, b: f32"),
        "in Rust, move `c` to the end"
    );
    assert_eq!(
        rust_advice(wgsl, "b: f32, c: f32, a: f32"),
        "in Rust, move `a` before `b`"
    );
}

#[test]
fn an_extra_rust_field_stays_where_there_is_room() {
    assert_eq!(
        rust_advice("a: vec3f, b: vec4f", "a: [f32; 3], extra: f32, b: [u32; 4]"),
        "make it `b: [f32; 4]` in Rust"
    );
}

#[test]
fn scalars_that_make_up_a_vector_are_kept() {
    assert_eq!(
        rust_advice("a: f32, at: vec2f", "a: f32, x: f32, y: f32"),
        "in Rust, add `_pad_at_4: u32` before `x`"
    );
}

#[test]
fn an_inner_struct_is_named_in_the_advice() {
    let wgsl = nested("Outer", [("inner", structure("a: vec3f"))]);
    let rust = nested("Outer", [("inner", structure("a: [f32; 3]"))]);
    assert_eq!(
        rust_fix(&comparison(&wgsl, &rust)).advice,
        "in Rust's `S`, add `_pad_at_12: u32` at the end"
    );
}

#[test]
fn a_short_struct_in_an_encase_uniform_is_padded_by_attribute() {
    let wgsl = nested("Outer", [("inner", structure("a: f32"))]);
    let rust = nested("Outer", [("inner", structure("a: f32")), ("b", ty("f32"))]);
    let uniform = Comparison {
        rules: Rules::Encase,
        in_uniform: true,
        ..comparison(&wgsl, &rust)
    };
    assert_eq!(
        rust_fix(&uniform).advice,
        "in Rust, put `#[shader(size(16))]` on `inner`"
    );
}

#[test]
fn a_tuple_struct_is_replaced() {
    let advice = rust_advice("a: f32", "0: u32");
    assert!(
        advice.starts_with("in Rust, replace `S` with `#[repr(C)]"),
        "{advice}"
    );
}

#[test]
fn a_struct_with_no_source_gets_no_edits() {
    let fix = rust_fix(&comparison(&structure("a: f32"), &structure("a: u32")));
    assert_eq!(fix.edits, []);
}

#[test]
fn the_shader_gets_a_field_that_only_rust_has() {
    assert_eq!(
        shader_advice(
            "a: vec2f, b: f32",
            "a: [f32; 2], at: [f32; 2], b: f32, _pad: u32"
        )
        .unwrap(),
        "in the shader, add `at: vec2<f32>` before `b`"
    );
}

#[test]
fn the_shader_gets_no_field_that_would_not_be_enough() {
    assert_eq!(
        shader_advice("a: f32, b: f32", "a: f32, at: [f32; 3], b: f32"),
        None
    );
}

#[test]
fn the_shader_gets_no_field_with_a_reserved_name() {
    assert_eq!(
        shader_advice("a: f32, b: f32", "a: f32, filter: f32, b: f32"),
        None
    );
}
