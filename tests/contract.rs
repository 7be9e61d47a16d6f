//! The default scene: its shading, its layout check, and the first things that a learner tries.

#![cfg(feature = "gpu")]

use glam::Vec3;

use crate::support::*;

const DEFAULT_LIGHTS: [([f32; 3], [f32; 3]); 3] = [
    ([-0.5, -1.0, -0.3], [1.0, 0.95, 0.85]),
    ([0.7, -0.3, 0.5], [0.3, 0.5, 1.0]),
    ([-0.2, -0.5, 0.8], [0.9, 0.3, 0.3]),
];

fn shade(texel: Vec3, normal: Vec3, lights: &[([f32; 3], [f32; 3])]) -> [u8; 3] {
    let lit = lights.iter().map(|(way, color)| {
        Vec3::from(*color) * normal.dot(-Vec3::from(*way).normalize()).max(0.0)
    });
    (texel * (lit.sum::<Vec3>() + 0.08)).to_array().map(srgb)
}

fn pixel_of(point: Vec3, picture: &Picture) -> [u8; 3] {
    let (width, height) = (picture.0.width() as f32, picture.0.height() as f32);
    let view = glam::camera::rh::view::look_at_mat4(Vec3::new(5.0, 4.0, 8.0), Vec3::ZERO, Vec3::Y);
    let clip = (glam::camera::rh::proj::directx::perspective(
        45_f32.to_radians(),
        width / height,
        0.1,
        100.0,
    ) * view)
        .project_point3(point);
    picture.at(
        ((clip.x + 1.0) / 2.0 * width) as u32,
        ((1.0 - clip.y) / 2.0 * height) as u32,
    )
}

/// The middle of a face of the nearest cube.
fn face(normal: Vec3) -> Vec3 {
    Vec3::splat(1.6) + normal * 0.5
}

#[test]
fn the_default_scene_follows_the_formula() {
    let picture = Project::with(LIGHTS_WGSL, LIGHTS_RON).render("--size 800x800");
    let brown = Vec3::from(
        [180.0, 120.0, 60.0].map(|byte: f32| ((byte / 255.0 + 0.055) / 1.055).powf(2.4)),
    );
    for (normal, right, down) in [
        (Vec3::Z, Vec3::X, -Vec3::Y),
        (Vec3::X, -Vec3::Z, -Vec3::Y),
        (Vec3::Y, Vec3::X, Vec3::Z),
    ] {
        assert_near(
            pixel_of(face(normal) + (right + down) / 16.0, &picture),
            shade(Vec3::ONE, normal, &DEFAULT_LIGHTS),
        );
        assert_near(
            pixel_of(face(normal) + (right - down) / 16.0, &picture),
            shade(brown, normal, &DEFAULT_LIGHTS),
        );
    }
    assert_near(picture.at(0, 0), BACKGROUND);
}

#[test]
fn the_built_in_scene_is_the_shipped_one_and_has_smooth_edges() {
    let empty = Project::new(&[]);
    empty
        .run("render -o out.png --size 96x96")
        .expect(0, "wgslive new");
    assert!(
        empty
            .picture("out.png")
            .largest_difference(&Project::with(LIGHTS_WGSL, LIGHTS_RON).render("--size 96x96"))
            <= 1
    );
    let white = Project::with(
        LIGHTS_WGSL,
        r##"(lights: [], ambient: 1, background: "#000", textures: {"diffuse_tex": "#fff"})"##,
    )
    .render("--size 96x96");
    assert!(white.count(|[red, ..]| (30..240).contains(&red)) > 50);
}

#[test]
fn a_learners_four_exercises_work_live() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let live = Live::watch(&project, "s.wgsl --size 200x200");
    live.applied("code");
    let mut lights = DEFAULT_LIGHTS.to_vec();
    let expect = |lights: &[_]| {
        for normal in [Vec3::X, Vec3::Y, Vec3::Z] {
            assert_near(
                pixel_of(face(normal), &project.picture("out.png")),
                shade(Vec3::ONE, normal, lights),
            );
        }
    };

    project.edit("s.ron", "\"checker\"", "\"#ffffff\"");
    live.applied("values");
    expect(&lights);

    project.edit("s.ron", "(1.0, 0.95, 0.85)", "(0.1, 0.6, 0.2)");
    live.applied("values");
    lights[0].1 = [0.1, 0.6, 0.2];
    expect(&lights);

    project.edit("s.ron", "(0.3, 0.5, 1.0)", "(0, 0, 0)");
    live.applied("values");
    lights[1].1 = [0.0; 3];
    expect(&lights);

    project.edit("s.wgsl", "LIGHT_COUNT = 3", "LIGHT_COUNT = 5");
    assert!(
        live.rejected("layout-mismatch")["message"]
            .as_str()
            .unwrap()
            .contains("176 bytes in WGSL and 112 in Rust")
    );
    expect(&lights);
    project.edit(
        "s.ron",
        "    ],",
        "(direction: (-1, 0, 0), color: (0.2, 0, 0)), (direction: (0, 0, -1), color: (0, 0, 0.5), intensity: 1.5)],",
    );
    live.applied("code");
    lights.extend([
        ([-1.0, 0.0, 0.0], [0.2, 0.0, 0.0]),
        ([0.0, 0.0, -1.0], [0.0, 0.0, 0.75]),
    ]);
    expect(&lights);
    live.says("LightUniforms matches Rust (176 bytes)");
}

#[test]
fn one_light_fits_three_places() {
    let project = Project::with(
        LIGHTS_WGSL,
        r##"(lights: [(direction: (0, -1, 0), color: (0.5, 0, 0))], textures: {"diffuse_tex": "#fff"})"##,
    );
    assert_near(
        pixel_of(face(Vec3::Y), &project.render("--size 200x200")),
        [srgb(0.58), srgb(0.08), srgb(0.08)],
    );
}

#[test]
fn an_added_field_is_explained_in_full() {
    let project = Project::with(
        &LIGHTS_WGSL.replace("    lights: array", "    exposure: f32,\n    lights: array"),
        LIGHTS_RON,
    );
    let expected = "\
error[layout-mismatch]: `LightUniforms` is 128 bytes in WGSL and 112 in Rust: `exposure` is only in WGSL
  --> s.wgsl:17:5
   |
17 |     exposure: f32,
   |     ^^^^^^^^ not in the Rust struct, and it moves the fields after it
   |
   = field     WGSL                     Rust (encase)
     exposure  f32              at   0  -
     lights    array<Light, 3>  at  16  [Light; 3]     at   0
     ambient   f32              at 112  f32            at  96
   = note: the first difference is at byte 0: the bytes are copied as they lie, so fields meet by place and not by name
   = help: remove `exposure`, or declare it in a uniform of your own and set it in the config
   = help: to check against Rust types of your own, pass `--rust PATH`

1 shader: 1 error, 0 warnings
";
    assert_eq!(project.run("check s.wgsl").expect(1, "").stdout, expected);
}

#[test]
fn every_kind_of_difference_is_found_whatever_the_sizes() {
    let (light, rest) = (
        "direction: vec3f, color: vec3f",
        "lights: array<Light, 3>, ambient: f32",
    );
    let same = "differs between WGSL and Rust:";
    let cases = [
        (
            light,
            "lights: array<Light, 3>, ambient: f32, gain: f32",
            format!("{same} `gain` is only in WGSL"),
        ),
        (
            "direction: vec3f, power: f32, color: vec3f",
            rest,
            format!("{same} `power` is only in WGSL"),
        ),
        (
            light,
            "lights: array<Light, 3>",
            "is 96 bytes in WGSL and 112 in Rust: `ambient` is only in Rust".into(),
        ),
        (
            "direction: vec3f, colour: vec3f",
            rest,
            format!("{same} `colour` is called `color` in Rust"),
        ),
        (
            light,
            "lamps: array<Light, 3>, ambient: f32",
            format!("{same} `lamps` is called `lights` in Rust"),
        ),
        (
            "color: vec3f, direction: vec3f",
            rest,
            format!("{same} `color` and `direction` are swapped"),
        ),
        (
            light,
            "ambient: f32, lights: array<Light, 3>",
            format!("{same} `ambient` and `lights` are swapped"),
        ),
        (
            "direction: vec4f, color: vec3f",
            rest,
            format!("{same} `direction` is vec4<f32> against Vec3"),
        ),
        (
            light,
            "lights: array<Light, 3>, ambient: u32",
            format!("{same} `ambient` is u32 against f32"),
        ),
        (
            light,
            "lights: array<Light, 4>, ambient: f32",
            "is 144 bytes in WGSL and 112 in Rust: `lights` has 4 elements against 3".into(),
        ),
        (
            "@size(32) direction: vec3f, color: vec3f",
            rest,
            "is 160 bytes in WGSL and 112 in Rust: `color` is at byte 32 against 16".into(),
        ),
        (
            light,
            "lights: array<Light, 3>, @align(64) ambient: f32",
            "is 192 bytes in WGSL and 112 in Rust: `ambient` is at byte 128 against 96".into(),
        ),
    ];
    for (light, rest, expected) in cases {
        let declarations = format!(
            "struct Light {{ {light} }}\nstruct LightUniforms {{ {rest} }}\n@group(0) @binding(0) var<uniform> u: LightUniforms;"
        );
        let output = Project::with(&fragment(&declarations, "return p;"), "()")
            .run("check s.wgsl --format short")
            .expect(1, "");
        assert_eq!(
            output
                .stdout
                .split_once("error[layout-mismatch]: ")
                .unwrap()
                .1,
            format!("`LightUniforms` {expected}\n")
        );
    }
}

#[test]
fn the_log_says_when_the_check_stops_applying() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let live = Live::running(&project);
    project.save(
        "s.wgsl",
        &fragment(
            "struct LightUniforms { color: vec3f } @group(0) @binding(0) var<uniform> light: LightUniforms;",
            "return vec4f(light.color, 1.0);",
        ),
    );
    live.applied("code");
    live.says("no longer applies");
    assert_near(
        project.picture("out.png").center(),
        [1.0, 0.95, 0.85].map(srgb),
    );
}
