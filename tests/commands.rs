//! `new`, `check` and the command line.

mod check;
#[cfg(feature = "gpu")]
mod drawing;
mod messages;

use crate::support::*;

/// A project whose folder `demo` has every template.
fn all_templates() -> Project {
    let project = Project::new(&[]);
    for name in TEMPLATES {
        project
            .run(&format!("new demo --template {name} --no-open"))
            .expect(0, "wrote");
    }
    project
}

#[test]
fn every_template_is_clean() {
    all_templates()
        .run("check demo --features webgpu")
        .expect(0, "5 shaders: 0 errors, 0 warnings");
}

#[test]
fn new_overwrites_nothing() {
    let project = Project::new(&[("demo/config/lights.ron", "mine")]);
    project
        .run("new demo --no-open")
        .expect(2, "is there already");
    assert_eq!(project.read("demo/config/lights.ron"), "mine");
    assert!(!project.path("demo/shaders").exists());
}

#[test]
fn new_leaves_no_half_project() {
    let project = Project::new(&[("demo/config", "a file where a folder must go")]);
    project
        .run("new demo --no-open")
        .expect(2, "so nothing was written");
    assert!(!project.path("demo/shaders/lights.wgsl").exists());
}

#[test]
fn completions_name_the_commands() {
    Project::new(&[])
        .run("completions bash")
        .expect(0, "--deny-unjudged");
}

#[test]
#[cfg(not(feature = "gpu"))]
fn a_build_that_cannot_draw_says_so() {
    Project::new(&[])
        .run("render -o out.png")
        .expect(2, "with its default features to draw");
}
