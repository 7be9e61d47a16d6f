//! Image files, through the image crate.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::diagnostic::{Diagnostic, Result, contain};
use crate::source::{Files, Role, shown};

const LONGEST_SIDE: u32 = 16384;
const MOST_PIXELS: u64 = 1 << 27;
const MOST_FLOAT_PIXELS: u64 = 1 << 25;

pub fn load_picture(path: &Path, files: &mut Files) -> Result<DynamicImage> {
    let file = files.read(path, Role::Asset).map_err(|error| Diagnostic::unreadable(path, &error))?;
    decode(&file.bytes, path)
}

/// `path` is the file that holds the bytes. The format is told from the bytes themselves.
pub(super) fn decode(bytes: &[u8], path: &Path) -> Result<DynamicImage> {
    let broken = |cause: &dyn std::fmt::Display| {
        Diagnostic::error("asset", format!("cannot read the image in `{}`: {cause}", shown(path)))
            .in_file(path)
            .help("export it again, as PNG, JPEG, WebP, HDR or EXR")
    };
    let failed = |error: ImageError| broken(&error);
    contain("the image decoder", path, || {
        let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| broken(&error))?;
        // The JPEG decoder paints what is missing grey. A whole file has an end marker after its last scan.
        let last = |marker: u8| bytes.windows(2).rposition(|two| two == [0xff, marker]);
        if reader.format() == Some(ImageFormat::Jpeg) && last(0xd9) < last(0xda) {
            return Err(broken(&"the file ends early"));
        }
        reader.no_limits();
        let mut decoder = reader.into_decoder().map_err(failed)?;
        let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
        let most = if color.bytes_per_pixel() == color.channel_count() { MOST_PIXELS } else { MOST_FLOAT_PIXELS };
        if width.max(height) > LONGEST_SIDE || width.min(height) == 0 || u64::from(width) * u64::from(height) > most {
            return Err(Diagnostic::error(
                "limit",
                format!("the image in `{}` is {width} by {height} pixels", shown(path)),
            )
            .in_file(path)
            .help(format!("scale it to at most {LONGEST_SIDE} a side and {} megapixels", most >> 20)));
        }
        // A camera stores a photo as the sensor saw it, with a note on how to turn it.
        let orientation = decoder.orientation().map_err(failed)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(failed)?;
        image.apply_orientation(orientation);
        Ok(image)
    })
}
