//! What the steps know about the pair of structs that they are arranging.

use crate::layout::emit::Writer;
use crate::layout::rows::partners_by_name;
use crate::layout::uniform::{end_in_uniform, fault_in_fields};
use crate::layout::{Elements, Field, FieldAttributes, Layout, Shape};

/// How the fixed struct will be written.
#[derive(Clone, Copy)]
pub struct Writing {
    pub writer: Writer,
    /// encase writes the struct as a uniform, and panics if it breaks a uniform's rules.
    pub has_uniform_rules: bool,
}

/// What the surroundings of a struct demand of it.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// `None` if the Rust struct may go on past the WGSL struct.
    pub exact_size: Option<u64>,
    pub largest_align: u64,
}

impl Bounds {
    pub const NONE: Self = Self {
        exact_size: None,
        largest_align: u64::MAX,
    };

    /// A size is a multiple of the alignment, so an exact size also limits that.
    pub fn of_size(size: u64) -> Self {
        // No buffer has 2^32 bytes, and the limit keeps the shift valid for a size of 0.
        let factors_of_two = size.trailing_zeros().min(32);
        Self {
            exact_size: Some(size),
            largest_align: 1 << factors_of_two,
        }
    }

    pub fn largest_size(self) -> u64 {
        self.exact_size.unwrap_or(u64::MAX)
    }
}

/// A WGSL field that holds data, so that Rust must have something at its offset.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub field: &'a Field,
    /// The index of the Rust field that has its name.
    pub named_partner: Option<usize>,
}

/// One pair of structs while the Rust struct is being arranged.
pub struct Job<'a> {
    pub wgsl: &'a Layout,
    /// The Rust struct as it is now.
    pub rust: &'a Layout,
    pub writing: Writing,
    pub bounds: Bounds,
    /// The fields of `wgsl`, without its padding.
    pub wanted: Vec<Wanted<'a>>,
    /// The fields of `rust`. A struct inside them is replaced once it has been fixed.
    pub old: Vec<Field>,
    /// For each old field, whether it is a WGSL field's partner or covers one.
    pub is_taken: Vec<bool>,
}

impl<'a> Job<'a> {
    pub fn new(wgsl: &'a Layout, rust: &'a Layout, writing: Writing, bounds: Bounds) -> Self {
        let mut wanted = vec![];
        let mut is_taken = vec![false; rust.fields().len()];
        for (field, named_partner) in wgsl.fields().iter().zip(partners_by_name(wgsl, rust)) {
            if field.is_padding() {
                continue;
            }
            if let Some(index) = named_partner {
                is_taken[index] = true;
            }
            wanted.push(Wanted {
                field,
                named_partner,
            });
        }
        Self {
            wgsl,
            rust,
            writing,
            bounds,
            wanted,
            old: rust.fields().to_vec(),
            is_taken,
        }
    }

    /// Whether there is a *spare* field at `index`: an old field that holds data and is
    /// not taken.
    pub fn is_spare(&self, index: usize) -> bool {
        let field = self.old.get(index);
        field.is_some_and(|field| !field.is_padding() && !self.is_taken[index])
    }

    /// Whether there is an old field at `index` that is padding.
    pub fn is_padding(&self, index: usize) -> bool {
        self.old.get(index).is_some_and(Field::is_padding)
    }

    /// Whether encase would panic on a struct with these fields.
    pub fn would_panic(&self, fields: &[Field]) -> bool {
        self.writing.has_uniform_rules && fault_in_fields(fields).is_some()
    }

    /// Whether a Rust field can lie at its offset and end by `limit`.
    pub fn has_room(&self, field: &Field, limit: u64) -> bool {
        // A uniform may demand a gap before the next field, but not before the end.
        let is_last = self.bounds.exact_size == Some(limit);
        let end = if self.writing.has_uniform_rules && !is_last {
            end_in_uniform(field)
        } else {
            field.end()
        };
        let mut align = field.layout.align;
        if self.writing.writer == Writer::Both {
            // The layout at hand is `repr(C)`'s, and encase must agree with it.
            let Some(encase_align) = align_in_encase(&field.layout) else {
                return false;
            };
            align = align.max(encase_align);
        }
        end <= limit && self.allows_align(field.offset, align)
    }

    /// Whether a field with this alignment can lie at `offset` in the struct.
    pub fn allows_align(&self, offset: u64, align: u64) -> bool {
        offset.is_multiple_of(align) && align <= self.bounds.largest_align
    }

    /// The attributes of a new field. In a Bevy material, it joins the others' binding.
    pub fn new_attributes(&self) -> FieldAttributes {
        FieldAttributes {
            binding: self.old.first().and_then(|field| field.attributes.binding),
            ..FieldAttributes::default()
        }
    }
}

/// A field's alignment, which encase's `align` attribute overrides.
pub fn align_with_attribute(field: &Field) -> u64 {
    field.attributes.align.unwrap_or(field.layout.align)
}

/// A field's end, which encase's `size` attribute overrides.
pub fn end_with_attribute(field: &Field) -> u64 {
    field.offset + field.attributes.size.unwrap_or(field.layout.size)
}

/// The alignment that encase gives a type that was measured by the rules of `repr(C)`.
/// This is `None` if encase would put any of its bytes elsewhere.
pub fn align_in_encase(layout: &Layout) -> Option<u64> {
    /// encase's scalars are all aligned to this many bytes.
    const SCALAR_ALIGN: u64 = 4;

    if let Some(Elements {
        layout: element,
        stride,
        ..
    }) = layout.elements()
    {
        return align_in_encase(&element).filter(|align| stride.is_multiple_of(*align));
    }
    if let Shape::Vector { scalar, lanes } = layout.shape {
        return Some(Layout::vector(scalar, lanes).align);
    }
    let mut strictest = layout.align.min(SCALAR_ALIGN);
    for field in layout.fields() {
        let align = align_in_encase(&field.layout)?;
        if !field.offset.is_multiple_of(align) {
            return None;
        }
        strictest = strictest.max(align);
    }
    layout.size.is_multiple_of(strictest).then_some(strictest)
}
