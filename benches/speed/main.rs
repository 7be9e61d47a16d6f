//! Times each feature through the interface that users call, and prints a Markdown table.
//!
//! The arguments pick groups from [`GROUPS`]. With none, all groups run.
//!
//! `WGSLIVE_PEER` names a wgsl-playground binary and `WGSLIVE_NAGA` a naga binary, which
//! are then timed in the same run.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/mod.rs"]
mod support;

mod commands;
mod export;
mod frames;
mod growth;
mod measure;
mod plain;
mod projects;
mod reloads;
mod session;
mod shaders;
mod watch;
mod window;

const GROUPS: [(&str, fn()); 7] = [
    ("window", window::run),
    ("watch", watch::run),
    ("check", commands::run),
    ("growth", growth::run),
    ("reload", reloads::run),
    ("frames", frames::run),
    ("export", export::run),
];

/// The size of the picture, where a benchmark names no other.
const SIZE: [u32; 2] = [320, 240];

fn main() {
    // Cargo passes flags of its own, such as `--bench`.
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    measure::print_header();
    for (name, run) in GROUPS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run();
        }
    }
    // This skips the exit handlers, as the program does. A thread may still be inside the
    // driver, and the driver's handlers would pull it from under that thread.
    signal_hook::low_level::exit(0);
}
