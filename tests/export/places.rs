//! Which files `render` may replace, and what it does with links, owners and names.

use std::os::unix::fs::{MetadataExt, symlink};

use super::{clock, export, names, set_mode};
use crate::support::*;

const IS_AN_INPUT: &str = "it is a file that the scene reads";

/// A project that shows the texture `picture`, which is this file or colour.
fn textured(picture: &str) -> Project {
    let shader = fragment(
        "@group(0) @binding(0) var picture: texture_2d<f32>;",
        "return textureLoad(picture, vec2u(0), 0);",
    );
    Project::with(
        &shader,
        &format!(r#"(textures: {{"picture": "{picture}"}})"#),
    )
}

/// Writes a small image of one colour, and returns the file's bytes.
fn paint(project: &Project, name: &str, color: [u8; 3]) -> Vec<u8> {
    let image = image::RgbImage::from_pixel(2, 2, image::Rgb(color));
    image.save(project.path(name)).unwrap();
    bytes(project, name)
}

fn bytes(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

/// Renders a tiny picture of `s.wgsl`, which may fail.
fn try_export(project: &Project, options: &str) -> Output {
    project.run(&format!("render s.wgsl --size 8x8 {options}"))
}

#[test]
fn a_texture_is_not_replaced_under_any_of_its_names() {
    let project = textured("bark.png");
    let before = paint(&project, "bark.png", RED);
    symlink("bark.png", project.path("soft.png")).unwrap();
    symlink(".", project.path("here")).unwrap();
    std::fs::hard_link(project.path("bark.png"), project.path("hard.gif")).unwrap();
    for output in [
        "bark.png",
        "soft.png",
        "here/bark.png",
        "hard.gif",
        "bark.png --watch",
    ] {
        try_export(&project, &format!("-o {output}")).expect(2, IS_AN_INPUT);
        assert_eq!(bytes(&project, "bark.png"), before, "{output}");
    }
}

#[test]
fn a_sequence_that_would_reach_a_texture_writes_no_frame() {
    let project = textured("f02.png");
    paint(&project, "f02.png", RED);
    let before = names(&project);
    try_export(&project, "--frames 4 -o f##.png").expect(2, IS_AN_INPUT);
    assert_eq!(names(&project), before);
    try_export(&project, "--frames 2 -o f##.png").expect(0, "wrote f00.png to f01.png");
}

#[test]
fn a_meshs_own_texture_is_not_replaced() {
    let project = Project::new(&[("s.wgsl", LIGHTS_WGSL)]);
    let mesh = "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl skin\nf 1/1 2/1 3/1\n";
    project.write("m.obj", mesh);
    project.write("m.mtl", "newmtl skin\nmap_Kd skin.png\n");
    paint(&project, "skin.png", RED);
    try_export(&project, "--mesh m.obj -o skin.png").expect(2, IS_AN_INPUT);
}

#[test]
fn a_watch_holds_back_while_the_scene_reads_its_output() {
    let project = textured("#00ff00");
    let live = Live::running(&project);
    let own_work = paint(&project, "out.png", RED);
    project.edit("s.ron", "#00ff00", "out.png");
    live.rejected("output");
    assert_eq!(bytes(&project, "out.png"), own_work);
    project.edit("s.ron", "out.png", "#0000ff");
    live.says("wrote out.png");
    eventually("the newest save shows", || {
        project.picture("out.png").center() == BLUE
    });
}

#[test]
fn a_watch_goes_on_while_its_file_cannot_be_replaced_and_then_catches_up() {
    let project = Project::with(&plain("1.0, 0.0, 0.0"), "()");
    let live = Live::running(&project);
    set_mode(&project, "out.png", 0o444);
    project.save("s.wgsl", &plain("0.0, 0.0, 1.0"));
    live.rejected("output");
    assert_eq!(project.picture("out.png").center(), RED);
    set_mode(&project, "out.png", 0o644);
    assert_eq!(live.event()["event"], "applied");
    assert_eq!(project.picture("out.png").center(), BLUE);
}

#[test]
fn the_message_has_the_real_name() {
    let project = clock();
    for (asked, real) in [
        ("shot#3.png", "shot#3.png"),
        ("f###.png", "f000.png"),
        ("a%20dog.png", "a%20dog.png"),
    ] {
        try_export(&project, &format!("-o {asked}")).expect(0, &format!("wrote {real}\n"));
        assert!(project.path(real).exists(), "{real}");
    }
}

#[test]
fn a_symbolic_link_is_written_through_even_to_a_new_file() {
    let project = clock();
    project.write("site/old.png", "earlier");
    for name in ["old.png", "new.png", "new.gif", "new.mp4"] {
        symlink(format!("site/{name}"), project.path(name)).unwrap();
        export(&project, &format!("--size 16x16 --frames 1 -o {name}"));
        assert!(project.path(name).is_symlink(), "{name}");
        let written = bytes(&project, &format!("site/{name}"));
        assert!(written.len() > 30, "{name}");
    }
}

#[test]
fn a_circle_of_symbolic_links_is_refused() {
    let project = clock();
    symlink("round.png", project.path("round.png")).unwrap();
    try_export(&project, "-o round.png").expect(2, "go round in a circle");
}

#[test]
fn every_name_of_a_hard_link_gets_the_picture() {
    let project = clock();
    project.render("");
    let picture = bytes(&project, "out.png");
    std::fs::hard_link(project.path("out.png"), project.path("same.png")).unwrap();
    for earlier_length in [3, 100_000] {
        project.write("out.png", vec![7; earlier_length]);
        project.render("");
        assert_eq!(bytes(&project, "same.png"), picture);
    }
    assert_eq!(names(&project), ["out.png", "s.ron", "s.wgsl", "same.png"]);
}

#[test]
fn the_owner_and_the_mode_stay() {
    let project = clock();
    project.write("out.png", "earlier");
    set_mode(&project, "out.png", 0o640);
    let owner_and_mode = || {
        let metadata = project.path("out.png").metadata().unwrap();
        [metadata.uid(), metadata.gid(), metadata.mode()]
    };
    // Only root can give a file away. For anyone else, the owner to keep is that user.
    let [owner, ..] = owner_and_mode();
    if owner == 0 {
        std::os::unix::fs::chown(project.path("out.png"), Some(4321), Some(4321)).unwrap();
    }
    let before = owner_and_mode();
    project.render("");
    assert_eq!(owner_and_mode(), before);
}

#[test]
fn a_read_only_file_is_left_alone() {
    let project = clock();
    for (name, options) in [
        ("a.png", "a.png"),
        ("a.mp4", "a.mp4"),
        ("b_0002.png", "b.png --frames 3"),
    ] {
        project.write(name, "earlier");
        set_mode(&project, name, 0o444);
        let before = names(&project);
        try_export(&project, &format!("-o {options}")).expect(2, "it is read-only");
        assert_eq!(project.read(name), "earlier");
        assert_eq!(names(&project), before);
    }
}
