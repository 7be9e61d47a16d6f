//! Lines on standard output and standard error.

use std::io::Write;

/// A line on standard output. A reader that has gone, as `head` does, is no reason to panic.
pub fn print(line: &str) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

pub fn eprint(line: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}
