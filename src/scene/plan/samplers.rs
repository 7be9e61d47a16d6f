//! How each sampler filters and wraps: as the config says, or else as suits the texture that it reads.

use wgpu_types::{AddressMode, FilterMode, SamplerBindingType};

use super::build::Builder;
use super::textures::Bound;
use super::{Binding, Sampler};
use crate::diagnostic::{Code, Diagnostic};
use crate::scene::assets::Sampling;
use crate::scene::config::{SamplerConfig, settings_of};
use crate::shader::Global;

pub struct BoundSampler {
    pub binding: Binding,
    pub ty: SamplerBindingType,
    pub description: String,
}

impl Builder<'_, '_> {
    /// For a sampler or a copy of it, which reads `textures`. All its copies together read `siblings`.
    pub(super) fn sampler(
        &mut self,
        global: &Global,
        comparison: bool,
        textures: &[&Bound],
        siblings: &[&Bound],
    ) -> BoundSampler {
        let own = settings_of(&self.config.samplers, &global.name)
            .copied()
            .unwrap_or_default();
        let of_textures = || {
            textures
                .iter()
                .chain(siblings)
                .map(|texture| texture.config)
        };
        let mut config = SamplerConfig {
            filter: own
                .filter
                .or(of_textures().find_map(|config| config.filter)),
            wrap: own.wrap.or(of_textures().find_map(|config| config.wrap)),
        };
        let can_filter = comparison || textures.iter().all(|texture| texture.filterable);
        if !can_filter {
            config.filter = Some(FilterMode::Nearest);
        }
        self.warn_of_overruled(global, textures, config);

        let sampler = |material: usize| {
            let mut sampling = textures
                .iter()
                .find_map(|texture| texture.default_sampling(material))
                .unwrap_or_default();
            sampling = config
                .filter
                .map_or(sampling, |filter| sampling.with_filter(filter));
            sampling = config
                .wrap
                .map_or(sampling, |wrap| sampling.with_wrap(wrap));
            Sampler {
                sampling,
                comparison,
            }
        };
        let by_material: Vec<_> = (0..self.geometry.mesh.materials.len())
            .map(sampler)
            .collect();
        let ty = match (comparison, can_filter) {
            (true, _) => SamplerBindingType::Comparison,
            (false, true) => SamplerBindingType::Filtering,
            (false, false) => SamplerBindingType::NonFiltering,
        };
        if by_material.iter().all(|other| *other == by_material[0]) {
            let description = describe(by_material[0].sampling);
            return BoundSampler {
                binding: Binding::Sampler(by_material[0]),
                ty,
                description,
            };
        }
        let binding = Binding::ByMaterial(by_material.into_iter().map(Binding::Sampler).collect());
        BoundSampler {
            binding,
            ty,
            description: "as the mesh's material says".into(),
        }
    }

    fn warn_of_overruled(&mut self, global: &Global, textures: &[&Bound], chosen: SamplerConfig) {
        for texture in textures {
            let loses_filter =
                texture.config.filter.is_some() && texture.config.filter != chosen.filter;
            let loses_wrap = texture.config.wrap.is_some() && texture.config.wrap != chosen.wrap;
            if !loses_filter && !loses_wrap {
                continue;
            }
            let key = if loses_filter { "filter" } else { "wrap" };
            let reason = if loses_filter && !texture.filterable {
                "this device cannot filter its format".into()
            } else {
                format!(
                    "`{}` reads it, and has another from the config",
                    global.name
                )
            };
            let message = format!("the `{key}` of `{}` does nothing: {reason}", texture.name);
            self.warn(
                Diagnostic::warning(Code::ConfigUnused, message).at(texture.keys.span(key), ""),
            );
        }
    }
}

fn describe(sampling: Sampling) -> String {
    let filter = match sampling.magnify {
        FilterMode::Nearest => "nearest",
        FilterMode::Linear => "linear",
    };
    let wrap = match sampling.wrap[0] {
        AddressMode::Repeat => "repeat",
        AddressMode::MirrorRepeat => "mirror",
        AddressMode::ClampToEdge | AddressMode::ClampToBorder => "clamp",
    };
    format!("{filter}, {wrap}")
}
