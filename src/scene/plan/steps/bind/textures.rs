//! What each sampled texture of a pass is bound to: a target, pixels that the host makes,
//! a map of the mesh's materials, or else a blank target.

use std::collections::{BTreeMap, BTreeSet};

use wgpu_types::{
    AddressMode, BindingType, Features, FilterMode, TextureFormat, TextureSampleType,
    TextureUsages, TextureViewDimension as Dimension,
};

use super::{PassAmongOthers, pixels, targets};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::Kind;
use crate::scene::assets::{Encoding, ImageOptions, Map, Pixels, Sampling};
use crate::scene::config::{ColorSpace, Placed, TextureConfig, TextureSource};
use crate::scene::conventions::Guess;
use crate::scene::conventions::textures::{default_source, holds_data, material_map};
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::{Binding, DEPTH_FORMAT, Extent, Loader, Origin, Target, TargetKind};
use crate::shader::{Global, Sample};

/// A sampled texture, as the shader declares it.
#[derive(Clone, Copy)]
pub struct SampledTexture<'a> {
    pub global: &'a Global,
    pub dimension: Dimension,
    pub sample: Sample,
    pub multisampled: bool,
}

/// What a sampled texture is bound to, with what its sampler needs to know.
pub struct BoundTexture {
    pub name: String,
    pub config: TextureConfig,
    pub binding: Binding,
    pub filterable: bool,
    pub origin: Origin,
    /// How it is sampled where the config does not say.
    pub default_sampling: DefaultSampling,
}

pub enum DefaultSampling {
    /// It is one flat value, which any sampler reads alike.
    Any,
    One(Sampling),
    /// It has `None` for a material whose map is one flat value.
    ByMaterial(Vec<Option<Sampling>>),
}

/// Binds the sampled textures of one pass after another.
pub struct TextureBinder<'a> {
    context: &'a Context<'a>,
    pub targets: Vec<Target>,
    /// The name of the first texture that reads each target, by the target's index.
    pub first_readers: BTreeMap<usize, String>,
    /// The maps of the mesh's materials that a texture reads.
    pub material_maps: BTreeSet<Map>,
    /// The name of the texture that shows the image which was dropped on the window.
    dropped_on: Option<String>,
}

impl<'a> TextureBinder<'a> {
    pub fn new(context: &'a Context<'a>, targets: Vec<Target>) -> Self {
        Self {
            context,
            targets,
            first_readers: BTreeMap::new(),
            material_maps: BTreeSet::new(),
            dropped_on: None,
        }
    }

    pub(super) fn bind(
        &mut self,
        texture: SampledTexture,
        current: PassAmongOthers,
        loader: &mut Loader,
        notes: &mut Notes,
    ) -> Result<BoundTexture> {
        if let Some(index) = current.pass.copied {
            return self.bind_target(texture, TextureConfig::default(), index, current, notes);
        }
        let config = current
            .pass
            .staged
            .texture_config(&texture.global.name, self.context);
        let search = targets::TargetSearch {
            texture,
            config: &config,
            current,
            context: self.context,
            targets: &self.targets,
            first_readers: &self.first_readers,
        };
        if let Some(index) = search.target()? {
            return self.bind_target(texture, config, index, current, notes);
        }
        notes.warn_of_unused_keys(&config.keys, &["output"], "this texture reads no pass");
        if texture.can_show_images() {
            self.bind_pixels(texture, config, current, loader, notes)
        } else {
            self.bind_blank(texture, config, notes)
        }
    }

    /// For a texture that reads the output of a pass, or a storage texture.
    fn bind_target(
        &mut self,
        texture: SampledTexture,
        config: TextureConfig,
        index: usize,
        current: PassAmongOthers,
        notes: &mut Notes,
    ) -> Result<BoundTexture> {
        let features = self.context.capabilities().features;
        let target = &mut self.targets[index];
        texture.check_can_read(target)?;
        let filterable = target.format.sample_type(None, Some(features))
            == Some(TextureSampleType::Float { filterable: true });

        let mut mipmaps = config.mipmaps == Some(true);
        let can_have_mipmaps = filterable && can_draw_levels(target, features);
        if mipmaps && !can_have_mipmaps {
            let reason = "only a 2D target that this device can filter has them";
            notes.warn_of_unused_keys(&config.keys, &["mipmaps"], reason);
            mipmaps = false;
        }
        let reason = "the `format` of a pass says how it keeps its colours";
        notes.warn_of_unused_keys(&config.keys, &["srgb"], reason);

        let last_frame = targets::reads_last_frame(current, index, target.kind);
        target.has_history |= last_frame;
        target.has_mipmaps |= mipmaps;
        let name = &texture.global.name;
        self.first_readers.entry(index).or_insert(name.clone());
        Ok(BoundTexture {
            name: name.clone(),
            binding: Binding::Target {
                index,
                last_frame,
                mipmaps,
            },
            filterable,
            origin: match config.source {
                Some(_) => Origin::Config,
                None => Origin::Known(format!("the output of `{}`", target.name)),
            },
            default_sampling: DefaultSampling::One(
                Sampling::default().with_wrap(AddressMode::ClampToEdge),
            ),
            config,
        })
    }

    /// For a texture that shows an image, a colour, a pattern or a map of the materials.
    fn bind_pixels(
        &mut self,
        texture: SampledTexture,
        config: TextureConfig,
        current: PassAmongOthers,
        loader: &mut Loader,
        notes: &mut Notes,
    ) -> Result<BoundTexture> {
        let name = &texture.global.name;
        let chosen = self
            .dropped_image(texture)
            .or_else(|| config.source.clone());
        let map = match chosen {
            Some(_) => None,
            None => material_map(name, texture.dimension),
        };
        let is_linear = self.context.config.color_space() == ColorSpace::Linear;
        let origin = match &chosen {
            Some(TextureSource::Files(_))
                if is_linear && config.srgb.is_none() && holds_data(name) =>
            {
                Origin::Guessed(Guess::DataTexture)
            }
            Some(_) => Origin::Config,
            None => Origin::Default,
        };
        let source = chosen.unwrap_or_else(|| default_source(name, texture.dimension));

        let holds_colors = is_linear && source != TextureSource::Noise && !holds_data(name);
        let has_detail = matches!(source, TextureSource::Files(_) | TextureSource::Sky);
        let options = ImageOptions {
            encoding: Encoding::srgb_if(config.srgb.unwrap_or(holds_colors)),
            mipmaps: config.mipmaps.unwrap_or(has_detail),
            allows_float32: self.filters_float32() || !texture.has_sampler_in(current),
        };
        if let Some(map) = map
            && self.context.geometry.mesh.has(map)
        {
            return self.bind_material_map(texture, config, map, options, loader, notes);
        }

        let pixels = pixels::load(&source, texture.dimension, options, loader, notes)?;
        Ok(BoundTexture {
            name: name.clone(),
            config,
            filterable: self.can_filter(&pixels),
            binding: Binding::Pixels(pixels),
            origin,
            default_sampling: DefaultSampling::of_source(&source),
        })
    }

    fn bind_material_map(
        &mut self,
        texture: SampledTexture,
        config: TextureConfig,
        map: Map,
        options: ImageOptions,
        loader: &mut Loader,
        notes: &mut Notes,
    ) -> Result<BoundTexture> {
        let options = ImageOptions {
            mipmaps: config.mipmaps.unwrap_or(true),
            ..options
        };
        let baked = loader.map(&self.context.mesh_choice, map, options)?;
        notes.warn_of_all(baked.warnings.iter().cloned());
        self.material_maps.insert(map);

        let bindings = baked.by_material.iter().cloned().map(Binding::Pixels);
        let materials = self.context.geometry.mesh.materials.iter();
        let samplings = materials.map(|material| material.sampling(map));
        Ok(BoundTexture {
            name: texture.global.name.clone(),
            config,
            binding: Binding::ByMaterial(bindings.collect()),
            filterable: baked
                .by_material
                .iter()
                .all(|pixels| self.can_filter(pixels)),
            origin: Origin::Known("the mesh's material".into()),
            default_sampling: DefaultSampling::ByMaterial(samplings.collect()),
        })
    }

    /// For a texture that can show no image. It gets a target that nothing writes.
    fn bind_blank(
        &mut self,
        texture: SampledTexture,
        config: TextureConfig,
        notes: &mut Notes,
    ) -> Result<BoundTexture> {
        let global = texture.global;
        if config.source.is_some() {
            let message = format!("`{}` cannot show an image", global.name);
            let help = "declare it as a 2D, array or cube texture of `f32`, \
                        or take it out of the config";
            let error = Diagnostic::error(Code::Binding, message).at(global.span.clone(), "");
            return Err(error.help(help));
        }
        notes.warn_of_unused_keys(
            &config.keys,
            &["srgb", "mipmaps"],
            "this texture shows no image",
        );

        let target =
            texture.blank_target(format!("{} (blank {})", global.name, self.targets.len()));
        let filterable = target.format == TextureFormat::Rgba8Unorm && !texture.multisampled;
        let index = target.add_to(&mut self.targets);
        Ok(BoundTexture {
            name: global.name.clone(),
            config,
            binding: Binding::plain_target(index),
            filterable,
            origin: Origin::Default,
            default_sampling: DefaultSampling::Any,
        })
    }

    /// The image that was dropped on the window, if this is the first texture for colours.
    fn dropped_image(&mut self, texture: SampledTexture) -> Option<TextureSource> {
        let path = self.context.request.dropped_image.as_ref()?;
        let global = texture.global;
        if !pixels::is_cube(texture.dimension) && holds_data(&global.name) {
            return None;
        }
        let first = self.dropped_on.get_or_insert_with(|| global.name.clone());
        if *first != global.name {
            return None;
        }
        Some(TextureSource::Files(vec![Placed {
            value: path.clone(),
            span: global.span.clone()?,
        }]))
    }

    fn filters_float32(&self) -> bool {
        self.context
            .capabilities()
            .features
            .contains(Features::FLOAT32_FILTERABLE)
    }

    fn can_filter(&self, pixels: &Pixels) -> bool {
        pixels.format != TextureFormat::Rgba32Float || self.filters_float32()
    }
}

/// Each level of a target's mipmaps is drawn from the one above it.
fn can_draw_levels(target: &Target, features: Features) -> bool {
    let usages = target
        .format
        .guaranteed_format_features(features)
        .allowed_usages;
    target.dimension == Dimension::D2 && usages.contains(TextureUsages::RENDER_ATTACHMENT)
}

impl SampledTexture<'_> {
    pub fn binding_type(self, filterable: bool) -> BindingType {
        let sample_type = match self.sample {
            Sample::Depth => TextureSampleType::Depth,
            Sample::Number(Kind::Signed) => TextureSampleType::Sint,
            Sample::Number(Kind::Unsigned) => TextureSampleType::Uint,
            Sample::Number(_) => TextureSampleType::Float { filterable },
        };
        BindingType::Texture {
            sample_type,
            view_dimension: self.dimension,
            multisampled: self.multisampled,
        }
    }

    fn can_show_images(self) -> bool {
        self.sample == Sample::Number(Kind::Float)
            && !self.multisampled
            && !matches!(self.dimension, Dimension::D1 | Dimension::D3)
    }

    /// Whether the pass reads it through a sampler, and not only with `textureLoad`.
    fn has_sampler_in(self, current: PassAmongOthers) -> bool {
        let stages = &current.pass.staged.stages;
        let mut pairs = stages.iter().flat_map(|stage| &stage.built.usage.sampled);
        pairs.any(|(texture, _)| Some(*texture) == self.global.slot)
    }

    fn check_can_read(self, target: &Target) -> Result<()> {
        let has_same_type = match target.format.sample_type(None, None) {
            Some(TextureSampleType::Sint) => self.sample == Sample::Number(Kind::Signed),
            Some(TextureSampleType::Uint) => self.sample == Sample::Number(Kind::Unsigned),
            Some(TextureSampleType::Float { .. }) => self.sample == Sample::Number(Kind::Float),
            // Depth can also be read as plain floats.
            _ => matches!(self.sample, Sample::Depth | Sample::Number(Kind::Float)),
        };
        let is_array_as_cube =
            target.dimension == Dimension::D2Array && self.dimension == Dimension::Cube;
        let has_same_shape = target.dimension == self.dimension || is_array_as_cube;
        if has_same_type && has_same_shape && !self.multisampled {
            return Ok(());
        }
        let help = "declare a texture of the same kind: `texture_2d<f32>` for a picture, \
                    `texture_depth_2d` for depth";
        // wgpu has no other way to name a format, and its users know these names.
        let message = format!(
            "`{}` cannot read `{}`, which is {:?}",
            self.global.name, target.name, target.format
        );
        Err(Diagnostic::error(Code::Binding, message)
            .at(self.global.span.clone(), "")
            .help(help))
    }

    fn blank_target(self, name: String) -> Target {
        let format = match self.sample {
            Sample::Depth => DEPTH_FORMAT,
            Sample::Number(Kind::Signed) => TextureFormat::Rgba8Sint,
            Sample::Number(Kind::Unsigned) => TextureFormat::Rgba8Uint,
            Sample::Number(_) => TextureFormat::Rgba8Unorm,
        };
        // wgpu makes no multisampled texture with one sample.
        let samples = if self.multisampled { 4 } else { 1 };
        let layers = if pixels::is_cube(self.dimension) {
            6
        } else {
            1
        };
        Target {
            dimension: self.dimension,
            samples,
            ..Target::new(
                name,
                TargetKind::Blank,
                format,
                Extent::Fixed([1, 1, layers]),
            )
        }
    }
}

impl DefaultSampling {
    fn of_source(source: &TextureSource) -> Self {
        match source {
            TextureSource::Checker => {
                Self::One(Sampling::default().with_filter(FilterMode::Nearest))
            }
            TextureSource::Color(_) | TextureSource::Hex(_) | TextureSource::FlatNormal => {
                Self::Any
            }
            _ => Self::One(Sampling::default()),
        }
    }

    /// It is `None` if any sampling will do for the material with this index.
    pub fn for_material(&self, material: usize) -> Option<Sampling> {
        match self {
            Self::Any => None,
            Self::One(sampling) => Some(*sampling),
            Self::ByMaterial(all) => all[material],
        }
    }
}
