//! The same work at one size and at ten times that size. The second should take about ten
//! times as long.

use crate::measure::{print_row, time_command};
use crate::shaders::joined;
use crate::support::{Project, fragment};

pub fn run() {
    at_two_sizes("vectors in a config's list", 8000, config_list);
    at_two_sizes("keys in a config", 8000, config_keys);
    at_two_sizes("`let` lines in one function", 2000, let_lines);
    at_two_sizes("faces in an OBJ file", 100_000, obj_faces);
}

fn at_two_sizes(what: &str, count: usize, make_project: fn(usize) -> Project) {
    for count in [count, 10 * count] {
        let took = time_command(&make_project(count), "check s.wgsl", 3);
        print_row(&format!("`check`, {count} {what}"), took, None);
    }
}

fn config_list(count: usize) -> Project {
    let declaration = "@group(0) @binding(0) var<storage> dots: array<vec4f>;";
    let shader = fragment(declaration, "return dots[0];");
    let vectors = joined(count, |i| format!("({i}, 1, 2, 3),\n"));
    Project::with(&shader, &format!(r#"(uniforms: {{"dots": [{vectors}]}})"#))
}

fn config_keys(count: usize) -> Project {
    let keys = joined(count, |i| format!("\"key{i}\": 1,\n"));
    let config = format!("(uniforms: {{{keys}}})");
    Project::with(&fragment("", "return p;"), &config)
}

fn let_lines(count: usize) -> Project {
    let lines = joined(count, |i| format!("let a{} = a{i} + p.y;\n", i + 1));
    let body = format!("let a0 = p.x;\n{lines}return vec4f(a{count});");
    Project::with(&fragment("", &body), "()")
}

/// The faces are a strip of squares.
fn obj_faces(count: usize) -> Project {
    let project = Project::with(&fragment("", "return p;"), r#"(mesh: "m.obj")"#);
    let vertices = joined(count + 1, |i| format!("v {i} 0 0\nv {i} 1 0\n"));
    let faces = joined(count, |i| {
        let [a, b, c, d] = [1, 3, 4, 2].map(|corner| 2 * i + corner);
        format!("f {a} {b} {c} {d}\n")
    });
    project.write("m.obj", vertices + &faces);
    project
}
