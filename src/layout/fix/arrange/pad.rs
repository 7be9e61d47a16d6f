//! The third step, which fills each gap that the writer would not leave by itself.

use std::collections::HashSet;

use super::job::{Job, align_with_attribute, end_with_attribute};
use crate::layout::emit::{Writer, padding_fields};
use crate::layout::fix::steps::{Origin, PlannedField};
use crate::layout::uniform::end_in_uniform;
use crate::layout::{Field, round_up};

/// For a longer gap than this, encase's `size` attribute reads better than a padding
/// field for every four bytes.
const LONGEST_SCALAR_PADDING: u64 = 28;

/// Pads the `placed` fields, so that they make a struct of this size and alignment.
pub fn pad(job: &Job, placed: Vec<PlannedField>, size: u64, align: u64) -> Vec<PlannedField> {
    let mut padded = Padded {
        job,
        names: placed.iter().map(|one| one.field.name.clone()).collect(),
        fields: vec![],
    };
    for planned in placed {
        padded.reach(planned.field.offset, align_with_attribute(&planned.field));
        padded.fields.push(planned);
    }
    padded.reach(size, align);
    padded.fields
}

/// The fields so far, with no gap among them that needs filling.
struct Padded<'a> {
    job: &'a Job<'a>,
    fields: Vec<PlannedField>,
    /// The names that a new field must avoid.
    names: HashSet<String>,
}

impl Padded<'_> {
    /// Pads so that whatever comes next, with this alignment, lies at `offset`.
    fn reach(&mut self, offset: u64, align: u64) {
        let writer = self.job.writing.writer;
        let last = self.fields.last_mut().map(|planned| &mut planned.field);
        let end = last.as_deref().map_or(0, end_with_attribute);
        // encase leaves the gaps that alignment demands, and bytemuck allows no gap.
        let needs_no_padding = writer == Writer::Encase && round_up(end, align) == offset;
        if end >= offset || needs_no_padding {
            return;
        }
        if let Some(last) = last
            && is_padded_by_attribute(self.job, last, offset - end)
        {
            last.attributes.size = Some(offset - last.offset);
            return;
        }
        for mut field in padding_fields(end..offset, writer, &mut self.names) {
            field.attributes = self.job.new_attributes();
            let origin = Origin::New;
            self.fields.push(PlannedField { field, origin });
        }
    }
}

/// Whether a `size` attribute on `field` is the way to fill the `gap` bytes after it.
fn is_padded_by_attribute(job: &Job, field: &Field, gap: u64) -> bool {
    // Bevy does not hand attributes on to the struct that it makes.
    let is_in_bevy_material = field.attributes.binding.is_some();
    // `size` would replace an `align`, which may be what puts the field in its place.
    let has_align = field.attributes.align.is_some();
    if job.writing.writer != Writer::Encase || is_in_bevy_material || has_align {
        return false;
    }
    // A uniform allows no field, even padding, directly after a short struct or array.
    let allows_no_field =
        job.writing.has_uniform_rules && end_with_attribute(field) < end_in_uniform(field);
    allows_no_field || gap > LONGEST_SCALAR_PADDING
}
