//! The size and the format of a texture that a pass writes, where the config gives none.

use wgpu_types::{TextureFormat, TextureViewDimension};

/// A pass with only a vertex stage is taken to draw a shadow map, with this many texels
/// along each side.
pub const SHADOW_MAP_SIDE: u32 = 1024;

/// The format of a picture that is not shown, but read by a later pass. Unlike bytes it
/// holds values below 0 and above 1, and every device can filter it and blend into it.
pub const OFFSCREEN_FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// The size of a storage texture in texels, or `None` if it has the picture's size.
pub fn storage_size(dimension: TextureViewDimension) -> Option<[u32; 3]> {
    match dimension {
        TextureViewDimension::D1 => Some([256, 1, 1]),
        TextureViewDimension::D2 => None,
        TextureViewDimension::D3 => Some([64; 3]),
        // With six square layers, a later pass can read the array as a cube.
        _ => Some([256, 256, 6]),
    }
}
