//! Images as textures. The tests here need no GPU, and the submodules draw.

#[cfg(feature = "gpu")]
mod precision;
#[cfg(feature = "gpu")]
mod textures;

use image::{ImageBuffer, Luma, RgbImage};

use crate::support::*;

/// A shader that shows `textureSampleLevel` of a texture `t` of the type `ty`.
fn sampling_shader(ty: &str, coordinates_and_level: &str) -> String {
    fragment(
        &format!("@group(0) @binding(0) var t: {ty}; @group(0) @binding(1) var s: sampler;"),
        &format!("return textureSampleLevel(t, s, {coordinates_and_level});"),
    )
}

fn filled(color: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(8, 8, color.into())
}

/// A project whose red byte is the WGSL expression `red`, which may read the image `file`
/// as `height`.
fn height_project(file: &str, red: &str) -> Project {
    let declarations = "
        @group(0) @binding(0) var height: texture_2d<f32>;
        @group(0) @binding(1) var s: sampler;";
    let shader = fragment(
        declarations,
        &format!("return vec4f(({red}) / 255.0, 0, 0, 1);"),
    );
    let config = format!(r#"(srgb: false, textures: {{"height": "{file}"}})"#);
    Project::with(&shader, &config)
}

const SAMPLED: &str = "textureSample(height, s, uv).x";

/// A project whose red byte is 7 if `reading` gets all 16 bits of its image.
fn sixteen_bit_project(reading: &str) -> Project {
    let project = height_project("h.png", &format!("{reading} * 65535.0 - 65000.0"));
    ImageBuffer::from_pixel(2, 2, Luma([65_007_u16]))
        .save(project.path("h.png"))
        .unwrap();
    project
}

#[test]
fn a_device_that_cannot_filter_32_bit_floats_says_when_it_rounds() {
    sixteen_bit_project(SAMPLED)
        .run("check s.wgsl --features webgpu")
        .expect(0, "`h.png` is rounded to 16-bit floats");
}

#[test]
fn two_images_do_not_make_a_cube() {
    let shader = sampling_shader("texture_cube<f32>", "vec3f(0, 1, 0), 0");
    let project = Project::with(&shader, r#"(textures: {"t": ["r.png", "g.png"]})"#);
    filled(RED).save(project.path("r.png")).unwrap();
    filled(GREEN).save(project.path("g.png")).unwrap();
    project
        .run("check s.wgsl")
        .expect(1, "a cube has six faces");
}
