//! One signal ends `render`, whatever it is doing.

use std::os::unix::fs::PermissionsExt;

use super::{clock, names};
use crate::support::*;

const ENDLESS: &str = "render s.wgsl --size 64x64 --frames 10000000 -o";

pub fn send(project: &Project, signal: &str, live: &Live) {
    finish(
        project
            .program("sh")
            .args(["-c", &format!("kill -{signal} {}", live.child.id())]),
    )
    .expect(0, "");
}

#[test]
fn no_signal_leaves_a_draft() {
    let project = clock();
    let before = names(&project);
    for (signal, name) in [("HUP", "a.gif"), ("HUP", "a.webm"), ("TERM", "a.mp4")] {
        let mut live = Live::start(&mut project.command(&format!("{ENDLESS} {name}")));
        live.says("config: ");
        eventually("the export begins", || names(&project) != before);
        send(&project, signal, &live);
        assert_eq!(live.ends().code(), Some(2));
        assert_eq!(names(&project), before);
    }
}

#[test]
fn a_signal_does_not_wait_for_a_frame_that_is_stuck() {
    let project = clock();
    let stuck = "#!/bin/sh\ncase \"$*\" in *-encoders*) echo 'V libx264';; *) : > began; exec /bin/sleep 600;; esac\n";
    project.write("bin/ffmpeg", stuck);
    std::fs::set_permissions(project.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut live = Live::start(
        project
            .command("render s.wgsl --size 256x256 -o a.mp4")
            .env("PATH", project.path("bin")),
    );
    eventually("the export begins", || project.path("began").exists());
    send(&project, "INT", &live);
    assert_eq!(live.ends().code(), Some(2));
    assert_eq!(names(&project), ["began", "bin", "s.ron", "s.wgsl"]);
}

#[test]
fn nohup_is_respected() {
    let project = clock();
    let mut live = Live::start(
        project
            .program("nohup")
            .arg(binary())
            .args(ENDLESS.split(' '))
            .arg("f.png"),
    );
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
