//! Saves of every style, through the real watcher and onto a real picture. The orders
//! that saves, compiles and failures can come in are tested beside the reloader.

#![cfg(feature = "gpu")]

use std::fs;
use std::os::unix::fs::symlink;
use std::time::Duration;

use serde_json::json;

use crate::support::*;

const TINT: &str = "@group(0) @binding(0) var<uniform> tint: vec3f;";

/// A shader whose colour is this expression of `tint`.
fn tinted(rgb: &str) -> String {
    fragment(TINT, &format!("return vec4f({rgb}, 1.0);"))
}

/// A config that sets `tint`.
fn tint(rgb: &str) -> String {
    format!("(uniforms: {{\"tint\": ({rgb})}})")
}

fn color(project: &Project) -> [u8; 3] {
    project.picture("out.png").center()
}

#[track_caller]
fn shows(project: &Project, expected: [u8; 3]) {
    eventually("the newest save shows", || color(project) == expected);
}

#[test]
fn every_style_of_save_gives_one_event_and_no_error() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    let mut styles = STYLES.to_vec();
    // A watch on the file itself would be lost after the first of these.
    styles.extend([Style::Backup; 2]);
    for pause in [5, 50, 500] {
        styles.extend([Style::Truncate(pause), Style::Halves(pause)]);
    }
    for style in styles {
        let saves = [
            ("s.ron", tint("0, 1, 0"), "values", GREEN),
            ("s.wgsl", tinted("tint.rbg"), "code", BLUE),
            ("s.ron", tint("1, 0, 0"), "values", RED),
        ];
        for (name, text, kind, expected) in saves {
            style.save(&project.path(name), &text);
            assert_eq!(live.applied(kind)["files"][0], name, "{style:?}");
            assert_eq!(color(&project), expected, "{style:?}");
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
    project.save("s.wgsl", &text);
    assert_eq!(live.event()["event"], "unchanged");
    project.save("s.wgsl", &format!("// a comment\n{text}\nfn unused() {{}}"));
    assert_eq!(live.event()["event"], "unchanged");
    project.save("s.wgsl", &plain("0, 1, 0"));
    live.applied("number");
}

#[test]
fn fifty_quick_saves_end_on_the_last() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    for save in 1..=50 {
        // The factors change the code, and not the colour.
        let factors = " * uv.x".repeat(save % 7);
        let shader = plain(&format!("0.0, {save}.0 / 50.0, 0.0{factors}"));
        Style::InPlace.save(&project.path("s.wgsl"), &shader);
        std::thread::sleep(Duration::from_millis(10));
    }
    shows(&project, GREEN);
    live.rests();
    assert_eq!(color(&project), GREEN);
    for event in live.events_so_far() {
        assert_ne!(event["event"], "rejected", "{event:#}");
    }
}

#[test]
fn links_dots_and_mounts_without_events_are_followed() {
    let project = Project::new(&[("real/s.wgsl", &plain("1, 0, 0")), ("other/keep", "")]);
    symlink("real/s.wgsl", project.path("link.wgsl")).unwrap();
    fs::hard_link(project.path("real/s.wgsl"), project.path("other/hard.wgsl")).unwrap();
    let live = Live::watch(&project, "real/../link.wgsl");
    live.applied("code");

    // A write through a hard link sends no event to any folder that is watched.
    project.write("other/hard.wgsl", plain("0, 1, 0"));
    shows(&project, GREEN);

    project.save("real/s.wgsl", &plain("0, 0, 1"));
    shows(&project, BLUE);

    project.write("other/new.wgsl", plain("1, 0, 0"));
    fs::remove_file(project.path("link.wgsl")).unwrap();
    symlink("other/new.wgsl", project.path("link.wgsl")).unwrap();
    shows(&project, RED);
}

#[test]
fn a_folder_may_go_and_come_back() {
    let project = Project::new(&[("a/b/s.wgsl", &plain("1, 0, 0"))]);
    let live = Live::watch(&project, "a/b/s.wgsl");
    live.applied("code");
    fs::remove_dir_all(project.path("a")).unwrap();
    live.rejected("file-missing");
    project.write("a/b/s.wgsl", plain("0, 1, 0"));
    shows(&project, GREEN);
    project.write("a/b/s.wgsl", plain("0, 0, 1"));
    shows(&project, BLUE);
}

#[test]
fn a_good_file_applies_to_the_last_good_version_of_the_other() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    project.save("s.wgsl", "fn broken(");
    live.rejected("wgsl-syntax");
    project.save("s.ron", &tint("0, 1, 0"));
    assert_eq!(live.applied("values")["files"], json!(["s.ron"]));
    assert_eq!(color(&project), GREEN);

    project.save("s.ron", "(uniforms");
    assert_eq!(live.event()["diagnostics"].as_array().unwrap().len(), 2);
    project.save("s.wgsl", &tinted("tint.rbg"));
    live.applied("code");
    assert_eq!(color(&project), BLUE);
    project.save("s.ron", &tint("0, 1, 0"));
    live.applied("values");
}

#[test]
fn values_show_during_a_long_compile_and_stay() {
    let project = Project::with(&tinted("tint"), &tint("1, 0, 0"));
    let live = Live::running(&project);
    // A table that changes cannot move into a buffer, and lavapipe takes minutes over it.
    let table: String = (0..4000).map(|index| format!("{index}.5, ")).collect();
    let body = format!("var t = array({table}); t[1] = p.y; return vec4f(tint, t[u32(p.x)]);");
    project.save("s.wgsl", &fragment(TINT, &body));

    project.save("s.ron", &tint("0, 0, 1"));
    assert_eq!(live.applied("values")["files"], json!(["s.ron"]));
    assert_eq!(color(&project), BLUE);

    // Only a save that is still compiling can be superseded.
    project.save("s.wgsl", &tinted("tint.rbg"));
    assert_eq!(live.event()["event"], "superseded");
    live.applied("code");
    assert_eq!(color(&project), GREEN);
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
    assert_eq!(color(&project), GREEN);
}

/// Shaders that have no syntax error, but of which no pipeline can be made.
mod the_picture_stays_after {
    use super::*;

    #[track_caller]
    fn assert_rejected(shader: &str, code: &str, message: &str) {
        let project = Project::with(&plain("1, 0, 0"), "()");
        let live = Live::watch(&project, "s.wgsl --features webgpu");
        live.applied("code");
        project.save("s.wgsl", shader);
        assert_eq!(live.rejected(code)["message"], message);
        assert_eq!(color(&project), RED);
        project.save("s.wgsl", &plain("1, 0, 0"));
        live.applied("code");
    }

    #[test]
    fn an_empty_shader() {
        assert_rejected("", "wgsl-empty", "the shader is empty");
    }

    #[test]
    fn a_shader_with_no_entry_point() {
        assert_rejected(
            "fn helper() {}",
            "no-entry-point",
            "there is nothing to draw: the shader has no `@fragment` or `@compute` function",
        );
    }

    #[test]
    fn an_input_that_no_vertex_stage_writes() {
        assert_rejected(
            "@fragment fn f(@location(3) heat: f32) -> @location(0) vec4f { return vec4f(heat); }",
            "stage-interface",
            "no vertex stage writes `heat`, which `f` reads at `@location(3)`",
        );
    }

    #[test]
    fn an_input_that_the_shaders_own_vertex_stage_does_not_write() {
        let vertex = "@vertex fn v() -> @builtin(position) vec4f { return vec4f(); }";
        assert_rejected(
            &(plain("1, 0, 0") + vertex),
            "stage-interface",
            "`fs_main` reads `uv` at `@location(0)`, which `v` does not write",
        );
    }

    #[test]
    fn a_colour_of_integers() {
        assert_rejected(
            "@fragment fn f() -> @location(0) vec4u { return vec4u(1); }",
            "stage-interface",
            "the colour at `@location(0)` is vec4<u32>, which no picture can hold",
        );
    }

    #[test]
    fn an_extension_that_the_device_lacks() {
        assert_rejected(
            &format!("enable f16;{}", plain("1, 0, 0")),
            "device",
            "the `f16` extension is not supported in the current environment",
        );
    }

    #[test]
    fn too_many_textures() {
        let mut textures = String::new();
        let mut sum = "p".to_owned();
        for i in 0..17 {
            textures += &format!("@group(0) @binding({i}) var t{i}: texture_2d<f32>;\n");
            sum += &format!(" + textureLoad(t{i}, vec2(0), 0)");
        }
        assert_rejected(
            &fragment(&textures, &format!("return {sum};")),
            "device",
            "`fs_main` uses 17 textures, and this device allows 16",
        );
    }

    #[test]
    fn too_large_a_workgroup() {
        assert_rejected(
            "@compute @workgroup_size(32, 32) fn c() {}",
            "device",
            "a workgroup of `c` has 1024 invocations, and this device allows 256",
        );
    }
}
