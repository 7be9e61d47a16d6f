//! The steps that lead from a Rust struct's fields to the fields that it should have.

use std::sync::Arc;

use crate::layout::emit::Declarations;
use crate::layout::{Field, Layout};

/// Everything that one fix does to the Rust source.
#[derive(Default)]
pub struct FixPlan {
    /// An inner struct comes before the struct that holds it.
    pub changes: Vec<Change>,
    /// The WGSL structs that new fields hold, for which Rust may have no struct yet.
    pub new_structs: Declarations,
}

/// What to do to one Rust struct.
pub struct Change {
    /// The struct as it is now.
    pub rust: Arc<Layout>,
    /// In the order in which they are to be taken.
    pub steps: Vec<Step>,
}

/// One thing to do to a Rust struct. Its present fields are known by their names.
pub enum Step {
    Remove(Vec<String>),
    /// Takes `align` out of the struct's `repr`.
    RemoveReprAlign,
    /// Takes encase's `size` and `align` off a field.
    RemoveAttributes(String),
    /// Puts encase's `size` on a field.
    SetSize {
        name: String,
        size: u64,
    },
    /// Gives the field of this name this type.
    Retype(Field),
    Move {
        name: String,
        place: Place,
    },
    Add {
        fields: Vec<Field>,
        place: Place,
    },
}

/// Where a field goes in its struct.
#[derive(Clone)]
pub enum Place {
    /// Directly before the field of this name.
    Before(String),
    End,
}

/// A field of the struct as it will be.
pub struct PlannedField {
    pub field: Field,
    pub origin: Origin,
}

/// Where a planned field comes from. The number is the field's index in the struct as it
/// is now.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    New,
    Kept(usize),
    Retyped(usize),
}

impl PlannedField {
    pub fn old_index(&self) -> Option<usize> {
        match self.origin {
            Origin::New => None,
            Origin::Kept(index) | Origin::Retyped(index) => Some(index),
        }
    }
}

impl Change {
    /// The fields whose types the steps spell out.
    pub fn written_fields(&self) -> impl Iterator<Item = &Field> {
        self.steps.iter().flat_map(|step| match step {
            Step::Retype(field) => std::slice::from_ref(field),
            Step::Add { fields, .. } => fields,
            _ => &[],
        })
    }
}

/// The steps that turn the fields of `old` into the `planned` ones.
pub fn between(old: &Layout, planned: &[PlannedField]) -> Vec<Step> {
    let mut steps = vec![];
    let removed = removed_names(old, planned);
    if !removed.is_empty() {
        steps.push(Step::Remove(removed));
    }
    for one in planned {
        if let Some(index) = one.old_index() {
            change_declaration(&old.fields()[index], one, &mut steps);
        }
    }

    // Each new or moved field is placed by the next field that stays where it is.
    let mut first_waiting = 0;
    for staying in staying_fields(planned) {
        let place = Place::Before(planned[staying].field.name.clone());
        put_at(&place, &planned[first_waiting..staying], &mut steps);
        first_waiting = staying + 1;
    }
    put_at(&Place::End, &planned[first_waiting..], &mut steps);
    steps
}

fn removed_names(old: &Layout, planned: &[PlannedField]) -> Vec<String> {
    let mut is_kept = vec![false; old.fields().len()];
    for index in planned.iter().filter_map(PlannedField::old_index) {
        is_kept[index] = true;
    }
    let mut names = vec![];
    for (field, is_kept) in old.fields().iter().zip(is_kept) {
        if !is_kept {
            names.push(field.name.clone());
        }
    }
    names
}

/// Adds the steps that give `old` the attributes and the type of `planned`.
fn change_declaration(old: &Field, planned: &PlannedField, steps: &mut Vec<Step>) {
    let new = &planned.field;
    if old.attributes != new.attributes {
        if old.attributes.size.is_some() || old.attributes.align != new.attributes.align {
            steps.push(Step::RemoveAttributes(new.name.clone()));
        }
        if let Some(size) = new.attributes.size {
            let name = new.name.clone();
            steps.push(Step::SetSize { name, size });
        }
    }
    if matches!(planned.origin, Origin::Retyped(_)) {
        steps.push(Step::Retype(new.clone()));
    }
}

/// Adds the steps that bring `fields` to `place`. New fields in a row make one step.
fn put_at(place: &Place, fields: &[PlannedField], steps: &mut Vec<Step>) {
    for run in fields.chunk_by(|a, b| a.origin == Origin::New && b.origin == Origin::New) {
        let place = place.clone();
        if run[0].origin == Origin::New {
            let fields = run.iter().map(|one| one.field.clone()).collect();
            steps.push(Step::Add { fields, place });
        } else {
            let name = run[0].field.name.clone();
            steps.push(Step::Move { name, place });
        }
    }
}

/// The indices of the planned fields that need not move, because they are in their old
/// order. They are picked greedily from each end, and the longer list wins.
fn staying_fields(planned: &[PlannedField]) -> Vec<usize> {
    let mut from_front = vec![];
    let mut lowest_allowed = 0;
    for (index, one) in planned.iter().enumerate() {
        if let Some(old) = one.old_index()
            && old >= lowest_allowed
        {
            from_front.push(index);
            lowest_allowed = old + 1;
        }
    }

    let mut from_back = vec![];
    let mut lowest_so_far = usize::MAX;
    for (index, one) in planned.iter().enumerate().rev() {
        if let Some(old) = one.old_index()
            && old < lowest_so_far
        {
            from_back.push(index);
            lowest_so_far = old;
        }
    }
    from_back.reverse();

    if from_front.len() > from_back.len() {
        from_front
    } else {
        from_back
    }
}
