//! What each texture of a pass is bound to.

use wgpu_types::{
    self as wgt, AddressMode, FilterMode, TextureFormat, TextureViewDimension as Dimension,
};

use super::build::Builder;
use super::choose::Outline;
use super::texture_names::{holds_data, is_feedback, is_noise, map_of};
use super::{Binding, DEPTH_FORMAT, Extent, Origin, TargetKind, targets};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::scene::assets::{ImageOptions, Map, Pixels, Sampling};
use crate::scene::config::{
    ColorSpace, Keys, Picture, Placed, SamplerConfig, TextureConfig, settings_of,
};
use crate::shader::{Global, Resource, Sample, StageKind};

pub struct Bound {
    pub name: String,
    pub binding: Binding,
    pub filterable: bool,
    pub origin: Origin,
    /// How the config says to read it, and with which keys.
    pub config: SamplerConfig,
    pub keys: Keys,
    /// How it is read where the config does not say.
    default_sampling: DefaultSampling,
}

enum DefaultSampling {
    /// It is one flat value, which any sampler reads alike.
    Any,
    One(Sampling),
    /// None for a material whose map is one flat value.
    ByMaterial(Vec<Option<Sampling>>),
}

impl Bound {
    fn new(global: &Global, config: &TextureConfig, binding: Binding, origin: Origin) -> Self {
        Self {
            name: global.name.clone(),
            binding,
            filterable: true,
            origin,
            config: config.sampler,
            keys: config.keys.clone(),
            default_sampling: DefaultSampling::Any,
        }
    }

    pub fn default_sampling(&self, material: usize) -> Option<Sampling> {
        match &self.default_sampling {
            DefaultSampling::Any => None,
            DefaultSampling::One(sampling) => Some(*sampling),
            DefaultSampling::ByMaterial(all) => all[material],
        }
    }
}

impl Builder<'_, '_> {
    fn texture_config(&self, outline: &Outline, name: &str) -> TextureConfig {
        let shared = settings_of(&self.config.textures, name)
            .cloned()
            .unwrap_or_default();
        match settings_of(&outline.config.textures, name) {
            Some(own) => own.over(shared),
            None => shared,
        }
    }

    /// Warns of those of a texture's keys that the config has.
    fn warn_of_idle_keys(&mut self, config: &TextureConfig, keys: &[&str], reason: &str) {
        for key in keys {
            self.warn_of_idle_key(&config.keys, key, reason);
        }
    }

    pub(super) fn storage_texture(&mut self, pass: usize, global: &Global) -> Result<usize> {
        let Resource::StorageTexture {
            dimension, format, ..
        } = global.resource
        else {
            unreachable!("the caller matched it")
        };
        let config = self.texture_config(&self.outlines[pass], &global.name);
        if config
            .picture
            .as_ref()
            .is_some_and(|picture| !matches!(picture, Picture::Pass(_)))
        {
            return Err(Diagnostic::error(
                Code::Binding,
                format!(
                    "`{}` is a storage texture, and cannot show an image",
                    global.name
                ),
            )
            .at(global.span.clone(), "")
            .help("declare a `texture_2d<f32>` for the image, and read it with `textureLoad`"));
        }
        let name = if let Some(Picture::Pass(other)) = &config.picture {
            &other.value
        } else {
            &global.name
        };
        if let Some(index) = self
            .targets
            .iter()
            .position(|target| target.kind == TargetKind::Storage && target.name == *name)
        {
            let known = &self.targets[index];
            return (known.format == format && known.dimension == dimension)
                .then_some(index)
                .ok_or_else(|| {
                    Diagnostic::error(
                        Code::Binding,
                        format!("two storage textures are named `{name}`, and their types differ"),
                    )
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
        let index = targets::add(
            &mut self.targets,
            name.clone(),
            format,
            extent,
            TargetKind::Storage,
        );
        self.targets[index].dimension = dimension;
        Ok(index)
    }

    /// `is_sampled` says that the pass reads it through a sampler.
    pub(super) fn texture(
        &mut self,
        pass: usize,
        global: &Global,
        is_sampled: bool,
    ) -> Result<Bound> {
        let Resource::Texture {
            dimension,
            sample,
            multisampled,
        } = global.resource
        else {
            unreachable!("the caller matched it")
        };
        let config = self.texture_config(&self.outlines[pass], &global.name);
        if let Some(index) = self.source_target(pass, global, &config)? {
            return self.target_texture(pass, global, &config, index);
        }
        self.warn_of_idle_keys(&config, &["output"], "this texture reads no pass");
        let takes_pictures = sample == Sample::Number(Kind::Float)
            && !multisampled
            && !matches!(dimension, Dimension::D1 | Dimension::D3);
        if takes_pictures {
            return self.picture_texture(global, &config, dimension, is_sampled);
        }
        if config.picture.is_some() {
            return Err(Diagnostic::error(
                Code::Binding,
                format!("`{}` cannot show an image", global.name),
            )
            .at(global.span.clone(), "")
            .help(
                "declare it as a 2D, array or cube texture of `f32`, or take it out of the config",
            ));
        }
        self.warn_of_idle_keys(&config, &["srgb", "mipmaps"], "this texture shows no image");
        let (index, filterable) = self.blank(global, dimension, sample, multisampled);
        let binding = Binding::Target {
            index,
            last_frame: false,
            mipmaps: false,
        };
        Ok(Bound {
            filterable,
            ..Bound::new(global, &config, binding, Origin::Default)
        })
    }

    /// A texture that reads the output of a pass, or a storage texture.
    fn target_texture(
        &mut self,
        pass: usize,
        global: &Global,
        config: &TextureConfig,
        index: usize,
    ) -> Result<Bound> {
        let Resource::Texture {
            dimension,
            sample,
            multisampled,
        } = global.resource
        else {
            unreachable!("the caller matched it")
        };
        let target = &self.targets[index];
        let (kind, filterable) = match target
            .format
            .sample_type(None, Some(self.capabilities.features))
        {
            Some(wgt::TextureSampleType::Float { filterable }) => {
                (Sample::Number(Kind::Float), filterable)
            }
            Some(wgt::TextureSampleType::Sint) => (Sample::Number(Kind::Signed), false),
            Some(wgt::TextureSampleType::Uint) => (Sample::Number(Kind::Unsigned), false),
            _ if sample == Sample::Depth => (sample, false),
            _ => (Sample::Number(Kind::Float), false),
        };
        let has_same_shape = target.dimension == dimension
            || (target.dimension == Dimension::D2Array && dimension == Dimension::Cube);
        if kind != sample || multisampled || !has_same_shape {
            return Err(Diagnostic::error(
                Code::Binding,
                format!("`{}` cannot read `{}`, which is {:?}", global.name, target.name, target.format),
            )
            .at(global.span.clone(), "")
            .help(
                "declare a texture of the same kind: `texture_2d<f32>` for a picture, `texture_depth_2d` for depth",
            ));
        }
        let origin = match config.picture {
            Some(_) => Origin::Config,
            None => Origin::Known(format!("the output of `{}`", target.name)),
        };
        // Each level is drawn from the one above it.
        let usages = target
            .format
            .guaranteed_format_features(self.capabilities.features)
            .allowed_usages;
        let can_have_mipmaps = filterable
            && target.dimension == Dimension::D2
            && usages.contains(wgt::TextureUsages::RENDER_ATTACHMENT);
        let mipmaps = config.mipmaps == Some(true) && can_have_mipmaps;
        if config.mipmaps == Some(true) && !can_have_mipmaps {
            self.warn_of_idle_keys(
                config,
                &["mipmaps"],
                "only a 2D target that this device can filter has them",
            );
        }
        self.warn_of_idle_keys(
            config,
            &["srgb"],
            "the `format` of a pass says how it keeps its colours",
        );

        let last_frame = self.is_written_from(pass, index);
        self.targets[index].has_history |= last_frame;
        self.targets[index].has_mipmaps |= mipmaps;
        self.sampled_targets.push(index);
        let default_sampling =
            DefaultSampling::One(Sampling::default().with_wrap(AddressMode::ClampToEdge));
        Ok(Bound {
            filterable,
            default_sampling,
            ..Bound::new(
                global,
                config,
                Binding::Target {
                    index,
                    last_frame,
                    mipmaps,
                },
                origin,
            )
        })
    }

    /// A texture that shows an image, a colour, a pattern or a map of the mesh's materials.
    fn picture_texture(
        &mut self,
        global: &Global,
        config: &TextureConfig,
        dimension: Dimension,
        is_sampled: bool,
    ) -> Result<Bound> {
        let is_cube = matches!(dimension, Dimension::Cube | Dimension::CubeArray);
        let chosen = self
            .dropped_picture(global, is_cube)
            .or(config.picture.clone());
        let map = map_of(&global.name).filter(|_| chosen.is_none() && dimension == Dimension::D2);
        let is_linear = self.config.color_space() == ColorSpace::Linear;
        let is_data_by_name = config.srgb.is_none() && is_linear && holds_data(&global.name);
        let origin = match &chosen {
            Some(Picture::Files(_)) if is_data_by_name => {
                Origin::Guessed("data, and not sRGB colours".into())
            }
            Some(_) => Origin::Config,
            None => Origin::Default,
        };
        let picture = chosen.unwrap_or(match map {
            _ if is_cube => Picture::Sky,
            Some(map) if map != Map::BaseColor => Picture::Color(map.neutral()),
            _ if is_noise(&global.name) => Picture::Noise,
            _ => Picture::Checker,
        });
        let holds_colors = is_linear && picture != Picture::Noise && !holds_data(&global.name);
        let filters_float32 = self
            .capabilities
            .features
            .contains(wgt::Features::FLOAT32_FILTERABLE);
        let mut image_options = ImageOptions {
            srgb: config.srgb.unwrap_or(holds_colors),
            mipmaps: config
                .mipmaps
                .unwrap_or(matches!(picture, Picture::Files(_) | Picture::Sky)),
            allows_float32: filters_float32 || !is_sampled,
        };
        let is_filterable =
            |pixels: &Pixels| filters_float32 || pixels.format != TextureFormat::Rgba32Float;

        if let Some(map) = map.filter(|map| self.geometry.mesh.has(*map)) {
            image_options.mipmaps = config.mipmaps.unwrap_or(true);
            let baked = self.loader.map(&self.mesh_choice, map, image_options)?;
            baked
                .warnings
                .iter()
                .for_each(|warning| self.warn(warning.clone()));
            self.uv_needs.maps.insert(map);
            let binding = Binding::ByMaterial(
                baked
                    .by_material
                    .iter()
                    .cloned()
                    .map(Binding::Pixels)
                    .collect(),
            );
            let samplings = self
                .geometry
                .mesh
                .materials
                .iter()
                .map(|material| material.sampling(map));
            return Ok(Bound {
                filterable: baked.by_material.iter().all(|pixels| is_filterable(pixels)),
                default_sampling: DefaultSampling::ByMaterial(samplings.collect()),
                ..Bound::new(
                    global,
                    config,
                    binding,
                    Origin::Known("the mesh's material".into()),
                )
            });
        }
        let pixels = self.pixels(&picture, dimension, image_options)?;
        let default_sampling = match picture {
            Picture::Checker => {
                DefaultSampling::One(Sampling::default().with_filter(FilterMode::Nearest))
            }
            Picture::Color(_) | Picture::Hex(_) | Picture::FlatNormal => DefaultSampling::Any,
            _ => DefaultSampling::One(Sampling::default()),
        };
        let filterable = is_filterable(&pixels);
        Ok(Bound {
            filterable,
            default_sampling,
            ..Bound::new(global, config, Binding::Pixels(pixels), origin)
        })
    }

    /// The image that was dropped on the window, if this is the first texture that holds colours.
    fn dropped_picture(&mut self, global: &Global, is_cube: bool) -> Option<Picture> {
        let value = self.request.picture.clone()?;
        if !is_cube && holds_data(&global.name) {
            return None;
        }
        let first_in_line = self.dropped_on.get_or_insert(global.name.clone());
        if *first_in_line != global.name {
            return None;
        }
        Some(Picture::Files(vec![Placed {
            value,
            span: global.span.clone()?,
        }]))
    }

    /// The pass output or storage texture that a texture reads, by its config or by its name.
    fn source_target(
        &self,
        pass: usize,
        global: &Global,
        config: &TextureConfig,
    ) -> Result<Option<usize>> {
        let Resource::Texture {
            dimension,
            sample,
            multisampled,
        } = global.resource
        else {
            return Ok(None);
        };
        let output_of = |index: usize| {
            let attachments = &self.attachments[index];
            let color = if config.output == 0 {
                attachments.colors.iter().flatten().next()
            } else {
                attachments
                    .colors
                    .get(config.output as usize)
                    .and_then(Option::as_ref)
            };
            let storage = self.storage_of[index].first();
            if sample == Sample::Depth {
                attachments.depth
            } else {
                color
                    .or(storage)
                    .copied()
                    .or(attachments.depth.filter(|_| config.output == 0))
            }
        };
        let named = |name: &str| {
            let storage = self
                .targets
                .iter()
                .position(|target| target.kind == TargetKind::Storage && target.name == name);
            self.outlines
                .iter()
                .position(|outline| outline.name == name)
                .and_then(output_of)
                .or(storage)
        };
        match &config.picture {
            Some(Picture::Pass(name)) => named(&name.value).map(Some).ok_or_else(|| {
                let passes = self.outlines.iter().map(|outline| outline.name.as_str());
                Diagnostic::error(
                    Code::ConfigValue,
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
                // A picture that a compute stage paints is there to be seen, under whatever name.
                let is_plain = dimension == Dimension::D2
                    && sample == Sample::Number(Kind::Float)
                    && (!self.outlines[pass].has_shapes() || self.draws_quad(pass));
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
                Ok(named(&global.name).or(output_of(pass).filter(|_| is_feedback(&global.name))).or(painted))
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

    /// A target that nothing writes, and whether it can be filtered.
    fn blank(
        &mut self,
        global: &Global,
        dimension: Dimension,
        sample: Sample,
        multisampled: bool,
    ) -> (usize, bool) {
        let format = match sample {
            Sample::Depth => DEPTH_FORMAT,
            Sample::Number(Kind::Signed) => TextureFormat::Rgba8Sint,
            Sample::Number(Kind::Unsigned) => TextureFormat::Rgba8Uint,
            Sample::Number(_) => TextureFormat::Rgba8Unorm,
        };
        let layers = if matches!(dimension, Dimension::Cube | Dimension::CubeArray) {
            6
        } else {
            1
        };
        let name = format!("{} (blank {})", global.name, self.targets.len());
        let index = targets::add(
            &mut self.targets,
            name,
            format,
            Extent::Fixed([1, 1, layers]),
            TargetKind::Blank,
        );
        (self.targets[index].dimension, self.targets[index].samples) =
            (dimension, if multisampled { 4 } else { 1 });
        (index, format == TextureFormat::Rgba8Unorm && !multisampled)
    }
}
