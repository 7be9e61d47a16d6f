//! `check`, `layout`, one picture, and the library call.

use std::time::Duration;

use crate::measure::{Baseline, median, peak_mib, print_row, time, time_command};
use crate::projects::{RUST_FILES_PER_SHADER, workspace, write_sheet};
use crate::shaders::long_shader;
use crate::support::{LIGHTS_WGSL, Live, Project, finish};

const RUNS: usize = 15;

/// What `check --watch` says at the end of each round.
const ROUND_ENDS: &str = " 0 errors";

pub fn run() {
    check_beside_naga("the default shader", LIGHTS_WGSL);
    check_beside_naga("10,000 lines", &long_shader(10_000));
    default_scene();
    library_call();
    check_workspace(1000);
    check_workspace(10_000);
    load_mesh(1_000_000);
    load_mesh(10_000_000);
}

fn check_beside_naga(name: &str, shader: &str) {
    let project = Project::with(shader, "()");
    let naga = std::env::var_os("WGSLIVE_NAGA").map(|naga| {
        let validate = || finish(project.program(&naga).arg("s.wgsl")).expect(0, "");
        Baseline::new("naga", median(RUNS, |_| time(validate)))
    });
    let took = time_command(&project, "check s.wgsl", RUNS);
    print_row(&format!("`check`, {name}"), took, naga);
}

fn default_scene() {
    let project = Project::with(LIGHTS_WGSL, "()");
    let layout = time_command(&project, "layout s.wgsl", RUNS);
    print_row("`layout`, the default shader", layout, None);
    let render = time_command(&project, "render s.wgsl -o out.png", 3);
    print_row("`render`, the default scene at 1280x720", render, None);
}

fn library_call() {
    #[repr(C)]
    struct Camera {
        view_proj: [[f32; 4]; 4],
    }
    let check = || {
        wgslive::assert_layout!(repr_c Camera { view_proj }; LIGHTS_WGSL, "CameraUniforms");
    };
    print_row("`assert_layout!`", median(RUNS, |_| time(check)), None);
}

/// A `check --watch` that has finished its first round.
struct FirstRound {
    live: Live,
    milliseconds: f64,
    peak_mib: u64,
}

impl FirstRound {
    fn of(project: &Project, arguments: &str) -> Self {
        let arguments = format!("check {arguments} --watch --format short");
        let live = Live::start(&mut project.command(&arguments));
        Self {
            milliseconds: time(|| live.says(ROUND_ENDS)),
            peak_mib: peak_mib(&live).unwrap(),
            live,
        }
    }
}

fn check_workspace(rust_files: usize) {
    let project = workspace(rust_files);
    let round = FirstRound::of(&project, ". --rust . --deny-unjudged");
    let work = format!(
        "`check --rust`, {rust_files} Rust files and {} shaders, in {} MiB",
        rust_files / RUST_FILES_PER_SHADER,
        round.peak_mib
    );
    print_row(&work, round.milliseconds, None);

    for (kind, name) in [
        ("a shader", "p0/shaders/s0.wgsl"),
        ("a Rust file", "p0/src/m0.rs"),
    ] {
        let took = median(5, |turn| {
            std::thread::sleep(Duration::from_millis(600));
            project.save(name, &format!("{}// {turn}\n", project.read(name)));
            time(|| round.live.says(ROUND_ENDS))
        });
        let work = format!("`check --watch` on those, a save of {kind}");
        print_row(&work, took, None);
    }
}

fn load_mesh(triangles: usize) {
    let project = Project::with(LIGHTS_WGSL, r#"(mesh: "sheet.gltf")"#);
    write_sheet(&project, "sheet", triangles);
    let round = FirstRound::of(&project, "s.wgsl");
    let memory = round.peak_mib;
    let work = format!("Loading a glTF mesh of {triangles} triangles, in {memory} MiB");
    print_row(&work, round.milliseconds, None);
}
