//! What a render pass draws.

use wgpu_types::{self as wgt, PrimitiveTopology};

use super::{counts, raster};
use crate::diagnostic::Result;
use crate::scene::assets::Topology;
use crate::scene::conventions::fragment_inputs::FragmentInputs;
use crate::scene::conventions::vertex_inputs::{self, Attribute, VertexSource};
use crate::scene::conventions::{Guess, draws};
use crate::scene::plan::steps::bind::BoundPass;
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::steps::settle::SettledPasses;
use crate::scene::plan::steps::stages::StagedPass;
use crate::scene::plan::{Draw, Origin, Raster, Shapes};
use crate::shader::StageKind;

/// Replaces what was there with the colour times its alpha.
const PREMULTIPLY: wgt::BlendState = wgt::BlendState {
    color: wgt::BlendComponent {
        src_factor: wgt::BlendFactor::SrcAlpha,
        dst_factor: wgt::BlendFactor::Zero,
        operation: wgt::BlendOperation::Add,
    },
    alpha: wgt::BlendComponent::REPLACE,
};

/// One draw, or one for each topology that the mesh has.
pub fn draws_of(
    pass: &BoundPass,
    settled: &SettledPasses,
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<(Draw, Raster)>> {
    let BoundPass {
        staged,
        attachments,
        ..
    } = pass;
    let all_shapes = shapes_of(pass, settled, context);
    let is_quad = all_shapes == [Shapes::Quad];
    note_inputs(staged, is_quad, context, notes)?;

    let mut raster = raster::of_pass(pass, &settled.bound.targets, context.capabilities())?;
    let shows_scene = staged.has_shapes() || attachments.has_color(settled.bound.screens.own);
    let default_clear = if shows_scene {
        context.background()
    } else {
        [0.0; 4]
    };
    let mut clear = staged.config.clear.unwrap_or(default_clear);
    if let Some(target) = settled.premultiplied
        && let Some(location) = attachments.location_of(target)
    {
        premultiply(&mut raster, location, &mut clear);
    }

    let instances = counts::instances(pass, context);
    let mut draws = vec![];
    for shapes in all_shapes {
        let continues = !draws.is_empty();
        let draw = Draw {
            colors: attachments.colors.clone(),
            depth: attachments.depth,
            clear: (attachments.clears && !continues).then_some(clear),
            shapes,
            instances,
            continues,
        };
        draws.push((draw, raster_for(shapes, raster.clone(), staged)));
    }
    Ok(draws)
}

fn shapes_of(pass: &BoundPass, settled: &SettledPasses, context: &Context) -> Vec<Shapes> {
    if pass.staged.vertex_inputs().is_empty() {
        return vec![Shapes::Vertices(counts::vertices(pass))];
    }
    let all_passes = settled.bound.passes.iter().map(|pass| &pass.staged);
    if pass.staged.draws_quad(all_passes, context) {
        return vec![Shapes::Quad];
    }
    let topologies = context.geometry.mesh.topologies();
    topologies.into_iter().map(Shapes::Mesh).collect()
}

/// Makes a pass that does not blend write premultiplied colours at this `@location`.
fn premultiply(raster: &mut Raster, location: usize, clear: &mut [f32; 4]) {
    let [red, green, blue, alpha] = *clear;
    *clear = [red * alpha, green * alpha, blue * alpha, alpha];
    if let Some(state) = &mut raster.colors[location]
        && state.format.components() == 4
        && !state.write_mask.is_empty()
    {
        state.blend.get_or_insert(PREMULTIPLY);
    }
}

/// The pass's raster state, with the topology that these shapes need.
fn raster_for(shapes: Shapes, mut raster: Raster, pass: &StagedPass) -> Raster {
    raster.primitive.topology = match shapes {
        Shapes::Vertices(count) if pass.config.topology.is_none() => draws::topology(count),
        Shapes::Mesh(Topology::Lines) => PrimitiveTopology::LineList,
        Shapes::Mesh(Topology::Points) => PrimitiveTopology::PointList,
        _ => return raster,
    };
    raster.primitive.strip_index_format = None;
    raster
}

/// Notes where the inputs of the first stage that the user wrote come from.
fn note_inputs(
    pass: &StagedPass,
    is_quad: bool,
    context: &Context,
    notes: &mut Notes,
) -> Result<()> {
    let Some(stage) = pass.stages.iter().find(|stage| !stage.is_stand_in) else {
        return Ok(());
    };
    let inputs = &stage.entry.inputs;
    if stage.entry.kind == StageKind::Vertex {
        for (input, source) in inputs.iter().zip(vertex_inputs::sources(inputs)) {
            let origin = origin_of(source, is_quad, context);
            notes.origin(format!("vertex.{}", input.name), origin);
        }
        return Ok(());
    }
    for (input, source) in inputs.iter().zip(FragmentInputs::of(&stage.entry)?.sources) {
        let name = format!("fragment.{}", input.name);
        match source.guess {
            Some(guess) => notes.guessed(name, guess),
            None => notes.known(name, source.value.describe()),
        }
    }
    Ok(())
}

fn origin_of(source: VertexSource, is_quad: bool, context: &Context) -> Origin {
    match source.attribute() {
        None => Origin::Default,
        Some(Attribute::Position) if is_quad => Origin::Guessed(Guess::QuadCorner),
        Some(Attribute::SecondUv) if !context.geometry.mesh.has_second_uv => {
            Origin::Guessed(Guess::OnlyUv)
        }
        Some(attribute) => match source.guess() {
            Some(guess) => Origin::Guessed(guess),
            None => Origin::Known(attribute.describe()),
        },
    }
}
