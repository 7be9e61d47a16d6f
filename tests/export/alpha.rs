//! `--transparent`, however the picture is drawn and in every format.

use super::{assert_close, export, exr_pixel, rgba_at};
use crate::support::*;

const SMOKE: &str = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0.5, 0.1, 0.0, 0.2); }";

/// The alpha of [`SMOKE`], as a byte.
const SMOKE_ALPHA: u8 = 51;

/// The tilt gives the cube edges that cover only a part of a pixel.
const TILTED_CUBE: &str = "
    @vertex fn vs(@location(0) position: vec3f) -> @builtin(position) vec4f {
        return vec4f(position.x + 0.3 * position.y, position.y, 0.5, 1.0);
    }";

/// The pixel that [`SMOKE`] should give in a PNG file.
fn smoke() -> [u8; 4] {
    [srgb(0.5), srgb(0.1), 0, SMOKE_ALPHA]
}

fn smoky_cube(config: &str) -> Project {
    Project::with(&format!("{TILTED_CUBE}\n{SMOKE}"), config)
}

/// The pixel in the middle of a transparent render.
fn middle(project: &Project) -> [u8; 4] {
    rgba_at(&project.render("--transparent"), 16, 16)
}

#[test]
fn without_the_flag_every_pixel_is_opaque() {
    let project = Project::with(&fragment("", "return vec4f(1, 0, 0, 0);"), "()");
    assert_eq!(rgba_at(&project.render(""), 0, 0), [255, 0, 0, 255]);
}

#[test]
fn a_transparent_background_has_clean_edges() {
    let white_mesh = "
        @fragment fn fs(@location(0) normal: vec3f) -> @location(0) vec4f {
            return vec4f(1.0);
        }";
    let project = Project::with(white_mesh, "()");
    let Picture(image) = project.render("--transparent --size 64x64");
    assert_eq!(image.get_pixel(0, 0)[3], 0);
    let has_edge = image.pixels().any(|pixel| (1..255).contains(&pixel[3]));
    assert!(has_edge, "no pixel is on an edge");
    for &image::Rgba([red, _, _, alpha]) in image.pixels() {
        assert!(alpha == 0 || red >= 252, "an edge has a red of {red}");
    }
}

#[test]
fn a_see_through_mesh_that_reads_its_last_frame_has_the_shaders_colour() {
    let feedback = "@group(0) @binding(0) var feedback: texture_2d<f32>;";
    let smoke_that_reads =
        SMOKE.replace("0.2);", "0.2) + 0.0 * textureLoad(feedback, vec2(0), 0);");
    let shader = format!("{feedback}\n{TILTED_CUBE}\n{smoke_that_reads}");
    assert_close(middle(&Project::with(&shader, "()")), smoke(), 1);
}

#[test]
fn a_see_through_mesh_has_the_shaders_colour_up_to_its_edges() {
    let picture = smoky_cube("()").render("--transparent");
    assert_eq!(rgba_at(&picture, 16, 16), smoke());
    let Picture(image) = picture;
    let has_edge = image
        .pixels()
        .any(|pixel| (1..SMOKE_ALPHA).contains(&pixel[3]));
    assert!(has_edge, "no pixel is on an edge");
    for &image::Rgba([red, green, blue, alpha]) in image.pixels() {
        if alpha > 0 {
            assert_close([red, green, blue, SMOKE_ALPHA], smoke(), 1);
        }
    }
}

#[test]
fn colours_that_the_shader_encodes_are_not_encoded_again() {
    let project = smoky_cube("(srgb: false)");
    assert_close(middle(&project), [128, 26, 0, SMOKE_ALPHA], 1);
}

#[test]
fn a_scaled_picture_that_is_copied_to_the_screen_keeps_its_alpha() {
    let config = r#"(passes: [(name: "a", vertex: "vs", fragment: "fs", scale: 0.5)])"#;
    assert_close(middle(&smoky_cube(config)), smoke(), 1);
}

#[test]
fn a_blended_float_picture_that_is_copied_to_the_screen_keeps_its_alpha() {
    let config = r#"(passes: [
        (name: "a", fragment: "fs", blend: "alpha", format: "rgba16float"),
    ])"#;
    assert_close(middle(&Project::with(SMOKE, config)), smoke(), 2);
}

#[test]
fn a_blended_pass_goes_over_a_see_through_one() {
    let veil = "@fragment fn veil() -> @location(0) vec4f { return vec4f(0.0, 0.0, 1.0, 0.5); }";
    let config = r#"(passes: [
        (name: "a", fragment: "fs"),
        (name: "b", fragment: "veil", onto: "a", blend: "alpha"),
    ])"#;
    let project = Project::with(&format!("{SMOKE}\n{veil}"), config);

    let veil_share = 0.5;
    let smoke_share = (1.0 - veil_share) * 0.2;
    let alpha = veil_share + smoke_share;
    let red = srgb(0.5 * smoke_share / alpha);
    let green = srgb(0.1 * smoke_share / alpha);
    let blue = srgb(veil_share / alpha);
    assert_close(middle(&project), [red, green, blue, 153], 2);
}

#[test]
fn added_light_is_not_lost_for_want_of_alpha() {
    let glow = fragment("", "return vec4f(0.4, 0.2, 0.0, 0.0);");
    let config = r#"(passes: [(name: "a", fragment: "fs_main", blend: "add")])"#;
    let project = Project::with(&glow, config);
    assert_close(middle(&project), [255, srgb(0.5), 0, 102], 2);
}

#[test]
fn exr_is_premultiplied_however_the_picture_is_drawn() {
    let blended = r#"(passes: [(name: "a", fragment: "fs", blend: "alpha")])"#;
    for (case, project) in [
        ("a plain pass", Project::with(SMOKE, "()")),
        ("a blended pass", Project::with(SMOKE, blended)),
        ("a mesh", smoky_cube("()")),
    ] {
        export(&project, "--size 32x32 --transparent -o a.exr");
        let found = exr_pixel(&project, "a.exr", 16, 16);
        for (channel, expected) in found.into_iter().zip([0.1, 0.02, 0.0, 0.2]) {
            assert!((channel - expected).abs() < 1e-3, "{case}: {found:?}");
        }
    }
}

#[test]
fn webm_has_straight_alpha() {
    let project = smoky_cube("()");
    export(&project, "--size 32x32 --frames 1 --transparent -o a.webm");
    // ffmpeg's own VP9 decoder drops the alpha.
    let decode = ["-c:v", "libvpx-vp9", "-i", "a.webm", "back.png"];
    finish(project.program("ffmpeg").args(decode)).expect(0, "");
    let picture = project.picture("back.png");
    assert_close(rgba_at(&picture, 16, 16), smoke(), 6);
    let [.., corner_alpha] = rgba_at(&picture, 0, 0);
    assert!(corner_alpha <= 2);
}
