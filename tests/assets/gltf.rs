//! glTF, field by field.

use image::RgbImage;
use serde_json::{Value, json};

use super::{LEFT, RIGHT, showing};
use crate::support::*;

const FLOAT: u32 = 5126;
const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const CORNERS: [f32; 12] = [
    -1.0, 1.0, 0.0, -1.0, -1.0, 0.0, 1.0, 1.0, 0.0, 1.0, -1.0, 0.0,
];

/// A square that fills the picture. Its texture 0 is red on the left and green on the right.
struct Model {
    json: Value,
    bytes: Vec<u8>,
}

impl Model {
    fn new(material: Value) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": 5, "attributes": {}, "material": 0}]}],
            "materials": [material], "textures": [{"source": 0}], "images": [{"uri": "two.png"}],
            "accessors": [], "bufferViews": [],
        });
        let mut model = Self {
            json,
            bytes: vec![],
        };
        model.attribute("POSITION", "VEC3", &CORNERS);
        model.attribute(
            "TEXCOORD_0",
            "VEC2",
            &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0],
        );
        model
    }

    fn textured(info: Value) -> Self {
        Self::new(json!({"pbrMetallicRoughness": {"baseColorTexture": info}}))
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, ty: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": ty, "count": count}),
        )
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn attribute(&mut self, name: &str, ty: &str, numbers: &[f32]) {
        let accessor = self.accessor(ty, FLOAT, 4, bytemuck::cast_slice(numbers));
        self.primitive()["attributes"][name] = accessor.into();
    }

    fn project(&self, value: &str) -> Project {
        let project = showing(value, "m.gltf");
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": "m.bin", "byteLength": self.bytes.len()}]);
        project.write("m.gltf", json.to_string());
        project.write("m.bin", &self.bytes);
        RgbImage::from_fn(8, 8, |x, _| if x < 4 { RED } else { GREEN }.into())
            .save(project.path("two.png"))
            .unwrap();
        project
    }

    fn halves(&self, value: &str) -> [[u8; 3]; 2] {
        let picture = self.project(value).render("");
        [LEFT, RIGHT].map(|x| picture.at(x, 16))
    }

    /// Whether the square covers each half of the picture.
    fn covers(&self) -> [bool; 2] {
        self.halves("vec4f(1)").map(|color| color == [255; 3])
    }
}

#[test]
fn each_material_has_its_own_sampler() {
    let mut model = Model::textured(json!({"index": 1}));
    model.json["samplers"] = json!([{"wrapS": 33071, "magFilter": 9728}]);
    model.push("textures", json!({"source": 0, "sampler": 0}));
    model.push(
        "materials",
        json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
    );
    let mut second = model.json["meshes"][0].clone();
    second["primitives"][0]["material"] = 1.into();
    model.push("meshes", second);
    model.json["nodes"] =
        json!([{"mesh": 0, "translation": [-1, 0, 0]}, {"mesh": 1, "translation": [1, 0, 0]}]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(
        model.halves("textureSample(base_color, s, vec2f(1.25))"),
        [GREEN, RED]
    );
    assert_eq!(
        model.halves("textureSample(base_color, s, vec2f(0.49))")[0],
        RED
    );
}

#[test]
fn a_sampler_without_mipmaps_reads_the_full_image() {
    let mut model = Model::textured(json!({"index": 0}));
    model.json["samplers"] = json!([{"minFilter": 9728}]);
    model.json["textures"][0]["sampler"] = 0.into();
    assert_eq!(
        model.halves("textureSampleGrad(base_color, s, vec2f(0.49), vec2f(9), vec2f(9))")[0],
        RED
    );
}

fn with_three_uv_sets(material: Value) -> Model {
    let mut model = Model::new(material);
    model.attribute("TEXCOORD_1", "VEC2", &[0.8; 8]);
    model.attribute("TEXCOORD_2", "VEC2", &[0.2; 8]);
    model
}

#[test]
fn uv_follows_the_set_and_the_transform_of_the_map_that_is_read() {
    let emissive = |info: Value| {
        with_three_uv_sets(json!({"emissiveTexture": info, "emissiveFactor": [1, 1, 1]}))
    };
    let moved =
        |transform: Value| json!({"index": 0, "extensions": {"KHR_texture_transform": transform}});
    assert_eq!(
        emissive(json!({"index": 0, "texCoord": 1})).halves("read(emissive)"),
        [GREEN; 2]
    );
    assert_eq!(
        emissive(moved(json!({"texCoord": 2}))).halves("read(emissive)"),
        [RED; 2]
    );
    assert_eq!(
        emissive(moved(json!({"offset": [1, 0], "scale": [-1, 1]}))).halves("read(emissive)"),
        [GREEN, RED]
    );
}

#[test]
fn maps_on_two_sets_need_a_second_input() {
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "occlusionTexture": {"index": 0, "texCoord": 1}});
    let project = with_three_uv_sets(material).project("read(base_color) * read(occlusion)");
    project
        .run("check s.wgsl")
        .expect(0, "the occlusion map of `m.gltf` is out of place")
        .expect(0, "`uv1`");
    project.edit(
        "s.wgsl",
        "@location(2) normal: vec3f)",
        "@location(2) normal: vec3f, @location(3) uv1: vec2f)",
    );
    project.edit("s.wgsl", "uv, normal);", "uv, vec3f(uv1, 0));");
    project.edit(
        "s.wgsl",
        "* read(occlusion)",
        "+ textureSample(occlusion, s, in.normal.xy)",
    );
    project.run("check s.wgsl").expect(0, "0 warnings");
    assert_eq!(project.render("").at(LEFT, 16), [255, 255, 0]);
}

#[test]
fn each_factor_is_multiplied_into_its_map() {
    let extension = |name: &str, value: Value| json!({"extensions": {name: value}});
    let gloss = json!({"diffuseTexture": {"index": 0}, "specularFactor": [0, 0, 1], "glossinessFactor": 0.8});
    let gloss = extension("KHR_materials_pbrSpecularGlossiness", gloss);
    let mut bright = extension(
        "KHR_materials_emissive_strength",
        json!({"emissiveStrength": 8}),
    );
    bright["emissiveFactor"] = json!([0.5, 0, 0]);
    let cases = [
        (
            json!({"normalTexture": {"index": 0, "scale": 0.2}}),
            "read(normal_map)",
            [153, 102, 0],
        ),
        (
            json!({"occlusionTexture": {"index": 0, "strength": 0.6}}),
            "textureSample(occlusion, s, vec2f(0.75)).rrrr",
            [102; 3],
        ),
        (
            json!({"pbrMetallicRoughness": {"roughnessFactor": 0.2, "metallicFactor": 0.4}}),
            "read(roughness)",
            [51, 51, 102],
        ),
        (
            json!({"pbrMetallicRoughness": {"baseColorFactor": [0.216, 0, 0, 1]}}),
            "read(base_color)",
            [128, 0, 0],
        ),
        (bright, "read(emissive) - 1.5", [83, 0, 0]),
        (gloss.clone(), "read(base_color)", RED),
        (gloss.clone(), "read(metallic_roughness)", [255, 51, 0]),
        (gloss, "read(specular)", BLUE),
        (
            extension(
                "KHR_materials_specular",
                json!({"specularColorFactor": [0, 1, 0]}),
            ),
            "read(specular)",
            GREEN,
        ),
    ];
    for (material, value, expected) in cases {
        let found = Model::new(material.clone()).halves(value)[0];
        assert!(near(found, expected), "{value} of {material}: {found:?}");
    }
}

#[test]
fn a_skin_blends_all_its_joints_and_ignores_its_node() {
    let mut model = Model::new(json!({}));
    for (set, joint) in [(0, 0), (1, 1)] {
        let joints = model.accessor("VEC4", UNSIGNED_BYTE, 4, &[joint, 0, 0, 0].repeat(4));
        model.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        model.attribute(
            &format!("WEIGHTS_{set}"),
            "VEC4",
            &[0.5, 0.0, 0.0, 0.0].repeat(4),
        );
    }
    let binds = [
        glam::Mat4::IDENTITY,
        glam::Mat4::from_translation(glam::Vec3::X * -5.0),
    ]
    .map(|one| one.to_cols_array());
    let binds = model.accessor("MAT4", FLOAT, 2, bytemuck::cast_slice(&binds));
    model.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    model.json["nodes"] = json!([{"mesh": 0, "skin": 0, "translation": [-9, 0, 0]}, {"children": [2]}, {"translation": [7, 0, 0]}]);
    assert_eq!(model.covers(), [false, true]);
}

#[test]
fn morph_targets_count_by_their_weights_and_may_be_sparse_or_empty() {
    let mut model = Model::new(json!({}));
    let places = model.view(&[2, 3]);
    let shifts = model.view(bytemuck::cast_slice(&[-2.0_f32, 0.0, 0.0].repeat(2)));
    let zeros = json!({"componentType": FLOAT, "type": "VEC3", "count": 4});
    let mut sparse = zeros.clone();
    sparse["sparse"] = json!({"count": 2, "indices": {"bufferView": places, "componentType": UNSIGNED_BYTE}, "values": {"bufferView": shifts}});
    let targets =
        [zeros, sparse].map(|accessor| json!({"POSITION": model.push("accessors", accessor)}));
    model.primitive()["targets"] = json!(targets);
    assert_eq!(model.covers(), [true, true]);
    model.json["meshes"][0]["weights"] = json!([1, 0.5]);
    assert_eq!(model.covers(), [true, false]);
    model.json["nodes"][0]["weights"] = json!([0, 0]);
    assert_eq!(model.covers(), [true, true]);
}

#[test]
fn quantised_and_interleaved_positions_are_read() {
    let mut model = Model::new(json!({}));
    let corners: [i8; 16] = [0, 127, 0, 9, 0, -127, 0, 9, 127, 127, 0, 9, 127, -127, 0, 9];
    let positions = model.accessor("VEC3", BYTE, 4, bytemuck::cast_slice(&corners));
    model.json["accessors"][positions]["normalized"] = true.into();
    model.json["bufferViews"][positions]["byteStride"] = 4.into();
    model.primitive()["attributes"]["POSITION"] = positions.into();
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(model.covers(), [false, true]);
}

#[test]
fn nodes_may_be_instanced_or_hidden() {
    let mut model = Model::new(json!({}));
    let places = model.accessor(
        "VEC3",
        FLOAT,
        2,
        bytemuck::cast_slice(&[9.0_f32, 0.0, 0.0, -1.0, 0.0, 0.0]),
    );
    model.json["nodes"] = json!([
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}},
        {"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}},
    ]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_eq!(model.covers(), [true, false]);
}

#[test]
fn a_mesh_of_lines_is_drawn_as_lines() {
    let mut model = Model::new(json!({}));
    model.primitive()["mode"] = 3.into();
    let picture = model.project("vec4f(1)").render("");
    assert!(picture.at(16, 15)[0] > 100 && picture.at(16, 4) == [0; 3]);
}

#[test]
fn a_webp_texture_is_read_and_one_for_another_decoder_is_named() {
    let mut model = Model::textured(json!({"index": 0}));
    model.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    assert_eq!(model.halves("read(base_color)"), [RED, GREEN]);
    model.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    model.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    model
        .project("read(base_color)")
        .run("check s.wgsl")
        .expect(0, "needs a decoder for `KHR_texture_basisu`");
}

#[test]
fn what_is_left_out_is_named() {
    let mut model = Model::new(json!({"alphaMode": "MASK"}));
    model.json["animations"] = json!([{}]);
    model.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_texture_transform"]);
    let expected =
        "`m.gltf` is drawn without its animations, its alpha modes and `KHR_materials_sheen`";
    model
        .project("vec4f(1)")
        .run("check s.wgsl")
        .expect(0, expected);
    model.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    model
        .project("vec4f(1)")
        .run("check s.wgsl")
        .expect(1, "it needs `KHR_draco_mesh_compression`");
}

#[test]
fn a_broken_document_is_a_diagnostic() {
    type Spoil = fn(&mut Model);
    let faults: [(Spoil, &str); 4] = [
        (
            |model| model.primitive()["attributes"]["POSITION"] = 99.into(),
            "names accessor 99",
        ),
        (
            |model| model.json["accessors"][0]["count"] = 99.into(),
            "past the end of its buffer",
        ),
        (
            |model| model.json["nodes"][0]["children"] = json!([0]),
            "do not form a tree",
        ),
        (
            |model| model.json["asset"]["version"] = "1.0".into(),
            "it is glTF 1.0",
        ),
    ];
    for (spoil, expected) in faults {
        let mut model = Model::new(json!({}));
        spoil(&mut model);
        model
            .project("vec4f(1)")
            .run("check s.wgsl")
            .expect(1, expected);
    }
}
