//! The scanners that find structs in WGSL and in Rust take any text, however broken.

use std::sync::Arc;

use fastrand::Rng;
use wgslive::internals::{
    Auditor, Code, Doubts, Files, Gatherer, Measurer, Outline, Role, Rules, RustOptions, Shaders,
    Source, declared_structs, seeds,
};

use super::assert_blames_a_file;
use super::mutation::{Example, is_word_character, mutate};

const ROUNDS: u64 = 600;

/// This has one of each thing that the Rust scanner must see through.
const RUST: &str = "
    use glam::{Vec3 as V, *};
    const N: usize = 2 + 1;
    type T<A = f32> = [A; N];
    m! { #[repr(C, align(16))] struct A<const K: usize = 1> { a: T, b: [V; K], c: B } }
    #[derive(ShaderType)] #[repr(C)]
    struct B { #[shader(size(16))] x: f32, #[cfg(a)] y: Vec<u32> }
    mod m { use super::*; enum E {} }
    #[repr(C)] struct C { color: [f32; 3], _pad: u8, lights: [V; 2], ambient: u32 }";

fn mutated_shader(random: &mut Rng) -> Arc<Source> {
    let example = Example::random(random);
    Source::new("s.wgsl", mutate(&example.shader, random))
}

/// The files, and the options that name the one with the Rust.
fn mutated_rust(random: &mut Rng) -> (Files, RustOptions) {
    let mut files = Files::default();
    files.provide("a.rs".as_ref(), Role::Rust, &mutate(RUST, random));
    let options = RustOptions {
        paths: vec!["a.rs".into()],
        ..Default::default()
    };
    (files, options)
}

/// Whether `text` ends in the keyword `struct`, but for spaces and line comments.
fn ends_in_struct(text: &str) -> bool {
    let lines = text.lines().rev();
    let mut code = lines.map(|line| line.split("//").next().unwrap().trim_end());
    let last_code = code.find(|code| !code.is_empty());
    last_code.is_some_and(|code| code.ends_with("struct"))
}

#[test]
fn each_wgsl_struct_is_named_by_the_word_after_its_keyword() {
    for seed in seeds(ROUNDS) {
        let source = mutated_shader(&mut Rng::with_seed(seed));
        for found in declared_structs(&source) {
            let name = found.name.text();
            let before = &source.text[..found.name.range.start];
            let after = &source.text[found.name.range.end..];
            assert!(ends_in_struct(before), "seed {seed}: `{name}`");
            assert!(name.chars().all(is_word_character), "seed {seed}: `{name}`");
            assert!(
                !after.starts_with(is_word_character),
                "seed {seed}: `{name}`"
            );
        }
    }
}

#[test]
fn measuring_a_wgsl_struct_never_makes_naga_panic() {
    for seed in seeds(ROUNDS) {
        let source = mutated_shader(&mut Rng::with_seed(seed));
        for found in declared_structs(&source) {
            if let Err(cause) = found.layout {
                assert_ne!(cause.code, Code::Internal, "seed {seed}: {cause}");
            }
        }
    }
}

#[test]
fn rust_is_scanned_without_a_panic_and_its_fields_lie_inside_their_structs() {
    for seed in seeds(ROUNDS) {
        let (mut files, options) = mutated_rust(&mut Rng::with_seed(seed));
        let index = Gatherer::default().index(&options, &mut files).unwrap();
        for problem in &index.problems {
            assert_ne!(problem.code, Code::Internal, "seed {seed}: {problem}");
        }
        let mut measurer = Measurer::new(&index.project);
        for id in index.project.gpu_structs() {
            let Ok(layout) = measurer.layout(id, Rules::ReprC) else {
                continue;
            };
            for field in layout.fields() {
                assert!(field.end() <= layout.size, "seed {seed}: `{}`", field.name);
            }
        }
    }
}

#[test]
fn an_audit_of_mutated_files_places_each_finding() {
    // With this partner the structs differ, so the findings and their fixes are made too.
    let pairs = ["Light=C", "LightUniforms=C", "Material=C", "Params=C"];
    let pairs = pairs.map(|pair| pair.parse().unwrap());
    for seed in seeds(ROUNDS) {
        let random = &mut Rng::with_seed(seed);
        let outline = Outline::of(&mutated_shader(random));
        let (mut files, mut options) = mutated_rust(random);
        options.pairs = pairs.to_vec();
        let mut auditor = Auditor::default();
        let survey = auditor.survey(Shaders::Alone(vec![outline]), &[], &mut files);
        let report = auditor.run(&survey, &options, &mut files).unwrap();
        for finding in report.diagnostics(Doubts::AboutPartners) {
            // A `--pair` that names no struct has no place in a file.
            if finding.code != Code::LayoutPair {
                assert_blames_a_file(&finding, seed);
            }
        }
    }
}
