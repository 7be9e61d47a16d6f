//! The drawing side of a reload: it swaps scenes in between frames, goes back to the last good one if a frame
//! fails, and reports each outcome once its frame is out.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::worker::{self, Loaded, Message, Update};
use crate::diagnostic::{Code, Diagnostic};
use crate::reload::Change;
use crate::reload::{Event, Outcome};
use crate::render::{Downloader, Gpu, Renderer, Scene};
use crate::scene::plan::{Frame, Plan, Request};
use crate::shader::Capabilities;
use crate::source::Files;

/// A device that is lost more often than this in a minute is given up.
const MOST_LOSSES: usize = 3;
/// How long a compile on a lost device is waited for.
const RELEASE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Player {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub downloader: Downloader,
    pub diagnostics: Vec<Diagnostic>,
    pub compiling: bool,
    /// The kind and the milliseconds of the last save that showed.
    pub last_reload: Option<(Change, f64)>,
    /// Things that the user should know and need not act on. They have been logged.
    notices: Vec<String>,
    worker: WorkerHandle,
    updates: mpsc::Receiver<Update>,
    current: Option<Arc<Loaded>>,
    /// The last one that drew without fault.
    proven: Option<Arc<Loaded>>,
    events: Vec<Event>,
    is_unreported: bool,
    losses: VecDeque<Instant>,
    /// A scene for a lost device may still be on its way.
    device_number: u64,
}

/// The worker ends with it.
struct WorkerHandle(mpsc::Sender<Message>);

impl WorkerHandle {
    fn send(&self, message: Message) {
        self.0.send(message).unwrap_or_default();
    }
}

impl Drop for WorkerHandle {
    fn drop(&mut self) {
        self.send(Message::Stop);
    }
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
        let worker = worker::start(gpu.clone(), request, files, move |update| {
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
            notices: vec![],
            worker: WorkerHandle(worker),
            updates,
            current: None,
            proven: None,
            events: vec![],
            is_unreported: false,
            losses: VecDeque::new(),
            device_number: 0,
        }
    }

    pub fn loaded(&self) -> Option<&Arc<Loaded>> {
        self.current.as_ref()
    }

    pub fn scene(&self) -> Option<&Scene> {
        self.current.as_ref().map(|loaded| &loaded.scene)
    }

    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.scene().map(|scene| &scene.plan)
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.renderer
            .target(self.proven.as_ref()?.scene.plan.screen)
    }

    /// What was too large at the old size may fit now.
    pub fn resized(&self) {
        self.send(Message::Resized);
    }

    pub fn edit(&self, edit: impl FnOnce(&mut Request) + Send + 'static) {
        self.send(Message::Edit(Box::new(edit)));
    }

    fn send(&self, message: Message) {
        self.worker.send(message);
    }

    /// Takes in what the worker has sent, and says whether the picture must be drawn again.
    pub fn receive(&mut self) -> bool {
        for update in self.updates.try_iter() {
            self.current = update
                .loaded
                .filter(|loaded| loaded.device_number == self.device_number)
                .or(self.current.take());
            self.diagnostics = update
                .diagnostics
                .unwrap_or(std::mem::take(&mut self.diagnostics));
            self.compiling = update.compiling;
            for event in update.events {
                let replaces = |earlier: &Event| {
                    matches!(
                        (&earlier.outcome, &event.outcome),
                        (Outcome::Applied { .. }, Outcome::Applied { .. })
                    ) && earlier.files == event.files
                };
                self.events
                    .iter_mut()
                    .filter(|earlier| replaces(earlier))
                    .for_each(|earlier| earlier.outcome = Outcome::Superseded);
                self.events.push(event);
            }
            self.is_unreported = true;
        }
        let Some(current) = &self.current else {
            return false;
        };
        let looks_the_same = |proven: &Arc<Loaded>| {
            current.scene.plan.change_from(&proven.scene.plan).is_none()
                && current
                    .scene
                    .pipelines
                    .iter()
                    .zip(&proven.scene.pipelines)
                    .all(|(a, b)| Arc::ptr_eq(a, b))
        };
        if self.proven.as_ref().is_some_and(looks_the_same) {
            self.proven.clone_from(&self.current);
            return false;
        }
        true
    }

    /// Says whether there is a picture. If the newest scene fails, it is that of the last good one.
    pub fn draw(&mut self, frame: &Frame, advance: bool) -> bool {
        while let Some(loaded) = self.current.clone() {
            let is_new = !self
                .proven
                .as_ref()
                .is_some_and(|proven| Arc::ptr_eq(proven, &loaded));
            let plan = &loaded.scene.plan;
            // A few pixels go first, on stores of their own, where a frame with a runaway loop would cost much. It
            // would spoil feedback and storage, and on DirectX 12 every pixel may use up its whole budget.
            let spoils_state = self.proven.is_some() && plan.has_stores();
            let may_hang = self.gpu.capabilities.quirks.spends_whole_loop_budget;
            let needs_trial = is_new
                && (spoils_state || may_hang)
                && plan.passes.iter().any(|pass| pass.reports_loops());
            let trial = if needs_trial {
                Renderer::new(&self.gpu).draw(
                    &loaded.scene,
                    &Frame {
                        size: [16, 16],
                        ..frame.clone()
                    },
                    true,
                )
            } else {
                Ok(())
            };
            match trial.and_then(|()| self.renderer.draw(&loaded.scene, frame, advance)) {
                _ if self.gpu.is_lost() => return false,
                Ok(()) => {
                    self.proven = Some(loaded);
                    return true;
                }
                Err(error) => self.refuse(loaded, error),
            }
        }
        false
    }

    fn refuse(&mut self, loaded: Arc<Loaded>, error: Diagnostic) {
        self.proven.take_if(|proven| Arc::ptr_eq(proven, &loaded));
        self.current.clone_from(&self.proven);
        let events = self
            .events
            .extract_if(.., |event| matches!(event.outcome, Outcome::Applied { .. }))
            .collect();
        self.send(Message::Refused(loaded, error, events));
    }

    /// Goes on with the device that `open` gives, with whatever else it makes. The shader that was running is set
    /// aside until it changes. The caller must first drop all that it has from the lost device: DirectX 12 opens no
    /// new one on the same adapter while anything holds the old.
    pub fn recover<T>(
        mut self,
        open: impl FnOnce(Option<Capabilities>) -> Result<(Gpu, T), String>,
    ) -> Result<(Self, T), String> {
        self.losses
            .retain(|time| time.elapsed() < Duration::from_secs(60));
        if self.losses.len() >= MOST_LOSSES {
            return Err("the GPU keeps being reset; check its driver".into());
        }
        log::warn!("the GPU was reset, and is opened again");
        self.losses.push_back(Instant::now());
        self.set_running_shader_aside();

        let (old_name, restriction, presence) = (
            self.gpu.name.clone(),
            self.gpu.restriction(),
            self.gpu.presence(),
        );
        drop(self.renderer);
        drop(self.downloader);
        drop(self.gpu);
        self.worker.send(Message::DropDevice);
        let deadline = Instant::now() + RELEASE_PATIENCE;
        while presence.is_held() && Instant::now() < deadline {
            // What the worker sent before it heard may have a scene in it.
            if let Ok(update) = self.updates.recv_timeout(Duration::from_millis(5)) {
                self.events.extend(update.events);
            }
        }

        let (gpu, extra) = open(restriction)?;
        if gpu.name != old_name {
            let notice = format!(
                "{old_name} could not be opened again, so {} draws now",
                gpu.name
            );
            log::warn!("{notice}");
            self.notices.push(notice);
            self.is_unreported = true;
        }
        self.worker.send(Message::NewDevice(Box::new(gpu.clone())));
        let player = Self {
            renderer: Renderer::new(&gpu),
            downloader: Downloader::new(&gpu),
            gpu,
            device_number: self.device_number + 1,
            ..self
        };
        Ok((player, extra))
    }

    fn set_running_shader_aside(&mut self) {
        self.receive();
        self.proven = None;
        let Some(loaded) = self.current.clone() else {
            return;
        };
        let place = loaded
            .scene
            .plan
            .passes
            .iter()
            .rev()
            .find_map(|pass| pass.span.clone());
        let message =
            "the GPU was reset while this shader ran, so it is set aside until it changes";
        let error = Diagnostic::error(Code::DeviceLost, message).at(place, "");
        self.refuse(
            loaded,
            error.help("make it lighter; any edit to the file runs it again"),
        );
    }

    /// What has happened since the last call, if anything. Call it once a frame is presented or written, or if there is
    /// none to wait for.
    pub fn take_news(&mut self) -> Option<News> {
        if !std::mem::take(&mut self.is_unreported) {
            return None;
        }
        let events = std::mem::take(&mut self.events);
        for event in &events {
            if let Outcome::Applied { change, .. } = event.outcome {
                self.last_reload = Some((change, event.milliseconds()));
            }
        }
        if let Some(proven) = self.proven.clone() {
            self.send(Message::Drawn(proven));
        }
        Some(News {
            events,
            plan: self.proven.as_ref().map(|proven| proven.scene.plan.clone()),
            notices: std::mem::take(&mut self.notices),
        })
    }
}

/// What the user has not been told yet.
pub struct News {
    pub events: Vec<Event>,
    /// The plan of the picture that is showing.
    pub plan: Option<Arc<Plan>>,
    /// Things that the user should know and need not act on.
    pub notices: Vec<String>,
}
