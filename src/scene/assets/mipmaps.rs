//! The smaller levels of a texture. Each averages the last in linear light, which the image crate's filters do not.

use glam::Vec4;
use image::{ImageBuffer, Pixel, Primitive, Rgba};

type Image<T> = ImageBuffer<Rgba<T>, Vec<T>>;

/// The image and then its smaller levels, `levels` in all. `read` and `write` convert to linear light and back.
pub fn chain<T>(
    full: Image<T>,
    levels: u32,
    read: impl Fn([T; 4]) -> Vec4,
    write: impl Fn(Vec4) -> [T; 4],
) -> Vec<Image<T>>
where
    Rgba<T>: Pixel<Subpixel = T>,
    T: Primitive,
{
    let mut chain = vec![full];
    for level in 1..levels as usize {
        let above = &chain[level - 1];
        let columns = shares(above.width());
        let rows = shares(above.height());
        let smaller = Image::from_fn(columns.len() as u32, rows.len() as u32, |x, y| {
            let mut average = Vec4::ZERO;
            for (row, row_share) in &rows[y as usize] {
                for (column, column_share) in &columns[x as usize] {
                    average += read(above.get_pixel(*column, *row).0) * (row_share * column_share);
                }
            }
            Rgba(write(average))
        });
        chain.push(smaller);
    }
    chain
}

/// For each texel along a side of the next level: the texels that it covers, and the share of each.
fn shares(side: u32) -> Vec<Vec<(u32, f32)>> {
    let half = side / 2;
    if half == 0 {
        return vec![vec![(0, 1.0)]];
    }
    let of_texel = |texel: u32| {
        let first = 2 * texel;
        if side.is_multiple_of(2) {
            return vec![(first, 0.5), (first + 1, 0.5)];
        }
        // Along an odd side a texel covers a little more than two, and none may be dropped.
        let share = |parts: u32| parts as f32 / side as f32;
        vec![
            (first, share(half - texel)),
            (first + 1, share(half)),
            (first + 2, share(texel + 1)),
        ]
    };
    (0..half).map(of_texel).collect()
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
