//! MP4 and WebM, with the real ffmpeg and with one that lacks something or fails.

use super::{assert_close, clock, export, names, with_fake_ffmpeg};
use crate::support::*;

/// Renders a short video, with a script in ffmpeg's place.
fn render_through(project: &Project, script: &str, output: &str) -> Output {
    let arguments = format!("render s.wgsl --size 64x64 --frames 5 -o {output}");
    finish(&mut with_fake_ffmpeg(project, script, &arguments))
}

/// What ffprobe says about a video.
fn probe(project: &Project, name: &str) -> String {
    let arguments = ["-count_frames", "-show_streams", name];
    let output = finish(project.program("ffprobe").args(arguments));
    output.expect(0, "").stdout
}

fn decode_frame(project: &Project, name: &str, index: u32) -> Picture {
    let mut ffmpeg = project.program("ffmpeg");
    ffmpeg
        .args(["-loglevel", "error", "-y", "-i", &format!("file:{name}")])
        .args(["-vf", &format!(r"select=eq(n\,{index})")])
        .args(["-frames:v", "1", "back.png"]);
    finish(&mut ffmpeg).expect(0, "");
    project.picture("back.png")
}

#[track_caller]
fn assert_plays_back(name: &str) {
    let project = clock();
    let options = format!("--size 32x32 --frames 10 --fps 10 --output={name}");
    export(&project, &options);
    assert_close(decode_frame(&project, name, 8).center(), [204, 0, 128], 4);
}

#[test]
fn an_mp4_has_the_right_colours_though_its_name_looks_like_an_option() {
    assert_plays_back("-y.mp4");
}

#[test]
fn a_webm_has_the_right_colours_though_its_name_looks_like_an_address() {
    assert_plays_back("http:a.webm");
}

#[test]
fn both_formats_have_their_codec_and_their_tags() {
    let project = clock();
    for (name, codec) in [("a.mp4", "codec_name=h264"), ("a.webm", "codec_name=vp9")] {
        export(&project, &format!("--size 32x32 --frames 3 -o {name}"));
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
fn a_missing_ffmpeg_is_named() {
    let project = clock();
    let mut command = project.command("render s.wgsl -o out.mp4");
    finish(command.env("PATH", "")).expect(2, "need `ffmpeg` on the PATH");
}

#[test]
fn a_missing_encoder_is_named() {
    let project = clock();
    let only_old_codecs = "
        echo ' V.S... mpeg4  MPEG-4 part 2'
        echo ' V....D libvpx  libvpx VP8'";
    for (name, message) in [
        ("a.mp4", "this ffmpeg has no H.264 encoder"),
        ("a.webm", "this ffmpeg has no VP9 encoder"),
    ] {
        render_through(&project, only_old_codecs, name).expect(2, message);
    }
    assert_eq!(names(&project), ["bin", "s.ron", "s.wgsl"]);
}

#[test]
fn a_video_that_is_cut_short_does_not_replace_the_earlier_one() {
    let noise = fragment("", "return vec4f(fract(sin(p.xyx * p.yxx) * 4321.0), 1.0);");
    let project = Project::with(&noise, "()");
    // A limit on the size of files fails a write as a full disk does.
    let small_disk = r#"trap '' XFSZ; ulimit -f 1; exec ffmpeg "$@""#;
    for name in ["a.mp4", "a.webm"] {
        project.write(name, "earlier");
        render_through(&project, small_disk, name).expect(2, "File too large");
        assert_eq!(project.read(name), "earlier");
    }
}

#[test]
fn a_finished_video_is_kept_if_its_name_cannot_be_had() {
    let project = clock();
    project.write("a.new1.mp4", "kept from an earlier try");
    let takes_the_name = r#"case "$*" in *pipe:0*) mkdir a.mp4;; esac; exec ffmpeg "$@""#;
    let output = render_through(&project, takes_the_name, "a.mp4");
    output.expect(2, "the finished file is kept as `a.new2.mp4`");
    assert!(probe(&project, "a.new2.mp4").contains("nb_read_frames=5"));
    let expected = "a.mp4 a.new1.mp4 a.new2.mp4 bin s.ron s.wgsl";
    assert_eq!(names(&project).join(" "), expected);
}
