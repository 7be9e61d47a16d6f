//! Asks rustc, encase and bytemuck what they make of generated Rust.

use std::path::Path;
use std::process::Command;

use wgslive::internals::{Layout, Rules};

use crate::support::{Project, finish};

/// The dependencies of this crate that a generated program can use.
const CRATES: [&str; 7] = [
    "bytemuck", "cgmath", "encase", "glam", "half", "mint", "nalgebra",
];

/// Compiles a program, runs it, and gives what it prints.
pub fn compile_and_run(program: &str) -> String {
    let project = Project::new(&[("main.rs", program)]);
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "-Awarnings", "-o"]);
    rustc.args([project.path("main"), project.path("main.rs")]);
    add_crates(&mut rustc);
    finish(&mut rustc).expect(0, "");
    let mut compiled = project.program(project.path("main"));
    finish(&mut compiled).expect(0, "").stdout
}

/// Points `rustc` at the [`CRATES`], as cargo has built them for this test.
fn add_crates(rustc: &mut Command) {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(["test", "--no-run", "--offline", "--message-format=json"]);
    if !cfg!(feature = "gpu") {
        cargo.arg("--no-default-features");
    }
    for line in finish(&mut cargo).expect(0, "").stdout.lines() {
        let artifact: serde_json::Value = serde_json::from_str(line).unwrap();
        if let Some(name) = artifact["target"]["name"].as_str()
            && let Some(file) = artifact["filenames"][0].as_str()
            && CRATES.contains(&name)
        {
            rustc.arg(format!("--extern={name}={file}"));
            rustc.arg("-L").arg(Path::new(file).parent().unwrap());
        }
    }
}

/// A line with a struct's size and the offsets of its fields.
pub fn size_and_offsets(layout: &Layout) -> String {
    let offsets: Vec<_> = layout.fields().iter().map(|field| field.offset).collect();
    format!("{} {offsets:?}\n", layout.size)
}

/// A statement that prints the line of [`size_and_offsets`] for the compiled struct.
pub fn print_size_and_offsets(name: &str, fields: &[String], rules: Rules) -> String {
    let values = match rules {
        Rules::Encase => {
            let metadata = format!("<{name} as encase::ShaderType>::METADATA");
            format!("{metadata}.min_size.get(), {metadata}.extra.offsets")
        }
        Rules::ReprC => {
            let offset = |field| format!("std::mem::offset_of!({name}, {field})");
            let offsets: Vec<_> = fields.iter().map(offset).collect();
            format!("size_of::<{name}>(), [{}]", offsets.join(", "))
        }
    };
    format!("println!(\"{{}} {{:?}}\", {values});\n")
}
