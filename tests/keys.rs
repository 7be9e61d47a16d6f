//! Each key of a config does something, or a warning says that it does not.

#![cfg(feature = "gpu")]

use image::RgbImage;

use crate::support::*;

/// `first` draws a picture, and `fs_main` returns what `reading` makes of it.
fn two_passes(first: &str, reading: &str) -> String {
    let declarations = format!(
        "@group(0) @binding(0) var first: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
        @fragment fn fs_first(@builtin(position) p: vec4f) -> @location(0) {first} }}"
    );
    fragment(&declarations, &format!("return {reading};"))
}

fn config(first: &str, rest: &str) -> String {
    format!(
        r#"(srgb: false, passes: [(name: "first", fragment: "fs_first", {first}), (fragment: "fs_main")], {rest})"#
    )
}

#[test]
fn a_pass_has_the_size_that_it_is_given() {
    let shader = two_passes(
        "vec4f { return p;",
        "vec4f(vec2f(textureDimensions(first)) / 255.0, 0, 1)",
    );
    let size = |size: &str| {
        Project::with(&shader, &config(&format!("size: {size}"), ""))
            .render("")
            .center()
    };
    assert_eq!(
        [size("(200, 1)"), size("(1, 200)"), size("200")],
        [[200, 1, 0], [1, 200, 0], [200, 200, 0]]
    );
}

#[test]
fn a_single_output_has_the_precision_of_its_format() {
    let shader = two_passes(
        "f32 { return 4097.0;",
        "vec4f(textureLoad(first, vec2(0), 0).x - 4096.0, 0, 0, 1)",
    );
    assert_eq!(
        Project::with(&shader, &config(r#"format: "rgba32float""#, ""))
            .render("")
            .center(),
        RED
    );
}

#[test]
fn a_pass_gets_mipmaps_where_a_texture_asks_for_them() {
    let shader = two_passes(
        "vec4f { return vec4f(f32(p.x < 8.0), 0, 0, 1);",
        "textureSampleLevel(first, s, vec2f(0.1), 5)",
    );
    assert_eq!(
        Project::with(&shader, &config("", "")).render("").center(),
        RED
    );
    let with_mipmaps = config("", r#"textures: {"first": (mipmaps: true)}"#);
    assert_near(
        Project::with(&shader, &with_mipmaps).render("").center(),
        [64, 0, 0],
    );
}

#[test]
fn the_smallest_mipmap_is_the_mean_at_odd_sizes_too() {
    let shader = two_passes(
        "vec4f { return vec4f(f32(p.x < 3.0), 0, 0, 1);",
        "textureSampleLevel(first, s, vec2f(0.5), 9)",
    );
    let project = Project::with(
        &shader,
        &config("size: (15, 7)", r#"textures: {"first": (mipmaps: true)}"#),
    );
    assert_near(project.render("").center(), [51, 0, 0]);
}

const TWO_TEXTURES: &str = "@group(0) @binding(0) var a: texture_2d<f32>; @group(0) @binding(1) var b: texture_2d<f32>;
    @group(0) @binding(2) var s: sampler;
    fn beyond(t: texture_2d<f32>, through: sampler) -> f32 { return textureSampleLevel(t, through, vec2f(1.25), 0).x; }";

fn with_black_and_white_image(shader: &str, config: &str) -> Project {
    let project = Project::with(shader, config);
    RgbImage::from_fn(2, 1, |x, _| [255 * x as u8; 3].into())
        .save(project.path("i.png"))
        .unwrap();
    project
}

#[test]
fn textures_that_share_a_sampler_each_keep_their_wrap() {
    let config = r#"(textures: {"a": (file: "i.png", wrap: "repeat"), "b": (file: "i.png", wrap: "clamp")})"#;
    let direct = "textureSample(a, s, vec2f(1.25)).x, textureSample(b, s, vec2f(1.25)).x";
    for reading in [direct, "beyond(a, s), beyond(b, s)"] {
        let shader = fragment(TWO_TEXTURES, &format!("return vec4f({reading}, 0, 1);"));
        assert_eq!(
            with_black_and_white_image(&shader, config)
                .render("")
                .center(),
            GREEN,
            "{reading}"
        );
    }
}

#[test]
fn stages_from_two_files_may_each_share_a_sampler() {
    let vertex = TWO_TEXTURES.replace("group(0)", "group(1)")
        + "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(array(vec2f(-1), vec2f(3, -1), vec2f(-1, 3))[i], 0 * beyond(a, s) * beyond(b, s), 1);
        }";
    let shader = format!(
        "{TWO_TEXTURES} @fragment fn fs() -> @location(0) vec4f {{ return vec4f(beyond(a, s), beyond(b, s), 0, 1); }}"
    );
    let config = r#"(textures: {"a": (file: "i.png", wrap: "repeat"), "b": (file: "i.png", wrap: "clamp")},
        passes: [(vertex: "v.wgsl", fragment: "fs")])"#;
    let project = with_black_and_white_image(&shader, config);
    project.write("v.wgsl", vertex);
    assert_eq!(project.render("").center(), GREEN);
}

#[test]
fn a_checker_does_not_make_another_texture_crisp() {
    let body = "return vec4f(textureSample(b, s, vec2f(0.5)).x, textureSample(a, s, uv).w, 0, 1);";
    let project = with_black_and_white_image(
        &fragment(TWO_TEXTURES, body),
        r#"(textures: {"b": "i.png"})"#,
    );
    assert_near(project.render("").center(), [188, 255, 0]);
}

#[test]
fn a_passs_own_settings_go_over_the_shared_ones_part_by_part() {
    let declarations = format!(
        "{TWO_TEXTURES} struct Inner {{ x: f32, y: f32 }} struct U {{ inner: Inner }} @group(0) @binding(3) var<uniform> u: U;"
    );
    let shader = fragment(
        &declarations,
        "return vec4f(beyond(a, s), u.inner.x, u.inner.y, 1);",
    );
    let config = r#"(srgb: false, textures: {"a": "i.png"}, uniforms: {"u": (inner: (x: 0.2, y: 0.2))},
        passes: [(fragment: "fs_main", textures: {"a": (wrap: "clamp")}, uniforms: {"u": (inner: (y: 0.4))})])"#;
    assert_near(
        with_black_and_white_image(&shader, config)
            .render("")
            .center(),
        [255, 51, 102],
    );
}

#[test]
fn a_hex_colour_is_converted_only_where_an_image_would_be() {
    let shader = fragment(TWO_TEXTURES, "return textureSample(a, s, uv);");
    for srgb in [true, false] {
        let config = format!(r##"(srgb: {srgb}, textures: {{"a": "#804020"}})"##);
        assert_near(
            Project::with(&shader, &config).render("").center(),
            [128, 64, 32],
        );
        let cleared =
            format!(r##"(srgb: {srgb}, passes: [(fragment: "fs_main", clear: "#804020")])"##);
        assert_near(
            Project::with(&fragment("", "discard;"), &cleared)
                .render("")
                .center(),
            [128, 64, 32],
        );
    }
}

#[test]
fn a_key_that_does_nothing_is_named() {
    let shader = two_passes(
        "vec4f { return p;",
        "textureSample(first, s, uv) * u * fixed[0]",
    ) + "@group(0) @binding(2) var<uniform> u: f32; @group(0) @binding(3) var<storage> fixed: array<f32, 4>;";
    let onto = r#"(passes: [(name: "one", fragment: "fs_first"), (fragment: "fs_first", onto: "one", clear: (1, 0, 0))])"#;
    let cases = [
        ("scale", config("size: 8, scale: 0.5", "")),
        (
            "antialias",
            config(r#"antialias: true, format: "rgba32float""#, ""),
        ),
        ("clear", onto.into()),
        ("size", config("", r#"textures: {"first": (size: (8, 8))}"#)),
        ("srgb", config("", r#"textures: {"first": (srgb: true)}"#)),
        (
            "output",
            config("", r#"textures: {"first": (pattern: "noise", output: 1)}"#),
        ),
        ("length", config("", r#"buffers: {"fixed": (length: 9)}"#)),
        (
            "follows",
            config("", r#"buffers: {"u": (follows: "fixed")}"#),
        ),
        ("mesh", config("", r#"mesh: "torus""#)),
    ];
    for (key, config) in cases {
        let output = Project::with(&shader, &config).run("check s.wgsl");
        output
            .expect(
                0,
                &format!("warning[config-unused]: `{key}` does nothing here"),
            )
            .expect(0, "1 warning");
    }
    let grid = config("", "grid: (count: (2, 2, 2))");
    Project::with(&shader, &grid)
        .run("check s.wgsl")
        .expect(0, "the grid has 8 instances, and only 1 is drawn");
    let overruled = config(
        "",
        r#"textures: {"first": (wrap: "mirror")}, samplers: {"s": (wrap: "clamp")}"#,
    );
    Project::with(&shader, &overruled)
        .run("check s.wgsl")
        .expect(0, "the `wrap` of `first` does nothing");
}
