//! What each texture and sampler of a pass is bound to.

use std::sync::Arc;

use wgpu_types::{self as wgt, AddressMode, FilterMode, TextureFormat, TextureViewDimension as Dimension};

use super::build::Builder;
use super::choose::Outline;
use super::{Binding, DEPTH_FORMAT, Extent, Origin, Sampler, TargetKind, named_here, targets};
use crate::assets::{Layers, Map, Pixels, Treatment, load_picture, patterns};
use crate::config::{Picture, Placed, SamplerConfig, TextureConfig, settings_of};
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::{Kind, words};
use crate::shader::{Global, Resource, Sample, StageKind};
use crate::source::{Files, shown};

/// A bound texture, and how a sampler that has no config reads it.
pub struct Bound {
    pub binding: Binding,
    pub filterable: bool,
    pub sampling: SamplerConfig,
    pub origin: Origin,
}

/// The material's texture that a name asks for.
fn map_of(name: &str) -> Option<Map> {
    let parts = words(name);
    let has = |known: &[&str]| parts.iter().any(|word| known.iter().any(|start| word.starts_with(start)));
    Some(match () {
        () if has(&["normal", "bump", "nrm"]) || parts.first().is_some_and(|word| word == "n") => Map::Normal,
        () if has(&["metal", "rough"]) || parts.contains(&"orm".into()) => Map::MetallicRoughness,
        () if has(&["emissi"]) => Map::Emissive,
        () if has(&["occlusion"]) || parts.contains(&"ao".into()) => Map::Occlusion,
        () if has(&["diffuse", "albedo", "base", "color", "colour", "main"])
            || parts.iter().all(|word| word.len() == 1 || word.starts_with("tex")) =>
        {
            Map::BaseColor
        }
        () => return None,
    })
}

fn holds_data(name: &str) -> bool {
    let is_data = words(name).iter().any(|word| {
        ["height", "displace", "mask", "noise", "lut", "depth"].iter().any(|start| word.starts_with(start))
    });
    is_data || matches!(map_of(name), Some(Map::Normal | Map::MetallicRoughness | Map::Occlusion))
}

impl Builder<'_, '_> {
    fn texture_config(&self, outline: &Outline, name: &str) -> TextureConfig {
        settings_of(&outline.config.textures, name)
            .or(settings_of(&self.config.textures, name))
            .cloned()
            .unwrap_or_default()
    }

    pub(super) fn storage_texture(&mut self, pass: usize, global: &Global) -> Result<usize> {
        let Resource::StorageTexture { dimension, format, .. } = global.resource else {
            unreachable!("the caller matched it")
        };
        let config = self.texture_config(&self.outlines[pass], &global.name);
        if config.picture.as_ref().is_some_and(|picture| !matches!(picture, Picture::Pass(_))) {
            return Err(Diagnostic::error(
                "binding",
                format!("`{}` is a storage texture, and cannot show an image", global.name),
            )
            .at(global.span.clone(), "")
            .help("declare a `texture_2d<f32>` for the image, and read it with `textureLoad`"));
        }
        let name = if let Some(Picture::Pass(other)) = &config.picture { &other.value } else { &global.name };
        if let Some(index) =
            self.targets.iter().position(|target| target.kind == TargetKind::Storage && target.name == *name)
        {
            let known = &self.targets[index];
            return (known.format == format && known.dimension == dimension).then_some(index).ok_or_else(|| {
                Diagnostic::error("binding", format!("two storage textures are named `{name}`, and their types differ"))
                    .at(global.span.clone(), "")
                    .help("give them the same type, or rename one")
            });
        }
        let extent = config.size.map(Extent::Fixed).unwrap_or(match dimension {
            Dimension::D1 => Extent::Fixed([256, 1, 1]),
            Dimension::D2 => Extent::Scaled(1.0),
            Dimension::D3 => Extent::Fixed([64; 3]),
            _ => Extent::Fixed([256, 256, 6]),
        });
        let index = targets::add(&mut self.targets, name.clone(), format, extent, TargetKind::Storage);
        self.targets[index].dimension = dimension;
        Ok(index)
    }

    pub(super) fn texture(&mut self, pass: usize, global: &Global) -> Result<Bound> {
        let Resource::Texture { dimension, sample, multisampled } = global.resource else {
            unreachable!("the caller matched it")
        };
        let config = self.texture_config(&self.outlines[pass], &global.name);
        let origin = |known: &str| if config.picture.is_some() { Origin::Config } else { Origin::Known(known.into()) };
        if let Some(index) = self.source_target(pass, global, &config)? {
            let target = &self.targets[index];
            let kind = match target.format.sample_type(None, Some(self.capabilities.features)) {
                Some(wgt::TextureSampleType::Float { filterable }) => (Sample::Number(Kind::Float), filterable),
                Some(wgt::TextureSampleType::Sint) => (Sample::Number(Kind::Signed), false),
                Some(wgt::TextureSampleType::Uint) => (Sample::Number(Kind::Unsigned), false),
                _ if sample == Sample::Depth => (sample, false),
                _ => (Sample::Number(Kind::Float), false),
            };
            if kind.0 != sample
                || multisampled
                || (target.dimension != dimension
                    && (target.dimension, dimension) != (Dimension::D2Array, Dimension::Cube))
            {
                return Err(Diagnostic::error(
                    "binding",
                    format!("`{}` cannot read `{}`, which is {:?}", global.name, target.name, target.format),
                )
                .at(global.span.clone(), "")
                .help(
                    "declare a texture of the same kind: `texture_2d<f32>` for a picture, `texture_depth_2d` for depth",
                ));
            }
            let origin = origin(&format!("the output of `{}`", target.name));
            let last_frame = self.is_written_from(pass, index);
            self.targets[index].has_history |= last_frame;
            self.sampled_targets.push(index);
            let sampling =
                SamplerConfig { wrap: config.sampler.wrap.or(Some(AddressMode::ClampToEdge)), ..config.sampler };
            return Ok(Bound { binding: Binding::Target { index, last_frame }, filterable: kind.1, sampling, origin });
        }
        let takes_pictures = sample == Sample::Number(Kind::Float)
            && !multisampled
            && !matches!(dimension, Dimension::D1 | Dimension::D3);
        if !takes_pictures {
            if config.picture.is_some() {
                return Err(Diagnostic::error("binding", format!("`{}` cannot show an image", global.name))
                    .at(global.span.clone(), "")
                    .help("declare it as a 2D, array or cube texture of `f32`, or take it out of the config"));
            }
            return Ok(self.blank(global, dimension, sample, multisampled));
        }
        let map = map_of(&global.name).filter(|_| config.picture.is_none() && dimension == Dimension::D2);
        let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
        let dropped = self
            .request
            .picture
            .clone()
            .filter(|_| is_cube || !holds_data(&global.name))
            .filter(|_| *self.dropped_on.get_or_insert(global.name.clone()) == global.name);
        let dropped =
            dropped.zip(global.span.clone()).map(|(value, span)| Picture::Files(vec![Placed { value, span }]));
        let map = map.filter(|_| dropped.is_none());
        let picture = dropped.or(config.picture.clone()).unwrap_or(match map {
            _ if is_cube => Picture::Sky,
            Some(Map::Normal) => Picture::FlatNormal,
            Some(Map::Emissive) => Picture::Color([0.0, 0.0, 0.0, 1.0]),
            Some(Map::MetallicRoughness) => Picture::Color([1.0, 0.5, 0.0, 1.0]),
            Some(Map::Occlusion) => Picture::Color([1.0; 4]),
            _ if words(&global.name).contains(&"noise".into()) => Picture::Noise,
            _ => Picture::Checker,
        });
        let is_file = matches!(picture, Picture::Files(_));
        let from_mesh = map.is_some_and(|map| self.geometry.mesh.parts.iter().any(|part| part.maps.contains_key(&map)));
        let srgb = config
            .srgb
            .unwrap_or(self.config.srgb != Some(false) && picture != Picture::Noise && !holds_data(&global.name));
        let pixels = self.pixels(
            &picture,
            dimension,
            Treatment { srgb, mipmaps: config.mipmaps.unwrap_or(is_file || picture == Picture::Sky) },
        )?;
        let crisp = (picture == Picture::Checker && !from_mesh).then_some(FilterMode::Nearest);
        let origin = if from_mesh {
            Origin::Known("the mesh's material".into())
        } else if is_file || config.picture.is_some() {
            Origin::Config
        } else {
            Origin::Default
        };
        let sampling = SamplerConfig { filter: config.sampler.filter.or(crisp), ..config.sampler };
        Ok(Bound {
            binding: Binding::Pixels { pixels, map: map.filter(|_| from_mesh) },
            filterable: true,
            sampling,
            origin,
        })
    }

    /// The pass output or storage texture that a texture reads, by its config or by its name.
    fn source_target(&self, pass: usize, global: &Global, config: &TextureConfig) -> Result<Option<usize>> {
        let Resource::Texture { dimension, sample, multisampled } = global.resource else { return Ok(None) };
        let output_of = |index: usize| {
            let attachments = &self.attachments[index];
            let color = if config.output == 0 {
                attachments.colors.iter().flatten().next()
            } else {
                attachments.colors.get(config.output as usize).and_then(Option::as_ref)
            };
            let storage = self.storage_of[index].first();
            if sample == Sample::Depth {
                attachments.depth
            } else {
                color.or(storage).copied().or(attachments.depth.filter(|_| config.output == 0))
            }
        };
        let named = |name: &str| {
            let storage =
                self.targets.iter().position(|target| target.kind == TargetKind::Storage && target.name == name);
            self.outlines.iter().position(|outline| outline.name == name).and_then(output_of).or(storage)
        };
        match &config.picture {
            Some(Picture::Pass(name)) => named(&name.value).map(Some).ok_or_else(|| {
                let passes = self.outlines.iter().map(|outline| outline.name.as_str());
                Diagnostic::error(
                    "config-value",
                    format!(
                        "`{}` is not a colour, a pattern, a file with an extension, or a pass with such an output",
                        name.value
                    ),
                )
                .at(name.span.clone(), "")
                .suggest(&name.value, passes.chain(["checker", "noise", "flat_normal", "sky"]))
                .help("a colour is written as \"#e0e0e0\"")
            }),
            Some(_) => Ok(None),
            None if multisampled => Ok(None),
            None => {
                let is_feedback = ["previousframe", "prevframe", "lastframe", "backbuffer", "feedback"]
                    .contains(&crate::layout::plain(&global.name).as_str());
                // A picture that a compute stage paints is there to be seen, under whatever name.
                let is_plain = dimension == Dimension::D2
                    && sample == Sample::Number(Kind::Float)
                    && !self.outlines[pass].has_shapes();
                let is_shown = is_plain
                    && self.outlines[pass].stage(StageKind::Fragment).is_some()
                    && self.config.passes.is_empty();
                let painted = self.storage_of[..pass].iter().flatten().last().copied().filter(|index| {
                    let target = &self.targets[*index];
                    is_shown
                        && target.dimension == dimension
                        && !self.sampled_targets.contains(index)
                        && matches!(target.format.sample_type(None, None), Some(wgt::TextureSampleType::Float { .. }))
                });
                Ok(named(&global.name).or(output_of(pass).filter(|_| is_feedback)).or(painted))
            }
        }
    }

    /// Whether what `pass` can read of a target is last frame's.
    fn is_written_from(&self, pass: usize, target: usize) -> bool {
        let writes = |index: usize| {
            let attachments = &self.attachments[index];
            attachments.colors.contains(&Some(target))
                || attachments.depth == Some(target)
                || self.storage_of[index].contains(&target)
        };
        // A storage texture keeps its content, so it needs a second one only to be read and written at once.
        writes(pass) || (self.targets[target].kind != TargetKind::Storage && !(0..pass).any(writes))
    }

    fn blank(&mut self, global: &Global, dimension: Dimension, sample: Sample, multisampled: bool) -> Bound {
        let format = match sample {
            Sample::Depth => DEPTH_FORMAT,
            Sample::Number(Kind::Signed) => TextureFormat::Rgba8Sint,
            Sample::Number(Kind::Unsigned) => TextureFormat::Rgba8Uint,
            Sample::Number(_) => TextureFormat::Rgba8Unorm,
        };
        let layers = if matches!(dimension, Dimension::Cube | Dimension::CubeArray) { 6 } else { 1 };
        let name = format!("{} (blank {})", global.name, self.targets.len());
        let index = targets::add(&mut self.targets, name, format, Extent::Fixed([1, 1, layers]), TargetKind::Blank);
        (self.targets[index].dimension, self.targets[index].samples) = (dimension, if multisampled { 4 } else { 1 });
        let filterable = format == TextureFormat::Rgba8Unorm && !multisampled;
        Bound {
            binding: Binding::Target { index, last_frame: false },
            filterable,
            sampling: SamplerConfig::default(),
            origin: Origin::Default,
        }
    }

    fn pixels(&mut self, picture: &Picture, dimension: Dimension, treatment: Treatment) -> Result<Arc<Pixels>> {
        let recipe = match picture {
            Picture::Files(paths) => format!("{:?}", paths.iter().map(|path| &path.value).collect::<Vec<_>>()),
            generated => format!("{generated:?}"),
        };
        let build = |files: &mut Files| Ok(layers(picture, dimension, treatment.srgb, files)?.into_pixels(treatment));
        let made = self.loader.caches.pixels.get((recipe, dimension, treatment), self.loader.files, build);
        let Picture::Files(paths) = picture else { return made };
        let place = |error: &Diagnostic| {
            paths.iter().find(|path| Some(&*path.value) == error.path()).unwrap_or(&paths[0]).span.clone()
        };
        let pixels = made.map_err(|error| named_here(error.clone(), &place(&error)))?;
        let most = self.capabilities.limits.max_texture_dimension_2d;
        if pixels.width.max(pixels.height) > most {
            let message = format!("`{}` is {} by {} pixels", shown(&paths[0].value), pixels.width, pixels.height);
            return Err(Diagnostic::error("device", message)
                .at(paths[0].span.clone(), "")
                .help(format!("this device takes {most} a side: scale it down")));
        }
        Ok(pixels)
    }

    /// `textures` are those that the sampler reads in this pass.
    pub(super) fn sampler(
        &self,
        global: &Global,
        comparison: bool,
        textures: &[&Bound],
    ) -> (Sampler, wgt::SamplerBindingType) {
        let own = settings_of(&self.config.samplers, &global.name).copied().unwrap_or_default();
        let filters = comparison || textures.iter().all(|texture| texture.filterable);
        let filter = own.filter.or(textures.iter().find_map(|texture| texture.sampling.filter));
        let wrap =
            own.wrap.or(textures.iter().find_map(|texture| texture.sampling.wrap)).unwrap_or(AddressMode::Repeat);
        let ty = match (comparison, filters) {
            (true, _) => wgt::SamplerBindingType::Comparison,
            (false, true) => wgt::SamplerBindingType::Filtering,
            (false, false) => wgt::SamplerBindingType::NonFiltering,
        };
        (
            Sampler {
                filter: if filters { filter.unwrap_or(FilterMode::Linear) } else { FilterMode::Nearest },
                wrap,
                comparison,
            },
            ty,
        )
    }
}

fn layers(picture: &Picture, dimension: Dimension, srgb: bool, files: &mut Files) -> Result<Layers> {
    let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
    let flat = match picture {
        Picture::Sky if is_cube => return Ok(patterns::sky()),
        Picture::Sky => patterns::sky().first_only(),
        Picture::Noise => patterns::noise(),
        Picture::FlatNormal => Layers::plain(patterns::FLAT_NORMAL, false),
        Picture::Color(color) => Layers::plain(*color, srgb),
        Picture::Checker | Picture::Pass(_) => patterns::checker(),
        Picture::Files(paths) => {
            let refuse = |message: String, help: &str| Err(Diagnostic::error("asset", message).help(help));
            match (dimension, paths.len()) {
                (Dimension::D2, 2..) => {
                    return refuse(
                        format!("a `texture_2d` takes one image, and here are {}", paths.len()),
                        "declare a `texture_2d_array`",
                    );
                }
                (Dimension::Cube, 2..=5 | 7..) => {
                    return refuse(
                        format!("a cube has six faces, and here are {}", paths.len()),
                        "list +X, -X, +Y, -Y, +Z and -Z, or one panorama",
                    );
                }
                _ => {}
            }
            let images = paths.iter().map(|path| load_picture(&path.value, files)).collect::<Result<Vec<_>>>()?;
            let size = |index: usize| (images[index].width(), images[index].height());
            let wanted = if is_cube && images.len() > 1 { (size(0).0, size(0).0) } else { size(0) };
            if let Some(odd) = (0..images.len()).find(|index| size(*index) != wanted) {
                let message = format!(
                    "`{}` is {} by {} pixels, not {} by {}",
                    shown(&paths[odd].value),
                    size(odd).0,
                    size(odd).1,
                    wanted.0,
                    wanted.1
                );
                return refuse(message, "the layers of a texture have one size, and a cube's are square")
                    .map_err(|error| error.in_file(&paths[odd].value));
            }
            if images.len() > 1 {
                return Ok(Layers::new(images, srgb));
            }
            Layers::new(images, srgb)
        }
    };
    Ok(if is_cube { flat.wrap_around_cube() } else { flat })
}
