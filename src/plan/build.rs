//! Puts a plan together from a shader and a config.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::UVec3;
use wgpu_types::{TextureFormat, TextureSampleType};

use super::choose::{self, Chosen, Outline};
use super::pass::{Wired, used_globals};
use super::targets::{self, Attachments};
use super::{
    Buffer, Camera, Extent, Facts, Geometry, Loader, Origin, Output, Pass, Plan, Request, SOFTWARE_LOOP_LIMIT, Supply,
    Target, TargetKind, Work, fill, geometry, named_here, stand_ins,
};
use crate::config::{
    Config, DEFAULT_AMBIENT, Key, LightConfig, MeshChoice, Named, Picture, Placed, Primitive, TextureConfig, color,
    default_lights,
};
use crate::diagnostic::{Diagnostic, Result};
use crate::layout::Kind;
use crate::shader::{Capabilities, Resource, Shader, Stage, StageKind, StageOptions};

const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
const DEFAULT_BACKGROUND: &str = "#101014";

pub struct Builder<'a, 'b> {
    pub request: &'a Request,
    pub capabilities: &'a Capabilities,
    pub config: &'a Config,
    pub loader: &'a mut Loader<'b>,
    pub lights: Vec<LightConfig>,
    pub geometry: Geometry,
    pub outlines: Vec<Outline>,
    /// By pass.
    pub attachments: Vec<Attachments>,
    /// The storage textures that each pass writes.
    pub storage_of: Vec<Vec<usize>>,
    pub targets: Vec<Target>,
    pub sampled_targets: Vec<usize>,
    pub screen: usize,
    pub shown_pass: Option<usize>,
    pub buffers: Vec<Buffer>,
    pub written_buffers: BTreeSet<String>,
    pub supplies: Vec<Supply>,
    pub warnings: Vec<Diagnostic>,
    pub uses_contract: bool,
    pub reads_lights: bool,
    /// The texture that shows the image which was dropped on the window.
    pub dropped_on: Option<String>,
}

type Stages = Vec<(Chosen, Arc<Stage>)>;

pub fn lights_of(config: &Config) -> Vec<LightConfig> {
    config.lights.as_ref().map_or_else(default_lights, |lights| lights.value.clone())
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(
        request: &'a Request,
        config: &'a Config,
        main: &Arc<Shader>,
        loader: &'a mut Loader<'b>,
    ) -> Result<Self> {
        let outlines = choose::outlines(main, &config.passes, loader)?;
        let geometry = geometry_for(request, config, &outlines, loader)?;
        Ok(Self {
            request,
            capabilities: &request.capabilities,
            config,
            loader,
            lights: lights_of(config),
            warnings: geometry.mesh.warnings.clone(),
            geometry,
            outlines,
            attachments: vec![],
            storage_of: vec![],
            targets: vec![],
            sampled_targets: vec![],
            screen: 0,
            shown_pass: None,
            buffers: vec![],
            written_buffers: BTreeSet::new(),
            supplies: vec![],
            uses_contract: true,
            reads_lights: false,
            dropped_on: None,
        })
    }

    pub fn ambient(&self) -> f32 {
        self.config.ambient.unwrap_or(DEFAULT_AMBIENT)
    }

    pub fn background(&self) -> [f32; 4] {
        let [r, g, b, a] = self.config.background.or(color::from_hex(DEFAULT_BACKGROUND)).unwrap_or_default();
        match (self.request.transparent, self.config.srgb) {
            (true, _) => [0.0; 4],
            (false, Some(false)) => [color::to_srgb(r), color::to_srgb(g), color::to_srgb(b), a],
            (false, _) => [r, g, b, a],
        }
    }

    pub fn loop_budget(&self) -> u32 {
        let wanted = self.config.loop_budget.unwrap_or(DEFAULT_LOOP_BUDGET);
        if self.capabilities.software { wanted.min(SOFTWARE_LOOP_LIMIT) } else { wanted }
    }

    /// The user's shaders, each once.
    pub fn shaders(&self, main: &Arc<Shader>) -> Vec<Arc<Shader>> {
        let mut shaders = vec![main.clone()];
        for chosen in self.outlines.iter().flat_map(|outline| &outline.stages).filter(|chosen| !chosen.is_stand_in) {
            if !shaders.iter().any(|known| Arc::ptr_eq(known, &chosen.shader)) {
                shaders.push(chosen.shader.clone());
            }
        }
        shaders
    }

    pub fn build(mut self, mut facts: Facts) -> Result<(Plan, Vec<Diagnostic>)> {
        let mut stages = (0..self.outlines.len()).map(|pass| self.stages(pass)).collect::<Result<Vec<_>>>()?;
        self.put_shown_value_on_screen(&stages);
        for (pass, stages) in stages.iter().enumerate() {
            self.note_writes(pass, stages)?;
        }
        self.attach_all()?;
        if self.outlines.len() > stages.len() {
            stages.push(self.stages(stages.len())?);
        }
        let wired =
            stages.into_iter().enumerate().map(|(pass, stages)| self.wire(pass, stages)).collect::<Result<Vec<_>>>()?;
        self.link_followers()?;
        self.antialias();
        let (mut passes, mut probe) = (vec![], None);
        let probed = self.request.probe.as_ref().map(|name| {
            let named = self.outlines.iter().position(|outline| outline.name == *name && outline.draws_color());
            named.or(self.shown_pass).or(self.outlines.iter().rposition(Outline::draws_color)).unwrap_or(0)
        });
        for (index, wired) in wired.into_iter().enumerate() {
            passes.push(self.finish(index, wired.clone())?);
            if probed == Some(index) {
                let copy = self.add_probe(index)?;
                probe = self.attachments[copy].colors.iter().flatten().next().copied();
                passes.push(self.finish(copy, wired)?);
            }
        }
        self.warn_of_unused(&facts.shaders);
        let mut seen = BTreeSet::new();
        self.supplies.retain(|supply| {
            seen.insert((supply.name.clone(), supply.control.as_ref().map(|control| control.path.clone())))
        });
        facts.lights = self.reads_lights.then(|| (self.lights.clone(), self.ambient()));
        facts.framing = (
            self.config.camera,
            self.request.mesh.clone().or(self.config.mesh.as_ref().map(|mesh| mesh.value.clone())),
        );
        (facts.loop_budget, facts.supplies) = (self.loop_budget(), self.supplies);
        let (center, radius) = self.geometry.bounds();
        let camera = Camera::framing(center, radius, self.config.camera.unwrap_or_default());
        let Self { targets, buffers, geometry, screen, warnings, .. } = self;
        Ok((Plan { passes, targets, buffers, geometry, camera, screen, probe, facts: Arc::new(facts) }, warnings))
    }

    fn stages(&mut self, pass: usize) -> Result<Stages> {
        let mut stages = vec![];
        for chosen in self.outlines[pass].stages.clone() {
            let mut options = StageOptions { overrides: vec![], loop_budget: self.loop_budget(), show: true };
            for (index, declared) in chosen.shader.overrides.iter().enumerate() {
                let given = self.config.overrides.iter().find(|entry| entry.key == declared.name);
                let pointing_at_both = |error: Diagnostic| {
                    error.at(declared.span.clone(), format!("it sets this {}", declared.layout.name))
                };
                let value = match given {
                    Some(entry) => Some(fill::lanes_of(&entry.node, &declared.layout).map_err(pointing_at_both)?[0]),
                    // Zero would be a poor size, count or divisor.
                    None => (!declared.has_default).then_some(1.0),
                };
                options.overrides.extend(value.map(|value| (index, value.to_bits())));
                let origin = if given.is_some() {
                    Origin::Config
                } else if declared.has_default {
                    Origin::Known("its own initial value".into())
                } else {
                    Origin::Default
                };
                let control = value.zip(declared.layout.lanes()).map(|(value, (scalar, _))| fill::Control {
                    path: vec![Key::Name("overrides".into()), Key::Name(declared.name.clone())],
                    kind: scalar.kind,
                    lanes: vec![value],
                    range: None,
                    is_color: false,
                });
                self.supplies.push(Supply { name: declared.name.clone(), origin, control });
            }
            let stage = chosen.shader.stage(&chosen.entry, options, self.capabilities)?;
            stages.push((chosen, stage));
        }
        Ok(stages)
    }

    /// A value marked `@show` is the picture, so its pass writes one colour, unblended, and is the one on the screen.
    fn put_shown_value_on_screen(&mut self, stages: &[Stages]) {
        let Some(pass) = stages.iter().position(|stages| stages.iter().any(|(_, stage)| stage.shown.is_some())) else {
            return;
        };
        let outline = &mut self.outlines[pass];
        let Some(Chosen { entry, .. }) = outline.stages.last_mut() else { return };
        let layout = Arc::new(crate::layout::Layout::vector(crate::layout::Scalar::F32, 4));
        entry.outputs = vec![crate::shader::Varying {
            name: "the shown value".into(),
            span: None,
            location: 0,
            layout,
            interpolation: String::new(),
        }];
        entry.writes_depth = false;
        (outline.config.blend, outline.config.onto) = (None, None);
        self.shown_pass = Some(pass);
    }

    fn note_writes(&mut self, pass: usize, stages: &Stages) -> Result<()> {
        let mut written = vec![];
        for (chosen, stage) in stages {
            for global in used_globals(chosen, stage) {
                let is_written = global.slot.is_some_and(|slot| stage.usage.written.contains(&slot));
                match global.resource {
                    Resource::Storage { writable: true, .. } => drop(self.written_buffers.insert(global.name.clone())),
                    Resource::StorageTexture { .. } => {
                        written.extend(Some(self.storage_texture(pass, global)?).filter(|_| is_written))
                    }
                    _ => {}
                }
            }
        }
        self.storage_of.push(written);
        Ok(())
    }

    fn screen_format(&self, is_plain: bool) -> TextureFormat {
        match (self.request.output, self.config.srgb) {
            (Output::Floats, _) if is_plain => TextureFormat::Rgba32Float,
            (Output::Floats, _) => TextureFormat::Rgba16Float,
            (Output::Bytes, Some(false)) => TextureFormat::Rgba8Unorm,
            (Output::Bytes, _) => TextureFormat::Rgba8UnormSrgb,
        }
    }

    /// Gives each pass its targets. If the last picture is not fit for the screen, one more pass copies it there.
    fn attach_all(&mut self) -> Result<()> {
        let last = self.shown_pass.or(self.outlines.iter().rposition(Outline::draws_color));
        let roots =
            (0..self.outlines.len()).map(|pass| targets::root_of(&self.outlines, pass)).collect::<Result<Vec<_>>>()?;
        let on_screen = |pass: &usize| last.is_some_and(|last| roots[*pass] == roots[last]);
        let is_plain = !(0..roots.len())
            .filter(on_screen)
            .any(|pass| self.outlines[pass].has_shapes() || self.outlines[pass].config.blend.is_some());
        let format = self.screen_format(is_plain);
        for (pass, root) in roots.iter().enumerate() {
            let attached = targets::attach(
                &self.outlines[pass],
                self.attachments.get_mut(*root),
                on_screen(&pass).then_some(format),
                &mut self.targets,
            )?;
            self.attachments.push(attached);
        }
        // A later pass may have brought a depth buffer, which the first must clear.
        for (pass, root) in roots.iter().enumerate() {
            self.attachments[pass].depth = self.attachments[*root].depth;
        }
        let drawn = last.and_then(|last| self.attachments[last].colors.iter().flatten().next());
        let picture = drawn
            .or(self.storage_of.iter().flatten().last())
            .or(self.attachments.iter().flat_map(|attached| &attached.depth).last())
            .copied();
        if let Some(index) = picture.filter(|index| {
            (self.targets[*index].format, self.targets[*index].extent, self.targets[*index].kind)
                == (format, Extent::Scaled(1.0), TargetKind::Color)
        }) {
            self.screen = index;
            return Ok(());
        }
        let outline = self.showing(picture)?;
        let format = self.screen_format(true);
        self.attachments.push(targets::attach(&outline, None, Some(format), &mut self.targets)?);
        self.screen = self.targets.len() - 1;
        self.outlines.push(outline);
        self.storage_of.push(vec![]);
        Ok(())
    }

    /// A pass that shows a target, or the background alone.
    fn showing(&mut self, picture: Option<usize>) -> Result<Outline> {
        let mut config = crate::config::PassConfig::default();
        let text = match picture.map(|index| &self.targets[index]) {
            Some(target) => {
                let kind = match target.format.sample_type(None, None) {
                    Some(TextureSampleType::Sint) => Kind::Signed,
                    Some(TextureSampleType::Uint) => Kind::Unsigned,
                    _ => Kind::Float,
                };
                let span = self.outlines[0].stages[0].shader.linked.files[0].source.span(0..0);
                let placed = |text: &str| Placed { value: text.into(), span: span.clone() };
                let picture = Some(Picture::Pass(placed(target.name.trim_end_matches(".depth"))));
                config.textures.push(Named {
                    name: placed("picture"),
                    settings: TextureConfig { picture, ..TextureConfig::default() },
                });
                stand_ins::show_texture(kind, target.dimension, target.format.components())
            }
            None => {
                let last = self
                    .outlines
                    .last()
                    .and_then(|outline| outline.stages.last())
                    .and_then(|chosen| chosen.entry.span.clone());
                let warning =
                    Diagnostic::warning("no-picture", "this shader runs, but it makes no picture").at(last, "");
                self.warnings.push(
                    warning.help("write to a storage texture, or add a `@fragment` function that reads its buffers"),
                );
                "@fragment fn show() -> @location(0) vec4f { discard; }".into()
            }
        };
        let fragment = self.loader.stand_in(text)?;
        let vertex = self.loader.stand_in(stand_ins::vertex_stage(&fragment.entry)?)?;
        Ok(Outline { name: "(screen)".into(), config, stages: vec![vertex, fragment] })
    }

    /// Four samples wherever shapes are drawn, unless the targets cannot have them.
    fn antialias(&mut self) {
        for attached in self.attachments.iter().filter(|attached| attached.clears) {
            let sharing = || {
                self.outlines
                    .iter()
                    .zip(&self.attachments)
                    .filter(|(_, other)| other.colors == attached.colors)
                    .map(|(outline, _)| outline)
            };
            let wanted =
                sharing().find_map(|outline| outline.config.antialias).unwrap_or(sharing().any(Outline::has_shapes));
            let colors: Vec<_> = attached.colors.iter().flatten().copied().collect();
            let possible = matches!(colors[..], [only] if self.targets[only].format != TextureFormat::Rgba32Float)
                && attached.depth.is_none_or(|depth| !self.sampled_targets.contains(&depth));
            if wanted && possible {
                colors.into_iter().chain(attached.depth).for_each(|index| self.targets[index].samples = 4);
            }
        }
    }

    /// A copy of a pass that writes its colour as it is, into 32-bit floats.
    fn add_probe(&mut self, pass: usize) -> Result<usize> {
        let mut outline = self.outlines[pass].clone();
        let first = self.attachments[pass].colors.iter().flatten().next().map(|index| self.targets[*index].extent);
        outline.name = super::PROBE_PASS.into();
        (outline.config.format, outline.config.blend, outline.config.onto) =
            (Some(TextureFormat::Rgba32Float), None, None);
        outline.config.clear = outline
            .config
            .clear
            .or(Some(self.background()).filter(|_| self.attachments[pass].colors.contains(&Some(self.screen))));
        let attached = targets::attach(&outline, None, None, &mut self.targets)?;
        for index in attached.colors.iter().flatten().chain(&attached.depth) {
            let target = &mut self.targets[*index];
            target.extent = first.unwrap_or(target.extent);
            target.format = match target.format {
                TextureFormat::R16Float => TextureFormat::R32Float,
                TextureFormat::Rg16Float => TextureFormat::Rg32Float,
                format => format,
            };
        }
        self.attachments.push(attached);
        self.outlines.push(outline);
        Ok(self.outlines.len() - 1)
    }

    fn finish(&mut self, pass: usize, wired: Wired) -> Result<Pass> {
        let name = self.outlines[pass].name.clone();
        if self.outlines[pass].stage(StageKind::Compute).is_some() {
            let work = self.dispatch(pass, &wired)?;
            return Ok(wired.into_pass(name, work, None));
        }
        let mut raster =
            targets::raster(&self.outlines[pass], &self.attachments[pass], &self.targets, self.capabilities)?;
        let draw = self.draw(pass, &wired, &mut raster);
        Ok(wired.into_pass(name, Work::Draw(draw), Some(raster)))
    }

    fn warn_of_unused(&mut self, shaders: &[Arc<Shader>]) {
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

fn geometry_for(request: &Request, config: &Config, outlines: &[Outline], loader: &mut Loader) -> Result<Geometry> {
    let cube = MeshChoice::Primitive(Primitive::Cube);
    let choice = request.mesh.as_ref().or(config.mesh.as_ref().map(|mesh| &mesh.value)).unwrap_or(&cube);
    let mesh = loader.mesh(choice).map_err(|error| match config.mesh.as_ref().filter(|_| request.mesh.is_none()) {
        Some(named) => named_here(error, &named.span),
        None => error,
    })?;
    let vertices = || outlines.iter().filter_map(|outline| outline.stage(StageKind::Vertex));
    let is_placed = |vertex: &Chosen| !geometry::attributes(&vertex.entry.inputs).0[1].is_empty();
    let grid = config.grid.unwrap_or_default();
    let is_many =
        vertices().any(|vertex| is_placed(vertex) && !vertex.is_stand_in) && matches!(choice, MeshChoice::Primitive(_));
    let count = grid.count.map_or(UVec3::splat(if is_many { 3 } else { 1 }), UVec3::from);
    Ok(Geometry { spacing: grid.spacing.unwrap_or(1.6 * mesh.size.max_element()), grid: count, mesh })
}
