//! The default scene: its layout check, its shading, and what a learner tries first.
//!
//! Each kind of difference has a test of its own in src/scene/contract.

#[cfg(feature = "gpu")]
mod drawing;

use crate::support::*;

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
fn five_lights_in_the_config_point_at_the_shaders_constant() {
    let five = "    (direction: (0, -1, 0), color: (1, 1, 1)),\n".repeat(5);
    let project = Project::with(LIGHTS_WGSL, &format!("(lights: [\n{five}])"));
    let expected = "\
error[layout-mismatch]: `LightUniforms` is 112 bytes in WGSL and 176 in Rust: `lights` has 3 elements against 5
  --> s.wgsl:4:7
   |
 4 | const LIGHT_COUNT = 3;
   |       ^^^^^^^^^^^ this is the length of the array
...
17 |     lights: array<Light, LIGHT_COUNT>,
   |     ------ has 5 elements in Rust
   |
  ::: s.ron:1:10
   |
 1 | (lights: [
   |          - 5 lights here
   |
   = field    WGSL                     Rust (encase)
     lights   array<Light, 3>  at   0  [Light; 5]     at   0
     ambient  f32              at  96  f32            at 160
   = note: the first difference is at byte 96: an array's length is part of its type
   = help: change `LIGHT_COUNT` to 5, or give the config 3 lights

1 shader: 1 error, 0 warnings
";
    assert_eq!(project.run("check s.wgsl").expect(1, "").stdout, expected);
    project
        .run("layout s.wgsl")
        .expect(1, "change `LIGHT_COUNT` to 5");
}
