//! Images keep the numbers that their files have.

use image::Rgb32FImage;

use super::{SAMPLED, height_project, sixteen_bit_project};

const LOADED: &str = "textureLoad(height, vec2(0), 0).x";

#[test]
fn sixteen_bits_stay_sixteen() {
    let [red, ..] = sixteen_bit_project(SAMPLED).render("").center();
    assert_eq!(red, 7);
}

#[test]
fn a_device_that_cannot_filter_32_bit_floats_still_loads_them() {
    let [red, ..] = sixteen_bit_project(LOADED)
        .render("--features webgpu")
        .center();
    assert_eq!(red, 7);
}

#[test]
fn floats_are_neither_rounded_nor_clipped() {
    let project = height_project("h.exr", &format!("{LOADED} - 100000.0"));
    Rgb32FImage::from_pixel(2, 2, [100_009.0; 3].into())
        .save(project.path("h.exr"))
        .unwrap();
    let [red, ..] = project.render("").center();
    assert_eq!(red, 9);
}

#[test]
fn an_exr_file_may_have_one_channel() {
    use exr::prelude::*;
    let project = height_project("h.exr", "textureLoad(height, vec2(1, 0), 0).z");
    let channel = AnyChannel::new("Z", FlatSamples::F32(vec![3.0, 42.0]));
    Image::from_channels((2, 1), AnyChannels::sort(vec![channel].into()))
        .write()
        .to_file(project.path("h.exr"))
        .unwrap();
    let [red, ..] = project.render("").center();
    assert_eq!(red, 42);
}
