//! The real window under Xvfb, with real keys and a real pointer.

#![cfg(feature = "gpu")]

mod wayland;

use crate::support::*;

const EYE: &str = "@group(0) @binding(0) var<uniform> view_pos: vec3f;";

#[test]
fn the_window_shows_what_render_writes_and_then_rests() {
    let (project, screen) = (
        Project::with(LIGHTS_WGSL, LIGHTS_RON),
        Screen::new([320, 240]),
    );
    let (live, _) = screen.open(&project, "s.wgsl");
    let above_status =
        |picture: Picture| image::imageops::crop_imm(&picture.0, 0, 0, 320, 220).to_image();
    let expected = above_status(project.render("--size 320x240"));
    eventually("the same picture", || {
        above_status(screen.picture()) == expected
    });
    live.idle();
    live.rests();
}

#[test]
fn an_error_lies_over_the_last_good_picture_until_it_is_fixed() {
    let (project, screen) = (Project::with("fn broken(", "()"), Screen::new([480, 360]));
    let (live, first) = screen.open(&project, "s.wgsl");
    let has_red_text = || {
        screen
            .picture()
            .count(|[r, g, b]| r > 200 && g < 130 && b < 130)
            > 20
    };
    assert_eq!(first["event"], "rejected");
    eventually("the first error", has_red_text);
    project.save("s.wgsl", &plain("0, 0.5, 0"));
    screen.shows(4, 4, [0, 188, 0]);
    project.save("s.wgsl", "fn broken(");
    eventually("the second error", has_red_text);
    live.says("s.wgsl:1:11");
    screen.shows(240, 300, [0, 188, 0]);
    project.save("s.wgsl", &plain("0, 0.5, 0"));
    screen.shows(4, 4, [0, 188, 0]);
}

#[test]
fn the_camera_follows_input_and_jumps_only_when_its_config_changes() {
    let shader = fragment(EYE, "return vec4f(view_pos / 20.0 + 0.5, 1.0);");
    let (project, screen) = (
        Project::with(&shader, "(srgb: false, camera: (position: (0, 0, 5)))"),
        Screen::new([320, 240]),
    );
    let (live, _) = screen.open(&project, "s.wgsl");
    let (home, eye) = ([128, 128, 191], || screen.at(300, 20));
    let moves = |input: &str, holds: fn([u8; 3]) -> bool, release: &str| {
        screen.input("key Home");
        screen.shows(300, 20, home);
        screen.input(input);
        eventually(input, || holds(eye()));
        screen.input(release);
    };
    moves(
        "mousemove 100 100 click 4 click 4",
        |[_, _, z]| z < 185,
        "sleep 0",
    );
    moves("keydown w", |[_, _, z]| z < 185, "keyup w");
    moves("keydown space", |[_, y, _]| y > 135, "keyup space");
    moves(
        "mousemove 100 100 mousedown 3 mousemove 300 100 mouseup 3 keydown w",
        |[x, ..]| x > 132,
        "keyup w",
    );
    moves(
        "mousemove 100 100 mousedown 1 mousemove 200 100",
        |[x, ..]| x < 90,
        "mouseup 1",
    );
    let orbited = eye();
    project.edit("s.ron", "srgb", "ambient: 1, srgb");
    live.event();
    assert_eq!(eye(), orbited);
    screen.input("key c key ctrl+s");
    live.says("saved s.ron");
    assert_near(project.render("").center(), orbited);
    project.save("s.ron", "(srgb: false, camera: (position: (0, 0, 5)))");
    screen.shows(300, 20, home);
}

#[test]
fn pointer_keys_and_resolution_are_right_at_scale_factor_two() {
    let shader = fragment(
        "struct U { mouse: vec4f, resolution: vec2f, key_p: f32 } @group(0) @binding(0) var<uniform> u: U;",
        "return vec4f(u.mouse.xy / u.resolution, u.mouse.z * 0.2 + u.key_p, 1.0);",
    );
    let (project, screen) = (
        Project::with(&shader, "(srgb: false)"),
        Screen::new([400, 300]),
    );
    let live = screen.start(
        project
            .command("s.wgsl --events --size 200x150 --scale 0.5")
            .env("WINIT_X11_SCALE_FACTOR", "2"),
    );
    live.applied("code");
    screen.on_window("windowfocus mousemove 100 225");
    screen.shows(399, 10, [64, 191, 0]);
    screen.input("mousemove 200 150 mousedown 1");
    screen.shows(399, 10, [128, 128, 51]);
    screen.input("mouseup 1 keydown p");
    screen.shows(399, 10, [128, 128, 255]);
}

#[test]
fn a_save_while_the_window_is_tiny_or_hidden_does_no_harm() {
    let (project, screen) = (
        Project::with(&plain("1, 0, 0"), "()"),
        Screen::new([320, 240]),
    );
    let (live, _) = screen.open(&project, "s.wgsl");
    screen.on_window("windowsize 1 1 windowunmap");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
    screen.input("search --name wgslive windowmap windowsize 320 240");
    screen.shows(300, 200, GREEN);
}

#[test]
fn a_slider_shows_at_once_outlives_a_reload_and_is_saved() {
    let shader = fragment(
        "struct M { level: f32 } @group(0) @binding(0) var<uniform> m: M;",
        "return vec4f(m.level, 0.0, 0.0, 1.0);",
    );
    let (project, screen) = (
        Project::with(&shader, "( // mine\n    srgb: false,\n)"),
        Screen::new([800, 600]),
    );
    let (mut live, _) = screen.open(&project, "s.wgsl");
    screen.input("mousemove 10 10 key Tab");
    eventually("the panel opens", || screen.at(795, 400) != [0; 3]);
    let drag = || {
        eventually("the slider is dragged to its end", || {
            screen.input("mousemove 600 155 mousedown 1 sleep 0.1 mousemove 799 155 sleep 0.1 mouseup 1 sleep 0.1");
            screen.at(100, 100) == RED
        })
    };
    drag();
    project.edit("s.wgsl", "m.level, 0.0", "0.0, m.level");
    screen.shows(100, 100, GREEN);
    project.save("s.wgsl", &shader.replace("level", "other"));
    screen.shows(100, 100, [0; 3]);
    project.save("s.wgsl", &shader);
    screen.shows(100, 100, RED);
    screen.input("key ctrl+s");
    live.says("saved s.ron");
    assert_eq!(
        project.read("s.ron"),
        "( // mine\n    srgb: false,\n    uniforms: {\n        \"m\": (\n            level: 1.0,\n        ),\n    },\n)"
    );
    project.edit("s.ron", "1.0", "0.2");
    screen.shows(100, 100, [51, 0, 0]);
    drag();
    project.edit("s.ron", "0.2", "0.4");
    live.says("the file's `uniforms.m.level` replaced the panel's");
    screen.shows(100, 100, [102, 0, 0]);
    drag();
    screen.input("key ctrl+q sleep 0.2 key ctrl+q");
    live.says("were not saved: uniforms.m.level = [1.0]");
    assert!(live.ends().success());
}

#[test]
fn marks_comparisons_and_screenshots_work() {
    let shader = fragment(
        "",
        "let nan = bitcast<f32>(0x7fc00000u + u32(p.x)); return vec4f(select(2.0, nan, uv.x > 0.5), 0.0, 0.0, 1.0);",
    );
    let (project, screen) = (Project::with(&shader, "()"), Screen::new([400, 300]));
    project.write("s-001.png", "an earlier one");
    let (live, _) = screen.open(&project, "s.wgsl");
    screen.input("key m");
    screen.shows(300, 150, [255, 0, 255]);
    screen.input("key m");
    screen.shows(100, 150, [255, 26, 26]);
    screen.input("key m key v");
    screen.shows(100, 150, RED);
    eventually("the wipe's line", || screen.at(200, 150)[1] > 100);
    project.save("s.wgsl", &plain("0, 0, 1"));
    screen.shows(300, 150, BLUE);
    screen.shows(100, 150, RED);
    screen.input("key b");
    screen.shows(100, 150, [255, 0, 255]);
    screen.input("key F12");
    live.says("saved ./s-002.png");
    assert_eq!(
        (
            project.read("s-001.png").as_str(),
            project.picture("s-002.png").count(|color| color == BLUE)
        ),
        ("an earlier one", 400 * 300)
    );
}

#[test]
fn new_opens_its_project() {
    let (project, screen) = (Project::new(&[]), Screen::new([320, 240]));
    let live = screen.start(&mut project.command("new demo"));
    screen.shows(4, 4, BACKGROUND);
    live.says("config: demo/config/lights.ron");
    project.edit("demo/config/lights.ron", "#101014", "#00ff00");
    screen.shows(4, 4, GREEN);
}

#[test]
fn a_dropped_image_mesh_or_shader_is_loaded() {
    let project = Project::with(
        LIGHTS_WGSL,
        "(lights: [(direction: (0, -1, 0), color: (0, 0, 0))], ambient: 1)",
    );
    image::RgbImage::from_pixel(2, 2, GREEN.into())
        .save(project.path("green.png"))
        .unwrap();
    project.write("one.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    project.write("bad.obj", "f 1 2 3\n");
    project.write("blue.wgsl", plain("0, 0, 1"));
    let screen = Screen::new([320, 240]);
    let (live, _) = screen.open(&project, "s.wgsl");
    let green = || screen.picture().count(|color| color == GREEN);
    screen.drop_file(&project.path("green.png"));
    screen.shows(160, 120, GREEN);
    let of_cubes = green();
    screen.drop_file(&project.path("bad.obj"));
    live.says("error[");
    screen.drop_file(&project.path("one.obj"));
    screen.shows(4, 4, BACKGROUND);
    eventually("one triangle in place of the cubes", || {
        (1000..of_cubes * 3 / 4).contains(&green())
    });
    screen.drop_file(&project.path("blue.wgsl"));
    screen.shows(4, 4, BLUE);
    project.save("blue.wgsl", &plain("1, 0, 0"));
    screen.shows(4, 4, RED);
}

#[test]
fn typing_a_question_mark_leaves_the_camera_and_keys_work_in_any_script() {
    let shader = fragment(EYE, "return vec4f(view_pos / 20.0 + 0.5, 1.0);");
    let (project, screen) = (
        Project::with(&shader, "(srgb: false, camera: (position: (0, 0, 5)))"),
        Screen::new([320, 240]),
    );
    let (live, _) = screen.open(&project, "s.wgsl");
    screen.input("keydown shift");
    eventually("the camera sinks", || screen.at(300, 20)[1] < 120);
    screen.input("key slash keyup shift key Escape");
    screen.shows(300, 20, [128, 128, 191]);
    // 54 is the code of the key with C on it.
    screen.input("exec --sync setxkbmap ru");
    screen.input("key 54");
    live.says("the camera is among the changed values");
}
