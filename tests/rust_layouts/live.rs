//! `--rust` beside a scene that is drawn.

use crate::support::*;

#[test]
fn a_partner_replaces_the_built_in_lights_and_its_file_is_watched() {
    let rust = "
        #[derive(ShaderType)]
        struct Light { direction: glam::Vec3, color: glam::Vec3 }
        #[derive(ShaderType)]
        struct LightUniforms { exposure: f32, lights: [Light; 3], ambient: f32 }";
    let shader = LIGHTS_WGSL.replace("    lights: array", "    exposure: f32,\n    lights: array");
    let project = Project::new(&[("s.wgsl", &shader), ("src/lib.rs", rust)]);
    let live = Live::watch(&project, "s.wgsl --rust src");
    live.applied("code");
    let usual = Project::with(LIGHTS_WGSL, "()").render("");
    assert!(project.picture("out.png").largest_difference(&usual) <= 1);

    project.edit("src/lib.rs", "exposure: f32,", "");
    live.rejected("layout-mismatch");
    project.save("src/lib.rs", rust);
    live.applied("code");
}
