//! The drawing side of a reload: it swaps scenes in between frames, goes back to the last good one if a frame
//! fails, and reports each outcome once its frame is out.

use std::collections::VecDeque;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::worker::{self, Loaded, Message, Update};
use super::{Event, Outcome};
use crate::diagnostic::{Diagnostic, Format, list};
use crate::gpu::{Gpu, Renderer, Scene};
use crate::plan::{Change, Facts, Frame, Plan, Request};
use crate::shader::Capabilities;
use crate::source::{Files, shown};

/// A device that is lost more often than this in a minute is given up.
const MOST_LOSSES: usize = 3;
/// How long a compile on a lost device is waited for.
const RELEASE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Player {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub diagnostics: Vec<Diagnostic>,
    pub compiling: bool,
    /// The kind and the milliseconds of the last save that showed.
    pub last_reload: Option<(Change, f64)>,
    /// Things that the user should know and need not act on. They have been logged.
    pub notices: Vec<String>,
    prints_events: bool,
    worker: WorkerHandle,
    updates: mpsc::Receiver<Update>,
    current: Option<Arc<Loaded>>,
    /// The last one that drew without fault.
    proven: Option<Arc<Loaded>>,
    events: Vec<Event>,
    /// The plan and the diagnostics that the log knows of.
    logged: (Option<Arc<Plan>>, Vec<String>),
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
        prints_events: bool,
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
            gpu,
            diagnostics: vec![],
            compiling: true,
            last_reload: None,
            notices: vec![],
            prints_events,
            worker: WorkerHandle(worker),
            updates,
            current: None,
            proven: None,
            events: vec![],
            logged: (None, vec![]),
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
            let may_hang = self.gpu.capabilities.backend == Some(wgpu::Backend::Dx12);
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
        }
        self.worker.send(Message::NewDevice(Box::new(gpu.clone())));
        let player = Self {
            renderer: Renderer::new(&gpu),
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
        let error = Diagnostic::error("device-lost", message).at(place, "");
        self.refuse(
            loaded,
            error.help("make it lighter; any edit to the file runs it again"),
        );
    }

    /// Call it once a frame is presented or written, or if there is none to wait for.
    pub fn report(&mut self) {
        if !std::mem::take(&mut self.is_unreported) {
            return;
        }
        for event in std::mem::take(&mut self.events) {
            if self.prints_events {
                event.print();
            }
            if let Outcome::Applied { change, .. } = event.outcome {
                self.last_reload = Some((change, event.milliseconds()));
                let names: Vec<_> = event.files.iter().map(|path| shown(path)).collect();
                log::info!(
                    "{} in {:.1} ms ({})",
                    list(&names),
                    event.milliseconds(),
                    change.name()
                );
            }
        }
        if let Some(proven) = self.proven.clone() {
            self.log_news(&proven.scene.plan);
            self.send(Message::Drawn(proven));
        }
        let texts: Vec<_> = self
            .diagnostics
            .iter()
            .map(|diagnostic| diagnostic.format(Format::Human))
            .collect();
        texts
            .iter()
            .filter(|text| !self.logged.1.contains(text))
            .for_each(|text| crate::diagnostic::eprint(text));
        self.logged.1 = texts;
    }

    fn log_news(&mut self, plan: &Arc<Plan>) {
        let old = self.logged.0.replace(plan.clone());
        let (facts, old_facts) = (&plan.facts, old.as_ref().map(|old| &*old.facts));
        let news = |facts: &Facts| -> Vec<_> {
            [facts.config_news()]
                .into_iter()
                .chain(facts.checks.clone())
                .chain(facts.default_news())
                .collect()
        };
        let known = old_facts.map(news).unwrap_or_default();
        news(facts)
            .iter()
            .filter(|line| !known.contains(line))
            .for_each(|line| log::info!("{line}"));
        let old_checks = old_facts.map_or(&[][..], |facts| &facts.checks);
        let has_contract = |checks: &[String]| {
            checks
                .iter()
                .any(|check| check.starts_with("LightUniforms"))
        };
        let mut notices = vec![];
        if has_contract(old_checks) && !has_contract(&facts.checks) {
            notices.push(
                "the layout check of `LightUniforms` no longer applies: no struct of that name has an array of lights"
                    .to_owned(),
            );
        }
        for buffer in &plan.buffers {
            if old
                .iter()
                .flat_map(|old| &old.buffers)
                .any(|old| old.name == buffer.name && old != buffer)
            {
                notices.push(format!(
                    "`{}` starts again, because its type, length or first values changed",
                    buffer.name
                ));
            }
        }
        notices.iter().for_each(|notice| log::info!("{notice}"));
        self.notices.extend(notices);
    }
}
