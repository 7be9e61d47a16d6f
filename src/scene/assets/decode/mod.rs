//! Decodes image files, through the `image` crate and within limits on their size.

mod open_exr;

use std::io::Cursor;
use std::path::Path;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use crate::diagnostic::{Code, Diagnostic, Result, contain};
use crate::source::{Files, Role, shown};

const MAX_SIDE: u64 = 16384;
const MEGAPIXEL: u64 = 1 << 20;
const MAX_PIXELS: u64 = 128 * MEGAPIXEL;
/// An image of more than eight bits becomes floats, which take four times the memory.
const MAX_FLOAT_PIXELS: u64 = MAX_PIXELS / 4;

/// A camera stores a photo as its sensor saw it, with a note on how to turn it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Orientation {
    /// The note is followed.
    Upright,
    /// The note is ignored. A mesh's texture coordinates were made for the stored pixels.
    AsStored,
}

/// Reads an image file that the config names.
pub fn load_image(path: &Path, files: &mut Files) -> Result<DynamicImage> {
    let file = files
        .read(path, Role::Asset)
        .map_err(|error| Diagnostic::unreadable(path, &error))?;
    decode(&file.bytes, path, Orientation::Upright)
}

/// Decodes `bytes`, which are all or a part of the file at `path`.
pub fn decode(bytes: &[u8], path: &Path, orientation: Orientation) -> Result<DynamicImage> {
    contain("the image decoder", path, || {
        match format_of(bytes, path).map_err(|error| invalid_image(path, error))? {
            ImageFormat::OpenExr => open_exr::decode(bytes, path),
            ImageFormat::Jpeg if is_truncated_jpeg(bytes) => {
                Err(invalid_image(path, "the file ends early"))
            }
            format => decode_as(format, bytes, path, orientation),
        }
    })
}

/// The first bytes tell the format. TGA has no such mark, and goes by the file's name.
fn format_of(bytes: &[u8], path: &Path) -> ImageResult<ImageFormat> {
    match image::guess_format(bytes) {
        Ok(format) => Ok(format),
        Err(unknown) => ImageFormat::from_path(path).map_err(|_| unknown),
    }
}

/// The JPEG decoder paints what is missing grey, and reports nothing. A whole file has an
/// end marker after its last scan.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: [u8; 2] = [0xff, 0xda];
    const END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];
    let last_position = |marker: [u8; 2]| bytes.windows(2).rposition(|pair| pair == marker);
    match (last_position(START_OF_SCAN), last_position(END_OF_IMAGE)) {
        (Some(scan), Some(end)) => end < scan,
        (Some(_), None) => true,
        (None, _) => false,
    }
}

fn decode_as(
    format: ImageFormat,
    bytes: &[u8],
    path: &Path,
    orientation: Orientation,
) -> Result<DynamicImage> {
    let invalid = |error| invalid_image(path, error);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Our own limits are checked below, with a message that says what to do.
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(invalid)?;

    let (width, height) = decoder.dimensions();
    let max_pixels = if has_byte_channels(decoder.color_type()) {
        MAX_PIXELS
    } else {
        MAX_FLOAT_PIXELS
    };
    check_size(width.into(), height.into(), max_pixels, path)?;

    let noted_orientation = decoder.orientation().map_err(invalid)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(invalid)?;
    if orientation == Orientation::Upright {
        image.apply_orientation(noted_orientation);
    }
    Ok(image)
}

pub fn is_eight_bit(image: &DynamicImage) -> bool {
    has_byte_channels(image.color())
}

pub fn is_float(image: &DynamicImage) -> bool {
    matches!(image.color(), ColorType::Rgb32F | ColorType::Rgba32F)
}

fn has_byte_channels(color: ColorType) -> bool {
    color.bytes_per_pixel() == color.channel_count()
}

fn invalid_image(path: &Path, cause: impl std::fmt::Display) -> Diagnostic {
    let message = format!("cannot read the image in `{}`: {cause}", shown(path));
    Diagnostic::error(Code::Asset, message)
        .in_file(path)
        .help("export it again, as PNG, JPEG, WebP, TGA, BMP, HDR or EXR")
}

/// Refuses an image that is empty or too large.
fn check_size(width: u64, height: u64, max_pixels: u64, path: &Path) -> Result<()> {
    if width.max(height) <= MAX_SIDE && (1..=max_pixels).contains(&(width * height)) {
        return Ok(());
    }
    let message = format!(
        "the image in `{}` is {width} by {height} pixels",
        shown(path)
    );
    let megapixels = max_pixels / MEGAPIXEL;
    let help = format!("scale it to at most {MAX_SIDE} a side and {megapixels} megapixels");
    Err(Diagnostic::error(Code::Limit, message)
        .in_file(path)
        .help(help))
}
