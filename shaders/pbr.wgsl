// A metallic-roughness material under a sun and a sky, with shadows and tone mapping.
// Drop a .glb file on the window to see it on your own model.

const PI = 3.14159265;

struct Scene {
    view_proj: mat4x4f,
    light_view_proj: mat4x4f,
    view_pos: vec3f,
    light_dir: vec3f,
    light_color: vec3f,
}

struct Material {
    tint: vec3f,    // @default("#ffffff")
    roughness: f32, // @range(0.05, 1) @default(0.4)
    metallic: f32,  // @range(0, 1)
    sky_light: f32, // @range(0, 2) @default(0.5)
    exposure: f32,  // @range(0, 4)
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<uniform> material: Material;
@group(0) @binding(2) var base_color: texture_2d<f32>;
@group(0) @binding(3) var normal_map: texture_2d<f32>;
@group(0) @binding(4) var sky: texture_cube<f32>;
@group(0) @binding(5) var smooth_sampler: sampler;
// This texture has the name of a pass in the config, so it holds the depth that the pass draws.
@group(0) @binding(6) var shadow: texture_depth_2d;
@group(0) @binding(7) var shadow_sampler: sampler_comparison;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
    @location(4) instance_position: vec3f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
}

// The first pass draws the depth of the scene as the sun sees it.
@vertex
fn vs_shadow(in: Vertex) -> @builtin(position) vec4f {
    return scene.light_view_proj * vec4f(in.position + in.instance_position, 1.0);
}

@vertex
fn vs_main(in: Vertex) -> Surface {
    let world = in.position + in.instance_position;
    return Surface(scene.view_proj * vec4f(world, 1.0), world, in.normal, in.uv, in.tangent);
}

// Returns 1 in the sun and 0 in shadow. It averages nine texels to soften the shadow's edge.
fn sunlit(world: vec3f, normal: vec3f) -> f32 {
    let texel = 1.0 / f32(textureDimensions(shadow).x);
    // The lookup is moved a little off the surface, so that the surface does not shadow itself.
    let seen = scene.light_view_proj * vec4f(world, 1.0) + normalize(scene.light_view_proj * vec4f(normal, 0.0)) * texel * 5.0;
    var sum = 0.0;
    for (var i = 0; i < 9; i++) {
        let uv = seen.xy * vec2f(0.5, -0.5) + 0.5 + vec2f(f32(i % 3 - 1), f32(i / 3 - 1)) * texel;
        sum += textureSampleCompareLevel(shadow, shadow_sampler, uv, seen.z - texel);
    }
    return sum / 9.0;
}

// Returns how much sunlight the microfacets of a rough surface reflect to the eye (the GGX model).
fn highlight(n: vec3f, to_eye: vec3f, to_sun: vec3f) -> f32 {
    let a2 = pow(material.roughness, 4.0);
    let nh = max(dot(n, normalize(to_eye + to_sun)), 0.0);
    let spread = nh * nh * (a2 - 1.0) + 1.0;
    let facing = max(vec2f(dot(n, to_eye), dot(n, to_sun)), vec2f(0.001));
    let masking = facing + sqrt(a2 + (1.0 - a2) * facing * facing);
    return a2 / (PI * spread * spread * masking.x * masking.y);
}

@fragment
fn fs_main(in: Surface) -> @location(0) vec4f {
    let albedo = textureSample(base_color, smooth_sampler, in.uv).rgb * material.tint;
    let bump = textureSample(normal_map, smooth_sampler, in.uv).xyz * 2.0 - 1.0;
    let n = normalize(mat3x3f(in.tangent.xyz, cross(in.normal, in.tangent.xyz) * in.tangent.w, in.normal) * bump);
    let to_eye = normalize(scene.view_pos - in.world);
    let to_sun = -scene.light_dir;

    // Every surface reflects more at a grazing angle, and a metal reflects in its own colour.
    let head_on = mix(vec3f(0.04), albedo, material.metallic);
    let fresnel = head_on + (1.0 - head_on) * (1.0 - material.roughness) * pow(saturate(1.0 - dot(n, to_eye)), 5.0);
    let diffuse = albedo * (1.0 - material.metallic) * (1.0 - fresnel);

    let sun = scene.light_color * max(dot(n, to_sun), 0.0) * sunlit(in.world, normalize(in.normal));
    // This is the last mip level. It comes from the size, as OpenGL ES has no `textureNumLevels`.
    let blurriest = f32(firstLeadingBit(textureDimensions(sky).x));
    let mirrored = textureSampleLevel(sky, smooth_sampler, reflect(-to_eye, n), material.roughness * blurriest).rgb;
    let all_around = textureSampleLevel(sky, smooth_sampler, n, blurriest).rgb;
    let radiance = sun * (diffuse / PI + fresnel * highlight(n, to_eye, to_sun))
        + material.sky_light * (diffuse * all_around + fresnel * mirrored);

    // Tone mapping makes bright light approach 1, so that it never clips.
    return vec4f(1.0 - exp(-radiance * material.exposure), 1.0);
}
