//! Errors name their cause, in WGSL's terms.

use crate::properties::analyse;
use crate::support::*;

/// Each shader's one error must have the words beside it, and none of Rust's debug text.
#[track_caller]
fn assert_told(cases: &[(&str, &str)]) {
    for (shader, words) in cases {
        let error = analyse(shader, "()").diagnostics.remove(0);
        assert!(
            error.to_string().contains(words) && !error.labels.is_empty(),
            "wanted {words:?} in\n{error}"
        );
        assert!(
            !error.message.contains(['{', '|']) || error.message.contains("`||`"),
            "{error}"
        );
    }
}

#[test]
fn old_wgsl_is_named() {
    assert_told(&[
        (
            "fn f([[builtin(position)]] p: vec4<f32>) {}",
            "`[[...]]` is old syntax",
        ),
        ("@stage(compute) fn f() {}", "write `@compute`"),
        ("struct S { a: f32; }", "`,` between the members"),
        ("let TAU = 6.28;", "write `const`"),
        ("type Color = vec4f;", "write `alias`"),
        (
            "fn f(a: bool) { if (a) {} elseif (a) {} }",
            "write `else if`",
        ),
        (
            "import package::a::b; fn f() -> [[location(0)]] f32 {}",
            "`[[...]]` is old syntax",
        ),
    ]);
}

#[test]
fn habits_from_other_languages_are_named() {
    assert_told(&[
        (
            "float wave(float x) { return x; }",
            "write `fn wave(...) -> f32`",
        ),
        (
            "fn f() { ivec2 cell = ivec2(1); }",
            "write `var cell: vec2i`",
        ),
        ("uniform float time;", "var<uniform>"),
        ("fn f(a: bool) -> f32 { return a ? 1.0 : 0.0; }", "select("),
        ("fn f(a: bool) { if (a) return; }", "without braces"),
        (
            "fn f(a: f32) -> f32 { return lerp(a, a, a); }",
            "did you mean `mix`?",
        ),
        ("fn f(a: f32) -> f32 { return atan(a, a); }", "atan2"),
        (
            "fn f(a: vec2f) -> vec2f { return a.ts; }",
            "did you mean `yx`?",
        ),
        ("fn f(a: i32) -> f32 { return a as f32; }", "`f32(x)`"),
    ]);
}

#[test]
fn valid_wgsl_that_naga_refuses_is_called_so() {
    assert_told(&[
        (
            "fn f(a: u32) -> u32 { for (;;) { if a > 1 { return a; } } }",
            "add `return u32();` after the loop",
        ),
        (
            "fn f(a: u32) -> u32 { loop { if a > 1 { break; } } }",
            "can end without a value",
        ),
        (
            "fn f(p: ptr<workgroup, u32>) {}",
            "`ptr<workgroup, ...>` parameter, which needs `unrestricted_pointer_parameters`",
        ),
        (
            "const HALF = smoothstep(0.0, 1.0, 0.5);",
            "naga cannot work out `smoothstep` in a constant",
        ),
    ]);
}

#[test]
fn types_and_variables_are_spelt_as_in_wgsl() {
    let texture =
        "@group(0) @binding(0) var t: texture_2d<u32>; @group(0) @binding(1) var s: sampler;";
    assert_told(&[
        (
            "struct S { a: f32 } fn f(s: S) { _ = s + s; }",
            "`+` does not work on S and S",
        ),
        (
            "fn f(p: ptr<function, f32>) { _ = p * p; }",
            "write `*name`",
        ),
        ("fn f(a: u32) { _ = -a; }", "`-` does not work on u32"),
        ("fn f(a: f32) { _ = a[0]; }", "can be indexed"),
        (
            "fn f(a: i32) { _ = vec2f(a, a); }",
            "argument 1 of this vec2<f32> cannot be i32",
        ),
        (
            "var<private> n: atomic<u32>;",
            "`n` is atomic<u32>, which a `var<private>` cannot hold",
        ),
        (
            "@group(0) @binding(0) var<storage> n: u32; fn f() { n = 1; }",
            "`n` is read-only",
        ),
        (
            "@fragment fn f(@builtin(position) p: vec2f) {}",
            "`@builtin(position)` cannot be vec2<f32>",
        ),
        (
            &format!("{texture} fn f() {{ _ = textureSample(t, s, vec2f()); }}"),
            "a texture_2d<u32> cannot be sampled",
        ),
        (
            &format!("{texture} fn f() {{ _ = textureLoad(t, vec2f(), 0); }}"),
            "must be vec2<i32>, and this is vec2<f32>",
        ),
    ]);
}

#[test]
fn only_a_name_that_is_known_there_is_suggested() {
    assert_told(&[
        (
            "fn f(a: float3) { _ = float2(1); }",
            "did you mean `vec3f`?",
        ),
        ("@fragmnet fn f() {}", "`fragment`?"),
    ]);
    let shaders = [
        "fn g() { let speed = 1; } fn f() { _ = spede; }",
        "fn f() { _ = gloss1 + gloss2; }",
        "struct A { gain: f32 } struct B { level: f32 } fn f(b: B) { _ = b.gaim; }",
    ];
    for shader in shaders {
        let error = analyse(shader, "()").diagnostics.remove(0).to_string();
        assert!(!error.contains("did you mean"), "{error}");
    }
}

#[test]
fn a_misspelt_annotation_is_a_warning_in_check_and_render() {
    let uniform =
        "struct U {\n    level: f32, // @defalt(0.5)\n}\n@group(0) @binding(0) var<uniform> u: U;";
    let project = Project::with(&fragment(uniform, "return p * u.level;"), "()");
    project
        .run("check s.wgsl --format short")
        .expect(0, "s.wgsl:2:20: warning[annotation]: `@defalt`");
    project
        .run("render s.wgsl -o out.png --size 8x8")
        .expect(0, "did you mean `@default`?");
}
