//! What accessors, nodes, skins and morph targets do to the shapes.

use glam::{Mat4, Vec3};
use serde_json::json;

use super::{FLOAT, Model};
use crate::assets::halves;

const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const LINE_STRIP: u32 = 3;

const LEFT_HALF: [bool; 2] = [true, false];
const RIGHT_HALF: [bool; 2] = [false, true];
const BOTH_HALVES: [bool; 2] = [true, true];

/// Whether the model covers the left half and the right half of the picture.
#[track_caller]
fn covered(model: &Model) -> [bool; 2] {
    halves(&model.project("vec4f(1)")).map(|color| color == [255; 3])
}

#[test]
fn a_skin_blends_all_its_joints_and_ignores_its_node() {
    // One joint stays, and the other moves by 7 - 5. Each has half of the weight.
    let mut model = Model::plain_square();
    for joint in [0_u8, 1] {
        let joints = model.add_accessor("VEC4", UNSIGNED_BYTE, &[[joint, 0, 0, 0]; 4]);
        model.primitive()["attributes"][format!("JOINTS_{joint}")] = joints.into();
        model.set_attribute(&format!("WEIGHTS_{joint}"), [[0.5, 0.0, 0.0, 0.0]; 4]);
    }
    let inverse_binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::X * -5.0)];
    let inverse_binds = model.add_accessor("MAT4", FLOAT, &inverse_binds);
    model.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": inverse_binds}]);
    model.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [-9, 0, 0]},
        {"children": [2]},
        {"translation": [7, 0, 0]},
    ]);
    assert_eq!(covered(&model), RIGHT_HALF);
}

#[test]
fn morph_targets_count_by_their_weights_and_may_be_sparse_or_empty() {
    // The first target changes nothing. The second moves the right edge to the left.
    let mut model = Model::plain_square();
    let right_edge = model.add_view(&[2, 3]);
    let displacements = model.add_view(bytemuck::cast_slice(&[Vec3::X * -2.0; 2]));
    let zeros = json!({"componentType": FLOAT, "type": "VEC3", "count": 4});
    let mut sparse = zeros.clone();
    sparse["sparse"] = json!({
        "count": 2,
        "indices": {"bufferView": right_edge, "componentType": UNSIGNED_BYTE},
        "values": {"bufferView": displacements},
    });
    let zeros = model.push("accessors", zeros);
    let sparse = model.push("accessors", sparse);
    model.primitive()["targets"] = json!([{"POSITION": zeros}, {"POSITION": sparse}]);
    assert_eq!(covered(&model), BOTH_HALVES);

    model.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_eq!(covered(&model), LEFT_HALF);

    // A node's weights go before those of its mesh.
    model.json["nodes"][0]["weights"] = json!([0, 0]);
    assert_eq!(covered(&model), BOTH_HALVES);
}

#[test]
fn quantised_and_interleaved_positions_are_read() {
    // The fourth byte of each vertex is not a part of its position.
    let vertices: [[i8; 4]; 4] = [
        [0, 127, 0, 9],
        [0, -127, 0, 9],
        [127, 127, 0, 9],
        [127, -127, 0, 9],
    ];
    let mut model = Model::plain_square();
    let positions = model.add_accessor("VEC3", BYTE, &vertices);
    model.json["accessors"][positions]["normalized"] = true.into();
    model.json["bufferViews"][positions]["byteStride"] = 4.into();
    model.primitive()["attributes"]["POSITION"] = positions.into();
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(covered(&model), RIGHT_HALF);
}

#[test]
fn nodes_may_be_instanced_or_hidden() {
    let mut model = Model::plain_square();
    let translations = model.add_accessor("VEC3", FLOAT, &[Vec3::X * 9.0, Vec3::NEG_X]);
    let instancing = json!({"attributes": {"TRANSLATION": translations}});
    model.json["nodes"] = json!([
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": instancing}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
    ]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(covered(&model), LEFT_HALF);
}

#[test]
fn a_mesh_of_lines_is_drawn_as_lines() {
    let mut model = Model::plain_square();
    model.primitive()["mode"] = LINE_STRIP.into();
    let picture = model.project("vec4f(1)").render("");
    assert!(picture.at(16, 15)[0] > 100, "on the diagonal");
    assert_eq!(picture.at(16, 4), [0; 3]);
}
