//! From a save to its finished frame with no window, beside plain wgpu on one device.

use std::time::Duration;

use wgslive::internals::{Frame, Gpu, Renderer, Step};

use crate::SIZE;
use crate::measure::{Baseline, median, median_of, print_row, time};
use crate::plain::Plain;
use crate::projects::exact_scene;
use crate::session::Session;
use crate::shaders::{self, Edit, color, gradient, marcher};
use crate::support::Project;

const PLAIN: &str = "plain wgpu";

/// After this pause, the ray marcher has nothing left to compile in the background.
const LONG_PAUSE: Duration = Duration::from_millis(1500);
/// The same for the gradient.
const SHORT_PAUSE: Duration = Duration::from_millis(500);

pub fn run() {
    let gpu = Gpu::headless(None).unwrap();
    let plain = Plain::new(&gpu);
    let mut session = Session::start(&gpu, &marcher_with_new_number(0), "()");
    number_edits(&mut session, &plain);
    frame_at_rest(&mut session, &plain);
    code_edits(&mut session, &plain);
    edits_beside_other_code(&mut session, &plain);
    edits_of_a_shared_function(&gpu);
}

fn marcher_with_new_number(turn: usize) -> String {
    marcher(&color(Edit::Number, turn))
}

fn marcher_with_new_code(turn: usize) -> String {
    marcher(&color(Edit::Code, turn))
}

fn gradient_with_new_code(turn: usize) -> String {
    gradient(&color(Edit::Code, turn))
}

/// How long plain wgpu takes from the shader's text to a finished frame.
fn plain_rebuild(plain: &Plain, shader: impl Fn(usize) -> String) -> Baseline {
    let took = median(5, |turn| {
        let text = shader(turn);
        time(|| plain.draw(&plain.compile(&text)))
    });
    Baseline::new(PLAIN, took)
}

fn number_edits(session: &mut Session, plain: &Plain) {
    let took = session.time_saves(LONG_PAUSE, marcher_with_new_number);
    let baseline = plain_rebuild(plain, marcher_with_new_number);
    let adapter = &session.player.gpu.name;
    let work = format!("Number edit to finished frame, a ray marcher, on {adapter}");
    print_row(&work, took, Some(baseline));
}

fn frame_at_rest(session: &mut Session, plain: &Plain) {
    session.rest(LONG_PAUSE);
    let pipeline = plain.compile(&session.project.read("s.wgsl"));
    let mut ours = vec![];
    let mut theirs = vec![];
    // The two take turns, so that a change in the machine's load hits both alike.
    for _ in 0..101 {
        ours.push(time(|| session.draw()));
        theirs.push(time(|| plain.draw(&pipeline)));
    }
    let baseline = Baseline::new(PLAIN, median_of(theirs));
    print_row("A frame once edits pause", median_of(ours), Some(baseline));
}

fn code_edits(session: &mut Session, plain: &Plain) {
    let when_idle = session.time_saves(LONG_PAUSE, marcher_with_new_code);
    let rebuild = plain_rebuild(plain, marcher_with_new_code);
    print_row("Code edit to finished frame", when_idle, Some(rebuild));

    let when_busy = session.time_saves(Duration::from_millis(50), marcher_with_new_code);
    let baseline = Baseline::new("when idle", when_idle);
    print_row("The same while a twin compiles", when_busy, Some(baseline));

    session.rest(LONG_PAUSE);
    let gpu = &session.player.gpu;
    let without_draft = median(5, |turn| {
        time_exact_frame(gpu, &marcher_with_new_code(turn))
    });
    print_row("The same with no draft", without_draft, Some(rebuild));
}

/// From a shader's file to a finished frame of its exact pipeline.
fn time_exact_frame(gpu: &Gpu, shader: &str) -> f64 {
    let project = Project::with(shader, "()");
    time(|| {
        let scene = exact_scene(gpu, &project);
        let frame = Frame::at(0, 0.0, 60.0, SIZE, scene.plan.camera);
        Renderer::new(gpu).draw(&scene, &frame, Step::Next).unwrap();
        gpu.wait();
    })
}

/// Code that an edit does not touch should cost next to nothing.
fn edits_beside_other_code(session: &mut Session, plain: &Plain) {
    let alone = session.time_saves(SHORT_PAUSE, gradient_with_new_code);
    let baseline = plain_rebuild(plain, gradient_with_new_code);
    print_row("Code edit, a gradient", alone, Some(baseline));

    let library = shaders::library(10_000);
    let with_library = |turn| library.clone() + &gradient_with_new_code(turn);
    let took = session.time_saves(SHORT_PAUSE, with_library);
    let baseline = plain_rebuild(plain, with_library);
    print_row("The same beside 10,000 unused lines", took, Some(baseline));

    let with_vertex_stage = |turn| shaders::heavy_vertex_stage() + &gradient_with_new_code(turn);
    let took = session.time_saves(Duration::from_secs(1), with_vertex_stage);
    let baseline = Baseline::new("the gradient alone", alone);
    let work = "The same beside a large vertex stage that stays";
    print_row(work, took, Some(baseline));
}

fn edits_of_a_shared_function(gpu: &Gpu) {
    let time_with_passes = |count| {
        let shader = |turn| shaders::marcher_passes(count, &color(Edit::Code, turn));
        let config = shaders::marcher_passes_config(count);
        Session::start(gpu, &shader(0), &config).time_saves(Duration::from_secs(3), shader)
    };
    let baseline = Baseline::new("4 edits of one pass", 4.0 * time_with_passes(1));
    let work = "Code edit in a function that 4 passes call";
    print_row(work, time_with_passes(4), Some(baseline));
}
