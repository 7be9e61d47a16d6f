// Cubes under directional lights. The window updates when you save this file or its config.

// This must match the number of lights in ../config/lights.ron. Try five in both files.
const LIGHT_COUNT = 3;

struct CameraUniforms {
    view_proj: mat4x4<f32>,
}

struct Light {
    direction: vec3<f32>,
    color: vec3<f32>,
}

// Every save compares this struct with the Rust struct that fills it. Try adding a field.
struct LightUniforms {
    lights: array<Light, LIGHT_COUNT>,
    ambient: f32,
}

@group(0) @binding(0) var<uniform> camera: CameraUniforms;
@group(1) @binding(0) var<uniform> light: LightUniforms;
@group(1) @binding(1) var diffuse_tex: texture_2d<f32>;
@group(1) @binding(2) var diffuse_sampler: sampler;

struct VertexInput {
    @location(0) position: vec3<f32>,
    @location(1) normal: vec3<f32>,
    @location(2) uv: vec2<f32>,
}

struct InstanceInput {
    @location(3) model_col0: vec4<f32>,
    @location(4) model_col1: vec4<f32>,
    @location(5) model_col2: vec4<f32>,
    @location(6) model_col3: vec4<f32>,
    @location(7) normal_col0: vec3<f32>,
    @location(8) normal_col1: vec3<f32>,
    @location(9) normal_col2: vec3<f32>,
}

struct VertexOutput {
    @builtin(position) clip_position: vec4<f32>,
    @location(0) normal: vec3<f32>,
    @location(1) uv: vec2<f32>,
}

@vertex
fn vs_main(vertex: VertexInput, instance: InstanceInput) -> VertexOutput {
    let model = mat4x4<f32>(instance.model_col0, instance.model_col1, instance.model_col2, instance.model_col3);
    let normal_matrix = mat3x3<f32>(instance.normal_col0, instance.normal_col1, instance.normal_col2);

    var out: VertexOutput;
    out.clip_position = camera.view_proj * model * vec4<f32>(vertex.position, 1.0);
    out.normal = normal_matrix * vertex.normal;
    out.uv = vertex.uv;
    return out;
}

@fragment
fn fs_main(in: VertexOutput) -> @location(0) vec4<f32> {
    let normal = normalize(in.normal);
    let tex = textureSample(diffuse_tex, diffuse_sampler, in.uv);

    var total = vec3<f32>(light.ambient);
    for (var i = 0; i < LIGHT_COUNT; i++) {
        // `direction` is the way the light travels, so its negation points towards the light.
        let diffuse = max(dot(normal, normalize(-light.lights[i].direction)), 0.0);
        total += light.lights[i].color * diffuse;
    }
    return vec4<f32>(tex.rgb * total, 1.0);
}
