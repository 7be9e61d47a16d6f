//! The commands that need a GPU, and what they say when something is missing.

use std::collections::HashSet;

use super::all_templates;
use crate::support::*;

fn red_project() -> Project {
    Project::with(&plain("1, 0, 0"), "()")
}

#[test]
fn every_template_draws_something_with_its_own_config() {
    let project = all_templates();
    let options = "-o out.png --size 96x64 --frames 8..9 --features webgpu";
    for name in TEMPLATES {
        project
            .run(&format!("render demo/shaders/{name}.wgsl {options}"))
            .expect(0, &format!("demo/config/{name}.ron"));
        let Picture(image) = project.picture("out.png");
        let colors: HashSet<_> = image.pixels().collect();
        assert!(colors.len() > 30, "{name} has {} colours", colors.len());
    }
}

#[test]
fn a_missing_shader_is_a_slip_in_the_command() {
    red_project().run("gone.wgsl").expect(2, "correct the path");
}

#[test]
fn an_unknown_kind_of_output_gets_the_known_ones() {
    red_project()
        .run("render s.wgsl -o out.bmp")
        .expect(2, "must end in .png");
}

#[test]
fn with_no_adapter_the_user_is_sent_for_a_driver() {
    let project = red_project();
    let mut render = project.command("render s.wgsl -o out.png");
    finish(render.env("WGPU_BACKEND", "metal")).expect(2, "install your GPU's driver");
}

#[test]
fn with_no_desktop_the_driver_prints_no_error() {
    let output = red_project()
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(0, "wrote");
    assert!(!output.stderr.contains("error"), "{}", output.stderr);
}

#[test]
fn with_no_display_each_save_is_drawn_into_a_file() {
    let project = red_project();
    let mut view = project.command("s.wgsl --size 8x8");
    let live = Live::start(view.env("TMPDIR", project.path("")));
    let path = live.line();
    live.says("there is no display");
    project.save("s.wgsl", &plain("0, 1, 0"));
    eventually("the save is drawn", || {
        project.path(&path).exists() && project.picture(&path).center() == GREEN
    });
}
