//! The steps from a Rust struct's fields to the ones that it should have, and those steps in words.

use crate::diagnostic::{join, list};
use crate::layout::emit::{Structs, Writer, identifier, needs_const_generics};
use crate::layout::{Field, Layout};

/// A field of the fixed struct.
#[derive(Clone)]
pub struct Slot {
    pub field: Field,
    /// Its index in the struct as it is now. None for a new field.
    pub old: Option<usize>,
    pub is_retyped: bool,
}

pub enum Edit {
    Remove(Vec<String>),
    /// Takes `align` out of the struct's `repr`.
    Unalign,
    /// Takes encase's `size` and `align` off a field.
    Unplace(String),
    Resize {
        name: String,
        size: u64,
    },
    Retype(Field),
    /// `before` is None for the end of the struct.
    Move {
        name: String,
        before: Option<String>,
    },
    Add {
        fields: Vec<Field>,
        before: Option<String>,
    },
}

/// The edits of one struct, in the order in which to make them.
pub struct Change {
    pub name: String,
    pub edits: Vec<Edit>,
}

pub fn between(old: &Layout, slots: &[Slot]) -> Vec<Edit> {
    let mut edits = vec![];
    let mut is_kept = vec![false; old.fields().len()];
    for slot in slots {
        let Some(index) = slot.old else { continue };
        is_kept[index] = true;
        let name = &slot.field.name;
        let before = old.fields()[index].attributes;
        let after = slot.field.attributes;
        if before != after && (before.size.is_some() || before.align != after.align) {
            edits.push(Edit::Unplace(name.clone()));
        }
        if before != after
            && let Some(size) = after.size
        {
            edits.push(Edit::Resize {
                name: name.clone(),
                size,
            });
        }
        if slot.is_retyped {
            edits.push(Edit::Retype(slot.field.clone()));
        }
    }
    let removed = old
        .fields()
        .iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| !is_kept);
    let removed: Vec<_> = removed.map(|(field, _)| field.name.clone()).collect();
    if !removed.is_empty() {
        edits.insert(0, Edit::Remove(removed));
    }

    // Everything else is placed by the next field that stays where it is.
    let stays = staying(slots);
    let mut waiting = vec![];
    for (slot, stays) in slots.iter().zip(stays) {
        if stays {
            place(
                &std::mem::take(&mut waiting),
                Some(&slot.field.name),
                &mut edits,
            );
        } else {
            waiting.push(slot);
        }
    }
    place(&waiting, None, &mut edits);
    edits
}

fn place(slots: &[&Slot], before: Option<&String>, edits: &mut Vec<Edit>) {
    for run in slots.chunk_by(|a, b| a.old.is_none() && b.old.is_none()) {
        let before = before.cloned();
        if run[0].old.is_some() {
            edits.push(Edit::Move {
                name: run[0].field.name.clone(),
                before,
            });
        } else {
            edits.push(Edit::Add {
                fields: run.iter().map(|slot| slot.field.clone()).collect(),
                before,
            });
        }
    }
}

/// Which slots need not move: those that are in order as seen from the front, or from the back if that is more.
fn staying(slots: &[Slot]) -> Vec<bool> {
    let mut from_front = vec![false; slots.len()];
    let mut highest = None;
    for (index, slot) in slots.iter().enumerate() {
        if slot.old > highest {
            from_front[index] = true;
            highest = slot.old;
        }
    }
    let mut from_back = vec![false; slots.len()];
    let mut lowest = usize::MAX;
    for (index, slot) in slots.iter().enumerate().rev() {
        if let Some(old) = slot.old
            && old < lowest
        {
            from_back[index] = true;
            lowest = old;
        }
    }
    let count = |stays: &[bool]| stays.iter().filter(|stays| **stays).count();
    if count(&from_front) > count(&from_back) {
        from_front
    } else {
        from_back
    }
}

/// All changes as one line of help. `outermost` is the Rust struct that the finding is about.
pub fn sentence(
    changes: &[Change],
    new_structs: &Structs,
    outermost: &str,
    writer: Writer,
) -> String {
    let mut parts = vec![];
    for change in changes {
        let is_alone = changes.len() == 1 && change.name == outermost;
        match change.edits.as_slice() {
            [Edit::Retype(field)] if is_alone => {
                parts.push(format!(
                    "make it `{}: {}` in Rust",
                    identifier(&field.name),
                    field.layout.name
                ));
            }
            edits if is_alone => parts.push(format!("in Rust, {}", phrases(edits))),
            edits => parts.push(format!("in Rust's `{}`, {}", change.name, phrases(edits))),
        }
    }
    if let Ok(source) = new_structs.source(writer)
        && !source.is_empty()
    {
        parts.push(format!(
            "where Rust lacks it, declare `{}`",
            on_one_line(&source)
        ));
    }
    let mut new_fields =
        changes
            .iter()
            .flat_map(|change| &change.edits)
            .flat_map(|edit| match edit {
                Edit::Retype(field) => std::slice::from_ref(field),
                Edit::Add { fields, .. } => fields,
                _ => &[],
            });
    if writer != Writer::Encase && new_fields.any(|field| needs_const_generics(&field.layout)) {
        parts.push("an array of that length needs bytemuck's `min_const_generics` feature".into());
    }
    parts.join("; ")
}

fn phrases(edits: &[Edit]) -> String {
    let place = |before: &Option<String>, end: &str| {
        before
            .as_ref()
            .map_or(end.into(), |name| format!("before `{name}`"))
    };
    let mut phrases = vec![];
    let mut follows_add = false;
    for edit in edits {
        phrases.push(match edit {
            Edit::Remove(names) => format!("remove {}", list(names)),
            Edit::Unalign => "take `align` out of the `repr`".into(),
            Edit::Unplace(name) => format!("take the size and alignment attributes off `{name}`"),
            Edit::Resize { name, size } => format!("put `#[shader(size({size}))]` on `{name}`"),
            Edit::Retype(field) => {
                format!("give `{}` the type `{}`", field.name, field.layout.name)
            }
            Edit::Move { name, before } => format!("move `{name}` {}", place(before, "to the end")),
            Edit::Add { fields, before } => {
                let verb = if follows_add { "" } else { "add " };
                let fields: Vec<_> = fields.iter().map(declaration).collect();
                format!(
                    "{verb}`{}` {}",
                    fields.join(", "),
                    place(before, "at the end")
                )
            }
        });
        follows_add = matches!(edit, Edit::Add { .. });
    }
    join(&phrases)
}

fn declaration(field: &Field) -> String {
    let mut text = String::new();
    if let Some(binding) = field.attributes.binding {
        text += &format!("#[uniform({binding})] ");
    }
    if let Some(size) = field.attributes.size {
        text += &format!("#[shader(size({size}))] ");
    }
    format!("{text}{}: {}", identifier(&field.name), field.layout.name)
}

/// Emitted source without its comments and line ends.
pub fn on_one_line(source: &str) -> String {
    let code = source
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"));
    code.collect::<Vec<_>>().join(" ")
}
