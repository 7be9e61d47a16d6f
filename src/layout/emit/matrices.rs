//! Splits *narrow* matrices, which have two rows, into their columns.
//!
//! glam has no `mat3x2` or `mat4x2`. An array such as `[Vec2; 3]` has the same bytes, but
//! its stride makes encase panic in a uniform. There, each column needs its own field.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Writer, field_names, unused_name};
use crate::layout::{Elements, Field, Layout, Scalar, Shape};

/// The same bytes in a shape that encase can write as a uniform.
pub fn for_encase_uniform(layout: &Layout) -> Arc<Layout> {
    split_narrow_matrices(layout, Writer::Encase)
}

/// The same bytes, with each matrix split that `writer` cannot write as a uniform.
pub fn split_narrow_matrices(layout: &Layout, writer: Writer) -> Arc<Layout> {
    let mut split = layout.clone();
    match &mut split.shape {
        Shape::Array { element, .. } => *element = split_narrow_matrices(element, writer),
        Shape::Struct(fields) => *fields = split_fields(fields, writer),
        // The element of an array has no fields to add to, so it becomes a struct.
        Shape::Matrix { columns, .. } if must_be_split(layout, writer) => {
            split.name = format!("Mat{columns}x2");
            let whole = Field::new("column", 0, Arc::new(layout.clone()), None);
            split.shape = Shape::Struct(column_fields(&whole, &mut HashSet::new()));
        }
        _ => {}
    }
    Arc::new(split)
}

fn split_fields(fields: &[Field], writer: Writer) -> Vec<Field> {
    let mut names = field_names(fields);
    let mut split = vec![];
    for field in fields {
        if must_be_split(&field.layout, writer) {
            split.extend(column_fields(field, &mut names));
        } else {
            split.push(Field {
                layout: split_narrow_matrices(&field.layout, writer),
                ..field.clone()
            });
        }
    }
    split
}

fn must_be_split(layout: &Layout, writer: Writer) -> bool {
    let Shape::Matrix {
        scalar: Scalar::F32,
        columns,
        rows: 2,
        ..
    } = layout.shape
    else {
        return false;
    };
    // glam does have a `Mat2`, but in memory it is aligned more strictly than WGSL's.
    columns != 2 || writer == Writer::Both
}

/// A field for each column of `matrix`. Their names are new, and are added to `names`.
fn column_fields(matrix: &Field, names: &mut HashSet<String>) -> Vec<Field> {
    let Some(Elements {
        layout: column,
        stride,
        length: Some(count),
        ..
    }) = matrix.layout.elements()
    else {
        return vec![];
    };
    let field = |index| Field {
        name: unused_name(format!("{}_{index}", matrix.name), names),
        offset: matrix.offset + index * stride,
        layout: column.clone(),
        ..matrix.clone()
    };
    (0..count).map(field).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::structure;

    #[test]
    fn a_narrow_matrix_becomes_a_field_for_each_column() {
        let split = for_encase_uniform(&structure("a: mat2x2f, m: mat3x2f"));
        let expected = structure("a: mat2x2f, m_0: vec2f, m_1: vec2f, m_2: vec2f");
        assert!(split.same_bytes(&expected));
    }

    #[test]
    fn a_narrow_matrix_in_an_array_becomes_a_struct() {
        let split = for_encase_uniform(&structure("all: [mat4x2f; 2]"));
        let element = split.fields()[0].layout.innermost();
        assert_eq!(element.name, "Mat4x2");
        assert_eq!(element.fields().len(), 4);
    }
}
