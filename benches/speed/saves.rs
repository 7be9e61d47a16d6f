//! From a save to the pixel in the window, and to the file of `render --watch`.

use std::thread::sleep;
use std::time::Duration;

use crate::inputs::{Edit, color, shader, write_sheet};
use crate::support::{LIGHTS_WGSL, Live, Project, Screen, Style, binary};
use crate::{median, row, time};

const SAVES: usize = 5;

fn until(holds: impl Fn() -> bool) {
    while !holds() {
        sleep(Duration::from_micros(250));
    }
}

/// To the first picture, and from a save to its pixel.
fn on_screen(program: &std::path::Path, balls: usize, edit: Edit) -> [f64; 2] {
    let (project, screen) = (Project::with(&shader(balls, &color(edit, 0)), "()"), Screen::new([320, 240]));
    let shows = |turn: usize| until(|| screen.at(160, 120)[turn % 2] > 150);
    let mut running = None;
    let size: &[&str] = if program == binary() { &["--size", "320x240"] } else { &[] };
    let start = time(|| {
        running = Some(screen.start(project.program(program).arg("s.wgsl").args(size)));
        shows(0);
    });
    screen.on_window("windowsize 320 240");
    let save = median(SAVES, |turn| {
        sleep(Duration::from_millis(if balls == 0 { 600 } else { 1500 }));
        Style::Overwrite.save(&project.path("s.wgsl"), &shader(balls, &color(edit, turn)));
        time(|| shows(turn))
    });
    [start, save]
}

pub fn window() {
    let peer = std::env::var_os("WGSLIVE_PEER").map(std::path::PathBuf::from);
    for (name, balls) in [("a gradient", 0), ("a ray marcher", 10)] {
        let mut starts = vec![];
        for edit in [Edit::Number, Edit::Code, Edit::Undo] {
            let (ours, theirs) =
                (on_screen(&binary(), balls, edit), peer.as_ref().map(|peer| on_screen(peer, balls, edit)));
            row(
                &format!("Window, {edit:?} edit, {name}"),
                ours[1],
                theirs.map(|theirs| ("wgsl-playground", theirs[1])),
            );
            starts.push((ours[0], theirs.map(|theirs| theirs[0])));
        }
        let theirs = peer.as_ref().map(|_| ("wgsl-playground", median(3, |run| starts[run - 1].1.unwrap_or(0.0))));
        row(&format!("Window, start to first picture, {name}"), median(3, |run| starts[run - 1].0), theirs);
    }
}

/// `settled` waits for the background compiles before each save.
fn to_file(project: &Project, name: &str, text: impl Fn(usize) -> String, settled: bool) -> f64 {
    project.write(name, text(0));
    let live = Live::watch(project, "s.wgsl --size 320x240");
    live.applied("code");
    median(SAVES, |turn| {
        if settled {
            live.idle()
        } else {
            sleep(Duration::from_millis(60))
        }
        project.save(name, &text(turn));
        time(|| assert_eq!(live.event()["event"], "applied"))
    })
}

pub fn watch() {
    let project = Project::with("", "()");
    let marcher = |edit, settled| to_file(&project, "s.wgsl", |turn| shader(10, &color(edit, turn)), settled);
    let (number, code) = (marcher(Edit::Number, true), marcher(Edit::Code, true));
    row("`render --watch`, number edit, a ray marcher", number, Some(("a code edit", code)));
    row(
        "`render --watch`, code edit while a twin compiles",
        marcher(Edit::Code, false),
        Some(("the same when idle", code)),
    );

    let others: String = (0..7)
        .map(|pass| format!("@fragment fn other{pass}() -> @location(0) vec4f {{ return vec4f(0.{pass}); }}\n"))
        .collect();
    let passes: String = (0..7).map(|pass| format!("(fragment: \"other{pass}\"), ")).collect();
    project.write("s.ron", format!("(passes: [{passes}(fragment: \"fs_main\")])"));
    let among_eight = to_file(&project, "s.wgsl", |turn| others.clone() + &shader(10, &color(Edit::Code, turn)), true);
    row("`render --watch`, code edit in one of 8 passes", among_eight, Some(("that pass alone", code)));

    project.write("s.wgsl", LIGHTS_WGSL);
    image::RgbImage::from_fn(4096, 4096, |x, y| [x as u8, y as u8, (x ^ y) as u8].into())
        .save(project.path("big.png"))
        .unwrap();
    write_sheet(&project, "million", 1_000_000);
    let values = |rest: &str| to_file(&project, "s.ron", |turn| format!("(ambient: 0.{turn}, {rest})"), false);
    row("`render --watch`, value edit, the default scene", values(""), None);
    // The mesh is loaded and not drawn, which leaves the reload's own work.
    project.write(
        "s.wgsl",
        crate::support::fragment(
            "@group(0) @binding(0) var<uniform> ambient: f32; @group(0) @binding(1) var t: texture_2d<f32>;",
            "return textureLoad(t, vec2u(p.xy), 0) * ambient;",
        ),
    );
    row(
        "`render --watch`, value edit beside a million triangles and a 4096² image",
        values(r#"mesh: "million.gltf", textures: {"t": "big.png"}"#),
        Some(("with neither", values(""))),
    );
}
