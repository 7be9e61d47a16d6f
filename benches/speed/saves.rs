//! From a save to the pixel in the window, and to the file of `render --watch`.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use crate::inputs::{Edit, color, marcher, shader, write_big_assets};
use crate::support::{LIGHTS_WGSL, Live, Project, STYLES, Screen, Style, binary, fragment, plain};
use crate::{SIZE, median, row, time};

const SAVES: usize = 7;
const PEER: &str = "wgsl-playground";

/// A program in a window, on a project whose picture is red and green by turns.
struct Window {
    live: Live,
    screen: Screen,
    project: Project,
    first_picture: f64,
}

impl Window {
    fn open(program: &Path, project: Project) -> Self {
        let screen = Screen::new(SIZE);
        let size: &[&str] = if program == binary() {
            &["--size", "320x240"]
        } else {
            &[]
        };
        let live = screen.start(project.program(program).arg("s.wgsl").args(size));
        let first_picture = wait_for(&screen, 0);
        screen.on_window("windowsize 320 240");
        Self {
            live,
            screen,
            project,
            first_picture,
        }
    }

    fn saves(&self, name: &str, style: Style, text: impl Fn(usize) -> String) -> f64 {
        // An even count, which leaves the picture red for the next series.
        median(SAVES + 1, |turn| {
            sleep(Duration::from_secs(1));
            style.save(&self.project.path(name), &text(turn));
            wait_for(&self.screen, turn)
        })
    }

    fn resident_mib(&self) -> u64 {
        self.live.status("VmRSS").unwrap() >> 10
    }

    /// Of all its threads.
    fn processor_milliseconds(&self) -> f64 {
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.live.child.id())).unwrap();
        let accounts = threads.map(|thread| {
            std::fs::read_to_string(thread.unwrap().path().join("schedstat")).unwrap()
        });
        accounts
            .map(|account| account.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e6)
            .sum()
    }
}

fn wait_for(screen: &Screen, turn: usize) -> f64 {
    time(|| {
        while screen.at(160, 120)[turn % 2] <= 150 {
            sleep(Duration::from_micros(250));
        }
    })
}

pub fn window() {
    let peer = std::env::var_os("WGSLIVE_PEER").map(PathBuf::from);
    let gradient = |color: &str| shader(0, color);
    for (name, shader) in [
        ("a gradient", gradient as fn(&str) -> String),
        ("a ray marcher", marcher),
    ] {
        let open = |program: &Path, edit| {
            Window::open(program, Project::with(&shader(&color(edit, 0)), "()"))
        };
        let compare = |work: &str, measure: &dyn Fn(&Path) -> f64| {
            row(
                &format!("Window, {work}, {name}"),
                measure(&binary()),
                peer.as_ref().map(|peer| (PEER, measure(peer))),
            );
        };
        for (work, edit) in [
            ("number edit", Edit::Number),
            ("code edit", Edit::Code),
            ("undo", Edit::Undo),
        ] {
            compare(work, &|program| {
                open(program, edit).saves("s.wgsl", Style::Overwrite, |turn| {
                    shader(&color(edit, turn))
                })
            });
        }
        compare("start to first picture", &|program| {
            median(SAVES, |_| open(program, Edit::Code).first_picture)
        });
    }

    let number = |turn| gradient(&color(Edit::Number, turn));
    let window = Window::open(&binary(), Project::with(&number(0), "()"));
    for style in STYLES {
        row(
            &format!("Window, number edit, save style {style:?}"),
            window.saves("s.wgsl", style, number),
            None,
        );
    }
    let theirs = peer.map_or(String::new(), |peer| {
        let window = Window::open(&peer, Project::with(&number(0), "()"));
        window.saves("s.wgsl", Style::Overwrite, number);
        format!(" ({PEER}: {} MiB)", window.resident_mib())
    });
    let before = window.processor_milliseconds();
    sleep(Duration::from_secs(5));
    let busy = (window.processor_milliseconds() - before) / 5.0;
    row(
        &format!(
            "Processor time a second of a still window, in {} MiB{theirs}",
            window.resident_mib()
        ),
        busy,
        None,
    );

    let lights = |turn: usize| {
        let color = ["9, 0, 0", "0, 9, 0"][turn % 2];
        format!(
            "(lights: [(direction: (0, 0, -1), color: ({color}))], camera: (position: (0.1, 0.1, 8), target: (0.1, 0.1, 0)))"
        )
    };
    let cubes = Window::open(&binary(), Project::with(LIGHTS_WGSL, &lights(0)));
    row(
        "Window, a light's colour, the default scene",
        cubes.saves("s.ron", Style::InPlace, lights),
        None,
    );
}

fn to_file(project: &Project, name: &str, text: impl Fn(usize) -> String) -> f64 {
    project.write(name, text(0));
    let live = Live::watch(project, "s.wgsl --size 320x240");
    live.applied("code");
    median(SAVES, |turn| {
        live.idle();
        sleep(Duration::from_millis(300));
        project.save(name, &text(turn));
        time(|| assert_eq!(live.event()["event"], "applied"))
    })
}

pub fn watch() {
    let project = Project::with("", "()");
    let edits = |edit, before: &str| {
        to_file(&project, "s.wgsl", |turn| {
            before.to_owned() + &marcher(&color(edit, turn))
        })
    };
    row(
        "`render --watch`, number edit, a ray marcher",
        edits(Edit::Number, ""),
        None,
    );
    let code = edits(Edit::Code, "");
    row("`render --watch`, code edit, a ray marcher", code, None);

    let others: String = (0..7)
        .map(|pass| {
            format!(
                "@fragment fn other{pass}() -> @location(0) vec4f {{ return vec4f(0.{pass}); }}\n"
            )
        })
        .collect();
    let passes: String = (0..7)
        .map(|pass| format!("(fragment: \"other{pass}\"), "))
        .collect();
    project.write(
        "s.ron",
        format!("(passes: [{passes}(fragment: \"fs_main\")])"),
    );
    row(
        "`render --watch`, code edit in one of 8 passes",
        edits(Edit::Code, &others),
        Some(("that pass alone", code)),
    );

    project.write("s.ron", "()");
    project.write("s.wgsl", plain("1, 0, 0"));
    let live = Live::watch(&project, "s.wgsl --size 1920x1080");
    live.applied("code");
    let refusal = median(3, |turn| {
        let endless =
            format!("var x = p.x; while x > -{turn}.0 {{ x = abs(sin(x)); }} return vec4f(x);");
        project.save("s.wgsl", &fragment("", &endless));
        time(|| drop(live.rejected("endless-loop")))
    });
    row(
        "`render --watch`, refusing an endless loop at 1920x1080",
        refusal,
        None,
    );
    drop(live);

    write_big_assets(&project);
    let values = |rest: &str| {
        to_file(&project, "s.ron", |turn| {
            format!("(ambient: 0.{turn}, {rest})")
        })
    };
    // The mesh is loaded and not drawn, which leaves the reload's own work.
    let inputs = "@group(0) @binding(0) var<uniform> ambient: f32; @group(0) @binding(1) var t: texture_2d<f32>;";
    project.write(
        "s.wgsl",
        fragment(inputs, "return textureLoad(t, vec2u(p.xy), 0) * ambient;"),
    );
    row(
        "`render --watch`, value edit beside a million triangles and a 4096² image",
        values(r#"mesh: "million.gltf", textures: {"t": "big.png"}"#),
        Some(("with neither", values(""))),
    );
}
