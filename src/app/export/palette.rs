//! Reduces a picture to the 256 colours of a GIF frame.

use std::collections::HashMap;

use quantette::color_space::{oklab_to_srgb8, srgb8_to_oklab};
use quantette::deps::palette::{Oklab, Srgb};
use quantette::dither::FloydSteinberg;
use quantette::wu::{BinnerF32x3, WuF32x3};
use quantette::{ImageRef, PaletteSize};

const PALETTE_SIZE: usize = 256;

/// Red, green, blue and straight alpha.
type Pixel = [u8; 4];

/// A picture as a palette, and an index into the palette for each pixel.
struct Indexed {
    palette: Vec<[u8; 3]>,
    indices: Vec<u8>,
}

/// Each frame gets a palette of its own, so no frame waits for another and the memory in
/// use does not grow with their number.
pub fn gif_frame(rgba: &[u8], [width, height]: [u32; 2]) -> gif::Frame<'static> {
    let (pixels, _) = rgba.as_chunks::<4>();
    let has_clear_pixels = pixels.iter().any(is_clear);
    // Clear pixels take up one place in the palette.
    let most_colors = PALETTE_SIZE - usize::from(has_clear_pixels);
    let mut indexed = Indexed::exact(pixels, most_colors)
        .unwrap_or_else(|| Indexed::dithered(pixels, [width, height], most_colors));
    let clear_index = if has_clear_pixels {
        Some(indexed.add_clear_index(pixels))
    } else {
        None
    };
    gif::Frame::from_palette_pixels(
        width as u16,
        height as u16,
        indexed.indices,
        indexed.palette.into_flattened(),
        clear_index,
    )
}

/// A pixel of a GIF is either opaque or wholly clear.
fn is_clear(&[_, _, _, alpha]: &Pixel) -> bool {
    alpha < 128
}

impl Indexed {
    /// Keeps every colour as it is. None if there are more than `most_colors`.
    fn exact(pixels: &[Pixel], most_colors: usize) -> Option<Self> {
        let mut palette = vec![];
        let mut indices = Vec::with_capacity(pixels.len());
        let mut index_of_color = HashMap::new();
        for run in pixels.chunk_by(|a, b| a == b) {
            let [red, green, blue, _] = run[0];
            let color = [red, green, blue];
            let index = if is_clear(&run[0]) {
                // `add_clear_index` replaces this.
                0
            } else {
                *index_of_color.entry(color).or_insert_with(|| {
                    palette.push(color);
                    palette.len() - 1
                })
            };
            if palette.len() > most_colors {
                return None;
            }
            indices.extend(std::iter::repeat_n(index as u8, run.len()));
        }
        Some(Self { palette, indices })
    }

    /// Picks the colours by Wu's method in Oklab, where distances are as the eye sees
    /// them, and dithers the picture with them.
    fn dithered(pixels: &[Pixel], [width, height]: [u32; 2], most_colors: usize) -> Self {
        let mut colors = to_oklab(pixels);
        let mut visible = vec![];
        for (color, pixel) in colors.iter().zip(pixels) {
            if !is_clear(pixel) {
                visible.push(*color);
            }
        }
        let color_map = WuF32x3::run_slice(&visible, bins_for(&visible))
            .expect("there are more colours than fit")
            .color_map(PaletteSize::from_usize_clamped(most_colors));

        // A clear pixel gets a colour of the palette, so that it has no error to spread
        // into its neighbours.
        for (color, pixel) in colors.iter_mut().zip(pixels) {
            if is_clear(pixel) {
                *color = color_map.palette()[0_usize];
            }
        }
        let image = ImageRef::new(width, height, &colors[..]).expect("the picture has its size");
        let (palette, indices) = FloydSteinberg::new()
            .dither_image_to_indexed(image, color_map)
            .into_parts();
        let palette = oklab_to_srgb8(&palette);
        Self {
            palette: palette.into_iter().map(Into::into).collect(),
            indices,
        }
    }

    /// Gives the clear pixels their own entry in the palette, and returns its index.
    fn add_clear_index(&mut self, pixels: &[Pixel]) -> u8 {
        let clear_index = self.palette.len() as u8;
        self.palette.push([0; 3]);
        for (index, pixel) in self.indices.iter_mut().zip(pixels) {
            if is_clear(pixel) {
                *index = clear_index;
            }
        }
        clear_index
    }
}

fn to_oklab(pixels: &[Pixel]) -> Vec<Oklab> {
    let srgb: Vec<_> = pixels
        .iter()
        .map(|&[red, green, blue, _]| Srgb::new(red, green, blue))
        .collect();
    srgb8_to_oklab(&srgb)
}

/// Histogram bins that span just these colours. A bin gives one colour at most, so bins
/// over all of Oklab would leave a soft gradient only a few colours.
fn bins_for(colors: &[Oklab]) -> BinnerF32x3<64, 32, 32> {
    /// The binner takes no empty range.
    const LEAST_WIDTH: f32 = 1e-4;

    let mut ranges = [(f32::MAX, f32::MIN); 3];
    for color in colors {
        for ((least, most), value) in ranges.iter_mut().zip([color.l, color.a, color.b]) {
            *least = least.min(value);
            *most = most.max(value + LEAST_WIDTH);
        }
    }
    BinnerF32x3::new(ranges)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: u8 = 64;

    fn paint(pixel_at: impl Fn(u8, u8) -> Pixel) -> Vec<Pixel> {
        let mut pixels = vec![];
        for y in 0..SIDE {
            pixels.extend((0..SIDE).map(|x| pixel_at(x, y)));
        }
        pixels
    }

    /// What a player shows of the picture's GIF frame.
    fn played(picture: &[Pixel]) -> Vec<Pixel> {
        let frame = gif_frame(picture.as_flattened(), [SIDE.into(); 2]);
        let (palette, _) = frame.palette.as_ref().unwrap().as_chunks::<3>();
        let look_up = |&index: &u8| {
            let [red, green, blue] = palette[usize::from(index)];
            let is_clear = frame.transparent == Some(index);
            [red, green, blue, if is_clear { 0 } else { 255 }]
        };
        frame.buffer.iter().map(look_up).collect()
    }

    fn alphas(picture: &[Pixel]) -> Vec<u8> {
        picture.iter().map(|&[.., alpha]| alpha).collect()
    }

    #[test]
    fn a_picture_of_256_colours_keeps_them_exactly() {
        let picture = paint(|x, y| [x, y % 4, 9, 255]);
        assert_eq!(played(&picture), picture);
    }

    #[test]
    fn a_clear_pixel_finds_a_place_beside_256_colours() {
        let mut picture = paint(|x, y| [x, y % 4, 9, 255]);
        picture[0] = [0; 4];
        assert_eq!(alphas(&played(&picture)), alphas(&picture));
    }

    #[test]
    fn a_clear_picture_is_a_clear_frame() {
        let picture = paint(|_, _| [0; 4]);
        assert_eq!(played(&picture), picture);
    }

    #[test]
    fn only_clear_pixels_get_the_clear_index() {
        let picture = paint(|x, y| [4 * x, 4 * y, 0, if x % 7 == 3 { 0 } else { 255 }]);
        assert_eq!(alphas(&played(&picture)), alphas(&picture));
    }

    #[test]
    fn a_gradient_is_right_on_average_in_every_column() {
        let frame = played(&paint(|x, y| [100 + 2 * x, 60 + 2 * y, 90, 255]));
        for x in 4..SIDE - 4 {
            let column = frame.iter().skip(x.into()).step_by(SIDE.into());
            let total_red: f32 = column.map(|&[red, ..]| f32::from(red)).sum();
            let error = total_red / f32::from(SIDE) - f32::from(100 + 2 * x);
            assert!(error.abs() < 1.0, "column {x} is off by {error}");
        }
    }
}
