//! Works out the fields that a Rust struct needs in order to match, and keeps as many of
//! its own as it can. The *old* fields are those that the Rust struct has now.
//!
//! Each struct goes through three steps, which each have a file:
//!
//! 1. `cover` puts Rust fields at the offset of each WGSL field.
//! 2. `keep` keeps the other Rust fields where there is room for them.
//! 3. `pad` fills the gaps that are left.
//!
//! The first step comes back here for the structs inside the fields.

mod cover;
mod job;
mod keep;
mod pad;

use std::collections::HashMap;
use std::sync::Arc;

pub use job::Writing;

use super::steps::{self, Change, FixPlan, PlannedField, Step};
use super::text::SourceCache;
use crate::layout::compare::with_read_fields;
use crate::layout::emit::Writer;
use crate::layout::{Field, Layout, Reading, Shape, Strictness, compare, round_up, uniform_fault};
use job::{Bounds, Job, align_in_encase, align_with_attribute, end_with_attribute};

/// Gathers the changes to one Rust struct and to the structs inside it.
pub struct Planner<'a> {
    writing: Writing,
    /// The Rust structs that a new field can have as its type, by name.
    existing: HashMap<&'a str, &'a Arc<Layout>>,
    /// The inner structs as they will be, by their names in Rust.
    fixed: HashMap<String, Arc<Layout>>,
    sources: &'a mut SourceCache,
    plan: FixPlan,
}

impl<'a> Planner<'a> {
    pub fn new(
        writing: Writing,
        existing: &'a [Arc<Layout>],
        sources: &'a mut SourceCache,
    ) -> Self {
        Self {
            writing,
            existing: existing
                .iter()
                .map(|one| (one.name.as_str(), one))
                .collect(),
            fixed: HashMap::new(),
            sources,
            plan: FixPlan::default(),
        }
    }

    /// Plans the changes, and gives the layout that `rust` has after them. It gives
    /// `None` if no change of the fields will do.
    pub fn fix(
        &mut self,
        wgsl: &Layout,
        rust: &Arc<Layout>,
        strictness: Strictness,
    ) -> Option<Arc<Layout>> {
        let bounds = if strictness == Strictness::Readable || wgsl.has_open_tail() {
            Bounds::NONE
        } else {
            Bounds::of_size(wgsl.size)
        };
        self.arrange(wgsl, rust, bounds)
    }

    pub fn finish(self) -> FixPlan {
        self.plan
    }

    /// Takes one struct through the three steps, and adds its change to the plan.
    fn arrange(
        &mut self,
        wgsl: &Layout,
        rust: &Arc<Layout>,
        bounds: Bounds,
    ) -> Option<Arc<Layout>> {
        if is_tuple_struct(rust) {
            return None;
        }
        let wgsl = &with_possible_data(wgsl);
        let rust = &with_read_fields(wgsl, rust);
        let mut job = Job::new(wgsl, rust, self.writing, bounds);

        let covering = cover::cover_wgsl_fields(self, &mut job)?;
        let mut fields = keep::keep_other_fields(&job, covering);
        keep::drop_attributes_that_do_not_fit(&mut fields, bounds);

        let mut steps = vec![];
        let mut align = strictest_align(fields.iter().map(|planned| &planned.field));
        if has_repr_align(rust, self.writing.writer, self.sources) {
            if rust.align <= bounds.largest_align {
                align = align.max(rust.align);
            } else {
                steps.push(Step::RemoveReprAlign);
            }
        }
        let size = round_up(least_size(wgsl, &fields), align);
        let fields = pad::pad(&job, fields, size, align);

        steps.extend(steps::between(rust, &fields));
        if !steps.is_empty() {
            let rust = rust.clone();
            self.plan.changes.push(Change { rust, steps });
        }
        let shape = Shape::Struct(fields.into_iter().map(|planned| planned.field).collect());
        Some(Arc::new(Layout {
            span: rust.span.clone(),
            ..Layout::new(&rust.name, size, align, shape)
        }))
    }

    /// Fixes an inner struct, once. It gets the size of `wgsl` and no stricter alignment,
    /// so that it fits wherever `wgsl` does.
    fn fix_inner(&mut self, wgsl: &Arc<Layout>, rust: &Arc<Layout>) -> Option<Arc<Layout>> {
        if let Some(fixed) = self.fixed.get(&rust.name) {
            return Some(fixed.clone());
        }
        let fixed = if self.fits_anywhere(wgsl, rust) {
            rust.clone()
        } else {
            let bounds = Bounds {
                exact_size: Some(wgsl.size),
                largest_align: wgsl.align,
            };
            self.arrange(wgsl, rust, bounds)?
        };
        self.fixed.insert(rust.name.clone(), fixed.clone());
        Some(fixed)
    }

    /// Whether `rust`, as it is, can stand wherever `wgsl` does.
    fn fits_anywhere(&self, wgsl: &Arc<Layout>, rust: &Arc<Layout>) -> bool {
        let suits_writer = match self.writing.writer {
            Writer::Encase => true,
            Writer::Bytemuck => !has_gap(rust),
            Writer::Both => {
                !has_gap(rust) && align_in_encase(rust).is_some_and(|align| align <= wgsl.align)
            }
        };
        let panics = self.writing.has_uniform_rules && uniform_fault(rust).is_some();
        suits_writer
            && !panics
            && rust.align <= wgsl.align
            && compare(wgsl, rust, Strictness::SameSize).is_none()
    }

    /// The Rust struct for a new field. It is the existing struct with the name of
    /// `wgsl`, or else a struct that the plan declares.
    fn struct_for(&mut self, wgsl: &Arc<Layout>) -> Option<Arc<Layout>> {
        if let Some(&existing) = self.existing.get(wgsl.name.as_str()) {
            return self.fix_inner(wgsl, existing);
        }
        let mut scalar_align = 1;
        for field in wgsl.fields() {
            let inner = field.layout.innermost();
            let align = match inner.lane_type() {
                Some(scalar) => scalar.bytes,
                None => self.struct_for(inner)?.align,
            };
            scalar_align = scalar_align.max(align);
        }
        self.plan.new_structs.add(wgsl).ok()?;
        let align = match self.writing.writer {
            // Its vectors are plain arrays, so it is aligned only as its scalars are.
            Writer::Bytemuck => scalar_align,
            Writer::Encase | Writer::Both => wgsl.align,
        };
        Some(Arc::new(Layout {
            align,
            ..Layout::clone(wgsl)
        }))
    }
}

fn strictest_align<'a>(fields: impl IntoIterator<Item = &'a Field>) -> u64 {
    fields
        .into_iter()
        .map(align_with_attribute)
        .max()
        .unwrap_or(1)
}

/// Whether the struct has `#[repr(align(n))]`. Its layout shows that only if no field is
/// aligned as strictly, and a fix may take such a field away. So the source is asked too.
fn has_repr_align(rust: &Layout, writer: Writer, sources: &mut SourceCache) -> bool {
    if rust.align > strictest_align(rust.fields()) {
        return true;
    }
    // encase pays no attention to a `repr`.
    if writer == Writer::Encase {
        return false;
    }
    let surroundings = rust
        .span
        .as_ref()
        .and_then(|name| sources.surroundings(name));
    surroundings.is_some_and(|around| around.has_attribute_word("align"))
}

/// A Rust struct must hold its own fields, and all of `wgsl` apart from an open tail.
fn least_size(wgsl: &Layout, fields: &[PlannedField]) -> u64 {
    let end = fields
        .last()
        .map_or(0, |last| end_with_attribute(&last.field));
    let head_size = wgsl.open_tail().map_or(wgsl.size, |tail| tail.offset);
    end.max(head_size)
}

/// Marks fields such as `padding_left` as read. They may be data, so a fix keeps them and
/// puts them in their places, even while nothing reads them.
fn with_possible_data(wgsl: &Layout) -> Layout {
    let mut marked = wgsl.clone();
    if let Shape::Struct(fields) = &mut marked.shape {
        for field in fields {
            if field.is_padding() && field.may_be_data() {
                field.reading = Reading::Read;
            }
        }
    }
    marked
}

/// Whether a struct, at any depth, has a byte outside its fields. bytemuck refuses that.
fn has_gap(layout: &Layout) -> bool {
    let fields = layout.fields();
    let filled: u64 = fields.iter().map(|field| field.layout.size).sum();
    let has_own_gap = layout.has_fields() && filled != layout.size;
    has_own_gap || fields.iter().any(|field| has_gap(field.layout.innermost()))
}

/// The fields of a tuple struct have numbers for names, so no step can name them.
fn is_tuple_struct(layout: &Layout) -> bool {
    let first = layout.fields().first();
    first.is_some_and(|field| field.name.starts_with(|c: char| c.is_ascii_digit()))
}
