//! The fix in the shader, for the commonest drift: a field was added in Rust and forgotten in WGSL.

use std::sync::Arc;

use crate::diagnostic::join;
use crate::layout::rows::namesakes;
use crate::layout::{
    Cause, Comparison, Field, Kind, Layout, Shape, compare, round_up, uniform_fault,
};

/// The fields to add to the WGSL struct, if that is all it takes.
pub fn in_shader(comparison: &Comparison) -> Option<String> {
    let Comparison {
        wgsl,
        rust,
        strictness,
        ..
    } = *comparison;
    let difference = compare(wgsl, rust, strictness)?;
    if !matches!(difference.cause, Cause::OnlyInRust(_) | Cause::Size { .. }) {
        return None;
    }
    // With `@size` or `@align`, where the fields would go is not known here.
    if wgsl
        .fields()
        .iter()
        .any(|field| field.attributes.is_placed_in_wgsl)
    {
        return None;
    }

    let partners = namesakes(wgsl, rust);
    let mut is_missing: Vec<_> = rust
        .fields()
        .iter()
        .map(|field| !field.is_padding())
        .collect();
    for partner in partners.iter().flatten() {
        is_missing[*partner] = false;
    }
    let mut missing = rust
        .fields()
        .iter()
        .enumerate()
        .filter(|(index, _)| is_missing[*index])
        .peekable();
    let mut fields = vec![];
    let mut phrases = vec![];
    for next in wgsl.fields().iter().zip(&partners).map(Some).chain([None]) {
        let (before, place) = match next {
            Some((next, partner)) => (partner.unwrap_or(0), format!("before `{}`", next.name)),
            None => (usize::MAX, "at the end".into()),
        };
        while let Some((_, field)) = missing.next_if(|(index, _)| *index < before) {
            let layout = wgsl_type(&field.layout)?;
            if naga::keywords::wgsl::RESERVED_SET.contains(&field.name) {
                return None;
            }
            phrases.push(format!("`{}: {}` {place}", field.name, layout.name));
            fields.push(Field::new(&field.name, 0, Arc::new(layout), None));
        }
        fields.extend(next.map(|(next, _)| next.clone()));
    }

    let longer = Arc::new(laid_out(wgsl, fields));
    let is_valid = !comparison.in_uniform || uniform_fault(&longer).is_none();
    let ends_well = longer.open_tail().is_some() == wgsl.open_tail().is_some();
    let matches = Comparison {
        wgsl: &longer,
        ..*comparison
    }
    .is_clean();
    if phrases.is_empty() || !is_valid || !ends_well || !matches {
        return None;
    }
    Some(format!("in the shader, add {}", join(&phrases)))
}

fn laid_out(original: &Layout, mut fields: Vec<Field>) -> Layout {
    let mut end = 0;
    let mut align = 1;
    for field in &mut fields {
        field.offset = round_up(end, field.layout.align);
        end = field.end();
        align = align.max(field.layout.align);
    }
    Layout::new(
        &original.name,
        round_up(end, align),
        align,
        Shape::Struct(fields),
    )
}

/// The WGSL type for a Rust scalar, vector or matrix of 32-bit numbers.
fn wgsl_type(rust: &Layout) -> Option<Layout> {
    let layout = match &rust.shape {
        Shape::Scalar(scalar) => Layout::scalar(*scalar),
        Shape::Vector { scalar, lanes } => Layout::vector(*scalar, *lanes),
        Shape::Matrix {
            scalar,
            columns,
            rows,
            ..
        } => Layout::matrix(*scalar, *columns, *rows),
        Shape::Array {
            element,
            length: Some(length @ 2..=4),
            ..
        } => match wgsl_type(element)?.shape {
            Shape::Scalar(scalar) => Layout::vector(scalar, *length),
            Shape::Vector { scalar, lanes } => Layout::matrix(scalar, *length, lanes),
            _ => return None,
        },
        _ => return None,
    };
    let (scalar, _) = layout.lanes()?;
    let is_integer_matrix =
        matches!(layout.shape, Shape::Matrix { .. }) && scalar.kind != Kind::Float;
    if scalar.bytes != 4 || is_integer_matrix {
        return None;
    }
    Some(layout)
}
