// A ray marcher. The scene is a function that returns the distance to the nearest surface.
// Drag to orbit. Put `// @show` at the end of a `let` line to see its value.

struct Frame {
    inv_view_proj: mat4x4f,
    view_pos: vec3f,
    time: f32,
}

struct Look {
    blob_color: vec3f, // @default("#ff7a59")
    melt: f32,         // @range(0.01, 1.5) @default(0.6)
    sky_color: vec3f,  // @default("#9fc4e8")
    softness: f32,     // @range(0.02, 0.5) @default(0.12)
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> look: Look;

// Returns the smaller distance, as `min` does, but rounds off the crease where two shapes meet.
fn melt(a: f32, b: f32) -> f32 {
    let overlap = max(look.melt - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / (4.0 * look.melt);
}

fn blobs(p: vec3f) -> f32 {
    var distance = length(vec2f(length(p.xz) - 1.2, p.y + 0.7)) - 0.22;
    for (var i = 0.0; i < 4.0; i += 1.0) {
        let phase = frame.time * 0.7 + i * 1.9;
        let center = vec3f(0.9 * sin(phase), 0.3 + 0.7 * sin(phase * 1.3 + i), 0.9 * cos(phase * 0.8));
        distance = melt(distance, length(p - center) - 0.45);
    }
    return distance;
}

fn scene(p: vec3f) -> f32 {
    return min(blobs(p), p.y + 1.0);
}

// Steps along a ray until it hits a surface. Returns the distance travelled, and how narrowly the
// ray missed other surfaces on the way, which is what softens the shadows.
fn march(start: vec3f, ray: vec3f) -> vec2f {
    var travelled = 0.03;
    var clearance = 1.0;
    for (var i = 0; i < 96; i++) {
        let distance = scene(start + ray * travelled);
        clearance = min(clearance, distance / (look.softness * travelled));
        travelled += distance;
        if distance < 0.001 * travelled || travelled > 60.0 {
            break;
        }
    }
    return vec2f(travelled, saturate(clearance));
}

@fragment
fn fs_main(@location(0) uv: vec2f) -> @location(0) vec4f {
    let far = frame.inv_view_proj * vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0);
    let ray = normalize(far.xyz / far.w - frame.view_pos);
    let depth = march(frame.view_pos, ray).x;
    let p = frame.view_pos + ray * depth;

    let e = vec2f(0.002, 0.0);
    let normal = normalize(vec3f(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
    let to_sun = normalize(vec3f(-0.5, 0.8, 0.4));
    let sun = max(dot(normal, to_sun), 0.0) * march(p + normal * 0.01, to_sun).y;
    let openness = saturate(0.3 + scene(p + normal * 0.4) * 1.8);

    let tiles = 0.3 + 0.06 * sign(sin(p.x * 2.0) * sin(p.z * 2.0));
    let albedo = select(vec3f(tiles), look.blob_color, blobs(p) < 0.02);
    let glint = pow(max(dot(reflect(ray, normal), to_sun), 0.0), 48.0);
    let lit = albedo * (vec3f(1.0, 0.9, 0.75) * sun + look.sky_color * 0.45 * openness) + glint * sun * 0.5;
    return vec4f(mix(look.sky_color, lit, exp(-0.002 * depth * depth)), 1.0);
}
