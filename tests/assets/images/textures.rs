//! Every format, option and kind of texture, as it is drawn.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb32FImage, RgbImage};

use super::{filled, sampling_shader};
use crate::support::*;

const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];
/// A linear 0.5, in sRGB.
const HALF_BRIGHT: [u8; 3] = [188; 3];

/// A project that samples its texture `t`, which has these settings in the config.
fn project(ty: &str, coordinates_and_level: &str, settings: &str) -> Project {
    let config = format!(r#"(textures: {{"t": {settings}}})"#);
    Project::with(&sampling_shader(ty, coordinates_and_level), &config)
}

#[test]
fn a_grey_image_stays_that_grey_in_every_format() {
    let eight_bits = DynamicImage::from(filled([128; 3]));
    let sixteen_bits = DynamicImage::from(eight_bits.to_rgb16());
    let linear = DynamicImage::from(Rgb32FImage::from_pixel(8, 8, [0.2158; 3].into()));
    for (name, image) in [
        ("a.png", &eight_bits),
        ("b.PNG", &sixteen_bits),
        ("a.jpg", &eight_bits),
        ("a.webp", &eight_bits),
        ("a.tga", &eight_bits),
        ("a.bmp", &eight_bits),
        ("a.hdr", &linear),
        ("a.exr", &linear),
    ] {
        let project = project("texture_2d<f32>", "uv, 0", &format!("\"{name}\""));
        image.save(project.path(name)).unwrap();
        let found = project.render("").center();
        assert!(near(found, [128; 3]), "{name}: {found:?}");
    }
}

#[test]
fn an_image_of_data_is_not_converted() {
    let project = project(
        "texture_2d<f32>",
        "uv, 0",
        r#"(file: "a.png", srgb: false)"#,
    );
    filled([128; 3]).save(project.path("a.png")).unwrap();
    assert_near(project.render("").center(), HALF_BRIGHT);
}

/// Samples an image with a black texel on the left and a white texel on the right.
#[track_caller]
fn sample(coordinates_and_level: &str, options: &str) -> [u8; 3] {
    let settings = format!(r#"(file: "a.png", {options})"#);
    let project = project("texture_2d<f32>", coordinates_and_level, &settings);
    RgbImage::from_fn(2, 1, |x, _| if x == 0 { BLACK } else { WHITE }.into())
        .save(project.path("a.png"))
        .unwrap();
    project.render("").center()
}

#[test]
fn an_image_has_mipmaps_unless_they_are_turned_off() {
    assert_near(sample("vec2f(0.25), 1", ""), HALF_BRIGHT);
    assert_eq!(sample("vec2f(0.25), 1", "mipmaps: false"), BLACK);
}

#[test]
fn the_nearest_filter_does_not_blend() {
    assert_eq!(sample("vec2f(0.55), 0", r#"filter: "nearest""#), WHITE);
}

#[test]
fn an_image_repeats_unless_it_is_clamped_or_mirrored() {
    assert_eq!(sample("vec2f(1.25), 0", ""), BLACK);
    assert_eq!(sample("vec2f(1.25), 0", r#"wrap: "clamp""#), WHITE);
    assert_eq!(sample("vec2f(1.75), 0", r#"wrap: "mirror""#), BLACK);
}

fn save_red_and_green(project: &Project) {
    filled(RED).save(project.path("r.png")).unwrap();
    filled(GREEN).save(project.path("g.png")).unwrap();
}

#[test]
fn a_list_gives_the_layers_of_an_array() {
    let project = project("texture_2d_array<f32>", "uv, 1, 0", r#"["r.png", "g.png"]"#);
    save_red_and_green(&project);
    assert_eq!(project.render("").center(), GREEN);
}

#[test]
fn the_third_of_six_images_is_the_top_of_a_cube() {
    let faces = r#"["r.png", "r.png", "g.png", "r.png", "r.png", "r.png"]"#;
    let project = project("texture_cube<f32>", "vec3f(0, 1, 0), 0", faces);
    save_red_and_green(&project);
    assert_eq!(project.render("").center(), GREEN);
}

#[test]
fn one_image_on_a_cube_is_a_panorama() {
    let project = project("texture_cube<f32>", "vec3f(0, 1, 0), 0", r#""sky.png""#);
    RgbImage::from_fn(64, 32, |_, y| if y < 16 { BLUE } else { RED }.into())
        .save(project.path("sky.png"))
        .unwrap();
    assert_eq!(project.render("").center(), BLUE);
}

#[test]
fn every_other_kind_of_texture_gets_a_neutral_default() {
    let declarations = "
        @group(0) @binding(0) var normal0: texture_depth_2d;
        @group(0) @binding(1) var normal1: texture_depth_cube;
        @group(0) @binding(2) var normal2: texture_3d<f32>;
        @group(0) @binding(3) var normal3: texture_2d<u32>;
        @group(0) @binding(4) var normal4: texture_1d<i32>;
        @group(0) @binding(5) var normal5: texture_multisampled_2d<f32>;
        @group(0) @binding(6) var normal6: texture_storage_2d<r32float, read>;
        @group(0) @binding(7) var normal7: texture_2d<f32>;";
    let body = "
        let zero = f32(textureDimensions(normal1).x - 1)
            + textureLoad(normal2, vec3(0), 0).x
            + f32(textureLoad(normal3, vec2(0), 0).x)
            + f32(textureLoad(normal4, 0, 0).x)
            + textureLoad(normal5, vec2(0), 0).x
            + textureLoad(normal6, vec2(0)).x;
        let far_plane = textureLoad(normal0, vec2(0), 0);
        let flat_normal = textureLoad(normal7, vec2(0), 0);
        return vec4f(zero, far_plane, flat_normal.x, 1);";
    let project = Project::with(&fragment(declarations, body), "()");
    assert_near(project.render("").center(), [0, 255, 188]);
}

fn encoded(color: [u8; 3], format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(vec![]);
    RgbImage::from_pixel(256, 256, color.into())
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

#[test]
fn a_broken_image_is_named_and_the_last_good_one_stays() {
    let project = project("texture_2d<f32>", "uv, 0", r#""a.img""#);
    let save_in_one_step = |bytes: &[u8]| {
        project.write("next", bytes);
        std::fs::rename(project.path("next"), project.path("a.img")).unwrap();
    };
    save_in_one_step(&encoded(RED, ImageFormat::Png));
    let live = Live::running(&project);

    for format in [ImageFormat::Png, ImageFormat::Jpeg] {
        let whole = encoded(GREEN, format);
        save_in_one_step(&whole[..whole.len() * 4 / 5]);
        let error = live.rejected("asset");
        let message = error["message"].as_str().unwrap();
        assert!(
            message.starts_with("cannot read the image in `a.img`"),
            "{message}"
        );
    }

    // The shader still runs, with the red image, and now swaps red and blue.
    project.edit("s.wgsl", "uv, 0)", "uv, 0).bgra");
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), BLUE);

    save_in_one_step(&encoded(GREEN, ImageFormat::Png));
    live.applied("asset");
    assert_eq!(project.picture("out.png").center(), GREEN);
}
