//! Generated projects: a large Rust workspace, and large meshes and images.

use serde_json::json;
use wgslive::internals::{Analyser, Gpu, Request, Scene};

use crate::shaders::{joined, marcher_over_balls};
use crate::support::Project;

const RUST_FILES_PER_PACKAGE: usize = 50;
pub const RUST_FILES_PER_SHADER: usize = 5;

/// glTF's numbers for the types of an accessor's components.
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// How far the sheet's waves reach above and below zero.
const WAVE_HEIGHT: f32 = 20.0;

/// Analyses and compiles the project's `s.wgsl`.
pub fn exact_scene(gpu: &Gpu, project: &Project) -> Scene {
    let request = Request::new(project.path("s.wgsl"), gpu.capabilities.clone());
    let analysis = Analyser::default().analyse(&request, &mut Default::default());
    Scene::exact(gpu, analysis.plan.unwrap()).unwrap()
}

/// Packages of Rust files that have about 300 lines each. Some of the files include a
/// shader, and declare the partners of that shader's three structs.
pub fn workspace(rust_files: usize) -> Project {
    let project = Project::new(&[]);
    let filler = joined(36, rust_function);
    for file in 0..rust_files {
        let package = format!("p{}", file / RUST_FILES_PER_PACKAGE);
        let mut rust = filler.clone();
        if file.is_multiple_of(RUST_FILES_PER_SHADER) {
            let shader = format!("shaders/s{file}.wgsl");
            project.write(&format!("{package}/{shader}"), workspace_shader(file));
            rust += &format!("const SHADER: &str = include_str!(\"../{shader}\");\n");
            rust += &structs(file, "#[repr(C)] struct", "[f32; 4]");
        }
        project.write(&format!("{package}/Cargo.toml"), "[package]");
        project.write(&format!("{package}/src/m{file}.rs"), rust);
    }
    project
}

fn rust_function(index: usize) -> String {
    format!(
        "/// Sums a part of the list.
pub fn work{index}(items: &[u32], by: f32) -> Option<f32> {{
    let kept: Vec<_> = items.iter().filter(|item| **item > {index}).collect();
    match kept.len() {{
        0 => None,
        n => Some(n as f32 * by),
    }}
}}\n"
    )
}

/// Two of the names are the same in every file, so that pairing has to choose.
fn struct_names(file: usize) -> [String; 3] {
    ["Params".into(), format!("Item{file}"), "Camera".into()]
}

/// A file's structs, in WGSL or in Rust as `keyword` and the `vector` type have it.
fn structs(file: usize, keyword: &str, vector: &str) -> String {
    let names = struct_names(file);
    let gain = file % 7;
    joined(names.len(), |i| {
        format!(
            "{keyword} {} {{ tint{i}: {vector}, time: f32, gain{gain}: f32, \
             near{i}: f32, far{i}: f32 }}\n",
            names[i]
        )
    })
}

fn workspace_shader(file: usize) -> String {
    let names = struct_names(file);
    let uniforms = joined(names.len(), |i| {
        format!("@group(0) @binding({i}) var<uniform> b{i}: {};\n", names[i])
    });
    structs(file, "struct", "vec4f") + &uniforms + &marcher_over_balls(4, "b0.tint0.rgb")
}

/// Writes `million.gltf` with a million triangles, and `big.png` of 4096 by 4096 pixels.
pub fn write_big_assets(project: &Project) {
    write_sheet(project, "million", 1_000_000);
    let pixel = |x: u32, y: u32| image::Rgb([x as u8, y as u8, (x ^ y) as u8]);
    let image = image::RgbImage::from_fn(4096, 4096, pixel);
    image.save(project.path("big.png")).unwrap();
}

/// Writes a wavy sheet of about this many triangles, as `name.gltf` and `name.bin`.
pub fn write_sheet(project: &Project, name: &str, triangles: usize) {
    // The number of vertices along an edge.
    let side = (triangles / 2).isqrt() as u32 + 1;
    let positions = sheet_positions(side);
    let normals = vec![[0.0_f32, 1.0, 0.0]; positions.len()];
    let indices = sheet_indices(side);
    let parts: [&[u8]; 3] = [
        bytemuck::cast_slice(&positions),
        bytemuck::cast_slice(&normals),
        bytemuck::cast_slice(&indices),
    ];
    let buffer = parts.concat();

    let attribute_bytes = size_of_val(&positions[..]);
    let vectors_at = |offset| {
        json!({
            "bufferView": 0, "byteOffset": offset,
            "componentType": FLOAT, "type": "VEC3", "count": positions.len(),
            "min": [0, -WAVE_HEIGHT, 0], "max": [side, WAVE_HEIGHT, side],
        })
    };
    let index_accessor = json!({
        "bufferView": 0, "byteOffset": 2 * attribute_bytes,
        "componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len(),
    });
    let primitive = json!({"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2});
    let document = json!({
        "asset": {"version": "2.0"},
        "meshes": [{"primitives": [primitive]}],
        "accessors": [vectors_at(0), vectors_at(attribute_bytes), index_accessor],
        "bufferViews": [{"buffer": 0, "byteLength": buffer.len()}],
        "buffers": [{"uri": format!("{name}.bin"), "byteLength": buffer.len()}],
    });
    project.write(&format!("{name}.bin"), buffer);
    project.write(&format!("{name}.gltf"), document.to_string());
}

fn sheet_positions(side: u32) -> Vec<[f32; 3]> {
    let mut positions = vec![];
    for row in 0..side {
        for column in 0..side {
            let x = column as f32;
            positions.push([x, (x * 0.01).sin() * WAVE_HEIGHT, row as f32]);
        }
    }
    positions
}

/// Two triangles for each square of the grid.
fn sheet_indices(side: u32) -> Vec<u32> {
    let mut indices = vec![];
    for row in 0..side - 1 {
        for column in 0..side - 1 {
            let here = row * side + column;
            let below = here + side;
            indices.extend([here, below, here + 1, here + 1, below, below + 1]);
        }
    }
    indices
}
