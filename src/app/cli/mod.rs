//! The commands.

mod args;
mod check;
mod layout;
mod new;
#[cfg(feature = "gpu")]
mod render;
#[cfg(feature = "gpu")]
mod signals;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use args::{Arguments, Command};

use crate::diagnostic::{self, Diagnostic, Format};
use crate::source::printable;

/// How a command ends, if not cleanly.
enum Stop {
    /// Something is wrong in the user's files, and has been said.
    Findings,
    /// The usage or the environment is wrong.
    Usage(String),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        super::terminal::eprint(&error.format(Format::Human));
        Self::Findings
    }
}

type Outcome = Result<(), Stop>;

/// The whole program. It must be the first thing that the process does.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    quiet_wayland();
    start_log();
    diagnostic::hush_contained_panics();
    leave(match run(arguments) {
        Ok(()) => 0,
        Err(Stop::Findings) => 1,
        Err(Stop::Usage(message)) => {
            log::error!("{}", printable(&message));
            2
        }
    })
}

/// A compile cannot be cancelled, and a driver's exit handlers would free what a thread inside it still uses.
#[cfg(feature = "gpu")]
fn leave(status: u8) -> ExitCode {
    let _ = std::io::stdout().flush();
    signal_hook::low_level::exit(status.into())
}

#[cfg(not(feature = "gpu"))]
fn leave(status: u8) -> ExitCode {
    status.into()
}

fn run(arguments: Arguments) -> Outcome {
    match arguments.command {
        Some(Command::Check(check)) => on_deep_stack(|| check::run(check)),
        Some(Command::Layout(layout)) => on_deep_stack(|| layout::run(layout)),
        Some(Command::Completions { shell }) => {
            let mut script = vec![];
            clap_complete::generate(shell, &mut Arguments::command(), "wgslive", &mut script);
            std::io::stdout().write_all(&script).map_err(|error| Stop::Usage(error.to_string()))
        }
        Some(Command::New(new)) => {
            let shader = new::run(&new)?;
            #[cfg(feature = "gpu")]
            if !new.no_open {
                return render::view(args::View {
                    scene: args::Scene { shader: Some(shader), ..arguments.view.scene },
                    ..arguments.view
                });
            }
            log::info!("open it with `wgslive {}`", crate::source::shown(&shader));
            Ok(())
        }
        #[cfg(feature = "gpu")]
        Some(Command::Render(render)) => on_deep_stack(|| render::run(render)),
        #[cfg(feature = "gpu")]
        None => render::view(arguments.view),
        #[cfg(not(feature = "gpu"))]
        Some(Command::Render(_)) | None => Err(Stop::Usage(
            "this build has only `check`, `layout` and `new`; install wgslive with its default features to draw".into(),
        )),
    }
}

fn on_deep_stack(work: impl FnOnce() -> Outcome + Send) -> Outcome {
    crate::threads::on_deep_stack(work)
        .map_err(|error| Stop::Usage(format!("cannot start a thread: {error}")))?
}

/// On a machine with no desktop, Mesa looks for Wayland, which prints an error if this variable is not set.
#[expect(
    unsafe_code,
    reason = "the driver reads the environment, and has no other switch"
)]
fn quiet_wayland() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has been started yet.
        unsafe { std::env::set_var("XDG_RUNTIME_DIR", "/nonexistent") };
    }
}

fn start_log() {
    // The libraries' own complaints are about what wgslive reports better.
    let filter = env_logger::Env::default().default_filter_or("off,wgslive=info");
    env_logger::Builder::from_env(filter)
        .format(|out, record| match record.level() {
            log::Level::Info => writeln!(out, "{}", record.args()),
            level => {
                let (style, name) = (
                    out.default_level_style(level),
                    level.as_str().to_lowercase().replace("warn", "warning"),
                );
                writeln!(out, "{style}{name}{style:#}: {}", record.args())
            }
        })
        .init();
}

/// A path on the command line that leads nowhere is a slip in the command, not in a file.
fn require_all<'a>(paths: impl IntoIterator<Item = &'a std::path::PathBuf>) -> Outcome {
    match paths.into_iter().find(|path| !path.exists()) {
        Some(path) => Err(Stop::Usage(format!(
            "`{}` does not exist\n  help: correct the path, or start a project with `wgslive new DIR`",
            crate::source::shown(path)
        ))),
        None => Ok(()),
    }
}
