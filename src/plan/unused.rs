//! Warnings for the names in a config that no shader has.

use std::sync::Arc;

use super::build::Builder;
use crate::diagnostic::Diagnostic;
use crate::shader::{Resource, Shader};

impl Builder<'_, '_> {
    pub(super) fn warn_of_unused(&mut self, shaders: &[Arc<Shader>]) {
        let config = self.config;
        let globals = || shaders.iter().flat_map(|shader| &shader.globals);
        let names = |wanted: fn(&Resource) -> bool| {
            globals().filter(|global| wanted(&global.resource)).map(|global| global.name.as_str()).collect::<Vec<_>>()
        };
        let buffers = names(|resource| matches!(resource, Resource::Uniform(_) | Resource::Storage { .. }));
        let textures = names(|resource| matches!(resource, Resource::Texture { .. } | Resource::StorageTexture { .. }));
        let samplers = names(|resource| matches!(resource, Resource::Sampler { .. }));
        let overrides: Vec<_> =
            shaders.iter().flat_map(|shader| &shader.overrides).map(|declared| declared.name.as_str()).collect();
        let mut check = |name: &str, span: &crate::source::Span, known: &[&str], kind: &str| {
            if !known.contains(&name) {
                let warning = Diagnostic::warning("config-unused", format!("no shader has {kind} named `{name}`"))
                    .at(span.clone(), "");
                self.warnings.push(warning.suggest(name, known.iter().copied()));
            }
        };
        config
            .uniforms
            .iter()
            .chain(config.passes.iter().flat_map(|pass| &pass.uniforms))
            .for_each(|entry| check(&entry.key, &entry.key_span, &buffers, "a buffer"));
        config.overrides.iter().for_each(|entry| check(&entry.key, &entry.key_span, &overrides, "an `override`"));
        config
            .textures
            .iter()
            .chain(config.passes.iter().flat_map(|pass| &pass.textures))
            .for_each(|named| check(&named.name.value, &named.name.span, &textures, "a texture"));
        config.samplers.iter().for_each(|named| check(&named.name.value, &named.name.span, &samplers, "a sampler"));
        config.buffers.iter().for_each(|named| check(&named.name.value, &named.name.span, &buffers, "a buffer"));
    }
}
