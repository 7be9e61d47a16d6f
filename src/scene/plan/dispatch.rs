//! How many workgroups a compute pass runs, and how often.

use super::build::Builder;
use super::pass::{Wired, used_globals};
use super::words::Words;
use super::{Binding, Dispatch, Input, Work};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::layout::{Layout, Shape};
use crate::shader::{Resource, Slot};

/// The words in a compute stage's name that say it runs once.
const SETS_UP: &[&str] = &[
    "init",
    "initial",
    "initialize",
    "initialise",
    "initialization",
    "initialisation",
    "setup",
    "seed",
];

impl Builder<'_, '_> {
    pub(super) fn dispatch(&mut self, pass: usize, wired: &Wired) -> Result<Work> {
        let (name, config) = (
            self.outlines[pass].name.clone(),
            &self.outlines[pass].config,
        );
        let (workgroups, once) = (config.workgroups, config.once);
        let (compute, stage) = &wired.stages[0];
        let workgroup_size = stage.usage.workgroup_size;
        let size = match (workgroups, self.storage_of[pass].first()) {
            (Some(counts), _) => Dispatch::Workgroups(counts),
            // Every workgroup would do the same work again.
            (None, _) if !stage.usage.tells_workgroups_apart => Dispatch::Workgroups([1; 3]),
            (None, Some(target)) => Dispatch::Cover {
                target: Some(*target),
                workgroup_size,
            },
            (None, None) if workgroup_size[1] == 1 => cover([elements(wired), 1], workgroup_size),
            (None, None) => {
                let (size, area) = guess_area(wired, workgroup_size);
                self.supply_by_guess(
                    format!("{name}.workgroups"),
                    &format!("enough to cover {area}"),
                );
                size
            }
        };
        let most = self
            .capabilities
            .limits
            .max_compute_workgroups_per_dimension;
        if matches!(size, Dispatch::Workgroups([count, ..]) if count > most) {
            let message = format!(
                "`{name}` needs more than {most} workgroups to cover {} elements",
                elements(wired)
            );
            return Err(Diagnostic::error(Code::Device, message)
                .at(compute.entry.span.clone(), "")
                .help(
                    "raise its `@workgroup_size`, or set `workgroups` for its pass in the config",
                ));
        }
        let sets_up = Words::of(&compute.entry.name).has(SETS_UP);
        if sets_up && once.is_none() {
            self.supply_by_guess(
                format!("{name}.once"),
                "true, as its name says that it sets up",
            );
        }
        Ok(Work::Dispatch {
            size,
            once: once.unwrap_or(sets_up),
        })
    }
}

/// Of the longest array that the stage writes, or else reads.
fn elements(wired: &Wired) -> u64 {
    let written = &wired.stages[0].1.usage.written;
    let length_of = |slot: &Slot| wired.lengths.get(slot).copied();
    written
        .iter()
        .filter_map(length_of)
        .max()
        .or(wired.lengths.values().max().copied())
        .unwrap_or(1)
}

/// A workgroup with rows works on an area, but a buffer does not say how wide that is. Also names the area.
fn guess_area(wired: &Wired, workgroup_size: [u32; 3]) -> (Dispatch, String) {
    if let Some(sides) = written_grid(wired) {
        return (
            cover(sides, workgroup_size),
            format!("its array of {} by {}", sides[0], sides[1]),
        );
    }
    let mut inputs = wired.bindings.values().flat_map(Binding::live_inputs);
    if inputs.any(|input| matches!(input, Input::Resolution | Input::Width)) {
        return (
            Dispatch::Cover {
                target: None,
                workgroup_size,
            },
            "the picture".into(),
        );
    }
    let over_texture = wired
        .bindings
        .values()
        .flat_map(Binding::variants)
        .find_map(|binding| match binding {
            Binding::Pixels(pixels) => Some(cover(
                [pixels.width, pixels.height].map(u64::from),
                workgroup_size,
            )),
            Binding::Target { index, .. } => Some(Dispatch::Cover {
                target: Some(*index),
                workgroup_size,
            }),
            _ => None,
        });
    if let Some(size) = over_texture {
        return (size, "its first texture".into());
    }
    let side = side_of_square(elements(wired));
    (
        cover([side; 2], workgroup_size),
        format!("{side} by {side} elements"),
    )
}

/// The width and the height of an array of arrays that the stage writes.
fn written_grid(wired: &Wired) -> Option<[u64; 2]> {
    let (compute, stage) = &wired.stages[0];
    used_globals(&compute.shader, stage)
        .into_iter()
        .find_map(|global| {
            let slot = global
                .slot
                .filter(|slot| stage.usage.written.contains(slot))?;
            let Resource::Storage { layout, .. } = &global.resource else {
                return None;
            };
            Some([row_length(layout)?, *wired.lengths.get(&slot)?])
        })
}

fn row_length(layout: &Layout) -> Option<u64> {
    match &layout.shape {
        Shape::Array { element, .. } => match element.shape {
            Shape::Array { length, .. } => length,
            _ => None,
        },
        _ => layout
            .fields()
            .iter()
            .find_map(|field| row_length(&field.layout)),
    }
}

fn side_of_square(elements: u64) -> u64 {
    elements.saturating_sub(1).isqrt() + 1
}

fn cover(sides: [u64; 2], workgroup_size: [u32; 3]) -> Dispatch {
    let count = |axis: usize| sides[axis].div_ceil(workgroup_size[axis].into()) as u32;
    Dispatch::Workgroups([count(0), count(1), 1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_grows_to_take_in_the_last_element() {
        assert_eq!([side_of_square(1024), side_of_square(1025)], [32, 33]);
        assert_eq!(cover([33, 33], [8, 8, 1]), Dispatch::Workgroups([5, 5, 1]));
    }
}
