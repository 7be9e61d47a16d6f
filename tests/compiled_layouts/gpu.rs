//! The GPU is the judge of the WGSL layouts.

use wgslive::internals::{Downloader, Frame, Gpu, Renderer, Scene, Step};

use super::wgsl::{last_layout, random_structs, scalars};
use crate::properties::analyse_for;

/// A shader that fills a buffer so that each word holds its own offset, under the bits of
/// a normal float. It then reads that buffer as an `All`, and copies `expressions` out.
fn copying_shader(structs: &str, expressions: &[String]) -> String {
    let mut copies = String::new();
    for (index, expression) in expressions.iter().enumerate() {
        copies += &format!("found[{index}] = bitcast<u32>({expression}) & 0xffffu;\n");
    }
    let count = expressions.len();
    format!(
        "{structs}
        @group(0) @binding(0) var<storage, read_write> words: array<u32>;
        @group(0) @binding(1) var<storage> typed: All;
        @group(0) @binding(2) var<storage, read_write> found: array<u32, {count}>;
        @compute @workgroup_size(1) fn number(@builtin(global_invocation_id) id: vec3u) {{
            words[id.x] = 0x3f800000u + id.x * 4u;
        }}
        @compute @workgroup_size(1) fn copy() {{ {copies} }}"
    )
}

/// Runs a [`copying_shader`] whose `All` has `size` bytes, and gives the words in
/// `found`.
fn found_offsets(gpu: &Gpu, shader: &str, size: u64) -> Vec<u64> {
    let length = size / 4;
    let config =
        format!(r#"(buffers: {{"words": (length: {length}), "typed": (follows: "words")}})"#);
    let plan = analyse_for(shader, &config, gpu.capabilities.clone())
        .plan
        .unwrap();
    let frame = Frame::at(0, 0.0, 1.0, [1, 1], plan.camera);
    let scene = Scene::exact(gpu, plan).unwrap();
    let mut renderer = Renderer::new(gpu);
    renderer.draw(&scene, &frame, Step::Next).unwrap();

    let found = renderer.buffer("found").unwrap();
    let bytes = Downloader::new(gpu).buffer(found).unwrap();
    let word = |bytes: &[u8]| u64::from(u32::from_le_bytes(bytes.try_into().unwrap()));
    bytes.chunks(4).map(word).collect()
}

#[test]
fn the_gpu_reads_each_field_at_its_reflected_offset() {
    let gpu = Gpu::headless(None).unwrap();
    for seed in 0..8 {
        let structs = random_structs(seed, 4) + "struct All { a: S0, b: S1, c: S2, d: S3 }\n";
        let layout = last_layout(&structs);
        let (expressions, offsets): (Vec<_>, Vec<_>) =
            scalars(&layout, "typed", 0).into_iter().unzip();
        let shader = copying_shader(&structs, &expressions);
        assert_eq!(
            found_offsets(&gpu, &shader, layout.size),
            offsets,
            "{structs}"
        );
    }
}
