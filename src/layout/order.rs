//! An order of a struct's fields that wastes fewer bytes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use super::{Field, Layout, round_up};

/// The names of the fields in an order that makes the struct smaller, and its size in
/// that order. Padding fields are left out.
pub fn smaller_order(layout: &Layout) -> Option<(Vec<&str>, u64)> {
    if has_field_placed_by_hand(layout) || layout.has_open_tail() {
        return None;
    }
    let declared: Vec<&Field> = layout
        .fields()
        .iter()
        .filter(|field| !field.is_padding())
        .collect();
    let packed = tightly_packed(&declared);
    let end = packed.iter().fold(0, |end, field| end_after(end, field));
    let size = round_up(end, layout.align);
    if size < layout.size && names(&packed) != names(&declared) {
        Some((names(&packed), size))
    } else {
        None
    }
}

/// Whether an attribute such as `@size` or `@align` has moved a field.
fn has_field_placed_by_hand(layout: &Layout) -> bool {
    let mut neighbours = layout.fields().array_windows();
    neighbours.any(|[first, next]| next.offset != round_up(first.end(), next.layout.align))
}

/// Orders the fields greedily. The field that needs the least padding goes next, and of
/// several such fields the one with the strictest alignment.
fn tightly_packed<'a>(fields: &[&'a Field]) -> Vec<&'a Field> {
    // Fields pack alike if they have the same alignment and end equally far past a
    // multiple of it. So only the first in each such queue competes for the next place.
    let mut queues = BTreeMap::<_, VecDeque<&Field>>::new();
    for field in fields {
        let Layout { size, align, .. } = *field.layout;
        let key = (Reverse(align), size % align);
        queues.entry(key).or_default().push_back(field);
    }

    let mut order = vec![];
    let mut end = 0;
    loop {
        let best_queue = queues
            .values_mut()
            .filter(|queue| !queue.is_empty())
            .min_by_key(|queue| round_up(end, queue[0].layout.align));
        let Some(field) = best_queue.and_then(VecDeque::pop_front) else {
            return order;
        };
        end = end_after(end, field);
        order.push(field);
    }
}

/// Where `field` ends if it follows fields that end at `end`.
fn end_after(end: u64, field: &Field) -> u64 {
    round_up(end, field.layout.align) + field.layout.size
}

fn names<'a>(fields: &[&'a Field]) -> Vec<&'a str> {
    fields.iter().map(|field| field.name.as_str()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::layout::testing::structure;

    #[test]
    fn scalars_fill_the_gaps_after_vec3s() {
        let layout = structure("a: f32, b: vec3f, c: vec3f, d: f32");
        assert_eq!(smaller_order(&layout), Some((vec!["b", "a", "c", "d"], 32)));
    }

    #[test]
    fn a_struct_that_is_as_small_as_it_can_be_has_no_better_order() {
        assert_eq!(smaller_order(&structure("a: f32, b: vec4f")), None);
    }

    #[test]
    fn dropping_the_padding_is_not_a_new_order() {
        assert_eq!(smaller_order(&structure("a: f32, _pad: f32")), None);
    }
}
