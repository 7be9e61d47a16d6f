//! The one table of shortcuts. The keys act by it, and the help and the manual list it.

use winit::keyboard::{Key, NamedKey};

use super::state::Action;

/// Each shortcut's name, its action, and what the help says about it.
#[rustfmt::skip] // It reads best with one row on each line.
pub const SHORTCUTS: [(&str, Action, &str); 18] = [
    ("Tab", Action::TogglePanel, "Open or close the panel"),
    ("?", Action::ToggleHelp, "List the keys"),
    ("Escape", Action::Dismiss, "Close what is open"),
    ("P", Action::TogglePause, "Pause or play"),
    (".", Action::Step, "One frame on"),
    (",", Action::StepBack, "One frame back"),
    ("R", Action::Reset, "Reset time, feedback and storage"),
    ("I", Action::ToggleProbe, "Probe the pixel under the pointer"),
    ("M", Action::NextMarks, "Mark NaN, then clipping, then nothing"),
    ("V", Action::TogglePin, "Pin this version, or unpin"),
    ("B", Action::NextComparison, "Compare by wipe or by difference"),
    ("C", Action::KeepCamera, "Put the camera into the config"),
    ("Home", Action::ResetCamera, "Put the camera back"),
    ("Ctrl+S", Action::Save, "Save the changed values"),
    ("F12", Action::Screenshot, "Save a screenshot"),
    ("F11", Action::ToggleFullscreen, "Fullscreen"),
    ("T", Action::ToggleOnTop, "Always on top"),
    ("Ctrl+Q", Action::Close, "Close the window"),
];

/// A key that has gone down.
pub struct KeyPress {
    pub key: Key,
    /// Ctrl is held, or Cmd on a Mac.
    pub with_command: bool,
    /// The key is being held, and the system repeats it.
    pub is_repeat: bool,
}

impl KeyPress {
    /// The action in [`SHORTCUTS`] for this press. Only stepping repeats.
    pub fn shortcut(&self) -> Option<Action> {
        let name = self.name()?;
        let (_, action, _) = SHORTCUTS.into_iter().find(|(known, ..)| *known == name)?;
        if self.is_repeat && !matches!(action, Action::Step | Action::StepBack) {
            return None;
        }
        Some(action)
    }

    /// The press as [`SHORTCUTS`] spells it.
    fn name(&self) -> Option<String> {
        let key = match &self.key {
            Key::Character(text) => &text.to_uppercase(),
            Key::Named(NamedKey::Tab) => "Tab",
            Key::Named(NamedKey::Escape) => "Escape",
            Key::Named(NamedKey::Home) => "Home",
            Key::Named(NamedKey::F11) => "F11",
            Key::Named(NamedKey::F12) => "F12",
            _ => return None,
        };
        let prefix = if self.with_command { "Ctrl+" } else { "" };
        Some(format!("{prefix}{key}"))
    }
}

/// What the action does and which key it has, as in "Pause or play (P)".
pub(super) fn tooltip(action: Action) -> String {
    match SHORTCUTS.iter().find(|(_, known, _)| *known == action) {
        Some((key, _, meaning)) => format!("{meaning} ({key})"),
        None => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn press(key: Key) -> KeyPress {
        KeyPress {
            key,
            with_command: false,
            is_repeat: false,
        }
    }

    fn letter(text: &str) -> KeyPress {
        press(Key::Character(text.into()))
    }

    #[test]
    fn every_shortcut_with_a_named_key_can_be_pressed() {
        use NamedKey::{Escape, F11, F12, Home, Tab};
        let actions = [Tab, Escape, Home, F11, F12].map(|key| press(key.into()).shortcut());
        for (name, action, _) in SHORTCUTS {
            let is_character = name.trim_start_matches("Ctrl+").len() == 1;
            assert!(is_character || actions.contains(&Some(action)), "{name}");
        }
    }

    #[test]
    fn a_letter_works_in_either_case() {
        assert_eq!(letter("p").shortcut(), Some(Action::TogglePause));
        assert_eq!(letter("P").shortcut(), Some(Action::TogglePause));
    }

    #[test]
    fn ctrl_is_part_of_the_shortcut() {
        let with_command = |text| KeyPress {
            with_command: true,
            ..letter(text)
        };
        assert_eq!(letter("s").shortcut(), None);
        assert_eq!(with_command("s").shortcut(), Some(Action::Save));
        assert_eq!(with_command("p").shortcut(), None);
    }

    #[test]
    fn only_stepping_repeats() {
        let repeated = |text| KeyPress {
            is_repeat: true,
            ..letter(text)
        };
        assert_eq!(repeated(".").shortcut(), Some(Action::Step));
        assert_eq!(repeated("p").shortcut(), None);
    }
}
