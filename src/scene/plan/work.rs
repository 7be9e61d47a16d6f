//! How much a pass draws.

use wgpu_types::PrimitiveTopology;

use super::attributes::{self, Attribute, Feed};
use super::build::Builder;
use super::pass::Wired;
use super::{Binding, Draw, InputFact, Origin, Raster, Shapes, stand_ins, targets};
use crate::diagnostic::Result;
use crate::rewrite::Indexed;
use crate::scene::assets::Topology;
use crate::scene::config::{MAX_INSTANCES, settings_of};
use crate::shader::StageKind;

impl Builder<'_, '_> {
    /// One draw, or one for each topology that the mesh has.
    pub(super) fn draws(&mut self, pass: usize, wired: &Wired) -> Result<Vec<(Draw, Raster)>> {
        self.note_stage_inputs(pass)?;
        let (outline, attachments) = (&self.outlines[pass], &self.attachments[pass]);
        let (vertex, stage) = &wired.stages[0];
        let mut raster = targets::raster(outline, attachments, &self.targets, self.capabilities)?;
        raster.attributes = attributes::vertex_buffers(&vertex.entry.inputs);
        let all_shapes = if vertex.entry.inputs.is_empty() {
            let indexed = stage
                .usage
                .by_vertex
                .iter()
                .map(|array| reach(array, wired))
                .max();
            vec![Shapes::Vertices(
                outline.config.vertices.or(indexed).unwrap_or(3),
            )]
        } else if self.draws_quad(pass) {
            vec![Shapes::Quad]
        } else {
            self.geometry
                .mesh
                .topologies()
                .into_iter()
                .map(Shapes::Mesh)
                .collect()
        };

        let shows_scene = outline.has_shapes() || attachments.colors.contains(&Some(self.screen));
        let clear = match outline.config.clear {
            Some(color) => color,
            None if shows_scene => self.background(),
            None => [0.0; 4],
        };
        let mut draws = vec![];
        for shapes in all_shapes {
            let mut raster = raster.clone();
            let own_topology = match shapes {
                Shapes::Vertices(4) if outline.config.topology.is_none() => {
                    Some(PrimitiveTopology::TriangleStrip)
                }
                Shapes::Mesh(Topology::Lines) => Some(PrimitiveTopology::LineList),
                Shapes::Mesh(Topology::Points) => Some(PrimitiveTopology::PointList),
                _ => None,
            };
            if let Some(topology) = own_topology {
                raster.primitive.topology = topology;
                raster.primitive.strip_index_format = None;
            }
            let continues = !draws.is_empty();
            let draw = Draw {
                colors: attachments.colors.clone(),
                depth: attachments.depth,
                clear: (attachments.clears && !continues).then_some(clear),
                shapes,
                instances: self.instances(pass, wired),
                continues,
            };
            draws.push((draw, raster));
        }
        Ok(draws)
    }

    /// A position with no depth asks for a quad, unless the user has named a mesh that no other pass would draw.
    pub(super) fn draws_quad(&self, pass: usize) -> bool {
        let inputs = |pass: usize| {
            self.outlines[pass]
                .stage(StageKind::Vertex)
                .map_or(&[][..], |one| &one.entry.inputs)
        };
        let names_mesh = self.request.mesh.is_some() || self.config.mesh.is_some();
        let is_solid = |pass: usize| !inputs(pass).is_empty() && !attributes::is_flat(inputs(pass));
        attributes::is_flat(inputs(pass)) && (!names_mesh || (0..self.outlines.len()).any(is_solid))
    }

    fn instances(&self, pass: usize, wired: &Wired) -> u32 {
        let (vertex, stage) = &wired.stages[0];
        let cells = self.geometry.grid.instances();
        let asked_for = self.outlines[pass].config.instances;
        if attributes::has_instance_inputs(&vertex.entry.inputs) {
            return asked_for.unwrap_or(cells).min(cells);
        }
        if let Some(count) = asked_for {
            return count;
        }
        let arrays = &stage.usage.by_instance;
        let in_buffers = arrays.iter().filter(|array| array.slot.is_some());
        let draws_mesh = !vertex.entry.inputs.is_empty();
        if draws_mesh
            && let Some(count) = in_buffers
                .map(|array| self.placed_instances(array, wired))
                .max()
        {
            return count;
        }
        arrays
            .iter()
            .map(|array| reach(array, wired))
            .max()
            .unwrap_or(1)
    }

    /// How many copies of the mesh an array in a buffer places. Any more would all be drawn on one spot.
    fn placed_instances(&self, array: &Indexed, wired: &Wired) -> u32 {
        let whole_array = reach(array, wired);
        // A shader that writes the buffer may fill all of it.
        let Some(Binding::Bytes(filled)) = wired.bindings.get(&array.slot) else {
            return whole_array;
        };
        let mut variables = wired.stages[0]
            .0
            .shader
            .globals
            .iter()
            .filter(|global| global.slot == array.slot);
        let has_length = |name: &str| {
            settings_of(&self.config.buffers, name).is_some_and(|one| one.length.is_some())
        };
        if variables.any(|variable| has_length(&variable.name)) {
            return whole_array;
        }
        let listed = filled
            .given_elements
            .get(&array.member)
            .or(filled.given_elements.get(&None));
        let listed = (listed.copied().unwrap_or(0) as u32).saturating_mul(array.sharing);
        listed.max(self.geometry.grid.instances()).min(whole_array)
    }

    /// Says where the inputs of the first stage that the user wrote come from.
    fn note_stage_inputs(&mut self, pass: usize) -> Result<()> {
        let stages = self.outlines[pass].stages.clone();
        match &stages[..] {
            [vertex, ..] if !vertex.is_stand_in => {
                let is_quad = self.draws_quad(pass);
                for (input, feed) in vertex
                    .entry
                    .inputs
                    .iter()
                    .zip(attributes::feeds(&vertex.entry.inputs))
                {
                    let name = format!("vertex.{}", input.name);
                    match feed {
                        Feed::Constant => self.inputs.push(InputFact {
                            name,
                            origin: Origin::Default,
                            control: None,
                        }),
                        _ if is_quad && feed.attribute() == Some(Attribute::Position) => {
                            self.supply_by_guess(name, "a corner of a quad from -1 to 1");
                        }
                        Feed::Named(Attribute::SecondUv) if !self.geometry.mesh.has_second_uv => {
                            self.supply_by_guess(name, "the mesh's only uv");
                        }
                        Feed::Named(attribute) => self.supply(name, attribute.describe()),
                        Feed::Guessed(attribute) => {
                            self.supply_by_guess(name, &attribute.describe())
                        }
                    }
                }
            }
            [_, fragment] if !fragment.is_stand_in => {
                for (input, value) in fragment
                    .entry
                    .inputs
                    .iter()
                    .zip(stand_ins::values(&fragment.entry)?)
                {
                    let name = format!("fragment.{}", input.name);
                    if value.is_guess {
                        self.supply_by_guess(name, value.description);
                    } else {
                        self.supply(name, value.description.into());
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// How many indices it takes to reach every element of an array.
fn reach(array: &Indexed, wired: &Wired) -> u32 {
    let of_buffer = array
        .slot
        .and_then(|slot| wired.lengths.get(&slot))
        .map(|length| *length as u32);
    array
        .length
        .or(of_buffer)
        .unwrap_or(1)
        .saturating_mul(array.sharing)
        .min(10 * MAX_INSTANCES)
}
