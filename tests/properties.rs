//! Seeded properties of the analysis, on examples with slips of typing in them.
//!
//! `WGSLIVE_ROUNDS` multiplies the number of rounds, which makes these tests the fuzzers.

#[cfg(feature = "gpu")]
mod device;
mod mutation;
mod scanners;

use fastrand::Rng;
use wgslive::internals::{
    Analyser, Analysis, Capabilities, Code, Diagnostic, Files, Label, Request, Role, has_errors,
    seeds,
};

#[cfg(feature = "gpu")]
pub use device::draw;
use mutation::Example;

/// Analyses a shader and a config that are not on the disk, as `s.wgsl` and `s.ron`.
pub fn analyse_for(shader: &str, config: &str, capabilities: Capabilities) -> Analysis {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, shader);
    files.provide("s.ron".as_ref(), Role::Config, config);
    Analyser::default().analyse(&Request::new("s.wgsl", capabilities), &mut files)
}

/// The same as [`analyse_for`], for a desktop GPU.
pub fn analyse(shader: &str, config: &str) -> Analysis {
    analyse_for(shader, config, Capabilities::desktop())
}

/// The diagnostic blames one of the user's files, and is no panic that was caught.
#[track_caller]
fn assert_blames_a_file(diagnostic: &Diagnostic, seed: u64) {
    assert_ne!(diagnostic.code, Code::Internal, "seed {seed}: {diagnostic}");
    assert!(diagnostic.path().is_some(), "seed {seed}: {diagnostic}");
}

/// The text that a person reads names the place to which an editor would jump.
#[track_caller]
fn assert_text_names_the_place(diagnostic: &Diagnostic, seed: u64) {
    let json = diagnostic.json();
    let mut place = format!("--> {}", json["file"].as_str().unwrap());
    // For an error past the file's last line, the text shows the end of that line.
    if let Some(Label { span, .. }) = diagnostic.labels.first()
        && span.range.start < span.source.text.len()
    {
        place += &format!(":{}:{}\n", json["line"], json["column"]);
    }
    let text = json["rendered"].as_str().unwrap();
    assert!(
        text.contains(&place),
        "seed {seed}: no {place:?} in\n{text}"
    );
}

#[test]
fn mutated_shaders_and_configs_give_a_plan_or_a_placed_error() {
    for seed in seeds(300) {
        let example = Example::mutated(&mut Rng::with_seed(seed));
        let analysis = analyse(&example.shader, &example.config);
        let has_error = has_errors(&analysis.diagnostics);
        assert_eq!(analysis.plan.is_none(), has_error, "seed {seed}");
        for diagnostic in &analysis.diagnostics {
            assert_blames_a_file(diagnostic, seed);
            assert_text_names_the_place(diagnostic, seed);
        }
    }
}
