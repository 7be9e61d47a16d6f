//! The commands that draw: `wgslive render`, and the window, which falls back to a
//! picture file where there is no display.

mod job;
mod once;
mod watch;

use std::path::PathBuf;

use super::args::{Render, Scene as SceneArguments, View};
use super::new::Template;
use super::signals::{Ending, end_tidily};
use super::{Outcome, Stop, require_all};
use crate::app::export::{Failure, Kind};
use crate::app::reporter::Reporter;
use crate::app::terminal::print;
use crate::app::window;
use crate::render::{Gpu, NoGpu};
use crate::scene::config::MeshChoice;
use crate::scene::plan::{Output, Request};
use crate::shader::Capabilities;
use crate::source::{Files, Role, shown};

impl From<NoGpu> for Stop {
    fn from(error: NoGpu) -> Self {
        Self::Usage(error.to_string())
    }
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Scene(error) => error.into(),
            Failure::Output(message) => Self::Usage(message),
        }
    }
}

/// `wgslive render`.
pub(super) fn run(render: Render) -> Outcome {
    // A signal is the usual way to end a watch, but it cuts an export short.
    end_tidily(if render.watch {
        Ending::Usual
    } else {
        Ending::Failure
    })?;
    let job = job::from_arguments(&render)?;
    let restriction = render.scene.features.clone();
    let reporter = Reporter::new(render.scene.events);
    let mut files = Files::default();
    let mut request = request(render.scene, &mut files)?;
    let gpu = Gpu::headless(restriction)?;
    request.capabilities = gpu.capabilities.clone();
    request.transparent = job.transparent;
    if job.kind == Kind::Exr {
        request.output = Output::Floats;
    }
    if render.watch {
        watch::run(gpu, request, files, &job, reporter)
    } else {
        once::run(&gpu, &request, files, &job, &reporter)
    }
}

/// `wgslive` with no command.
pub(super) fn view(view: View) -> Outcome {
    end_tidily(Ending::Usual)?;
    let options = window::Options {
        size: view.scene.size,
        restriction: view.scene.features.clone(),
        prints_events: view.scene.events,
        fullscreen: view.fullscreen,
        on_top: view.on_top,
        max_fps: view.max_fps,
        scale: view.scale as f32,
    };
    let mut files = Files::default();
    let mut request = request(view.scene, &mut files)?;
    let cause = match window::Display::connect() {
        Ok(display) => return display.run(request, files, options).map_err(Stop::Usage),
        Err(cause) => cause,
    };

    let path = temporary_folder()?.join("picture.png");
    log::warn!(
        "there is no display to open a window on ({cause}); \
         set DISPLAY or WAYLAND_DISPLAY for one"
    );
    log::info!("each save is drawn into {}", shown(&path));
    if !options.prints_events {
        print(&shown(&path));
    }
    let job = job::one_png(path, options.size);
    let gpu = Gpu::headless(options.restriction)?;
    request.capabilities = gpu.capabilities.clone();
    let reporter = Reporter::new(options.prints_events);
    watch::run(gpu, request, files, &job, reporter)
}

/// A new folder, which stays after the program has ended.
fn temporary_folder() -> Result<PathBuf, Stop> {
    match tempfile::Builder::new().prefix("wgslive-").tempdir() {
        Ok(folder) => Ok(folder.keep()),
        Err(error) => Err(Stop::Usage(format!(
            "there is no display, and no temporary folder: {error}"
        ))),
    }
}

/// What the arguments ask to draw. The caller replaces the request's capabilities with
/// those of its device.
fn request(scene: SceneArguments, files: &mut Files) -> Result<Request, Stop> {
    let mesh = scene.mesh.as_deref().map(MeshChoice::from);
    require_all(&scene.shader)?;
    require_all(&scene.config)?;
    if let Some(MeshChoice::File(path)) = &mesh {
        require_all([path])?;
    }
    require_all(&scene.rust.paths)?;
    let shader = scene.shader.unwrap_or_else(|| default_shader(files));
    Ok(Request {
        config: scene.config,
        mesh,
        rust: scene.rust.into(),
        ..Request::new(shader, Capabilities::webgpu())
    })
}

/// The shader that `wgslive new` writes, if it is here. Otherwise `files` gets its text
/// as the built-in scene.
fn default_shader(files: &mut Files) -> PathBuf {
    let [shader, _config] = Template::Lights.files();
    let usual_path = PathBuf::from(shader.path);
    if usual_path.exists() {
        return usual_path;
    }
    log::info!(
        "this is the built-in scene; \
         `wgslive new DIR` writes a copy of it for you to edit"
    );
    let path = PathBuf::from("built-in.wgsl");
    files.provide(&path, Role::Shader, shader.text);
    path
}
