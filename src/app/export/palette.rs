//! A picture in the 256 colours of a GIF frame.

use std::collections::HashMap;

use quantette::color_space::{oklab_to_srgb8, srgb8_to_oklab};
use quantette::deps::palette::{Oklab, Srgb};
use quantette::dither::FloydSteinberg;
use quantette::wu::{BinnerF32x3, WuF32x3};
use quantette::{ImageRef, PaletteSize};

const MOST_COLORS: usize = 256;

struct Indexed {
    palette: Vec<[u8; 3]>,
    indices: Vec<u8>,
}

/// Each frame has a palette of its own, so none waits for another and memory stays flat.
pub fn gif_frame(rgba: &[u8], [width, height]: [u32; 2]) -> gif::Frame<'static> {
    let pixels = rgba.as_chunks::<4>().0;
    let has_clear_pixels = pixels.iter().any(is_clear);
    let room = MOST_COLORS - usize::from(has_clear_pixels);
    let Indexed {
        mut palette,
        mut indices,
    } = exact(pixels, room).unwrap_or_else(|| dithered(pixels, [width, height], room));

    let mut transparent = None;
    if has_clear_pixels {
        let clear_index = palette.len() as u8;
        palette.push([0; 3]);
        transparent = Some(clear_index);
        for (index, pixel) in indices.iter_mut().zip(pixels) {
            if is_clear(pixel) {
                *index = clear_index;
            }
        }
    }
    gif::Frame::from_palette_pixels(
        width as u16,
        height as u16,
        indices,
        palette.into_flattened(),
        transparent,
    )
}

/// A pixel of a GIF is there or it is not.
fn is_clear(pixel: &[u8; 4]) -> bool {
    pixel[3] < 128
}

/// None if the picture has more colours than there is `room` for.
fn exact(pixels: &[[u8; 4]], room: usize) -> Option<Indexed> {
    let mut palette = vec![];
    let mut indices = Vec::with_capacity(pixels.len());
    let mut known = HashMap::new();
    for run in pixels.chunk_by(|a, b| a == b) {
        let [red, green, blue, _] = run[0];
        let mut index = 0;
        if !is_clear(&run[0]) {
            index = *known.entry([red, green, blue]).or_insert(palette.len());
            if index == room {
                return None;
            } else if index == palette.len() {
                palette.push([red, green, blue]);
            }
        }
        indices.resize(indices.len() + run.len(), index as u8);
    }
    Some(Indexed { palette, indices })
}

/// Wu's method picks the colours in Oklab, where distances are as the eye sees them.
fn dithered(pixels: &[[u8; 4]], [width, height]: [u32; 2], room: usize) -> Indexed {
    let encoded: Vec<_> = pixels
        .iter()
        .map(|[red, green, blue, _]| Srgb::new(*red, *green, *blue))
        .collect();
    let mut colors = srgb8_to_oklab(&encoded);
    let visible: Vec<_> = colors
        .iter()
        .zip(pixels)
        .filter(|(_, pixel)| !is_clear(pixel))
        .map(|(color, _)| *color)
        .collect();
    let histogram =
        WuF32x3::run_slice(&visible, bins_for(&visible)).expect("there are more colours than fit");
    let color_map = histogram.color_map(PaletteSize::from_usize_clamped(room));

    // In a colour of the palette, a clear pixel has no error to spread into its neighbours.
    for (color, pixel) in colors.iter_mut().zip(pixels) {
        if is_clear(pixel) {
            *color = color_map.palette()[0_usize];
        }
    }
    let image = ImageRef::new(width, height, &colors[..]).expect("the picture has its size");
    let (palette, indices) = FloydSteinberg::new()
        .dither_image_to_indexed(image, color_map)
        .into_parts();
    Indexed {
        palette: oklab_to_srgb8(&palette)
            .into_iter()
            .map(Into::into)
            .collect(),
        indices,
    }
}

/// A bin gives one colour at most. Bins over all of Oklab would leave a soft gradient only a few.
fn bins_for(colors: &[Oklab]) -> BinnerF32x3<64, 32, 32> {
    let mut ranges = [(f32::MAX, f32::MIN); 3];
    for color in colors {
        for ((least, most), value) in ranges.iter_mut().zip([color.l, color.a, color.b]) {
            *least = least.min(value);
            // A range may not be empty.
            *most = most.max(value + 1e-4);
        }
    }
    BinnerF32x3::new(ranges)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIDE: usize = 64;

    /// A picture, and what a player shows of its frame.
    fn shown(paint: impl Fn(u8, u8) -> [u8; 4]) -> (Vec<[u8; 4]>, Vec<[u8; 4]>) {
        let pixels: Vec<_> = (0..SIDE * SIDE)
            .map(|at| paint((at % SIDE) as u8, (at / SIDE) as u8))
            .collect();
        let frame = gif_frame(pixels.as_flattened(), [SIDE as u32; 2]);
        let palette = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
        let look_up = |index: &u8| {
            let [red, green, blue] = palette[usize::from(*index)];
            [
                red,
                green,
                blue,
                if frame.transparent == Some(*index) {
                    0
                } else {
                    255
                },
            ]
        };
        (pixels, frame.buffer.iter().map(look_up).collect())
    }

    #[test]
    fn a_picture_of_256_colours_keeps_them_exactly() {
        let (picture, frame) = shown(|x, y| [x, y % 4, 9, 255]);
        assert_eq!(frame, picture);
    }

    #[test]
    fn a_clear_picture_is_a_clear_frame() {
        let (picture, frame) = shown(|_, _| [0; 4]);
        assert_eq!(frame, picture);
    }

    #[test]
    fn only_clear_pixels_get_the_clear_index() {
        let (picture, frame) = shown(|x, y| [4 * x, 4 * y, 0, if x % 7 == 3 { 0 } else { 255 }]);
        assert!(
            picture
                .iter()
                .zip(frame)
                .all(|(wanted, found)| wanted[3] == found[3])
        );
    }

    #[test]
    fn a_gradient_is_right_on_average_in_every_column() {
        let (_, frame) = shown(|x, y| [100 + 2 * x, 60 + 2 * y, 90, 255]);
        for x in 4..SIDE - 4 {
            let red: f32 = frame
                .iter()
                .skip(x)
                .step_by(SIDE)
                .map(|pixel| f32::from(pixel[0]))
                .sum();
            let error = red / SIDE as f32 - (100 + 2 * x) as f32;
            assert!(error.abs() < 1.0, "column {x} is off by {error}");
        }
    }
}
