//! Video with an ffmpeg that lacks something, or that fails.

use std::os::unix::fs::PermissionsExt;

use super::{clock, names};
use crate::support::*;

/// Runs `render` with a script in ffmpeg's place. In the script, `ffmpeg` is the real one.
fn render_through(project: &Project, script: &str, options: &str) -> Output {
    let path = std::env::var("PATH").unwrap();
    project.write(
        "bin/ffmpeg",
        format!("#!/bin/sh\nPATH='{path}'\n{script}\n"),
    );
    std::fs::set_permissions(project.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    finish(
        project
            .command(&format!("render s.wgsl --size 64x64 --frames 5 {options}"))
            .env("PATH", project.path("bin")),
    )
}

fn probe(project: &Project, name: &str) -> String {
    finish(
        project
            .program("ffprobe")
            .args(["-count_frames", "-show_streams", name]),
    )
    .expect(0, "")
    .stdout
}

#[test]
fn both_formats_have_their_codec_and_their_tags() {
    let project = clock();
    for (name, codec) in [("a.mp4", "codec_name=h264"), ("a.webm", "codec_name=vp9")] {
        project
            .run(&format!("render s.wgsl --size 32x32 --frames 3 -o {name}"))
            .expect(0, "wrote");
        let facts = probe(&project, name);
        for fact in [
            codec,
            "color_space=bt709",
            "color_primaries=bt709",
            "color_transfer=iec61966-2-1",
            "range=tv",
        ] {
            assert!(facts.contains(fact), "{name} lacks {fact}:\n{facts}");
        }
    }
}

#[test]
fn a_missing_encoder_is_named() {
    let project = clock();
    let only_old_codecs = "echo ' V.S... mpeg4  MPEG-4 part 2'; echo ' V....D libvpx  libvpx VP8'";
    render_through(&project, only_old_codecs, "-o a.mp4")
        .expect(2, "this ffmpeg has no H.264 encoder");
    render_through(&project, only_old_codecs, "-o a.webm")
        .expect(2, "this ffmpeg has no VP9 encoder");
    assert_eq!(names(&project), ["bin", "s.ron", "s.wgsl"]);
}

#[test]
fn a_video_that_is_cut_short_does_not_replace_the_earlier_one() {
    let noise = fragment("", "return vec4f(fract(sin(p.xyx * p.yxx) * 4321.0), 1.0);");
    let project = Project::with(&noise, "()");
    // A limit on the size of files fails a write as a full disk does.
    let small_disk = "trap '' XFSZ; ulimit -f 1; exec ffmpeg \"$@\"";
    for name in ["a.mp4", "a.webm"] {
        project.write(name, "earlier");
        render_through(&project, small_disk, &format!("-o {name}")).expect(2, "File too large");
        assert_eq!(project.read(name), "earlier");
    }
}

#[test]
fn a_finished_video_is_kept_if_its_name_cannot_be_had() {
    let project = clock();
    project.write("a.new1.mp4", "kept from an earlier try");
    let takes_the_name = "case \"$*\" in *pipe:0*) mkdir a.mp4;; esac; exec ffmpeg \"$@\"";
    render_through(&project, takes_the_name, "-o a.mp4")
        .expect(2, "the finished file is kept as `a.new2.mp4`");
    assert!(probe(&project, "a.new2.mp4").contains("nb_read_frames=5"));
    assert_eq!(
        names(&project),
        [
            "a.mp4",
            "a.new1.mp4",
            "a.new2.mp4",
            "bin",
            "s.ron",
            "s.wgsl"
        ]
    );
}
