//! From a save to the file that `render --watch` writes.

use crate::measure::{Baseline, median, print_row, time};
use crate::projects::write_big_assets;
use crate::shaders::{Edit, color, joined, marcher};
use crate::support::{Live, Project, fragment, plain};

const SAVES: usize = 7;

pub fn run() {
    shader_edits();
    endless_loop();
    value_edits();
}

/// The median time from a save to its event. `text` gives the file for each turn.
fn time_saves(project: &Project, name: &str, text: impl Fn(usize) -> String) -> f64 {
    project.write(name, text(0));
    let live = Live::watch(project, "s.wgsl --size 320x240");
    live.applied("code");
    median(SAVES, |turn| {
        live.rests();
        project.save(name, &text(turn));
        time(|| assert_eq!(live.event()["event"], "applied"))
    })
}

/// Times edits of the ray marcher, in a file that has `other_code` too.
fn time_marcher_edits(edit: Edit, other_code: &str, config: &str) -> f64 {
    time_saves(&Project::with("", config), "s.wgsl", |turn| {
        format!("{other_code}{}", marcher(&color(edit, turn)))
    })
}

fn shader_edits() {
    let number = time_marcher_edits(Edit::Number, "", "()");
    print_row("`render --watch`, number edit, a ray marcher", number, None);
    let code = time_marcher_edits(Edit::Code, "", "()");
    print_row("`render --watch`, code edit, a ray marcher", code, None);

    let other_stages = joined(7, |pass| {
        format!("@fragment fn other{pass}() -> @location(0) vec4f {{ return vec4f(0.{pass}); }}\n")
    });
    let other_passes = joined(7, |pass| format!(r#"(fragment: "other{pass}"), "#));
    let config = format!(r#"(passes: [{other_passes}(fragment: "fs_main")])"#);
    let took = time_marcher_edits(Edit::Code, &other_stages, &config);
    let work = "`render --watch`, code edit in one of 8 passes";
    print_row(work, took, Some(Baseline::new("that pass alone", code)));
}

fn endless_loop() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::watch(&project, "s.wgsl --size 1920x1080");
    live.applied("code");
    let took = median(3, |turn| {
        let body = format!(
            "var x = p.x;
            while x > -{turn}.0 {{ x = abs(sin(x)); }}
            return vec4f(x);"
        );
        project.save("s.wgsl", &fragment("", &body));
        time(|| live.rejected("endless-loop"))
    });
    let work = "`render --watch`, refusing an endless loop at 1920x1080";
    print_row(work, took, None);
}

fn value_edits() {
    // The mesh is loaded but not drawn, so that only the reload's own work is timed.
    let shader = fragment(
        "@group(0) @binding(0) var<uniform> ambient: f32;
        @group(0) @binding(1) var t: texture_2d<f32>;",
        "return textureLoad(t, vec2u(p.xy), 0) * ambient;",
    );
    let project = Project::with(&shader, "()");
    write_big_assets(&project);
    let time_beside = |other_keys: &str| {
        time_saves(&project, "s.ron", |turn| {
            format!("(ambient: 0.{turn}, {other_keys})")
        })
    };
    let took = time_beside(r#"mesh: "million.gltf", textures: {"t": "big.png"}"#);
    let baseline = Baseline::new("with neither", time_beside(""));
    let work = "`render --watch`, value edit beside a million triangles and a 4096² image";
    print_row(work, took, Some(baseline));
}
