//! Configs in both formats, and their mistakes.

#![cfg(feature = "gpu")]

use crate::support::*;

#[test]
fn ron_and_json_hold_the_same_data() {
    let ron = r##"Config(lights: [Light(direction: [0, -1, -1], color: "#ff8000", intensity: 2)], ambient: Some(0.2), background: (0, 0, 0.5),
        camera: (position: (3, 3, 3), fov_degrees: 60), grid: (count: (2, 1, 2), spacing: 1.2), mesh: Sphere, textures: {"diffuse_tex": (0.5, 1, 1)})"##;
    let json = r##"{ // the same
        "lights": [{"direction": [0, -1, -1], "color": "#ff8000", "intensity": 2},], "ambient": 2e-1, "background": [0, 0, 0.5], "mesh": "sphere",
        "camera": {"position": [3, 3, 3], "fov_degrees": 60}, "grid": {"count": [2, 1, 2], "spacing": 1.2}, "textures": {"diffuse_tex": [0.5, 1, 1]}, }"##;
    let picture = Project::with(LIGHTS_WGSL, ron).render("");
    assert_near(picture.at(0, 0), [0, 0, 188]);
    assert!(picture == Project::new(&[("s.wgsl", LIGHTS_WGSL), ("s.json", json)]).render(""));
    assert!(
        picture != Project::with(LIGHTS_WGSL, &ron.replace("(2, 1, 2)", "(2, 2, 2)")).render("")
    );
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
    assert_eq!(
        Project::with(LIGHTS_WGSL, "(\n    lights: [(colour: (1, 0, 0))],\n)")
            .run("check s.wgsl")
            .expect(1, "")
            .stdout,
        expected
    );
}

#[test]
fn each_mistake_is_an_error_at_its_place() {
    let cases = [
        (
            "s.ron",
            "(\nlights: [(direction: (0, 0, 0))])",
            "2:22: error[config-value]: a light's direction cannot be zero",
        ),
        (
            "s.ron",
            "(\nambient: NaN)",
            "2:10: error[config-value]: `NaN` is not a finite number",
        ),
        (
            "s.ron",
            "(\nambient: -inf)",
            "2:10: error[config-value]: `-inf` is not a finite number",
        ),
        (
            "s.json",
            "{\n\"ambient\": 1e39}",
            "2:12: error[config-value]: `1e39` is not a finite number",
        ),
        (
            "s.json",
            "{\n\"ambient\": \"0.1\"}",
            "2:12: error[config-type]: expected a number, found text",
        ),
        (
            "s.ron",
            "(\nlights: [(color: (1, 1))])",
            "2:18: error[config-type]: expected a colour, as three numbers or \"#rrggbb\", found a list of 2 values",
        ),
        (
            "s.ron",
            "(\nbackground: \"#12\")",
            "2:13: error[config-value]: `#12` is not a colour",
        ),
        (
            "s.ron",
            "(ambient: 1,\nambient: 2)",
            "2:1: error[config-key]: `ambient` is given twice",
        ),
        (
            "s.ron",
            "(\ncamera: (position: (0, 0, 0)))",
            "2:9: error[config-value]: the camera has no direction to look in",
        ),
        (
            "s.ron",
            "(\ngrid: (count: (1000, 1000, 2)))",
            "2:15: error[config-value]: the grid has more than 1000000 instances",
        ),
        (
            "s.ron",
            "(\nmesh: \"gone.glb\")",
            "2:7: error[file-missing]: `gone.glb` does not exist",
        ),
        (
            "s.ron",
            "// nothing",
            "1:1: error[config-syntax]: the config is empty",
        ),
    ];
    for (name, text, expected) in cases {
        let output = Project::new(&[("s.wgsl", LIGHTS_WGSL), (name, text)])
            .run("check s.wgsl --format short")
            .expect(1, "");
        assert_eq!(output.stdout, format!("{name}:{expected}\n"));
    }
    for (name, text) in [
        ("s.ron", "(ambient: 1\nsrgb: true)"),
        ("s.json", "{\"ambient\": 1\n\"srgb\": true}"),
    ] {
        Project::new(&[("s.wgsl", LIGHTS_WGSL), (name, text)])
            .run("check s.wgsl")
            .expect(1, "error[config-syntax]");
    }
}
