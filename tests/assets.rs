//! Images and meshes, from files that the tests make.

mod gltf;
mod images;
mod obj;

use image::RgbImage;

use crate::support::*;

/// A square that fills clip space, with the material `m` of `m.mtl`.
pub const SQUARE_OBJ: &str = "\
mtllib m.mtl
v -1 -1 0
v 1 -1 0
v 1 1 0
v -1 1 0
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl m
f 1/1 2/2 3/3 4/4
";

/// Draws a mesh's positions as they are. `read(map)` samples a map at the mesh's `uv`.
const MESH_SHADER: &str = "
    @group(1) @binding(0) var base_color: texture_2d<f32>;
    @group(1) @binding(1) var normal_map: texture_2d<f32>;
    @group(1) @binding(2) var metallic_roughness: texture_2d<f32>;
    @group(1) @binding(3) var roughness: texture_2d<f32>;
    @group(1) @binding(4) var emissive: texture_2d<f32>;
    @group(1) @binding(5) var specular: texture_2d<f32>;
    @group(1) @binding(6) var occlusion: texture_2d<f32>;
    @group(0) @binding(0) var s: sampler;

    var<private> at: vec2f;
    fn read(map: texture_2d<f32>) -> vec4f { return textureSample(map, s, at); }

    struct Out {
        @builtin(position) clip: vec4f,
        @location(0) uv: vec2f,
        @location(1) normal: vec3f,
    }
    @vertex fn vs(
        @location(0) position: vec3f,
        @location(1) uv: vec2f,
        @location(2) normal: vec3f) -> Out {
        return Out(vec4f(position.xy, 0.5, 1), uv, normal);
    }
    @fragment fn fs(in: Out) -> @location(0) vec4f {
        at = in.uv;
        return COLOR;
    }";

/// A project that draws the file `mesh` from the front, unconverted and on black, with
/// the WGSL expression `color` as its colour.
///
/// It has an image, `two.png`, that is red on the left and green on the right.
fn mesh_project(color: &str, mesh: &str) -> Project {
    let config = format!(r#"(srgb: false, background: (0, 0, 0), mesh: "{mesh}")"#);
    let project = Project::with(&MESH_SHADER.replace("COLOR", color), &config);
    RgbImage::from_fn(8, 8, |x, _| if x < 4 { RED } else { GREEN }.into())
        .save(project.path("two.png"))
        .unwrap();
    project
}

/// The colours in the middles of the left half and the right half of the picture.
#[cfg(feature = "gpu")]
#[track_caller]
fn halves(project: &Project) -> [[u8; 3]; 2] {
    let picture = project.render("");
    [picture.at(8, 16), picture.at(24, 16)]
}

/// Shows the base colour times the vertex colour, if the normal points along +Z and the
/// tangent along +X, with a right-handed bitangent.
#[cfg(feature = "gpu")]
const MATERIAL_SHADER: &str = "
    @group(0) @binding(0) var base_color: texture_2d<f32>;
    @group(0) @binding(1) var s: sampler;
    @fragment fn fs(
        @location(0) uv: vec2f,
        @location(1) normal: vec3f,
        @location(2) color: vec4f,
        @location(3) tangent: vec4f,
    ) -> @location(0) vec4f {
        return textureSample(base_color, s, uv) * color * normal.z * tangent.x * tangent.w;
    }";

#[cfg(feature = "gpu")]
#[test]
fn built_in_shapes_face_outwards() {
    let green_if_front_facing = "
        @fragment fn fs(
            @builtin(front_facing) front: bool,
            @location(0) normal: vec3f,
        ) -> @location(0) vec4f {
            return vec4f(f32(!front), f32(front), 0, 1);
        }";
    let project = Project::with(green_if_front_facing, "()");
    for shape in ["cube", "sphere", "plane", "torus"] {
        let picture = project.render(&format!("--mesh {shape} --size 64x64"));
        assert!(picture.count(|color| color == GREEN) > 200, "{shape}");
        assert_eq!(picture.count(|color| color == RED), 0, "{shape}");
    }
}
