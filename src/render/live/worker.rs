//! The thread that gives the [`Reloader`] its inputs and the time.

use std::time::Instant;

use super::compiler::Compiler;
use super::executor::GpuExecutor;
use crate::reload::{Input, Next, Reloader, Update};
use crate::render::{Gpu, Scene};
use crate::scene::Analyser;
use crate::scene::plan::{Plan, Request};
use crate::source::Files;
use crate::threads::{parallelism, spawn};
use crate::watch::{Sender, Watch};

pub(super) enum Message {
    Input(Input<Plan>),
    EditRequest(Box<dyn FnOnce(&mut Request) + Send>),
    /// The device is lost. The worker lets go of it, and builds nothing until it has
    /// another.
    DropDevice,
    NewDevice(Box<Gpu>),
    Stop,
}

/// The way to a worker. Dropping it ends the worker.
pub(super) struct WorkerHandle(Sender<Message>);

impl WorkerHandle {
    /// Starts a worker, which calls `deliver` on its own thread.
    pub fn start(
        gpu: Gpu,
        request: Request,
        files: Files,
        deliver: impl Fn(Update<Scene>) + Send + 'static,
    ) -> Self {
        let watch = Watch::default();
        let handle = Self(watch.sender());
        spawn("reload", move || {
            let worker = Worker {
                reloader: Reloader::new(request.shader.clone(), parallelism(), Instant::now()),
                compiler: Some(compiler_on(gpu, watch.sender())),
                request,
                files,
                watch,
                analyser: Analyser::default(),
                deliver: Box::new(deliver),
            };
            worker.run();
        });
        handle
    }

    pub fn send(&self, message: Message) {
        self.0.send(message);
    }

    pub fn tell(&self, input: Input<Plan>) {
        self.send(Message::Input(input));
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.send(Message::Stop);
    }
}

struct Worker {
    reloader: Reloader<Plan>,
    request: Request,
    files: Files,
    watch: Watch<Message>,
    analyser: Analyser,
    /// `None` between a lost device and the next.
    compiler: Option<Compiler>,
    deliver: Box<dyn Fn(Update<Scene>)>,
}

impl Worker {
    fn run(mut self) {
        loop {
            let deadline = match self.advance() {
                Next::Wait => None,
                Next::WaitUntil(time) => Some(time),
                Next::Rest => {
                    release_freed_memory();
                    None
                }
            };
            let wakeup = self.watch.wait(&mut self.files, deadline);
            let now = wakeup.time;
            for message in wakeup.messages {
                match message {
                    Message::Input(input) => self.reloader.handle(input, now),
                    Message::EditRequest(edit) => self.edit_request(edit, now),
                    Message::DropDevice => self.drop_device(now),
                    Message::NewDevice(gpu) => self.use_device(*gpu),
                    Message::Stop => return,
                }
            }
            self.reloader.handle(Input::Saved(wakeup.changes), now);
        }
    }

    fn advance(&mut self) -> Next {
        let Some(compiler) = &mut self.compiler else {
            return Next::Wait;
        };
        let mut executor = GpuExecutor {
            request: &self.request,
            analyser: &mut self.analyser,
            compiler,
            deliver: &self.deliver,
        };
        let writing = self.watch.writing();
        self.reloader
            .advance(&mut executor, &mut self.files, writing, Instant::now())
    }

    fn edit_request(&mut self, edit: impl FnOnce(&mut Request), now: Instant) {
        let shader_before = self.request.shader.clone();
        edit(&mut self.request);
        let shader = self.request.shader.clone();
        if shader != shader_before {
            // Another shader must not get the last one's config, even if it has none.
            self.analyser.config_in_use = None;
        }
        self.reloader.handle(Input::RequestEdited { shader }, now);
    }

    fn drop_device(&mut self, now: Instant) {
        self.reloader.handle(Input::DeviceLost, now);
        self.compiler = None;
    }

    fn use_device(&mut self, gpu: Gpu) {
        if gpu.capabilities != self.request.capabilities {
            // What an analyser has kept holds only for the capabilities that it was
            // given.
            self.analyser = Analyser::default();
            self.request.capabilities = gpu.capabilities.clone();
        }
        self.compiler = Some(compiler_on(gpu, self.watch.sender()));
    }
}

fn compiler_on(gpu: Gpu, worker: Sender<Message>) -> Compiler {
    Compiler::new(gpu, move |compiled| {
        worker.send(Message::Input(Input::Compiled(compiled)));
    })
}

/// Gives back to the system what a driver's compiler has freed, which glibc would keep,
/// thread by thread. After the 5,000 saves of `scripts/soak` on lavapipe, the process has
/// 120 to 150 MiB with this, and 165 to 240 MiB without (four runs of each).
#[cfg_attr(
    all(target_os = "linux", target_env = "gnu"),
    expect(unsafe_code, reason = "no safe crate offers it")
)]
fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free, and takes the allocator's locks.
    unsafe {
        libc::malloc_trim(0)
    };
}
