//! Configs through the command line. The rules for each key are tested beside the code.

use crate::support::*;

#[cfg(feature = "gpu")]
#[test]
fn ron_and_json_hold_the_same_data() {
    let ron = r##"Config(
        lights: [Light(direction: [0, -1, -1], color: "#ff8000", intensity: 2)],
        ambient: Some(0.2),
        background: (0, 0, 0.5),
        camera: (position: (3, 3, 3), fov_degrees: 60),
        grid: (count: (2, 1, 2), spacing: 1.2),
        mesh: Sphere,
        textures: {"diffuse_tex": (0.5, 1, 1)}
    )"##;
    let json = r##"{ // the same
        "lights": [{"direction": [0, -1, -1], "color": "#ff8000", "intensity": 2},],
        "ambient": 2e-1,
        "background": [0, 0, 0.5],
        "mesh": "sphere",
        "camera": {"position": [3, 3, 3], "fov_degrees": 60},
        "grid": {"count": [2, 1, 2], "spacing": 1.2},
        "textures": {"diffuse_tex": [0.5, 1, 1]},
    }"##;
    let from_ron = Project::with(LIGHTS_WGSL, ron).render("");
    let from_json = Project::new(&[("s.wgsl", LIGHTS_WGSL), ("s.json", json)]).render("");
    assert_near(from_ron.at(0, 0), [0, 0, 188]);
    assert!(from_ron == from_json);

    // The pictures are not equal just because the config is ignored.
    let larger_grid = ron.replace("(2, 1, 2)", "(2, 2, 2)");
    assert!(from_ron != Project::with(LIGHTS_WGSL, &larger_grid).render(""));
}

#[cfg(feature = "gpu")]
#[test]
fn newtypes_are_read_through() {
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> paint: vec3f;",
        "return vec4f(paint, 1.0);",
    );
    let config = r#"Scene((
        ambient: Level(.5),
        mesh: Shape("cube"),
        uniforms: {"paint": Rgb((0, Unit(1), 0))}
    ))"#;
    assert_eq!(Project::with(&shader, config).render("").center(), GREEN);
}

#[test]
fn an_unknown_key_suggests_the_nearest() {
    let expected = "\
error[config-key]: unknown key `colour`
 --> s.ron:2:15
  |
2 |     lights: [(colour: (1, 0, 0))],
  |               ^^^^^^
  |
  = help: did you mean `color`?

1 shader: 1 error, 0 warnings
";
    let project = Project::with(LIGHTS_WGSL, "(\n    lights: [(colour: (1, 0, 0))],\n)");
    assert_eq!(project.run("check s.wgsl").expect(1, "").stdout, expected);
}

#[test]
fn a_missing_file_is_an_error_where_the_config_names_it() {
    let project = Project::with(LIGHTS_WGSL, "(\nmesh: \"gone.glb\")");
    let output = project.run("check s.wgsl --format short").expect(1, "");
    assert_eq!(
        output.stdout,
        "s.ron:2:7: error[file-missing]: `gone.glb` does not exist\n"
    );
}

#[test]
fn a_syntax_error_in_either_language_fails_the_check() {
    for (name, text) in [
        ("s.ron", "(ambient: 1\nsrgb: true)"),
        ("s.json", "{\"ambient\": 1\n\"srgb\": true}"),
    ] {
        Project::new(&[("s.wgsl", LIGHTS_WGSL), (name, text)])
            .run("check s.wgsl")
            .expect(1, "error[config-syntax]");
    }
}
