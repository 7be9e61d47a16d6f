//! Warnings for the parts of a config that have no effect: names that no shader has, and
//! keys that do nothing where they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::bind::{BoundPass, BoundPasses};
use super::context::{Context, MORE_UNKNOWN, Notes};
use crate::diagnostic::{Code, Diagnostic, FirstWarnings};
use crate::scene::config::{Config, Entry, Named};
use crate::scene::conventions::vertex_inputs;
use crate::scene::plan::{Draw, Pass, Purpose, Shapes, Target, Work};
use crate::shader::{Resource, Shader, StageKind};
use crate::source::Span;

/// `finished` are the plan's passes, and `shaders` are the user's.
pub fn warn(
    bound: &BoundPasses,
    finished: &[Pass],
    shaders: &[Arc<Shader>],
    context: &Context,
    notes: &mut Notes,
) {
    let config = context.config;
    let declared = DeclaredNames::in_shaders(shaders);
    let users_passes: Vec<&BoundPass> = bound
        .passes
        .iter()
        .filter(|pass| pass.staged.purpose == Purpose::User)
        .collect();
    let draws: Vec<&Draw> = finished
        .iter()
        .filter_map(|pass| match &pass.work {
            Work::Draw(draw) => Some(draw),
            Work::Dispatch { .. } => None,
        })
        .collect();

    notes.warn_of_all(unknown_names(config, &declared, &users_passes));
    warn_of_texture_keys(config, &declared, notes);
    warn_of_buffer_keys(config, &declared, notes);
    for pass in users_passes {
        if pass.staged.stage(StageKind::Vertex).is_some() {
            warn_of_target_keys(pass, &bound.targets, notes);
            warn_of_count_keys(pass, context, notes);
        }
    }
    let draws_mesh = draws
        .iter()
        .any(|draw| matches!(draw.shapes, Shapes::Mesh(_)));
    if !draws_mesh && bound.uv_needs.maps.is_empty() {
        warn_of_undrawn_mesh(context, notes);
    }
    warn_of_undrawn_instances(&draws, context, notes);
}

/// The names that some shaders declare, by kind.
#[derive(Default)]
struct DeclaredNames<'a> {
    buffers: BTreeSet<&'a str>,
    storage_buffers: BTreeSet<&'a str>,
    runtime_sized_buffers: BTreeSet<&'a str>,
    textures: BTreeSet<&'a str>,
    sampled_textures: BTreeSet<&'a str>,
    storage_textures: BTreeSet<&'a str>,
    samplers: BTreeSet<&'a str>,
    overrides: BTreeSet<&'a str>,
}

impl<'a> DeclaredNames<'a> {
    fn in_shaders(shaders: impl IntoIterator<Item = &'a Arc<Shader>>) -> Self {
        let mut declared = Self::default();
        for shader in shaders {
            declared.overrides.extend(
                shader
                    .overrides
                    .iter()
                    .map(|constant| constant.name.as_str()),
            );
            for global in &shader.globals {
                declared.add(&global.name, &global.resource);
            }
        }
        declared
    }

    fn add(&mut self, name: &'a str, resource: &Resource) {
        match resource {
            Resource::Uniform(_) => {
                self.buffers.insert(name);
            }
            Resource::Storage { layout, .. } => {
                self.buffers.insert(name);
                self.storage_buffers.insert(name);
                if layout.has_open_tail() {
                    self.runtime_sized_buffers.insert(name);
                }
            }
            Resource::Texture { .. } => {
                self.textures.insert(name);
                self.sampled_textures.insert(name);
            }
            Resource::StorageTexture { .. } => {
                self.textures.insert(name);
                self.storage_textures.insert(name);
            }
            Resource::Sampler { .. } => {
                self.samplers.insert(name);
            }
            Resource::Unsupported(_) => {}
        }
    }
}

/// Collects the warnings for names in the config that no shader declares.
struct NameCheck {
    /// How each warning starts, such as "no shader".
    subject: &'static str,
    warnings: FirstWarnings,
}

impl NameCheck {
    fn entries(&mut self, entries: &[Entry], known: &BTreeSet<&str>, kind: &str) {
        for entry in entries {
            self.name(&entry.key, &entry.key_span, known, kind);
        }
    }

    fn settings<T>(&mut self, all: &[Named<T>], known: &BTreeSet<&str>, kind: &str) {
        for named in all {
            self.name(&named.name.value, &named.name.span, known, kind);
        }
    }

    fn name(&mut self, name: &str, span: &Span, known: &BTreeSet<&str>, kind: &str) {
        if known.contains(name) {
            return;
        }
        self.warnings.add(|| {
            let message = format!("{} has {kind} named `{name}`", self.subject);
            Diagnostic::warning(Code::ConfigUnused, message)
                .at(span.clone(), "")
                .suggest(name, known.iter().copied())
        });
    }
}

fn unknown_names(
    config: &Config,
    declared: &DeclaredNames,
    passes: &[&BoundPass],
) -> Vec<Diagnostic> {
    let mut check = NameCheck {
        subject: "no shader",
        warnings: FirstWarnings::default(),
    };
    check.entries(&config.uniforms, &declared.buffers, "a buffer");
    check.entries(&config.overrides, &declared.overrides, "an `override`");
    check.settings(&config.textures, &declared.textures, "a texture");
    check.settings(&config.samplers, &declared.samplers, "a sampler");
    check.settings(&config.buffers, &declared.buffers, "a buffer");

    check.subject = "no shader of this pass";
    for (pass_config, pass) in config.passes.iter().zip(passes) {
        let own = DeclaredNames::in_shaders(pass.staged.stages.iter().map(|stage| &stage.shader));
        check.entries(&pass_config.uniforms, &own.buffers, "a buffer");
        check.settings(&pass_config.textures, &own.textures, "a texture");
    }
    check.warnings.finish(MORE_UNKNOWN)
}

/// Some keys are for sampled textures only, and one is for storage textures only.
fn warn_of_texture_keys(config: &Config, declared: &DeclaredNames, notes: &mut Notes) {
    let in_passes = config.passes.iter().flat_map(|pass| &pass.textures);
    for texture in config.textures.iter().chain(in_passes) {
        let name = texture.name.value.as_str();
        let keys = &texture.settings.keys;
        let is_sampled = declared.sampled_textures.contains(name);
        let is_storage = declared.storage_textures.contains(name);
        if is_sampled && !is_storage {
            let reason = "only a storage texture takes it, and a pass has its own";
            notes.warn_of_unused_keys(keys, &["size"], reason);
        }
        if is_storage && !is_sampled {
            let reason = "it belongs to the `texture_2d` that reads this storage texture";
            notes.warn_of_unused_keys(
                keys,
                &["output", "srgb", "mipmaps", "filter", "wrap"],
                reason,
            );
        }
    }
}

fn warn_of_buffer_keys(config: &Config, declared: &DeclaredNames, notes: &mut Notes) {
    for buffer in &config.buffers {
        let name = buffer.name.value.as_str();
        let keys = &buffer.settings.keys;
        if !declared.buffers.contains(name) {
            continue;
        }
        if !declared.runtime_sized_buffers.contains(name) {
            let reason = "the shader gives this buffer its whole size";
            notes.warn_of_unused_keys(keys, &["length"], reason);
        }
        if !declared.storage_buffers.contains(name) {
            let reason = "only a `var<storage>` can follow another";
            notes.warn_of_unused_keys(keys, &["follows"], reason);
        }
    }
}

/// The keys of a render pass that are about what it draws on.
fn warn_of_target_keys(pass: &BoundPass, targets: &[Target], notes: &mut Notes) {
    let config = &pass.staged.config;
    let mut warn_of =
        |keys: &[&str], reason: &str| notes.warn_of_unused_keys(&config.keys, keys, reason);
    if config.onto.is_some() {
        warn_of(
            &["format", "scale", "size", "clear"],
            "the pass that this one draws onto decides it",
        );
    } else if config.size.is_some() {
        warn_of(&["scale"], "`size` goes before it");
    }
    if !pass.staged.draws_color() {
        warn_of(&["format", "clear", "blend"], "this pass draws no colour");
    }
    if config.depth == Some(false) && pass.staged.wants_depth() {
        warn_of(&["depth"], "this pass is there to write depth");
    }
    let is_antialiased = pass
        .attachments
        .targets()
        .any(|index| targets[index].samples > 1);
    if config.antialias == Some(true) && !is_antialiased {
        warn_of(
            &["antialias"],
            "it takes one colour output of at most 16 bits, and a depth that no pass reads",
        );
    }
}

/// The keys of a render pass that are about how much it draws.
fn warn_of_count_keys(pass: &BoundPass, context: &Context, notes: &mut Notes) {
    let config = &pass.staged.config;
    let inputs = pass.staged.vertex_inputs();
    if !inputs.is_empty() {
        let reason = "a vertex stage with inputs draws the whole mesh";
        notes.warn_of_unused_keys(&config.keys, &["vertices"], reason);
    }
    let in_grid = context.geometry.grid.instances();
    if config.instances.is_some_and(|count| count > in_grid)
        && vertex_inputs::has_instance_inputs(inputs)
    {
        let reason = format!("the instances come from `grid`, which has only {in_grid}");
        notes.warn_of_unused_keys(&config.keys, &["instances"], &reason);
    }
}

fn warn_of_undrawn_mesh(context: &Context, notes: &mut Notes) {
    let reason = "no pass has a vertex stage with inputs, or reads a `normal`";
    notes.warn_of_unused_keys(&context.config.keys, &["mesh"], reason);
    if context.request.mesh.is_some() {
        let message = format!("the mesh is not drawn: {reason}");
        notes.warn(
            Diagnostic::warning(Code::ConfigUnused, message).in_file(&context.request.shader),
        );
    }
}

fn warn_of_undrawn_instances(draws: &[&Draw], context: &Context, notes: &mut Notes) {
    let Some(grid_key) = context.config.keys.span("grid") else {
        return;
    };
    let in_grid = context.geometry.grid.instances();
    let drawn = draws.iter().map(|draw| draw.instances).max().unwrap_or(0);
    // A pass may ask for fewer instances on purpose.
    let is_as_asked = context
        .config
        .passes
        .iter()
        .any(|pass| pass.instances == Some(drawn));
    if drawn >= in_grid || is_as_asked {
        return;
    }
    let (verb, help) = match drawn {
        1 => (
            "is",
            "give the vertex stage an input for the instance's position or model matrix",
        ),
        _ => ("are", "lengthen the array that the instance index reads"),
    };
    let message = format!("the grid has {in_grid} instances, and only {drawn} {verb} drawn");
    notes.warn(
        Diagnostic::warning(Code::ConfigUnused, message)
            .at(grid_key, "")
            .help(help),
    );
}
