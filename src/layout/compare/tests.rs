//! One test for each rule of the comparison.

use super::*;
use crate::layout::testing::{nested, read, structure, unread};

fn cause_at(strictness: Strictness, wgsl: &str, rust: &str) -> Option<Cause> {
    compare(&structure(wgsl), &structure(rust), strictness).map(|difference| difference.cause)
}

fn cause(wgsl: &str, rust: &str) -> Option<Cause> {
    cause_at(Strictness::Readable, wgsl, rust)
}

fn difference(wgsl: &Arc<Layout>, rust: &str) -> Option<Difference> {
    compare(wgsl, &structure(rust), Strictness::Readable)
}

/// A struct that holds only an array of `length` structs with these fields.
fn array_of(fields: &str, length: u64) -> Arc<Layout> {
    let array = Layout::array("", structure(fields), Some(length));
    nested("Outer", [("all", Arc::new(array))])
}

#[test]
fn a_vector_matches_an_array_or_separate_scalars() {
    assert!(cause("a: vec2f", "a: [f32; 2]").is_none());
    assert!(cause("a: vec2f", "x: f32, y: f32").is_none());
}

#[test]
fn a_vec3_after_a_vec3_has_moved_if_rust_packs_them() {
    let wgsl = structure("a: vec3f, b: vec3f");
    let found = difference(&wgsl, "a: [f32; 3], b: [f32; 3]").unwrap();
    assert!(matches!(found.cause, Cause::Moved { wgsl, .. } if wgsl.name == "b"));
    assert_eq!(found.byte, 12);
}

#[test]
fn a_swap_is_blamed_before_the_move() {
    let found = cause("a: f32, b: f32", "b: f32, a: f32");
    assert!(matches!(found, Some(Cause::Swapped { second, .. }) if second.name == "b"));
}

#[test]
fn an_extra_rust_field_is_blamed_before_the_move() {
    let found = cause("a: f32, b: f32", "a: f32, extra: f32, b: f32");
    assert!(matches!(found, Some(Cause::OnlyInRust(field)) if field.name == "extra"));
}

#[test]
fn an_extra_wgsl_field_is_blamed_before_the_move() {
    let found = cause("a: f32, extra: f32, b: f32", "a: f32, b: f32");
    assert!(matches!(found, Some(Cause::OnlyInWgsl(field)) if field.name == "extra"));
}

#[test]
fn another_name_matters_only_if_the_structs_must_be_identical() {
    assert!(cause("a: f32", "b: f32").is_none());
    let found = cause_at(Strictness::Identical, "a: f32", "b: f32");
    assert!(matches!(found, Some(Cause::Renamed { .. })));
}

#[test]
fn a_float_against_an_integer_is_an_error() {
    assert!(matches!(
        cause("a: f32", "a: u32"),
        Some(Cause::Retyped { .. })
    ));
}

#[test]
fn another_sign_is_a_warning() {
    assert!(
        difference(&structure("a: u32"), "a: i32")
            .unwrap()
            .is_harmless()
    );
}

#[test]
fn a_float_over_bytes_is_a_warning() {
    assert!(
        difference(&structure("a: f32"), "a: [u8; 4]")
            .unwrap()
            .is_harmless()
    );
}

#[test]
fn a_later_error_wins_over_an_earlier_warning() {
    let found = cause("a: u32, b: f32", "a: i32, b: u32");
    assert!(matches!(found, Some(Cause::Retyped { wgsl, .. }) if wgsl.name == "b"));
}

#[test]
fn small_numbers_may_be_packed_into_an_integer() {
    assert!(cause("color: u32", "color: [u8; 4]").is_none());
}

#[test]
fn an_integer_that_runs_into_a_gap_is_unset() {
    let found = cause("a: u32, b: f32", "a: u8, b: f32");
    assert!(matches!(found, Some(Cause::Unset { .. })));
}

#[test]
fn a_half_may_be_kept_as_u16() {
    assert!(cause("a: f16", "a: u16").is_none());
}

#[test]
fn a_spare_lane_may_carry_an_integer() {
    assert!(cause("a: vec4f", "a: [f32; 3], kind: u32").is_none());
}

#[test]
fn a_field_over_padding_is_a_warning_unless_nothing_reads_it() {
    let wgsl = structure("a: f32, b: f32");
    let rust = "a: f32, _pad: f32";
    assert!(difference(&wgsl, rust).unwrap().is_harmless());
    assert!(difference(&unread(&wgsl, "b"), rust).is_none());
}

#[test]
fn a_lane_over_padding_is_a_warning_only_if_it_is_read() {
    let wgsl = structure("a: vec4f");
    let rust = "a: [f32; 3], _pad: f32";
    assert!(difference(&wgsl, rust).is_none());
    assert!(difference(&read(&wgsl, "a"), rust).unwrap().is_harmless());
}

#[test]
fn padding_is_compared_once_the_shader_reads_it() {
    let wgsl = structure("padding_x: f32");
    assert!(difference(&wgsl, "padding_x: u32").is_none());
    let found = difference(&read(&wgsl, "padding_x"), "padding_x: u32").unwrap();
    assert!(matches!(found.cause, Cause::Retyped { .. }));
}

#[test]
fn the_columns_of_a_mat3_need_a_stride_of_16() {
    let found = cause("m: mat3x3f", "m: [[f32; 3]; 3]");
    assert!(matches!(
        found,
        Some(Cause::Stride {
            strides: [16, 12],
            ..
        })
    ));
}

#[test]
fn a_flat_array_matches_a_matrix_only_if_it_is_long_enough() {
    assert!(cause("m: mat4x4f", "m: [f32; 16]").is_none());
    assert!(matches!(
        cause("m: mat3x3f", "m: [f32; 9]"),
        Some(Cause::Retyped { .. })
    ));
}

#[test]
fn a_rust_array_may_be_longer_but_not_shorter() {
    assert!(cause("a: [f32; 3]", "a: [f32; 4]").is_none());
    let found = cause("a: [f32; 3]", "a: [f32; 2]");
    assert!(matches!(
        found,
        Some(Cause::Length {
            lengths: [3, 2],
            ..
        })
    ));
}

#[test]
fn a_huge_array_is_not_walked_element_by_element() {
    assert!(cause("a: [vec4f; 1000000000000]", "a: [f32; 4000000000000]").is_none());
}

#[test]
fn the_rust_struct_may_go_on_unless_the_sizes_must_agree() {
    assert!(cause("a: f32", "a: f32, b: f32").is_none());
    let found = cause_at(Strictness::SameSize, "a: f32", "a: f32, b: f32");
    assert!(matches!(found, Some(Cause::Size { in_array: false })));
}

#[test]
fn the_rust_struct_must_not_end_early() {
    let found = cause("a: vec3f", "a: [f32; 3]");
    assert!(matches!(found, Some(Cause::Size { .. })));
}

#[test]
fn the_rust_struct_may_be_only_the_head_of_the_buffer() {
    assert!(cause("count: u32, all: [f32]", "count: u32").is_none());
}

#[test]
fn structs_in_an_array_must_have_the_same_size() {
    let wgsl = array_of("a: f32", 2);
    let rust = array_of("a: f32, b: f32", 2);
    let found = compare(&wgsl, &rust, Strictness::Readable).unwrap();
    assert!(matches!(found.cause, Cause::Size { in_array: true }));
    assert_eq!(found.wgsl.name, "S");
}

#[test]
fn a_warning_about_the_elements_does_not_hide_a_wrong_length() {
    let wgsl = array_of("a: u32", 3);
    let rust = array_of("a: i32", 2);
    let found = compare(&wgsl, &rust, Strictness::Readable).unwrap();
    assert!(matches!(found.cause, Cause::Length { .. }));
}
