//! One scene in each of glTF's containers.

use image::RgbImage;
use serde_json::{Value, json};

use super::{FLOAT, SQUARE_POSITIONS, SQUARE_UVS, TRIANGLE_STRIP};
use crate::assets::MATERIAL_SHADER;
use crate::support::*;

/// The positions, texture coordinates and green vertex colours of a square.
fn buffer() -> Vec<u8> {
    let colors = [[0.0, 1.0, 0.0]; 4];
    let floats = [
        SQUARE_POSITIONS.as_flattened(),
        SQUARE_UVS.as_flattened(),
        colors.as_flattened(),
    ];
    bytemuck::cast_slice(&floats.concat()).to_vec()
}

/// Two squares with no normals and no indices, far from the origin. The left square is
/// red by its texture and its factor, and the right square is green by its vertices.
fn document(buffer_uri: Option<&str>) -> String {
    let accessor = |offset: u32, ty: &str| {
        json!({
            "bufferView": 0,
            "byteOffset": offset,
            "componentType": FLOAT,
            "count": 4,
            "type": ty,
            "min": [-1, -1, 0],
            "max": [1, 1, 0],
        })
    };
    let mesh = |attributes: Value, material: usize| {
        let primitive =
            json!({"mode": TRIANGLE_STRIP, "attributes": attributes, "material": material});
        json!({"primitives": [primitive]})
    };
    let magenta_times_yellow =
        json!({"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 0, 1, 1]});
    let mut document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}, {}],
        "nodes": [
            {"children": [1, 2], "translation": [1000, 0, 0], "scale": [50, 50, 50]},
            {"mesh": 0, "translation": [-1, 0, 0]},
            {"mesh": 1, "translation": [1, 0, 0]},
        ],
        "meshes": [
            mesh(json!({"POSITION": 0, "TEXCOORD_0": 1}), 0),
            mesh(json!({"POSITION": 0, "COLOR_0": 2, "_OWN": 2}), 1),
        ],
        "materials": [{"pbrMetallicRoughness": magenta_times_yellow}, {}],
        "textures": [{"source": 0}],
        "images": [{"uri": "my%20image.png"}],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2"), accessor(80, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 128}],
        "buffers": [{"byteLength": 128}],
    });
    if let Some(uri) = buffer_uri {
        document["buffers"][0]["uri"] = uri.into();
    }
    document.to_string()
}

fn glb(document: &str, buffer: &[u8]) -> Vec<u8> {
    const VERSION: usize = 2;
    const HEADER_LENGTH: usize = 12;
    let word = |number: usize| (number as u32).to_le_bytes();
    let chunk = |kind: &[u8], data: &[u8]| [&word(data.len()), kind, data].concat();

    let mut text = document.as_bytes().to_vec();
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [chunk(b"JSON", &text), chunk(b"BIN\0", buffer)].concat();
    let length = HEADER_LENGTH + chunks.len();
    [&b"glTF"[..], &word(VERSION), &word(length), &chunks].concat()
}

fn project() -> Project {
    let project = Project::with(MATERIAL_SHADER, "()");
    RgbImage::from_pixel(8, 8, [255, 255, 0].into())
        .save(project.path("my image.png"))
        .unwrap();
    project
}

#[track_caller]
fn assert_placed_textured_and_framed(project: &Project, mesh: &str) {
    let picture = project.render(&format!("--mesh {mesh} --size 64x64"));
    assert_eq!(picture.at(24, 32), RED);
    assert_eq!(picture.at(40, 32), GREEN);
    assert_eq!(picture.at(1, 1), BACKGROUND);
}

#[test]
fn a_buffer_may_be_in_a_glb_file() {
    let project = project();
    project.write("a.glb", glb(&document(None), &buffer()));
    assert_placed_textured_and_framed(&project, "a.glb");
}

#[test]
fn a_buffer_may_be_in_a_data_uri() {
    let mut uri = String::from("data:,");
    for byte in buffer() {
        uri += &format!("%{byte:02x}");
    }
    let project = project();
    project.write("embedded.gltf", document(Some(&uri)));
    assert_placed_textured_and_framed(&project, "embedded.gltf");
}

#[test]
fn a_buffer_may_be_in_a_file_of_its_own() {
    let project = project();
    project.write("a.GLTF", document(Some("a.bin")));
    project.write("a.bin", buffer());
    assert_placed_textured_and_framed(&project, "a.GLTF");
}

#[test]
fn a_buffer_that_is_cut_off_is_named() {
    let project = project();
    project.write("a.GLTF", document(Some("a.bin")));
    project.write("a.bin", &buffer()[..100]);
    project
        .run("render s.wgsl -o out.png --mesh a.GLTF")
        .expect(1, "`a.bin`: a buffer has 100 of its 128 bytes");
}

#[test]
fn a_buffer_on_the_web_is_refused() {
    let project = project();
    project.write("a.gltf", document(Some("https://example.invalid/a.bin")));
    project
        .run("render s.wgsl -o out.png --mesh a.gltf")
        .expect(1, "reads local files only");
}
