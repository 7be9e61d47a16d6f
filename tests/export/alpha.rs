//! `--transparent`, however the picture is drawn and in every format.

use crate::support::*;

const SMOKE: &str = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0.5, 0.1, 0.0, 0.2); }";
const TILTED_CUBE: &str =
    "@vertex fn vs(@location(0) position: vec3f) -> @builtin(position) vec4f {
    return vec4f(position.x + 0.3 * position.y, position.y, 0.5, 1.0);
}";

fn smoke() -> [u8; 4] {
    [srgb(0.5), srgb(0.1), 0, 51]
}

fn smoky_cube(config: &str) -> Project {
    Project::with(&format!("{TILTED_CUBE}\n{SMOKE}"), config)
}

#[track_caller]
fn assert_close(found: [u8; 4], expected: [u8; 4], tolerance: u8) {
    let is_close = found
        .iter()
        .zip(expected)
        .all(|(found, expected)| found.abs_diff(expected) <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}

fn middle(project: &Project) -> [u8; 4] {
    project.render("--transparent").0.get_pixel(16, 16).0
}

#[test]
fn a_see_through_mesh_that_reads_its_last_frame_has_the_shaders_colour() {
    let reading = SMOKE.replace("0.2);", "0.2) + 0.0 * textureLoad(feedback, vec2(0), 0);");
    let shader =
        format!("@group(0) @binding(0) var feedback: texture_2d<f32>;\n{TILTED_CUBE}\n{reading}");
    assert_close(middle(&Project::with(&shader, "()")), smoke(), 1);
}

#[test]
fn a_see_through_mesh_has_the_shaders_colour_up_to_its_edges() {
    let picture = smoky_cube("()").render("--transparent").0;
    assert_eq!(picture.get_pixel(16, 16).0, smoke());
    assert!(
        picture.pixels().any(|pixel| (1..51).contains(&pixel[3])),
        "no pixel is on an edge"
    );
    for pixel in picture.pixels().filter(|pixel| pixel[3] > 0) {
        assert_close([pixel[0], pixel[1], pixel[2], 51], smoke(), 1);
    }
}

#[test]
fn colours_that_the_shader_encodes_are_not_encoded_again() {
    assert_close(middle(&smoky_cube("(srgb: false)")), [128, 26, 0, 51], 1);
}

#[test]
fn a_picture_that_is_copied_to_the_screen_keeps_its_alpha() {
    let copied = r#"(passes: [(name: "a", vertex: "vs", fragment: "fs", scale: 0.5)])"#;
    assert_close(middle(&smoky_cube(copied)), smoke(), 1);
    let blended =
        r#"(passes: [(name: "a", fragment: "fs", blend: "alpha", format: "rgba16float")])"#;
    assert_close(middle(&Project::with(SMOKE, blended)), smoke(), 2);
}

#[test]
fn a_blended_pass_goes_over_a_see_through_one() {
    let veil = "@fragment fn veil() -> @location(0) vec4f { return vec4f(0.0, 0.0, 1.0, 0.5); }";
    let config = r#"(passes: [(name: "a", fragment: "fs"), (name: "b", fragment: "veil", onto: "a", blend: "alpha")])"#;
    let alpha = 0.5 + 0.5 * 0.2;
    let expected = [
        srgb(0.5 * 0.2 * 0.5 / alpha),
        srgb(0.5 * 0.2 * 0.1 / alpha),
        srgb(0.5 / alpha),
        153,
    ];
    assert_close(
        middle(&Project::with(&format!("{SMOKE}\n{veil}"), config)),
        expected,
        2,
    );
}

#[test]
fn added_light_is_not_lost_for_want_of_alpha() {
    let glow = fragment("", "return vec4f(0.4, 0.2, 0.0, 0.0);");
    let config = r#"(passes: [(name: "a", fragment: "fs_main", blend: "add")])"#;
    assert_close(
        middle(&Project::with(&glow, config)),
        [255, srgb(0.5), 0, 102],
        2,
    );
}

#[test]
fn exr_is_premultiplied_however_the_picture_is_drawn() {
    let blended = r#"(passes: [(name: "a", fragment: "fs", blend: "alpha")])"#;
    for project in [
        Project::with(SMOKE, "()"),
        Project::with(SMOKE, blended),
        smoky_cube("()"),
    ] {
        project
            .run("render s.wgsl --size 32x32 --transparent -o a.exr")
            .expect(0, "wrote");
        let found = image::open(project.path("a.exr"))
            .unwrap()
            .into_rgba32f()
            .get_pixel(16, 16)
            .0;
        let errors = found
            .iter()
            .zip([0.1, 0.02, 0.0, 0.2])
            .map(|(found, expected)| (found - expected).abs());
        assert!(errors.fold(0.0, f32::max) < 1e-3, "{found:?}");
    }
}

#[test]
fn webm_has_straight_alpha() {
    let project = smoky_cube("()");
    project
        .run("render s.wgsl --size 32x32 --frames 1 --transparent -o a.webm")
        .expect(0, "wrote");
    finish(
        project
            .program("ffmpeg")
            .args(["-c:v", "libvpx-vp9", "-i", "a.webm", "back.png"]),
    )
    .expect(0, "");
    let picture = project.picture("back.png").0;
    assert_close(picture.get_pixel(16, 16).0, smoke(), 6);
    assert!(picture.get_pixel(0, 0)[3] <= 2);
}
