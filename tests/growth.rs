//! Large inputs. The benchmarks have their times; here they must give the right result.

#[cfg(feature = "gpu")]
mod drawing;

use crate::support::*;

/// The items for the indices from 0 up to `count`, with commas between them.
fn comma_separated(count: u32, item: impl Fn(u32) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(",")
}

/// The entries of a map with 50,000 keys that no shader has, one on each line.
fn unknown_keys() -> String {
    comma_separated(50_000, |index| format!("\n\"key{index}\": 1"))
}

#[track_caller]
fn assert_report_is_short(config: &str) {
    let shader = fragment(
        "struct U { a: f32 } @group(0) @binding(0) var<uniform> u: U;",
        "return vec4f(u.a);",
    );
    Project::with(&shader, config)
        .run("check s.wgsl")
        .expect(0, "49980 more names after this one are unknown too")
        .expect(0, "20 warnings");
}

#[test]
fn thousands_of_unknown_uniforms_give_a_short_report() {
    assert_report_is_short(&format!("(uniforms: {{ {} }})", unknown_keys()));
}

#[test]
fn thousands_of_unknown_fields_give_a_short_report() {
    assert_report_is_short(&format!(
        r#"(uniforms: {{"u": {{ {} }} }})"#,
        unknown_keys()
    ));
}

#[test]
fn a_chain_of_calls_that_no_driver_could_hold_is_refused() {
    let mut functions = String::from("fn g0(x: f32) -> f32 { return x; }\n");
    for caller in 1..2000 {
        let callee = caller - 1;
        functions += &format!("fn g{caller}(x: f32) -> f32 {{ return g{callee}(x) * x + x; }}\n");
    }
    let shader = fragment(&functions, "return vec4f(g1999(p.x));");
    Project::with(&shader, "()")
        .run("check s.wgsl")
        .expect(1, "error[limit]: the calls nest so deep");
}
