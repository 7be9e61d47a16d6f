//! The first step, which *covers* each WGSL field: it puts Rust fields at that field's
//! offset. They are old fields if those will serve, and otherwise a new or retyped one.

use std::sync::Arc;

use super::job::{Job, Wanted};
use super::{Planner, is_tuple_struct};
use crate::layout::emit::{Writer, check_writable, rust_type};
use crate::layout::fix::steps::{Origin, PlannedField};
use crate::layout::rows::partners_by_name;
use crate::layout::{Field, Layout, Shape, Strictness, compare};

/// Rust fields that cover one or more neighbouring WGSL fields. There may be several on
/// either side, since a vector on one side may be separate scalars on the other.
struct Cover {
    fields: Vec<PlannedField>,
    wanted_count: usize,
}

/// An old field that may be what a WGSL field means.
#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    /// It has the WGSL field's name or offset, so it is retyped if it does not serve.
    is_partner: bool,
}

/// The Rust fields that cover the wanted fields, in order. This gives `None` if some
/// wanted field cannot be covered.
pub fn cover_wgsl_fields(planner: &mut Planner, job: &mut Job) -> Option<Vec<PlannedField>> {
    let mut fields = vec![];
    let mut next_wanted = 0;
    let mut next_old = 0;
    while let Some(&wanted) = job.wanted.get(next_wanted) {
        while job.is_padding(next_old) {
            next_old += 1;
        }
        let candidate = find_candidate(job, wanted, next_old);
        let mut by_old_fields = None;
        if let Some(candidate) = candidate {
            fix_struct_inside(planner, job, wanted.field, candidate)?;
            by_old_fields = cover_with_old_fields(job, next_wanted, candidate.index);
        }
        let cover = match by_old_fields {
            Some(cover) => cover,
            None => cover_with_new_type(planner, job, wanted.field, candidate)?,
        };

        for index in cover.fields.iter().filter_map(PlannedField::old_index) {
            job.is_taken[index] = true;
            next_old = next_old.max(index + 1);
        }
        next_wanted += cover.wanted_count;
        fields.extend(cover.fields);
    }
    Some(fields)
}

/// The Rust field with the name of `wanted`. Without one, the next spare field may be the
/// same thing under another name, unless Rust has only padding at that offset.
fn find_candidate(job: &Job, wanted: Wanted, next_old: usize) -> Option<Candidate> {
    if let Some(index) = wanted.named_partner {
        return Some(Candidate {
            index,
            is_partner: true,
        });
    }
    let offset = wanted.field.offset;
    let under = job.rust.field_at(offset);
    let lies_over_padding = under.is_some_and(|field| field.is_padding() && offset < field.end());
    if lies_over_padding || !job.is_spare(next_old) {
        return None;
    }
    Some(Candidate {
        index: next_old,
        is_partner: job.old[next_old].offset == offset,
    })
}

/// If both fields hold structs that belong together, this fixes the candidate's struct.
/// It gives `None` if that struct cannot be fixed.
fn fix_struct_inside(
    planner: &mut Planner,
    job: &mut Job,
    wanted: &Field,
    candidate: Candidate,
) -> Option<()> {
    let old = &mut job.old[candidate.index];
    let wgsl = wanted.layout.innermost();
    let rust = old.layout.innermost();
    if !wgsl.has_fields() || !rust.has_fields() || is_tuple_struct(rust) {
        return Some(());
    }
    let belong_together = candidate.is_partner
        || planner.fixed.contains_key(&rust.name)
        || partners_by_name(wgsl, rust).iter().any(Option::is_some);
    if belong_together {
        let fixed = planner.fix_inner(wgsl, rust)?;
        old.layout = with_innermost(&old.layout, fixed);
    }
    Some(())
}

/// Tries the old fields from `first_old` on, as they are, over the wanted fields from
/// `first_wanted` on.
fn cover_with_old_fields(job: &Job, first_wanted: usize, first_old: usize) -> Option<Cover> {
    let Overlap { wanted, laid } = Overlap::find(job, first_wanted, first_old)?;
    let laid_end = laid.last()?.end();
    // Padding in a vector's last lanes is a choice that the user has made.
    let ends_in_padding = wanted[0].layout.is_vector() && job.is_padding(first_old + laid.len());
    if laid_end < wanted.last()?.end() && !ends_in_padding {
        return None;
    }
    let limit = match job.wanted.get(first_wanted + wanted.len()) {
        Some(next) => next.field.offset,
        None => job.bounds.largest_size(),
    };
    if !laid.iter().all(|field| job.has_room(field, limit)) || job.would_panic(&laid) {
        return None;
    }

    let wanted_count = wanted.len();
    // The two runs are compared as if each were a whole struct. The WGSL run gets a size
    // of 0, so that the Rust run is never too short.
    let wgsl = Arc::new(Layout::new("", 0, 1, Shape::Struct(wanted)));
    let rust = Arc::new(Layout::new("", laid_end, 1, Shape::Struct(laid)));
    if compare(&wgsl, &rust, Strictness::Readable).is_some() {
        return None;
    }
    let kept = |(field, index): (&Field, usize)| PlannedField {
        field: field.clone(),
        origin: Origin::Kept(index),
    };
    Some(Cover {
        fields: rust.fields().iter().zip(first_old..).map(kept).collect(),
        wanted_count,
    })
}

/// Old fields laid end to end from the offset of a wanted field, and the wanted fields
/// that they reach. Each list has at least one field.
struct Overlap {
    wanted: Vec<Field>,
    /// The old fields, with their new offsets.
    laid: Vec<Field>,
}

impl Overlap {
    /// Lays spare fields until they reach the end of each wanted field that they touch.
    /// It gives `None` if they run into a wanted field that has a partner of its own.
    fn find(job: &Job, first_wanted: usize, first_old: usize) -> Option<Self> {
        let mut wanted = vec![job.wanted[first_wanted].field.clone()];
        let mut laid = vec![];
        let mut laid_end = wanted[0].offset;
        loop {
            let field = Field {
                offset: laid_end,
                ..job.old[first_old + laid.len()].clone()
            };
            laid_end = field.end();
            laid.push(field);

            while let Some(next) = job.wanted.get(first_wanted + wanted.len())
                && next.field.offset < laid_end
            {
                if next.named_partner.is_some() {
                    return None;
                }
                wanted.push(next.field.clone());
            }
            if laid_end >= wanted.last()?.end() || !job.is_spare(first_old + laid.len()) {
                return Some(Self { wanted, laid });
            }
        }
    }
}

/// Covers `wanted` by giving its partner the right type, or else by a new field.
fn cover_with_new_type(
    planner: &mut Planner,
    job: &Job,
    wanted: &Field,
    candidate: Option<Candidate>,
) -> Option<Cover> {
    let partner = match candidate {
        Some(candidate) if candidate.is_partner => Some(candidate.index),
        _ => None,
    };
    let old = partner.map(|index| &job.old[index]);
    // The Rust struct may be only the head of the buffer, and then it stays so.
    if wanted.layout.has_open_tail() && !old.is_some_and(|old| old.layout.is_array()) {
        return Some(Cover {
            fields: vec![],
            wanted_count: 1,
        });
    }

    let layout = new_type(planner, wanted, old)?;
    if !job.allows_align(wanted.offset, layout.align) {
        return None;
    }
    let field = match old {
        Some(old) => Field {
            offset: wanted.offset,
            layout,
            ..old.clone()
        },
        None => Field {
            layout,
            attributes: job.new_attributes(),
            ..wanted.clone()
        },
    };
    let origin = partner.map_or(Origin::New, Origin::Retyped);
    Some(Cover {
        fields: vec![PlannedField { field, origin }],
        wanted_count: 1,
    })
}

/// The Rust type for `wanted`. `old` is the field that will get it, unless that is new.
fn new_type(planner: &mut Planner, wanted: &Field, old: Option<&Field>) -> Option<Arc<Layout>> {
    let writer = planner.writing.writer;
    check_writable(wanted, writer).ok()?;
    let mut layout = wanted.layout.clone();

    // Where WGSL leaves an array's length open, Rust keeps its own.
    if let Shape::Array {
        element,
        length: None,
        ..
    } = &wanted.layout.shape
        && let Some(old) = old
        && let Shape::Array { length, .. } = old.layout.shape
    {
        layout = Arc::new(Layout::array("", element.clone(), length));
    }
    if layout.innermost().has_fields() {
        let own_struct = old.and_then(|old| planner.fixed.get(&old.layout.innermost().name));
        let inner = match own_struct {
            Some(own_struct) => own_struct.clone(),
            None => planner.struct_for(layout.innermost())?,
        };
        layout = with_innermost(&layout, inner);
    }
    let align = match layout.innermost().lane_type() {
        // For bytemuck, vectors and matrices are plain arrays of scalars.
        Some(scalar) if writer == Writer::Bytemuck => scalar.bytes,
        _ => layout.align,
    };
    Some(Arc::new(Layout {
        name: rust_type(&layout, writer),
        align,
        ..Arc::unwrap_or_clone(layout)
    }))
}

/// The same arrays as `layout` has, with `innermost` as the element inside them all.
fn with_innermost(layout: &Layout, innermost: Arc<Layout>) -> Arc<Layout> {
    let Shape::Array {
        element, length, ..
    } = &layout.shape
    else {
        return innermost;
    };
    let element = with_innermost(element, innermost);
    Arc::new(Layout::array(&layout.name, element, *length))
}
