//! Images and meshes, from files that the tests make.

#![cfg(feature = "gpu")]

mod gltf;
mod images;
mod obj;

use image::{DynamicImage, Rgb32FImage, RgbImage};
use serde_json::json;

use crate::support::*;

/// The middles of the two halves of a picture.
const LEFT: u32 = 8;
const RIGHT: u32 = 24;

/// Draws a mesh from the front, unconverted and on black, with `value` as its colour. `read(map)` samples at the `uv`.
fn showing(value: &str, mesh: &str) -> Project {
    let maps = [
        "base_color",
        "normal_map",
        "metallic_roughness",
        "roughness",
        "emissive",
        "specular",
        "occlusion",
    ];
    let declare =
        |(binding, name)| format!("@group(1) @binding({binding}) var {name}: texture_2d<f32>;\n");
    let shader = maps.into_iter().enumerate().map(declare).collect::<String>()
        + "@group(0) @binding(0) var s: sampler;
        var<private> at: vec2f;
        fn read(map: texture_2d<f32>) -> vec4f { return textureSample(map, s, at); }
        struct Out { @builtin(position) clip: vec4f, @location(0) uv: vec2f, @location(1) normal: vec3f }
        @vertex fn vs(@location(0) position: vec3f, @location(1) uv: vec2f, @location(2) normal: vec3f) -> Out {
            return Out(vec4f(position.xy, 0.5, 1), uv, normal);
        }
        @fragment fn fs(in: Out) -> @location(0) vec4f { at = in.uv; return VALUE; }";
    Project::with(
        &shader.replace("VALUE", value),
        &format!(r#"(srgb: false, background: (0, 0, 0), mesh: "{mesh}")"#),
    )
}

fn sampling(ty: &str, arguments: &str) -> String {
    fragment(
        &format!("@group(0) @binding(0) var t: {ty}; @group(0) @binding(1) var s: sampler;"),
        &format!("return textureSampleLevel(t, s, {arguments});"),
    )
}

fn flat(color: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(8, 8, color.into())
}

#[test]
fn a_grey_image_stays_that_grey_in_every_format() {
    let project = Project::with(&sampling("texture_2d<f32>", "uv, 0"), "()");
    let linear = DynamicImage::from(Rgb32FImage::from_pixel(8, 8, [0.2158; 3].into()));
    let grey = DynamicImage::from(flat([128; 3]));
    let deep = DynamicImage::from(grey.to_rgb16());
    for (name, image) in [
        ("a.png", &grey),
        ("b.PNG", &deep),
        ("a.jpg", &grey),
        ("a.webp", &grey),
        ("a.tga", &grey),
        ("a.bmp", &grey),
        ("a.hdr", &linear),
        ("a.exr", &linear),
    ] {
        image.save(project.path(name)).unwrap();
        project.write("s.ron", format!("(textures: {{\"t\": \"{name}\"}})"));
        assert_near(project.render("").center(), [128; 3]);
    }
    project.write(
        "s.ron",
        r#"(textures: {"t": (file: "a.png", srgb: false)})"#,
    );
    assert_near(project.render("").center(), [188; 3]);
}

#[test]
fn mipmaps_filters_and_wraps_do_as_told() {
    let color = |arguments: &str, options: &str| {
        let project = Project::with(
            &sampling("texture_2d<f32>", arguments),
            &format!(r#"(textures: {{"t": (file: "a.png", {options})}})"#),
        );
        RgbImage::from_fn(2, 1, |x, _| [255 * x as u8; 3].into())
            .save(project.path("a.png"))
            .unwrap();
        project.render("").center()
    };
    assert_near(color("vec2f(0.25), 1", ""), [188; 3]);
    assert_eq!(color("vec2f(0.25), 1", "mipmaps: false"), [0; 3]);
    assert_eq!(color("vec2f(0.55), 0", r#"filter: "nearest""#), [255; 3]);
    assert_eq!(color("vec2f(1.25), 0", ""), [0; 3]);
    assert_eq!(color("vec2f(1.25), 0", r#"wrap: "clamp""#), [255; 3]);
    assert_eq!(color("vec2f(1.75), 0", r#"wrap: "mirror""#), [0; 3]);
}

#[test]
fn arrays_and_cubes_take_lists_or_a_panorama() {
    let project = Project::with(
        &sampling("texture_2d_array<f32>", "uv, 1, 0"),
        r#"(textures: {"t": ["r.png", "g.png"]})"#,
    );
    flat(RED).save(project.path("r.png")).unwrap();
    flat(GREEN).save(project.path("g.png")).unwrap();
    RgbImage::from_fn(64, 32, |_, y| if y < 16 { BLUE } else { RED }.into())
        .save(project.path("sky.png"))
        .unwrap();
    assert_eq!(project.render("").center(), GREEN);
    project.write("s.wgsl", sampling("texture_cube<f32>", "vec3f(0, 1, 0), 0"));
    project
        .run("check s.wgsl")
        .expect(1, "a cube has six faces");
    project.write(
        "s.ron",
        r#"(textures: {"t": ["r.png", "r.png", "g.png", "r.png", "r.png", "r.png"]})"#,
    );
    assert_eq!(project.render("").center(), GREEN);
    project.write("s.ron", r#"(textures: {"t": "sky.png"})"#);
    assert_eq!(project.render("").center(), BLUE);
}

#[test]
fn every_other_kind_of_texture_gets_a_neutral_default() {
    let kinds = [
        "texture_depth_2d",
        "texture_depth_cube",
        "texture_3d<f32>",
        "texture_2d<u32>",
        "texture_1d<i32>",
        "texture_multisampled_2d<f32>",
        "texture_storage_2d<r32float, read>",
        "texture_2d<f32>",
    ];
    let declarations: String = kinds
        .iter()
        .enumerate()
        .map(|(i, kind)| format!("@group(0) @binding({i}) var normal{i}: {kind};\n"))
        .collect();
    let body = "let zero = textureLoad(normal2, vec3(0), 0).x + f32(textureLoad(normal3, vec2(0), 0).x) + f32(textureLoad(normal4, 0, 0).x)
            + textureLoad(normal5, vec2(0), 0).x + textureLoad(normal6, vec2(0)).x + f32(textureDimensions(normal1).x - 1);
        return vec4f(zero, textureLoad(normal0, vec2(0), 0), textureLoad(normal7, vec2(0), 0).x, 1);";
    assert_near(
        Project::with(&fragment(&declarations, body), "()")
            .render("")
            .center(),
        [0, 255, 188],
    );
}

#[test]
fn a_broken_image_is_named_and_the_last_good_one_stays() {
    let project = Project::with(
        &sampling("texture_2d<f32>", "uv, 0"),
        r#"(textures: {"t": "a.img"})"#,
    );
    let save = |color, format, share: usize| {
        let mut bytes = std::io::Cursor::new(vec![]);
        RgbImage::from_pixel(256, 256, image::Rgb(color))
            .write_to(&mut bytes, format)
            .unwrap();
        project.write(
            "next",
            &bytes.get_ref()[..bytes.get_ref().len() * share / 100],
        );
        std::fs::rename(project.path("next"), project.path("a.img")).unwrap();
    };
    save(RED, image::ImageFormat::Png, 100);
    let live = Live::running(&project);
    for format in [image::ImageFormat::Png, image::ImageFormat::Jpeg] {
        save(GREEN, format, 80);
        assert!(
            live.rejected("asset")["message"]
                .as_str()
                .unwrap()
                .starts_with("cannot read the image in `a.img`")
        );
    }
    project.edit("s.wgsl", "uv, 0)", "uv, 0).bgra");
    live.applied("code");
    assert_eq!(project.picture("out.png").center(), BLUE);
    save(GREEN, image::ImageFormat::Png, 100);
    live.applied("asset");
    assert_eq!(project.picture("out.png").center(), GREEN);
}

const MATERIAL: &str = "@group(0) @binding(0) var base_color: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
    @fragment fn fs(@location(0) uv: vec2f, @location(1) normal: vec3f, @location(2) color: vec4f, @location(3) tangent: vec4f) -> @location(0) vec4f {
        return textureSample(base_color, s, uv) * color * normal.z * tangent.x * tangent.w;
    }";

/// A square with no normals and no indices, twice: textured on the left, and green on the right.
fn two_squares() -> (serde_json::Value, Vec<u8>) {
    let positions = [
        -1.0_f32, 1.0, 0.0, -1.0, -1.0, 0.0, 1.0, 1.0, 0.0, 1.0, -1.0, 0.0,
    ];
    let numbers = [
        &positions[..],
        &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0],
        &[0.0, 1.0, 0.0].repeat(4),
    ]
    .concat();
    let accessor = |offset: u32, ty: &str| json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": 4, "type": ty, "min": [-1, -1, 0], "max": [1, 1, 0]});
    let document = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}, {}],
        "nodes": [{"children": [1, 2], "translation": [1000, 0, 0], "scale": [50, 50, 50]}, {"mesh": 0, "translation": [-1, 0, 0]}, {"mesh": 1, "translation": [1, 0, 0]}],
        "meshes": [{"primitives": [{"mode": 5, "attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]},
                   {"primitives": [{"mode": 5, "attributes": {"POSITION": 0, "COLOR_0": 2, "_OWN": 2}, "material": 1}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "baseColorFactor": [1, 0, 1, 1]}}, {}],
        "textures": [{"source": 0}], "images": [{"uri": "my%20image.png"}],
        "accessors": [accessor(0, "VEC3"), accessor(48, "VEC2"), accessor(80, "VEC3")],
        "bufferViews": [{"buffer": 0, "byteLength": 128}], "buffers": [{"byteLength": 128}],
    });
    (document, bytemuck::cast_slice(&numbers).to_vec())
}

#[test]
fn gltf_in_every_container_is_placed_textured_and_framed() {
    let project = Project::with(MATERIAL, "()");
    flat([255, 255, 0])
        .save(project.path("my image.png"))
        .unwrap();
    let (mut document, bytes) = two_squares();
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let words = |numbers: &[usize]| {
        numbers
            .iter()
            .flat_map(|number| (*number as u32).to_le_bytes())
            .collect::<Vec<_>>()
    };
    project.write(
        "a.glb",
        [
            b"glTF",
            &words(&[2, 156 + text.len(), text.len()])[..],
            b"JSON",
            &text,
            &words(&[128]),
            b"BIN\0",
            &bytes,
        ]
        .concat(),
    );
    document["buffers"][0]["uri"] = format!(
        "data:,{}",
        bytes
            .iter()
            .map(|byte| format!("%{byte:02x}"))
            .collect::<String>()
    )
    .into();
    project.write("embedded.gltf", document.to_string());
    document["buffers"][0]["uri"] = "a.bin".into();
    project.write("a.GLTF", document.to_string());
    project.write("a.bin", &bytes);
    for name in ["a.glb", "embedded.gltf", "a.GLTF"] {
        let picture = project.render(&format!("--mesh {name} --size 64x64"));
        assert_eq!(
            [picture.at(24, 32), picture.at(40, 32), picture.at(1, 1)],
            [RED, GREEN, BACKGROUND],
            "{name}"
        );
    }
    project.write("a.bin", &bytes[..100]);
    project
        .run("render s.wgsl -o out.png --mesh a.GLTF")
        .expect(1, "`a.bin`: a buffer has 100 of its 128 bytes");
    document["buffers"][0]["uri"] = "https://example.invalid/a.bin".into();
    project.write("a.gltf", document.to_string());
    project
        .run("render s.wgsl -o out.png --mesh a.gltf")
        .expect(1, "reads local files only");
}

pub const SQUARE_OBJ: &str = "mtllib m.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl m\nf 1/1 2/2 3/3 4/4\n";

#[test]
fn obj_has_its_material_the_right_way_up() {
    let project = Project::new(&[
        ("s.wgsl", MATERIAL),
        ("s.ron", r#"(mesh: "models\\a.obj")"#),
        ("models/a.obj", SQUARE_OBJ),
        ("models/m.mtl", "newmtl m\nmap_Kd -bm 1 top down.png"),
    ]);
    RgbImage::from_fn(16, 16, |_, y| if y < 8 { RED } else { BLUE }.into())
        .save(project.path("models/top down.png"))
        .unwrap();
    let picture = project.render("--size 64x64");
    assert_eq!([picture.at(32, 24), picture.at(32, 40)], [RED, BLUE]);
    project.write("models/a.obj", "v 0 0 0\nf 1 2 3");
    project
        .run("check s.wgsl")
        .expect(1, "cannot read the mesh in `models/a.obj`");
}

#[test]
fn built_in_shapes_face_outwards() {
    let shader = "@fragment fn fs(@builtin(front_facing) front: bool, @location(0) normal: vec3f) -> @location(0) vec4f { return vec4f(f32(!front), f32(front), 0, 1); }";
    for shape in ["cube", "sphere", "plane", "torus"] {
        let picture = Project::with(shader, "()").render(&format!("--mesh {shape} --size 64x64"));
        assert!(
            picture.count(|color| color == GREEN) > 200 && picture.count(|color| color == RED) == 0,
            "{shape}"
        );
    }
}
