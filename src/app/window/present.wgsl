// Puts the picture into the window, whose own format does no sRGB encoding.

struct View {
    // One of the `MARK_` constants, or 0 for no marks.
    marks: u32,
    // One of the `COMPARE_` constants, or 0 for no comparison.
    comparison: u32,
    // Where the wipe is, from 0 at the left edge to 1 at the right.
    wipe: f32,
    // The `_IS_LINEAR` bits of the textures that give linear light when they are sampled.
    linear_textures: u32,
}

const MARK_NOT_FINITE = 1u;
const MARK_CLIPPED = 2u;
const COMPARE_BY_WIPE = 1u;
const COMPARE_BY_DIFFERENCE = 2u;
const PICTURE_IS_LINEAR = 1u;
const PINNED_IS_LINEAR = 2u;

// A difference is multiplied by this, so that a small one can be seen.
const DIFFERENCE_GAIN = 4.0;

const CYAN = vec3f(0.0, 1.0, 1.0);
const MAGENTA = vec3f(1.0, 0.0, 1.0);
const BLUE = vec3f(0.1, 0.3, 1.0);
const RED = vec3f(1.0, 0.1, 0.1);

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var pinned: texture_2d<f32>;
@group(0) @binding(4) var exact: texture_2d<f32>;

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

// One triangle that covers the window.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index & 2u, (index & 1u) * 2u));
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

// The usual frame: texel for pixel, through a view that does not decode sRGB.
@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureLoad(picture, vec2u(corner.position.xy), 0).rgb, 1.0);
}

// A frame that is stretched, compared with the pinned one, or marked.
@fragment
fn inspect(corner: Corner) -> @location(0) vec4f {
    let uv = corner.uv;
    var color = to_srgb(textureSample(picture, bilinear, uv).rgb, PICTURE_IS_LINEAR);
    let before = to_srgb(textureSample(pinned, bilinear, uv).rgb, PINNED_IS_LINEAR);
    if view.comparison == COMPARE_BY_WIPE && uv.x < view.wipe {
        return vec4f(before, 1.0);
    }
    if view.comparison == COMPARE_BY_DIFFERENCE {
        color = abs(color - before) * DIFFERENCE_GAIN;
    }

    let value = textureLoad(exact, vec2u(uv * vec2f(textureDimensions(exact))), 0);
    let dim_grey = vec3f(dot(color, vec3f(0.15, 0.3, 0.05)));
    if view.marks == MARK_NOT_FINITE {
        color = mark_not_finite(value, dim_grey);
    } else if view.marks == MARK_CLIPPED {
        color = mark_clipped(value.rgb, dim_grey);
    }
    return vec4f(color, 1.0);
}

// Encodes a sample, if the texture that has this bit gives linear light.
fn to_srgb(color: vec3f, texture_bit: u32) -> vec3f {
    let curve = 1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055;
    let encoded = select(curve, color * 12.92, color <= vec3f(0.0031308));
    return select(color, encoded, (view.linear_textures & texture_bit) != 0u);
}

// This goes by the bits, since a compiler may assume that no float is NaN.
fn mark_not_finite(value: vec4f, unmarked: vec3f) -> vec3f {
    let magnitude = bitcast<vec4u>(value) & vec4u(0x7fffffffu);
    let infinity = vec4u(0x7f800000u);
    let color = select(unmarked, CYAN, any(magnitude == infinity));
    return select(color, MAGENTA, any(magnitude > infinity));
}

fn mark_clipped(value: vec3f, unmarked: vec3f) -> vec3f {
    let color = select(unmarked, BLUE, any(value < vec3f(0.0)));
    return select(color, RED, any(value > vec3f(1.0)));
}
