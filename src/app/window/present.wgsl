// Puts the picture into the window, whose own format does no sRGB encoding.

struct View {
    // 0 the picture, 1 NaN and infinity marked, 2 clipped colours marked.
    marks: u32,
    // 0 none, 1 wipe, 2 difference.
    comparison: u32,
    wipe: f32,
    // Bit 0 for the picture and bit 1 for the pinned one: it is sampled as linear light.
    is_linear: u32,
}

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var blend: sampler;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var pinned: texture_2d<f32>;
@group(0) @binding(4) var exact: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 2u, (index & 1u) * 2u));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn encode(color: vec3f, is_linear: bool) -> vec3f {
    let encoded = select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
    return select(color, encoded, is_linear);
}

// The usual frame, texel for pixel, through a view that does not decode.
@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureLoad(picture, vec2u(corner.position.xy), 0).rgb, 1.0);
}

@fragment
fn inspect(corner: Corner) -> @location(0) vec4f {
    var color = encode(textureSample(picture, blend, corner.uv).rgb, (view.is_linear & 1u) != 0u);
    let before = encode(textureSample(pinned, blend, corner.uv).rgb, (view.is_linear & 2u) != 0u);
    if view.comparison == 1u && corner.uv.x < view.wipe {
        return vec4f(before, 1.0);
    }
    if view.comparison == 2u {
        color = abs(color - before) * 4.0;
    }

    let value = textureLoad(exact, vec2u(corner.uv * vec2f(textureDimensions(exact))), 0);
    // By their bits, since a compiler may assume that no float is NaN.
    let magnitude = bitcast<vec4u>(value) & vec4u(0x7fffffffu);
    let grey = vec3f(dot(color, vec3f(0.15, 0.3, 0.05)));
    if view.marks == 1u {
        color = select(grey, vec3f(0.0, 1.0, 1.0), any(magnitude == vec4u(0x7f800000u)));
        color = select(color, vec3f(1.0, 0.0, 1.0), any(magnitude > vec4u(0x7f800000u)));
    } else if view.marks == 2u {
        color = select(grey, vec3f(0.1, 0.3, 1.0), any(value.rgb < vec3f(0.0)));
        color = select(color, vec3f(1.0, 0.1, 0.1), any(value.rgb > vec3f(1.0)));
    }
    return vec4f(color, 1.0);
}
