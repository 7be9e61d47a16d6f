//! One signal ends `render`, whatever it is doing.

use super::{clock, names, with_fake_ffmpeg};
use crate::support::*;

/// These arguments lack only the output's name.
const ENDLESS: &str = "render s.wgsl --size 64x64 --frames 10000000 -o";

fn send(project: &Project, signal: &str, live: &Live) {
    let kill = format!("kill -{signal} {}", live.child.id());
    finish(project.program("sh").args(["-c", &kill])).expect(0, "");
}

/// Sends a signal to an export that is under way. No file may have come or gone then.
#[track_caller]
fn interrupt_export(project: &Project, signal: &str, output: &str) {
    let before = names(project);
    let mut live = Live::start(&mut project.command(&format!("{ENDLESS} {output}")));
    live.says("config: ");
    eventually("the export begins", || names(project) != before);
    send(project, signal, &live);
    assert_eq!(live.ends().code(), Some(2), "{signal} to {output}");
    assert_eq!(names(project), before, "{signal} to {output}");
}

#[test]
fn no_signal_leaves_a_hidden_file() {
    let project = clock();
    interrupt_export(&project, "HUP", "a.gif");
    interrupt_export(&project, "HUP", "a.webm");
    interrupt_export(&project, "TERM", "a.mp4");
}

#[test]
fn an_interrupted_export_leaves_the_earlier_file_whole() {
    let project = clock();
    for output in ["out.gif", "out.mp4"] {
        project.write(output, "earlier");
        interrupt_export(&project, "INT", output);
        assert_eq!(project.read(output), "earlier", "{output}");
    }
}

#[test]
fn a_signal_does_not_wait_for_a_frame_that_is_stuck() {
    let project = clock();
    let never_reads = r#"
        case "$*" in
            *-encoders*) echo 'V libx264';;
            *) : > began; exec sleep 600;;
        esac"#;
    let arguments = "render s.wgsl --size 256x256 -o a.mp4";
    let mut live = Live::start(&mut with_fake_ffmpeg(&project, never_reads, arguments));
    eventually("the export begins", || project.path("began").exists());
    send(&project, "INT", &live);
    assert_eq!(live.ends().code(), Some(2));
    assert_eq!(names(&project), ["began", "bin", "s.ron", "s.wgsl"]);
}

#[test]
fn nohup_is_respected() {
    let project = clock();
    let mut nohup = project.program("nohup");
    nohup.arg(binary()).args(ENDLESS.split(' ')).arg("f.png");
    let mut live = Live::start(&mut nohup);
    eventually("the export begins", || project.path("f_0000.png").exists());

    send(&project, "HUP", &live);
    let written = names(&project).len();
    eventually("the export goes on", || {
        names(&project).len() > written + 20
    });

    send(&project, "TERM", &live);
    assert_eq!(live.ends().code(), Some(2));
    assert!(names(&project).iter().all(|name| !name.starts_with('.')));
}
