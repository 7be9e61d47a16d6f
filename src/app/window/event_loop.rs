//! Connects to the display, and passes winit's events to the [`Session`].

use std::path::Path;

use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::session::Session;
use super::{Options, platform};
use crate::diagnostic::contain;
use crate::scene::plan::Request;
use crate::source::Files;

const MISSING_LIBRARY: &str = "a window library is missing; \
    on Debian, install libxkbcommon-x11-0, libxcursor1 and libxi6";

/// A connection to the window system.
pub struct Display {
    event_loop: EventLoop<()>,
}

impl Display {
    /// An error says why there is no display.
    pub fn connect() -> Result<Self, String> {
        // winit panics when a library that it loads is missing.
        match contain("winit", Path::new(""), || Ok(platform::event_loop())) {
            Ok(Ok(event_loop)) => Ok(Self { event_loop }),
            Ok(Err(error)) => Err(cause_of(&error)),
            Err(_panic) => Err(MISSING_LIBRARY.into()),
        }
    }

    /// Opens the window, and returns when it is closed.
    pub fn run(self, request: Request, files: Files, options: Options) -> Result<(), String> {
        let start = Start {
            request,
            files,
            options,
            proxy: self.event_loop.create_proxy(),
        };
        let mut app = App {
            start: Some(start),
            session: None,
            failure: None,
        };
        self.event_loop
            .run_app(&mut app)
            .map_err(|error| error.to_string())?;
        match app.failure {
            Some(failure) => Err(failure),
            None => Ok(()),
        }
    }
}

/// winit's errors start with a place in its own source, which is of no use to the user.
fn cause_of(error: &EventLoopError) -> String {
    let text = error.to_string();
    let cause = text.rsplit(": ").next().unwrap_or(&text);
    cause.trim_end_matches('.').into()
}

/// What the session is opened with, once winit allows a window to be made.
struct Start {
    request: Request,
    files: Files,
    options: Options,
    /// The worker wakes the event loop through this.
    proxy: EventLoopProxy<()>,
}

struct App {
    start: Option<Start>,
    session: Option<Session>,
    /// Why the event loop was ended, if it was not the user's wish.
    failure: Option<String>,
}

impl App {
    /// Runs `work`, and then ends the program or replaces a lost device if need be.
    fn with_session(&mut self, event_loop: &ActiveEventLoop, work: impl FnOnce(&mut Session)) {
        if event_loop.exiting() {
            return;
        }
        let Some(session) = &mut self.session else {
            return;
        };
        work(session);
        if session.is_over() {
            event_loop.exit();
        } else if let Some(lost) = self.session.take_if(|session| session.is_device_lost()) {
            self.continue_with(lost.recover(), event_loop);
        }
    }

    fn continue_with(&mut self, session: Result<Session, String>, event_loop: &ActiveEventLoop) {
        match session {
            Ok(session) => self.session = Some(session),
            Err(failure) => {
                self.failure = Some(failure);
                event_loop.exit();
            }
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(start) = self.start.take() else {
            return;
        };
        let wake = move || {
            // This fails only once the event loop has ended.
            let _ = start.proxy.send_event(());
        };
        let session = Session::open(event_loop, start.request, start.files, &start.options, wake);
        self.continue_with(session, event_loop);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.with_session(event_loop, Session::receive_updates);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.with_session(event_loop, |session| session.handle_event(&event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_session(event_loop, Session::draw_if_overdue);
        let next_wake = self.session.as_mut().and_then(Session::prepare_to_wait);
        event_loop.set_control_flow(match next_wake {
            Some(time) => ControlFlow::WaitUntil(time),
            None => ControlFlow::Wait,
        });
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must be dropped before the connection to the display is.
        if let Some(session) = self.session.take() {
            session.close();
        }
    }
}
