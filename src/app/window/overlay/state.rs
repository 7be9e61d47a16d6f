//! What the user has set in the window, and how keys and buttons change it.

use std::time::Instant;

use crate::app::window::clock::Clock;
use crate::app::window::tuning::Tuning;
use crate::source::printable;

pub(super) const NO_ON_TOP: &str = "Wayland does not let a window put itself on top; \
    use your desktop's window menu or rules";

/// What a key or a button can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    TogglePanel,
    ToggleHelp,
    /// Closes the topmost thing that is open.
    Dismiss,
    TogglePause,
    Step,
    StepBack,
    Reset,
    ToggleProbe,
    NextMarks,
    TogglePin,
    NextComparison,
    KeepCamera,
    ResetCamera,
    Save,
    Screenshot,
    ToggleFullscreen,
    ToggleOnTop,
    /// Closes the window, but asks first if there are unsaved values.
    Close,
}

/// Work that needs the window, the GPU or the disk, and so is left to the session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Clears feedback and storage.
    ResetScene,
    KeepCamera,
    ResetCamera,
    Save,
    Screenshot,
    SaveAndClose,
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tab {
    Values,
    View,
    Facts,
}

/// Which values are pointed out in the picture by a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marks {
    None,
    /// NaN and infinity.
    NotFinite,
    /// Values below 0 or above 1.
    Clipped,
}

/// How the pinned version is shown beside the current one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// The pinned version is left of a line, and the current one right of it.
    Wipe,
    Difference,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WindowMode {
    pub fullscreen: bool,
    pub on_top: bool,
}

/// A message that shows for a few seconds.
pub struct Notice {
    pub text: String,
    pub since: Instant,
}

/// The part of the [`UiState`] that decides how the scene is drawn.
#[derive(PartialEq)]
pub struct PictureSettings {
    clock: Clock,
    scale: f32,
    pub wants_times: bool,
}

/// All that the user has set in the window.
pub struct UiState {
    pub is_panel_open: bool,
    pub tab: Tab,
    pub is_help_open: bool,
    /// The dialog about unsaved values is open.
    pub asks_to_save: bool,
    pub notice: Option<Notice>,

    pub clock: Clock,
    pub tuning: Tuning,

    pub is_probing: bool,
    pub marks: Marks,
    /// The name of the pass that is probed and marked. It is empty for the last pass.
    pub inspected_pass: String,

    /// This is set while a version is pinned.
    pub comparison: Option<Comparison>,
    /// Where the wipe's line is, from 0 at the left edge to 1 at the right.
    pub wipe: f32,

    /// The size of the picture, as a multiple of the window's.
    pub scale: f32,
    pub max_fps: Option<f64>,
    pub mode: WindowMode,
    /// This is false on Wayland, where only the compositor orders the windows.
    pub can_be_on_top: bool,

    /// The commands that the session has yet to run.
    pub commands: Vec<Command>,
}

impl Default for UiState {
    fn default() -> Self {
        Self {
            is_panel_open: false,
            tab: Tab::Values,
            is_help_open: false,
            asks_to_save: false,
            notice: None,
            clock: Clock::default(),
            tuning: Tuning::default(),
            is_probing: false,
            marks: Marks::None,
            inspected_pass: String::new(),
            comparison: None,
            wipe: 0.5,
            scale: 1.0,
            max_fps: None,
            mode: WindowMode::default(),
            can_be_on_top: true,
            commands: vec![],
        }
    }
}

impl UiState {
    pub fn act(&mut self, action: Action) {
        match action {
            Action::TogglePanel => toggle(&mut self.is_panel_open),
            Action::ToggleHelp => toggle(&mut self.is_help_open),
            Action::Dismiss => self.dismiss(),
            Action::TogglePause => toggle(&mut self.clock.paused),
            Action::Step => self.clock.step(),
            Action::StepBack => self.clock.step_back(),
            Action::Reset => {
                self.clock.reset();
                self.commands.push(Command::ResetScene);
            }
            Action::ToggleProbe => toggle(&mut self.is_probing),
            Action::NextMarks => self.marks = self.marks.next(),
            Action::TogglePin if self.comparison.is_some() => self.comparison = None,
            Action::TogglePin => self.comparison = Some(Comparison::Wipe),
            Action::NextComparison => self.comparison = self.comparison.map(Comparison::next),
            Action::KeepCamera => self.commands.push(Command::KeepCamera),
            Action::ResetCamera => self.commands.push(Command::ResetCamera),
            Action::Save => self.commands.push(Command::Save),
            Action::Screenshot => self.commands.push(Command::Screenshot),
            Action::ToggleFullscreen => toggle(&mut self.mode.fullscreen),
            Action::ToggleOnTop if self.can_be_on_top => toggle(&mut self.mode.on_top),
            Action::ToggleOnTop => self.tell(NO_ON_TOP.into()),
            Action::Close => self.close(),
        }
    }

    fn dismiss(&mut self) {
        let from_top_down = [
            &mut self.asks_to_save,
            &mut self.is_help_open,
            &mut self.is_probing,
            &mut self.is_panel_open,
            &mut self.mode.fullscreen,
        ];
        if let Some(topmost) = from_top_down.into_iter().find(|is_open| **is_open) {
            *topmost = false;
        }
    }

    /// The second time, this closes without an answer. The values then go to the log.
    fn close(&mut self) {
        if self.tuning.is_empty() || self.asks_to_save {
            self.commands.push(Command::Close);
        } else {
            self.asks_to_save = true;
        }
    }

    /// Says something both in the window and in the log.
    pub fn tell(&mut self, text: String) {
        log::info!("{}", printable(&text));
        self.show_notice(text);
    }

    /// Says something in the window only.
    pub fn show_notice(&mut self, text: String) {
        let since = Instant::now();
        self.notice = Some(Notice { text, since });
    }

    /// Whether GPU times are on show. Measuring them makes each frame wait for the GPU.
    pub fn wants_times(&self) -> bool {
        self.comparison.is_some() || (self.is_panel_open && self.tab == Tab::Facts)
    }

    /// The pass whose exact values are needed, if any are.
    pub fn pass_to_probe(&self) -> Option<String> {
        let needs_values = self.is_probing || self.marks != Marks::None;
        needs_values.then(|| self.inspected_pass.clone())
    }

    pub fn picture_settings(&self) -> PictureSettings {
        PictureSettings {
            clock: self.clock.clone(),
            scale: self.scale,
            wants_times: self.wants_times(),
        }
    }
}

fn toggle(flag: &mut bool) {
    *flag = !*flag;
}

impl Marks {
    fn next(self) -> Self {
        match self {
            Self::None => Self::NotFinite,
            Self::NotFinite => Self::Clipped,
            Self::Clipped => Self::None,
        }
    }
}

impl Comparison {
    fn next(self) -> Self {
        match self {
            Self::Wipe => Self::Difference,
            Self::Difference => Self::Wipe,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::config::Setting;

    fn after(actions: &[Action]) -> UiState {
        let mut state = UiState::default();
        for action in actions {
            state.act(*action);
        }
        state
    }

    #[test]
    fn dismissing_closes_only_the_topmost_thing() {
        let state = after(&[Action::ToggleHelp, Action::TogglePanel, Action::Dismiss]);
        assert!(!state.is_help_open);
        assert!(state.is_panel_open);
    }

    #[test]
    fn there_is_no_comparison_without_a_pin() {
        assert_eq!(after(&[Action::NextComparison]).comparison, None);
        assert_eq!(after(&[Action::TogglePin; 2]).comparison, None);
    }

    #[test]
    fn exact_values_are_asked_for_only_while_they_show() {
        assert!(after(&[Action::ToggleProbe]).pass_to_probe().is_some());
        assert!(after(&[Action::NextMarks; 2]).pass_to_probe().is_some());
        assert!(after(&[Action::NextMarks; 3]).pass_to_probe().is_none());
    }

    #[test]
    fn a_window_with_nothing_to_save_closes_at_once() {
        assert_eq!(after(&[Action::Close]).commands, [Command::Close]);
    }

    #[test]
    fn a_window_with_unsaved_values_closes_when_asked_twice() {
        let mut state = UiState::default();
        state.tuning.set(&["ambient".into()], Setting::Float(1.0));
        state.act(Action::Close);
        assert!(state.commands.is_empty());
        state.act(Action::Close);
        assert_eq!(state.commands, [Command::Close]);
    }
}
