//! The same work at one size and at ten times that, which should take about ten times as long.

use crate::support::{Project, fragment};
use crate::{median, row, time};

fn joined(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn config_list(count: usize) -> Project {
    let shader = fragment(
        "@group(0) @binding(0) var<storage> dots: array<vec4f>;",
        "return dots[0];",
    );
    Project::with(
        &shader,
        &format!(
            r#"(uniforms: {{"dots": [{}]}})"#,
            joined(count, |i| format!("({i}, 1, 2, 3),\n"))
        ),
    )
}

fn config_keys(count: usize) -> Project {
    let keys = joined(count, |i| format!("\"key{i}\": 1,\n"));
    Project::with(
        &fragment("", "return p;"),
        &format!("(uniforms: {{{keys}}})"),
    )
}

fn let_lines(count: usize) -> Project {
    let lines = joined(count, |i| format!("let a{} = a{i} + p.y;\n", i + 1));
    Project::with(
        &fragment(
            "",
            &format!("let a0 = p.x;\n{lines}return vec4f(a{count});"),
        ),
        "()",
    )
}

/// A strip of squares.
fn obj_faces(count: usize) -> Project {
    let project = Project::with(&fragment("", "return p;"), r#"(mesh: "m.obj")"#);
    let vertices = joined(count + 1, |i| format!("v {i} 0 0\nv {i} 1 0\n"));
    let faces = joined(count, |i| {
        format!(
            "f {} {} {} {}\n",
            2 * i + 1,
            2 * i + 3,
            2 * i + 4,
            2 * i + 2
        )
    });
    project.write("m.obj", vertices + &faces);
    project
}

fn at_two_sizes(what: &str, count: usize, make: fn(usize) -> Project) {
    for count in [count, 10 * count] {
        let project = make(count);
        let took = median(3, |_| {
            time(|| drop(project.run("check s.wgsl").expect(0, "")))
        });
        row(&format!("`check`, {count} {what}"), took, None);
    }
}

pub fn check() {
    at_two_sizes("vectors in a config's list", 8000, config_list);
    at_two_sizes("keys in a config", 8000, config_keys);
    at_two_sizes("`let` lines in one function", 2000, let_lines);
    at_two_sizes("faces in an OBJ file", 100_000, obj_faces);
}
