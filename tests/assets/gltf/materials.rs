//! What factors, samplers and texture coordinates do to the maps that a shader reads.

use serde_json::{Value, json};

use super::{Model, project_with_maps_on_two_sets};
use crate::assets::halves;
use crate::support::*;

const NEAREST: u32 = 9728;
const CLAMP_TO_EDGE: u32 = 33071;

/// The expression `color` on the left half of the picture.
#[track_caller]
fn left_half(model: &Model, color: &str) -> [u8; 3] {
    let [left, _] = halves(&model.project(color));
    left
}

#[test]
fn each_material_has_its_own_sampler() {
    // The left square is clamped and not filtered. The right square has the defaults.
    let mut model = Model::textured_square(1);
    model.json["samplers"] = json!([{"wrapS": CLAMP_TO_EDGE, "magFilter": NEAREST}]);
    model.push("textures", json!({"source": 0, "sampler": 0}));
    let material = json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}});
    let mut second_mesh = model.json["meshes"][0].clone();
    second_mesh["primitives"][0]["material"] = model.push("materials", material).into();
    model.push("meshes", second_mesh);
    model.json["nodes"] = json!([
        {"mesh": 0, "translation": [-1, 0, 0]},
        {"mesh": 1, "translation": [1, 0, 0]},
    ]);
    model.json["scenes"][0]["nodes"] = json!([0, 1]);

    let past_the_edge = "textureSample(base_color, s, vec2f(1.25))";
    assert_eq!(halves(&model.project(past_the_edge)), [GREEN, RED]);
    let near_the_middle = "textureSample(base_color, s, vec2f(0.49))";
    assert_eq!(left_half(&model, near_the_middle), RED);
}

#[test]
fn a_sampler_without_mipmaps_reads_the_full_image() {
    let mut model = Model::textured_square(0);
    model.json["samplers"] = json!([{"minFilter": NEAREST}]);
    model.json["textures"][0]["sampler"] = 0.into();
    let from_afar = "textureSampleGrad(base_color, s, vec2f(0.49), vec2f(9), vec2f(9))";
    assert_eq!(left_half(&model, from_afar), RED);
}

#[test]
fn a_webp_texture_is_read() {
    let mut model = Model::textured_square(0);
    model.json["textures"][0] = json!({"extensions": {"EXT_texture_webp": {"source": 0}}});
    assert_eq!(halves(&model.project("read(base_color)")), [RED, GREEN]);
}

/// The two halves of the picture, where the shader reads only this emissive texture.
#[track_caller]
fn emissive_halves(texture_info: Value) -> [[u8; 3]; 2] {
    let material = json!({"emissiveTexture": texture_info, "emissiveFactor": [1, 1, 1]});
    halves(&Model::square_with_three_uv_sets(material).project("read(emissive)"))
}

fn transformed(transform: Value) -> Value {
    json!({"index": 0, "extensions": {"KHR_texture_transform": transform}})
}

#[test]
fn uv_follows_the_set_of_the_map_that_is_read() {
    assert_eq!(
        emissive_halves(json!({"index": 0, "texCoord": 1})),
        [GREEN; 2]
    );
    assert_eq!(
        emissive_halves(transformed(json!({"texCoord": 2}))),
        [RED; 2]
    );
}

#[test]
fn uv_follows_the_transform_of_the_map_that_is_read() {
    let mirrored = transformed(json!({"offset": [1, 0], "scale": [-1, 1]}));
    assert_eq!(emissive_halves(mirrored), [GREEN, RED]);
}

#[test]
fn a_second_input_gets_the_second_set() {
    let project = project_with_maps_on_two_sets();
    let edit = |old: &str, new: &str| project.edit("s.wgsl", old, new);
    // The new input reaches the fragment stage in the place of the normal.
    edit("normal: vec3f)", "normal: vec3f, @location(3) uv1: vec2f)");
    edit("uv, normal);", "uv, vec3f(uv1, 0));");
    edit(
        "* read(occlusion)",
        "+ textureSample(occlusion, s, in.normal.xy)",
    );
    project.run("check s.wgsl").expect(0, "0 warnings");
    let [red_plus_green, _] = halves(&project);
    assert_eq!(red_plus_green, [255, 255, 0]);
}

#[test]
fn the_base_colour_factor_is_linear() {
    let model = Model::square(json!({"pbrMetallicRoughness": {
        "baseColorFactor": [0.216, 0, 0, 1],
    }}));
    assert_near(left_half(&model, "read(base_color)"), [128, 0, 0]);
}

#[test]
fn a_roughness_map_has_the_roughness_factor_in_red_and_green() {
    let model = Model::square(json!({"pbrMetallicRoughness": {
        "roughnessFactor": 0.2,
        "metallicFactor": 0.4,
    }}));
    assert_near(left_half(&model, "read(roughness)"), [51, 51, 102]);
}

#[test]
fn the_scale_of_a_normal_map_flattens_it() {
    let model = Model::square(json!({"normalTexture": {"index": 0, "scale": 0.2}}));
    assert_near(left_half(&model, "read(normal_map)"), [153, 102, 0]);
}

#[test]
fn the_strength_of_an_occlusion_map_lightens_it() {
    let model = Model::square(json!({"occlusionTexture": {"index": 0, "strength": 0.6}}));
    let where_red_is_zero = "textureSample(occlusion, s, vec2f(0.75)).rrrr";
    assert_near(left_half(&model, where_red_is_zero), [102; 3]);
}

#[test]
fn an_emissive_strength_may_go_above_one() {
    let model = Model::square(json!({
        "emissiveFactor": [0.5, 0, 0],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 8}},
    }));
    assert_near(left_half(&model, "read(emissive) - 1.5"), [83, 0, 0]);
}

#[test]
fn the_specular_extension_gives_a_specular_map() {
    let model = Model::square(json!({"extensions": {
        "KHR_materials_specular": {"specularColorFactor": [0, 1, 0]},
    }}));
    assert_near(left_half(&model, "read(specular)"), GREEN);
}

#[test]
fn specular_glossiness_gives_the_maps_of_a_material_that_is_no_metal() {
    let model = Model::square(
        json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": {
            "diffuseTexture": {"index": 0},
            "specularFactor": [0, 0, 1],
            "glossinessFactor": 0.8,
        }}}),
    );
    assert_near(left_half(&model, "read(base_color)"), RED);
    assert_near(left_half(&model, "read(metallic_roughness)"), [255, 51, 0]);
    assert_near(left_half(&model, "read(specular)"), BLUE);
}
