//! glTF files. The tests here need no GPU, and the submodules draw.

#[cfg(feature = "gpu")]
mod containers;
#[cfg(feature = "gpu")]
mod geometry;
#[cfg(feature = "gpu")]
mod materials;

use serde_json::{Value, json};

use super::mesh_project;
use crate::support::*;

// glTF has OpenGL's numbers for its enums.
const FLOAT: u32 = 5126;
const TRIANGLE_STRIP: u32 = 5;

/// A square that fills clip space, as a triangle strip.
const SQUARE_POSITIONS: [[f32; 3]; 4] = [
    [-1.0, 1.0, 0.0],
    [-1.0, -1.0, 0.0],
    [1.0, 1.0, 0.0],
    [1.0, -1.0, 0.0],
];
const SQUARE_UVS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];

/// A glTF document and its buffer, for a test to change.
struct Model {
    json: Value,
    buffer: Vec<u8>,
}

impl Model {
    /// A square that fills the picture. Texture 0 is red on the left and green on the
    /// right.
    fn square(material: Value) -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"mode": TRIANGLE_STRIP, "attributes": {}, "material": 0}]}],
            "materials": [material],
            "textures": [{"source": 0}],
            "images": [{"uri": "two.png"}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut model = Self {
            json,
            buffer: vec![],
        };
        model.set_attribute("POSITION", SQUARE_POSITIONS);
        model.set_attribute("TEXCOORD_0", SQUARE_UVS);
        model
    }

    fn plain_square() -> Self {
        Self::square(json!({}))
    }

    /// A square with this texture as its base colour.
    fn textured_square(texture: usize) -> Self {
        Self::square(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}))
    }

    /// The second set of coordinates reads only green, and the third reads only red.
    fn square_with_three_uv_sets(material: Value) -> Self {
        let mut model = Self::square(material);
        model.set_attribute("TEXCOORD_1", [[0.8; 2]; 4]);
        model.set_attribute("TEXCOORD_2", [[0.2; 2]; 4]);
        model
    }

    /// Adds `item` to one of the document's lists, and gives its index.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn add_view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn add_accessor<T: bytemuck::Pod>(
        &mut self,
        ty: &str,
        component: u32,
        elements: &[T],
    ) -> usize {
        let accessor = json!({
            "bufferView": self.add_view(bytemuck::cast_slice(elements)),
            "componentType": component,
            "type": ty,
            "count": elements.len(),
        });
        self.push("accessors", accessor)
    }

    /// The square's primitive.
    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn set_attribute<const N: usize>(&mut self, name: &str, values: [[f32; N]; 4])
    where
        [f32; N]: bytemuck::Pod,
    {
        let accessor = self.add_accessor(&format!("VEC{N}"), FLOAT, &values);
        self.primitive()["attributes"][name] = accessor.into();
    }

    /// A project that draws the model with the WGSL expression `color`.
    fn project(&self, color: &str) -> Project {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"uri": "m.bin", "byteLength": self.buffer.len()}]);
        let project = mesh_project(color, "m.gltf");
        project.write("m.gltf", json.to_string());
        project.write("m.bin", &self.buffer);
        project
    }

    fn check(&self) -> Output {
        self.project("vec4f(1)").run("check s.wgsl")
    }
}

/// A shader that reads two maps at its one `uv`, though they use different sets.
fn project_with_maps_on_two_sets() -> Project {
    let material = json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "occlusionTexture": {"index": 0, "texCoord": 1},
    });
    Model::square_with_three_uv_sets(material).project("read(base_color) * read(occlusion)")
}

#[test]
fn a_map_on_another_set_than_uv_is_named() {
    project_with_maps_on_two_sets()
        .run("check s.wgsl")
        .expect(0, "the occlusion map of `m.gltf` is out of place")
        .expect(0, "`uv1`");
}

#[test]
fn a_texture_for_another_decoder_is_named() {
    let mut model = Model::textured_square(0);
    model.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    model.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    model
        .project("read(base_color)")
        .run("check s.wgsl")
        .expect(0, "needs a decoder for `KHR_texture_basisu`");
}

#[test]
fn what_is_left_out_is_named() {
    let mut model = Model::square(json!({"alphaMode": "MASK"}));
    model.json["animations"] = json!([{}]);
    model.json["extensionsUsed"] = json!(["KHR_materials_sheen", "KHR_texture_transform"]);
    let warning =
        "`m.gltf` is drawn without its animations, its alpha modes and `KHR_materials_sheen`";
    model.check().expect(0, warning);
}

#[test]
fn a_required_compression_is_an_error() {
    let mut model = Model::plain_square();
    model.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    model
        .check()
        .expect(1, "it needs `KHR_draco_mesh_compression`");
}

#[test]
fn an_accessor_that_is_not_there_is_an_error() {
    let mut model = Model::plain_square();
    model.primitive()["attributes"]["POSITION"] = 99.into();
    model.check().expect(1, "names accessor 99");
}

#[test]
fn an_accessor_that_is_longer_than_its_buffer_is_an_error() {
    let mut model = Model::plain_square();
    model.json["accessors"][0]["count"] = 99.into();
    model.check().expect(1, "past the end of its buffer");
}

#[test]
fn a_node_that_is_its_own_child_is_an_error() {
    let mut model = Model::plain_square();
    model.json["nodes"][0]["children"] = json!([0]);
    model.check().expect(1, "do not form a tree");
}

#[test]
fn gltf_1_is_an_error() {
    let mut model = Model::plain_square();
    model.json["asset"]["version"] = "1.0".into();
    model.check().expect(1, "it is glTF 1.0");
}
