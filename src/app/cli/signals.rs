//! Ends the process on Ctrl+C, SIGTERM or SIGHUP.
//!
//! A thread of its own waits for the signal, because the other threads may be in a
//! driver's compile, which cannot be interrupted.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::low_level;

use super::{Outcome, Stop, USAGE_STATUS};
use crate::app::export;

/// What a signal means for the command that is running.
#[derive(Clone, Copy)]
pub enum Ending {
    /// The work is not done, so the command fails.
    Failure,
    /// A signal is the usual way to end, as it is for `--watch`.
    Usual,
}

/// From now on, a signal ends the process at once, and leaves neither a half-written file
/// nor an ffmpeg behind.
pub fn end_tidily(ending: Ending) -> Outcome {
    let failed = |error| Stop::Usage(format!("cannot listen for Ctrl+C: {error}"));
    let wait_for_signal = listen().map_err(failed)?;
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(move || end(wait_for_signal(), ending))
        .map_err(failed)?;
    Ok(())
}

fn end(signal: c_int, ending: Ending) {
    export::abandon();
    match ending {
        Ending::Failure => log::error!("interrupted; no file was left half written"),
        Ending::Usual => {
            // The process dies of the signal, as a shell expects. This returns only if
            // the signal is not known.
            let _ = low_level::emulate_default_handler(signal);
        }
    }
    // The other threads still run, so the exit handlers must not. See `leave_at_once`.
    low_level::exit(USAGE_STATUS.into())
}

/// Starts to catch the signals, and returns a function that waits for the first.
#[cfg(unix)]
fn listen() -> io::Result<impl FnOnce() -> c_int + Send> {
    use signal_hook::consts::SIGHUP;

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    // `nohup` asks for a render that outlives its terminal.
    if !is_ignored(SIGHUP) {
        signals.add_signal(SIGHUP)?;
    }
    Ok(move || signals.forever().next().unwrap_or(SIGINT))
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "no safe call tells how a signal is handled")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only
    // fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// On Windows a handler can only set a flag, so the function that waits polls that.
#[cfg(not(unix))]
fn listen() -> io::Result<impl FnOnce() -> c_int + Send> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};
    use std::time::Duration;

    const POLL_INTERVAL: Duration = Duration::from_millis(50);

    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, signal_hook::consts::SIGBREAK] {
        signal_hook::flag::register(signal, has_come.clone())?;
    }
    Ok(move || {
        while !has_come.load(Ordering::Relaxed) {
            std::thread::sleep(POLL_INTERVAL);
        }
        SIGINT
    })
}
