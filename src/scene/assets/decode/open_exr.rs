//! Decodes OpenEXR files.
//!
//! The `image` crate reads only those whose channels are named R, G and B, and a height
//! map has just one channel. So these go through the `exr` crate itself.

use std::io::Cursor;
use std::path::Path;

use exr::math::Vec2;
use exr::meta::MetaData;
use exr::prelude::{AnyChannels, FlatSamples, Layer, ReadChannels, ReadLayers};
use image::{DynamicImage, Rgba, Rgba32FImage};

use super::{MAX_FLOAT_PIXELS, check_size, invalid_image};
use crate::diagnostic::{Result, list};

/// For red, green, blue and alpha: the index of the file's channel, if it has one.
type ChannelChoice = [Option<usize>; 4];

pub fn decode(bytes: &[u8], path: &Path) -> Result<DynamicImage> {
    check_sizes(bytes, path)?;
    let file = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(|error| invalid_image(path, error))?;
    let layer = &file.layer_data;

    let channels = &layer.channel_data.list;
    let names: Vec<String> = channels
        .iter()
        .map(|channel| channel.name.to_string())
        .collect();
    let Some(choice) = choose_channels(&names) else {
        let cause = format!("none of its channels, {}, is a colour", list(&names));
        return Err(invalid_image(path, cause));
    };

    // The picture is the display window. The layer may cover a part of it, or more.
    let window = file.attributes.display_window;
    let window_in_layer = window.position - layer.attributes.layer_position;
    let pixel = |x: u32, y: u32| {
        let column = i64::from(x) + i64::from(window_in_layer.x());
        let row = i64::from(y) + i64::from(window_in_layer.y());
        match sample_index(column, row, layer.size) {
            Some(index) => read_pixel(layer, index, choice),
            None => Rgba([0.0; 4]),
        }
    };
    let Vec2(width, height) = window.size;
    Ok(Rgba32FImage::from_fn(width as u32, height as u32, pixel).into())
}

/// Checks the headers, before any memory is taken for the pixels.
fn check_sizes(bytes: &[u8], path: &Path) -> Result<()> {
    let is_pedantic = false;
    let metadata = MetaData::read_from_buffered(bytes, is_pedantic)
        .map_err(|error| invalid_image(path, error))?;
    for header in &metadata.headers {
        let window_size = header.shared_attributes.display_window.size;
        for Vec2(width, height) in [header.layer_size, window_size] {
            check_size(width as u64, height as u64, MAX_FLOAT_PIXELS, path)?;
        }
    }
    Ok(())
}

/// Where a pixel is among a layer's samples, unless it is outside of the layer.
fn sample_index(column: i64, row: i64, size: Vec2<usize>) -> Option<usize> {
    let column = usize::try_from(column).ok()?;
    let row = usize::try_from(row).ok()?;
    if column >= size.width() || row >= size.height() {
        return None;
    }
    Some(row * size.width() + column)
}

fn read_pixel(
    layer: &Layer<AnyChannels<FlatSamples>>,
    index: usize,
    choice: ChannelChoice,
) -> Rgba<f32> {
    let mut rgba = [0.0, 0.0, 0.0, 1.0];
    for (value, channel) in rgba.iter_mut().zip(choice) {
        if let Some(channel) = channel {
            let samples = &layer.channel_data.list[channel].sample_data;
            *value = samples.value_by_flat_index(index).to_f32();
        }
    }
    Rgba(rgba)
}

/// Finds the colours among the names of a file's channels. A single channel is grey.
fn choose_channels(names: &[String]) -> Option<ChannelChoice> {
    let find = |wanted: &str| find_channel(names, wanted);
    let alpha = find("A");
    let grey = |channel: Option<usize>| Some([channel, channel, channel, alpha]);

    let mut others: Vec<usize> = (0..names.len()).collect();
    others.retain(|&index| Some(index) != alpha);
    match others[..] {
        [] => return grey(alpha),
        [only] => return grey(Some(only)),
        _ => {}
    }
    if find("R").is_some() || find("G").is_some() || find("B").is_some() {
        return Some([find("R"), find("G"), find("B"), alpha]);
    }
    if find("X").is_some() {
        return Some([find("X"), find("Y"), find("Z"), alpha]);
    }
    // `Y` is the luminance. With `RY` and `BY` beside it, the image has colours in
    // another encoding, which grey would misrepresent.
    if find("Y").is_some() && find("RY").is_none() {
        return grey(find("Y"));
    }
    None
}

/// In a file with layers, a channel has a name such as `diffuse.R`. Of several that end
/// in `wanted`, the picture itself has the shortest name.
fn find_channel(names: &[String], wanted: &str) -> Option<usize> {
    let matches = |name: &str| {
        let last_part = name.rsplit('.').next().unwrap_or(name);
        last_part.eq_ignore_ascii_case(wanted)
    };
    (0..names.len())
        .filter(|&index| matches(&names[index]))
        .min_by_key(|&index| names[index].len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(names: &str) -> Option<ChannelChoice> {
        choose_channels(&names.split(' ').map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_single_channel_is_grey_whatever_its_name() {
        for name in ["Y", "R", "Z", "height"] {
            assert_eq!(chosen(name), Some([Some(0), Some(0), Some(0), None]));
        }
    }

    #[test]
    fn the_picture_goes_before_the_layers() {
        assert_eq!(
            chosen("AO.R B G R"),
            Some([Some(3), Some(2), Some(1), None])
        );
    }

    #[test]
    fn a_missing_colour_stays_empty() {
        assert_eq!(chosen("G R"), Some([Some(1), Some(0), None, None]));
    }

    #[test]
    fn unknown_channels_are_refused() {
        assert_eq!(chosen("u v"), None);
    }
}
