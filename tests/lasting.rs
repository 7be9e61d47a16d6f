//! Feedback and storage through previews, resizes, repeated frames and unrelated edits.

#![cfg(feature = "gpu")]

use std::sync::Arc;

use wgslive::render::{Downloader, Gpu, Pipeline, Renderer, Scene};
use wgslive::scene::Analyser;
use wgslive::scene::plan::{Frame, Plan, Request};
use wgslive::source::{Files, Role};

use crate::support::*;

/// One renderer that is shown one scene after another.
struct Run {
    gpu: Gpu,
    renderer: Renderer,
    size: [u32; 2],
    frames: u64,
    screen: usize,
}

impl Run {
    fn new() -> Self {
        let gpu = Gpu::headless(None).unwrap();
        Self {
            renderer: Renderer::new(&gpu),
            gpu,
            size: [16, 16],
            frames: 0,
            screen: 0,
        }
    }

    fn plan(&self, shader: &str, config: &str, probe: Option<String>) -> Arc<Plan> {
        let mut files = Files::default();
        files.provide("s.wgsl".as_ref(), Role::Shader, shader);
        files.provide(
            "s.ron".as_ref(),
            Role::Config,
            &format!("(srgb: false, {config})"),
        );
        let request = Request {
            probe,
            ..Request::new("s.wgsl", self.gpu.capabilities.clone())
        };
        let analysis = Analyser::default().analyse(&request, &mut files);
        analysis
            .plan
            .unwrap_or_else(|| panic!("{:#?}", analysis.diagnostics))
    }

    fn exact(&self, shader: &str, config: &str) -> Scene {
        Scene::exact(&self.gpu, self.plan(shader, config, None)).unwrap()
    }

    fn twin(&self, shader: &str) -> Scene {
        let plan = self.plan(shader, "", None);
        let compile = |pass: &wgslive::scene::plan::Pass| {
            let twin = pass
                .previews
                .iter()
                .find(|preview| preview.timing() == wgslive::scene::plan::Timing::Ahead)
                .and_then(|twin| twin.program(&self.gpu.capabilities));
            Pipeline::compile(&self.gpu, twin.as_ref().unwrap_or(&pass.exact))
        };
        let pipelines = plan
            .passes
            .iter()
            .map(|pass| compile(pass).unwrap())
            .collect();
        Scene::new(&self.gpu, plan, pipelines, None).unwrap()
    }

    fn advance(&mut self, scene: &Scene, frames: u64) {
        for _ in 0..frames {
            self.frames += 1;
            self.draw(scene, true);
        }
    }

    fn draw(&mut self, scene: &Scene, advance: bool) {
        let frame = Frame::at(self.frames - 1, 0.0, 60.0, self.size, scene.plan.camera);
        self.renderer.draw(scene, &frame, advance).unwrap();
        self.screen = scene.plan.screen;
    }

    fn picture(&self) -> Picture {
        let image = Downloader::new(&self.gpu)
            .whole(self.renderer.target(self.screen).unwrap())
            .unwrap();
        Picture(image::RgbaImage::from_raw(image.size[0], image.size[1], image.bytes).unwrap())
    }

    fn red(&self) -> u8 {
        self.picture().at(0, 0)[0]
    }
}

/// Red counts up by `step` in each frame, from the 10 that `init` sets.
fn counter(step: &str) -> String {
    format!(
        "struct Knobs {{ start: f32, // @default(10)\n glow: f32 }}
        @group(0) @binding(0) var<storage, read_write> count: f32;
        @group(0) @binding(1) var<uniform> knobs: Knobs;
        @compute @workgroup_size(1) fn init() {{ count = knobs.start; }}
        @compute @workgroup_size(1) fn add() {{ count += {step}; }}
        @fragment fn show() -> @location(0) vec4f {{ return vec4f(count / 255.0, knobs.glow, 0, 1); }}"
    )
}

#[test]
fn a_preview_shows_at_once_and_leaves_nothing_in_storage() {
    let mut run = Run::new();
    run.advance(&run.exact(&counter("1.0"), ""), 2);
    run.advance(&run.twin(&counter("20.0")), 3);
    assert_eq!(run.red(), 12 + 3 * 20);
    run.advance(&run.exact(&counter("20.0"), ""), 1);
    assert_eq!(
        run.red(),
        12 + 3 + 20,
        "the old code went on until the new was compiled"
    );
}

#[test]
fn a_preview_leaves_nothing_in_feedback() {
    let adding = |step: &str| {
        let declarations = "@group(0) @binding(0) var previous_frame: texture_2d<f32>;";
        fragment(
            declarations,
            &format!("return textureLoad(previous_frame, vec2u(p.xy), 0) + {step};"),
        )
    };
    let mut run = Run::new();
    run.advance(&run.exact(&adding("0.0"), ""), 1);
    run.advance(&run.twin(&adding("0.4")), 1);
    assert_eq!(run.red(), 102);
    run.advance(&run.exact(&adding("0.4"), ""), 1);
    assert_eq!(run.red(), 102);
}

#[test]
fn a_shown_value_leaves_nothing_in_feedback() {
    let adding = |mark: &str| {
        let declarations = "@group(0) @binding(0) var previous_frame: texture_2d<f32>;";
        let sum = "let sum = textureLoad(previous_frame, vec2u(p.xy), 0) + 20.0 / 255.0;";
        fragment(
            declarations,
            &format!("{sum}\n let rest = 1.0 - sum.x; {mark}\n return sum;"),
        )
    };
    for config in ["", r#"passes: [(fragment: "fs_main", scale: 0.5)]"#] {
        let mut run = Run::new();
        run.advance(&run.exact(&adding(""), config), 1);
        run.advance(&run.exact(&adding("// @show"), config), 2);
        assert_eq!(run.red(), 255 - 60, "{config}");
        run.advance(&run.exact(&adding(""), config), 1);
        assert_eq!(run.red(), 80, "{config}");
    }
}

#[test]
fn a_twin_takes_whole_powers_of_negative_numbers_as_the_exact_shader_does() {
    let declarations = "fn raise(x: vec3f, power: vec3f) -> vec3f { return pow(x, power); }";
    let body = "return vec4f(0.5 + raise(vec3f(-0.5, -0.5, 0.25) + 0.0 * p.x, vec3f(2.0, 3.0, 1.5)), 1.0);";
    let mut run = Run::new();
    run.advance(&run.twin(&fragment(declarations, body)), 1);
    assert_near(run.picture().center(), [191, 96, 159]);
}

#[test]
fn a_resize_stretches_feedback() {
    let declarations = "@group(0) @binding(0) var<uniform> frame: u32; @group(0) @binding(1) var backbuffer: texture_2d<f32>;";
    let body = "if frame == 0 { return vec4f(step(vec2f(0.5), uv), 1, 1); } return textureLoad(backbuffer, vec2u(p.xy), 0);";
    let mut run = Run::new();
    let scene = run.exact(&fragment(declarations, body), "");
    run.advance(&scene, 2);
    for (size, advance) in [([27, 16], true), ([10, 40], false), ([12, 12], true)] {
        run.size = size;
        run.draw(&scene, advance);
        let picture = run.picture();
        assert_eq!(
            [picture.at(0, 0), picture.at(size[0] - 1, 0)],
            [BLUE, [255, 0, 255]]
        );
        assert_eq!(picture.at(size[0] - 1, size[1] - 1), [255; 3]);
    }
}

#[test]
fn a_resize_keeps_a_buffer_and_a_storage_texture_that_evolve() {
    let shader = "@group(0) @binding(0) var<storage, read_write> count: u32;
        @group(0) @binding(1) var cells: texture_storage_2d<r32uint, read_write>;
        @compute @workgroup_size(1) fn init(@builtin(global_invocation_id) id: vec3u) { count = 0; textureStore(cells, id.xy, vec4u(0)); }
        @compute @workgroup_size(1) fn tick() { count += 1; }
        @compute @workgroup_size(1) fn grow(@builtin(global_invocation_id) id: vec3u) {
            textureStore(cells, id.xy, textureLoad(cells, id.xy) + count);
        }";
    let mut run = Run::new();
    let scene = run.exact(shader, "");
    run.advance(&scene, 3);
    run.size = [20, 9];
    run.advance(&scene, 1);
    assert_eq!(run.picture().at(19, 8), [1 + 2 + 3 + 4; 3]);
}

#[test]
fn a_texture_that_is_painted_once_is_painted_again_at_a_new_size() {
    let shader = "@group(0) @binding(0) var out: texture_storage_2d<rgba8unorm, write>;
        @compute @workgroup_size(1) fn setup(@builtin(global_invocation_id) id: vec3u) { textureStore(out, id.xy, vec4f(f32(id.x) / 255.0)); }";
    let mut run = Run::new();
    let scene = run.exact(shader, "");
    run.advance(&scene, 1);
    run.size = [40, 4];
    run.draw(&scene, false);
    assert_eq!(run.picture().at(39, 0), [39; 3]);
}

#[test]
fn a_set_up_runs_again_only_for_what_it_reads() {
    let mut run = Run::new();
    run.advance(&run.exact(&counter("1.0"), ""), 5);
    run.advance(
        &run.exact(&counter("1.0"), r#"uniforms: {"knobs": (glow: 1)}"#),
        1,
    );
    assert_eq!(run.red(), 16, "a field that it does not read");
    let other = "@group(1) @binding(0) var<storage, read_write> other: f32; @compute @workgroup_size(1) fn first() { other += 1.0; }";
    run.advance(&run.exact(&format!("{other}\n{}", counter("1.0")), ""), 1);
    assert_eq!(run.red(), 17, "another buffer");
    run.advance(
        &run.exact(&counter("1.0"), r#"uniforms: {"knobs": (start: 50)}"#),
        1,
    );
    assert_eq!(run.red(), 51);
}

#[test]
fn neither_a_probe_nor_a_repeated_frame_adds_to_storage() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> count: u32;";
    let shader = fragment(
        declarations,
        "if p.x + p.y < 1.5 { count += 1; } return vec4f(f32(count) / 255.0);",
    );
    let mut run = Run::new();
    let probed = Scene::exact(&run.gpu, run.plan(&shader, "", Some(String::new()))).unwrap();
    run.advance(&probed, 2);
    run.draw(&probed, false);
    run.advance(&probed, 1);
    assert_eq!(run.red(), 3);
}
