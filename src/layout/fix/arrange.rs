//! Works out the fields that a Rust struct needs in order to match, and keeps as many of its own as it can.
//!
//! There are three steps: each WGSL field gets Rust fields at its offset, the other Rust fields stay where there is
//! room for them, and what is left is padded.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::edits::{self, Change, Edit, Slot};
use crate::layout::compare::with_read_fields;
use crate::layout::emit::{Structs, Writer, padding_fields, refuse_unwritable, rust_type};
use crate::layout::rows::namesakes;
use crate::layout::uniform::{ROW, end_in_uniform, takes_rows};
use crate::layout::{
    Field, FieldAttributes, Layout, Reading, Shape, Strictness, compare, round_up, uniform_fault,
};

/// With more padding than this, encase's `size` attribute reads better than one field for each word.
const MOST_SCALAR_PADDING: u64 = 28;

pub struct Planner {
    writer: Writer,
    /// encase writes the struct as a uniform.
    has_uniform_rules: bool,
    /// Rust structs that a new field can have as its type, by name.
    existing: HashMap<String, Arc<Layout>>,
    /// The inner structs as they will be, by their names in Rust.
    fixed: HashMap<String, Arc<Layout>>,
    pub changes: Vec<Change>,
    pub new_structs: Structs,
}

/// One pair of structs while it is being arranged.
struct Job<'a> {
    wgsl: &'a Layout,
    /// The Rust fields, with the structs inside them fixed already.
    old: Vec<Field>,
    old_size: u64,
    /// The WGSL fields that are not padding, each with its namesake in `old`.
    wanted: Vec<(&'a Field, Option<usize>)>,
    /// By index in `old`: the field is a namesake, or has been given a place.
    is_taken: Vec<bool>,
    /// None if the Rust struct may go on past the WGSL one.
    exact_size: Option<u64>,
    most_align: u64,
}

impl Planner {
    pub fn new(writer: Writer, has_uniform_rules: bool, existing: &[Arc<Layout>]) -> Self {
        let existing = existing
            .iter()
            .map(|layout| (layout.name.clone(), layout.clone()))
            .collect();
        Self {
            writer,
            has_uniform_rules,
            existing,
            fixed: HashMap::new(),
            changes: vec![],
            new_structs: Structs::default(),
        }
    }

    /// The layout that `rust` has after the changes, or None if no change of its fields will do.
    pub fn fix(
        &mut self,
        wgsl: &Layout,
        rust: &Arc<Layout>,
        strictness: Strictness,
    ) -> Option<Arc<Layout>> {
        if strictness == Strictness::Readable || wgsl.open_tail().is_some() {
            return self.arrange(wgsl, rust, None, u64::MAX);
        }
        // A size is a multiple of its struct's alignment.
        let largest_align_dividing_size = 1 << wgsl.size.trailing_zeros().min(32);
        self.arrange(wgsl, rust, Some(wgsl.size), largest_align_dividing_size)
    }

    fn arrange(
        &mut self,
        wgsl: &Layout,
        rust: &Arc<Layout>,
        exact_size: Option<u64>,
        most_align: u64,
    ) -> Option<Arc<Layout>> {
        if is_tuple(rust) {
            return None;
        }
        let wgsl = &with_possible_data(wgsl);
        let rust = &with_read_fields(wgsl, rust);
        let mut job = Job {
            wgsl,
            old: rust.fields().to_vec(),
            old_size: rust.size,
            wanted: wgsl
                .fields()
                .iter()
                .zip(namesakes(wgsl, rust))
                .filter(|(field, _)| !field.is_padding())
                .collect(),
            is_taken: vec![false; rust.fields().len()],
            exact_size,
            most_align,
        };
        for index in job.wanted.iter().filter_map(|(_, namesake)| *namesake) {
            job.is_taken[index] = true;
        }
        let slots = self.cover_wanted_fields(&mut job, rust)?;
        let mut slots = self.keep_other_fields(&mut job, slots);
        drop_attributes_that_do_not_fit(&job, &mut slots);

        let mut align = slots
            .iter()
            .map(|slot| align_of(&slot.field))
            .max()
            .unwrap_or(1);
        let has_own_align = rust.align > rust.fields().iter().map(align_of).max().unwrap_or(1);
        if has_own_align && rust.align <= most_align {
            align = align.max(rust.align);
        }
        let end = slots.last().map_or(0, |slot| end_of(&slot.field));
        let least_size = wgsl.open_tail().map_or(wgsl.size, |(offset, _)| offset);
        let size = round_up(end.max(least_size), align);
        let slots = self.pad(&job, slots, size, align);

        let mut edits = edits::between(rust, &slots);
        if has_own_align && rust.align > most_align {
            edits.insert(0, Edit::Unalign);
        }
        if !edits.is_empty() {
            self.changes.push(Change {
                name: rust.name.clone(),
                edits,
            });
        }
        let fields = slots.into_iter().map(|slot| slot.field).collect();
        Some(Arc::new(Layout {
            span: rust.span.clone(),
            ..Layout::new(&rust.name, size, align, Shape::Struct(fields))
        }))
    }

    fn cover_wanted_fields(&mut self, job: &mut Job, rust: &Layout) -> Option<Vec<Slot>> {
        let mut slots: Vec<Slot> = vec![];
        let mut next_wanted = 0;
        let mut next_old = 0;
        while let Some(&(wanted, namesake)) = job.wanted.get(next_wanted) {
            let over_padding = rust.field_index_at(wanted.offset).is_some_and(|index| {
                let field = &rust.fields()[index];
                field.is_padding() && wanted.offset < field.end()
            });
            while job.old.get(next_old).is_some_and(Field::is_padding) {
                next_old += 1;
            }
            // Without a namesake, the next field that nothing else claims may be the same one under another name.
            let candidate = match namesake {
                None if !over_padding && job.is_spare(next_old) => Some(next_old),
                _ => namesake,
            };
            let partner = candidate
                .filter(|index| namesake.is_some() || job.old[*index].offset == wanted.offset);
            if let Some(index) = candidate {
                self.fix_inner_struct(wanted, &mut job.old[index], partner.is_some())?;
            }

            let mut covering = vec![];
            if let Some((kept, covered)) =
                candidate.and_then(|first| self.try_to_keep(job, next_wanted, first))
            {
                covering = kept;
                next_wanted += covered;
            } else {
                // A Rust struct may be only the head of the buffer.
                if wanted.layout.open_tail().is_none()
                    || partner.is_some_and(|index| is_array(&job.old[index]))
                {
                    covering.push(self.new_field(job, wanted, partner)?);
                }
                next_wanted += 1;
            }
            for index in covering.iter().filter_map(|slot| slot.old) {
                job.is_taken[index] = true;
                next_old = next_old.max(index + 1);
            }
            slots.extend(covering);
        }
        Some(slots)
    }

    /// Makes the struct in `old` exactly like the one in `wanted`, if both hold one.
    fn fix_inner_struct(
        &mut self,
        wanted: &Field,
        old: &mut Field,
        is_partner: bool,
    ) -> Option<()> {
        let ours = wanted.layout.innermost();
        let theirs = old.layout.innermost().clone();
        if ours.fields().is_empty() || theirs.fields().is_empty() || is_tuple(&theirs) {
            return Some(());
        }
        if is_partner
            || self.fixed.contains_key(&theirs.name)
            || namesakes(ours, &theirs).iter().any(Option::is_some)
        {
            old.layout = with_innermost(&old.layout, &self.made_exact(ours, &theirs)?);
        }
        Some(())
    }

    /// `rust` with the size of `wgsl` and no stricter alignment, so that it fits wherever that does.
    fn made_exact(&mut self, wgsl: &Arc<Layout>, rust: &Arc<Layout>) -> Option<Arc<Layout>> {
        if let Some(fixed) = self.fixed.get(&rust.name) {
            return Some(fixed.clone());
        }
        let is_right = compare(wgsl, rust, Strictness::SameSize).is_none()
            && rust.align <= wgsl.align
            && (self.writer == Writer::Encase || !has_gap(rust))
            && (self.writer != Writer::Both
                || align_in_encase(rust).is_some_and(|align| align <= wgsl.align))
            && !(self.has_uniform_rules && uniform_fault(rust).is_some());
        let fixed = if is_right {
            rust.clone()
        } else {
            self.arrange(wgsl, rust, Some(wgsl.size), wgsl.align)?
        };
        self.fixed.insert(rust.name.clone(), fixed.clone());
        Some(fixed)
    }

    /// The Rust struct for a new field: the one of that name, or else one to declare.
    fn struct_for(&mut self, wgsl: &Arc<Layout>) -> Option<Arc<Layout>> {
        if let Some(existing) = self.existing.get(&wgsl.name).cloned() {
            return self.made_exact(wgsl, &existing);
        }
        let mut align = 1;
        for field in wgsl.fields() {
            let inner = field.layout.innermost();
            align = align.max(match inner.lanes() {
                Some((scalar, _)) => scalar.bytes,
                None => self.struct_for(inner)?.align,
            });
        }
        self.new_structs.add(wgsl).ok()?;
        // With plain arrays for its vectors, it is aligned only as its scalars are.
        let align = if self.writer == Writer::Bytemuck {
            align
        } else {
            wgsl.align
        };
        Some(Arc::new(Layout {
            align,
            ..(**wgsl).clone()
        }))
    }

    /// Lays the Rust fields from `first` on at the offset of a wanted field. If they serve, this gives them, and the
    /// number of wanted fields that they cover. A vector may be several scalars on the other side.
    fn try_to_keep(
        &self,
        job: &Job,
        first_wanted: usize,
        first: usize,
    ) -> Option<(Vec<Slot>, usize)> {
        let mut covered = vec![job.wanted[first_wanted].0.clone()];
        let mut laid: Vec<Field> = vec![];
        let mut end = covered[0].offset;
        let mut wanted_end = covered[0].end();
        while laid.is_empty() || (end < wanted_end && job.is_spare(first + laid.len())) {
            let field = Field {
                offset: end,
                ..job.old[first + laid.len()].clone()
            };
            end = field.end();
            laid.push(field);
            while let Some((next, namesake)) = job.wanted.get(first_wanted + covered.len())
                && next.offset < end
            {
                if namesake.is_some() {
                    return None;
                }
                wanted_end = next.end();
                covered.push((*next).clone());
            }
        }

        let next_offset = job
            .wanted
            .get(first_wanted + covered.len())
            .map(|(next, _)| next.offset);
        let limit = next_offset.or(job.exact_size).unwrap_or(u64::MAX);
        // Padding in a vector's last lanes is a choice that the user has made.
        let ends_in_padding = job
            .old
            .get(first + laid.len())
            .is_some_and(Field::is_padding)
            && matches!(covered[0].layout.shape, Shape::Vector { .. });
        if (end < wanted_end && !ends_in_padding)
            || !laid.iter().all(|field| self.has_room(job, field, limit))
        {
            return None;
        }
        let count = covered.len();
        let ours = Arc::new(Layout::new("", 0, 1, Shape::Struct(covered)));
        let theirs = Arc::new(Layout::new("", end, 1, Shape::Struct(laid)));
        if compare(&ours, &theirs, Strictness::Readable).is_some()
            || (self.has_uniform_rules && uniform_fault(&theirs).is_some())
        {
            return None;
        }
        let slot = |(index, field): (usize, &Field)| Slot {
            field: field.clone(),
            old: Some(index),
            is_retyped: false,
        };
        Some(((first..).zip(theirs.fields()).map(slot).collect(), count))
    }

    /// Whether a field can lie at its offset and end by `limit`.
    fn has_room(&self, job: &Job, field: &Field, limit: u64) -> bool {
        let is_last = job.exact_size == Some(limit);
        let end = if self.has_uniform_rules && !is_last {
            end_in_uniform(field)
        } else {
            field.end()
        };
        let mut align = field.layout.align;
        // The layout at hand is then `repr(C)`'s, and encase must put the field in the same place.
        if self.writer == Writer::Both {
            let Some(strict) = align_in_encase(&field.layout) else {
                return false;
            };
            align = align.max(strict);
        }
        end <= limit && field.offset.is_multiple_of(align) && align <= job.most_align
    }

    /// A field with the type of `wanted`, under the name of its partner if it has one.
    fn new_field(&mut self, job: &Job, wanted: &Field, partner: Option<usize>) -> Option<Slot> {
        refuse_unwritable(wanted, self.writer).ok()?;
        let old = partner.map(|index| &job.old[index]);
        let mut layout = wanted.layout.clone();
        if let Some(Shape::Array {
            length: own_length, ..
        }) = old.map(|old| &old.layout.shape)
            && let Shape::Array {
                element,
                length: None,
                ..
            } = &wanted.layout.shape
        {
            layout = Arc::new(Layout::array("", element.clone(), *own_length));
        }
        if !layout.innermost().fields().is_empty() {
            let inner = match old.and_then(|old| self.fixed.get(&old.layout.innermost().name)) {
                Some(own) => own.clone(),
                None => self.struct_for(layout.innermost())?,
            };
            layout = with_innermost(&layout, &inner);
        }
        let align = match self.writer {
            Writer::Bytemuck => layout
                .innermost()
                .lanes()
                .map_or(layout.align, |(scalar, _)| scalar.bytes),
            _ => layout.align,
        };
        if !wanted.offset.is_multiple_of(align) || align > job.most_align {
            return None;
        }
        let layout = Arc::new(Layout {
            name: rust_type(&layout, self.writer),
            align,
            ..(*layout).clone()
        });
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
        Some(Slot {
            field,
            old: partner,
            is_retyped: partner.is_some(),
        })
    }

    /// Keeps the Rust fields that the shader does not read, padding among them, where they fit between the others.
    fn keep_other_fields(&self, job: &mut Job, covering: Vec<Slot>) -> Vec<Slot> {
        let last_limit = job
            .exact_size
            .or(job.wgsl.open_tail().map(|(offset, _)| offset))
            .unwrap_or(u64::MAX);
        let mut slots: Vec<Slot> = vec![];
        let mut next_old = 0;
        for next in covering.into_iter().map(Some).chain([None]) {
            let limit = next.as_ref().map_or(last_limit, |next| next.field.offset);
            while next_old < job.old.len() && !job.is_taken[next_old] {
                let field = self.placed_after(slots.last(), &job.old[next_old]);
                let alone = Layout::new("", 0, 1, Shape::Struct(vec![field.clone()]));
                let panics = self.has_uniform_rules && uniform_fault(&alone).is_some();
                // Padding is no reason for the struct to grow.
                let limit = if field.is_padding() {
                    limit.min(job.wgsl.size.max(job.old_size))
                } else {
                    limit
                };
                if !panics && self.has_room(job, &field, limit) {
                    job.is_taken[next_old] = true;
                    slots.push(Slot {
                        field,
                        old: Some(next_old),
                        is_retyped: false,
                    });
                }
                next_old += 1;
            }
            if let Some(next) = next {
                next_old = next.old.map_or(next_old, |old| next_old.max(old + 1));
                slots.push(next);
            }
        }
        slots
    }

    fn placed_after(&self, last: Option<&Slot>, field: &Field) -> Field {
        let mut offset = last.map_or(0, |slot| slot.field.end());
        let follows_rows = last.is_some_and(|slot| takes_rows(&slot.field.layout));
        if self.has_uniform_rules && (follows_rows || takes_rows(&field.layout)) {
            offset = round_up(offset, ROW);
        }
        Field {
            offset: round_up(offset, field.layout.align),
            ..field.clone()
        }
    }

    /// Fills each gap that the writer would not leave by itself. bytemuck leaves none.
    fn pad(&self, job: &Job, placed: Vec<Slot>, size: u64, align: u64) -> Vec<Slot> {
        let mut names: HashSet<_> = placed.iter().map(|slot| slot.field.name.clone()).collect();
        let mut slots: Vec<Slot> = vec![];
        for next in placed.into_iter().map(Some).chain([None]) {
            let (offset, next_align) = match &next {
                Some(next) => (next.field.offset, align_of(&next.field)),
                None => (size, align),
            };
            let end = slots.last().map_or(0, |slot| end_of(&slot.field));
            let is_natural = self.writer == Writer::Encase && round_up(end, next_align) == offset;
            if !is_natural && end < offset {
                match slots.last_mut() {
                    Some(last) if self.pads_by_attribute(&last.field, offset - end) => {
                        last.field.attributes.size = Some(offset - last.field.offset);
                        last.field.attributes.align = None;
                    }
                    _ => {
                        for field in padding_fields(end, offset, self.writer, &mut names) {
                            let field = Field {
                                attributes: job.new_attributes(),
                                ..field
                            };
                            slots.push(Slot {
                                field,
                                old: None,
                                is_retyped: false,
                            });
                        }
                    }
                }
            }
            slots.extend(next);
        }
        slots
    }

    fn pads_by_attribute(&self, last: &Field, gap: u64) -> bool {
        // Bevy does not hand attributes on to the struct that it makes, and `align` may be what places `last`.
        if self.writer != Writer::Encase
            || last.attributes.binding.is_some()
            || last.attributes.align.is_some()
        {
            return false;
        }
        let shares_its_row = self.has_uniform_rules && end_of(last) < end_in_uniform(last);
        shares_its_row || gap > MOST_SCALAR_PADDING
    }
}

impl Job<'_> {
    /// Whether there is such a Rust field, with data, that no WGSL field has claimed.
    fn is_spare(&self, index: usize) -> bool {
        self.old
            .get(index)
            .is_some_and(|field| !field.is_padding() && !self.is_taken[index])
    }

    /// A new field of a Bevy material must join the binding of the others.
    fn new_attributes(&self) -> FieldAttributes {
        FieldAttributes {
            binding: self.old.first().and_then(|field| field.attributes.binding),
            ..Default::default()
        }
    }
}

fn drop_attributes_that_do_not_fit(job: &Job, slots: &mut [Slot]) {
    let mut limit = job.exact_size.unwrap_or(u64::MAX);
    for slot in slots.iter_mut().rev() {
        let field = &mut slot.field;
        let align = align_of(field);
        let align_fits = field.offset.is_multiple_of(align)
            && (field.layout.align..=job.most_align).contains(&align);
        if !align_fits || !(field.end()..=limit).contains(&end_of(field)) {
            field.attributes.size = None;
            field.attributes.align = None;
        }
        limit = field.offset;
    }
}

fn align_of(field: &Field) -> u64 {
    field.attributes.align.unwrap_or(field.layout.align)
}

fn end_of(field: &Field) -> u64 {
    field.offset + field.attributes.size.unwrap_or(field.layout.size)
}

/// A field such as `padding_left` is kept and put in its place, even while nothing reads it.
fn with_possible_data(wgsl: &Layout) -> Layout {
    let mut marked = wgsl.clone();
    if let Shape::Struct(fields) = &mut marked.shape {
        for field in fields
            .iter_mut()
            .filter(|field| field.is_padding() && field.may_be_data())
        {
            field.reading = Reading::Read;
        }
    }
    marked
}

/// The alignment that encase gives a `repr(C)` type, or None if it would lay out its bytes otherwise.
fn align_in_encase(layout: &Layout) -> Option<u64> {
    if let Some((element, stride, _)) = layout.elements() {
        return align_in_encase(&element).filter(|align| stride.is_multiple_of(*align));
    }
    if let Shape::Vector { scalar, lanes } = layout.shape {
        return Some(Layout::vector(scalar, lanes).align);
    }
    let mut largest = layout.align.min(4);
    for field in layout.fields() {
        largest = largest.max(
            align_in_encase(&field.layout).filter(|align| field.offset.is_multiple_of(*align))?,
        );
    }
    layout.size.is_multiple_of(largest).then_some(largest)
}

/// bytemuck refuses a struct that has one.
fn has_gap(layout: &Layout) -> bool {
    let fields = layout.fields();
    let is_filled = fields.is_empty()
        || fields.iter().map(|field| field.layout.size).sum::<u64>() == layout.size;
    !is_filled || fields.iter().any(|field| has_gap(field.layout.innermost()))
}

fn is_array(field: &Field) -> bool {
    matches!(field.layout.shape, Shape::Array { .. })
}

fn is_tuple(layout: &Layout) -> bool {
    layout
        .fields()
        .first()
        .is_some_and(|field| field.name.starts_with(|c: char| c.is_ascii_digit()))
}

/// The same arrays round another element.
fn with_innermost(layout: &Arc<Layout>, innermost: &Arc<Layout>) -> Arc<Layout> {
    match &layout.shape {
        Shape::Array {
            element, length, ..
        } => Arc::new(Layout::array(
            &layout.name,
            with_innermost(element, innermost),
            *length,
        )),
        _ => innermost.clone(),
    }
}
