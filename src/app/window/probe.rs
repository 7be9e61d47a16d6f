//! Reads the exact values around the pointer back from the GPU.

use glam::{UVec2, Vec2};

use super::overlay::Patch;
use crate::render::Player;

/// The width and height of a patch, in texels.
const PATCH_SIDE: u32 = 11;

/// This keeps a point on the edge of a texel from being rounded into the texel before.
const EDGE_MARGIN: f32 = 1e-3;

/// The unclamped values of the probed pass. The plan has them only while the probe or the
/// marks are on.
pub fn exact_values(player: &Player) -> Option<&wgpu::Texture> {
    player.renderer.target(player.plan()?.probe?)
}

/// The values around `pointer`, which is in the pixels of a window of this size.
pub fn read_patch(player: &mut Player, pointer: Vec2, window_size: [u32; 2]) -> Option<Patch> {
    let texture = exact_values(player)?.clone();
    let texture_size = UVec2::new(texture.width(), texture.height());
    let uv = pointer / UVec2::from(window_size).as_vec2();
    let mut patch = place_patch(uv, texture_size)?;
    let downloader = &mut player.downloader;
    let download = downloader.start(&texture, patch.origin, patch.size).ok()?;
    patch.values = downloader.finish(download).ok()?.floats();
    Some(patch)
}

/// A patch with no values yet, as near to being centred on `uv` as the texture allows.
/// None if `uv` is outside the texture.
fn place_patch(uv: Vec2, texture_size: UVec2) -> Option<Patch> {
    if uv.min_element() < 0.0 || uv.max_element() >= 1.0 {
        return None;
    }
    let texel = (uv * texture_size.as_vec2() + EDGE_MARGIN).as_uvec2();
    let texel = texel.min(texture_size - 1);
    let size = texture_size.min(UVec2::splat(PATCH_SIDE));
    let centred_origin = texel.saturating_sub(UVec2::splat(PATCH_SIDE / 2));
    Some(Patch {
        texel: texel.into(),
        origin: centred_origin.min(texture_size - size).into(),
        size: size.into(),
        values: vec![],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: UVec2 = UVec2::new(100, 50);

    #[test]
    fn a_patch_is_centred_on_the_pointer() {
        let patch = place_patch(Vec2::splat(0.5), SIZE).unwrap();
        assert_eq!(patch.texel, [50, 25]);
        assert_eq!(patch.origin, [45, 20]);
    }

    #[test]
    fn a_patch_in_a_corner_stays_whole_and_inside() {
        let patch = place_patch(Vec2::new(0.0, 0.999_999), SIZE).unwrap();
        assert_eq!(patch.texel, [0, 49]);
        assert_eq!(patch.origin, [0, 39]);
        assert_eq!(patch.size, [PATCH_SIDE; 2]);
    }

    #[test]
    fn a_patch_is_no_larger_than_the_texture() {
        let patch = place_patch(Vec2::splat(0.5), UVec2::new(4, 1)).unwrap();
        assert_eq!(patch.size, [4, 1]);
    }

    #[test]
    fn each_pixel_of_the_window_finds_its_own_texel() {
        for x in 0..1280 {
            let uv = Vec2::new(x as f32 / 1280.0, 0.0);
            let patch = place_patch(uv, UVec2::new(1280, 1)).unwrap();
            assert_eq!(patch.texel, [x, 0]);
        }
    }

    #[test]
    fn a_pointer_outside_the_picture_has_no_patch() {
        assert!(place_patch(Vec2::new(1.0, 0.5), SIZE).is_none());
        assert!(place_patch(Vec2::new(0.5, -0.1), SIZE).is_none());
    }
}
