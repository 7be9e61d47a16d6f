//! The real window under sway. Wayland never tells a window that it is out of sight: the
//! compositor only stops asking for frames.

use crate::support::sway::Sway;
use crate::support::*;

const SIZE: [u32; 2] = [480, 360];

/// One colour, from a shader that reads the time and so asks for frame after frame.
fn animated(rgb: &str) -> String {
    fragment(
        "@group(0) @binding(0) var<uniform> time: f32;",
        &format!("return vec4f({rgb}, 1.0 + time);"),
    )
}

/// Opens a window on workspace 1, waits for its red picture, and goes to workspace 2.
fn open_and_leave(sway: &Sway, project: &Project, back_end: &str) -> Live {
    let mut command = project.command("s.wgsl --events");
    let live = sway.start(command.env("WGPU_BACKEND", back_end));
    live.applied("code");
    sway.shows(4, 4, RED);
    sway.run("workspace 2");
    eventually("the window is out of sight", || {
        sway.picture().at(4, 4) != RED
    });
    live
}

/// `shader` makes a shader that paints one colour.
fn check_saves_out_of_sight(shader: fn(&str) -> String, back_end: &str) {
    let project = Project::with(&shader("1.0, 0.0, 0.0"), "()");
    let sway = Sway::new(SIZE);
    let live = open_and_leave(&sway, &project, back_end);
    for rgb in ["0.0, 1.0, 0.0", "1.0, 1.0, 0.0", "0.0, 1.0, 1.0"] {
        project.save("s.wgsl", &shader(rgb));
        assert_eq!(live.event()["event"], "applied");
    }
    project.save("s.wgsl", "fn broken(");
    assert_eq!(live.event()["event"], "rejected");
    project.save("s.wgsl", &shader("0.0, 0.0, 1.0"));
    assert_eq!(live.event()["event"], "applied");
    live.rests();
    sway.run("workspace 1");
    sway.shows(4, 4, BLUE);
}

#[test]
fn saves_on_another_workspace_are_reported_and_the_last_shows_on_return() {
    check_saves_out_of_sight(plain, "vulkan");
}

#[test]
fn an_animation_rests_on_another_workspace_and_still_takes_saves() {
    check_saves_out_of_sight(animated, "vulkan");
}

#[test]
fn saves_on_another_workspace_work_on_opengl_too() {
    check_saves_out_of_sight(animated, "gl");
}

#[test]
fn an_endless_loop_is_found_out_of_sight() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let sway = Sway::new(SIZE);
    let live = open_and_leave(&sway, &project, "vulkan");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
    let endless = "var n = 0.0; while uv.x < 2.0 { n += 1.0; } return vec4f(n);";
    project.save("s.wgsl", &fragment("", endless));
    assert_eq!(live.event()["event"], "rejected");
    sway.run("workspace 1");
    // This pixel is below the error.
    sway.shows(240, 300, GREEN);
}

#[test]
fn a_window_that_opens_out_of_sight_takes_saves_and_can_be_closed() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let sway = Sway::new(SIZE);
    sway.run("assign [app_id=wgslive] workspace 2");
    let mut live = sway.start(&mut project.command("s.wgsl --events"));
    live.applied("code");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
    assert_ne!(sway.picture().center(), GREEN);
    sway.run("[app_id=wgslive] kill");
    assert!(live.ends().success());
}

#[test]
fn closing_out_of_sight_with_unsaved_values_calls_the_user() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let sway = Sway::new(SIZE);
    let mut live = sway.start(&mut project.command("s.wgsl"));
    sway.shows(4, 4, RED);
    sway.press_until("c", &live, "the camera is among the changed values");
    sway.run("workspace 2");
    assert!(!sway.has_urgent_window());
    sway.run("[app_id=wgslive] kill");
    eventually("the window asks for attention", || sway.has_urgent_window());
    sway.run("[app_id=wgslive] kill");
    live.says("were not saved: camera");
    assert!(live.ends().success());
}

#[test]
fn on_top_says_that_wayland_has_no_such_thing() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let sway = Sway::new(SIZE);
    let live = sway.start(&mut project.command("s.wgsl --on-top"));
    let words = "Wayland does not let a window put itself on top";
    live.says(words);
    sway.shows(4, 4, RED);
    sway.press_until("t", &live, words);
}

#[test]
fn the_picture_follows_a_size_and_a_scale_factor_that_change_out_of_sight() {
    // Red and green take turns from pixel to pixel, which they would not in a stretched
    // picture. Blue tells whether the width is right.
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> resolution: vec2f;",
        "let odd = f32(u32(p.x) % 2u);
        return vec4f(1.0 - odd, odd, f32(resolution.x == 400.0), 1.0);",
    );
    let project = Project::with(&shader, "()");
    let sway = Sway::new(SIZE);
    let _live = open_and_leave(&sway, &project, "vulkan");
    sway.run("output HEADLESS-1 mode 400x300 scale 2");
    sway.run("workspace 1");
    sway.shows(398, 4, [255, 0, 255]);
    sway.shows(399, 4, [0, 255, 255]);
}
