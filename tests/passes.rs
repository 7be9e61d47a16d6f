//! Several passes, feedback, depth and compute.

#![cfg(feature = "gpu")]

use crate::support::*;

#[test]
fn a_pass_reads_this_frame_of_an_earlier_one_and_the_last_frame_of_its_own() {
    let add = "@group(0) @binding(0) var sum: texture_2d<f32>;
        @fragment fn add(@builtin(position) p: vec4f) -> @location(0) vec4f {
            return textureLoad(sum, vec2u(p.xy), 0) + 100.0;
        }";
    let show = "@group(2) @binding(0) var any_name: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f {
            let sum = textureLoad(any_name, vec2(0), 0).x;
            let width = f32(textureDimensions(any_name).x);
            return vec4f(sum / 2550.0, width / 255.0, 0, 1);
        }";
    let config = r#"(srgb: false, passes: [
        (name: "sum", fragment: "add", scale: 0.5, format: "rgba32float"),
        (fragment: "show.wgsl", textures: {"any_name": "sum"}),
    ])"#;
    let project = Project::new(&[("s.wgsl", add), ("show.wgsl", show), ("s.ron", config)]);
    assert_eq!(project.render("--frames 4..5").center(), [50, 16, 0]);
    project.run("check .").expect(0, "0 errors");
}

/// The colour after a faint red triangle is drawn onto blue, by a pass with these keys.
fn red_onto_blue(keys: &str) -> [u8; 3] {
    let shader = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3))[i], 0, 1);
        }
        @fragment fn base() -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }
        @fragment fn over() -> @location(0) vec4f { return vec4f(0.2, 0, 0, 0.5); }";
    let config = format!(
        r#"(srgb: false, passes: [
            (fragment: "base"),
            (vertex: "vs", fragment: "over", onto: "base", {keys}),
        ])"#
    );
    Project::with(shader, &config).render("").center()
}

#[test]
fn a_pass_blends_as_told() {
    assert_near(
        red_onto_blue(r#"blend: "add", instances: 3"#),
        [153, 0, 255],
    );
    assert_near(
        red_onto_blue(r#"blend: "alpha", cull: "back""#),
        [26, 0, 128],
    );
}

#[test]
fn a_pass_culls_as_told() {
    assert_eq!(red_onto_blue(r#"cull: "front""#), BLUE);
}

#[test]
fn a_pass_draws_the_topology_and_the_vertices_that_it_is_told() {
    assert_eq!(red_onto_blue(r#"topology: "points""#), BLUE);
    assert_eq!(red_onto_blue("vertices: 2"), BLUE);
}

#[test]
fn a_depth_pass_is_sampled_later_with_stages_from_separate_files() {
    let vertex = "@vertex fn main(@location(0) position: vec3f) -> @builtin(position) vec4f {
            return vec4f(position.xy, 0.25, 1);
        }";
    let shader = fragment(
        "@group(0) @binding(0) var far: texture_depth_2d; @group(0) @binding(1) var s: sampler;",
        "return vec4f(textureSample(far, s, uv), 0, 0, 1);",
    );
    let config = r#"(srgb: false, passes: [
        (name: "far", vertex: "v.wgsl:main"),
        (fragment: "fs_main"),
    ])"#;
    let project = Project::new(&[("s.wgsl", &shader), ("v.wgsl", vertex), ("s.ron", config)]);
    let picture = project.render("");
    assert_eq!(picture.center(), [64, 0, 0]);
    assert_eq!(picture.at(1, 1), RED);
}

#[test]
fn a_second_output_can_be_read() {
    let shader = "struct Two { @location(0) a: vec4f, @location(1) b: vec4f }
        @fragment fn both() -> Two { return Two(vec4f(1, 0, 0, 1), vec4f(0, 1, 0, 1)); }
        @group(0) @binding(0) var t: texture_2d<f32>;
        @fragment fn show() -> @location(0) vec4f { return textureLoad(t, vec2(0), 0); }";
    let config = r#"(
        textures: {"t": (pass: "both", output: 1)},
        passes: [(fragment: "both"), (fragment: "show")],
    )"#;
    assert_eq!(Project::with(shader, config).render("").center(), GREEN);
}

/// Its red is 10 and the number of frames so far.
const COUNTER: &str = "struct State { frames: f32 }
    @group(0) @binding(0) var<storage, read_write> state: State;
    @compute @workgroup_size(1) fn init() { state.frames = 10.0; }
    @compute @workgroup_size(1) fn count() { state.frames += 1.0; }
    @fragment fn show() -> @location(0) vec4f {
        return vec4f(state.frames / 255.0, 0.0, 0.0, 1.0);
    }";

#[test]
fn storage_lasts_across_frames_and_init_runs_once() {
    let picture = Project::with(COUNTER, "(srgb: false)").render("--frames 6..7");
    assert_eq!(picture.center(), [17, 0, 0]);
}

#[test]
fn storage_outlives_a_reload_until_its_struct_changes_or_a_key_resets_it() {
    let project = Project::with(COUNTER, "(srgb: false)");
    let screen = Screen::new([160, 120]);
    let (live, _) = screen.open(&project, "s.wgsl");

    // Pause and reset, and then step three frames.
    screen.input("key p key r");
    screen.shows(80, 40, [11, 0, 0]);
    screen.input("key period key period key period");
    screen.shows(80, 40, [14, 0, 0]);

    project.edit(
        "s.wgsl",
        "state.frames / 255.0, 0.0",
        "0.0, state.frames / 255.0",
    );
    screen.shows(80, 40, [0, 14, 0]);

    project.edit("s.wgsl", "frames: f32", "other: f32, frames: f32");
    live.says("`state` starts again");
    screen.shows(80, 4, [0, 11, 0]);
}

#[test]
fn with_no_fragment_stage_the_storage_texture_is_shown() {
    let shader = "@group(0) @binding(0) var out: texture_storage_2d<rgba16float, write>;
        override side: u32 = 4;
        @compute @workgroup_size(side, side)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            textureStore(out, id.xy, vec4f(f32(id.x >= 20), 0.5, 0, 1));
        }";
    let picture = Project::with(shader, "()").render("--size 37x21");
    assert_near(picture.at(0, 0), [0, 188, 0]);
    assert_near(picture.at(36, 20), [255, 188, 0]);
}
