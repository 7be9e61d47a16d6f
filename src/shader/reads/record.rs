//! The record of which fields are read, and how it is written into a layout.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::layout::{Field, Layout, Reading, Shape};
use crate::source::{Source, Span};

/// Identifies a declaration or a member, by where its name is in one version of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeclarationId {
    source_address: usize,
    name_start: usize,
}

impl DeclarationId {
    pub fn new(source: &Arc<Source>, name_start: usize) -> Self {
        Self {
            source_address: Arc::as_ptr(source).addr(),
            name_start,
        }
    }

    fn of_name(name: &Span) -> Self {
        Self::new(&name.source, name.range.start)
    }
}

/// Which components of a field are read, if the field is a vector.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lanes([bool; 4]);

impl Lanes {
    pub const NONE: Self = Self([false; 4]);
    pub const ALL: Self = Self([true; 4]);

    /// The components that a swizzle such as `xy` or `rgb` reads.
    pub fn of_swizzle(swizzle: &str) -> Self {
        let letters = [['x', 'r'], ['y', 'g'], ['z', 'b'], ['w', 'a']];
        Self(letters.map(|either| swizzle.contains(either)))
    }

    fn add(&mut self, other: Self) {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own |= other;
        }
    }
}

/// What one file, or several together, read of structs.
#[derive(Debug, Default)]
pub struct Reads {
    /// The fields that are read from a value whose struct is known.
    fields: HashMap<DeclarationId, Lanes>,
    /// The names of the fields that are read from a value whose type is not known.
    field_names: HashMap<String, Lanes>,
    /// The structs whose own file has a function, or of which some field is read. Only
    /// their fields can count as unread, since the code that uses any other struct may
    /// not be at hand.
    pub(super) structs_with_code: HashSet<DeclarationId>,
    /// The structs that are stored whole into a buffer, where other code may read any
    /// field.
    pub(super) stored_structs: HashSet<DeclarationId>,
    /// Whether a change to another file may change what this file is found to read.
    pub needs_others: bool,
}

impl Reads {
    pub(super) fn add_field(&mut self, field: DeclarationId, lanes: Lanes) {
        self.fields.entry(field).or_default().add(lanes);
    }

    /// Records a read of every field that has this name.
    pub(super) fn add_field_name(&mut self, name: &str, lanes: Lanes) {
        self.field_names.entry(name.into()).or_default().add(lanes);
    }

    /// Adds what other files read.
    pub fn add(&mut self, other: &Self) {
        for (field, lanes) in &other.fields {
            self.add_field(*field, *lanes);
        }
        for (name, lanes) in &other.field_names {
            self.add_field_name(name, *lanes);
        }
        self.structs_with_code.extend(&other.structs_with_code);
        self.stored_structs.extend(&other.stored_structs);
    }

    /// The same reads, for files that may be only a part of the program. No field then
    /// counts as unread.
    pub fn of_partial_program(self) -> Self {
        Self {
            structs_with_code: HashSet::new(),
            ..self
        }
    }

    /// The same layout, with the [`Reading`] of each field filled in, at every depth.
    pub fn mark(&self, layout: &Layout) -> Arc<Layout> {
        let mut marked = layout.clone();
        match &mut marked.shape {
            Shape::Array { element, .. } => *element = self.mark(element),
            Shape::Struct(fields) => {
                let structure = layout.span.as_ref().map(DeclarationId::of_name);
                self.mark_fields(structure, fields);
            }
            _ => {}
        }
        Arc::new(marked)
    }

    fn mark_fields(&self, structure: Option<DeclarationId>, fields: &mut [Field]) {
        let has_code = structure.is_some_and(|id| self.structs_with_code.contains(&id));
        let is_stored = structure.is_some_and(|id| self.stored_structs.contains(&id));
        for field in fields {
            let lanes = self.lanes_read(field);
            field.lanes_read = lanes.unwrap_or(Lanes::NONE).0;
            // A store copies plain padding too, but only into the padding of the copy.
            if lanes.is_some() || (is_stored && field.may_be_data()) {
                field.reading = Reading::Read;
            } else if has_code {
                field.reading = Reading::Unread;
            }
            if field.layout.innermost().has_fields() {
                field.layout = self.mark(&field.layout);
            }
        }
    }

    /// This is `None` if no code accesses the field.
    fn lanes_read(&self, field: &Field) -> Option<Lanes> {
        let id = field.span.as_ref().map(DeclarationId::of_name);
        let by_id = id.and_then(|id| self.fields.get(&id)).copied();
        let by_name = self.field_names.get(&field.name).copied();
        let Some(mut lanes) = by_id else {
            return by_name;
        };
        if let Some(more) = by_name {
            lanes.add(more);
        }
        Some(lanes)
    }
}
