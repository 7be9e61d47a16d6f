//! What the keys of passes, textures and samplers do to the picture.

use image::RgbImage;

use super::{two_pass_config, two_pass_shader};
use crate::support::*;

const WITH_MIPMAPS: &str = r#"textures: {"first": (mipmaps: true)}"#;

/// The colour in the middle of the picture. The project has an image, `i.png`, with a
/// black texel on the left and a white texel on the right.
#[track_caller]
fn center(shader: &str, config: &str) -> [u8; 3] {
    project_with_image(shader, config).render("").center()
}

fn project_with_image(shader: &str, config: &str) -> Project {
    let project = Project::with(shader, config);
    RgbImage::from_fn(2, 1, |x, _| [255 * x as u8; 3].into())
        .save(project.path("i.png"))
        .unwrap();
    project
}

#[test]
fn a_pass_has_the_size_that_it_is_given() {
    let reading = "vec4f(vec2f(textureDimensions(first)) / 255.0, 0, 1)";
    let shader = two_pass_shader("vec4f", "p", reading);
    let measured = |keys: &str| center(&shader, &two_pass_config(keys, ""));
    assert_eq!(measured("size: (200, 1)"), [200, 1, 0]);
    assert_eq!(measured("size: (1, 200)"), [1, 200, 0]);
    assert_eq!(measured("size: 200"), [200, 200, 0]);
}

#[test]
fn a_single_output_has_the_precision_of_its_format() {
    // A 16-bit float would round 4097 to 4096.
    let reading = "vec4f(textureLoad(first, vec2(0), 0).x - 4096.0, 0, 0, 1)";
    let shader = two_pass_shader("f32", "4097.0", reading);
    let config = two_pass_config(r#"format: "rgba32float""#, "");
    assert_eq!(center(&shader, &config), RED);
}

#[test]
fn a_pass_gets_mipmaps_where_a_texture_asks_for_them() {
    let red_quarter = "vec4f(f32(p.x < 8.0), 0, 0, 1)";
    let reading = "textureSampleLevel(first, s, vec2f(0.1), 5)";
    let shader = two_pass_shader("vec4f", red_quarter, reading);
    assert_eq!(center(&shader, &two_pass_config("", "")), RED);
    assert_near(
        center(&shader, &two_pass_config("", WITH_MIPMAPS)),
        [64, 0, 0],
    );
}

#[test]
fn the_smallest_mipmap_is_the_mean_at_odd_sizes_too() {
    let red_fifth = "vec4f(f32(p.x < 3.0), 0, 0, 1)";
    let reading = "textureSampleLevel(first, s, vec2f(0.5), 9)";
    let shader = two_pass_shader("vec4f", red_fifth, reading);
    let config = two_pass_config("size: (15, 7)", WITH_MIPMAPS);
    assert_near(center(&shader, &config), [51, 0, 0]);
}

/// Past its right edge, `i.png` is black if it repeats and white if it is clamped.
const TWO_TEXTURES: &str = "
    @group(0) @binding(0) var a: texture_2d<f32>;
    @group(0) @binding(1) var b: texture_2d<f32>;
    @group(0) @binding(2) var s: sampler;
    fn beyond(t: texture_2d<f32>, through: sampler) -> f32 {
        return textureSampleLevel(t, through, vec2f(1.25), 0).x;
    }";

const A_REPEATS_AND_B_CLAMPS: &str = r#"textures: {
    "a": (file: "i.png", wrap: "repeat"),
    "b": (file: "i.png", wrap: "clamp"),
}"#;

#[test]
fn textures_that_share_a_sampler_each_keep_their_wrap() {
    let config = format!("({A_REPEATS_AND_B_CLAMPS})");
    let direct = "textureSample(a, s, vec2f(1.25)).x, textureSample(b, s, vec2f(1.25)).x";
    let through_a_function = "beyond(a, s), beyond(b, s)";
    for reading in [direct, through_a_function] {
        let shader = fragment(TWO_TEXTURES, &format!("return vec4f({reading}, 0, 1);"));
        assert_eq!(center(&shader, &config), GREEN, "{reading}");
    }
}

#[test]
fn stages_from_two_files_may_each_share_a_sampler() {
    let vertex_shader = TWO_TEXTURES.replace("group(0)", "group(1)")
        + "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            let corner = array(vec2f(-1), vec2f(3, -1), vec2f(-1, 3))[i];
            return vec4f(corner, 0 * beyond(a, s) * beyond(b, s), 1);
        }";
    let fragment_shader = TWO_TEXTURES.to_owned()
        + "@fragment fn fs() -> @location(0) vec4f {
            return vec4f(beyond(a, s), beyond(b, s), 0, 1);
        }";
    let passes = r#"passes: [(vertex: "v.wgsl", fragment: "fs")]"#;
    let config = format!("({A_REPEATS_AND_B_CLAMPS}, {passes})");
    let project = project_with_image(&fragment_shader, &config);
    project.write("v.wgsl", vertex_shader);
    assert_eq!(project.render("").center(), GREEN);
}

#[test]
fn a_checker_does_not_make_another_texture_crisp() {
    let shader = fragment(
        TWO_TEXTURES,
        "return vec4f(textureSample(b, s, vec2f(0.5)).x, textureSample(a, s, uv).w, 0, 1);",
    );
    assert_near(
        center(&shader, r#"(textures: {"b": "i.png"})"#),
        [188, 255, 0],
    );
}

#[test]
fn the_settings_of_a_pass_go_over_the_shared_ones_part_by_part() {
    let declarations = TWO_TEXTURES.to_owned()
        + "struct Inner { x: f32, y: f32 }
        struct U { inner: Inner }
        @group(0) @binding(3) var<uniform> u: U;";
    let shader = fragment(
        &declarations,
        "return vec4f(beyond(a, s), u.inner.x, u.inner.y, 1);",
    );
    let config = r#"(
        srgb: false,
        textures: {"a": "i.png"},
        uniforms: {"u": (inner: (x: 0.2, y: 0.2))},
        passes: [(
            fragment: "fs_main",
            textures: {"a": (wrap: "clamp")},
            uniforms: {"u": (inner: (y: 0.4))},
        )],
    )"#;
    assert_near(center(&shader, config), [255, 51, 102]);
}

#[test]
fn a_hex_texture_shows_as_that_colour_with_either_srgb() {
    let shader = fragment(TWO_TEXTURES, "return textureSample(a, s, uv);");
    for srgb in [true, false] {
        let config = format!(r##"(srgb: {srgb}, textures: {{"a": "#804020"}})"##);
        assert_near(center(&shader, &config), [128, 64, 32]);
    }
}

#[test]
fn a_hex_clear_colour_shows_as_that_colour_with_either_srgb() {
    let shader = fragment("", "discard;");
    let passes = r##"passes: [(fragment: "fs_main", clear: "#804020")]"##;
    for srgb in [true, false] {
        let config = format!("(srgb: {srgb}, {passes})");
        assert_near(center(&shader, &config), [128, 64, 32]);
    }
}
