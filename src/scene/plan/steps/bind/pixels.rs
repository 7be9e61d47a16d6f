//! The pixels of a texture that shows a file, a colour or a pattern.

use std::path::PathBuf;
use std::sync::Arc;

use image::DynamicImage;
use wgpu_types::TextureViewDimension as Dimension;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::assets::{Encoding, ImageOptions, Layers, Map, Pixels, load_image, patterns};
use crate::scene::config::{ColorSpace, Placed, TextureSource};
use crate::scene::plan::Loader;
use crate::scene::plan::loader::{PixelsKey, named_here};
use crate::scene::plan::steps::context::Notes;
use crate::source::{Files, shown};

pub fn is_cube(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Cube | Dimension::CubeArray)
}

/// The pixels of `source`, for a texture of this dimension.
pub fn load(
    source: &TextureSource,
    dimension: Dimension,
    options: ImageOptions,
    loader: &mut Loader,
    notes: &mut Notes,
) -> Result<Arc<Pixels>> {
    let key = PixelsKey {
        source: source.key(),
        dimension,
        options,
    };
    let loaded = loader.pixels(key, |files| {
        let layers = layers(source, dimension, options.encoding, files)?;
        Ok(layers.into_pixels(options))
    });
    let TextureSource::Files(paths) = source else {
        return loaded;
    };
    let first = &paths[0];
    let pixels = loaded.map_err(|error| {
        let at_fault = paths.iter().find(|path| Some(&*path.value) == error.path());
        named_here(error, &at_fault.unwrap_or(first).span)
    })?;
    check_fits_device(
        &pixels,
        first,
        loader.capabilities.limits.max_texture_dimension_2d,
    )?;
    if pixels.is_rounded {
        notes.warn(rounding_warning(first));
    }
    Ok(pixels)
}

fn layers(
    source: &TextureSource,
    dimension: Dimension,
    encoding: Encoding,
    files: &mut Files,
) -> Result<Layers> {
    let single = match source {
        TextureSource::Sky if is_cube(dimension) => return Ok(patterns::sky()),
        TextureSource::Sky => patterns::sky().first_only(),
        TextureSource::Noise => patterns::noise(),
        TextureSource::FlatNormal => Layers::solid(Map::Normal.neutral(), Encoding::Linear),
        // Like an image of that colour, it is not converted where images are not.
        TextureSource::Hex(color) if encoding == Encoding::Linear => {
            Layers::solid(*color, encoding)
        }
        TextureSource::Hex(color) => {
            let linear = ColorSpace::Srgb.convert_to(ColorSpace::Linear, *color);
            Layers::solid(linear, encoding)
        }
        TextureSource::Color(color) => Layers::solid(*color, encoding),
        TextureSource::Checker => patterns::checker(),
        TextureSource::Pass(_) => unreachable!("a texture that reads a pass is bound to a target"),
        TextureSource::Files(paths) if paths.len() > 1 => {
            return Ok(Layers::new(load_layers(paths, dimension, files)?, encoding));
        }
        TextureSource::Files(paths) => {
            Layers::new(vec![load_image(&paths[0].value, files)?], encoding)
        }
    };
    if is_cube(dimension) {
        return Ok(single.wrap_around_cube());
    }
    Ok(single)
}

/// Several images, as the layers of an array or the faces of a cube.
fn load_layers(
    paths: &[Placed<PathBuf>],
    dimension: Dimension,
    files: &mut Files,
) -> Result<Vec<DynamicImage>> {
    check_layer_count(dimension, paths.len())?;
    let mut images = vec![];
    for path in paths {
        images.push(load_image(&path.value, files)?);
    }
    let width = images[0].width();
    let height = if is_cube(dimension) {
        width
    } else {
        images[0].height()
    };
    for (image, path) in images.iter().zip(paths) {
        if image.width() != width || image.height() != height {
            let message = format!(
                "`{}` is {} by {} pixels, not {width} by {height}",
                shown(&path.value),
                image.width(),
                image.height()
            );
            return Err(Diagnostic::error(Code::Asset, message)
                .in_file(&path.value)
                .help("the layers of a texture have one size, and a cube's are square"));
        }
    }
    Ok(images)
}

fn check_layer_count(dimension: Dimension, count: usize) -> Result<()> {
    let (rule, help) = match dimension {
        Dimension::D2 => (
            "a `texture_2d` takes one image",
            "declare a `texture_2d_array`",
        ),
        Dimension::Cube if count != 6 => (
            "a cube has six faces",
            "list +X, -X, +Y, -Y, +Z and -Z, or one panorama",
        ),
        Dimension::CubeArray if !count.is_multiple_of(6) => (
            "each cube has six faces",
            "list +X, -X, +Y, -Y, +Z and -Z for each cube",
        ),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(Code::Asset, format!("{rule}, and here are {count}")).help(help))
}

fn check_fits_device(pixels: &Pixels, path: &Placed<PathBuf>, longest_side: u32) -> Result<()> {
    let Pixels { width, height, .. } = *pixels;
    if width.max(height) <= longest_side {
        return Ok(());
    }
    let message = format!("`{}` is {width} by {height} pixels", shown(&path.value));
    Err(Diagnostic::error(Code::Device, message)
        .at(path.span.clone(), "")
        .help(format!(
            "this device takes {longest_side} a side: scale it down"
        )))
}

fn rounding_warning(path: &Placed<PathBuf>) -> Diagnostic {
    let message = format!("`{}` is rounded to 16-bit floats", shown(&path.value));
    Diagnostic::warning(Code::Device, message)
        .at(path.span.clone(), "")
        .note("this device cannot filter 32-bit floats")
        .help("read it with `textureLoad` alone to get every bit")
}
