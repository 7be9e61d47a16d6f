//! `wgslive check`, with no Rust.

use crate::support::*;

/// A folder with a good shader, a bad one that is not in ASCII, and an ignored one.
fn mixed_folder() -> Project {
    Project::new(&[
        ("dir/ok.wgsl", "fn helper() {}"),
        ("dir/плохой.wgsl", "// свет\nfn ф() { let свет = тьма; }"),
        ("dir/skipped/x.wgsl", "("),
        ("dir/.gitignore", "skipped"),
    ])
}

/// Checks a fragment stage with this body, after these declarations.
fn check_fragment(declarations: &str, body: &str) -> Output {
    Project::with(&fragment(declarations, body), "()").run("check s.wgsl")
}

/// Asserts the one line of `--format short`, for a statement on line 5.
#[track_caller]
fn assert_statement_gets(statement: &str, expected: &str) {
    let body = format!("let fine = 1;\n    {statement}\n    return p;");
    let output = Project::with(&fragment("", &body), "()").run("check s.wgsl --format short");
    assert_eq!(output.stdout, format!("s.wgsl:{expected}\n"));
}

#[test]
fn the_human_format_shows_the_line_and_counts_columns_in_characters() {
    let expected = "\
error[wgsl-syntax]: no definition in scope for identifier: `тьма`
 --> dir/плохой.wgsl:2:21
  |
2 | fn ф() { let свет = тьма; }
  |                     ^^^^ unknown identifier

2 shaders: 1 error, 0 warnings
";
    assert_eq!(
        mixed_folder().run("check dir").expect(1, "").stdout,
        expected
    );
}

#[test]
fn the_short_format_is_one_line() {
    assert_eq!(
        mixed_folder().run("check dir --format short").stdout,
        "dir/плохой.wgsl:2:21: error[wgsl-syntax]: no definition in scope for identifier: `тьма`\n"
    );
}

#[test]
fn the_json_format_has_the_code_and_the_place() {
    let output = mixed_folder().run("check dir --format json");
    let json: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(json["severity"], "error");
    assert_eq!(json["code"], "wgsl-syntax");
    assert_eq!(json["file"], "dir/плохой.wgsl");
    assert_eq!(json["line"], 2);
    assert_eq!(json["column"], 21);
}

#[test]
fn a_named_file_is_checked_without_those_beside_it() {
    mixed_folder()
        .run("check dir/ok.wgsl")
        .expect(0, "0 errors");
}

#[test]
fn no_adapter_is_needed() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    finish(project.command("check s.wgsl").env("WGPU_BACKEND", "metal")).expect(0, "0 errors");
}

#[test]
fn a_sum_of_unlike_vectors_names_both_types() {
    assert_statement_gets(
        "let a = p.xy + p.xyz;",
        "5:13: error[wgsl-invalid]: `+` does not work on vec2<f32> and vec3<f32>",
    );
}

#[test]
fn a_wrong_return_names_the_function_and_its_type() {
    assert_statement_gets(
        "if p.x > 0.0 { return p.xyz; }",
        "5:27: error[wgsl-invalid]: `fs_main` must return vec4<f32>, and here it does not",
    );
}

#[test]
fn a_logical_operator_on_vectors_names_the_type() {
    assert_statement_gets(
        "if p.x > 0.0 { let a = p.xy && p.xy; }",
        "5:20: error[wgsl-syntax]: `&&` does not work on vec2<f32>",
    );
}

#[test]
fn a_missing_semicolon_is_placed_before_the_comment() {
    check_fragment("const N = 5 // five\n", "return p;").expect(
        1,
        "1 | const N = 5 // five\n  |           ^ add `;` after this",
    );
}

#[test]
fn a_misspelt_function_gets_its_name() {
    check_fragment("", "return normalise(p);").expect(1, "did you mean `normalize`?");
}

const UNIFORM_WITH_BAD_RANGE: &str =
    "@group(0) @binding(0) var<uniform> u: U; struct U { ambient: f32, // @range(-3..3)\n}";

#[test]
fn a_misspelt_field_gets_its_name() {
    check_fragment(UNIFORM_WITH_BAD_RANGE, "return p * u.ambeint;")
        .expect(1, "did you mean `ambient`?");
}

#[test]
fn a_range_in_rusts_syntax_gets_the_right_form() {
    check_fragment(UNIFORM_WITH_BAD_RANGE, "return p * u.ambient;")
        .expect(1, "as in `@range(-3, 3)`");
}

#[test]
fn a_value_for_a_field_that_is_gone_only_warns() {
    let shader = fragment(
        "struct U { gloss: f32 } @group(0) @binding(0) var<uniform> u: U;",
        "return p * u.gloss;",
    );
    let project = Project::with(&shader, r#"(uniforms: {"u": (glos: 1)})"#);
    let warning = "s.ron:1:19: warning[config-unused]: `U` has no field `glos`\n";
    assert_eq!(
        project
            .run("check s.wgsl --format short")
            .expect(0, "")
            .stdout,
        warning
    );
}

#[test]
fn a_shared_binding_names_both_variables() {
    let declarations =
        "@group(0) @binding(0) var<uniform> a: f32;\n@group(0) @binding(0) var<uniform> b: f32;";
    let project = Project::with(&fragment(declarations, "return vec4f(a + b);"), "()");
    assert_eq!(
        project.run("check s.wgsl --format short").stdout,
        "s.wgsl:2:23: error[wgsl-invalid]: `b` has the group and binding of `a`: \
         give it another `@binding`\n"
    );
}

#[test]
fn a_watch_answers_saves_and_new_files() {
    let project = Project::new(&[("dir/a.wgsl", "fn a() {}")]);
    let live = Live::start(&mut project.command("check dir --watch --format short"));
    live.says("1 shader: 0 errors");
    std::fs::create_dir(project.path("dir/deeper")).unwrap();
    project.save("dir/deeper/b.wgsl", "fn b(");
    assert!(live.line().starts_with("dir/deeper/b.wgsl:1:6: error"));
    project.save("dir/deeper/b.wgsl", "fn b() {}");
    live.says("2 shaders: 0 errors");
}

#[test]
fn a_watch_follows_a_folder_that_goes_and_comes_back() {
    let project = Project::new(&[("dir/a.wgsl", "fn a() {}")]);
    let live = Live::start(&mut project.command("check dir --watch --format short"));
    live.says("1 shader: 0 errors");
    std::fs::rename(project.path("dir"), project.path("away")).unwrap();
    live.says("1 error");
    std::fs::rename(project.path("away"), project.path("dir")).unwrap();
    live.says("1 shader: 0 errors");
    project.save("dir/b.wgsl", "fn b() {}");
    live.says("2 shaders: 0 errors");
}

#[test]
fn features_decide_what_passes() {
    let project = Project::with(&format!("enable f16;{}", plain("1, 0, 0")), "()");
    project.run("check s.wgsl").expect(0, "");
    project
        .run("check s.wgsl --features webgpu")
        .expect(1, "error[device]");
    project
        .run("check s.wgsl --features webgpu,shader-f16")
        .expect(0, "");
}

#[test]
fn a_missing_feature_is_named_where_it_is_needed() {
    let error = "wide.wgsl:1:12: error[device]: this needs float64, which the device lacks";
    Project::new(&[("wide.wgsl", "fn wide(x: f64) {}")])
        .run("check wide.wgsl --features webgpu --format short")
        .expect(1, error);
}

#[test]
fn an_unknown_feature_is_a_slip_in_the_command() {
    Project::with(&plain("1, 0, 0"), "()")
        .run("check s.wgsl --features warp-drive")
        .expect(2, "is not `desktop`");
}
