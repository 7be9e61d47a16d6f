//! The window and its overlay. winit's and egui's names stay in here.

pub mod clock;
pub mod overlay;
mod platform;
mod present;
mod requests;
mod screen;
mod session;
mod steering;
pub mod tuning;
pub mod write_back;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};

use crate::scene::plan::Request;
use crate::shader::Capabilities;
use crate::source::Files;
use session::Session;

pub struct Options {
    /// In points, which are more than a pixel each on a dense screen.
    pub size: [u32; 2],
    pub restriction: Option<Capabilities>,
    pub prints_events: bool,
    pub fullscreen: bool,
    pub on_top: bool,
    pub max_fps: Option<f64>,
    pub scale: f32,
}

pub struct Display(EventLoop<()>);

impl Display {
    pub fn connect() -> Result<Self, String> {
        // winit panics when a library that it loads is missing.
        let connect = || Ok(platform::event_loop());
        match crate::diagnostic::contain("winit", "".as_ref(), connect) {
            Ok(Ok(event_loop)) => Ok(Self(event_loop)),
            // Its errors start with a place in its own source.
            Ok(Err(error)) => {
                Err(error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').into())
            }
            Err(_) => {
                Err("a window library is missing; on Debian, install libxkbcommon-x11-0, libxcursor1 and libxi6".into())
            }
        }
    }

    pub fn run(self, request: Request, files: Files, options: Options) -> Result<(), String> {
        let mut app = App {
            start: Some((request, files, options, self.0.create_proxy())),
            session: None,
            failure: None,
        };
        self.0
            .run_app(&mut app)
            .map_err(|error| error.to_string())?;
        app.failure.map_or(Ok(()), Err)
    }
}

struct App {
    start: Option<(Request, Files, Options, EventLoopProxy<()>)>,
    session: Option<Session>,
    failure: Option<String>,
}

impl App {
    fn with_session(&mut self, event_loop: &ActiveEventLoop, act: impl FnOnce(&mut Session)) {
        let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) else {
            return;
        };
        act(session);
        if session.is_over {
            event_loop.exit();
        } else if let Some(lost) = self
            .session
            .take_if(|session| session.has_lost_its_device())
        {
            self.go_on_with(lost.recover(), event_loop);
        }
    }

    fn go_on_with(&mut self, session: Result<Session, String>, event_loop: &ActiveEventLoop) {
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
        let Some((request, files, options, proxy)) = self.start.take() else {
            return;
        };
        let wake = move || proxy.send_event(()).unwrap_or_default();
        self.go_on_with(
            Session::open(event_loop, request, files, &options, wake),
            event_loop,
        );
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        self.with_session(event_loop, Session::receive);
    }

    fn window_event(
        &mut self,
        event_loop: &ActiveEventLoop,
        _: winit::window::WindowId,
        event: WindowEvent,
    ) {
        self.with_session(event_loop, |session| session.handle(&event));
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        self.with_session(event_loop, Session::draw_overdue_news);
        let wake = self.session.as_mut().and_then(Session::next_wake);
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // A surface must go before the connection to the display does.
        if let Some(session) = self.session.take() {
            session.close();
        }
    }
}
