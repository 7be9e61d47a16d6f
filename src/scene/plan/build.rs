//! Puts a plan together from a shader and a config.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use glam::UVec3;

use super::attributes::{self, Attribute};
use super::choose::{self, Chosen, Outline};
use super::data::is_second_look;
use super::pass::{Wired, used_globals};
use super::screen::ShownValue;
use super::targets::Attachments;
use super::{
    Buffer, Camera, Facts, Geometry, Grid, InputFact, Loader, Origin, Pass, Plan, Request, Shapes,
    Target, Work, fill, named_here,
};
use crate::diagnostic::{Diagnostic, Result, list, push_once};
use crate::rewrite::{SOFTWARE_LOOP_LIMIT, Stage, StageOptions};
use crate::scene::assets::{Topology, UvNeeds};
use crate::scene::config::{
    ColorSpace, Config, DEFAULT_AMBIENT, Key, LightConfig, MeshChoice, Primitive, color,
};
use crate::shader::{Capabilities, Resource, Shader, StageKind};

const DEFAULT_LOOP_BUDGET: u32 = 1_000_000;
const DEFAULT_BACKGROUND: &str = "#101014";

pub struct Builder<'a, 'b> {
    pub request: &'a Request,
    pub capabilities: &'a Capabilities,
    pub config: &'a Config,
    pub loader: &'a mut Loader<'b>,
    pub lights: Vec<LightConfig>,
    pub mesh_choice: MeshChoice,
    pub geometry: Geometry,
    pub uv_needs: UvNeeds,
    pub outlines: Vec<Outline>,
    /// By pass.
    pub attachments: Vec<Attachments>,
    /// The storage textures that each pass writes.
    pub storage_of: Vec<Vec<usize>>,
    pub targets: Vec<Target>,
    pub sampled_targets: Vec<usize>,
    /// The target that the user's passes leave on the screen.
    pub screen: usize,
    pub shown_value: Option<ShownValue>,
    pub buffers: Vec<Buffer>,
    pub written_buffers: BTreeSet<String>,
    pub inputs: Vec<InputFact>,
    pub warnings: Vec<Diagnostic>,
    pub uses_contract: bool,
    pub reads_lights: bool,
    /// The texture that shows the image which was dropped on the window.
    pub dropped_on: Option<String>,
}

pub type Stages = Vec<(Chosen, Arc<Stage>)>;

/// Which entry points make up which passes, and the mesh that they draw.
pub struct ChosenPasses {
    outlines: Vec<Outline>,
    mesh_choice: MeshChoice,
    geometry: Geometry,
}

pub fn choose_passes(
    request: &Request,
    config: &Config,
    main: &Arc<Shader>,
    loader: &mut Loader,
) -> Result<ChosenPasses> {
    let outlines = choose::outlines(main, &config.passes, loader)?;
    let named_mesh = request
        .mesh
        .as_ref()
        .or(config.mesh.as_ref().map(|mesh| &mesh.value));
    let mesh_choice = named_mesh
        .cloned()
        .unwrap_or(MeshChoice::Primitive(Primitive::Cube));
    let geometry = geometry_for(request, config, &mesh_choice, &outlines, loader)?;
    Ok(ChosenPasses {
        outlines,
        mesh_choice,
        geometry,
    })
}

/// The plan, and its warnings. `uses_contract` says that `LightUniforms` gets the bytes of the built-in Rust struct.
pub fn build(
    passes: ChosenPasses,
    request: &Request,
    config: &Config,
    uses_contract: bool,
    facts: Facts,
    loader: &mut Loader,
) -> Result<(Plan, Vec<Diagnostic>)> {
    let mut builder = Builder::new(request, config, passes, loader)?;
    builder.uses_contract = uses_contract;
    builder.build(facts)
}

impl<'a, 'b> Builder<'a, 'b> {
    pub fn new(
        request: &'a Request,
        config: &'a Config,
        passes: ChosenPasses,
        loader: &'a mut Loader<'b>,
    ) -> Result<Self> {
        let ChosenPasses {
            outlines,
            mesh_choice,
            geometry,
        } = passes;
        Ok(Self {
            request,
            capabilities: &request.capabilities,
            config,
            loader,
            lights: config.lights_or_default(),
            warnings: vec![],
            mesh_choice,
            geometry,
            uv_needs: UvNeeds::default(),
            outlines,
            attachments: vec![],
            storage_of: vec![],
            targets: vec![],
            sampled_targets: vec![],
            screen: 0,
            shown_value: None,
            buffers: vec![],
            written_buffers: BTreeSet::new(),
            inputs: vec![],
            uses_contract: true,
            reads_lights: false,
            dropped_on: None,
        })
    }

    /// Several passes may find the same fault.
    pub fn warn(&mut self, warning: Diagnostic) {
        push_once(&mut self.warnings, warning);
    }

    pub fn supply(&mut self, name: String, what: String) {
        self.inputs.push(InputFact {
            name,
            origin: Origin::Known(what),
            control: None,
        });
    }

    pub fn supply_by_guess(&mut self, name: String, what: &str) {
        self.inputs.push(InputFact {
            name,
            origin: Origin::Guessed(what.into()),
            control: None,
        });
    }

    pub fn ambient(&self) -> f32 {
        self.config.ambient.unwrap_or(DEFAULT_AMBIENT)
    }

    pub fn background(&self) -> [f32; 4] {
        if self.request.transparent {
            return [0.0; 4];
        }
        let default = color::from_hex(DEFAULT_BACKGROUND, ColorSpace::Linear);
        let linear = self.config.background.or(default).unwrap_or_default();
        ColorSpace::Linear.convert_to(self.config.color_space(), linear)
    }

    pub fn loop_budget(&self) -> u32 {
        let wanted = self.config.loop_budget.unwrap_or(DEFAULT_LOOP_BUDGET);
        if self.capabilities.quirks.cuts_long_loops {
            wanted.min(SOFTWARE_LOOP_LIMIT)
        } else {
            wanted
        }
    }
}
impl ChosenPasses {
    /// The user's shaders, each once.
    pub fn shaders(&self, main: &Arc<Shader>) -> Vec<Arc<Shader>> {
        let mut shaders = vec![main.clone()];
        for chosen in self
            .outlines
            .iter()
            .flat_map(|outline| &outline.stages)
            .filter(|chosen| !chosen.is_stand_in)
        {
            if !shaders
                .iter()
                .any(|known| Arc::ptr_eq(known, &chosen.shader))
            {
                shaders.push(chosen.shader.clone());
            }
        }
        shaders
    }
}
impl Builder<'_, '_> {
    pub fn build(mut self, mut facts: Facts) -> Result<(Plan, Vec<Diagnostic>)> {
        let mut stages = (0..self.outlines.len())
            .map(|pass| self.stages(pass, true))
            .collect::<Result<Vec<_>>>()?;
        let marked = self.take_marked_stages(&mut stages)?;
        for (pass, stages) in stages.iter().enumerate() {
            self.note_writes(pass, stages)?;
        }
        self.attach_all()?;
        if self.outlines.len() > stages.len() {
            stages.push(self.stages(stages.len(), false)?);
        }
        let mut in_order = vec![];
        for (pass, stages) in stages.into_iter().enumerate() {
            in_order.push((pass, self.wire(pass, stages)?));
        }
        if let Some(marked) = marked {
            facts.shown_line = Some(marked.line.clone());
            let after_it = marked.pass + 1;
            in_order.splice(after_it..after_it, self.add_shown_value(marked)?);
        }
        self.name_undrawn_stages();
        self.link_followers()?;
        self.choose_uvs()?;
        self.antialias();
        facts.screen_colors = self.settle_screen_colors();
        let (mut passes, mut probe) = (vec![], None);
        let probed = self.request.probe.as_ref().map(|name| {
            let named = self
                .outlines
                .iter()
                .position(|outline| outline.name == *name && outline.draws_color());
            let shown = self.shown_value.map(|shown| shown.pass);
            named
                .or(shown)
                .or(self.outlines.iter().rposition(Outline::draws_color))
                .unwrap_or(0)
        });
        for (index, wired) in in_order {
            passes.extend(self.finish(index, wired.clone())?);
            if probed == Some(index) {
                let copy = self.add_probe(index)?;
                probe = self.attachments[copy]
                    .colors
                    .iter()
                    .flatten()
                    .next()
                    .copied();
                passes.extend(self.finish(copy, wired)?);
            }
        }
        self.warn_of_unused(&facts.shaders, &passes);
        let mut seen = BTreeSet::new();
        self.inputs.retain(|supply| {
            seen.insert((
                supply.name.clone(),
                supply.control.as_ref().map(|control| control.path.clone()),
            ))
        });
        facts.lights = self
            .reads_lights
            .then(|| (self.lights.clone(), self.ambient()));
        facts.framing = (
            self.config.camera,
            self.request
                .mesh
                .clone()
                .or(self.config.mesh.as_ref().map(|mesh| mesh.value.clone())),
        );
        facts.loop_budget = self.loop_budget();
        let screen = self.target_on_screen();
        facts.inputs = self.inputs;
        let (center, radius) = self.geometry.bounds();
        let camera = Camera::framing(center, radius, self.config.camera.unwrap_or_default());
        let Self {
            targets,
            buffers,
            geometry,
            warnings,
            ..
        } = self;
        Ok((
            Plan {
                passes,
                targets,
                buffers,
                geometry,
                camera,
                screen,
                probe,
                facts: Arc::new(facts),
            },
            warnings,
        ))
    }

    /// With `show`, a value that is marked `// @show` takes the place of the colour.
    pub(super) fn stages(&mut self, pass: usize, show: bool) -> Result<Stages> {
        let mut stages = vec![];
        let overrides: HashMap<_, _> = self
            .config
            .overrides
            .iter()
            .map(|entry| (&entry.key, entry))
            .collect();
        for chosen in self.outlines[pass].stages.clone() {
            let fragment = self.outlines[pass].stage(StageKind::Fragment);
            let mut options = StageOptions {
                overrides: vec![],
                loop_budget: self.loop_budget(),
                show,
                is_apart_from_fragment: fragment
                    .is_some_and(|fragment| !Arc::ptr_eq(&fragment.shader, &chosen.shader)),
            };
            for (index, declared) in chosen.shader.overrides.iter().enumerate() {
                let given = overrides.get(&declared.name);
                let pointing_at_both = |error: Diagnostic| {
                    error.at(
                        declared.span.clone(),
                        format!("it sets this {}", declared.layout.name),
                    )
                };
                let value = match given {
                    Some(entry) => {
                        let lanes = fill::lanes_of(
                            &entry.node,
                            &declared.layout,
                            self.config.color_space(),
                        );
                        Some(lanes.map_err(pointing_at_both)?[0])
                    }
                    // Zero would be a poor size, count or divisor.
                    None => (!declared.has_default).then_some(1.0),
                };
                options
                    .overrides
                    .extend(value.map(|value| (index, value.to_bits())));
                let origin = if given.is_some() {
                    Origin::Config
                } else if declared.has_default {
                    Origin::Known("its own initial value".into())
                } else {
                    Origin::Default
                };
                let control = value
                    .zip(declared.layout.lanes())
                    .map(|(value, (scalar, _))| fill::Control {
                        path: vec![
                            Key::Name("overrides".into()),
                            Key::Name(declared.name.clone()),
                        ],
                        kind: scalar.kind,
                        lanes: vec![value],
                        range: None,
                        color_space: None,
                    });
                self.inputs.push(InputFact {
                    name: declared.name.clone(),
                    origin,
                    control,
                });
            }
            let stage = self.loader.caches.stages.get(
                &chosen.shader,
                &chosen.entry,
                options,
                self.capabilities,
            )?;
            stages.push((chosen, stage));
        }
        Ok(stages)
    }

    fn note_writes(&mut self, pass: usize, stages: &Stages) -> Result<()> {
        let mut written = vec![];
        for (chosen, stage) in stages {
            for global in used_globals(&chosen.shader, stage) {
                let is_written = global
                    .slot
                    .is_some_and(|slot| stage.usage.written.contains(&slot));
                match global.resource {
                    Resource::Storage { writable: true, .. } => {
                        self.written_buffers.insert(global.name.clone());
                    }
                    Resource::StorageTexture { .. } => written
                        .extend(Some(self.storage_texture(pass, global)?).filter(|_| is_written)),
                    _ => {}
                }
            }
        }
        self.storage_of.push(written);
        Ok(())
    }

    /// Without `passes` in the config, only one fragment stage of the shader is drawn.
    fn name_undrawn_stages(&mut self) {
        let drawn = self
            .outlines
            .iter()
            .find_map(|outline| outline.stage(StageKind::Fragment));
        let Some(drawn) = drawn.filter(|_| self.config.passes.is_empty()) else {
            return;
        };
        let fragments = drawn
            .shader
            .entries
            .iter()
            .filter(|entry| entry.kind == StageKind::Fragment);
        let others: Vec<_> = fragments
            .map(|entry| &entry.name)
            .filter(|name| **name != drawn.entry.name)
            .collect();
        if !others.is_empty() {
            let guess = format!(
                "a list that draws `{}`, and not {}",
                drawn.entry.name,
                list(&others)
            );
            self.supply_by_guess("passes".into(), &guess);
        }
    }

    /// Gives the mesh the texture coordinates of the maps that the shaders read.
    fn choose_uvs(&mut self) -> Result<()> {
        let vertices = self
            .outlines
            .iter()
            .filter_map(|outline| outline.stage(StageKind::Vertex));
        let mut feeds = vertices.flat_map(|vertex| attributes::feeds(&vertex.entry.inputs));
        self.uv_needs.reads_second_set =
            feeds.any(|feed| feed.attribute() == Some(Attribute::SecondUv));
        self.geometry.mesh = self
            .loader
            .mesh_with_uvs(&self.mesh_choice, &self.uv_needs)?;
        self.warnings
            .extend(self.geometry.mesh.warnings.iter().cloned());
        Ok(())
    }

    /// One pass, or one for each topology that it draws.
    fn finish(&mut self, pass: usize, wired: Wired) -> Result<Vec<Pass>> {
        let name = self.outlines[pass].name.clone();
        if self.outlines[pass].stage(StageKind::Compute).is_some() {
            let work = self.dispatch(pass, &wired)?;
            return Ok(vec![wired.into_pass(name, work, None)]);
        }
        let mut passes = vec![];
        for (mut draw, mut raster) in self.draws(pass, &wired)? {
            self.premultiply(&mut raster, &mut draw);
            let name = match draw.shapes {
                _ if !draw.continues || is_second_look(&name) => name.clone(),
                Shapes::Mesh(Topology::Lines) => format!("{name} (lines)"),
                _ => format!("{name} (points)"),
            };
            passes.push(
                wired
                    .clone()
                    .into_pass(name, Work::Draw(draw), Some(raster)),
            );
        }
        Ok(passes)
    }
}

fn geometry_for(
    request: &Request,
    config: &Config,
    choice: &MeshChoice,
    outlines: &[Outline],
    loader: &mut Loader,
) -> Result<Geometry> {
    let mesh = loader.mesh(choice).map_err(|error| {
        match config.mesh.as_ref().filter(|_| request.mesh.is_none()) {
            Some(named) => named_here(error, &named.span),
            None => error,
        }
    })?;
    let mut vertices = outlines
        .iter()
        .filter_map(|outline| outline.stage(StageKind::Vertex));
    let is_many = matches!(choice, MeshChoice::Primitive(_))
        && vertices.any(|vertex| {
            !vertex.is_stand_in && attributes::has_instance_inputs(&vertex.entry.inputs)
        });
    let wanted = config.grid.unwrap_or_default();
    let grid = Grid {
        cells: wanted
            .count
            .map_or(UVec3::splat(if is_many { 3 } else { 1 }), UVec3::from),
        spacing: wanted.spacing.unwrap_or(1.6 * mesh.size.max_element()),
    };
    Ok(Geometry { mesh, grid })
}
