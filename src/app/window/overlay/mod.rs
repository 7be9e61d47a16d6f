//! What is drawn over the picture: the status line, errors, and the panel. It knows no window and no GPU.

mod controls;
mod facts;
mod keys;
mod panel;
mod probe;
mod status;

use std::time::{Duration, Instant};

pub use keys::{SHORTCUTS, shortcut};
pub use probe::{PATCH_SIDE, Patch};

use super::clock::Clock;
use super::tuning::Tuning;
use crate::diagnostic::{Diagnostic, count};
use crate::reload::Change;
use crate::scene::plan::{Camera, Plan};

const ACCENT: egui::Color32 = egui::Color32::from_rgb(255, 196, 92);
const SHADE: egui::Color32 = egui::Color32::from_rgba_premultiplied(17, 17, 22, 240);

const NO_ON_TOP: &str =
    "Wayland does not let a window put itself on top; use your desktop's window menu or rules";

/// What the overlay tells about.
#[derive(Clone, Copy, Default)]
pub struct Shown<'a> {
    pub plan: Option<&'a Plan>,
    pub camera: Option<Camera>,
    pub diagnostics: &'a [Diagnostic],
    pub compiling: bool,
    pub last_reload: Option<(Change, f64)>,
    /// By pass.
    pub times: &'a [Option<Duration>],
    pub pinned_times: &'a [Option<Duration>],
    pub adapter: &'a str,
    pub patch: Option<&'a Patch>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Values,
    View,
    Facts,
}

/// The numbers are those of `present.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Marks {
    #[default]
    None,
    NotFinite,
    Clipped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Wipe,
    Difference,
}

/// What a key or a button can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Panel,
    Help,
    Dismiss,
    Pause,
    Step,
    StepBack,
    Reset,
    Probe,
    NextMarks,
    Pin,
    NextComparison,
    KeepCamera,
    ResetCamera,
    Save,
    Screenshot,
    Fullscreen,
    OnTop,
    Close,
    SaveAndClose,
    Discard,
}

/// All that the user has set in the window.
pub struct Desk {
    pub panel_is_open: bool,
    pub help_is_open: bool,
    pub asks_to_save: bool,
    pub tab: Tab,
    pub clock: Clock,
    pub last_tick: Option<Instant>,
    pub tuning: Tuning,
    pub probing: bool,
    /// Empty for the one on the screen.
    pub pass: String,
    pub marks: Marks,
    /// Some while a version is pinned.
    pub comparison: Option<Comparison>,
    pub wipe: f32,
    pub scale: f32,
    pub max_fps: Option<f64>,
    pub fullscreen: bool,
    pub on_top: bool,
    /// On Wayland, only the compositor orders the windows.
    pub can_be_on_top: bool,
    pub notice: Option<(String, Instant)>,
    /// The actions that need the window or the GPU.
    pub requests: Vec<Action>,
}

impl Default for Desk {
    fn default() -> Self {
        Self {
            panel_is_open: false,
            help_is_open: false,
            asks_to_save: false,
            tab: Tab::default(),
            clock: Clock::default(),
            last_tick: None,
            tuning: Tuning::default(),
            probing: false,
            pass: String::new(),
            marks: Marks::None,
            comparison: None,
            wipe: 0.5,
            scale: 1.0,
            max_fps: None,
            fullscreen: false,
            on_top: false,
            can_be_on_top: true,
            notice: None,
            requests: vec![],
        }
    }
}

pub fn style(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.all_styles_mut(|style| {
        // A fade is many frames of a shader that may be slow.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.visuals.panel_fill = SHADE;
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(205);
        style.visuals.slider_trailing_fill = true;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
    });
}

impl Desk {
    pub fn act(&mut self, action: Action) {
        match action {
            Action::Panel => self.panel_is_open ^= true,
            Action::Help => self.help_is_open ^= true,
            Action::Dismiss => {
                let layers = [
                    &mut self.asks_to_save,
                    &mut self.help_is_open,
                    &mut self.probing,
                    &mut self.panel_is_open,
                    &mut self.fullscreen,
                ];
                layers
                    .into_iter()
                    .filter(|is_open| **is_open)
                    .take(1)
                    .for_each(|is_open| *is_open = false);
            }
            Action::Pause => self.clock.paused ^= true,
            Action::Step => self.clock.step(),
            Action::StepBack => self.clock.step_back(),
            Action::Probe => self.probing ^= true,
            Action::NextMarks => {
                self.marks = [Marks::NotFinite, Marks::Clipped, Marks::None][self.marks as usize]
            }
            Action::Pin => self.comparison = self.comparison.xor(Some(Comparison::Wipe)),
            Action::NextComparison => {
                self.comparison = self
                    .comparison
                    .map(|now| [Comparison::Difference, Comparison::Wipe][now as usize])
            }
            Action::Fullscreen => self.fullscreen ^= true,
            Action::OnTop if self.can_be_on_top => self.on_top ^= true,
            Action::OnTop => self.tell(NO_ON_TOP.into()),
            // Asked twice, it closes: the values then go to the log.
            Action::Close if self.tuning.is_empty() || self.asks_to_save => {
                self.requests.push(Action::Discard)
            }
            Action::Close => self.asks_to_save = true,
            Action::Reset => {
                self.clock.reset();
                self.requests.push(action);
            }
            Action::KeepCamera
            | Action::ResetCamera
            | Action::Save
            | Action::Screenshot
            | Action::SaveAndClose
            | Action::Discard => self.requests.push(action),
        }
    }

    /// Says something in the window and in the log.
    pub fn tell(&mut self, notice: String) {
        log::info!("{}", crate::source::printable(&notice));
        self.show(notice);
    }

    pub fn show(&mut self, notice: String) {
        self.notice = Some((notice, Instant::now()));
    }

    pub fn wants_times(&self) -> bool {
        self.comparison.is_some() || (self.panel_is_open && self.tab == Tab::Facts)
    }

    pub fn probed_pass(&self) -> Option<String> {
        (self.probing || self.marks != Marks::None).then(|| self.pass.clone())
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, shown: &Shown) {
        let picture = ui.max_rect();
        status::line(self, ui, shown);
        if self.panel_is_open {
            panel::show(self, ui, shown);
        }
        status::errors(ui, shown.diagnostics);
        status::notice(self, ui);
        probe::wipe_handle(self, ui, picture, shown);
        if let Some(patch) = shown.patch.filter(|_| self.probing) {
            probe::magnifier(ui, patch);
        }
        if self.help_is_open {
            keys::help(self, ui);
        }
        if self.asks_to_save {
            self.ask_to_save(ui);
        }
    }

    fn button(&mut self, ui: &mut egui::Ui, label: &str, action: Action) {
        if ui
            .button(label)
            .on_hover_text(keys::key_of(action))
            .clicked()
        {
            self.act(action);
        }
    }

    fn ask_to_save(&mut self, ui: &egui::Ui) {
        egui::Modal::new(egui::Id::unique("unsaved")).show(ui.ctx(), |ui| {
            ui.label(format!(
                "Save {} into the config?",
                count(self.tuning.len(), "changed value")
            ));
            ui.horizontal(|ui| {
                for (label, action) in [
                    ("Save and close", Action::SaveAndClose),
                    ("Close without saving", Action::Discard),
                    ("Cancel", Action::Dismiss),
                ] {
                    if ui.button(label).clicked() {
                        self.act(action);
                        self.asks_to_save = false;
                    }
                }
            });
        });
    }
}

fn total_time(times: &[Option<Duration>]) -> Option<String> {
    times
        .iter()
        .flatten()
        .copied()
        .reduce(|a, b| a + b)
        .map(milliseconds)
}

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", time.as_secs_f64() * 1000.0)
}
