//! Rust fields that fill a gap.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::types::{LONGEST_PLAIN_ARRAY, Writer};
use super::unused_name;
use crate::layout::{Field, Layout, Scalar};

/// Fields that fill `gap` exactly. Their names are new, and are added to `names`.
///
/// For encase they are scalars, since an array of scalars makes it panic in a uniform.
pub fn padding_fields(gap: Range<u64>, writer: Writer, names: &mut HashSet<String>) -> Vec<Field> {
    let scalar = Arc::new(Layout::scalar(widest_scalar(&gap)));
    let mut fields = vec![];
    let mut offset = gap.start;
    while offset < gap.end {
        let layout = match writer {
            Writer::Bytemuck => largest_array(scalar.clone(), gap.end - offset),
            Writer::Encase | Writer::Both => scalar.clone(),
        };
        let name = unused_name(format!("_pad_at_{offset}"), names);
        let field = Field::new(name, offset, layout, None);
        offset = field.end();
        fields.push(field);
    }
    fields
}

/// The widest integer to which both ends of `gap` are aligned.
fn widest_scalar(gap: &Range<u64>) -> Scalar {
    let fits = |scalar: &Scalar| {
        gap.start.is_multiple_of(scalar.bytes) && gap.end.is_multiple_of(scalar.bytes)
    };
    [Scalar::U32, Scalar::U16]
        .into_iter()
        .find(fits)
        .unwrap_or(Scalar::U8)
}

/// Nests `layout` in short arrays for as long as the result fits into `room` bytes.
fn largest_array(mut layout: Arc<Layout>, room: u64) -> Arc<Layout> {
    while room >= 2 * layout.size {
        let length = (room / layout.size).min(LONGEST_PLAIN_ARRAY);
        let name = format!("[{}; {length}]", layout.name);
        layout = Arc::new(Layout::array(name, layout, Some(length)));
    }
    layout
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The padding in a struct that already has a field `_pad_at_4`.
    fn padding(gap: Range<u64>, writer: Writer) -> Vec<String> {
        padding_fields(gap, writer, &mut HashSet::from(["_pad_at_4".into()]))
            .iter()
            .map(|field| format!("{}: {}", field.name, field.layout.name))
            .collect()
    }

    #[test]
    fn padding_for_encase_is_scalars_with_new_names() {
        let expected = ["_pad_at_4_: u32", "_pad_at_8: u32"];
        assert_eq!(padding(4..12, Writer::Encase), expected);
    }

    #[test]
    fn long_padding_needs_no_feature_of_bytemuck() {
        let expected = ["_pad_at_0: [[u32; 32]; 2]", "_pad_at_256: [u32; 3]"];
        assert_eq!(padding(0..268, Writer::Bytemuck), expected);
    }

    #[test]
    fn a_gap_at_an_odd_offset_is_filled_with_bytes() {
        assert_eq!(padding(1..4, Writer::Bytemuck), ["_pad_at_1: [u8; 3]"]);
    }
}
