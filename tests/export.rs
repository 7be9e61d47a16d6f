//! What `render` writes.

#![cfg(feature = "gpu")]

mod alpha;
mod places;
mod signals;
mod templates;
mod video;

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

/// A project whose picture has the time as its red, and one half as its blue.
fn clock() -> Project {
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> time: f32;",
        "return vec4f(time, 0.0, 0.5, 1.0);",
    );
    Project::with(&shader, "(srgb: false)")
}

/// The sorted names in the project's folder, with the hidden ones.
fn names(project: &Project) -> Vec<String> {
    let entries = std::fs::read_dir(project.path("")).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn set_mode(project: &Project, name: &str, mode: u32) {
    std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(mode)).unwrap();
}

/// A command that runs wgslive with a shell script in ffmpeg's place.
fn with_fake_ffmpeg(project: &Project, script: &str, arguments: &str) -> std::process::Command {
    // Inside the script, `ffmpeg` is the real one.
    let path = std::env::var("PATH").unwrap();
    project.write(
        "bin/ffmpeg",
        format!("#!/bin/sh\nPATH='{path}'\n{script}\n"),
    );
    set_mode(project, "bin/ffmpeg", 0o755);
    let mut command = project.command(arguments);
    command.env("PATH", project.path("bin"));
    command
}

/// Renders `s.wgsl` with these options, which must succeed.
#[track_caller]
fn export(project: &Project, options: &str) {
    let arguments = format!("render s.wgsl {options}");
    project.run(&arguments).expect(0, "wrote");
}

fn rgba_at(Picture(image): &Picture, x: u32, y: u32) -> [u8; 4] {
    image.get_pixel(x, y).0
}

fn exr_pixel(project: &Project, name: &str, x: u32, y: u32) -> [f32; 4] {
    let image = image::open(project.path(name)).unwrap().into_rgba32f();
    image.get_pixel(x, y).0
}

#[track_caller]
fn assert_close<const N: usize>(found: [u8; N], expected: [u8; N], tolerance: u8) {
    let mut channels = found.into_iter().zip(expected);
    let is_close = channels.all(|(found, expected)| found.abs_diff(expected) <= tolerance);
    assert!(is_close, "found {found:?}, expected {expected:?}");
}

#[test]
fn a_range_is_the_same_as_in_a_full_run_with_feedback() {
    let project = Project::with(
        include_str!("../shaders/feedback.wgsl"),
        include_str!("../config/feedback.ron"),
    );
    export(&project, "--size 48x32 --frames 12 -o all/f.png");
    export(&project, "--size 48x32 --frames 9..12 -o part/###.png");
    let of_full_run = |frame| project.picture(&format!("all/f_{frame:04}.png"));
    let of_range = |frame| project.picture(&format!("part/{frame:03}.png"));
    for frame in 9..12 {
        assert!(of_full_run(frame) == of_range(frame), "frame {frame}");
    }
    assert!(
        of_full_run(9) != of_full_run(11),
        "the picture stands still"
    );
    assert!(!project.path("part/008.png").exists());
}

#[test]
fn exr_keeps_what_png_clamps() {
    let red = "3.141593";
    let project = Project::with(&plain(&format!("{red}, -0.25, 0.5")), "()");
    export(&project, "--size 5x3 -o out.exr");
    let expected = [red.parse().unwrap(), -0.25, 0.5, 1.0];
    assert_eq!(exr_pixel(&project, "out.exr", 4, 2), expected);
}

#[test]
fn a_gif_has_its_frames_in_order_and_its_length() {
    let project = clock();
    export(&project, "--size 9x7 --frames 30 --fps 30 -o out.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let file = std::fs::read(project.path("out.gif")).unwrap();
    let decoder = options.read_info(&file[..]).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();

    assert_eq!(frames.len(), 30);
    let hundredths: u16 = frames.iter().map(|frame| frame.delay).sum();
    assert_eq!(hundredths, 100);
    for (index, frame) in frames.iter().enumerate() {
        let red = frame.buffer[0];
        let expected = (index * 255 / 30) as u8;
        assert!(
            red.abs_diff(expected) <= 1,
            "frame {index} has a red of {red}"
        );
    }
}

#[test]
fn a_failed_export_leaves_the_earlier_file_whole() {
    let project = Project::with("fn broken(", "()");
    project.write("out.gif", "earlier");
    let output = project.run("render s.wgsl -o out.gif --events");
    output.expect(1, r#""event":"rejected""#);
    assert_eq!(project.read("out.gif"), "earlier");
}
