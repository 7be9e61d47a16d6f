//! From a save to the pixel in a real window, beside wgsl-playground if it is there.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use crate::SIZE;
use crate::measure::{Baseline, median, print_row, time};
use crate::shaders::{Edit, color, gradient, marcher};
use crate::support::{LIGHTS_WGSL, Live, Project, STYLES, Screen, Style, binary};

const PEER: &str = "wgsl-playground";
const STARTS: usize = 7;
/// The count is even, which leaves the picture red for the next series.
const SAVES: usize = 8;

pub fn run() {
    let peer = std::env::var_os("WGSLIVE_PEER").map(PathBuf::from);
    let peer = peer.as_deref();
    edits_and_start("a gradient", gradient, peer);
    edits_and_start("a ray marcher", marcher, peer);

    let window = Window::open(&binary(), Project::with(&gradient_with_new_number(0), "()"));
    save_styles(&window);
    still_window(&window, peer);
    light_color();
}

fn gradient_with_new_number(turn: usize) -> String {
    gradient(&color(Edit::Number, turn))
}

/// `shader` makes a shader from a colour.
fn edits_and_start(name: &str, shader: fn(&str) -> String, peer: Option<&Path>) {
    let open =
        |program: &Path, edit| Window::open(program, Project::with(&shader(&color(edit, 0)), "()"));
    for (work, edit) in [
        ("number edit", Edit::Number),
        ("code edit", Edit::Code),
        ("undo", Edit::Undo),
    ] {
        compare(&format!("Window, {work}, {name}"), peer, |program| {
            let text = |turn| shader(&color(edit, turn));
            open(program, edit).time_saves("s.wgsl", Style::Overwrite, text)
        });
    }
    let work = format!("Window, start to first picture, {name}");
    compare(&work, peer, |program| {
        median(STARTS, |_| open(program, Edit::Code).time_to_first_picture)
    });
}

/// Measures wgslive, and then the peer if there is one.
fn compare(work: &str, peer: Option<&Path>, measure: impl Fn(&Path) -> f64) {
    let ours = measure(&binary());
    let theirs = peer.map(|peer| Baseline::new(PEER, measure(peer)));
    print_row(work, ours, theirs);
}

fn save_styles(window: &Window) {
    for style in STYLES {
        let took = window.time_saves("s.wgsl", style, gradient_with_new_number);
        // The row names the style as the tests' code does.
        let work = format!("Window, number edit, save style {style:?}");
        print_row(&work, took, None);
    }
}

fn still_window(window: &Window, peer: Option<&Path>) {
    const SECONDS: u64 = 5;
    let mut peer_memory = String::new();
    if let Some(peer) = peer {
        let theirs = Window::open(peer, Project::with(&gradient_with_new_number(0), "()"));
        theirs.time_saves("s.wgsl", Style::Overwrite, gradient_with_new_number);
        peer_memory = format!(" ({PEER}: {} MiB)", theirs.resident_mib());
    }
    let before = window.processor_milliseconds();
    sleep(Duration::from_secs(SECONDS));
    let per_second = (window.processor_milliseconds() - before) / SECONDS as f64;
    let memory = window.resident_mib();
    let work = format!("Processor time a second of a still window, in {memory} MiB{peer_memory}");
    print_row(&work, per_second, None);
}

fn light_color() {
    let config = |turn: usize| {
        let color = ["9, 0, 0", "0, 9, 0"][turn % 2];
        format!(
            "(lights: [(direction: (0, 0, -1), color: ({color}))], \
             camera: (position: (0.1, 0.1, 8), target: (0.1, 0.1, 0)))"
        )
    };
    let window = Window::open(&binary(), Project::with(LIGHTS_WGSL, &config(0)));
    let took = window.time_saves("s.ron", Style::InPlace, config);
    print_row("Window, a light's colour, the default scene", took, None);
}

/// A program in a window. Its picture is red on even turns, and green on odd ones.
struct Window {
    live: Live,
    screen: Screen,
    project: Project,
    time_to_first_picture: f64,
}

impl Window {
    fn open(program: &Path, project: Project) -> Self {
        let [width, height] = SIZE;
        let screen = Screen::new(SIZE);
        let mut command = project.program(program);
        command.arg("s.wgsl");
        // The peer has no such flag, so its window is resized afterwards.
        if program == binary() {
            command.args(["--size", &format!("{width}x{height}")]);
        }
        let live = screen.start(&mut command);
        let time_to_first_picture = time(|| wait_for_turn(&screen, 0));
        screen.on_window(&format!("windowsize {width} {height}"));
        Self {
            live,
            screen,
            project,
            time_to_first_picture,
        }
    }

    /// The median time from a save to its picture. `text` gives the file for each turn.
    fn time_saves(&self, name: &str, style: Style, text: impl Fn(usize) -> String) -> f64 {
        median(SAVES, |turn| {
            sleep(Duration::from_secs(1));
            style.save(&self.project.path(name), &text(turn));
            time(|| wait_for_turn(&self.screen, turn))
        })
    }

    fn resident_mib(&self) -> u64 {
        self.live.status("VmRSS").unwrap() / 1024
    }

    /// The processor time of all the program's threads so far.
    fn processor_milliseconds(&self) -> f64 {
        let threads = format!("/proc/{}/task", self.live.child.id());
        let mut nanoseconds = 0.0;
        for thread in std::fs::read_dir(threads).unwrap() {
            let schedstat = thread.unwrap().path().join("schedstat");
            let figures = std::fs::read_to_string(schedstat).unwrap();
            let (time_on_processor, _) = figures.split_once(' ').unwrap();
            nanoseconds += time_on_processor.parse::<f64>().unwrap();
        }
        nanoseconds / 1e6
    }
}

/// Waits until the middle of the screen has the colour of this turn.
fn wait_for_turn(screen: &Screen, turn: usize) {
    const BRIGHT: u8 = 150;
    let [x, y] = SIZE.map(|side| side / 2);
    let channel = turn % 2;
    while screen.at(x, y)[channel] <= BRIGHT {
        sleep(Duration::from_micros(250));
    }
}
