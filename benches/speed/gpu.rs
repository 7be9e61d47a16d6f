//! Reloads and frames with no window, beside plain wgpu on the same device.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use wgslive::diagnostic::has_errors;
use wgslive::render::Player;
use wgslive::render::{Gpu, Renderer, Scene};
use wgslive::scene::plan::{Frame, Request};

use crate::inputs::{
    Edit, color, heavy_vertex_stage, long_shader, marcher, passes, plan, shader, write_big_assets,
};
use crate::plain::Plain;
use crate::support::{LIGHTS_WGSL, Project};
use crate::{SIZE, median, row, time};

const PLAIN: &str = "plain wgpu";

struct Session {
    project: Project,
    player: Player,
    woken: mpsc::Receiver<()>,
}

impl Session {
    fn start(gpu: &Gpu, text: &str, config: &str) -> Self {
        let (project, (wake, woken)) = (Project::with(text, config), mpsc::channel());
        let request = Request::new(project.path("s.wgsl"), gpu.capabilities.clone());
        let player = Player::start(gpu.clone(), request, Default::default(), move || {
            wake.send(()).unwrap_or_default()
        });
        let mut session = Self {
            project,
            player,
            woken,
        };
        session.until(Self::shows_news);
        session
    }

    /// One frame, finished.
    fn draw(&mut self) {
        if let Some(camera) = self.player.plan().map(|plan| plan.camera) {
            self.player
                .draw(&Frame::at(0, 0.0, 60.0, SIZE, camera), true);
            self.player.gpu.wait();
        }
    }

    /// Draws if there is a new scene, as a still picture does.
    fn shows_news(&mut self) -> bool {
        let is_new = self.player.receive();
        if is_new {
            self.draw();
        }
        self.player.take_news();
        assert!(
            !has_errors(&self.player.diagnostics),
            "the benchmark's shader is refused"
        );
        is_new
    }

    fn until(&mut self, done: impl Fn(&mut Self) -> bool) {
        while !done(self) {
            let _ = self.woken.recv_timeout(Duration::from_millis(5));
        }
    }

    fn rest(&mut self, milliseconds: u64) {
        let end = Instant::now() + Duration::from_millis(milliseconds);
        self.until(|session| !session.shows_news() && Instant::now() > end);
    }

    /// From a save to its finished frame, with this long a pause before each.
    fn saves(&mut self, pause: u64, text: impl Fn(usize) -> String) -> f64 {
        median(7, |turn| {
            self.rest(pause);
            self.project.save("s.wgsl", &text(turn));
            time(|| self.until(Self::shows_news))
        })
    }

    /// The longest frame of an animation, from a save until its scene, and how long that took.
    fn longest_frame(&mut self, name: &str, text: &str) -> (f64, f64) {
        self.project.save(name, text);
        let mut longest = 0.0_f64;
        let took = time(|| {
            while !self.shows_news() {
                longest = longest.max(time(|| self.draw()));
            }
        });
        (longest, took)
    }

    fn usual_frame(&mut self) -> f64 {
        median(101, |_| time(|| self.draw()))
    }
}

pub fn reloads() {
    let gpu = Gpu::headless(None).unwrap();
    let plain = Plain::new(&gpu);
    let rebuild = |text: &dyn Fn(usize) -> String| {
        Some((
            PLAIN,
            median(5, |turn| {
                let text = text(turn);
                time(|| plain.draw(&plain.compile(&text)))
            }),
        ))
    };
    let (number, code) = (
        |turn| marcher(&color(Edit::Number, turn)),
        |turn| marcher(&color(Edit::Code, turn)),
    );
    let mut session = Session::start(&gpu, &number(0), "()");
    let took = session.saves(1500, number);
    row(
        &format!(
            "Number edit to finished frame, a ray marcher, on {}",
            gpu.name
        ),
        took,
        rebuild(&number),
    );

    session.rest(1500);
    let pipeline = plain.compile(&session.project.read("s.wgsl"));
    let pairs: Vec<_> = (0..101)
        .map(|_| [time(|| session.draw()), time(|| plain.draw(&pipeline))])
        .collect();
    let [ours, theirs] = [0, 1].map(|side| median(pairs.len(), |turn| pairs[turn - 1][side]));
    row("A frame once edits pause", ours, Some((PLAIN, theirs)));

    let (idle, theirs) = (session.saves(1500, code), rebuild(&code));
    row("Code edit to finished frame", idle, theirs);
    row(
        "The same while a twin compiles",
        session.saves(50, code),
        Some(("when idle", idle)),
    );
    session.rest(1500);
    let exact = median(5, |turn| {
        let project = Project::with(&code(turn), "()");
        time(|| {
            let scene = Scene::exact(&gpu, plan(&gpu, &project)).unwrap();
            Renderer::new(&gpu)
                .draw(
                    &scene,
                    &Frame::at(0, 0.0, 60.0, SIZE, scene.plan.camera),
                    true,
                )
                .unwrap();
            gpu.wait();
        })
    });
    row("The same with no draft", exact, theirs);

    let small = |turn| shader(0, &color(Edit::Code, turn));
    let alone = session.saves(500, small);
    row("Code edit, a gradient", alone, rebuild(&small));
    let library = long_shader(10_000)
        .split("@fragment")
        .next()
        .unwrap()
        .to_owned();
    let beside_library = |turn| library.clone() + &small(turn);
    row(
        "The same beside 10,000 unused lines",
        session.saves(500, beside_library),
        rebuild(&beside_library),
    );
    let beside_vertex = session.saves(1000, |turn| heavy_vertex_stage() + &small(turn));
    row(
        "The same beside a large vertex stage that stays",
        beside_vertex,
        Some(("the gradient alone", alone)),
    );

    let [one, four] = [1, 4].map(|count| {
        let files = |turn| passes(count, &color(Edit::Code, turn));
        let [text, config] = files(0);
        Session::start(&gpu, &text, &config).saves(3000, |turn| files(turn)[0].clone())
    });
    row(
        "Code edit in a function that 4 passes call",
        four,
        Some(("4 edits of one pass", 4.0 * one)),
    );
}

pub fn frames() {
    let gpu = Gpu::headless(None).unwrap();
    let mut session = Session::start(&gpu, &marcher(&color(Edit::Code, 0)), "()");
    let end = Instant::now() + Duration::from_secs(2);
    let mut longest = 0.0_f64;
    while Instant::now() < end {
        session.player.receive();
        longest = longest.max(time(|| session.draw()));
        session.player.take_news();
    }
    let usual = Some(("the usual frame", session.usual_frame()));
    row(
        &format!(
            "Longest frame while the twin and the exact shader compile, on {}",
            gpu.name
        ),
        longest,
        usual,
    );

    let balls = if crate::is_software(&gpu) { 100 } else { 700 };
    let (longest, took) = session.longest_frame("s.wgsl", &shader(balls, &color(Edit::Code, 0)));
    row(
        &format!("Longest frame during a reload of {took:.0} ms"),
        longest,
        usual,
    );

    let mut session = Session::start(&gpu, LIGHTS_WGSL, "()");
    write_big_assets(&session.project);
    session.rest(3000);
    let usual = Some(("the usual frame", session.usual_frame()));
    let (longest, took) = session.longest_frame(
        "s.ron",
        r#"(mesh: "million.gltf", textures: {"diffuse_tex": "big.png"})"#,
    );
    row(
        &format!("Longest frame while a million triangles and a 4096² image load for {took:.0} ms"),
        longest,
        usual,
    );
}
