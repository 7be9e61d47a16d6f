//! The thread that turns saves into scenes.
//!
//! It has no memory of what it was doing. After every message it asks the same question: what is the newest set of
//! files that is valid and has its pipelines? So the newest save wins, and nothing late can bring back an old one.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::compiler::{Compiled, Compiler, Readiness, release_freed_memory};
use crate::diagnostic::{Code, Diagnostic, contain, has_errors};
use crate::reload::Change;
use crate::reload::Saves;
use crate::reload::{Event, Outcome};
use crate::render::{Gpu, Scene};
use crate::scene::Analyser;
use crate::scene::plan::{Plan, Request};
use crate::source::{Files, Role, Snapshot};
use crate::threads::spawn;
use crate::watch::{Signal, Watch};

/// Background compiles wait for the first frame of a save, and then for this long.
const BEFORE_TWIN: Duration = Duration::from_millis(30);
/// A pause this long in number edits is worth the exact shader.
const BEFORE_EXACT: Duration = Duration::from_millis(300);
const REFUSALS_KEPT: usize = 8;

/// A scene, and what it was made from.
#[derive(Debug)]
pub struct Loaded {
    pub scene: Scene,
    snapshot: Snapshot,
    /// Counts the devices that were lost before its own.
    pub(super) device_number: u64,
    /// Counts the changes to the request.
    revision: u64,
}

pub struct Update {
    /// None leaves the scene as it is.
    pub loaded: Option<Arc<Loaded>>,
    /// None leaves them as they are.
    pub diagnostics: Option<Vec<Diagnostic>>,
    pub compiling: bool,
    pub events: Vec<Event>,
}

pub enum Message {
    Signal(Signal),
    /// With the number of the device that it is for.
    Compiled(u64, Compiled),
    Edit(Box<dyn FnOnce(&mut Request) + Send>),
    Drawn(Arc<Loaded>),
    /// Drawing it failed. The events are those of the saves that brought it.
    Refused(Arc<Loaded>, Diagnostic, Vec<Event>),
    Resized,
    /// The device is lost. Nothing more is done until `NewDevice` comes.
    DropDevice,
    NewDevice(Box<Gpu>),
    Stop,
}

struct Refusal {
    snapshot: Snapshot,
    /// None sets the shaders aside, whatever else changes.
    revision: Option<u64>,
    error: Diagnostic,
}

impl Refusal {
    fn covers(&self, snapshot: &Snapshot, revision: u64) -> bool {
        match self.revision {
            Some(refused) => refused == revision && self.snapshot == *snapshot,
            None => self.snapshot.only(&[Role::Shader]) == snapshot.only(&[Role::Shader]),
        }
    }
}

/// One set of file versions, tried.
struct Attempt {
    snapshot: Snapshot,
    diagnostics: Vec<Diagnostic>,
    scene: Option<Scene>,
    compiling: Option<Arc<Plan>>,
}

struct Worker {
    gpu: Gpu,
    device_number: u64,
    request: Request,
    revision: u64,
    files: Files,
    watch: Watch,
    analyser: Analyser,
    compiler: Compiler,
    saves: Saves,
    running: Option<Arc<Loaded>>,
    /// The last few that were really drawn, the newest last.
    drawn: Vec<Snapshot>,
    refusals: Vec<Refusal>,
    compiling: Option<Arc<Plan>>,
    /// Numbers were edited while their code compiled, so the twin is needed now.
    twin_is_urgent: bool,
    shows_error: bool,
    holds_error: bool,
    quiet_since: Option<Instant>,
    sender: mpsc::Sender<Message>,
    deliver: Box<dyn Fn(Update) + Send>,
}

pub fn start(
    gpu: Gpu,
    request: Request,
    files: Files,
    deliver: impl Fn(Update) + Send + 'static,
) -> mpsc::Sender<Message> {
    let (sender, messages) = mpsc::channel();
    let (signals, own) = (sender.clone(), sender.clone());
    spawn("reload", move || {
        let mut saves = Saves::default();
        saves.begin(request.shader.clone(), Instant::now());
        let worker = Worker {
            compiler: compiler(&gpu, 0, &own),
            watch: Watch::new(move |signal| {
                signals.send(Message::Signal(signal)).unwrap_or_default()
            }),
            gpu,
            device_number: 0,
            request,
            revision: 0,
            files,
            analyser: Analyser::default(),
            saves,
            running: None,
            drawn: vec![],
            refusals: vec![],
            compiling: None,
            twin_is_urgent: false,
            shows_error: false,
            holds_error: false,
            quiet_since: None,
            sender: own,
            deliver: Box::new(deliver),
        };
        worker.run(&messages);
    });
    sender
}

fn compiler(gpu: &Gpu, device_number: u64, sender: &mpsc::Sender<Message>) -> Compiler {
    let sender = sender.clone();
    Compiler::new(gpu, move |compiled| {
        sender
            .send(Message::Compiled(device_number, compiled))
            .unwrap_or_default()
    })
}

impl Worker {
    fn run(mut self, messages: &mpsc::Receiver<Message>) {
        let mut is_stale = true;
        loop {
            let noticed = Instant::now();
            let changes = self.watch.changes(&mut self.files);
            if !changes.changed.is_empty() || !changes.resaved.is_empty() {
                // What failed on the GPU gets another try at each save, unless it took the device down.
                self.refusals
                    .retain(|refusal| refusal.revision.is_none() || changes.resaved.is_empty());
                changes
                    .changed
                    .into_iter()
                    .for_each(|path| self.saves.begin(path, noticed));
                changes
                    .resaved
                    .into_iter()
                    .for_each(|path| self.saves.repeat(path, noticed));
                is_stale = true;
            }
            is_stale |= self.abandon_old_compiles();
            if std::mem::take(&mut is_stale) || (self.holds_error && !self.watch.is_unsettled()) {
                self.reconcile();
            }
            self.watch.follow(&self.files);
            let deadline = self.prepare_ahead().map_or(self.watch.deadline(), |wake| {
                wake.min(self.watch.deadline())
            });
            let first = messages.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            for message in first.into_iter().chain(messages.try_iter()) {
                if let Message::DropDevice = message {
                    let Some(worker) = self.change_device(messages) else {
                        return;
                    };
                    self = worker;
                    is_stale = true;
                    continue;
                }
                match self.handle(message) {
                    Some(matters) => is_stale |= matters,
                    None => return,
                }
            }
        }
    }

    /// Lets go of all that the lost device made, and waits for the next. None if the player stops instead.
    fn change_device(mut self, messages: &mpsc::Receiver<Message>) -> Option<Self> {
        self.running = None;
        drop(self.compiler);
        drop(self.gpu);
        let gpu = loop {
            match messages.recv().ok()? {
                Message::NewDevice(gpu) => break *gpu,
                Message::Signal(signal) => self.watch.note(signal),
                Message::Stop => return None,
                // The player is waiting too, so this is a compile for the lost device.
                _ => {}
            }
        };
        if gpu.capabilities != self.request.capabilities {
            self.analyser = Analyser::default();
            self.request.capabilities = gpu.capabilities.clone();
        }
        let device_number = self.device_number + 1;
        Some(Self {
            compiler: compiler(&gpu, device_number, &self.sender),
            gpu,
            device_number,
            ..self
        })
    }

    /// Says whether a save that waits for a lane can now have one.
    fn abandon_old_compiles(&mut self) -> bool {
        let plans: Vec<_> = self
            .compiling
            .iter()
            .chain(self.running.iter().map(|running| &running.scene.plan))
            .collect();
        self.compiler.abandon_others(&plans) && self.compiling.is_some()
    }

    /// Whether the answer may be another now. None to stop.
    fn handle(&mut self, message: Message) -> Option<bool> {
        match message {
            Message::Signal(signal) => {
                self.watch.note(signal);
                return Some(false);
            }
            Message::Drawn(loaded) => {
                self.drawn.retain(|snapshot| *snapshot != loaded.snapshot);
                self.drawn.drain(..self.drawn.len().saturating_sub(1));
                self.drawn.push(loaded.snapshot.clone());
                self.quiet_since.get_or_insert_with(Instant::now);
                return Some(false);
            }
            Message::Compiled(device_number, compiled) if device_number == self.device_number => {
                self.compiler.finish(compiled)
            }
            Message::Compiled(..) => {}
            Message::Edit(edit) => {
                let shader = self.request.shader.clone();
                edit(&mut self.request);
                self.revision += 1;
                if self.request.shader != shader {
                    self.analyser.config_in_use = None;
                    self.saves
                        .begin(self.request.shader.clone(), Instant::now());
                }
            }
            Message::Refused(loaded, error, events) => {
                let revision = (error.code != Code::DeviceLost).then_some(loaded.revision);
                let refusal = Refusal {
                    snapshot: loaded.snapshot.clone(),
                    revision,
                    error,
                };
                self.drawn
                    .retain(|snapshot| !refusal.covers(snapshot, loaded.revision));
                self.running
                    .take_if(|running| refusal.covers(&running.snapshot, running.revision));
                self.refusals
                    .drain(..self.refusals.len().saturating_sub(REFUSALS_KEPT));
                self.refusals.push(refusal);
                events
                    .iter()
                    .flat_map(|event| event.files.iter().map(move |path| (path, event.since)))
                    .for_each(|(path, since)| self.saves.repeat(path.clone(), since));
                if events.is_empty() {
                    self.saves
                        .repeat(self.request.shader.clone(), Instant::now());
                }
            }
            Message::Resized => {
                let too_large = self.refusals.extract_if(.., |refusal| {
                    [Code::Limit, Code::GpuMemory].contains(&refusal.error.code)
                });
                return Some(too_large.count() > 0);
            }
            Message::DropDevice | Message::NewDevice(_) => {
                unreachable!("`change_device` takes these")
            }
            Message::Stop => return None,
        }
        Some(true)
    }

    fn reconcile(&mut self) {
        let mut newest = self.attempt(Snapshot::default());
        let mut needed = newest.snapshot.clone();
        let mut compiling = newest.compiling.clone();
        let mut chosen = newest
            .scene
            .take()
            .map(|scene| (scene, newest.snapshot.clone()));
        let newest_is_good = chosen.is_some();
        let base = self
            .running
            .as_ref()
            .map(|running| &running.snapshot)
            .or(self.drawn.last())
            .cloned();
        if let (None, Some(base)) = (&chosen, &base) {
            needed.merge(base);
            for roles in subsets(&self.files.changed_roles(base)) {
                let older = self.attempt(base.only(&roles));
                needed.merge(&older.snapshot);
                compiling = compiling.or(older.compiling);
                chosen = older.scene.map(|scene| (scene, older.snapshot));
                if chosen.is_some() {
                    break;
                }
            }
        }
        let fails = has_errors(&newest.diagnostics);
        self.holds_error = fails && self.watch.is_unsettled();
        let loaded = chosen.map(|(scene, snapshot)| {
            Arc::new(Loaded {
                scene,
                snapshot,
                device_number: self.device_number,
                revision: self.revision,
            })
        });
        if let Some(loaded) = &loaded {
            self.settle_applied(loaded, &newest.snapshot, newest_is_good);
        }
        if fails && !self.holds_error && (compiling.is_none() || self.running.is_none()) {
            self.saves.settle(
                |_| true,
                vec![],
                |_| Outcome::Rejected(newest.diagnostics.clone()),
            );
        } else if !fails {
            self.saves.mark_building();
        }
        // An error stays until the picture that replaces it is there.
        let diagnostics =
            Some(newest.diagnostics).filter(|_| newest_is_good || (fails && !self.holds_error));
        self.shows_error = diagnostics.as_deref().map_or(self.shows_error, has_errors);
        let shapes = |plan: &Plan| {
            plan.passes
                .iter()
                .map(|pass| (pass.key_without_numbers, pass.exact.key))
                .unzip::<_, _, Vec<_>, Vec<_>>()
        };
        let earlier = self
            .compiling
            .as_deref()
            .or(self.running.as_ref().map(|running| &*running.scene.plan));
        let is_number_edit = compiling
            .as_deref()
            .map(shapes)
            .zip(earlier.map(shapes))
            .is_some_and(|(now, before)| now.0 == before.0 && now.1 != before.1);
        self.twin_is_urgent = compiling.is_some() && (self.twin_is_urgent || is_number_edit);
        (self.deliver)(Update {
            loaded: loaded.clone(),
            diagnostics,
            compiling: compiling.is_some(),
            events: self.saves.take_events(),
        });
        self.running = loaded.or(self.running.take());
        self.compiling = compiling;
        self.analyser.sweep(newest_is_good);
        self.files.keep_only(&needed);
        let plans = self
            .compiling
            .iter()
            .chain(self.running.iter().map(|running| &running.scene.plan));
        self.compiler
            .trim(plans.map(|plan| plan.passes.len()).sum());
    }

    fn attempt(&mut self, pinned: Snapshot) -> Attempt {
        let (analyser, request) = (&mut self.analyser, &self.request);
        let (analysis, snapshot) = self.files.with_pinned(pinned, |files| {
            contain("wgslive", &request.shader, || {
                Ok(analyser.analyse(request, files))
            })
        });
        let analysis = analysis.unwrap_or_else(|error| crate::scene::Analysis {
            plan: None,
            diagnostics: vec![error],
        });
        let mut attempt = Attempt {
            snapshot,
            diagnostics: analysis.diagnostics,
            scene: None,
            compiling: None,
        };
        let Some(plan) = analysis.plan else {
            return attempt;
        };
        let refusal = self
            .refusals
            .iter()
            .find(|refusal| refusal.covers(&attempt.snapshot, self.revision));
        let failure = match refusal.map_or_else(
            || self.compiler.ask(&plan, self.running.is_some()),
            |refusal| Readiness::Failed(refusal.error.clone()),
        ) {
            Readiness::Failed(error) => Some(error),
            Readiness::Compiling => {
                attempt.compiling = Some(plan);
                None
            }
            Readiness::Ready(pipelines) => {
                let scene = Scene::new(
                    &self.gpu,
                    plan,
                    pipelines,
                    self.running.as_ref().map(|running| &running.scene),
                );
                scene.map(|scene| attempt.scene = Some(scene)).err()
            }
        };
        attempt.diagnostics.splice(
            0..0,
            failure.map(|error| {
                if error.labels.is_empty() {
                    error.in_file(&request.shader)
                } else {
                    error
                }
            }),
        );
        attempt
    }

    /// Gives their outcome to the saves that `loaded` has in it.
    fn settle_applied(&mut self, loaded: &Loaded, newest: &Snapshot, is_newest: bool) {
        let (plan, old) = (&loaded.scene.plan, self.running.as_deref());
        let assets = |loaded: &Loaded| loaded.snapshot.only(&[Role::Asset]);
        let change = match old.map(|old| (plan.change_from(&old.scene.plan), old)) {
            Some((Some(Change::Values), old))
                if assets(old) != assets(loaded) && assets(loaded).found().next().is_some() =>
            {
                Some(Change::Asset)
            }
            Some((change, _)) => change,
            // After a refusal, the last good version comes back without a save of its own.
            None => Some(Change::Code)
                .filter(|_| is_newest || self.drawn.last() != Some(&loaded.snapshot)),
        };
        if change.is_some() {
            self.quiet_since = None;
        }
        self.analyser.config_in_use.clone_from(&plan.facts.config);
        let is_new = |path: &&std::path::Path| {
            old.is_none_or(|old| !old.snapshot.agrees_on(&loaded.snapshot, path))
                && loaded.snapshot.role(path) != Some(Role::Rust)
        };
        let brought: Vec<PathBuf> = loaded
            .snapshot
            .found()
            .filter(is_new)
            .map(Into::into)
            .collect();
        let clears_error = is_newest && self.shows_error;
        let base = old.map(|old| &old.snapshot).or(self.drawn.last());
        let is_in = |path: &PathBuf| {
            is_newest
                || (loaded.snapshot.agrees_on(newest, path)
                    && base.is_some_and(|base| !base.agrees_on(newest, path)))
        };
        self.saves.settle(is_in, brought, |files| {
            let by_role = || match files
                .iter()
                .filter_map(|path| loaded.snapshot.role(path))
                .min()
            {
                Some(Role::Config) => Change::Values,
                Some(Role::Asset) => Change::Asset,
                _ => Change::Code,
            };
            let change = change.or(clears_error.then(by_role));
            change.map_or(Outcome::Unchanged, |change| Outcome::Applied {
                change,
                preview: !loaded.scene.is_exact(),
            })
        });
    }

    /// Starts a background compile if one is due, and says when one will be.
    fn prepare_ahead(&mut self) -> Option<Instant> {
        if let Some(plan) = &self.compiling {
            if self.twin_is_urgent {
                self.compiler.prepare(plan, true);
            }
            return None;
        }
        let scene = &self
            .running
            .as_ref()
            .filter(|_| self.saves.is_empty() && !self.compiler.is_preparing())?
            .scene;
        for (wait, twins_only) in [
            (BEFORE_TWIN, true),
            (
                if scene.is_exact() {
                    BEFORE_TWIN
                } else {
                    BEFORE_EXACT
                },
                false,
            ),
        ] {
            let due = self.quiet_since? + wait;
            if Instant::now() < due {
                return Some(due);
            }
            if self.compiler.prepare(&scene.plan, twins_only) {
                return None;
            }
        }
        release_freed_memory();
        log::debug!("idle: every pass has its exact pipeline and its twin");
        self.quiet_since = None;
        None
    }
}

/// The ways to fall back, those that give up the least first. Of two files that fail only together, the shader waits.
fn subsets(roles: &[Role]) -> Vec<Vec<Role>> {
    let mut masks: Vec<u32> = (1..1 << roles.len()).collect();
    masks.sort_by_key(|mask| mask.count_ones());
    masks
        .into_iter()
        .map(|mask| {
            (0..roles.len())
                .filter(|bit| mask >> bit & 1 == 1)
                .map(|bit| roles[bit])
                .collect()
        })
        .collect()
}
