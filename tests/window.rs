//! The real window under Xvfb, with real keys and a real pointer.

#![cfg(feature = "gpu")]

mod camera;
mod wayland;

use crate::support::*;

const MAGENTA: [u8; 3] = [255, 0, 255];

#[test]
fn the_window_shows_what_render_writes_and_then_rests() {
    let project = Project::with(LIGHTS_WGSL, LIGHTS_RON);
    let screen = Screen::new([320, 240]);
    let (live, _) = screen.open(&project, "s.wgsl");
    let expected = project.render("--size 320x240").above_status_line();
    eventually("the same picture", || {
        screen.picture().above_status_line() == expected
    });
    live.rests();
}

#[test]
fn an_error_lies_over_the_last_good_picture_until_it_is_fixed() {
    const HALF_GREEN: [u8; 3] = [0, 188, 0];
    let good_shader = plain("0, 0.5, 0");
    let project = Project::with("fn broken(", "()");
    let screen = Screen::new([480, 360]);
    let is_red = |[red, green, blue]: [u8; 3]| red > 200 && green < 130 && blue < 130;
    let has_red_text = || screen.picture().count(is_red) > 20;

    let (live, first_event) = screen.open(&project, "s.wgsl");
    assert_eq!(first_event["event"], "rejected");
    eventually("the first error", has_red_text);
    project.save("s.wgsl", &good_shader);
    screen.shows(4, 4, HALF_GREEN);

    project.save("s.wgsl", "fn broken(");
    eventually("the second error", has_red_text);
    live.says("s.wgsl:1:11");
    screen.shows(240, 300, HALF_GREEN);
    project.save("s.wgsl", &good_shader);
    screen.shows(4, 4, HALF_GREEN);
}

#[test]
fn pointer_keys_and_resolution_are_right_at_scale_factor_two() {
    let shader = fragment(
        "struct U { mouse: vec4f, resolution: vec2f, key_p: f32 }
        @group(0) @binding(0) var<uniform> u: U;",
        "return vec4f(u.mouse.xy / u.resolution, u.mouse.z * 0.2 + u.key_p, 1.0);",
    );
    let project = Project::with(&shader, "(srgb: false)");
    let screen = Screen::new([400, 300]);
    let mut command = project.command("s.wgsl --events --size 200x150 --scale 0.5");
    let live = screen.start(command.env("WINIT_X11_SCALE_FACTOR", "2"));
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
    let project = Project::with(&plain("1, 0, 0"), "()");
    let screen = Screen::new([320, 240]);
    let (live, _) = screen.open(&project, "s.wgsl");
    screen.on_window("windowsize 1 1 windowunmap");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
    screen.input("search --name wgslive windowmap windowsize 320 240");
    screen.shows(300, 200, GREEN);
}

/// A picture whose red is 2 in the left half and NaN in the right.
fn clipped_and_nan() -> Project {
    let body = "let nan = bitcast<f32>(0x7fc00000u + u32(p.x));
        return vec4f(select(2.0, nan, uv.x > 0.5), 0.0, 0.0, 1.0);";
    Project::with(&fragment("", body), "()")
}

#[test]
fn the_marks_show_nan_then_clipping_then_nothing() {
    let project = clipped_and_nan();
    let screen = Screen::new([400, 300]);
    let (_live, _) = screen.open(&project, "s.wgsl");
    screen.input("key m");
    screen.shows(300, 150, MAGENTA);
    screen.input("key m");
    screen.shows(100, 150, [255, 26, 26]);
    screen.input("key m");
    screen.shows(100, 150, RED);
}

#[test]
fn a_pinned_version_is_compared_with_the_current_one_and_is_in_no_screenshot() {
    let project = clipped_and_nan();
    project.write("s-001.png", "an earlier one");
    let screen = Screen::new([400, 300]);
    let (live, _) = screen.open(&project, "s.wgsl");

    screen.input("key v");
    let has_green = |[_, green, _]: [u8; 3]| green > 100;
    eventually("the wipe's line", || has_green(screen.at(200, 150)));
    project.save("s.wgsl", &plain("0, 0, 1"));
    screen.shows(300, 150, BLUE);
    screen.shows(100, 150, RED);

    // This is the difference between red and blue.
    screen.input("key b");
    screen.shows(100, 150, MAGENTA);

    screen.input("key F12");
    live.says("saved ./s-002.png");
    assert_eq!(project.read("s-001.png"), "an earlier one");
    let screenshot = project.picture("s-002.png");
    assert_eq!(screenshot.count(|color| color == BLUE), 400 * 300);
}

#[test]
fn new_opens_its_project() {
    let project = Project::new(&[]);
    let screen = Screen::new([320, 240]);
    let live = screen.start(&mut project.command("new demo"));
    screen.shows(4, 4, BACKGROUND);
    live.says("config: demo/config/lights.ron");
    project.edit("demo/config/lights.ron", "#101014", "#00ff00");
    screen.shows(4, 4, GREEN);
}

#[test]
fn a_dropped_image_mesh_or_shader_is_loaded() {
    let only_ambient = "(lights: [(direction: (0, -1, 0), color: (0, 0, 0))], ambient: 1)";
    let project = Project::with(LIGHTS_WGSL, only_ambient);
    let green_image = image::RgbImage::from_pixel(2, 2, GREEN.into());
    green_image.save(project.path("green.png")).unwrap();
    project.write("one.obj", "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n");
    project.write("bad.obj", "f 1 2 3\n");
    project.write("blue.wgsl", plain("0, 0, 1"));
    let screen = Screen::new([320, 240]);
    let (live, _) = screen.open(&project, "s.wgsl");
    let green_area = || screen.picture().count(|color| color == GREEN);

    screen.drop_file(&project.path("green.png"));
    screen.shows(160, 120, GREEN);
    let area_of_cubes = green_area();

    screen.drop_file(&project.path("bad.obj"));
    live.says("error[");
    screen.drop_file(&project.path("one.obj"));
    screen.shows(4, 4, BACKGROUND);
    eventually("one triangle in place of the cubes", || {
        (1000..area_of_cubes * 3 / 4).contains(&green_area())
    });

    screen.drop_file(&project.path("blue.wgsl"));
    screen.shows(4, 4, BLUE);
    project.save("blue.wgsl", &plain("1, 0, 0"));
    screen.shows(4, 4, RED);
}
