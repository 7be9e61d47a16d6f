//! Lines on standard output and standard error.
//!
//! Unlike `println!`, these drop colours where the stream is no terminal, and do not
//! panic when the reader has gone, as `head` does.

use std::io::Write;

/// Writes a line to standard output.
pub fn print(line: &str) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

/// Writes a line to standard error.
pub fn eprint(line: &str) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}
