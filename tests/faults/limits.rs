//! Inputs so deep or so large that they would overflow a stack or fill the memory.

use crate::support::*;

/// Runs wgslive within 4 GB of address space.
fn capped(project: &Project, arguments: &str) -> Output {
    let mut shell = project.program("sh");
    shell.args(["-c", "ulimit -v 4000000; exec \"$0\" \"$@\""]);
    finish(shell.arg(binary()).args(arguments.split_whitespace()))
}

/// `check` must refuse this file with these words, and must not print all of it.
#[track_caller]
fn assert_refused(name: &str, text: &str, words: &str) {
    let project = Project::new(&[("s.wgsl", &plain("1, 0, 0")), (name, text)]);
    let message = capped(&project, "check s.wgsl").expect(1, words).stdout;
    assert!(
        message.len() < 5000,
        "the message is {} bytes",
        message.len()
    );
}

/// Lines 1 to `count - 1`, each made from its own number and the one before.
fn chain(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (1..count).map(|n| line(n, n - 1) + "\n").collect()
}

/// `inner` within 50,000 pairs of brackets.
fn deep_in_brackets(inner: &str) -> String {
    format!("{}{inner}{}", "(".repeat(50_000), ")".repeat(50_000))
}

mod a_shader_is_refused_for {
    use super::*;

    #[track_caller]
    fn assert_stage_refused(declarations: &str, body: &str, words: &str) {
        assert_refused("s.wgsl", &fragment(declarations, body), words);
    }

    #[test]
    fn a_long_sum() {
        let body = format!("return p{};", " + p".repeat(20_000));
        assert_stage_refused("", &body, "more than 4000 operators");
    }

    #[test]
    fn a_long_chain_of_branches() {
        let branches = " else if p.x < 1 {}".repeat(20_000);
        let body = format!("if p.x < 0 {{}}{branches} return p;");
        assert_stage_refused("", &body, "more than 500 branches");
    }

    #[test]
    fn deep_brackets() {
        let body = format!("return {};", deep_in_brackets("p"));
        assert_stage_refused("", &body, "brackets nest");
    }

    #[test]
    fn a_huge_variable() {
        let body = "var a: array<f32, 100000000>; return vec4f(a[u32(p.x)]);";
        assert_stage_refused("", body, "bytes in variables");
    }

    #[test]
    fn a_huge_buffer() {
        let buffer = "@group(0) @binding(0) var<storage> a: array<vec4f, 100000000>;";
        assert_stage_refused(buffer, "return a[0];", "takes 1600000000 bytes");
    }

    #[test]
    fn calls_that_double_at_each_level() {
        let callers = chain(40, |n, last| {
            format!("fn g{n}(x: f32) -> f32 {{ return g{last}(x) + g{last}(x + 1.0); }}")
        });
        let functions = format!("fn g0(x: f32) -> f32 {{ return x; }}\n{callers}");
        let body = "return vec4f(g39(p.x));";
        assert_stage_refused(&functions, body, "with its calls written out");
    }

    #[test]
    fn constants_that_double_at_each_level() {
        let arrays = chain(40, |n, last| {
            format!("const c{n} = array(c{last}, c{last});")
        });
        let shader = format!("const c0 = 1.0;{arrays}");
        assert_refused("s.wgsl", &shader, "written out, this has");
    }

    #[test]
    fn deeply_nested_structs() {
        let structs = chain(5000, |n, last| format!("struct S{n} {{ a: S{last} }}"));
        let declarations = format!(
            "struct S0 {{ a: vec4f }}\n{structs}@group(0) @binding(0) var<uniform> u: S4999;"
        );
        assert_stage_refused(&declarations, "let v = u; return p;", "nest");
    }

    #[test]
    fn too_many_statements() {
        let body = "_ = p;\n".repeat(100_001);
        assert_stage_refused("", &body, "more than 100000 statements");
    }

    #[test]
    fn the_size_of_its_file() {
        assert_refused("s.wgsl", &" ".repeat(9 << 20), "larger than 8 MiB");
    }
}

mod a_config_is_refused_for {
    use super::*;

    #[test]
    fn too_many_workgroups() {
        let config = r#"(passes: [(compute: "c", workgroups: (65535, 65535))])"#;
        assert_refused("s.ron", config, "4 million workgroups");
    }

    #[test]
    fn too_many_passes() {
        let passes = r#"(fragment: "fs_main"),"#.repeat(65);
        let config = format!("(passes: [{passes}])");
        assert_refused("s.ron", &config, "more than 64 passes");
    }

    #[test]
    fn deep_ron() {
        assert_refused("s.ron", &"[".repeat(100_000), "nests more than 128");
    }

    #[test]
    fn deep_json() {
        assert_refused("s.json", &"[".repeat(100_000), "config-syntax");
    }
}

/// The file is left out with a warning, and the rest of the project is judged.
mod rust_is_passed_over_for {
    use super::*;

    #[track_caller]
    fn assert_passed_over(rust: &str) {
        let shader = "struct A { x: f32 } @group(0) @binding(0) var<uniform> a: A;";
        let project = Project::new(&[
            ("s.wgsl", shader),
            ("deep.rs", rust),
            ("a.rs", "#[repr(C)] struct A { x: f32 }"),
        ]);
        capped(&project, "check s.wgsl --rust .")
            .expect(0, "layout-rust-limit")
            .expect(0, "1 match");
    }

    #[test]
    fn deep_brackets() {
        assert_passed_over(&format!("const A: u32 = {};", deep_in_brackets("1")));
    }

    #[test]
    fn a_long_sum() {
        assert_passed_over(&format!("const A: u32 = 1{};", " + 1".repeat(200_000)));
    }

    #[test]
    fn deep_generics() {
        assert_passed_over(&format!("type A = {}u8;", "V<u8, ".repeat(100_000)));
    }
}

#[test]
fn a_small_image_that_declares_a_huge_size_is_refused() {
    let project = Project::with(LIGHTS_WGSL, r#"(textures: {"diffuse_tex": "a.hdr"})"#);
    let header = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n";
    project.write("a.hdr", header);
    capped(&project, "check s.wgsl").expect(1, "is 16000 by 16000 pixels");
}

#[test]
fn a_pipe_is_refused() {
    let project = Project::new(&[]);
    finish(project.program("mkfifo").arg("pipe.wgsl")).expect(0, "");
    capped(&project, "check pipe.wgsl").expect(1, "not a regular file");
}

#[test]
fn a_device_file_is_refused() {
    let project = Project::with(LIGHTS_WGSL, "()");
    capped(&project, "check s.wgsl --config /dev/zero").expect(1, "not a regular file");
}

#[cfg(feature = "gpu")]
mod drawing {
    use super::*;

    #[test]
    fn what_is_just_within_the_limits_is_drawn() {
        let branches = " else if p.x < -1 { y = 0.5; }".repeat(490);
        let terms = " + p".repeat(3900);
        let body = format!(
            "var y = 0.0;
            if p.x < 0 {{}}{branches} else {{ y = 1.0; }}
            return vec4f(0, y, 0, 1) + 0.0 * (p{terms});"
        );
        let project = Project::with(&fragment("", &body), "()");
        assert_eq!(project.render("").center(), GREEN);
    }

    #[test]
    fn too_wide_a_picture_is_refused() {
        Project::with(&plain("1, 0, 0"), "()")
            .run("render s.wgsl -o out.png --size 99999x9")
            .expect(2, "a side is from 1 to 16384");
    }

    #[test]
    fn targets_that_would_not_fit_are_a_diagnostic() {
        let huge = r#"fragment: "fs_main", size: (16000, 16000), format: "rgba32float""#;
        let passes: String = (0..4)
            .map(|n| format!(r#"(name: "p{n}", {huge}),"#))
            .collect();
        Project::with(&plain("1, 0, 0"), &format!("(passes: [{passes}])"))
            .run("render s.wgsl -o out.png")
            .expect(1, "error[limit]");
    }
}
