//! Images keep the numbers that their files have.

use image::{ImageBuffer, Luma, Rgb32FImage};

use crate::support::*;

fn with_image(config: &str, value: &str) -> Project {
    let declarations =
        "@group(0) @binding(0) var height: texture_2d<f32>; @group(0) @binding(1) var s: sampler;";
    let shader = fragment(
        declarations,
        &format!("return vec4f(({value}) / 255.0, 0, 0, 1);"),
    );
    Project::with(
        &shader,
        &format!(r#"(srgb: false, textures: {{"height": "{config}"}})"#),
    )
}

const LOADED: &str = "textureLoad(height, vec2(0), 0).x";
const SAMPLED: &str = "textureSample(height, s, uv).x";

fn sixteen_bits(reading: &str) -> Project {
    let project = with_image("h.png", &format!("{reading} * 65535.0 - 65000.0"));
    ImageBuffer::from_pixel(2, 2, Luma([65_007_u16]))
        .save(project.path("h.png"))
        .unwrap();
    project
}

#[test]
fn sixteen_bits_stay_sixteen() {
    assert_eq!(sixteen_bits(SAMPLED).render("").center()[0], 7);
}

#[test]
fn a_device_that_cannot_filter_them_still_loads_them_and_says_when_it_rounds() {
    assert_eq!(
        sixteen_bits(LOADED).render("--features webgpu").center()[0],
        7
    );
    sixteen_bits(SAMPLED)
        .run("check s.wgsl --features webgpu")
        .expect(0, "`h.png` is rounded to 16-bit floats");
}

#[test]
fn floats_are_neither_rounded_nor_clipped() {
    let project = with_image("h.exr", &format!("{LOADED} - 100000.0"));
    Rgb32FImage::from_pixel(2, 2, [100_009.0; 3].into())
        .save(project.path("h.exr"))
        .unwrap();
    assert_eq!(project.render("").center()[0], 9);
}

#[test]
fn an_exr_file_may_have_one_channel() {
    use exr::prelude::*;
    let project = with_image("h.exr", "textureLoad(height, vec2(1, 0), 0).z");
    let channel = AnyChannel::new("Z", FlatSamples::F32(vec![3.0, 42.0]));
    Image::from_channels((2, 1), AnyChannels::sort(vec![channel].into()))
        .write()
        .to_file(project.path("h.exr"))
        .unwrap();
    assert_eq!(project.render("").center()[0], 42);
}
