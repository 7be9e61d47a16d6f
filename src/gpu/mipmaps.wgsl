// Draws one level of a texture from the level above it. The filter averages the four texels under each new one.

@group(0) @binding(0) var above: texture_2d<f32>;
@group(0) @binding(1) var blend: sampler;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 2u, (index & 1u) * 2u));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn average(corner: Corner) -> @location(0) vec4f {
    return textureSampleLevel(above, blend, corner.uv, 0.0);
}
