//! `--rust`: the structs of a user's own project, read from source.

mod advice;
mod layout_command;
#[cfg(feature = "gpu")]
mod live;
mod mistakes;
mod pairs;
mod proof;
mod reads;

use crate::support::*;

const ONE_MATCH: &str = "1 struct: 1 match, 0 differ, 0 could not be judged";
const ONE_DIFFERS: &str = "1 struct: 0 match, 1 differ, 0 could not be judged";

/// A shader with these declarations, and a storage buffer `data` of the type `ty`.
fn in_buffer(declarations: &str, ty: &str) -> String {
    format!("{declarations}\n@group(0) @binding(0) var<storage> data: {ty};\n")
}

/// Checks one shader against one Rust file. Returns the message of each diagnostic on a
/// line of its own, and then the count of the verdicts.
fn findings(wgsl: &str, rust: &str) -> String {
    let output = Project::new(&[("s.wgsl", wgsl), ("src/lib.rs", rust)])
        .run("check s.wgsl --rust src --format short");
    let mut lines = vec![];
    for line in output.stdout.lines() {
        let (_place_and_code, message) = line.split_once("]: ").unwrap();
        lines.push(message);
    }
    let (_totals, verdicts) = output.stderr.trim_end().split_once("; ").unwrap();
    lines.push(verdicts);
    lines.join("\n")
}

#[track_caller]
fn assert_finds(wgsl: &str, rust: &str, words: &str) {
    let found = findings(wgsl, rust);
    assert!(found.contains(words), "wanted {words:?} in\n{found}");
}

/// The findings for a WGSL struct `S` and a `repr(C)` struct `S` with these fields.
fn findings_for_fields(wgsl: &str, rust: &str) -> String {
    findings(
        &in_buffer(&format!("struct S {{ {wgsl} }}"), "S"),
        &format!("use glam::*;\n#[repr(C)] struct S {{ {rust} }}"),
    )
}

#[track_caller]
fn assert_fields_match(wgsl: &str, rust: &str) {
    assert_eq!(findings_for_fields(wgsl, rust), ONE_MATCH);
}

#[track_caller]
fn assert_fields_differ(wgsl: &str, rust: &str, message: &str) {
    assert_eq!(
        findings_for_fields(wgsl, rust),
        format!("{message}\n{ONE_DIFFERS}")
    );
}
