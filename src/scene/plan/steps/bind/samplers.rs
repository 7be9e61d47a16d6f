//! How each sampler filters and wraps: as the config says, or else as suits the texture
//! that it reads.
//!
//! Where one sampler reads several textures, `rewrite` has given it a copy for each, so
//! that each texture can be read in its own way.

use std::collections::BTreeMap;

use wgpu_types::{AddressMode, BindingType, FilterMode, SamplerBindingType};

use super::Bindings;
use super::slots::Variable;
use super::textures::BoundTexture;
use crate::diagnostic::{Code, Diagnostic};
use crate::scene::assets::Sampling;
use crate::scene::config::{SamplerConfig, settings_of};
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::steps::stages::StagedPass;
use crate::scene::plan::{Binding, Sampler};
use crate::shader::Slot;

/// A sampler that the shader declares.
pub struct SamplerVariable<'a> {
    pub variable: &'a Variable<'a>,
    pub comparison: bool,
    pub pass: &'a StagedPass,
}

impl SamplerVariable<'_> {
    /// Binds the sampler and each of its copies. `textures` are all those of the pass.
    pub fn bind(
        &self,
        textures: &BTreeMap<Option<Slot>, BoundTexture>,
        context: &Context,
        bindings: &mut Bindings,
        notes: &mut Notes,
    ) {
        let name = &self.variable.global.name;
        let own_config = settings_of(&context.config.samplers, name)
            .copied()
            .unwrap_or_default();
        let copies = self.textures_by_copy(textures);
        let mut descriptions = vec![];
        for (slot, read) in &copies {
            // The sampler's own config goes first, then that of this copy's textures, and
            // then that of the other copies' textures.
            let mut config = own_config;
            for texture in read.iter().chain(copies.values().flatten()) {
                config = config.over(texture.config.sampler);
            }
            let ty = self.binding_type(read);
            if ty == SamplerBindingType::NonFiltering {
                config.filter = Some(FilterMode::Nearest);
            }
            for texture in read {
                warn_if_overruled(texture, name, config, notes);
            }
            let binding = self.binding(read, config, context.geometry.mesh.materials.len());
            descriptions.push(describe(&binding));
            bindings.add(
                Some(*slot),
                self.variable.visibility,
                BindingType::Sampler(ty),
                binding,
            );
        }
        descriptions.dedup();
        notes.known(name, descriptions.join("; "));
    }

    /// The textures that the sampler and each of its copies read, by the slot of each.
    fn textures_by_copy<'a>(
        &self,
        textures: &'a BTreeMap<Option<Slot>, BoundTexture>,
    ) -> BTreeMap<Slot, Vec<&'a BoundTexture>> {
        let mut by_copy: BTreeMap<Slot, Vec<&BoundTexture>> = BTreeMap::new();
        for stage in self.pass.stages.iter().map(|stage| &stage.built) {
            for sampler in &stage.usage.samplers {
                let original = stage.sampler_copies.get(sampler).unwrap_or(sampler);
                if Some(*original) != self.variable.global.slot {
                    continue;
                }
                let pairs = stage
                    .usage
                    .sampled
                    .iter()
                    .filter(|(_, reader)| reader == sampler);
                let read = pairs.filter_map(|(texture, _)| textures.get(&Some(*texture)));
                by_copy.entry(*sampler).or_default().extend(read);
            }
        }
        by_copy
    }

    fn binding_type(&self, read: &[&BoundTexture]) -> SamplerBindingType {
        if self.comparison {
            SamplerBindingType::Comparison
        } else if read.iter().all(|texture| texture.filterable) {
            SamplerBindingType::Filtering
        } else {
            SamplerBindingType::NonFiltering
        }
    }

    /// One sampler for the textures that it `read`s, or one for each of the mesh's materials
    /// if those ask for different ones.
    fn binding(
        &self,
        read: &[&BoundTexture],
        config: SamplerConfig,
        material_count: usize,
    ) -> Binding {
        let mut by_material = vec![];
        for material in 0..material_count {
            let mut defaults = read.iter().map(|texture| &texture.default_sampling);
            let default = defaults.find_map(|default| default.for_material(material));
            let mut sampling = default.unwrap_or_default();
            if let Some(filter) = config.filter {
                sampling = sampling.with_filter(filter);
            }
            if let Some(wrap) = config.wrap {
                sampling = sampling.with_wrap(wrap);
            }
            by_material.push(Binding::Sampler(Sampler {
                sampling,
                comparison: self.comparison,
            }));
        }
        if by_material.iter().all(|other| *other == by_material[0]) {
            return by_material.swap_remove(0);
        }
        Binding::ByMaterial(by_material)
    }
}

/// Warns if the config asks for a filter or a wrap for the texture, and it gets another.
fn warn_if_overruled(
    texture: &BoundTexture,
    sampler_name: &str,
    chosen: SamplerConfig,
    notes: &mut Notes,
) {
    let wanted = texture.config.sampler;
    let loses_filter = wanted.filter.is_some() && wanted.filter != chosen.filter;
    let loses_wrap = wanted.wrap.is_some() && wanted.wrap != chosen.wrap;
    if !loses_filter && !loses_wrap {
        return;
    }
    let key = if loses_filter { "filter" } else { "wrap" };
    let reason = if loses_filter && !texture.filterable {
        "this device cannot filter its format".into()
    } else {
        format!("`{sampler_name}` reads it, and has another from the config")
    };
    let message = format!("the `{key}` of `{}` does nothing: {reason}", texture.name);
    notes.warn(
        Diagnostic::warning(Code::ConfigUnused, message).at(texture.config.keys.span(key), ""),
    );
}

/// What the Facts tab says of a sampler, in the config's words.
fn describe(binding: &Binding) -> String {
    let Binding::Sampler(Sampler {
        sampling: Sampling { magnify, wrap, .. },
        ..
    }) = binding
    else {
        return "as the mesh's material says".into();
    };
    let filter = match magnify {
        FilterMode::Nearest => "nearest",
        FilterMode::Linear => "linear",
    };
    let wrap = match wrap[0] {
        AddressMode::Repeat => "repeat",
        AddressMode::MirrorRepeat => "mirror",
        AddressMode::ClampToEdge | AddressMode::ClampToBorder => "clamp",
    };
    format!("{filter}, {wrap}")
}
