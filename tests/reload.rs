//! Saves of every style, and the sequences that they come in.

#![cfg(feature = "gpu")]

use std::fs;

use crate::support::*;

const TINTED: &str = "@group(0) @binding(0) var<uniform> tint: vec3f;";

fn tinted(body: &str) -> String {
    fragment(TINTED, &format!("return vec4f({body}, 1.0);"))
}

fn tint(rgb: &str) -> String {
    format!("(uniforms: {{\"tint\": ({rgb})}})")
}

fn shows(project: &Project, color: [u8; 3]) {
    eventually("the newest save shows", || {
        project.picture("out.png").center() == color
    });
}

#[test]
fn every_style_of_save_gives_one_event_and_no_error() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    let slow = [5, 50, 500]
        .into_iter()
        .flat_map(|pause| [Style::Truncate(pause), Style::Halves(pause)]);
    for style in STYLES.into_iter().chain([Style::Backup; 2]).chain(slow) {
        let saves = [
            ("s.ron", tint("0, 1, 0"), GREEN),
            ("s.wgsl", tinted("tint.rbg"), BLUE),
            ("s.ron", tint("1, 0, 0"), RED),
        ];
        for (name, text, color) in saves {
            style.save(&project.path(name), &text);
            let event = live.applied(if name == "s.ron" { "values" } else { "code" });
            assert_eq!(
                (
                    event["files"][0].as_str(),
                    project.picture("out.png").center()
                ),
                (Some(name), color),
                "{style:?}"
            );
        }
        project.save("s.wgsl", &tinted("tint"));
        live.applied("code");
    }
    assert!(!live.log().contains("error"), "{}", live.log());
}

#[test]
fn reading_reloads_nothing_and_the_same_picture_is_unchanged() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    let text = project.read("s.wgsl");
    for same in [
        text.clone(),
        format!("// a comment\n{text}\nfn unused() {{}}"),
    ] {
        project.save("s.wgsl", &same);
        assert_eq!(live.event()["event"], "unchanged");
    }
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
}

#[test]
fn fifty_quick_saves_end_on_the_last() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    for save in 1..=50 {
        Style::InPlace.save(
            &project.path("s.wgsl"),
            &plain(&format!(
                "0.0, {save}.0 / 50.0, 0.0{}",
                " * uv.x".repeat(save % 7)
            )),
        );
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    shows(&project, GREEN);
    live.idle();
    assert_eq!(project.picture("out.png").center(), GREEN);
    assert!(
        live.events_so_far()
            .iter()
            .all(|event| event["event"] != "rejected")
    );
}

#[test]
fn links_dots_and_mounts_without_events_are_followed() {
    let project = Project::new(&[("real/s.wgsl", &plain("1, 0, 0")), ("other/keep", "")]);
    std::os::unix::fs::symlink("real/s.wgsl", project.path("link.wgsl")).unwrap();
    fs::hard_link(project.path("real/s.wgsl"), project.path("other/hard.wgsl")).unwrap();
    let live = Live::watch(&project, "real/../link.wgsl");
    live.applied("code");
    project.write("other/hard.wgsl", plain("0, 1, 0"));
    shows(&project, GREEN);
    project.save("real/s.wgsl", &plain("0, 0, 1"));
    shows(&project, BLUE);
    project.write("other/new.wgsl", plain("1, 0, 0"));
    fs::remove_file(project.path("link.wgsl")).unwrap();
    std::os::unix::fs::symlink("other/new.wgsl", project.path("link.wgsl")).unwrap();
    shows(&project, RED);
}

#[test]
fn a_folder_may_go_and_come_back() {
    let project = Project::new(&[("a/b/s.wgsl", &plain("1, 0, 0"))]);
    let live = Live::watch(&project, "a/b/s.wgsl");
    live.applied("code");
    fs::remove_dir_all(project.path("a")).unwrap();
    live.rejected("file-missing");
    for (rgb, color) in [("0, 1, 0", GREEN), ("0, 0, 1", BLUE)] {
        project.write("a/b/s.wgsl", plain(rgb));
        shows(&project, color);
    }
}

#[test]
fn what_is_wrong_for_the_pipeline_keeps_the_picture() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::watch(&project, "s.wgsl --features webgpu");
    live.applied("code");
    let textures: String = (0..17)
        .map(|i| format!("@group(0) @binding({i}) var t{i}: texture_2d<f32>;\n"))
        .collect();
    let loads: String = (0..17)
        .map(|i| format!(" + textureLoad(t{i}, vec2(0), 0)"))
        .collect();
    let cases = [
        (String::new(), "wgsl-empty", "the shader is empty"),
        (
            "fn helper() {}".into(),
            "no-entry-point",
            "there is nothing to draw: the shader has no `@fragment` or `@compute` function",
        ),
        (
            "@fragment fn f(@location(3) heat: f32) -> @location(0) vec4f { return vec4f(heat); }"
                .into(),
            "stage-interface",
            "no vertex stage writes `heat`, which `f` reads at `@location(3)`",
        ),
        (
            plain("1, 0, 0") + "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }",
            "stage-interface",
            "`fs_main` reads `uv` at `@location(0)`, which `v` does not write",
        ),
        (
            "@fragment fn f() -> @location(0) vec4u { return vec4u(1); }".into(),
            "stage-interface",
            "the colour at `@location(0)` is vec4<u32>, which no picture can hold",
        ),
        (
            format!("enable f16;{}", plain("1, 0, 0")),
            "device",
            "the `f16` extension is not supported in the current environment",
        ),
        (
            fragment(&textures, &format!("return p{loads};")),
            "device",
            "`fs_main` uses 17 textures, and this device allows 16",
        ),
        (
            "@compute @workgroup_size(32, 32) fn c() {}".into(),
            "device",
            "a workgroup of `c` has 1024 invocations, and this device allows 256",
        ),
    ];
    for (text, code, message) in cases {
        project.save("s.wgsl", &text);
        assert_eq!(live.rejected(code)["message"], message);
        assert_eq!(project.picture("out.png").center(), RED);
        project.save("s.wgsl", &plain("1, 0, 0"));
        live.applied("code");
    }
}

#[test]
fn a_good_file_applies_to_the_last_good_version_of_the_other() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    project.save("s.wgsl", "fn broken(");
    live.rejected("wgsl-syntax");
    project.save("s.ron", &tint("0, 1, 0"));
    assert_eq!(
        live.applied("values")["files"],
        serde_json::json!(["s.ron"])
    );
    assert_eq!(project.picture("out.png").center(), GREEN);
    project.save("s.ron", "(uniforms");
    assert_eq!(live.event()["diagnostics"].as_array().unwrap().len(), 2);
    project.save("s.wgsl", &tinted("tint.rbg"));
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), BLUE);
    project.save("s.ron", &tint("0, 1, 0"));
    live.applied("values");
}

#[test]
fn values_show_during_a_long_compile_and_stay() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    let steps: String = (0..100)
        .map(|i| format!("x = sin(x + {i}.0 * uv.y);\n"))
        .collect();
    let heavy = |green: &str| {
        fragment(
            TINTED,
            &format!(
                "var x = uv.x;\n{steps}return vec4f(tint.r, {green}, tint.b + x * 0.0000001, 1.0);"
            ),
        )
    };
    project.save("s.wgsl", &heavy("0.5"));
    project.save("s.ron", &tint("0, 0, 1"));
    project.save("s.wgsl", &heavy("1.0"));
    shows(&project, [0, 255, 255]);
    live.idle();
    assert_eq!(project.picture("out.png").center(), [0, 255, 255]);
}

#[test]
fn a_config_may_come_late_change_its_format_and_go() {
    let project = Project::new(&[("shaders/s.wgsl", &tinted("tint"))]);
    let live = Live::watch(&project, "shaders/s.wgsl");
    live.applied("code");
    project.write("config/s.json", r#"{"uniforms": {"tint": [0, 1, 0]}}"#);
    shows(&project, GREEN);
    live.says("config: config/s.json");
    project.write("shaders/s.ron", tint("0, 0, 1"));
    shows(&project, BLUE);
    fs::remove_dir_all(project.path("config")).unwrap();
    fs::remove_file(project.path("shaders/s.ron")).unwrap();
    live.says("is gone, and its last values stay");
    project.save("shaders/s.wgsl", &tinted("tint.bgr"));
    shows(&project, RED);
}

#[test]
fn a_file_that_is_bad_at_the_start_waits() {
    let project = Project::with("fn broken(", "()");
    let live = Live::watch(&project, "s.wgsl");
    live.rejected("wgsl-syntax");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), GREEN);
}
