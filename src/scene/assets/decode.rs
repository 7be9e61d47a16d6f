//! Image files, through the image crate.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgba, Rgba32FImage};

use crate::diagnostic::{Code, Diagnostic, Result, contain, list};
use crate::source::{Files, Role, shown};

const LONGEST_SIDE: u64 = 16384;
const MOST_PIXELS: u64 = 1 << 27;
const MOST_FLOAT_PIXELS: u64 = 1 << 25;

/// A camera stores a photo as the sensor saw it, with a note on how to turn it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Orientation {
    Upright,
    /// A mesh's texture coordinates were made for the pixels as they are stored.
    AsStored,
}

pub fn load_picture(path: &Path, files: &mut Files) -> Result<DynamicImage> {
    let file = files
        .read(path, Role::Asset)
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    decode(&file.bytes, path, Orientation::Upright)
}

pub(super) fn is_eight_bit(image: &DynamicImage) -> bool {
    has_one_byte_a_channel(image.color())
}

fn has_one_byte_a_channel(color: image::ColorType) -> bool {
    color.bytes_per_pixel() == color.channel_count()
}

pub(super) fn is_float(image: &DynamicImage) -> bool {
    matches!(
        image,
        DynamicImage::ImageRgb32F(_) | DynamicImage::ImageRgba32F(_)
    )
}

/// `path` is the file that holds the bytes. They tell their own format, except TGA's, which goes by the name.
pub(super) fn decode(bytes: &[u8], path: &Path, orientation: Orientation) -> Result<DynamicImage> {
    let failed = |error: ImageError| broken(path, error);
    contain("the image decoder", path, || {
        let format = image::guess_format(bytes)
            .or_else(|unknown| ImageFormat::from_path(path).or(Err(unknown)));
        let format = format.map_err(failed)?;
        if format == ImageFormat::OpenExr {
            return decode_exr(bytes, path);
        }
        // The JPEG decoder paints what is missing grey. A whole file has an end marker after its last scan.
        let last = |marker: u8| bytes.windows(2).rposition(|two| two == [0xff, marker]);
        if format == ImageFormat::Jpeg && last(0xd9) < last(0xda) {
            return Err(broken(path, "the file ends early"));
        }
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        reader.no_limits();
        let mut decoder = reader.into_decoder().map_err(failed)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let most = if has_one_byte_a_channel(color) {
            MOST_PIXELS
        } else {
            MOST_FLOAT_PIXELS
        };
        check_size(width.into(), height.into(), most, path)?;
        let turn = decoder.orientation().map_err(failed)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
        if orientation == Orientation::Upright {
            image.apply_orientation(turn);
        }
        Ok(image)
    })
}

fn broken(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        Code::Asset,
        format!("cannot read the image in `{}`: {cause}", shown(path)),
    )
    .in_file(path)
    .help("export it again, as PNG, JPEG, WebP, TGA, BMP, HDR or EXR")
}

fn check_size(width: u64, height: u64, most_pixels: u64, path: &Path) -> Result<()> {
    if width.max(height) <= LONGEST_SIDE && (1..=most_pixels).contains(&(width * height)) {
        return Ok(());
    }
    Err(Diagnostic::error(
        Code::Limit,
        format!(
            "the image in `{}` is {width} by {height} pixels",
            shown(path)
        ),
    )
    .in_file(path)
    .help(format!(
        "scale it to at most {LONGEST_SIDE} a side and {} megapixels",
        most_pixels >> 20
    )))
}

/// The image crate reads only EXR files whose channels are named R, G and B, and a height map has just one.
fn decode_exr(bytes: &[u8], path: &Path) -> Result<DynamicImage> {
    use exr::prelude::{ReadChannels, ReadLayers};

    let failed = |error: exr::error::Error| broken(path, error);
    for header in &exr::meta::MetaData::read_from_buffered(bytes, false)
        .map_err(failed)?
        .headers
    {
        for size in [
            header.layer_size,
            header.shared_attributes.display_window.size,
        ] {
            check_size(
                size.width() as u64,
                size.height() as u64,
                MOST_FLOAT_PIXELS,
                path,
            )?;
        }
    }
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level()
        .all_channels()
        .first_valid_layer();
    let file = reader
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(failed)?;
    let layer = &file.layer_data;
    let channels = &layer.channel_data.list;
    let names: Vec<_> = channels
        .iter()
        .map(|channel| channel.name.to_string())
        .collect();
    let chosen = choose_channels(&names).ok_or_else(|| {
        broken(
            path,
            format!("none of its channels, {}, is a colour", list(&names)),
        )
    })?;

    // The stored pixels may be only a part of the picture, or more than it.
    let window = file.attributes.display_window;
    let corner = window.position - layer.attributes.layer_position;
    let pixel = |x: u32, y: u32| {
        let column = usize::try_from(i64::from(x) + i64::from(corner.x()))
            .ok()
            .filter(|x| *x < layer.size.width())?;
        let row = usize::try_from(i64::from(y) + i64::from(corner.y()))
            .ok()
            .filter(|y| *y < layer.size.height())?;
        let sample = |channel: usize| {
            channels[channel]
                .sample_data
                .value_by_flat_index(row * layer.size.width() + column)
                .to_f32()
        };
        let [red, green, blue, alpha] = chosen.map(|channel| channel.map(sample));
        Some([
            red.unwrap_or(0.0),
            green.unwrap_or(0.0),
            blue.unwrap_or(0.0),
            alpha.unwrap_or(1.0),
        ])
    };
    let [width, height] = [window.size.width() as u32, window.size.height() as u32];
    Ok(Rgba32FImage::from_fn(width, height, |x, y| Rgba(pixel(x, y).unwrap_or_default())).into())
}

/// Which of an EXR file's channels are red, green, blue and alpha. A single one is grey.
fn choose_channels(names: &[String]) -> Option<[Option<usize>; 4]> {
    // In a file with layers, the names are such as `diffuse.R`. The picture itself has the shortest.
    let find = |letter: &str| {
        let is_it = |name: &str| {
            name.rsplit('.')
                .next()
                .is_some_and(|last| last.eq_ignore_ascii_case(letter))
        };
        (0..names.len())
            .filter(|index| is_it(&names[*index]))
            .min_by_key(|index| names[*index].len())
    };
    let alpha = find("A");
    let others: Vec<_> = (0..names.len())
        .filter(|index| Some(*index) != alpha)
        .collect();
    let [red, green, blue] = match others[..] {
        [] => [alpha; 3],
        [only] => [Some(only); 3],
        _ if ["R", "G", "B"].map(find) != [None; 3] => ["R", "G", "B"].map(find),
        _ if find("X").is_some() => ["X", "Y", "Z"].map(find),
        // With `RY` and `BY` it is a colour image in another encoding, which grey would misrepresent.
        _ if find("RY").is_none() => [Some(find("Y")?); 3],
        _ => return None,
    };
    Some([red, green, blue, alpha])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(names: &str) -> Option<[Option<usize>; 4]> {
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
