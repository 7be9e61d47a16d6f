//! The fix in the shader, for the commonest drift: a field was added in Rust and
//! forgotten in WGSL.

use std::sync::Arc;

use super::steps::Place;
use super::text::{Body, Language};
use crate::diagnostic::{Edit, Fix, join};
use crate::layout::rows::partners_by_name;
use crate::layout::{Cause, Comparison, Field, Kind, Layout, Shape, uniform_fault};

/// A member to add to the WGSL struct.
struct Addition {
    field: Field,
    place: Place,
}

/// Adds the fields that only Rust has to the WGSL struct, if that is all it takes.
pub fn in_shader(comparison: &Comparison) -> Option<Fix> {
    let wgsl = comparison.wgsl;
    let cause = comparison.difference()?.cause;
    if !matches!(cause, Cause::OnlyInRust(_) | Cause::Size { .. }) {
        return None;
    }
    // With `@size` or `@align`, where the new fields would lie is not known here.
    if wgsl
        .fields()
        .iter()
        .any(|field| field.attributes.is_placed_in_wgsl)
    {
        return None;
    }
    let additions = additions(wgsl, comparison.rust)?;
    if additions.is_empty() || !would_match(comparison, &additions) {
        return None;
    }
    let phrase = |Addition { field, place }: &Addition| {
        format!("`{}: {}` {place}", field.name, field.layout.name)
    };
    let phrases: Vec<_> = additions.iter().map(phrase).collect();
    Some(Fix {
        advice: format!("in the shader, add {}", join(&phrases)),
        edits: edits(wgsl, &additions).unwrap_or_default(),
    })
}

/// A member for each Rust field that holds data and has no partner by name, in order.
/// This gives `None` if WGSL cannot declare one of them.
fn additions(wgsl: &Layout, rust: &Layout) -> Option<Vec<Addition>> {
    let partners = partners_by_name(wgsl, rust);
    let mut has_partner = vec![false; rust.fields().len()];
    for partner in partners.iter().flatten() {
        has_partner[*partner] = true;
    }

    let mut additions = vec![];
    // The first WGSL field whose partner comes after the Rust field at hand.
    let mut next = 0;
    for (index, field) in rust.fields().iter().enumerate() {
        if has_partner[index] || field.is_padding() {
            continue;
        }
        if naga::keywords::wgsl::RESERVED_SET.contains(&field.name) {
            return None;
        }
        while next < partners.len() && partners[next].is_none_or(|partner| partner < index) {
            next += 1;
        }
        let place = match wgsl.fields().get(next) {
            Some(later) => Place::Before(later.name.clone()),
            None => Place::End,
        };
        let field = Field::new(&field.name, 0, Arc::new(wgsl_type(&field.layout)?), None);
        additions.push(Addition { field, place });
    }
    Some(additions)
}

/// Whether the WGSL struct is valid and matches once it has the additions.
fn would_match(comparison: &Comparison, additions: &[Addition]) -> bool {
    let longer = Arc::new(with_additions(comparison.wgsl, additions));
    let suits_buffer = !comparison.in_uniform || uniform_fault(&longer).is_none();
    // A runtime-sized array has to stay the last member.
    let keeps_tail = longer.has_open_tail() == comparison.wgsl.has_open_tail();
    let fixed = Comparison {
        wgsl: &longer,
        ..*comparison
    };
    suits_buffer && keeps_tail && fixed.is_clean()
}

fn with_additions(wgsl: &Layout, additions: &[Addition]) -> Layout {
    let mut additions = additions.iter().peekable();
    let mut fields = vec![];
    for field in wgsl.fields() {
        let goes_here =
            |one: &&Addition| matches!(&one.place, Place::Before(name) if *name == field.name);
        while let Some(addition) = additions.next_if(goes_here) {
            fields.push(addition.field.clone());
        }
        fields.push(field.clone());
    }
    fields.extend(additions.map(|addition| addition.field.clone()));
    Layout::structure(&wgsl.name, fields)
}

/// `None` if the struct's source is not known, or is not safe to edit.
fn edits(wgsl: &Layout, additions: &[Addition]) -> Option<Vec<Edit>> {
    let mut body = Body::read(wgsl.span.as_ref()?, Language::Wgsl)?;
    for Addition { field, place } in additions {
        body.add(&[], &field.name, &field.layout.name, place)?;
    }
    Some(vec![body.edit()])
}

/// The WGSL type for a Rust scalar, vector or matrix of 32-bit numbers.
fn wgsl_type(rust: &Layout) -> Option<Layout> {
    let layout = match rust.shape {
        Shape::Scalar(scalar) => Layout::scalar(scalar),
        Shape::Vector { scalar, lanes } => Layout::vector(scalar, lanes),
        Shape::Matrix {
            scalar,
            columns,
            rows,
            ..
        } => Layout::matrix(scalar, columns, rows),
        Shape::Array {
            ref element,
            length: Some(length @ 2..=4),
            ..
        } => match wgsl_type(element)?.shape {
            Shape::Scalar(scalar) => Layout::vector(scalar, length),
            Shape::Vector { scalar, lanes } => Layout::matrix(scalar, length, lanes),
            _ => return None,
        },
        _ => return None,
    };
    let scalar = layout.lane_type()?;
    // WGSL has no matrices of integers.
    if scalar.bytes != 4 || (layout.is_matrix() && scalar.kind != Kind::Float) {
        return None;
    }
    Some(layout)
}
