// Draws one level of a texture from the level above it.

@group(0) @binding(0) var above: texture_2d<f32>;

// One triangle that covers the whole level.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corner = vec2f(vec2u(index & 2u, (index & 1u) * 2u));
    return vec4f(corner * 2.0 - 1.0, 0.0, 1.0);
}

// The mean of the area under a texel. Along an odd side, that area takes in parts of
// three texels, so three by three of them are weighed by how much they overlap it.
@fragment
fn average(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let size_above = textureDimensions(above);
    let extent = vec2f(size_above) / vec2f(max(size_above / 2u, vec2u(1u)));
    let start = floor(position.xy) * extent;
    var sum = vec4f();
    for (var index = 0u; index < 9u; index++) {
        let texel = vec2u(position.xy) * 2u + vec2u(index % 3u, index / 3u);
        let overlap = min(start + extent, vec2f(texel + 1u)) - max(start, vec2f(texel));
        if all(overlap > vec2f()) && all(texel < size_above) {
            sum += textureLoad(above, texel, 0) * overlap.x * overlap.y;
        }
    }
    return sum / (extent.x * extent.y);
}
