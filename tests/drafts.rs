//! Code edits, which a draft draws until the exact shader is compiled.

#![cfg(feature = "gpu")]

use crate::support::*;

/// Large enough to be worth a draft, and its calls leave a trace that depends on their order.
fn heavy() -> String {
    let steps: String = (1..40)
        .map(|step| format!("y = fract(y * 0.5 + x.x * 0.0{step} + x.y * 0.25);\n"))
        .collect();
    format!(
        "var<private> trace: f32;
        fn heavy(x: vec2f) -> f32 {{ var y = 0.0; {steps} trace = fract(trace * 0.5 + y); return y; }}
        fn touch(x: vec2f) {{ trace += heavy(x) * 0.25; }}"
    )
}

/// Whether the first picture was a draft's. It must be the exact shader's either way.
#[track_caller]
fn is_drafted(body: &str) -> bool {
    let project = Project::with(&fragment(&heavy(), body), "()");
    let live = Live::watch(&project, "s.wgsl");
    let is_preview = live.applied("code")["preview"] == true;
    let first = project.picture("out.png");
    let exact = Project::with(&project.read("s.wgsl"), "()").render("");
    assert!(
        first.largest_difference(&exact) <= 1 && exact.at(2, 2) != exact.at(29, 29),
        "{body}"
    );
    is_preview
}

#[test]
fn a_draft_draws_what_the_exact_shader_does() {
    for body in [
        "return vec4f(heavy(uv) - heavy(uv.yx) + 0.5, heavy(uv * 2.0), trace, 1.0);",
        "return vec4f(heavy(uv + heavy(uv + heavy(uv))), trace, 0.0, 1.0);",
        "touch(uv); touch(uv.yx); touch(-uv); return vec4f(trace);",
        "var c = array(0.0, 0.0, 0.0); let i = u32(p.x) % 3u;
        c[i] = heavy(uv); let j = (i + 1u) % 3u; c[j] += heavy(uv.yx) * c[i]; c[2] += heavy(-uv);
        return vec4f(c[0], c[1], c[j], 1.0);",
        "let a = heavy(uv); if uv.x < 0.5 { return vec4f(a); } let b = heavy(uv * a); if uv.y < 0.2 { discard; }
        return vec4f(a, b, heavy(uv * b), 1.0);",
        "var sum = 0.0;
        for (var i = 0; i < 3; i++) {
            let a = heavy(uv + sum) * heavy(uv);
            if a > 0.3 { continue; }
            sum += a + heavy(uv.yx) * heavy(-uv);
            if sum > 0.6 { break; }
        }
        return vec4f(sum, trace, 0.0, 1.0);",
    ] {
        assert!(is_drafted(body), "{body}");
    }
}

#[test]
fn there_is_no_draft_where_it_would_gain_nothing_or_be_cut_short() {
    assert!(!is_drafted("return vec4f(heavy(uv));"));
    // With the draft's own loops, lavapipe's limit would be passed.
    assert!(!is_drafted(
        "var n = 0.0;
        for (var i = 0; i < 20000; i++) { n += 1.0; if i == 19999 { n *= heavy(uv) * heavy(uv.yx) + heavy(-uv); } }
        return vec4f(n / 40000.0);"
    ));
}

#[test]
fn the_exact_shader_and_the_twin_follow_a_draft() {
    let project = Project::with(
        &fragment(
            &heavy(),
            "return vec4f(heavy(uv), heavy(uv.yx), heavy(-uv) * 0.5, 1.0);",
        ),
        "()",
    );
    let live = Live::running(&project);
    live.idle();
    project.save("s.ron", "(background: \"#000000\")");
    assert_eq!(live.applied("values")["preview"], false);
    project.edit("s.wgsl", "* 0.5, 1.0", "* 0.7, 1.0");
    assert_eq!(live.applied("number")["preview"], true);
}
