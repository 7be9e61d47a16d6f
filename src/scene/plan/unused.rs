//! Warnings for what a config says in vain: names that no shader has, and keys that do nothing where they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::build::Builder;
use super::choose::Outline;
use super::{Pass, Shapes, Work, attributes};
use crate::diagnostic::{Code, Diagnostic, FirstWarnings};
use crate::scene::config::{Keys, PassConfig, TextureConfig};
use crate::shader::{Resource, Shader, StageKind};
use crate::source::Span;

/// How the note on the last warning for unknown names ends.
pub const MORE_UNKNOWN: &str = "names after this one are unknown too";

fn check_name(
    name: &str,
    span: &Span,
    known: &BTreeSet<&str>,
    lacking: &str,
    warnings: &mut FirstWarnings,
) {
    if !known.contains(name) {
        warnings.add(|| {
            let warning =
                Diagnostic::warning(Code::ConfigUnused, format!("{lacking} named `{name}`"));
            warning
                .at(span.clone(), "")
                .suggest(name, known.iter().copied())
        });
    }
}

fn names<'a>(shaders: &[&'a Arc<Shader>], wanted: fn(&Resource) -> bool) -> BTreeSet<&'a str> {
    let globals = shaders.iter().flat_map(|shader| &shader.globals);
    globals
        .filter(|global| wanted(&global.resource))
        .map(|global| global.name.as_str())
        .collect()
}

fn is_buffer(resource: &Resource) -> bool {
    matches!(resource, Resource::Uniform(_) | Resource::Storage { .. })
}

fn is_texture(resource: &Resource) -> bool {
    matches!(
        resource,
        Resource::Texture { .. } | Resource::StorageTexture { .. }
    )
}

impl Builder<'_, '_> {
    pub(super) fn warn_of_unused(&mut self, shaders: &[Arc<Shader>], passes: &[Pass]) {
        let shaders: Vec<_> = shaders.iter().collect();
        self.warn_of_unknown_names(&shaders);
        self.warn_of_idle_variable_keys(&shaders);
        for pass in 0..self.config.passes.len() {
            self.warn_of_idle_pass_keys(pass);
        }
        self.warn_of_idle_scene_keys(passes);
    }

    /// It does nothing if the config does not have that key.
    pub(super) fn warn_of_idle_key(&mut self, keys: &Keys, key: &str, reason: &str) {
        if let Some(span) = keys.span(key) {
            self.warn(
                Diagnostic::warning(
                    Code::ConfigUnused,
                    format!("`{key}` does nothing here: {reason}"),
                )
                .at(span, ""),
            );
        }
    }

    fn warn_of_unknown_names(&mut self, shaders: &[&Arc<Shader>]) {
        let config = self.config;
        let buffers = names(shaders, is_buffer);
        let textures = names(shaders, is_texture);
        let samplers = names(shaders, |resource| {
            matches!(resource, Resource::Sampler { .. })
        });
        let overrides = shaders
            .iter()
            .flat_map(|shader| &shader.overrides)
            .map(|one| one.name.as_str())
            .collect();
        let mut unknown = FirstWarnings::default();
        let mut check = |name: &str, span: &Span, known: &BTreeSet<&str>, kind: &str| {
            check_name(
                name,
                span,
                known,
                &format!("no shader has {kind}"),
                &mut unknown,
            );
        };
        config
            .uniforms
            .iter()
            .for_each(|entry| check(&entry.key, &entry.key_span, &buffers, "a buffer"));
        config
            .overrides
            .iter()
            .for_each(|entry| check(&entry.key, &entry.key_span, &overrides, "an `override`"));
        config
            .textures
            .iter()
            .for_each(|named| check(&named.name.value, &named.name.span, &textures, "a texture"));
        config
            .samplers
            .iter()
            .for_each(|named| check(&named.name.value, &named.name.span, &samplers, "a sampler"));
        config
            .buffers
            .iter()
            .for_each(|named| check(&named.name.value, &named.name.span, &buffers, "a buffer"));

        for (pass, outline) in config.passes.iter().zip(&self.outlines) {
            let own: Vec<_> = outline.stages.iter().map(|chosen| &chosen.shader).collect();
            let (buffers, textures) = (names(&own, is_buffer), names(&own, is_texture));
            let mut check = |name: &str, span: &Span, known: &BTreeSet<&str>, kind: &str| {
                check_name(
                    name,
                    span,
                    known,
                    &format!("no shader of this pass has {kind}"),
                    &mut unknown,
                );
            };
            pass.uniforms
                .iter()
                .for_each(|entry| check(&entry.key, &entry.key_span, &buffers, "a buffer"));
            pass.textures.iter().for_each(|named| {
                check(&named.name.value, &named.name.span, &textures, "a texture")
            });
        }
        self.warnings.extend(unknown.finish(MORE_UNKNOWN));
    }

    /// The keys that are for another kind of texture or buffer than any variable of that name.
    fn warn_of_idle_variable_keys(&mut self, shaders: &[&Arc<Shader>]) {
        let config = self.config;
        let sampled = names(shaders, |resource| {
            matches!(resource, Resource::Texture { .. })
        });
        let stored = names(shaders, |resource| {
            matches!(resource, Resource::StorageTexture { .. })
        });
        for named in config
            .textures
            .iter()
            .chain(config.passes.iter().flat_map(|pass| &pass.textures))
        {
            let (name, TextureConfig { keys, .. }) = (named.name.value.as_str(), &named.settings);
            if sampled.contains(name) && !stored.contains(name) {
                self.warn_of_idle_key(
                    keys,
                    "size",
                    "only a storage texture takes it, and a pass has its own",
                );
            }
            if stored.contains(name) && !sampled.contains(name) {
                for key in ["output", "srgb", "mipmaps", "filter", "wrap"] {
                    self.warn_of_idle_key(
                        keys,
                        key,
                        "it belongs to the `texture_2d` that reads this storage texture",
                    );
                }
            }
        }

        let buffers = names(shaders, is_buffer);
        let storage = names(shaders, |resource| {
            matches!(resource, Resource::Storage { .. })
        });
        let open = names(
            shaders,
            |one| matches!(one, Resource::Storage { layout, .. } if layout.open_tail().is_some()),
        );
        for named in config
            .buffers
            .iter()
            .filter(|named| buffers.contains(named.name.value.as_str()))
        {
            if !open.contains(named.name.value.as_str()) {
                self.warn_of_idle_key(
                    &named.settings.keys,
                    "length",
                    "the shader gives this buffer its whole size",
                );
            }
            if !storage.contains(named.name.value.as_str()) {
                self.warn_of_idle_key(
                    &named.settings.keys,
                    "follows",
                    "only a `var<storage>` can follow another",
                );
            }
        }
    }

    fn warn_of_idle_pass_keys(&mut self, pass: usize) {
        let config = &self.config.passes[pass];
        for (key, reason) in self.idle_pass_keys(pass, config, &self.outlines[pass]) {
            self.warn_of_idle_key(&config.keys, key, &reason);
        }
    }

    /// The keys that would do nothing in a pass, each with the reason.
    fn idle_pass_keys(
        &self,
        pass: usize,
        config: &PassConfig,
        outline: &Outline,
    ) -> Vec<(&'static str, String)> {
        let Some(vertex) = outline.stage(StageKind::Vertex) else {
            return vec![];
        };
        let mut idle = vec![];
        let mut add = |keys: &[&'static str], reason: &str| {
            idle.extend(keys.iter().map(|key| (*key, reason.into())))
        };
        if config.onto.is_some() {
            add(
                &["format", "scale", "size", "clear"],
                "the pass that this one draws onto decides it",
            );
        } else if config.size.is_some() {
            add(&["scale"], "`size` goes before it");
        }
        if !outline.draws_color() {
            add(&["format", "clear", "blend"], "this pass draws no colour");
        }
        if config.depth == Some(false) && outline.wants_depth() {
            add(&["depth"], "this pass is there to write depth");
        }
        let attachments = &self.attachments[pass];
        let mut targets = attachments
            .colors
            .iter()
            .flatten()
            .chain(&attachments.depth);
        if config.antialias == Some(true)
            && targets.all(|target| self.targets[*target].samples == 1)
        {
            add(
                &["antialias"],
                "it takes one colour output of at most 16 bits, and a depth that no pass reads",
            );
        }
        if !vertex.entry.inputs.is_empty() {
            add(
                &["vertices"],
                "a vertex stage with inputs draws the whole mesh",
            );
        }
        let cells = self.geometry.grid.instances();
        if attributes::has_instance_inputs(&vertex.entry.inputs)
            && config.instances.is_some_and(|count| count > cells)
        {
            add(
                &["instances"],
                &format!("the instances come from `grid`, which has only {cells}"),
            );
        }
        idle
    }

    fn warn_of_idle_scene_keys(&mut self, passes: &[Pass]) {
        let draws = || {
            passes.iter().filter_map(|pass| {
                if let Work::Draw(draw) = &pass.work {
                    Some(draw)
                } else {
                    None
                }
            })
        };
        let keys = &self.config.keys;
        if !draws().any(|draw| matches!(draw.shapes, Shapes::Mesh(_)))
            && self.uv_needs.maps.is_empty()
        {
            let reason = "no pass has a vertex stage with inputs, or reads a `normal`";
            self.warn_of_idle_key(keys, "mesh", reason);
            if self.request.mesh.is_some() {
                let warning = Diagnostic::warning(
                    Code::ConfigUnused,
                    format!("the mesh is not drawn: {reason}"),
                );
                self.warn(warning.in_file(&self.request.shader));
            }
        }
        let cells = self.geometry.grid.instances();
        let drawn = draws().map(|draw| draw.instances).max().unwrap_or(0);
        let is_as_asked = self
            .config
            .passes
            .iter()
            .any(|pass| pass.instances == Some(drawn));
        if drawn >= cells || is_as_asked {
            return;
        }
        let Some(span) = keys.span("grid") else {
            return;
        };
        let (verb, help) = match drawn {
            1 => (
                "is",
                "give the vertex stage an input for the instance's position or model matrix",
            ),
            _ => ("are", "lengthen the array that the instance index reads"),
        };
        let message = format!("the grid has {cells} instances, and only {drawn} {verb} drawn");
        self.warn(
            Diagnostic::warning(Code::ConfigUnused, message)
                .at(span, "")
                .help(help),
        );
    }
}
