//! Ctrl+C and its kin. A thread of their own answers them, because a driver's compile cannot be interrupted.

use std::ffi::c_int;
use std::io;

use signal_hook::consts::{SIGINT, SIGTERM};

use super::{Outcome, Stop};

#[derive(Clone, Copy)]
pub enum Ending {
    /// The work is not done, so the status is 2.
    Failure,
    /// A signal is the usual way to end, as for `--watch`.
    Usual,
}

/// From now on, one signal ends the process at once, and leaves no draft and no ffmpeg behind.
pub fn end_tidily(ending: Ending) -> Outcome {
    let failed = |error| Stop::Usage(format!("cannot listen for Ctrl+C: {error}"));
    let wait = listen().map_err(failed)?;
    let answer = move || {
        let signal = wait();
        crate::app::export::abandon();
        match ending {
            Ending::Failure => log::error!("interrupted; no file was left half written"),
            Ending::Usual => drop(signal_hook::low_level::emulate_default_handler(signal)),
        }
        signal_hook::low_level::exit(2)
    };
    std::thread::Builder::new()
        .name("signals".into())
        .spawn(answer)
        .map_err(failed)?;
    Ok(())
}

/// Gives a function that waits for the first signal.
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
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills in the old one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// On Windows a handler can only set a flag.
#[cfg(not(unix))]
fn listen() -> io::Result<impl FnOnce() -> c_int + Send> {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicBool, Ordering};
    let has_come = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, signal_hook::consts::SIGBREAK] {
        signal_hook::flag::register(signal, has_come.clone())?;
    }
    Ok(move || {
        while !has_come.load(Ordering::Relaxed) {
            std::thread::sleep(std::time::Duration::from_millis(50));
        }
        SIGINT
    })
}
