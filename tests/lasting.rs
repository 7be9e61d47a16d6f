//! Feedback and storage through previews, resizes, repeated frames and unrelated edits.

#![cfg(feature = "gpu")]

use std::sync::Arc;

use wgslive::internals::{
    Analyser, Downloader, Files, Frame, Gpu, Pass, Pipeline, Plan, Renderer, Request, Role, Scene,
    Step, Timing,
};

use crate::support::*;

/// One renderer that is shown one scene after another.
struct Run {
    gpu: Gpu,
    renderer: Renderer,
    size: [u32; 2],
    frames_drawn: u64,
    /// The target that the last scene shows.
    screen: usize,
}

impl Run {
    fn new() -> Self {
        let gpu = Gpu::headless(None).unwrap();
        Self {
            renderer: Renderer::new(&gpu),
            gpu,
            size: [16, 16],
            frames_drawn: 0,
            screen: 0,
        }
    }

    fn request(&self) -> Request {
        Request::new("s.wgsl", self.gpu.capabilities.clone())
    }

    /// A scene with its exact pipelines. `settings` are keys of the config.
    fn exact(&self, shader: &str, settings: &str) -> Scene {
        Scene::exact(&self.gpu, plan(shader, settings, &self.request())).unwrap()
    }

    /// A scene that also runs its last pass a second time, for the probe.
    fn probed(&self, shader: &str) -> Scene {
        let request = Request {
            probe: Some(String::new()),
            ..self.request()
        };
        Scene::exact(&self.gpu, plan(shader, "", &request)).unwrap()
    }

    /// A scene in which each pass that has a twin is drawn by that.
    fn twin(&self, shader: &str) -> Scene {
        let plan = plan(shader, "", &self.request());
        let passes = plan.passes.iter();
        let pipelines = passes.map(|pass| self.compile_twin(pass)).collect();
        Scene::new(&self.gpu, plan, pipelines, None).unwrap()
    }

    fn compile_twin(&self, pass: &Pass) -> Arc<Pipeline> {
        let mut previews = pass.previews.iter();
        let program = match previews.find(|preview| preview.timing() == Timing::Ahead) {
            Some(twin) => twin.program(&self.gpu.capabilities).unwrap(),
            None => pass.exact.clone(),
        };
        Pipeline::compile(&self.gpu, &program).unwrap()
    }

    fn advance(&mut self, scene: &Scene, frames: u64) {
        for _ in 0..frames {
            self.frames_drawn += 1;
            self.draw(scene, Step::Next);
        }
    }

    /// Draws the last frame again, as a paused window does.
    fn repeat(&mut self, scene: &Scene) {
        self.draw(scene, Step::Repeat);
    }

    fn draw(&mut self, scene: &Scene, step: Step) {
        let frame = Frame::at(
            self.frames_drawn - 1,
            0.0,
            60.0,
            self.size,
            scene.plan.camera,
        );
        self.renderer.draw(scene, &frame, step).unwrap();
        self.screen = scene.plan.screen;
    }

    fn picture(&self) -> Picture {
        let texture = self.renderer.target(self.screen).unwrap();
        let image = Downloader::new(&self.gpu).whole(texture).unwrap();
        let [width, height] = image.size;
        Picture(image::RgbaImage::from_raw(width, height, image.bytes).unwrap())
    }

    /// The red of the first pixel.
    fn red(&self) -> u8 {
        let [red, _, _] = self.picture().at(0, 0);
        red
    }
}

/// With no sRGB, a byte of the picture is just 255 times what the shader returns.
fn plan(shader: &str, settings: &str, request: &Request) -> Arc<Plan> {
    let config = format!("(srgb: false, {settings})");
    let mut files = Files::default();
    files.provide("s.wgsl".as_ref(), Role::Shader, shader);
    files.provide("s.ron".as_ref(), Role::Config, &config);
    let analysis = Analyser::default().analyse(request, &mut files);
    match analysis.plan {
        Some(plan) => plan,
        None => panic!("{:#?}", analysis.diagnostics),
    }
}

/// A shader whose red counts up by `step` in each frame, from the 10 that `init` sets.
fn counter(step: &str) -> String {
    format!(
        "struct Knobs {{
            start: f32, // @default(10)
            glow: f32,
        }}
        @group(0) @binding(0) var<storage, read_write> count: f32;
        @group(0) @binding(1) var<uniform> knobs: Knobs;
        @compute @workgroup_size(1) fn init() {{ count = knobs.start; }}
        @compute @workgroup_size(1) fn add() {{ count += {step}; }}
        @fragment fn show() -> @location(0) vec4f {{
            return vec4f(count / 255.0, knobs.glow, 0, 1);
        }}"
    )
}

/// A fragment stage whose body can read the pixel's colour in the last frame as `before`.
fn with_feedback(body: &str) -> String {
    fragment(
        "@group(0) @binding(0) var previous_frame: texture_2d<f32>;",
        &format!("let before = textureLoad(previous_frame, vec2u(p.xy), 0);\n{body}"),
    )
}

#[test]
fn a_preview_shows_at_once_and_leaves_nothing_in_storage() {
    let mut run = Run::new();
    run.advance(&run.exact(&counter("1.0"), ""), 2);
    run.advance(&run.twin(&counter("20.0")), 3);
    assert_eq!(run.red(), 12 + 3 * 20);

    // The old code has gone on for those three frames, until the new code was compiled.
    run.advance(&run.exact(&counter("20.0"), ""), 1);
    assert_eq!(run.red(), 12 + 3 + 20);
}

#[test]
fn a_preview_leaves_nothing_in_feedback() {
    let adding = |step: &str| with_feedback(&format!("return before + {step};"));
    let mut run = Run::new();
    run.advance(&run.exact(&adding("0.0"), ""), 1);
    run.advance(&run.twin(&adding("0.4")), 1);
    assert_eq!(run.red(), 102);
    run.advance(&run.exact(&adding("0.4"), ""), 1);
    assert_eq!(run.red(), 102);
}

#[test]
fn a_shown_value_leaves_nothing_in_feedback() {
    let adding_20 = |mark: &str| {
        with_feedback(&format!(
            "let sum = before + 20.0 / 255.0;
            let rest = 1.0 - sum.x; {mark}
            return sum;"
        ))
    };
    for settings in ["", r#"passes: [(fragment: "fs_main", scale: 0.5)]"#] {
        let mut run = Run::new();
        run.advance(&run.exact(&adding_20(""), settings), 1);
        run.advance(&run.exact(&adding_20("// @show"), settings), 2);
        assert_eq!(run.red(), 255 - 3 * 20, "with ({settings})");
        run.advance(&run.exact(&adding_20(""), settings), 1);
        assert_eq!(run.red(), 4 * 20, "with ({settings})");
    }
}

#[test]
fn a_twin_takes_whole_powers_of_negative_numbers_as_the_exact_shader_does() {
    let shader = fragment(
        "fn raise(x: vec3f, power: vec3f) -> vec3f { return pow(x, power); }",
        "let bases = vec3f(-0.5, -0.5, 0.25) + 0.0 * p.x;
        return vec4f(0.5 + raise(bases, vec3f(2.0, 3.0, 1.5)), 1.0);",
    );
    let mut run = Run::new();
    run.advance(&run.twin(&shader), 1);
    assert_near(run.picture().center(), [191, 96, 159]);
}

#[test]
fn a_resize_stretches_feedback() {
    let paints_quarters_once = fragment(
        "@group(0) @binding(0) var<uniform> frame: u32;
        @group(0) @binding(1) var backbuffer: texture_2d<f32>;",
        "if frame == 0 { return vec4f(step(vec2f(0.5), uv), 1, 1); }
        return textureLoad(backbuffer, vec2u(p.xy), 0);",
    );
    let mut run = Run::new();
    let scene = run.exact(&paints_quarters_once, "");
    run.advance(&scene, 2);
    for (size @ [width, height], step) in [
        ([27, 16], Step::Next),
        ([10, 40], Step::Repeat),
        ([12, 12], Step::Next),
    ] {
        run.size = size;
        run.draw(&scene, step);
        let picture = run.picture();
        assert_eq!(picture.at(0, 0), BLUE, "at {size:?}");
        assert_eq!(picture.at(width - 1, 0), [255, 0, 255], "at {size:?}");
        assert_eq!(picture.at(width - 1, height - 1), [255; 3], "at {size:?}");
    }
}

#[test]
fn a_resize_keeps_a_buffer_and_a_storage_texture_that_evolve() {
    let shader = "@group(0) @binding(0) var<storage, read_write> count: u32;
        @group(0) @binding(1) var cells: texture_storage_2d<r32uint, read_write>;
        @compute @workgroup_size(1) fn init(@builtin(global_invocation_id) id: vec3u) {
            count = 0;
            textureStore(cells, id.xy, vec4u(0));
        }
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
        @compute @workgroup_size(1) fn setup(@builtin(global_invocation_id) id: vec3u) {
            textureStore(out, id.xy, vec4f(f32(id.x) / 255.0));
        }";
    let mut run = Run::new();
    let scene = run.exact(shader, "");
    run.advance(&scene, 1);
    run.size = [40, 4];
    run.repeat(&scene);
    assert_eq!(run.picture().at(39, 0), [39; 3]);
}

#[test]
fn a_set_up_runs_again_only_for_what_it_reads() {
    let shader = counter("1.0");
    let mut run = Run::new();
    run.advance(&run.exact(&shader, ""), 5);

    run.advance(&run.exact(&shader, r#"uniforms: {"knobs": (glow: 1)}"#), 1);
    assert_eq!(
        run.red(),
        16,
        "after an edit to a field that it does not read"
    );

    let other_buffer = "@group(1) @binding(0) var<storage, read_write> other: f32;
        @compute @workgroup_size(1) fn first() { other += 1.0; }";
    run.advance(&run.exact(&format!("{other_buffer}\n{shader}"), ""), 1);
    assert_eq!(run.red(), 17, "after another buffer is added");

    run.advance(
        &run.exact(&shader, r#"uniforms: {"knobs": (start: 50)}"#),
        1,
    );
    assert_eq!(run.red(), 51, "after an edit to the field that it reads");
}

#[test]
fn neither_a_probe_nor_a_repeated_frame_adds_to_storage() {
    let counts_frames = fragment(
        "@group(0) @binding(0) var<storage, read_write> count: u32;",
        "if p.x + p.y < 1.5 { count += 1; }
        return vec4f(f32(count) / 255.0);",
    );
    let mut run = Run::new();
    let scene = run.probed(&counts_frames);
    run.advance(&scene, 2);
    run.repeat(&scene);
    run.advance(&scene, 1);
    assert_eq!(run.red(), 3);
}
