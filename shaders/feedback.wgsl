// Swirling ink. Each frame is the previous one, moved a little and faded.
// Hold the left mouse button to paint.

struct Frame {
    mouse: vec4f, // The pointer's x and y in pixels, then the left and right buttons.
    resolution: vec2f,
    time: f32,
}

struct Ink {
    fade: f32,   // @range(0.9, 1) @default(0.992)
    swirl: f32,  // @range(0, 0.02) @default(0.005)
    radius: f32, // @range(0.005, 0.1) @default(0.03)
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> ink: Ink;
// This texture has the name of a pass in the config, so it holds that pass's output. The pass
// itself reads what it drew in the previous frame. Later passes read what it drew in this frame.
@group(0) @binding(2) var trail: texture_2d<f32>;
@group(0) @binding(3) var trail_sampler: sampler;

fn drop_of_ink(p: vec2f, center: vec2f, hue: f32) -> vec3f {
    let color = 0.5 + 0.5 * cos(hue + vec3f(0.0, 2.1, 4.2));
    return color * color * (1.0 - smoothstep(0.0, ink.radius, distance(p, center)));
}

@fragment
fn fs_trail(@location(0) uv: vec2f) -> @location(0) vec4f {
    // `p` has the same units across and down, and is zero in the middle of the picture.
    let stretch = frame.resolution / frame.resolution.y;
    let p = (uv - 0.5) * stretch;
    let t = frame.time;

    let current = vec2f(sin(p.y * 7.0 + t * 0.6) + 0.5 * sin(p.y * 17.0 - t), cos(p.x * 6.0 - t * 0.5) + 0.5 * cos(p.x * 15.0 + t));
    var color = textureSample(trail, trail_sampler, uv - current * ink.swirl / stretch).rgb * ink.fade;

    for (var i = 0.0; i < 5.0; i += 1.0) {
        let center = vec2f(0.65 * sin(t * (0.5 + 0.11 * i) + i * 2.4), 0.35 * cos(t * (0.7 + 0.07 * i) + i * 1.3));
        color += drop_of_ink(p, center, i * 1.1 + t * 0.2);
    }
    color += frame.mouse.z * drop_of_ink(p, (frame.mouse.xy / frame.resolution - 0.5) * stretch, t * 3.0);
    return vec4f(color, 1.0);
}

@fragment
fn fs_show(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(trail, trail_sampler, uv).rgb;
    return vec4f(1.0 - exp(-color * 0.9 - 0.004), 1.0);
}
