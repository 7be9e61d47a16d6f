//! Passes the window's events to the shortcuts, the widgets, the camera and the shaders.

use std::path::Path;
use std::sync::Arc;

use winit::event::WindowEvent;

use super::Session;
use super::draw::Destination;
use crate::app::window::input::Recipient;
use crate::app::window::overlay::Action;
use crate::app::window::request::FileKind;
use crate::source::shown;

impl Session {
    pub fn handle_event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::RedrawRequested => return self.draw(Destination::Window),
            WindowEvent::CloseRequested => self.ask_to_close(),
            WindowEvent::Resized(_) => self.player.resized(),
            WindowEvent::Destroyed => self.is_over = true,
            WindowEvent::Occluded(is_occluded) => self.window.is_occluded = *is_occluded,
            WindowEvent::DroppedFile(path) => self.load_dropped_file(path),
            _ => {}
        }
        let recipient = self.offer_to_overlay(event);
        let plan = self.player.plan().map(Arc::as_ref);
        let pixels_per_point = self.window.pixels_per_point();
        self.input.handle(event, recipient, plan, pixels_per_point);
        self.run_commands();
        self.window.request_redraw();
    }

    /// Lets the shortcuts and then the widgets take an event, and says who has it.
    fn offer_to_overlay(&mut self, event: &WindowEvent) -> Recipient {
        if let Some(action) = self.shortcut(event) {
            self.input.take_back_shift();
            self.ui.act(action);
            return Recipient::Overlay;
        }
        let is_consumed = self.surface.offer_to_widgets(event);
        let is_key = matches!(event, WindowEvent::KeyboardInput { .. });
        if is_consumed || (is_key && self.input.holds_command()) {
            Recipient::Overlay
        } else {
            Recipient::Scene
        }
    }

    fn shortcut(&self, event: &WindowEvent) -> Option<Action> {
        // A synthetic press is of a key that was already down when the focus came.
        let WindowEvent::KeyboardInput {
            event,
            is_synthetic: false,
            ..
        } = event
        else {
            return None;
        };
        if self.surface.widgets_want_keys() && !self.input.holds_command() {
            return None;
        }
        let plan = self.player.plan().map(Arc::as_ref);
        self.input.shortcut(event, plan)
    }

    fn ask_to_close(&mut self) {
        self.ui.act(Action::Close);
        if self.ui.asks_to_save {
            // A task bar can close a window that is out of sight, where nobody would see
            // the question.
            self.window.request_attention();
        }
    }

    fn load_dropped_file(&mut self, path: &Path) {
        let name = shown(path);
        self.ui.tell(format!("loading {name}"));
        match FileKind::of(path) {
            Some(kind) => self.request.load(&self.player, kind, path.into()),
            None => self.ui.tell(format!(
                "{name} is not a shader, a config, a mesh or an image"
            )),
        }
    }
}
