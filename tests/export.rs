//! What `render` writes.

#![cfg(feature = "gpu")]

mod alpha;
mod places;
mod signals;
mod video;

use crate::support::*;

fn clock() -> Project {
    Project::with(
        &fragment(
            "@group(0) @binding(0) var<uniform> time: f32;",
            "return vec4f(time, 0.0, 0.5, 1.0);",
        ),
        "(srgb: false)",
    )
}

fn names(project: &Project) -> Vec<String> {
    let mut names: Vec<_> = std::fs::read_dir(project.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_range_is_the_same_as_in_a_full_run_with_feedback() {
    let project = Project::with(
        include_str!("../shaders/feedback.wgsl"),
        include_str!("../config/feedback.ron"),
    );
    project
        .run("render s.wgsl --size 48x32 --frames 12 -o all/f.png")
        .expect(0, "wrote");
    project
        .run("render s.wgsl --size 48x32 --frames 9..12 -o part/###.png")
        .expect(0, "wrote");
    assert!(
        (9..12).all(|frame| project.picture(&format!("all/f_{frame:04}.png"))
            == project.picture(&format!("part/{frame:03}.png")))
    );
    assert!(
        project.picture("all/f_0009.png") != project.picture("all/f_0011.png")
            && !project.path("part/008.png").exists()
    );
}

#[test]
fn exr_keeps_what_png_clamps() {
    let project = Project::with(&plain("3.141593, -0.25, 0.5"), "()");
    project
        .run("render s.wgsl --size 5x3 -o out.exr")
        .expect(0, "wrote");
    assert_eq!(
        image::open(project.path("out.exr"))
            .unwrap()
            .into_rgba32f()
            .get_pixel(4, 2)
            .0,
        ["3.141593".parse().unwrap(), -0.25, 0.5, 1.0]
    );
}

#[test]
fn a_gif_has_its_frames_in_order_and_its_length() {
    let project = clock();
    project
        .run("render s.wgsl --size 9x7 --frames 30 --fps 30 -o out.gif")
        .expect(0, "wrote");
    let file = std::io::BufReader::new(std::fs::File::open(project.path("out.gif")).unwrap());
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> = options
        .read_info(file)
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        (
            frames.len(),
            frames.iter().map(|frame| frame.delay).sum::<u16>()
        ),
        (30, 100)
    );
    assert!(
        frames
            .iter()
            .enumerate()
            .all(|(index, frame)| frame.buffer[0].abs_diff((index * 255 / 30) as u8) <= 1)
    );
}

#[test]
fn videos_play_back_in_the_right_colours_whatever_their_names() {
    let project = clock();
    for name in ["-y.mp4", "http:a.webm"] {
        project
            .run(&format!(
                "render s.wgsl --size 32x32 --frames 10 --fps 10 --output={name}"
            ))
            .expect(0, "wrote");
        let decode = [
            "-loglevel",
            "error",
            "-y",
            "-i",
            &format!("file:{name}"),
            "-vf",
            "select=eq(n\\,8)",
            "-frames:v",
            "1",
            "back.png",
        ];
        finish(project.program("ffmpeg").args(decode)).expect(0, "");
        let found = project.picture("back.png").center();
        assert!(
            found
                .iter()
                .zip([204, 0, 128])
                .all(|(a, b)| a.abs_diff(b) <= 4),
            "{name}: {found:?}"
        );
    }
    finish(project.command("render s.wgsl -o out.mp4").env("PATH", ""))
        .expect(2, "need `ffmpeg` on the PATH");
}

#[test]
fn a_transparent_background_has_clean_edges() {
    let shader =
        "@fragment fn fs(@location(0) normal: vec3f) -> @location(0) vec4f { return vec4f(1.0); }";
    let picture = Project::with(shader, "()")
        .render("--transparent --size 64x64")
        .0;
    assert!(
        picture.get_pixel(0, 0)[3] == 0
            && picture.pixels().any(|pixel| (1..255).contains(&pixel[3]))
    );
    assert!(
        picture
            .pixels()
            .all(|pixel| pixel[3] == 0 || pixel[0] >= 252)
    );
    assert_eq!(
        Project::with(&fragment("", "return vec4f(1, 0, 0, 0);"), "()")
            .render("")
            .0
            .get_pixel(0, 0)
            .0,
        [255, 0, 0, 255]
    );
}

#[test]
fn an_interrupted_or_failed_export_leaves_the_earlier_file_whole() {
    let project = clock();
    for name in ["out.gif", "out.mp4"] {
        project.write(name, "earlier");
        let before = names(&project);
        let mut live = Live::start(&mut project.command(&format!(
            "render s.wgsl --size 64x64 --frames 10000000 -o {name}"
        )));
        live.says("config: ");
        eventually("the export begins", || names(&project) != before);
        signals::send(&project, "INT", &live);
        assert_eq!(
            (
                live.ends().code(),
                project.read(name).as_str(),
                names(&project)
            ),
            (Some(2), "earlier", before)
        );
    }
    project.write("s.wgsl", "fn broken(");
    project
        .run("render s.wgsl -o out.gif --events")
        .expect(1, "\"event\":\"rejected\"");
    assert_eq!(project.read("out.gif"), "earlier");
}
