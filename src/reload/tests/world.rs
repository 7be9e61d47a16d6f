//! Stands in for the threads, the clock and the user. Nothing happens until a test says
//! so: no compile ends, no frame is drawn, and no message gets back to the reloader.

use std::collections::VecDeque;
use std::path::Path;
use std::time::{Duration, Instant};

use super::fake::*;
use crate::diagnostic::{Code, Diagnostic, has_errors};
use crate::reload::{Event, Input, Next, Playback, Reloader, Task};
use crate::source::{Changes, Files, Role};
use crate::watch::Writing;

/// How many compiles the saves get at once.
pub const PARALLELISM: usize = 2;

pub struct World {
    pub now: Instant,
    pub writing: Writing,
    pub executor: FakeExecutor,
    /// What the reloader last said that it waits for.
    pub next: Next,
    /// The events that the user has been told, the oldest first.
    pub told: Vec<Event>,
    /// Whether the drawing side shows an error.
    pub shows_error: bool,
    /// While this is set, every frame fails with it.
    pub frames_fail_with: Option<Code>,
    /// The messages that are on their way back to the reloader.
    pub mail: VecDeque<Input<FakePlan>>,
    files: Files,
    reloader: Reloader<FakePlan>,
    playback: Playback<FakePlan>,
}

impl World {
    /// A program that has just started on these files, with a config of value 0.
    pub fn starting(shader: Text) -> Self {
        let now = Instant::now();
        let mut world = Self {
            now,
            writing: Writing::Finished,
            executor: FakeExecutor::default(),
            next: Next::Wait,
            told: vec![],
            shows_error: false,
            frames_fail_with: None,
            mail: VecDeque::new(),
            files: Files::default(),
            reloader: Reloader::new(SHADER.into(), PARALLELISM, now),
            playback: Playback::default(),
        };
        world.write(SHADER, shader);
        world.write(CONFIG, config(0));
        world.advance();
        world
    }

    /// A program that shows `shader(0, 0)` and `config(0)`, and has nothing left to do.
    pub fn at_rest() -> Self {
        let mut world = Self::starting(shader(0, 0));
        world.come_to_rest();
        world.told.clear();
        world
    }

    fn write(&mut self, path: &str, text: Text) {
        let role = if path == SHADER {
            Role::Shader
        } else {
            Role::Config
        };
        let serial = self.executor.history.len().to_string();
        self.files.provide(Path::new(path), role, &serial);
        self.executor.history.push(text);
    }

    /// Each input comes at a time of its own, by which its events can be told apart.
    pub fn input(&mut self, input: Input<FakePlan>) {
        self.now += Duration::from_micros(1);
        self.reloader.handle(input, self.now);
        self.advance();
    }

    fn advance(&mut self) {
        let executor = &mut self.executor;
        self.next = self
            .reloader
            .advance(executor, &mut self.files, self.writing, self.now);
    }

    pub fn wait(&mut self, time: Duration) {
        self.now += time;
        self.advance();
    }

    pub fn save(&mut self, path: &str, text: Text) {
        self.write(path, text);
        let check_all = false;
        let changes = self.files.refresh(&[], check_all);
        self.input(Input::Saved(changes));
    }

    pub fn save_same_bytes(&mut self, path: &str) {
        self.input(Input::Saved(Changes {
            resaved: vec![path.into()],
            ..Changes::default()
        }));
    }

    /// Ends one of the compiles that are going on, where 0 is the oldest.
    pub fn finish_compile(&mut self, index: usize) {
        let Started { job, device } = self.executor.compiles.remove(index);
        let shader = job.plan.shader.text;
        let has_quick_preview = matches!(shader.kind, Kind::HasQuickPreview | Kind::LeavesTraces);
        let compiled = if shader.kind == Kind::FailsToCompile {
            job.failed(Diagnostic::error(Code::Device, "the driver refuses it"))
        } else if job.task == Task::Soonest && has_quick_preview {
            let key = shader.quick_key();
            job.succeeded(key, FakePipeline { key, device })
        } else {
            let key = job.key;
            job.succeeded(key, FakePipeline { key, device })
        };
        self.input(Input::Compiled(compiled));
    }

    pub fn fail_compile(&mut self, index: usize) {
        let job = self.executor.compiles.remove(index).job;
        let error = Diagnostic::error(Code::Device, "the driver refuses it");
        self.input(Input::Compiled(job.failed(error)));
    }

    /// Takes in the updates, and says whether there were any.
    fn receive(&mut self) -> bool {
        let has_news = !self.executor.updates.is_empty();
        for update in self.executor.updates.drain(..) {
            if let Some(diagnostics) = update.diagnostics {
                self.shows_error = has_errors(&diagnostics);
            }
            self.playback.accept(update.loaded, update.events);
        }
        has_news
    }

    /// Does what a player does for one frame. Its messages stay on their way.
    pub fn draw_frame(&mut self) {
        let has_news = self.receive();
        while let Some(loaded) = self.playback.current() {
            let Some(code) = self.fault_in(&loaded.scene) else {
                self.playback.prove_current();
                break;
            };
            let error = Diagnostic::error(code, "the frame failed");
            self.mail.extend(self.playback.refuse_current(error));
        }
        if has_news {
            self.told.extend(self.playback.take_events());
            if let Some(proven) = self.playback.proven() {
                self.mail.push_back(Input::Drawn(proven.clone()));
            }
        }
    }

    fn fault_in(&self, scene: &FakeScene) -> Option<Code> {
        assert_eq!(
            scene.pipeline.device, self.executor.device,
            "the device is lost"
        );
        let plan = &scene.plan;
        if [plan.shader.text.kind, plan.config.text.kind].contains(&Kind::FailsToDraw) {
            return Some(Code::EndlessLoop);
        }
        self.frames_fail_with
    }

    pub fn deliver_one_message(&mut self) {
        if let Some(input) = self.mail.pop_front() {
            self.input(input);
        }
    }

    fn deliver_all_messages(&mut self) {
        while !self.mail.is_empty() {
            self.deliver_one_message();
        }
    }

    /// Loses the device and opens the next. Returns the shader that is set aside.
    pub fn lose_device(&mut self) -> Option<Saved> {
        self.receive();
        let running = self.playback.current().map(|one| one.scene.plan.shader);
        let error = Diagnostic::error(Code::DeviceLost, "the GPU was reset");
        self.mail.extend(self.playback.lose_device(error));
        self.deliver_all_messages();
        self.executor.device += 1;
        self.input(Input::DeviceLost);
        running
    }

    /// Draws frames and delivers messages until both sides agree. No compile ends.
    pub fn show(&mut self) {
        for _ in 0..100 {
            self.draw_frame();
            self.deliver_all_messages();
            if self.executor.updates.is_empty() {
                return;
            }
        }
        panic!("the two sides keep sending messages");
    }

    /// Lets all that is going on end, and all that follows from it.
    pub fn come_to_rest(&mut self) {
        self.writing = Writing::Finished;
        for _ in 0..100 {
            self.wait(Duration::ZERO);
            self.show();
            if !self.executor.compiles.is_empty() {
                self.finish_compile(0);
            } else if let Next::WaitUntil(time) = self.next {
                self.now = time;
            } else {
                return;
            }
        }
        panic!("the work never ends");
    }

    /// The scene of the last frame.
    pub fn picture(&self) -> Option<&FakeScene> {
        self.playback.proven().map(|loaded| &loaded.scene)
    }
}
