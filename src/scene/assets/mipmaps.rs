//! Computes the mip levels of a texture.
//!
//! Each level averages the one above it in linear light, which the filters of the `image`
//! crate do not do.

use glam::Vec4;
use image::{ImageBuffer, Pixel, Primitive, Rgba};

type Image<T> = ImageBuffer<Rgba<T>, Vec<T>>;

/// The image and then its smaller levels, `levels` in all. `decode` converts a texel to
/// linear light, and `encode` converts it back.
pub fn chain<T>(
    full_size: Image<T>,
    levels: u32,
    decode: impl Fn([T; 4]) -> Vec4,
    encode: impl Fn(Vec4) -> [T; 4],
) -> Vec<Image<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
    T: Primitive,
{
    let mut chain = vec![full_size];
    for level in 1..levels as usize {
        let above = &chain[level - 1];
        let columns = box_filter(above.width());
        let rows = box_filter(above.height());
        let smaller = Image::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let mut average = Vec4::ZERO;
            for row in &rows[y as usize] {
                for column in &columns[x as usize] {
                    let Rgba(texel) = *above.get_pixel(column.texel, row.texel);
                    average += decode(texel) * (row.weight * column.weight);
                }
            }
            Rgba(encode(average))
        });
        chain.push(smaller);
    }
    chain
}

/// A row or a column of the level above, and its share in a texel of the next level.
struct Tap {
    texel: u32,
    weight: f32,
}

/// The taps of each texel along one axis of the next level. `side` is the length of the
/// level above along that axis.
fn box_filter(side: u32) -> Vec<Vec<Tap>> {
    let tap = |texel, weight| Tap { texel, weight };
    let next_side = side / 2;
    if next_side == 0 {
        return vec![vec![tap(0, 1.0)]];
    }
    let taps_of = |texel: u32| {
        let first = 2 * texel;
        if side.is_multiple_of(2) {
            return vec![tap(first, 0.5), tap(first + 1, 0.5)];
        }
        // Along an odd side, a texel covers a little more than two, so that none is lost.
        let share = |parts: u32| parts as f32 / side as f32;
        vec![
            tap(first, share(next_side - texel)),
            tap(first + 1, share(next_side)),
            tap(first + 2, share(texel + 1)),
        ]
    };
    (0..next_side).map(taps_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_level_is_the_mean_of_every_texel_of_an_odd_size() {
        let is_last = |x: u32, y: u32| f32::from(x == 4 && y == 2);
        let full = Image::from_fn(5, 3, |x, y| Rgba([is_last(x, y) * 15.0; 4]));
        let levels = chain(full, 3, Vec4::from, Vec4::into);
        assert_eq!(levels[2].dimensions(), (1, 1));
        assert!((levels[2].get_pixel(0, 0).0[0] - 1.0).abs() < 1e-6);
    }
}
