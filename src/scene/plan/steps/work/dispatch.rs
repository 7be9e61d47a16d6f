//! How many workgroups a compute pass runs, and how often.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Layout, Shape};
use crate::scene::conventions::{Area, Guess, entry_points};
use crate::scene::plan::steps::bind::BoundPass;
use crate::scene::plan::steps::context::{Context, Notes};
use crate::scene::plan::steps::stages::PassStage;
use crate::scene::plan::{Binding, Dispatch, Input, Work};
use crate::shader::Resource;

pub fn work_of(pass: &BoundPass, context: &Context, notes: &mut Notes) -> Result<Work> {
    let name = &pass.staged.name;
    let entry = &compute_stage(pass).entry;
    let size = workgroups_of(pass, notes);
    let most = context
        .capabilities()
        .limits
        .max_compute_workgroups_per_dimension;
    if matches!(size, Dispatch::Workgroups([count, ..]) if count > most) {
        let elements = longest_array(pass);
        let message =
            format!("`{name}` needs more than {most} workgroups to cover {elements} elements");
        return Err(Diagnostic::error(Code::Device, message)
            .at(entry.span.clone(), "")
            .help("raise its `@workgroup_size`, or set `workgroups` for its pass in the config"));
    }

    let once = match pass.staged.config.once {
        Some(once) => once,
        None if entry_points::sets_up(&entry.name) => {
            notes.guessed(format!("{name}.once"), Guess::RunsOnce);
            true
        }
        None => false,
    };
    Ok(Work::Dispatch { size, once })
}

fn workgroups_of(pass: &BoundPass, notes: &mut Notes) -> Dispatch {
    let usage = &compute_stage(pass).built.usage;
    let workgroup_size = usage.workgroup_size;
    if let Some(counts) = pass.staged.config.workgroups {
        return Dispatch::Workgroups(counts);
    }
    if !usage.tells_workgroups_apart {
        // Every further workgroup would do the same work again.
        return Dispatch::Workgroups([1; 3]);
    }
    if let Some(target) = pass.written_storage.first() {
        return Dispatch::Cover {
            target: Some(*target),
            workgroup_size,
        };
    }
    let has_rows = workgroup_size[1] > 1;
    if !has_rows {
        return cover(longest_array(pass), 1, workgroup_size);
    }
    let (area, size) = guess_area(pass, workgroup_size);
    notes.guessed(
        format!("{}.workgroups", pass.staged.name),
        Guess::Workgroups(area),
    );
    size
}

/// Guesses which area a stage with a two-dimensional workgroup covers. The length of a buffer
/// does not say how wide that is.
fn guess_area(pass: &BoundPass, workgroup_size: [u32; 3]) -> (Area, Dispatch) {
    if let Some([width, height]) = written_grid(pass) {
        return (
            Area::Array { width, height },
            cover(width, height, workgroup_size),
        );
    }
    let bindings = || pass.bindings.by_slot.values();
    let mut inputs = bindings().flat_map(Binding::live_inputs);
    if inputs.any(|input| matches!(input, Input::Resolution | Input::Width)) {
        return (
            Area::Picture,
            Dispatch::Cover {
                target: None,
                workgroup_size,
            },
        );
    }
    for binding in bindings().flat_map(Binding::variants) {
        let size = match binding {
            Binding::Pixels(pixels) => {
                cover(pixels.width.into(), pixels.height.into(), workgroup_size)
            }
            Binding::Target { index, .. } => Dispatch::Cover {
                target: Some(*index),
                workgroup_size,
            },
            _ => continue,
        };
        return (Area::FirstTexture, size);
    }
    let side = side_of_square(longest_array(pass));
    (Area::Square { side }, cover(side, side, workgroup_size))
}

/// The length of the longest array that the stage writes, or else of the longest it reads.
fn longest_array(pass: &BoundPass) -> u64 {
    let lengths = &pass.bindings.array_lengths;
    let written = &compute_stage(pass).built.usage.written;
    let longest_written = written.iter().filter_map(|slot| lengths.get(slot)).max();
    longest_written
        .or(lengths.values().max())
        .copied()
        .unwrap_or(1)
}

/// The width and the height of an array of arrays that the stage writes.
fn written_grid(pass: &BoundPass) -> Option<[u64; 2]> {
    let stage = compute_stage(pass);
    for global in stage.used_globals() {
        if stage.writes(global)
            && let Resource::Storage { layout, .. } = &global.resource
            && let Some(width) = row_length(layout)
            && let Some(height) = pass.bindings.array_lengths.get(&global.slot?)
        {
            return Some([width, *height]);
        }
    }
    None
}

/// The length of the inner array, in a type that is or holds an array of arrays.
fn row_length(layout: &Layout) -> Option<u64> {
    let Shape::Array { element, .. } = &layout.shape else {
        return layout
            .fields()
            .iter()
            .find_map(|field| row_length(&field.layout));
    };
    match element.shape {
        Shape::Array { length, .. } => length,
        _ => None,
    }
}

/// The side of the smallest square that holds this many elements.
fn side_of_square(elements: u64) -> u64 {
    elements.saturating_sub(1).isqrt() + 1
}

/// Enough workgroups for one invocation for each cell of an area.
fn cover(width: u64, height: u64, workgroup_size: [u32; 3]) -> Dispatch {
    let columns = width.div_ceil(workgroup_size[0].into());
    let rows = height.div_ceil(workgroup_size[1].into());
    Dispatch::Workgroups([columns as u32, rows as u32, 1])
}

fn compute_stage(pass: &BoundPass) -> &PassStage {
    &pass.staged.stages[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_grows_to_take_in_the_last_element() {
        assert_eq!(side_of_square(1024), 32);
        assert_eq!(side_of_square(1025), 33);
    }

    #[test]
    fn a_part_of_a_workgroup_counts_as_a_whole_one() {
        assert_eq!(cover(33, 32, [8, 8, 1]), Dispatch::Workgroups([5, 4, 1]));
    }
}
