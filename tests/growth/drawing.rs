//! Large inputs that are drawn.

use super::comma_separated;
use crate::inputs::assert_on_gpu;
use crate::support::*;

#[test]
fn a_long_list_of_records_fills_its_buffer() {
    let declarations = "struct Dot { place: vec2f, size: f32, kind: u32 }
        @group(0) @binding(0) var<storage> dots: array<Dot>;";
    let dots = comma_separated(80_000, |index| format!("(kind: {index})"));
    assert_on_gpu(
        declarations,
        &format!(r#"(uniforms: {{"dots": [{dots}]}})"#),
        &["arrayLength(&dots) == 80000 && dots[79999].kind == 79999 && dots[79999].size == 1"],
    );
}

#[test]
fn a_large_table_is_read_wherever_it_is_kept() {
    let floats = comma_separated(3000, |index| format!("{index}.5"));
    let rows = comma_separated(400, |index| {
        format!("Row({index}, vec3f(vec2f(1), {index}))")
    });
    let declarations = format!(
        "struct Row {{ id: u32, way: vec3f }}
        const FLOATS = array<f32, 3000>({floats});
        var<private> rows = array<Row, 400>({rows});
        fn copied(i: u32) -> f32 {{ var own = FLOATS; return own[i]; }}"
    );
    let condition = "FLOATS[u32(p.x) + 2900] == p.x + 2900
        && copied(u32(p.y)) == p.y
        && rows[u32(p.x) + 300].id == 320
        && all(rows[u32(p.x)].way == vec3f(1, 1, 20))";
    assert_on_gpu(&declarations, "()", &[condition]);
}

/// A shader that lavapipe takes minutes to compile. It writes to its large table, so the
/// table cannot be moved into a buffer.
fn slow_shader(version: u32) -> String {
    let table = comma_separated(4000, |index| format!("{}.5", index * version));
    let body = format!("var t = array({table}); t[{version}] = p.y; return vec4f(t[u32(p.x)]);");
    fragment("", &body)
}

#[test]
fn compiles_that_take_minutes_do_not_hold_back_the_next_save() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    // This is one more compile than a small machine runs at once.
    for version in 1..=3 {
        let before = live.threads_named("compile");
        project.save("s.wgsl", &slow_shader(version));
        eventually("its compile starts", || {
            live.threads_named("compile") > before
        });
    }
    project.save("s.wgsl", &plain("0, 1, 0"));
    while live.event()["event"] == "superseded" {}
    assert_eq!(project.picture("out.png").center(), GREEN);
}
