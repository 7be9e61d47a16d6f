// A galaxy of particles that a compute stage moves. The particles keep their positions while you
// edit. Press R to start them again.

struct Particle {
    position: vec3f,
    velocity: vec3f,
}

struct Frame {
    view_proj: mat4x4f,
    aspect: f32,
    delta: f32,
}

struct Galaxy {
    core_color: vec3f, // @default("#ffb870")
    gravity: f32,      // @range(0, 3) @default(1)
    rim_color: vec3f,  // @default("#4f86ff")
    size: f32,         // @range(0.002, 0.05) @default(0.014)
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var<uniform> galaxy: Galaxy;
// A vertex stage may not use a writable buffer, so it reads `particles`, which is a copy of
// `moving`. The config sets the length of both buffers, and asks for the copy.
@group(0) @binding(2) var<storage, read_write> moving: array<Particle>;
@group(0) @binding(3) var<storage, read> particles: array<Particle>;

// Hashes `seed` into three numbers from 0 to 1 that look random.
fn random(seed: u32) -> vec3f {
    var bits = seed * vec3u(2654435761u, 2246822519u, 3266489917u);
    bits = (bits ^ (bits >> vec3u(15u))) * 668265263u;
    bits = (bits ^ (bits >> vec3u(13u))) * 374761393u;
    return vec3f(bits >> vec3u(8u)) / 16777216.0;
}

@compute @workgroup_size(64)
fn init(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&moving) {
        return;
    }
    let dice = random(id.x + 1u);
    let radius = 0.08 + 2.2 * dice.x * dice.x;
    // The particles start in two slightly blurred arms that wind outwards.
    let angle = f32(id.x % 2u) * 3.1416 + radius * 2.6 + pow(dice.y * 2.0 - 1.0, 3.0) * 1.6;
    let outward = vec3f(cos(angle), 0.0, sin(angle));
    let height = (dice.z - 0.5) * 0.2 / (1.0 + radius);
    moving[id.x] = Particle(outward * radius + vec3f(0.0, height, 0.0), cross(vec3f(0.0, 1.0, 0.0), outward) * radius * 0.5);
}

@compute @workgroup_size(64)
fn pull(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&moving) {
        return;
    }
    // The pull grows with distance. That gives every orbit the same period, so the arms last.
    let particle = &moving[id.x];
    particle.velocity -= particle.position * 0.25 * galaxy.gravity * frame.delta;
    particle.position += particle.velocity * frame.delta;
}

struct Spark {
    @builtin(position) clip: vec4f,
    @location(0) corner: vec2f,
    @location(1) color: vec3f,
}

// Draws one quad for each particle. wgslive takes the numbers of vertices and instances from the
// lengths of the arrays that `vertex` and `instance` index.
@vertex
fn vs_main(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Spark {
    let corner = array(vec2f(-1.0, -1.0), vec2f(1.0, -1.0), vec2f(-1.0, 1.0), vec2f(1.0, 1.0))[vertex];
    let position = particles[instance].position;
    let clip = frame.view_proj * vec4f(position, 1.0) + vec4f(corner * vec2f(1.0 / frame.aspect, 1.0) * galaxy.size * 2.5, 0.0, 0.0);
    return Spark(clip, corner, mix(galaxy.core_color, galaxy.rim_color, saturate(length(position) * 0.8)));
}

@fragment
fn fs_main(spark: Spark) -> @location(0) vec4f {
    let glow = saturate(1.0 - length(spark.corner));
    return vec4f(spark.color * glow * glow * 0.35, 1.0);
}
