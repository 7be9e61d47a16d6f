//! The commands: reads the command line, runs one command, and gives the exit status.

mod args;
mod check;
mod layout;
mod new;
#[cfg(feature = "gpu")]
mod render;
#[cfg(feature = "gpu")]
mod signals;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use super::terminal::eprint;
use crate::diagnostic::{self, Diagnostic, Format};
use crate::source::{printable, shown};
use args::{Arguments, Command, New, Render, View};

const FINDINGS_STATUS: u8 = 1;
const USAGE_STATUS: u8 = 2;

/// How a command ends, if not cleanly.
enum Stop {
    /// Something is wrong in the user's files, and has been printed.
    Findings,
    /// The command line or the environment is wrong. The text has yet to be printed.
    Usage(String),
}

/// The conversion prints the diagnostic, so that `?` reports it and ends the command.
impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        eprint(&error.format(Format::Human));
        Self::Findings
    }
}

type Outcome = Result<(), Stop>;

/// The whole program. It must be the first thing that the process does.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    start_log();
    diagnostic::hush_contained_panics();
    let outcome = match arguments.command {
        Some(Command::Check(check)) => on_deep_stack(|| check::run(check)),
        Some(Command::Layout(layout)) => on_deep_stack(|| layout::run(layout)),
        Some(Command::Completions { shell }) => print_completions(shell),
        Some(Command::New(new)) => start_project(&new, arguments.view),
        Some(Command::Render(render)) => draw(Drawing::File(render)),
        None => draw(Drawing::Window(arguments.view)),
    };
    exit_status(outcome).into()
}

/// Prints what is left to say about the outcome, and returns its exit status.
fn exit_status(outcome: Outcome) -> u8 {
    match outcome {
        Ok(()) => 0,
        Err(Stop::Findings) => FINDINGS_STATUS,
        Err(Stop::Usage(message)) => {
            log::error!("{}", printable(&message));
            USAGE_STATUS
        }
    }
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    // clap_complete panics if a write fails, so it gets a vector.
    let mut script = vec![];
    clap_complete::generate(shell, &mut Arguments::command(), "wgslive", &mut script);
    std::io::stdout()
        .write_all(&script)
        .map_err(|error| Stop::Usage(error.to_string()))
}

/// Writes the project, and opens it in a window with the default options in `view`.
fn start_project(new: &New, mut view: View) -> Outcome {
    let shader = new::run(new)?;
    if new.no_open || !cfg!(feature = "gpu") {
        log::info!("open it with `wgslive {}`", shown(&shader));
        return Ok(());
    }
    view.scene.shader = Some(shader);
    draw(Drawing::Window(view))
}

/// A command that needs the GPU.
#[cfg_attr(
    not(feature = "gpu"),
    expect(dead_code, reason = "this build refuses them")
)]
enum Drawing {
    Window(View),
    File(Render),
}

/// Call it before any other thread has been started.
#[cfg(feature = "gpu")]
fn draw(drawing: Drawing) -> Outcome {
    quiet_wayland();
    match drawing {
        // Some systems allow a window only on the main thread.
        Drawing::Window(view) => leave_at_once(render::view(view)),
        Drawing::File(render) if render.watch => {
            leave_at_once(on_deep_stack(|| render::run(render)))
        }
        Drawing::File(render) => on_deep_stack(|| render::run(render)),
    }
}

#[cfg(not(feature = "gpu"))]
fn draw(_: Drawing) -> Outcome {
    Err(Stop::Usage(
        "this build has only `check`, `layout` and `new`; install wgslive with its default \
         features to draw"
            .into(),
    ))
}

/// Ends the process without running the exit handlers, after a command that compiles in
/// the background.
///
/// A compile cannot be cancelled, and a driver's exit handlers free what the compiling
/// thread still uses. On lavapipe, a window that was closed just after a large edit
/// crashed in 3 of 50 runs with the handlers, and in none of 50 without. NVIDIA's driver
/// has aborted in the same way.
#[cfg(feature = "gpu")]
fn leave_at_once(outcome: Outcome) -> ! {
    let status = exit_status(outcome);
    let _ = std::io::stdout().flush();
    signal_hook::low_level::exit(status.into())
}

/// Spares a user with no desktop, as over SSH or in CI, a false error.
///
/// Mesa's Vulkan layer for choosing a device looks for Wayland. Without this variable,
/// libwayland then prints "error: XDG_RUNTIME_DIR is invalid or not set in the
/// environment", twice in a `render` that succeeds. The layer's own switch is an
/// environment variable too, and would also change which GPU is chosen.
#[cfg(feature = "gpu")]
#[expect(unsafe_code, reason = "the driver has no switch but the environment")]
fn quiet_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `draw` calls this before any other thread has been started.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

/// Runs a command on a thread whose stack is deep enough for the parsers.
fn on_deep_stack(command: impl FnOnce() -> Outcome + Send) -> Outcome {
    crate::threads::on_deep_stack(command)
        .map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?
}

fn start_log() {
    // The libraries' own complaints are about what wgslive reports better.
    let filter = env_logger::Env::default().default_filter_or("off,wgslive=info");
    env_logger::Builder::from_env(filter)
        .format(write_log_line)
        .init();
}

/// A line of information is bare, and any other starts with its level, as rustc's do.
fn write_log_line(
    out: &mut env_logger::fmt::Formatter,
    record: &log::Record,
) -> std::io::Result<()> {
    let level = match record.level() {
        log::Level::Info => return writeln!(out, "{}", record.args()),
        log::Level::Error => "error",
        log::Level::Warn => "warning",
        log::Level::Debug => "debug",
        log::Level::Trace => "trace",
    };
    let style = out.default_level_style(record.level());
    writeln!(out, "{style}{level}{style:#}: {}", record.args())
}

/// Fails unless all `paths` exist. A path on the command line that leads nowhere is a
/// slip in the command, and not in a file.
fn require_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    let Some(missing) = paths.into_iter().find(|path| !path.exists()) else {
        return Ok(());
    };
    let help = "correct the path, or start a project with `wgslive new DIR`";
    let missing = shown(missing);
    Err(Stop::Usage(format!(
        "`{missing}` does not exist\n  help: {help}"
    )))
}
