// The marks that end each pass. See completion.rs.

struct Tiles {
    // The size of the pass's attachments, in pixels.
    size: vec2u,
    columns: u32,
    side: u32,
}

@group(0) @binding(0) var<storage, read_write> marks: atomic<u32>;
@group(0) @binding(1) var<uniform> tiles: Tiles;

// Puts a point on the first pixel of each tile.
@vertex
fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let tile = vec2u(index % tiles.columns, index / tiles.columns);
    let uv = (vec2f(tile * tiles.side) + 0.5) / vec2f(tiles.size);
    return vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0);
}

@fragment
fn mark_tile() {
    atomicAdd(&marks, 1u);
}

@compute @workgroup_size(1)
fn mark_dispatch() {
    atomicAdd(&marks, 1u);
}
