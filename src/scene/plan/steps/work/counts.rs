//! How many vertices and instances a pass draws. Where the config does not say, the arrays
//! that the vertex stage reads by `vertex_index` and `instance_index` do.

use crate::rewrite::Indexed;
use crate::scene::config::{MAX_INSTANCES, settings_of};
use crate::scene::conventions::{draws, vertex_inputs};
use crate::scene::plan::Binding;
use crate::scene::plan::steps::bind::BoundPass;
use crate::scene::plan::steps::context::Context;
use crate::scene::plan::steps::stages::PassStage;

/// No count that comes from an array is larger than this.
const MAX_COUNT_FROM_ARRAY: u32 = 10 * MAX_INSTANCES;

/// The number of vertices for a vertex stage with no inputs.
pub fn vertices(pass: &BoundPass) -> u32 {
    let arrays = &vertex_stage(pass).built.usage.by_vertex;
    let from_arrays = arrays
        .iter()
        .map(|array| indices_to_cover(array, pass))
        .max();
    let in_config = pass.staged.config.vertices;
    in_config.or(from_arrays).unwrap_or(draws::VERTEX_COUNT)
}

pub fn instances(pass: &BoundPass, context: &Context) -> u32 {
    let inputs = pass.staged.vertex_inputs();
    let in_config = pass.staged.config.instances;
    if vertex_inputs::has_instance_inputs(inputs) {
        // The instances' vertex buffer has only as many as the grid.
        let in_grid = context.geometry.grid.instances();
        return in_config.map_or(in_grid, |count| count.min(in_grid));
    }
    if let Some(count) = in_config {
        return count;
    }

    let arrays = &vertex_stage(pass).built.usage.by_instance;
    let draws_mesh = !inputs.is_empty();
    let in_buffers = arrays.iter().filter(|array| array.slot.is_some());
    if draws_mesh
        && let Some(count) = in_buffers
            .map(|array| placed_instances(array, pass, context))
            .max()
    {
        return count;
    }
    arrays
        .iter()
        .map(|array| indices_to_cover(array, pass))
        .max()
        .unwrap_or(1)
}

/// How many copies of the mesh an array in a buffer places. Any more would all be drawn on
/// one spot.
fn placed_instances(array: &Indexed, pass: &BoundPass, context: &Context) -> u32 {
    let whole_array = indices_to_cover(array, pass);
    // A shader that writes the buffer may fill all of it.
    let Some(Binding::Bytes(recipe)) = pass.bindings.by_slot.get(&array.slot) else {
        return whole_array;
    };
    let has_length_in_config = vertex_stage(pass).shader.globals.iter().any(|global| {
        let config = settings_of(&context.config.buffers, &global.name);
        global.slot == array.slot && config.is_some_and(|config| config.length.is_some())
    });
    if has_length_in_config {
        return whole_array;
    }
    let listed = (recipe.given_length(array.member) as u32).saturating_mul(array.sharing);
    listed
        .max(context.geometry.grid.instances())
        .min(whole_array)
}

/// How many indices it takes to reach every element of an array.
fn indices_to_cover(array: &Indexed, pass: &BoundPass) -> u32 {
    let in_buffer = array
        .slot
        .and_then(|slot| pass.bindings.array_lengths.get(&slot));
    let length = array.length.or(in_buffer.map(|length| *length as u32));
    length
        .unwrap_or(1)
        .saturating_mul(array.sharing)
        .min(MAX_COUNT_FROM_ARRAY)
}

fn vertex_stage(pass: &BoundPass) -> &PassStage {
    &pass.staged.stages[0]
}
