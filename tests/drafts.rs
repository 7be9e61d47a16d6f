//! Code edits, which a draft draws until the exact shader is compiled.

#![cfg(feature = "gpu")]

use crate::support::*;

/// A project whose fragment stage has this body, and may call `heavy` and `touch`.
///
/// `heavy` is large enough to be worth a draft. Its calls leave a value in `trace` that
/// depends on their order.
fn calling_heavy(body: &str) -> Project {
    let steps: String = (1..40)
        .map(|step| format!("y = fract(y * 0.5 + x.x * 0.0{step} + x.y * 0.25);\n"))
        .collect();
    let functions = format!(
        "var<private> trace: f32;
        fn heavy(x: vec2f) -> f32 {{
            var y = 0.0;
            {steps}
            trace = fract(trace * 0.5 + y);
            return y;
        }}
        fn touch(x: vec2f) {{ trace += heavy(x) * 0.25; }}"
    );
    Project::with(&fragment(&functions, body), "()")
}

/// Whether a draft drew the first picture, which must look like the exact one either way.
#[track_caller]
fn is_drafted(body: &str) -> bool {
    let project = calling_heavy(body);
    let live = Live::watch(&project, "s.wgsl");
    let is_preview = live.applied("code")["preview"] == true;
    let first = project.picture("out.png");
    let exact = calling_heavy(body).render("");
    assert_ne!(exact.at(2, 2), exact.at(29, 29), "the picture is flat");
    assert!(first.largest_difference(&exact) <= 1, "the pictures differ");
    is_preview
}

#[test]
fn a_draft_keeps_the_order_of_calls_side_by_side() {
    assert!(is_drafted(
        "return vec4f(heavy(uv) - heavy(uv.yx) + 0.5, heavy(uv * 2.0), trace, 1.0);"
    ));
}

#[test]
fn a_draft_passes_the_result_of_one_call_to_the_next() {
    assert!(is_drafted(
        "return vec4f(heavy(uv + heavy(uv + heavy(uv))), trace, 0.0, 1.0);"
    ));
}

#[test]
fn a_draft_makes_the_calls_that_have_no_result() {
    assert!(is_drafted(
        "touch(uv); touch(uv.yx); touch(-uv); return vec4f(trace);"
    ));
}

#[test]
fn a_draft_stores_through_indices_between_calls() {
    assert!(is_drafted(
        "var c = array(0.0, 0.0, 0.0);
        let i = u32(p.x) % 3u;
        c[i] = heavy(uv);
        let j = (i + 1u) % 3u;
        c[j] += heavy(uv.yx) * c[i];
        c[2] += heavy(-uv);
        return vec4f(c[0], c[1], c[j], 1.0);"
    ));
}

#[test]
fn a_draft_returns_and_discards_between_calls() {
    assert!(is_drafted(
        "let a = heavy(uv);
        if uv.x < 0.5 { return vec4f(a); }
        let b = heavy(uv * a);
        if uv.y < 0.2 { discard; }
        return vec4f(a, b, heavy(uv * b), 1.0);"
    ));
}

#[test]
fn a_draft_continues_and_breaks_the_users_own_loop() {
    assert!(is_drafted(
        "var sum = 0.0;
        for (var i = 0; i < 3; i++) {
            let a = heavy(uv + sum) * heavy(uv);
            if a > 0.3 { continue; }
            sum += a + heavy(uv.yx) * heavy(-uv);
            if sum > 0.6 { break; }
        }
        return vec4f(sum, trace, 0.0, 1.0);"
    ));
}

#[test]
fn there_is_no_draft_where_it_would_gain_nothing() {
    assert!(!is_drafted("return vec4f(heavy(uv));"));
}

#[test]
fn there_is_no_draft_whose_own_loops_would_pass_the_limit_of_lavapipe() {
    assert!(!is_drafted(
        "var n = 0.0;
        for (var i = 0; i < 20000; i++) {
            n += 1.0;
            if i == 19999 { n *= heavy(uv) * heavy(uv.yx) + heavy(-uv); }
        }
        return vec4f(n / 40000.0);"
    ));
}

#[test]
fn the_exact_shader_and_the_twin_follow_a_draft() {
    let project = calling_heavy("return vec4f(heavy(uv), heavy(uv.yx), heavy(-uv) * 0.5, 1.0);");
    let live = Live::running(&project);
    live.rests();
    project.save("s.ron", "(background: \"#000000\")");
    assert_eq!(live.applied("values")["preview"], false);
    project.edit("s.wgsl", "* 0.5, 1.0", "* 0.7, 1.0");
    assert_eq!(live.applied("number")["preview"], true);
}
