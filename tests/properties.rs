//! Seeded properties of the analysis. `WGSLIVE_ROUNDS` multiplies the rounds, which makes these the fuzzers.

#![cfg(feature = "gpu")]

use std::sync::Arc;
use wgslive::diagnostic::Code;

use wgslive::render::{Downloader, Gpu, Pipeline, Renderer, Scene};
use wgslive::scene::plan::{Frame, Request};
use wgslive::scene::{Analyser, Analysis};
use wgslive::shader::Capabilities;
use wgslive::source::{Files, Role, Source};

use crate::support::*;

const EXAMPLES: [(&str, &str); 5] = [
    (LIGHTS_WGSL, LIGHTS_RON),
    (
        include_str!("../shaders/pbr.wgsl"),
        include_str!("../config/pbr.ron"),
    ),
    (
        include_str!("../shaders/march.wgsl"),
        include_str!("../config/march.ron"),
    ),
    (
        include_str!("../shaders/feedback.wgsl"),
        include_str!("../config/feedback.ron"),
    ),
    (
        include_str!("../shaders/particles.wgsl"),
        include_str!("../config/particles.ron"),
    ),
];

pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("WGSLIVE_ROUNDS").map_or(1, |factor| factor.parse().unwrap())
}

pub fn analyse_for(shader: &str, config: &str, capabilities: Capabilities) -> Analysis {
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, shader);
    files.provide("s.ron".as_ref(), Role::Config, config);
    Analyser::default().analyse(&Request::new("s.wgsl", capabilities), &mut files)
}

pub fn analyse(shader: &str, config: &str) -> Analysis {
    analyse_for(shader, config, Capabilities::desktop())
}

pub fn draw(gpu: &Gpu, scene: &Scene) -> Vec<u8> {
    let mut renderer = Renderer::new(gpu);
    renderer
        .draw(
            scene,
            &Frame::at(0, 0.0, 60.0, [16, 16], scene.plan.camera),
            true,
        )
        .unwrap();
    Downloader::new(gpu)
        .whole(renderer.target(scene.plan.screen).unwrap())
        .unwrap()
        .bytes
}

/// The slips of typing: a piece lost, doubled or moved, or a stray one put in.
fn mutate(text: &str, random: &mut fastrand::Rng) -> String {
    let strays = [
        "(",
        ")",
        "{",
        "}",
        "[[",
        "<",
        ">",
        ",",
        ";",
        ":",
        "::",
        "\"",
        "@",
        "#",
        "/*",
        "//",
        "\n#if\n",
        "é",
        "0",
        "-1",
        "4294967295",
        "1e38",
        "u32",
        "vec4f",
        "// @show\n",
        "// @default(",
        "// @range(1)\n",
        "@size(64)",
        "None",
        "import package::",
    ];
    let mut pieces: Vec<_> = text
        .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
        .flat_map(|piece| {
            <[_; 2]>::from(piece.split_at(piece.floor_char_boundary(piece.len() - 1)))
        })
        .filter(|piece| !piece.is_empty())
        .collect();
    for _ in 0..random.usize(1..3) {
        let (at, other) = (
            random.usize(..pieces.len()),
            pieces[random.usize(..pieces.len())],
        );
        match random.u8(..6) {
            0 if pieces.len() > 1 => pieces[at] = " ",
            1 => pieces.insert(at, random.choice(strays).unwrap()),
            2 => pieces[at] = random.choice(strays).unwrap(),
            3 => pieces.truncate(at + 1),
            _ => pieces[at] = other,
        }
    }
    pieces.concat()
}

#[track_caller]
fn assert_sound(analysis: &Analysis, seed: u64) {
    assert_eq!(
        analysis.plan.is_none(),
        wgslive::diagnostic::has_errors(&analysis.diagnostics),
        "seed {seed}"
    );
    for diagnostic in &analysis.diagnostics {
        assert!(
            diagnostic.code != Code::Internal
                && diagnostic.path().is_some()
                && diagnostic.json()["rendered"] != "",
            "seed {seed}: {diagnostic}"
        );
    }
}

#[test]
fn mutated_shaders_and_configs_give_a_plan_or_a_placed_error() {
    for seed in rounds(300) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (shader, config) = random.choice(EXAMPLES).unwrap();
        let analysis = if random.bool() {
            analyse(&mutate(shader, &mut random), config)
        } else {
            analyse(shader, &mutate(config, &mut random))
        };
        assert_sound(&analysis, seed);
    }
}

#[test]
fn the_scanners_take_any_text() {
    let rust = "use glam::{Vec3 as V, *}; const N: usize = 2 + 1; type T<A = f32> = [A; N]; m! { #[repr(C, align(16))] struct A<const K: usize = 1> { a: T, b: [V; K], c: B } }
        #[derive(ShaderType)] #[repr(C)] struct B { #[shader(size(16))] x: f32, #[cfg(a)] y: Vec<u32> } mod m { use super::*; enum E {} }
        #[repr(C)] struct C { color: [f32; 3], _pad: u8, lights: [V; 2], ambient: u32 }";
    for seed in rounds(600) {
        let mut random = fastrand::Rng::with_seed(seed);
        let text = mutate(random.choice(EXAMPLES).unwrap().0, &mut random);
        for one in wgslive::shader::declared_structs(&Source::new("s.wgsl", &text)) {
            assert!(
                text.contains(one.name.text())
                    && !one.layout.is_err_and(|reason| reason.contains("failed on")),
                "seed {seed}"
            );
        }
        let mut files = Files::default();
        files.provide("a.rs".as_ref(), Role::Rust, &mutate(rust, &mut random));
        let options = wgslive::rust::RustOptions {
            paths: vec!["a.rs".into()],
            ..Default::default()
        };
        let index = wgslive::rust::Gatherer::default()
            .index(&options, &mut files)
            .unwrap();
        assert!(
            index
                .problems
                .iter()
                .all(|problem| problem.code != Code::Internal),
            "seed {seed}"
        );
        // With this partner the structs differ, so the findings and their fixes are made too.
        let pairs = ["Light=C", "LightUniforms=C", "Material=C", "Params=C"]
            .map(|pair| pair.parse().unwrap());
        let outline = wgslive::shader::Outline::of(&Source::new("s.wgsl", &text));
        for finding in wgslive::rust::Auditor::default()
            .audit(&[outline], &index, &pairs)
            .diagnostics
        {
            assert!(
                finding.code != Code::Internal && finding.path().is_some(),
                "seed {seed}: {finding}"
            );
        }
        let mut measurer = wgslive::rust::types::Measurer::new(&index.project);
        for layout in index
            .project
            .structs(true)
            .filter_map(|id| measurer.layout(id, wgslive::layout::Rules::ReprC).ok())
        {
            assert!(
                layout
                    .fields()
                    .iter()
                    .all(|field| field.end() <= layout.size),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn what_check_passes_the_device_takes() {
    let gpu = Gpu::headless(None).unwrap();
    let mut passed = 0;
    for seed in rounds(250) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (shader, config) = random.choice(EXAMPLES).unwrap();
        let (shader, config) = if random.bool() {
            (mutate(shader, &mut random), config.into())
        } else {
            (shader.into(), mutate(config, &mut random))
        };
        // The window and `check` share the analysis, so only the device could tell them apart.
        let Some(plan) = analyse_for(&shader, &config, gpu.capabilities.clone()).plan else {
            continue;
        };
        Scene::exact(&gpu, plan).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        passed += 1;
    }
    assert!(passed > 20);
}

fn expression(random: &mut fastrand::Rng, depth: u32) -> String {
    let number = format!("{:.3}", random.f32() * 2.0 - 1.0);
    if depth == 0 {
        return random
            .choice([
                "uv.x", "uv.y", "x", "TYPED", "LOOSE", "PAIR.y", &number, &number,
            ])
            .unwrap()
            .into();
    }
    let (a, b) = (expression(random, depth - 1), expression(random, depth - 1));
    match random.u8(..7) {
        0 => format!("({a} + {b})"),
        1 => format!("({a} * {b})"),
        2 => format!("sin({a} + {number})"),
        3 => format!("mix({a}, {b}, x * {number})"),
        4 => format!("dot(vec2f({a}, x), vec2f({b}))"),
        5 => format!("helper({a})"),
        _ => format!("max({a}, {b})"),
    }
}

#[test]
fn the_twin_agrees_with_the_exact_pipeline() {
    let gpu = Gpu::headless(None).unwrap();
    for seed in rounds(15) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let declarations = "const TYPED: f32 = 0.3; const LOOSE = -0.7; const PAIR = vec2f(0.1, 0.9);
            fn helper(y: f32) -> f32 { var sum = vec2f(0.2, y); for (var i = 0.0; i < 2.5; i += 1.0) { sum.x += sum.y * 0.1; } return sum.x; }";
        let body = format!(
            "var x = 0.5; x = {}; while x > 0.9 {{ x -= 0.5; }} return 0.5 + 0.4 * sin(vec4f({}, {}, 0.0, 1.0));",
            expression(random, 2),
            expression(random, 3),
            expression(random, 3)
        );
        let plan = analyse_for(
            &fragment(declarations, &body),
            "(srgb: false)",
            gpu.capabilities.clone(),
        )
        .plan
        .unwrap_or_else(|| panic!("{body}"));
        let twin = Pipeline::compile(
            &gpu,
            &plan.passes[0]
                .previews
                .last()
                .unwrap()
                .program(&gpu.capabilities)
                .unwrap(),
        )
        .unwrap();
        let (exact, twin) = (
            Scene::exact(&gpu, Arc::clone(&plan)).unwrap(),
            Scene::new(&gpu, plan, vec![twin], None).unwrap(),
        );
        assert!(
            draw(&gpu, &exact)
                .iter()
                .zip(draw(&gpu, &twin))
                .all(|(a, b)| a.abs_diff(b) <= 1),
            "seed {seed}: {body}"
        );
    }
}
