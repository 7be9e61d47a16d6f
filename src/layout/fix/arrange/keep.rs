//! The second step, which keeps what the user wrote and the shader does not need: other
//! fields, padding and attributes. Each stays if there is room for it.

use super::job::{Bounds, Job, align_with_attribute, end_with_attribute};
use crate::layout::fix::steps::{Origin, PlannedField};
use crate::layout::uniform::{UNIFORM_ALIGN, needs_uniform_align};
use crate::layout::{Field, round_up};

/// Puts the old fields that are not taken between the `covering` ones, where they fit.
pub fn keep_other_fields(job: &Job, covering: Vec<PlannedField>) -> Vec<PlannedField> {
    let mut fields = vec![];
    let mut next_old = 0;
    for planned in covering {
        next_old = keep_run(job, next_old, planned.field.offset, &mut fields);
        if let Some(index) = planned.old_index() {
            next_old = next_old.max(index + 1);
        }
        fields.push(planned);
    }
    let tail_offset = job.wgsl.open_tail().map(|tail| tail.offset);
    let limit = job.bounds.exact_size.or(tail_offset).unwrap_or(u64::MAX);
    keep_run(job, next_old, limit, &mut fields);
    fields
}

/// Goes through the old fields from `first` up to the next one that is taken, and appends
/// each that can end by `limit`. It gives the index at which it stopped.
fn keep_run(job: &Job, first: usize, limit: u64, fields: &mut Vec<PlannedField>) -> usize {
    // Padding is no reason for the struct to grow.
    let padding_limit = limit.min(job.wgsl.size.max(job.rust.size));
    let mut index = first;
    while index < job.old.len() && !job.is_taken[index] {
        let previous = fields.last().map(|planned| &planned.field);
        let field = placed_after(job, previous, &job.old[index]);
        let limit = if field.is_padding() {
            padding_limit
        } else {
            limit
        };
        if !job.would_panic(std::slice::from_ref(&field)) && job.has_room(&field, limit) {
            let origin = Origin::Kept(index);
            fields.push(PlannedField { field, origin });
        }
        index += 1;
    }
    index
}

/// `field` at the first offset that it may have after `previous`.
fn placed_after(job: &Job, previous: Option<&Field>, field: &Field) -> Field {
    let mut offset = previous.map_or(0, Field::end);
    let either_needs_it = needs_uniform_align(&field.layout)
        || previous.is_some_and(|previous| needs_uniform_align(&previous.layout));
    if job.writing.has_uniform_rules && either_needs_it {
        offset = round_up(offset, UNIFORM_ALIGN);
    }
    Field {
        offset: round_up(offset, field.layout.align),
        ..field.clone()
    }
}

/// Takes encase's `size` and `align` off each field where they would move a planned
/// field.
pub fn drop_attributes_that_do_not_fit(fields: &mut [PlannedField], bounds: Bounds) {
    let mut limit = bounds.largest_size();
    for PlannedField { field, .. } in fields.iter_mut().rev() {
        let align = align_with_attribute(field);
        let align_fits = field.offset.is_multiple_of(align)
            && (field.layout.align..=bounds.largest_align).contains(&align);
        let size_fits = (field.end()..=limit).contains(&end_with_attribute(field));
        if !align_fits || !size_fits {
            field.attributes.size = None;
            field.attributes.align = None;
        }
        limit = field.offset;
    }
}
