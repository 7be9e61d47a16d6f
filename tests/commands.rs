//! `new`, `check` and the command line.

#![cfg(feature = "gpu")]

mod messages;

use crate::support::*;

#[test]
fn every_template_is_clean_and_draws_something() {
    let project = Project::new(&[]);
    for name in ["lights", "pbr", "march", "feedback", "particles"] {
        project
            .run(&format!("new demo --template {name} --no-open"))
            .expect(0, "wrote");
        project
            .run(&format!("render demo/shaders/{name}.wgsl -o out.png --size 96x64 --frames 8..9 --features webgpu"))
            .expect(0, &format!("demo/config/{name}.ron"));
        let colors: std::collections::HashSet<_> =
            project.picture("out.png").0.pixels().copied().collect();
        assert!(colors.len() > 30, "{name} has {} colours", colors.len());
    }
    project
        .run("check demo --features webgpu")
        .expect(0, "5 shaders: 0 errors, 0 warnings");
}

#[test]
fn new_overwrites_nothing() {
    let project = Project::new(&[("demo/config/lights.ron", "mine")]);
    project
        .run("new demo --no-open")
        .expect(2, "is there already");
    assert_eq!(
        (
            project.read("demo/config/lights.ron").as_str(),
            project.path("demo/shaders").exists()
        ),
        ("mine", false)
    );
}

#[test]
fn check_has_three_formats_and_counts_columns_in_characters() {
    let project = Project::new(&[
        ("dir/ok.wgsl", "fn helper() {}"),
        ("dir/плохой.wgsl", "// свет\nfn ф() { let свет = тьма; }"),
        ("dir/skipped/x.wgsl", "("),
        ("dir/.gitignore", "skipped"),
    ]);
    let human = "\
error[wgsl-syntax]: no definition in scope for identifier: `тьма`
 --> dir/плохой.wgsl:2:21
  |
2 | fn ф() { let свет = тьма; }
  |                     ^^^^ unknown identifier

2 shaders: 1 error, 0 warnings
";
    assert_eq!(project.run("check dir").expect(1, "").stdout, human);
    assert_eq!(
        project.run("check dir --format short").stdout,
        "dir/плохой.wgsl:2:21: error[wgsl-syntax]: no definition in scope for identifier: `тьма`\n"
    );
    let json: serde_json::Value =
        serde_json::from_str(&project.run("check dir --format json").stdout).unwrap();
    let fields = ["severity", "code", "file", "line", "column"].map(|key| json[key].to_string());
    assert_eq!(
        fields,
        [
            "\"error\"",
            "\"wgsl-syntax\"",
            "\"dir/плохой.wgsl\"",
            "2",
            "21"
        ]
    );
    project.run("check dir/ok.wgsl").expect(0, "0 errors");
}

#[test]
fn type_errors_have_a_line_and_no_handle_numbers() {
    let cases = [
        (
            "let a = p.xy + p.xyz;",
            "5:13: error[wgsl-invalid]: `+` does not work on vec2<f32> and vec3<f32>",
        ),
        (
            "if p.x > 0.0 { return p.xyz; }",
            "5:27: error[wgsl-invalid]: `fs_main` must return vec4<f32>, and here it does not",
        ),
        (
            "if p.x > 0.0 { let a = p.xy && p.xy; }",
            "5:20: error[wgsl-syntax]: `&&` does not work on vec2<f32>",
        ),
    ];
    for (statement, expected) in cases {
        let project = Project::with(
            &fragment(
                "",
                &format!("let fine = 1;\n    {statement}\n    return p;"),
            ),
            "()",
        );
        assert_eq!(
            project.run("check s.wgsl --format short").stdout,
            format!("s.wgsl:{expected}\n")
        );
    }
}

#[test]
fn slips_of_the_hand_get_their_place_and_a_way_out() {
    let check = |declarations: &str, body: &str, words: &str| {
        Project::with(&fragment(declarations, body), "()")
            .run("check s.wgsl")
            .expect(1, words);
    };
    check(
        "const N = 5 // five\n",
        "return p;",
        "1 | const N = 5 // five\n  |           ^ add `;` after this",
    );
    check("", "return normalise(p);", "did you mean `normalize`?");
    let uniform =
        "@group(0) @binding(0) var<uniform> u: U; struct U { ambient: f32, // @range(-3..3)\n}";
    check(uniform, "return p * u.ambeint;", "did you mean `ambient`?");
    check(uniform, "return p * u.ambient;", "as in `@range(-3, 3)`");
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
        "s.wgsl:2:23: error[wgsl-invalid]: `b` has the group and binding of `a`: give it another `@binding`\n"
    );
}

#[test]
fn check_watch_answers_saves_and_new_files() {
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
fn check_watch_follows_a_folder_that_goes_and_comes_back() {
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
    project.write("wide.wgsl", "fn wide(x: f64) {}");
    project
        .run("check wide.wgsl --features webgpu --format short")
        .expect(
            1,
            "wide.wgsl:1:12: error[device]: this needs float64, which the device lacks",
        );
    project
        .run("check s.wgsl --features warp-drive")
        .expect(2, "is not `desktop`");
}

#[test]
fn a_missing_file_adapter_or_display_says_what_to_do() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    project.run("gone.wgsl").expect(2, "correct the path");
    project
        .run("render s.wgsl -o out.bmp")
        .expect(2, "must end in .png");
    finish(
        project
            .command("render s.wgsl -o out.png")
            .env("WGPU_BACKEND", "metal"),
    )
    .expect(2, "install your GPU's driver");
    finish(project.command("check s.wgsl").env("WGPU_BACKEND", "metal")).expect(0, "0 errors");
    let live = Live::start(
        project
            .command("s.wgsl --size 8x8")
            .env("TMPDIR", project.path("")),
    );
    let path = live.line();
    live.says("there is no display");
    project.save("s.wgsl", &plain("0, 1, 0"));
    eventually("the save is drawn", || {
        project.path(&path).exists() && project.picture(&path).center() == GREEN
    });
}

#[test]
fn completions_name_the_commands() {
    Project::new(&[])
        .run("completions bash")
        .expect(0, "--deny-unjudged");
}
