//! Inputs past the limits, files as people save them, hostile text, and a lost device.

#![cfg(feature = "gpu")]

use std::sync::mpsc;
use wgslive::diagnostic::Code;

use wgslive::render::Player;
use wgslive::render::{Downloader, Gpu};
use wgslive::scene::plan::{Frame, Request};

use crate::support::*;

/// Within 4 GB of address space.
fn capped(project: &Project, arguments: &str) -> Output {
    finish(
        project
            .program("sh")
            .args(["-c", "ulimit -v 4000000; exec \"$0\" \"$@\""])
            .arg(binary())
            .args(arguments.split_whitespace()),
    )
}

#[test]
fn deep_and_huge_inputs_are_refused() {
    let explosive: String = (1..40)
        .map(|i| {
            format!(
                "fn g{i}(x: f32) -> f32 {{ return g{0}(x) + g{0}(x + 1.0); }}\n",
                i - 1
            )
        })
        .collect();
    let nested: String = (1..5000)
        .map(|i| format!("struct S{i} {{ a: S{} }}\n", i - 1))
        .collect();
    let cases = [
        (
            "s.wgsl",
            fragment("", &format!("return p{};", " + p".repeat(20_000))),
            "more than 4000 operators",
        ),
        (
            "s.wgsl",
            fragment(
                "",
                &format!(
                    "if p.x < 0 {{}}{} return p;",
                    " else if p.x < 1 {}".repeat(20_000)
                ),
            ),
            "more than 500 branches",
        ),
        (
            "s.wgsl",
            fragment(
                "",
                &format!("return {}p{};", "(".repeat(50_000), ")".repeat(50_000)),
            ),
            "brackets nest",
        ),
        (
            "s.wgsl",
            fragment(
                "",
                "var a: array<f32, 100000000>; return vec4f(a[u32(p.x)]);",
            ),
            "bytes in variables",
        ),
        (
            "s.wgsl",
            fragment(
                "@group(0) @binding(0) var<storage> a: array<vec4f, 100000000>;",
                "return a[0];",
            ),
            "takes 1600000000 bytes",
        ),
        (
            "s.wgsl",
            fragment(
                &format!("fn g0(x: f32) -> f32 {{ return x; }}\n{explosive}"),
                "return vec4f(g39(p.x));",
            ),
            "with its calls written out",
        ),
        (
            "s.wgsl",
            fragment(
                &format!(
                    "struct S0 {{ a: vec4f }}\n{nested}@group(0) @binding(0) var<uniform> u: S4999;"
                ),
                "let v = u; return p;",
            ),
            "nest",
        ),
        (
            "s.wgsl",
            (1..40).fold("const c0 = 1.0;".into(), |text, i| {
                format!("{text}const c{i} = array(c{0}, c{0});", i - 1)
            }),
            "written out, this has",
        ),
        (
            "s.ron",
            r#"(passes: [(compute: "c", workgroups: (65535, 65535))])"#.into(),
            "4 million workgroups",
        ),
        (
            "s.wgsl",
            fragment("", &"_ = p;\n".repeat(100_001)),
            "more than 100000 statements",
        ),
        ("s.wgsl", " ".repeat(9 << 20), "larger than 8 MiB"),
        ("s.ron", "[".repeat(100_000), "nests more than 128"),
        (
            "s.ron",
            format!("(passes: [{}])", "(fragment: \"fs_main\"),".repeat(65)),
            "more than 64 passes",
        ),
        ("s.json", "[".repeat(100_000), "config-syntax"),
    ];
    for (name, text, expected) in cases {
        let project = Project::new(&[("s.wgsl", &plain("1, 0, 0")), (name, &text)]);
        let output = capped(&project, "check s.wgsl").expect(1, expected);
        assert!(
            output.stdout.len() < 5000,
            "the message for {expected:?} is {} bytes",
            output.stdout.len()
        );
    }
    Project::with(&plain("1, 0, 0"), "()")
        .run("render s.wgsl -o out.png --size 99999x9")
        .expect(2, "a side is from 1 to 16384");
}

#[test]
fn what_is_just_within_the_limits_is_drawn() {
    let body = format!(
        "var y = 0.0; if p.x < 0 {{}}{} return vec4f(0, y, 0, 1) + 0.0 * (p{});",
        " else if p.x < -1 { y = 0.5; }".repeat(490) + " else { y = 1.0; }",
        " + p".repeat(3900)
    );
    assert_eq!(
        Project::with(&fragment("", &body), "()")
            .render("")
            .center(),
        GREEN
    );
}

#[test]
fn deep_rust_is_a_warning() {
    for deep in [
        format!(
            "const A: u32 = {}1{};",
            "(".repeat(50_000),
            ")".repeat(50_000)
        ),
        format!("const A: u32 = 1{};", " + 1".repeat(200_000)),
        format!("type A = {}u8;", "V<u8, ".repeat(100_000)),
    ] {
        let files = [
            (
                "s.wgsl",
                "struct A { x: f32 } @group(0) @binding(0) var<uniform> a: A;",
            ),
            ("deep.rs", &deep),
            ("a.rs", "#[repr(C)] struct A { x: f32 }"),
        ];
        capped(&Project::new(&files), "check s.wgsl --rust .")
            .expect(0, "layout-rust-limit")
            .expect(0, "1 match");
    }
}

#[test]
fn a_small_image_that_declares_a_huge_size_and_a_pipe_are_refused() {
    let project = Project::with(LIGHTS_WGSL, r#"(textures: {"diffuse_tex": "a.hdr"})"#);
    project.write(
        "a.hdr",
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n",
    );
    capped(&project, "check s.wgsl").expect(1, "is 16000 by 16000 pixels");
    finish(project.program("mkfifo").arg("pipe.wgsl")).expect(0, "");
    capped(&project, "check pipe.wgsl").expect(1, "not a regular file");
    capped(&project, "check s.wgsl --config /dev/zero").expect(1, "not a regular file");
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let files = [
        ("мой s.WGSL", format!("// é 光\n{LIGHTS_WGSL}")),
        ("a b.JSON", r#"{"mesh": "à.OBJ", "ambient": 0.5}"#.into()),
        ("à.OBJ", crate::assets::SQUARE_OBJ.into()),
        (
            "ü.RS",
            "// ü\n#[repr(C)]\nstruct CameraUniforms {\n    view_proj: [[f32; 4]; 3],\n}".into(),
        ),
    ];
    let forms: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").replace("  ", "\t\t").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let results = forms.map(|form| {
        let project = Project::new(&[]);
        files
            .iter()
            .for_each(|(name, text)| project.write(name, form(text)));
        let names = ["мой s.WGSL", "--config", "a b.JSON"];
        finish(
            project
                .command("render -o out.png --size 32x32")
                .args(names),
        )
        .expect(0, "wrote");
        let finding = finish(project.command("check --rust . --format short").args(names))
            .expect(1, "мой s.WGSL:8:5: error[layout-mismatch]");
        (project.picture("out.png"), finding.stdout)
    });
    assert!(results.iter().all(|result| *result == results[0]));
    let project = Project::new(&[]);
    project.write("s.wgsl", b"// caf\xe9\nfn f() {}");
    project.run("check s.wgsl").expect(0, "0 errors");
    project.write("s.wgsl", b"f\0n\0");
    project
        .run("check s.wgsl")
        .expect(1, "UTF-16 without a byte-order mark");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = Project::new(&[
        (
            "a\x1b]0;x\x07.wgsl",
            "fn f() { // \x1b[2J \u{9b}\n\x1b[31m }",
        ),
        ("s.wgsl", LIGHTS_WGSL),
        ("s.ron", "(mesh: \"\\u{1b}[2J.obj\")"),
    ]);
    for arguments in [
        "check .",
        "check . --format short",
        "check . --format json",
        "render s.wgsl -o out.png",
        "layout a\x1b]0;x\x07.wgsl",
        "check \x1b[2J",
    ] {
        // With colours forced, nothing is stripped on the way out.
        let output = finish(
            project
                .command(arguments)
                .env_remove("NO_COLOR")
                .env("CLICOLOR_FORCE", "1"),
        );
        let text = output.stdout + &output.stderr;
        assert!(
            !text.is_empty()
                && !["\x1b[2J", "\x1b]", "\x07", "\u{9b}"]
                    .iter()
                    .any(|escape| text.contains(escape)),
            "{arguments:?}: {text:?}"
        );
    }
}

#[test]
fn a_panic_in_a_library_becomes_a_diagnostic() {
    let error = wgslive::diagnostic::contain::<()>("naga", "s.wgsl".as_ref(), || {
        panic!("index out of bounds")
    })
    .unwrap_err();
    assert_eq!(
        error.short(),
        "s.wgsl:1:1: error[internal]: naga failed on `s.wgsl`"
    );
}

#[test]
fn a_lost_device_is_replaced_and_its_shader_set_aside() {
    let project = Project::with(&plain("1, 0, 0"), "()");
    let (gpu, (wake, woken)) = (Gpu::headless(None).unwrap(), mpsc::channel());
    let request = Request::new(project.path("s.wgsl"), gpu.capabilities.clone());
    let mut player = Player::start(gpu, request, Default::default(), move || {
        wake.send(()).unwrap_or_default()
    });
    let play_until = |player: &mut Player, color: [u8; 3], errors: usize| loop {
        woken.recv_timeout(PATIENCE).unwrap();
        player.receive();
        let frame = player
            .plan()
            .map(|plan| Frame::at(0, 0.0, 60.0, [4, 4], plan.camera));
        let is_drawn = frame.is_some_and(|frame| player.draw(&frame, true));
        player.take_news();
        if is_drawn
            && Downloader::new(&player.gpu)
                .whole(player.picture().unwrap())
                .unwrap()
                .bytes[..3]
                == color
            && player.diagnostics.len() == errors
        {
            break;
        }
    };
    play_until(&mut player, RED, 0);
    project.save("s.wgsl", &plain("0, 1, 0"));
    play_until(&mut player, GREEN, 0);
    player.gpu.device.destroy();
    player.gpu.wait();
    assert!(player.gpu.is_lost());
    let recover = |player: Player| {
        let lost = player.gpu.presence();
        assert!(lost.is_held());
        let open = |_| {
            assert!(
                !lost.is_held(),
                "DirectX 12 opens no new device while anything holds the lost one"
            );
            Ok((Gpu::headless(None).unwrap(), ()))
        };
        player.recover(open).map(|(player, ())| player)
    };
    player = recover(player).unwrap();
    play_until(&mut player, RED, 1);
    assert_eq!(player.diagnostics[0].code, Code::DeviceLost);
    project.save("s.ron", "(ambient: 1)");
    play_until(&mut player, RED, 1);
    project.save("s.wgsl", &plain("0, 0, 1"));
    play_until(&mut player, BLUE, 0);
    player.gpu.name = "The first adapter".into();
    player = recover(player).unwrap();
    assert!(
        player
            .take_news()
            .unwrap()
            .notices
            .iter()
            .any(|notice| notice.starts_with("The first adapter could not be opened again"))
    );
    let failure = recover(player).and_then(recover).err();
    assert_eq!(
        failure.unwrap(),
        "the GPU keeps being reset; check its driver"
    );
}

#[test]
fn targets_that_would_not_fit_are_a_diagnostic() {
    let passes: String = (0..4)
        .map(|i| format!("(name: \"p{i}\", fragment: \"fs_main\", size: (16000, 16000), format: \"rgba32float\"),"))
        .collect();
    Project::with(&plain("1, 0, 0"), &format!("(passes: [{passes}])"))
        .run("render s.wgsl -o out.png")
        .expect(1, "error[limit]");
}
