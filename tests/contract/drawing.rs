//! The default scene's pixels, against a formula that is worked out here.

use glam::Vec3;
use glam::camera::rh::proj::directx::perspective;
use glam::camera::rh::view::look_at_mat4;

use crate::support::*;

#[derive(Clone, Copy)]
struct Light {
    direction: [f32; 3],
    color: [f32; 3],
}

const fn light(direction: [f32; 3], color: [f32; 3]) -> Light {
    Light { direction, color }
}

// The values of config/lights.ron.
const DEFAULT_LIGHTS: [Light; 3] = [
    light([-0.5, -1.0, -0.3], [1.0, 0.95, 0.85]),
    light([0.7, -0.3, 0.5], [0.3, 0.5, 1.0]),
    light([-0.2, -0.5, 0.8], [0.9, 0.3, 0.3]),
];
const AMBIENT: f32 = 0.08;
const EYE: Vec3 = Vec3::new(5.0, 4.0, 8.0);
const NEAREST_CUBE: Vec3 = Vec3::splat(1.6);

/// The checker's darker squares, in sRGB.
const BROWN: [f32; 3] = [180.0, 120.0, 60.0];

/// Lambert's law, from a linear texel to an sRGB pixel.
fn shade(texel: Vec3, normal: Vec3, lights: &[Light]) -> [u8; 3] {
    let mut received = Vec3::splat(AMBIENT);
    for light in lights {
        let to_light = -Vec3::from(light.direction).normalize();
        received += Vec3::from(light.color) * normal.dot(to_light).max(0.0);
    }
    (texel * received).to_array().map(srgb)
}

/// The inverse of [`srgb`], for values that are not nearly black.
fn linear(byte: f32) -> f32 {
    ((byte / 255.0 + 0.055) / 1.055).powf(2.4)
}

/// The pixel that shows a point in the world.
fn pixel_of(point: Vec3, picture: &Picture) -> [u8; 3] {
    let Picture(image) = picture;
    let width = image.width() as f32;
    let height = image.height() as f32;
    let view_from_world = look_at_mat4(EYE, Vec3::ZERO, Vec3::Y);
    let clip_from_view = perspective(45_f32.to_radians(), width / height, 0.1, 100.0);
    let clip = (clip_from_view * view_from_world).project_point3(point);
    let x = (clip.x + 1.0) / 2.0 * width;
    let y = (1.0 - clip.y) / 2.0 * height;
    picture.at(x as u32, y as u32)
}

/// The middle of a face of the nearest cube.
fn face(normal: Vec3) -> Vec3 {
    NEAREST_CUBE + normal * 0.5
}

/// Asserts that `out.png` shows white cubes under these lights.
#[track_caller]
fn assert_lit_by(project: &Project, lights: &[Light]) {
    let picture = project.picture("out.png");
    for normal in [Vec3::X, Vec3::Y, Vec3::Z] {
        assert_near(
            pixel_of(face(normal), &picture),
            shade(Vec3::ONE, normal, lights),
        );
    }
}

#[test]
fn the_default_scene_follows_the_formula() {
    let picture = Project::with(LIGHTS_WGSL, LIGHTS_RON).render("--size 800x800");
    let brown = Vec3::from(BROWN.map(linear));
    for (normal, right, down) in [
        (Vec3::Z, Vec3::X, -Vec3::Y),
        (Vec3::X, -Vec3::Z, -Vec3::Y),
        (Vec3::Y, Vec3::X, Vec3::Z),
    ] {
        // A face has 8 by 8 squares, of which four meet in its middle.
        let white_square = face(normal) + (right + down) / 16.0;
        let brown_square = face(normal) + (right - down) / 16.0;
        assert_near(
            pixel_of(white_square, &picture),
            shade(Vec3::ONE, normal, &DEFAULT_LIGHTS),
        );
        assert_near(
            pixel_of(brown_square, &picture),
            shade(brown, normal, &DEFAULT_LIGHTS),
        );
    }
    assert_near(picture.at(0, 0), BACKGROUND);
}

#[test]
fn the_built_in_scene_is_the_shipped_one() {
    let empty = Project::new(&[]);
    empty
        .run("render -o out.png --size 96x96")
        .expect(0, "wgslive new");
    let shipped = Project::with(LIGHTS_WGSL, LIGHTS_RON).render("--size 96x96");
    assert!(empty.picture("out.png").largest_difference(&shipped) <= 1);
}

#[test]
fn the_cubes_have_smooth_edges() {
    let white_on_black =
        r##"(lights: [], ambient: 1, background: "#000", textures: {"diffuse_tex": "#fff"})"##;
    let picture = Project::with(LIGHTS_WGSL, white_on_black).render("--size 96x96");
    let grey_pixels = picture.count(|[red, ..]| (30..240).contains(&red));
    assert!(grey_pixels > 50);
}

#[test]
fn a_learners_four_exercises_work_live() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let live = Live::watch(&project, "s.wgsl --size 200x200");
    live.applied("code");
    let mut lights = DEFAULT_LIGHTS.to_vec();

    // Replace the texture with a colour.
    project.edit("s.ron", "\"checker\"", "\"#ffffff\"");
    live.applied("values");
    assert_lit_by(&project, &lights);

    // Change a light's colour.
    project.edit("s.ron", "(1.0, 0.95, 0.85)", "(0.1, 0.6, 0.2)");
    live.applied("values");
    lights[0].color = [0.1, 0.6, 0.2];
    assert_lit_by(&project, &lights);

    // Turn a light off.
    project.edit("s.ron", "(0.3, 0.5, 1.0)", "(0, 0, 0)");
    live.applied("values");
    lights[1].color = [0.0; 3];
    assert_lit_by(&project, &lights);

    // Add two lights. The old picture stays until both files agree.
    project.edit("s.wgsl", "LIGHT_COUNT = 3", "LIGHT_COUNT = 5");
    let error = live.rejected("layout-mismatch");
    let message = error["message"].as_str().unwrap();
    assert!(message.contains("176 bytes in WGSL and 112 in Rust"));
    assert_lit_by(&project, &lights);
    let two_more = "
        (direction: (-1, 0, 0), color: (0.2, 0, 0)),
        (direction: (0, 0, -1), color: (0, 0, 0.5), intensity: 1.5)],";
    project.edit("s.ron", "    ],", two_more);
    live.applied("code");
    lights.push(light([-1.0, 0.0, 0.0], [0.2, 0.0, 0.0]));
    lights.push(light([0.0, 0.0, -1.0], [0.0, 0.0, 0.75]));
    assert_lit_by(&project, &lights);
    live.says("LightUniforms matches Rust (176 bytes)");
}

#[test]
fn the_rest_of_an_array_of_three_is_dark() {
    let one_light = r##"(
        lights: [(direction: (0, -1, 0), color: (0.5, 0, 0))],
        textures: {"diffuse_tex": "#fff"},
    )"##;
    let picture = Project::with(LIGHTS_WGSL, one_light).render("--size 200x200");
    let expected = [0.5 + AMBIENT, AMBIENT, AMBIENT].map(srgb);
    assert_near(pixel_of(face(Vec3::Y), &picture), expected);
}

#[test]
fn the_log_says_when_the_check_stops_applying() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let live = Live::running(&project);
    let single_light = "
        struct LightUniforms { color: vec3f }
        @group(0) @binding(0) var<uniform> light: LightUniforms;";
    project.save(
        "s.wgsl",
        &fragment(single_light, "return vec4f(light.color, 1.0);"),
    );
    live.applied("code");
    live.says("no longer applies");
    let first_light = DEFAULT_LIGHTS[0].color.map(srgb);
    assert_near(project.picture("out.png").center(), first_light);
}
