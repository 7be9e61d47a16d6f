//! Following any help of a layout finding, and any `--emit`, gives code that compiles, runs and matches.

use std::fmt::Write;

use fastrand::Rng;
use wgslive::diagnostic::{Code, Diagnostic, Note};
use wgslive::layout::Layout;
use wgslive::scene::check::{Checker, Options};
use wgslive::scene::plan::Request;
use wgslive::shader::{Capabilities, declared_structs};
use wgslive::source::{Files, Role, Source};

use super::drift::{Case, Struct, Writer};
use super::follow::follow;
use super::{compile_and_run, scalars};
use crate::properties::rounds;
use crate::support::Project;

const USUAL_ROUNDS: u64 = 240;

/// Each writer gives the bytes that it makes of a value which was read from `bytes`.
const WRITERS: &str = "
    use encase::internal::{CreateFrom, WriteInto};
    fn numbered() -> Vec<u8> { (0..1_u32 << 14).flat_map(|word| (0x3f80_0000 + 4 * word).to_le_bytes()).collect() }
    fn read<T: encase::ShaderType + CreateFrom>() -> T { encase::StorageBuffer::new(numbered()).create().unwrap() }
    fn uniform<T: encase::ShaderType + CreateFrom + WriteInto>() -> Vec<u8> {
        let mut buffer = encase::UniformBuffer::new(Vec::new());
        buffer.write(&read::<T>()).unwrap();
        buffer.into_inner()
    }
    fn storage<T: encase::ShaderType + CreateFrom + WriteInto>() -> Vec<u8> {
        let mut buffer = encase::StorageBuffer::new(Vec::new());
        buffer.write(&read::<T>()).unwrap();
        buffer.into_inner()
    }
    fn cast<T: bytemuck::Pod>() -> Vec<u8> {
        bytemuck::bytes_of(&bytemuck::pod_read_unaligned::<T>(&numbered()[..size_of::<T>()])).to_vec()
    }
    /// Each scalar that the shader reads must have been written, at its own offset.
    fn expect(case: &str, bytes: Vec<u8>, sizes: std::ops::RangeInclusive<usize>, offsets: &[usize]) {
        assert!(sizes.contains(&bytes.len()), \"{case} has {} bytes\", bytes.len());
        for &at in offsets {
            assert_eq!(bytes[at..at + 4], (0x3f80_0000 + at as u32).to_le_bytes(), \"{case} at {at}\");
        }
    }
";

/// The findings of `check --rust --deny-unjudged`.
fn check(wgsl: &str, rust: &str) -> Vec<Diagnostic> {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, wgsl);
    files.provide("lib.rs".as_ref(), Role::Rust, rust);
    let mut request = Request::new("", Capabilities::desktop());
    request.rust.paths = vec!["lib.rs".into()];
    let options = Options {
        paths: vec!["s.wgsl".into()],
        request,
        layout_only: false,
        deny_unjudged: true,
    };
    Checker::default().check(&options, &mut files).0.diagnostics
}

#[track_caller]
fn assert_matches(wgsl: &str, rust: &str, story: &str) {
    if let Some(finding) = check(wgsl, rust).first() {
        panic!("{story}\ngives\n{wgsl}\n{rust}\n{finding}");
    }
}

fn outer_layout(wgsl: &str) -> std::sync::Arc<Layout> {
    declared_structs(&Source::new("s.wgsl", wgsl))
        .pop()
        .unwrap()
        .layout
        .unwrap()
}

/// A block that declares `rust`, writes its `Outer`, and compares the bytes with what the shader reads.
fn trial(name: &str, case: &Case, rust: &str, writer: Writer) -> String {
    let layout = outer_layout(&case.wgsl());
    let mut all = vec![];
    for field in layout.fields().iter().filter(|field| !field.is_padding()) {
        scalars(&field.layout, "", field.offset, &mut all);
    }
    let offsets: Vec<_> = all.iter().map(|(_, offset)| offset).collect();
    let sizes = format!(
        "{}..={}",
        layout.size,
        if case.is_element {
            layout.size
        } else {
            1 << 16
        }
    );
    let mut block = format!("{{\n{rust}\n");
    let through_encase = if case.is_uniform {
        "uniform"
    } else {
        "storage"
    };
    let writes = match writer {
        Writer::Encase => vec![through_encase],
        Writer::Bytemuck => vec!["cast"],
        Writer::Both => vec![through_encase, "cast"],
    };
    for write in writes {
        let _ = writeln!(
            block,
            "expect({name:?}, {write}::<Outer>(), {sizes}, &{offsets:?});"
        );
    }
    block
}

/// Statements that hold each field of `outer` to the offset of its WGSL namesake, as the compiler sees it.
fn offsets_by_name(name: &str, layout: &Layout, outer: &Struct, writer: Writer) -> String {
    let mut statements = String::new();
    for (index, field) in outer.fields.iter().enumerate() {
        let Some(wanted) = layout
            .fields()
            .iter()
            .find(|own| own.name == field.name && !own.is_padding())
        else {
            continue;
        };
        let offset = match writer {
            Writer::Bytemuck => format!("std::mem::offset_of!(Outer, {})", field.name),
            _ => format!("<Outer as encase::ShaderType>::METADATA.offset({index})"),
        };
        let _ = writeln!(
            statements,
            "assert_eq!({offset}, {}, {name:?});",
            wanted.offset
        );
    }
    statements
}

#[test]
fn following_any_help_or_emit_gives_code_that_runs_and_matches() {
    let mut program = String::new();
    let mut helps_followed = [0, 0];
    for seed in rounds(USUAL_ROUNDS) {
        let case = Case::random(&mut Rng::with_seed(seed));
        let name = format!("seed {seed}");
        // The compiler is slow, so it gets only some of the cases that `check` does.
        let is_compiled = seed % 4 == 0 && seed < USUAL_ROUNDS;
        let findings = check(&case.wgsl(), &case.rust());
        // The struct inside is also judged alone. The finding about the outer one covers both.
        let about_outer = findings
            .iter()
            .filter(|finding| finding.message.contains("`Outer`"));
        for note in about_outer.flat_map(|finding| &finding.notes) {
            let Note::Help(fix) = note else { continue };
            let help = &fix.advice;
            let mended = follow(&case, help);
            let story = format!("{name}\n{}\n{}\n{help}", case.wgsl(), case.rust());
            assert_matches(&mended.wgsl(), &mended.rust(), &story);
            let is_in_shader = help.starts_with("in the shader");
            if case.writer == Writer::Both && !is_in_shader {
                // `check` is content if either writer matches, but the help must suit each.
                for derive in ["encase::ShaderType", "bytemuck::Pod"] {
                    assert_matches(
                        &mended.wgsl(),
                        &mended.rust().replace(derive, "Other"),
                        &story,
                    );
                }
            }
            helps_followed[usize::from(is_in_shader)] += 1;
            if is_compiled && !is_in_shader {
                program += &trial(&name, &mended, &mended.rust(), case.writer);
                if let Some(outer) = mended.rust.iter().find(|one| one.name == "Outer") {
                    program +=
                        &offsets_by_name(&name, &outer_layout(&case.wgsl()), outer, case.writer);
                }
                program += "}\n";
            }
        }
        // Each emitted struct is compiled, so these are fewer still. The rarest types are always among them.
        let is_rare = case.is_uniform && case.wgsl().contains("array<mat");
        if seed >= USUAL_ROUNDS || (seed % 16 != 0 && !is_rare) {
            continue;
        }
        for (rules, writer) in [("encase", Writer::Encase), ("bytemuck", Writer::Bytemuck)] {
            let project = Project::new(&[("s.wgsl", &case.wgsl())]);
            let emitted = project
                .run(&format!("layout s.wgsl --emit {rules}"))
                .expect(0, "")
                .stdout;
            assert_matches(&case.wgsl(), &emitted, &format!("{name}: --emit"));
            program += &(trial(&name, &case, &emitted, writer) + "}\n");
        }
    }
    assert!(
        helps_followed[0] > 150 && helps_followed[1] > 0,
        "{helps_followed:?}"
    );
    assert_eq!(
        compile_and_run(&format!(
            "{WRITERS} fn main() {{ {program} print!(\"done\"); }}"
        )),
        "done"
    );
}

#[test]
fn a_uniform_is_an_error_exactly_when_encase_panics() {
    const INNER: &str = "#[derive(encase::ShaderType)] struct Two { x: f32, y: f32 }
        #[derive(encase::ShaderType)] struct Four { x: f32, y: f32, z: f32, w: f32 }
        #[derive(encase::ShaderType)] struct Packed { words: [u32; 4] }";
    let tails = [
        "b: Two",
        "b: Two, c: f32",
        "#[shader(size(16))] b: Two, c: f32",
        "b: f32, c: Four",
        "b: f32, #[shader(align(16))] c: Four",
        "b: Four, c: f32",
        "b: Packed",
        "b: [Two; 2]",
        "b: [Four; 2]",
        "b: [f32; 1]",
        "b: [glam::Vec2; 2]",
        "b: [glam::Vec3; 2]",
        "b: [[glam::Vec4; 2]; 2]",
        "b: [[f32; 4]; 4]",
        "b: f32, c: glam::Mat2",
        "b: [glam::Mat2; 2]",
        "#[shader(size(runtime))] b: Vec<glam::Vec4>",
    ];
    let mut program = String::new();
    let mut verdicts = String::new();
    for tail in tails {
        let rust = format!(
            "{INNER} #[derive(encase::ShaderType)] struct Head {{ a: glam::Vec4, {tail} }}"
        );
        let bound_as = |space: &str| {
            check(
                &format!(
                    "struct Head {{ a: vec4f }} @group(0) @binding(0) var<{space}> head: Head;"
                ),
                &rust,
            )
        };
        assert_eq!(bound_as("storage"), [], "{tail}");
        let is_error = bound_as("uniform")
            .iter()
            .any(|finding| finding.code == Code::LayoutUniform && finding.is_error());
        let _ = writeln!(verdicts, "{tail}: {is_error}");
        let panics = "std::panic::catch_unwind(uniform::<Head>).is_err()";
        let _ = writeln!(
            program,
            "{{ {rust} println!(\"{tail}: {{}}\", {panics}); }}"
        );
    }
    assert_eq!(
        verdicts,
        compile_and_run(&format!("{WRITERS} fn main() {{ {program} }}"))
    );
}
