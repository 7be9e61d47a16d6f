//! Large inputs. The benchmarks have their times; here they must give the right result.

#![cfg(feature = "gpu")]

use crate::inputs::holds;
use crate::support::*;

fn listed(count: u32, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

#[test]
fn a_long_list_of_records_fills_its_buffer() {
    let declarations = "struct Dot { place: vec2f, size: f32, kind: u32 } @group(0) @binding(0) var<storage> dots: array<Dot>;";
    let config = format!(
        r#"(uniforms: {{"dots": [{}]}})"#,
        listed(80_000, |index| format!("(kind: {index})"))
    );
    holds(
        declarations,
        &config,
        "arrayLength(&dots) == 80000 && dots[79999].kind == 79999 && dots[79999].size == 1",
    );
}

#[test]
fn thousands_of_unknown_names_give_a_short_report() {
    let shader = fragment(
        "struct U { a: f32 } @group(0) @binding(0) var<uniform> u: U;",
        "return vec4f(u.a);",
    );
    let entries = listed(50_000, |index| format!(r#""key{index}": 1"#));
    for uniforms in [
        format!("{{{entries}}}"),
        format!(r#"{{"u": {{{entries}}}}}"#),
    ] {
        let output = Project::with(
            &shader,
            &format!("(uniforms: {uniforms})").replace(',', ",\n"),
        )
        .run("check s.wgsl");
        output
            .expect(0, "49980 more names after this one are unknown too")
            .expect(0, "20 warnings");
    }
}

#[test]
fn a_large_table_is_read_wherever_it_is_kept() {
    let floats = format!(
        "array<f32, 3000>({})",
        listed(3000, |index| format!("{index}.5"))
    );
    let records = format!(
        "array<Row, 400>({})",
        listed(400, |index| format!(
            "Row({index}, vec3f(vec2f(1), {index}))"
        ))
    );
    let declarations = format!(
        "struct Row {{ id: u32, way: vec3f }} const FLOATS = {floats}; var<private> rows = {records};
        fn copied(i: u32) -> f32 {{ var own = FLOATS; return own[i]; }}"
    );
    let condition = "FLOATS[u32(p.x) + 2900] == p.x + 2900 && copied(u32(p.y)) == p.y
        && rows[u32(p.x) + 300].id == 320 && all(rows[u32(p.x)].way == vec3f(1, 1, 20))";
    holds(&declarations, "()", condition);
}

#[test]
fn a_chain_of_calls_that_no_driver_could_hold_is_refused() {
    let chain: String = (1..2000)
        .map(|i| {
            format!(
                "fn g{i}(x: f32) -> f32 {{ return g{}(x) * x + x; }}\n",
                i - 1
            )
        })
        .collect();
    let shader = fragment(
        &format!("fn g0(x: f32) -> f32 {{ return x; }}\n{chain}"),
        "return vec4f(g1999(p.x));",
    );
    Project::with(&shader, "()")
        .run("check s.wgsl")
        .expect(1, "error[limit]: the calls nest so deep");
}

#[test]
fn compiles_that_take_minutes_do_not_hold_back_the_next_save() {
    // A table that changes cannot move into a buffer, and lavapipe takes minutes over this one.
    let slow = |version: u32| {
        let table = listed(4000, |index| format!("{}.5", index * version));
        fragment(
            "",
            &format!("var t = array({table}); t[{version}] = p.y; return vec4f(t[u32(p.x)]);"),
        )
    };
    let project = Project::with(&plain("1, 0, 0"), "()");
    let live = Live::running(&project);
    // One more than there are lanes on a small machine.
    for version in 1..=3 {
        project.save("s.wgsl", &slow(version));
        live.says("compiling `fs_main` beside the frames");
    }
    project.save("s.wgsl", &plain("0, 1, 0"));
    while live.event()["event"] == "superseded" {}
    assert_eq!(project.picture("out.png").center(), GREEN);
}
