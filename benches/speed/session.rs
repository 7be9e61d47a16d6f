//! A live project with no window, drawn in this process.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use wgslive::internals::{Frame, Gpu, Player, Request, Step, has_errors};

use crate::SIZE;
use crate::measure::{median, time};
use crate::support::Project;

const POLL_INTERVAL: Duration = Duration::from_millis(5);

pub struct Session {
    pub project: Project,
    pub player: Player,
    woken: mpsc::Receiver<()>,
}

impl Session {
    /// Returns once the first picture is drawn.
    pub fn start(gpu: &Gpu, shader: &str, config: &str) -> Self {
        let project = Project::with(shader, config);
        let request = Request::new(project.path("s.wgsl"), gpu.capabilities.clone());
        let (sender, woken) = mpsc::channel();
        let wake = move || {
            // This fails only once the session has ended.
            let _ = sender.send(());
        };
        let mut session = Self {
            project,
            player: Player::start(gpu.clone(), request, Default::default(), wake),
            woken,
        };
        session.wait_for_new_scene();
        session
    }

    /// Draws one frame, and waits until the GPU has finished it.
    pub fn draw(&mut self) {
        if let Some(plan) = self.player.plan() {
            let frame = Frame::at(0, 0.0, 60.0, SIZE, plan.camera);
            self.player.draw(&frame, Step::Next);
            self.player.gpu.wait();
        }
    }

    /// Draws only if there is a new scene, as a window with a still picture does. Says
    /// whether there was one.
    pub fn draw_if_new(&mut self) -> bool {
        let is_new = self.player.receive();
        if is_new {
            self.draw();
        }
        self.player.take_news();
        let is_refused = has_errors(&self.player.diagnostics);
        assert!(!is_refused, "the benchmark's shader is refused");
        is_new
    }

    /// Lets this much time pass, and draws each scene that comes meanwhile.
    pub fn rest(&mut self, pause: Duration) {
        let end = Instant::now() + pause;
        while self.draw_if_new() || Instant::now() <= end {
            self.wait_for_worker();
        }
    }

    /// The median time from a save to its finished frame, with a pause before each save.
    /// `shader` gives the text for each turn.
    pub fn time_saves(&mut self, pause: Duration, shader: impl Fn(usize) -> String) -> f64 {
        median(7, |turn| {
            self.rest(pause);
            self.project.save("s.wgsl", &shader(turn));
            time(|| self.wait_for_new_scene())
        })
    }

    fn wait_for_new_scene(&mut self) {
        while !self.draw_if_new() {
            self.wait_for_worker();
        }
    }

    fn wait_for_worker(&self) {
        let _ = self.woken.recv_timeout(POLL_INTERVAL);
    }
}
