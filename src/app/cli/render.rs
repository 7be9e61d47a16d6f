//! `wgslive render`, and the window with its fallback where there is no display.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::args::{Render, Scene as SceneArguments, View};
use super::new::Template;
use super::signals::{Ending, end_tidily};
use super::{Outcome, Stop, require_all};
use crate::app::export::{Failure, Job, Kind, LivePicture};
use crate::app::reporter::Reporter;
use crate::app::terminal::{eprint, print};
use crate::app::window;
use crate::diagnostic::{Code, Diagnostic, Format, has_errors};
use crate::reload::Change;
use crate::reload::{self, Event};
use crate::render::Player;
use crate::render::{Gpu, NoGpu, Scene};
use crate::scene::Analyser;
use crate::scene::config::MeshChoice;
use crate::scene::plan::{Output, Plan, Request};
use crate::shader::Capabilities;
use crate::source::{Files, InUse, Role, shown};

const VIDEO_SECONDS: f64 = 5.0;

/// How soon `--watch` tries again to write a picture that it could not.
const RETRY_DELAY: Duration = Duration::from_millis(250);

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

/// The request, with capabilities that the device has yet to replace, and the files, which may hold the built-in scene.
fn request(scene: SceneArguments) -> Result<(Request, Files), Stop> {
    let mesh = scene.mesh.as_deref().map(MeshChoice::from);
    let mesh_file = if let Some(MeshChoice::File(path)) = &mesh {
        Some(path)
    } else {
        None
    };
    require_all(
        scene
            .shader
            .iter()
            .chain(&scene.config)
            .chain(mesh_file)
            .chain(&scene.rust.paths),
    )?;
    let mut files = Files::default();
    let [(usual, text), _] = Template::Lights.files();
    let shader = scene
        .shader
        .or(Some(PathBuf::from(usual)).filter(|path| path.exists()))
        .unwrap_or_else(|| {
            log::info!(
                "this is the built-in scene; `wgslive new DIR` writes a copy of it for you to edit"
            );
            let path = PathBuf::from("built-in.wgsl");
            files.provide(&path, Role::Shader, text);
            path
        });
    Ok((
        Request {
            config: scene.config,
            mesh,
            rust: scene.rust.into(),
            ..Request::new(shader, Capabilities::webgpu())
        },
        files,
    ))
}

pub(super) fn view(view: View) -> Outcome {
    end_tidily(Ending::Usual)?;
    let View {
        scene,
        fullscreen,
        on_top,
        max_fps,
        scale,
    } = view;
    let options = window::Options {
        size: scene.size,
        restriction: scene.features.clone(),
        prints_events: scene.events,
        fullscreen,
        on_top,
        max_fps,
        scale: scale as f32,
    };
    let (request, files) = request(scene)?;
    let cause = match window::Display::connect() {
        Ok(display) => return display.run(request, files, options).map_err(Stop::Usage),
        Err(cause) => cause,
    };
    let folder = tempfile::Builder::new()
        .prefix("wgslive-")
        .tempdir()
        .map_err(|error| {
            Stop::Usage(format!(
                "there is no display, and no temporary folder: {error}"
            ))
        })?;
    let path = folder.keep().join("picture.png");
    log::warn!(
        "there is no display to open a window on ({cause}); set DISPLAY or WAYLAND_DISPLAY for one"
    );
    log::info!("each save is drawn into {}", shown(&path));
    if !options.prints_events {
        print(&shown(&path));
    }
    let job = Job {
        path,
        kind: Kind::Png,
        size: options.size,
        start_seconds: 0.0,
        frames: 0..1,
        fps: 60.0,
        transparent: false,
    };
    watch(
        Gpu::headless(options.restriction)?,
        request,
        files,
        &job,
        options.prints_events,
    )
}

pub(super) fn run(render: Render) -> Outcome {
    end_tidily(if render.watch {
        Ending::Usual
    } else {
        Ending::Failure
    })?;
    let job = job(&render)?;
    let (restriction, prints_events) = (render.scene.features.clone(), render.scene.events);
    let (request, mut files) = request(render.scene)?;
    let gpu = Gpu::headless(restriction)?;
    let output = if job.kind == Kind::Exr {
        Output::Floats
    } else {
        Output::Bytes
    };
    let request = Request {
        capabilities: gpu.capabilities.clone(),
        output,
        transparent: job.transparent,
        ..request
    };
    if render.watch {
        return watch(gpu, request, files, &job, prints_events);
    }
    let since = Instant::now();
    let (analysis, snapshot) = files.with_pinned(Default::default(), |files| {
        Analyser::default().analyse(&request, files)
    });
    let mut diagnostics = analysis.diagnostics;
    let written = analysis
        .plan
        .map(|plan| export(&gpu, plan, &job, &files.in_use()));
    match written {
        Some(Err(Failure::Output(message))) => return Err(Stop::Usage(message)),
        Some(Err(Failure::Scene(error))) => diagnostics.push(if error.labels.is_empty() {
            error.in_file(&request.shader)
        } else {
            error
        }),
        _ => {}
    }
    diagnostics
        .iter()
        .for_each(|diagnostic| eprint(&diagnostic.format(Format::Human)));
    let fails = diagnostics.iter().any(Diagnostic::is_error);
    if prints_events {
        let outcome = if fails {
            reload::Outcome::Rejected(diagnostics)
        } else {
            reload::Outcome::Applied {
                change: Change::Code,
                preview: false,
            }
        };
        print(
            &Event {
                outcome,
                files: snapshot.found().map(Path::to_path_buf).collect(),
                since,
            }
            .json()
            .to_string(),
        );
    }
    if fails { Err(Stop::Findings) } else { Ok(()) }
}

fn job(render: &Render) -> Result<Job, Stop> {
    let refuse = |message: &str| Err(Stop::Usage(message.into()));
    let Some(kind) = Kind::of(&render.output) else {
        return refuse("the output's name must end in .png, .exr, .gif, .mp4 or .webm");
    };
    let fps = render
        .fps
        .unwrap_or(if kind == Kind::Gif { 50.0 } else { 60.0 });
    match kind {
        _ if render.watch && !kind.is_still() => {
            return refuse("`--watch` writes one .png or .exr");
        }
        Kind::Gif if fps > 50.0 => {
            return refuse(
                "players slow down a GIF of more than 50 frames a second: lower `--fps`",
            );
        }
        Kind::Mp4 if render.transparent => {
            return refuse("MP4 has no transparency: write a .webm, a .gif or .png files");
        }
        Kind::Mp4 if render.scene.size.iter().any(|side| side % 2 == 1) => {
            return refuse("MP4 needs an even width and height: change `--size`, or write a .webm");
        }
        _ => {}
    }
    let frames = render.frames.clone().unwrap_or(
        0..if kind.is_still() {
            1
        } else {
            (VIDEO_SECONDS * fps).ceil() as u64
        },
    );
    Ok(Job {
        path: render.output.clone(),
        kind,
        size: render.scene.size,
        start_seconds: render.time,
        frames,
        fps,
        transparent: render.transparent,
    })
}

fn export(gpu: &Gpu, plan: Arc<Plan>, job: &Job, in_use: &InUse) -> Result<(), Failure> {
    job.prepare(in_use)?;
    let scene = &Scene::exact(gpu, plan)?;
    let facts = &scene.plan.facts;
    [facts.config_news()]
        .into_iter()
        .chain(facts.default_news())
        .for_each(|news| log::info!("{news}"));
    let frames = job.frames.end - job.first_frame(scene);
    let bar = if frames > 1 {
        indicatif::ProgressBar::new(frames)
    } else {
        indicatif::ProgressBar::hidden()
    };
    bar.set_style(
        indicatif::ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left")
            .expect("the template is valid"),
    );
    let done = job.run(gpu, scene, || bar.inc(1));
    bar.finish_and_clear();
    done.inspect(|()| log::info!("wrote {}", job.shown_names()))
}

fn watch(gpu: Gpu, request: Request, files: Files, job: &Job, prints_events: bool) -> Outcome {
    let (wake, woken) = mpsc::channel();
    let request = Request {
        capabilities: gpu.capabilities.clone(),
        ..request
    };
    let mut reporter = Reporter::new(prints_events);
    let mut output = LivePicture::new(job, files.in_use())?;
    let mut player = Player::start(gpu, request, files, move || {
        wake.send(()).unwrap_or_default()
    });
    // Why the newest picture is not in its file.
    let mut obstacle = None;
    loop {
        let patience = if obstacle.is_some() {
            RETRY_DELAY
        } else {
            Duration::MAX
        };
        if woken.recv_timeout(patience) == Err(RecvTimeoutError::Disconnected) {
            return Ok(());
        }
        if let (true, Some(scene)) = (player.receive(), player.scene()) {
            let frame = job.frame(0, scene);
            if scene.plan.has_stores() {
                // The file is what `render` alone would write.
                player.renderer.reset();
            }
            if let (true, Some(picture), Some(scene)) = (
                player.draw(&frame, true),
                player.picture().cloned(),
                player.scene().cloned(),
            ) {
                match player.downloader.whole(&picture) {
                    Ok(image) => output.set(image, &scene)?,
                    Err(error) if !player.gpu.is_lost() => return Err(error.into()),
                    Err(_) => {}
                }
            }
        }
        if player.gpu.is_lost() {
            let open = |restriction| {
                Gpu::headless(restriction)
                    .map(|gpu| (gpu, ()))
                    .map_err(|error| error.to_string())
            };
            (player, ()) = player.recover(open).map_err(Stop::Usage)?;
        }
        obstacle = write_or_complain(&mut output, obstacle, prints_events);
        // A save is not applied until its picture is written, but an error in a later one must not wait for that.
        if obstacle.is_none() || has_errors(&player.diagnostics) {
            reporter.report(&mut player);
        }
    }
}

/// Gives the cause if the picture cannot be written. One that is `known` is not told again.
fn write_or_complain(
    output: &mut LivePicture,
    known: Option<ErrorKind>,
    prints_events: bool,
) -> Option<ErrorKind> {
    let since = Instant::now();
    let written = output.write();
    let name = shown(output.path());
    let Err(cause) = written else {
        if known.is_some() {
            log::info!("wrote {name}");
        }
        return None;
    };
    if known != Some(cause.kind()) {
        let error = Diagnostic::error(Code::Output, format!("cannot write `{name}`: {cause}"))
            .in_file(output.path())
            .note("the watch goes on, and the newest picture is written as soon as it can be");
        eprint(&error.format(Format::Human));
        if prints_events {
            print(
                &Event {
                    outcome: reload::Outcome::Rejected(vec![error]),
                    files: vec![output.path().into()],
                    since,
                }
                .json()
                .to_string(),
            );
        }
    }
    Some(cause.kind())
}
