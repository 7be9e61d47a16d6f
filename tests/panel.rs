//! The panel in the real window: its values reach the picture, and then the config.
//!
//! The single widgets are tested beside their code, with no window.

#![cfg(feature = "gpu")]

use crate::support::*;

const CONFIG: &str = "( // mine\n    srgb: false,\n)";

const SAVED_CONFIG: &str = r#"( // mine
    srgb: false,
    uniforms: {
        "m": (
            level: 1.0,
        ),
    },
)"#;

/// The picture is as red as `m.level` is high.
fn shader() -> String {
    fragment(
        "struct M { level: f32 } @group(0) @binding(0) var<uniform> m: M;",
        "return vec4f(m.level, 0.0, 0.0, 1.0);",
    )
}

/// A window whose panel is open, with one slider for `m.level`.
struct Panel {
    live: Live,
    screen: Screen,
    project: Project,
}

impl Panel {
    fn open() -> Self {
        let project = Project::with(&shader(), CONFIG);
        let screen = Screen::new([800, 600]);
        let (live, _) = screen.open(&project, "s.wgsl");
        screen.input("mousemove 10 10 key Tab");
        eventually("the panel opens", || screen.at(795, 400) != [0; 3]);
        Self {
            live,
            screen,
            project,
        }
    }

    fn drag_slider_to_its_end(&self) {
        eventually("the slider is dragged to its end", || {
            self.screen.input(
                "mousemove 600 155 mousedown 1 sleep 0.1 \
                 mousemove 799 155 sleep 0.1 mouseup 1 sleep 0.1",
            );
            self.screen.at(100, 100) == RED
        });
    }

    #[track_caller]
    fn picture_becomes(&self, color: [u8; 3]) {
        self.screen.shows(100, 100, color);
    }
}

#[test]
fn a_slider_shows_at_once_outlives_a_reload_and_is_saved() {
    let panel = Panel::open();
    let project = &panel.project;
    panel.drag_slider_to_its_end();
    project.edit("s.wgsl", "m.level, 0.0", "0.0, m.level");
    panel.picture_becomes(GREEN);

    // The value waits while the shader has no such field.
    project.save("s.wgsl", &shader().replace("level", "other"));
    panel.picture_becomes([0; 3]);
    project.save("s.wgsl", &shader());
    panel.picture_becomes(RED);

    panel.screen.input("key ctrl+s");
    panel.live.says("saved s.ron");
    assert_eq!(project.read("s.ron"), SAVED_CONFIG);
}

#[test]
fn an_edit_of_the_config_replaces_the_panels_value() {
    let panel = Panel::open();
    panel.drag_slider_to_its_end();
    panel.screen.input("key ctrl+s");
    panel.live.says("saved s.ron");
    panel.project.edit("s.ron", "1.0", "0.2");
    panel.picture_becomes([51, 0, 0]);

    panel.drag_slider_to_its_end();
    panel.project.edit("s.ron", "0.2", "0.4");
    let notice = "the file's `uniforms.m.level` replaced the panel's";
    panel.live.says(notice);
    panel.picture_becomes([102, 0, 0]);
}

#[test]
fn closing_twice_logs_the_unsaved_values() {
    let mut panel = Panel::open();
    panel.drag_slider_to_its_end();
    panel.screen.input("key ctrl+q sleep 0.2 key ctrl+q");
    panel.live.says("were not saved: uniforms.m.level = [1.0]");
    assert!(panel.live.ends().success());
}
