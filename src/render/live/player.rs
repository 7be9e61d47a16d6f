//! Draws what [`Playback`] chooses: it swaps scenes in between frames, goes back to the
//! last good one if a frame fails, and moves to a new device if one is lost.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::Loaded;
use super::worker::{Message, WorkerHandle};
use crate::diagnostic::{Code, Diagnostic};
use crate::reload::{Change, Event, Input, Outcome, Playback, Update};
use crate::render::device::Presence;
use crate::render::{Downloader, Gpu, Renderer, Scene, Step};
use crate::scene::plan::{Frame, Plan, Request};
use crate::shader::Capabilities;
use crate::source::Files;

/// After this many losses of the device within [`LOSS_PERIOD`], the next one is final.
const MOST_LOSSES: usize = 3;
const LOSS_PERIOD: Duration = Duration::from_secs(60);

/// How long the other threads get to let go of a lost device. A compile may hold it.
const RELEASE_PATIENCE: Duration = Duration::from_secs(10);
const RELEASE_POLL: Duration = Duration::from_millis(5);

/// The size of a trial frame, which finds a runaway loop while that is still cheap.
const TRIAL_SIZE: [u32; 2] = [16, 16];

/// Keeps the newest good version of the user's files on the screen.
///
/// When it is woken, call [`Self::receive`], then [`Self::draw`] if that asks for it, and
/// [`Self::take_news`] once the frame is out.
pub struct Player {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub downloader: Downloader,
    /// What there is to say about the newest files.
    pub diagnostics: Vec<Diagnostic>,
    /// A save waits for a compile.
    pub compiling: bool,
    /// The kind and the milliseconds of the last save that showed.
    pub last_reload: Option<(Change, f64)>,
    playback: Playback<Plan>,
    worker: WorkerHandle,
    updates: mpsc::Receiver<Update<Scene>>,
    /// The notices for the next [`News`].
    notices: Vec<String>,
    /// An update or a notice has come since the last [`Self::take_news`].
    has_news: bool,
    /// The times of the recent losses of the device.
    losses: Vec<Instant>,
}

/// What the user has not been told yet.
pub struct News {
    pub events: Vec<Event>,
    /// The plan of the picture that is showing.
    pub plan: Option<Arc<Plan>>,
    /// Things that the user should know and need not act on. They have been logged.
    pub notices: Vec<String>,
}

impl Player {
    /// `wake` is called from another thread whenever [`Self::receive`] has something.
    pub fn start(
        gpu: Gpu,
        request: Request,
        files: Files,
        wake: impl Fn() + Send + 'static,
    ) -> Self {
        let (sender, updates) = mpsc::channel();
        let worker = WorkerHandle::start(gpu.clone(), request, files, move |update| {
            if sender.send(update).is_ok() {
                wake();
            }
        });
        Self {
            renderer: Renderer::new(&gpu),
            downloader: Downloader::new(&gpu),
            gpu,
            diagnostics: vec![],
            compiling: true,
            last_reload: None,
            playback: Playback::default(),
            worker,
            updates,
            notices: vec![],
            has_news: false,
            losses: vec![],
        }
    }

    /// What the next frame draws.
    pub fn loaded(&self) -> Option<&Arc<Loaded>> {
        self.playback.current()
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.loaded().map(|loaded| &loaded.scene)
    }

    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.scene().map(|scene| &scene.plan)
    }

    /// The last frame that was drawn without fault.
    pub fn picture(&self) -> Option<&wgpu::Texture> {
        let proven = self.playback.proven()?;
        self.renderer.target(proven.scene.plan.screen)
    }

    /// Says that the picture has a new size. What was too large before may fit now.
    pub fn resized(&self) {
        self.worker.tell(Input::Resized);
    }

    /// Changes what is built. The new scene comes later, as that of a save does.
    pub fn edit(&self, edit: impl FnOnce(&mut Request) + Send + 'static) {
        self.worker.send(Message::EditRequest(Box::new(edit)));
    }

    /// Takes in what the worker has sent, and says whether the picture must be drawn
    /// again.
    pub fn receive(&mut self) -> bool {
        while let Ok(update) = self.updates.try_recv() {
            if let Some(diagnostics) = update.diagnostics {
                self.diagnostics = diagnostics;
            }
            self.compiling = update.compiling;
            self.playback.accept(update.loaded, update.events);
            self.has_news = true;
        }
        let Some(current) = self.playback.current() else {
            return false;
        };
        if let Some(proven) = self.playback.proven()
            && draws_the_same(&current.scene, &proven.scene)
        {
            self.playback.prove_current();
            return false;
        }
        true
    }

    /// Draws a frame, and says whether there is a picture. If the newest scene fails, the
    /// picture is that of the last good one.
    pub fn draw(&mut self, frame: &Frame, step: Step) -> bool {
        while let Some(loaded) = self.playback.current().cloned() {
            let drawn = self.draw_scene(&loaded.scene, frame, step);
            if self.gpu.is_lost() {
                return false;
            }
            let Err(error) = drawn else {
                self.playback.prove_current();
                return true;
            };
            if let Some(refusal) = self.playback.refuse_current(error) {
                self.worker.tell(refusal);
            }
        }
        false
    }

    fn draw_scene(&mut self, scene: &Scene, frame: &Frame, step: Step) -> Result<(), Diagnostic> {
        if !self.playback.is_current_proven() && self.needs_trial(&scene.plan) {
            let trial = Frame {
                size: TRIAL_SIZE,
                ..frame.clone()
            };
            // A renderer of its own has its own feedback and storage.
            Renderer::new(&self.gpu).draw(scene, &trial, Step::Next)?;
        }
        self.renderer.draw(scene, frame, step)
    }

    /// Whether a whole frame with a runaway loop would cost too much. It would spoil the
    /// feedback and storage of the last good scene, and on DirectX 12 every pixel may use
    /// up its whole loop budget.
    fn needs_trial(&self, plan: &Plan) -> bool {
        let spoils_state = self.playback.proven().is_some() && plan.has_lasting_resources();
        let may_hang = self.gpu.capabilities.quirks.spends_whole_loop_budget;
        (spoils_state || may_hang) && plan.passes.iter().any(|pass| pass.reports_loops())
    }

    /// What has happened since the last call, if anything. Call it once a frame is
    /// presented or written, or if there is none to wait for.
    pub fn take_news(&mut self) -> Option<News> {
        if !std::mem::take(&mut self.has_news) {
            return None;
        }
        let events = self.playback.take_events();
        for event in &events {
            if let Outcome::Applied { change, .. } = event.outcome {
                self.last_reload = Some((change, event.milliseconds(Instant::now())));
            }
        }
        let proven = self.playback.proven();
        if let Some(proven) = proven {
            self.worker.tell(Input::Drawn(proven.clone()));
        }
        Some(News {
            events,
            plan: proven.map(|proven| proven.scene.plan.clone()),
            notices: std::mem::take(&mut self.notices),
        })
    }

    /// Goes on after the device was lost. `open` gives the new device, and whatever else
    /// the caller makes with it. The shader that was running is set aside until it
    /// changes.
    ///
    /// The caller must first drop all that it has from the lost device: DirectX 12 opens
    /// no new one on the same adapter while anything holds the old.
    pub fn recover<T>(
        mut self,
        open: impl FnOnce(Option<Capabilities>) -> Result<(Gpu, T), String>,
    ) -> Result<(Self, T), String> {
        self.count_loss()?;
        log::warn!("the GPU was reset, and is opened again");
        self.receive();
        let error = device_lost_error(self.plan().map(Arc::as_ref));
        if let Some(refusal) = self.playback.lose_device(error) {
            self.worker.tell(refusal);
        }

        let old_name = self.gpu.name.clone();
        let restriction = self.gpu.restriction();
        let old_device = self.gpu.presence();
        drop(self.renderer);
        drop(self.downloader);
        drop(self.gpu);
        self.worker.send(Message::DropDevice);
        wait_for_release(&old_device, &self.updates, &mut self.playback);

        let (gpu, extra) = open(restriction)?;
        self.worker.send(Message::NewDevice(Box::new(gpu.clone())));
        let mut player = Self {
            renderer: Renderer::new(&gpu),
            downloader: Downloader::new(&gpu),
            gpu,
            ..self
        };
        player.note_change_of_adapter(&old_name);
        Ok((player, extra))
    }

    /// Fails if the device is lost too often to try again.
    fn count_loss(&mut self) -> Result<(), String> {
        self.losses.retain(|time| time.elapsed() < LOSS_PERIOD);
        if self.losses.len() >= MOST_LOSSES {
            return Err("the GPU keeps being reset; check its driver".into());
        }
        self.losses.push(Instant::now());
        Ok(())
    }

    /// Leaves a notice if the new device is on another adapter than the lost one was.
    fn note_change_of_adapter(&mut self, old_name: &str) {
        let name = &self.gpu.name;
        if name != old_name {
            let notice = format!("{old_name} could not be opened again, so {name} draws now");
            log::warn!("{notice}");
            self.notices.push(notice);
            self.has_news = true;
        }
    }
}

fn draws_the_same(new: &Scene, old: &Scene) -> bool {
    let mut pipelines = new.pipelines.iter().zip(&old.pipelines);
    new.plan.change_from(&old.plan).is_none() && pipelines.all(|(a, b)| Arc::ptr_eq(a, b))
}

/// Blames the last pass of `running` that the user has written.
fn device_lost_error(running: Option<&Plan>) -> Diagnostic {
    let passes = running.iter().flat_map(|plan| &plan.passes);
    let place = passes.rev().find_map(|pass| pass.span.clone());
    let message = "the GPU was reset while this shader ran, so it is set aside until it changes";
    Diagnostic::error(Code::DeviceLost, message)
        .at(place, "")
        .help("make it lighter; any edit to the file runs it again")
}

/// Waits until nothing holds the lost device. An update that the worker sent before it
/// heard of the loss holds it too, so `playback` takes that in, and drops its scene.
fn wait_for_release(
    device: &Presence,
    updates: &mpsc::Receiver<Update<Scene>>,
    playback: &mut Playback<Plan>,
) {
    let deadline = Instant::now() + RELEASE_PATIENCE;
    while device.is_held() && Instant::now() < deadline {
        if let Ok(update) = updates.recv_timeout(RELEASE_POLL) {
            playback.accept(update.loaded, update.events);
        }
    }
}
