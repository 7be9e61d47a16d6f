//! A key that can do nothing where it stands gets a warning.

use super::{two_pass_config, two_pass_shader};
use crate::support::*;

fn check(config: &str) -> Output {
    let reading = "textureSample(first, s, uv) * u * fixed[0]";
    let shader = two_pass_shader("vec4f", "p", reading)
        + "@group(0) @binding(2) var<uniform> u: f32;
        @group(0) @binding(3) var<storage> fixed: array<f32, 4>;";
    Project::with(&shader, config).run("check s.wgsl")
}

/// Checks that the only warning about `config` is that `key` does nothing.
#[track_caller]
fn assert_does_nothing(key: &str, config: &str) {
    let warning = format!("warning[config-unused]: `{key}` does nothing here");
    check(config).expect(0, &warning).expect(0, "1 warning");
}

#[test]
fn scale_does_nothing_beside_size() {
    assert_does_nothing("scale", &two_pass_config("size: 8, scale: 0.5", ""));
}

#[test]
fn antialias_does_nothing_for_32_bit_floats() {
    let config = two_pass_config(r#"antialias: true, format: "rgba32float""#, "");
    assert_does_nothing("antialias", &config);
}

#[test]
fn clear_does_nothing_in_a_pass_that_draws_onto_another() {
    let config = r#"(passes: [
        (name: "one", fragment: "fs_first"),
        (fragment: "fs_first", onto: "one", clear: (1, 0, 0)),
    ])"#;
    assert_does_nothing("clear", config);
}

#[test]
fn size_does_nothing_for_a_texture_that_shows_a_pass() {
    let config = two_pass_config("", r#"textures: {"first": (size: (8, 8))}"#);
    assert_does_nothing("size", &config);
}

#[test]
fn srgb_does_nothing_for_a_texture_that_shows_a_pass() {
    let config = two_pass_config("", r#"textures: {"first": (srgb: true)}"#);
    assert_does_nothing("srgb", &config);
}

#[test]
fn output_does_nothing_for_a_pattern() {
    let config = two_pass_config("", r#"textures: {"first": (pattern: "noise", output: 1)}"#);
    assert_does_nothing("output", &config);
}

#[test]
fn length_does_nothing_for_an_array_of_fixed_length() {
    let config = two_pass_config("", r#"buffers: {"fixed": (length: 9)}"#);
    assert_does_nothing("length", &config);
}

#[test]
fn follows_does_nothing_for_a_uniform() {
    let config = two_pass_config("", r#"buffers: {"u": (follows: "fixed")}"#);
    assert_does_nothing("follows", &config);
}

#[test]
fn mesh_does_nothing_if_no_pass_draws_a_mesh() {
    assert_does_nothing("mesh", &two_pass_config("", r#"mesh: "torus""#));
}

#[test]
fn a_grid_that_is_not_drawn_is_named() {
    check(&two_pass_config("", "grid: (count: (2, 2, 2))"))
        .expect(0, "the grid has 8 instances, and only 1 is drawn");
}

#[test]
fn a_wrap_that_the_sampler_overrules_is_named() {
    let keys = r#"textures: {"first": (wrap: "mirror")}, samplers: {"s": (wrap: "clamp")}"#;
    check(&two_pass_config("", keys)).expect(0, "the `wrap` of `first` does nothing");
}
