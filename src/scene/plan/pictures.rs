//! The pixels of a texture that shows a file, a colour or a pattern.

use std::path::PathBuf;
use std::sync::Arc;

use image::DynamicImage;
use wgpu_types::TextureViewDimension as Dimension;

use super::build::Builder;
use super::named_here;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::scene::assets::{ImageOptions, Layers, Map, Pixels, load_picture, patterns};
use crate::scene::config::{ColorSpace, Picture, Placed};
use crate::source::{Files, shown};

impl Builder<'_, '_> {
    pub(super) fn pixels(
        &mut self,
        picture: &Picture,
        dimension: Dimension,
        image_options: ImageOptions,
    ) -> Result<Arc<Pixels>> {
        let recipe = match picture {
            Picture::Files(paths) => format!(
                "{:?}",
                paths.iter().map(|path| &path.value).collect::<Vec<_>>()
            ),
            generated => format!("{generated:?}"),
        };
        let build = |files: &mut Files| {
            Ok(layers(picture, dimension, image_options.srgb, files)?.into_pixels(image_options))
        };
        let made = self.loader.caches.pixels.get(
            (recipe, dimension, image_options),
            self.loader.files,
            build,
        );
        let Picture::Files(paths) = picture else {
            return made;
        };
        let place = |error: &Diagnostic| {
            paths
                .iter()
                .find(|path| Some(&*path.value) == error.path())
                .unwrap_or(&paths[0])
                .span
                .clone()
        };
        let pixels = made.map_err(|error| named_here(error.clone(), &place(&error)))?;
        let most = self.capabilities.limits.max_texture_dimension_2d;
        if pixels.width.max(pixels.height) > most {
            let message = format!(
                "`{}` is {} by {} pixels",
                shown(&paths[0].value),
                pixels.width,
                pixels.height
            );
            return Err(Diagnostic::error(Code::Device, message)
                .at(paths[0].span.clone(), "")
                .help(format!("this device takes {most} a side: scale it down")));
        }
        if pixels.is_rounded {
            let message = format!("`{}` is rounded to 16-bit floats", shown(&paths[0].value));
            self.warn(
                Diagnostic::warning(Code::Device, message)
                    .at(paths[0].span.clone(), "")
                    .note("this device cannot filter 32-bit floats")
                    .help("read it with `textureLoad` alone to get every bit"),
            );
        }
        Ok(pixels)
    }
}

fn layers(
    picture: &Picture,
    dimension: Dimension,
    srgb: bool,
    files: &mut Files,
) -> Result<Layers> {
    let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
    let flat = match picture {
        Picture::Sky if is_cube => return Ok(patterns::sky()),
        Picture::Sky => patterns::sky().first_only(),
        Picture::Noise => patterns::noise(),
        Picture::FlatNormal => Layers::plain(Map::Normal.neutral(), false),
        // Like an image of that colour, it is not converted where images are not.
        Picture::Hex(color) if !srgb => Layers::plain(*color, false),
        Picture::Hex(color) => Layers::plain(
            ColorSpace::Srgb.convert_to(ColorSpace::Linear, *color),
            true,
        ),
        Picture::Color(color) => Layers::plain(*color, srgb),
        Picture::Checker | Picture::Pass(_) => patterns::checker(),
        Picture::Files(paths) => {
            check_layer_count(dimension, paths.len())?;
            let images = paths
                .iter()
                .map(|path| load_picture(&path.value, files))
                .collect::<Result<Vec<_>>>()?;
            if images.len() > 1 {
                check_sizes(&images, paths, is_cube)?;
                return Ok(Layers::new(images, srgb));
            }
            Layers::new(images, srgb)
        }
    };
    Ok(if is_cube {
        flat.wrap_around_cube()
    } else {
        flat
    })
}

fn check_layer_count(dimension: Dimension, count: usize) -> Result<()> {
    let (rule, help) = match dimension {
        _ if count == 1 => return Ok(()),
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

fn check_sizes(images: &[DynamicImage], paths: &[Placed<PathBuf>], is_cube: bool) -> Result<()> {
    let width = images[0].width();
    let height = if is_cube { width } else { images[0].height() };
    for (image, Placed { value: path, .. }) in images.iter().zip(paths) {
        if image.width() != width || image.height() != height {
            let found = format!("{} by {}", image.width(), image.height());
            let message = format!(
                "`{}` is {found} pixels, not {width} by {height}",
                shown(path)
            );
            let help = "the layers of a texture have one size, and a cube's are square";
            return Err(Diagnostic::error(Code::Asset, message)
                .in_file(path)
                .help(help));
        }
    }
    Ok(())
}
