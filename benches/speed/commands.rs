//! `check`, `layout`, one picture, and the library call.

use crate::inputs::{long_shader, workspace, write_sheet};
use crate::support::{LIGHTS_WGSL, Live, Project, finish};
use crate::{median, row, time};

fn run(project: &Project, arguments: &str, runs: usize) -> f64 {
    median(runs, |_| {
        time(|| drop(project.run(arguments).expect(0, "")))
    })
}

/// To the end of the first round of `check --watch`, and the most memory until then in MiB.
fn first_round(project: &Project, arguments: &str) -> (Live, f64, u64) {
    let live =
        Live::start(&mut project.command(&format!("check {arguments} --watch --format short")));
    let took = time(|| live.says(" 0 errors"));
    let memory = live.status("VmHWM").unwrap() >> 10;
    (live, took, memory)
}

pub fn check() {
    for (name, text) in [
        ("the default shader", LIGHTS_WGSL.into()),
        ("10,000 lines", long_shader(10_000)),
    ] {
        let project = Project::with(&text, "()");
        let naga = std::env::var_os("WGSLIVE_NAGA").map(|naga| {
            median(15, |_| {
                time(|| drop(finish(project.program(&naga).arg("s.wgsl")).expect(0, "")))
            })
        });
        row(
            &format!("`check`, {name}"),
            run(&project, "check s.wgsl", 15),
            naga.map(|naga| ("naga", naga)),
        );
    }
    let project = Project::with(LIGHTS_WGSL, "()");
    row(
        "`layout`, the default shader",
        run(&project, "layout s.wgsl", 15),
        None,
    );
    row(
        "`render`, the default scene at 1280x720",
        run(&project, "render s.wgsl -o out.png", 3),
        None,
    );
    #[repr(C)]
    struct Camera {
        view_proj: [[f32; 4]; 4],
    }
    row(
        "`assert_layout!`",
        median(15, |_| {
            time(
                || wgslive::assert_layout!(repr_c Camera { view_proj }; LIGHTS_WGSL, "CameraUniforms"),
            )
        }),
        None,
    );
    for files in [1000, 10_000] {
        let project = workspace(files);
        let (live, took, memory) = first_round(&project, ". --rust . --deny-unjudged");
        row(
            &format!(
                "`check --rust`, {files} Rust files and {} shaders, in {memory} MiB",
                files / 5
            ),
            took,
            None,
        );
        for (kind, name) in [
            ("a shader", "p0/shaders/s0.wgsl"),
            ("a Rust file", "p0/src/m0.rs"),
        ] {
            let save = |turn| {
                std::thread::sleep(std::time::Duration::from_millis(600));
                project.save(name, &format!("{}// {turn}\n", project.read(name)));
                time(|| live.says(" 0 errors"))
            };
            row(
                &format!("`check --watch` on those, a save of {kind}"),
                median(5, save),
                None,
            );
        }
    }
    for triangles in [1_000_000, 10_000_000] {
        write_sheet(&project, "sheet", triangles);
        project.write("s.ron", r#"(mesh: "sheet.gltf")"#);
        let (_, took, memory) = first_round(&project, "s.wgsl");
        row(
            &format!("Loading a glTF mesh of {triangles} triangles, in {memory} MiB"),
            took,
            None,
        );
    }
}
