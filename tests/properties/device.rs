//! The properties of the analysis of which a device is the judge.

use fastrand::Rng;
use wgslive::internals::{Downloader, Frame, Gpu, Pipeline, Renderer, Scene, Step, seeds};

use super::analyse_for;
use super::mutation::Example;
use crate::support::fragment;

/// The bytes of the scene's first frame, at 16 by 16 pixels.
pub fn draw(gpu: &Gpu, scene: &Scene) -> Vec<u8> {
    let frame = Frame::at(0, 0.0, 60.0, [16, 16], scene.plan.camera);
    let mut renderer = Renderer::new(gpu);
    renderer.draw(scene, &frame, Step::Next).unwrap();
    let picture = renderer.target(scene.plan.screen).unwrap();
    Downloader::new(gpu).whole(picture).unwrap().bytes
}

/// The window and `check` share the analysis, so only the device could tell them apart.
#[test]
fn what_check_passes_the_device_takes() {
    let gpu = Gpu::headless(None).unwrap();
    let mut passed = 0;
    for seed in seeds(250) {
        let example = Example::mutated(&mut Rng::with_seed(seed));
        let analysis = analyse_for(&example.shader, &example.config, gpu.capabilities.clone());
        let Some(plan) = analysis.plan else {
            continue;
        };
        if let Err(error) = Scene::exact(&gpu, plan) {
            panic!("seed {seed}: {error}");
        }
        passed += 1;
    }
    assert!(passed > 20, "only {passed} examples reached the device");
}

/// Each of these holds float literals in another way.
const DECLARATIONS: &str = "
    const TYPED: f32 = 0.3;
    const LOOSE = -0.7;
    const PAIR = vec2f(0.1, 0.9);
    fn helper(y: f32) -> f32 {
        var sum = vec2f(0.2, y);
        for (var i = 0.0; i < 2.5; i += 1.0) { sum.x += sum.y * 0.1; }
        return sum.x;
    }";

/// A random `f32` expression that nests this deep.
fn expression(random: &mut Rng, depth: u32) -> String {
    let number = format!("{:.3}", random.f32() * 2.0 - 1.0);
    if depth == 0 {
        let leaves = [
            "uv.x", "uv.y", "x", "TYPED", "LOOSE", "PAIR.y", &number, &number,
        ];
        return random.choice(leaves).unwrap().into();
    }
    let a = expression(random, depth - 1);
    let b = expression(random, depth - 1);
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

fn random_shader(random: &mut Rng) -> String {
    let [x, red, green] = [2, 3, 3].map(|depth| expression(random, depth));
    let body = format!(
        "var x = 0.5;
        x = {x};
        while x > 0.9 {{ x -= 0.5; }}
        return 0.5 + 0.4 * sin(vec4f({red}, {green}, 0.0, 1.0));"
    );
    fragment(DECLARATIONS, &body)
}

#[test]
fn the_twin_agrees_with_the_exact_pipeline() {
    let gpu = Gpu::headless(None).unwrap();
    for seed in seeds(15) {
        let shader = random_shader(&mut Rng::with_seed(seed));
        let analysis = analyse_for(&shader, "(srgb: false)", gpu.capabilities.clone());
        let Some(plan) = analysis.plan else {
            panic!("seed {seed} gives no plan: {shader}");
        };
        // The twin is the last of a pass's previews.
        let twin = plan.passes[0].previews.last().unwrap();
        let program = twin.program(&gpu.capabilities).unwrap();
        let pipeline = Pipeline::compile(&gpu, &program).unwrap();

        let exact_scene = Scene::exact(&gpu, plan.clone()).unwrap();
        let twin_scene = Scene::new(&gpu, plan, vec![pipeline], None).unwrap();
        let exact_bytes = draw(&gpu, &exact_scene);
        for (exact, twin) in exact_bytes.into_iter().zip(draw(&gpu, &twin_scene)) {
            assert!(exact.abs_diff(twin) <= 1, "seed {seed}: {shader}");
        }
    }
}
